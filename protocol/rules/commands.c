// The host's commands, as functions of `game`. They come from the wire's own table.
#include <cjson/cJSON.h>

#include "protocol/rules/local.h"

carom_status commands_apply(rules *rules, const game_input *input) {
    const rules_host *host = &rules->host;
    return host->apply ? host->apply(host->context, input) : carom_game_input(rules->game, input);
}

/// Returns the id of what the command has added, or -1.
static carom_id give(lua_State *L, const command_kind *kind, const cJSON *json) {
    rules *rules = rules_of(L);
    const command_context context = {rules->game, rules->scene, rules->host.bodies_max};
    command command;
    refusal refusal;
    sandbox_charge(L, COMMAND_WORK);
    if (!command_read_strictly(&command, kind, json, &refusal.why) ||
        !command_resolve(&command, &context, &refusal) ||
        !command_check_status(commands_apply(rules, &command.input), kind->subject, &refusal)) {
        value_refuse(L, kind->name, &refusal.why);
    }
    return carom_game_last_added(rules->game, command.input.type);
}

/// Gives the command to each thing that has the name in `field`.
static void give_to_each(lua_State *L, const command_kind *kind, cJSON *json, cJSON *field,
                         thing_kind thing) {
    const rules *rules = rules_of(L);
    const char *name = lua_pushstring(L, field->valuestring);
    ptrdiff_t index = thing_find(rules, thing, name, 0);
    if (index < 0) luaL_error(L, "%s: no %s is named \"%s\"", kind->name, field->string, name);
    field->type = cJSON_Number;
    const carom_world *world = carom_game_world(rules->game);
    while (index >= 0) {
        const size_t balls = carom_world_ball_count(world);
        field->valuedouble =
            thing == THING_BALL ? carom_world_ball_at(world, (size_t)index).id : (double)index;
        give(L, kind, json);
        const bool is_gone = carom_world_ball_count(world) < balls;
        index = thing_find(rules, thing, name, (size_t)index + !is_gone);
    }
}

/// Its upvalue is the command's row.
static int run_command(lua_State *L) {
    static const char *const keys[THING_KINDS] = {"ball", "wall", "zone"};
    const command_kind *kind = lua_touserdata(L, lua_upvalueindex(1));
    if (rules_of(L)->is_loading) return luaL_error(L, "%s works only inside a handler", kind->name);
    if (lua_gettop(L) == 0) lua_newtable(L);
    if (lua_gettop(L) > 1 || !lua_istable(L, 1))
        return luaL_error(L, "a command takes one table, as in game.%s{...}", kind->name);
    cJSON *json = value_to_json(L, 1);
    for (thing_kind thing = 0; thing < THING_KINDS; thing++) {
        cJSON *field = cJSON_GetObjectItemCaseSensitive(json, keys[thing]);
        if (!cJSON_IsString(field)) continue;
        give_to_each(L, kind, json, field, thing);
        return 0;
    }
    const carom_id added = give(L, kind, json);
    lua_pushinteger(L, added);
    return added >= 0;
}

void commands_open(lua_State *L) {
    for (const command_kind *kind = command_kinds; kind->name; kind++) {
        lua_pushlightuserdata(L, (void *)kind);
        lua_pushcclosure(L, run_command, 1);
        lua_setfield(L, -2, kind->name);
    }
    lua_getfield(L, -1, "end");
    lua_setfield(L, -2, "end_match");
}
