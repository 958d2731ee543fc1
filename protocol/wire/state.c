#include "protocol/wire/state.h"

#include <stdlib.h>

#include "core/world/observed.h"
#include "protocol/json/decimal.h"
#include "protocol/json/json.h"
#include "protocol/wire/calls.h"
#include "protocol/wire/changes.h"

// The places of normals, of radians and of seconds in a rounded state.
enum { NORMAL_PLACES = 5, ANGLE_PLACES = 4, CLOCK_PLACES = 3 };

// After a burst of events, a stream gives back the memory past this many bytes.
enum { EVENTS_KEPT_BYTES = 1 << 16 };

const char *const state_phase_names[] = {
    [CAROM_PHASE_WAITING] = "waiting",
    [CAROM_PHASE_COUNTDOWN] = "countdown",
    [CAROM_PHASE_PLAYING] = "playing",
    [CAROM_PHASE_OVER] = "over",
    NULL,
};

struct state_stream {
    const carom_model *scene;
    state_format format;
    bool hits;
    decimal_grid length, normal, angle, clock;
    changes paths;
    const carom_match *shown_match;

    buffer team_names; ///< As JSON strings, one after another.
    uint16_t team_name_starts[CAROM_TEAMS_MAX + 1];

    buffer events; ///< As JSON, each after a comma.
    size_t hit_count, crossing_count, other_count, events_max;
    int64_t events_dropped;
    impact_records impacts; ///< While a step is noted exactly: those whose hits are yet to come.
};

state_stream *state_stream_create(const carom_model *scene, state_format format, bool hits) {
    state_stream *stream = malloc(sizeof *stream);
    if (!stream) return NULL;
    const bool exact = format == STATE_EXACT;
    const int places = decimal_quantum_places(fmax(scene->world.size.x, scene->world.size.y));
    *stream = (state_stream){
        .scene = scene,
        .format = format,
        .hits = hits,
        .length = exact ? decimal_grid_exact() : decimal_grid_of(places),
        .normal = exact ? decimal_grid_exact() : decimal_grid_of(NORMAL_PLACES),
        .angle = exact ? decimal_grid_exact() : decimal_grid_of(ANGLE_PLACES),
        .clock = exact ? decimal_grid_exact() : decimal_grid_of(CLOCK_PLACES),
        .paths = changes_create(&scene->world),
        .events_max = STATE_EVENTS_MAX,
    };
    for (size_t i = 0; i < scene->team_count; i++) {
        json_append_string(&stream->team_names, scene->teams[i].name);
        stream->team_name_starts[i + 1] = (uint16_t)stream->team_names.length;
    }
    if (!stream->team_names.failed) return stream;
    state_stream_destroy(stream);
    return NULL;
}

void state_stream_destroy(state_stream *stream) {
    if (!stream) return;
    changes_release(&stream->paths);
    buffer_release(&stream->team_names);
    buffer_release(&stream->events);
    free(stream);
}

void state_stream_keep_all_events(state_stream *stream) {
    stream->events_max = SIZE_MAX;
}

void state_stream_show_match(state_stream *stream, const carom_match *match) {
    stream->shown_match = match;
}

// ---- Members ------------------------------------------------------------------------------------
// Each takes the text that leads up to its value, so that a key costs one short copy.

static inline void put_integer(buffer *out, const char *lead, int64_t value) {
    decimal_put_text(out, lead);
    decimal_put_integer(out, value);
}

static inline void put_number(buffer *out, const char *lead, decimal_grid grid, double value) {
    decimal_put_text(out, lead);
    decimal_put(out, grid, value);
}

static void put_pair(buffer *out, const char *lead, decimal_grid grid, carom_vec2 pair) {
    decimal_put_text(out, lead);
    put_number(out, "[", grid, pair.x);
    put_number(out, ",", grid, pair.y);
    decimal_put_text(out, "]");
}

