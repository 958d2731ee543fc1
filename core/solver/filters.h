// The tests that a search of the grid puts each candidate to. The vector versions do the same
// arithmetic as the plain one, for several discs at a time, and so pass the same discs.
#ifndef CAROM_SOLVER_FILTERS_H
#define CAROM_SOLVER_FILTERS_H

#include "core/solver/discs.h"
#include "core/solver/lanes.h"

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
/// on eight places beyond that.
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
WITH_AVX2 static ALWAYS_INLINE four_vecs four_offsets(const query *q, uint32_t i) {
    const paths *p = &q->paths;
    __m256d x = _mm256_loadu_pd(p->x + i), y = _mm256_loadu_pd(p->y + i);
    if (!q->at_start) {
        const __m256d elapsed = q->now - _mm256_loadu_pd(p->since + i);
        x += _mm256_loadu_pd(p->vx + i) * elapsed;
        y += _mm256_loadu_pd(p->vy + i) * elapsed;
    }
    return (four_vecs){x - q->position.x, y - q->position.y};
}

/// A bit for each of the four discs from `i` on that passes.
WITH_AVX2 static ALWAYS_INLINE uint32_t four_impacts(const query *q, uint32_t i) {
    const paths *p = &q->paths;
    const four_vecs d = four_offsets(q, i);
    const __m256d vx = q->velocity.x - _mm256_loadu_pd(p->vx + i);
    const __m256d vy = q->velocity.y - _mm256_loadu_pd(p->vy + i);
    const __m256d radii = q->radius + _mm256_loadu_pd(p->radius + i), reach = radii * radii;
    const __m256d closing = d.x * vx + d.y * vy, miss = d.x * vy - d.y * vx;
    const __m256d excess = _mm256_max_pd(d.x * d.x + d.y * d.y - reach, _mm256_setzero_pd());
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

WITH_AVX2 static ALWAYS_INLINE uint32_t four_near(const query *q, uint32_t i) {
    const paths *p = &q->paths;
    const four_vecs d = four_offsets(q, i);
    const __m256d radii = q->radius + _mm256_loadu_pd(p->radius + i);
    return (uint32_t)_mm256_movemask_pd(
        _mm256_cmp_pd(d.x * d.x + d.y * d.y, radii * radii, _CMP_LE_OQ));
}

WITH_AVX2 static ALWAYS_INLINE uint32_t *filter_near_avx2(const query *q, uint32_t begin,
                                                          uint32_t end, uint32_t *found) {
    for (; begin + 4 < end; begin += 4) found = append_lanes(found, begin, four_near(q, begin));
    return append_lanes(found, begin, four_near(q, begin) & ((1U << (end - begin)) - 1));
}

/// A bit for each of the four discs from `i` on that stays inside `box` for `time` from its origin.
WITH_AVX2 static ALWAYS_INLINE uint32_t four_inside(const paths *p, uint32_t i, double time,
                                                    carom_box box) {
    const __m256d x = _mm256_loadu_pd(p->x + i), y = _mm256_loadu_pd(p->y + i);
    const __m256d end_x = x + _mm256_loadu_pd(p->vx + i) * time;
    const __m256d end_y = y + _mm256_loadu_pd(p->vy + i) * time;
    const __m256d radius = _mm256_loadu_pd(p->radius + i);
    const __m256i across = (_mm256_min_pd(x, end_x) - radius > box.left) &
                           (_mm256_max_pd(x, end_x) + radius < box.right);
    const __m256i down = (_mm256_min_pd(y, end_y) - radius > box.top) &
                         (_mm256_max_pd(y, end_y) + radius < box.bottom);
    return (uint32_t)_mm256_movemask_pd((__m256d)(across & down));
}

// Eight lanes hold most rows of neighbours whole, which saves a branch that could not be predicted.
WITH_AVX512 static ALWAYS_INLINE uint32_t *append_eight(const query *q, uint32_t i, __mmask8 wanted,
                                                        uint32_t *found) {
    const paths *p = &q->paths;
    const __m512d other_vx = _mm512_loadu_pd(p->vx + i), other_vy = _mm512_loadu_pd(p->vy + i);
    __m512d x = _mm512_loadu_pd(p->x + i), y = _mm512_loadu_pd(p->y + i);
    if (!q->at_start) {
        const __m512d elapsed = q->now - _mm512_loadu_pd(p->since + i);
        x += other_vx * elapsed;
        y += other_vy * elapsed;
    }
    const __m512d dx = x - q->position.x, dy = y - q->position.y;
    const __m512d vx = q->velocity.x - other_vx, vy = q->velocity.y - other_vy;
    const __m512d radii = q->radius + _mm512_loadu_pd(p->radius + i), reach = radii * radii;
    const __m512d closing = dx * vx + dy * vy, miss = dx * vy - dy * vx;
    const __m512d excess = _mm512_max_pd(dx * dx + dy * dy - reach, _mm512_setzero_pd());
    const __mmask8 soon =
        _mm512_mask_cmp_pd_mask(wanted, excess, closing * q->twice_horizon, _CMP_LT_OQ);
    const __mmask8 passed =
        _mm512_mask_cmp_pd_mask(soon, miss * miss, (vx * vx + vy * vy) * reach, _CMP_LT_OQ);
    const __m256i slots =
        _mm256_add_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), _mm256_set1_epi32((int)i));
    _mm256_storeu_si256((__m256i *)found, _mm256_maskz_compress_epi32(passed, slots));
    return found + __builtin_popcount(passed);
}

WITH_AVX512 static ALWAYS_INLINE uint32_t *filter_impacts_avx512(const query *q, uint32_t begin,
                                                                 uint32_t end, uint32_t *found) {
    for (; begin + 8 < end; begin += 8) found = append_eight(q, begin, 0xff, found);
    return append_eight(q, begin, (__mmask8)((1U << (end - begin)) - 1), found);
}
#endif

#endif
