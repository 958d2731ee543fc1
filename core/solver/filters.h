// The tests that a search of the grid puts each candidate to. This is the only code that uses
// vector instructions. Their version does the same arithmetic as the plain one, four discs at a
// time, and so passes the same discs.
#ifndef CAROM_SOLVER_FILTERS_H
#define CAROM_SOLVER_FILTERS_H

#include "core/solver/discs.h"

#if defined(__x86_64__) && !defined(CAROM_NO_SIMD)
#define WITH_AVX2 __attribute__((target("avx2,popcnt")))
#include <immintrin.h>
#endif

/// What a filter compares each disc with.
typedef struct query {
    paths paths;
    carom_vec2 position, velocity;
    double radius, now;
    double twice_horizon;
    bool at_start; ///< No path has changed yet, so every disc is at its origin.
    uint32_t first;
    uint64_t work;
} query;

/// Appends the slots in [begin, end) that pass to `found`, and returns its new end. It may scribble
/// on four places beyond that.
typedef uint32_t *filter(const query *q, uint32_t begin, uint32_t end, uint32_t *found);

static ALWAYS_INLINE carom_vec2 offset_to(const query *q, uint32_t i) {
    const paths *p = &q->paths;
    carom_vec2 position = {p->x[i], p->y[i]};
    if (!q->at_start)
        position = add_scaled(position, carom_vec(p->vx[i], p->vy[i]), q->now - p->since[i]);
    return carom_sub(position, q->position);
}

static ALWAYS_INLINE uint32_t *filter_none(const query *q, uint32_t begin, uint32_t end,
                                           uint32_t *found) {
    (void)q;
    for (uint32_t i = begin; i < end; i++) *found++ = i;
    return found;
}

static ALWAYS_INLINE uint32_t *filter_near(const query *q, uint32_t begin, uint32_t end,
                                           uint32_t *found) {
    for (uint32_t i = begin; i < end; i++) {
        *found = i;
        found += length_squared(offset_to(q, i)) <= square(q->radius + q->paths.radius[i]);
    }
    return found;
}

// The terms are those of time_to_circle, whose root is never less than excess / (2 closing).
static ALWAYS_INLINE uint32_t *filter_impacts(const query *q, uint32_t begin, uint32_t end,
                                              uint32_t *found) {
    const paths *p = &q->paths;
    for (uint32_t i = begin; i < end; i++) {
        const carom_vec2 d = offset_to(q, i),
                         v = carom_sub(q->velocity, carom_vec(p->vx[i], p->vy[i]));
        const double reach = square(q->radius + p->radius[i]);
        const int soon =
            greater(length_squared(d) - reach, 0.0) < carom_dot(d, v) * q->twice_horizon;
        const int on_course = square(carom_cross(d, v)) < length_squared(v) * reach;
        *found = i;
        found += soon & on_course;
    }
    return found;
}

#ifdef WITH_AVX2
/// A bit for each of the four discs from `i` on that passes.
WITH_AVX2 static ALWAYS_INLINE uint32_t four_impacts(const query *q, uint32_t i) {
    const paths *p = &q->paths;
    const __m256d other_vx = _mm256_loadu_pd(p->vx + i), other_vy = _mm256_loadu_pd(p->vy + i);
    __m256d x = _mm256_loadu_pd(p->x + i), y = _mm256_loadu_pd(p->y + i);
    if (!q->at_start) {
        const __m256d elapsed = q->now - _mm256_loadu_pd(p->since + i);
        x += other_vx * elapsed;
        y += other_vy * elapsed;
    }
    const __m256d dx = x - q->position.x, dy = y - q->position.y;
    const __m256d vx = q->velocity.x - other_vx, vy = q->velocity.y - other_vy;
    const __m256d radii = q->radius + _mm256_loadu_pd(p->radius + i), reach = radii * radii;
    const __m256d closing = dx * vx + dy * vy, miss = dx * vy - dy * vx;
    const __m256d excess = _mm256_max_pd(dx * dx + dy * dy - reach, _mm256_setzero_pd());
    const __m256d soon = _mm256_cmp_pd(excess, closing * q->twice_horizon, _CMP_LT_OQ);
    const __m256d on_course = _mm256_cmp_pd(miss * miss, (vx * vx + vy * vy) * reach, _CMP_LT_OQ);
    return (uint32_t)_mm256_movemask_pd(_mm256_and_pd(soon, on_course));
}

/// Appends `first` plus the number of each of the four bits that is set, with no branch.
WITH_AVX2 static ALWAYS_INLINE uint32_t *append_lanes(uint32_t *found, uint32_t first,
                                                      uint32_t bits) {
    static const uint32_t lanes[16][4] = {
        {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3},
    };
    const __m128i numbers = _mm_loadu_si128((const __m128i *)lanes[bits]);
    _mm_storeu_si128((__m128i *)found, _mm_add_epi32(numbers, _mm_set1_epi32((int)first)));
    return found + __builtin_popcount(bits);
}

WITH_AVX2 static ALWAYS_INLINE uint32_t *filter_impacts_avx2(const query *q, uint32_t begin,
                                                             uint32_t end, uint32_t *found) {
    for (; begin + 4 < end; begin += 4) found = append_lanes(found, begin, four_impacts(q, begin));
    return append_lanes(found, begin, four_impacts(q, begin) & ((1U << (end - begin)) - 1));
}
#endif

#endif
