// Lua's own library, less all that reaches outside or differs from one run to the next.
#include <lualib.h>
#include <string.h>

#include "core/base/random.h"
#include "protocol/rules/local.h"

// ---- Order --------------------------------------------------------------------------------------

/// Its upvalues are the table, the list of its keys, and how many of those it has given.
static int next_pair(lua_State *L) {
    for (lua_Integer at = lua_tointeger(L, lua_upvalueindex(3)) + 1;; at++) {
        lua_settop(L, 0);
        if (lua_rawgeti(L, lua_upvalueindex(2), at) == LUA_TNIL) return 1;
        lua_pushvalue(L, 1);
        if (lua_rawget(L, lua_upvalueindex(1)) == LUA_TNIL) continue;
        lua_pushinteger(L, at);
        lua_replace(L, lua_upvalueindex(3));
        return 2;
    }
}

static int pairs_in_order(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    table_key few[FEW_KEYS];
    size_t count = 0;
    const table_key *keys = keys_in_order(L, 1, few, &count);
    lua_pushvalue(L, 1);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        key_push(L, &keys[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_pushinteger(L, 0);
    lua_pushcclosure(L, next_pair, 3);
    return 1;
}

static int next_in_order(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    const bool is_first = lua_isnoneornil(L, 2);
    const table_key last = is_first ? (table_key){0} : key_read(L, 2);
    table_key least = {.type = LUA_TNIL};
    for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1)) {
        const table_key key = key_read(L, -2);
        sandbox_charge(L, 1);
        if (!is_first && key_compare(&key, &last) <= 0) continue;
        if (least.type == LUA_TNIL || key_compare(&key, &least) < 0) least = key;
    }
    key_push(L, &least);
    if (least.type == LUA_TNIL) return 1;
    lua_pushvalue(L, -1);
    lua_rawget(L, 1);
    return 2;
}

// ---- Chance, and the rest -----------------------------------------------------------------------

static uint64_t *generator(lua_State *L) {
    rules *rules = rules_of(L);
    if (rules->is_loading) luaL_error(L, "math.random works only inside a handler");
    return &rules->random;
}

static int draw(lua_State *L) {
    const uint64_t bits = random_bits(generator(L));
    const int count = lua_gettop(L);
    if (count == 0) {
        lua_pushnumber(L, (double)(bits >> 11) * 0x1p-53);
        return 1;
    }
    const lua_Integer low = count > 1 ? luaL_checkinteger(L, 1) : 1;
    const lua_Integer high = luaL_checkinteger(L, count > 1 ? 2 : 1);
    luaL_argcheck(L, low <= high, count, "interval is empty");
    const uint64_t span = (uint64_t)high - (uint64_t)low + 1;
    const uint64_t drawn = (uint64_t)low + (span ? bits % span : bits);
    lua_pushinteger(L, (lua_Integer)drawn);
    return 1;
}

static int seed(lua_State *L) {
    *generator(L) = scramble((uint64_t)luaL_checkinteger(L, 1));
    return 0;
}

static int print(lua_State *L) {
    const rules_host *host = &rules_of(L)->host;
    const int count = lua_gettop(L);
    luaL_Buffer line;
    luaL_buffinit(L, &line);
    for (int i = 1; i <= count; i++) {
        if (i > 1) luaL_addchar(&line, ' ');
        luaL_tolstring(L, i, NULL);
        luaL_addvalue(&line);
    }
    luaL_pushresult(&line);
    sandbox_charge(L, COMMAND_WORK);
    char safe[1024];
    json_excerpt(safe, sizeof safe, lua_tostring(L, -1));
    if (host->print) host->print(host->context, safe);
    return 0;
}

/// Goes on to the function of Lua's own that the running one stands in for.
static int call_original(lua_State *L) {
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, 1);
    return 1;
}

static void stand_in(lua_State *L, const char *library, const char *name, lua_CFunction function) {
    lua_getglobal(L, library);
    lua_getfield(L, -1, name);
    lua_pushcclosure(L, function, 1);
    lua_setfield(L, -2, name);
    lua_pop(L, 1);
}

/// These two can loop for years inside one call and take no memory, so they pay in advance.
static int move_counted(lua_State *L) {
    const double count = (double)luaL_checkinteger(L, 3) - (double)luaL_checkinteger(L, 2);
    if (count > 0) sandbox_charge(L, count < UINT32_MAX ? (uint64_t)count : UINT32_MAX);
    return call_original(L);
}

static int repeat_counted(lua_State *L) {
    const lua_Integer count = luaL_checkinteger(L, 2);
    if (count > 0) sandbox_charge(L, (uint64_t)count / 8);
    return call_original(L);
}

/// Lua counts no work in a finalizer, and what a weak table holds depends on the collector.
static int set_metatable(lua_State *L) {
    static const char *const refused[] = {"__gc", "__mode"};
    for (size_t i = 0; lua_istable(L, 2) && i < sizeof refused / sizeof *refused; i++) {
        lua_pushstring(L, refused[i]);
        if (lua_rawget(L, 2) != LUA_TNIL)
            return luaL_error(L, "a script may not use %s", refused[i]);
        lua_pop(L, 1);
    }
    return call_original(L);
}

static int set_global(lua_State *L) {
    const char *name = luaL_checkstring(L, 2);
    const bool is_state = strcmp(name, "state") == 0;
    if (is_state && rules_of(L)->is_loading) return luaL_error(L, "set state in on_start");
    if (!is_state && !rules_of(L)->is_loading) {
        return luaL_error(L, "the global %s would be lost in a crash: use state.%s, or a local",
                          name, name);
    }
    lua_setglobal(L, name);
    return 0;
}

void library_push_environment(lua_State *L) {
    lua_newtable(L);
    lua_createtable(L, 0, 3);
    lua_pushglobaltable(L);
    lua_setfield(L, -2, "__index");
    lua_pushcfunction(L, set_global);
    lua_setfield(L, -2, "__newindex");
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "__metatable");
    lua_setmetatable(L, -2);
}

void library_open(lua_State *L) {
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},       {LUA_STRLIBNAME, luaopen_string},
        {LUA_TABLIBNAME, luaopen_table}, {LUA_MATHLIBNAME, luaopen_math},
        {LUA_UTF8LIBNAME, luaopen_utf8},
    };
    // The handler of xpcall would run uncounted if the count itself raised the error.
    static const char *const removed[] = {"collectgarbage", "dofile", "load",   "loadfile",
                                          "rawset",         "warn",   "xpcall", LUA_GNAME};
    static const luaL_Reg chance[] = {{"random", draw}, {"randomseed", seed}, {NULL, NULL}};
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        luaL_requiref(L, libraries[i].name, libraries[i].func, true);
        lua_pop(L, 1);
    }
    stand_in(L, LUA_GNAME, "setmetatable", set_metatable);
    stand_in(L, LUA_TABLIBNAME, "move", move_counted);
    stand_in(L, LUA_STRLIBNAME, "rep", repeat_counted);
    for (size_t i = 0; i < sizeof removed / sizeof *removed; i++) {
        lua_pushnil(L);
        lua_setglobal(L, removed[i]);
    }
    lua_register(L, "pairs", pairs_in_order);
    lua_register(L, "next", next_in_order);
    lua_register(L, "print", print);
    lua_getglobal(L, LUA_MATHLIBNAME);
    luaL_setfuncs(L, chance, 0);
    lua_pop(L, 1);
    game_open(L);
}
