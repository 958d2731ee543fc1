// The predicted impacts of a step, as a binary heap with the earliest on top.
#ifndef CAROM_SOLVER_QUEUE_H
#define CAROM_SOLVER_QUEUE_H

#include "core/solver/discs.h"

/// It is stale if either disc has changed its path since it was predicted.
typedef struct impact {
    double time;
    uint32_t slot;
    int32_t other; ///< A slot, or the id of a wall.
    uint16_t impacts, other_impacts;
    bool with_wall;
} impact;

// Ties need no rule: the heap's shape, and so their order, depends only on what was pushed.

static inline void queue_raise(impact_queue *queue, uint32_t hole, impact item) {
    while (hole > 0 && item.time < queue->items[(hole - 1) / 2].time) {
        queue->items[hole] = queue->items[(hole - 1) / 2];
        hole = (hole - 1) / 2;
    }
    queue->items[hole] = item;
}

static inline bool queue_push(impact_queue *queue, impact item) {
    if (!ARRAY_MAKE_ROOM(*queue)) return false;
    queue_raise(queue, queue->count++, item);
    return true;
}

/// The hole at the top sinks all the way, which needs no unpredictable branch, and the last item
/// rises from there, seldom far.
static inline impact queue_pop(impact_queue *queue) {
    const impact top = queue->items[0];
    const uint32_t count = --queue->count;
    uint32_t hole = 0;
    for (uint32_t child = 1; child < count; child = 2 * hole + 1) {
        child += queue->items[child + 1].time < queue->items[child].time;
        if (child == count) break;
        queue->items[hole] = queue->items[child];
        hole = child;
    }
    queue_raise(queue, hole, queue->items[count]);
    return top;
}

#endif
