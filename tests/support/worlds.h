// Worlds that the physics tests, the determinism program and the benchmark share. This needs only
// core/, and none of it uses a function of libm whose result could differ between machines.
#ifndef TESTS_SUPPORT_WORLDS_H
#define TESTS_SUPPORT_WORLDS_H

#include "core/carom.h"

#define DISC_RADIUS 0.25

/// Ends the program, naming the place, unless a call succeeds.
#define MUST(call) must_succeed((call), __FILE__, __LINE__)
void must_succeed(carom_status status, const char *file, int line);

typedef struct dice {
    uint64_t state;
} dice;

uint64_t dice_bits(dice *d);
double dice_between(dice *d, double low, double high);
bool dice_chance(dice *d, double probability);
carom_vec2 dice_point(dice *d, carom_box box);
carom_vec2 dice_direction(dice *d);

/// Between `low` and `low` times two to the power `octaves`, about evenly by ratio.
double dice_octaves(dice *d, double low, int octaves);

carom_world_def table_def(double width, double height);
carom_world *world_from(carom_world_def def);
carom_ball_def ball_def(double x, double y, double vx, double vy, double radius);
carom_bat_def bat_def(double x, double y, double radius);
carom_wall_def segment_def(double from_x, double from_y, double to_x, double to_y);
carom_wall_def arc_def(carom_vec2 from, carom_vec2 through, carom_vec2 to);
carom_id put_ball(carom_world *world, carom_ball_def def);
carom_id put_bat(carom_world *world, carom_bat_def def);
carom_id put_wall(carom_world *world, carom_wall_def def);

/// Elastic discs on a lattice, covering a fifth of a square, each moving half a radius a tick.
carom_world *gas_world(dice *d, int count);
double gas_side(int count);

/// Discs that fall and settle, in rows of 40 on a table of 25 by 50. Restitution is 0.3 between
/// two.
carom_world *pile_world(dice *d, int count);

/// One puck, two bats and RINK_WALLS walls, on a table of 800 by 600.
enum { RINK_WALLS = 12 };
extern const carom_vec2 RINK_CORNERS[RINK_WALLS];
carom_world *rink_world(void);

/// Where a bat of the rink is to be at a tick, as it sweeps its half.
carom_vec2 rink_target(int bat, uint64_t tick);

/// A nine-foot pool table in metres, with no pockets and no balls.
#define POOL_RADIUS 0.028575
extern const carom_surface POOL_CLOTH;
carom_world *pool_world(void);
carom_id put_pool_ball(carom_world *world, double x, double y, double vx, double vy);

/// The same with a rack of 15, and a cue ball on its way there at 8 metres a second.
carom_world *break_world(dice *d);

/// What a random world may have, besides elastic balls of mixed sizes and masses.
enum random_features {
    WITH_GRAVITY = 1 << 0,
    WITH_LOSSES = 1 << 1, ///< Restitution below 1, and damping.
    WITH_WALLS = 1 << 2,
    WITH_BATS = 1 << 3,
    WITH_ODDITIES = 1 << 4, ///< Layers, one-sided walls, speed limits, forces and infinite masses.
    WITH_ATTRACTION = 1 << 5,
    WITH_OPEN_SIDES = 1 << 6, ///< No border. With walls, a ring of them stands in its place.
};

/// A square table whose side is 20 times `scale`, on which nothing overlaps.
carom_world *random_world(dice *d, double scale, int balls, unsigned features);

/// Gives a random world a surface and some zones, and makes rough spheres of some of its balls.
/// With `slopes`, the zones may have gravity.
void cover_randomly(dice *d, carom_world *world, double scale, bool slopes);

/// Now and then gives a bat of a random world a new target.
void steer_randomly(dice *d, carom_world *world, double scale);

/// Sets a property of a ball or a bat.
void set_property(carom_world *world, carom_kind kind, carom_id id, carom_property property,
                  double value);

carom_id put_runner(carom_world *world, carom_bat_def def, double mass, double acceleration);
carom_id put_paddle(carom_world *world, carom_bat_def def, double span_x, double span_y);

/// It has a seat of its own, whose id it returns, and is raised by that seat's first button.
carom_id put_flipper(carom_world *world, carom_flipper_def def);
carom_flipper_def flipper_def(carom_vec2 pivot, double length, double radius, double rest,
                              double raised, double speed);
void hold_buttons(carom_world *world, carom_id bat, uint32_t buttons);
void move_runner(carom_world *world, carom_id bat, carom_vec2 move);

/// Gives a random world runners, paddles and flippers, and takes away the balls in their way.
void equip_randomly(dice *d, carom_world *world, double scale);

/// As steer_randomly, with moves and buttons too.
void play_randomly(dice *d, carom_world *world, double scale);

bool has_overlap(const carom_world *world);

/// The deepest overlap of two balls, as a share of the smaller radius, by trying every pair.
double worst_ball_overlap(const carom_world *world);

#endif
