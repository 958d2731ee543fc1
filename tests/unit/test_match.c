// Each rule of a match, on small tables at ten ticks a second, where the answers can be worked out.
#include "tests/support/table.h"

enum { LEFT, RIGHT };

#define TABLE "'size':[100,60],'tick_rate':10,'teams':[{'name':'left'},{'name':'right'}],"
#define BATS                                                                                       \
    "'bats':[{'x':5,'y':5,'radius':2,'team':'left','area':[0,0,30,60]},"                           \
    "{'x':95,'y':5,'radius':2,'team':'right','area':[70,0,100,60]}],"
#define GOALS                                                                                      \
    "'goals':[{'from':[90,20],'to':[90,40],'team':'left'},"                                        \
    "{'from':[10,20],'to':[10,40],'team':'right'}],"
#define DUEL(rules) "{" TABLE BATS GOALS "'balls':[{'x':50,'y':30,'radius':1}],'match':{" rules "}}"

/// Sends ball 0 over a goal line in one step.
static void score_for(table *t, int team) {
    const double side = team == LEFT ? 1.0 : -1.0;
    table_apply(t, PLACE_BALL, .point = {50 + 39 * side, 30}, .velocity = {20 * side, 0});
    table_step(t, 1);
}

static void a_countdown_holds_the_ball_until_the_serve(void **state) {
    (void)state;
    table *t =
        table_open("{" TABLE BATS "'balls':[{'x':50,'y':30,'vx':10,'radius':1}],'match':{}}");
    table_apply(t, TARGET, .point = {20, 20});
    table_step(t, 10);
    assert_int_equal(table_match(t).phase, CAROM_PHASE_COUNTDOWN);
    assert_true(table_match(t).countdown_s == 2.0 && table_match(t).clock_s == 0.0);
    assert_int_equal(table_ball(t, 0).presence, CAROM_HELD);
    assert_at(table_bat(t, 0).position, 20, 20);
    assert_int_equal(table_step_until(t, CAROM_GAME_SERVE, 99), 20);
    assert_int_equal(table_match(t).phase, CAROM_PHASE_PLAYING);
    table_step(t, 5);
    assert_at(table_ball(t, 0).position, 55, 30);
    assert_true(table_match(t).clock_s == 0.5);
    table_close(t);
}

static void the_serve_goes_to_the_side_that_conceded(void **state) {
    (void)state;
    table *t =
        table_open(DUEL("'countdown':0,'pause':0.5,'serve':{'offset':8,'speed':3,'bats':true}"));
    for (int team = LEFT; team <= RIGHT; team++) {
        const double side = team == LEFT ? 1.0 : -1.0;
        table_apply(t, TARGET, .point = {20, 50});
        score_for(t, team);
        assert_int_equal(table_match(t).score[team], 1);
        assert_int_equal(t->last[CAROM_GAME_GOAL].team, team);
        assert_at(table_ball(t, 0).position, 50 + 8 * side, 30);
        assert_at(table_bat(t, 0).position, 5, 5);
        assert_int_equal(table_step_until(t, CAROM_GAME_SERVE, 99), 5);
        assert_at(table_ball(t, 0).velocity, 3 * side, 0);
    }
    table_close(t);
}

static void a_bat_on_the_held_ball_strikes_it_at_the_serve(void **state) {
    (void)state;
    table *t = table_open_built_in("air-hockey");
    table_apply(t, TARGET, .id = 0, .point = {500, 300});
    table_apply(t, TARGET, .id = 1, .point = {900, 80});
    assert_in_range(table_step_until(t, CAROM_GAME_GOAL, 999), 181, 240);
    assert_int_equal(table_match(t).score[LEFT], 1);
    table_close(t);
}

static void spread_varies_a_serve_sideways_only(void **state) {
    (void)state;
    table *t = table_open(DUEL("'countdown':0,'pause':0,'serve':{'speed':5,'spread':2}"));
    double least = 0.0, most = 0.0;
    for (int i = 0; i < 100; i++) {
        score_for(t, LEFT);
        assert_true(table_ball(t, 0).velocity.x == 5.0);
        least = fmin(least, table_ball(t, 0).velocity.y);
        most = fmax(most, table_ball(t, 0).velocity.y);
    }
    assert_true(least >= -2.0 && least < -1.5 && most > 1.5 && most <= 2.0);
    table_close(t);
}

