// Forces and impacts with known answers.
#include "tests/support/physics.h"

static void forces_add_up_to_a_parabola(void **state) {
    (void)state;
    carom_world *world = open_world(9.81);
    carom_ball_def ball = ball_def(0, 0, 3, -4, 1);
    ball.mass = 2;
    ball.force = carom_vec(5, 0);
    put_ball(world, ball);
    step_times(world, 120);
    assert_close(ball_at(world, 0).position.x, 11, 1e-11);
    assert_close(ball_at(world, 0).position.y, -8 + 2 * 9.81, 1e-11);
    assert_close(carom_world_totals(world).momentum.x, 16, 1e-11);
    assert_close(total_energy(world), 25, 1e-10);
    carom_world_destroy(world);
}

static void damping_is_the_same_at_any_tick_rate(void **state) {
    (void)state;
    for (int rate = 15; rate <= 960; rate *= 4) {
        carom_world_def def = table_def(100, 100);
        def.tick_rate = rate;
        carom_world *world = world_from(def);
        carom_ball_def ball = ball_def(5, 5, 10, 0, 1);
        ball.damping = 0.3;
        put_ball(world, ball);
        step_times(world, rate);
        assert_close(speed_at(world, 0), 3, 1e-11);
        assert_close(ball_at(world, 0).position.x, 5 - 7 / log(0.3), 0.002);
        carom_world_destroy(world);
    }
}

static void an_oblique_impact_is_reported_once_with_its_impulse(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    carom_ball_def struck = ball_def(5, 1.2, 0, 0, 1);
    struck.mass = 3;
    struck.restitution = 0.5;
    put_ball(world, ball_def(0, 0, 600, 0, 1));
    put_ball(world, struck);
    const carom_events events = step_once(world);
    const double impulse = 1.5 * 600 * 0.8 / (1 + 1.0 / 3);
    assert_int_equal(events.count, 1);
    assert_true(events.items[0].with == CAROM_BALL && events.items[0].other == 1);
    assert_close(events.items[0].time, 0.34, 1e-14);
    assert_close(events.items[0].impulse, impulse, 1e-10);
    assert_close(events.items[0].normal.y, -0.6, 1e-14);
    assert_close(events.items[0].point.x, 4.2, 1e-14);
    assert_close(ball_at(world, 0).velocity.x, 600 - 0.8 * impulse, 1e-10);
    assert_close(ball_at(world, 1).position.y, 1.2 + 0.2 * impulse * 0.66 / 60, 1e-12);
    carom_world_destroy(world);
}

static double rebound_speed(double ball_restitution, double wall_restitution, double max_speed) {
    carom_world *world = open_world(0);
    carom_ball_def ball = ball_def(0, 0, 10, 0, 1);
    ball.restitution = ball_restitution;
    ball.max_speed = max_speed;
    carom_wall_def wall = segment_def(2, -5, 2, 5);
    wall.restitution = wall_restitution;
    put_ball(world, ball);
    put_wall(world, wall);
    step_times(world, 20);
    const double speed = -ball_at(world, 0).velocity.x;
    carom_world_destroy(world);
    return speed;
}

static void restitution_is_a_product_capped_unless_speed_is_limited(void **state) {
    (void)state;
    assert_close(rebound_speed(0.5, 0.8, INFINITY), 4, 1e-13);
    assert_close(rebound_speed(0.25, 2, INFINITY), 5, 1e-13);
    assert_close(rebound_speed(1, 2, INFINITY), 10, 1e-13);
    assert_close(rebound_speed(1, 2, 50), 20, 1e-13);
    assert_close(rebound_speed(1, 2, 15), 15, 1e-13);
    assert_close(rebound_speed(1, 1, 5), 5, 1e-13);
}

static void a_cradle_passes_on_as_many_as_came_in(void **state) {
    (void)state;
    for (int struck = 1; struck <= 3; struck++) {
        carom_world *world = open_world(0);
        for (int i = 0; i < 7; i++)
            put_ball(world, ball_def(i * 0.5 - 2 * (i < struck), 0, 3 * (i < struck), 0, 0.25));
        step_times(world, 120);
        for (int i = 0; i < 7; i++)
            assert_close(ball_at(world, i).velocity.x, 3 * (i >= 7 - struck), 1e-12);
        carom_world_destroy(world);
    }
}

