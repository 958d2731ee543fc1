// A binary heap of things that are due at some time.
#ifndef CAROM_SCHEDULE_H
#define CAROM_SCHEDULE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct schedule_entry {
    uint64_t due_ns;
    void *item;
    size_t *index; ///< Where the item keeps its place in the heap.
} schedule_entry;

/// All zeros is an empty schedule.
typedef struct schedule {
    schedule_entry *heap; ///< The first is due first.
    size_t count, capacity;
} schedule;

/// Returns false if out of memory.
bool schedule_add(schedule *schedule, schedule_entry entry);
void schedule_move(schedule *schedule, size_t index, uint64_t due_ns);
void schedule_remove(schedule *schedule, size_t index);
void schedule_release(schedule *schedule);

#endif
