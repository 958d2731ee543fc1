// From one match to the next: the vote for a rematch, and the queue's turn.
#include "server/rooms/local.h"

/// How long the result of a match shows before the next starts by itself.
static const uint64_t INTERMISSION_NS = 5 * NS_PER_S;

/// How long the others have to answer the first who asks for a rematch.
static const uint64_t VOTE_NS = 20 * NS_PER_S;

outcome handle_rematch(const call *call) {
    room *room = call->room;
    if (room->over_ns == HUB_NEVER) {
        return refuse(call->refusal, ERROR_BAD_MESSAGE, NULL,
                      "a rematch needs a match that is over");
    }
    if (!call->member->wants_rematch) call->member->voted_ns = room->hub->now_ns;
    call->member->wants_rematch = true;
    room_announce(room);
    return OUTCOME_DONE;
}

static uint64_t vote_end_ns(const room *room) {
    uint64_t first_ns = HUB_NEVER;
    bool is_unanimous = true;
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        const member *member = room->seats[bat].member;
        if (!member) continue;
        is_unanimous &= member->wants_rematch;
        if (member->wants_rematch) first_ns = earlier(first_ns, member->voted_ns);
    }
    if (first_ns == HUB_NEVER || is_unanimous) return first_ns;
    return room_is_lockstep(room) ? HUB_NEVER : first_ns + VOTE_NS;
}

/// Whether the next match needs no vote: it is the queue's turn, or only bots play.
static bool goes_on_unasked(const room *room) {
    if (room_is_lockstep(room)) return false;
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        if (room->seats[bat].member && room->seats[bat].member->is_next_up) return true;
    }
    const bool only_bots =
        room->seated_count == 0 && room_bat_count(room) > 0 && room->seats[0].bot;
    return only_bots || room_first_in_queue(room);
}

uint64_t room_next_match_ns(const room *room) {
    if (room->over_ns == HUB_NEVER || room->connected_count == 0) return HUB_NEVER;
    return goes_on_unasked(room) ? room->over_ns + INTERMISSION_NS : vote_end_ns(room);
}

/// Each loser changes places with one who was queueing when the match ended.
static void rotate_losers(room *room) {
    const int winner = carom_game_match(room->game).winner;
    const member *first_loser = NULL;
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        member *loser = room->seats[bat].member;
        member *next = room_first_in_queue(room);
        if (!next || next == first_loser) break;
        const bool has_won = winner != CAROM_NO_TEAM && room->scene->bats[bat].team == winner;
        if (!loser || has_won || loser->is_next_up) continue;
        member_give_up_seats(loser);
        member_set_queued(loser, true);
        seat_assign(room, bat, next);
        loser->needs_welcome = next->needs_welcome = true;
        if (!first_loser && member_is_present(loser)) first_loser = loser;
    }
}

/// A person who has not answered would only lose a match that they never played. A program may not
/// know how to answer, and plays on.
static void carry_the_vote(room *room) {
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        member *member = room->seats[bat].member;
        if (member && member_is_person(member) && !member->wants_rematch)
            member_send_to_watch(member, "idle");
    }
    room->paused_by_host = false;
}

void room_start_next_match(room *room) {
    if (goes_on_unasked(room)) {
        rotate_losers(room);
    } else if (!room_is_lockstep(room)) {
        carry_the_vote(room);
    }
    // Should the restart fail, it is not tried again until the next step finds the match over.
    room->over_ns = HUB_NEVER;
    room_change(room, &(game_input){.type = CAROM_INPUT_RESTART});
    room_settle(room);
}
