// Fetching rooms from memory ahead of their ticks.
//
// With hundreds of rooms, none is still in the cache by its next tick, and a small room spends
// longer waiting for memory than stepping. Taken one room at a time, the waits come one after
// another, since each pointer leads to the next. Here they overlap: each pass goes one pointer
// deeper, in all the rooms that are due together.
#include "server/rooms/local.h"

enum { LINE_BYTES = 64, ROOMS_MAX = 256, SEATS_MAX = 4, DEPTH = 5 };

/// For a thing whose size is its owner's secret.
enum { OPAQUE_BYTES = 5 * LINE_BYTES };

static inline __attribute__((always_inline)) void fetch(const void *start, size_t size) {
    for (size_t at = 0; at < size; at += LINE_BYTES) __builtin_prefetch((const char *)start + at);
    __builtin_prefetch((const char *)start + size - 1);
}

static inline __attribute__((always_inline)) void fetch_room(const room *room, int depth) {
    if (depth == 0) {
        fetch(room, sizeof *room);
        return;
    }
    const carom_id seats = room_bat_count(room) < SEATS_MAX ? room_bat_count(room) : SEATS_MAX;
    if (depth == 1) {
        fetch(room->seats, (size_t)seats * sizeof *room->seats);
        fetch(room->acks, 1);
        fetch(room->game, OPAQUE_BYTES);
        if (!LIST_EMPTY(&room->subscriptions)) fetch(LIST_FIRST(&room->subscriptions), LINE_BYTES);
        return;
    }
    if (depth == 2) fetch(carom_game_world(room->game), OPAQUE_BYTES);
    for (carom_id bat = 0; bat < seats; bat++) {
        const member *player = room->seats[bat].member;
        if (player && depth == 2) fetch(player, sizeof *player);
        if (!player || depth == 2 || !player->client) continue;
        if (depth == 3) fetch(player->client, sizeof *player->client);
        if (depth == 4) fetch(player->client->link, OPAQUE_BYTES);
    }
}

void hub_prefetch_rooms(hub *hub) {
    const schedule_entry *heap = hub->schedule.items;
    if (heap[0].due_ns == hub->prefetched_ns) return;
    hub->prefetched_ns = heap[0].due_ns;

    // Those that are due with the first are the top of the heap.
    size_t due[ROOMS_MAX] = {0}, count = 1;
    for (size_t i = 0; i < count; i++) {
        for (size_t child = 2 * due[i] + 1; child <= 2 * due[i] + 2; child++) {
            const bool is_due = child < hub->schedule.count && heap[child].due_ns == heap[0].due_ns;
            if (is_due && count < ROOMS_MAX) due[count++] = child;
        }
    }
    for (int depth = 0; count > 1 && depth < DEPTH; depth++) {
        for (size_t i = 0; i < count; i++) fetch_room(heap[due[i]].room, depth);
    }
}
