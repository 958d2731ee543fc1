// When a room does what: its ticks, its pauses and its time-outs.
//
// Real-time ticks fall on a fixed grid of beats on the hub's clock, so they never drift, and rooms
// that share a beat share a wake-up.
#include "server/rooms/local.h"

/// After a stall, this many late ticks are made up. The rest are given up, so that the game
/// neither races ahead of its players nor keeps the sockets waiting.
static const uint64_t CATCH_UP_TICKS = 5;

/// How long a lockstep room may go on stepping before other rooms get a turn.
static const uint64_t BURST_NS = 100000;

static double period_ns(const room *room) {
    return (double)NS_PER_S / room->scene->world.tick_rate;
}

static uint64_t beat_time_ns(const room *room, uint64_t beat) {
    const double time_ns = ((double)beat + room->beat_offset) * period_ns(room);
    return time_ns < 0x1p63 ? (uint64_t)time_ns : HUB_NEVER;
}

static uint64_t first_beat_after(const room *room, uint64_t time_ns) {
    const double beats = (double)time_ns / period_ns(room) - room->beat_offset;
    return beats > 0 ? (uint64_t)beats + 1 : 1;
}

static bool waits_for_a_player(const room *room) {
    if (!room->scene->has_rules || room_is_lockstep(room)) return false;
    bool is_missing = room->hub->now_ns < room->resume_ns;
    if (room->connected_count < room->member_count) {
        for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
            is_missing |= room->seats[bat].member && !room->seats[bat].member->client;
        }
    }
    if (!is_missing) return false;
    const carom_phase phase = carom_game_match(room->game).phase;
    return phase == CAROM_PHASE_COUNTDOWN || phase == CAROM_PHASE_PLAYING;
}

pause_reason room_pause_reason(const room *room) {
    if (room->paused_by_host) return PAUSE_HOST;
    return waits_for_a_player(room) ? PAUSE_SEAT : PAUSE_NONE;
}

static bool may_step(const room *room) {
    return room->connected_count > 0 && !room->is_leaving &&
           (room->pause == PAUSE_NONE || room->steps_left > 0);
}

static uint64_t next_step_ns(room *room) {
    const uint64_t now_ns = room->hub->now_ns;
    if (room_is_lockstep(room))
        return may_step(room) && lockstep_is_ready(room) ? now_ns : HUB_NEVER;
    if (!may_step(room)) {
        room->beat = 0;
        return HUB_NEVER;
    }
    if (room->beat == 0) room->beat = first_beat_after(room, now_ns);
    return beat_time_ns(room, room->beat);
}

static uint64_t time_out_ns(const room *room) {
    if (room->waiting_ns == HUB_NEVER || room->settings.timeout_s == 0) return HUB_NEVER;
    return room->waiting_ns + ns_from_s(room->settings.timeout_s);
}

/// An empty room is kept for as long as it holds a place, and then until its sleep is over.
static uint64_t expiry_ns(const room *room) {
    if (room->asleep_ns == HUB_NEVER || room->member_count > 0) return HUB_NEVER;
    return room->asleep_ns + ns_from_s(room->hub->config.limits.sleep_s);
}

/// The wait for a silent player runs only while others have inputs that could be used.
static void time_the_wait(room *room) {
    const bool is_waiting =
        room_is_lockstep(room) && may_step(room) && lockstep_has_any_input(room);
    room->waiting_ns = is_waiting ? earlier(room->waiting_ns, room->hub->now_ns) : HUB_NEVER;
}

void room_plan(room *room) {
    const pause_reason pause = room_pause_reason(room);
    if (pause != room->pause) {
        room->pause = pause;
        room_note_news(room);
    }
    time_the_wait(room);
    uint64_t due_ns = earlier(next_step_ns(room), room->news_ns);
    due_ns = earlier(due_ns, earlier(room->next_hold_ns, room_next_match_ns(room)));
    due_ns = earlier(due_ns, earlier(time_out_ns(room), expiry_ns(room)));
    if (room->resume_ns > room->hub->now_ns) due_ns = earlier(due_ns, room->resume_ns);
    schedule_move(&room->hub->schedule, room->schedule_index, due_ns);
}

void room_wake(room *room) {
    hub_read_clock(room->hub);
    room_plan(room);
}

/// Moves on to the next beat, giving up those that are too late to make up.
static void keep_time(room *room) {
    hub *hub = room->hub;
    const uint64_t next = first_beat_after(room, hub->now_ns);
    const uint64_t due = next > room->beat ? next - room->beat : 1;
    hub->stats.late_ticks += due > 1;
    const uint64_t dropped = due > CATCH_UP_TICKS ? due - CATCH_UP_TICKS : 0;
    hub->stats.dropped_ticks += dropped;
    room->beat += dropped + 1;
}

/// Rooms that took turns tick by tick through their held inputs would all answer at the very end,
/// and a trainer with many of them would sit idle until then.
static void step_in_a_burst(room *room) {
    const hub *hub = room->hub;
    const uint64_t end_ns = hub->now_ns + BURST_NS;
    do {
        room_step(room);
    } while (hub->now_ns < end_ns && hub->now_ns < room->news_ns && may_step(room) &&
             lockstep_is_ready(room));
}

void room_run(room *room) {
    const uint64_t now_ns = room->hub->now_ns;
    if (expiry_ns(room) <= now_ns) {
        room_close(room, ROOM_FINISHED, NULL);
        return;
    }
    if (room->next_hold_ns <= now_ns) room_expire_holds(room);
    if (room_next_match_ns(room) <= now_ns) room_start_next_match(room);
    if (room->news_ns <= now_ns) room_publish_news(room);
    if (next_step_ns(room) <= now_ns) {
        room->waiting_ns = HUB_NEVER;
        if (room_is_lockstep(room)) {
            step_in_a_burst(room);
        } else {
            keep_time(room);
            room_step(room);
        }
    } else if (time_out_ns(room) <= now_ns) {
        lockstep_time_out(room);
    }
    room_plan(room);
}
