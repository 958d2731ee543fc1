// The laws between two bodies, which impacts, resting contacts and jams all obey.
#ifndef CAROM_SOLVER_PAIRS_H
#define CAROM_SOLVER_PAIRS_H

#include "core/solver/capsules.h"
#include "core/solver/joints.h"

/// Whether two discs can touch at all.
static inline bool discs_collide(const step *s, uint32_t a, uint32_t b) {
    const unsigned either = s->discs.items[a].flags | s->discs.items[b].flags;
    if (!(either & (DISC_BAT | DISC_SPECIAL))) return true;
    if (!layers_meet(layers_of(s, a), layers_of(s, b))) return false;
    if (!(either & DISC_FIXED) || is_movable(s, a) || is_movable(s, b)) return true;
    // Nothing could give way between a ball of infinite mass and a bat, unless the ball is still.
    return either & DISC_BAT && !is_moving(s, disc_is(s, a, DISC_FIXED) ? a : b);
}

static inline bool has_speed_limit(const step *s, uint32_t slot) {
    return disc_is(s, slot, DISC_SPECIAL) && properties_of(s, slot)->max_speed < INFINITY;
}

static inline double pair_restitution(const step *s, uint32_t a, uint32_t b) {
    const double other =
        disc_is(s, b, DISC_BAT) ? bat_of(s, b)->restitution : ball_of(s, b)->restitution;
    const double product = ball_of(s, a)->restitution * other;
    if (product <= 1.0) return product;
    const bool bounded = (!is_movable(s, a) || has_speed_limit(s, a)) &&
                         (!is_movable(s, b) || has_speed_limit(s, b));
    return bounded ? product : 1.0;
}

/// Gives `impulse` along `normal` to the first of two bodies, and its opposite to the second.
static ALWAYS_INLINE void apply_impulse(carom_vec2 *velocity_a, double inverse_mass_a,
                                        carom_vec2 *velocity_b, double inverse_mass_b,
                                        carom_vec2 normal, double impulse) {
    *velocity_a = add_scaled(*velocity_a, normal, impulse * inverse_mass_a);
    *velocity_b = add_scaled(*velocity_b, normal, -impulse * inverse_mass_b);
}

/// The inward normal of a side of the border, or of a bat's range, by its id.
static inline carom_vec2 border_normal(carom_id side) {
    static const carom_vec2 normals[] = {{0.0, 1.0}, {-1.0, 0.0}, {0.0, -1.0}, {1.0, 0.0}};
    return normals[CAROM_BORDER_TOP - side];
}

/// How far inside a side of a box a point is.
static inline double side_distance(carom_box box, carom_id side, carom_vec2 point) {
    const bool far = side == CAROM_BORDER_RIGHT || side == CAROM_BORDER_BOTTOM;
    const carom_vec2 corner = far ? carom_vec(box.right, box.bottom) : carom_vec(box.left, box.top);
    return carom_dot(carom_sub(point, corner), border_normal(side));
}

// To a runner, the sides of its area are the border.

static inline bool has_border(const step *s, uint32_t slot) {
    return s->world->def.border || is_runner(s, slot);
}

static inline carom_box border_of(const step *s, uint32_t slot) {
    return is_runner(s, slot) ? box_grown(runner_of(s, slot)->range, s->paths.radius[slot])
                              : border_range(s->world, 0.0);
}

/// A runner stops dead at a side of its area, unless the world's border lies there.
static inline double side_restitution(const step *s, uint32_t slot, carom_id side) {
    if (!is_runner(s, slot)) return 1.0;
    const carom_box own = border_of(s, slot);
    const carom_vec2 edge =
        box_nearest(own, carom_scale(border_normal(side), -CAROM_MAGNITUDE_MAX));
    const double inset = side_distance(border_range(s->world, 0.0), side, edge);
    return s->world->def.border && inset <= TOUCH_DEPTH * s->paths.radius[slot] ? 1.0 : 0.0;
}

static inline double wall_restitution(const step *s, uint32_t a, carom_id wall_id) {
    const double other =
        wall_id < 0 ? side_restitution(s, a, wall_id) : s->world->walls.items[wall_id].restitution;
    const double product = ball_of(s, a)->restitution * other;
    return has_speed_limit(s, a) ? product : lesser(product, 1.0);
}

/// The unit vector from `b` toward `a`, where they are nearest.
static inline carom_vec2 normal_between(const step *s, uint32_t a, uint32_t b) {
    if (either_is_capsule(s, a, b)) return carom_capsules_nearest(s, a, b).normal;
    const carom_vec2 offset = carom_sub(position_at(s, a, s->now), position_at(s, b, s->now));
    return direction_of(offset, carom_length(offset));
}

/// How far apart their edges are now. Below 0 they overlap.
static inline double gap_between(const step *s, uint32_t a, uint32_t b) {
    const double distance =
        either_is_capsule(s, a, b)
            ? carom_capsules_nearest(s, a, b).distance
            : carom_length(carom_sub(position_at(s, a, s->now), position_at(s, b, s->now)));
    return distance - s->paths.radius[a] - s->paths.radius[b];
}

#endif
