// A binary heap of every room, by when it is next due.
#include "server/rooms/local.h"

static void put(schedule *heap, size_t index, schedule_entry entry) {
    heap->items[index] = entry;
    entry.room->schedule_index = index;
}

/// Fills the hole at `index` with `moved`, sifting whichever way it has to.
static void sift(schedule *heap, size_t index, schedule_entry moved) {
    const schedule_entry *items = heap->items;
    while (index > 0 && moved.due_ns < items[(index - 1) / 2].due_ns) {
        put(heap, index, items[(index - 1) / 2]);
        index = (index - 1) / 2;
    }
    for (size_t child = 2 * index + 1; child < heap->count; child = 2 * index + 1) {
        if (child + 1 < heap->count && items[child + 1].due_ns < items[child].due_ns) child++;
        if (moved.due_ns < items[child].due_ns) break; // On a tie it goes behind, which is fair.
        put(heap, index, items[child]);
        index = child;
    }
    put(heap, index, moved);
}

bool schedule_add(schedule *heap, room *room) {
    if (!ARRAY_MAKE_ROOM(*heap)) return false;
    sift(heap, heap->count++, (schedule_entry){HUB_NEVER, room});
    return true;
}

void schedule_move(schedule *heap, room *room, uint64_t due_ns) {
    const size_t index = room->schedule_index;
    if (heap->items[index].due_ns != due_ns) sift(heap, index, (schedule_entry){due_ns, room});
}

void schedule_remove(schedule *heap, const room *room) {
    const schedule_entry last = heap->items[--heap->count];
    if (last.room != room) sift(heap, room->schedule_index, last);
}
