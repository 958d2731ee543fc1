// A ball that has speed and room moves. One that freezes neither escapes nor changes its energy, so
// no other property would notice. CAROM_SEEDS and CAROM_FIRST_SEED are as in test_properties.c.
#include "core/world/world.h"
#include "tests/support/mechanisms.h"
#include "tests/support/physics.h"

/// A ball may stand still for this many ticks on end, while a jam is worked out.
enum { PATIENCE = 20, BALLS_MAX = 64, TICKS = 300 };

enum arena_features {
    MANY = 1 << 0,
    UNEQUAL = 1 << 1, ///< Masses over a ratio of a million.
    LOSSY = 1 << 2,
    FALLING = 1 << 3,
    OBSTACLES = 1 << 4,
    BATS = 1 << 5,      ///< They crush the balls, and then leave.
    LINGERING = 1 << 6, ///< They go on pressing instead.
    ONE_SIDED = 1 << 7, ///< A ball that is part of the way through one is lifted out for nothing.
    ROUGH = 1 << 8,     ///< Friction and spin.
    COVERED = 1 << 9,   ///< A surface and zones, which cut paths into legs.
};

/// The point of the unit circle at `t`, from 0 to 4 round a diamond, which needs no sine.
static carom_vec2 round_point(double t) {
    t = fmod(t, 4);
    const carom_vec2 v = {fabs(t - 2) - 1, t < 3 ? 1 - fabs(t - 1) : t - 4};
    return carom_scale(v, 1 / carom_length(v));
}

/// A circle of arcs, or a polygon whose sides may bulge either way, around the origin.
static void put_outline(dice *d, carom_world *world, double scale, bool circle) {
    const int sides = circle ? 2 + (int)(dice_bits(d) % 11) : 5 + (int)(dice_bits(d) % 6);
    double at[13];
    carom_vec2 corners[13];
    for (int i = 0; i < sides; i++) {
        at[i] = (i + dice_between(d, 0, 0.5)) * 4 / sides;
        corners[i] =
            carom_scale(round_point(at[i]), scale * (circle ? 1 : dice_between(d, 0.7, 1)));
    }
    at[sides] = at[0] + 4;
    corners[sides] = corners[0];
    for (int i = 0; i < sides; i++) {
        const carom_vec2 from = corners[i], to = corners[i + 1];
        const carom_vec2 middle = carom_scale(carom_add(from, to), dice_between(d, 0.45, 0.6));
        const carom_vec2 rim = carom_scale(round_point((at[i] + at[i + 1]) / 2), scale);
        carom_wall_def wall = arc_def(from, circle ? rim : middle, to);
        wall.is_arc = circle || dice_chance(d, 0.5);
        put_wall(world, wall);
    }
}

static carom_vec2 inner_point(dice *d, double scale) {
    const carom_vec2 direction = dice_direction(d);
    return carom_scale(direction, scale * sqrt(dice_between(d, 0, 0.2)));
}

/// An arc that may be smaller than a ball, nearly flat or nearly a circle, and one-sided.
static void put_obstacle(dice *d, carom_world *world, double scale, unsigned features) {
    const carom_vec2 from = inner_point(d, 2 * scale), way = dice_direction(d);
    const carom_vec2 chord = carom_scale(way, dice_octaves(d, 0.03 * scale, 5));
    const carom_vec2 side = dice_direction(d);
    const carom_vec2 bulge = carom_scale(side, dice_octaves(d, 0.001 * scale, 9));
    const carom_vec2 middle = carom_add(from, carom_scale(chord, 0.5));
    carom_wall_def wall = arc_def(from, carom_add(middle, bulge), carom_add(from, chord));
    if (features & ONE_SIDED) wall.side = (carom_side)(dice_bits(d) % 3);
    put_wall(world, wall);
}

static void put_arena_ball(dice *d, carom_world *world, double scale, unsigned features) {
    carom_ball_def ball = ball_def(0, 0, 0, 0, dice_octaves(d, 0.02 * scale, 3));
    ball.position = inner_point(d, scale);
    ball.velocity = dice_direction(d);
    ball.velocity = carom_scale(ball.velocity, dice_octaves(d, 0.25 * scale, 6));
    ball.mass = dice_octaves(d, 1, features & UNEQUAL ? 20 : 2);
    if (features & LOSSY) ball.restitution = (double[]){0, 0, 0.3, 0.9, 1, 1}[dice_bits(d) % 6];
    const carom_id id = put_ball(world, ball);
    if (has_overlap(world)) MUST(carom_ball_remove(world, id));
}

