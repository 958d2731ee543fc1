#include "server/rooms/schedule.h"

#include <stdlib.h>

static void put(schedule *schedule, size_t index, appointment appointment) {
    schedule->heap[index] = appointment;
    *appointment.index = index;
}

/// Fills the hole at `index` with `moved`, sifting whichever way it has to.
static void sift(schedule *schedule, size_t index, appointment moved) {
    const appointment *heap = schedule->heap;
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

bool schedule_add(schedule *schedule, appointment appointment) {
    if (schedule->count == schedule->capacity) {
        const size_t capacity = 2 * schedule->capacity + 16;
        struct appointment *heap = realloc(schedule->heap, capacity * sizeof *heap);
        if (!heap) return false;
        schedule->heap = heap;
        schedule->capacity = capacity;
    }
    sift(schedule, schedule->count++, appointment);
    return true;
}

void schedule_move(schedule *schedule, size_t index, uint64_t due_ns) {
    appointment moved = schedule->heap[index];
    if (moved.due_ns == due_ns) return;
    moved.due_ns = due_ns;
    sift(schedule, index, moved);
}

void schedule_remove(schedule *schedule, size_t index) {
    const appointment last = schedule->heap[--schedule->count];
    if (index < schedule->count) sift(schedule, index, last);
}

void schedule_release(schedule *schedule) {
    free(schedule->heap);
    *schedule = (struct schedule){0};
}
