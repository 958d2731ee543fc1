// Paddles and flippers.
#include "core/base/numeric.h"
#include "tests/support/physics.h"

static const carom_vec2 PIVOT = {50, 50};

static carom_vec2 bat_position(const carom_world *world) {
    return carom_world_bat_at(world, 0).position;
}

/// A ball of radius 0.5 that lies on top of a flipper of radius 0.3, `along` from its pivot.
static carom_ball_def ball_on_flipper(double angle, double along) {
    return ball_def(PIVOT.x + along * cos(angle) + 0.8 * sin(angle),
                    PIVOT.y + along * sin(angle) - 0.8 * cos(angle), 0, 0, 0.5);
}

static void sine_and_cosine_are_good_to_the_last_bit(void **state) {
    (void)state;
    for (int i = -130000; i <= 130000; i++) {
        const double angle = i * 1e-4;
        assert_close(carom_direction(angle).x, cos(angle), 0x1p-52);
        assert_close(carom_direction(angle).y, sin(angle), 0x1p-52);
    }
}

// ---- Paddles ------------------------------------------------------------------------------------

static void a_paddle_aims_by_where_the_ball_strikes_and_not_by_how_it_came(void **state) {
    (void)state;
    for (int side = -1; side <= 1; side += 2) {
        for (int offset = -9; offset <= 9; offset += 3) {
            for (int vy = -40; vy <= 40; vy += 40) {
                carom_world *world = open_world(0);
                put_paddle(world, bat_def(50, 50, 1), 0, 18);
                set_property(world, CAROM_BAT, 0, CAROM_PROPERTY_AIM, 1);
                const double x = 50 + side * 2.3, y = 50 + offset - vy * 0.01;
                put_ball(world, ball_def(x, y, -side * 30, vy, 1));
                assert_int_equal(count_events(world, 2, CAROM_EVENT_HIT), 1);
                const double speed = hypot(30, vy), angle = offset / 10.0;
                assert_close(ball_at(world, 0).velocity.x, side * speed * cos(angle), 1e-6);
                assert_close(ball_at(world, 0).velocity.y, speed * sin(angle), 1e-6);
                carom_world_destroy(world);
            }
        }
    }
}

static void a_sliding_paddle_spins_a_rough_ball(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    put_paddle(world, bat_def(50, 50, 1), 0, 20);
    put_ball(world, ball_def(52.2, 57, -30, 0, 1));
    set_property(world, CAROM_BALL, 0, CAROM_PROPERTY_FRICTION, 1);
    steer(world, 0, 50, 50.5);
    assert_int_equal(count_events(world, 1, CAROM_EVENT_HIT), 1);
    // It grips: a disc takes a third of the paddle's speed, and its rim the rest.
    assert_close(ball_at(world, 0).velocity.x, 30, 1e-12);
    assert_close(ball_at(world, 0).velocity.y, 10, 1e-12);
    assert_close(carom_world_rotation_at(world, 0).spin, -20, 1e-12);
    carom_world_destroy(world);
}

static void a_paddle_carries_a_resting_ball(void **state) {
    (void)state;
    carom_world *world = open_world(10);
    carom_bat_def def = bat_def(50, 50, 0.5);
    def.restitution = 0;
    def.max_speed = 0.4;
    put_paddle(world, def, 20, 0);
    put_ball(world, ball_def(58, 49, 0, 0, 0.5));
    steer(world, 0, 50, 49);
    step_times(world, 300);
    assert_close(ball_at(world, 0).position.y, 48, 1e-3);
    assert_close(ball_at(world, 0).position.x, 58, 1e-9);
    assert_true(ball_at(world, 0).handled);
    carom_world_destroy(world);
}

static double paddle_stop(carom_wall_def wall) {
    carom_world *world = world_from(table_def(100, 100));
    put_paddle(world, bat_def(20, 50, 1), 0, 20);
    put_wall(world, wall);
    steer(world, 0, 200, 50);
    step_times(world, 3);
    const double x = bat_position(world).x;
    carom_world_destroy(world);
    return x;
}

static void a_paddle_stops_at_walls_posts_arcs_and_the_border(void **state) {
    (void)state;
    assert_close(paddle_stop(segment_def(60, 0, 60, 100)), 59, 1e-9);
    assert_close(paddle_stop(segment_def(60, 57, 60, 57)), 59, 1e-9);
    assert_close(paddle_stop(segment_def(60, 62, 90, 62)), 99, 1e-9);
    const carom_vec2 top = {60, 52}, bottom = {60, 58};
    assert_close(paddle_stop(arc_def(top, carom_vec(57, 55), bottom)), 56, 1e-9);
    const carom_wall_def bowl = arc_def(carom_vec(60, 23), carom_vec(87, 50), carom_vec(60, 77));
    assert_close(paddle_stop(bowl), 84, 1e-3);
}

