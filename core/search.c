// Searching the grid. This is the only code that uses vector instructions. Their version of the
// filter does the same arithmetic as the plain one, four discs at a time, and finds the same discs.
#include "step.h"

#if defined(__x86_64__) && !defined(CAROM_NO_SIMD)
#define HAS_AVX2_VERSION 1
#include <immintrin.h>
#endif

#define ALWAYS_INLINE inline __attribute__((always_inline))

/// What a filter compares each disc with.
typedef struct query {
    carom_vec2 position, velocity;
    double radius, now;
    double twice_horizon;
    uint32_t first;
} query;

/// Appends the slots in [begin, end) that pass to `found`, and returns its new end.
typedef uint32_t *filter(const paths *p, const query *q, uint32_t begin, uint32_t end,
                         uint32_t *found);

static ALWAYS_INLINE uint32_t *filter_near(const paths *p, const query *q, uint32_t begin,
                                           uint32_t end, uint32_t *found) {
    for (uint32_t i = begin; i < end; i++) {
        const double elapsed = q->now - p->since[i];
        const double dx = q->position.x - (p->x[i] + p->vx[i] * elapsed);
        const double dy = q->position.y - (p->y[i] + p->vy[i] * elapsed);
        *found = i;
        found += dx * dx + dy * dy <= square(q->radius + p->radius[i]);
    }
    return found;
}

// The terms are those of time_to_circle, whose root is never less than excess / (2 closing).
static ALWAYS_INLINE uint32_t *filter_threats(const paths *p, const query *q, uint32_t begin,
                                              uint32_t end, uint32_t *found) {
    for (uint32_t i = begin; i < end; i++) {
        const double elapsed = q->now - p->since[i];
        const double dx = (p->x[i] + p->vx[i] * elapsed) - q->position.x;
        const double dy = (p->y[i] + p->vy[i] * elapsed) - q->position.y;
        const double vx = q->velocity.x - p->vx[i], vy = q->velocity.y - p->vy[i];
        const double reach = square(q->radius + p->radius[i]);
        const double closing = dx * vx + dy * vy;
        const int soon = greater(dx * dx + dy * dy - reach, 0.0) < closing * q->twice_horizon;
        const int on_course = square(dx * vy - dy * vx) < (vx * vx + vy * vy) * reach;
        *found = i;
        found += soon & on_course;
    }
    return found;
}