static void put_team(const state_stream *stream, buffer *out, const char *lead, int team) {
    decimal_put_text(out, lead);
    if (team == CAROM_NO_TEAM) {
        decimal_put_text(out, "null");
        return;
    }
    const uint16_t *start = &stream->team_name_starts[team];
    buffer_append(out, stream->team_names.data + start[0], start[1] - start[0]);
}

// ---- Events -------------------------------------------------------------------------------------

/// Returns false if there is no room for another event of the kind that `count` counts.
static bool open_event(state_stream *stream, size_t *count, const char *type, uint64_t tick) {
    if (*count == stream->events_max) {
        stream->events_dropped++;
        return false;
    }
    ++*count;
    decimal_put_text(&stream->events, ",{\"type\":\"");
    decimal_put_text(&stream->events, type);
    put_integer(&stream->events, "\",\"tick\":", (int64_t)tick);
    return true;
}

static void put_motions(buffer *out, const char *lead, const body_motion *motions, size_t count) {
    decimal_put_text(out, lead);
    for (size_t i = 0; i < count; i++) {
        put_number(out, i == 0 ? "[[" : "],[", decimal_grid_exact(), motions[i].velocity.x);
        put_number(out, ",", decimal_grid_exact(), motions[i].velocity.y);
        put_number(out, ",", decimal_grid_exact(), motions[i].spin);
    }
    decimal_put_text(out, "]]");
}

static void put_impact(state_stream *stream, const carom_event *hit) {
    for (impact_records *left = &stream->impacts; left->count > 0;) {
        const impact_record *record = left->items++;
        left->count--;
        if (record->time != hit->time || record->impulse != hit->impulse) continue;
        const size_t balls = hit->with == CAROM_BALL ? 2 : 1;
        put_number(&stream->events, ",\"time\":", decimal_grid_exact(), hit->time);
        put_motions(&stream->events, ",\"before\":", record->before, balls);
        put_motions(&stream->events, ",\"after\":", record->after, balls);
        return;
    }
}

static void note_hit(state_stream *stream, uint64_t tick, const carom_event *hit) {
    static const char *const with[] = {
        [CAROM_BALL] = ",\"with\":\"ball\"",
        [CAROM_BAT] = ",\"with\":\"bat\"",
        [CAROM_WALL] = ",\"with\":\"wall\"",
        [CAROM_FLIPPER] = ",\"with\":\"flipper\"",
    };
    const bool bump = hit->type == CAROM_EVENT_BUMP;
    if (!open_event(stream, &stream->hit_count, bump ? "bump" : "hit", tick)) return;
    buffer *out = &stream->events;
    put_integer(out, bump ? ",\"bat\":" : ",\"ball\":", hit->ball);
    decimal_put_text(out, with[hit->with]);
    put_integer(out, ",\"other\":", hit->other);
    // No grid suits an impulse, since masses may be in any unit.
    put_number(out, ",\"impulse\":", decimal_grid_exact(), hit->impulse);
    put_pair(out, ",\"point\":", stream->length, hit->point);
    put_pair(out, ",\"normal\":", stream->normal, hit->normal);
    if (!bump) put_impact(stream, hit);
    decimal_put_text(out, "}");
}

static void note_crossing(state_stream *stream, uint64_t tick, const carom_event *event) {
    const char *type = event->type == CAROM_EVENT_ENTER ? "enter" : "leave";
    if (!open_event(stream, &stream->crossing_count, type, tick)) return;
    buffer *out = &stream->events;
    put_integer(out, ",\"ball\":", event->ball);
    put_integer(out, ",\"zone\":", event->other);
    const char *name = stream->scene->zones[event->other].name;
    if (*name) {
        decimal_put_text(out, ",\"name\":");
        json_append_string(out, name);
    }
    decimal_put_text(out, "}");
}

static void note_kick(state_stream *stream, uint64_t tick, const carom_event *kick) {
    if (!open_event(stream, &stream->other_count, "kick", tick)) return;
    put_integer(&stream->events, ",\"ball\":", kick->ball);
    put_integer(&stream->events, ",\"bat\":", kick->other);
    decimal_put_text(&stream->events, "}");
}

