// What a surface does to a ball that lies on it.
//
// A puck that moves is slowed at `sliding`. A sphere slips at u = v - roll. The friction f that
// acts on v acts on roll as -f / k, so u changes by g + f (1 + k) / k under the force g. Once u is
// 0 the sphere rolls: it takes g / (1 + k) of the force, and is slowed at `rolling`. Each of these
// is a phase of constant acceleration, which ends when some velocity has been brought to 0.
#ifndef CAROM_SOLVER_TRACTION_H
#define CAROM_SOLVER_TRACTION_H

#include "core/world/world.h"

typedef struct traction {
    carom_surface surface;
    double turning; ///< The share of a change in slip that comes from roll: 1 / (1 + k), or 0.
    double moving;  ///< The share that comes from velocity: k / (1 + k), or 1 for a puck.
} traction;

static inline traction traction_of(const ball_properties *own, carom_surface surface) {
    if (!own->rolls || own->inertia == INFINITY) return (traction){surface, 0.0, 1.0};
    const double turning = 1.0 / (1.0 + own->inertia);
    return (traction){surface, turning, own->inertia * turning};
}

/// A ball's velocity and its roll.
typedef struct gait {
    carom_vec2 velocity, roll;
} gait;

typedef struct phase {
    gait rate; ///< Of change.
    double duration;
    bool ends_rolling, ends_still;
} phase;

/// Dry friction of up to `limit` against something that moves at `velocity` under `force`, as an
/// acceleration that is constant for `*duration`. Returns whether that was cut short by a stop.
static inline bool resist(carom_vec2 velocity, carom_vec2 force, double limit, double *duration,
                          carom_vec2 *friction) {
    const double speed_squared = length_squared(velocity);
    if (vec_is_zero(force)) {
        const double speed = sqrt(speed_squared);
        *friction = speed > 0.0 ? carom_scale(velocity, -limit / speed) : carom_vec(0.0, 0.0);
        if (speed > limit * *duration || vec_is_zero(velocity)) return false;
        *duration = speed > 0.0 ? speed / limit : 0.0;
        return true;
    }
    const double excess = length_squared(force) - square(limit);
    if (vec_is_zero(velocity) && excess <= 0.0) {
        *friction = carom_scale(force, -1.0);
        return false;
    }
    // Friction can stop it at the first t for which |velocity + force t| = limit t.
    const double along = carom_dot(velocity, force);
    const double discriminant = square(along) - excess * speed_squared;
    const double divisor = discriminant >= 0.0 ? sqrt(discriminant) - along : 0.0;
    if (!vec_is_zero(velocity) && speed_squared <= divisor * *duration) {
        *duration = speed_squared > 0.0 ? speed_squared / divisor : 0.0;
        const double rate = *duration > 0.0 ? 1.0 / *duration : 0.0;
        *friction = carom_scale(add_scaled(force, velocity, rate), -1.0);
        return true;
    }
    // Friction that opposes the mean velocity can only take energy.
    const carom_vec2 mean = add_scaled(velocity, force, 0.5 * *duration);
    *friction = carom_scale(direction_of(mean, carom_length(mean)), -limit);
    return false;
}

/// The phase that a ball is in, up to `time` of it.
static inline phase phase_of(const traction *t, gait now, carom_vec2 force, double time) {
    phase next = {.duration = time};
    carom_vec2 friction;
    if (t->turning == 0.0) {
        next.ends_still =
            resist(now.velocity, force, t->surface.sliding, &next.duration, &friction);
        next.rate.velocity = carom_add(force, friction);
    } else if (vec_equal(now.velocity, now.roll) &&
               length_squared(force) * square(t->moving) <= square(t->surface.sliding)) {
        force = carom_scale(force, t->turning);
        next.ends_still =
            resist(now.velocity, force, t->surface.rolling, &next.duration, &friction);
        next.rate.velocity = next.rate.roll = carom_add(force, friction);
        next.ends_rolling = true;
    } else {
        next.ends_rolling = resist(carom_sub(now.velocity, now.roll), force,
                                   t->surface.sliding / t->moving, &next.duration, &friction);
        next.rate.velocity = add_scaled(force, friction, t->moving);
        next.rate.roll = carom_scale(friction, -t->turning);
    }
    return next;
}

static inline gait gait_within(gait start, const phase *p, double time) {
    return (gait){add_scaled(start.velocity, p->rate.velocity, time),
                  add_scaled(start.roll, p->rate.roll, time)};
}

static inline gait gait_after(gait start, const phase *p) {
    gait end = gait_within(start, p, p->duration);
    if (p->ends_still) end.velocity = carom_vec(0.0, 0.0);
    if (p->ends_rolling) end.roll = end.velocity;
    return end;
}

/// The same law for a short `time` whose other impulses have been given already.
static inline gait gait_rubbed(const traction *t, gait now, double time) {
    double slowing = t->surface.sliding;
    if (t->turning > 0.0) {
        const carom_vec2 slip = carom_sub(now.velocity, now.roll);
        const carom_vec2 lost = limit_length(slip, slowing / t->moving * time);
        now = (gait){add_scaled(now.velocity, lost, -t->moving),
                     add_scaled(now.roll, lost, t->turning)};
        if (!vec_equal(lost, slip)) return now;
        slowing = t->surface.rolling;
    }
    now.velocity = carom_sub(now.velocity, limit_length(now.velocity, slowing * time));
    if (t->turning > 0.0) now.roll = now.velocity;
    return now;
}

#endif
