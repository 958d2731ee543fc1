// A tree of bounding boxes over things that do not move: walls, goals and pockets.
#ifndef CAROM_GEOMETRY_TREE_H
#define CAROM_GEOMETRY_TREE_H

#include "core/base/array.h"
#include "core/base/numeric.h"

enum { TREE_BRANCH = -1 };

/// Nodes are stored depth first, so a search needs no stack: it goes on to the next node, or skips.
typedef struct tree_node {
    carom_box box;
    uint32_t skip; ///< The first node that is not below this one.
    int32_t item;  ///< TREE_BRANCH unless it is a leaf.
} tree_node;

/// The points whose dot product with `normal` is from `low` to `high`. A long diagonal line has a
/// box that is nearly all empty, but a strip that is thin.
typedef struct strip {
    carom_vec2 normal;
    double low, high;
} strip;

typedef struct box_tree {
    ARRAY_OF(tree_node) nodes;
    ARRAY_OF(strip) strips; ///< One around each node, if it was built with them.
    uint32_t item_count;
    carom_box free_box; ///< A large one with no item inside: often most of the table.
} box_tree;

/// Builds the tree anew over `count` items of `stride` bytes, each of which starts with its box.
bool carom_tree_build(box_tree *tree, const void *items, size_t stride, uint32_t count);

/// Returns whether an item is a straight line, and if so gives its ends.
typedef bool line_finder(const void *item, carom_vec2 ends[2]);

/// The same with strips.
bool carom_tree_build_with_strips(box_tree *tree, const void *items, size_t stride, uint32_t count,
                                  line_finder *find_line);
void carom_tree_release(box_tree *tree);

typedef struct tree_search {
    const box_tree *tree;
    carom_box box;
    uint32_t next;
} tree_search;

static inline tree_search tree_search_box(const box_tree *tree, carom_box box) {
    return (tree_search){tree, box, box_is_inside(&box, &tree->free_box) ? tree->nodes.count : 0};
}

/// Finds the next item whose box meets the search's, or returns false.
static inline bool tree_next(tree_search *search, int32_t *item) {
    while (search->next < search->tree->nodes.count) {
        const tree_node *node = &search->tree->nodes.items[search->next];
        if (!boxes_meet(&node->box, &search->box)) {
            search->next = node->skip;
            continue;
        }
        search->next += 1;
        *item = node->item;
        if (node->item != TREE_BRANCH) return true;
    }
    return false;
}

/// As tree_next, and in the same order, but passes over the items whose strips miss the box. Adds
/// to `*misses` each that it had to rule out singly.
bool carom_tree_next_by_strip(tree_search *search, int32_t *item, uint64_t *misses);

#endif
