// What must hold in any world, tried on random ones. CAROM_SEEDS=N tries N seeds for each property,
// and CAROM_FIRST_SEED says where to start. A failure prints its seed.
#include "core/solver/phases.h"
#include "tests/support/mechanisms.h"
#include "tests/support/physics.h"

enum {
    TICKS = 120,
    EVERYTHING = WITH_GRAVITY | WITH_LOSSES | WITH_WALLS | WITH_BATS | WITH_ODDITIES,
    WITH_FRICTION = 1 << 16,
    WITH_JOINTS = 1 << 17,
    ALL_JOINTS = WITH_RODS | WITH_ROPES | WITH_SPRINGS | WITH_ANCHORS,
};

typedef struct test_case {
    dice dice;
    double scale;
    carom_world *world;
} test_case;

static long seed_in_use;

/// Each world has the features `always`, and some of `sometimes`.
static void try_worlds(unsigned always, unsigned sometimes, void (*check)(test_case *)) {
    const long first = setting("CAROM_FIRST_SEED", 1), count = setting("CAROM_SEEDS", 40);
    for (seed_in_use = first; seed_in_use < first + count; seed_in_use++) {
        test_case t = {.dice = {(uint64_t)seed_in_use}};
        t.scale = dice_octaves(&t.dice, 1e-3, 24);
        const unsigned features = always | (sometimes & (unsigned)dice_bits(&t.dice));
        t.world = random_world(&t.dice, t.scale, (int)dice_octaves(&t.dice, 2, 6), features);
        if (features & WITH_FRICTION) roughen_randomly(&t.dice, t.world, t.scale, true);
        if (features & WITH_JOINTS) join_randomly(&t.dice, t.world, t.scale, ALL_JOINTS);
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

/// How far a disc is inside the square table, whose corners are rounded by `rounding`.
static double clearance(const test_case *t, carom_vec2 position, double radius, double rounding) {
    const double x = fabs(position.x - 10 * t->scale) - (10 * t->scale - rounding);
    const double y = fabs(position.y - 10 * t->scale) - (10 * t->scale - rounding);
    return (rounding - (x > 0 && y > 0 ? hypot(x, y) : fmax(x, y))) / radius - 1;
}

static void check_confined(test_case *t) {
    const double rounding = t->world->def.border ? 0 : 3 * t->scale;
    for (int tick = 0; tick < TICKS; tick++) {
        steer_randomly(&t->dice, t->world, t->scale);
        step_once(t->world);
        for (size_t i = 0; i < carom_world_ball_count(t->world); i++) {
            const carom_ball ball = ball_at(t->world, i);
            if (ball.inverse_mass == 0) continue;
            assert_between(clearance(t, ball.position, ball.radius, rounding), -0.1001, 1000);
            assert_between(speed_at(t->world, i), 0, 1e5 * t->scale);
        }
        for (size_t i = 0; i < carom_world_bat_count(t->world); i++) {
            const carom_bat bat = carom_world_bat_at(t->world, i);
            assert_between(clearance(t, bat.position, bat.radius, rounding), -1e-6, 1000);
        }
    }
}

static void nothing_escapes_a_border_or_a_ring_of_walls(void **state) {
    (void)state;
    try_worlds(WITH_WALLS, EVERYTHING | WITH_OPEN_SIDES | WITH_ATTRACTION, check_confined);
    try_worlds(WITH_WALLS | WITH_FRICTION | WITH_JOINTS, EVERYTHING | WITH_OPEN_SIDES,
               check_confined);
}

static void check_walls_at(const test_case *t, carom_vec2 position, double radius, double depth) {
    for (uint32_t id = 0; id < t->world->walls.count; id++) {
        const double distance = carom_wall_nearest(&t->world->walls.items[id], position).distance;
        assert_between(distance / radius, 1 - depth, INFINITY);
    }
}

static void check_overlap(test_case *t) {
    for (int tick = 0; tick < TICKS; tick++) {
        steer_randomly(&t->dice, t->world, t->scale);
        step_once(t->world);
        assert_between(worst_ball_overlap(t->world), 0, 0.1001);
        for (size_t i = 0; i < carom_world_ball_count(t->world); i++) {
            const carom_ball ball = ball_at(t->world, i);
            check_walls_at(t, ball.position, ball.radius, 0.1001);
            for (size_t bat = 0; bat < carom_world_bat_count(t->world); bat++) {
                assert_between(gap_to_bat(t->world, i, bat) / ball.radius, -0.1001, INFINITY);
            }
        }
        for (size_t i = 0; i < carom_world_bat_count(t->world); i++) {
            const carom_bat bat = carom_world_bat_at(t->world, i);
            check_walls_at(t, bat.position, bat.radius, 1e-6);
        }
    }
}

static void nothing_sinks_past_its_core(void **state) {
    (void)state;
    try_worlds(0, EVERYTHING & ~WITH_ODDITIES, check_overlap);
    try_worlds(WITH_FRICTION, (EVERYTHING & ~WITH_ODDITIES) | WITH_JOINTS, check_overlap);
}

static void check_elastic(test_case *t) {
    const double energy = total_energy(t->world);
    for (int tick = 0; tick < TICKS; tick++) {
        step_once(t->world);
        assert_close(total_energy(t->world), energy, 1e-12 * energy);
        assert_between(worst_ball_overlap(t->world), 0, 1e-8);
    }
}

// A pair that the grid failed to offer would overlap, so this also holds it against brute force.
static void elastic_worlds_keep_their_energy_and_never_overlap(void **state) {
    (void)state;
    try_worlds(0, WITH_WALLS, check_elastic);
}

static void check_energy_falls(test_case *t) {
    // Resting contacts store a little, which this allows for: the energy of lifting
    // every ball out of the depth to which it may sink, and of that of one below it.
    double allowance = 1e-12 * carom_world_totals(t->world).kinetic_energy;
    for (size_t i = 0; i < carom_world_ball_count(t->world); i++) {
        const carom_ball ball = ball_at(t->world, i);
        allowance += 2 * CORE_DEPTH * ball.radius * carom_length(carom_world_gravity(t->world)) /
                     ball.inverse_mass;
    }
    double lowest = total_energy(t->world);
    for (int tick = 0; tick < 4 * TICKS; tick++) {
        step_once(t->world);
        assert_between(total_energy(t->world) - lowest, -INFINITY, allowance);
        lowest = fmin(lowest, total_energy(t->world));
    }
}

// Springs trade energy to and fro, a little inexactly.
static void check_joints_add_no_energy(test_case *t) {
    const double energy = total_energy(t->world);
    double most = 0;
    for (int tick = 0; tick < 2 * TICKS; tick++) {
        step_once(t->world);
        most = fmax(most, carom_world_totals(t->world).kinetic_energy);
        assert_between((total_energy(t->world) - energy) / most, -INFINITY, 0.05);
    }
}

static void energy_never_rises_without_a_bat(void **state) {
    (void)state;
    try_worlds(0, WITH_GRAVITY | WITH_LOSSES | WITH_WALLS, check_energy_falls);
    try_worlds(WITH_FRICTION, WITH_GRAVITY | WITH_LOSSES | WITH_WALLS, check_energy_falls);
    try_worlds(WITH_JOINTS, WITH_FRICTION | WITH_GRAVITY | WITH_LOSSES | WITH_WALLS,
               check_joints_add_no_energy);
}

static void check_momentum(test_case *t) {
    const carom_vec2 momentum = carom_world_totals(t->world).momentum;
    for (uint32_t i = 0; i < t->world->properties.count; i++)
        t->world->properties.items[i].half_decay = 1;
    step_times(t->world, TICKS);
    assert_close(carom_length(carom_sub(carom_world_totals(t->world).momentum, momentum)), 0,
                 1e-9 * t->scale);
}

static void momentum_holds_in_open_space(void **state) {
    (void)state;
    try_worlds(WITH_OPEN_SIDES, WITH_LOSSES | WITH_ATTRACTION, check_momentum);
}

static void check_restored(test_case *t) {
    static uint8_t bytes[1 << 17];
    step_times(t->world, TICKS / 2);
    const size_t size = carom_world_snapshot(t->world, bytes, sizeof bytes);
    step_times(t->world, TICKS / 2);
    const uint64_t hash = carom_world_hash(t->world);
    MUST(carom_world_restore(t->world, bytes, size));
    step_times(t->world, TICKS / 2);
    assert_int_equal(carom_world_hash(t->world), hash);
}

static void a_restored_world_goes_on_bit_for_bit(void **state) {
    (void)state;
    try_worlds(WITH_FRICTION, EVERYTHING | WITH_JOINTS, check_restored);
}

/// Scaling by a power of two changes no digit, so the two must agree exactly.
static void check_scaled(test_case *t) {
    carom_world *worlds[2];
    for (int i = 0; i < 2; i++) {
        dice d = t->dice;
        const double scale = ldexp(t->scale, 20 * i);
        worlds[i] = random_world(&d, scale, 20, WITH_GRAVITY | WITH_LOSSES | WITH_WALLS);
        roughen_randomly(&d, worlds[i], scale, true);
        join_randomly(&d, worlds[i], scale, ALL_JOINTS);
        step_times(worlds[i], TICKS);
    }
    for (size_t i = 0; i < carom_world_ball_count(worlds[0]); i++)
        assert_close(ball_at(worlds[1], i).position.x, ldexp(ball_at(worlds[0], i).position.x, 20),
                     0);
    for (int i = 0; i < 2; i++) carom_world_destroy(worlds[i]);
}

static void friction_and_joints_do_not_depend_on_scale(void **state) {
    (void)state;
    try_worlds(0, 0, check_scaled);
}

static bool was_found(const step *s, uint32_t slot) {
    for (uint32_t i = 0; i < s->grid.found.count; i++) {
        if (s->grid.found.items[i] == slot) return true;
    }
    return false;
}

static void check_grid(test_case *t) {
    // Some balls far away, and some of very different sizes, make the grid wrap and gain levels.
    for (int i = 0; i < 200; i++) {
        const double far = dice_chance(&t->dice, 0.02) ? 1e12 : 1;
        const carom_vec2 at =
            carom_scale(dice_point(&t->dice, (carom_box){-5, -5, 20, 20}), far * t->scale);
        put_ball(t->world, ball_def(at.x, at.y, at.y / far, -at.x / far,
                                    dice_octaves(&t->dice, 0.01 * t->scale, 9)));
    }
    step own = {.world = t->world}, *s = &own;
    assert_true(carom_paths_start(s));
    for (uint32_t a = 0; a < s->discs.count; a += 7) {
        set_velocity(s, a, carom_scale(velocity_of(s, a), dice_octaves(&t->dice, 0.5, 6)));
        carom_grid_follow(s, a);
    }
    for (uint32_t a = 0; a < s->discs.count; a++) {
        carom_grid_find_impacts(s, a, 0, t->world->dt);
        for (uint32_t b = 0; b < s->discs.count; b++) {
            const probe p = {origin_of(s, a), carom_sub(velocity_of(s, a), velocity_of(s, b)),
                             s->paths.radius[a], 0, 0};
            if (time_to_circle(&p, origin_of(s, b), s->paths.radius[b]) < t->world->dt)
                assert_true(was_found(s, b));
        }
    }
    carom_step_release(s);
}

static void the_grid_finds_all_that_brute_force_finds(void **state) {
    (void)state;
    try_worlds(0, WITH_BATS, check_grid);
}

static double absurd(dice *d) {
    static const double values[] = {1e-30, 1e-12, 0.3, 1, 7, 1e12, 1e32};
    return values[dice_bits(d) % 7];
}

static carom_vec2 absurd_vec(dice *d) {
    const double x = absurd(d) * dice_between(d, -1, 1);
    return carom_vec(x, dice_chance(d, 0.2) ? 0 : absurd(d));
}

static carom_world *absurd_world(dice *d) {
    carom_world_def def = table_def(absurd(d), absurd(d));
    def.border = dice_chance(d, 0.5);
    def.tick_rate = fmax(absurd(d), 1e-9);
    if (dice_chance(d, 0.5)) def.gravity = absurd_vec(d);
    if (dice_chance(d, 0.3)) def.attraction = absurd(d);
    carom_world *world = world_from(def);
    for (int i = (int)(dice_bits(d) % 30); i >= 0; i--) {
        carom_ball_def ball = ball_def(0, 0, 0, 0, absurd(d));
        ball.position = absurd_vec(d);
        ball.velocity = absurd_vec(d);
        ball.mass = dice_chance(d, 0.1) ? INFINITY : absurd(d);
        ball.restitution = absurd(d);
        ball.damping = fmin(absurd(d), 1);
        if (dice_chance(d, 0.3)) ball.force = absurd_vec(d);
        if (dice_chance(d, 0.3)) ball.max_speed = absurd(d);
        put_ball(world, ball);
    }
    for (int i = 0; i < 3; i++) {
        put_bat(world, bat_def(absurd(d), absurd(d), absurd(d)));
        put_wall(world, arc_def(absurd_vec(d), absurd_vec(d), absurd_vec(d)));
        MUST(carom_world_add_goal(world, absurd_vec(d), absurd_vec(d), NULL));
    }
    return world;
}

static void add_absurd_mechanisms(dice *d, carom_world *world) {
    for (carom_id id = 0; id < (carom_id)carom_world_ball_count(world); id++) {
        set_ball(world, id, CAROM_PROPERTY_FRICTION, absurd(d));
        set_ball(world, id, CAROM_PROPERTY_INERTIA, absurd(d));
        set_ball(world, id, CAROM_PROPERTY_SPIN, absurd(d));
        if (dice_chance(d, 0.3)) set_ball(world, id, CAROM_PROPERTY_DRAG, absurd(d));
        carom_joint_def def = rod_def(id, (carom_id)(dice_bits(d) % (id + 1U)) - 1);
        def.max_length = absurd(d);
        def.min_length = dice_chance(d, 0.5) ? 0 : def.max_length;
        if (dice_chance(d, 0.5)) def.stiffness = absurd(d), def.damper = absurd(d);
        if (dice_chance(d, 0.5)) put_joint(world, def);
    }
}

static void check_absurd(test_case *t) {
    carom_world *world = absurd_world(&t->dice);
    if (dice_chance(&t->dice, 0.5)) add_absurd_mechanisms(&t->dice, world);
    for (int tick = 0; tick < 6; tick++) {
        MUST(carom_bat_set_target(world, tick % 3, absurd_vec(&t->dice)));
        const carom_events events = step_once(world);
        for (size_t i = 0; i < events.count; i++) {
            assert_between(events.items[i].time, 0, 1);
            assert_true(isfinite(events.items[i].impulse +
                                 carom_dot(events.items[i].point, events.items[i].normal)));
        }
        assert_true(isfinite(total_energy(world)));
        // Restoring checks that every number is in range.
        uint8_t bytes[16384];
        MUST(carom_world_restore(world, bytes, carom_world_snapshot(world, bytes, sizeof bytes)));
    }
    carom_world_destroy(world);
}

static void absurd_numbers_stay_finite(void **state) {
    (void)state;
    try_worlds(0, 0, check_absurd);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(nothing_escapes_a_border_or_a_ring_of_walls, print_failed_seed),
        cmocka_unit_test_teardown(nothing_sinks_past_its_core, print_failed_seed),
        cmocka_unit_test_teardown(elastic_worlds_keep_their_energy_and_never_overlap,
                                  print_failed_seed),
        cmocka_unit_test_teardown(energy_never_rises_without_a_bat, print_failed_seed),
        cmocka_unit_test_teardown(momentum_holds_in_open_space, print_failed_seed),
        cmocka_unit_test_teardown(a_restored_world_goes_on_bit_for_bit, print_failed_seed),
        cmocka_unit_test_teardown(friction_and_joints_do_not_depend_on_scale, print_failed_seed),
        cmocka_unit_test_teardown(the_grid_finds_all_that_brute_force_finds, print_failed_seed),
        cmocka_unit_test_teardown(absurd_numbers_stay_finite, print_failed_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
