// Who gets which bat: people, the queue and bots.
#include <string.h>

#include "server/rooms/local.h"

/// Without match rules nothing is at stake, so a dropped player's seat goes to whoever needs it.
static bool can_be_taken(const room *room, carom_id bat, int team) {
    const member *member = room->seats[bat].member;
    if (team != ANY_TEAM && room->scene->bats[bat].team != team) return false;
    return !member || (!member->client && !room->scene->has_rules);
}

int room_free_seats(const room *room, int team) {
    int count = 0;
    for (carom_id bat = 0; bat < room_bat_count(room); bat++)
        count += can_be_taken(room, bat, team);
    return count;
}

/// The lowest bat of the team with the fewest people. Trainers count on the lowest of all.
static carom_id best_empty_seat(const room *room, int team) {
    int counts[1 + CAROM_TEAMS_MAX] = {0};
    int *people = counts - CAROM_NO_TEAM;
    const model_bat *bats = room->scene->bats;
    for (carom_id bat = 0; !room_is_lockstep(room) && bat < room_bat_count(room); bat++) {
        people[bats[bat].team] += room->seats[bat].member && bats[bat].team != CAROM_NO_TEAM;
    }
    carom_id best = -1;
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        if (room->seats[bat].member || !can_be_taken(room, bat, team)) continue;
        if (best < 0 || people[bats[bat].team] < people[bats[best].team]) best = bat;
    }
    return best;
}

static carom_id longest_held_seat(const room *room, int team) {
    carom_id best = -1;
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        const member *member = room->seats[bat].member;
        if (!member || !can_be_taken(room, bat, team)) continue;
        if (best < 0 || member->held_until_ns < room->seats[best].member->held_until_ns) best = bat;
    }
    return best;
}

carom_id room_best_seat(const room *room, int team) {
    const carom_id bat = best_empty_seat(room, team);
    return bat >= 0 ? bat : longest_held_seat(room, team);
}

static void empty_seat(room *room, carom_id bat) {
    seat *seat = &room->seats[bat];
    seat_clear_inputs(seat);
    carom_bot_destroy(seat->bot);
    *seat = (struct seat){.stall = seat->stall, .history = seat->history};
    room->acks[bat] = STATE_NO_ACK;
}

static void note_player(room *room, carom_id bat) {
    seat *seat = &room->seats[bat];
    seat->history.was_played = seat->member && room_plays_matches(room);
    if (seat->history.was_played)
        memcpy(seat->history.fingerprint, seat->member->person.fingerprint, FINGERPRINT_SIZE);
}

void room_clear_histories(room *room) {
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        room->seats[bat].history = (seat_history){0};
        room->seats[bat].stall.since_ns = room->hub->now_ns;
        note_player(room, bat);
    }
}

void seat_assign(room *room, carom_id bat, member *member) {
    empty_seat(room, bat);
    room->seats[bat].member = member;
    note_player(room, bat);
    member->lost_seat = false;
    room->seated_count += member->bat < 0;
    if (member->bat < 0 || bat < member->bat) member->bat = bat;
    member_set_queued(member, false);
}

void member_give_up_seats(member *member) {
    room *room = member->room;
    if (member->bat < 0) return;
    for (carom_id bat = member->bat; bat < room_bat_count(room); bat++) {
        if (room->seats[bat].member == member) empty_seat(room, bat);
    }
    member->bat = -1;
    member->wants_rematch = member->is_next_up = false;
    room->seated_count--;
}

void member_send_to_watch(member *member, const char *notice) {
    member->needs_welcome |= member->bat >= 0;
    member_give_up_seats(member);
    member_set_queued(member, false);
    if (notice) room_tell(member->room, notice, member);
}

// ---- Whether a change of players starts the match afresh

static bool has_points(const room *room) {
    const carom_match match = room_match(room);
    for (size_t team = 0; team < room->scene->team_count; team++) {
        if (match.score[team] != 0) return true;
    }
    return false;
}

