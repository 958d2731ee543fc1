// A ball is served clear of flippers, paddles and runners.
#include <stdio.h>
#include <string.h>

#include "core/game/model.h"
#include "protocol/scene/scene.h"
#include "tests/support/physics.h"

typedef struct match {
    carom_model model;
    carom_game *game;
    carom_scratch *scratch;
} match;

/// The ball starts at (50, 30), and comes back there from a pocket. `more` ends the scene.
static void open_match(match *m, const char *more) {
    char text[1024];
    snprintf(text, sizeof text,
             "{'size':[100,60],'teams':[{'name':'a'}],'pockets':[{'x':90,'y':5,'radius':2}],"
             "'balls':[{'x':50,'y':30,'radius':1,'scores':false}],%s}",
             more);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    json_error error;
    if (!scene_parse(text, strlen(text), NULL, &m->model, &error)) fail_msg("%s", error.cause);
    MUST(carom_game_from_model(&m->model, &m->game));
    m->scratch = carom_scratch_create();
}

static void close_match(match *m) {
    carom_scratch_destroy(m->scratch);
    carom_game_destroy(m->game);
    carom_model_release(&m->model);
}

static void step_until(match *m, carom_game_event_type type) {
    for (int tick = 0; tick < 600; tick++) {
        carom_report report;
        MUST(carom_game_step(m->game, m->scratch, false, &report));
        for (size_t i = 0; i < report.event_count; i++) {
            if (report.events[i].type == type) return;
        }
    }
    fail_msg("the event never came");
}

static void send_to_pocket(match *m) {
    const carom_input input = {CAROM_INPUT_PLACE_BALL, .point = {80, 5}, .velocity = {30, 0}};
    MUST(carom_game_apply(m->game, &input));
}

static void a_serve_moves_off_a_flipper_a_paddle_or_a_runner(void **state) {
    (void)state;
    static const char *const scenes[] = {
        ("'bats':[{'x':5,'y':5,'radius':1,'control':'buttons'}],'flippers':[{'x':42,'y':30,"
         "'length':12,'radius':1,'rest':1,'raised':0,'speed':20,'bat':0,'button':'kick'}]"),
        "'bats':[{'x':20,'y':30,'radius':1,'span':[0,30]}]",
        "'bats':[{'x':20,'y':30,'radius':9,'control':'run'}]"};
    for (int i = 0; i < 3; i++) {
        match m;
        open_match(&m, scenes[i]);
        send_to_pocket(&m);
        const carom_controls press = {sizeof press, CAROM_CONTROL_BUTTONS, .buttons = 1};
        MUST(carom_game_control(m.game, 0, &press));
        MUST(carom_game_place_bat(m.game, 0, carom_vec(50, 36)));
        step_until(&m, CAROM_GAME_SERVE);
        const carom_world *world = carom_game_world(m.game);
        assert_false(has_overlap(world));
        assert_between(carom_length(carom_sub(ball_at(world, 0).position, carom_vec(50, 30))), 1,
                       5);
        close_match(&m);
    }
}

static void a_paddle_steps_back_from_a_held_ball(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++) {
        match m;
        open_match(&m,
                   "'match':{'countdown':1},"
                   "'bats':[{'x':20,'y':20,'radius':1,'span':[0,30],'team':'a','max_speed':0}]");
        MUST(carom_game_place_bat(m.game, 0, carom_vec(50 + 0.5 * i, 36)));
        step_until(&m, CAROM_GAME_SERVE);
        assert_false(has_overlap(carom_game_world(m.game)));
        assert_true(ball_at(carom_game_world(m.game), 0).position.x == 50);
        close_match(&m);
    }
}

static void a_runner_that_steps_back_keeps_its_move(void **state) {
    (void)state;
    match m;
    open_match(&m, "'match':{'countdown':1},'bats':[{'x':20,'y':20,'radius':5,'team':'a',"
                   "'control':'run','acceleration':1}]");
    MUST(carom_game_place_bat(m.game, 0, carom_vec(47, 30)));
    const carom_controls move = {sizeof move, CAROM_CONTROL_MOVE, .move = {-1, 0}};
    MUST(carom_game_control(m.game, 0, &move));
    step_until(&m, CAROM_GAME_SERVE);
    const carom_world *world = carom_game_world(m.game);
    assert_false(has_overlap(world));
    for (int tick = 0; tick < 60; tick++)
        MUST(carom_game_step(m.game, m.scratch, false, &(carom_report){0}));
    assert_close(carom_world_bat_at(world, 0).velocity.x, -1, 0.02);

    MUST(carom_game_push_bat(m.game, 0, carom_vec(0, -7)));
    assert_true(carom_world_bat_at(world, 0).velocity.y == -7);
    close_match(&m);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_serve_moves_off_a_flipper_a_paddle_or_a_runner),
        cmocka_unit_test(a_paddle_steps_back_from_a_held_ball),
        cmocka_unit_test(a_runner_that_steps_back_keeps_its_move),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
