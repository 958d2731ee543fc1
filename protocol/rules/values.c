// Lua's values to JSON and back, and an order for the keys of a table.
#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/rules/local.h"

// ---- Keys ---------------------------------------------------------------------------------------

table_key key_read(lua_State *L, int index) {
    table_key key = {.type = lua_type(L, index)};
    if (key.type == LUA_TSTRING) {
        key.text = lua_tolstring(L, index, &key.size);
    } else if (key.type == LUA_TNUMBER) {
        key.is_integer = lua_isinteger(L, index);
        key.integer = key.is_integer ? lua_tointeger(L, index) : 0;
        key.number = lua_tonumber(L, index);
    } else if (key.type == LUA_TBOOLEAN) {
        key.integer = lua_toboolean(L, index);
    } else {
        luaL_error(L, "a key that is a %s has no order: use an id", luaL_typename(L, index));
    }
    return key;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

int key_compare(const void *first, const void *second) {
    const table_key *a = first, *b = second;
    if (a->type != b->type) return ORDER(a->type, b->type);
    if (a->type == LUA_TSTRING) {
        const int order = memcmp(a->text, b->text, a->size < b->size ? a->size : b->size);
        return order ? order : ORDER(a->size, b->size);
    }
    return a->number != b->number ? ORDER(a->number, b->number) : ORDER(a->integer, b->integer);
}

void key_push(lua_State *L, const table_key *key) {
    if (key->type == LUA_TSTRING) {
        lua_pushlstring(L, key->text, key->size);
    } else if (key->type == LUA_TBOOLEAN) {
        lua_pushboolean(L, (int)key->integer);
    } else if (key->type == LUA_TNIL) {
        lua_pushnil(L);
    } else if (key->is_integer) {
        lua_pushinteger(L, key->integer);
    } else {
        lua_pushnumber(L, key->number);
    }
}

/// Fills in as many keys as fit, and counts them all.
static size_t list_keys(lua_State *L, int table, table_key *keys, size_t capacity) {
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1), count++) {
        if (count < capacity) keys[count] = key_read(L, -2);
    }
    return count;
}

table_key *keys_in_order(lua_State *L, int table, table_key few[FEW_KEYS], size_t *count) {
    table = lua_absindex(L, table);
    table_key *keys = few;
    *count = list_keys(L, table, few, FEW_KEYS);
    sandbox_charge(L, 4 * *count);
    if (*count > FEW_KEYS) {
        keys = lua_newuserdatauv(L, *count * sizeof *keys, 0);
        list_keys(L, table, keys, *count);
    } else {
        lua_pushnil(L);
    }
    // A list comes in order already.
    size_t sorted = 1;
    while (sorted < *count && key_compare(&keys[sorted - 1], &keys[sorted]) < 0) sorted++;
    if (sorted < *count) qsort(keys, *count, sizeof *keys, key_compare);
    return keys;
}

// ---- From JSON ----------------------------------------------------------------------------------

static void push_number(lua_State *L, double number) {
    if (number == floor(number) && fabs(number) <= 0x1p53) {
        lua_pushinteger(L, (lua_Integer)number);
    } else {
        lua_pushnumber(L, number);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): the parser has bounded the depth.
static void push_tree(lua_State *L, const cJSON *value) {
    luaL_checkstack(L, 3, NULL);
    if (cJSON_IsString(value)) {
        lua_pushstring(L, value->valuestring);
    } else if (cJSON_IsNumber(value)) {
        push_number(L, value->valuedouble);
    } else if (cJSON_IsBool(value)) {
        lua_pushboolean(L, cJSON_IsTrue(value));
    } else if (cJSON_IsNull(value)) {
        lua_pushnil(L);
    } else {
        const int count = cJSON_GetArraySize(value);
        const bool is_list = cJSON_IsArray(value);
        lua_createtable(L, is_list ? count : 0, is_list ? 0 : count);
        lua_Integer index = 0;
        for (const cJSON *item = value->child; item; item = item->next) {
            push_tree(L, item);
            is_list ? lua_rawseti(L, -2, ++index) : lua_setfield(L, -2, item->string);
        }
    }
}

static cJSON *parse(lua_State *L, const buffer *text) {
    rules *rules = rules_of(L);
    json_error error = {.cause = "out of memory"};
    cJSON_Delete(rules->json);
    rules->json = text->failed
                      ? NULL
                      : json_parse(text->data, text->length, JSON_STRICT, JSON_DEPTH_MAX, &error);
    if (!rules->json) luaL_error(L, "%s", error.cause);
    return rules->json;
}

void value_push_json(lua_State *L, const buffer *text) {
    rules *rules = rules_of(L);
    push_tree(L, parse(L, text));
    cJSON_Delete(rules->json);
    rules->json = NULL;
}

// ---- To JSON ------------------------------------------------------------------------------------

static void write_value(lua_State *L, buffer *out, const char *key, int depth);

// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it.
static void write_table(lua_State *L, buffer *out, const char *key, int depth) {
    if (depth > NESTING_MAX) luaL_error(L, "%s: its tables are too deep", key);
    luaL_checkstack(L, 6, NULL);
    const int table = lua_gettop(L);
    table_key few[FEW_KEYS];
    size_t count = 0;
    const table_key *keys = keys_in_order(L, table, few, &count);
    const bool is_list = depth > 0 && (count == 0 || keys[0].type != LUA_TSTRING);
    buffer_puts(out, is_list ? "[" : "{");
    for (size_t i = 0; i < count; i++) {
        if (is_list ? keys[i].number != (double)i + 1 : !keys[i].text) {
            luaL_error(L, "%s: must have named fields, or be a list with no gaps", key);
        }
        if (i > 0) buffer_puts(out, ",");
        if (!is_list) json_append_string(out, keys[i].text), buffer_puts(out, ":");
        key_push(L, &keys[i]);
        lua_rawget(L, table);
        write_value(L, out, is_list ? key : keys[i].text, depth + 1);
        lua_pop(L, 1);
    }
    buffer_puts(out, is_list ? "]" : "}");
    lua_pop(L, 1);
}

/// Writes the value on top of the stack, which lies under `key`.
// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it.
static void write_value(lua_State *L, buffer *out, const char *key, int depth) {
    const int type = lua_type(L, -1);
    if (out->length > CALL_MEMO_SIZE) luaL_error(L, "%s: is too long", key);
    if (type == LUA_TTABLE) {
        write_table(L, out, key, depth);
    } else if (type == LUA_TSTRING) {
        json_append_string(out, lua_tostring(L, -1));
    } else if (type == LUA_TBOOLEAN) {
        buffer_puts(out, lua_toboolean(L, -1) ? "true" : "false");
    } else if (type == LUA_TNUMBER && isfinite(lua_tonumber(L, -1))) {
        json_append_number(out, lua_tonumber(L, -1));
    } else {
        luaL_error(L, "%s: must not be %s", key, luaL_tolstring(L, -1, NULL));
    }
}

cJSON *value_to_json(lua_State *L, int index) {
    buffer *text = &rules_of(L)->text;
    buffer_clear(text);
    lua_pushvalue(L, index);
    write_table(L, text, "the argument", 0);
    lua_pop(L, 1);
    return parse(L, text);
}

int value_refuse(lua_State *L, const char *function, const json_error *error) {
    return luaL_error(L, "%s: %s%s%s", function, error->place, *error->place ? ": " : "",
                      error->cause);
}
