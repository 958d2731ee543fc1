// Searching the grid. Each search is compiled once for every filter that it is used with.
#include "core/solver/capsules.h"
#include "core/solver/filters.h"

static ALWAYS_INLINE uint32_t *search_slots(query *q, filter *pass, uint32_t begin, uint32_t end,
                                            uint32_t *found) {
    if (end <= q->first) return found;
    begin = begin < q->first ? q->first : begin;
    q->work += end - begin + 1;
    return pass(q, begin, end, found);
}

static ALWAYS_INLINE uint32_t *search_level(step *s, query *q, filter *pass, const level *l,
                                            carom_box box, uint32_t *found) {
    const uint32_t level_end = l->first_slot + l->count;
    if (l->layout == LAYOUT_SINGLE) return search_slots(q, pass, l->first_slot, level_end, found);

    box = box_grown(box, l->extent);
    const int64_t left = level_column(l, box.left), top = level_row(l, box.top);
    const int64_t columns = level_column(l, box.right) - left + 1;
    const int64_t rows = level_row(l, box.bottom) - top + 1;
    const uint32_t *starts = s->grid.starts.items + l->first_cell;
    if (l->layout == LAYOUT_DENSE) {
        const uint32_t *row = starts + level_cell(l, left, top);
        for (int64_t i = 0; i < rows; i++, row += l->row_stride) {
            found = search_slots(q, pass, row[0], row[columns], found);
        }
        return found;
    }

    // Wrapped rows may cover the same cells. Once that could overfill `found`, try every disc once.
    uint32_t *const found_before = found;
    bool whole = (double)rows * (double)(columns + 4) >= l->cell_count;
    for (int64_t i = 0; i < rows && !whole; i++) {
        const uint32_t begin = level_cell(l, left, top + i), end = begin + (uint32_t)columns;
        const bool wraps = end > l->cell_count;
        found = search_slots(q, pass, starts[begin], wraps ? level_end : starts[end], found);
        if (wraps) found = search_slots(q, pass, starts[0], starts[end - l->cell_count], found);
        whole = found - found_before > l->count;
    }
    return whole ? search_slots(q, pass, l->first_slot, level_end, found_before) : found;
}

static ALWAYS_INLINE void search(step *s, uint32_t slot, query *q, filter *pass, carom_box box) {
    grid *g = &s->grid;
    uint32_t *found = g->found.items;
    const uint8_t own = s->discs.items[slot].level;
    for (uint32_t i = 0; i < g->used_count; i++) {
        const uint8_t index = g->used[i];
        const level *l = &g->levels[index];
        const bool apart = own != LEVEL_BATS && index != LEVEL_BATS &&
                           (own == LEVEL_ISOLATED || index == LEVEL_ISOLATED);
        if (apart || l->first_slot + l->count <= q->first) continue;
        found = search_level(s, q, pass, l, box, found);
    }
    for (uint32_t i = 0; i < g->fast.count; i++) {
        found = search_slots(q, pass, g->fast.items[i], g->fast.items[i] + 1, found);
    }
    g->found.count = (uint32_t)(found - g->found.items);
    s->work += q->work;
}

static ALWAYS_INLINE query query_for(const step *s, uint32_t slot, uint32_t first, double horizon) {
    return (query){
        .paths = s->paths,
        .position = position_at(s, slot, s->now),
        .velocity = velocity_of(s, slot),
        .radius = s->paths.radius[slot],
        .now = s->now,
        .twice_horizon = 2.0 * horizon,
        .first = first,
    };
}

/// A world of few discs has no use for the grid, nor for vector loads, which stall on numbers that
/// have only just been stored.
static ALWAYS_INLINE void search_few(step *s, query q, filter *pass) {
    uint32_t *found = s->grid.found.items;
    s->grid.found.count = (uint32_t)(pass(&q, q.first, s->discs.count, found) - found);
}

static ALWAYS_INLINE void search_path(step *s, uint32_t slot, uint32_t first, double horizon,
                                      filter *pass) {
    query q = query_for(s, slot, first, horizon);
    const carom_box path = box_between(q.position, add_scaled(q.position, q.velocity, horizon));
    search(s, slot, &q, pass, box_grown(path, q.radius));
}

