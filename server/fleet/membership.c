// A node's place in the fleet: one lease on all of its rooms, which heartbeats renew.
//
// A node that cannot be sure of what Redis knows says hello and registers every room again. That
// one path covers a first start, a broken connection, a lapsed lease and an emptied Redis.
#include <stdio.h>
#include <string.h>

#include "server/fleet/local.h"
#include "server/log.h"

enum {
    HEARTBEAT_MS = 250,
    PEERS_BACK_MS = 500, ///< Time for another node to connect again and register.
    FULL_MS = 60000,     ///< Memory that hovers at the limit counts as full throughout.
};

/// Nodes with less of it get rooms first.
typedef enum load_level { LOAD_LOW, LOAD_HIGH, LOAD_FULL } load_level;

static load_level measure_load(const fleet *fleet) {
    const double load = fleet->load(fleet->context), budget = fleet->limits.cpu_share;
    if (load > budget) return LOAD_FULL;
    return load > budget / 2 ? LOAD_HIGH : LOAD_LOW;
}

static size_t awake_rooms(const fleet *fleet) {
    const hub_stats *stats = hub_get_stats(fleet->hub);
    return stats->rooms - stats->sleeping_rooms;
}

bool fleet_has_space(const fleet *fleet) {
    return fleet->drain == DRAIN_NONE && measure_load(fleet) != LOAD_FULL &&
           awake_rooms(fleet) < (size_t)fleet->limits.rooms;
}

bool membership_is_current(const fleet *fleet) {
    return fleet->state == NODE_MEMBER && clock_ms() < fleet->lease_end_ms;
}

static void end_first_attempt(fleet *fleet) {
    void (*tried)(void *) = fleet->tried;
    fleet->tried = NULL;
    if (tried) tried(fleet->context);
}

// ---- Heartbeats ---------------------------------------------------------------------------------

static void become_member(fleet *fleet) {
    fleet->state = NODE_MEMBER;
    if (fleet->confirmed_ms > 0) fleet->peers_back_ms = clock_ms() + PEERS_BACK_MS;
    fleet->last_error[0] = '\0';
    log_event(LOG_INFO, "fleet_joined", LOG_TEXT("node", fleet->id),
              LOG_NUMBER("rooms", hub_get_stats(fleet->hub)->rooms));
    end_first_attempt(fleet);
}

static void note_full(fleet *fleet, bool is_full) {
    if (!is_full) return;
    if (clock_ms() >= fleet->full_end_ms) {
        log_event(LOG_WARN, "redis_full", LOG_TEXT("advice", "raise its maxmemory"));
    }
    fleet->full_end_ms = clock_ms() + FULL_MS;
}

static void on_heartbeat(void *owner, void *unused, const redisReply *reply) {
    (void)unused;
    fleet *fleet = owner;
    fleet->awaits_heartbeat = false;
    if (!reply || fleet->state == NODE_HELLO) return;
    fleet->lease_end_ms = fleet->heartbeat_ms + LEASE_MS;
    fleet->redis_ahead_ms = reply_number(reply, 3) - clock_ms();
    if (fleet->heartbeat_confirms && fleet->state == NODE_REGISTERING) become_member(fleet);
    if (fleet->heartbeat_confirms) fleet->confirmed_ms = reply_number(reply, 3);
    note_full(fleet, reply_number(reply, 4));
    rooms_depart(fleet, NULL, reply_item(reply, 0));
    const redisReply *arrivals = reply_item(reply, 1);
    for (size_t i = 0; i < arrivals->elements; i++) room_arrive(fleet, arrivals->element[i]);
    fleet->is_heartbeat_wanted |= reply_number(reply, 2) != 0;
}

static void heartbeat(fleet *fleet) {
    const char *phase = fleet->drain == DRAIN_NONE ? "ready" : "leaving";
    registry_begin(fleet, "heartbeat");
    registry_text(fleet, fleet->unregistered > 0 ? "joining" : phase);
    registry_number(fleet, hub_get_stats(fleet->hub)->rooms);
    registry_number(fleet, awake_rooms(fleet));
    registry_number(fleet, (uint64_t)fleet->limits.rooms);
    registry_number(fleet, measure_load(fleet));
    fleet->awaits_heartbeat = true;
    fleet->is_heartbeat_wanted = false;
    fleet->heartbeat_confirms = fleet->unregistered == 0;
    fleet->heartbeat_ms = clock_ms();
    registry_send(fleet, on_heartbeat, NULL);
}

void membership_poll(fleet *fleet) {
    if (fleet->state < NODE_REGISTERING || fleet->drain > DRAIN_GIVING) return;
    leases_save_due(fleet);
    const bool is_due = fleet->is_heartbeat_wanted ||
                        clock_ms() >= fleet->heartbeat_ms + HEARTBEAT_MS ||
                        (fleet->state == NODE_REGISTERING && fleet->unregistered == 0);
    if (is_due && !fleet->awaits_heartbeat) heartbeat(fleet);
}

// ---- Coming and going ---------------------------------------------------------------------------

static void on_hello(void *owner, void *unused, const redisReply *reply) {
    (void)unused;
    fleet *fleet = owner;
    if (!reply) return;
    fleet->state = NODE_REGISTERING;
    note_full(fleet, reply_number(reply, 0));
    leases_register_all(fleet);
    membership_poll(fleet);
}

void membership_hello(void *owner) {
    fleet *fleet = owner;
    if (fleet->state == NODE_HELLO || fleet->drain > DRAIN_GIVING) return;
    if (fleet->state != NODE_OFFLINE) log_event(LOG_WARN, "lease_lost");
    fleet->state = NODE_HELLO;
    registry_begin(fleet, "hello");
    registry_text(fleet, fleet->redirect.data);
    registry_number(fleet, fleet->confirmed_ms);
    registry_send(fleet, on_hello, NULL);
}

void membership_disconnected(void *owner, const char *cause) {
    fleet *fleet = owner;
    fleet->state = NODE_OFFLINE;
    fleet->stats.redis_failures++;
    // There are five attempts a second, so only a change of cause is logged.
    if (strncmp(fleet->last_error, cause, sizeof fleet->last_error - 1) != 0) {
        snprintf(fleet->last_error, sizeof fleet->last_error, "%s", cause);
        log_event(LOG_WARN, "redis_failed", LOG_TEXT("host", fleet->link.url.server.host),
                  LOG_NUMBER("port", fleet->link.url.server.port), LOG_TEXT("cause", cause));
    }
    end_first_attempt(fleet);
}
