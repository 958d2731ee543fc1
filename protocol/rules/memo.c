// A script's `state` as bytes. The same state always gives the same bytes, and a small change to
// it a small change in them. docs/snapshots.md gives the layout.
#include <string.h>

#include "core/base/codec.h"
#include "protocol/rules/local.h"

/// Recordings hold the numbers.
typedef enum tag {
    TAG_END,
    TAG_FALSE,
    TAG_TRUE,
    TAG_INTEGER,
    TAG_FLOAT,
    TAG_STRING,
    TAG_TABLE
} tag;

// ---- Writing ------------------------------------------------------------------------------------

typedef struct writer {
    lua_State *L;
    buffer *out;
    int seen; ///< The index of the set of tables that have been written.
    const table_key *path[NESTING_MAX + 1];
    int depth;
} writer;

static void refuse_value(const writer *w, const char *cause) {
    luaL_Buffer place;
    luaL_buffinit(w->L, &place);
    luaL_addstring(&place, "state");
    for (int i = 0; i < w->depth; i++) {
        const table_key *key = w->path[i];
        key_push(w->L, key);
        lua_pushfstring(w->L, key->text ? ".%s" : "[%s]", luaL_tolstring(w->L, -1, NULL));
        lua_replace(w->L, -3);
        lua_pop(w->L, 1);
        luaL_addvalue(&place);
    }
    luaL_pushresult(&place);
    luaL_error(w->L, "%s %s", lua_tostring(w->L, -1), cause);
}

static void put(buffer *out, tag tag, uint64_t value, size_t width) {
    char *bytes = buffer_reserve(out, 1 + sizeof value);
    if (!bytes) return;
    bytes[0] = (char)tag;
    for (size_t i = 0; i < sizeof value; i++) bytes[1 + i] = (char)(value >> (8 * i));
    buffer_commit(out, 1 + width);
}

static void write_plain(const writer *w, const table_key *value) {
    if (w->out->length + value->size >= CALL_MEMO_SIZE - 32) {
        luaL_error(w->L, "state is over its limit of %d KiB", CALL_MEMO_SIZE >> 10);
    }
    uint64_t bits = (uint64_t)value->integer;
    if (value->type == LUA_TSTRING) {
        put(w->out, TAG_STRING, value->size, 2);
        buffer_append(w->out, value->text, value->size);
    } else if (value->type == LUA_TBOOLEAN) {
        put(w->out, bits ? TAG_TRUE : TAG_FALSE, 0, 0);
    } else {
        if (!value->is_integer) memcpy(&bits, &value->number, sizeof bits);
        put(w->out, value->is_integer ? TAG_INTEGER : TAG_FLOAT, bits, 8);
    }
}

/// What would come back otherwise than it went is refused.
static void check_table(const writer *w, int table) {
    lua_State *L = w->L;
    if (w->depth == NESTING_MAX) refuse_value(w, "lies too deep");
    if (lua_getmetatable(L, table)) refuse_value(w, "has a metatable, which cannot be saved");
    if (lua_rawgetp(L, w->seen, lua_topointer(L, table)) != LUA_TNIL) {
        refuse_value(w, "is a table that state has elsewhere too: keep a copy or an index");
    }
    lua_pushboolean(L, true);
    lua_rawsetp(L, w->seen, lua_topointer(L, table));
    lua_pop(L, 1);
}

/// Writes the value on top of the stack, and pops it.
// NOLINTNEXTLINE(misc-no-recursion): check_table bounds it.
static void write_value(writer *w) {
    lua_State *L = w->L;
    const int index = lua_gettop(L), type = lua_type(L, index);
    if (type == LUA_TTABLE) {
        luaL_checkstack(L, 8, NULL);
        check_table(w, index);
        table_key few[FEW_KEYS];
        size_t count = 0;
        const table_key *keys = keys_in_order(L, index, few, &count);
        put(w->out, TAG_TABLE, 0, 0);
        for (size_t i = 0; i < count; i++) {
            write_plain(w, &keys[i]);
            key_push(L, &keys[i]);
            lua_rawget(L, index);
            w->path[w->depth++] = &keys[i];
            write_value(w);
            w->path[--w->depth] = NULL;
        }
        put(w->out, TAG_END, 0, 0);
    } else if (type == LUA_TSTRING || type == LUA_TNUMBER || type == LUA_TBOOLEAN) {
        const table_key value = key_read(L, index);
        write_plain(w, &value);
    } else {
        refuse_value(w,
                     lua_pushfstring(L, "is a %s, which cannot be saved", lua_typename(L, type)));
    }
    lua_settop(L, index - 1);
}

void memo_write(lua_State *L, int index, uint64_t random) {
    index = lua_absindex(L, index);
    if (!lua_istable(L, index)) luaL_error(L, "state must be a table");
    lua_createtable(L, 0, 4);
    writer w = {L, &rules_of(L)->text, .seen = lua_gettop(L)};
    buffer_clear(w.out);
    put(w.out, TAG_INTEGER, random, 8);
    lua_pushvalue(L, index);
    write_value(&w);
    lua_pop(L, 1);
    if (w.out->failed) luaL_error(L, "out of memory");
}