static carom_world *arena(dice *d, double scale, unsigned features) {
    carom_world_def def = table_def(2 * scale, 2 * scale);
    def.border = false;
    def.tick_rate = (double[]){20, 60, 60, 240}[dice_bits(d) % 4];
    if (features & FALLING) def.gravity = dice_direction(d);
    def.gravity = carom_scale(def.gravity, dice_octaves(d, scale, 6));
    carom_world *world = world_from(def);
    put_outline(d, world, scale, dice_chance(d, 0.5));
    for (int i = 0; i < 5 && features & OBSTACLES; i++) put_obstacle(d, world, scale, features);
    for (int i = features & MANY ? (int)dice_octaves(d, 4, 3) : 1; i > 0; i--)
        put_arena_ball(d, world, scale, features);
    for (int i = 0; i < 3 && features & BATS; i++) {
        const carom_id id = put_bat(world, bat_def(0, 0, dice_between(d, 0.05, 0.15) * scale));
        MUST(carom_bat_place(world, id, inner_point(d, scale)));
        if (has_overlap(world)) MUST(carom_bat_set_present(world, id, false));
    }
    if (features & ROUGH) roughen_randomly(d, world, scale, false);
    if (features & COVERED) cover_randomly(d, world, 0.05 * scale, false);
    return world;
}

static bool is_pinned(const carom_world *world, size_t ball) {
    for (size_t bat = 0; bat < carom_world_bat_count(world); bat++) {
        const bool touches = gap_to_bat(world, ball, bat) < 0.05 * ball_at(world, ball).radius;
        if (touches && carom_world_bat_at(world, bat).present) return true;
    }
    return false;
}

/// A one-sided wall can let a ball into a gap that is too small for it.
static bool is_trapped(const carom_world *world, const carom_ball *ball) {
    int touching = 0, one_sided = 0;
    for (const wall *w = world->walls.items; w < world->walls.items + world->walls.count; w++) {
        if (carom_wall_nearest(w, ball->position).distance > 1.001 * ball->radius) continue;
        touching += 1;
        one_sided += wall_is_one_sided(w);
    }
    return touching > 1 && one_sided > 0;
}

/// The most ticks on end for which any ball stands still, though its speed would show.
static int longest_standstill(carom_world *world, int ticks) {
    int longest = 0, still[BALLS_MAX] = {0};
    carom_vec2 was[BALLS_MAX] = {{0, 0}};
    for (int tick = 0; tick < ticks && longest <= PATIENCE; tick++) {
        step_once(world);
        for (size_t i = 0; i < carom_world_ball_count(world); i++) {
            const carom_ball ball = ball_at(world, i);
            const double stride = speed_at(world, i) * world->dt;
            const double moved = carom_length(carom_sub(ball.position, was[i]));
            const bool stands = stride > 0.01 * ball.radius && moved < 1e-3 * stride;
            still[i] =
                stands && !is_pinned(world, i) && !is_trapped(world, &ball) ? still[i] + 1 : 0;
            longest = still[i] > longest ? still[i] : longest;
            was[i] = ball.position;
        }
    }
    return longest;
}

static void crush(dice *d, carom_world *world, double scale) {
    const size_t balls = carom_world_ball_count(world), bats = carom_world_bat_count(world);
    for (int tick = 0; tick < 40 && bats > 0 && balls > 0; tick++) {
        const carom_vec2 ball = ball_at(world, dice_bits(d) % balls).position;
        const carom_vec2 at = dice_chance(d, 0.5) ? ball : inner_point(d, 2 * scale);
        if (tick % 4 == 0) MUST(carom_bat_set_target(world, (carom_id)(dice_bits(d) % bats), at));
        step_once(world);
    }
}

