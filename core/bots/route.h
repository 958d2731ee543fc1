// Finding a way round walls. A grid is laid over the table, the steps between its cells that cross
// a wall are closed, and each cell learns how far it is from the journey's end.
#ifndef CAROM_BOTS_ROUTE_H
#define CAROM_BOTS_ROUTE_H

#include "core/carom.h"

enum { SIDE_MAX = 64, CELLS_MAX = SIDE_MAX * SIDE_MAX };

/// A disc that has somewhere to go, without leaving `bounds`.
typedef struct bot_journey {
    carom_vec2 to;
    double radius;
    carom_layers layers;
    carom_box bounds;
} bot_journey;

typedef struct bot_route {
    bot_journey journey;
    uint32_t wall_changes;
    size_t walls_marked;
    int rows_marked; ///< Of the next wall.
    bool has_end;
    int columns, rows;
    double pitch;
    uint8_t closed[CELLS_MAX]; ///< A bit for each way out of the cell.
    uint8_t flags[CELLS_MAX];
    float length[CELLS_MAX];   ///< In cells.
    uint16_t queue[CELLS_MAX]; ///< A ring of the cells that have a length to pass on.
    size_t first, waiting;
} bot_route;

/// Whether a disc could go straight from one place to the other. One with no radius is stopped only
/// by a wall that crosses the line.
bool carom_route_is_open(carom_bot *bot, carom_layers layers, double radius, carom_vec2 from,
                         carom_vec2 to);

/// Works on a route, making one if need be. Returns true once it is ready, which may take several
/// ticks. Asking for much the same journey again costs nothing.
bool carom_route_plan(carom_bot *bot, bot_route **planned, const bot_journey *journey);

/// How far there is to go, or INFINITY if there is no way.
double carom_route_length(carom_bot *bot, const bot_route *route, carom_vec2 from);

/// The point to head for from `from`: the journey's end, unless a wall is in the way and a route
/// round it is known.
carom_vec2 carom_route_heading(carom_bot *bot, bot_route **planned, const bot_journey *journey,
                               carom_vec2 from);
void carom_route_destroy(bot_route *route);

#endif
