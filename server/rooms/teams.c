// Choosing a team, and moving players between teams.
#include <string.h>

#include "server/rooms/local.h"

int scene_find_team(const carom_model *scene, const char *name) {
    for (size_t team = 0; *name && team < scene->team_count; team++) {
        if (strcmp(scene->teams[team].name, name) == 0) return (int)team;
    }
    return ANY_TEAM;
}

bool scene_check_team(const carom_model *scene, const char *name, refusal *refusal) {
    return !*name || scene_find_team(scene, name) != ANY_TEAM ||
           refuse(refusal, ERROR_BAD_MESSAGE, "team", "the scene has no such team");
}

bool room_check_side(const room *room, const person *person, const member *member, int team,
                     refusal *refusal) {
    if (team == ANY_TEAM || !room_has_points_at_stake(room)) return true;
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        const seat *seat = &room->seats[bat];
        const bool is_theirs = (member && seat->member == member) || seat_was_left_by(seat, person);
        if (!is_theirs || room->scene->bats[bat].team == team) continue;
        return refuse(refusal, ERROR_MATCH_UNDER_WAY, NULL,
                      "once there are points, only the host can change the teams");
    }
    return true;
}

/// The seat's last player is still in the match, so it has not been walked out on.
static void vacate(member *member) {
    if (member->bat >= 0) member->room->seats[member->bat].history.was_played = false;
    member_give_up_seats(member);
    member->needs_welcome = true;
}

static void swap_places(member *a, member *b) {
    const carom_id a_bat = a->bat, b_bat = b->bat;
    const bool a_was_queued = a->queued, b_was_queued = b->queued;
    vacate(a);
    vacate(b);
    if (b_bat >= 0) seat_assign(a->room, b_bat, a);
    if (a_bat >= 0) seat_assign(a->room, a_bat, b);
    member_set_queued(a, b_was_queued);
    member_set_queued(b, a_was_queued);
}

static bool move_to_team(const call *call, member *member) {
    room *room = call->room;
    const char *name = call->request->team.team;
    if (!scene_check_team(room->scene, name, call->refusal)) return false;
    const int team = scene_find_team(room->scene, name);
    if (member->bat >= 0 && room->scene->bats[member->bat].team == team) return true;
    if (room_free_seats(room, team) == 0) {
        return refuse(call->refusal, ERROR_TEAM_FULL, "team", "has no free bat");
    }
    if (!member_is_host(call->member) &&
        !room_check_side(room, &member->person, member, team, call->refusal))
        return false;
    const carom_id bat = room_best_seat(room, team);
    if (room->seats[bat].member) member_end_hold(room->seats[bat].member);
    vacate(member);
    seat_assign(room, bat, member);
    return true;
}

outcome handle_team(const call *call) {
    room *room = call->room;
    const team_request *move = &call->request->team;
    member *mover = move->player ? call_find_member(call, "player", move->player) : call->member;
    member *other = mover && move->swap ? call_find_member(call, "swap", move->swap) : NULL;
    if (!mover || (move->swap && !other)) return OUTCOME_REFUSED;
    if ((mover != call->member || other) && !member_is_host(call->member)) {
        return refuse(call->refusal, ERROR_NOT_HOST, NULL, "only the host can move others");
    }
    if (room_is_lockstep(room)) {
        return refuse(call->refusal, ERROR_BAD_MESSAGE, NULL,
                      "in a lockstep room, the team is chosen by \"join\"");
    }
    if (other) {
        swap_places(mover, other);
    } else if (!*move->team) {
        member_send_to_watch(mover, NULL);
    } else if (!move_to_team(call, mover)) {
        return OUTCOME_REFUSED;
    }
    send_done(call, -1);
    if (mover != call->member) room_tell(room, "moved", mover);
    if (other && other != call->member) room_tell(room, "moved", other);
    room_settle(room);
    return OUTCOME_DONE;
}
