#include "protocol/recording/summary.h"

#include <cjson/cJSON.h>
#include <inttypes.h>
#include <string.h>

#include "protocol/json/json.h"

enum { NESTING_MAX = 8 };

const stored_member *room_state_holder(const room_state *room, const stored_seat *seat) {
    for (size_t i = 0; i < room->member_count; i++) {
        if (room->members[i].id == seat->member) return &room->members[i];
    }
    return NULL;
}

bool recording_summary_note_room(recording_summary *summary, span room) {
    room_state state;
    json_error error;
    const bool read = room_state_read(&state, room.data, room.size, &error);
    if (read) summary->settings = state.settings;
    for (size_t i = 0; read && i < state.seat_count; i++) {
        const stored_seat *seat = &state.seats[i];
        if (seat->bat >= SUMMARY_PLAYERS_MAX) continue;
        const stored_member *holder = room_state_holder(&state, seat);
        if (holder) memcpy(summary->players[seat->bat], holder->name, NAME_SIZE);
    }
    room_state_release(&state);
    return read;
}

static void put_text(buffer *out, const char *lead, const char *text) {
    buffer_puts(out, lead);
    json_append_string(out, text);
}

void recording_summary_write_room(const recording_summary *summary, buffer *out) {
    const carom_model *scene = summary->scene;
    put_text(out, "\"room\":", summary->settings.name);
    put_text(out, ",\"scene\":", summary->settings.scene_name);
    put_text(out, ",\"title\":", *scene->title ? scene->title : summary->settings.scene_name);
    buffer_puts(out, ",\"tick_rate\":");
    json_append_number(out, model_real_tick_rate(scene));
}

void recording_summary_write(const recording_summary *summary, buffer *out) {
    const carom_model *scene = summary->scene;
    buffer_puts(out, "{");
    recording_summary_write_room(summary, out);
    buffer_printf(out,
                  ",\"started_ms\":%" PRIu64 ",\"first_tick\":%" PRIu64 ",\"last_tick\":%" PRIu64,
                  summary->started_ms, summary->first_tick, summary->last_tick);

    buffer_puts(out, ",\"players\":[");
    for (size_t bat = 0, count = 0; bat < SUMMARY_PLAYERS_MAX; bat++) {
        if (*summary->players[bat]) put_text(out, count++ ? "," : "", summary->players[bat]);
    }
    buffer_puts(out, "],\"score\":{");
    for (size_t team = 0; team < scene->team_count; team++) {
        put_text(out, team ? "," : "", scene->teams[team].name);
        buffer_printf(out, ":%" PRId32, summary->match.score[team]);
    }
    buffer_puts(out, "}}");
}

bool recording_summary_is_sound(span json) {
    json_error error;
    cJSON *tree = json_parse(json.data, json.size, JSON_STRICT, NESTING_MAX, &error);
    const bool is_object = cJSON_IsObject(tree);
    cJSON_Delete(tree);
    return is_object;
}
