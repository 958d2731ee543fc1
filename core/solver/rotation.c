// Carrying the balls' rotations through a step. Only friction changes them on the way.
#include "core/solver/friction.h"
#include "core/solver/phases.h"

bool carom_rotations_start(step *s) {
    const carom_world *world = s->world;
    if (!ARRAY_RESERVE(s->rotations, world->balls.count)) return false;
    for (uint32_t i = 0; i < world->balls.count; i++)
        s->rotations.items[i] = world->rotations.items[i];
    return true;
}

static double into_range(double value) {
    return clamp(value, -CAROM_MAGNITUDE_MAX, CAROM_MAGNITUDE_MAX);
}

void carom_rotations_finish(step *s) {
    carom_world *world = s->world;
    for (uint32_t i = 0; i < world->balls.count; i++) {
        if (s->slots.items[i] == NO_SLOT) continue;
        const carom_rotation *now = &s->rotations.items[i];
        world->rotations.items[i] =
            (carom_rotation){into_range(now->spin), into_range(now->angle + now->spin * world->dt),
                             vec_into_range(now->roll)};
    }
}
