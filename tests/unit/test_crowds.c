// Worlds that would cost the square of their size: balls that all overlap, and long diagonal lines.
#include <math.h>
#include <stdlib.h>

#include "core/geometry/tree.h"
#include "core/geometry/wall.h"
#include "tests/support/physics.h"

/// Balls of radius 1 that pass through each other, in a disc of this radius.
static carom_world *ghosts(int count, double spread) {
    carom_world_def def = table_def(100, 100);
    def.border = false;
    def.attraction = 1e-9;
    carom_world *world = world_from(def);
    dice d = {3};
    for (int i = 0; i < count; i++) {
        const carom_vec2 direction = dice_direction(&d);
        const carom_vec2 at = carom_scale(direction, spread * sqrt(dice_between(&d, 0, 1)));
        carom_ball_def ball = ball_def(at.x, at.y, 0, 0, 1);
        ball.layers.mask = 0;
        put_ball(world, ball);
    }
    return world;
}

/// Of ball `index`, for a unit of attraction. Adds its share of the potential energy to `*energy`.
static carom_vec2 exact_pull(const carom_ball *balls, size_t count, size_t index, double *energy) {
    carom_vec2 pull = {0, 0};
    for (size_t j = 0; j < count; j++) {
        if (j == index) continue;
        const carom_vec2 d = carom_sub(balls[j].position, balls[index].position);
        const double squared = carom_dot(d, d), r = fmax(sqrt(squared), 2);
        pull = carom_add(pull, carom_scale(d, 1 / (r * r * r)));
        *energy -= 0.5 * (1.5 / r - 0.5 * squared / (r * r * r));
    }
    return pull;
}

static void check_ghosts(double spread, uint64_t spent, double tolerance) {
    enum { COUNT = 2400 };
    static carom_ball balls[COUNT];
    carom_world *world = ghosts(COUNT, spread);
    for (size_t i = 0; i < COUNT; i++) balls[i] = ball_at(world, i);
    const double potential = 1e9 * total_energy(world);
    carom_scratch *scratch = carom_scratch_create();
    MUST(carom_world_step(world, scratch, false, NULL));
    assert_int_equal(carom_scratch_spent(scratch, CAROM_BUDGET_ATTRACTION), spent);

    double errors = 0, pulls = 0, energy = 0;
    for (size_t i = 0; i < COUNT; i++) {
        const carom_vec2 want = exact_pull(balls, COUNT, i, &energy);
        errors += carom_length(carom_sub(carom_scale(ball_at(world, i).velocity, 60e9), want));
        pulls += carom_length(want);
    }
    print_message("spread %g: error %.2g\n", spread, errors / pulls);
    assert_between(errors / pulls, 0, tolerance);
    assert_close(potential / energy, 1, tolerance);
    assert_close(carom_length(carom_world_totals(world).momentum), 0, 1e-12 * pulls / 60e9);
    carom_scratch_destroy(scratch);
    carom_world_destroy(world);
}

static void a_heap_spends_the_budget_of_attraction_and_still_attracts_truly(void **state) {
    (void)state;
    check_ghosts(0.3, 1, 1e-6);
    check_ghosts(1.5, 1, 0.04);
    check_ghosts(50, 0, 0.01);
}

static void balls_move_among_thousands_of_diagonal_walls(void **state) {
    (void)state;
    enum { LANES = 2000 };
    carom_world *world = world_from(table_def(40 * LANES, 20 * LANES));
    for (int i = 0; i <= LANES; i++)
        put_wall(world, segment_def(20 * i, 0, 20 * (i + LANES), 20 * LANES));
    for (int i = 0; i < LANES; i++)
        put_ball(world, ball_def(20 * i + 10 + 10 * LANES, 10 * LANES, 500, 100, 3));
    carom_scratch *scratch = carom_scratch_create();
    for (int tick = 0; tick < 10; tick++) MUST(carom_world_step(world, scratch, false, NULL));
    assert_int_equal(carom_scratch_spent(scratch, CAROM_BUDGET_PREDICTIONS), 0);
    assert_int_equal(carom_scratch_spent(scratch, CAROM_BUDGET_SWEEP), 0);
    for (int i = 0; i < LANES; i++) {
        const carom_vec2 at = ball_at(world, (size_t)i).position;
        assert_between(at.x - at.y, 20 * i + 4.2, 20 * i + 15.8);
        assert_close(at.x + at.y, 20 * i + 10 + 20 * LANES + 100, 1e-6);
    }
    carom_scratch_destroy(scratch);
    carom_world_destroy(world);
}

static void balls_cross_thousands_of_diagonal_goals(void **state) {
    (void)state;
    enum { LANES = 2000 };
    carom_world *world = world_from(table_def(40 * LANES, 20 * LANES));
    for (int i = 0; i < LANES; i++) {
        MUST(carom_world_add_goal(world, carom_vec(20 * i, 0),
                                  carom_vec(20 * (i + LANES), 20 * LANES), NULL));
        put_ball(world, ball_def(20 * i - 9 + 10 * LANES, 10 * LANES, 120, 0, 3));
    }
    carom_scratch *scratch = carom_scratch_create();
    size_t goals = 0;
    for (int tick = 0; tick < 10; tick++) {
        carom_events events;
        MUST(carom_world_step(world, scratch, false, &events));
        goals += events.count;
    }
    assert_int_equal(goals, LANES);
    assert_int_equal(carom_scratch_spent(scratch, CAROM_BUDGET_PREDICTIONS), 0);
    carom_scratch_destroy(scratch);
    carom_world_destroy(world);
}

static bool find_line(const void *item, carom_vec2 ends[2]) {
    const wall *w = item;
    ends[0] = w->from, ends[1] = w->to;
    return w->shape == WALL_SEGMENT;
}

static void strips_miss_no_wall_and_keep_the_order(void **state) {
    (void)state;
    enum { WALLS = 200 };
    static wall walls[WALLS];
    const carom_box table = {-500, -500, 500, 500};
    dice d = {8};
    for (int i = 0; i < WALLS; i++) {
        const carom_vec2 a = dice_point(&d, table), b = dice_point(&d, table);
        const carom_wall_def def = i % 10 == 0   ? arc_def(a, dice_point(&d, table), b)
                                   : i % 10 == 1 ? segment_def(a.x, a.y, a.x, a.y)
                                                 : segment_def(a.x, a.y, b.x, b.y);
        walls[i] = carom_wall_make(&def);
    }
    box_tree tree = {0};
    assert_true(carom_tree_build_with_strips(&tree, walls, sizeof *walls, WALLS, find_line));
    uint64_t misses = 0, touched = 0;
    for (int trial = 0; trial < 1000; trial++) {
        const carom_vec2 at = dice_point(&d, table);
        const double reach = dice_between(&d, 0, 20);
        tree_search by_box = tree_search_box(&tree, box_around(at, reach)), by_strip = by_box;
        for (int32_t want = 0, got = -1; tree_next(&by_box, &want);) {
            if (carom_wall_nearest(&walls[want], at).distance > reach) continue;
            while (got != want) assert_true(carom_tree_next_by_strip(&by_strip, &got, &misses));
            touched++;
        }
    }
    assert_true(touched > 1000 && misses > touched);
    carom_tree_release(&tree);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_heap_spends_the_budget_of_attraction_and_still_attracts_truly),
        cmocka_unit_test(balls_move_among_thousands_of_diagonal_walls),
        cmocka_unit_test(balls_cross_thousands_of_diagonal_goals),
        cmocka_unit_test(strips_miss_no_wall_and_keep_the_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
