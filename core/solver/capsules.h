// Paddles and flippers. Each is a bat whose disc is drawn out along a spine. A paddle's path is
// that of its middle. A flipper's path stands still at its pivot, and its angle follows from the
// time.
#ifndef CAROM_SOLVER_CAPSULES_H
#define CAROM_SOLVER_CAPSULES_H

#include "core/geometry/capsule.h"
#include "core/solver/discs.h"

static inline bool is_flipper(const step *s, uint32_t slot) {
    return disc_is(s, slot, DISC_BAT) && bat_of(s, slot)->flipper;
}

static inline bool is_capsule(const step *s, uint32_t slot) {
    return disc_is(s, slot, DISC_BAT) && bat_is_capsule(bat_of(s, slot));
}

static inline bool either_is_capsule(const step *s, uint32_t a, uint32_t b) {
    return s->has_capsules && (is_capsule(s, a) || is_capsule(s, b));
}

/// From a disc's middle to one end. It is zero for all but a paddle.
static inline carom_vec2 half_span_of(const step *s, uint32_t slot) {
    return disc_is(s, slot, DISC_BAT) ? carom_scale(bat_of(s, slot)->span, 0.5)
                                      : carom_vec(0.0, 0.0);
}

/// Whether it is a flipper that has not yet stopped in this step.
bool carom_flipper_is_turning(const step *s, uint32_t slot);

/// A flipper's angle at the present time.
double carom_flipper_angle_now(const step *s, uint32_t slot);

/// The point of the spine of `b` that is now nearest to that of `a`. Either may be a disc.
wall_point carom_capsules_nearest(const step *s, uint32_t a, uint32_t b);

/// How long until the two touch, if that is within `horizon`. `core` is the depth to which they
/// may sink into each other.
double carom_capsules_time(step *s, uint32_t a, uint32_t b, double core, double horizon);

/// Settles an impact of the ball `slot`, as carom_impact_discs does.
void carom_impact_flipper(step *s, uint32_t slot, uint32_t flipper_slot);

#endif
