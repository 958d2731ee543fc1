// The laws between two bodies, which impacts, resting contacts and jams all obey.
#ifndef CAROM_SOLVER_PAIRS_H
#define CAROM_SOLVER_PAIRS_H

#include "core/solver/discs.h"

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

static inline double wall_restitution(const step *s, uint32_t a, carom_id wall_id) {
    const double other = wall_id < 0 ? 1.0 : s->world->walls.items[wall_id].restitution;
    const double product = ball_of(s, a)->restitution * other;
    return has_speed_limit(s, a) ? product : lesser(product, 1.0);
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

/// How far inside a side of the border a point is.
static inline double border_distance(const carom_world *world, carom_id side, carom_vec2 point) {
    const bool far = side == CAROM_BORDER_RIGHT || side == CAROM_BORDER_BOTTOM;
    return carom_dot(far ? carom_sub(point, world->def.size) : point, border_normal(side));
}

#endif
