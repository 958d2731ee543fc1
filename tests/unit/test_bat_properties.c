// What must hold among runners, paddles and flippers, tried on random worlds. CAROM_SEEDS and
// CAROM_FIRST_SEED are as in test_properties.c.
#include "core/geometry/capsule.h"
#include "core/solver/tolerances.h"
#include "core/world/world.h"
#include "tests/support/mechanisms.h"
#include "tests/support/physics.h"

enum { TICKS = 150, BALLS_MAX = 128 };
enum { USUAL = WITH_GRAVITY | WITH_LOSSES | WITH_WALLS | WITH_BATS };

typedef struct test_case {
    dice dice;
    double scale;
    carom_world *world;
} test_case;

static long seed_in_use;

/// Half of the worlds have rough balls, a quarter a surface and zones, and a third joints.
static test_case make_case(double scale, unsigned always, unsigned sometimes) {
    test_case t = {{(uint64_t)seed_in_use}, scale};
    const unsigned features = always | (sometimes & (unsigned)dice_bits(&t.dice));
    t.world = random_world(&t.dice, scale, (int)dice_octaves(&t.dice, 2, 5), features);
    equip_randomly(&t.dice, t.world, scale);
    if (seed_in_use % 2) roughened(t.world, 0.6);
    if (seed_in_use % 8 < 2) cover_randomly(&t.dice, t.world, scale, true);
    if (seed_in_use % 3 == 0)
        join_randomly(&t.dice, t.world, scale, WITH_RODS | WITH_ROPES | WITH_SPRINGS);
    return t;
}

