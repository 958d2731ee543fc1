// The shapes of walls: their nearest points, and when a moving disc first touches them.
#ifndef CAROM_GEOMETRY_WALL_H
#define CAROM_GEOMETRY_WALL_H

#include "core/base/numeric.h"

typedef enum wall_shape { WALL_POST, WALL_SEGMENT, WALL_MINOR_ARC, WALL_MAJOR_ARC } wall_shape;

/// The front of a segment is its left on a screen, and the front of an arc is its outside. An arc
/// runs from `from` to `to` in the direction that makes cross products positive.
typedef struct wall {
    carom_box box;
    carom_vec2 from, to;
    union {
        struct {
            carom_vec2 along; ///< The unit vector from `from` to `to`.
            double length;
        };
        struct {
            carom_vec2 centre;
            double radius;
        };
    };
    double restitution, friction;
    carom_layers layers;
    uint8_t shape;
    bool solid_front, solid_back;
    bool enabled;
} wall;

wall carom_wall_make(const carom_wall_def *def);

static inline bool wall_is_arc(const wall *w) {
    return w->shape == WALL_MINOR_ARC || w->shape == WALL_MAJOR_ARC;
}

static inline bool wall_is_one_sided(const wall *w) {
    return w->solid_front != w->solid_back;
}

typedef enum wall_part { PART_END, PART_FLAT, PART_CONVEX, PART_CONCAVE } wall_part;

/// The point of a wall that is nearest to some position.
typedef struct wall_point {
    carom_vec2 point;
    carom_vec2 normal; ///< From the point toward the position.
    double distance;
    wall_part part;
    bool solid; ///< Whether the position is on a side that stops bodies.
} wall_point;

wall_point carom_wall_nearest(const wall *w, carom_vec2 position);

/// A disc on a straight path, or the path of one disc as seen from another.
typedef struct probe {
    carom_vec2 position, velocity;
    double radius;
    double graze; ///< A path that would cut no deeper than this into something round misses it.
    double creep; ///< A slower approach than this is none.
} probe;

/// The time until the probe touches a circle from outside: 0 if it overlaps it and is going deeper,
/// and INFINITY if it misses.
static inline double time_to_circle(const probe *p, carom_vec2 centre, double radius) {
    // With d the offset and v the velocity, |d + v t| = R gives v.v t^2 + 2 d.v t + d.d - R^2 = 0.
    // A quarter of its discriminant is v.v R^2 - (d x v)^2, which has less to cancel.
    const carom_vec2 offset = carom_sub(p->position, centre);
    const double reach = p->radius + radius;
    const double closing = -carom_dot(offset, p->velocity);
    const double speed_squared = length_squared(p->velocity);
    const double miss = square(carom_cross(offset, p->velocity));
    if (closing <= p->creep * reach || miss >= speed_squared * square(reach - p->graze)) {
        return INFINITY;
    }
    const double excess = greater(length_squared(offset) - reach * reach, 0.0);
    return excess / (closing + sqrt(speed_squared * reach * reach - miss));
}

/// As time_to_circle, for a wall.
double carom_wall_time(const wall *w, const probe *p);

#endif
