#include "protocol/recording/playback.h"

#include <inttypes.h>
#include <stdio.h>

#include "protocol/scene/scene.h"

static bool fail(playback *p, const char *cause) {
    snprintf(p->problem, sizeof p->problem, "%s", cause);
    return false;
}

static bool fail_at_tick(playback *p, const char *cause) {
    snprintf(p->problem, sizeof p->problem, "tick %" PRIu64 ": %s", p->tick, cause);
    return false;
}

static bool refuse_file(playback *p, record_status status) {
    static const char *const causes[] = {
        [RECORD_CUT] = "it is cut off before its first tick",
        [RECORD_DAMAGED] = "it is damaged before its first tick",
        [RECORD_FOREIGN] = "it is not a Carom recording",
        [RECORD_TOO_NEW] = "its format needs a newer Carom",
    };
    p->stop = status == RECORD_NONE ? RECORD_CUT : status;
    return fail(p, causes[p->stop]);
}

// ---- Checking -----------------------------------------------------------------------------------
// Every record is checked once, on opening. Playing then meets only those that are well formed.

/// Takes the next record of a type that this release knows, which must be `type`.
static record_status expect(span *rest, record_type type, span *body) {
    record next = {.type = RECORD_OPTIONAL};
    record_status status = RECORD_READ;
    while (status == RECORD_READ && next.type >= RECORD_OPTIONAL) status = record_take(rest, &next);
    *body = next.body;
    return status == RECORD_READ && next.type != type ? RECORD_DAMAGED : status;
}

static bool check_stored_keyframe(playback *p, span body) {
    record_keyframe keyframe;
    uint64_t *last = &p->summary.last_tick;
    if (!record_read_keyframe(body, &keyframe)) return false;
    if (keyframe.is_break ? keyframe.tick < *last : keyframe.tick != *last) return false;
    *last = keyframe.tick;
    return true;
}

static bool check_stored_tick(playback *p, span body) {
    uint16_t hash = 0;
    span targets;
    if (!record_read_tick(body, &hash, &targets)) return false;
    for (game_input target; targets.size > 0;) {
        if (!record_take_target(&targets, &target)) return false;
    }
    p->summary.last_tick++;
    return true;
}

static bool check_stored_record(playback *p, record next) {
    game_input input;
    input_payload payload;
    switch (next.type) {
    case RECORD_ROOM:
        return recording_summary_note_room(&p->summary, next.body);
    case RECORD_KEYFRAME:
        return check_stored_keyframe(p, next.body);
    case RECORD_INPUT:
        return record_read_input(next.body, &input, &payload);
    case RECORD_OUTCOME:
        buffer_clear(&p->events);
        return record_read_outcome(next.body, p->scene.team_count, &p->summary.match, &p->events);
    case RECORD_TICK:
        return check_stored_tick(p, next.body);
    case RECORD_END:
        return p->has_end = record_read_end(next.body, &p->end);
    default:
        return next.type >= RECORD_OPTIONAL;
    }
}

static void check_records(playback *p, span file) {
    span rest = p->records;
    record next;
    while (!p->has_end && (p->stop = record_take(&rest, &next)) == RECORD_READ) {
        if (!check_stored_record(p, next)) {
            p->stop = record_is_too_new(next) ? RECORD_TOO_NEW : RECORD_DAMAGED;
            break;
        }
        p->sound_size = file.size - rest.size;
    }
    if (p->has_end) p->stop = rest.size == 0 ? RECORD_NONE : RECORD_DAMAGED;
    p->records.size -= file.size - p->sound_size;
}

// ---- Playing ------------------------------------------------------------------------------------

static bool load(playback *p, const record_keyframe *keyframe) {
    p->tick = keyframe->tick;
    carom_status status =
        carom_game_restore(p->game, keyframe->snapshot.data, keyframe->snapshot.size);
    if (status == CAROM_OK && carom_world_tick(carom_game_world(p->game)) != p->tick) {
        status = CAROM_BAD_SNAPSHOT;
    }
    p->match = carom_game_match(p->game);
    return status == CAROM_OK || fail_at_tick(p, carom_status_text(status));
}

/// A refused input shows in the next hash, so only a lack of memory is a failure here.
static bool apply(playback *p, const game_input *input) {
    const carom_status status = carom_game_input(p->game, input);
    return status != CAROM_NO_MEMORY || fail_at_tick(p, carom_status_text(status));
}