static void a_cradle_works_on_a_floor_too(void **state) {
    (void)state;
    carom_world *world = open_world(10);
    put_wall(world, segment_def(-50, 0.25, 50, 0.25));
    for (int i = 0; i < 5; i++)
        put_ball(world, ball_def(i == 0 ? -1 : i * 0.5, 0, i == 0 ? 0.4 : 0, 0, 0.25));
    step_times(world, 300);
    for (int i = 0; i < 5; i++) assert_close(ball_at(world, i).velocity.x, i == 4 ? 0.4 : 0, 1e-6);
    carom_world_destroy(world);
}

// Galperin's billiard: with masses of 100^n to 1, the count of impacts spells out pi.
static void impacts_count_the_digits_of_pi(void **state) {
    (void)state;
    carom_world *world = world_from(table_def(1e4, 10));
    carom_ball_def heavy = ball_def(6, 5, -1, 0, 1);
    heavy.mass = 1e6;
    put_ball(world, ball_def(2, 5, 0, 0, 1));
    put_ball(world, heavy);
    assert_int_equal(count_events(world, 3000, CAROM_EVENT_HIT), 3141);
    carom_world_destroy(world);
}

static void an_inelastic_row_moves_off_as_one(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    for (int i = 0; i < 20; i++) {
        carom_ball_def ball = ball_def(i == 0 ? -1 : i * 0.5, 0, i == 0 ? 20 : 0, 0, 0.25);
        ball.restitution = 0;
        put_ball(world, ball);
    }
    step_times(world, 60);
    for (int i = 0; i < 20; i++) assert_close(ball_at(world, i).velocity.x, 1, 0.02);
    assert_close(carom_world_totals(world).momentum.x, 20, 1e-10);
    assert_close(ball_at(world, 19).position.x, 10.45, 0.1);
    carom_world_destroy(world);
}

static void a_bouncing_ball_keeps_its_energy(void **state) {
    (void)state;
    carom_world_def def = table_def(10, 10);
    def.gravity = carom_vec(1, 9.81);
    carom_world *world = world_from(def);
    put_ball(world, ball_def(5, 3, 1, 0, 0.25));
    const double energy = total_energy(world);
    assert_true(count_events(world, 36000, CAROM_EVENT_HIT) > 300);
    assert_close(total_energy(world), energy, 1e-9);
    carom_world_destroy(world);
}

static void a_ball_of_infinite_mass_keeps_its_course(void **state) {
    (void)state;
    carom_world_def def = table_def(10, 10);
    def.gravity = carom_vec(0, 1e-9);
    carom_world *world = world_from(def);
    carom_ball_def piston = ball_def(2, 5, 3, 0, 0.5);
    piston.mass = INFINITY;
    piston.damping = 0.5;
    put_ball(world, piston);
    put_ball(world, ball_def(7, 5, 0, 0, 0.25));
    put_bat(world, bat_def(4, 5, 0.5));
    put_wall(world, segment_def(5, 0, 5, 10));
    step_times(world, 90);
    assert_close(ball_at(world, 1).velocity.x, 6, 1e-9);
    step_times(world, 150);
    assert_close(ball_at(world, 0).position.x, 14, 1e-11);
    assert_close(ball_at(world, 0).velocity.x, 3, 0);
    assert_between(ball_at(world, 1).position.x, 5, 10);
    assert_close(carom_world_bat_at(world, 0).position.x, 4, 0);
    carom_world_destroy(world);
}

static void layers_must_match_both_ways(void **state) {
    (void)state;
    const carom_layers others[] = {{1, 2}, {4, 2}, {1, 1}};
    for (int i = 0; i < 3; i++) {
        carom_world *world = open_world(0);
        carom_ball_def a = ball_def(0, 0, 60, 0, 1), b = ball_def(5, 0, 0, 0, 1);
        a.layers = (carom_layers){2, 1};
        b.layers = others[i];
        put_ball(world, a);
        put_ball(world, b);
        assert_int_equal(count_events(world, 10, CAROM_EVENT_HIT), i == 0);
        carom_world_destroy(world);
    }
}

static carom_world *attracting_world(double attraction) {
    carom_world_def def = table_def(100, 100);
    def.border = false;
    def.attraction = attraction;
    return world_from(def);
}

