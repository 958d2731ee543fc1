// A world's bookkeeping: ids, limits, overlaps, snapshots, memory and work.
#include <stdlib.h>
#include <string.h>

#include "core/solver/discs.h"
#include "tests/support/physics.h"

enum { EVERYTHING = WITH_GRAVITY | WITH_LOSSES | WITH_WALLS | WITH_BATS | WITH_ODDITIES };
enum { SNAPSHOT_MAX = 1 << 16, CHECKSUM_SIZE = 8 };

static void ids_are_never_reused(void **state) {
    (void)state;
    carom_world *world = open_world(0);
    for (int i = 0; i < 3; i++) assert_int_equal(put_ball(world, ball_def(5 * i, 0, 0, 0, 1)), i);
    MUST(carom_ball_remove(world, 1));
    assert_int_equal(put_ball(world, ball_def(20, 0, 0, 0, 1)), 3);
    carom_ball ball;
    assert_int_equal(carom_ball_get(world, 1, &ball), CAROM_NO_SUCH_ID);
    assert_int_equal(carom_ball_remove(world, -1), CAROM_NO_SUCH_ID);
    assert_int_equal(carom_bat_set_present(world, 0, true), CAROM_NO_SUCH_ID);
    assert_int_equal(carom_wall_set_enabled(world, -1, true), CAROM_NO_SUCH_ID);
    MUST(carom_ball_get(world, 2, &ball));
    assert_close(ball.position.x, 10, 0);
    carom_world_destroy(world);
}

static void numbers_out_of_range_change_nothing(void **state) {
    (void)state;
    carom_world *world = rink_world();
    const uint64_t hash = carom_world_hash(world);
    carom_ball_def bad[7];
    for (int i = 0; i < 7; i++) bad[i] = ball_def(1, 1, 0, 0, 1);
    bad[0].position.x = NAN;
    bad[1].velocity.y = 1e33;
    bad[2].radius = 0;
    bad[3].mass = 0;
    bad[4].damping = 1.5;
    bad[5].restitution = -1;
    bad[6].max_speed = NAN;
    for (int i = 0; i < 7; i++)
        assert_int_equal(carom_world_add_ball(world, &bad[i], NULL), CAROM_OUT_OF_RANGE);
    assert_int_equal(carom_bat_set_target(world, 0, carom_vec(INFINITY, 0)), CAROM_OUT_OF_RANGE);
    assert_int_equal(carom_world_set_gravity(world, carom_vec(0, NAN)), CAROM_OUT_OF_RANGE);
    assert_true(carom_world_hash(world) == hash);
    carom_world_destroy(world);
}

static void a_held_ball_stands_still_and_touches_nothing(void **state) {
    (void)state;
    carom_world *world = open_world(10);
    put_ball(world, ball_def(0, 5, 0, 0, 1));
    put_ball(world, ball_def(0, 0, 0, 0, 1));
    MUST(carom_ball_set_presence(world, 0, CAROM_HELD));
    assert_int_equal(count_events(world, 120, CAROM_EVENT_HIT), 0);
    assert_close(ball_at(world, 0).position.y, 5, 0);
    carom_world_destroy(world);
}

static void overlaps_are_found_and_touches_are_not(void **state) {
    (void)state;
    dice d = {1};
    carom_world *world = gas_world(&d, 100);
    const carom_vec2 at = ball_at(world, 40).position, still = {0, 0};
    const struct {
        carom_vec2 position;
        bool found;
        carom_kind kind;
        carom_id id, other;
    } cases[] = {
        {{at.x, at.y + 0.5 - 1e-10}, false, CAROM_BALL, 0, 0},
        {{at.x, at.y + 0.5 - 1e-9}, true, CAROM_BALL, 40, 41},
        {{-50, 5}, true, CAROM_WALL, 41, CAROM_BORDER_LEFT},
    };
    MUST(carom_ball_remove(world, 50));
    for (int i = 0; i < 3; i++) {
        MUST(carom_ball_place(world, 41, cases[i].position, still));
        carom_overlap overlap;
        bool found = false;
        MUST(carom_world_find_overlap(world, &overlap, &found));
        assert_int_equal(found, cases[i].found);
        if (!found) continue;
        assert_true(overlap.id == cases[i].id && overlap.other == cases[i].other &&
                    overlap.other_kind == cases[i].kind);
    }
    carom_world_destroy(world);
}

