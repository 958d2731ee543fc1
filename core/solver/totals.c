// A world's energy and momentum.
#include "core/solver/attraction.h"

/// A sum that carries its rounding error along (Neumaier's), so a million terms lose nothing.
typedef struct compensated_sum {
    double sum, error;
} compensated_sum;

static void add_term(compensated_sum *total, double term) {
    const double sum = total->sum + term;
    total->error +=
        fabs(total->sum) >= fabs(term) ? (total->sum - sum) + term : (term - sum) + total->sum;
    total->sum = sum;
}

static double attraction_energy(const carom_world *world) {
    attraction_tree tree = {.potential = 0.0};
    const bool reserved = carom_attraction_reserve(&tree, world);
    const double energy =
        reserved ? carom_attraction_solve(&tree, world, tree.accelerations.items) : NAN;
    carom_attraction_release(&tree);
    return energy;
}

carom_totals carom_world_totals(const carom_world *world) {
    compensated_sum kinetic = {0}, potential = {0}, x = {0}, y = {0};
    for (uint32_t i = 0; i < world->balls.count; i++) {
        const ball *b = &world->balls.items[i];
        const ball_properties *t = &world->properties.items[i];
        if (b->presence != CAROM_IN_PLAY || b->inverse_mass == 0.0) continue;
        add_term(&kinetic, 0.5 * t->mass * length_squared(b->velocity));
        add_term(&potential,
                 -carom_dot(add_scaled(t->force, world->def.gravity, t->mass), b->position));
        add_term(&x, t->mass * b->velocity.x);
        add_term(&y, t->mass * b->velocity.y);
    }
    if (world->def.attraction != 0.0) add_term(&potential, attraction_energy(world));
    return (carom_totals){kinetic.sum + kinetic.error, potential.sum + potential.error,
                          carom_vec(x.sum + x.error, y.sum + y.error)};
}
