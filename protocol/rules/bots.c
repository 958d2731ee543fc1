// Lending a script to a bot, which tries its moves on a copy of the game.
#include <math.h>

#include "core/bots/script.h"
#include "protocol/rules/local.h"

static void *open_rules(carom_game *copy) {
    return rules_create(copy, NULL);
}

static void close_rules(void *rules) {
    rules_destroy(rules);
}

static bool resume(void *rules) {
    return rules_resume(rules);
}

static bool after_step(void *rules, const carom_report *report) {
    return rules_after_step(rules, report);
}

static uint64_t work(const void *rules) {
    return rules_work(rules);
}

// ---- Advice -------------------------------------------------------------------------------------

typedef struct question {
    carom_id bat;
    bot_advice answer;
} question;

/// Pops a number.
static double take_number(lua_State *L, const char *name) {
    const double number = lua_tonumber(L, -1);
    if (lua_type(L, -1) != LUA_TNUMBER || !(fabs(number) <= CAROM_MAGNITUDE_MAX)) {
        luaL_error(L, "advice: %s must be a number", name);
    }
    lua_pop(L, 1);
    return number;
}

/// Reads the table on top of the stack.
static bot_advice read_advice(lua_State *L) {
    const int table = lua_gettop(L);
    bot_advice advice = {0};
    advice.has_score = lua_getfield(L, table, "score") != LUA_TNIL;
    if (advice.has_score) advice.score = take_number(L, "score");
    advice.has_place = lua_getfield(L, table, "to") != LUA_TNIL;
    if (advice.has_place) {
        if (!lua_istable(L, -1)) luaL_error(L, "advice: to must be {x, y}");
        lua_geti(L, -1, 1);
        advice.place.x = take_number(L, "to[1]");
        lua_geti(L, -1, 2);
        advice.place.y = take_number(L, "to[2]");
    }
    return advice;
}

static int ask(lua_State *L) {
    question *asked = lua_touserdata(L, 1);
    if (lua_getglobal(L, "advice") == LUA_TNIL) return 0;
    rules_recall(L);
    lua_pushinteger(L, asked->bat);
    lua_call(L, 1, 1);
    if (lua_isnil(L, -1)) return 0;
    if (!lua_istable(L, -1)) return luaL_error(L, "advice must return a table");
    asked->answer = read_advice(L);
    return 0;
}

bool rules_advise(rules *rules, carom_id bat, bot_advice *advice) {
    question asked = {bat};
    const bool answered = !rules->lua || sandbox_call(rules, ask, &asked);
    *advice = asked.answer;
    return answered;
}

/// A bot whose advice fails does without it, and keeps the rest of the script.
static bot_advice advise(void *script, carom_id bat) {
    rules *rules = script;
    bot_advice advice = {0};
    if (rules->advice_has_failed || rules_advise(rules, bat, &advice)) return advice;
    rules->advice_has_failed = true;
    rules_resume(rules);
    return advice;
}

carom_status rules_make_bot(const carom_model *scene, carom_id bat, carom_strength strength,
                            uint64_t seed, carom_bot **bot) {
    static const bot_script script = {open_rules, close_rules, resume, after_step, advise, work};
    const carom_status status = carom_bot_from_model(scene, bat, strength, seed, bot);
    if (status == CAROM_OK && scene->script) carom_bot_use_script(*bot, &script);
    return status;
}
