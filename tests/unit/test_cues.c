// Seats that touch nothing, under the rules of a match: cues, and buttons that work flippers.
#include <stdio.h>

#include "core/game/game.h"
#include "protocol/scene/scene.h"
#include "tests/support/physics.h"

typedef struct match {
    carom_model scene;
    carom_game *game;
    carom_scratch *scratch;
    int counts[CAROM_GAME_OVER + 1];
} match;

/// The scene is written with ' in place of ".
static void open_match(match *m, const char *format, const char *more) {
    char text[2048];
    const int size = snprintf(text, sizeof text, "{%s%s}", format, more);
    for (char *c = text; *c; c++) *c = (char)(*c == '\'' ? '"' : *c);
    json_error error = {0};
    *m = (match){.scratch = carom_scratch_create()};
    if (!scene_parse(text, (size_t)size, NULL, &m->scene, &error)) fail_msg("%s", error.cause);
    MUST(carom_game_from_model(&m->scene, &m->game));
}

static void close_match(match *m) {
    carom_game_destroy(m->game);
    carom_scratch_destroy(m->scratch);
    carom_model_release(&m->scene);
}

static void play(match *m, int ticks) {
    for (carom_report report; ticks > 0; ticks--) {
        MUST(carom_game_step(m->game, m->scratch, false, &report));
        for (size_t i = 0; i < report.event_count; i++) m->counts[report.events[i].type] += 1;
    }
}

/// Returns why the shot was refused, or "".
static const char *shoot(match *m, carom_id bat, double vx, double top) {
    const carom_controls stroke = {sizeof stroke, CAROM_CONTROL_SHOT,
                                   .shot = {0, {vx, 0}, {0, top}}};
    const char *field = NULL, *fault = carom_game_fault(m->game, bat, &stroke, &field);
    assert_int_equal(carom_game_control(m->game, bat, &stroke) == CAROM_OK, !fault);
    return fault ? fault : "";
}

// The cues' areas are far from every ball, and one of them starts on top of the first.
static const char TABLE[] =
    "'size':[100,50],'surface':{'sliding':40,'rolling':10},'teams':[{'name':'a'},{'name':'b'}],"
    "'balls':[{'x':20,'y':25,'radius':1,'rolls':true,'scores':false},"
    "  {'x':40,'y':25,'radius':1,'rolls':true},{'x':90,'y':5,'radius':1}],"
    "'pockets':[{'x':60,'y':25,'radius':2}],"
    "'bats':[{'x':20,'y':25,'radius':1,'control':'cue','team':'a'},"
    "  {'x':2,'y':2,'radius':1,'control':'cue','team':'b','area':[0,0,4,4]}],";

static void a_shot_takes_the_turn(void **state) {
    (void)state;
    match m;
    open_match(&m, TABLE, "'match':{'turns':true,'countdown':0.1,'pause':0}");
    assert_string_equal(shoot(&m, 0, 10, 0), "the match is not in play");
    play(&m, 600);
    assert_close(carom_world_bat_at(m.game->world, 0).position.x, 20, 0);
    assert_string_equal(shoot(&m, 1, 10, 0), "it is not your turn");
    assert_string_equal(shoot(&m, 0, 0.01, 0), "");
    assert_string_equal(shoot(&m, 0, 10, 0), "the balls are still moving");
    play(&m, 1);
    assert_int_equal(carom_game_match(m.game).turn, 1);

    // The second cue pots a ball from where it stands, and so goes again.
    play(&m, 600);
    assert_string_equal(shoot(&m, 1, 55, -0.3), "");
    play(&m, 10);
    assert_string_equal(shoot(&m, 0, 10, 0), "the balls are still moving");
    play(&m, 600);
    assert_int_equal(carom_game_match(m.game).score[1], 1);
    assert_int_equal(carom_game_match(m.game).turn, 1);
    assert_int_equal(m.counts[CAROM_GAME_FREED], 0);
    close_match(&m);
}

static void a_turn_lasts_until_back_spin_has_done_its_work(void **state) {
    (void)state;
    match m;
    open_match(&m, TABLE, "'match':{'turns':true,'countdown':0,'pause':0}");
    MUST(carom_ball_place(m.game->world, 1, carom_vec(22.5, 25), carom_vec(0, 0)));
    MUST(carom_world_set(m.game->world, CAROM_BALL, 1, CAROM_PROPERTY_DAMPING, 1e-300));
    assert_string_equal(shoot(&m, 0, 30, -0.5), "");
    play(&m, 300);
    assert_between(ball_at(m.game->world, 0).position.x, 5, 17);
    close_match(&m);
}

static void without_turns_a_shot_is_its_teams_touch(void **state) {
    (void)state;
    match m;
    open_match(&m, TABLE, "'match':{'countdown':0}");
    assert_string_equal(shoot(&m, 0, 1, 0), "");
    play(&m, 1);
    assert_string_equal(shoot(&m, 1, 55, -0.3), "");
    play(&m, 600);
    assert_int_equal(carom_game_match(m.game).score[0], 0);
    assert_int_equal(carom_game_match(m.game).score[1], 1);
    assert_int_equal(m.counts[CAROM_GAME_FREED], 0);
    close_match(&m);
}

static void flippers_wait_for_a_ball_that_moves_but_not_for_one_that_is_stuck(void **state) {
    (void)state;
    match m;
    open_match(&m,
               "'size':[100,100],'balls':[{'x':50,'y':10,'vx':30,'radius':1}],"
               "'bats':[{'x':2,'y':98,'radius':1,'control':'buttons','area':[0,96,4,100]}],"
               "'flippers':[{'x':40,'y':90,'length':8,'radius':1,'rest':0.4,'raised':-0.4,"
               "  'speed':20,'bat':0,'button':'left'}],",
               "'match':{'countdown':0}");
    play(&m, 900);
    assert_int_equal(m.counts[CAROM_GAME_FREED], 0);
    MUST(carom_ball_set_velocity(m.game->world, 0, carom_vec(0, 0)));
    play(&m, 400);
    assert_int_equal(m.counts[CAROM_GAME_FREED], 1);
    close_match(&m);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shot_takes_the_turn),
        cmocka_unit_test(a_turn_lasts_until_back_spin_has_done_its_work),
        cmocka_unit_test(without_turns_a_shot_is_its_teams_touch),
        cmocka_unit_test(flippers_wait_for_a_ball_that_moves_but_not_for_one_that_is_stuck),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