static void paddles_block_each_other(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    put_paddle(world, bat_def(20, 50, 1), 0, 20);
    put_paddle(world, bat_def(60, 58, 1), 10, 0);
    steer(world, 0, 90, 50);
    step_times(world, 3);
    assert_close(bat_position(world).x, 53, 1e-9);
    carom_world_destroy(world);
}

static void overlaps_at_the_start_are_found(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    put_paddle(world, bat_def(20, 50, 1), 0, 20);
    put_flipper(world, flipper_def(PIVOT, 10, 0.3, 0, -1, 10));
    put_ball(world, ball_def(21.5, 59, 0, 0, 1));
    carom_overlap overlap;
    bool found = false;
    MUST(carom_world_find_overlap(world, &overlap, &found));
    assert_true(found && overlap.other_kind == CAROM_BAT && overlap.other == 0);
    MUST(carom_ball_place(world, 0, carom_vec(61, 50), carom_vec(0, 0)));
    MUST(carom_world_find_overlap(world, &overlap, &found));
    assert_true(found && overlap.other_kind == CAROM_FLIPPER && overlap.other == 0);
    MUST(carom_ball_place(world, 0, carom_vec(55, 48.7), carom_vec(0, 0)));
    assert_false(has_overlap(world));
    put_wall(world, segment_def(0, 55, 40, 56));
    assert_true(has_overlap(world));
    carom_world_destroy(world);
}

// ---- Flippers -----------------------------------------------------------------------------------

static void a_flipper_strikes_with_the_speed_of_the_point_of_contact(void **state) {
    (void)state;
    for (int octave = 0; octave < 14; octave++) {
        const double rate = ldexp(3, octave), met = 0.1;
        carom_world *world = open_world(0);
        hold_buttons(world, put_flipper(world, flipper_def(PIVOT, 10, 0.3, 0.4, -0.4, rate)), 1);
        put_ball(world, ball_on_flipper(met, 7));
        assert_int_equal(count_events(world, 30, CAROM_EVENT_HIT), 1);
        assert_close(ball_at(world, 0).velocity.x, 14 * rate * sin(met), 1e-4 * rate);
        assert_close(ball_at(world, 0).velocity.y, -14 * rate * cos(met), 1e-4 * rate);
        assert_true(carom_world_flipper_angle(world, 0) == -0.4);
        carom_world_destroy(world);
    }
}

static void a_press_shorter_than_a_tick_counts(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    const carom_id seat = put_flipper(world, flipper_def(PIVOT, 10, 0.3, 0.4, -0.4, 12));
    step_times(world, 5);
    hold_buttons(world, seat, 1);
    hold_buttons(world, seat, 0);
    step_once(world);
    assert_close(carom_world_flipper_angle(world, 0), 0.2, 1e-15);
    step_times(world, 2);
    assert_true(carom_world_flipper_angle(world, 0) == 0.4);
    carom_world_destroy(world);
}

// A bead on a rod that turns at w slides out as x cosh(w t).
static void a_dead_ball_is_slung_along_a_flipper_that_never_slows(void **state) {
    (void)state;
    for (int ticks = 1; ticks <= 64; ticks *= 4) {
        const double rate = 60.0 / ticks;
        carom_world *world = open_world(0);
        hold_buttons(world, put_flipper(world, flipper_def(PIVOT, 20, 0.3, 0, -1, rate)), 1);
        carom_ball_def def = ball_on_flipper(0, 5);
        def.restitution = 0;
        put_ball(world, def);
        step_times(world, ticks);
        assert_close(carom_world_flipper_angle(world, 0), -1, 1e-12);
        const carom_ball ball = ball_at(world, 0);
        const double along = carom_dot(carom_sub(ball.position, PIVOT), carom_direction(-1));
        assert_close(along, 5 * cosh(1) + 0.8 * sinh(1), 0.1);
        assert_close(carom_dot(ball.velocity, carom_direction(-1 - M_PI / 2)) / rate, along, 0.5);
        carom_world_destroy(world);
    }
}

static void a_raised_flipper_cradles_a_ball_and_a_lowered_one_lets_it_roll_off(void **state) {
    (void)state;
    carom_world *world = open_world(20);
    const carom_id seat = put_flipper(world, flipper_def(PIVOT, 10, 0.3, 0.4, -0.4, 20));
    put_wall(world, segment_def(45, 40, 50.5, 50));
    hold_buttons(world, seat, 1);
    carom_ball_def def = ball_def(54, 45, 0, 0, 0.5);
    def.restitution = 0.3;
    put_ball(world, def);
    set_property(world, CAROM_BALL, 0, CAROM_PROPERTY_FRICTION, 0.5);
    step_times(world, 400);
    assert_true(speed_at(world, 0) == 0);
    assert_between(ball_at(world, 0).position.x, 50, 51);

    hold_buttons(world, seat, 0);
    step_times(world, 80);
    assert_between(ball_at(world, 0).position.x, 53, 59);
    assert_close(carom_world_rotation_at(world, 0).spin * 0.5, speed_at(world, 0), 1e-3);
    hold_buttons(world, seat, 1);
    step_times(world, 3);
    assert_between(ball_at(world, 0).velocity.y, -400, -60);
    carom_world_destroy(world);
}

