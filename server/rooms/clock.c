// When a room does what: its ticks, its pauses and its time-outs.
//
// Real-time ticks fall on a fixed grid on the hub's clock, so they never drift, and rooms
// that share a slot share a wake-up.
#include "server/rooms/local.h"

/// After a stall, this many late ticks are made up. The rest are given up, so that the game
/// neither races ahead of its players nor keeps the sockets waiting.
static const uint64_t CATCH_UP_TICKS = 5;

/// How long a lockstep room may go on stepping before other rooms get a turn.
static const uint64_t BURST_NS = 100000;

static double period_ns(const room *room) {
    const double speed = room->slow_speed > 0 ? room->slow_speed : 1;
    return (double)NS_PER_S / (speed * model_real_tick_rate(room->scene));
}

static uint64_t tick_time_ns(const room *room, uint64_t tick) {
    const double time_ns = ((double)tick + room->tick_offset) * period_ns(room);
    return time_ns < 0x1p63 ? (uint64_t)time_ns : HUB_NEVER;
}

static uint64_t first_tick_after(const room *room, uint64_t time_ns) {
    const double ticks = (double)time_ns / period_ns(room) - room->tick_offset;
    return ticks > 0 ? (uint64_t)ticks + 1 : 1;
}

void room_set_speed(room *room, double speed) {
    const double slow_speed = speed < 1 ? speed : 0;
    if (slow_speed == room->slow_speed) return;
    room->slow_speed = slow_speed;
    room->scheduled_tick = 0; // It was on another grid.
}

pause_reason room_pause_reason(const room *room) {
    if (room->paused_by_host) return PAUSE_HOST;
    return room_waits_for_a_player(room) ? PAUSE_SEAT : PAUSE_NONE;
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
        room->scheduled_tick = 0;
        return HUB_NEVER;
    }
    if (room->scheduled_tick == 0) room->scheduled_tick = first_tick_after(room, now_ns);
    return tick_time_ns(room, room->scheduled_tick);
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
    const bool is_waiting = room_is_lockstep(room) && room->job.stage == JOB_IDLE &&
                            may_step(room) && lockstep_has_any_input(room);
    room->waiting_ns = is_waiting ? earlier(room->waiting_ns, room->hub->now_ns) : HUB_NEVER;
}

/// A room that is queued for a worker has nothing more to ask of one.
static uint64_t next_work_ns(room *room) {
    const uint64_t step_ns = next_step_ns(room);
    if (room->job.stage == JOB_IDLE) return earlier(step_ns, room->update_ns);
    return room_update_needs_worker(room) ? HUB_NEVER : room->update_ns;
}

void room_plan(room *room) {
    if (room_is_lent(room)) return; // It is planned when it is returned.
    room_time_stalls(room);
    const pause_reason pause = room_pause_reason(room);
    if (pause != room->pause) {
        room->pause = pause;
        room_schedule_update(room);
    }
    time_the_wait(room);
    uint64_t due_ns = next_work_ns(room);
    due_ns = earlier(due_ns, earlier(room->next_hold_ns, room_next_match_ns(room)));
    due_ns = earlier(due_ns, earlier(time_out_ns(room), expiry_ns(room)));
    due_ns = earlier(due_ns, earlier(room->silence_ns, room->stall_ns));
    if (room->resume_ns > room->hub->now_ns) due_ns = earlier(due_ns, room->resume_ns);
    schedule_move(&room->hub->schedule, room, later(due_ns, room->rest_ns));
}

void room_wake(room *room) {
    hub_read_clock(room->hub);
    room_plan(room);
}

/// Moves on to the next scheduled tick, giving up those that are too late to make up.
static void keep_time(room *room) {
    hub *hub = room->hub;
    const uint64_t next = first_tick_after(room, hub->now_ns);
    const uint64_t due = next > room->scheduled_tick ? next - room->scheduled_tick : 1;
    hub->stats.late_ticks += due > 1 && !room_is_costly(room);
    const uint64_t dropped = due > CATCH_UP_TICKS ? due - CATCH_UP_TICKS : 0;
    hub->stats.dropped_ticks += dropped;
    room->scheduled_tick += dropped + 1;
}

bool room_take_due_tick(room *room) {
    if (next_step_ns(room) > room->hub->now_ns) return false;
    room->waiting_ns = HUB_NEVER;
    if (!room_is_lockstep(room)) keep_time(room);
    return true;
}

/// Lockstep rooms that took turns tick by tick through their held inputs would all answer at the
/// very end, and a trainer with many of them would sit idle until then.
static void step_on_loop(room *room) {
    const hub *hub = room->hub;
    const uint64_t end_ns = hub->now_ns + BURST_NS;
    do {
        room_step(room);
    } while (room_is_lockstep(room) && hub->now_ns < end_ns && hub->now_ns < room->update_ns &&
             may_step(room) && lockstep_is_ready(room));
    room_unseat_idlers(room);
}

client_link *room_link_to_poll(room *room) {
    if (room->scheduled_tick == 0 || period_ns(room) > (double)room->hub->poll_period_ns)
        return NULL;
    for (; room->polled < room_bat_count(room); room->polled++) {
        const member *player = room->seats[room->polled].member;
        if (player && player->client) return player->client->link;
    }
    return NULL;
}

void room_run(room *room) {
    room->polled = 0;
    const uint64_t now_ns = room->hub->now_ns;
    if (expiry_ns(room) <= now_ns) {
        room_close(room, ROOM_FINISHED, NULL);
        return;
    }
    if (room->next_hold_ns <= now_ns) room_expire_holds(room);
    if (room->silence_ns <= now_ns) room_find_silence(room);
    if (room->stall_ns <= now_ns) room_end_stalls(room);
    if (room_next_match_ns(room) <= now_ns) room_start_next_match(room);
    if (room->update_ns <= now_ns && !room_update_needs_worker(room)) {
        room_send_updates(room);
        room_wake_waiting(room);
        hub_read_clock(room->hub);
    }
    const bool is_step_due = next_step_ns(room) <= room->hub->now_ns;
    if (!is_step_due && time_out_ns(room) <= now_ns) lockstep_time_out(room);
    if (!room_is_costly(room)) {
        if (room_take_due_tick(room)) step_on_loop(room);
    } else if (is_step_due || room->update_ns <= now_ns) {
        room_lend(room);
    }
    // However late a room with a large audience is, those that it has kept waiting catch up first.
    if (room->hub->now_ns - now_ns > SLICE_NS) room->rest_ns = room->hub->now_ns;
    room_plan(room);
}
