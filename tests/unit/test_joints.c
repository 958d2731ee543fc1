// Rods, ropes, springs and dampers, against closed forms.
#include "tests/support/mechanisms.h"
#include "tests/support/physics.h"

static carom_id hang(carom_world *world, double x, double y, double top_x) {
    const carom_id id = put_ball(world, ball_def(x, y, 0, 0, 0.25));
    put_joint(world, tether_def(id, top_x, 0));
    return id;
}

/// Level at the start, and hung from the origin.
static carom_world *chain_world(int links, double last_mass) {
    carom_world *world = open_world(10);
    hang(world, LINK_LENGTH, 0, 0);
    for (int i = 1; i < links; i++) {
        carom_ball_def ball = ball_def(LINK_LENGTH * (i + 1), 0, 0, 0, 0.25);
        if (i == links - 1) ball.mass = last_mass;
        put_joint(world, rod_def(put_ball(world, ball), i - 1));
    }
    return world;
}

/// Checks that the energy stays within `loss` and the rods within `stretch`, and destroys it.
static void check_swing(carom_world *world, int ticks, double loss, double stretch) {
    const double energy = total_energy(world);
    for (int tick = 0; tick < ticks; tick++) {
        step_once(world);
        assert_close(total_energy(world), energy, loss);
        assert_between(worst_stretch(world), 0, stretch);
    }
    carom_world_destroy(world);
}

static void a_pendulum_keeps_its_energy_and_its_length(void **state) {
    (void)state;
    carom_world *world = open_world(10);
    hang(world, 2, 0, 0);
    check_swing(world, 36000, 1e-4 * 20, 1e-5);
}

static void chains_keep_their_energy_and_their_length(void **state) {
    (void)state;
    dice d = {1};
    check_swing(chains_world(&d, 1), 3600, 1e-4 * 29, 1e-5);
    check_swing(chain_world(2, 1), 3600, 0.001 * 30, 1e-5);
    check_swing(chain_world(10, 1000), 90, 0.01 * 60000, 2e-5);
}

static void a_straight_bridge_holds(void **state) {
    (void)state;
    carom_world *world = chain_world(10, 1);
    put_joint(world, tether_def(9, 11 * LINK_LENGTH, 0));
    check_swing(world, 600, 3, 1e-4);
}

static void a_rope_falls_freely_and_stops_without_a_bounce(void **state) {
    (void)state;
    carom_world *world = open_world(10);
    carom_joint_def rope = tether_def(put_ball(world, ball_def(0, 0.1, 0, 0, 0.25)), 0, 0);
    rope.min_length = 0, rope.max_length = 2;
    put_joint(world, rope);
    step_times(world, 30);
    assert_close(ball_at(world, 0).position.y, 1.35, 1e-12);
    step_times(world, 10);
    assert_close(ball_at(world, 0).position.y, 2, 1e-5);
    assert_close(speed_at(world, 0), 0, 1e-4);
    carom_world_destroy(world);
}

static void a_damped_spring_follows_its_closed_form(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    carom_joint_def spring = tether_def(put_ball(world, ball_def(4, 0, 0, 0, 0.25)), 0, 0);
    spring.min_length = spring.max_length = 3;
    spring.stiffness = 26, spring.damper = 2;
    put_joint(world, spring);
    assert_close(total_energy(world), 13, 1e-12);
    for (int tick = 1; tick <= 180; tick++) {
        step_once(world);
        const double t = tick / 60.0;
        assert_close(ball_at(world, 0).position.x - 3, exp(-t) * (cos(5 * t) + sin(5 * t) / 5),
                     0.005);
    }
    carom_world_destroy(world);
}

static void a_cradle_passes_the_swing_to_its_last_ball(void **state) {
    (void)state;
    carom_world *world = open_world(10);
    hang(world, -1.2, 1.6, 0);
    for (int i = 1; i < 5; i++) hang(world, 0.5 * i, 2, 0.5 * i);
    step_times(world, 86);
    assert_close(ball_at(world, 4).position.y, 1.6, 0.002);
    for (int i = 0; i < 4; i++) assert_close(ball_at(world, i).position.x, 0.5 * i, 0.002);
    check_swing(world, 3600, 0.005 * 4, 0.001);
}

static void a_blow_along_a_rod_moves_both_of_its_balls(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    put_ball(world, ball_def(-1, 0, 90, 0, 0.25));
    put_ball(world, ball_def(0, 0, 0, 0, 0.25));
    put_joint(world, rod_def(put_ball(world, ball_def(3, 0, 0, 0, 0.25)), 1));
    assert_int_equal(count_events(world, 1, CAROM_EVENT_HIT), 1);
    assert_close(ball_at(world, 0).velocity.x, -30, 1e-9);
    assert_close(ball_at(world, 1).velocity.x, 60, 1e-9);
    assert_close(ball_at(world, 2).velocity.x, 60, 1e-9);
    assert_close(worst_stretch(world), 0, 1e-9);
    carom_world_destroy(world);
}