static void a_ball_that_bounces_out_of_the_goal_scores_once(void **state) {
    (void)state;
    table *t = table_open(DUEL("'countdown':0"));
    table_apply(t, PLACE_BALL, .point = {89, 30}, .velocity = {300, 0});
    table_step(t, 1);
    assert_int_equal(table_match(t).score[LEFT], 1);
    table_close(t);
}

static void play_on_scores_without_a_serve(void **state) {
    (void)state;
    table *t = table_open(DUEL("'countdown':0,'play_on':true"));
    score_for(t, LEFT);
    assert_int_equal(table_match(t).score[LEFT], 1);
    assert_int_equal(table_match(t).phase, CAROM_PHASE_PLAYING);
    assert_at(table_ball(t, 0).position, 91, 30);
    table_close(t);
}

static void play_does_not_stop_while_another_ball_is_live(void **state) {
    (void)state;
    table *t = table_open("{" TABLE BATS GOALS "'match':{'countdown':0},'balls':[{'x':50,'y':30,"
                          "'radius':1},{'x':50,'y':9,'radius':1},"
                          "{'x':89,'y':22,'vx':20,'radius':1,'scores':false}]}");
    score_for(t, LEFT);
    assert_int_equal(table_match(t).score[LEFT], 1);
    assert_int_equal(table_match(t).phase, CAROM_PHASE_PLAYING);
    assert_at(table_ball(t, 0).position, 50, 30);
    assert_at(table_ball(t, 2).position, 91, 22);
    table_close(t);
}

static void the_first_to_the_points_wins(void **state) {
    (void)state;
    table *t = table_open(DUEL("'points':2,'countdown':0,'pause':0"));
    score_for(t, RIGHT);
    score_for(t, LEFT);
    assert_int_equal(table_match(t).winner, CAROM_NO_TEAM);
    score_for(t, RIGHT);
    assert_int_equal(table_match(t).phase, CAROM_PHASE_OVER);
    assert_int_equal(table_match(t).winner, RIGHT);
    assert_int_equal(t->report.event_count, 2);
    assert_int_equal(t->last[CAROM_GAME_OVER].team, RIGHT);
    score_for(t, LEFT);
    assert_int_equal(table_match(t).score[LEFT], 1);
    assert_int_equal(t->counts[CAROM_GAME_OVER], 1);
    table_close(t);
}

static void the_earlier_of_two_goals_in_a_step_decides(void **state) {
    (void)state;
    table *t =
        table_open("{" TABLE BATS GOALS "'match':{'points':1,'countdown':0},'balls':["
                   "{'x':87,'y':30,'vx':40,'radius':1},{'x':11,'y':30,'vx':-40,'radius':1}]}");
    table_step(t, 1);
    assert_true(table_match(t).winner == RIGHT && table_match(t).score[LEFT] == 0);
    table_close(t);
}

static void the_leader_wins_at_the_time_limit(void **state) {
    (void)state;
    table *t = table_open(DUEL("'time':2,'countdown':0"));
    score_for(t, LEFT);
    assert_true(table_match(t).clock_s == 1.9);
    // The clock stands still for the second before the serve.
    assert_int_equal(table_step_until(t, CAROM_GAME_OVER, 99), 10 + 19);
    assert_int_equal(table_match(t).winner, LEFT);
    table_close(t);
}

static void a_tie_goes_to_overtime_or_is_a_draw(void **state) {
    (void)state;
    table *t = table_open(DUEL("'time':1,'countdown':0"));
    table_step(t, 20);
    assert_true(table_match(t).phase == CAROM_PHASE_PLAYING && table_match(t).clock_s == 0.0);
    score_for(t, RIGHT);
    assert_int_equal(table_match(t).winner, RIGHT);
    table_close(t);

    t = table_open(DUEL("'time':1,'countdown':0,'overtime':false"));
    assert_int_equal(table_step_until(t, CAROM_GAME_OVER, 99), 10);
    assert_int_equal(table_match(t).winner, CAROM_NO_TEAM);
    table_close(t);
}

