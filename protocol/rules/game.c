// The functions of `game` that read it.
#include <string.h>

#include "protocol/rules/local.h"
#include "protocol/scene/scene.h"

/// What making a table of a body counts as, in instructions.
enum { TABLE_WORK = 40 };

static const carom_world *world_of(lua_State *L) {
    return carom_game_world(rules_of(L)->game);
}

// Each of these sets a field of the table on top of the stack.

static void set_number(lua_State *L, const char *key, double value) {
    lua_pushnumber(L, value);
    lua_setfield(L, -2, key);
}

static void set_integer(lua_State *L, const char *key, lua_Integer value) {
    lua_pushinteger(L, value);
    lua_setfield(L, -2, key);
}

static void set_flag(lua_State *L, const char *key, bool value) {
    lua_pushboolean(L, value);
    lua_setfield(L, -2, key);
}

static void set_text(lua_State *L, const char *key, const char *text) {
    if (!*text) return;
    lua_pushstring(L, text);
    lua_setfield(L, -2, key);
}

static void set_team(lua_State *L, const char *key, int team) {
    if (team != CAROM_NO_TEAM) set_text(L, key, rules_of(L)->scene->teams[team].name);
}

// ---- Names and ids ------------------------------------------------------------------------------

static size_t thing_count(const rules *rules, thing_kind kind) {
    if (kind == THING_BALL) return carom_world_ball_count(carom_game_world(rules->game));
    return kind == THING_WALL ? rules->scene->wall_count : rules->scene->zone_count;
}

static const char *thing_name(const rules *rules, thing_kind kind, size_t index) {
    if (kind == THING_BALL) return carom_game_ball_model(rules->game, index)->name;
    return kind == THING_WALL ? rules->scene->walls[index].name : rules->scene->zones[index].name;
}

ptrdiff_t thing_find(const rules *rules, thing_kind kind, const char *name, size_t from) {
    for (size_t i = from, count = thing_count(rules, kind); *name && i < count; i++) {
        if (strcmp(thing_name(rules, kind, i), name) == 0) return (ptrdiff_t)i;
    }
    return -1;
}

/// The index of the thing whose id or name is the first argument, or -1.
static ptrdiff_t find_argument(lua_State *L, thing_kind kind) {
    const rules *rules = rules_of(L);
    if (lua_type(L, 1) == LUA_TSTRING) return thing_find(rules, kind, lua_tostring(L, 1), 0);
    const lua_Integer id = luaL_checkinteger(L, 1);
    size_t low = 0, high = thing_count(rules, kind);
    if (kind != THING_BALL) return (lua_Unsigned)id < high ? (ptrdiff_t)id : -1;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const carom_id found = carom_world_ball_at(world_of(L), middle).id;
        if (found == id) return (ptrdiff_t)middle;
        *(found < id ? &low : &high) = middle + (found < id);
    }
    return -1;
}

// ---- Bodies -------------------------------------------------------------------------------------

static void push_body(lua_State *L, carom_id id, carom_vec2 position, carom_vec2 velocity,
                      double radius) {
    sandbox_charge(L, TABLE_WORK);
    lua_createtable(L, 0, 13);
    set_integer(L, "id", id);
    set_number(L, "x", position.x);
    set_number(L, "y", position.y);
    set_number(L, "vx", velocity.x);
    set_number(L, "vy", velocity.y);
    set_number(L, "speed", carom_length(velocity));
    set_number(L, "radius", radius);
}

static void push_ball(lua_State *L, size_t index) {
    const carom_ball ball = carom_world_ball_at(world_of(L), index);
    const model_ball *def = carom_game_ball_model(rules_of(L)->game, index);
    push_body(L, ball.id, ball.position, ball.velocity, ball.radius);
    set_text(L, "name", def->name);
    set_text(L, "label", def->label);
    set_number(L, "spin", carom_world_rotation_at(world_of(L), index).spin);
    set_flag(L, "held", ball.presence == CAROM_HELD);
    set_flag(L, "parked", ball.presence == CAROM_OUT);
}

static void push_bat(lua_State *L, size_t index) {
    const rules *rules = rules_of(L);
    const carom_bat bat = carom_world_bat_at(world_of(L), index);
    push_body(L, bat.id, bat.position, bat.velocity, bat.radius);
    set_team(L, "team", rules->scene->bats[index].team);
    set_flag(L, "present", bat.present);
    set_flag(L, "seated", carom_game_bat_is_seated(rules->game, bat.id));
    set_flag(L, "bot", rules->seats && rules->seats[index].id < 0);
    if (rules->seats) set_text(L, "name", rules->seats[index].name);
    lua_newtable(L);
    const uint32_t held = carom_world_buttons_at(world_of(L), index);
    for (size_t bit = 0; bit < rules->scene->button_count; bit++) {
        if (held >> bit & 1U) set_flag(L, rules->scene->buttons[bit].name, true);
    }
    lua_setfield(L, -2, "buttons");
}

static int get_ball(lua_State *L) {
    const ptrdiff_t index = find_argument(L, THING_BALL);
    index < 0 ? lua_pushnil(L) : push_ball(L, (size_t)index);
    return 1;
}

