// Rooms that arrive from other nodes, are lost to them, or are handed over.
#include <math.h>

#include "server/fleet/local.h"
#include "server/log.h"

enum {
    /// Few enough that the other nodes take their players in without missing a tick.
    GIVEN_PER_POLL = 32,
    GIVEN_BYTES = 1 << 20,
    /// How long a batch stands still at most. A Redis that is slower than that gets twice as long
    /// at each further try.
    HOLD_POLLS = 100 / REDIS_POLL_MS,
    HOLD_DOUBLINGS_MAX = 4,
    IDLE_DRAIN_POLLS_MAX = 5000 / REDIS_POLL_MS,
};

/// The least time that players get to find a room that has moved.
static const double HOLD_MIN_S = 10;

// ---- Arriving -----------------------------------------------------------------------------------

static room *restore(fleet *fleet, const redisReply *stored, refusal *refusal) {
    // The hub would make space by ending a sleeping room, which may have only just arrived itself.
    if (hub_get_stats(fleet->hub)->rooms >= (size_t)fleet->limits.rooms) {
        refuse(refusal, ERROR_SERVER_BUSY, NULL, "this node has its limit of rooms");
        return NULL;
    }
    const room_checkpoint checkpoint = {
        .scene = reply_text(stored, 2),
        .scene_size = reply_item(stored, 2)->len,
        .state = reply_text(stored, 3),
        .state_size = reply_item(stored, 3)->len,
        .snapshot = reply_text(stored, 4),
        .snapshot_size = reply_item(stored, 4)->len,
    };
    room *room =
        hub_restore_room(fleet->hub, &checkpoint, fmax(fleet->limits.hold_s, HOLD_MIN_S), refusal);
    if (!room || lease_of(fleet, room)) return room;
    room_close(room, ROOM_INTERRUPTED, NULL);
    refuse(refusal, ERROR_SERVER_BUSY, NULL, "out of memory");
    return NULL;
}

static uint64_t epoch_of(const fleet *fleet, const room *room) {
    const lease *lease = lease_of(fleet, room);
    return lease ? lease->epoch : 0;
}

void room_arrive(fleet *fleet, const redisReply *checkpoint) {
    if (fleet->drain != DRAIN_NONE) return;
    const char *name = reply_text(checkpoint, 0);
    const uint64_t epoch = reply_number(checkpoint, 1);
    room *room = hub_find_room(fleet->hub, name);
    if (room && epoch_of(fleet, room) >= epoch) return;
    if (room) room_close(room, ROOM_INTERRUPTED, fleet->redirect.data);

    refusal refusal;
    room = restore(fleet, checkpoint, &refusal);
    if (!room) {
        log_event(LOG_WARN, "room_declined", LOG_TEXT("room", name),
                  LOG_TEXT("place", *refusal.why.place ? refusal.why.place : NULL),
                  LOG_TEXT("cause", refusal.why.cause));
        registry_report(fleet, "decline", name, epoch);
        return;
    }
    if (reply_number(checkpoint, 5)) room->seamless_ns = uv_hrtime() + NS_PER_S;
    lease_grant(lease_of(fleet, room), epoch, reply_text(checkpoint, 6));
    fleet->stats.rooms_arrived++;
    log_event(LOG_INFO, "room_arrived", LOG_TEXT("room", name), LOG_NUMBER("epoch", epoch));
}

// ---- Departing ----------------------------------------------------------------------------------

static void depart(fleet *fleet, const redisReply *loss) {
    const char *name = reply_text(loss, 0), *redirect = reply_text(loss, 2);
    room *room = hub_find_room(fleet->hub, name);
    if (!room || epoch_of(fleet, room) > reply_number(loss, 1)) return;
    if (reply_item(loss, 2)->type == REDIS_REPLY_NIL) {
        room_shut_down(room, "the room was closed");
        return;
    }
    if (room->is_leaving) {
        fleet->stats.rooms_handed_over++;
        log_event(LOG_INFO, *redirect ? "room_handed_over" : "room_parked", LOG_TEXT("room", name));
    } else {
        fleet->stats.rooms_lost++;
        log_event(LOG_WARN, "room_lost", LOG_TEXT("room", name));
    }
    room_close(room, ROOM_INTERRUPTED, *redirect ? redirect : NULL);
}

