// Surfaces, zones and the stroke of a cue, against closed forms.
#include "core/world/world.h"
#include "tests/support/physics.h"

static const double SLIDING = 1.962, ROLLING = 0.0981, K = 0.4;

static carom_world *cloth(double tick_rate, carom_vec2 gravity) {
    carom_world_def def = table_def(100, 100);
    def.border = false;
    def.tick_rate = tick_rate;
    def.gravity = gravity;
    carom_world *world = world_from(def);
    MUST(carom_world_set_surface(world, POOL_CLOTH));
    return world;
}

static carom_zone_def circle(double x, double y, double radius) {
    carom_zone_def def;
    carom_zone_defaults(&def, sizeof def);
    def.centre = carom_vec(x, y);
    def.radius = radius;
    return def;
}

/// A zone from `left` to `right`, and from -9 to 9 in y.
static carom_id put_strip(carom_world *world, double left, double right, carom_zone_def def) {
    const carom_vec2 corners[] = {{left, -9}, {right, -9}, {right, 9}, {left, 9}};
    def.points = corners;
    def.point_count = 4;
    carom_id id = 0;
    MUST(carom_world_add_zone(world, &def, &id));
    return id;
}

static carom_zone_def patch(double sliding) {
    carom_zone_def def = circle(0, 0, 0);
    def.has_surface = true;
    def.surface.sliding = sliding;
    return def;
}

static carom_zone_def slope(double gravity) {
    carom_zone_def def = circle(0, 0, 0);
    def.gravity.x = gravity;
    return def;
}

static void a_slide_turns_into_a_roll_and_stops_dead(void **state) {
    (void)state;
    const double v = 1, roll = -1.2, spin = -30;
    const double gripped = (v + K * roll) / (1 + K), time = (v - roll) * K / (1 + K) / SLIDING;
    for (int rate = 1; rate <= 1024; rate *= 4) {
        carom_world *world = cloth(rate, carom_vec(0, 0));
        put_pool_ball(world, 0, 0, v, 0);
        MUST(carom_ball_set_rotation(world, 0, (carom_rotation){spin, 0, {roll, 0}}));
        put_ball(world, ball_def(0, 9, v, 0, 1));
        step_times(world, rate);
        assert_close(ball_at(world, 0).velocity.x, gripped - ROLLING * (1 - time), 1e-12);
        assert_true(carom_world_rotation_at(world, 0).roll.x == ball_at(world, 0).velocity.x);
        step_times(world, 7 * rate);
        assert_close(ball_at(world, 0).position.x,
                     (v + gripped) / 2 * time + gripped * gripped / (2 * ROLLING), 1e-11);
        assert_close(ball_at(world, 1).position.x, v * v / (2 * SLIDING), 1e-11);
        assert_close(carom_world_rotation_at(world, 0).angle, -spin * spin / (2 * 10.9), 1e-9);
        assert_true(carom_world_totals(world).kinetic_energy == 0 && world->asleep);
        carom_world_destroy(world);
    }
}

static void a_ball_that_slips_sideways_swerves_on_a_parabola(void **state) {
    (void)state;
    carom_world *world = cloth(60, carom_vec(0, 0));
    put_pool_ball(world, 0, 0, 3, 0);
    MUST(carom_ball_set_rotation(world, 0, (carom_rotation){0, 0, {0, 4}}));
    step_times(world, 30);
    assert_close(ball_at(world, 0).position.x, 1.5 - 0.6 * SLIDING / 8, 1e-12);
    assert_close(ball_at(world, 0).position.y, 0.8 * SLIDING / 8, 1e-12);
    carom_world_destroy(world);
}

static void a_slope_holds_rolls_or_slides_a_ball(void **state) {
    (void)state;
    // Each row is the slope's pull, and then the acceleration of a sphere and of a puck.
    const double rows[][3] = {{0.13, 0, 0},
                              {1.4, 1.4 / (1 + K) - ROLLING, 0},
                              {5, 5 / (1 + K) - ROLLING, 5 - SLIDING},
                              {9, 9 - SLIDING, 9 - SLIDING}};
    for (int i = 0; i < 4; i++) {
        carom_world *world = cloth(60, carom_vec(0.6 * rows[i][0], 0.8 * rows[i][0]));
        put_pool_ball(world, 0, 0, 0, 0);
        put_ball(world, ball_def(90, 0, 0, 0, 1));
        step_times(world, 120);
        assert_close(ball_at(world, 0).position.y, 0.8 * 2 * rows[i][1], 1e-10);
        assert_close(ball_at(world, 1).position.y, 0.8 * 2 * rows[i][2], 1e-10);
        assert_int_equal(world->asleep, i == 0);
        carom_world_destroy(world);
    }
}