static void note_game_event(state_stream *stream, uint64_t tick, const carom_game_event *event) {
    static const struct {
        const char *type, *other;
    } names[] = {
        [CAROM_GAME_GOAL] = {"goal", ",\"goal\":"},
        [CAROM_GAME_POCKET] = {"pocket", ",\"pocket\":"},
        [CAROM_GAME_BRICK] = {"brick", ",\"brick\":"},
        [CAROM_GAME_SERVE] = {"serve", NULL},
        [CAROM_GAME_FREED] = {"freed", NULL},
        [CAROM_GAME_LIFE] = {"life", NULL},
        [CAROM_GAME_OVER] = {"over", NULL},
    };
    if (!open_event(stream, &stream->other_count, names[event->type].type, tick)) return;
    buffer *out = &stream->events;
    if (event->team != CAROM_NO_TEAM) put_team(stream, out, ",\"team\":", event->team);
    if (event->ball >= 0) put_integer(out, ",\"ball\":", event->ball);
    if (names[event->type].other) put_integer(out, names[event->type].other, event->other);
    decimal_put_text(out, "}");
}

void state_stream_note(state_stream *stream, uint64_t tick, const carom_report *report) {
    for (size_t i = 0; i < report->world.count; i++) {
        const carom_event *event = &report->world.items[i];
        if (event->type == CAROM_EVENT_HIT || event->type == CAROM_EVENT_BUMP) {
            if (stream->hits) note_hit(stream, tick, event);
        } else if (event->type == CAROM_EVENT_ENTER || event->type == CAROM_EVENT_LEAVE) {
            note_crossing(stream, tick, event);
        } else if (event->type == CAROM_EVENT_KICK) {
            note_kick(stream, tick, event);
        }
    }
    for (size_t i = 0; i < report->event_count; i++) {
        note_game_event(stream, tick, &report->events[i]);
    }
}

static void note_signals(state_stream *stream, uint64_t tick, const game_signal *signals,
                         size_t count) {
    for (const game_signal *signal = signals; count > 0; signal++, count--) {
        if (!open_event(stream, &stream->other_count, signal_names[signal->type], tick)) continue;
        signal_write(signal, stream->scene, stream->length, &stream->events);
        decimal_put_text(&stream->events, "}");
    }
}

void state_stream_note_step(state_stream *stream, const carom_game *game,
                            const carom_report *report) {
    const uint64_t tick = carom_world_tick(carom_game_world(game));
    const game_calls *calls = carom_game_calls(game);
    // A shot comes before its hits, and the end of one after its pockets.
    const size_t early = calls->early;
    note_signals(stream, tick, calls->signals.items, early);
    if (stream->format == STATE_EXACT) stream->impacts = carom_game_impacts(game);
    state_stream_note(stream, tick, report);
    stream->impacts.count = 0;
    if (calls->reported > early) {
        note_signals(stream, tick, calls->signals.items + early, calls->reported - early);
    }
}

void state_stream_note_reset(state_stream *stream, uint64_t tick) {
    // A client may be waiting for this one, so it is never dropped.
    size_t apart = 0;
    open_event(stream, &apart, "reset", tick);
    decimal_put_text(&stream->events, "}");
}

void state_stream_skip(state_stream *stream) {
    if (stream->events.capacity > EVENTS_KEPT_BYTES) buffer_release(&stream->events);
    buffer_clear(&stream->events);
    stream->hit_count = stream->crossing_count = stream->other_count = 0;
    stream->events_dropped = 0;
}

void state_stream_take_events(state_stream *stream, buffer *out) {
    const buffer *events = &stream->events;
    out->failed |= events->failed;
    if (events->length > 0) {
        buffer_puts(out, "[");
        buffer_append(out, events->data + 1, events->length - 1);
        buffer_puts(out, "]");
    }
    state_stream_skip(stream);
}

