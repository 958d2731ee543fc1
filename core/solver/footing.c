#include "core/solver/footing.h"

#include "core/world/cover.h"

/// The widest gap underfoot, as a share of the runner's radius.
static const double GAP_MAX = 0.05;

/// The cosine of the steepest slope that it can jump from: 60 degrees.
static const double LEVEL_MIN = 0.5;

/// Whether it is on top of the disc of `radius` round `point`.
static bool stands_on(const bat *runner, carom_vec2 point, double radius) {
    const carom_vec2 down = carom_sub(point, runner->position);
    const double distance = carom_length(down);
    return distance <= radius + runner->radius * (1.0 + GAP_MAX) && down.y >= LEVEL_MIN * distance;
}

static bool stands_on_wall(const carom_world *world, const bat *runner) {
    for (uint32_t i = 0; i < world->walls.count; i++) {
        const wall *w = &world->walls.items[i];
        if (!w->enabled || !layers_meet(runner->layers, w->layers)) continue;
        const wall_point nearest = carom_wall_nearest(w, runner->position);
        if (nearest.solid && stands_on(runner, nearest.point, 0.0)) return true;
    }
    return false;
}

/// Runners may be among the balls by now, under negative ids. They count as bats.
static bool stands_on_ball(const carom_world *world, const bat *runner) {
    for (uint32_t i = 0; i < world->balls.count; i++) {
        const ball *body = &world->balls.items[i];
        const bool meets = body->id >= 0 && body->presence == CAROM_IN_PLAY &&
                           layers_meet(runner->layers, world->properties.items[i].layers);
        if (meets && stands_on(runner, body->position, body->radius)) return true;
    }
    return false;
}

static bool stands_on_bat(const carom_world *world, const bat *runner) {
    for (uint32_t id = 0; id < world->bats.count; id++) {
        const bat *b = &world->bats.items[id];
        const bool is_solid = b->present && (bat_is_disc(b) || b->control == CAROM_BAT_RUN);
        if (b == runner || b->flipper || !is_solid || !layers_meet(runner->layers, b->layers))
            continue;
        const carom_vec2 offset = carom_bat_span_offset(world, (carom_id)id, runner->position);
        if (stands_on(runner, carom_add(b->position, offset), b->radius)) return true;
    }
    return false;
}

bool carom_has_footing(const carom_world *world, const bat *runner) {
    return runner->position.y >= runner->range.bottom - GAP_MAX * runner->radius ||
           stands_on_wall(world, runner) || stands_on_ball(world, runner) ||
           stands_on_bat(world, runner);
}
