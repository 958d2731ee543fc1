#include "protocol/recording/match_scan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *const match_status_names[] = {"finished", "abandoned", "unfinished", "free", NULL};

typedef struct scan {
    const playback *file;
    const char *id;
    match_visitor *visit;
    void *context;

    carom_game *game; ///< It takes the inputs, but is never stepped.
    room_state room;
    match_view view;
    carom_match recorded; ///< As of the last outcome, which holds for each tick until the next.
    match_record match;
    uint64_t clock_ms, clock_tick; ///< The last time of day that the file gave.
    double started_ms;             ///< Of the match.
    buffer events, json;
    bool failed;
} scan;

static const char *holder_of(const void *subject, carom_id bat, int32_t *id) {
    const room_state *room = subject;
    for (size_t i = 0; i < room->seat_count; i++) {
        const stored_member *holder =
            room->seats[i].bat == bat ? room_state_holder(room, &room->seats[i]) : NULL;
        if (!holder) continue;
        *id = holder->id;
        return holder->name;
    }
    return NULL;
}

// ---- Matches ------------------------------------------------------------------------------------

static void date_match(scan *s) {
    const double ticks = (double)s->match.first_tick - (double)s->clock_tick;
    s->started_ms =
        round((double)s->clock_ms + 1000 * ticks / model_real_tick_rate(&s->file->scene));
}

static void report(scan *s, match_status status) {
    buffer *out = &s->json;
    snprintf(s->match.recording, sizeof s->match.recording, "%s", s->id);
    buffer_clear(out);
    buffer_printf(out, "{\"status\":\"%s\",", match_status_names[status]);
    recording_summary_write_room(&s->file->summary, out);
    buffer_puts(out, ",\"started_ms\":");
    json_append_number(out, s->started_ms);
    buffer_puts(out, ",");
    match_write_facts(&s->match, &s->file->scene, out);
    buffer_puts(out, "}");
    s->failed |= out->failed;
    if (s->visit && !out->failed) s->visit(s->context, status, span_of(out));
}

static void break_off(scan *s, match_status status) {
    if (s->match.stage == MATCH_PLAYING) {
        match_note_end(&s->match, &s->view);
        report(s, scene_is_contest(&s->file->scene) ? status : STATUS_FREE);
    }
    match_clear(&s->match);
}

static void follow(scan *s, bool has_stepped) {
    const match_stage was = s->match.stage;
    s->view.has_stepped = has_stepped;
    if (!match_follow(&s->match, &s->view)) return;
    if (was == MATCH_NONE || was == MATCH_FINISHED) date_match(s);
    if (s->match.stage == MATCH_FINISHED) report(s, STATUS_FINISHED);
}

// ---- Records ------------------------------------------------------------------------------------

/// It was well formed when the file was opened.
static void take_room(scan *s, span json) {
    json_error error;
    room_state_release(&s->room);
    s->failed |= !room_state_read(&s->room, json.data, json.size, &error);
    s->view.seating_version++;
}

/// Before a break, the match may have begun in another file, or in ticks that went unrecorded.
static void take_break(scan *s, const record_keyframe *keyframe, bool is_first) {
    match_record *stored = &s->room.match;
    if (stored->stage != MATCH_NONE && (is_first || stored->first_tick != s->match.first_tick)) {
        break_off(s, STATUS_ABANDONED);
        s->match = *stored;
        *stored = (match_record){0};
        if (s->match.stage == MATCH_FINISHED && !is_first) s->match.stage = MATCH_PLAYING;
        date_match(s);
    }
    s->view.tick = keyframe->tick;
    s->view.seating_version++;
    if (carom_game_restore(s->game, keyframe->snapshot.data, keyframe->snapshot.size) != CAROM_OK) {
        return;
    }
    s->view.now = s->recorded = carom_game_match(s->game);
    if (is_first && s->view.now.phase == CAROM_PHASE_OVER) {
        // The file before this one has it.
        match_follow(&s->match, &s->view);
    } else if (s->view.now.phase == CAROM_PHASE_OVER ||
               (keyframe->tick > 0 && !*s->room.recording)) {
        // It ended in a gap; or the file is of the first release, which stored no match.
        follow(s, false);
    }
}

/// The game is given the recorded score, and then says what the input does to the match.
static void take_input(scan *s, span body) {
    game_input input;
    input_payload payload;
    record_read_input(body, &input, &payload);
    if (input.type == CAROM_INPUT_TARGET || input.type == CAROM_INPUT_CONTROLS) return;
    const bool restarts = input.type == CAROM_INPUT_RESTART || input.type == CAROM_INPUT_RESET;
    if (restarts && (scene_is_contest(&s->file->scene) || s->match.stage == MATCH_FINISHED)) {
        break_off(s, STATUS_ABANDONED);
    }
    for (carom_id team = 0; team < (carom_id)s->file->scene.team_count; team++) {
        carom_game_input(s->game,
                         &(game_input){CAROM_INPUT_SCORE, team, .score = s->view.now.score[team]});
    }
    carom_game_input(s->game, &input);
    s->view.seating_version += input.type == CAROM_INPUT_PRESENT;
    s->view.now = carom_game_match(s->game);
    if (s->view.now.phase == CAROM_PHASE_OVER) follow(s, false);
}

static void take_record(scan *s, record next, bool is_first) {
    record_keyframe keyframe;
    switch (next.type) {
    case RECORD_ROOM:
        take_room(s, next.body);
        break;
    case RECORD_KEYFRAME:
        record_read_keyframe(next.body, &keyframe);
        if (keyframe.is_break || is_first) take_break(s, &keyframe, is_first);
        break;
    case RECORD_INPUT:
        take_input(s, next.body);
        break;
    case RECORD_OUTCOME:
        buffer_clear(&s->events);
        record_read_outcome(next.body, s->file->scene.team_count, &s->recorded, &s->events);
        break;
    case RECORD_TICK:
        s->view.tick++;
        s->view.now = s->recorded;
        follow(s, true);
        break;
    case RECORD_CLOCK:
        if (record_read_clock(next.body, &s->clock_ms)) s->clock_tick = s->view.tick;
        if (s->match.first_tick == s->view.tick) date_match(s);
        break;
    default:
        break;
    }
}

static void take_records(scan *s) {
    const playback *p = s->file;
    s->clock_ms = p->head.started_ms;
    s->clock_tick = p->summary.first_tick;
    s->failed = carom_game_from_model(&p->scene, &s->game) != CAROM_OK;
    if (s->failed) return;
    s->view = (match_view){.game = s->game, .room = &s->room, .holder = holder_of};
    take_room(s, p->first_room_json);
    span rest = p->records;
    bool is_first = true;
    for (record next; record_retake(&rest, &next) == RECORD_READ;) {
        take_record(s, next, is_first);
        is_first &= next.type != RECORD_KEYFRAME;
    }
}

static bool finish(scan *s) {
    room_state_release(&s->room);
    carom_game_destroy(s->game);
    buffer_release(&s->events);
    buffer_release(&s->json);
    return !s->failed;
}

bool recording_scan_matches(const playback *p, const char *id, match_visitor *visit,
                            void *context) {
    scan s = {.file = p, .id = id, .visit = visit, .context = context};
    take_records(&s);
    const bool has_closed = p->has_end && p->end.fate == RECORDING_FINISHED;
    break_off(&s, has_closed ? STATUS_ABANDONED : STATUS_UNFINISHED);
    return finish(&s);
}

bool recording_last_match(const playback *p, const char *id, match_record *match) {
    scan s = {.file = p, .id = id};
    take_records(&s);
    *match = s.match;
    return finish(&s);
}
