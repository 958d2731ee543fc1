// A warm step allocates nothing. The linker sends this suite's calls of the allocator here.
#include "core/world/world.h"
#include "tests/support/mechanisms.h"
#include "tests/support/physics.h"

static long allocations;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): --wrap fixes the names.
#define COUNT_CALLS(name, parameters, arguments)                                                   \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters;                                                                \
    void *__wrap_##name parameters {                                                               \
        allocations++;                                                                             \
        return __real_##name arguments;                                                            \
    }
COUNT_CALLS(malloc, (size_t size), (size))
COUNT_CALLS(calloc, (size_t count, size_t size), (count, size))
COUNT_CALLS(realloc, (void *block, size_t size), (block, size))
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void a_warm_step_allocates_nothing(void **state) {
    (void)state;
    dice d = {6};
    carom_world *worlds[] = {gas_world(&d, 500), pile_world(&d, 200), rink_world(),
                             random_world(&d, 1, 30, WITH_ATTRACTION)};
    for (int i = 0; i < 4; i++) {
        carom_scratch *scratch = carom_scratch_create();
        allocations = 0;
        for (int tick = 0; tick < 900; tick++) {
            if (tick == 600) {
                assert_int_not_equal(allocations, 0);
                allocations = 0;
            }
            steer_randomly(&d, worlds[i], 40);
            MUST(carom_world_step(worlds[i], scratch, true, NULL));
        }
        assert_int_equal(allocations, 0);
        carom_scratch_destroy(scratch);
        carom_world_destroy(worlds[i]);
    }
}

static void a_warm_step_among_zones_allocates_nothing(void **state) {
    (void)state;
    dice d = {3};
    carom_world *world = random_world(&d, 1, 30, WITH_WALLS | WITH_BATS);
    while (world->zones.count < 4) cover_randomly(&d, world, 1, true);
    carom_scratch *scratch = carom_scratch_create();
    static uint8_t start[1 << 14];
    const size_t size = carom_world_snapshot(world, start, sizeof start);
    for (int round = 0; round < 2; round++) {
        MUST(carom_world_restore(world, start, size));
        d.state = 1;
        allocations = 0;
        for (int tick = 0; tick < 300; tick++) {
            steer_randomly(&d, world, 1);
            MUST(carom_world_step(world, scratch, true, NULL));
        }
        assert_int_equal(allocations == 0, round == 1);
    }
    carom_scratch_destroy(scratch);
    carom_world_destroy(world);
}

static void runners_and_flippers_allocate_nothing_once_warm(void **state) {
    (void)state;
    static uint8_t start[1 << 14];
    dice d = {6};
    carom_world *world = random_world(&d, 1, 30, WITH_GRAVITY | WITH_LOSSES);
    equip_randomly(&d, world, 1);
    const size_t size = carom_world_snapshot(world, start, sizeof start);
    carom_scratch *scratch = carom_scratch_create();
    for (int round = 0; round < 2; round++) {
        dice player = {1};
        MUST(carom_world_restore(world, start, size));
        allocations = 0;
        for (int tick = 0; tick < 300; tick++) {
            play_randomly(&player, world, 1);
            MUST(carom_world_step(world, scratch, true, NULL));
        }
        assert_int_equal(allocations > 0, round == 0);
    }
    carom_scratch_destroy(scratch);
    carom_world_destroy(world);
}

// The second time through, every array has the room that it needs.
static void nor_does_one_with_friction_and_joints(void **state) {
    (void)state;
    carom_scratch *scratch = carom_scratch_create();
    dice d = {6};
    carom_world *world = random_world(&d, 1, 30, WITH_GRAVITY | WITH_LOSSES);
    roughen_randomly(&d, world, 1, true);
    join_randomly(&d, world, 1, WITH_RODS | WITH_ROPES | WITH_SPRINGS | WITH_ANCHORS);
    uint8_t bytes[16384];
    const size_t size = carom_world_snapshot(world, bytes, sizeof bytes);
    for (int round = 0; round < 2; round++) {
        MUST(carom_world_restore(world, bytes, size));
        allocations = 0;
        for (int tick = 0; tick < 300; tick++) MUST(carom_world_step(world, scratch, true, NULL));
        assert_int_equal(allocations > 0, round == 0);
    }
    carom_scratch_destroy(scratch);
    carom_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warm_step_among_zones_allocates_nothing),
        cmocka_unit_test(a_warm_step_allocates_nothing),
        cmocka_unit_test(nor_does_one_with_friction_and_joints),
        cmocka_unit_test(runners_and_flippers_allocate_nothing_once_warm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
