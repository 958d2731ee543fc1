// Matches that could stall: a spot that is taken, a turn with no shot, and a pinned ball.
#include "tests/support/table.h"

enum { LEFT, RIGHT };

#define TABLE "'size':[100,60],'tick_rate':10,'teams':[{'name':'left'},{'name':'right'}],"
#define BATS                                                                                       \
    "'bats':[{'x':5,'y':5,'radius':2,'team':'left','area':[0,0,30,60]},"                           \
    "{'x':95,'y':5,'radius':2,'team':'right','area':[70,0,100,60]}],"

static double gap_between(const table *t, size_t a, size_t b) {
    const carom_ball first = table_ball(t, a), second = table_ball(t, b);
    return carom_length(carom_sub(first.position, second.position)) - first.radius - second.radius;
}

static void a_scratched_cue_ball_comes_back_beside_a_ball_on_its_spot(void **state) {
    (void)state;
    table *t = table_open_built_in("pool");
    table_step_until(t, CAROM_GAME_SERVE, 999);
    table_apply(t, PLACE_BALL, .id = 1, .point = {380, 360});
    table_apply(t, PLACE_BALL, .id = 0, .point = {600, 170}, .velocity = {0, -400});
    table_step_until(t, CAROM_GAME_POCKET, 99);
    table_step(t, 5);
    assert_int_equal(table_match(t).phase, CAROM_PHASE_COUNTDOWN);
    assert_at(table_ball(t, 0).position, 347.5, 360);
    table_step_until(t, CAROM_GAME_SERVE, 999);
    table_step(t, 30);
    assert_at(table_ball(t, 0).position, 347.5, 360);
    assert_at(table_ball(t, 1).position, 380, 360);
    table_close(t);
}

static void a_serve_moves_aside_but_not_through_a_wall(void **state) {
    (void)state;
    table *t = table_open("{" TABLE BATS "'match':{'countdown':0,'free_after':0},"
                          "'walls':[{'from':[48.9,0],'to':[48.9,60]}],"
                          "'goals':[{'from':[90,20],'to':[90,40],'team':'left'}],"
                          "'balls':[{'x':50,'y':30,'radius':1},{'x':60,'y':50,'radius':8}]}");
    table_apply(t, PLACE_BALL, .id = 1, .point = {57, 30});
    table_apply(t, PLACE_BALL, .id = 0, .point = {89, 30}, .velocity = {20, 0});
    table_step_until(t, CAROM_GAME_SERVE, 99);
    assert_true(gap_between(t, 0, 1) >= 0.0 && gap_between(t, 0, 1) < 0.25);
    assert_true(table_ball(t, 0).position.x >= 49.9);
    table_close(t);
}

static void the_turn_skips_a_team_that_can_reach_no_ball(void **state) {
    (void)state;
    table *t = table_open("{" TABLE BATS "'match':{'countdown':0,'turns':true},"
                          "'balls':[{'x':80,'y':30,'radius':1,'damping':0.01}]}");
    table_step(t, 1);
    assert_int_equal(table_match(t).turn, RIGHT);
    table_step_until(t, CAROM_GAME_SERVE, 99);
    // A shot that stays in the shooter's own half.
    table_apply(t, PLACE_BALL, .point = {80, 30}, .velocity = {0, 20});
    table_step_until(t, CAROM_GAME_SERVE, 99);
    assert_int_equal(table_match(t).turn, RIGHT);
    table_apply(t, PLACE_BALL, .point = {20, 30}, .velocity = {0, 20});
    table_step_until(t, CAROM_GAME_SERVE, 99);
    assert_int_equal(table_match(t).turn, LEFT);
    table_close(t);
}

static void a_ball_is_freed_to_the_team_that_plays_next(void **state) {
    (void)state;
    table *t = table_open("{" TABLE BATS "'match':{'countdown':0,'turns':true,'free_after':1},"
                          "'balls':[{'x':20,'y':30,'radius':1}]}");
    table_apply(t, PLACE_BALL, .point = {50, 30});
    table_step_until(t, CAROM_GAME_FREED, 99);
    table_step_until(t, CAROM_GAME_SERVE, 99);
    assert_int_equal(table_match(t).turn, RIGHT);
    assert_at(table_ball(t, 0).position, 72, 30);
    table_close(t);
}

#define CORNER(rules)                                                                              \
    "{" TABLE BATS "'match':{'countdown':0," rules "},"                                            \
    "'balls':[{'x':20,'y':30,'radius':1,'restitution':0.5}]}"

/// Pokes at a ball in the corner until it is freed, and returns the ticks that this took. The game
/// is restored from a snapshot of itself before every tick.
static int ticks_to_free(const char *scene) {
    table *t = table_open(scene);
    table_apply(t, PLACE_BALL, .point = {1, 1});
    int ticks = 0;
    for (; ticks < 999 && t->counts[CAROM_GAME_FREED] == 0; ticks++) {
        uint8_t bytes[1024];
        const size_t size = carom_game_snapshot(t->game, bytes, sizeof bytes);
        assert_int_equal(carom_game_restore(t->game, bytes, size), CAROM_OK);
        const double corner = ticks % 2 ? 5 : 0;
        table_apply(t, TARGET, .point = {corner, corner});
        table_step(t, 1);
    }
    table_close(t);
    return ticks;
}

static void a_ball_that_is_pinned_in_a_corner_is_freed(void **state) {
    (void)state;
    assert_in_range(ticks_to_free(CORNER("'idle':3")), 30, 32);
    assert_in_range(ticks_to_free(CORNER("'free_after':2")), 80, 82);
    assert_int_equal(ticks_to_free(CORNER("'free_after':0")), 999);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scratched_cue_ball_comes_back_beside_a_ball_on_its_spot),
        cmocka_unit_test(a_serve_moves_aside_but_not_through_a_wall),
        cmocka_unit_test(the_turn_skips_a_team_that_can_reach_no_ball),
        cmocka_unit_test(a_ball_is_freed_to_the_team_that_plays_next),
        cmocka_unit_test(a_ball_that_is_pinned_in_a_corner_is_freed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
