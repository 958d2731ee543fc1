// Corrections on either side of the sweep: parting bodies that overlap, and putting right the
// velocities of balls that did not go where their contacts meant them to.
#include "core/solver/contacts.h"
#include "core/solver/legs.h"
#include "core/solver/pairs.h"
#include "core/solver/phases.h"

/// Overlapping bodies move apart by this share of the smaller radius a tick.
static const double PUSH_DEPTH = 0.25;

/// A ball in flight may gain this share of its radius in height in a tick, and keep its speed.
static const double FREE_CLIMB_DEPTH = 0.05;

void carom_penetrations_push(step *s) {
    for (uint32_t i = 0; i < s->contacts->penetrations.count; i++) {
        const contact *c = &s->contacts->penetrations.items[i];
        const double wanted = lesser(-c->gap, PUSH_DEPTH * smaller_radius(s, c)) / s->world->dt;
        const carom_vec2 other = c->b == NO_SLOT ? carom_vec(0.0, 0.0) : velocity_of(s, c->b);
        const double parting = carom_dot(carom_sub(velocity_of(s, c->a), other), c->normal);
        if (fabs(parting) >= wanted) continue; // Their own speed will see to it.
        const double inverse_a = inverse_mass_of(s, c->a);
        const double inverse_b = c->b == NO_SLOT ? 0.0 : inverse_mass_of(s, c->b);
        const carom_vec2 drift =
            carom_scale(c->normal, (wanted - parting) / (inverse_a + inverse_b));
        if (inverse_a > 0.0) {
            add_drift(s, c->a, carom_scale(drift, inverse_a));
            carom_grid_follow(s, c->a);
        }
        if (inverse_b > 0.0) {
            add_drift(s, c->b, carom_scale(drift, -inverse_b));
            carom_grid_follow(s, c->b);
        }
    }
}

static void limit_end_speed(step *s, uint32_t slot, double speed_squared) {
    carom_vec2 *late = &s->deltas.items[slot].late;
    const carom_vec2 velocity = carom_add(velocity_of(s, slot), *late);
    const double speed = sqrt(greater(speed_squared, 0.0));
    *late = carom_add(*late, carom_sub(limit_length(velocity, speed), velocity));
}

// A ball that rests or has landed has had its forces for the whole step. If walls have since turned
// it uphill, the climb must come out of its speed. A resting ball's is measured from where the
// constraints meant it to go, and another's from where it began.
static void pay_for_climb(step *s, uint32_t slot) {
    const disc *d = &s->discs.items[slot];
    const unsigned barred = DISC_ASLEEP | DISC_FROZEN | DISC_MET;
    if (d->impacts == 0 || (d->flags & (DISC_DELTA | barred)) != DISC_DELTA) return;
    if (is_on_leg(s, slot) || is_jointed(s, slot)) return;
    const ball *b = ball_of(s, slot);
    const carom_vec2 acceleration = ball_acceleration(s->world, d->body);
    const carom_vec2 end = position_at(s, slot, s->world->dt);
    const double speed_squared =
        length_squared(carom_add(velocity_of(s, slot), s->deltas.items[slot].late));
    if (d->flags & DISC_RESTING) {
        const carom_vec2 planned = carom_add(b->position, s->contacts->bodies.items[slot].shift);
        const double work = carom_dot(acceleration, carom_sub(end, planned));
        limit_end_speed(s, slot, speed_squared + 2.0 * work);
        return;
    }
    // Restitution above 1, which needs a speed limit, and being pushed out of something may fairly
    // add energy.
    if (properties_of(s, slot)->max_speed < INFINITY || s->contacts->penetrations.count > 0) return;
    const double earned =
        length_squared(b->velocity) + 2.0 * carom_dot(acceleration, carom_sub(end, b->position));
    const double allowance = 2.0 * FREE_CLIMB_DEPTH * b->radius * carom_length(acceleration);
    if (allowance > 0.0 && speed_squared - earned > allowance) limit_end_speed(s, slot, earned);
}

// Steering a ball out of a wall keeps it from hitting that wall. If another wall holds it in, it
// would head into the gap for ever without moving, so it bounces here.
static void bounce_if_wedged(step *s, const contact *c) {
    if (c->b != NO_SLOT || s->discs.items[c->a].impacts == 0 || disc_is(s, c->a, DISC_FROZEN))
        return;
    const double dt = s->world->dt;
    const carom_vec2 velocity = true_velocity_at(s, c->a, dt);
    const carom_vec2 travel = carom_sub(position_at(s, c->a, dt), ball_of(s, c->a)->position);
    if (length_squared(travel) >= square(STALL_SHARE * dt) * length_squared(velocity)) return;
    const double closing = greater(-carom_dot(velocity, c->normal), 0.0);
    const double restitution = lesser(wall_restitution(s, c->a, c->other), 1.0);
    delta *k = delta_of(s, c->a);
    k->late = add_scaled(k->late, c->normal, (1.0 + restitution) * closing);
}

void carom_velocities_correct(step *s) {
    for (uint32_t slot = 0; slot < s->discs.count; slot++) pay_for_climb(s, slot);
    for (uint32_t i = 0; i < s->contacts->penetrations.count; i++)
        bounce_if_wedged(s, &s->contacts->penetrations.items[i]);
}
