// Running Lua within a limit on its memory and its work, and saying where it failed.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/rules/local.h"

/// Work is counted in lots of this many instructions.
enum { HOOK_PERIOD = 100 };

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    rules *rules = context;
    const size_t others = rules->memory - (block ? old_size : 0);
    if (size == 0) {
        free(block);
        rules->memory = others;
        return NULL;
    }
    block = size <= RULES_MEMORY_MAX - others ? realloc(block, size) : NULL;
    if (block) rules->memory = others + size;
    return block;
}

static void count_work(lua_State *L, lua_Debug *where) {
    (void)where;
    sandbox_charge(L, (uint64_t)lua_gethookcount(L));
}

void sandbox_charge(lua_State *L, uint64_t work) {
    rules *rules = rules_of(L);
    rules->work += work;
    if (rules->work <= rules->work_max) return;
    // From now on every instruction fails, so that no pcall can carry on.
    lua_sethook(L, count_work, LUA_MASKCOUNT, 1);
    lua_pushfstring(L, "over the budget of %I instructions", (lua_Integer)rules->work_max);
    lua_error(L);
}

int sandbox_load_text(lua_State *L, byte_run source, const char *file) {
    char name[4 * CAROM_NAME_SIZE];
    snprintf(name, sizeof name, "@%s", file);
    if (source.size >= 3 && memcmp(source.bytes, "\xef\xbb\xbf", 3) == 0) {
        source = (byte_run){source.bytes + 3, source.size - 3};
    }
    return luaL_loadbufferx(L, source.bytes, source.size, name, "t");
}

bool sandbox_fail(rules *rules, const char *place, const char *cause) {
    char whole[1024], safe[512];
    snprintf(whole, sizeof whole, "%s%s%s", place, *place ? ": " : "", cause);
    json_excerpt(safe, sizeof safe, whole);
    free(rules->error);
    rules->error = strdup(safe);
    rules->has_failed = true;
    return false;
}

/// Most of Lua's own messages begin with a file and a line.
static bool has_place(const char *message) {
    const char *after = strstr(message, ".lua:");
    return after && after[5] >= '0' && after[5] <= '9' &&
           !memchr(message, ':', (size_t)(after - message));
}

static void explain(rules *rules, int status) {
    lua_State *L = rules->lua;
    char place[4 * CAROM_NAME_SIZE], memory[64];
    snprintf(place, sizeof place, "%s.lua", rules->scene->script_name);
    lua_Debug frame;
    for (int level = 0; lua_getstack(L, level, &frame); level++) {
        if (!lua_getinfo(L, "Sl", &frame) || frame.currentline <= 0 || *frame.source != '@')
            continue;
        snprintf(place, sizeof place, "%s:%d", frame.short_src, frame.currentline);
        break;
    }
    snprintf(memory, sizeof memory, "out of memory: the limit is %d MiB", RULES_MEMORY_MAX >> 20);
    const char *cause = status == LUA_ERRMEM             ? memory
                        : lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1)
                                                         : "an error that is not a text";
    sandbox_fail(rules, has_place(cause) ? "" : place, cause);
}

bool sandbox_call(rules *rules, lua_CFunction body, void *argument) {
    if (!rules->lua) {
        rules->lua = lua_newstate(allocate, rules);
        if (!rules->lua) return sandbox_fail(rules, "", carom_status_text(CAROM_NO_MEMORY));
        *(struct rules **)lua_getextraspace(rules->lua) = rules;
    }
    lua_State *L = rules->lua;
    rules->work_before += rules->work;
    rules->work = 0;
    rules->is_running = true;
    lua_sethook(L, count_work, LUA_MASKCOUNT, HOOK_PERIOD);
    lua_pushcfunction(L, body);
    lua_pushlightuserdata(L, argument);
    // Unlike lua_pcall, this leaves the stack standing, so even a lack of memory has a line.
    int results = 0;
    const int status = lua_resume(L, NULL, 1, &results);
    rules->is_running = false;
    if (status == LUA_OK) {
        lua_pop(L, results);
        return true;
    }
    explain(rules, status);
    sandbox_close(rules);
    return false;
}

void sandbox_close(rules *rules) {
    // Closing may run a variable's __close, which must not change the game.
    rules->is_loading = true;
    if (rules->lua) lua_close(rules->lua);
    rules->lua = NULL;
    rules->has_memo = rules->is_loading = false;
    state_stream_destroy(rules->stream);
    rules->stream = NULL;
    buffer_release(&rules->text);
    buffer_release(&rules->events);
    json_release(rules->json);
    rules->json = NULL;
}
