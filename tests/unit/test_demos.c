// The built-in demonstrations show what their descriptions promise, when left alone.
#include "tests/support/table.h"

enum { SECOND = 60 };

static double speed(const table *t, size_t ball) {
    return carom_length(table_ball(t, ball).velocity);
}

static double energy(const table *t) {
    return carom_world_totals(carom_game_world(t->game)).kinetic_energy;
}

static void the_gases_mix_and_keep_their_energy(void **state) {
    (void)state;
    table *t = table_open_built_in("gas");
    const double before = energy(t);
    table_step(t, 30 * SECOND);
    double hot = 0.0;
    for (size_t i = 0; i < t->scene.ball_count / 2; i++) hot += 0.5 * speed(t, i) * speed(t, i);
    assert_true(fabs(energy(t) / before - 1.0) < 1e-9);
    assert_true(hot > 0.35 * before && hot < 0.65 * before);
    table_close(t);
}

static void as_many_balls_leave_the_cradle_as_struck_it(void **state) {
    (void)state;
    table *t = table_open_built_in("cradle");
    table_step(t, SECOND);
    for (size_t row = 0; row < 3; row++) {
        for (size_t i = 0; i < 6; i++) {
            assert_at(table_ball(t, 6 * row + i).velocity, i + row >= 5 ? 360 : 0, 0);
        }
    }
    table_close(t);
}

static void the_galton_board_makes_a_bell(void **state) {
    (void)state;
    table *t = table_open_built_in("galton");
    table_step(t, 40 * SECOND);
    int thirds[3] = {0}, count = 0;
    for (size_t i = 0; i < t->scene.ball_count; i++) {
        const carom_ball ball = table_ball(t, i);
        if (ball.inverse_mass == 0.0) continue;
        count += 1;
        if (ball.position.y > 590.0) thirds[(ball.position.x > 310) + (ball.position.x > 490)] += 1;
    }
    assert_in_range(thirds[0] + thirds[1] + thirds[2], count - 3, count);
    assert_in_range(thirds[1], count * 50 / 100, count * 92 / 100);
    assert_true(thirds[0] > 0 && thirds[2] > 0);
    table_close(t);
}

static void the_planets_keep_their_orbits(void **state) {
    (void)state;
    table *t = table_open_built_in("orbits");
    for (int second = 0; second < 300; second++) {
        table_step(t, SECOND);
        for (size_t i = 1; i <= 5; i++) {
            const model_ball *start = t->scene.balls;
            const double now =
                carom_length(carom_sub(table_ball(t, i).position, table_ball(t, 0).position));
            const double then =
                carom_length(carom_sub(start[i].body.position, start[0].body.position));
            assert_true(fabs(now / then - 1.0) < 0.05);
        }
    }
    table_close(t);
}

static void the_ball_pit_comes_to_rest(void **state) {
    (void)state;
    table *t = table_open_built_in("ball-pit");
    table_step(t, 15 * SECOND);
    for (size_t i = 0; i < t->scene.ball_count; i++) {
        assert_true(speed(t, i) < 2.0 && table_ball(t, i).position.y > 400.0);
    }
    table_close(t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gases_mix_and_keep_their_energy),
        cmocka_unit_test(as_many_balls_leave_the_cradle_as_struck_it),
        cmocka_unit_test(the_galton_board_makes_a_bell),
        cmocka_unit_test(the_planets_keep_their_orbits),
        cmocka_unit_test(the_ball_pit_comes_to_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