/// Restores the twin from the world before every step, and takes its hits unreported in a scratch
/// of its own, so that nothing but the snapshot can carry over.
static void assert_twin_follows(carom_world *world, carom_world *twin, dice *d, int ticks) {
    static uint8_t bytes[SNAPSHOT_MAX];
    carom_scratch *scratch = carom_scratch_create();
    for (int tick = 0; tick < ticks; tick++) {
        steer_randomly(d, world, 1);
        const size_t size = carom_world_snapshot(world, bytes, sizeof bytes);
        assert_true(size <= sizeof bytes);
        MUST(carom_world_restore(twin, bytes, size));
        step_once(world);
        MUST(carom_world_step(twin, scratch, false, NULL));
        assert_true(carom_world_hash(twin) == carom_world_hash(world));
    }
    carom_scratch_destroy(scratch);
}

static void a_restored_world_steps_bit_for_bit(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 12; seed++) {
        const unsigned features = seed % 3 ? EVERYTHING : WITH_ATTRACTION | WITH_LOSSES;
        dice d = {seed}, again = {seed};
        carom_world *world = random_world(&d, 1, 40, features),
                    *twin = random_world(&again, 1, 40, features);
        assert_twin_follows(world, twin, &d, 60);
        MUST(carom_ball_remove(world, ball_at(world, 3).id));
        put_ball(world, ball_def(10, 10, 0, 0, 2));
        if (seed % 3) MUST(carom_wall_set_enabled(world, 2, false));
        if (seed % 3) MUST(carom_bat_set_present(world, 1, false));
        MUST(carom_world_set_gravity(world, carom_vec(1, 5)));
        assert_twin_follows(world, twin, &d, 60);
        carom_world_destroy(world);
        carom_world_destroy(twin);
    }
}

static void a_pile_is_restored_falling_and_asleep(void **state) {
    (void)state;
    dice d = {1};
    carom_world *world = pile_world(&d, 160), *twin = pile_world(&d, 0);
    while (!world->asleep && carom_world_tick(world) < 5000)
        assert_twin_follows(world, twin, &d, 10);
    assert_true(world->asleep);
    assert_twin_follows(world, twin, &d, 10);
    MUST(carom_ball_remove(world, 7));
    assert_twin_follows(world, twin, &d, 40);
    carom_world_destroy(world);
    carom_world_destroy(twin);
}

static void seal(uint8_t *bytes, size_t size) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < size - CHECKSUM_SIZE; i++) hash = (hash ^ bytes[i]) * 0x100000001b3;
    for (int i = 0; i < CHECKSUM_SIZE; i++)
        bytes[size - CHECKSUM_SIZE + i] = (uint8_t)(hash >> 8 * i);
}

static void a_damaged_snapshot_is_refused_or_harmless(void **state) {
    (void)state;
    static uint8_t good[SNAPSHOT_MAX], bad[SNAPSHOT_MAX];
    dice d = {4};
    carom_world *world = random_world(&d, 1, 8, EVERYTHING), *other = rink_world();
    step_times(world, 400);
    const size_t size = carom_world_snapshot(world, good, sizeof good);
    const uint64_t hash = carom_world_hash(world);
    assert_int_equal(carom_world_snapshot(world, NULL, 0), size);
    assert_int_equal(carom_world_restore(other, good, size), CAROM_BAD_SNAPSHOT);
    for (size_t at = 0; at < size; at++) {
        memcpy(bad, good, size);
        bad[at] ^= (uint8_t)(1 + dice_bits(&d) % 255);
        assert_int_equal(carom_world_restore(world, good, at), CAROM_BAD_SNAPSHOT);
        assert_int_equal(carom_world_restore(world, bad, size), CAROM_BAD_SNAPSHOT);
        // With its checksum mended, it must be refused whole or else make a sound world.
        seal(bad, size);
        if (carom_world_restore(world, bad, size) == CAROM_OK) {
            step_times(world, 2);
            assert_true(isfinite(total_energy(world)));
            MUST(carom_world_restore(world, good, size));
        }
        assert_true(carom_world_hash(world) == hash);
    }
    carom_world_destroy(world);
    carom_world_destroy(other);
}

static uint8_t *put_number(uint8_t *at, uint64_t value, int width) {
    for (int i = 0; i < width; i++) *at++ = (uint8_t)(value >> 8 * i);
    return at;
}

static uint8_t *put_doubles(uint8_t *at, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &values[i], sizeof bits);
        at = put_number(at, bits, 8);
    }
    return at;
}

