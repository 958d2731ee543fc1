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

void carom_tree_release(box_tree *tree) {
    // Without a capacity, they are another tree's.
    if (tree->nodes.capacity > 0) free(tree->nodes.items);
    if (tree->strips.capacity > 0) free(tree->strips.items);
}

// ---- Strips

/// Of the size of a box's coordinates. It is far more than any rounding in a time of impact.
static const double STRIP_SLACK = 1e-9;

static double slack_of(carom_box box) {
    return STRIP_SLACK * (fabs(box.left) + fabs(box.right) + fabs(box.top) + fabs(box.bottom));
}

static strip strip_around_box(carom_vec2 normal, carom_box box) {
    const double middle = carom_dot(normal, centre_of(box));
    const double half =
        0.5 * (fabs(normal.x) * (box.right - box.left) + fabs(normal.y) * (box.bottom - box.top)) +
        slack_of(box);
    return (strip){normal, middle - half, middle + half};
}

typedef struct item_list {
    const char *bytes;
    size_t stride;
    line_finder *find_line;
} item_list;

static bool find_leaf_line(const item_list *items, const tree_node *leaf, carom_vec2 ends[2]) {
    return items->find_line(items->bytes + (size_t)leaf->item * items->stride, ends);
}

static strip strip_around_leaf(carom_vec2 normal, const item_list *items, const tree_node *leaf) {
    carom_vec2 ends[2];
    if (!find_leaf_line(items, leaf, ends)) return strip_around_box(normal, leaf->box);
    const double from = carom_dot(normal, ends[0]), to = carom_dot(normal, ends[1]);
    return (strip){normal, lesser(from, to) - slack_of(leaf->box),
                   greater(from, to) + slack_of(leaf->box)};
}

static carom_vec2 normal_of_leaf(const item_list *items, const tree_node *leaf) {
    carom_vec2 ends[2];
    if (!find_leaf_line(items, leaf, ends)) return carom_vec(1.0, 0.0);
    const carom_vec2 way = carom_sub(ends[1], ends[0]);
    const double length = carom_length(way);
    return length > 0.0 ? turn_left(carom_scale(way, 1.0 / length)) : carom_vec(1.0, 0.0);
}

/// It lies along the node's first line. Lines that are near each other and do not cross are nearly
/// parallel, so it suits the others too.
static strip strip_around_node(const box_tree *tree, const item_list *items, uint32_t index) {
    const tree_node *node = &tree->nodes.items[index], *end = &tree->nodes.items[node->skip];
    while (node->item == TREE_BRANCH) node++;
    const carom_vec2 normal = normal_of_leaf(items, node);
    strip all = strip_around_leaf(normal, items, node);
    while (++node < end) {
        if (node->item == TREE_BRANCH) continue;
        const strip each = strip_around_leaf(normal, items, node);
        all = (strip){normal, lesser(all.low, each.low), greater(all.high, each.high)};
    }
    return all;
}

bool carom_tree_build_with_strips(box_tree *tree, const void *items, size_t stride, uint32_t count,
                                  line_finder *find_line) {
    if (count == 0) return true;
    if (!ARRAY_RESERVE(tree->strips, 2 * (size_t)count) ||
        !carom_tree_build(tree, items, stride, count)) {
        return false;
    }
    tree->strips.count = tree->nodes.count;
    for (uint32_t i = 0; i < tree->nodes.count; i++)
        tree->strips.items[i] = strip_around_node(tree, &(item_list){items, stride, find_line}, i);
    return true;
}

static bool strip_meets_box(const strip *s, carom_box box) {
    const strip around = strip_around_box(s->normal, box);
    return around.low <= s->high && around.high >= s->low;
}

bool carom_tree_next_by_strip(tree_search *search, int32_t *item, uint64_t *misses) {
    const box_tree *tree = search->tree;
    while (search->next < tree->nodes.count) {
        const tree_node *node = &tree->nodes.items[search->next];
        const bool is_leaf = node->item != TREE_BRANCH;
        const bool meets_box = boxes_meet(&node->box, &search->box);
        if (!meets_box || !strip_meets_box(&tree->strips.items[search->next], search->box)) {
            *misses += meets_box && is_leaf;
            search->next = node->skip;
            continue;
        }
        search->next += 1;
        *item = node->item;
        if (is_leaf) return true;
    }
    return false;
}
