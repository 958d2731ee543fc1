// The life of a place in a room: taken, connected, held after a drop, and given up.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/log.h"
#include "server/rooms/local.h"

member *member_create(room *room, int32_t id, const char *name) {
    member *member = calloc(1, sizeof *member);
    if (!member) return NULL;
    member->room = room;
    member->id = id;
    member->bat = -1;
    snprintf(member->name, sizeof member->name, "%s", name);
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
    room->member_count--;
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
    room->connected_count--;
    member->client->member = NULL;
    member->client = NULL;
    memset(member->token, 0, sizeof member->token);
}

void member_hold(member *member, uint64_t until_ns) {
    member->held_until_ns = until_ns;
    member->room->next_hold_ns = earlier(member->room->next_hold_ns, until_ns);
}

bool member_is_worth_holding(const member *member) {
    return member->bat >= 0 || member->queued || member == member->room->host;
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

void member_leave(member *member) {
    room *room = member->room;
    log_member(member, "leave");
    member_destroy(member);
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
    member_hold(member, room->hub->now_ns + ns_from_s(room->hub->config.limits.hold_s));
    room_settle(room);
}

void room_expire_holds(room *room) {
    const size_t count = room->member_count;
    room->next_hold_ns = HUB_NEVER;
    for (member *member = TAILQ_FIRST(&room->members), *next = NULL; member; member = next) {
        next = TAILQ_NEXT(member, in_room);
        if (member->client) continue;
        if (member->held_until_ns > room->hub->now_ns) {
            member_hold(member, member->held_until_ns);
        } else {
            log_member(member, "leave");
            member_destroy(member);
        }
    }
    if (room->member_count != count) room_settle(room);
}
