// A room's game: made, changed, stepped and ended. Observers hear of each from here.
#include <stdlib.h>
#include <string.h>

#include "server/log.h"
#include "server/rooms/local.h"

void own_scene_destroy(carom_model *scene) {
    if (scene) carom_model_release(scene);
    free(scene);
}

static void room_free(room *room) {
    rules_destroy(room->rules);
    carom_game_destroy(room->game);
    own_scene_destroy(room->own_scene);
    buffer_release(&room->roster_text.text);
    buffer_release(&room->scene_text.text);
    match_clear(&room->match);
    free(room->sanctions.items);
    free(room->seats);
    free(room->acks);
    free(room);
}

room *room_create(hub *hub, const room_settings *settings, const carom_model *scene,
                  carom_model *own_scene) {
    room *room = malloc(sizeof *room);
    if (!room) {
        own_scene_destroy(own_scene);
        return NULL;
    }
    const unsigned slots = (unsigned)hub->config.tick_slots;
    *room = (struct room){
        .hub = hub,
        .settings = *settings,
        .scene = scene,
        .own_scene = own_scene,
        .seats = calloc(scene->bat_count + 1, sizeof *room->seats),
        .acks = calloc(scene->bat_count + 1, sizeof *room->acks),
        .bot_seed = hub_random(hub),
        .over_ns = HUB_NEVER,
        .next_hold_ns = HUB_NEVER,
        .asleep_ns = HUB_NEVER,
        .waiting_ns = HUB_NEVER,
        .update_ns = HUB_NEVER,
        .silence_ns = HUB_NEVER,
        .stall_ns = HUB_NEVER,
        .tick_offset = (double)(hub->rooms_opened++ % slots) / slots,
    };
    room_make_secret(room);
    TAILQ_INIT(&room->members);
    TAILQ_INIT(&room->queue);
    if (!room->seats || !room->acks || carom_game_from_model(scene, &room->game) != CAROM_OK ||
        !room_make_rules(room) || !hub_add_room(hub, room)) {
        room_free(room);
        return NULL;
    }
    for (size_t bat = 0; bat < scene->bat_count; bat++) room->acks[bat] = STATE_NO_ACK;
    return room;
}

/// Notes the end of a match, whether a step or an input brought it.
static void watch_match(room *room) {
    const bool is_over = carom_game_match(room->game).phase == CAROM_PHASE_OVER;
    if (is_over == (room->over_ns != HUB_NEVER)) return;
    room->over_ns = is_over ? room->hub->now_ns : HUB_NEVER;
    // The roster says when the next one starts.
    if (is_over && room_next_match_ns(room) != HUB_NEVER) room_schedule_update(room);
}

void room_open(room *room) {
    const hub *hub = room->hub;
    watch_match(room);
    if (room->over_ns != HUB_NEVER) room_follow_match(room, false);
    for (int i = 0; i < hub->observer_count; i++) {
        room->observed[i] = hub->observers[i].opened(hub->observers[i].context, room);
    }
    log_event(LOG_INFO, "room_open", LOG_TEXT("room", room->settings.name),
              LOG_TEXT("scene", room->settings.scene_name));
}

void room_close(room *room, room_end end, const char *farewell) {
    ROOM_NOTIFY(room, closed, end);
    log_event(LOG_INFO, "room_close", LOG_TEXT("room", room->settings.name));
    for (member *member = TAILQ_FIRST(&room->members), *next = NULL; member; member = next) {
        next = TAILQ_NEXT(member, in_room);
        client *client = member->client;
        member_destroy(member);
        if (!client || client->closing) continue;
        if (farewell) client->link->ops->send(client->link, farewell, strlen(farewell));
        client_close(client);
    }
    room_dismiss_bots(room);
    subscriptions_prune(room);
    hub_remove_room(room->hub, room);
    room_free(room);
}

room_summary room_summarize(const room *room) {
    const int free_seats = room_free_seats(room, ANY_TEAM);
    room_summary summary = {
        .room = room->settings.name,
        .scene_name = room->settings.scene_name,
        .title = room->scene->title,
        .clock = room->settings.clock,
        .phase = carom_game_match(room->game).phase,
        .players = room->scene->bat_count - (size_t)free_seats,
        .bats = room->scene->bat_count,
        .spectators = room->member_count - room->seated_count,
        .unlisted = room->settings.unlisted,
        .asleep = room->asleep_ns != HUB_NEVER,
        .locked = room->settings.locked,
        .has_password = *room->settings.password,
        .by_name = free_seats > 0 && !room_suits_strangers(room, ANY_TEAM, true),
    };
    return summary;
}

