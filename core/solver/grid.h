// Finds the discs that are near a disc. It is built anew for each step, by a counting sort.
//
// A disc's extent is how far its edge can get from where it starts the step. Discs of like extent
// share a level, whose cells suit that extent, so a mix of sizes or speeds crowds no cell. Each
// disc is in the one cell where it starts, and a search is widened by the level's largest extent.
#ifndef CAROM_SOLVER_GRID_H
#define CAROM_SOLVER_GRID_H

#include "core/base/array.h"
#include "core/base/numeric.h"

typedef struct step step;

enum {
    LEVEL_BATS = 0,
    LEVEL_LARGEST = 1, ///< Each later level is for a quarter of the extent.
    LEVEL_TYPICAL = 9,
    LEVEL_SMALLEST = 14,
    LEVEL_ISOLATED = 15, ///< Balls whose layers meet no ball.
    LEVEL_COUNT,
};

/// A level with this many discs or fewer has one cell.
enum { FEW_DISCS = 16 };

/// A vector load may read this many numbers past the last slot.
enum { SLOT_PADDING = 8 };

typedef enum level_layout {
    LAYOUT_SINGLE,  ///< One cell.
    LAYOUT_DENSE,   ///< Rows of cells cover `bounds`.
    LAYOUT_WRAPPED, ///< That would be too many, so endless rows wrap around a table.
} level_layout;

typedef struct level {
    carom_box bounds;
    double extent;         ///< The largest, which grows as impacts speed discs up.
    double planned_extent; ///< What it was when the cells were laid out.
    double cells_per_length;
    double last_column, last_row;
    level_layout layout;
    uint32_t first_slot, count;
    uint32_t first_cell, cell_count;
    uint32_t row_stride;
} level;

typedef struct grid {
    level levels[LEVEL_COUNT];
    uint8_t used[LEVEL_COUNT]; ///< The levels that hold a disc, in order.
    uint32_t used_count;
    int64_t typical_bits;
    ARRAY_OF(uint32_t) starts;    ///< The first slot of each cell, and then the end of the last.
    ARRAY_OF(uint32_t) fast;      ///< Slots that every search must try.
    ARRAY_OF(uint32_t) found;     ///< What the last search found.
    const uint32_t *found_others; ///< After a search for pairs, the second slot of each.
} grid;

// Building takes three passes over the discs: note each, then plan; count each, then sum; and claim
// a slot for each, in reverse.

/// `typical_bits` is the mean of the bit patterns of some extents, which is near their logarithm's.
void carom_grid_clear(grid *g, int64_t typical_bits);
bool carom_grid_plan(grid *g);
void carom_grid_sum(grid *g);

/// Instead of all that, makes one cell of the slots below `count`.
static inline void grid_make_single(grid *g, uint32_t count) {
    g->levels[0].layout = LAYOUT_SINGLE;
    g->levels[0].first_slot = 0;
    g->levels[0].count = count;
    g->used[0] = 0;
    g->used_count = 1;
}

static inline int64_t extent_bits(double extent) {
    const union {
        double number;
        int64_t bits;
    } both = {extent};
    return both.bits;
}

static inline uint8_t grid_level_for(const grid *g, double extent) {
    // An octave is 2^52 in the bits. The typical level spans one on each side of the typical
    // extent.
    const int64_t above = extent_bits(extent) - g->typical_bits + ((int64_t)1 << 52);
    const int64_t index = LEVEL_TYPICAL - (above >> 53);
    if (index < LEVEL_LARGEST) return LEVEL_LARGEST;
    return index > LEVEL_SMALLEST ? LEVEL_SMALLEST : (uint8_t)index;
}

static inline void grid_note(level *l, carom_vec2 position, double extent) {
    l->bounds = box_union(l->bounds, (carom_box){position.x, position.y, position.x, position.y});
    l->extent = greater(l->extent, extent);
    l->count += 1;
}

static inline int64_t level_column(const level *l, double x) {
    return (int64_t)clamp((x - l->bounds.left) * l->cells_per_length, 0.0, l->last_column);
}

static inline int64_t level_row(const level *l, double y) {
    return (int64_t)clamp((y - l->bounds.top) * l->cells_per_length, 0.0, l->last_row);
}

static inline uint32_t level_cell(const level *l, int64_t column, int64_t row) {
    const uint32_t cell = (uint32_t)row * l->row_stride + (uint32_t)column;
    return l->layout == LAYOUT_WRAPPED ? cell & (l->cell_count - 1) : cell;
}

/// Counts a disc, and returns its cell.
static inline uint32_t grid_count(grid *g, const level *l, carom_vec2 position) {
    const uint32_t cell =
        l->first_cell + level_cell(l, level_column(l, position.x), level_row(l, position.y));
    g->starts.items[cell] += 1;
    return cell;
}

static inline uint32_t grid_claim(grid *g, uint32_t cell) {
    return --g->starts.items[cell];
}

/// Call this whenever a disc's path has changed, so that searches still find it.
void carom_grid_follow(step *s, uint32_t slot);

/// Starts to fetch from memory what a search around a disc will read.
void carom_grid_fetch_around(const step *s, uint32_t slot);

// Each search looks at the slots from `first` on, and fills `found`. It may list a slot twice.

/// Lists every disc that `slot` will run into within `horizon` seconds, and few others. It takes
/// all of them to be round.
void carom_grid_find_impacts(step *s, uint32_t slot, uint32_t first, double horizon);

/// Puts right what that search found, in a world with paddles or flippers. Pairs with one of those
/// are listed if their boxes come within `margin`.
void carom_grid_find_capsules(step *s, uint32_t slot, uint32_t first, double horizon,
                              double margin);

/// Whether carom_grid_find_pairs can serve a level, at the start of the step.
static inline bool grid_has_pairs(const grid *g, const level *l) {
    return l->layout == LAYOUT_DENSE && l->extent == l->planned_extent && g->fast.count == 0;
}

/// Does for a run of one level's discs, against the later discs of that level, what
/// carom_grid_find_impacts does for one. It lists pairs of slots, and returns the slot at which to
/// go on.
uint32_t carom_grid_find_pairs(step *s, const level *l, uint32_t slot);

/// At the start of the step, passes over slots whose discs stay inside `box`, if it can do so
/// faster than its caller. Returns the slot at which to go on, which is the last at the latest.
uint32_t carom_grid_skip_inside(const step *s, uint32_t slot, carom_box box);

/// Lists the discs that are now within `margin` of touching `slot`, and perhaps `slot` itself.
/// Pairs with a paddle or a flipper may be further apart.
void carom_grid_find_near(step *s, uint32_t slot, uint32_t first, double margin);

#endif
