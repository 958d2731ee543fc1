// Boosters, at random scales and speeds.
#include <stdio.h>

#include "tests/support/physics.h"
#include "tests/support/table.h"

enum { TRIALS = 40, SNAPSHOT_MAX = 1 << 12 };

/// A ball that is ten radii from a booster along x = 0. `keys` are the booster's.
static table *open_strip(double radius, double speed, const char *keys) {
    char json[512];
    snprintf(json, sizeof json,
             "{'size':[1e15,1e15],'border':false,"
             "'balls':[{'x':%.17g,'y':%.17g,'vx':%.17g,'vy':%.17g,'radius':%.17g}],"
             "'boosters':[{'from':[0,%.17g],'to':[0,%.17g],%s}]}",
             -10 * radius, radius, speed, 0.5 * speed, radius, -20 * radius, 20 * radius, keys);
    return table_open(json);
}

static void a_ball_is_boosted_once_at_any_speed_and_scale(void **state) {
    (void)state;
    dice d = {1};
    for (int i = 0; i < TRIALS; i++) {
        const double radius = dice_octaves(&d, 1e-3, 20), speed = dice_octaves(&d, 10 * radius, 16);
        table *t = open_strip(radius, speed, "'factor':3");
        table_step(t, 120);
        assert_close(table_ball(t, 0).velocity.x / speed, 3, 1e-12);
        assert_close(table_ball(t, 0).velocity.y / speed, 0.5, 1e-12);
        table_close(t);
    }
}

static void a_slow_ball_is_raised_to_its_speed_but_not_past_its_own_limit(void **state) {
    (void)state;
    table *t = open_strip(1, 20, "'speed':500");
    table_step(t, 60);
    assert_close(table_ball(t, 0).velocity.x, 500, 1e-9);
    table_close(t);

    t = table_open("{'size':[100,100],'balls':[{'x':9,'y':50,'vx':40,'radius':2,'max_speed':70}],"
                   "'boosters':[{'from':[50,0],'to':[50,100],'factor':9}]}");
    table_step(t, 600);
    assert_close(carom_length(table_ball(t, 0).velocity), 70, 1e-9);
    table_close(t);
}

static void a_game_that_is_restored_at_every_tick_is_boosted_alike(void **state) {
    (void)state;
    static const char scene[] =
        "{'size':[100,100],'gravity':[0,30],"
        "'balls':[{'x':9,'y':50,'vx':40,'radius':2},{'x':70,'y':20,'vx':-25,'radius':3}],"
        "'bats':[{'x':30,'y':10,'radius':4,'control':'run','acceleration':50}],"
        "'boosters':[{'from':[50,0],'to':[50,100],'factor':1.3},"
        "{'from':[0,60],'through':[50,70],'to':[100,60],'speed':90}]}";
    table *t = table_open(scene);
    for (int tick = 0; tick < 300; tick++) {
        uint8_t bytes[SNAPSHOT_MAX];
        table *copy = table_open(scene);
        MUST(carom_game_restore(copy->game, bytes,
                                carom_game_snapshot(t->game, bytes, sizeof bytes)));
        table_step(t, 1);
        table_step(copy, 1);
        assert_int_equal(carom_game_hash(copy->game), carom_game_hash(t->game));
        table_close(copy);
    }
    assert_between(carom_length(table_ball(t, 0).velocity), 90, INFINITY);
    table_close(t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_is_boosted_once_at_any_speed_and_scale),
        cmocka_unit_test(a_slow_ball_is_raised_to_its_speed_but_not_past_its_own_limit),
        cmocka_unit_test(a_game_that_is_restored_at_every_tick_is_boosted_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