#ifdef HAS_AVX2_VERSION
/// For each set of four bits, the numbers of those that are set.
static const uint32_t LANES[16][4] = {
    {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
    {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3},
};

__attribute__((target("avx2,popcnt"))) static ALWAYS_INLINE uint32_t *
filter_threats_avx2(const paths *p, const query *q, uint32_t begin, uint32_t end, uint32_t *found) {
    uint32_t i = begin;
    do {
        const __m256d other_vx = _mm256_loadu_pd(p->vx + i), other_vy = _mm256_loadu_pd(p->vy + i);
        const __m256d elapsed = q->now - _mm256_loadu_pd(p->since + i);
        const __m256d dx = (_mm256_loadu_pd(p->x + i) + other_vx * elapsed) - q->position.x;
        const __m256d dy = (_mm256_loadu_pd(p->y + i) + other_vy * elapsed) - q->position.y;
        const __m256d vx = q->velocity.x - other_vx, vy = q->velocity.y - other_vy;
        const __m256d radii = q->radius + _mm256_loadu_pd(p->radius + i), reach = radii * radii;
        const __m256d closing = dx * vx + dy * vy, miss = dx * vy - dy * vx;
        const __m256d excess = _mm256_max_pd(dx * dx + dy * dy - reach, _mm256_setzero_pd());
        const __m256d soon = _mm256_cmp_pd(excess, closing * q->twice_horizon, _CMP_LT_OQ);
        const __m256d on_course =
            _mm256_cmp_pd(miss * miss, (vx * vx + vy * vy) * reach, _CMP_LT_OQ);
        const uint32_t wanted = (1U << (end - i < 4 ? end - i : 4)) - 1;
        const uint32_t passed =
            (uint32_t)_mm256_movemask_pd(_mm256_and_pd(soon, on_course)) & wanted;
        const __m128i lanes = _mm_loadu_si128((const __m128i *)LANES[passed]);
        _mm_storeu_si128((__m128i *)found, _mm_add_epi32(lanes, _mm_set1_epi32((int)i)));
        found += __builtin_popcount(passed);
        i += 4;
    } while (i < end);
    return found;
}
#endif

static ALWAYS_INLINE uint32_t *search_slots(step *s, const query *q, filter *pass, uint32_t begin,
                                            uint32_t end, uint32_t *found) {
    if (end <= q->first) return found;
    begin = begin < q->first ? q->first : begin;
    s->work += end - begin + 1;
    return pass(&s->paths, q, begin, end, found);
}

static ALWAYS_INLINE uint32_t *search_level(step *s, const query *q, filter *pass, const level *l,
                                            carom_box box, uint32_t *found) {
    const uint32_t level_end = l->first_slot + l->count;
    if (l->layout == LAYOUT_SINGLE)
        return search_slots(s, q, pass, l->first_slot, level_end, found);

    box = box_grown(box, l->extent);
    const int64_t left = level_column(l, box.left), top = level_row(l, box.top);
    const int64_t columns = level_column(l, box.right) - left + 1;
    const int64_t rows = level_row(l, box.bottom) - top + 1;
    const uint32_t *starts = s->grid.starts.items + l->first_cell;
    if (l->layout == LAYOUT_DENSE) {
        const uint32_t *row = starts + level_cell(l, left, top);
        for (int64_t i = 0; i < rows; i++, row += l->row_stride) {
            found = search_slots(s, q, pass, row[0], row[columns], found);
        }
        return found;
    }

    // Wrapped rows may cover the same cells. Once that could overfill `found`, try every disc once.
    uint32_t *const found_before = found;
    bool whole = (double)rows * (double)(columns + 4) >= l->cell_count;
    for (int64_t i = 0; i < rows && !whole; i++) {
        const uint32_t begin = level_cell(l, left, top + i), end = begin + (uint32_t)columns;
        const bool wraps = end > l->cell_count;
        found = search_slots(s, q, pass, starts[begin], wraps ? level_end : starts[end], found);
        if (wraps) found = search_slots(s, q, pass, starts[0], starts[end - l->cell_count], found);
        whole = found - found_before > l->count;
    }
    return whole ? search_slots(s, q, pass, l->first_slot, level_end, found_before) : found;
}

static ALWAYS_INLINE void search(step *s, uint32_t slot, const query *q, filter *pass,
                                 carom_box box) {
    grid *g = &s->grid;
    uint32_t *found = g->found.items;
    const uint8_t own = s->discs.items[slot].level;
    for (uint32_t i = 0; i < g->used_count; i++) {
        const uint8_t index = g->used[i];
        const level *l = &g->levels[index];
        const bool apart = own != LEVEL_BATS && index != LEVEL_BATS &&
                           (own == LEVEL_LONERS || index == LEVEL_LONERS);
        if (apart || l->first_slot + l->count <= q->first) continue;
        found = search_level(s, q, pass, l, box, found);
    }
    for (uint32_t i = 0; i < g->strays.count; i++) {
        found = search_slots(s, q, pass, g->strays.items[i], g->strays.items[i] + 1, found);
    }
    g->found.count = (uint32_t)(found - g->found.items);
}

static ALWAYS_INLINE void search_path(step *s, uint32_t slot, uint32_t first, double horizon,
                                      filter *pass) {
    const query q = {
        .position = position_at(s, slot, s->now),
        .velocity = velocity_of(s, slot),
        .radius = s->paths.radius[slot],
        .now = s->now,
        .twice_horizon = 2.0 * horizon,
        .first = first,
    };
    const carom_box path = box_between(q.position, add_scaled(q.position, q.velocity, horizon));
    search(s, slot, &q, pass, box_grown(path, q.radius));
}

#ifdef HAS_AVX2_VERSION
__attribute__((target("avx2,popcnt"))) static void
find_threats_avx2(step *s, uint32_t slot, uint32_t first, double horizon) {
    search_path(s, slot, first, horizon, filter_threats_avx2);
}
#endif

void carom_grid_find_threats(step *s, uint32_t slot, uint32_t first, double horizon) {
#ifdef HAS_AVX2_VERSION
    if (__builtin_cpu_supports("avx2")) {
        find_threats_avx2(s, slot, first, horizon);
        return;
    }
#endif
    search_path(s, slot, first, horizon, filter_threats);
}

void carom_grid_find_near(step *s, uint32_t slot, uint32_t first, double margin) {
    const query q = {
        .position = position_at(s, slot, s->now),
        .radius = s->paths.radius[slot] + margin,
        .now = s->now,
        .first = first,
    };
    search(s, slot, &q, filter_near, box_around(q.position, q.radius));
}
