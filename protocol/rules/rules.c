// The life of a script: loading it, calling its handlers, and keeping its `state` in the game.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/random.h"
#include "protocol/rules/local.h"
#include "protocol/scene/scene.h"

// ---- Compiling ----------------------------------------------------------------------------------

static int append_code(lua_State *L, const void *bytes, size_t size, void *code) {
    (void)L;
    buffer_append(code, bytes, size);
    return 0;
}

bool rules_attach(carom_model *scene, byte_run source, json_error *error) {
    char file[2 * CAROM_NAME_SIZE];
    snprintf(file, sizeof file, "%s.lua", scene->script_name);
    *error = (json_error){.cause = "out of memory"};
    lua_State *L = luaL_newstate();
    if (!L) return false;
    buffer code = {0};
    if (sandbox_load_text(L, source, file) == LUA_OK) {
        lua_dump(L, append_code, &code, false);
    } else {
        json_excerpt(error->cause, sizeof error->cause, lua_tostring(L, -1));
        code.failed = true;
    }
    lua_close(L);
    if (code.failed) {
        buffer_release(&code);
        return false;
    }
    free(scene->script);
    scene->script = code.data;
    scene->script_size = code.length;
    return true;
}

rules *rules_create(carom_game *game, const rules_host *host) {
    rules *rules = malloc(sizeof *rules);
    if (!rules) return NULL;
    *rules = (struct rules){game, carom_game_model(game), .work_max = RULES_WORK_MAX};
    if (host) rules->host = *host;
    if (!rules->host.bodies_max) rules->host.bodies_max = (int)carom_scene_limits_defaults().bodies;
    return rules;
}

void rules_destroy(rules *rules) {
    if (!rules) return;
    sandbox_close(rules);
    free(rules->seats);
    free(rules->error);
    free(rules);
}

// ---- Inside Lua ---------------------------------------------------------------------------------

static bool has_handler(lua_State *L, const char *name) {
    const int type = lua_getglobal(L, name);
    lua_pop(L, 1);
    if (type != LUA_TNIL && type != LUA_TFUNCTION) luaL_error(L, "%s must be a function", name);
    return type == LUA_TFUNCTION;
}

static int load(lua_State *L) {
    rules *rules = rules_of(L);
    const carom_model *scene = rules->scene;
    if (!scene->script) return luaL_error(L, "there is no such script");
    library_open(L);
    // Lua does not verify code, but this has come from rules_attach alone.
    if (luaL_loadbufferx(L, scene->script, scene->script_size, "=", "b") != LUA_OK) lua_error(L);
    library_push_environment(L);
    lua_setupvalue(L, -2, 1);
    rules->is_loading = true;
    lua_call(L, 0, 0);
    rules->is_loading = false;
    rules->has_on_tick = has_handler(L, "on_tick");
    rules->has_on_event = has_handler(L, "on_event");
    return 0;
}

void rules_recall(lua_State *L) {
    rules *rules = rules_of(L);
    const call_text *memo = &carom_game_calls(rules->game)->memo;
    if (rules->has_memo && rules->memo_digest == memo->digest) return;
    rules->random = memo_read(L, memo);
    lua_setglobal(L, "state");
}

static void remember(lua_State *L, bool begins_match) {
    rules *rules = rules_of(L);
    const call_text *memo = &carom_game_calls(rules->game)->memo;
    lua_getglobal(L, "state");
    const uint64_t fingerprint = memo_fingerprint(L, -1, rules->random);
    const bool is_saved =
        rules->has_memo && rules->memo_digest == memo->digest && rules->fingerprint == fingerprint;
    if (is_saved && !begins_match) return;
    memo_write(L, -1, rules->random);
    memo_store(L, begins_match);
    rules->fingerprint = fingerprint;
    rules->has_memo = true;
    rules->memo_digest = memo->digest;
}

static int begin_match(lua_State *L) {
    rules *rules = rules_of(L);
    const call_text *memo = &carom_game_calls(rules->game)->memo;
    lua_newtable(L);
    const int state = lua_gettop(L);
    if (memo->size > 0) {
        rules->random = memo_read(L, memo);
        lua_getfield(L, -1, "keep");
    } else {
        uint64_t seed = rules->host.seed;
        carom_game_seed(rules->game, &seed);
        rules->random = scramble(seed);
    }
    if (memo->size == 0 || !lua_istable(L, -1)) lua_newtable(L);
    lua_setfield(L, state, "keep");
    lua_pushvalue(L, state);
    lua_setglobal(L, "state");
    if (has_handler(L, "on_start")) {
        lua_getglobal(L, "on_start");
        lua_call(L, 0, 0);
    }
    remember(L, true);
    return 0;
}

/// Whether `on_start` has yet to run for this match.
static bool start_is_due(const rules *rules) {
    const game_calls *calls = carom_game_calls(rules->game);
    return calls->memo.size == 0 || calls->memo_is_old;
}

/// Passes on the list in `events`, if there is one, and then the tick if the argument is not NULL.
/// What is left of a step means nothing to a match that a handler has restarted.
static int dispatch(lua_State *L) {
    rules *rules = rules_of(L);
    const bool ticks = lua_touserdata(L, 1) != NULL;
    rules_recall(L);
    if (rules->events.length > 0 || rules->events.failed) {
        value_push_json(L, &rules->events);
        const lua_Integer count = luaL_len(L, -1);
        sandbox_charge(L, rules->events.length / 4);
        for (lua_Integer i = 1; i <= count && !start_is_due(rules); i++) {
            lua_getglobal(L, "on_event");
            lua_rawgeti(L, -2, i);
            lua_call(L, 1, 0);
        }
    }
    if (ticks && !start_is_due(rules) && carom_game_match(rules->game).phase != CAROM_PHASE_OVER) {
        lua_getglobal(L, "on_tick");
        lua_call(L, 0, 0);
    }
    remember(L, false);
    return 0;
}