static int get_balls(lua_State *L) {
    const rules *rules = rules_of(L);
    const char *name = luaL_optstring(L, 1, NULL);
    lua_newtable(L);
    lua_Integer listed = 0;
    for (size_t i = 0; i < thing_count(rules, THING_BALL); i++) {
        if (name && strcmp(thing_name(rules, THING_BALL, i), name) != 0) continue;
        push_ball(L, i);
        lua_rawseti(L, -2, ++listed);
    }
    return 1;
}

static int get_bat(lua_State *L) {
    const lua_Unsigned id = (lua_Unsigned)luaL_checkinteger(L, 1);
    id < rules_of(L)->scene->bat_count ? push_bat(L, (size_t)id) : lua_pushnil(L);
    return 1;
}

static int get_bats(lua_State *L) {
    const carom_model *scene = rules_of(L)->scene;
    const char *name = luaL_optstring(L, 1, NULL);
    lua_newtable(L);
    lua_Integer listed = 0;
    for (size_t i = 0; i < scene->bat_count; i++) {
        const int team = scene->bats[i].team;
        if (name && (team == CAROM_NO_TEAM || strcmp(scene->teams[team].name, name) != 0)) continue;
        push_bat(L, i);
        lua_rawseti(L, -2, ++listed);
    }
    return 1;
}

static int is_free(lua_State *L) {
    const ptrdiff_t index = find_argument(L, THING_BALL);
    luaL_argcheck(L, index >= 0, 1, "there is no such ball");
    const double x = luaL_checknumber(L, 2), y = luaL_checknumber(L, 3);
    const rules *rules = rules_of(L);
    sandbox_charge(L, thing_count(rules, THING_BALL) + rules->scene->wall_count);
    const carom_id ball = carom_world_ball_at(world_of(L), (size_t)index).id;
    lua_pushboolean(L,
                    isfinite(x + y) && carom_game_spot_is_free(rules->game, ball, carom_vec(x, y)));
    return 1;
}

// ---- The table and the match --------------------------------------------------------------------

static int get_switch(lua_State *L, thing_kind kind,
                      bool (*is_enabled)(const carom_world *, carom_id)) {
    const ptrdiff_t index = find_argument(L, kind);
    if (index < 0) return lua_pushnil(L), 1;
    lua_createtable(L, 0, 3);
    set_integer(L, "id", index);
    set_text(L, "name", thing_name(rules_of(L), kind, (size_t)index));
    set_flag(L, "enabled", is_enabled(world_of(L), (carom_id)index));
    return 1;
}

static int get_wall(lua_State *L) {
    return get_switch(L, THING_WALL, carom_wall_is_enabled);
}

static int get_zone(lua_State *L) {
    return get_switch(L, THING_ZONE, carom_zone_is_enabled);
}

static int get_match(lua_State *L) {
    const rules *rules = rules_of(L);
    const carom_match match = carom_game_match(rules->game);
    const game_calls *calls = carom_game_calls(rules->game);
    const carom_id turn_bat = carom_game_turn_bat(rules->game);
    sandbox_charge(L, TABLE_WORK);
    lua_createtable(L, 0, 8);
    set_text(L, "phase", state_phase_names[match.phase]);
    set_number(L, "clock", match.clock_s);
    set_team(L, "turn", match.turn);
    set_team(L, "winner", match.winner);
    set_integer(L, "lives", match.lives);
    set_flag(L, "rolling", calls->shot.rolling);
    if (turn_bat != ANY_BAT) set_integer(L, "turn_bat", turn_bat);
    if (calls->hand.is_given) set_integer(L, "hand", calls->hand.ball);
    lua_newtable(L);
    for (size_t team = 0; team < rules->scene->team_count; team++) {
        set_integer(L, rules->scene->teams[team].name, match.score[team]);
    }
    lua_setfield(L, -2, "score");
    return 1;
}

static int get_tick(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)carom_world_tick(world_of(L)));
    return 1;
}

static int get_time(lua_State *L) {
    lua_pushnumber(L, (double)carom_world_tick(world_of(L)) / rules_of(L)->scene->world.tick_rate);
    return 1;
}

static int get_scene(lua_State *L) {
    rules *rules = rules_of(L);
    buffer_clear(&rules->text);
    scene_append(&rules->text, rules->scene, CAROM_SCENE_COMPACT);
    sandbox_charge(L, rules->text.length);
    value_push_json(L, &rules->text);
    buffer_release(&rules->text);
    return 1;
}

void game_open(lua_State *L) {
    static const luaL_Reg readers[] = {
        {"ball", get_ball}, {"balls", get_balls}, {"bat", get_bat},     {"bats", get_bats},
        {"wall", get_wall}, {"zone", get_zone},   {"is_free", is_free}, {"match", get_match},
        {"tick", get_tick}, {"time", get_time},   {"scene", get_scene}, {NULL, NULL},
    };
    luaL_newlib(L, readers);
    commands_open(L);
    lua_setglobal(L, "game");
}