static void take_events(state_stream *stream, buffer *out) {
    const int64_t dropped = stream->events_dropped;
    if (stream->events.length > 0) decimal_put_text(out, ",\"events\":");
    state_stream_take_events(stream, out);
    if (dropped > 0) put_integer(out, ",\"events_dropped\":", dropped);
}

// ---- States -------------------------------------------------------------------------------------

static void open_body(buffer *out, decimal_grid grid, carom_id id, carom_vec2 position,
                      carom_vec2 velocity) {
    decimal_put_comma(out);
    put_integer(out, "{\"id\":", id);
    put_number(out, ",\"x\":", grid, position.x);
    put_number(out, ",\"y\":", grid, position.y);
    put_number(out, ",\"vx\":", grid, velocity.x);
    put_number(out, ",\"vy\":", grid, velocity.y);
}

static void put_rotation(const state_stream *stream, const carom_world *world, size_t index,
                         buffer *out) {
    const ball_turning turning = carom_world_turning_at(world, index);
    if (turning == TURNS_NEVER) return;
    const carom_rotation rotation = carom_world_rotation_at(world, index);
    put_number(out, ",\"spin\":", stream->angle, rotation.spin);
    put_number(out, ",\"angle\":", stream->angle, rotation.angle);
    if (turning == TURNS_AS_SPHERE) put_pair(out, ",\"roll\":", stream->length, rotation.roll);
}

static void put_balls(const state_stream *stream, const carom_world *world, buffer *out) {
    const bool may_turn = carom_world_may_turn(world);
    decimal_put_text(out, ",\"balls\":[");
    for (size_t i = 0, count = carom_world_ball_count(world); i < count; i++) {
        const carom_ball ball = carom_world_ball_at(world, i);
        if (ball.presence == CAROM_OUT) continue;
        open_body(out, stream->length, ball.id, ball.position, ball.velocity);
        if (may_turn) put_rotation(stream, world, i, out);
        if (ball.colliding) decimal_put_text(out, ",\"colliding\":true");
        if (ball.handled) decimal_put_text(out, ",\"handled\":true");
        if (ball.presence == CAROM_HELD) decimal_put_text(out, ",\"held\":true");
        decimal_put_text(out, "}");
    }
    decimal_put_text(out, "]");
}

/// Clients predict with these. A pointer's target is left out, since it gets there at once.
static void put_held_controls(const state_stream *stream, const observed_bat *bat, buffer *out) {
    const carom_model *scene = stream->scene;
    if (scene->bats[bat->id].body.control == CAROM_BAT_RUN) {
        if (bat->has_target) put_pair(out, ",\"target\":", stream->length, bat->target);
        if (!bat->has_target) put_pair(out, ",\"move\":", stream->normal, bat->move);
        if (bat->armed) decimal_put_text(out, ",\"armed\":true");
    }
    if (bat->buttons == 0) return;
    decimal_put_text(out, ",\"buttons\":[");
    for (size_t bit = 0; bit < scene->button_count; bit++) {
        if (!(bat->buttons >> bit & 1)) continue;
        decimal_put_comma(out);
        json_append_string(out, scene->buttons[bit].name);
    }
    decimal_put_text(out, "]");
}

static void put_bats(const state_stream *stream, const carom_world *world, const int64_t *acks,
                     buffer *out) {
    decimal_put_text(out, ",\"bats\":[");
    for (size_t i = 0, count = carom_world_bat_count(world); i < count; i++) {
        const observed_bat bat = carom_world_observe_bat(world, i);
        open_body(out, stream->length, bat.id, bat.position, bat.velocity);
        if (acks && acks[i] != STATE_NO_ACK) put_integer(out, ",\"ack\":", acks[i]);
        if (!bat.present) decimal_put_text(out, ",\"present\":false");
        put_held_controls(stream, &bat, out);
        decimal_put_text(out, "}");
    }
    decimal_put_text(out, "]");
}

