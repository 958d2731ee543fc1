// The four ways in which physics engines lose a ball or its energy. Each is tried 1,000 times.
#include "tests/support/physics.h"

enum { TRIALS = 1000 };

static void a_fast_bat_never_misses(void **state) {
    (void)state;
    dice d = {1};
    for (int trial = 0; trial < TRIALS; trial++) {
        carom_world *world = world_from(table_def(2000, 200));
        const double offset = dice_between(&d, -0.99, 0.99), jump = dice_octaves(&d, 5, 6);
        put_ball(world,
                 ball_def(50 + jump * dice_between(&d, 0.2, 0.9), 100 + 0.75 * offset, 0, 0, 0.25));
        steer(world, put_bat(world, bat_def(50, 100, 0.5)), 50 + jump, 100);
        step_once(world);
        assert_true(ball_at(world, 0).handled);
        assert_close(speed_at(world, 0) / (120 * jump), sqrt(1 - offset * offset), 1e-9);
        carom_world_destroy(world);
    }
}

static void fast_discs_never_miss_each_other(void **state) {
    (void)state;
    dice d = {2};
    for (int trial = 0; trial < TRIALS; trial++) {
        carom_world *world = open_world(0);
        const double when = dice_between(&d, 0.2, 2.8) / 60;
        const carom_vec2 way = dice_direction(&d);
        for (int side = -1; side <= 1; side += 2) {
            const carom_vec2 v = carom_scale(way, side * dice_octaves(&d, 300, 10));
            const double aside = dice_between(&d, -0.24, 0.24);
            put_ball(world, ball_def(-v.x * when - way.y * aside, -v.y * when + way.x * aside, v.x,
                                     v.y, 0.25));
        }
        assert_int_equal(count_events(world, 4, CAROM_EVENT_HIT), 1);
        carom_world_destroy(world);
    }
}

static void a_crushed_ball_is_never_lost(void **state) {
    (void)state;
    dice d = {3};
    double fastest = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        carom_world_def def = table_def(10, 10);
        def.gravity = carom_vec(0, trial % 5 == 0 ? -10 : 0);
        carom_world *world = world_from(def);
        const bool cornered = trial % 2;
        const double x = cornered ? 0.25 : 5,
                     angle = M_PI *
                             (cornered ? dice_between(&d, 0.1, 0.4) : dice_between(&d, 0.35, 0.65));
        carom_ball_def ball = ball_def(x, 0.25, 0, 0, 0.25);
        ball.restitution = (double)(dice_bits(&d) % 11) / 10;
        carom_bat_def bat = bat_def(x + 3 * cos(angle), 0.25 + 3 * sin(angle), 0.5);
        bat.max_speed = dice_octaves(&d, 3, 6);
        put_ball(world, ball);
        steer(world, put_bat(world, bat), x, 0);
        for (int tick = 0; tick < 120; tick++) {
            step_once(world);
            assert_close(ball_at(world, 0).position.x, 5, 4.7751);
            assert_close(ball_at(world, 0).position.y, 5, 4.7751);
            assert_between(gap_to_bat(world, 0, 0), -0.0251, 20);
            fastest = fmax(fastest, speed_at(world, 0) / bat.max_speed);
        }
        const carom_vec2 pinned = carom_world_bat_at(world, 0).position;
        steer(world, 0, 5, 5);
        step_times(world, 30);
        assert_between(carom_length(carom_sub(carom_world_bat_at(world, 0).position, pinned)), 0.5,
                       20);
        carom_world_destroy(world);
    }
    print_message("crushed: at most %.1f times the bat's speed\n", fastest);
    assert_between(fastest, 1, 15);
}

static void an_elastic_gas_keeps_its_energy_for_a_minute(void **state) {
    (void)state;
    dice d = {4};
    for (int trial = 0; trial < TRIALS; trial++) {
        carom_world *world = gas_world(&d, trial == 0 ? 200 : 4);
        const double energy = total_energy(world);
        step_times(world, 3600);
        assert_close(total_energy(world) / energy, 1, 1e-12);
        carom_world_destroy(world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_bat_never_misses),
        cmocka_unit_test(fast_discs_never_miss_each_other),
        cmocka_unit_test(a_crushed_ball_is_never_lost),
        cmocka_unit_test(an_elastic_gas_keeps_its_energy_for_a_minute),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
