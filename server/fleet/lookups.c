// The hub's directory: its lookups are put to the registry, again and again if that says to wait.
#include <string.h>

#include "server/fleet/local.h"

enum {
    RETRY_MS = 100,
    TIMEOUT_MS = LEASE_MS + 1000, ///< Long enough to see a dead owner's lease run out.
};

static const char *const operations[] = {
    [LOOKUP_JOIN] = "join",   [LOOKUP_REJOIN] = "rejoin", [LOOKUP_QUICK_PLAY] = "meet",
    [LOOKUP_CREATE] = "make", [LOOKUP_CLOSE] = "close",
};

/// The registry's results that need only to be passed on.
static const struct {
    const char *word;
    lookup_result result;
    const char *text;
} plain_results[] = {
    {"done", RESULT_DONE, NULL},
    {"taken", RESULT_DONE, NULL}, // The hub finds no room, and asks again with another name.
    {"nowhere", RESULT_NOT_FOUND, NULL},
    {"full", RESULT_UNAVAILABLE, "no node of the fleet has space for a new room"},
    {"memory", RESULT_UNAVAILABLE, "Redis is over its maxmemory, so no new room can be made"},
    {"parked", RESULT_UNAVAILABLE, "the room is waiting for a node that can run it"},
};

static void postpone(fleet *fleet, lookup *lookup) {
    lookup->retry_ms = clock_ms() + RETRY_MS;
    TAILQ_INSERT_TAIL(&fleet->postponed, lookup, in_postponed);
}

/// A node that cannot reach Redis plays on. One that can, and has been away, first finds out.
static bool is_current(void *context, const room *room) {
    const fleet *fleet = context;
    return !room->is_leaving && (fleet->state == NODE_OFFLINE || membership_is_current(fleet));
}

static bool is_here(fleet *fleet, const lookup *lookup) {
    const room *room = hub_find_room(fleet->hub, lookup->key.room);
    return room && is_current(fleet, room);
}

static void on_result(void *owner, void *subject, const redisReply *reply) {
    fleet *fleet = owner;
    lookup *lookup = subject;
    const char *word = reply_text(reply, 0);
    for (size_t i = 0; i < sizeof plain_results / sizeof *plain_results; i++) {
        if (strcmp(word, plain_results[i].word) != 0) continue;
        lookup_finish(lookup, plain_results[i].result, plain_results[i].text);
        return;
    }
    if (strcmp(word, "arrive") == 0) room_arrive(fleet, reply_item(reply, 1));
    if (strcmp(word, "redirect") == 0) {
        fleet->stats.redirects++;
        lookup_finish(lookup, RESULT_REDIRECT, reply_text(reply, 1));
    } else if (strcmp(word, "make") == 0 && fleet->drain == DRAIN_NONE) {
        lookup->epoch = reply_number(reply, 1);
        lookup_finish(lookup, RESULT_CREATE, NULL);
    } else if (is_here(fleet, lookup)) {
        lookup_finish(lookup, RESULT_DONE, NULL);
    } else {
        postpone(fleet, lookup);
    }
}

static void ask_registry(fleet *fleet, lookup *lookup) {
    const lookup_key *key = &lookup->key;
    registry_begin(fleet, operations[key->kind]);
    registry_text(fleet, lookup->name);
    registry_number(fleet, fleet_has_space(fleet));
    registry_pool(fleet, key->clock, key->scene);
    registry_number(fleet, (uint64_t)key->seats);
    registry_send(fleet, on_result, lookup);
}

static void try_lookup(fleet *fleet, lookup *lookup) {
    if (is_here(fleet, lookup)) {
        lookup_finish(lookup, RESULT_DONE, NULL);
    } else if (fleet->state == NODE_OFFLINE) {
        lookup_finish(lookup, RESULT_UNAVAILABLE,
                      "this node cannot reach Redis, so it can neither find nor make rooms");
    } else if (!lookup->client || clock_ms() > lookup->give_up_ms) {
        lookup_finish(lookup, RESULT_UNAVAILABLE,
                      "the fleet has not settled where the room is to run");
    } else if (membership_is_current(fleet)) {
        ask_registry(fleet, lookup);
    } else {
        postpone(fleet, lookup);
    }
}

static void ask(void *context, lookup *lookup) {
    if (lookup->key.kind == LOOKUP_LIST || lookup->key.kind == LOOKUP_LIST_ALL) {
        listing_ask(context, lookup);
        return;
    }
    lookup->give_up_ms = clock_ms() + TIMEOUT_MS;
    try_lookup(context, lookup);
}

void lookups_poll(fleet *fleet) {
    const uint64_t now_ms = clock_ms();
    for (lookup *lookup; (lookup = TAILQ_FIRST(&fleet->postponed));) {
        if (lookup->retry_ms > now_ms && fleet->state != NODE_OFFLINE) break;
        TAILQ_REMOVE(&fleet->postponed, lookup, in_postponed);
        try_lookup(fleet, lookup);
    }
}

static void made(void *context, room *room, uint64_t epoch) {
    lease *lease = lease_of(context, room);
    if (lease) lease_grant(lease, epoch, NULL);
}

room_directory lookups_directory(fleet *fleet) {
    return (room_directory){
        .context = fleet,
        .ask = ask,
        .is_current = is_current,
        .made = made,
    };
}
