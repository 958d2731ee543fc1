// Attraction between the balls, at either end of a step. attraction.c sums it.
#include "core/solver/attraction.h"
#include "core/solver/phases.h"

bool carom_gravitation_start(carom_world *world, attraction_tree *tree) {
    if (!carom_attraction_reserve(tree, world) ||
        !ARRAY_RESERVE(world->gravitation, world->balls.count)) {
        return false;
    }
    if (!world->gravitation_known) carom_attraction_solve(tree, world, world->gravitation.items);
    world->gravitation_known = true;
    return true;
}

/// Changes the velocity of a ball whose step is finished.
static void nudge(carom_world *world, uint32_t index, carom_vec2 change) {
    ball *b = &world->balls.items[index];
    b->velocity = limit_length(vec_into_range(carom_add(b->velocity, change)),
                               world->properties.items[index].max_speed);
}

static bool is_attracted(const step *s, uint32_t index) {
    const uint32_t slot = s->slots.items[index];
    return slot != NO_SLOT && !disc_is(s, slot, DISC_FIXED);
}

// A frozen ball goes on pulling the others, but is not pulled itself, since speed without a fall
// would be energy from nowhere. All the balls share what it missed, which keeps their momentum and
// changes no velocity of one against another.
static void restore_momentum(step *s) {
    carom_world *world = s->world;
    if (vec_is_zero(s->lost_momentum) || !vec_is_zero(world->def.gravity)) return;
    double mass = 0.0;
    for (uint32_t i = 0; i < world->balls.count; i++) {
        if (is_attracted(s, i)) mass += world->properties.items[i].mass;
    }
    for (uint32_t i = 0; i < world->balls.count; i++) {
        if (is_attracted(s, i)) nudge(world, i, carom_scale(s->lost_momentum, 1.0 / mass));
    }
}

/// The paths had both halves of the change of velocity from the attraction at their start. The
/// second belongs at the end.
void carom_gravitation_finish(step *s, attraction_tree *tree) {
    carom_world *world = s->world;
    carom_attraction_solve(tree, world, tree->accelerations.items);
    s->spent[CAROM_BUDGET_ATTRACTION] += tree->is_coarse;
    for (uint32_t i = 0; i < world->balls.count; i++) {
        const carom_vec2 change = carom_scale(
            carom_sub(tree->accelerations.items[i], world->gravitation.items[i]), 0.5 * world->dt);
        world->gravitation.items[i] = tree->accelerations.items[i];
        if (!is_attracted(s, i)) continue;
        if (disc_is(s, s->slots.items[i], DISC_FROZEN)) {
            s->lost_momentum =
                add_scaled(s->lost_momentum, change, world->properties.items[i].mass);
        } else {
            nudge(world, i, change);
        }
    }
    restore_momentum(s);
}
