// Taking a place in a room: a new one, or one's own again.
#include <stdio.h>

#include "server/log.h"
#include "server/rooms/local.h"

static bool check_seats(const join_request *join, room_clock clock, int free_seats,
                        refusal *refusal) {
    if (join->bats > 1 && clock != ROOM_LOCKSTEP) {
        return refuse(refusal, ERROR_BAD_MESSAGE, "bats", "only lockstep rooms give more than one");
    }
    if (free_seats >= join_seats_wanted(join) || (join->queue && join->bats == 1)) return true;
    if (*join->team)
        return refuse(refusal, ERROR_TEAM_FULL, "team", "has %d bats free", free_seats);
    return refuse(refusal, ERROR_ROOM_FULL, NULL,
                  "%d bats are free; join with \"role\":\"spectator\" or \"queue\":true to watch",
                  free_seats);
}

/// How many of a team's bats there are. Only those of `holder` count, unless that is NULL.
static int count_bats(const carom_model *scene, int team, const member *holder) {
    int count = 0;
    for (size_t bat = 0; bat < scene->bat_count; bat++) {
        count += (team == ANY_TEAM || scene->bats[bat].team == team) &&
                 (!holder || holder->room->seats[bat].member == holder);
    }
    return count;
}

bool scene_check_seats(const carom_model *scene, const join_request *join, refusal *refusal) {
    const int bats = count_bats(scene, scene_find_team(scene, join->team), NULL);
    return scene_check_team(scene, join->team, refusal) &&
           check_seats(join, join->clock, bats, refusal);
}

/// Connects a client to its place, new or old, and to no other. Nothing here can fail.
static void connect_to_place(member *member, const applicant *applicant,
                             subscription *subscription) {
    client *client = applicant->client;
    room *room = member->room;
    struct member *left = client->member != member ? client->member : NULL;
    if (left && left->room == room) {
        if (room->host == left) room_set_host(room, member);
        member->is_muted |= left->is_muted;
        member_destroy(left);
    } else if (left) {
        member_leave(left);
    }
    member_note_return(member);
    struct client *replaced = member->client;
    if (replaced) member_detach(member);
    if (replaced && replaced != client) {
        client_dismiss(replaced, ERROR_REPLACED, "your place was taken up on another connection");
    }
    member_attach(member, client, subscription);
    member->is_admin = *applicant->join->admin;
    member->has_heartbeat = applicant->join->has_heartbeat;
    member_expect_heartbeat(member);
}

static void greet(member *member, const applicant *applicant, welcome answer, bool has_restarted) {
    room *room = member->room;
    if (*applicant->voucher.name) {
        member_set_name(member, applicant->voucher.name);
    } else if (!answer.returned || (*applicant->join->name && !member->person.has_fixed_name)) {
        member_set_name(member, applicant->join->name);
    }
    room_settle(room);
    answer.id = applicant->request_id;
    member_welcome(member, answer);
    if (has_restarted) room_tell(room, "fresh_match", member);
    log_event(LOG_INFO, answer.returned ? "rejoin" : "join", LOG_TEXT("room", room->settings.name),
              LOG_NUMBER("player", member->id),
              LOG_TEXT("name", *member->name ? member->name : NULL),
              LOG_NUMBER("bat", member->bat));
}

bool room_enter_by_token(room *room, const applicant *applicant, refusal *refusal) {
    const join_request *join = applicant->join;
    member *member = room ? room_find_token(room, join->token) : NULL;
    if (!member) return refuse(refusal, ERROR_BAD_TOKEN, "token", "holds no place in that room");
    subscription *subscription = subscription_for(room, join);
    if (!subscription) return refuse_for_memory(refusal);
    if (*join->identity && !member->person.is_proven)
        member->person = room_recognize(room, applicant);
    connect_to_place(member, applicant, subscription);
    snprintf(member->token, TOKEN_SIZE, "%.*s", TOKEN_SIZE - 1, join->token);
    const bool has_restarted = member->lost_seat && room_free_seats(room, ANY_TEAM) > 0 &&
                               member_take_seat(member, ANY_TEAM, false);
    member->lost_seat = false;
    greet(member, applicant, (welcome){.returned = true}, has_restarted);
    return true;
}

/// Seats or queues a member who has no seat. Returns whether that has started the match afresh.
static bool take_role(member *member, const join_request *join, bool is_new_to_room) {
    const int team = scene_find_team(member->room->scene, join->team);
    const int seats = join_seats_wanted(join);
    const bool must_queue = room_free_seats(member->room, team) < seats;
    member_set_queued(member, must_queue);
    bool has_restarted = false;
    for (int i = 0; !must_queue && i < seats; i++)
        has_restarted |= member_take_seat(member, team, is_new_to_room);
    return has_restarted;
}

static bool check_room_seats(const room *room, const applicant *applicant, const person *person,
                             refusal *refusal) {
    const join_request *join = applicant->join;
    const member *known = applicant->client->member;
    const int team = scene_find_team(room->scene, join->team);
    const int in_hand = known && known->room == room ? count_bats(room->scene, team, known) : 0;
    return scene_check_team(room->scene, join->team, refusal) &&
           room_check_side(room, person, known, team, refusal) &&
           check_seats(join, room->settings.clock, room_free_seats(room, team) + in_hand, refusal);
}

bool room_enter(room *room, const applicant *applicant, bool is_created, refusal *refusal) {
    const join_request *join = applicant->join;
    const member *known = applicant->client->member;
    const person person = room_recognize(room, applicant);
    member *own = room_find_own_place(room, applicant->client, &person);
    const bool is_new_to_room = !own && !(known && known->room == room);
    // On the same connection, a join asks for another role. On a new one, it asks for what was
    // left.
    const bool keeps_role = own && own != known && (own->bat >= 0 || own->queued);
    if (is_new_to_room && !room_check_newcomer(room, applicant, &person, refusal)) return false;
    if (!keeps_role && !check_room_seats(room, applicant, &person, refusal)) return false;

    subscription *subscription = subscription_for(room, join);
    member *member = own || !subscription ? own : member_create(room, room->last_member_id + 1);
    if (!member || !subscription) {
        room_settle(room);
        return refuse_for_memory(refusal);
    }
    member->person = person;
    member->is_muted |= room_has_sanction(room, &person, false);
    connect_to_place(member, applicant, subscription);
    token_make(room->hub, member->token);
    token_hash(member->token, member->token_hash);
    if (applicant->voucher.is_host) room_set_host(room, member);
    if (!keeps_role) member_give_up_seats(member);
    const bool has_restarted = !keeps_role && take_role(member, join, is_new_to_room);
    greet(member, applicant, (welcome){.created = is_created, .returned = own}, has_restarted);
    return true;
}
