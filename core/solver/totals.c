// A world's energy and momentum.
#include "core/solver/attraction.h"
#include "core/solver/joints.h"
#include "core/solver/stand_ins.h"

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

/// A ball or a runner, as the sums see it.
typedef struct particle {
    carom_vec2 position, velocity, force;
    double mass; ///< 0 if it does not count.
} particle;

/// The balls come first, and then the bats.
static particle particle_at(const carom_world *world, uint32_t index) {
    if (index >= world->balls.count) {
        const bat *b = &world->bats.items[index - world->balls.count];
        const bool counts = b->present && b->control == CAROM_BAT_RUN && b->mass < INFINITY;
        return (particle){b->position, b->velocity, b->force, counts ? b->mass : 0.0};
    }
    const ball *b = &world->balls.items[index];
    const ball_properties *own = &world->properties.items[index];
    const bool counts = b->presence == CAROM_IN_PLAY && b->inverse_mass > 0.0;
    return (particle){b->position, b->velocity, own->force, counts ? own->mass : 0.0};
}

static double attraction_energy(const carom_world *world) {
    carom_world copy = *world;
    step query = {.world = &copy};
    attraction_tree tree = {.potential = 0.0};
    const bool stands_in = world->features & FEATURE_BATS;
    const bool ready = (!stands_in || carom_stand_ins_add_to_copy(&query, world)) &&
                       carom_attraction_reserve(&tree, &copy);
    const double energy =
        ready ? carom_attraction_solve(&tree, &copy, tree.accelerations.items) : NAN;
    carom_attraction_release(&tree);
    if (stands_in) carom_stand_ins_free_copy(&copy);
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
    for (uint32_t i = 0; i < world->balls.count + world->bats.count; i++) {
        const particle p = particle_at(world, i);
        if (p.mass == 0.0) continue;
        add_term(&kinetic, 0.5 * p.mass * length_squared(p.velocity));
        if (world->features & FEATURE_SPIN && i < world->balls.count)
            add_term(&kinetic, turning_energy(world, i));
        add_term(&potential,
                 -carom_dot(add_scaled(p.force, world->def.gravity, p.mass), p.position));
        add_term(&x, p.mass * p.velocity.x);
        add_term(&y, p.mass * p.velocity.y);
    }
    for (uint32_t i = 0; i < world->joints.count; i++)
        add_term(&potential, stretching_energy(world, &world->joints.items[i]));
    if (world->def.attraction != 0.0) add_term(&potential, attraction_energy(world));
    return (carom_totals){kinetic.sum + kinetic.error, potential.sum + potential.error,
                          carom_vec(x.sum + x.error, y.sum + y.error)};
}

double carom_world_angular_momentum(const carom_world *world, carom_vec2 about) {
    compensated_sum total = {0};
    for (uint32_t i = 0; i < world->balls.count + world->bats.count; i++) {
        const particle p = particle_at(world, i);
        if (p.mass == 0.0) continue;
        add_term(&total, p.mass * carom_cross(carom_sub(p.position, about), p.velocity));
        if (i >= world->balls.count) continue;
        const ball_properties *own = &world->properties.items[i];
        if (own->inertia == INFINITY) continue;
        const double moment = own->inertia * own->mass * square(own->radius);
        add_term(&total, moment * world->rotations.items[i].spin);
    }
    return total.sum + total.error;
}
