#include "protocol/recording/clip.h"

#include <inttypes.h>

#include "protocol/csv/csv.h"
#include "protocol/json/json.h"
#include "protocol/recording/match_scan.h"
#include "protocol/scene/scene.h"

enum { GOALS_MAX = 200, MATCHES_MAX = 200 };

// ---- Describing ---------------------------------------------------------------------------------

static void put_id(buffer *out, const char *lead, const char *id) {
    buffer_puts(out, lead);
    if (*id) {
        json_append_string(out, id);
    } else {
        buffer_puts(out, "null");
    }
}

/// Returns the team of an outcome's first goal, or CAROM_NO_TEAM.
static int scorer(const playback *p, span outcome, buffer *events) {
    carom_match match = {0};
    buffer_clear(events);
    record_read_outcome(outcome, p->scene.team_count, &match, events);
    const carom_game_event *list = (const void *)events->data;
    for (size_t i = 0; i < events->length / sizeof *list; i++) {
        if (list[i].type == CAROM_GAME_GOAL) return list[i].team;
    }
    return CAROM_NO_TEAM;
}

static void put_goals(const playback *p, buffer *out) {
    buffer events = {0};
    span rest = p->records;
    record_keyframe keyframe;
    uint64_t tick = 0;
    int team = CAROM_NO_TEAM, count = 0;
    for (record next; count < GOALS_MAX && record_retake(&rest, &next) == RECORD_READ;) {
        if (next.type == RECORD_KEYFRAME && record_read_keyframe(next.body, &keyframe)) {
            tick = keyframe.tick;
        }
        tick += next.type == RECORD_TICK;
        if (next.type == RECORD_TICK && team != CAROM_NO_TEAM) {
            buffer_printf(out, "%s{\"tick\":%" PRIu64 ",\"team\":", count++ ? "," : "", tick);
            json_append_string(out, p->scene.teams[team].name);
            buffer_puts(out, "}");
        }
        team = next.type == RECORD_OUTCOME ? scorer(p, next.body, &events) : CAROM_NO_TEAM;
    }
    buffer_release(&events);
}

typedef struct match_list {
    buffer *out;
    int count;
} match_list;

static void put_match(void *context, match_status status, span json) {
    (void)status;
    match_list *list = context;
    if (list->count == MATCHES_MAX) return;
    if (list->count++ > 0) buffer_puts(list->out, ",");
    buffer_append(list->out, json.data, json.size);
}

recording_exactness recording_check(playback *p, uint64_t *checked_tick,
                                    bool (*is_late)(void *timer), void *timer) {
    const uint64_t last = p->summary.last_tick;
    if (p->follows) return EXACT_NO;
    if (p->head.physics == CAROM_PHYSICS_REVISION || *checked_tick >= last) return EXACT_YES;
    if (!playback_seek(p, *checked_tick + 1)) return EXACT_NO;
    while (p->tick < last) {
        if (is_late(timer)) return EXACT_UNKNOWN;
        if (playback_step(p) != PLAYBACK_TICK || p->follows) return EXACT_NO;
        if (p->tick > *checked_tick) *checked_tick = p->tick;
    }
    return EXACT_YES;
}

void recording_describe(const playback *p, const recording_notes *notes, buffer *out) {
    static const char *const exactness[] = {"false", "true", "null"};
    buffer_puts(out, "{\"summary\":");
    recording_summary_write(&p->summary, out);
    buffer_printf(out, ",\"physics\":%" PRIu64 ",\"exact\":%s,\"damaged\":%s", p->head.physics,
                  exactness[notes->exactness], p->stop == RECORD_DAMAGED ? "true" : "false");
    put_id(out, ",\"previous\":", p->head.previous);
    put_id(out, ",\"next\":", notes->next);
    buffer_puts(out, ",\"goals\":[");
    put_goals(p, out);
    buffer_puts(out, "],\"matches\":[");
    out->failed |= !recording_scan_matches(p, notes->id, put_match, &(match_list){.out = out});
    buffer_puts(out, "]}");
}

// ---- Clips --------------------------------------------------------------------------------------

/// What a clip's reader has been sent.
typedef struct clip_sync {
    const char *room_json; ///< NULL before the first state.
    uint64_t scene_version;
} clip_sync;

