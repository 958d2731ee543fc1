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

static void ask_ledger(fleet *fleet, bool all, redis_answer *answer, void *subject) {
    if (fleet->standing != STANDING_MEMBER) {
        answer(fleet, subject, NULL);
        return;
    }
    ledger_begin(fleet, "list");
    ledger_number(fleet, all);
    ledger_send(fleet, answer, subject);
}

void listing_pulse(fleet *fleet) {
    if (!SLIST_EMPTY(&fleet->readers) || SLIST_EMPTY(&fleet->next_readers)) return;
    fleet->readers = fleet->next_readers;
    SLIST_INIT(&fleet->next_readers);
    ask_ledger(fleet, false, on_listed, NULL);
}

void fleet_list_rooms(fleet *fleet, fleet_listed *listed, void *context) {
    if (clock_ms() < fleet->list_stale_ms) {
        listed(context, fleet->list.data);
        return;
    }
    list_reader *reader = fleet->standing == STANDING_MEMBER ? malloc(sizeof *reader) : NULL;
    if (!reader) {
        listed(context, NULL);
        return;
    }
    *reader = (list_reader){.listed = listed, .context = context};
    SLIST_INSERT_HEAD(&fleet->next_readers, reader, among_readers);
}

static void answer_inquiry(void *inquiry, const char *rooms) {
    inquiry_answer(inquiry, rooms ? VERDICT_DONE : VERDICT_UNKNOWN, rooms);
}

static void on_all_listed(void *owner, void *inquiry, const redisReply *reply) {
    (void)owner;
    answer_inquiry(inquiry, reply ? reply_text(reply, 0) : NULL);
}

void listing_ask(fleet *fleet, inquiry *inquiry) {
    if (inquiry->question.kind == ASK_FOR_ALL) {
        ask_ledger(fleet, true, on_all_listed, inquiry);
    } else {
        fleet_list_rooms(fleet, answer_inquiry, inquiry);
    }
}