static void a_rod_pulls_no_ball_through_a_wall(void **state) {
    (void)state;
    carom_world *world = open_world(10);
    put_wall(world, segment_def(5, -99, 5, 99));
    carom_joint_def rod = tether_def(put_ball(world, ball_def(9, 0, 0, 0, 0.25)), 0, 0);
    rod.min_length = rod.max_length = 1;
    put_joint(world, rod);
    for (int tick = 0; tick < 300; tick++) {
        step_once(world);
        assert_between(ball_at(world, 0).position.x, 5.22, 9);
        assert_between(speed_at(world, 0), 0, 5);
    }
    MUST(carom_wall_set_enabled(world, 0, false));
    step_times(world, 2);
    assert_between(worst_stretch(world), 0, 1e-4);
    carom_world_destroy(world);
}

static void a_paddle_stops_at_a_ball_that_a_rod_holds(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    put_joint(world, tether_def(put_ball(world, ball_def(50, 50, 0, 0, 1)), 55, 50));
    steer(world, put_bat(world, bat_def(40, 50, 2)), 60, 50);
    step_times(world, 30);
    assert_close(ball_at(world, 0).position.x, 50, 0.01);
    assert_between(carom_world_bat_at(world, 0).position.x, 46.9, 47.2);
    carom_world_destroy(world);
}

static void a_hanging_ball_sleeps_until_what_it_hangs_from_changes(void **state) {
    (void)state;
    carom_world *world = open_world(10);
    carom_ball_def post = ball_def(0, 0, 0, 0, 0.25);
    post.mass = INFINITY;
    put_ball(world, post);
    put_joint(world, rod_def(put_ball(world, ball_def(0, 2, 0, 0, 0.25)), 0));
    step_times(world, 60);
    MUST(carom_ball_place(world, 0, carom_vec(0, -1), carom_vec(0, 0)));
    step_times(world, 60);
    assert_close(ball_at(world, 1).position.y, 1, 1e-4);
    assert_true(speed_at(world, 1) == 0);
    MUST(carom_ball_set_presence(world, 0, CAROM_OUT));
    step_times(world, 60);
    assert_close(ball_at(world, 1).position.y, 6, 1e-4);
    carom_world_destroy(world);
}

/// A wall keeps a ball from what it hangs on, which is too far away or is leaving at `speed`.
static void check_caught(double distance, double speed, double restitution) {
    carom_world *world = open_world(10);
    put_wall(world, segment_def(1, -50, 1, 50));
    carom_ball_def ball = ball_def(0, 2, 0, 0, 0.25),
                   anchor = ball_def(distance, 0, speed, 0, 0.25);
    ball.restitution = restitution;
    anchor.mass = INFINITY;
    put_ball(world, ball);
    carom_joint_def rod = rod_def(0, put_ball(world, anchor));
    rod.min_length = rod.max_length = 2;
    put_joint(world, rod);
    step_times(world, 600);
    assert_between(ball_at(world, 0).position.x, 0.5, 0.78);
    assert_between(speed_at(world, 0), 0, 1);
    carom_world_destroy(world);
}

static void a_ball_that_is_caught_gathers_no_speed(void **state) {
    (void)state;
    for (int i = 0; i <= 2; i++) {
        check_caught(0, 2, 0.5 * i);
        check_caught(6, 0, 0.5 * i);
    }
}

// In few worlds do the walls keep a stiff spring from stretching, tick after tick. These are some.
static void stiff_springs_gain_nothing_from_a_violent_blow(void **state) {
    (void)state;
    static const uint64_t seeds[] = {380, 532, 908, 1448};
    for (size_t i = 0; i < sizeof seeds / sizeof *seeds; i++) {
        dice d = {seeds[i]};
        const unsigned features = dice_bits(&d) & (WITH_LOSSES | WITH_WALLS | WITH_GRAVITY);
        carom_world *world = random_world(&d, 1, (int)dice_octaves(&d, 2, 4), features);
        join_randomly(&d, world, 1, WITH_SPRINGS | WITH_ANCHORS);
        const carom_vec2 way = dice_direction(&d),
                         blow = carom_scale(way, dice_octaves(&d, 200, 5));
        MUST(carom_ball_set_velocity(world, ball_at(world, 0).id, blow));
        const double energy = total_energy(world);
        for (int tick = 0; tick < 100; tick++) {
            step_once(world);
            assert_between(total_energy(world) / energy, -INFINITY, 1.05);
        }
        carom_world_destroy(world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pendulum_keeps_its_energy_and_its_length),
        cmocka_unit_test(chains_keep_their_energy_and_their_length),
        cmocka_unit_test(a_straight_bridge_holds),
        cmocka_unit_test(a_rope_falls_freely_and_stops_without_a_bounce),
        cmocka_unit_test(a_damped_spring_follows_its_closed_form),
        cmocka_unit_test(a_cradle_passes_the_swing_to_its_last_ball),
        cmocka_unit_test(a_blow_along_a_rod_moves_both_of_its_balls),
        cmocka_unit_test(a_rod_pulls_no_ball_through_a_wall),
        cmocka_unit_test(a_ball_that_is_caught_gathers_no_speed),
        cmocka_unit_test(stiff_springs_gain_nothing_from_a_violent_blow),
        cmocka_unit_test(a_paddle_stops_at_a_ball_that_a_rod_holds),
        cmocka_unit_test(a_hanging_ball_sleeps_until_what_it_hangs_from_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
