// Who gets which bat: people, the queue and bots, within a match and from one to the next.
#include "server/rooms/local.h"

/// How long the result of a match shows before the next starts by itself.
static const uint64_t INTERMISSION_NS = 5 * NS_PER_S;

static const game_input RESTART = {.type = CAROM_INPUT_RESTART};

/// Without match rules nothing is at stake, so a dropped player's seat goes to whoever needs it.
static bool can_be_taken(const room *room, const seat *seat) {
    return !seat->member || (!seat->member->client && !room->scene->has_rules);
}

int room_free_seats(const room *room) {
    int count = 0;
    for (carom_id bat = 0; bat < room_bat_count(room); bat++)
        count += can_be_taken(room, &room->seats[bat]);
    return count;
}

/// The lowest bat that no person has, or else the one that has been held longest.
static carom_id best_free_seat(const room *room) {
    carom_id best = -1;
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        const seat *seat = &room->seats[bat];
        if (!seat->member) return bat;
        if (!can_be_taken(room, seat)) continue;
        if (best < 0 || seat->member->held_until_ns < room->seats[best].member->held_until_ns)
            best = bat;
    }
    return best;
}

static void empty_seat(room *room, carom_id bat) {
    seat *seat = &room->seats[bat];
    seat_clear_inputs(seat);
    carom_bot_destroy(seat->bot);
    *seat = (struct seat){0};
    room->acks[bat] = STATE_NO_ACK;
}

void seat_assign(room *room, carom_id bat, member *member) {
    empty_seat(room, bat);
    room->seats[bat].member = member;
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
    member->wants_rematch = false;
    room->seated_count--;
}

/// A person should not inherit a bot's score, nor a match that strangers have finished.
static bool deserves_fresh_match(const room *room, carom_id bat) {
    if (!room->scene->has_rules || room_is_lockstep(room)) return false;
    if (room->over_ns != HUB_NEVER) return room->seated_count == 0 || room->seats[bat].bot;
    const int team = room->scene->bats[bat].team;
    for (carom_id other = 0; other < room_bat_count(room); other++) {
        if (room->seats[other].member && room->scene->bats[other].team == team) return false;
    }
    return room->seats[bat].bot || room->seated_count > 0;
}

void member_take_seat(member *member) {
    room *room = member->room;
    const carom_id bat = best_free_seat(room);
    if (room->seats[bat].member) member_destroy(room->seats[bat].member);
    if (deserves_fresh_match(room, bat)) room_change(room, &RESTART);
    seat_assign(room, bat, member);
}

// ---- Settling

static member *first_in_queue(const room *room) {
    member *member = NULL;
    TAILQ_FOREACH(member, &room->queue, in_queue) {
        if (member->client) break;
    }
    return member;
}

/// A member's changed seat concerns them alone, which member_sync passes on.
static void seat_the_queue(room *room) {
    for (member *next; (next = first_in_queue(room)) && room_free_seats(room) > 0;) {
        // A newcomer may take a dropped player's seat, but those who queue leave it its time.
        if (room->seats[best_free_seat(room)].member) break;
        member_take_seat(next);
        next->needs_welcome = true;
    }
}

static void choose_host(room *room) {
    for (member *member = TAILQ_FIRST(&room->members); member && !room->host;
         member = TAILQ_NEXT(member, in_room)) {
        if (member->client) room->host = member;
    }
    // Nobody is left to end the pause, and the next to come would not know why nothing moves.
    if (room->member_count == 0) room->paused_by_host = false;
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

void room_seat_bots(room *room, uint64_t seed) {
    const room_bots strength = room_bot_strength(room);
    if (strength == BOTS_NONE ||
        (room->settings.bots == BOTS_BY_SCENE && room->seated_count == 0)) {
        room_dismiss_bots(room);
        return;
    }
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        seat *seat = &room->seats[bat];
        if (seat->member || seat->bot) continue;
        // If there is no memory for a bot, its seat stays empty.
        carom_bot_from_model(room->scene, bat, (carom_strength)strength, seed + (uint64_t)bat,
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
    seat_the_queue(room);
    choose_host(room);
    room_seat_bots(room, room->bot_seed);
    show_bats(room);
    subscriptions_prune(room);
    hub_set_asleep(room->hub, room, room->connected_count == 0);
    room_announce(room);
}

// ---- The next match

static bool all_want_rematch(const room *room) {
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        const member *member = room->seats[bat].member;
        if (member && !member->wants_rematch) return false;
    }
    return true;
}

uint64_t room_next_match_ns(const room *room) {
    if (room->over_ns == HUB_NEVER || room->connected_count == 0) return HUB_NEVER;
    const bool only_bots =
        room->seated_count == 0 && room_bat_count(room) > 0 && room->seats[0].bot;
    if (!room_is_lockstep(room) && (only_bots || first_in_queue(room))) {
        return room->over_ns + INTERMISSION_NS;
    }
    return room->seated_count > 0 && all_want_rematch(room) ? room->over_ns : HUB_NEVER;
}

/// Each loser changes places with one who was queueing when the match ended.
static void rotate_losers(room *room) {
    const int winner = carom_game_match(room->game).winner;
    const member *first_loser = NULL;
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        member *loser = room->seats[bat].member;
        member *next = first_in_queue(room);
        if (!next || next == first_loser) break;
        if (!loser || (winner != CAROM_NO_TEAM && room->scene->bats[bat].team == winner)) continue;
        member_give_up_seats(loser);
        member_set_queued(loser, true);
        seat_assign(room, bat, next);
        loser->needs_welcome = next->needs_welcome = true;
        if (!first_loser && loser->client) first_loser = loser;
    }
}

void room_start_next_match(room *room) {
    if (!room_is_lockstep(room)) rotate_losers(room);
    // Should the restart fail, it is not tried again until the next step finds the match over.
    room->over_ns = HUB_NEVER;
    room_change(room, &RESTART);
    room_settle(room);
}