static bool keeps_moving(dice *d, double scale, unsigned features) {
    carom_world *world = arena(d, scale, features);
    crush(d, world, scale);
    for (size_t i = 0; !(features & LINGERING) && i < carom_world_bat_count(world); i++)
        MUST(carom_bat_set_present(world, (carom_id)i, false));
    const double energy = total_energy(world);
    const int longest = longest_standstill(world, TICKS);
    // Getting them moving must not lose a ball, or make energy.
    bool sound = features & (FALLING | LINGERING) || total_energy(world) <= (1 + 1e-9) * energy;
    if (!(features & (FALLING | LOSSY | BATS | ROUGH | COVERED)))
        sound &= total_energy(world) >= (1 - 1e-9) * energy;
    if (!sound) print_error("Energy went from %.12g to %.12g.\n", energy, total_energy(world));
    for (size_t i = 0; i < carom_world_ball_count(world); i++)
        sound &= carom_length(ball_at(world, i).position) < 1.3 * scale;
    carom_world_destroy(world);
    if (longest > PATIENCE) print_error("A ball stands still.\n");
    return sound && longest <= PATIENCE;
}

static bool gains_no_height(dice *d, double scale, unsigned features) {
    carom_world *world = arena(d, scale, features);
    double gain = 0;
    if (carom_world_ball_count(world) == 1) {
        const double start = total_energy(world);
        const double weight = carom_length(world->def.gravity) / ball_at(world, 0).inverse_mass;
        for (int tick = 0; tick < TICKS; tick++) {
            step_once(world);
            gain = fmax(gain, (total_energy(world) - start) / (weight * 2 * scale));
        }
    }
    carom_world_destroy(world);
    if (gain >= 0.005) print_error("It gains %g of the table's height.\n", gain);
    return gain < 0.005;
}

typedef bool property(dice *d, double scale, unsigned features);

/// The arena has the features `always`, and some of `sometimes`.
static bool try_arena(long seed, unsigned always, unsigned sometimes, property *holds) {
    dice d = {(uint64_t)seed};
    const double scale = dice_octaves(&d, 1e-3, 24);
    const unsigned features = always | (sometimes & (unsigned)dice_bits(&d));
    if (holds(&d, scale, features)) return true;
    print_error("Seed %ld fails, with the features %#x.\n", seed, features);
    return false;
}

static void try_arenas(unsigned always, unsigned sometimes, property *holds) {
    const long first = setting("CAROM_FIRST_SEED", 1), count = setting("CAROM_SEEDS", 40);
    int failures = 0;
    for (long seed = first; seed < first + count; seed++)
        failures += !try_arena(seed, always, sometimes, holds);
    // A bat may also pin a ball through others, which leaves it no room in about 1 arena of 400.
    assert_in_range(failures, 0, always & LINGERING ? count / 50 : 0);
}

static void a_lone_ball_never_freezes(void **state) {
    (void)state;
    try_arenas(0, LOSSY | FALLING | OBSTACLES | ONE_SIDED, keeps_moving);
}

static void a_lone_ball_gains_no_height(void **state) {
    (void)state;
    try_arenas(FALLING, LOSSY | OBSTACLES, gains_no_height);
    // Few arenas have a ball land and then turn steeply uphill within one tick. These do.
    assert_true(try_arena(1830, FALLING, LOSSY | OBSTACLES, gains_no_height));
    assert_true(try_arena(3220, FALLING, LOSSY | OBSTACLES, gains_no_height));
}

static void crowds_of_any_masses_come_unstuck(void **state) {
    (void)state;
    try_arenas(MANY, UNEQUAL | LOSSY | FALLING | OBSTACLES | BATS, keeps_moving);
}

static void rough_balls_keep_moving_on_any_surface(void **state) {
    (void)state;
    try_arenas(COVERED, MANY | UNEQUAL | LOSSY | FALLING | OBSTACLES | BATS | ROUGH, keeps_moving);
    try_arenas(ROUGH, MANY | UNEQUAL | LOSSY | FALLING | OBSTACLES | BATS, keeps_moving);
}

static void jams_clear_while_bats_press_on_them(void **state) {
    (void)state;
    try_arenas(MANY | UNEQUAL | BATS | LINGERING, LOSSY | FALLING | OBSTACLES, keeps_moving);
}

static void a_ball_passes_the_end_of_a_shallow_arc(void **state) {
    (void)state;
    carom_world *world = world_from(table_def(800, 600));
    put_wall(world, arc_def(carom_vec(300, 300), carom_vec(400, 310), carom_vec(500, 300)));
    put_ball(world, ball_def(370, 400, -100, -100, 20));
    assert_int_equal(longest_standstill(world, TICKS), 0);
    carom_world_destroy(world);
}

