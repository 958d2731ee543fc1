// From the ends of the paths back to the world's bodies, with the second half of the forces.
#include "core/solver/step.h"

/// How many ticks a ball remembers the touch of a bat.
enum { TOUCH_TICKS = 8 };

/// A damped ball stops once it moves less than this share of its radius in a tick. Otherwise its
/// speed would sink into the subnormal numbers, which are slow.
static const double DAMPED_STOP = 1e-18;

/// A ball in flight may gain this share of its radius in height in a tick, and keep its speed.
static const double FREE_CLIMB_DEPTH = 0.05;

// Only a ball that was put outside the border can be far out, and it is brought in at once.
static carom_vec2 bring_in(step *s, uint32_t slot, carom_vec2 position) {
    const double radius = s->paths.radius[slot];
    const carom_box lost = border_range(s->world, (1.0 - TANGLE_DEPTH) * radius);
    if (disc_is(s, slot, DISC_FIXED) || vec_equal(box_nearest(lost, position), position))
        return position;
    s->unsettled = true;
    return box_nearest(border_range(s->world, radius), position);
}

static ALWAYS_INLINE carom_vec2 end_position(step *s, uint32_t slot) {
    const carom_world *world = s->world;
    const carom_vec2 position = position_at(s, slot, world->dt), size = world->def.size;
    if (!world->def.border) return vec_into_range(position);
    const double inset =
        lesser(lesser(position.x, position.y), lesser(size.x - position.x, size.y - position.y));
    return inset >= s->paths.radius[slot] ? position : vec_into_range(bring_in(s, slot, position));
}

void carom_paths_trace(step *s) {
    const carom_world *world = s->world;
    for (uint32_t i = 0; i < world->balls.count; i++) {
        const uint32_t slot = s->slots.items[i];
        if (slot == NO_SLOT) continue;
        carom_events_trace(s, world->balls.items[i].id, origin_of(s, slot), end_position(s, slot),
                           s->paths.since[slot], world->dt);
    }
}

static void remember_bats(ball *b, ball_properties *t, uint32_t touched_by) {
    if (touched_by) {
        t->touched_by |= touched_by;
        b->touch_ticks = TOUCH_TICKS;
    } else if (--b->touch_ticks == 0) {
        t->touched_by = 0;
    }
}

static carom_vec2 damp(const carom_world *world, const ball *b, const ball_properties *t,
                       carom_vec2 velocity) {
    velocity = limit_length(carom_scale(velocity, t->half_decay), t->max_speed);
    if (t->damping == 1.0) return velocity;
    const double least = DAMPED_STOP * b->radius * world->def.tick_rate;
    return carom_vec(fabs(velocity.x) < least ? 0.0 : velocity.x,
                     fabs(velocity.y) < least ? 0.0 : velocity.y);
}

static void limit_end_speed(step *s, uint32_t slot, double speed_squared) {
    carom_vec2 *late = &s->kicks.items[slot].late;
    const carom_vec2 velocity = carom_add(velocity_of(s, slot), *late);
    const double speed = sqrt(greater(speed_squared, 0.0));
    *late = carom_add(*late, carom_sub(limit_length(velocity, speed), velocity));
}

// A ball that rests or has landed has had its forces for the whole step. If walls have since turned
// it uphill, the climb must come out of its speed. A resting ball's is measured from where the
// springs meant it to go, and another's from where it began.
static void pay_for_climb(step *s, uint32_t slot) {
    const disc *d = &s->discs.items[slot];
    const unsigned barred = DISC_ASLEEP | DISC_FROZEN | DISC_BUMPED;
    if (d->turns == 0 || (d->flags & (DISC_KICKED | barred)) != DISC_KICKED) return;
    const ball *b = ball_of(s, slot);
    const carom_vec2 acceleration = ball_acceleration(s->world, d->body);
    const carom_vec2 end = position_at(s, slot, s->world->dt);
    const double speed_squared =
        length_squared(carom_add(velocity_of(s, slot), s->kicks.items[slot].late));
    if (d->flags & DISC_RESTING) {
        const carom_vec2 planned = carom_add(b->position, s->contacts.bodies.items[slot].shift);
        const double work = carom_dot(acceleration, carom_sub(end, planned));
        limit_end_speed(s, slot, speed_squared + 2.0 * work);
        return;
    }
    // Restitution above 1, which needs a speed limit, and being untangled may fairly add energy.
    if (properties_of(s, slot)->max_speed < INFINITY || s->contacts.tangles.count > 0) return;
    const double earned =
        length_squared(b->velocity) + 2.0 * carom_dot(acceleration, carom_sub(end, b->position));
    const double allowance = 2.0 * FREE_CLIMB_DEPTH * b->radius * carom_length(acceleration);
    if (allowance > 0.0 && speed_squared - earned > allowance) limit_end_speed(s, slot, earned);
}

