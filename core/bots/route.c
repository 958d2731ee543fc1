#include "core/bots/route.h"

#include <stdlib.h>
#include <string.h>

#include "core/bots/bot.h"
#include "core/world/world.h"

enum { WAYS = 8 };

/// The way opposite to each is 7 minus its index.
static const int STEP_X[WAYS] = {-1, 0, 1, -1, 1, -1, 0, 1};
static const int STEP_Y[WAYS] = {-1, -1, -1, 0, 0, 1, 1, 1};

/// A cell where the disc would touch a wall counts as this many. It is not closed, since a gap may
/// be wider than the disc and still hold the middle of no cell.
static const float TIGHT_COST = 4.0F;

enum cell_flags { CELL_TIGHT = 1 << 0, CELL_QUEUED = 1 << 1 };

void carom_route_destroy(bot_route *route) {
    free(route);
}

static bool stops(const wall *w, carom_layers layers) {
    return w->enabled && layers_meet(w->layers, layers);
}

/// A line is tested as the path of a disc that is this share of the table's length.
static const double THIN = 1e-6;

bool carom_route_is_open(carom_bot *bot, carom_layers layers, double radius, carom_vec2 from,
                         carom_vec2 to) {
    const probe way = {from, carom_sub(to, from), fmax(radius, THIN * bot->table_length)};
    const carom_box swept = box_grown(box_between(from, to), way.radius);
    bot->work += bot->scene->wall_count / 32;
    for (size_t i = 0; i < bot->scene->wall_count; i++) {
        const wall *w = &bot->prediction.world->walls.items[i];
        if (boxes_meet(&swept, &w->box) && stops(w, layers) && carom_wall_time(w, &way) <= 1.0)
            return false;
    }
    return true;
}

// ---- The grid -----------------------------------------------------------------------------------

typedef struct cell {
    int x, y;
} cell;

static cell cell_at(const bot_route *route, carom_vec2 point) {
    const carom_box *bounds = &route->journey.bounds;
    return (cell){(int)clamp((point.x - bounds->left) / route->pitch, 0.0, route->columns - 1),
                  (int)clamp((point.y - bounds->top) / route->pitch, 0.0, route->rows - 1)};
}

static carom_vec2 middle_of(const bot_route *route, cell c) {
    const carom_box *bounds = &route->journey.bounds;
    const carom_vec2 middle = {bounds->left + (c.x + 0.5) * route->pitch,
                               bounds->top + (c.y + 0.5) * route->pitch};
    return box_nearest(*bounds, middle);
}

static cell beside(cell c, int way) {
    return (cell){c.x + STEP_X[way], c.y + STEP_Y[way]};
}

static bool exists(const bot_route *route, cell c) {
    return c.x >= 0 && c.y >= 0 && c.x < route->columns && c.y < route->rows;
}

static int index_of(cell c) {
    return c.y * SIDE_MAX + c.x;
}

static void lay_grid(const carom_bot *bot, bot_route *route, const bot_journey *journey) {
    const double width = journey->bounds.right - journey->bounds.left;
    const double height = journey->bounds.bottom - journey->bounds.top;
    memset(route, 0, sizeof *route);
    route->journey = *journey;
    route->wall_changes = bot->wall_changes;
    route->pitch = fmax(fmax(width, height) / SIDE_MAX, journey->radius);
    route->columns = (int)clamp(ceil(width / route->pitch), 1.0, SIDE_MAX);
    route->rows = (int)clamp(ceil(height / route->pitch), 1.0, SIDE_MAX);
}

static void mark_cell(carom_bot *bot, bot_route *route, const wall *w, cell c) {
    const carom_vec2 middle = middle_of(route, c);
    const double gap = carom_wall_nearest(w, middle).distance;
    if (gap < route->journey.radius) route->flags[index_of(c)] |= CELL_TIGHT;
    if (gap > 1.5 * route->pitch) return;
    bot->work += 1;
    for (int way = 0; way < WAYS; way++) {
        const carom_vec2 step = carom_sub(middle_of(route, beside(c, way)), middle);
        if (carom_wall_time(w, &(probe){middle, step, THIN * bot->table_length}) <= 1.0) {
            route->closed[index_of(c)] |= (uint8_t)(1U << way);
        }
    }
}

/// Marks the next row of cells along the next wall.
static void mark_row(carom_bot *bot, bot_route *route) {
    const wall *w = &bot->prediction.world->walls.items[route->walls_marked];
    const carom_box near = box_grown(w->box, 1.5 * route->pitch);
    const cell first = cell_at(route, carom_vec(near.left, near.top));
    const cell last = cell_at(route, carom_vec(near.right, near.bottom));
    const int y = first.y + route->rows_marked++;
    const bool counts =
        stops(w, route->journey.layers) && boxes_meet(&near, &route->journey.bounds);
    for (int x = first.x; counts && x <= last.x; x++) mark_cell(bot, route, w, (cell){x, y});
    if (counts) bot->work += 1 + (uint64_t)(last.x - first.x) / 8;
    if (counts && y < last.y) return;
    route->walls_marked += 1;
    route->rows_marked = 0;
}

/// Takes a length for a cell, if that is less than it has. The cell then waits to pass it on.
static void offer(bot_route *route, int index, float length) {
    if (length >= route->length[index]) return;
    route->length[index] = length;
    if (route->flags[index] & CELL_QUEUED) return;
    route->flags[index] |= CELL_QUEUED;
    route->queue[(route->first + route->waiting++) % CELLS_MAX] = (uint16_t)index;
}

