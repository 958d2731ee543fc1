// Spin, friction and drag, against closed forms.
#include "core/world/world.h"
#include "tests/support/mechanisms.h"
#include "tests/support/physics.h"

static void a_bounce_grips_or_slips(void **state) {
    (void)state;
    // To grip takes a third of the slip of 9. The normal impulse is 20.
    const double frictions[] = {0.05, 0.5}, losses[] = {1, 3};
    for (int i = 0; i < 2; i++) {
        carom_world *world = open_world(0);
        put_wall(world, segment_def(-99, 5, 99, 5));
        put_ball(world, ball_def(0, 0, 9, 10, 0.5));
        assert_int_equal(count_events(roughened(world, frictions[i]), 60, CAROM_EVENT_HIT), 1);
        assert_close(ball_at(world, 0).velocity.x, 9 - losses[i], 1e-12);
        assert_close(carom_world_rotation_at(world, 0).spin, 4 * losses[i], 1e-12);
        assert_close(carom_world_rotation_at(world, 0).angle, 0.55 * 4 * losses[i], 1e-12);
        carom_world_destroy(world);
    }
}

/// How far a ball goes in 2 s on a slope whose sine is 0.6, and how far its rim turns.
static carom_vec2 race(double inertia, double friction) {
    carom_world *world = open_world(10);
    put_wall(world, segment_def(-4, -3, 40, 30));
    const carom_ball_def ball = ball_def(0.15, -0.2, 0, 0, 0.25);
    set_ball(world, put_ball(world, ball), CAROM_PROPERTY_INERTIA, inertia);
    step_times(roughened(world, friction), 120);
    const carom_vec2 result = {carom_length(carom_sub(ball_at(world, 0).position, ball.position)),
                               0.25 * carom_world_rotation_at(world, 0).angle};
    carom_world_destroy(world);
    return result;
}

static void a_ball_on_a_ramp_rolls_slides_or_holds(void **state) {
    (void)state;
    assert_close(race(0.5, 0.9).x, 8, 0.008);
    assert_close(race(0.5, 0.9).y, 8, 0.008);
    assert_close(race(1, 0.9).x, 6, 0.006);
    assert_close(race(0.5, 0.1).x, 10.4, 0.01);
    assert_close(race(INFINITY, 0.74).x, 0.16, 0.003);
    assert_close(race(INFINITY, 0.76).x, 0, 0.002);
}

static void rough_impacts_keep_angular_momentum(void **state) {
    (void)state;
    dice d = {3};
    carom_world *world = random_world(&d, 1, 100, WITH_OPEN_SIDES);
    roughen_randomly(&d, world, 1, false);
    for (size_t i = 0; i < carom_world_ball_count(world); i++)
        set_ball(world, ball_at(world, i).id, CAROM_PROPERTY_INERTIA, 0.4);
    const double before = carom_world_angular_momentum(world, carom_vec(3, 4));
    assert_true(count_events(world, 120, CAROM_EVENT_HIT) > 20);
    assert_close(carom_world_angular_momentum(world, carom_vec(3, 4)), before, 1e-9);
    carom_world_destroy(world);
}

static void a_rough_pile_falls_asleep(void **state) {
    (void)state;
    dice d = {1};
    carom_world *world = roughened(pile_world(&d, 600), 0.7);
    for (int tick = 0; tick < 3600 && !world->asleep; tick++) step_once(world);
    assert_true(world->asleep && carom_world_totals(world).kinetic_energy == 0);
    assert_between(worst_ball_overlap(world), 0, 0.02);
    carom_world_destroy(world);
}

static void a_smooth_ball_spins_on_while_it_rests(void **state) {
    (void)state;
    carom_world *world = open_world(10);
    put_wall(world, segment_def(-9, 0.25, 9, 0.25));
    set_ball(world, put_ball(world, ball_def(0, 0, 0, 0, 0.25)), CAROM_PROPERTY_SPIN, 3);
    step_times(world, 120);
    assert_close(carom_world_rotation_at(world, 0).angle, 6, 1e-12);
    carom_world_destroy(world);
}

static void drag_leads_to_a_terminal_speed(void **state) {
    (void)state;
    carom_world *world = open_world(10);
    set_ball(world, put_ball(world, ball_def(0, 0, 0, 0, 0.25)), CAROM_PROPERTY_DRAG, 0.1);
    for (int tick = 1; tick <= 300; tick++) {
        step_once(world);
        assert_close(speed_at(world, 0), 10 * tanh(tick / 60.0), 0.001);
    }
    carom_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bounce_grips_or_slips),
        cmocka_unit_test(a_ball_on_a_ramp_rolls_slides_or_holds),
        cmocka_unit_test(rough_impacts_keep_angular_momentum),
        cmocka_unit_test(a_rough_pile_falls_asleep),
        cmocka_unit_test(a_smooth_ball_spins_on_while_it_rests),
        cmocka_unit_test(drag_leads_to_a_terminal_speed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
