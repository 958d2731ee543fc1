// The room list of the whole fleet. Anyone may ask for it, so readers share one call to Redis, and
// a long list is kept for a millisecond for each of its rooms.
#include <stdlib.h>

#include "server/fleet/local.h"

enum { ALWAYS_FRESH_ROOMS = 200 };

struct list_reader {
    fleet_listed *listed;
    void *context;
    SLIST_ENTRY(list_reader) among_readers;
};

static void on_listed(void *owner, void *unused, const redisReply *reply) {
    (void)unused;
    fleet *fleet = owner;
    const uint64_t count = reply_number(reply, 1);
    buffer_release(&fleet->list);
    if (count > ALWAYS_FRESH_ROOMS) buffer_puts(&fleet->list, reply_text(reply, 0));
    fleet->list_stale_ms = fleet->list.length > 0 ? clock_ms() + count : 0;
    for (list_reader *reader; (reader = SLIST_FIRST(&fleet->readers));) {
        SLIST_REMOVE_HEAD(&fleet->readers, among_readers);
        reader->listed(reader->context, reply ? reply_text(reply, 0) : NULL);
        free(reader);
    }
}

static void ask_registry(fleet *fleet, bool all, redis_callback *answer, void *subject) {
    if (fleet->state != NODE_MEMBER) {
        answer(fleet, subject, NULL);
        return;
    }
    registry_begin(fleet, "list");
    registry_number(fleet, all);
    registry_send(fleet, answer, subject);
}

void listing_poll(fleet *fleet) {
    if (!SLIST_EMPTY(&fleet->readers) || SLIST_EMPTY(&fleet->next_readers)) return;
    fleet->readers = fleet->next_readers;
    SLIST_INIT(&fleet->next_readers);
    ask_registry(fleet, false, on_listed, NULL);
}

void fleet_list_rooms(fleet *fleet, fleet_listed *listed, void *context) {
    if (clock_ms() < fleet->list_stale_ms) {
        listed(context, fleet->list.data);
        return;
    }
    list_reader *reader = fleet->state == NODE_MEMBER ? malloc(sizeof *reader) : NULL;
    if (!reader) {
        listed(context, NULL);
        return;
    }
    *reader = (list_reader){.listed = listed, .context = context};
    SLIST_INSERT_HEAD(&fleet->next_readers, reader, among_readers);
}

static void finish_lookup(void *lookup, const char *rooms) {
    lookup_finish(lookup, rooms ? RESULT_DONE : RESULT_UNAVAILABLE, rooms);
}

static void on_all_listed(void *owner, void *lookup, const redisReply *reply) {
    (void)owner;
    finish_lookup(lookup, reply ? reply_text(reply, 0) : NULL);
}

void listing_ask(fleet *fleet, lookup *lookup) {
    if (lookup->key.kind == LOOKUP_LIST_ALL) {
        ask_registry(fleet, true, on_all_listed, lookup);
    } else {
        fleet_list_rooms(fleet, finish_lookup, lookup);
    }
}