static void begin_filling(carom_bot *bot, bot_route *route, carom_vec2 to) {
    route->journey.to = to;
    route->has_end = true;
    for (size_t i = 0; i < CELLS_MAX; i++) route->length[i] = INFINITY;
    bot->work += CELLS_MAX / 256;
    const cell end = cell_at(route, to);
    for (int way = -1; way < WAYS; way++) {
        const cell c = way < 0 ? end : beside(end, way);
        const carom_vec2 middle = middle_of(route, c);
        if (exists(route, c) && carom_route_is_open(bot, route->journey.layers, 0.0, middle, to))
            offer(route, index_of(c), (float)(distance(middle, to) / route->pitch));
    }
}

/// The first cell that waits offers its length to those that can step into it.
static void fill_next(carom_bot *bot, bot_route *route) {
    const int at = route->queue[route->first];
    route->first = (route->first + 1) % CELLS_MAX;
    route->waiting -= 1;
    route->flags[at] &= (uint8_t)~CELL_QUEUED;
    bot->work += route->first % 4 == 0;
    for (int way = 0; way < WAYS; way++) {
        const cell c = beside((cell){at % SIDE_MAX, at / SIDE_MAX}, way);
        const int next = index_of(c);
        if (!exists(route, c) || route->closed[next] >> (WAYS - 1 - way) & 1U) continue;
        const float step = STEP_X[way] && STEP_Y[way] ? 1.4142135F : 1.0F;
        const float cost = route->flags[next] & CELL_TIGHT ? TIGHT_COST * step : step;
        offer(route, next, route->length[at] + cost);
    }
}

static bool fits(const carom_bot *bot, const bot_route *route, const bot_journey *journey) {
    const bot_journey *own = &route->journey;
    return route->wall_changes == bot->wall_changes && own->radius == journey->radius &&
           own->layers.group == journey->layers.group && own->layers.mask == journey->layers.mask &&
           own->bounds.left == journey->bounds.left && own->bounds.top == journey->bounds.top &&
           own->bounds.right == journey->bounds.right &&
           own->bounds.bottom == journey->bounds.bottom;
}

bool carom_route_plan(carom_bot *bot, bot_route **planned, const bot_journey *journey) {
    if (!*planned) *planned = calloc(1, sizeof **planned);
    bot_route *route = *planned;
    if (!route) return false;
    if (!fits(bot, route, journey)) lay_grid(bot, route, journey);
    while (route->walls_marked < bot->scene->wall_count) {
        if (!may_think(bot)) return false;
        mark_row(bot, route);
    }
    const bool has_moved = distance(route->journey.to, journey->to) > 3.0 * route->pitch;
    if (!route->has_end || (has_moved && route->waiting == 0))
        begin_filling(bot, route, journey->to);
    while (route->waiting > 0 && may_think(bot)) fill_next(bot, route);
    return route->waiting == 0;
}

// ---- Following it -------------------------------------------------------------------------------

/// Finds the cell by which a point joins the route, and returns the length that way.
static double join(carom_bot *bot, const bot_route *route, carom_vec2 from, cell *best) {
    const cell own = cell_at(route, from);
    double least = INFINITY;
    for (int way = -1; way < WAYS; way++) {
        const cell c = way < 0 ? own : beside(own, way);
        if (!exists(route, c)) continue;
        const carom_vec2 middle = middle_of(route, c);
        const double length = route->length[index_of(c)] * route->pitch + distance(from, middle);
        if (length < least && carom_route_is_open(bot, route->journey.layers, 0.0, from, middle)) {
            least = length;
            *best = c;
        }
    }
    return least;
}

double carom_route_length(carom_bot *bot, const bot_route *route, carom_vec2 from) {
    const bot_journey *journey = &route->journey;
    if (carom_route_is_open(bot, journey->layers, 0.0, from, journey->to)) {
        return distance(from, journey->to);
    }
    cell first;
    return join(bot, route, from, &first);
}

/// Returns false at the end.
static bool descend(const bot_route *route, cell *c) {
    const cell from = *c;
    for (int way = 0; way < WAYS; way++) {
        const cell next = beside(from, way);
        if (exists(route, next) && !(route->closed[index_of(from)] >> way & 1U) &&
            route->length[index_of(next)] < route->length[index_of(*c)]) {
            *c = next;
        }
    }
    return c->x != from.x || c->y != from.y;
}

carom_vec2 carom_route_heading(carom_bot *bot, bot_route **planned, const bot_journey *journey,
                               carom_vec2 from) {
    cell c = {0};
    if (carom_route_is_open(bot, journey->layers, 0.0, from, journey->to) ||
        !carom_route_plan(bot, planned, journey) || isinf(join(bot, *planned, from, &c))) {
        return journey->to;
    }
    // Corners are cut: it heads for the last cell of the route that it could go straight to.
    descend(*planned, &c);
    carom_vec2 heading = middle_of(*planned, c);
    while (descend(*planned, &c) && carom_route_is_open(bot, journey->layers, 0.9 * journey->radius,
                                                        from, middle_of(*planned, c))) {
        heading = middle_of(*planned, c);
    }
    return heading;
}
