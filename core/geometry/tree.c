#include "core/geometry/tree.h"

#include <stdlib.h>
#include <string.h>

/// Up to this many leaves share a parent: testing them in turn is as quick as another level.
enum { LEAVES_MAX = 4 };

typedef struct leaf {
    carom_box box;
    double key;
    int32_t item;
} leaf;

// No two leaves compare equal, so every C library sorts them alike.
static int compare_leaves(const void *first, const void *second) {
    const leaf *a = first, *b = second;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return a->item - b->item;
}

static carom_vec2 centre_of(carom_box box) {
    return carom_vec(0.5 * (box.left + box.right), 0.5 * (box.top + box.bottom));
}

static void sort_along_widest_axis(leaf *leaves, uint32_t count) {
    carom_box spread = box_around(centre_of(leaves[0].box), 0.0);
    for (uint32_t i = 1; i < count; i++) {
        spread = box_union(spread, box_around(centre_of(leaves[i].box), 0.0));
    }
    const bool by_x = spread.right - spread.left >= spread.bottom - spread.top;
    for (uint32_t i = 0; i < count; i++) {
        const carom_vec2 centre = centre_of(leaves[i].box);
        leaves[i].key = by_x ? centre.x : centre.y;
    }
    qsort(leaves, count, sizeof *leaves, compare_leaves);
}

// NOLINTNEXTLINE(misc-no-recursion): each call halves the leaves.
static void add_branch(box_tree *tree, leaf *leaves, uint32_t count) {
    tree_node *branch = &tree->nodes.items[tree->nodes.count++];
    *branch = (tree_node){.box = leaves[0].box, .item = TREE_BRANCH};
    for (uint32_t i = 1; i < count; i++) branch->box = box_union(branch->box, leaves[i].box);
    if (count > LEAVES_MAX) {
        sort_along_widest_axis(leaves, count);
        add_branch(tree, leaves, count / 2);
        add_branch(tree, leaves + count / 2, count - count / 2);
    } else {
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t at = tree->nodes.count++;
            tree->nodes.items[at] = (tree_node){leaves[i].box, at + 1, leaves[i].item};
        }
    }
    branch->skip = tree->nodes.count;
}

static double area_of(carom_box box) {
    return greater(box.right - box.left, 0.0) * greater(box.bottom - box.top, 0.0);
}

/// The largest part of `room` that lies to one side of `item`.
static carom_box largest_beside(carom_box room, carom_box item) {
    if (!boxes_meet(&room, &item)) return room;
    const carom_box parts[] = {{item.right, room.top, room.right, room.bottom},
                               {room.left, item.bottom, room.right, room.bottom},
                               {room.left, room.top, item.left, room.bottom},
                               {room.left, room.top, room.right, item.top}};
    carom_box best = parts[0];
    for (int i = 1; i < 4; i++) {
        if (area_of(parts[i]) > area_of(best)) best = parts[i];
    }
    return best;
}

bool carom_tree_build(box_tree *tree, const void *items, size_t stride, uint32_t count) {
    if (count == 0) return true;
    // A branch with leaves has two or more of them, and branches with branches are fewer than
    // those.
    if (!ARRAY_RESERVE(tree->nodes, 2 * (size_t)count)) return false;
    leaf *leaves = calloc(count, sizeof *leaves);
    if (!leaves) return false;
    for (uint32_t i = 0; i < count; i++) {
        memcpy(&leaves[i].box, (const char *)items + i * stride, sizeof(carom_box));
        leaves[i].item = (int32_t)i;
    }
    tree->nodes.count = 0;
    tree->item_count = count;
    add_branch(tree, leaves, count);
    tree->free_box = tree->nodes.items[0].box;
    for (uint32_t i = 0; i < count; i++)
        tree->free_box = largest_beside(tree->free_box, leaves[i].box);
    free(leaves);
    return true;
}
