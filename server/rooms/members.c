// The life of a place in a room: taken, connected, held after a drop, and given up.
#include <stdlib.h>
#include <string.h>

#include "server/log.h"
#include "server/rooms/local.h"

member *member_create(room *room, int32_t id) {
    member *member = calloc(1, sizeof *member);
    if (!member) return NULL;
    member->room = room;
    member->id = id;
    member->bat = -1;
    TAILQ_INSERT_TAIL(&room->members, member, in_room);
    room->member_count++;
    if (id > room->last_member_id) room->last_member_id = id;
    return member;
}

void member_destroy(member *member) {
    room *room = member->room;
    if (member->client) member_detach(member);
    member_give_up_seats(member);
    member_set_queued(member, false);
    if (room->host == member) room->host = NULL;
    TAILQ_REMOVE(&room->members, member, in_room);
    // An empty room is anybody's who knows its password.
    if (--room->member_count == 0) room->is_run_by_people = room->settings.locked = false;
    free(member);
}

member *room_find_member(const room *room, int32_t id) {
    member *member = NULL;
    TAILQ_FOREACH(member, &room->members, in_room) {
        if (member->id == id) break;
    }
    return member;
}

void member_attach(member *member, client *client, subscription *subscription) {
    room *room = member->room;
    member->client = client;
    member->is_restored = false;
    member->roster_version = 0;
    client->member = member;
    room->connected_count++;
    subscription_add(subscription, member);
}

void member_detach(member *member) {
    room *room = member->room;
    for (carom_id bat = member->bat; bat >= 0 && bat < room_bat_count(room); bat++) {
        if (room->seats[bat].member != member) continue;
        seat_clear_inputs(&room->seats[bat]);
        room->acks[bat] = STATE_NO_ACK;
    }
    subscription_remove(member);
    member_set_quiet(member, false, false);
    room->connected_count--;
    member->client->member = NULL;
    member->client = NULL;
    memset(member->token, 0, sizeof member->token);
}

static void hold_until(member *member, uint64_t until_ns) {
    member->held_until_ns = until_ns;
    member->room->next_hold_ns = earlier(member->room->next_hold_ns, until_ns);
}

static uint64_t host_deadline_ns(const hub *hub) {
    return hub->now_ns + ns_from_s(hub->config.limits.host_s);
}

void member_hold(member *member, double hold_s) {
    const hub *hub = member->room->hub;
    member->host_until_ns = host_deadline_ns(hub);
    hold_until(member, hub->now_ns + ns_from_s(hold_s));
}

bool member_is_worth_holding(const member *member) {
    const room *room = member->room;
    const bool is_hard_to_enter = room->settings.locked || *room->settings.password;
    return member->bat >= 0 || member->queued || member == room->host || is_hard_to_enter;
}

void member_set_queued(member *member, bool queued) {
    if (queued && !member->queued) TAILQ_INSERT_TAIL(&member->room->queue, member, in_queue);
    if (!queued && member->queued) TAILQ_REMOVE(&member->room->queue, member, in_queue);
    member->queued = queued;
}

static void log_member(const member *member, const char *event) {
    log_event(LOG_INFO, event, LOG_TEXT("room", member->room->settings.name),
              LOG_NUMBER("player", member->id));
}

void member_end_hold(member *member) {
    room *room = member->room;
    if (member != room->host || !member_is_person(member) ||
        member->host_until_ns <= room->hub->now_ns) {
        log_member(member, "leave");
        member_destroy(member);
        return;
    }
    member->lost_seat = member->bat >= 0;
    member_give_up_seats(member);
    member_set_queued(member, false);
    hold_until(member, member->host_until_ns);
    // Nobody else could end the pause.
    if (room->member_count > 1) room->paused_by_host = false;
}

void member_leave(member *member) {
    room *room = member->room;
    member_detach(member);
    member->host_until_ns = host_deadline_ns(room->hub);
    member_end_hold(member);
    room_settle(room);
}

void member_drop(member *member) {
    if (!member_is_worth_holding(member)) {
        member_leave(member);
        return;
    }
    room *room = member->room;
    log_member(member, "drop");
    member_detach(member);
    member_hold(member, room->hub->config.limits.hold_s);
    room_settle(room);
}

void room_expire_holds(room *room) {
    bool has_changed = false;
    room->next_hold_ns = HUB_NEVER;
    for (member *member = TAILQ_FIRST(&room->members), *next = NULL; member; member = next) {
        next = TAILQ_NEXT(member, in_room);
        if (member->client) continue;
        if (member->held_until_ns > room->hub->now_ns) {
            hold_until(member, member->held_until_ns);
        } else {
            member_end_hold(member);
            has_changed = true;
        }
    }
    if (has_changed) room_settle(room);
}

// ---- The host

void room_set_host(room *room, member *member) {
    room->host = member;
    room->is_run_by_people = member_is_person(member);
}

/// The person who has been here longest. Failing that, a room that no person has run takes anyone.
static member *find_heir(const room *room) {
    member *fallback = NULL;
    member *member = NULL;
    TAILQ_FOREACH(member, &room->members, in_room) {
        if (!member->client) continue;
        if (member_is_person(member)) return member;
        if (!fallback && !room->is_run_by_people) fallback = member;
    }
    return fallback;
}

void room_choose_host(room *room) {
    if (room->host) return;
    member *heir = find_heir(room);
    if (heir) room_set_host(room, heir);
    // Nobody is left to end the pause, and the next to come would not know why nothing moves.
    if (room->member_count == 0 || (!heir && room->connected_count > 0)) {
        room->paused_by_host = false;
        room_set_speed(room, 1);
    }
}