static void try_worlds(unsigned always, unsigned sometimes, void (*check)(test_case *)) {
    const long first = setting("CAROM_FIRST_SEED", 1), count = setting("CAROM_SEEDS", 24);
    for (seed_in_use = first; seed_in_use < first + count; seed_in_use++) {
        test_case t = make_case(ldexp(1, (int)(seed_in_use % 25) - 10), always, sometimes);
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

static void play(test_case *t) {
    play_randomly(&t->dice, t->world, t->scale);
    step_once(t->world);
}

static void check_clear_of(const wall *spine, double thickness, carom_vec2 position, double radius,
                           double depth) {
    const double gap = carom_wall_nearest(spine, position).distance - thickness - radius;
    assert_between(gap / (thickness > 0 ? fmin(thickness, radius) : radius), -depth, INFINITY);
}

static void check_body(const carom_world *world, carom_vec2 position, double radius) {
    for (uint32_t i = 0; i < world->walls.count; i++)
        check_clear_of(&world->walls.items[i], 0, position, radius, 0.1101);
    for (const bat *b = world->bats.items; b < world->bats.items + world->bats.count; b++) {
        const wall spine = carom_spine_make(add_scaled(b->position, b->span, -0.5),
                                            add_scaled(b->position, b->span, 0.5));
        if (bat_is_disc(b)) check_clear_of(&spine, b->radius, position, radius, 0.1001);
    }
    for (uint32_t i = 0; i < world->flippers.count; i++) {
        const flipper *f = &world->flippers.items[i];
        const wall spine = carom_spine_make(f->def.pivot, flipper_tip(&f->def, f->angle));
        check_clear_of(&spine, f->def.radius, position, radius, 0.11);
    }
}

static void check_bat(const carom_world *world, const bat *b) {
    const double outside = carom_length(carom_sub(box_nearest(b->range, b->position), b->position));
    assert_between(outside / b->radius, 0, b->control == CAROM_BAT_RUN ? 0.15 : 0);
    if (b->control == CAROM_BAT_RUN) check_body(world, b->position, b->radius);
    for (uint32_t i = 0; bat_is_disc(b) && i < world->walls.count; i++) {
        const spine_point point =
            carom_spine_nearest(&world->walls.items[i], b->position, carom_scale(b->span, 0.5));
        assert_between(point.nearest.distance / b->radius, 1 - 1e-6, INFINITY);
    }
}

static void check_overlap(test_case *t) {
    for (int tick = 0; tick < TICKS; tick++) {
        play(t);
        const carom_world *world = t->world;
        assert_between(worst_ball_overlap(world), 0, 0.1001);
        for (uint32_t i = 0; i < world->balls.count; i++) {
            const ball *b = &world->balls.items[i];
            check_body(world, b->position, b->radius);
            assert_between(fmin(b->position.x, b->position.y), 0.89 * b->radius, INFINITY);
            assert_between(fmax(b->position.x, b->position.y), 0, 20 * t->scale - 0.89 * b->radius);
            assert_between(speed_at(world, i), 0, 1e5 * t->scale);
        }
        for (uint32_t i = 0; i < world->bats.count; i++) check_bat(world, &world->bats.items[i]);
    }
}

static void nothing_sinks_past_its_core(void **state) {
    (void)state;
    try_worlds(0, USUAL, check_overlap);
}

/// A flipper or a paddle that reaches from wall to wall has a ball on each side for good.
static void check_sides_kept(carom_world *world, dice *d, const wall *(*divide)(carom_world *)) {
    bool sides[BALLS_MAX];
    for (int tick = 0; tick < TICKS; tick++) {
        const wall *spine = divide(world);
        for (uint32_t i = 0; i < world->balls.count; i++) {
            const bool side = carom_orient(spine->from, spine->to, ball_at(world, i).position) > 0;
            if (tick > 0) assert_int_equal(side, sides[i]);
            sides[i] = side;
        }
        play_randomly(d, world, 1);
        step_once(world);
    }
}

static const wall *first_bat_or_flipper(carom_world *world) {
    static wall spine;
    const bat *b = world->bats.items;
    const flipper *f = world->flippers.items;
    spine = f ? carom_spine_make(f->def.pivot, flipper_tip(&f->def, f->angle))
              : carom_spine_make(b->position, carom_add(b->position, b->span));
    return &spine;
}

static void check_tunnelling(test_case *t) {
    dice *d = &t->dice;
    carom_world *world = world_from(table_def(20, 20));
    const double radius = dice_octaves(d, 0.002, 8);
    if (seed_in_use % 2) {
        const double speed = dice_octaves(d, 2, 12);
        put_flipper(world, flipper_def(carom_vec(-1, 10), 40, radius, 0.4, -0.7, speed));
    } else {
        put_paddle(world, bat_def(10, 10, radius), 20 - 2 * radius, 0);
    }
    for (int i = 0; i < 12; i++) {
        carom_ball_def def = ball_def(0, 0, 0, 0, dice_between(d, 0.3, 0.8));
        def.position = dice_point(d, (carom_box){1, 1, 19, 19});
        def.velocity = dice_direction(d);
        def.velocity = carom_scale(def.velocity, dice_octaves(d, 1, 13));
        def.restitution = dice_between(d, 0, 1);
        const carom_id id = put_ball(world, def);
        if (has_overlap(world)) MUST(carom_ball_remove(world, id));
    }
    check_sides_kept(world, d, first_bat_or_flipper);
    carom_world_destroy(world);
}

static void nothing_tunnels_at_any_speed(void **state) {
    (void)state;
    try_worlds(0, 0, check_tunnelling);
}

// Once the bats have left and the flippers touch nothing, whatever has speed and room moves.
static void check_progress(test_case *t) {
    enum { PATIENCE = 30 };
    carom_world *world = t->world;
    for (int tick = 0; tick < TICKS; tick++) play(t);
    for (carom_id id = 0; id < (carom_id)world->bats.count; id++)
        MUST(carom_bat_set_present(world, id, false));
    for (uint32_t i = 0; i < world->flippers.count; i++)
        world->flippers.items[i].def.layers.mask = 0;
    int stalls[BALLS_MAX] = {0};
    for (int tick = 0; tick < 2 * PATIENCE; tick++) {
        carom_vec2 before[BALLS_MAX] = {0};
        for (uint32_t i = 0; i < world->balls.count; i++) before[i] = ball_at(world, i).position;
        step_once(world);
        for (uint32_t i = 0; i < world->balls.count; i++) {
            const bool stalled =
                speed_at(world, i) > t->scale && vec_equal(before[i], ball_at(world, i).position);
            stalls[i] = stalled ? stalls[i] + 1 : 0;
            assert_between(stalls[i], 0, PATIENCE);
        }
    }
}

static void what_is_let_go_moves_on(void **state) {
    (void)state;
    try_worlds(0, USUAL, check_progress);
}

static void check_scale(test_case *t) {
    test_case unit = make_case(1, 0, USUAL);
    for (int tick = 0; tick < TICKS / 3; tick++) {
        play(t);
        play(&unit);
    }
    for (uint32_t i = 0; i < t->world->balls.count; i++) {
        const carom_vec2 position = carom_scale(ball_at(unit.world, i).position, t->scale);
        assert_true(vec_equal(position, ball_at(t->world, i).position));
    }
    carom_world_destroy(unit.world);
}

static void a_power_of_two_in_scale_changes_no_bit(void **state) {
    (void)state;
    try_worlds(0, USUAL, check_scale);
}

static void meddle(test_case *t) {
    carom_world *world = t->world;
    const carom_id bat = (carom_id)(dice_bits(&t->dice) % world->bats.count);
    const carom_vec2 at = dice_point(&t->dice, box_around(carom_vec(10, 10), 8));
    if (dice_chance(&t->dice, 0.05))
        MUST(carom_bat_set_present(world, bat, !world->bats.items[bat].present));
    if (dice_chance(&t->dice, 0.03)) MUST(carom_bat_place(world, bat, carom_scale(at, t->scale)));
    if (dice_chance(&t->dice, 0.03))
        put_ball(world, ball_def(at.x * t->scale, at.y * t->scale, 0, 0, 0.4 * t->scale));
    if (dice_chance(&t->dice, 0.03) && world->balls.count > 0)
        MUST(carom_ball_remove(world, ball_at(world, 0).id));
}

static void check_restoring(test_case *t) {
    static uint8_t bytes[1 << 16];
    test_case copy = make_case(t->scale, 0, USUAL | WITH_ODDITIES | WITH_ATTRACTION);
    for (int tick = 0; tick < TICKS; tick++) {
        meddle(t);
        play_randomly(&t->dice, t->world, t->scale);
        const size_t size = carom_world_snapshot(t->world, bytes, sizeof bytes);
        MUST(carom_world_restore(copy.world, bytes, size));
        step_once(t->world);
        step_once(copy.world);
        assert_int_equal(carom_world_hash(copy.world), carom_world_hash(t->world));
    }
    carom_world_destroy(copy.world);
}

static void a_restored_world_goes_on_bit_for_bit(void **state) {
    (void)state;
    try_worlds(0, USUAL | WITH_ODDITIES | WITH_ATTRACTION, check_restoring);
}

static double absurd(dice *d) {
    static const double values[] = {1e-30, 1e-12, 0.3, 1, 7, 1e12, 1e32};
    return values[dice_bits(d) % 7];
}

static void check_absurd(test_case *t) {
    static const carom_property properties[] = {
        CAROM_PROPERTY_RADIUS,     CAROM_PROPERTY_MASS,         CAROM_PROPERTY_SPAN_X,
        CAROM_PROPERTY_FORCE_Y,    CAROM_PROPERTY_ACCELERATION, CAROM_PROPERTY_RESTITUTION,
        CAROM_PROPERTY_KICK_REACH, CAROM_PROPERTY_KICK_IMPULSE, CAROM_PROPERTY_FRICTION};
    static uint8_t bytes[1 << 16];
    carom_world *world = t->world;
    dice *d = &t->dice;
    put_flipper(world,
                flipper_def(carom_vec(absurd(d), 1), absurd(d), absurd(d), 1, -9, absurd(d)));
    for (int tick = 0; tick < 12; tick++) {
        for (int i = 0; i < 4; i++) {
            const carom_id bat = (carom_id)(dice_bits(d) % world->bats.count);
            set_property(world, CAROM_BAT, bat, properties[dice_bits(d) % 9], absurd(d));
            hold_buttons(world, bat, tick % 2);
        }
        play(t);
        // Restoring checks that every number is in range.
        MUST(carom_world_restore(world, bytes, carom_world_snapshot(world, bytes, sizeof bytes)));
    }
}

static void absurd_numbers_stay_finite(void **state) {
    (void)state;
    try_worlds(0, USUAL, check_absurd);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(nothing_sinks_past_its_core, print_failed_seed),
        cmocka_unit_test_teardown(nothing_tunnels_at_any_speed, print_failed_seed),
        cmocka_unit_test_teardown(what_is_let_go_moves_on, print_failed_seed),
        cmocka_unit_test_teardown(a_power_of_two_in_scale_changes_no_bit, print_failed_seed),
        cmocka_unit_test_teardown(a_restored_world_goes_on_bit_for_bit, print_failed_seed),
        cmocka_unit_test_teardown(absurd_numbers_stay_finite, print_failed_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