static void put_flippers(const state_stream *stream, const carom_world *world, buffer *out) {
    decimal_put_text(out, ",\"flippers\":[");
    for (size_t i = 0; i < stream->scene->flipper_count; i++) {
        decimal_put_comma(out);
        put_number(out, "{\"angle\":", stream->angle, carom_world_flipper_angle(world, i));
        decimal_put_text(out, "}");
    }
    decimal_put_text(out, "]");
}

static void put_score(const state_stream *stream, const carom_match *match, buffer *out) {
    for (int team = 0; team < (int)stream->scene->team_count; team++) {
        put_team(stream, out, team == 0 ? ",\"score\":{" : ",", team);
        put_integer(out, ":", match->score[team]);
    }
    decimal_put_text(out, "}");
}

static void put_match(const state_stream *stream, const carom_match *match, buffer *out) {
    decimal_put_text(out, ",\"match\":{\"phase\":\"");
    decimal_put_text(out, state_phase_names[match->phase]);
    put_number(out, "\",\"clock\":", stream->clock, match->clock_s);
    if (match->phase == CAROM_PHASE_COUNTDOWN) {
        put_number(out, ",\"countdown\":", stream->clock, match->countdown_s);
    }
    if (stream->scene->has_rules && stream->scene->rules.lives > 0) {
        put_integer(out, ",\"lives\":", match->lives);
    }
    if (match->turn != CAROM_NO_TEAM) put_team(stream, out, ",\"turn\":", match->turn);
    if (match->phase == CAROM_PHASE_OVER) put_team(stream, out, ",\"winner\":", match->winner);
    decimal_put_text(out, "}");
}

static void put_bricks(const state_stream *stream, const carom_game *game, buffer *out) {
    decimal_put_text(out, ",\"bricks\":[");
    for (size_t i = 0; i < stream->scene->brick_count; i++) {
        decimal_put_comma(out);
        decimal_put_integer(out, carom_game_brick_hits(game, i));
    }
    decimal_put_text(out, "]");
}

static void put_hash(uint64_t hash, buffer *out) {
    char digits[17] = "";
    for (int i = 15; i >= 0; i--, hash >>= 4) digits[i] = "0123456789abcdef"[hash & 15];
    decimal_put_text(out, ",\"hash\":\"");
    decimal_put_text(out, digits);
    decimal_put_text(out, "\"");
}

static void put_state(state_stream *stream, const carom_game *game, const int64_t *acks,
                      bool catching_up, buffer *out) {
    const carom_model *scene = stream->scene;
    const carom_world *world = carom_game_world(game);
    const carom_match match = stream->shown_match ? *stream->shown_match : carom_game_match(game);

    put_integer(out, "{\"type\":\"state\",\"tick\":", (int64_t)carom_world_tick(world));
    if (stream->format != STATE_CHANGES) {
        put_balls(stream, world, out);
    } else if (catching_up) {
        changes_write_complete(&stream->paths, world, out);
    } else {
        changes_write_next(&stream->paths, world, out);
    }
    put_bats(stream, world, acks, out);
    if (scene->flipper_count > 0) put_flippers(stream, world, out);
    if (scene->team_count > 0) put_score(stream, &match, out);
    if (scene->has_rules || match.phase == CAROM_PHASE_OVER || match.turn != CAROM_NO_TEAM) {
        put_match(stream, &match, out);
    }
    calls_write(game, stream->length, stream->clock, out);
    if (scene->brick_count > 0) put_bricks(stream, game, out);
    if (!catching_up) take_events(stream, out);
    if (stream->format == STATE_EXACT) put_hash(carom_game_hash(game), out);
    decimal_put_text(out, "}");
    decimal_finish(out);
}

void state_stream_next(state_stream *stream, const carom_game *game, const int64_t *acks,
                       buffer *out) {
    put_state(stream, game, acks, false, out);
}

void state_stream_catch_up(state_stream *stream, const carom_game *game, const int64_t *acks,
                           buffer *out) {
    put_state(stream, game, acks, true, out);
}