void rooms_depart(void *fleet, void *unused, const redisReply *losses) {
    (void)unused;
    for (size_t i = 0; losses && i < losses->elements; i++) depart(fleet, losses->element[i]);
}

// ---- Draining -----------------------------------------------------------------------------------

static void resume_rooms(fleet *fleet) {
    fleet->held_polls = 0;
    for (room *room = NULL; (room = hub_next_room(fleet->hub, room));) {
        if (room->is_leaving) room_set_leaving(room, false);
    }
}

/// With no reply the rooms play on, and registering again shows which of them have gone.
static void on_given(void *owner, void *unused, const redisReply *losses) {
    (void)unused;
    fleet *fleet = owner;
    if (losses && losses->elements > 0) {
        rooms_depart(fleet, NULL, losses);
        fleet->idle_drain_polls = 0;
    } else if (losses && fleet->late_gives < HOLD_DOUBLINGS_MAX) {
        fleet->late_gives++;
    }
    fleet->is_giving = false;
    resume_rooms(fleet);
}

/// Just after an answer, the deadline is far enough off for a slow Redis to meet it.
static bool can_give(const fleet *fleet) {
    return fleet->state == NODE_MEMBER && clock_ms() >= fleet->peers_back_ms &&
           redis_time_left_ms(&fleet->link) >= REDIS_SILENCE_MS - 4 * REDIS_POLL_MS;
}

static room *next_to_give(const fleet *fleet, const room *after) {
    room *next = hub_next_room(fleet->hub, after);
    while (next && room_is_lent(next)) next = hub_next_room(fleet->hub, next);
    return next;
}

/// Only the rooms of this batch stand still, and only for one round trip. If the answer is late
/// they play on. Redis refuses the batch after half of that time, so their play is not lost.
void drain_give(fleet *fleet) {
    if (fleet->drain != DRAIN_GIVING || fleet->is_giving || !can_give(fleet)) return;
    room *next = next_to_give(fleet, NULL);
    if (!next) return;
    fleet->held_polls = HOLD_POLLS << fleet->late_gives;
    const uint64_t deadline_ms = clock_ms() + (uint64_t)fleet->held_polls * REDIS_POLL_MS / 2;
    registry_begin(fleet, "give");
    registry_number(fleet, fleet->confirmed_ms);
    registry_number(fleet, deadline_ms + fleet->redis_ahead_ms);
    for (int i = 0; next && i < GIVEN_PER_POLL && fleet->arguments.bytes.length < GIVEN_BYTES;
         i++) {
        room *room = next;
        next = next_to_give(fleet, room);
        lease *lease = lease_of(fleet, room);
        if (!lease) {
            room_close(room, ROOM_INTERRUPTED, NULL);
            continue;
        }
        room_set_leaving(room, true);
        lease->state_changed = true;
        lease_write(lease, true);
    }
    fleet->is_giving = true;
    registry_send(fleet, on_given, NULL);
}

static void on_left(void *owner, void *unused, const redisReply *reply) {
    (void)unused, (void)reply;
    ((fleet *)owner)->drain = DRAIN_OVER;
}

bool drain_poll(fleet *fleet) {
    const size_t rooms = hub_get_stats(fleet->hub)->rooms;
    if (fleet->held_polls > 0 && --fleet->held_polls == 0) resume_rooms(fleet);
    // With no rooms left, the node still sends on those who come.
    if (rooms == 0 && clock_ms() < fleet->drain_end_ms) return false;
    if (++fleet->idle_drain_polls > IDLE_DRAIN_POLLS_MAX) {
        log_event(LOG_ERROR, "drain_failed", LOG_NUMBER("rooms", rooms));
        fleet->drain = DRAIN_OVER;
    }
    if (fleet->drain != DRAIN_GIVING || fleet->is_giving) return fleet->drain == DRAIN_OVER;
    if (rooms == 0) {
        fleet->drain = DRAIN_LEAVING;
        registry_begin(fleet, "leave");
        registry_send(fleet, on_left, NULL);
    } else {
        drain_give(fleet);
    }
    return false;
}
