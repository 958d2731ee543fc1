// A world's energy and momentum.
#include "core/solver/attraction.h"
#include "core/solver/joints.h"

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

static double turning_energy(const carom_world *world, uint32_t index) {
    const ball_properties *own = &world->properties.items[index];
    const carom_rotation *rotation = &world->rotations.items[index];
    if (own->inertia == INFINITY) return 0.0;
    const double roll_squared = own->rolls ? length_squared(rotation->roll) : 0.0;
    return 0.5 * own->inertia * own->mass * (square(rotation->spin * own->radius) + roll_squared);
}

static ball joint_end(const carom_world *world, uint32_t index, carom_vec2 point) {
    ball end =
        index == NO_BALL ? (ball){point, .presence = CAROM_IN_PLAY} : world->balls.items[index];
    if (end.presence != CAROM_IN_PLAY) end.inverse_mass = 0.0;
    return end;
}

static double stretching_energy(const carom_world *world, const joint *j) {
    const ball a = joint_end(world, j->a, j->def.from_point),
               b = joint_end(world, j->b, j->def.to_point);
    if (a.presence == CAROM_OUT || b.presence == CAROM_OUT ||
        acts_as_rod(world, j, a.inverse_mass + b.inverse_mass)) {
        return 0.0;
    }
    const double length = carom_length(carom_sub(a.position, b.position)) - j->slip;
    return 0.5 * j->def.stiffness *
           square(length - clamp(length, j->def.min_length, j->def.max_length));
}

carom_totals carom_world_totals(const carom_world *world) {
    compensated_sum kinetic = {0}, potential = {0}, x = {0}, y = {0};
    for (uint32_t i = 0; i < world->balls.count; i++) {
        const ball *b = &world->balls.items[i];
        const ball_properties *t = &world->properties.items[i];
        if (b->presence != CAROM_IN_PLAY || b->inverse_mass == 0.0) continue;
        add_term(&kinetic, 0.5 * t->mass * length_squared(b->velocity));
        if (world->features & FEATURE_SPIN) add_term(&kinetic, turning_energy(world, i));
        add_term(&potential,
                 -carom_dot(add_scaled(t->force, world->def.gravity, t->mass), b->position));
        add_term(&x, t->mass * b->velocity.x);
        add_term(&y, t->mass * b->velocity.y);
    }
    for (uint32_t i = 0; i < world->joints.count; i++)
        add_term(&potential, stretching_energy(world, &world->joints.items[i]));
    if (world->def.attraction != 0.0) add_term(&potential, attraction_energy(world));
    return (carom_totals){kinetic.sum + kinetic.error, potential.sum + potential.error,
                          carom_vec(x.sum + x.error, y.sum + y.error)};
}

double carom_world_angular_momentum(const carom_world *world, carom_vec2 about) {
    compensated_sum total = {0};
    for (uint32_t i = 0; i < world->balls.count; i++) {
        const ball *b = &world->balls.items[i];
        const ball_properties *own = &world->properties.items[i];
        if (b->presence != CAROM_IN_PLAY || b->inverse_mass == 0.0) continue;
        add_term(&total, own->mass * carom_cross(carom_sub(b->position, about), b->velocity));
        if (own->inertia == INFINITY) continue;
        const double moment = own->inertia * own->mass * square(b->radius);
        add_term(&total, moment * world->rotations.items[i].spin);
    }
    return total.sum + total.error;
}