static void two_balls_orbit_each_other(void **state) {
    (void)state;
    const double omega = 2 * M_PI / 5;
    carom_world *world = attracting_world(omega * omega * 1000 / 2);
    put_ball(world, ball_def(-5, 0, 0, -5 * omega, 0.25));
    put_ball(world, ball_def(5, 0, 0, 5 * omega, 0.25));
    const double energy = total_energy(world);
    step_times(world, 3000);
    assert_close(ball_at(world, 1).position.x, 5, 0.01);
    assert_close(ball_at(world, 1).position.y, 0, 0.1);
    assert_close(total_energy(world) / energy, 1, 1e-6);
    carom_world_destroy(world);
}

static void coincident_balls_attract_finitely(void **state) {
    (void)state;
    carom_world *world = attracting_world(1);
    for (int i = 0; i < 500; i++) {
        carom_ball_def ball = ball_def(i % 2 * 1e-200, 0, 0, 0, 1);
        ball.layers.mask = 0;
        put_ball(world, ball);
    }
    step_times(world, 3);
    assert_between(carom_world_totals(world).kinetic_energy, 0, 1e-100);
    carom_world_destroy(world);
}

static carom_vec2 exact_pull(const carom_world *world, size_t index) {
    carom_vec2 pull = {0, 0};
    for (size_t j = 0; j < carom_world_ball_count(world); j++) {
        const carom_vec2 d = carom_sub(ball_at(world, j).position, ball_at(world, index).position);
        const double distance = carom_length(d);
        if (j != index)
            pull = carom_add(pull, carom_scale(d, 1 / (distance * distance * distance)));
    }
    return pull;
}

static void many_balls_attract_within_the_stated_error(void **state) {
    (void)state;
    enum { COUNT = 3000, SAMPLES = 300 };
    dice d = {5};
    carom_world *world = attracting_world(1e-9);
    for (int i = 0; i < COUNT; i++) {
        const carom_vec2 direction = dice_direction(&d);
        const carom_vec2 at = carom_scale(direction, dice_between(&d, 0, 100));
        put_ball(world, ball_def(at.x, at.y, 0, 0, 1e-6));
    }
    step_once(world);
    double squares = 0, worst = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        const carom_vec2 want = exact_pull(world, i),
                         got = carom_scale(ball_at(world, i).velocity, 60e9);
        const double error = carom_length(carom_sub(got, want)) / carom_length(want);
        squares += error * error / SAMPLES;
        worst = fmax(worst, error);
    }
    print_message("attraction: error %.2g (root mean square), %.2g at worst\n", sqrt(squares),
                  worst);
    assert_between(sqrt(squares), 0, 0.006);
    assert_close(carom_length(carom_world_totals(world).momentum), 0,
                 1e-12 * speed_at(world, 0) * COUNT);
    carom_world_destroy(world);
}

static int goals_of(carom_ball_def ball, int ticks, const carom_vec2 *posts, int post_count) {
    carom_world *world = world_from(table_def(16, 16));
    for (int i = 1; i < post_count; i++)
        MUST(carom_world_add_goal(world, posts[i - 1], posts[i], NULL));
    put_ball(world, ball);
    const int goals = count_events(world, ticks, CAROM_EVENT_GOAL);
    carom_world_destroy(world);
    return goals;
}

static void each_crossing_of_a_goal_counts_once(void **state) {
    (void)state;
    const carom_vec2 line[] = {{5, 4}, {5, 6}, {5, 8}}, near_edge[] = {{15, 0}, {15, 16}};
    assert_int_equal(goals_of(ball_def(4, 5, 15, 0, 0.25), 4, line, 2), 1);  // It ends on the line,
    assert_int_equal(goals_of(ball_def(4, 5, 15, 0, 0.25), 8, line, 2), 1);  // and goes on.
    assert_int_equal(goals_of(ball_def(6, 5, -15, 0, 0.25), 8, line, 2), 1); // From the other side.
    assert_int_equal(goals_of(ball_def(5, 5, 15, 0, 0.25), 8, line, 2),
                     0); // It starts on the line.
    assert_int_equal(goals_of(ball_def(5, 3, 0, 15, 0.25), 20, line, 2), 0); // It runs along it.
    assert_int_equal(goals_of(ball_def(4, 7, 15, 0, 0.25), 8, line, 2), 0);  // It goes wide.
    assert_int_equal(goals_of(ball_def(4, 6, 15, 0, 0.25), 8, line, 2), 1);  // Through an end,
    assert_int_equal(goals_of(ball_def(4, 6, 15, 0, 0.25), 8, line, 3),
                     1); // which two goals share.
    assert_int_equal(goals_of(ball_def(14, 5, 200, 0, 0.25), 1, near_edge, 2), 2);
}

