// Players who are there in name only: dropped, silent, away or idle. A match waits for the first
// three, but only so long.
#include "core/game/calls.h"
#include "server/rooms/local.h"

/// Two heartbeats may be missed, and the pause still comes within a second and a half.
static const uint64_t SILENCE_NS = 1200 * NS_PER_MS;

/// If the server itself is this late, heartbeats may be waiting unread. They get as long again.
static const uint64_t LATE_NS = 100 * NS_PER_MS;

/// Each stall costs at least this, since many short ones spoil a match as well as a long one.
static const int64_t STALL_MIN_MS = 5000;

/// A returning player has this long to find their bat.
static const uint64_t RESUME_NS = NS_PER_S;

// ---- Stalls

/// A dropped player's hold is never cut short the first time.
static int64_t stall_limit_ms(const room *room) {
    const hub_limits *limits = &room->hub->config.limits;
    return (int64_t)(1000 * fmax(limits->stall_s, limits->hold_s));
}

static bool has_stall_left(const room *room, const seat *seat) {
    return seat->history.stalled_ms < stall_limit_ms(room);
}

static uint64_t stall_end_ns(const room *room, const seat *seat) {
    if (!seat->stall.is_on) return HUB_NEVER;
    return seat->stall.since_ns +
           (uint64_t)(stall_limit_ms(room) - seat->history.stalled_ms) * NS_PER_MS;
}

static bool is_in_play(const room *room) {
    const carom_phase phase = carom_game_match(room->game).phase;
    return phase == CAROM_PHASE_COUNTDOWN || phase == CAROM_PHASE_PLAYING;
}

static bool is_missing(const seat *seat) {
    return seat->member && !member_is_present(seat->member);
}

/// With nobody but bots to keep waiting, a player may take as long as they like.
static bool somebody_waits(const room *room) {
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        if (room->seats[bat].member && !is_missing(&room->seats[bat])) return true;
    }
    return room_first_in_queue(room) != NULL;
}

static void set_stalling(room *room, seat *seat, bool is_stalling) {
    if (is_stalling == seat->stall.is_on) return;
    const uint64_t now_ns = room->hub->now_ns;
    if (!is_stalling) {
        const int64_t lasted_ms = (int64_t)((now_ns - seat->stall.since_ns) / NS_PER_MS);
        seat->history.stalled_ms += lasted_ms > STALL_MIN_MS ? lasted_ms : STALL_MIN_MS;
    }
    seat->stall.is_on = is_stalling;
    seat->stall.since_ns = now_ns;
}

static bool all_are_present(const room *room) {
    return room->connected_count == room->member_count && room->quiet_count == 0;
}

bool room_waits_for_a_player(const room *room) {
    if (!room_plays_matches(room)) return false;
    bool waits = room->hub->now_ns < room->resume_ns;
    for (carom_id bat = 0; !waits && !all_are_present(room) && bat < room_bat_count(room); bat++) {
        const seat *seat = &room->seats[bat];
        waits = is_missing(seat) &&
                (has_stall_left(room, seat) || seat->member->is_restored || !somebody_waits(room));
    }
    return waits && is_in_play(room);
}

void room_time_stalls(room *room) {
    if (!room_plays_matches(room) || (all_are_present(room) && room->stall_ns == HUB_NEVER)) return;
    const bool counts = !room->paused_by_host && is_in_play(room) && somebody_waits(room);
    room->stall_ns = HUB_NEVER;
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        seat *seat = &room->seats[bat];
        set_stalling(room, seat,
                     counts && is_missing(seat) && !seat->member->is_restored &&
                         has_stall_left(room, seat));
        room->stall_ns = earlier(room->stall_ns, stall_end_ns(room, seat));
    }
}

void room_end_stalls(room *room) {
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        seat *seat = &room->seats[bat];
        if (stall_end_ns(room, seat) > room->hub->now_ns) continue;
        set_stalling(room, seat, false);
        room_tell(room, "stall_limit", seat->member);
    }
    room_announce(room);
}

