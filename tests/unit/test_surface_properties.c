// What must hold on any surface and among any zones, tried on random worlds. CAROM_SEEDS and
// CAROM_FIRST_SEED work as in test_properties.c.
#include "core/solver/tolerances.h"
#include "core/world/zones.h"
#include "tests/support/physics.h"

enum { TICKS = 120, BALLS_MAX = 128, SNAPSHOT_MAX = 1 << 16 };
enum { EVERYTHING = WITH_GRAVITY | WITH_LOSSES | WITH_WALLS | WITH_BATS | WITH_ODDITIES };

typedef struct test_case {
    dice dice;
    double scale;
    carom_world *world;
} test_case;

static long seed_in_use;
static unsigned features_in_use;
static bool slopes_in_use;

/// Ties a few balls together with rods and ropes.
static void join_some(test_case *t) {
    for (size_t i = 1; i < t->world->balls.count && dice_chance(&t->dice, 0.7); i++) {
        carom_joint_def def;
        carom_joint_defaults(&def, sizeof def);
        def.from = ball_at(t->world, i - 1).id;
        def.to = ball_at(t->world, i).id;
        if (dice_chance(&t->dice, 0.5)) def.min_length = 0, def.max_length = 30 * t->scale;
        MUST(carom_world_add_joint(t->world, &def, NULL));
    }
}

static test_case make_case(double scale) {
    test_case t = {.dice = {(uint64_t)seed_in_use}};
    t.scale = scale * dice_octaves(&t.dice, 1e-3, 24);
    const unsigned features = features_in_use & (unsigned)dice_bits(&t.dice);
    t.world = random_world(&t.dice, t.scale, (int)dice_octaves(&t.dice, 2, 5), features);
    if (features & WITH_BATS && dice_chance(&t.dice, 0.6)) {
        equip_randomly(&t.dice, t.world, t.scale);
        join_some(&t);
    }
    cover_randomly(&t.dice, t.world, t.scale, slopes_in_use);
    return t;
}

static void try_worlds(unsigned sometimes, bool slopes, void (*check)(test_case *)) {
    const long first = setting("CAROM_FIRST_SEED", 1), count = setting("CAROM_SEEDS", 40);
    features_in_use = sometimes;
    slopes_in_use = slopes;
    for (seed_in_use = first; seed_in_use < first + count; seed_in_use++) {
        test_case t = make_case(1);
        check(&t);
        carom_world_destroy(t.world);
    }
    seed_in_use = 0;
}

static int print_failed_seed(void **unused) {
    (void)unused;
    if (seed_in_use) print_error("The seed was %ld.\n", seed_in_use);
    return 0;
}

/// Now and then does to a ball or a zone what a host might.
static void meddle(test_case *t) {
    dice *d = &t->dice;
    carom_world *world = t->world;
    play_randomly(d, world, t->scale);
    if (world->zones.count > 0 && dice_chance(d, 0.05)) {
        const carom_id id = (carom_id)(dice_bits(d) % world->zones.count);
        MUST(carom_zone_set_enabled(world, id, !carom_zone_is_enabled(world, id)));
    }
    if (world->balls.count == 0 || !dice_chance(d, 0.2)) return;
    const carom_id id = ball_at(world, dice_bits(d) % world->balls.count).id;
    const carom_vec2 point = dice_point(d, (carom_box){0, 0, 20 * t->scale, 20 * t->scale});
    if (dice_chance(d, 0.1)) {
        MUST(carom_ball_remove(world, id));
    } else if (dice_chance(d, 0.3)) {
        MUST(carom_ball_set_presence(world, id, (carom_presence)(dice_bits(d) % 3)));
    } else {
        MUST(carom_ball_place(world, id, point, carom_scale(dice_direction(d), 900 * t->scale)));
    }
}

