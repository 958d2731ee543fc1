// Orientation, segments and the classic lesson, against the tables in tests/data.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/numeric.h"
#include "tests/support/physics.h"

enum { COLUMNS_MAX = 11 };

typedef struct row {
    char line[512];
    const char *words[COLUMNS_MAX];
    double numbers[COLUMNS_MAX];
} row;

static bool read_row(FILE *file, row *r) {
    if (!fgets(r->line, sizeof r->line, file)) return false;
    for (int i = 0; i < COLUMNS_MAX; i++) {
        const char *word = strtok(i == 0 ? r->line : NULL, "\t\r\n");
        r->words[i] = word ? word : "";
        r->numbers[i] = strtod(r->words[i], NULL);
    }
    return true;
}

static FILE *open_table(const char *path) {
    FILE *file = fopen(path, "r");
    row heading;
    assert_true(file && read_row(file, &heading));
    return file;
}

static carom_vec2 point_at(const row *r, int column) {
    return carom_vec(r->numbers[column], r->numbers[column + 1]);
}

static int sign_of(double value) {
    return (value > 0) - (value < 0);
}

static void orientation_has_the_exact_sign(void **state) {
    (void)state;
    FILE *file = open_table("tests/data/orientation.tsv");
    int rows = 0;
    for (row r; read_row(file, &r); rows++) {
        const carom_vec2 a = point_at(&r, 0), b = point_at(&r, 2), c = point_at(&r, 4);
        const int sign = (int)r.numbers[6];
        assert_int_equal(sign_of(carom_orient(a, b, c)), sign);
        assert_int_equal(sign_of(carom_orient(b, c, a)), sign);
        assert_int_equal(sign_of(carom_orient(b, a, c)), -sign);
    }
    fclose(file);
    assert_int_equal(rows, 300);
    assert_close(carom_orient(carom_vec(0, 0), carom_vec(4, 0), carom_vec(1, 3)), 12, 0);
}

static void segments_meet_as_listed(void **state) {
    (void)state;
    static const char *const names[] = {"none", "point", "overlap"};
    FILE *file = open_table("tests/data/segments.tsv");
    int rows = 0;
    for (row r; read_row(file, &r); rows++) {
        const carom_intersection got =
            carom_intersect(point_at(&r, 0), point_at(&r, 2), point_at(&r, 4), point_at(&r, 6));
        assert_string_equal(names[got.meet], r.words[8]);
        if (got.meet == CAROM_MEET_NONE) continue;
        assert_close(got.t_first, r.numbers[9], 1e-15);
        assert_close(got.t_last, r.numbers[10], 1e-15);
    }
    fclose(file);
    assert_int_equal(rows, 150);
}

static void reflection_mirrors_in_the_surface(void **state) {
    (void)state;
    const carom_vec2 r = carom_reflect(carom_vec(5, 0), carom_vec(-0.6, 0.8));
    assert_close(r.x, 1.4, 1e-15);
    assert_close(r.y, 4.8, 1e-15);
}

static void power_agrees_with_the_c_library(void **state) {
    (void)state;
    dice d = {1};
    for (int i = 0; i < 10000; i++) {
        const double base = dice_octaves(&d, 0x1p-40, 40), exponent = dice_octaves(&d, 0x1p-12, 12);
        assert_close(carom_power(base, exponent) / pow(base, exponent), 1, 1e-14);
    }
    assert_close(carom_power(1e-300, 1e9), 0, 0);
}

static carom_world *classic_world(void) {
    carom_world_def def = table_def(800, 600);
    def.solver = CAROM_SOLVER_DISCRETE;
    carom_world *world = world_from(def);
    put_ball(world, ball_def(400, 300, 720, 180, 40));
    put_bat(world, bat_def(0, 0, 60));
    return world;
}

static void the_discrete_solver_follows_the_lesson(void **state) {
    (void)state;
    FILE *file = open_table("tests/data/classic-trace.tsv");
    carom_world *world = classic_world();
    for (row r; read_row(file, &r);) {
        steer(world, 0, r.numbers[1], r.numbers[2]);
        step_once(world);
        const carom_ball ball = ball_at(world, 0);
        assert_close(carom_length(carom_sub(ball.position, point_at(&r, 3))), 0, 1e-4);
        assert_close(carom_length(carom_sub(ball.velocity, point_at(&r, 5))), 0, 1e-4);
        assert_int_equal(ball.colliding, r.numbers[7] != 0);
        assert_int_equal(ball.handled, r.numbers[8] != 0);
    }
    assert_int_equal(carom_world_tick(world), 420);
    fclose(file);
    carom_world_destroy(world);
}

static void the_discrete_solver_leaves_a_ball_on_the_bat_s_centre_alone(void **state) {
    (void)state;
    carom_world *world = classic_world();
    steer(world, 0, 412, 303);
    step_once(world);
    assert_true(ball_at(world, 0).colliding && ball_at(world, 0).handled);
    assert_close(ball_at(world, 0).velocity.x, 720, 0);
    carom_world_destroy(world);
}

static void the_discrete_solver_refuses_what_it_cannot_do(void **state) {
    (void)state;
    carom_world *world = classic_world();
    const carom_wall_def wall = segment_def(0, 0, 1, 1);
    carom_ball_def damped = ball_def(100, 100, 0, 0, 1);
    damped.damping = 0.5;
    assert_int_equal(carom_world_add_wall(world, &wall, NULL), CAROM_UNSUPPORTED);
    assert_int_equal(carom_world_add_ball(world, &damped, NULL), CAROM_UNSUPPORTED);
    assert_int_equal(carom_world_set_gravity(world, carom_vec(0, 1)), CAROM_UNSUPPORTED);
    carom_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orientation_has_the_exact_sign),
        cmocka_unit_test(segments_meet_as_listed),
        cmocka_unit_test(reflection_mirrors_in_the_surface),
        cmocka_unit_test(power_agrees_with_the_c_library),
        cmocka_unit_test(the_discrete_solver_follows_the_lesson),
        cmocka_unit_test(the_discrete_solver_leaves_a_ball_on_the_bat_s_centre_alone),
        cmocka_unit_test(the_discrete_solver_refuses_what_it_cannot_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