void memo_store(lua_State *L, bool begins_match) {
    rules *rules = rules_of(L);
    const call_text *old = &carom_game_calls(rules->game)->memo;
    const char *bytes = rules->text.data;
    const size_t size = rules->text.length, common = size < old->size ? size : old->size;
    if (size == old->size && !begins_match && memcmp(bytes, old->bytes, size) == 0) return;
    size_t head = 0, tail = 0;
    while (head < common && bytes[head] == old->bytes[head]) head++;
    while (head + tail < common && bytes[size - 1 - tail] == old->bytes[old->size - 1 - tail])
        tail++;
    const game_input input = {CAROM_INPUT_MEMO, (carom_id)head, begins_match,
                              .score = (int32_t)(old->size - head - tail),
                              .text = {bytes + head, size - head - tail}};
    const carom_status status = commands_apply(rules, &input);
    if (status != CAROM_OK) luaL_error(L, "state cannot be saved: %s", carom_status_text(status));
}

// ---- Noticing change ----------------------------------------------------------------------------

static uint64_t text_digest(const char *text, size_t size) {
    uint64_t digest = size;
    for (size_t i = 0; i < size; i++) digest = (digest ^ (uint8_t)text[i]) * GOLDEN_GAMMA;
    return digest;
}

/// It stops looking once `left` values have been seen, since no more could be saved.
// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it.
static uint64_t value_digest(lua_State *L, int index, int depth, int *left) {
    const int type = lua_type(L, index);
    uint64_t digest = 0;
    if (type == LUA_TSTRING) {
        size_t size = 0;
        const char *text = lua_tolstring(L, index, &size);
        digest = text_digest(text, size);
    } else if (type == LUA_TNUMBER && lua_isinteger(L, index)) {
        digest = scramble((uint64_t)lua_tointeger(L, index));
    } else if (type == LUA_TNUMBER) {
        const double number = lua_tonumber(L, index);
        memcpy(&digest, &number, sizeof digest);
        digest += GOLDEN_GAMMA;
    } else if (type == LUA_TBOOLEAN) {
        digest = (uint64_t)lua_toboolean(L, index);
    } else if (type == LUA_TTABLE && depth <= NESTING_MAX) {
        luaL_checkstack(L, 4, NULL);
        const int top = lua_gettop(L);
        digest = (uint64_t)lua_getmetatable(L, index);
        lua_settop(L, top);
        for (lua_pushnil(L); --*left > 0 && lua_next(L, index); lua_settop(L, top + 1)) {
            const uint64_t key = value_digest(L, top + 1, NESTING_MAX + 1, left);
            digest += scramble(key * GOLDEN_GAMMA + value_digest(L, top + 2, depth + 1, left));
        }
        lua_settop(L, top);
    }
    return scramble(digest) + (uint64_t)type;
}

uint64_t memo_fingerprint(lua_State *L, int index, uint64_t random) {
    int left = CALL_MEMO_SIZE;
    const uint64_t digest = value_digest(L, lua_absindex(L, index), 0, &left);
    sandbox_charge(L, (uint64_t)(CALL_MEMO_SIZE - left));
    return digest ^ scramble(random);
}

// ---- Reading ------------------------------------------------------------------------------------

static void check(lua_State *L, bool is_sound) {
    if (!is_sound) luaL_error(L, "the saved state is damaged");
}

/// Pushes the next value. Returns false, and pushes nothing, at the end of a table.
// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it.
static bool read_value(lua_State *L, codec *c, int depth) {
    const uint64_t type = pass_fixed(c, 0, 1);
    check(L, codec_is_sound(c) && type <= TAG_TABLE && depth <= NESTING_MAX);
    luaL_checkstack(L, 4, NULL);
    if (type == TAG_FALSE || type == TAG_TRUE) lua_pushboolean(L, type == TAG_TRUE);
    if (type == TAG_INTEGER) lua_pushinteger(L, (lua_Integer)pass_fixed(c, 0, 8));
    if (type == TAG_FLOAT) lua_pushnumber(L, pass_double(c, 0.0));
    if (type == TAG_STRING) {
        const size_t size = pass_fixed(c, 0, 2);
        const char *text = carom_codec_bytes(c, NULL, size);
        check(L, codec_is_sound(c));
        lua_pushlstring(L, text, size);
    }
    if (type == TAG_TABLE) {
        lua_newtable(L);
        while (read_value(L, c, depth + 1)) {
            check(L, !lua_istable(L, -1) && read_value(L, c, depth + 1));
            lua_rawset(L, -3);
        }
    }
    return type != TAG_END;
}

uint64_t memo_read(lua_State *L, const call_text *memo) {
    codec c = codec_reading(memo->bytes, memo->size);
    pass_expected(&c, TAG_INTEGER, 1);
    const uint64_t random = pass_fixed(&c, 0, 8);
    check(L, read_value(L, &c, 0) && lua_istable(L, -1) && c.at == c.size);
    return random;
}