static void check_overlap(test_case *t) {
    for (int tick = 0; tick < TICKS; tick++) {
        play_randomly(&t->dice, t->world, t->scale);
        if (t->world->balls.count > 0 && tick % 20 == 0) {
            const double speed = dice_octaves(&t->dice, t->scale, 20);
            MUST(carom_ball_set_velocity(t->world, ball_at(t->world, 0).id,
                                         carom_scale(dice_direction(&t->dice), speed)));
        }
        step_once(t->world);
        assert_between(worst_ball_overlap(t->world), 0, 0.1001);
        for (size_t i = 0; i < t->world->balls.count; i++) {
            const carom_ball ball = ball_at(t->world, i);
            const double least = 0.8999 * ball.radius;
            assert_between(ball.position.x, least, 20 * t->scale - least);
            assert_between(ball.position.y, least, 20 * t->scale - least);
            for (uint32_t id = 0; id < t->world->walls.count; id++) {
                const wall *w = &t->world->walls.items[id];
                assert_between(carom_wall_nearest(w, ball.position).distance, least, INFINITY);
            }
        }
    }
}

static void nothing_tunnels_at_any_speed(void **state) {
    (void)state;
    try_worlds(EVERYTHING & ~WITH_ODDITIES, true, check_overlap);
}

static void check_energy_falls(test_case *t) {
    // Resting contacts store a little, as in test_properties.c.
    double allowance = 1e-12 * carom_world_totals(t->world).kinetic_energy, mass = 0;
    for (size_t i = 0; i < t->world->balls.count; i++) {
        const carom_ball ball = ball_at(t->world, i);
        allowance += 2 * CORE_DEPTH * ball.radius * carom_length(carom_world_gravity(t->world)) /
                     ball.inverse_mass;
        mass += 1 / ball.inverse_mass;
    }
    double lowest = total_energy(t->world);
    for (int tick = 0; tick < 4 * TICKS; tick++) {
        step_once(t->world);
        // A blow that launches resting balls may lift them for the rest of the tick, for nothing.
        const double momentum = sqrt(2 * mass * carom_world_totals(t->world).kinetic_energy);
        if (t->world->warm_starts.count > 0)
            allowance = fmax(allowance, momentum * carom_length(t->world->def.gravity) / 60);
        assert_between(total_energy(t->world) - lowest, -INFINITY, allowance);
        lowest = fmin(lowest, total_energy(t->world));
    }
}

static void a_surface_never_adds_energy(void **state) {
    (void)state;
    try_worlds(WITH_GRAVITY | WITH_LOSSES | WITH_WALLS, false, check_energy_falls);
}

static void check_sleep(test_case *t) {
    const double size = t->scale;
    MUST(carom_world_set_surface(t->world, (carom_surface){60 * size, 30 * size, 50}));
    for (uint32_t id = 0; id < t->world->zones.count; id++)
        t->world->zones.items[id].has_surface = false;
    step_times(t->world, 5 * TICKS);
    assert_true(t->world->asleep);
    assert_true(carom_world_totals(t->world).kinetic_energy == 0);
}

static void a_rough_table_stops_dead_and_sleeps_even_on_a_slope(void **state) {
    (void)state;
    try_worlds(WITH_GRAVITY | WITH_LOSSES | WITH_WALLS, false, check_sleep);
}

static void check_visits(test_case *t) {
    const carom_world *world = t->world;
    uint32_t inside[BALLS_MAX] = {0};
    for (int tick = 0; tick < TICKS; tick++) {
        meddle(t);
        const carom_events events = step_once(t->world);
        for (const carom_event *e = events.items; e < events.items + events.count; e++) {
            if (e > events.items) assert_between(e->time, e[-1].time, 1);
            if (e->type != CAROM_EVENT_ENTER && e->type != CAROM_EVENT_LEAVE) continue;
            assert_int_equal(inside[e->ball] >> e->other & 1, e->type == CAROM_EVENT_LEAVE);
            inside[e->ball] ^= 1U << e->other;
        }
        for (carom_id id = 0; id < world->next_ball; id++) {
            carom_ball ball = {.presence = CAROM_OUT};
            carom_ball_get(world, id, &ball);
            for (uint32_t i = 0; i < world->zones.count; i++) {
                const zone *z = &world->zones.items[i];
                assert_int_equal(inside[id] >> i & 1,
                                 ball.presence != CAROM_OUT && z->enabled &&
                                     carom_zone_contains(world, z, ball.position));
            }
        }
    }
}

