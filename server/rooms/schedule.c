#include "server/rooms/schedule.h"

#include <stdlib.h>

static void put(schedule *schedule, size_t index, schedule_entry entry) {
    schedule->heap[index] = entry;
    *entry.index = index;
}

/// Fills the hole at `index` with `moved`, sifting whichever way it has to.
static void sift(schedule *schedule, size_t index, schedule_entry moved) {
    const schedule_entry *heap = schedule->heap;
    while (index > 0 && moved.due_ns < heap[(index - 1) / 2].due_ns) {
        put(schedule, index, heap[(index - 1) / 2]);
        index = (index - 1) / 2;
    }
    for (size_t child = 2 * index + 1; child < schedule->count; child = 2 * index + 1) {
        if (child + 1 < schedule->count && heap[child + 1].due_ns < heap[child].due_ns) child++;
        if (moved.due_ns < heap[child].due_ns) break; // On a tie it goes behind, which is fair.
        put(schedule, index, heap[child]);
        index = child;
    }
    put(schedule, index, moved);
}

bool schedule_add(schedule *schedule, schedule_entry entry) {
    if (schedule->count == schedule->capacity) {
        const size_t capacity = 2 * schedule->capacity + 16;
        struct schedule_entry *heap = realloc(schedule->heap, capacity * sizeof *heap);
        if (!heap) return false;
        schedule->heap = heap;
        schedule->capacity = capacity;
    }
    sift(schedule, schedule->count++, entry);
    return true;
}

void schedule_move(schedule *schedule, size_t index, uint64_t due_ns) {
    schedule_entry moved = schedule->heap[index];
    if (moved.due_ns == due_ns) return;
    moved.due_ns = due_ns;
    sift(schedule, index, moved);
}

void schedule_remove(schedule *schedule, size_t index) {
    const schedule_entry last = schedule->heap[--schedule->count];
    if (index < schedule->count) sift(schedule, index, last);
}

void schedule_release(schedule *schedule) {
    free(schedule->heap);
    *schedule = (struct schedule){0};
}