// ---- Inputs and steps

carom_status room_apply(room *room, const game_input *input) {
    const carom_status status = carom_game_input(room->game, input);
    if (status != CAROM_OK) return status;
    ROOM_NOTIFY(room, applied, input);
    if (input->type == CAROM_INPUT_TARGET || input->type == CAROM_INPUT_CONTROLS) return CAROM_OK;
    watch_match(room);
    room_follow_input(room, input);
    return CAROM_OK;
}

static void start_afresh(room *room, const game_input *input) {
    if (input->type == CAROM_INPUT_RESET) {
        // The same seed gives the same episode, so the bots start afresh too.
        room_clear_inputs(room);
        room_dismiss_bots(room);
        room_seat_bots(room, input->seed);
    }
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        member *member = room->seats[bat].member;
        if (!member || !(member->wants_rematch || member->is_next_up)) continue;
        member->wants_rematch = member->is_next_up = false;
        room_announce(room);
    }
    room_clear_histories(room);
    subscriptions_note_reset(room);
    room_start_rules(room);
}

carom_status room_change(room *room, const game_input *input) {
    const carom_status status = room_apply(room, input);
    if (status != CAROM_OK) return status;
    if (input->type == CAROM_INPUT_RESTART || input->type == CAROM_INPUT_RESET)
        start_afresh(room, input);
    room->resend_state = true;
    room->update_ns = room->hub->now_ns;
    return CAROM_OK;
}

static void steer(room *room, carom_id bat, carom_controls controls) {
    const game_input input = controls_input(bat, &controls);
    room_apply(room, &input);
}

static void let_bot_play(room *room, carom_id bat, carom_bot *bot) {
    carom_controls controls = {sizeof controls};
    carom_bot_control(bot, room->game, &controls);
    if (controls.given) steer(room, bat, controls);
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

/// Returns whether anybody is waiting to see the result.
static bool steer_bats(room *room) {
    bool awaited = !room_is_lockstep(room);
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        seat *seat = &room->seats[bat];
        if (seat->bot) let_bot_play(room, bat, seat->bot);
        if (!seat->has_input) continue;
        drop_late_play(room, bat, seat);
        steer(room, bat, seat->input.controls);
        if (seat->input.seq >= 0) room->acks[bat] = seat->input.seq;
        if (room_is_lockstep(room)) {
            awaited |= lockstep_pop(seat);
        } else {
            seat->has_input = false;
        }
    }
    return awaited;
}

void room_step(room *room) {
    hub *hub = room->hub;
    const uint64_t start_ns = hub->now_ns;
    const bool awaited = steer_bats(room);
    if (room->steps_left > 0) room->steps_left--;

    carom_report report;
    const bool hits =
        subscriptions_want_hits(room) || (room->rules && rules_want_hits(room->rules));
    const carom_status status = carom_game_step(room->game, hub->scratch, hits, &report);
    if (status != CAROM_OK) {
        log_event(LOG_ERROR, "step_failed", LOG_TEXT("room", room->settings.name),
                  LOG_TEXT("cause", carom_status_text(status)));
        return;
    }
    for (carom_budget budget = 0; budget <= CAROM_BUDGET_JOINTS; budget++)
        hub->stats.spent_budgets[budget] = carom_scratch_spent(hub->scratch, budget);
    watch_match(room);
    room_follow_match(room, true);
    ROOM_NOTIFY(room, stepped, &report);
    subscriptions_note(room, &report);
    // Before a pause, even those who asked for few states get the last.
    const bool is_last = room->paused_by_host && room->steps_left == 0;
    if (awaited || is_last) subscriptions_publish(room, is_last);
    room->resend_state = false;
    room_run_rules(room, &report);
    hub_read_clock(hub);
    hub_count_tick(hub, hub->now_ns - start_ns);
    if (!room_is_lockstep(room)) hub->stats.realtime_ns += hub->now_ns - start_ns;
}