static void a_surface_acts_on_a_ball_that_leans_on_a_wall(void **state) {
    (void)state;
    for (int along = 1; along <= 3; along += 2) {
        carom_world *world = cloth(60, carom_vec(along, 10));
        put_wall(world, segment_def(-99, 1, 99, 1));
        carom_ball_def puck = ball_def(0, 0, 0, 0, 1);
        puck.restitution = 0;
        put_ball(world, puck);
        step_times(world, 120);
        assert_close(ball_at(world, 0).position.x, 2 * fmax(along - SLIDING, 0), 0.005);
        assert_int_equal(world->asleep, along < SLIDING);
        carom_world_destroy(world);
    }
}

static void a_puck_goes_as_far_whatever_it_bounces_off(void **state) {
    (void)state;
    carom_world *world = cloth(60, carom_vec(0, 0));
    put_wall(world, segment_def(-1.5, -9, -1.5, 9));
    put_wall(world, segment_def(1.5, -9, 1.5, 9));
    put_ball(world, ball_def(0, 0, sqrt(2 * SLIDING * 200.25), 0, 1));
    assert_int_equal(count_events(world, 900, CAROM_EVENT_HIT), 200);
    assert_close(ball_at(world, 0).position.x, 0.25, 1e-8);
    carom_world_destroy(world);
}

static void top_spin_against_a_cushion_wears_off(void **state) {
    (void)state;
    carom_world *world = pool_world();
    put_pool_ball(world, POOL_RADIUS, 0.5, 0, 0);
    MUST(carom_ball_set_rotation(world, 0, (carom_rotation){0, 0, {-3, 0}}));
    step_times(world, 300);
    assert_between(ball_at(world, 0).position.x, POOL_RADIUS * (1 - 1e-9), 1.1 * POOL_RADIUS);
    assert_true(world->asleep);
    carom_world_destroy(world);
}

static carom_vec2 end_of_shot(double tick_rate, size_t index) {
    carom_world *world = pool_world();
    world->def.tick_rate = tick_rate;
    world->dt = 1 / tick_rate;
    put_pool_ball(world, 0.4144, 1.0068, 0, 0);
    put_pool_ball(world, 1.8872, 0.3729, 0, 0);
    put_bat(world, bat_def(-1, -1, 0.006));
    MUST(carom_world_set(world, CAROM_BAT, 0, CAROM_PROPERTY_CONTROL, CAROM_BAT_CUE));
    const carom_controls stroke = {sizeof stroke, CAROM_CONTROL_SHOT,
                                   .shot = {0, {3.064376, -1.287638}, {-0.284, -0.33}}};
    MUST(carom_bat_control(world, 0, &stroke));
    step_times(world, (int)(8 * tick_rate));
    const carom_vec2 end = ball_at(world, index).position;
    carom_world_destroy(world);
    return end;
}

// pooltool (Evan Kiefl and contributors) computed these ends, after a hit and three cushions.
static void a_draw_shot_ends_where_pooltool_has_it(void **state) {
    (void)state;
    const carom_vec2 ends[] = {{2.174843, 0.858273}, {0.644706, 0.998338}};
    for (size_t i = 0; i < 2; i++) {
        assert_between(carom_length(carom_sub(end_of_shot(60, i), ends[i])), 0, 2e-4);
        assert_between(carom_length(carom_sub(end_of_shot(60, i), end_of_shot(2000, i))), 0, 1e-4);
    }
}

static void a_break_comes_to_rest_within_its_budgets(void **state) {
    (void)state;
    carom_scratch *scratch = carom_scratch_create();
    dice d = {1};
    for (int i = 0; i < 20; i++) {
        carom_world *world = break_world(&d);
        while (!world->asleep && world->tick < 1200)
            MUST(carom_world_step(world, scratch, 0, NULL));
        assert_between(world->tick, 300, 1199);
        assert_between(worst_ball_overlap(world), 0, 1e-8);
        carom_world_destroy(world);
    }
    assert_int_equal(carom_scratch_spent(scratch, CAROM_BUDGET_IMPACTS), 0);
    assert_int_equal(carom_scratch_spent(scratch, CAROM_BUDGET_SWEEP), 0);
    carom_scratch_destroy(scratch);
}

// ---- Zones --------------------------------------------------------------------------------------

static void sand_that_is_crossed_within_a_tick_takes_its_toll(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    put_strip(world, 1, 1.5, patch(9e4));
    put_ball(world, ball_def(0, 0, 500, 0, 1));
    const carom_events events = step_once(world);
    assert_close(ball_at(world, 0).velocity.x, 400, 1e-4);
    assert_int_equal(events.count, 2);
    assert_int_equal(events.items[0].type, CAROM_EVENT_ENTER);
    assert_close(events.items[0].time, 60.0 / 500, 1e-9);
    assert_int_equal(events.items[1].type, CAROM_EVENT_LEAVE);
    assert_close(events.items[1].point.x, 1.5, 1e-9);
    carom_world_destroy(world);
}

