// Turning a room into something that can be stored, and back.
#include <stdlib.h>
#include <string.h>

#include "protocol/scene/scene.h"
#include "server/catalog.h"
#include "server/rooms/local.h"

static void store_member(room_state *state, const member *member, int queue) {
    stored_member *stored = &state->members[state->member_count++];
    *stored = (stored_member){
        .id = member->id, .queue = queue, .person = member->person, .is_muted = member->is_muted};
    memcpy(stored->name, member->name, sizeof stored->name);
    memcpy(stored->token_hash, member->token_hash, sizeof stored->token_hash);
}

/// Plain spectators lose nothing by joining anew, so they are left out, unless the room is leaving
/// and they are about to follow it. The queue is in order.
static void store_members(const room *room, room_state *state) {
    const member *member = NULL;
    TAILQ_FOREACH(member, &room->members, in_room) {
        const bool is_kept = member_is_worth_holding(member) || room->is_leaving;
        if (is_kept && !member->queued) store_member(state, member, 0);
    }
    int place = 0;
    TAILQ_FOREACH(member, &room->queue, in_queue) store_member(state, member, ++place);
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        member = room->seats[bat].member;
        if (member) state->seats[state->seat_count++] = (stored_seat){bat, member->id};
        seat_history history = room->seats[bat].history;
        history.bat = bat;
        if (history.was_played) state->histories[state->history_count++] = history;
    }
}

static void write_state(const room *room, bool with_secret, buffer *out) {
    room_state state = {
        .settings = room->settings,
        .host = room->host ? room->host->id : 0,
        .last_member_id = room->last_member_id,
        .paused = room->paused_by_host,
        .is_run_by_people = room->is_run_by_people,
        .match = room->match,
        .sanctions = room->sanctions.items,
        .sanction_count = room->sanctions.count,
        .histories = malloc((room->scene->bat_count + 1) * sizeof *state.histories),
        .members = malloc((room->member_count + 1) * sizeof *state.members),
        .seats = malloc((room->scene->bat_count + 1) * sizeof *state.seats),
    };
    memcpy(state.recording, room->recording, sizeof state.recording);
    if (with_secret) memcpy(state.secret, room->secret, sizeof state.secret);
    if (state.members && state.seats && state.histories) {
        store_members(room, &state);
        room_state_write(&state, out);
    } else {
        out->failed = true;
    }
    // These two were only borrowed.
    state.match = (match_record){0};
    state.sanctions = NULL;
    room_state_release(&state);
}

void room_write_state(const room *room, buffer *out) {
    write_state(room, false, out);
}

void room_write_secret_state(const room *room, buffer *out) {
    write_state(room, true, out);
}

static bool damaged(refusal *refusal, const char *part, const char *cause) {
    refuse(refusal, ERROR_BAD_MESSAGE, part, "%s", cause);
    return false;
}

static bool restore_members(room *room, const room_state *state, double hold_s, refusal *refusal) {
    for (size_t i = 0; i < state->member_count; i++) {
        const stored_member *stored = &state->members[i];
        member *member = member_create(room, stored->id);
        if (!member) return damaged(refusal, "members", carom_status_text(CAROM_NO_MEMORY));
        memcpy(member->token_hash, stored->token_hash, sizeof member->token_hash);
        member_store_name(member, stored->name);
        member->person = stored->person;
        member->is_muted = stored->is_muted;
        member->is_restored = true;
        member_hold(member, hold_s);
        member_set_queued(member, stored->queue > 0);
    }
    for (size_t i = 0; i < state->seat_count; i++) {
        const stored_seat *stored = &state->seats[i];
        member *member = room_find_member(room, stored->member);
        if (!member || stored->bat >= room_bat_count(room) || room->seats[stored->bat].member) {
            return damaged(refusal, "seats", "do not fit the scene and the members");
        }
        seat_assign(room, stored->bat, member);
    }
    if (state->last_member_id > room->last_member_id) room->last_member_id = state->last_member_id;
    room->host = room_find_member(room, state->host);
    room->paused_by_host = state->paused;
    return true;
}

/// What the room knows of people who need not be in it.
static bool restore_memory(room *room, const room_state *state, refusal *refusal) {
    for (size_t i = 0; i < state->history_count; i++) {
        seat_history history = state->histories[i];
        if (history.bat >= room_bat_count(room))
            return damaged(refusal, "played", "does not fit the scene");
        history.was_played = true;
        room->seats[history.bat].history = history;
    }
    for (size_t i = 0; i < state->sanction_count; i++) {
        if (!ARRAY_PUSH(room->sanctions, state->sanctions[i]))
            return damaged(refusal, "sanctions", carom_status_text(CAROM_NO_MEMORY));
    }
    if (*state->secret) memcpy(room->secret, state->secret, sizeof room->secret);
    room->is_run_by_people = state->is_run_by_people;
    return true;
}

static carom_model *read_scene(const room_checkpoint *checkpoint, refusal *refusal) {
    carom_model *scene = malloc(sizeof *scene);
    json_error error = {.cause = "out of memory"};
    if (scene && scene_parse(checkpoint->scene, checkpoint->scene_size, NULL, scene, &error)) {
        return scene;
    }
    free(scene);
    damaged(refusal, "scene", error.cause);
    return NULL;
}

static room *restore(hub *hub, const room_checkpoint *checkpoint, room_state *state, double hold_s,
                     refusal *refusal) {
    if (hub_find_room(hub, state->settings.name)) {
        damaged(refusal, "room", "is here already");
        return NULL;
    }
    // Restored rooms are asleep only until their players are back, so their size is no reason to
    // end any of them.
    const bool has_space =
        hub->stats.rooms < (size_t)hub->config.limits.rooms || hub_make_space(hub, refusal);
    carom_model *scene = has_space ? read_scene(checkpoint, refusal) : NULL;
    if (!scene) return NULL;
    // Without its script the room still comes back, and its host is told why play cannot go on.
    catalog_attach_script(hub->config.scenes, state->settings.scene_name, scene, &(json_error){0});
    room *room = room_create(hub, &state->settings, scene, scene);
    const carom_status status =
        room ? carom_game_restore(room->game, checkpoint->snapshot, checkpoint->snapshot_size)
             : CAROM_NO_MEMORY;
    if (status == CAROM_OK
            ? restore_members(room, state, hold_s, refusal) && restore_memory(room, state, refusal)
            : damaged(refusal, "snapshot", carom_status_text(status))) {
        room->match = state->match;
        state->match = (match_record){0};
        memcpy(room->recording, state->recording, sizeof room->recording);
        room_open(room);
        room_settle(room);
        return room;
    }
    if (room) room_close(room, ROOM_INTERRUPTED, NULL);
    return NULL;
}

room *hub_restore_room(hub *hub, const room_checkpoint *checkpoint, double hold_s,
                       refusal *refusal) {
    hub_read_clock(hub);
    room_state state;
    refusal->code = ERROR_BAD_MESSAGE;
    const bool read =
        room_state_read(&state, checkpoint->state, checkpoint->state_size, &refusal->why);
    room *room = read ? restore(hub, checkpoint, &state, hold_s, refusal) : NULL;
    room_state_release(&state);
    return room;
}
