// A test runs in a Lua of its own, from which it plays a game and that game's script.
#include "protocol/rules/testing.h"

#include <cjson/cJSON.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/rules/local.h"
#include "protocol/wire/controls.h"

/// Enough for an hour of play with a look at every tick. It is there to stop a loop.
static const uint64_t TEST_WORK_MAX = 500000000;

typedef struct test_run {
    const rules_suite *suite;
    lua_Integer wanted, seen; ///< The number of the test to run, and how many the file has named.
    char name[128];

    carom_game *game, *twin;
    rules *script, *twin_script, *tester;
    carom_scratch *scratch;
    state_stream *stream;
    buffer snapshot;
} test_run;

static test_run *run_of(lua_State *L) {
    return rules_of(L)->host.context;
}

static void must(lua_State *L, carom_status status) {
    if (status != CAROM_OK) luaL_error(L, "%s", carom_status_text(status));
}

static void script_must(lua_State *L, bool succeed) {
    if (!succeed) lua_pushstring(L, rules_error(run_of(L)->script)), lua_error(L);
}

// ---- Stepping -----------------------------------------------------------------------------------

/// Does to the twin what a crash would: it has the game's snapshot, and a script that is new.
static void restore_twin(lua_State *L, test_run *run) {
    const size_t size = carom_game_snapshot(run->game, NULL, 0);
    char *bytes = buffer_reserve(&run->snapshot, size);
    must(L, bytes ? CAROM_OK : CAROM_NO_MEMORY);
    must(L, carom_game_restore(run->twin, bytes, carom_game_snapshot(run->game, bytes, size)));
    rules_destroy(run->twin_script);
    run->twin_script = rules_create(run->twin, NULL);
    must(L, run->twin_script ? CAROM_OK : CAROM_NO_MEMORY);
    for (size_t i = 0; run->script->seats && i < run->script->scene->bat_count; i++) {
        rules_seat(run->twin_script, (carom_id)i, &run->script->seats[i]);
    }
}

/// Takes one step, and returns its events.
static int tick(lua_State *L) {
    test_run *run = run_of(L);
    buffer *events = &run->tester->events;
    script_must(L, !rules_error(run->script) && rules_start(run->script));
    restore_twin(L, run);
    carom_report report;
    must(L, carom_game_step(run->game, run->scratch, true, &report));
    buffer_clear(events);
    state_stream_note_step(run->stream, run->game, &report);
    state_stream_take_events(run->stream, events);
    script_must(L, rules_after_step(run->script, &report));
    const bool has_stepped = rules_step(run->twin_script, run->scratch);
    if (!has_stepped || carom_game_hash(run->twin) != carom_game_hash(run->game)) {
        lua_pushfstring(L, "at tick %I the script, once restored, does otherwise: %s",
                        (lua_Integer)carom_world_tick(carom_game_world(run->game)),
                        has_stepped ? "it must keep all that changes in state"
                                    : rules_error(run->twin_script));
        return lua_error(L);
    }
    events->length > 0 ? value_push_json(L, events) : lua_newtable(L);
    return 1;
}

static int shown(lua_State *L) {
    test_run *run = run_of(L);
    buffer_clear(&run->tester->text);
    state_stream_catch_up(run->stream, run->game, NULL, &run->tester->text);
    value_push_json(L, &run->tester->text);
    return 1;
}

// ---- Playing a part -----------------------------------------------------------------------------

typedef struct control_call {
    carom_id bat;
    carom_controls controls;
    controls_form form;
} control_call;

static carom_id check_bat(lua_State *L, lua_Integer bat) {
    if ((lua_Unsigned)bat >= rules_of(L)->scene->bat_count) luaL_error(L, "there is no such bat");
    return (carom_id)bat;
}

static int control(lua_State *L) {
    static const field rows[] = {
        FIELD_REQUIRED(control_call, "bat", FIELD_INT, bat, FIELD_ID),
        CONTROLS_FIELDS(control_call, controls, form),
    };
    static const field_table table = {FIELD_ROWS(control_call, rows)};
    const rules *tester = rules_of(L);
    luaL_checktype(L, 1, LUA_TTABLE);
    control_call call = {0};
    json_error error;
    field_reader reader = {.error = &error, .strict = true};
    if (!fields_read(&reader, &table, value_to_json(L, 1), &call) ||
        !controls_finish(&reader, &call.form, &call.controls) ||
        !controls_resolve(&call.form, tester->scene, check_bat(L, call.bat), &call.controls,
                          &error)) {
        return value_refuse(L, "control", &error);
    }
    const char *field = NULL;
    const char *fault = carom_game_fault(tester->game, call.bat, &call.controls, &field);
    if (fault) return luaL_error(L, "control: %s: %s", field, fault);
    const game_input input = controls_input(call.bat, &call.controls);
    must(L, carom_game_input(tester->game, &input));
    return 0;
}

static int seat(lua_State *L) {
    test_run *run = run_of(L);
    const carom_id bat = check_bat(L, luaL_checkinteger(L, 1));
    const char *name = luaL_optstring(L, 2, NULL);
    rules_occupant occupant = {0};
    if (name) {
        occupant.id = abs(run->script->seats ? run->script->seats[bat].id : 0) + 1;
        json_excerpt(occupant.name, sizeof occupant.name, name);
    }
    must(L, carom_game_input(run->game, &(game_input){CAROM_INPUT_PRESENT, bat, name != NULL}));
    script_must(L, rules_seat(run->script, bat, &occupant));
    return 0;
}

static int chat(lua_State *L) {
    rules *script = run_of(L)->script;
    const carom_id bat = check_bat(L, luaL_checkinteger(L, 1));
    const char *text = luaL_checkstring(L, 2);
    script_must(L, !script->seats || rules_chat(script, &script->seats[bat], bat, text));
    return 0;
}

