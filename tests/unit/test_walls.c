// Balls against segments, arcs and chains of them, in flight and at rest.
#include "tests/support/physics.h"

static carom_id put_dull_ball(carom_world *world, carom_ball_def ball) {
    ball.restitution = 0.3;
    return put_ball(world, ball);
}

static void put_circle(carom_world *world, double radius) {
    for (int side = -1; side <= 1; side += 2) {
        put_wall(world,
                 arc_def(carom_vec(-radius, 0), carom_vec(0, side * radius), carom_vec(radius, 0)));
    }
}

static void a_round_table_keeps_angular_momentum(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    put_circle(world, 5);
    put_ball(world, ball_def(1, 2, -70, 50, 0.25));
    for (int tick = 0; tick < 600; tick++) {
        step_once(world);
        const carom_ball ball = ball_at(world, 0);
        assert_between(carom_length(ball.position), 0, 4.75 + 1e-12);
        assert_close(carom_cross(ball.position, ball.velocity), 190, 1e-8);
    }
    carom_world_destroy(world);
}

static void a_ball_slides_from_a_segment_round_a_tangent_arc(void **state) {
    (void)state;
    for (int i = 0; i < 6; i++) {
        const double speed = i < 2 ? 2 : i < 4 ? 20 : 200;
        carom_world *world = open_world(0);
        put_wall(world, segment_def(-9, 2, 0, 2));
        put_wall(world, arc_def(carom_vec(0, 2), carom_vec(2, 0), carom_vec(0, -2)));
        put_wall(world, segment_def(0, -2, -99, -2));
        carom_ball_def ball = ball_def(-5, 1.75, speed, 0, 0.25);
        ball.restitution = i % 2;
        put_ball(world, ball);
        step_times(world, (int)(1200 / speed));
        assert_close(ball_at(world, 0).velocity.x, -speed, 1e-3 * speed);
        assert_close(ball_at(world, 0).position.x, 1.75 * M_PI - 15, 0.02);
        carom_world_destroy(world);
    }
}

static void a_ball_swings_in_a_bowl(void **state) {
    (void)state;
    for (int elastic = 0; elastic <= 1; elastic++) {
        carom_world *world = open_world(10);
        put_circle(world, 5);
        carom_ball_def ball = ball_def(4.75 * 0.8, 4.75 * 0.6, 0, 0, 0.25);
        ball.restitution = elastic;
        put_ball(world, ball);
        const double energy = total_energy(world), swing = 47.5 + energy;
        for (int tick = 0; tick < 1800; tick++) {
            step_once(world);
            assert_between((total_energy(world) - energy) / swing, -1e-4, 1e-4);
        }
        print_message("bowl: %.2g of the swing lost in 30 s\n",
                      (energy - total_energy(world)) / swing);
        carom_world_destroy(world);
    }
}

static void a_ball_loops_the_loop(void **state) {
    (void)state;
    carom_world *world = open_world(10);
    put_wall(world, segment_def(-20, 2, 0, 2));
    put_wall(world, arc_def(carom_vec(0, 2), carom_vec(2, 0), carom_vec(0, -2)));
    put_dull_ball(world, ball_def(-5, 1.75, 12, 0, 0.25));
    const double energy = total_energy(world);
    step_times(world, 70);
    assert_between(ball_at(world, 0).position.x, -3, -0.5);
    assert_between(ball_at(world, 0).position.y, -1.8, -1);
    assert_close(total_energy(world), energy, 0.5);
    carom_world_destroy(world);
}

static void a_chain_of_walls_has_no_bumps(void **state) {
    (void)state;
    for (int i = 0; i < 8; i++) {
        const double slope = i & 1 ? 0.6 : 0, run = i & 1 ? 0.8 : 1, gravity = i & 2 ? 10 : 0,
                     speed = i & 4 ? 60 : 1;
        carom_world *world = open_world(gravity);
        for (int j = 0; j < 1000; j++) {
            put_wall(world, segment_def(j * 0.37 * run, j * 0.37 * slope, (j + 1) * 0.37 * run,
                                        (j + 1) * 0.37 * slope));
        }
        put_dull_ball(world, ball_def(run + 0.25 * slope, slope - 0.25 * run, speed * run,
                                      speed * slope, 0.25));
        assert_int_equal(count_events(world, 240, CAROM_EVENT_HIT), 0);
        assert_close(speed_at(world, 0), speed + 4 * gravity * slope, 1e-6);
        assert_close(carom_dot(ball_at(world, 0).position, carom_vec(run, slope)),
                     1 + 4 * speed + 8 * gravity * slope, 1e-6);
        carom_world_destroy(world);
    }
}

static void a_ball_runs_down_a_channel_that_it_just_fits(void **state) {
    (void)state;
    (void)state;
    carom_world *world = world_from(table_def(100, 0.5));
    put_ball(world, ball_def(1, 0.25, 6, 2, 0.25));
    step_times(world, 60);
    assert_close(ball_at(world, 0).position.x, 7, 1e-12);
    assert_close(total_energy(world), 20, 1e-12);
    carom_world_destroy(world);
}

static bool passes(carom_wall_def wall, double from_y) {
    carom_world *world = open_world(0);
    put_wall(world, wall);
    put_ball(world, ball_def(0.1, from_y, 0, -from_y, 0.25));
    const bool passed = count_events(world, 120, CAROM_EVENT_HIT) == 0;
    carom_world_destroy(world);
    return passed;
}