static void a_match_waits_for_each_team_and_keeps_its_score(void **state) {
    (void)state;
    table *t = table_open(DUEL("'countdown':1,'pause':0"));
    table_step(t, 10);
    score_for(t, LEFT);
    table_apply(t, PLACE_BALL, .point = {20, 30}, .velocity = {-20, 0});
    table_apply(t, PRESENT, .id = 1, .on = false);
    assert_int_equal(table_match(t).phase, CAROM_PHASE_PLAYING);
    table_step(t, 99);
    assert_int_equal(table_match(t).phase, CAROM_PHASE_WAITING);
    assert_at(table_ball(t, 0).position, 50, 30);
    table_apply(t, PRESENT, .id = 1, .on = true);
    assert_int_equal(table_step_until(t, CAROM_GAME_SERVE, 99), 10);
    assert_true(table_match(t).score[LEFT] == 1 && table_match(t).score[RIGHT] == 0);
    table_close(t);
}

static void players_asks_for_more_bats(void **state) {
    (void)state;
    table *t = table_open("{'size':[99,9],'match':{'players':2,'countdown':0},'bats':[{'x':5,'y':5,"
                          "'radius':1},{'x':9,'y':5,'radius':1},{'x':15,'y':5,'radius':1}]}");
    for (carom_id bat = 0; bat < 2; bat++) {
        table_apply(t, PRESENT, .id = bat, .on = false);
        table_step(t, 1);
        assert_int_equal(table_match(t).phase,
                         bat == 0 ? CAROM_PHASE_PLAYING : CAROM_PHASE_WAITING);
    }
    table_close(t);
}

static void a_ball_out_of_reach_is_freed(void **state) {
    (void)state;
    table *t = table_open(DUEL("'countdown':0,'free_after':2,'serve':{'offset':25}"));
    table_apply(t, PLACE_BALL, .point = {30.5, 30});
    table_step(t, 99);
    assert_int_equal(t->counts[CAROM_GAME_FREED], 0);
    table_apply(t, PLACE_BALL, .point = {31.5, 30}, .velocity = {0, 40});
    assert_int_equal(table_step_until(t, CAROM_GAME_FREED, 99), 20);
    assert_at(table_ball(t, 0).position, 75, 30);
    table_close(t);
}

static void a_freed_ball_is_never_served_out_of_reach(void **state) {
    (void)state;
    table *t = table_open(DUEL("'countdown':0"));
    assert_int_equal(table_step_until(t, CAROM_GAME_FREED, 99), 50);
    assert_at(table_ball(t, 0).position, 28, 30);
    table_close(t);
}

static void an_idle_ball_goes_to_the_other_side(void **state) {
    (void)state;
    table *t = table_open(DUEL("'countdown':0,'idle':3,'serve':{'offset':25}"));
    table_apply(t, PLACE_BALL, .point = {80, 50});
    assert_int_equal(table_step_until(t, CAROM_GAME_FREED, 99), 30);
    assert_at(table_ball(t, 0).position, 25, 30);
    table_close(t);
}

static void pace_turns_a_steep_ball_and_hurries_a_slow_one(void **state) {
    (void)state;
    table *t = table_open(DUEL("'countdown':0,'pace':[3,0]"));
    table_apply(t, PLACE_BALL, .point = {50, 30}, .velocity = {0, -5});
    table_step(t, 1);
    assert_at(table_ball(t, 0).velocity, 3, -4);
    table_apply(t, PLACE_BALL, .point = {50, 30}, .velocity = {-1, 1});
    table_step(t, 1);
    assert_at(table_ball(t, 0).velocity, -3, 0);
    table_close(t);
}

#define SOLO                                                                                       \
    "'size':[100,60],'tick_rate':10,'teams':[{'name':'me'}],"                                      \
    "'bats':[{'x':5,'y':5,'radius':2,'team':'me'}],'balls':[{'x':50,'y':30,'vx':40,'radius':1}],"

