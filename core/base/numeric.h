// Small arithmetic that the whole library shares. All of it gives the same bits on every machine.
#ifndef CAROM_BASE_NUMERIC_H
#define CAROM_BASE_NUMERIC_H

#include "core/carom.h"

/// For the few functions whose call would cost more than their work.
#define ALWAYS_INLINE inline __attribute__((always_inline))

// Unlike fmin and fmax, these compile to one instruction, and settle the sign of a zero.
static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
}

static inline double clamp(double value, double low, double high) {
    return lesser(greater(value, low), high);
}

static inline double square(double value) {
    return value * value;
}

/// False for NaN.
static inline bool in_range(double value) {
    return fabs(value) <= CAROM_MAGNITUDE_MAX;
}

static inline bool is_amount(double value) {
    return value >= 0.0 && in_range(value);
}

static inline bool positive_in_range(double value) {
    return value >= CAROM_MAGNITUDE_MIN && value <= CAROM_MAGNITUDE_MAX;
}

static inline bool vec_in_range(carom_vec2 v) {
    return in_range(v.x) && in_range(v.y);
}

static inline carom_vec2 vec_into_range(carom_vec2 v) {
    if (__builtin_expect(vec_in_range(v), true)) return v;
    return carom_vec(clamp(v.x, -CAROM_MAGNITUDE_MAX, CAROM_MAGNITUDE_MAX),
                     clamp(v.y, -CAROM_MAGNITUDE_MAX, CAROM_MAGNITUDE_MAX));
}

static inline bool vec_equal(carom_vec2 a, carom_vec2 b) {
    return a.x == b.x && a.y == b.y;
}

static inline bool vec_is_zero(carom_vec2 v) {
    return v.x == 0.0 && v.y == 0.0;
}

static inline double length_squared(carom_vec2 v) {
    return carom_dot(v, v);
}

static inline carom_vec2 add_scaled(carom_vec2 a, carom_vec2 b, double factor) {
    return carom_vec(a.x + b.x * factor, a.y + b.y * factor);
}

/// A quarter turn to the left, as seen on a screen.
static inline carom_vec2 turn_left(carom_vec2 v) {
    return carom_vec(v.y, -v.x);
}

/// The unit vector along `v`, which is `length` long. One with no length points up the screen.
static inline carom_vec2 direction_of(carom_vec2 v, double length) {
    return length > 0.0 ? carom_vec(v.x / length, v.y / length) : carom_vec(0.0, -1.0);
}

/// Shortens `v` to `limit` if it is longer.
static inline carom_vec2 limit_length(carom_vec2 v, double limit) {
    const double squared = length_squared(v);
    return squared > limit * limit ? carom_scale(v, limit / sqrt(squared)) : v;
}

static inline carom_box box_between(carom_vec2 a, carom_vec2 b) {
    return (carom_box){lesser(a.x, b.x), lesser(a.y, b.y), greater(a.x, b.x), greater(a.y, b.y)};
}

static inline carom_box box_grown(carom_box box, double margin) {
    return (carom_box){box.left - margin, box.top - margin, box.right + margin,
                       box.bottom + margin};
}

/// Holds the box when it is moved by `shift` either way.
static inline carom_box box_widened(carom_box box, carom_vec2 shift) {
    const double x = fabs(shift.x), y = fabs(shift.y);
    return (carom_box){box.left - x, box.top - y, box.right + x, box.bottom + y};
}

static inline carom_box box_around(carom_vec2 centre, double radius) {
    return box_grown((carom_box){centre.x, centre.y, centre.x, centre.y}, radius);
}

static inline carom_box box_union(carom_box a, carom_box b) {
    return (carom_box){lesser(a.left, b.left), lesser(a.top, b.top), greater(a.right, b.right),
                       greater(a.bottom, b.bottom)};
}

static inline bool boxes_meet(const carom_box *a, const carom_box *b) {
    return greater(a->left, b->left) <= lesser(a->right, b->right) &&
           greater(a->top, b->top) <= lesser(a->bottom, b->bottom);
}

static inline bool box_is_inside(const carom_box *box, const carom_box *outer) {
    return box->left > outer->left && box->right < outer->right && box->top > outer->top &&
           box->bottom < outer->bottom;
}

static inline carom_vec2 box_nearest(carom_box box, carom_vec2 point) {
    return carom_vec(clamp(point.x, box.left, box.right), clamp(point.y, box.top, box.bottom));
}

/// `base`, in (0, 1], to the power `exponent`, above 0. It stands in for pow, whose last bit
/// differs between C libraries.
double carom_power(double base, double exponent);

/// The cosine and the sine of an angle of a few turns at most, each within 2^-52. They stand in for
/// those of the C library, for the same reason.
carom_vec2 carom_direction(double angle);

#endif
