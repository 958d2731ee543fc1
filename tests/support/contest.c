#include "tests/support/contest.h"

#include <string.h>

#include "protocol/scene/scene.h"
#include "server/catalog.h"

static contest *start(contest *c) {
    c->scratch = carom_scratch_create();
    assert_int_equal(carom_game_from_model(&c->scene, &c->game), CAROM_OK);
    c->rules = rules_create(c->game, NULL);
    return c;
}

contest *contest_open_built_in(const char *name) {
    contest *c = test_calloc(1, sizeof *c);
    assert_true(catalog_load_argument(name, &c->scene));
    return start(c);
}

contest *contest_open(const char *json, const char *script) {
    contest *c = test_calloc(1, sizeof *c);
    const size_t size = strlen(json);
    char *text = test_malloc(size);
    for (size_t i = 0; i < size; i++) text[i] = json[i] == '\'' ? '"' : json[i];
    json_error error;
    const bool was_read =
        scene_parse(text, size, NULL, &c->scene, &error) &&
        (!script || rules_attach(&c->scene, (byte_run){script, strlen(script)}, &error));
    test_free(text);
    if (!was_read) fail_msg("%s: %s", error.place, error.cause);
    return start(c);
}

static void dismiss_bots(contest *c) {
    for (size_t i = 0; i < CONTEST_SEATS_MAX; i++) carom_bot_destroy(c->bots[i]);
    memset(c->bots, 0, sizeof c->bots);
}

void contest_close(contest *c) {
    dismiss_bots(c);
    rules_destroy(c->rules);
    carom_game_destroy(c->game);
    carom_scratch_destroy(c->scratch);
    carom_model_release(&c->scene);
    test_free(c);
}

void contest_begin(contest *c, int team_size, int first, int second, uint64_t seed) {
    dismiss_bots(c);
    int seated[2] = {0};
    for (carom_id bat = 0; (size_t)bat < c->scene.bat_count; bat++) {
        const int team = c->scene.bats[bat].team == CAROM_NO_TEAM ? 0 : c->scene.bats[bat].team;
        const bool plays = bat < CONTEST_SEATS_MAX && team < 2 && seated[team]++ < team_size;
        const int strength = team == 0 ? first : second;
        carom_game_input(c->game, &(game_input){CAROM_INPUT_PRESENT, bat, .on = plays});
        if (!plays || strength == NO_BOT) continue;
        assert_int_equal(rules_make_bot(&c->scene, bat, strength, seed, &c->bots[bat]), CAROM_OK);
    }
    const game_input reset = {CAROM_INPUT_RESET, .seed = seed};
    assert_int_equal(carom_game_input(c->game, &reset), CAROM_OK);
    if (!rules_start(c->rules)) fail_msg("%s", rules_error(c->rules));
    c->ticks = c->overruns = 0;
    c->work = 0;
    memset(c->counts, 0, sizeof c->counts);
}

static void let_bot_play(contest *c, carom_id bat) {
    const uint64_t before = carom_bot_work(c->bots[bat]);
    carom_controls controls = {sizeof controls};
    carom_bot_control(c->bots[bat], c->game, &controls);
    const game_input input = controls_input(bat, &controls);
    if (controls.given) c->refusals += carom_game_input(c->game, &input) != CAROM_OK;
    const uint64_t work = carom_bot_work(c->bots[bat]) - before;
    c->work += work;
    c->overruns += work > CONTEST_TICK_WORK;
}

void contest_step(contest *c) {
    for (carom_id bat = 0; bat < CONTEST_SEATS_MAX; bat++) {
        if (c->bots[bat]) let_bot_play(c, bat);
    }
    carom_report report;
    assert_int_equal(carom_game_step(c->game, c->scratch, rules_want_hits(c->rules), &report),
                     CAROM_OK);
    for (size_t i = 0; i < report.event_count; i++) c->counts[report.events[i].type] += 1;
    if (!rules_after_step(c->rules, &report)) fail_msg("%s", rules_error(c->rules));
    c->ticks += 1;
}

carom_match contest_finish(contest *c) {
    while (carom_game_match(c->game).phase != CAROM_PHASE_OVER && c->ticks < CONTEST_TICKS_MAX) {
        contest_step(c);
    }
    return carom_game_match(c->game);
}