static void events_always_tell_which_zones_a_ball_is_in(void **state) {
    (void)state;
    try_worlds(EVERYTHING, true, check_visits);
}

static void check_restored(test_case *t) {
    static uint8_t bytes[SNAPSHOT_MAX];
    test_case copy = make_case(1);
    for (int tick = 0; tick < TICKS; tick++) {
        meddle(t);
        MUST(carom_world_restore(copy.world, bytes,
                                 carom_world_snapshot(t->world, bytes, sizeof bytes)));
        const size_t events = step_once(t->world).count;
        assert_int_equal(step_once(copy.world).count, events);
        assert_int_equal(carom_world_hash(copy.world), carom_world_hash(t->world));
    }
    carom_world_destroy(copy.world);
}

static void a_restored_world_goes_on_bit_for_bit(void **state) {
    (void)state;
    try_worlds(EVERYTHING, true, check_restored);
}

// A power of two changes no rounding, so the results must agree to the bit.
static void check_scaled(test_case *t) {
    test_case large = make_case(1024);
    step_times(t->world, TICKS);
    step_times(large.world, TICKS);
    for (size_t i = 0; i < t->world->balls.count; i++) {
        const carom_vec2 wanted = carom_scale(ball_at(t->world, i).position, 1024);
        assert_true(vec_equal(ball_at(large.world, i).position, wanted));
    }
    carom_world_destroy(large.world);
}

static void results_do_not_depend_on_scale(void **state) {
    (void)state;
    try_worlds(WITH_GRAVITY | WITH_LOSSES | WITH_WALLS, true, check_scaled);
}

static double absurd(dice *d) {
    static const double values[] = {0, 1e-300, 1e-30, 1e-12, 0.3, 7, 1e12, 1e32};
    return values[dice_bits(d) % 8];
}

static void check_absurd(test_case *t) {
    static uint8_t bytes[SNAPSHOT_MAX];
    dice *d = &t->dice;
    carom_world *world = t->world;
    for (int tick = 0; tick < 12 && world->balls.count > 0; tick++) {
        const carom_id id = ball_at(world, dice_bits(d) % world->balls.count).id;
        const carom_rotation rotation = {-absurd(d), 0, {absurd(d), -absurd(d)}};
        MUST(carom_world_set_surface(world, (carom_surface){absurd(d), absurd(d), absurd(d)}));
        MUST(carom_world_set_gravity(world, carom_vec(absurd(d), 0)));
        MUST(carom_ball_set_velocity(world, id, carom_vec(absurd(d), -absurd(d))));
        MUST(carom_ball_set_rotation(world, id, rotation));
        MUST(
            carom_world_set(world, CAROM_BALL, id, CAROM_PROPERTY_INERTIA, fmax(absurd(d), 1e-30)));
        const carom_events events = step_once(world);
        for (size_t i = 0; i < events.count; i++) assert_between(events.items[i].time, 0, 1);
        for (size_t i = 0; i < world->balls.count; i++) {
            assert_true(isfinite(world->rotations.items[i].roll.x + speed_at(world, i)));
        }
        // Restoring checks that every number is in range.
        MUST(carom_world_restore(world, bytes, carom_world_snapshot(world, bytes, sizeof bytes)));
    }
}

static void absurd_numbers_stay_finite(void **state) {
    (void)state;
    try_worlds(EVERYTHING, true, check_absurd);
}

#define PROPERTY(test) cmocka_unit_test_teardown(test, print_failed_seed)

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(nothing_tunnels_at_any_speed),
        PROPERTY(a_surface_never_adds_energy),
        PROPERTY(a_rough_table_stops_dead_and_sleeps_even_on_a_slope),
        PROPERTY(events_always_tell_which_zones_a_ball_is_in),
        PROPERTY(a_restored_world_goes_on_bit_for_bit),
        PROPERTY(results_do_not_depend_on_scale),
        PROPERTY(absurd_numbers_stay_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