static void the_top_surface_counts_and_gravities_add_up(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    carom_zone_def masked = patch(1000);
    masked.mask = 2;
    put_strip(world, -9, 9, patch(100));
    put_strip(world, -9, 9, slope(2));
    put_strip(world, -9, 9, patch(1));
    put_strip(world, -9, 9, slope(3));
    put_strip(world, -9, 9, masked);
    put_ball(world, ball_def(0, 0, 0, 0, 1));
    assert_int_equal(count_events(world, 60, CAROM_EVENT_ENTER), 4);
    assert_close(ball_at(world, 0).position.x, (2 + 3 - 1) / 2.0, 1e-12);
    carom_world_destroy(world);
}

static void switching_a_zone_wakes_the_table_and_is_reported(void **state) {
    (void)state;
    carom_world *world = cloth(60, carom_vec(0, 0));
    carom_zone_def fan = slope(10);
    fan.enabled = false;
    put_strip(world, -9, 9, fan);
    put_ball(world, ball_def(0, 0, 0, 0, 1));
    assert_int_equal(count_events(world, 5, CAROM_EVENT_ENTER), 0);
    assert_true(world->asleep);
    MUST(carom_zone_set_enabled(world, 0, true));
    assert_int_equal(count_events(world, 60, CAROM_EVENT_ENTER), 1);
    assert_close(ball_at(world, 0).velocity.x, 10 - SLIDING, 1e-12);
    MUST(carom_zone_set_enabled(world, 0, false));
    assert_int_equal(count_events(world, 60, CAROM_EVENT_LEAVE), 1);
    carom_world_destroy(world);
}

static void a_ball_settles_where_two_slopes_meet(void **state) {
    (void)state;
    carom_world *world = cloth(60, carom_vec(0, 0));
    put_strip(world, -9, 0, slope(5));
    put_strip(world, 0, 9, slope(-5));
    put_ball(world, ball_def(-1, 0, 0, 0, 1));
    step_times(world, 600);
    assert_close(ball_at(world, 0).position.x, 0, 1e-3);
    assert_true(world->asleep);
    assert_int_equal(count_events(world, 60, CAROM_EVENT_ENTER), 0);
    carom_world_destroy(world);
}

static void running_along_an_edge_or_past_a_corner_is_no_visit(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    put_strip(world, 0, 20, circle(0, 0, 0));
    put_ball(world, ball_def(-1, 9, 7, 0, 0.1));
    put_ball(world, ball_def(19, -10, 60, 60, 0.1));
    assert_int_equal(count_events(world, 300, CAROM_EVENT_ENTER), 0);
    carom_world_destroy(world);
}

static void too_many_zones_spend_a_budget(void **state) {
    (void)state;
    dice d = {1};
    carom_world *world = gas_world(&d, 2000);
    carom_zone_def unseen = circle(0, 0, 1e3);
    unseen.mask = 2;
    for (int i = 0; i < 2000; i++) MUST(carom_world_add_zone(world, &unseen, NULL));
    carom_scratch *scratch = carom_scratch_create();
    MUST(carom_world_step(world, scratch, false, NULL));
    assert_int_equal(carom_scratch_spent(scratch, CAROM_BUDGET_PREDICTIONS), 1);
    carom_scratch_destroy(scratch);
    carom_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slide_turns_into_a_roll_and_stops_dead),
        cmocka_unit_test(a_ball_that_slips_sideways_swerves_on_a_parabola),
        cmocka_unit_test(a_slope_holds_rolls_or_slides_a_ball),
        cmocka_unit_test(a_surface_acts_on_a_ball_that_leans_on_a_wall),
        cmocka_unit_test(a_puck_goes_as_far_whatever_it_bounces_off),
        cmocka_unit_test(top_spin_against_a_cushion_wears_off),
        cmocka_unit_test(a_draw_shot_ends_where_pooltool_has_it),
        cmocka_unit_test(a_break_comes_to_rest_within_its_budgets),
        cmocka_unit_test(sand_that_is_crossed_within_a_tick_takes_its_toll),
        cmocka_unit_test(the_top_surface_counts_and_gravities_add_up),
        cmocka_unit_test(switching_a_zone_wakes_the_table_and_is_reported),
        cmocka_unit_test(a_ball_settles_where_two_slopes_meet),
        cmocka_unit_test(running_along_an_edge_or_past_a_corner_is_no_visit),
        cmocka_unit_test(too_many_zones_spend_a_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