/// A ball runs into one a million millionth of its mass, which lies against the border.
static carom_world *squeeze(double restitution) {
    carom_world *world = world_from(table_def(100, 100));
    carom_ball_def light = ball_def(1, 50, 0, 0, 1), heavy = ball_def(3.5, 50, -10, 0, 1);
    light.restitution = restitution;
    heavy.mass = 1e12;
    put_ball(world, light);
    put_ball(world, heavy);
    return world;
}

static void a_heavy_ball_rebounds_or_stops_on_a_light_one(void **state) {
    (void)state;
    for (int elastic = 0; elastic <= 1; elastic++) {
        carom_world *world = squeeze(elastic);
        const double energy = total_energy(world);
        step_times(world, 10);
        assert_close(ball_at(world, 1).velocity.x, 10 * elastic, 1e-3);
        assert_close(total_energy(world), energy * elastic, 1e-12 * energy);
        carom_world_destroy(world);
    }
}

/// A flipper comes down on a rough ball that lies on the floor.
static bool leaves_a_wedge(dice *d, double scale, unsigned features) {
    (void)features;
    carom_world_def def = table_def(20 * scale, 20 * scale);
    def.gravity = carom_vec(0, 10 * scale);
    carom_world *world = world_from(def);
    const carom_vec2 pivot = {2 * scale, dice_between(d, 15, 19.5) * scale};
    const double speed = dice_octaves(d, 2, 7);
    hold_buttons(world,
                 put_flipper(world, flipper_def(pivot, 7 * scale, 0.1 * scale, -1, 1.5, speed)), 1);
    carom_ball_def ball = ball_def(dice_between(d, 3, 7) * scale, 19.7 * scale, 0, 0, 0.3 * scale);
    ball.restitution = dice_chance(d, 0.5) ? 0 : dice_between(d, 0, 1);
    set_ball(world, put_ball(world, ball), CAROM_PROPERTY_FRICTION, dice_between(d, 0.3, 2));
    const int longest = longest_standstill(world, TICKS / 3);
    carom_world_destroy(world);
    return longest <= PATIENCE;
}

static void friction_locks_no_ball_that_has_speed(void **state) {
    (void)state;
    try_arenas(0, 0, leaves_a_wedge);
    assert_true(try_arena(33, 0, 0, leaves_a_wedge)); // Few wedges lock. This one does.
}

static void spent_budgets_are_counted(void **state) {
    (void)state;
    carom_world *world = squeeze(1);
    carom_scratch *scratch = carom_scratch_create();
    MUST(carom_world_step(world, scratch, false, NULL));
    assert_int_equal(carom_scratch_spent(scratch, CAROM_BUDGET_IMPACTS), 0);
    for (int tick = 0; tick < 10; tick++) MUST(carom_world_step(world, scratch, false, NULL));
    assert_in_range(carom_scratch_spent(scratch, CAROM_BUDGET_IMPACTS), 2, 6);
    assert_int_equal(carom_scratch_spent(scratch, CAROM_BUDGET_SWEEP), 0);
    carom_world_destroy(world);

    world = gas_world(&(dice){1}, 1000);
    for (carom_id id = 0; id < 1000; id++) {
        const carom_ball ball = ball_at(world, (size_t)id);
        MUST(carom_ball_place(world, id, ball.position, carom_scale(ball.velocity, 200)));
    }
    MUST(carom_world_step(world, scratch, false, NULL));
    assert_int_equal(carom_scratch_spent(scratch, CAROM_BUDGET_SWEEP), 1);
    carom_world_destroy(world);
    carom_scratch_destroy(scratch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_ball_never_freezes),
        cmocka_unit_test(a_lone_ball_gains_no_height),
        cmocka_unit_test(crowds_of_any_masses_come_unstuck),
        cmocka_unit_test(rough_balls_keep_moving_on_any_surface),
        cmocka_unit_test(jams_clear_while_bats_press_on_them),
        cmocka_unit_test(a_ball_passes_the_end_of_a_shallow_arc),
        cmocka_unit_test(a_heavy_ball_rebounds_or_stops_on_a_light_one),
        cmocka_unit_test(friction_locks_no_ball_that_has_speed),
        cmocka_unit_test(spent_budgets_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
