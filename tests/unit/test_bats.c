// Bats: how they travel, strike, slide and yield.
#include "tests/support/physics.h"

static carom_vec2 bat_position(const carom_world *world, size_t id) {
    return carom_world_bat_at(world, id).position;
}

static void a_bat_arrives_exactly_within_its_area_and_speed(void **state) {
    (void)state;
    carom_world *world = world_from(table_def(100, 100));
    carom_bat_def bat = bat_def(10, 10, 2);
    bat.has_area = true;
    bat.area = (carom_box){0, 0, 50, 200};
    put_bat(world, bat);
    bat = bat_def(80, 10, 2);
    bat.max_speed = 60;
    put_bat(world, bat);
    steer(world, 0, 0.1 * 333, 1e9);
    steer(world, 1, 83, 14);
    step_once(world);
    assert_true(bat_position(world, 0).x == 0.1 * 333 && bat_position(world, 0).y == 98);
    assert_close(carom_world_bat_at(world, 1).velocity.x, 36, 1e-12);
    steer(world, 0, 70, 3);
    step_times(world, 5);
    assert_true(bat_position(world, 0).x == 48 && bat_position(world, 1).y == 14);
    assert_close(carom_length(carom_world_bat_at(world, 1).velocity), 0, 1e-12);
    carom_world_destroy(world);
}

static void touching_is_colliding_and_striking_is_handled(void **state) {
    (void)state;
    carom_world *world = world_from(table_def(100, 100));
    put_bat(world, bat_def(10, 10, 2));
    put_ball(world, ball_def(13, 10, 0, 0, 1));
    step_once(world);
    assert_true(ball_at(world, 0).colliding && !ball_at(world, 0).handled);
    steer(world, 0, 11, 10);
    assert_int_equal(count_events(world, 1, CAROM_EVENT_HIT), 1);
    assert_true(ball_at(world, 0).colliding && ball_at(world, 0).handled);
    assert_close(ball_at(world, 0).velocity.x, 120, 1e-12);
    step_once(world);
    assert_true(!ball_at(world, 0).colliding && !ball_at(world, 0).handled);
    carom_world_destroy(world);
}

static void a_bat_carries_a_ball_and_drops_it_when_absent(void **state) {
    (void)state;
    carom_world *world = open_world(10);
    carom_bat_def bat = bat_def(50, 50, 2);
    bat.max_speed = 0.2;
    bat.restitution = 0;
    put_bat(world, bat);
    put_ball(world, ball_def(50, 47, 0, 0, 1));
    step_times(world, 100);
    assert_true(ball_at(world, 0).colliding && ball_at(world, 0).handled);
    steer(world, 0, 50, 49);
    step_times(world, 400);
    assert_close(ball_at(world, 0).position.y, 46, 1e-3);
    MUST(carom_bat_set_present(world, 0, false));
    step_times(world, 60);
    assert_close(ball_at(world, 0).velocity.y, 10, 1e-9);
    carom_world_destroy(world);
}

static void a_bat_cannot_run_through_a_ball_at_its_speed_limit(void **state) {
    (void)state;
    carom_world *world = world_from(table_def(1000, 100));
    carom_ball_def ball = ball_def(20, 50, 0, 0, 1);
    ball.max_speed = 60;
    put_ball(world, ball);
    put_bat(world, bat_def(10, 50, 2));
    steer(world, 0, 100, 50);
    for (int tick = 0; tick < 120; tick++) {
        step_once(world);
        assert_close(ball_at(world, 0).velocity.x, 60, 1e-9);
        assert_between(ball_at(world, 0).position.x - bat_position(world, 0).x, 3 - 1e-9, 100);
    }
    assert_close(bat_position(world, 0).x, 100, 0);
    carom_world_destroy(world);
}

static void a_bat_slides_along_walls_to_the_nearest_point(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    for (int i = 0; i < 50; i++) put_wall(world, segment_def(2 * i, 20, 2 * i + 2, 20));
    put_wall(world, arc_def(carom_vec(30, 60), carom_vec(50, 40), carom_vec(70, 60)));
    put_wall(world, arc_def(carom_vec(30, 60), carom_vec(50, 80), carom_vec(70, 60)));
    put_bat(world, bat_def(10, 10, 2));
    put_bat(world, bat_def(45, 50, 2));
    steer(world, 0, 90, 30);
    steer(world, 1, 98, 96);
    step_once(world);
    assert_close(carom_length(carom_sub(bat_position(world, 0), carom_vec(90, 18))), 0, 1e-9);
    step_times(world, 20);
    assert_close(carom_length(carom_sub(bat_position(world, 1), carom_vec(64.4, 70.8))), 0, 1e-6);
    carom_world_destroy(world);
}

static void a_bat_stays_still_in_a_wedge(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    put_wall(world, segment_def(10, 40, 50, 50));
    put_wall(world, segment_def(10, 60, 50, 50));
    put_bat(world, bat_def(12, 52, 2));
    steer(world, 0, 90, 55);
    step_times(world, 5);
    assert_close(bat_position(world, 0).x, 50 - 2 * sqrt(17), 1e-6);
    assert_close(carom_length(carom_world_bat_at(world, 0).velocity), 0, 1e-6);
    steer(world, 0, 12, 50);
    step_once(world);
    assert_close(bat_position(world, 0).x, 12, 0);
    carom_world_destroy(world);
}