// Steering a ball out of a wall keeps it from hitting that wall. If another wall holds it in, it
// would head into the gap for ever without moving, so it bounces here.
static void bounce_if_wedged(step *s, const contact *c) {
    if (c->b != NO_SLOT || s->discs.items[c->a].turns == 0 || disc_is(s, c->a, DISC_FROZEN)) return;
    const double dt = s->world->dt;
    const carom_vec2 velocity = true_velocity_at(s, c->a, dt);
    const carom_vec2 travel = carom_sub(position_at(s, c->a, dt), ball_of(s, c->a)->position);
    if (length_squared(travel) >= square(STALL_SHARE * dt) * length_squared(velocity)) return;
    const double closing = greater(-carom_dot(velocity, c->normal), 0.0);
    const double restitution = lesser(carom_wall_restitution(s, c->a, c->other), 1.0);
    kick *k = kick_of(s, c->a);
    k->late = add_scaled(k->late, c->normal, (1.0 + restitution) * closing);
}

static ALWAYS_INLINE void finish_ball(step *s, uint32_t index, uint32_t slot) {
    const carom_world *world = s->world;
    const disc *d = &s->discs.items[slot];
    ball *b = &world->balls.items[index];
    carom_vec2 velocity = velocity_of(s, slot);
    b->position = end_position(s, slot);
    b->flags &= BALL_PLAIN;
    if (d->flags) {
        if (d->flags & DISC_KICKED) velocity = carom_add(velocity, s->kicks.items[slot].late);
        if ((d->flags & (DISC_SPECIAL | DISC_FIXED)) == DISC_SPECIAL) {
            velocity = damp(world, b, &world->properties.items[index], velocity);
        }
        if (d->flags & DISC_COLLIDING) b->flags |= BALL_COLLIDING;
        if (d->flags & DISC_HANDLED) b->flags |= BALL_HANDLED;
        if (d->flags & DISC_FROZEN) b->flags |= BALL_JAMMED;
    }
    b->velocity = vec_into_range(velocity);
    if (d->touched_by | b->touch_ticks)
        remember_bats(b, &world->properties.items[index], d->touched_by);
}

static void finish_bat(step *s, bat *b, uint32_t slot) {
    const carom_world *world = s->world;
    b->was_present = b->present;
    if (slot == NO_SLOT) {
        b->velocity = carom_vec(0.0, 0.0);
        return;
    }
    const carom_vec2 way = carom_sub(b->target, b->position);
    if (s->discs.items[slot].turns == 0 && vec_equal(bat_stride(world, b), way)) {
        b->position = b->target;
        b->velocity = velocity_of(s, slot);
        return;
    }
    // Rounding must not take it out of its range, nor further out if it started there.
    const carom_box range = box_union(b->range, box_around(b->position, 0.0));
    const carom_vec2 end = vec_into_range(box_nearest(range, position_at(s, slot, world->dt)));
    b->velocity = vec_into_range(carom_scale(carom_sub(end, b->position), world->def.tick_rate));
    b->position = end;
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

/// The paths had both half kicks from the attraction at their start. The second belongs at the end.
static void correct_attraction(step *s) {
    carom_world *world = s->world;
    carom_attraction_solve(&s->attraction, world, s->attraction.accelerations.items);
    for (uint32_t i = 0; i < world->balls.count; i++) {
        const carom_vec2 change = carom_scale(
            carom_sub(s->attraction.accelerations.items[i], world->gravitation.items[i]),
            0.5 * world->dt);
        world->gravitation.items[i] = s->attraction.accelerations.items[i];
        if (!is_attracted(s, i)) continue;
        if (disc_is(s, s->slots.items[i], DISC_FROZEN)) {
            s->withheld = add_scaled(s->withheld, change, world->properties.items[i].mass);
        } else {
            nudge(world, i, change);
        }
    }
}

// A frozen ball goes on pulling the others, but is not pulled itself, since speed without a fall
// would be energy from nowhere. All the balls share what it missed, which keeps their momentum and
// changes no velocity of one against another.
static void restore_momentum(step *s) {
    carom_world *world = s->world;
    if (vec_is_zero(s->withheld) || !vec_is_zero(world->def.gravity)) return;
    double mass = 0.0;
    for (uint32_t i = 0; i < world->balls.count; i++) {
        if (is_attracted(s, i)) mass += world->properties.items[i].mass;
    }
    for (uint32_t i = 0; i < world->balls.count; i++) {
        if (is_attracted(s, i)) nudge(world, i, carom_scale(s->withheld, 1.0 / mass));
    }
}

void carom_paths_finish(step *s) {
    carom_world *world = s->world;
    for (uint32_t slot = 0; s->sought_contacts && slot < s->discs.count; slot++)
        pay_for_climb(s, slot);
    for (uint32_t i = 0; i < s->contacts.tangles.count; i++)
        bounce_if_wedged(s, &s->contacts.tangles.items[i]);
    for (uint32_t slot = 0; slot < s->discs.count; slot++) {
        if (disc_is(s, slot, DISC_BAT)) continue;
        if (s->discs.count >= CACHED_DISCS) fetch_ball_ahead(s, slot);
        finish_ball(s, s->discs.items[slot].body, slot);
    }
    for (uint32_t i = 0; i < world->bats.count; i++) {
        finish_bat(s, &world->bats.items[i], s->slots.items[world->balls.count + i]);
    }
    if (world->def.attraction == 0.0) return;
    correct_attraction(s);
    restore_momentum(s);
}
