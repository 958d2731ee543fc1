// A node's place in the fleet: one lease on all of its rooms, which heartbeats renew.
//
// A node that cannot be sure of what Redis knows says hello and registers every room again. That
// one path covers a first start, a broken connection, a lapsed lease and an emptied Redis.
#include <stdio.h>
#include <string.h>

#include "server/fleet/local.h"
#include "server/log.h"

enum {
    BEAT_MS = 250,
    REGROUP_MS = 500,         ///< Time for another node to connect again and register.
    FULL_MS = 60000,          ///< Memory that hovers at the limit counts as full throughout.
};

/// Nodes with less of it get rooms first.
typedef enum strain { STRAIN_NONE, STRAIN_SOME, STRAIN_FULL } strain;

static strain measure_strain(const fleet *fleet) {
    const double load = fleet->service->stats.load, budget = fleet->limits.cpu_share;
    if (load > budget || fleet->service->crowded) return STRAIN_FULL;
    return load > budget / 2 ? STRAIN_SOME : STRAIN_NONE;
}

static size_t awake_rooms(const fleet *fleet) {
    const hub_stats *stats = hub_get_stats(fleet->service->hub);
    return stats->rooms - stats->sleeping_rooms;
}

bool fleet_has_space(const fleet *fleet) {
    return fleet->drain == DRAIN_NONE && measure_strain(fleet) != STRAIN_FULL &&
           awake_rooms(fleet) < (size_t)fleet->limits.rooms;
}

bool membership_is_current(const fleet *fleet) {
    return fleet->standing == STANDING_MEMBER && clock_ms() < fleet->lease_end_ms;
}

static void end_attempt(fleet *fleet) {
    void (*tried)(void *) = fleet->tried;
    fleet->tried = NULL;
    if (tried) tried(fleet->context);
}

// ---- Heartbeats ---------------------------------------------------------------------------------

static void become_member(fleet *fleet) {
    fleet->standing = STANDING_MEMBER;
    if (fleet->was_member) fleet->regrouped_ms = clock_ms() + REGROUP_MS;
    fleet->was_member = true;
    fleet->complaint[0] = '\0';
    log_event(LOG_INFO, "fleet_joined", LOG_TEXT("node", fleet->id),
              LOG_NUMBER("rooms", hub_get_stats(fleet->service->hub)->rooms));
    end_attempt(fleet);
}

static void note_full(fleet *fleet, bool is_full) {
    if (!is_full) return;
    if (clock_ms() >= fleet->full_end_ms) {
        log_event(LOG_WARN, "redis_full", LOG_TEXT("advice", "raise its maxmemory"));
    }
    fleet->full_end_ms = clock_ms() + FULL_MS;
}

static void on_beat(void *owner, void *unused, const redisReply *reply) {
    (void)unused;
    fleet *fleet = owner;
    fleet->is_beating = false;
    if (!reply || fleet->standing == STANDING_GREETING) return;
    fleet->lease_end_ms = fleet->beat_ms + LEASE_MS;
    fleet->redis_ahead_ms = reply_number(reply, 3) - clock_ms();
    if (fleet->beat_confirms) fleet->confirmed_ms = reply_number(reply, 3);
    if (fleet->beat_confirms && fleet->standing == STANDING_REGISTERING) become_member(fleet);
    note_full(fleet, reply_number(reply, 4));
    rooms_depart(fleet, reply_item(reply, 0));
    const redisReply *arrivals = reply_item(reply, 1);
    for (size_t i = 0; i < arrivals->elements; i++) room_arrive(fleet, arrivals->element[i]);
    fleet->is_beat_wanted |= reply_number(reply, 2) != 0;
}

static void beat(fleet *fleet) {
    const char *phase = fleet->drain == DRAIN_NONE ? "ready" : "leaving";
    ledger_begin(fleet, "beat");
    ledger_text(fleet, fleet->unregistered > 0 ? "joining" : phase);
    ledger_number(fleet, hub_get_stats(fleet->service->hub)->rooms);
    ledger_number(fleet, awake_rooms(fleet));
    ledger_number(fleet, (uint64_t)fleet->limits.rooms);
    ledger_number(fleet, measure_strain(fleet));
    fleet->is_beating = true;
    fleet->is_beat_wanted = false;
    fleet->beat_confirms = fleet->unregistered == 0;
    fleet->beat_ms = clock_ms();
    ledger_send(fleet, on_beat, NULL);
}

void membership_pulse(fleet *fleet) {
    if (fleet->standing < STANDING_REGISTERING || fleet->drain > DRAIN_GIVING) return;
    leases_save_due(fleet);
    const bool is_due = fleet->is_beat_wanted || clock_ms() >= fleet->beat_ms + BEAT_MS ||
                        (fleet->standing == STANDING_REGISTERING && fleet->unregistered == 0);
    if (is_due && !fleet->is_beating) beat(fleet);
}

// ---- Coming and going ---------------------------------------------------------------------------

static void on_hello(void *owner, void *unused, const redisReply *reply) {
    (void)unused;
    fleet *fleet = owner;
    if (!reply) return;
    fleet->standing = STANDING_REGISTERING;
    note_full(fleet, reply_number(reply, 0));
    leases_register_all(fleet);
    membership_pulse(fleet);
}

void membership_greet(void *owner) {
    fleet *fleet = owner;
    if (fleet->standing == STANDING_GREETING || fleet->drain > DRAIN_GIVING) return;
    if (fleet->standing != STANDING_OFFLINE) log_event(LOG_WARN, "lease_lost");
    fleet->standing = STANDING_GREETING;
    ledger_begin(fleet, "hello");
    ledger_text(fleet, fleet->redirect.data);
    ledger_number(fleet, fleet->confirmed_ms);
    ledger_send(fleet, on_hello, NULL);
}

void membership_lapse(void *owner, const char *cause) {
    fleet *fleet = owner;
    fleet->standing = STANDING_OFFLINE;
    fleet->stats.redis_failures++;
    // There are five attempts a second, so only a change of cause is news.
    if (strncmp(fleet->complaint, cause, sizeof fleet->complaint - 1) != 0) {
        snprintf(fleet->complaint, sizeof fleet->complaint, "%s", cause);
        log_event(LOG_WARN, "redis_failed", LOG_TEXT("host", fleet->link.url.server.host),
                  LOG_NUMBER("port", fleet->link.url.server.port), LOG_TEXT("cause", cause));
    }
    end_attempt(fleet);
}