/// Handles a record that comes between two ticks.
static bool take_in(playback *p, record next) {
    if (next.type == RECORD_ROOM) p->room_json = next.body;
    if (next.type == RECORD_OUTCOME) {
        record_read_outcome(next.body, p->scene.team_count, &p->match, &p->events);
        return !p->events.failed || fail_at_tick(p, carom_status_text(CAROM_NO_MEMORY));
    }
    if (next.type != RECORD_INPUT) return true;
    game_input input;
    input_payload payload;
    record_read_input(next.body, &input, &payload);
    if (input.type == CAROM_INPUT_RESTART || input.type == CAROM_INPUT_RESET) {
        p->was_reset = true;
        if (p->stream) state_stream_note_reset(p->stream, p->tick);
    }
    return apply(p, &input);
}

/// Another solver may score where this one did not, and the record is what counts.
static void keep_recorded_match(playback *p) {
    const carom_match own = carom_game_match(p->game);
    p->match.clock_s = own.clock_s;
    p->match.countdown_s = own.countdown_s;
    for (carom_id team = 0; team < (carom_id)p->scene.team_count; team++) {
        const game_input score = {CAROM_INPUT_SCORE, team, .score = p->match.score[team]};
        if (own.score[team] != score.score) carom_game_input(p->game, &score);
    }
}

/// Another revision plays most matches to the same bits, but is not at fault where it does not.
static playback_result differ(playback *p) {
    p->follows = true;
    if (p->head.physics != CAROM_PHYSICS_REVISION) return PLAYBACK_TICK;
    fail_at_tick(p, "the hash differs from the recorded one");
    return PLAYBACK_DIFFERS;
}

/// Takes the keyframe that the tick just played has, if it has one.
static bool take_own_keyframe(playback *p, record_keyframe *keyframe) {
    span rest = p->rest;
    record next;
    const bool found = record_retake(&rest, &next) == RECORD_READ && next.type == RECORD_KEYFRAME &&
                       record_read_keyframe(next.body, keyframe) && !keyframe->is_break;
    if (found) p->rest = rest;
    return found;
}

static playback_result check_tick(playback *p, uint16_t short_hash) {
    record_keyframe keyframe;
    const bool has_keyframe = take_own_keyframe(p, &keyframe);
    playback_result result = PLAYBACK_TICK;
    if (!p->follows) {
        const uint64_t hash = carom_game_hash(p->game);
        if (record_short_hash(hash) == short_hash && (!has_keyframe || hash == keyframe.hash)) {
            return PLAYBACK_TICK;
        }
        result = differ(p);
    }
    keep_recorded_match(p);
    return !has_keyframe || load(p, &keyframe) ? result : PLAYBACK_FAILED;
}

static playback_result play_tick(playback *p, span body) {
    uint16_t short_hash = 0;
    span targets;
    record_read_tick(body, &short_hash, &targets);
    for (game_input target; record_take_target(&targets, &target);) apply(p, &target);

    p->tick++;
    carom_report report;
    const carom_status status = carom_game_step(p->game, p->scratch, p->hits, &report);
    if (status != CAROM_OK) {
        fail_at_tick(p, carom_status_text(status));
        return PLAYBACK_FAILED;
    }
    report.events = (const carom_game_event *)(const void *)p->events.data;
    report.event_count = p->events.length / sizeof *report.events;
    if (p->stream) state_stream_note_step(p->stream, p->game, &report);
    return check_tick(p, short_hash);
}

playback_result playback_step(playback *p) {
    buffer_clear(&p->events);
    for (record next; record_retake(&p->rest, &next) == RECORD_READ;) {
        if (next.type == RECORD_TICK) return play_tick(p, next.body);
        if (next.type != RECORD_KEYFRAME) {
            if (!take_in(p, next)) return PLAYBACK_FAILED;
            continue;
        }
        record_keyframe keyframe;
        record_read_keyframe(next.body, &keyframe);
        const bool moves_on = keyframe.tick > p->tick;
        buffer_clear(&p->events); // A crash may have parted an outcome from its tick.
        if (!load(p, &keyframe)) return PLAYBACK_FAILED;
        if (moves_on) return PLAYBACK_TICK;
    }
    return PLAYBACK_END;
}

// ---- Seeking ------------------------------------------------------------------------------------

/// A room's first players take their bats before any client sees it, so that belongs to tick 0.
static bool take_opening_inputs(playback *p) {
    span rest = p->rest;
    for (record next; record_retake(&rest, &next) == RECORD_READ; p->rest = rest) {
        if (next.type != RECORD_INPUT && next.type != RECORD_ROOM) break;
        if (!take_in(p, next)) return false;
    }
    p->match = carom_game_match(p->game);
    return true;
}

typedef struct place {
    record_keyframe keyframe;
    span rest, room_json;
} place;