bool room_has_points_at_stake(const room *room) {
    return room_plays_matches(room) && room->over_ns == HUB_NEVER && has_points(room);
}

static bool was_walked_out_of(const seat *seat) {
    return !seat->member && seat->history.was_played;
}

/// A person should not inherit a bot's score or another's, nor a match that strangers have
/// finished.
bool seat_deserves_fresh_match(const room *room, carom_id bat) {
    if (!room_plays_matches(room)) return false;
    if (room->over_ns != HUB_NEVER) return room->seated_count == 0 || room->seats[bat].bot;
    const int team = room->scene->bats[bat].team;
    for (carom_id other = 0; other < room_bat_count(room); other++) {
        if (room->seats[other].member && room->scene->bats[other].team == team) return false;
    }
    // Among more than two teams, one who leaves does not end the game for the rest.
    if (room->scene->team_count <= 2 && was_walked_out_of(&room->seats[bat]) && has_points(room))
        return true;
    // The referee of a manual match decides what a latecomer does.
    const bool goes_on = room->scene->match.manual && room_match(room).phase == CAROM_PHASE_PLAYING;
    return room->seats[bat].bot || (room->seated_count > 0 && !goes_on);
}

bool seat_was_left_by(const seat *seat, const person *person) {
    return was_walked_out_of(seat) &&
           fingerprints_match(seat->history.fingerprint, person->fingerprint);
}

/// Where that cannot be told, they may.
static bool may_have_left_this_match(const member *member) {
    const room *room = member->room;
    const char *theirs = member->person.fingerprint;
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        const seat_history *history = &room->seats[bat].history;
        if (!was_walked_out_of(&room->seats[bat])) continue;
        if (!*theirs || !*history->fingerprint || fingerprints_match(theirs, history->fingerprint))
            return true;
    }
    return false;
}

static bool may_wipe_score(const member *member, bool is_new_to_room) {
    const room *room = member->room;
    const bool nobody_plays = room->seated_count == 0;
    if (!has_points(room) || (nobody_plays && room->over_ns != HUB_NEVER)) return true;
    return (is_new_to_room || nobody_plays) && !may_have_left_this_match(member);
}

/// One who comes back to a match gets their own bat again if they can, and so their own score.
static carom_id choose_seat(const member *member, int team) {
    const room *room = member->room;
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        if (can_be_taken(room, bat, team) && seat_was_left_by(&room->seats[bat], &member->person))
            return bat;
    }
    return room_best_seat(room, team);
}

/// Whether somebody has left the team of this bat in the middle of a match with points.
static bool is_abandoned(const room *room, carom_id bat) {
    const model_bat *bats = room->scene->bats;
    bool was_left = false;
    for (carom_id other = 0; other < room_bat_count(room); other++)
        was_left |= bats[other].team == bats[bat].team && was_walked_out_of(&room->seats[other]);
    return was_left && room_has_points_at_stake(room) && seat_deserves_fresh_match(room, bat);
}

/// Makes the score a result. It goes out at once, since the next match may start before an update.
static void end_as_it_stands(room *room) {
    const bool has_rivals = room->scene->team_count > 1;
    room_change(room, &(game_input){.type = has_rivals ? CAROM_INPUT_END : CAROM_INPUT_DRAW,
                                    .id = CAROM_NO_TEAM});
    member *member = NULL;
    TAILQ_FOREACH(member, &room->members, in_room) {
        if (member_is_welcomed(member)) member_send_result(member);
    }
}

bool member_take_seat(member *member, int team, bool is_new_to_room) {
    room *room = member->room;
    const carom_id bat = choose_seat(member, team);
    if (room->seats[bat].member) member_end_hold(room->seats[bat].member);
    const bool restarts =
        seat_deserves_fresh_match(room, bat) && may_wipe_score(member, is_new_to_room);
    const bool is_news = restarts && (room->seats[bat].bot || room_has_points_at_stake(room));
    // The newcomer may be the loser under another identity, who must gain nothing by that.
    if (restarts && is_abandoned(room, bat)) end_as_it_stands(room);
    if (restarts) room_change(room, &(game_input){.type = CAROM_INPUT_RESTART});
    seat_assign(room, bat, member);
    return is_news;
}