// The later neighbours of a disc are the rest of its cell and the next, and three cells below.
static ALWAYS_INLINE uint32_t search_pairs(step *s, const level *l, uint32_t slot, filter *pass) {
    const uint32_t end = l->first_slot + l->count, stride = l->row_stride;
    const uint32_t *starts = s->grid.starts.items + l->first_cell;
    // `found` has room for one more disc's pairs at this point, and a run that is no longer stays
    // in the cache.
    const uint32_t enough = l->count < 1024 ? l->count / 4 : 256;
    uint32_t *const owners = s->grid.found.items, *const others =
                                                      owners + l->count + enough + SLOT_PADDING;
    uint32_t count = 0;
    const level cells = *l;
    query q = {.paths = s->paths, .twice_horizon = 2.0 * s->world->dt, .at_start = true};
    for (; slot < end && count < enough && q.work < WORK_BASE; slot++) {
        q.position = carom_vec(q.paths.x[slot], q.paths.y[slot]);
        q.velocity = carom_vec(q.paths.vx[slot], q.paths.vy[slot]);
        q.radius = q.paths.radius[slot];
        const uint32_t *cell =
            starts + level_row(&cells, q.position.y) * stride + level_column(&cells, q.position.x);
        const uint32_t beside = cell[2], below = cell[stride - 1], below_end = cell[stride + 2];
        const uint32_t *found =
            pass(&q, below, below_end, pass(&q, slot + 1, beside, others + count));
        q.work += (beside - slot) + (below_end - below);
        // Four are written whatever was found, which saves a branch that could not be predicted.
        const uint32_t before = count;
        count = (uint32_t)(found - others);
        for (uint32_t i = 0; i < 4; i++) owners[before + i] = slot;
        for (uint32_t i = before + 4; i < count; i++) owners[i] = slot;
    }
    s->work += q.work;
    s->grid.found.count = count;
    s->grid.found_others = others;
    return slot;
}

static ALWAYS_INLINE void search_near(step *s, uint32_t slot, uint32_t first, double margin,
                                      filter *pass) {
    query q = query_for(s, slot, first, 0.0);
    q.radius += margin;
    search(s, slot, &q, pass, box_around(q.position, q.radius));
}

// These two stay out of line, or a world of few discs would pay for all the registers they save.

__attribute__((noinline)) static void find_impacts(step *s, uint32_t slot, uint32_t first,
                                                   double horizon) {
    search_path(s, slot, first, horizon, filter_impacts);
}

__attribute__((noinline)) static void find_near(step *s, uint32_t slot, uint32_t first,
                                                double margin) {
    search_near(s, slot, first, margin, filter_near);
    if (s->has_capsules) carom_grid_find_capsules(s, slot, first, 0.0, margin);
}

#ifdef WITH_AVX2
WITH_AVX2 static void find_near_avx2(step *s, uint32_t slot, uint32_t first, double margin) {
    search_near(s, slot, first, margin, filter_near_avx2);
    if (s->has_capsules) carom_grid_find_capsules(s, slot, first, 0.0, margin);
}

WITH_AVX2 static uint32_t skip_inside_avx2(const step *s, uint32_t slot, carom_box box) {
    for (; slot + 4 < s->discs.count; slot += 4) {
        const uint32_t inside = four_inside(&s->paths, slot, s->world->dt, box);
        if (inside != 0xf) return slot + (uint32_t)__builtin_ctz(~inside);
    }
    return slot;
}

WITH_AVX2 static void find_impacts_avx2(step *s, uint32_t slot, uint32_t first, double horizon) {
    search_path(s, slot, first, horizon, filter_impacts_avx2);
}

WITH_AVX2 static uint32_t find_pairs_avx2(step *s, const level *l, uint32_t slot) {
    return search_pairs(s, l, slot, filter_impacts_avx2);
}

WITH_AVX512 static void find_impacts_avx512(step *s, uint32_t slot, uint32_t first,
                                            double horizon) {
    search_path(s, slot, first, horizon, filter_impacts_avx512);
}

WITH_AVX512 static uint32_t find_pairs_avx512(step *s, const level *l, uint32_t slot) {
    return search_pairs(s, l, slot, filter_impacts_avx512);
}
#endif