static void put_scene(const playback *p, buffer *out) {
    carom_model scene;
    if (carom_game_describe_model(p->game, &scene) != CAROM_OK) {
        out->failed = true;
        return;
    }
    buffer_puts(out, "{\"type\":\"scene\",\"scene\":");
    scene_append(out, &scene, CAROM_SCENE_COMPACT);
    buffer_puts(out, "},");
    carom_model_release(&scene);
}

static void put_players(const playback *p, buffer *out) {
    room_state room;
    json_error error;
    const bool read = room_state_read(&room, p->room_json.data, p->room_json.size, &error);
    buffer_puts(out, "{\"type\":\"players\",\"players\":[");
    for (size_t i = 0, count = 0; read && i < room.seat_count; i++) {
        const stored_member *holder = room_state_holder(&room, &room.seats[i]);
        if (!holder) continue;
        buffer_printf(out,
                      "%s{\"id\":%" PRId32 ",\"bat\":%" PRId32 ",\"name\":", count++ ? "," : "",
                      holder->id, room.seats[i].bat);
        json_append_string(out, holder->name);
        buffer_puts(out, "}");
    }
    buffer_puts(out, "]},");
    room_state_release(&room);
}

static void put_tick(playback *p, clip_sync *sent, buffer *out) {
    const uint64_t scene_version = carom_game_scene_version(p->game);
    if (sent->room_json) buffer_puts(out, ",");
    if (!sent->room_json || sent->scene_version != scene_version) put_scene(p, out);
    if (sent->room_json != p->room_json.data) put_players(p, out);
    *sent = (clip_sync){p->room_json.data, scene_version};
    playback_write_state(p, out);
}

bool recording_write_clip(playback *p, const clip_request *request, buffer *out) {
    const uint64_t last = p->summary.last_tick;
    const uint64_t from = request->from < last ? request->from : last;
    const uint64_t to = request->to < last ? request->to : last;
    if (!playback_seek(p, from)) return false;

    clip_sync sent = {0};
    uint64_t due = from;
    buffer_puts(out, "{\"messages\":[");
    for (bool is_watching = false;;) {
        // The events on the way to the first state are no part of the clip.
        if (!is_watching && p->tick + 1 >= from) {
            if (!playback_watch(p, STATE_ROUNDED, false)) return false;
            is_watching = true;
        }
        const bool is_late = request->is_late(request->timer);
        if (p->tick >= due || (p->tick >= from && (is_late || p->tick >= to))) {
            put_tick(p, &sent, out);
            due = p->tick + request->every;
            if (p->tick >= to || out->length > request->size_max) break;
        }
        if (is_late) break;
        if (playback_step(p) >= PLAYBACK_END) return false;
    }
    buffer_puts(out, "]}");
    return true;
}

/// Gives columns to `*added` balls, and raises that if it meets more.
static bool write_table(playback *p, const clip_request *request, size_t *added, buffer *out) {
    const uint64_t last = p->summary.last_tick;
    const uint64_t to = request->to < last ? request->to : last;
    const size_t columns = *added;
    uint64_t due = request->from < last ? request->from : last;
    if (!playback_seek(p, due)) return false;
    csv_write_header(&p->scene, out);
    csv_name_extras(&p->scene, columns, out);
    buffer_puts(out, "\n");
    for (;;) {
        if (p->tick >= due || p->tick >= to) {
            const size_t seen = csv_count_added(p->game);
            if (seen > *added) *added = seen;
            csv_write_row(p->game, out);
            csv_write_extras(p->game, columns, out);
            buffer_puts(out, "\n");
            due = p->tick + request->every;
        }
        if (p->tick >= to || out->length > request->size_max || request->is_late(request->timer)) {
            return true;
        }
        if (playback_step(p) >= PLAYBACK_END) return false;
    }
}

// Balls are seldom added, so it is cheaper to write such a table twice than to look ahead in all.
bool recording_write_csv(playback *p, const clip_request *request, buffer *out) {
    size_t added = 0;
    if (!write_table(p, request, &added, out)) return false;
    if (added == 0 || out->length > request->size_max || request->is_late(request->timer))
        return true;
    buffer_clear(out);
    return write_table(p, request, &added, out);
}
