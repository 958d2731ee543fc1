// Capsules: everything within a radius of a segment, which is called the spine. A paddle is one
// that moves without turning, and a flipper one that turns about an end.
#ifndef CAROM_GEOMETRY_CAPSULE_H
#define CAROM_GEOMETRY_CAPSULE_H

#include "core/geometry/wall.h"

/// A spine as a wall with two solid sides. With no length it is a post.
wall carom_spine_make(carom_vec2 from, carom_vec2 to);

/// Where a spine comes nearest to a wall.
typedef struct spine_point {
    carom_vec2 offset;  ///< From the middle of the spine.
    wall_point nearest; ///< To that point.
} spine_point;

/// For the spine from `middle` - `half` to `middle` + `half`.
spine_point carom_spine_nearest(const wall *w, carom_vec2 middle, carom_vec2 half);

/// As carom_wall_time, for the probe drawn out by `half` each way.
double carom_capsule_time(const wall *w, const probe *p, carom_vec2 half);

/// A spine that turns evenly about the origin.
typedef struct swing {
    double length;
    double angle, rate; ///< Now, in radians, and in radians a second. The rate is not 0.
    double duration;
    double slop; ///< How far past the first touch a search may go.
} swing;

/// The velocity of a point that turns with `rate` about the origin.
static inline carom_vec2 turning_velocity(carom_vec2 point, double rate) {
    return carom_scale(turn_left(point), -rate);
}

/// When the probe first touches the spine while they approach, or INFINITY if not within the
/// duration. A search that runs out of rounds returns the time up to which there is no touch. It
/// adds the rounds that it took to `rounds`.
double carom_swing_time(const swing *w, const probe *p, unsigned *rounds);

#endif