static void a_one_sided_wall_stops_only_its_side(void **state) {
    (void)state;
    for (int bulge = -1; bulge <= 1; bulge++) {
        // Walking to the right, the left is up the screen.
        carom_wall_def wall = arc_def(carom_vec(-4, 0), carom_vec(0, bulge), carom_vec(4, 0));
        wall.side = CAROM_SIDE_LEFT;
        assert_true(!passes(wall, -3) && passes(wall, 3));
        wall.side = CAROM_SIDE_RIGHT;
        assert_true(passes(wall, -3) && !passes(wall, 3));
    }
}

static void a_ball_falls_when_its_floor_is_switched_off(void **state) {
    (void)state;
    carom_world *world = open_world(10);
    put_wall(world, segment_def(-5, 0, 5, 0));
    put_dull_ball(world, ball_def(0, -2, 0, 0, 0.25));
    put_ball(world, ball_def(2, -0.25, 0, 0, 0.25));
    step_times(world, 300);
    for (int i = 0; i < 2; i++) {
        assert_close(speed_at(world, i), 0, 0);
        assert_close(ball_at(world, i).position.y, -0.25, 1e-4);
    }
    MUST(carom_wall_set_enabled(world, 0, false));
    step_times(world, 60);
    for (int i = 0; i < 2; i++) assert_close(speed_at(world, i), 10, 1e-9);
    carom_world_destroy(world);
}

static void a_ball_inside_a_wall_is_eased_out(void **state) {
    (void)state;
    for (int gravity = 0; gravity <= 10; gravity += 10) {
        carom_world *world = open_world(gravity);
        put_wall(world, segment_def(-1e7, 0, 1e7, 0));
        put_dull_ball(world, ball_def(0, -0.01, 0, 0, 0.25));
        for (int tick = 0; tick < 30; tick++) {
            step_once(world);
            assert_between(speed_at(world, 0), 0, 0.1 * gravity);
        }
        assert_close(ball_at(world, 0).position.y, -0.25, 1e-3);
        carom_world_destroy(world);
    }
}

static void balls_put_on_top_of_each_other_part_gently(void **state) {
    (void)state;
    for (int gravity = 0; gravity <= 10; gravity += 10) {
        carom_world_def def = table_def(20, 20);
        def.gravity = carom_vec(0, gravity);
        carom_world *world = world_from(def);
        put_bat(world, bat_def(10, 19, 1));
        for (int i = 0; i < 12; i++) put_dull_ball(world, ball_def(10, 19.5, 0, 0, 0.25));
        for (int tick = 0; tick < 240; tick++) {
            step_once(world);
            for (int i = 0; i < 12; i++)
                assert_between(speed_at(world, i), 0, 0.8 * gravity + 1e-12);
        }
        assert_between(worst_ball_overlap(world), 0, 0.01);
        for (int i = 0; i < 12; i++) assert_between(gap_to_bat(world, i, 0), -0.003, 20);
        carom_world_destroy(world);
    }
}

static bool is_still(const carom_world *world) {
    return carom_world_totals(world).kinetic_energy == 0;
}

static void a_pile_sleeps_until_it_is_disturbed(void **state) {
    (void)state;
    dice d = {3};
    carom_world *world = pile_world(&d, 400);
    do {
        step_once(world);
    } while (!is_still(world) && carom_world_tick(world) < 3000);
    assert_true(is_still(world));
    assert_between(worst_ball_overlap(world), 0, 0.02);
    const double energy = total_energy(world);
    for (carom_id id = 0; id < 40; id++) MUST(carom_ball_remove(world, id));
    const double without = total_energy(world);
    step_times(world, 60);
    assert_true(without > energy && total_energy(world) < without - 100);
    carom_world_destroy(world);
}

static void a_heavy_ball_rests_on_light_ones(void **state) {
    (void)state;
    carom_world_def def = table_def(6, 30);
    def.gravity = carom_vec(0, 10);
    carom_world *world = world_from(def);
    for (int i = 0; i < 50; i++) {
        const int row = i / 10;
        put_dull_ball(world,
                      ball_def(0.3 + 0.59 * (i % 10) + 0.01 * row, 29.7 - 0.6 * row, 0, 0, 0.25));
    }
    carom_ball_def heavy = ball_def(3, 20, 0, 0, 2.9);
    heavy.mass = 1000;
    put_dull_ball(world, heavy);
    step_times(world, 1200);
    assert_between(worst_ball_overlap(world), 0, 0.01);
    assert_between(ball_at(world, 50).position.y, 24.5, 27.2);
    for (int i = 0; i <= 50; i++) assert_between(speed_at(world, i), 0, 0.2);
    carom_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_round_table_keeps_angular_momentum),
        cmocka_unit_test(a_ball_slides_from_a_segment_round_a_tangent_arc),
        cmocka_unit_test(a_ball_swings_in_a_bowl),
        cmocka_unit_test(a_ball_loops_the_loop),
        cmocka_unit_test(a_chain_of_walls_has_no_bumps),
        cmocka_unit_test(a_ball_runs_down_a_channel_that_it_just_fits),
        cmocka_unit_test(a_one_sided_wall_stops_only_its_side),
        cmocka_unit_test(a_ball_falls_when_its_floor_is_switched_off),
        cmocka_unit_test(a_ball_inside_a_wall_is_eased_out),
        cmocka_unit_test(balls_put_on_top_of_each_other_part_gently),
        cmocka_unit_test(a_pile_sleeps_until_it_is_disturbed),
        cmocka_unit_test(a_heavy_ball_rests_on_light_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
