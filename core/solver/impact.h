// Settling the impacts that the sweep has predicted.
#ifndef CAROM_SOLVER_IMPACT_H
#define CAROM_SOLVER_IMPACT_H

#include "core/solver/events.h"
#include "core/solver/friction.h"
#include "core/solver/legs.h"
#include "core/solver/pairs.h"

/// A ball that has met bats this often in a step is boxed in, and stops.
enum { BOXED_IN_STRIKES = 24 };

/// The two sides of a bounce. `a` is a movable ball, and `b` is NO_SLOT for what is not a disc.
typedef struct bounce {
    uint32_t a, b;
    carom_vec2 normal; ///< From `b` toward `a`.
    double restitution;
    double share_a, share_b; ///< Of a change in their relative velocity: their inverse masses'.
    double friction;
    carom_vec2 surface_velocity; ///< If `b` is NO_SLOT: of the other side, where they touch.
} bounce;

/// Gives both sides the impulse of an impact, friction included, and reports a hit on `other`. The
/// paths of those that move must have been restarted. Returns the speed that `a` gained along the
/// normal.
double carom_bounce(step *s, const bounce *hit, carom_kind with, carom_id other);

/// These settle an impact at the present time, and count an impact for each path that they change.
void carom_impact_discs(step *s, uint32_t a, uint32_t b);
void carom_impact_wall(step *s, uint32_t slot, carom_id wall_id);

/// Stops a disc where it is for the rest of the step. A ball keeps its velocity for the next.
void carom_freeze(step *s, uint32_t slot);

/// The cases in which `slot` is a bat, and `other` is a bat or a still ball of infinite mass.
void carom_slide_on_disc(step *s, uint32_t slot, uint32_t other);
void carom_slide_on_wall(step *s, uint32_t slot, carom_id id);

/// Settles at once all the impacts among a ball and those that touch it, unless their masses are
/// alike: resting contacts soon clear that. Lists the discs whose paths changed, and counts them.
uint32_t carom_jam_solve(step *s, uint32_t slot, const uint32_t **changed);

/// Ends the disc's path at the present time, so that a new one can start.
static inline void restart_path(step *s, uint32_t slot) {
    const carom_vec2 position = position_at(s, slot, s->now);
    if (s->world->sensors.count > 0 && !disc_is(s, slot, DISC_BAT)) {
        carom_events_trace(s, ball_of(s, slot)->id, origin_of(s, slot), position,
                           s->paths.since[slot], s->now);
    }
    if (s->has_legs) carom_leg_stop(s, slot, position);
    s->paths.x[slot] = position.x;
    s->paths.y[slot] = position.y;
    s->paths.since[slot] = s->now;
    s->discs.items[slot].impacts += 1;
}

/// Whether it has no impacts left in this step.
static inline bool is_spent(const step *s, uint32_t slot) {
    const disc *d = &s->discs.items[slot];
    return d->flags & DISC_FROZEN ||
           (d->impacts >= s->impacts_max &&
            (!(d->flags & DISC_UNJAMMED) || d->impacts >= 2 * s->impacts_max));
}

#endif
