// The hub's directory: its questions are put to the ledger, again and again if that says to wait.
#include <stdlib.h>
#include <string.h>

#include "server/fleet/local.h"

enum {
    RETRY_MS = 100,
    PATIENCE_MS = LEASE_MS + 1000, ///< Long enough to see a dead owner's lease run out.
};

struct errand {
    inquiry *inquiry;
    uint64_t retry_ms, give_up_ms;
    TAILQ_ENTRY(errand) in_postponed;
};

static const char *const operations[] = {
    [ASK_TO_JOIN] = "join", [ASK_TO_RETURN] = "rejoin", [ASK_TO_MEET] = "meet",
    [ASK_TO_MAKE] = "make", [ASK_TO_CLOSE] = "close",
};

/// The ledger's verdicts that need only to be passed on.
static const struct {
    const char *word;
    verdict verdict;
    const char *text;
} plain_verdicts[] = {
    {"done", VERDICT_DONE, NULL},
    {"taken", VERDICT_DONE, NULL}, // The hub finds no room, and asks again with another name.
    {"nowhere", VERDICT_NOWHERE, NULL},
    {"full", VERDICT_UNKNOWN, "no node of the fleet has space for a new room"},
    {"memory", VERDICT_UNKNOWN, "Redis is over its maxmemory, so no new room can be made"},
    {"parked", VERDICT_UNKNOWN, "the room is waiting for a node that can run it"},
};

static void conclude(errand *errand, verdict verdict, const char *text) {
    inquiry_answer(errand->inquiry, verdict, text);
    free(errand);
}

static void postpone(fleet *fleet, errand *errand) {
    errand->retry_ms = clock_ms() + RETRY_MS;
    TAILQ_INSERT_TAIL(&fleet->postponed, errand, in_postponed);
}

/// A node that cannot reach Redis plays on. One that can, and has been away, first finds out.
static bool vouches_for(void *context, const room *room) {
    const fleet *fleet = context;
    return !room->is_leaving &&
           (fleet->standing == STANDING_OFFLINE || membership_is_current(fleet));
}

static bool is_here(fleet *fleet, const errand *errand) {
    const room *room = hub_find_room(fleet->service->hub, errand->inquiry->question.room);
    return room && vouches_for(fleet, room);
}

static void on_verdict(void *owner, void *subject, const redisReply *reply) {
    fleet *fleet = owner;
    errand *errand = subject;
    const char *word = reply_text(reply, 0);
    for (size_t i = 0; i < sizeof plain_verdicts / sizeof *plain_verdicts; i++) {
        if (strcmp(word, plain_verdicts[i].word) != 0) continue;
        conclude(errand, plain_verdicts[i].verdict, plain_verdicts[i].text);
        return;
    }
    if (strcmp(word, "arrive") == 0) room_arrive(fleet, reply_item(reply, 1));
    if (strcmp(word, "redirect") == 0) {
        fleet->stats.redirects++;
        conclude(errand, VERDICT_ELSEWHERE, reply_text(reply, 1));
    } else if (strcmp(word, "make") == 0 && fleet->drain == DRAIN_NONE) {
        errand->inquiry->grant = reply_number(reply, 1);
        conclude(errand, VERDICT_MAKE, NULL);
    } else if (is_here(fleet, errand)) {
        conclude(errand, VERDICT_DONE, NULL);
    } else {
        postpone(fleet, errand);
    }
}

static void put_to_ledger(fleet *fleet, errand *errand) {
    const question *question = &errand->inquiry->question;
    ledger_begin(fleet, operations[question->kind]);
    ledger_text(fleet, errand->inquiry->name);
    ledger_number(fleet, fleet_has_space(fleet));
    ledger_shelf(fleet, question->clock, question->scene);
    ledger_number(fleet, (uint64_t)question->seats);
    ledger_send(fleet, on_verdict, errand);
}

static void pursue(fleet *fleet, errand *errand) {
    if (is_here(fleet, errand)) {
        conclude(errand, VERDICT_DONE, NULL);
    } else if (fleet->standing == STANDING_OFFLINE) {
        conclude(errand, VERDICT_UNKNOWN,
                 "this node cannot reach Redis, so it can neither find nor make rooms");
    } else if (!errand->inquiry->client || clock_ms() > errand->give_up_ms) {
        conclude(errand, VERDICT_UNKNOWN, "the fleet has not settled where the room is to run");
    } else if (membership_is_current(fleet)) {
        put_to_ledger(fleet, errand);
    } else {
        postpone(fleet, errand);
    }
}

static void ask(void *context, inquiry *inquiry) {
    if (inquiry->question.kind == ASK_FOR_LISTED || inquiry->question.kind == ASK_FOR_ALL) {
        listing_ask(context, inquiry);
        return;
    }
    errand *errand = malloc(sizeof *errand);
    if (!errand) {
        inquiry_answer(inquiry, VERDICT_UNKNOWN, "the server is out of memory");
        return;
    }
    *errand = (struct errand){.inquiry = inquiry, .give_up_ms = clock_ms() + PATIENCE_MS};
    pursue(context, errand);
}

void questions_pulse(fleet *fleet) {
    const uint64_t now_ms = clock_ms();
    for (errand *errand; (errand = TAILQ_FIRST(&fleet->postponed));) {
        // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it misses that TAILQ_REMOVE moves the head.
        if (errand->retry_ms > now_ms && fleet->standing != STANDING_OFFLINE) break;
        TAILQ_REMOVE(&fleet->postponed, errand, in_postponed);
        pursue(fleet, errand);
    }
}

static void made(void *context, room *room, uint64_t grant) {
    lease *lease = lease_of(context, room);
    if (lease) lease_grant(lease, grant, NULL);
}

room_directory questions_directory(fleet *fleet) {
    return (room_directory){
        .context = fleet,
        .ask = ask,
        .vouches_for = vouches_for,
        .made = made,
    };
}