// ---- Settling

member *room_first_in_queue(const room *room) {
    member *member = NULL;
    TAILQ_FOREACH(member, &room->queue, in_queue) {
        if (member_is_present(member)) break;
    }
    return member;
}

/// A newcomer may take a dropped player's seat, but those who queue leave it its time. A member's
/// changed seat concerns them alone, which member_sync passes on.
static void seat_the_queue(room *room) {
    for (member *next; (next = room_first_in_queue(room));) {
        const carom_id bat = best_empty_seat(room, ANY_TEAM);
        if (bat < 0) break;
        // Those who stay keep their score as a result, and the next player does not inherit a loss.
        if (is_abandoned(room, bat)) {
            room_tell(room, "abandoned", next);
            end_as_it_stands(room);
        }
        member_take_seat(next, ANY_TEAM, false);
        next->is_next_up = room->over_ns != HUB_NEVER;
        next->needs_welcome = true;
    }
}

room_bots room_bot_strength(const room *room) {
    if (room->settings.bots != BOTS_BY_SCENE) return room->settings.bots;
    const bool wanted =
        room->scene->has_rules && room->scene->rules.bots && !room_is_lockstep(room);
    return wanted ? BOTS_MEDIUM : BOTS_NONE;
}

void room_dismiss_bots(room *room) {
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        if (room->seats[bat].bot) empty_seat(room, bat);
    }
}

/// Bots take the lowest empty seats, as people do, so a newcomer takes a bot's place.
static bool wants_bot(const room *room, carom_id bat) {
    const model_bat *bats = room->scene->bats;
    int size = room->scene->match.team_size;
    if (room->seats[bat].member || size == 0) return !room->seats[bat].member;
    int counts[1 + CAROM_TEAMS_MAX] = {0}, ahead = 0;
    for (carom_id other = 0; other < room_bat_count(room); other++) {
        int *people = &counts[bats[other].team - CAROM_NO_TEAM];
        const bool is_person = room->seats[other].member != NULL;
        *people += is_person;
        if (*people > size) size = *people;
        ahead += bats[other].team == bats[bat].team && (is_person || other < bat);
    }
    return ahead < size;
}

void room_seat_bots(room *room, uint64_t seed) {
    const room_bots strength = room_bot_strength(room);
    if (strength == BOTS_NONE ||
        (room->settings.bots == BOTS_BY_SCENE && room->seated_count == 0)) {
        room_dismiss_bots(room);
        return;
    }
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        const bool is_wanted = wants_bot(room, bat);
        if (room->seats[bat].bot && !is_wanted) empty_seat(room, bat);
        seat *seat = &room->seats[bat];
        if (!is_wanted || seat->bot) continue;
        // If there is no memory for a bot, its seat stays empty.
        rules_make_bot(room->scene, bat, (carom_strength)strength, seed + (uint64_t)bat,
                       &seat->bot);
    }
}

/// A dropped player's bat stays on the table only where play waits for them.
static void show_bats(room *room) {
    const bool play_waits = room->scene->has_rules || room_is_lockstep(room);
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        const seat *seat = &room->seats[bat];
        const bool present = seat->bot || (seat->member && (seat->member->client || play_waits));
        if (present != carom_game_bat_is_seated(room->game, bat)) {
            room_apply(room, &(game_input){.type = CAROM_INPUT_PRESENT, .id = bat, .on = present});
        }
    }
}

void room_settle(room *room) {
    room->is_unsettled = room_is_lent(room);
    if (room->is_unsettled) return;
    seat_the_queue(room);
    room_choose_host(room);
    room_seat_bots(room, room->bot_seed);
    show_bats(room);
    room_settle_rules(room);
    subscriptions_prune(room);
    hub_set_asleep(room->hub, room, room->connected_count == 0);
    room_announce(room);
}