// ---- Capsules -----------------------------------------------------------------------------------
// The grid and the filters take every disc to be round. Paddles and flippers are few, so each
// search tries the boxes of them all, and their own searches take all that the cells hold.

/// Holds all that a disc covers from now until `horizon`.
static carom_box swept_box_of(const step *s, uint32_t slot, double horizon) {
    const carom_vec2 from = position_at(s, slot, s->now), half = half_span_of(s, slot);
    const carom_box path = box_between(from, add_scaled(from, velocity_of(s, slot), horizon));
    const double arm = is_flipper(s, slot) ? bat_of(s, slot)->flipper->def.length : 0.0;
    return box_grown(box_widened(path, half), s->paths.radius[slot] + arm);
}

/// Nothing could give way between a flipper and another body of infinite mass.
static bool may_meet(const step *s, uint32_t a, uint32_t b, const carom_box *box, double horizon) {
    if (a == b || (is_flipper(s, a) && !is_movable(s, b)) ||
        (is_flipper(s, b) && !is_movable(s, a)))
        return false;
    const carom_box other = swept_box_of(s, b, horizon);
    return boxes_meet(box, &other);
}

void carom_grid_find_capsules(step *s, uint32_t slot, uint32_t first, double horizon,
                              double margin) {
    grid *g = &s->grid;
    const carom_box box = box_grown(swept_box_of(s, slot, horizon), margin);
    const bool own = is_capsule(s, slot);
    query q = {.first = first};
    if (own && s->discs.count <= FEW_DISCS) {
        search_few(s, q, filter_none);
    } else if (own) {
        search(s, slot, &q, filter_none, box);
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < g->found.count; i++) {
        const uint32_t other = g->found.items[i];
        if (!is_capsule(s, other) && (!own || may_meet(s, slot, other, &box, horizon)))
            g->found.items[count++] = other;
    }
    for (uint32_t other = first; other < s->discs.count && disc_is(s, other, DISC_BAT); other++) {
        s->work += WORK_PER_TEST / 4;
        if (is_capsule(s, other) && may_meet(s, slot, other, &box, horizon))
            g->found.items[count++] = other;
    }
    g->found.count = count;
}

// ---- Entry points -------------------------------------------------------------------------------

void carom_grid_find_impacts(step *s, uint32_t slot, uint32_t first, double horizon) {
    if (s->discs.count <= FEW_DISCS) {
        query q = query_for(s, slot, first, horizon);
        // Most searches are at the start, and get a loop that need not move the discs.
        if (s->now == 0.0) {
            q.at_start = true;
            search_few(s, q, filter_impacts);
        } else {
            search_few(s, q, filter_impacts);
        }
        return;
    }
#ifdef WITH_AVX2
    if (has_avx512()) {
        find_impacts_avx512(s, slot, first, horizon);
        return;
    }
    if (has_avx2()) {
        find_impacts_avx2(s, slot, first, horizon);
        return;
    }
#endif
    find_impacts(s, slot, first, horizon);
}

uint32_t carom_grid_find_pairs(step *s, const level *l, uint32_t slot) {
#ifdef WITH_AVX2
    if (has_avx512()) return find_pairs_avx512(s, l, slot);
    if (has_avx2()) return find_pairs_avx2(s, l, slot);
#endif
    return search_pairs(s, l, slot, filter_impacts);
}

uint32_t carom_grid_skip_inside(const step *s, uint32_t slot, carom_box box) {
#ifdef WITH_AVX2
    if (has_avx2()) return skip_inside_avx2(s, slot, box);
#endif
    (void)s, (void)box;
    return slot;
}

void carom_grid_find_near(step *s, uint32_t slot, uint32_t first, double margin) {
    if (s->discs.count <= FEW_DISCS) {
        query q = query_for(s, slot, first, 0.0);
        q.radius += margin;
        search_few(s, q, filter_near);
        if (s->has_capsules) carom_grid_find_capsules(s, slot, first, 0.0, margin);
        return;
    }
#ifdef WITH_AVX2
    if (has_avx2()) {
        find_near_avx2(s, slot, first, margin);
        return;
    }
#endif
    find_near(s, slot, first, margin);
}