// Written from docs/snapshots.md. This must load in every later release.
static void the_documented_layout_loads_from_another_revision(void **state) {
    (void)state;
    uint8_t bytes[512] = "CRMW\1", *at = put_number(bytes + 5, 77, 8);
    at = put_doubles(at, (double[]){0, 3}, 2);
    at = put_number(put_number(put_number(put_number(at, 6, 4), 1, 4), 2, 4), RINK_WALLS, 4);
    at = put_number(put_number(at, 5, 4), 0x14, 1);
    at = put_doubles(at, (double[]){300, 200, 60, 0, 10, 2, 0, 0, 1, 0.5, INFINITY}, 11);
    at = put_number(put_number(at, 1, 4), UINT32_MAX, 4);
    for (int bat = 0; bat < 2; bat++) {
        at = put_doubles(put_number(at, bat, 1), (double[]){40, 100, 100, 0, 0, 100, 150}, 7);
    }
    at = put_number(put_number(put_number(at, 0x7ff, 2), 0, 4), 0xabcdef, 3);
    const size_t size = (size_t)(at - bytes) + CHECKSUM_SIZE;
    seal(bytes, size);

    carom_world *world = rink_world();
    MUST(carom_world_restore(world, bytes, size));
    assert_true(ball_at(world, 0).id == 5 && ball_at(world, 0).colliding &&
                ball_at(world, 0).inverse_mass == 0.5);
    assert_true(carom_wall_is_enabled(world, 10) && !carom_wall_is_enabled(world, 11));
    step_times(world, 60);
    assert_int_equal(carom_world_tick(world), 137);
    assert_close(ball_at(world, 0).position.y, 201.5, 1e-9);
    assert_true(carom_world_bat_at(world, 0).position.y == 100 &&
                carom_world_bat_at(world, 1).position.y == 150);
    assert_int_equal(put_ball(world, ball_def(1, 1, 0, 0, 1)), 6);
    carom_world_destroy(world);
}

static uint64_t work_of_a_step(carom_world *world) {
    carom_scratch *scratch = carom_scratch_create();
    MUST(carom_world_step(world, scratch, false, NULL));
    const uint64_t work = ((const step *)scratch)->work; // A scratch begins with its step.
    carom_scratch_destroy(scratch);
    return work;
}

static void outliers_add_little_work(void **state) {
    (void)state;
    dice d = {7};
    carom_world *world = open_world(0);
    for (int i = 0; i < 10000; i++) {
        const carom_vec2 v = carom_scale(dice_direction(&d), 20);
        const int row = i / 100;
        put_ball(world, ball_def(i % 100, row, v.x, v.y, 0.25));
    }
    const uint64_t plain = work_of_a_step(world);
    put_ball(world, ball_def(-26, 50, 10, 0, 25));
    put_ball(world, ball_def(1e15, -1e20, 0, 1e9, 0.25));
    put_ball(world, ball_def(-1e25, 3, 0, 0, 0.25));
    for (int i = 0; i < 5000; i++)
        put_wall(world, segment_def(i % 100, 200 + i, i % 100 + 1, 200 + i));
    assert_between(work_of_a_step(world), 0.1 * plain, 4 * plain);
    carom_world_destroy(world);
}

static void a_hopeless_step_stops_at_its_budget(void **state) {
    (void)state;
    dice d = {8};
    carom_world *world = gas_world(&d, 2000);
    for (carom_id id = 0; id < 2000; id++) {
        const carom_ball ball = ball_at(world, id);
        MUST(carom_ball_place(world, id, ball.position, carom_scale(ball.velocity, 1e9)));
    }
    const double energy = total_energy(world);
    assert_between(work_of_a_step(world), 0, 1.1 * (WORK_BASE + 2000 * WORK_PER_DISC));
    assert_close(total_energy(world) / energy, 1, 1e-12);
    assert_between(worst_ball_overlap(world), 0, 1e-8);
    carom_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_are_never_reused),
        cmocka_unit_test(numbers_out_of_range_change_nothing),
        cmocka_unit_test(a_held_ball_stands_still_and_touches_nothing),
        cmocka_unit_test(overlaps_are_found_and_touches_are_not),
        cmocka_unit_test(a_restored_world_steps_bit_for_bit),
        cmocka_unit_test(a_pile_is_restored_falling_and_asleep),
        cmocka_unit_test(a_damaged_snapshot_is_refused_or_harmless),
        cmocka_unit_test(the_documented_layout_loads_from_another_revision),
        cmocka_unit_test(outliers_add_little_work),
        cmocka_unit_test(a_hopeless_step_stops_at_its_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
