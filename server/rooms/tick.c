// One tick of a room: inputs, the step, states and the script.
//
// The same code runs on the loop and on a worker. What touches members, seats, observers or the hub
// goes through run_on_loop. The rest touches only the game and what follows it.
#include "server/log.h"
#include "server/rooms/local.h"

// ---- On the loop

static void steer(room *room, carom_id bat, const carom_controls *controls) {
    const game_input input = controls_input(bat, controls);
    room_apply(room, &input);
}

/// A shot that had to wait for its tick may have lost its chance, as to a team-mate's. Its player
/// is told, and the other controls still count.
static void drop_late_play(room *room, carom_id bat, seat *seat) {
    carom_controls *controls = &seat->input.controls;
    const char *field = NULL, *fault = carom_game_fault(room->game, bat, controls, &field);
    if (!fault) return;
    controls->given &= ~(uint32_t)(CAROM_CONTROL_SHOT | CAROM_CONTROL_PLACE);
    refusal why;
    (void)refuse(&why, ERROR_BAD_MESSAGE, field, "%s", fault);
    if (seat->member && seat->member->client) client_refuse(seat->member->client, "", &why);
}

static void take_input(tick *tick, seat *seat) {
    room *room = tick->room;
    drop_late_play(room, tick->bat, seat);
    steer(room, tick->bat, &seat->input.controls);
    if (seat->input.seq >= 0) room->acks[tick->bat] = seat->input.seq;
    if (room_is_lockstep(room)) {
        tick->is_awaited |= lockstep_pop(seat);
    } else {
        seat->has_input = false;
    }
}

/// Steers the bats in order, but stops at one whose bot has yet to think.
static void steer_bats(void *context) {
    tick *tick = context;
    room *room = tick->room;
    if (tick->bot && tick->thought.given) steer(room, tick->bat, &tick->thought);
    if (tick->bot) tick->bat++;
    for (; tick->bat < room_bat_count(room); tick->bat++) {
        seat *seat = &room->seats[tick->bat];
        tick->bot = seat->bot;
        if (tick->bot) return;
        if (seat->has_input) take_input(tick, seat);
    }
    tick->bot = NULL;
    if (room->steps_left > 0) room->steps_left--;
    // Before a pause, even those who asked for few states get the last.
    tick->is_last = room->paused_by_host && room->steps_left == 0;
    tick->is_awaited |= tick->is_last;
    if (tick->is_lent && tick->is_awaited) subscriptions_order(room, tick->is_last, 1);
}

void tick_begin(tick *tick, room *room, bool is_lent) {
    *tick = (struct tick){.room = room, .is_lent = is_lent, .is_awaited = !room_is_lockstep(room)};
    steer_bats(tick);
}

static void count_budgets(hub *hub, step_space *space) {
    for (int budget = 0; budget < HUB_BUDGETS; budget++) {
        const uint64_t spent = carom_scratch_spent(space->scratch, (carom_budget)budget);
        hub->stats.spent_budgets[budget] += spent - space->counted[budget];
        space->counted[budget] = spent;
    }
}

static void show_step(void *context) {
    tick *tick = context;
    room *room = tick->room;
    if (tick->is_lent) hub_read_clock(room->hub);
    count_budgets(room->hub, tick->space);
    room_watch_match(room);
    room_follow_match(room, true);
    ROOM_NOTIFY(room, stepped, &tick->report);
    const uint64_t start_ns = tick->is_timed ? thread_cpu_ns() : 0;
    if (tick->is_awaited) subscriptions_publish(room, tick->is_last);
    if (tick->is_timed) tick->sending_ns = thread_cpu_ns() - start_ns;
    room->resend_state = false;
}

// ---- On either thread

void tick_run(tick *tick, step_space *space) {
    room *room = tick->room;
    while (tick->bot) {
        tick->thought = (carom_controls){sizeof tick->thought};
        carom_bot_control(tick->bot, room->game, &tick->thought);
        run_on_loop(steer_bats, tick);
    }
    const bool hits =
        subscriptions_want_hits(room) || (room->rules && rules_want_hits(room->rules));
    tick->space = space;
    const carom_status status = carom_game_step(room->game, space->scratch, hits, &tick->report);
    if (status != CAROM_OK) {
        log_event(LOG_ERROR, "step_failed", LOG_TEXT("room", room->settings.name),
                  LOG_TEXT("cause", carom_status_text(status)));
        return;
    }
    subscriptions_note(room, &tick->report);
    if (tick->is_lent) room_write_ahead(room);
    run_on_loop(show_step, tick);
    room_run_rules(room, &tick->report);
}