static bool find_keyframe(const playback *p, uint64_t before, place *found) {
    place at = {.rest = p->records, .room_json = p->first_room_json};
    bool has_one = false;
    for (record next; record_retake(&at.rest, &next) == RECORD_READ;) {
        if (next.type == RECORD_ROOM) at.room_json = next.body;
        if (next.type != RECORD_KEYFRAME) continue;
        record_read_keyframe(next.body, &at.keyframe);
        if (has_one && at.keyframe.tick >= before) break;
        *found = at;
        has_one = true;
    }
    return has_one;
}

static bool go_to(playback *p, const place *at) {
    p->rest = at->rest;
    p->room_json = at->room_json;
    p->was_reset = false;
    return load(p, &at->keyframe) && (p->tick > 0 || take_opening_inputs(p));
}

bool playback_seek(playback *p, uint64_t tick) {
    place at;
    if (!find_keyframe(p, tick, &at)) return fail(p, "it has no keyframe");
    const bool is_on_the_way = at.rest.data <= p->rest.data && p->tick < tick;
    return is_on_the_way || go_to(p, &at);
}

bool playback_finish(playback *p) {
    if (!playback_seek(p, UINT64_MAX)) return false;
    playback_result result = PLAYBACK_TICK;
    while (result == PLAYBACK_TICK || result == PLAYBACK_DIFFERS) result = playback_step(p);
    return result == PLAYBACK_END;
}

// ---- Opening and watching -----------------------------------------------------------------------

/// The checks on where things start are left out, since they may have grown stricter.
static bool read_scene(playback *p) {
    json_error error;
    struct cJSON *tree =
        json_parse(p->scene_json.data, p->scene_json.size, JSON_STRICT, SCENE_DEPTH_MAX, &error);
    const bool read = tree && scene_from_running_game(tree, &p->scene, &error);
    json_release(tree);
    if (!read) snprintf(p->problem, sizeof p->problem, "its scene is refused: %s", error.cause);
    return read;
}

static record_status read_start(playback *p, span file, place *first) {
    span keyframe = {0};
    record_status status = record_take_head(&file, &p->head);
    if (status == RECORD_READ) status = expect(&file, RECORD_SCENE, &p->scene_json);
    if (status == RECORD_READ) status = expect(&file, RECORD_ROOM, &p->first_room_json);
    p->records = file;
    if (status == RECORD_READ) status = expect(&file, RECORD_KEYFRAME, &keyframe);
    if (status != RECORD_READ) return status;
    const bool is_sound = record_read_keyframe(keyframe, &first->keyframe) &&
                          recording_summary_note_room(&p->summary, p->first_room_json);
    return is_sound ? RECORD_READ : RECORD_DAMAGED;
}

bool playback_open(playback *p, span file) {
    *p = (playback){.scene = carom_model_defaults(), .stop = RECORD_DAMAGED};
    place first;
    const record_status start = read_start(p, file, &first);
    if (start != RECORD_READ) return refuse_file(p, start);
    if (!read_scene(p)) return false;

    p->scratch = carom_scratch_create();
    const carom_status status =
        p->scratch ? carom_game_from_model(&p->scene, &p->game) : CAROM_NO_MEMORY;
    if (status != CAROM_OK) return fail(p, carom_status_text(status));
    if (!load(p, &first.keyframe)) return false;
    p->summary.scene = &p->scene;
    p->summary.started_ms = p->head.started_ms;
    p->summary.first_tick = p->summary.last_tick = p->tick;
    p->summary.match = p->match;
    check_records(p, file);
    return find_keyframe(p, 0, &first) && go_to(p, &first);
}

void playback_close(playback *p) {
    state_stream_destroy(p->stream);
    carom_game_destroy(p->game);
    carom_scratch_destroy(p->scratch);
    carom_model_release(&p->scene);
    buffer_release(&p->events);
    *p = (playback){0};
}

bool playback_watch(playback *p, state_format format, bool hits) {
    state_stream_destroy(p->stream);
    p->stream = state_stream_create(&p->scene, format, hits);
    p->hits = hits;
    if (!p->stream) return fail(p, carom_status_text(CAROM_NO_MEMORY));
    if (format == STATE_EXACT) state_stream_keep_all_events(p->stream);
    if (p->tick == 0 && p->was_reset) state_stream_note_reset(p->stream, 0);
    return true;
}

void playback_write_state(playback *p, buffer *out) {
    state_stream_show_match(p->stream, p->follows ? &p->match : NULL);
    state_stream_next(p->stream, p->game, NULL, out);
}