static void events_come_in_order_of_time(void **state) {
    (void)state;
    carom_world *world = world_from(table_def(10, 10));
    MUST(carom_world_add_pocket(world, carom_vec(5, 5), 0.5, NULL));
    MUST(carom_world_add_goal(world, carom_vec(3, 0), carom_vec(3, 10), NULL));
    put_ball(world, ball_def(2, 5, 900, 0, 0.5));
    const carom_events events = step_once(world);
    const carom_event_type types[] = {CAROM_EVENT_GOAL, CAROM_EVENT_POCKET, CAROM_EVENT_HIT,
                                      CAROM_EVENT_POCKET, CAROM_EVENT_GOAL};
    const double distances[] = {1, 2.5, 7.5, 11.5, 14};
    assert_int_equal(events.count, 5);
    for (int i = 0; i < 5; i++) {
        assert_int_equal(events.items[i].type, types[i]);
        assert_close(events.items[i].time, distances[i] / 15, 1e-14);
    }
    assert_int_equal(events.items[2].other, CAROM_BORDER_RIGHT);
    carom_world_destroy(world);
}

static void a_break_scatters_a_tight_rack(void **state) {
    (void)state;
    carom_world *world = world_from(table_def(2.54, 1.27));
    carom_ball_def ball = ball_def(0.6, 0.636, 9, 0, 0.028);
    ball.damping = 0.5;
    ball.restitution = 0.97;
    put_ball(world, ball);
    for (int row = 0; row < 5; row++) {
        for (int i = 0; i <= row; i++) {
            ball.position = carom_vec(1.9 + row * 0.028 * sqrt(3), 0.635 + (2 * i - row) * 0.028);
            ball.velocity = carom_vec(0, 0);
            put_ball(world, ball);
        }
    }
    step_times(world, 10);
    assert_between(total_energy(world), 0.7 * 32, 32.2);
    assert_close(carom_world_totals(world).momentum.x, 9 * pow(0.5, 1.0 / 6), 1e-9);
    for (int tick = 0; tick < 600; tick++) {
        step_once(world);
        assert_between(worst_ball_overlap(world), 0, 1e-8);
    }
    carom_world_destroy(world);
}

static void too_many_goals_to_trace_stop_the_balls(void **state) {
    (void)state;
    // Every goal lies along every ball's path, so no index can rule one out.
    carom_world *world = world_from(table_def(4004, 10));
    for (int i = 0; i < 1000; i++) put_ball(world, ball_def(2 + 4 * i, 5, 6, 0, 1));
    for (int i = 0; i < 5000; i++)
        MUST(carom_world_add_goal(world, carom_vec(-i, 5), carom_vec(4004, 5), NULL));
    const carom_ball before = ball_at(world, 0);
    step_once(world);
    assert_close(carom_length(carom_sub(ball_at(world, 0).position, before.position)), 0, 0);
    assert_close(carom_length(carom_sub(ball_at(world, 0).velocity, before.velocity)), 0, 0);
    carom_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forces_add_up_to_a_parabola),
        cmocka_unit_test(damping_is_the_same_at_any_tick_rate),
        cmocka_unit_test(an_oblique_impact_is_reported_once_with_its_impulse),
        cmocka_unit_test(restitution_is_a_product_capped_unless_speed_is_limited),
        cmocka_unit_test(a_cradle_passes_on_as_many_as_came_in),
        cmocka_unit_test(a_cradle_works_on_a_floor_too),
        cmocka_unit_test(impacts_count_the_digits_of_pi),
        cmocka_unit_test(an_inelastic_row_moves_off_as_one),
        cmocka_unit_test(a_bouncing_ball_keeps_its_energy),
        cmocka_unit_test(a_ball_of_infinite_mass_keeps_its_course),
        cmocka_unit_test(layers_must_match_both_ways),
        cmocka_unit_test(two_balls_orbit_each_other),
        cmocka_unit_test(coincident_balls_attract_finitely),
        cmocka_unit_test(many_balls_attract_within_the_stated_error),
        cmocka_unit_test(each_crossing_of_a_goal_counts_once),
        cmocka_unit_test(too_many_goals_to_trace_stop_the_balls),
        cmocka_unit_test(events_come_in_order_of_time),
        cmocka_unit_test(a_break_scatters_a_tight_rack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
