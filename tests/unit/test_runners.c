// Runners, and the seats that touch nothing.
#include "tests/support/physics.h"

static carom_bat bat_at(const carom_world *world, size_t index) {
    return carom_world_bat_at(world, index);
}

static carom_world *kicker_world(void) {
    carom_world *world = open_world(0);
    put_runner(world, bat_def(50, 50, 2), 2, 30);
    set_property(world, CAROM_BAT, 0, CAROM_PROPERTY_KICK_REACH, 1);
    set_property(world, CAROM_BAT, 0, CAROM_PROPERTY_KICK_IMPULSE, 12);
    return world;
}

static void a_move_is_a_share_of_its_acceleration(void **state) {
    (void)state;
    carom_world *world = open_world(4);
    put_runner(world, bat_def(50, 50, 1), 3, 10);
    move_runner(world, 0, carom_vec(30, -40));
    step_times(world, 60);
    assert_close(bat_at(world, 0).velocity.x, 6, 1e-12);
    assert_close(bat_at(world, 0).position.y, 50 + (4 - 8) / 2.0, 1e-12);
    assert_int_equal(carom_world_ball_count(world), 0);
    carom_world_destroy(world);
}

static void it_runs_to_a_target_and_stops_there(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    put_runner(world, bat_def(10, 50, 1), 1, 100);
    steer(world, 0, 60, 50);
    for (int tick = 0; tick < 150; tick++) {
        step_once(world);
        assert_between(bat_at(world, 0).position.x, 10, 60.05);
    }
    assert_close(bat_at(world, 0).position.x, 60, 1e-5);
    assert_close(bat_at(world, 0).velocity.x, 0, 1e-9);
    carom_world_destroy(world);
}

static void it_is_pushed_and_pushes_back(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    put_runner(world, bat_def(50, 50, 1), 3, 100);
    put_ball(world, ball_def(47.9, 50, 12, 0, 1));
    const carom_events events = step_once(world);
    assert_int_equal(events.count, 1);
    assert_true(events.items[0].type == CAROM_EVENT_HIT && events.items[0].with == CAROM_BAT);
    assert_true(events.items[0].ball == 0 && events.items[0].other == 0);
    assert_true(ball_at(world, 0).handled);
    step_times(world, 30); // Nobody steers it, so it does not run back.
    assert_close(bat_at(world, 0).velocity.x, 6, 1e-12);
    assert_close(ball_at(world, 0).velocity.x, -6, 1e-12);
    carom_world_destroy(world);
}

static void it_slides_along_its_area_and_scores_nothing(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    carom_bat_def def = bat_def(45, 10, 1);
    def.has_area = true;
    def.area = (carom_box){0, 0, 50, 100};
    put_runner(world, def, 1, 50);
    MUST(carom_world_add_goal(world, carom_vec(0, 20), carom_vec(100, 20), NULL));
    move_runner(world, 0, carom_vec(0.8, 0.6));
    assert_int_equal(count_events(world, 60, CAROM_EVENT_GOAL), 0);
    assert_close(bat_at(world, 0).position.x, 49, 0.01);
    assert_close(bat_at(world, 0).position.y, 25, 1e-9);
    carom_world_destroy(world);
}

static void it_lands_with_a_bump_and_can_jump(void **state) {
    (void)state;
    carom_world *world = open_world(20);
    carom_bat_def def = bat_def(50, 40, 1);
    def.restitution = 0;
    put_runner(world, def, 1, 5);
    put_wall(world, segment_def(0, 50, 100, 50));
    assert_int_equal(count_events(world, 120, CAROM_EVENT_BUMP), 1);
    assert_close(bat_at(world, 0).position.y, 49, 1e-3);
    MUST(carom_bat_set_velocity(world, 0, carom_vec(0, -10)));
    step_times(world, 30);
    assert_close(bat_at(world, 0).position.y, 46.5, 1e-3);
    const carom_id pointer = put_bat(world, bat_def(5, 5, 1));
    assert_int_equal(carom_bat_set_velocity(world, pointer, carom_vec(1, 1)), CAROM_UNSUPPORTED);
    carom_world_destroy(world);
}

/// It runs at 6, and a jump of 10 takes it 2.5 up in half a second.
static carom_world *jumper_world(double y) {
    carom_world *world = open_world(20);
    carom_bat_def def = bat_def(50, y, 1);
    def.restitution = 0;
    def.max_speed = 6;
    put_runner(world, def, 1, 60);
    set_property(world, CAROM_BAT, 0, CAROM_PROPERTY_JUMP, 10);
    return world;
}

