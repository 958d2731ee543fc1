// Laying out the grid. search.c searches it.
#include <string.h>

#include "core/solver/discs.h"

/// With cells of this many extents, discs that can meet start in the same cell or in neighbours.
static const double CELL_EXTENTS = 2.0;

/// Rows and columns are numbered no higher, which keeps them exact as doubles.
static const double WRAPPED_SPAN = 0x1p52;

/// Rows that lie this share of a table apart spread most evenly around it.
static const double GOLDEN_SHARE = 0.6180339887498949;

enum { DENSE_CELLS_PER_DISC = 8 };

/// A disc that would widen its level's searches past this many planned extents is listed as fast.
enum { FAST_EXTENTS = 2 };

void carom_grid_clear(grid *g, int64_t typical_bits) {
    g->typical_bits = typical_bits;
    for (int i = 0; i < LEVEL_COUNT; i++) {
        g->levels[i] = (level){.bounds = {INFINITY, INFINITY, -INFINITY, -INFINITY}};
    }
}

static void lay_out(level *l, bool single) {
    l->cell_count = 1;
    if (single) return;

    l->planned_extent = l->extent;
    l->cells_per_length = 1.0 / (CELL_EXTENTS * l->extent);
    l->last_column = floor((l->bounds.right - l->bounds.left) * l->cells_per_length);
    l->last_row = floor((l->bounds.bottom - l->bounds.top) * l->cells_per_length);
    // An empty column and an empty row give every cell neighbours to its sides and below.
    const double cells = (l->last_column + 2.0) * (l->last_row + 2.0);
    if (cells <= (double)DENSE_CELLS_PER_DISC * l->count) {
        l->layout = LAYOUT_DENSE;
        l->cell_count = (uint32_t)cells;
        l->row_stride = (uint32_t)l->last_column + 2;
        return;
    }
    l->layout = LAYOUT_WRAPPED;
    while (l->cell_count < 2 * l->count) l->cell_count *= 2;
    l->row_stride = (uint32_t)(GOLDEN_SHARE * l->cell_count) | 1;
    l->last_column = l->last_row = WRAPPED_SPAN;
    // A far-flung disc must not cost the rest their precision, so cells count from near the origin.
    const double half_span = 0x1p40 / l->cells_per_length;
    l->bounds.left = greater(l->bounds.left, -half_span);
    l->bounds.top = greater(l->bounds.top, -half_span);
}

bool carom_grid_plan(grid *g) {
    size_t cells = 0;
    uint32_t slots = 0;
    g->used_count = 0;
    for (int i = 0; i < LEVEL_COUNT; i++) {
        level *l = &g->levels[i];
        if (l->count == 0) continue;
        g->used[g->used_count++] = (uint8_t)i;
        lay_out(l, l->count <= FEW_DISCS || i == LEVEL_ISOLATED);
        l->first_slot = slots;
        l->first_cell = (uint32_t)cells;
        slots += l->count;
        cells += l->cell_count;
    }
    if (!ARRAY_RESERVE(g->starts, cells + 1)) return false;
    g->starts.count = (uint32_t)cells + 1;
    memset(g->starts.items, 0, g->starts.count * sizeof *g->starts.items);
    return true;
}

// Each cell is left holding its end. Claiming its slots brings that down to its start.
void carom_grid_sum(grid *g) {
    uint32_t *starts = g->starts.items, total = 0;
    for (uint32_t i = 0, count = g->starts.count; i < count; i++) {
        total += starts[i];
        starts[i] = total;
    }
}

void carom_grid_follow(step *s, uint32_t slot) {
    disc *d = &s->discs.items[slot];
    level *l = &s->grid.levels[d->level];
    if (l->layout == LAYOUT_SINGLE || d->flags & DISC_FAST) return;
    // The path begins within the extent, and is straight, so only its end can lie beyond.
    const carom_vec2 start =
        d->flags & DISC_BAT ? bat_of(s, slot)->position : ball_of(s, slot)->position;
    const carom_vec2 travel = carom_sub(position_at(s, slot, s->world->dt), start);
    const double extent = s->paths.radius[slot] + greater(fabs(travel.x), fabs(travel.y));
    if (extent <= FAST_EXTENTS * l->planned_extent) {
        l->extent = greater(l->extent, extent);
        return;
    }
    d->flags |= DISC_FAST;
    s->grid.fast.items[s->grid.fast.count++] = slot;
}

void carom_grid_fetch_around(const step *s, uint32_t slot) {
    const level *l = &s->grid.levels[s->discs.items[slot].level];
    if (l->layout != LAYOUT_DENSE) return;
    const int64_t column = level_column(l, s->paths.x[slot]), row = level_row(l, s->paths.y[slot]);
    const uint32_t *cell = s->grid.starts.items + l->first_cell + level_cell(l, column, row);
    fetch_path(s, row > 0 ? *(cell - l->row_stride) : slot);
    fetch_path(s, cell[l->row_stride]);
}