static void bricks_break_and_the_last_ends_the_match(void **state) {
    (void)state;
    table *t =
        table_open("{" SOLO "'match':{'countdown':0},'bricks':[{'box':[60,25,65,35],'hits':2,"
                   "'points':5},{'box':[35,25,40,35]}]}");
    table_step_until(t, CAROM_GAME_BRICK, 9);
    assert_true(carom_game_brick_hits(t->game, 0) == 1 && table_match(t).score[0] == 0);
    table_step_until(t, CAROM_GAME_BRICK, 9);
    assert_true(carom_game_brick_hits(t->game, 1) == 0 && table_match(t).score[0] == 1);
    assert_int_equal(t->last[CAROM_GAME_BRICK].other, 1);
    table_apply(t, PLACE_BALL, .point = {50, 30}, .velocity = {-40, 0});
    table_step(t, 10);
    assert_at(table_ball(t, 0).position, 10, 30);
    table_step_until(t, CAROM_GAME_OVER, 99);
    assert_true(table_match(t).score[0] == 6 && table_match(t).winner == 0);
    table_close(t);
}

static void the_corner_of_a_brick_is_one_hit(void **state) {
    (void)state;
    table *t = table_open("{" SOLO "'bricks':[{'box':[60,40,70,50],'hits':3}]}");
    table_apply(t, PLACE_BALL, .point = {50, 30}, .velocity = {20, 20});
    table_step(t, 10);
    assert_int_equal(carom_game_brick_hits(t->game, 0), 2);
    table_close(t);
}

static void a_brick_counts_for_the_last_bat(void **state) {
    (void)state;
    table *t = table_open("{" TABLE BATS "'balls':[{'x':80,'y':5,'vx':40,'radius':1}],"
                          "'bricks':[{'box':[45,1,50,9],'points':3}]}");
    table_step_until(t, CAROM_GAME_BRICK, 99);
    assert_true(table_match(t).score[LEFT] == 0 && table_match(t).score[RIGHT] == 3);
    table_close(t);
}

static void leaving_the_field_costs_a_life(void **state) {
    (void)state;
    table *t = table_open("{" SOLO "'match':{'countdown':0,'lives':2,'field':[0,0,80,60]}}");
    assert_int_equal(table_step_until(t, CAROM_GAME_LIFE, 99), 8);
    assert_true(table_match(t).lives == 1 && table_match(t).phase == CAROM_PHASE_COUNTDOWN);
    assert_int_equal(table_step_until(t, CAROM_GAME_OVER, 99), 10 + 8);
    assert_true(table_match(t).lives == 0 && table_match(t).winner == CAROM_NO_TEAM);
    table_close(t);
}

static void a_goal_for_a_team_with_no_bat_costs_a_life(void **state) {
    (void)state;
    table *t = table_open("{'size':[100,60],'bats':[{'x':5,'y':5,'radius':2,'team':'me'}],"
                          "'balls':[{'x':50,'y':30,'vx':40,'radius':1}],'match':{'lives':3},"
                          "'goals':[{'from':[90,0],'to':[90,60],'team':'house'}]}");
    table_step_until(t, CAROM_GAME_GOAL, 999);
    assert_int_equal(table_match(t).lives, 2);
    table_close(t);
}

#define POOL(rules)                                                                                \
    "{" TABLE "'pockets':[{'x':90,'y':30,'radius':3}],'match':{'countdown':0,'turns':true," rules  \
    "},'bats':[{'x':40,'y':30,'radius':1,'team':'left','mask':['cue']},"                           \
    "{'x':5,'y':5,'radius':1,'team':'right','mask':['cue']}],"                                     \
    "'balls':[{'x':50,'y':30,'radius':1,'damping':0.2,'scores':false,'group':['cue']},"            \
    "{'x':80,'y':30,'radius':1,'damping':0.2},{'x':20,'y':50,'radius':1,'damping':0.2}]}"