// ---- Outside it ---------------------------------------------------------------------------------

/// An input of the script's may lead its host to call back, and that must wait.
static bool can_run(const rules *rules) {
    return *rules->scene->script_name && !rules->has_failed && !rules->is_running;
}

static bool get_ready(rules *rules) {
    return (rules->lua || sandbox_call(rules, load, NULL)) &&
           (!start_is_due(rules) || sandbox_call(rules, begin_match, NULL));
}

bool rules_start(rules *rules) {
    rules->has_begun = true;
    if (carom_game_match(rules->game).phase != CAROM_PHASE_OVER) rules->has_failed = false;
    return !can_run(rules) || get_ready(rules);
}

bool rules_resume(rules *rules) {
    buffer_clear(&rules->events);
    return rules_start(rules) && (!can_run(rules) || sandbox_call(rules, dispatch, NULL));
}

bool rules_want_hits(const rules *rules) {
    return can_run(rules) && (!rules->lua || rules->has_on_event);
}

/// Scripts read what the wire's own writer has written, so the two cannot drift apart.
static void gather_events(rules *rules, const carom_report *report) {
    if (report->world.count + report->event_count + carom_game_calls(rules->game)->reported == 0) {
        return;
    }
    if (!rules->stream) rules->stream = state_stream_create(rules->scene, STATE_EXACT, true);
    rules->events.failed = !rules->stream;
    if (!rules->stream) return;
    state_stream_note_step(rules->stream, rules->game, report);
    state_stream_take_events(rules->stream, &rules->events);
}

static bool deliver(rules *rules, bool ticks) {
    if (!ticks && rules->events.length == 0 && !rules->events.failed) return true;
    return sandbox_call(rules, dispatch, ticks ? rules : NULL) && get_ready(rules);
}

bool rules_after_step(rules *rules, const carom_report *report) {
    if (!can_run(rules)) return true;
    if (!rules->lua && !sandbox_call(rules, load, NULL)) return false;
    buffer_clear(&rules->events);
    if (rules->has_on_event) gather_events(rules, report);
    return get_ready(rules) && deliver(rules, rules->has_on_tick);
}

bool rules_hear(rules *rules, const char *events) {
    if (!can_run(rules)) return true;
    if (!get_ready(rules)) return false;
    buffer_clear(&rules->events);
    if (rules->has_on_event) buffer_puts(&rules->events, events);
    return deliver(rules, rules->has_on_tick);
}

bool rules_step(rules *rules, carom_scratch *scratch) {
    if (rules->has_failed || (can_run(rules) && !get_ready(rules))) return false;
    carom_report report;
    const carom_status status =
        carom_game_step(rules->game, scratch, rules_want_hits(rules), &report);
    return status == CAROM_OK ? rules_after_step(rules, &report)
                              : sandbox_fail(rules, "", carom_status_text(status));
}

/// Tells the script of something that somebody has done. `text` may be NULL.
static bool announce(rules *rules, const char *type, const rules_occupant *who, carom_id bat,
                     const char *text) {
    if (!rules->has_begun || !can_run(rules)) return true;
    if (!get_ready(rules)) return false;
    if (!rules->has_on_event) return true;
    buffer *out = &rules->events;
    buffer_clear(out);
    buffer_printf(out, "[{\"type\":\"%s\",\"tick\":%llu,\"bot\":%s,\"name\":", type,
                  (unsigned long long)carom_world_tick(carom_game_world(rules->game)),
                  who->id < 0 ? "true" : "false");
    json_append_string(out, who->name);
    if (bat >= 0) buffer_printf(out, ",\"bat\":%d", bat);
    if (bat >= 0 && rules->scene->bats[bat].team != CAROM_NO_TEAM) {
        buffer_puts(out, ",\"team\":");
        json_append_string(out, rules->scene->teams[rules->scene->bats[bat].team].name);
    }
    if (text) {
        buffer_printf(out, ",\"from\":%d,\"text\":", who->id);
        json_append_string(out, text);
    }
    buffer_puts(out, "}]");
    return deliver(rules, false);
}

bool rules_seat(rules *rules, carom_id bat, const rules_occupant *occupant) {
    if (!*rules->scene->script_name) return true;
    if (!rules->seats) rules->seats = calloc(rules->scene->bat_count, sizeof *rules->seats);
    if (!rules->seats) return sandbox_fail(rules, "", carom_status_text(CAROM_NO_MEMORY));
    const rules_occupant last = rules->seats[bat];
    rules->seats[bat] = *occupant;
    return last.id == occupant->id ||
           ((last.id == 0 || announce(rules, "quit", &last, bat, NULL)) &&
            (occupant->id == 0 || announce(rules, "join", occupant, bat, NULL)));
}

bool rules_chat(rules *rules, const rules_occupant *from, carom_id bat, const char *text) {
    return announce(rules, "chat", from, bat, text);
}

const char *rules_error(const rules *rules) {
    if (!rules->has_failed) return NULL;
    return rules->error ? rules->error : carom_status_text(CAROM_NO_MEMORY);
}

uint64_t rules_work(const rules *rules) {
    return rules->work_before + rules->work;
}

size_t rules_memory(const rules *rules) {
    return rules->memory;
}
