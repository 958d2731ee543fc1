// Where resting contacts meet impacts, neither may break the other's laws.
#include "tests/support/physics.h"

static carom_world *table_with_gravity(double width, double height) {
    carom_world_def def = table_def(width, height);
    def.gravity = carom_vec(0, 10);
    return world_from(def);
}

static void put_weighted(carom_world *world, carom_ball_def ball, double mass, double restitution) {
    ball.mass = mass;
    ball.restitution = restitution;
    put_ball(world, ball);
}

/// Also destroys the world.
static void assert_keeps_energy(carom_world *world, int ticks, double tolerance) {
    const double energy = total_energy(world);
    for (int tick = 0; tick < ticks; tick++) {
        step_once(world);
        assert_close(total_energy(world) - energy, 0, tolerance);
    }
    carom_world_destroy(world);
}

static void falling_balls_meet_as_they_would_without_gravity(void **state) {
    (void)state;
    carom_world *world = open_world(10);
    put_weighted(world, ball_def(1, 0, 0.3, 0, 0.25), 1, 0.9);
    put_ball(world, ball_def(2, 0, 0, 0, 0.25));
    assert_int_equal(count_events(world, 300, CAROM_EVENT_HIT), 1);
    assert_close(ball_at(world, 0).velocity.x, 0.015, 1e-12);
    assert_close(ball_at(world, 1).velocity.x, 0.285, 1e-12);
    carom_world_destroy(world);
}

static void two_balls_dropped_in_touch_keep_their_energy(void **state) {
    (void)state;
    carom_world *world = table_with_gravity(10, 10);
    put_ball(world, ball_def(5, 7, 0, 0, 0.25));
    put_weighted(world, ball_def(5, 7.5, 0, 0, 0.25), 10, 1);
    assert_keeps_energy(world, 3600, 1e-9);
}

static void a_ball_bounces_on_one_that_lies_on_the_floor(void **state) {
    (void)state;
    carom_world *world = table_with_gravity(10, 10);
    put_ball(world, ball_def(5, 3, 0, 0, 0.25));
    put_ball(world, ball_def(5, 9.75, 0, 0, 0.25));
    assert_keeps_energy(world, 3600, 1e-9);
}

static void balls_bounce_on_a_slope_an_arc_and_each_other(void **state) {
    (void)state;
    carom_world *world = table_with_gravity(10, 10);
    put_wall(world, segment_def(0, 6, 5, 8));
    put_wall(world, arc_def(carom_vec(5, 8), carom_vec(8, 9), carom_vec(10, 7)));
    put_ball(world, ball_def(3, 1, 1, 0, 0.25));
    put_ball(world, ball_def(7, 2, -2, 0, 0.5));
    assert_keeps_energy(world, 36000, 1e-9);
}

static void a_ball_swings_in_a_bowl_of_segments(void **state) {
    (void)state;
    enum { SEGMENTS = 5000 };
    for (int elastic = 0; elastic <= 1; elastic++) {
        carom_world *world = open_world(10);
        for (int i = 0; i < SEGMENTS; i++) {
            const double from = 2 * M_PI * i / SEGMENTS, to = 2 * M_PI * (i + 1) / SEGMENTS;
            put_wall(world,
                     segment_def(20 * cos(from), 20 * sin(from), 20 * cos(to), 20 * sin(to)));
        }
        put_weighted(world, ball_def(19.749 * 0.6, 19.749 * 0.8, 0, 0, 0.25), 1, elastic ? 1 : 0.3);
        assert_keeps_energy(world, 600, 0.015 * 10 * 19.749 * 0.2);
    }
}

static void a_clump_that_jams_under_attraction_keeps_its_momentum(void **state) {
    (void)state;
    carom_world_def def = table_def(100, 100);
    def.border = false;
    def.attraction = 5;
    carom_world *world = world_from(def);
    dice d = {1};
    for (int i = 0; i < 100; i++) {
        const int row = i / 10;
        put_weighted(world, ball_def(i % 10, row, 0, 0, 0.25), dice_between(&d, 0.5, 2), 0.3);
    }
    step_times(world, 300);
    assert_close(carom_length(carom_world_totals(world).momentum), 0, 1e-9);
    carom_world_destroy(world);
}

static void a_pile_of_very_unlike_masses_comes_to_rest(void **state) {
    (void)state;
    carom_world *world = table_with_gravity(6.25, 15);
    dice d = {1};
    for (int i = 0; i < 150; i++) {
        const int row = i / 10;
        const double x = 0.625 * (i % 10 + 0.5) + dice_between(&d, -0.05, 0.05);
        put_weighted(world, ball_def(x, 14.7 - 0.625 * row, 0, 0, 0.25), dice_octaves(&d, 1, 10),
                     0.5);
    }
    step_times(world, 1800);
    assert_close(carom_world_totals(world).kinetic_energy, 0, 0);
    assert_between(worst_ball_overlap(world), 0, 0.01);
    carom_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(falling_balls_meet_as_they_would_without_gravity),
        cmocka_unit_test(two_balls_dropped_in_touch_keep_their_energy),
        cmocka_unit_test(a_ball_bounces_on_one_that_lies_on_the_floor),
        cmocka_unit_test(balls_bounce_on_a_slope_an_arc_and_each_other),
        cmocka_unit_test(a_ball_swings_in_a_bowl_of_segments),
        cmocka_unit_test(a_clump_that_jams_under_attraction_keeps_its_momentum),
        cmocka_unit_test(a_pile_of_very_unlike_masses_comes_to_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