static void a_turn_lasts_while_balls_drop(void **state) {
    (void)state;
    table *t = table_open(POOL("'pause':0.5"));
    assert_true(table_match(t).turn == LEFT && table_bat(t, 0).present && !table_bat(t, 1).present);
    assert_true(carom_game_bat_is_seated(t->game, 1));
    table_apply(t, TARGET, .point = {45, 30});
    table_step(t, 1);
    table_apply(t, TARGET, .point = {49.5, 30});
    table_step(t, 1);
    assert_false(table_bat(t, 0).present);
    table_step_until(t, CAROM_GAME_POCKET, 99);
    assert_true(t->last[CAROM_GAME_POCKET].ball == 1 && table_match(t).score[LEFT] == 1);
    assert_int_equal(table_ball(t, 1).presence, CAROM_OUT);
    table_step_until(t, CAROM_GAME_SERVE, 99);
    assert_true(table_match(t).turn == LEFT && table_bat(t, 0).present);

    table_apply(t, PLACE_BALL, .point = {50, 10}, .velocity = {10, 0});
    table_apply(t, TARGET, .id = 1, .point = {30, 20});
    table_step_until(t, CAROM_GAME_SERVE, 99);
    assert_true(table_match(t).turn == RIGHT && table_bat(t, 1).present &&
                !table_bat(t, 0).present);
    assert_at(table_bat(t, 1).position, 30, 20);
    assert_at(table_ball(t, 0).velocity, 0, 0);
    table_close(t);
}

static void pocketing_the_cue_ball_ends_the_turn(void **state) {
    (void)state;
    table *t = table_open(POOL("'pause':0.5"));
    table_apply(t, PLACE_BALL, .id = 1, .point = {85, 30}, .velocity = {30, 0});
    table_apply(t, PLACE_BALL, .id = 0, .point = {90, 20}, .velocity = {0, 30});
    table_step_until(t, CAROM_GAME_SERVE, 99);
    assert_int_equal(t->counts[CAROM_GAME_POCKET], 2);
    assert_true(table_match(t).turn == RIGHT && table_match(t).score[LEFT] == 1);
    assert_at(table_ball(t, 0).position, 50, 30);

    table_apply(t, PLACE_BALL, .id = 2, .point = {85, 30}, .velocity = {30, 0});
    table_step_until(t, CAROM_GAME_OVER, 99);
    assert_true(table_match(t).score[RIGHT] == 1 && table_match(t).winner == CAROM_NO_TEAM);
    table_close(t);
}

static void the_shot_clock_passes_the_turn(void **state) {
    (void)state;
    table *t = table_open(POOL("'idle':2"));
    table_step(t, 19);
    assert_int_equal(table_match(t).turn, LEFT);
    table_step(t, 1);
    assert_true(table_match(t).turn == RIGHT && table_match(t).phase == CAROM_PHASE_COUNTDOWN);
    table_close(t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_countdown_holds_the_ball_until_the_serve),
        cmocka_unit_test(the_serve_goes_to_the_side_that_conceded),
        cmocka_unit_test(a_bat_on_the_held_ball_strikes_it_at_the_serve),
        cmocka_unit_test(spread_varies_a_serve_sideways_only),
        cmocka_unit_test(a_ball_that_bounces_out_of_the_goal_scores_once),
        cmocka_unit_test(play_on_scores_without_a_serve),
        cmocka_unit_test(play_does_not_stop_while_another_ball_is_live),
        cmocka_unit_test(the_first_to_the_points_wins),
        cmocka_unit_test(the_earlier_of_two_goals_in_a_step_decides),
        cmocka_unit_test(the_leader_wins_at_the_time_limit),
        cmocka_unit_test(a_tie_goes_to_overtime_or_is_a_draw),
        cmocka_unit_test(a_match_waits_for_each_team_and_keeps_its_score),
        cmocka_unit_test(players_asks_for_more_bats),
        cmocka_unit_test(a_ball_out_of_reach_is_freed),
        cmocka_unit_test(a_freed_ball_is_never_served_out_of_reach),
        cmocka_unit_test(an_idle_ball_goes_to_the_other_side),
        cmocka_unit_test(pace_turns_a_steep_ball_and_hurries_a_slow_one),
        cmocka_unit_test(bricks_break_and_the_last_ends_the_match),
        cmocka_unit_test(the_corner_of_a_brick_is_one_hit),
        cmocka_unit_test(a_brick_counts_for_the_last_bat),
        cmocka_unit_test(leaving_the_field_costs_a_life),
        cmocka_unit_test(a_goal_for_a_team_with_no_bat_costs_a_life),
        cmocka_unit_test(a_turn_lasts_while_balls_drop),
        cmocka_unit_test(pocketing_the_cue_ball_ends_the_turn),
        cmocka_unit_test(the_shot_clock_passes_the_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