static void a_ball_that_lies_or_bounces_on_a_flipper_never_holds_it_down(void **state) {
    (void)state;
    for (int i = 0; i < 600; i++) {
        dice d = {(uint64_t)i};
        const double rate = dice_octaves(&d, 0.5, 7);
        carom_world *world = open_world(dice_octaves(&d, 10, 5));
        const carom_id seat = put_flipper(world, flipper_def(PIVOT, 10, 0.3, 0.3, -0.5, rate));
        carom_ball_def def = ball_on_flipper(0.3, dice_between(&d, 0, 6));
        def.position.y -= dice_octaves(&d, 0.01, 8);
        def.restitution = i % 3 ? dice_between(&d, 0, 0.8) : 0;
        put_ball(world, def);
        set_property(world, CAROM_BALL, 0, CAROM_PROPERTY_FRICTION, 0.5 * (i % 2));
        step_times(world, i % 40);
        hold_buttons(world, seat, 1);
        step_times(world, (int)ceil(0.8 * 60 / rate));
        assert_close(carom_world_flipper_angle(world, 0), -0.5, 1e-12);
        carom_world_destroy(world);
    }
}

static void a_paddle_lifts_a_ball_that_has_just_landed_on_it(void **state) {
    (void)state;
    for (int wait = 0; wait < 40; wait++) {
        carom_world *world = open_world(50);
        carom_bat_def def = bat_def(50, 50, 0.5);
        def.restitution = 0.2;
        def.max_speed = 30;
        put_paddle(world, def, 20, 0);
        put_ball(world, ball_def(55, 47, 0, 0, 0.5));
        step_times(world, wait);
        steer(world, 0, 50, 40);
        step_times(world, 20);
        assert_close(bat_position(world).y, 40, 1e-9);
        carom_world_destroy(world);
    }
}

static void a_flipper_that_pins_a_ball_yields(void **state) {
    (void)state;
    for (int i = 0; i < 20; i++) {
        carom_world *world = open_world(0);
        const double rate = ldexp(2, i / 2);
        hold_buttons(world, put_flipper(world, flipper_def(PIVOT, 10, 0.3, 0.5, -0.5, rate)), 1);
        put_wall(world, segment_def(40, 48.7, 70, 48.7));
        put_wall(world, segment_def(56.5, 40, 56.5, 60));
        put_wall(world, segment_def(55.4, 40, 55.4, 60));
        carom_ball_def def = ball_def(56, 51, 0, 0, 0.5);
        def.restitution = i % 2;
        put_ball(world, def);
        for (int tick = 0; tick < 120; tick++) {
            step_once(world);
            assert_between(ball_at(world, 0).position.y, 49.15, 53);
            assert_between(carom_world_flipper_angle(world, 0), -0.02, 0.5);
            assert_between(speed_at(world, 0), 0, 20 * 6 * rate);
        }
        MUST(carom_ball_remove(world, 0));
        step_times(world, 60);
        assert_true(carom_world_flipper_angle(world, 0) == -0.5);
        carom_world_destroy(world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sine_and_cosine_are_good_to_the_last_bit),
        cmocka_unit_test(a_paddle_aims_by_where_the_ball_strikes_and_not_by_how_it_came),
        cmocka_unit_test(a_sliding_paddle_spins_a_rough_ball),
        cmocka_unit_test(a_paddle_carries_a_resting_ball),
        cmocka_unit_test(a_paddle_stops_at_walls_posts_arcs_and_the_border),
        cmocka_unit_test(paddles_block_each_other),
        cmocka_unit_test(overlaps_at_the_start_are_found),
        cmocka_unit_test(a_flipper_strikes_with_the_speed_of_the_point_of_contact),
        cmocka_unit_test(a_press_shorter_than_a_tick_counts),
        cmocka_unit_test(a_dead_ball_is_slung_along_a_flipper_that_never_slows),
        cmocka_unit_test(a_raised_flipper_cradles_a_ball_and_a_lowered_one_lets_it_roll_off),
        cmocka_unit_test(a_ball_that_lies_or_bounces_on_a_flipper_never_holds_it_down),
        cmocka_unit_test(a_paddle_lifts_a_ball_that_has_just_landed_on_it),
        cmocka_unit_test(a_flipper_that_pins_a_ball_yields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
