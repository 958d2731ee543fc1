// Coulomb friction between two bodies, for impacts and resting contacts alike.
//
// With n the normal from `b` toward `a`, and t = turn_left(n), the surface of `a` slips over that
// of `b` in two directions:
//     along t, at     (v_a - v_b).t + spin_a r_a + spin_b r_b
//     upward, at      (roll_a + roll_b).n
// A slip, and an impulse against it, is a vector whose x is the first and whose y is the second.
// An impulse (x, y) changes v_a by x t / m, spin_a r_a by x / (k m) and roll_a by y n / (k m). It
// does the same to `b`, but for the sign of the first. The table takes up what would lift a ball.
#ifndef CAROM_SOLVER_FRICTION_H
#define CAROM_SOLVER_FRICTION_H

#include "core/solver/discs.h"

/// The impulse that stops a slip, or as much of it as `limit` allows. `so_far` has been given
/// already, and counts toward the result. `mass` is the impulse that changes the slip by 1.
static ALWAYS_INLINE carom_vec2 friction_impulse(carom_vec2 so_far, carom_vec2 slip, double mass,
                                                 double limit) {
    if (slip.y == 0.0 && so_far.y == 0.0)
        return carom_vec(clamp(so_far.x - mass * slip.x, -limit, limit), 0.0);
    return limit_length(add_scaled(so_far, slip, -mass), limit);
}

static inline double friction_of(const step *s, uint32_t slot) {
    if (disc_is(s, slot, DISC_BAT)) return bat_of(s, slot)->friction;
    return disc_is(s, slot, DISC_SPECIAL) ? properties_of(s, slot)->friction : 0.0;
}

/// A runner grips only balls, as any bat does. Those come before it, so it is `b`.
static inline double pair_friction(const step *s, uint32_t a, uint32_t b) {
    if (!disc_is(s, a, DISC_SPECIAL)) return 0.0;
    return friction_of(s, a) * (is_runner(s, b) ? runner_of(s, b)->friction : friction_of(s, b));
}

static inline double wall_friction(const step *s, uint32_t a, carom_id wall_id) {
    if (!disc_is(s, a, DISC_SPECIAL)) return 0.0;
    const carom_world *world = s->world;
    return friction_of(s, a) *
           (wall_id < 0 ? world->border_friction : world->walls.items[wall_id].friction);
}

/// Whether the step keeps rotations, which it does if any ball may turn.
static inline bool has_rotations(const step *s) {
    return s->world->features & FEATURE_SPIN;
}

/// A ball's rotation in this step. At the time t its angle is `angle` + `spin` t.
static inline carom_rotation *rotation_of(const step *s, uint32_t slot) {
    return &s->rotations.items[s->discs.items[slot].body];
}

/// Changes a ball's spin from `time` on.
static inline void add_spin(const step *s, uint32_t slot, double change, double time) {
    carom_rotation *rotation = rotation_of(s, slot);
    rotation->spin += change;
    rotation->angle -= change * time;
}

/// How friction sees the turning of one side of a contact.
typedef struct rim {
    double speed;        ///< Its spin times its radius.
    double inverse_mass; ///< 1 / (k m)
    bool rolls;
} rim;

/// `slot` may be NO_SLOT or a bat, neither of which turns.
static inline rim rim_of(const step *s, uint32_t slot) {
    if (slot == NO_SLOT || disc_is(s, slot, DISC_BAT)) return (rim){.speed = 0.0};
    const ball_properties *own = properties_of(s, slot);
    return (rim){rotation_of(s, slot)->spin * s->paths.radius[slot],
                 ball_of(s, slot)->inverse_mass / own->inertia, own->rolls};
}

#endif