uint64_t room_wait_end_ns(const room *room) {
    if (room->pause != PAUSE_SEAT) return HUB_NEVER;
    uint64_t end_ns = room->resume_ns;
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        const seat *seat = &room->seats[bat];
        if (!is_missing(seat)) continue;
        const member *member = seat->member;
        if (!seat->stall.is_on && !member->is_restored && somebody_waits(room)) continue;
        const uint64_t hold_end_ns = member->client ? HUB_NEVER : member->held_until_ns;
        end_ns = later(end_ns, earlier(hold_end_ns, stall_end_ns(room, seat)));
    }
    return end_ns;
}

void member_note_return(const member *member) {
    room *room = member->room;
    const uint64_t now_ns = room->hub->now_ns;
    if (member_is_present(member) || member->bat < 0 || now_ns < room->seamless_ns) return;
    if (has_stall_left(room, &room->seats[member->bat])) room->resume_ns = now_ns + RESUME_NS;
}

// ---- Silence

void member_set_quiet(member *member, bool is_silent, bool is_away) {
    member->room->quiet_count -= member->is_silent || member->is_away;
    member->is_silent = is_silent;
    member->is_away = is_away;
    member->room->quiet_count += is_silent || is_away;
}

void member_expect_heartbeat(member *member) {
    room *room = member->room;
    if (member->has_heartbeat)
        room->silence_ns = earlier(room->silence_ns, member->client->heard_ns + SILENCE_NS);
}

void member_hear(member *member, bool is_away) {
    if (!member->is_silent && is_away == member->is_away) return;
    if (!is_away) member_note_return(member);
    member_set_quiet(member, false, is_away);
    member_expect_heartbeat(member);
    room_settle(member->room);
}

void room_find_silence(room *room) {
    const uint64_t now_ns = room->hub->now_ns;
    if (now_ns > room->silence_ns + LATE_NS && !room->silence_was_put_off) {
        room->silence_was_put_off = true;
        room->silence_ns = now_ns + LATE_NS;
        return;
    }
    room->silence_was_put_off = false;
    room->silence_ns = HUB_NEVER;
    const size_t quiet_count = room->quiet_count;
    member *member = NULL;
    TAILQ_FOREACH(member, &room->members, in_room) {
        if (!member->has_heartbeat || !member_is_present(member)) continue;
        // While one of its messages waits, a client is not read.
        if (member->client->backlog.length > 0) member->client->heard_ns = now_ns;
        if (member->client->heard_ns + SILENCE_NS > now_ns) {
            member_expect_heartbeat(member);
        } else {
            member_set_quiet(member, true, false);
        }
    }
    if (room->quiet_count != quiet_count) room_announce(room);
}

outcome handle_away(const call *call) {
    member_hear(call->member, call->request->on);
    return OUTCOME_DONE;
}

// ---- Idling

void room_unseat_idlers(room *room) {
    if (room->settings.idle_s <= 0 || room_is_lockstep(room)) return;
    const carom_match match = carom_game_match(room->game);
    if (room->scene->has_rules && match.phase != CAROM_PHASE_PLAYING) return;
    const size_t seated_count = room->seated_count;
    const carom_id turn_bat = carom_game_turn_bat(room->game);
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        seat *seat = &room->seats[bat];
        const bool may_play =
            (match.turn == CAROM_NO_TEAM || match.turn == room->scene->bats[bat].team) &&
            (turn_bat == ANY_BAT || turn_bat == bat);
        if (!seat->member || !may_play) continue;
        seat->idle_s += 1.0 / model_real_tick_rate(room->scene);
        if (seat->idle_s >= room->settings.idle_s) member_send_to_watch(seat->member, "idle");
    }
    if (room->seated_count != seated_count) room_settle(room);
}

outcome handle_idle(const call *call) {
    call->room->settings.idle_s = call->request->seconds;
    room_announce(call->room);
    return send_done(call, -1);
}
