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

/// A room that a client has shaped is charged this many times its work, and rests once it owes more
/// than CREDIT_NS. So it gets a quarter of the loop, and runs slowly if that is not enough.
static const uint64_t WORK_PRICE = 4;
static const uint64_t CREDIT_NS = 2 * NS_PER_S;

/// Players elsewhere notice a run that is longer than this, so its price rises with its length.
static const uint64_t LONG_RUN_NS = 10000000;

/// What a run may take for each client free of charge, so that an audience does not slow a room.
static const uint64_t READER_NS = 20000;

static double period_ns(const room *room) {
    return (double)NS_PER_S / room->scene->world.tick_rate;
}

static uint64_t tick_time_ns(const room *room, uint64_t tick) {
    const double time_ns = ((double)tick + room->tick_offset) * period_ns(room);
    return time_ns < 0x1p63 ? (uint64_t)time_ns : HUB_NEVER;
}

static uint64_t first_tick_after(const room *room, uint64_t time_ns) {
    const double ticks = (double)time_ns / period_ns(room) - room->tick_offset;
    return ticks > 0 ? (uint64_t)ticks + 1 : 1;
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
    const bool is_waiting =
        room_is_lockstep(room) && may_step(room) && lockstep_has_any_input(room);
    room->waiting_ns = is_waiting ? earlier(room->waiting_ns, room->hub->now_ns) : HUB_NEVER;
}

void room_plan(room *room) {
    room_time_stalls(room);
    const pause_reason pause = room_pause_reason(room);
    if (pause != room->pause) {
        room->pause = pause;
        room_schedule_update(room);
    }
    time_the_wait(room);
    uint64_t due_ns = earlier(next_step_ns(room), room->update_ns);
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
    hub->stats.late_ticks += due > 1;
    const uint64_t dropped = due > CATCH_UP_TICKS ? due - CATCH_UP_TICKS : 0;
    hub->stats.dropped_ticks += dropped;
    room->scheduled_tick += dropped + 1;
}

/// Rooms that took turns tick by tick through their held inputs would all answer at the very end,
/// and a trainer with many of them would sit idle until then.
static void step_in_a_burst(room *room) {
    const hub *hub = room->hub;
    const uint64_t end_ns = hub->now_ns + BURST_NS;
    do {
        room_step(room);
    } while (hub->now_ns < end_ns && hub->now_ns < room->update_ns && may_step(room) &&
             lockstep_is_ready(room));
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

/// Whether its cost is a client's doing, and not that of the operator who offered the scene.
static bool is_shaped_by_client(const room *room) {
    return room->own_scene ||
           carom_world_ball_count(carom_game_world(room->game)) > room->scene->ball_count;
}

static void pay_for_run(room *room, uint64_t start_ns, bool wrote_scene) {
    const uint64_t now_ns = room->hub->now_ns;
    const uint64_t allowed_ns = room->connected_count * READER_NS;
    const uint64_t work_ns = later(now_ns - start_ns, allowed_ns) - allowed_ns;
    // However late a costly room is, those that it has kept waiting catch up first.
    if (work_ns > SLICE_NS) room->rest_ns = now_ns;

    // Short lockstep steps only take the time that is left over.
    if (room_is_lockstep(room) && work_ns < LONG_RUN_NS) return;
    if (!wrote_scene && !is_shaped_by_client(room)) return;
    // One stall of the whole process is forgiven.
    const uint64_t cost_ns = earlier(WORK_PRICE * work_ns * (1 + work_ns / LONG_RUN_NS), CREDIT_NS);
    room->charged_ns = later(room->charged_ns, start_ns) + cost_ns;
    if (room->charged_ns > now_ns + CREDIT_NS) room->rest_ns = room->charged_ns - CREDIT_NS;
}

void room_run(room *room) {
    room->polled = 0;
    const uint64_t now_ns = room->hub->now_ns;
    if (expiry_ns(room) <= now_ns) {
        room_close(room, ROOM_FINISHED, NULL);
        return;
    }
    const uint64_t scene_version = room->scene_text.version;
    if (room->next_hold_ns <= now_ns) room_expire_holds(room);
    if (room->silence_ns <= now_ns) room_find_silence(room);
    if (room->stall_ns <= now_ns) room_end_stalls(room);
    if (room_next_match_ns(room) <= now_ns) room_start_next_match(room);
    if (room->update_ns <= now_ns) {
        room_send_updates(room);
        hub_read_clock(room->hub);
    }
    if (next_step_ns(room) <= room->hub->now_ns) {
        room->waiting_ns = HUB_NEVER;
        if (room_is_lockstep(room)) {
            step_in_a_burst(room);
        } else {
            keep_time(room);
            room_step(room);
            if (room->settings.idle_s > 0) room_unseat_idlers(room);
        }
    } else if (time_out_ns(room) <= now_ns) {
        lockstep_time_out(room);
    }
    pay_for_run(room, now_ns, room->scene_text.version != scene_version);
    room_plan(room);
}
