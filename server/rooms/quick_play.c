// Choosing a room for somebody who has named none.
#include <string.h>

#include "server/rooms/local.h"

static bool waits_for_somebody(const room *room) {
    for (carom_id bat = 0; room_plays_matches(room) && bat < room_bat_count(room); bat++) {
        const member *member = room->seats[bat].member;
        if (member && !member_is_present(member)) return true;
    }
    return false;
}

static bool somebody_has_points(const room *room) {
    const carom_match match = room_match(room);
    for (carom_id bat = 0; match.phase != CAROM_PHASE_OVER && bat < room_bat_count(room); bat++) {
        const int team = room->scene->bats[bat].team;
        if (room->seats[bat].member && team != CAROM_NO_TEAM && match.score[team] > 0) return true;
    }
    return false;
}

bool room_suits_strangers(const room *room, int team, bool would_play) {
    if (room->settings.locked || *room->settings.password) return false;
    if (room->paused_by_host || room->slow_speed > 0 || waits_for_somebody(room)) return false;
    const carom_id bat = would_play ? room_best_seat(room, team) : -1;
    return bat < 0 || !(seat_deserves_fresh_match(room, bat) && somebody_has_points(room));
}

static bool is_of_kind(const room *room, const join_request *join) {
    return !room->is_leaving && room->settings.clock == join->clock &&
           strcmp(room->settings.scene_name, join->scene.name) == 0;
}

static bool holds_a_seat_for(const room *room, const applicant *applicant) {
    if (room->connected_count == room->member_count && room->quiet_count == 0) return false;
    const person person = room_recognize(room, applicant);
    const member *own = room_find_own_place(room, applicant->client, &person);
    return own && !member_is_present(own) && (own->bat >= 0 || own->queued);
}

static room *find_own_room(const applicant *applicant) {
    if (!*applicant->join->identity && !*applicant->voucher.subject) return NULL;
    room *room = NULL;
    while ((room = hub_next_room(applicant->client->hub, room))) {
        if (is_of_kind(room, applicant->join) && holds_a_seat_for(room, applicant)) break;
    }
    return room;
}

static bool suits(const room *room, const applicant *applicant) {
    const join_request *join = applicant->join;
    const int team = scene_find_team(room->scene, join->team);
    const int seats = join_seats_wanted(join);
    if (room_free_seats(room, team) < seats || !room_suits_strangers(room, team, seats > 0))
        return false;
    if (room->sanctions.count == 0) return true;
    const person person = room_recognize(room, applicant);
    return !room_has_sanction(room, &person, true);
}

room *hub_find_quick_room(const applicant *applicant) {
    room *best = find_own_room(applicant);
    if (best) return best;
    room *room = NULL;
    TAILQ_FOREACH(room, &applicant->client->hub->awake, in_hub) {
        if (room->settings.unlisted || !is_of_kind(room, applicant->join)) continue;
        if ((!best || room->seated_count > best->seated_count) && suits(room, applicant))
            best = room;
    }
    return best;
}