static void forty_bats_crowd_and_part(void **state) {
    (void)state;
    enum { BATS = 40 };
    carom_world *world = world_from(table_def(100, 100));
    for (int i = 0; i < BATS; i++) {
        put_bat(world, bat_def(50 + 45 * cos(i * M_PI / 20), 50 + 45 * sin(i * M_PI / 20), 2));
        steer(world, i, 50.5, 50.2);
    }
    put_ball(world, ball_def(50, 50, 3, 1, 1));
    for (int tick = 0; tick < 120; tick++) {
        for (int i = 0; tick == 60 && i < BATS; i++) {
            const carom_vec2 out = carom_sub(bat_position(world, i), carom_vec(50.5, 50.2));
            steer(world, i, 50.5 + 2.5 * out.x, 50.2 + 2.5 * out.y);
        }
        step_once(world);
        for (int i = 0; i < BATS; i++) {
            assert_between(gap_to_bat(world, 0, i), -0.1, 200);
            for (int j = 0; j < i; j++) {
                assert_between(
                    carom_length(carom_sub(bat_position(world, i), bat_position(world, j))),
                    4 - 1e-7, 200);
            }
        }
    }
    for (int i = 0; i < BATS; i++) {
        const carom_bat bat = carom_world_bat_at(world, i);
        assert_close(carom_length(carom_sub(bat.position, bat.target)), 0, 0);
    }
    carom_world_destroy(world);
}

static void two_bats_squeeze_a_ball_out_at_a_sane_speed(void **state) {
    (void)state;
    dice d = {9};
    for (int trial = 0; trial < 200; trial++) {
        carom_world *world = world_from(table_def(10, 10));
        carom_ball_def ball =
            ball_def(5, 5 + (trial % 4 ? dice_octaves(&d, 1e-6, 18) : 0), 0, 0, 0.25);
        ball.restitution = trial % 3 / 2.0;
        put_ball(world, ball);
        const double speed = dice_octaves(&d, 3, 6);
        for (int i = 0; i < 2; i++) {
            carom_bat_def bat = bat_def(i ? 7 : 3.5, 5, 0.5);
            bat.max_speed = speed;
            steer(world, put_bat(world, bat), 5, 5);
        }
        for (int tick = 0; tick < 100; tick++) {
            for (int i = 0; tick == 60 && i < 2; i++) steer(world, i, i ? 7 : 3, 5);
            step_once(world);
            assert_between(speed_at(world, 0), 0, 20 * speed);
            for (int i = 0; i < 2; i++) assert_between(gap_to_bat(world, 0, i), -0.0251, 20);
        }
        assert_between(bat_position(world, 1).x - bat_position(world, 0).x, 3.5, 4);
        carom_world_destroy(world);
    }
}

static void a_bat_gets_through_a_pile(void **state) {
    (void)state;
    dice d = {2};
    carom_world *world = pile_world(&d, 400);
    step_times(world, 200);
    carom_bat_def bat = bat_def(3, 40, 1.5);
    bat.max_speed = 30;
    put_bat(world, bat);
    steer(world, 0, 3, 48);
    step_times(world, 60);
    steer(world, 0, 22, 48);
    step_times(world, 120);
    assert_close(bat_position(world, 0).x, 22, 0.01);
    assert_between(worst_ball_overlap(world), 0, 0.1 + 1e-6);
    carom_world_destroy(world);
}

static void a_bat_that_leaves_and_returns_before_a_step_leaves_no_trace(void **state) {
    (void)state;
    carom_world *world = rink_world(), *twin = rink_world();
    for (int tick = 0; tick < 50; tick++) {
        MUST(carom_bat_set_present(twin, 1, false));
        assert_true(carom_world_hash(twin) != carom_world_hash(world));
        MUST(carom_bat_set_present(twin, 1, true));
        assert_true(carom_world_hash(twin) == carom_world_hash(world));
        steer(world, 1, 500, 10 * tick);
        steer(twin, 1, 500, 10 * tick);
        step_once(world);
        step_once(twin);
    }
    carom_world_destroy(world);
    carom_world_destroy(twin);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bat_arrives_exactly_within_its_area_and_speed),
        cmocka_unit_test(touching_is_colliding_and_striking_is_handled),
        cmocka_unit_test(a_bat_carries_a_ball_and_drops_it_when_absent),
        cmocka_unit_test(a_bat_cannot_run_through_a_ball_at_its_speed_limit),
        cmocka_unit_test(a_bat_slides_along_walls_to_the_nearest_point),
        cmocka_unit_test(a_bat_stays_still_in_a_wedge),
        cmocka_unit_test(forty_bats_crowd_and_part),
        cmocka_unit_test(two_bats_squeeze_a_ball_out_at_a_sane_speed),
        cmocka_unit_test(a_bat_gets_through_a_pile),
        cmocka_unit_test(a_bat_that_leaves_and_returns_before_a_step_leaves_no_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
