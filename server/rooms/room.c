// A room's game: made, changed and ended. Observers hear of each from here.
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
    free(room->lent_tick);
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
        .acks = calloc(2 * scene->bat_count + 1, sizeof *room->acks),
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
    if (!*settings->origin) memcpy(room->settings.origin, hub->run_id, sizeof hub->run_id);
    room_make_secret(room);
    TAILQ_INIT(&room->members);
    TAILQ_INIT(&room->queue);
    TAILQ_INIT(&room->waiting);
    if (!room->seats || !room->acks || carom_game_from_model(scene, &room->game) != CAROM_OK ||
        !room_make_rules(room) || !hub_add_room(hub, room)) {
        room_free(room);
        return NULL;
    }
    for (size_t bat = 0; bat < scene->bat_count; bat++) room->acks[bat] = STATE_NO_ACK;
    return room;
}

void room_watch_match(room *room) {
    const carom_match match = carom_game_match(room->game);
    if (room_is_lent(room)) room->match_when_lent = match;
    const bool is_over = match.phase == CAROM_PHASE_OVER;
    if (is_over == (room->over_ns != HUB_NEVER)) return;
    room->over_ns = is_over ? room->hub->now_ns : HUB_NEVER;
    // The roster says when the next one starts.
    if (is_over && room_next_match_ns(room) != HUB_NEVER) room_schedule_update(room);
}

void room_open(room *room) {
    const hub *hub = room->hub;
    room_watch_match(room);
    if (room->over_ns != HUB_NEVER) room_follow_match(room, false);
    for (int i = 0; i < hub->observer_count; i++) {
        room->observed[i] = hub->observers[i].opened(hub->observers[i].context, room);
    }
    log_event(LOG_INFO, "room_open", LOG_TEXT("room", room->settings.name),
              LOG_TEXT("scene", room->settings.scene_name));
}

void room_close(room *room, room_end end, const char *farewell) {
    room_recall(room);
    room_wake_waiting(room);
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
        .phase = room_match(room).phase,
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

// ---- Inputs

carom_status room_apply(room *room, const game_input *input) {
    const carom_status status = carom_game_input(room->game, input);
    if (status != CAROM_OK) return status;
    ROOM_NOTIFY(room, applied, input);
    if (input->type == CAROM_INPUT_TARGET || input->type == CAROM_INPUT_CONTROLS) return CAROM_OK;
    room_watch_match(room);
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