static void a_jumper_takes_off_at_once_and_not_again_in_the_air(void **state) {
    (void)state;
    carom_world *world = jumper_world(49);
    put_wall(world, segment_def(0, 50, 100, 50));
    step_times(world, 10);
    move_runner(world, 0, carom_vec(1, -1));
    step_times(world, 30);
    assert_close(bat_at(world, 0).position.y, 46.5, 1e-3);
    assert_close(bat_at(world, 0).velocity.x, 6, 1e-9);
    step_times(world, 15);
    assert_close(bat_at(world, 0).velocity.y, 5, 1e-3);
    move_runner(world, 0, carom_vec(0, 0));
    step_times(world, 30);
    assert_close(bat_at(world, 0).position.y, 49, 1e-3);
    assert_close(bat_at(world, 0).velocity.x, 0, 1e-9);
    carom_world_destroy(world);
}

static void a_jumper_needs_a_footing(void **state) {
    (void)state;
    enum { POST, BAT, AREA, SIDE_WALL, OTHER_LAYER, CASES };
    for (int under = 0; under < CASES; under++) {
        carom_world *world = jumper_world(under == AREA ? 99 : 49);
        carom_wall_def ghost = segment_def(0, 50, 100, 50);
        ghost.layers.mask = 2;
        carom_ball_def post = ball_def(50, 52, 0, 0, 2);
        post.mass = INFINITY;
        if (under == POST) put_ball(world, post);
        if (under == BAT) put_paddle(world, bat_def(53, 51, 1), 10, 0);
        if (under == SIDE_WALL) put_wall(world, segment_def(51, 0, 51, 100));
        if (under == OTHER_LAYER) put_wall(world, ghost);
        steer(world, 0, 50, 10);
        step_once(world);
        assert_int_equal(bat_at(world, 0).velocity.y < -9, under <= AREA);
        carom_world_destroy(world);
    }
}

static void layers_say_which_walls_stop_it(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    carom_wall_def barrier = segment_def(50, 0, 50, 100);
    barrier.layers.mask = 2;
    put_wall(world, barrier);
    for (int i = 0; i < 2; i++) {
        carom_bat_def def = bat_def(45, 10 + 10 * i, 1);
        def.layers.group = 1U << i;
        move_runner(world, put_runner(world, def, 1, 20), carom_vec(1, 0));
    }
    step_times(world, 60);
    assert_close(bat_at(world, 0).position.x, 55, 1e-9);
    assert_between(bat_at(world, 1).position.x, 44, 49.001);
    carom_world_destroy(world);
}

static void a_held_kick_waits_for_a_ball_and_lands_once(void **state) {
    (void)state;
    carom_world *world = kicker_world();
    put_ball(world, ball_def(56, 50, -6, 0, 1));
    hold_buttons(world, 0, 1);
    assert_int_equal(count_events(world, 30, CAROM_EVENT_KICK), 1);
    assert_close(ball_at(world, 0).velocity.x, 6, 1e-12);
    MUST(carom_ball_place(world, 0, carom_vec(53.5, 50), carom_vec(0, 0)));
    hold_buttons(world, 0, 1);
    assert_int_equal(count_events(world, 5, CAROM_EVENT_KICK), 0);
    hold_buttons(world, 0, 0);
    hold_buttons(world, 0, 1);
    assert_int_equal(count_events(world, 5, CAROM_EVENT_KICK), 1);
    carom_world_destroy(world);
}

static void it_runs_otherwise_while_its_kick_is_armed(void **state) {
    (void)state;
    carom_world *world = kicker_world();
    set_property(world, CAROM_BAT, 0, CAROM_PROPERTY_ARMED_ACCELERATION, 0.5);
    move_runner(world, 0, carom_vec(1, 0));
    hold_buttons(world, 0, 1);
    step_times(world, 30);
    assert_close(bat_at(world, 0).velocity.x, 7.5, 1e-12);
    hold_buttons(world, 0, 0);
    step_once(world);
    const double speed = bat_at(world, 0).velocity.x;
    step_times(world, 30);
    assert_close(bat_at(world, 0).velocity.x, speed + 15, 1e-12);

    set_property(world, CAROM_BAT, 0, CAROM_PROPERTY_ARMED_DAMPING, 0.25);
    move_runner(world, 0, carom_vec(0, 0));
    hold_buttons(world, 0, 1);
    step_times(world, 30);
    assert_close(bat_at(world, 0).velocity.x, (speed + 15) / 2, 1e-9);
    carom_world_destroy(world);
}

