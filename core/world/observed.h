// Setting a world to what a client has observed of another. The numbers may have been rounded, and
// the solver's memory is missing, so the two then agree closely but not bit for bit.
#ifndef CAROM_WORLD_OBSERVED_H
#define CAROM_WORLD_OBSERVED_H

#include "core/carom.h"

typedef struct observed_ball {
    carom_id id;
    carom_vec2 position, velocity;
    carom_rotation rotation;
    bool held;
} observed_ball;

typedef struct observed_bat {
    carom_id id;
    carom_vec2 position, velocity;
    bool present;
    bool has_target; ///< Without one a pointer stands still, and a runner follows `move`.
    carom_vec2 target, move;
    uint32_t buttons;
    bool armed;
} observed_bat;

typedef struct observed_flipper {
    double angle;
} observed_flipper;

/// Balls and bats are in id order. Those of the world that are not listed are off the table.
typedef struct observed_world {
    uint64_t tick;
    observed_ball *balls;
    observed_bat *bats;
    observed_flipper *flippers;
    size_t ball_count, bat_count, flipper_count;
} observed_world;

observed_bat carom_world_observe_bat(const carom_world *world, size_t index);

/// Every id must be the world's, and every number in range.
void carom_world_adopt(carom_world *world, const observed_world *observed);

/// Give each ball, or each joint, the id at its index in `ids`, which must rise.
void carom_world_renumber_balls(carom_world *world, const carom_id *ids);
void carom_world_renumber_joints(carom_world *world, const carom_id *ids);

#endif
