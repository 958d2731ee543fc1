// What the files of fleet/ share with each other, and with nobody else.
#ifndef CAROM_FLEET_LOCAL_H
#define CAROM_FLEET_LOCAL_H

#include "server/fleet/fleet.h"
#include "server/fleet/redis.h"
#include "server/rooms/directory.h"

enum { LEASE_MS = 3000 }; ///< As in registry.lua.

typedef enum node_state {
    NODE_OFFLINE,     ///< Rooms play on, and nothing is known of the others.
    NODE_HELLO,       ///< `hello` is on its way.
    NODE_REGISTERING, ///< Every room is being sent whole, and some may turn out to be lost.
    NODE_MEMBER,
} node_state;

/// The right to run one room, and how much of that room Redis has.
typedef struct lease {
    fleet *fleet;
    room *room;
    uint64_t epoch; ///< 0 for the moment between the room's opening and its grant.
    buffer history; ///< See registry.lua. It settles which of two copies of a room is the real one.

    bool is_registered; ///< Redis has been sent the scene since the last `hello`.
    bool game_changed, state_changed;
    bool has_scored;         ///< In the tick that is under way.
    buffer state, summary;   ///< As last sent.
    uint64_t score_limit_ms; ///< When the scores that were sent at once will have been paid for.

    bool is_queued;
    bool is_put_off; ///< Its room was lent when it was due.
    uint64_t due_ms;
    TAILQ_ENTRY(lease) in_queue;
} lease;

typedef struct list_reader list_reader;
SLIST_HEAD(list_readers, list_reader);

struct fleet {
    char id[17];     ///< New for each process.
    buffer redirect; ///< The message that sends a client here.
    hub_limits limits;
    room_directory directory;
    hub *hub;
    int observer;
    void *context;
    double (*load)(void *context);
    void (*tried)(void *context), (*drained)(void *context);

    redis_link link;
    redis_arguments arguments;
    uv_timer_t timer;
    fleet_stats stats;
    char last_error[128]; ///< The last failure that was logged.

    node_state state;
    bool awaits_heartbeat, is_heartbeat_wanted;
    bool heartbeat_confirms; ///< Every room had been registered when the last heartbeat was sent.
    uint64_t heartbeat_ms;   ///< When the last heartbeat was sent.
    uint64_t lease_end_ms;   ///< Until then, no room can have been taken over.
    uint64_t redis_ahead_ms; ///< Added to clock_ms, it gives at most Redis's time of day.
    uint64_t confirmed_ms;   ///< Redis's time of day at the last heartbeat as a member.
    uint64_t full_end_ms;    ///< Until then, Redis counts as over its `maxmemory`.
    uint64_t peers_back_ms;  ///< After an outage, the other nodes should be back by then.

    TAILQ_HEAD(, lease) unsaved; ///< The first is due first.
    size_t unregistered;
    buffer scratch;

    TAILQ_HEAD(, lookup) postponed;

    struct list_readers next_readers, readers; ///< Of the next room list, and of the one under way.
    buffer list;
    uint64_t list_stale_ms;

    enum { DRAIN_NONE, DRAIN_GIVING, DRAIN_LEAVING, DRAIN_OVER } drain;
    bool is_giving;
    uint64_t drain_ms, drain_end_ms; ///< The least that it takes, and when that is over.
    int idle_drain_polls;
    int late_gives; ///< Batches that reached Redis after their deadline.
    int held_polls; ///< For how much longer the rooms of this batch stand still.
};

static inline uint64_t clock_ms(void) {
    return uv_hrtime() / 1000000;
}

// ---- registry.c

/// Begins a call of one of the operations in registry.lua.
void registry_begin(fleet *fleet, const char *operation);

/// Begins a call whose arguments are rooms' names and games, in turn.
void registry_begin_games(fleet *fleet);

void registry_text(fleet *fleet, const char *text);
void registry_number(fleet *fleet, uint64_t number);

/// Names the rooms among which quick play chooses.
void registry_pool(fleet *fleet, room_clock clock, const char *scene);

/// Calls `answer`, which may be NULL, exactly once: at once if the call cannot be sent.
void registry_send(fleet *fleet, redis_callback *answer, void *subject);

/// Calls an operation on one epoch of a room, and ignores the reply.
void registry_report(fleet *fleet, const char *operation, const char *room, uint64_t epoch);

/// Whether Redis is so far behind that checkpoints should wait.
bool registry_is_congested(const fleet *fleet);

/// These read an item of an array. What is missing or of another type reads as nil, "" or 0.
const redisReply *reply_item(const redisReply *array, size_t index);
const char *reply_text(const redisReply *array, size_t index);
uint64_t reply_number(const redisReply *array, size_t index);

// ---- membership.c

/// These two are for the link, whose owner is the fleet.
void membership_hello(void *owner);
void membership_disconnected(void *owner, const char *cause);
void membership_poll(fleet *fleet);

/// Whether Redis has lately confirmed that the rooms here are this node's.
bool membership_is_current(const fleet *fleet);

bool fleet_has_space(const fleet *fleet);

// ---- leases.c

room_observer leases_observer(fleet *fleet);

/// NULL if there was no memory for it.
lease *lease_of(const fleet *fleet, const room *room);

/// `history` comes with a room from Redis, which so has its scene. It is NULL for a new room.
void lease_grant(lease *lease, uint64_t epoch, const char *history);

/// Adds what has changed in the room to a call of `save` or `give`. Returns false if nothing has.
bool lease_write(lease *lease, bool with_game);

void leases_register_all(fleet *fleet);
void leases_save_due(fleet *fleet);

// ---- migration.c

/// Starts a room from its checkpoint in a reply, or else tells the registry that it cannot.
void room_arrive(fleet *fleet, const redisReply *checkpoint);

/// Stops the rooms that a reply says are no longer this node's, and sends their clients on.
redis_callback rooms_depart;

/// Hands over a batch of the rooms that are not lent, if the node is draining and may do so now.
void drain_give(fleet *fleet);

/// Takes the next step in draining. Returns whether there is nothing more to do.
bool drain_poll(fleet *fleet);

// ---- lookups.c

room_directory lookups_directory(fleet *fleet);
void lookups_poll(fleet *fleet);

// ---- listing.c

void listing_ask(fleet *fleet, lookup *lookup);
void listing_poll(fleet *fleet);

#endif