static void a_short_press_kicks_every_ball_in_reach_for_one_tick(void **state) {
    (void)state;
    carom_world *world = kicker_world();
    put_ball(world, ball_def(53.9, 50, 0, 0, 1));
    put_ball(world, ball_def(50, 46.5, 0, 0, 1));
    put_ball(world, ball_def(45.9, 50, 0, 0, 1));
    step_times(world, 5);
    hold_buttons(world, 0, 1);
    hold_buttons(world, 0, 0);
    assert_int_equal(count_events(world, 1, CAROM_EVENT_KICK), 2);
    assert_true(ball_at(world, 1).handled && ball_at(world, 1).velocity.y == -12);
    MUST(carom_ball_set_velocity(world, 2, carom_vec(1, 0)));
    assert_int_equal(count_events(world, 30, CAROM_EVENT_KICK), 0);
    carom_world_destroy(world);
}

static void an_absent_runner_touches_nothing_and_lets_go(void **state) {
    (void)state;
    carom_world *world = kicker_world();
    put_ball(world, ball_def(40, 50, 20, 0, 1));
    move_runner(world, 0, carom_vec(0, 1));
    step_once(world);
    MUST(carom_bat_set_present(world, 0, false));
    assert_int_equal(count_events(world, 60, CAROM_EVENT_HIT), 0);
    MUST(carom_bat_set_present(world, 0, true));
    step_times(world, 10);
    assert_true(bat_at(world, 0).velocity.y == 0);
    carom_world_destroy(world);
}

static void it_counts_in_the_totals(void **state) {
    (void)state;
    carom_world_def def = table_def(100, 100);
    def.attraction = 20;
    carom_world *world = world_from(def);
    put_ball(world, ball_def(40, 51, 10, 0, 1));
    const carom_id id = put_runner(world, bat_def(50, 50, 2), 3, 0);
    const carom_vec2 origin = {0, 0};
    const double energy = total_energy(world),
                 turning = carom_world_angular_momentum(world, origin);
    assert_close(energy, 50 - 20 * 3 / sqrt(101), 1e-12);
    assert_int_equal(count_events(world, 90, CAROM_EVENT_HIT), 1);
    assert_close(total_energy(world), energy, 0.05);
    assert_close(carom_world_totals(world).momentum.x, 10, 1e-12);
    assert_close(carom_world_angular_momentum(world, origin), turning, 0.01);
    MUST(carom_bat_set_present(world, id, false));
    assert_close(total_energy(world), 0.5 * speed_at(world, 0) * speed_at(world, 0), 1e-12);
    carom_world_destroy(world);
}

static void a_cue_follows_its_target_through_a_ball(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    put_bat(world, bat_def(50, 50, 2));
    set_property(world, CAROM_BAT, 0, CAROM_PROPERTY_CONTROL, CAROM_BAT_CUE);
    put_ball(world, ball_def(51, 50, 0, 0, 1));
    assert_false(has_overlap(world));
    steer(world, 0, 70, 50);
    step_times(world, 3);
    assert_true(bat_at(world, 0).position.x == 70 && ball_at(world, 0).position.x == 51);
    carom_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_move_is_a_share_of_its_acceleration),
        cmocka_unit_test(it_runs_to_a_target_and_stops_there),
        cmocka_unit_test(it_is_pushed_and_pushes_back),
        cmocka_unit_test(it_slides_along_its_area_and_scores_nothing),
        cmocka_unit_test(it_lands_with_a_bump_and_can_jump),
        cmocka_unit_test(a_jumper_takes_off_at_once_and_not_again_in_the_air),
        cmocka_unit_test(a_jumper_needs_a_footing),
        cmocka_unit_test(layers_say_which_walls_stop_it),
        cmocka_unit_test(a_held_kick_waits_for_a_ball_and_lands_once),
        cmocka_unit_test(it_runs_otherwise_while_its_kick_is_armed),
        cmocka_unit_test(a_short_press_kicks_every_ball_in_reach_for_one_tick),
        cmocka_unit_test(an_absent_runner_touches_nothing_and_lets_go),
        cmocka_unit_test(it_counts_in_the_totals),
        cmocka_unit_test(a_cue_follows_its_target_through_a_ball),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