/// Pushes the script's state as it has been saved, and returns its `random`.
static uint64_t push_state(lua_State *L) {
    const carom_game *game = rules_of(L)->game;
    if (!*rules_of(L)->scene->script_name) luaL_error(L, "the scene has no script");
    script_must(L, rules_start(run_of(L)->script));
    return memo_read(L, &carom_game_calls(game)->memo);
}

static int get_state(lua_State *L) {
    push_state(L);
    return 1;
}

static int set_state(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    memo_write(L, 1, push_state(L));
    memo_store(L, false);
    return 0;
}

// ---- Running ------------------------------------------------------------------------------------

static int test(lua_State *L) {
    test_run *run = run_of(L);
    const char *name = luaL_checkstring(L, 1);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    if (run->seen++ != run->wanted) return 0;
    json_excerpt(run->name, sizeof run->name, name);
    script_must(L, rules_start(run->script));
    lua_settop(L, 2);
    lua_call(L, 0, 0);
    return 0;
}

// These are easier said in Lua. Their errors point at the line that called them.
static const char helpers[] =
    "local tick = ...\n"
    "function step(ticks)\n"
    "  local all = {}\n"
    "  for _ = 1, ticks or 1 do\n"
    "    for _, event in ipairs(tick()) do all[#all + 1] = event end\n"
    "  end\n"
    "  return all\n"
    "end\n"
    "function wait_for(kind, seconds)\n"
    "  local all, deadline = {}, game.time() + (seconds or 60)\n"
    "  while game.time() < deadline do\n"
    "    local found\n"
    "    for _, event in ipairs(tick()) do\n"
    "      all[#all + 1] = event\n"
    "      if event.type == kind then found = found or event end\n"
    "    end\n"
    "    if found then return found, all end\n"
    "  end\n"
    "  error(('no %s event in %g s'):format(kind, seconds or 60), 2)\n"
    "end\n"
    "local function show(value)\n"
    "  if type(value) == 'string' then return ('%q'):format(value) end\n"
    "  if type(value) == 'number' then return tostring(math.tointeger(value) or value) end\n"
    "  if type(value) ~= 'table' then return tostring(value) end\n"
    "  local parts = {}\n"
    "  for key, item in pairs(value) do\n"
    "    parts[#parts + 1] = (key == #parts + 1 and '' or show(key) .. ' = ') .. show(item)\n"
    "  end\n"
    "  return '{' .. table.concat(parts, ', ') .. '}'\n"
    "end\n"
    "function expect(value, wanted)\n"
    "  value, wanted = show(value), show(wanted)\n"
    "  if value ~= wanted then error(('expected %s, not %s'):format(wanted, value), 2) end\n"
    "end\n";

static int run_file(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"test", test},   {"control", control},     {"seat", seat},           {"chat", chat},
        {"shown", shown}, {"get_state", get_state}, {"set_state", set_state}, {NULL, NULL},
    };
    const rules_suite *suite = run_of(L)->suite;
    library_open(L);
    lua_pushglobaltable(L);
    luaL_setfuncs(L, functions, 0);
    if (luaL_loadbufferx(L, helpers, sizeof helpers - 1, "=test", "t") != LUA_OK) lua_error(L);
    lua_pushcfunction(L, tick);
    lua_call(L, 1, 0);
    if (sandbox_load_text(L, suite->source, suite->file) != LUA_OK) lua_error(L);
    lua_call(L, 0, 0);
    return 0;
}

static void print(void *context, const char *line) {
    const rules_suite *suite = ((test_run *)context)->suite;
    if (suite->print) suite->print(suite->context, line);
}

static bool set_up(test_run *run, const carom_model *scene) {
    const rules_host host = {run, .print = print};
    if (carom_game_from_model(scene, &run->game) != CAROM_OK ||
        carom_game_from_model(scene, &run->twin) != CAROM_OK ||
        !(run->script = rules_create(run->game, &host)) ||
        !(run->tester = rules_create(run->game, &host)) ||
        !(run->scratch = carom_scratch_create()) ||
        !(run->stream = state_stream_create(scene, STATE_EXACT, true))) {
        return false;
    }
    run->tester->work_max = TEST_WORK_MAX;
    for (carom_id bat = 0; (size_t)bat < scene->bat_count; bat++) {
        rules_occupant occupant = {bat + 1};
        snprintf(occupant.name, sizeof occupant.name, "Player %d", bat + 1);
        if (!rules_seat(run->script, bat, &occupant)) return false;
    }
    return true;
}

static void tear_down(test_run *run) {
    rules_destroy(run->tester);
    rules_destroy(run->script);
    rules_destroy(run->twin_script);
    carom_game_destroy(run->game);
    carom_game_destroy(run->twin);
    carom_scratch_destroy(run->scratch);
    state_stream_destroy(run->stream);
    buffer_release(&run->snapshot);
}

// The file is run once for each of its tests, so that none can leave anything to the next.
bool rules_test(const carom_model *scene, const rules_suite *suite) {
    bool all_pass = true, has_more = true;
    for (lua_Integer number = 0; has_more; number++) {
        test_run run = {suite, number};
        const char *failure = "out of memory";
        if (set_up(&run, scene)) {
            sandbox_call(run.tester, run_file, NULL);
            failure = rules_error(run.tester);
        }
        has_more = run.seen > number;
        if (!has_more && !failure && number == 0) failure = "it has no tests";
        if (has_more || failure) {
            suite->report(suite->context, has_more ? run.name : suite->file, failure);
        }
        all_pass &= !failure;
        tear_down(&run);
    }
    return all_pass;
}
