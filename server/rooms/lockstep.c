// Lockstep: inputs queue up for each bat, and the room steps when every bat has one.
#include <stdlib.h>

#include "server/rooms/local.h"

enum { QUEUE_SIZE = 256 };

struct input_queue {
    size_t first, count;
    bat_request inputs[QUEUE_SIZE];
};

outcome lockstep_push(room *room, seat *seat, const bat_request *input, refusal *refusal) {
    if (!seat->has_input) {
        seat->input = *input;
        seat->has_input = true;
        room_plan(room);
        return OUTCOME_DONE;
    }
    if (!seat->ahead) seat->ahead = calloc(1, sizeof *seat->ahead);
    input_queue *queue = seat->ahead;
    if (!queue) return refuse(refusal, ERROR_SERVER_BUSY, NULL, "the server is out of memory");
    if (queue->count == QUEUE_SIZE) {
        // If the host were no longer read, nobody could end the pause.
        const bool is_stuck =
            room->paused_by_host && room->steps_left == 0 && seat->member == room->host;
        if (!is_stuck) return OUTCOME_LATER;
        return refuse(refusal, ERROR_OVER_LIMIT, NULL,
                      "the room is paused, and at most %d inputs can wait", QUEUE_SIZE + 1);
    }
    queue->inputs[(queue->first + queue->count++) % QUEUE_SIZE] = *input;
    return OUTCOME_DONE;
}

bool lockstep_pop(seat *seat) {
    seat->input.controls.pressed = 0; // A press counts once, however long the input is held.
    seat->input.controls.given &= ~(uint32_t)(CAROM_CONTROL_SHOT | CAROM_CONTROL_PLACE);
    if (--seat->input.ticks > 0) return false;
    input_queue *queue = seat->ahead;
    seat->has_input = queue && queue->count > 0;
    if (seat->has_input) {
        seat->input = queue->inputs[queue->first];
        queue->first = (queue->first + 1) % QUEUE_SIZE;
        queue->count--;
    }
    // A client that waits on its own inputs can go on now. So can one that waits on another's.
    room_wake_players(seat->member->room);
    return true;
}

void room_wake_players(room *room) {
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        const member *member = room->seats[bat].member;
        if (member && member->client) client_wake(member->client);
    }
}

void seat_clear_inputs(seat *seat) {
    free(seat->ahead);
    seat->ahead = NULL;
    seat->has_input = false;
}

void room_clear_inputs(room *room) {
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) seat_clear_inputs(&room->seats[bat]);
    room_wake_players(room);
}

bool member_has_inputs(const member *member) {
    const room *room = member->room;
    if (!member_is_trainer(member)) return false;
    for (carom_id bat = member->bat; bat < room_bat_count(room); bat++) {
        if (room->seats[bat].member == member && room->seats[bat].has_input) return true;
    }
    return false;
}

bool lockstep_has_any_input(const room *room) {
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        if (room->seats[bat].has_input) return true;
    }
    return false;
}

/// Some backlog is no reason to wait: a program with two sockets may read one before the other.
static bool is_far_behind(const member *player) {
    const client_link *link = player->client->link;
    return link->congested && link->ops->is_far_behind(link);
}

/// The first bat that the room is waiting on, or -1. Behind in reading counts, if `readers` is set.
static carom_id first_awaited(const room *room, bool readers) {
    // Bots that keep the teams even leave some seats empty, and nobody is expected in those.
    const bool may_stay_empty =
        room->scene->match.team_size > 0 && room_bot_strength(room) != BOTS_NONE;
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        const seat *seat = &room->seats[bat];
        if (seat->bot || (may_stay_empty && !seat->member)) continue;
        if (!seat->has_input || (readers && is_far_behind(seat->member))) return bat;
    }
    return -1;
}

bool lockstep_has_inputs(const room *room) {
    return room->seated_count > 0 && first_awaited(room, false) < 0;
}

bool lockstep_is_ready(const room *room) {
    // With no player to wait for, only the host's `step` moves it.
    if (room->seated_count == 0 && room->steps_left == 0) return false;
    if (first_awaited(room, true) >= 0) return false;
    for (int i = 0; i < room->hub->observer_count; i++) {
        const room_observer *observer = &room->hub->observers[i];
        if (room->observed[i] && observer->is_behind && observer->is_behind(room->observed[i]))
            return false;
    }
    return true;
}

void lockstep_time_out(room *room) {
    const carom_id bat = first_awaited(room, true);
    room->waiting_ns = HUB_NEVER;
    if (bat < 0) return; // The wait is the server's own, and no player's fault.

    const seat *seat = &room->seats[bat];
    const char *fault = seat->has_input ? "has not read its states"
                        : seat->member  ? "has sent no input"
                                        : "has had no player";
    refusal refusal;
    refuse(&refusal, ERROR_TIMED_OUT, NULL, "bat %d %s for %g s; the waiting inputs are dropped",
           bat, fault, room->settings.timeout_s);
    member *member = NULL;
    TAILQ_FOREACH(member, &room->members, in_room) {
        if (member->client) client_refuse(member->client, "", &refusal);
    }
    room_clear_inputs(room);
}
