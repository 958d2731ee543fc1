// The promises, in closed random worlds that mix every feature. It plays worlds from
// CAROM_FIRST_SEED on until it has done CAROM_BALL_TICKS, or has used CAROM_SECONDS of the
// processor. `make soak-physics` is the long run.
#include <stdio.h>
#include <time.h>

#include "core/solver/tolerances.h"
#include "core/world/world.h"
#include "tests/support/mechanisms.h"
#include "tests/support/physics.h"

enum { TICKS = 300, BALLS_MAX = 256, SNAPSHOT_MAX = 1 << 17 };

/// A ball may stand still for this many ticks on end, while a jam is worked out.
enum { PATIENCE = 30 };

/// These follow the features of worlds.h.
enum {
    WITH_FRICTION = 1 << 8,
    WITH_SURFACES = 1 << 9,
    WITH_JOINTS = 1 << 10,
    WITH_EQUIPMENT = 1 << 11, ///< Runners, paddles and flippers.
    WITH_GROWTH = 1 << 12,
    WITH_HOST = 1 << 13, ///< Who changes velocities, properties and joints in play.
};

typedef struct mixture {
    dice dice;
    double scale;
    unsigned features;
    carom_world *world;
    carom_vec2 were[BALLS_MAX];
    int stalls[BALLS_MAX];
    bool pinched; ///< A round bat has pinched a ball, and so may have sped it a thousandfold.
} mixture;

// ---- Making and playing -------------------------------------------------------------------------

static void add_growth(mixture *m) {
    for (size_t i = 0; i < m->world->balls.count; i++) {
        if (!dice_chance(&m->dice, 0.2)) continue;
        const carom_id id = ball_at(m->world, i).id;
        set_ball(m->world, id, CAROM_PROPERTY_MAX_SPEED, dice_octaves(&m->dice, 4 * m->scale, 5));
        set_ball(m->world, id, CAROM_PROPERTY_GROWTH, dice_octaves(&m->dice, 1, 6));
    }
}

/// Some runners jump or kick through any layers, and some paddles aim.
static void add_skills(mixture *m) {
    for (carom_id id = 0; id < (carom_id)m->world->bats.count; id++) {
        const bat *b = &m->world->bats.items[id];
        if (bat_is_capsule(b) && dice_chance(&m->dice, 0.5))
            set_property(m->world, CAROM_BAT, id, CAROM_PROPERTY_AIM, dice_between(&m->dice, 0, 2));
        if (b->control != CAROM_BAT_RUN || dice_chance(&m->dice, 0.5)) continue;
        set_property(m->world, CAROM_BAT, id, CAROM_PROPERTY_MAX_SPEED, 15 * m->scale);
        set_property(m->world, CAROM_BAT, id, CAROM_PROPERTY_JUMP, 12 * m->scale);
        set_property(m->world, CAROM_BAT, id, CAROM_PROPERTY_KICKS, 3);
    }
}

static unsigned roll_features(dice *d) {
    unsigned features = (unsigned)dice_bits(d) & ~(unsigned)WITH_OPEN_SIDES & (2 * WITH_HOST - 1);
    if (dice_chance(d, 0.75)) features &= ~(unsigned)WITH_ATTRACTION;
    return features;
}

static mixture make_mixture(long seed) {
    mixture m = {{(uint64_t)seed}};
    dice *d = &m.dice;
    m.scale = dice_octaves(d, 1e-3, 24);
    m.features = roll_features(d);
    m.world = random_world(d, m.scale, (int)dice_octaves(d, 4, 5), m.features);
    if (m.features & WITH_EQUIPMENT) equip_randomly(d, m.world, m.scale), add_skills(&m);
    if (m.features & WITH_FRICTION) roughen_randomly(d, m.world, m.scale, true);
    if (m.features & WITH_SURFACES) cover_randomly(d, m.world, m.scale, true);
    if (m.features & WITH_GROWTH) add_growth(&m);
    if (m.features & WITH_JOINTS) {
        join_randomly(d, m.world, m.scale, WITH_RODS | WITH_ROPES | WITH_SPRINGS | WITH_ANCHORS);
    }
    return m;
}

static void meddle(mixture *m) {
    carom_world *world = m->world;
    dice *d = &m->dice;
    if (world->balls.count == 0 || !dice_chance(d, 0.1)) return;
    const carom_ball ball = ball_at(world, dice_bits(d) % world->balls.count);
    const carom_id other = ball_at(world, dice_bits(d) % world->balls.count).id;
    if (ball.inverse_mass == 0) return;
    const carom_vec2 way = dice_direction(d);
    switch (dice_bits(d) % 5) {
    case 0:
        set_ball(world, ball.id, CAROM_PROPERTY_MASS, dice_octaves(d, 0.1, 10));
        break;
    case 1:
        set_ball(world, ball.id, CAROM_PROPERTY_FRICTION, dice_between(d, 0, 1));
        break;
    case 2:
        if (m->features & WITH_JOINTS && other != ball.id)
            put_joint(world, rod_def(ball.id, other));
        break;
    case 3:
        if (world->joints.count > 0) MUST(carom_joint_remove(world, world->joints.items[0].id));
        break;
    default:
        MUST(carom_ball_set_velocity(world, ball.id,
                                     carom_scale(way, dice_octaves(d, m->scale, 12))));
    }
}

/// In the last third the bats have left, and so have the one-sided walls.
static bool is_let_go(int tick) {
    return tick >= 2 * TICKS / 3;
}

static void give_inputs(mixture *m, int tick) {
    carom_world *world = m->world;
    for (size_t i = 0; i < world->balls.count; i++) m->were[i] = world->balls.items[i].position;
    if (m->features & WITH_HOST) meddle(m);
    if (!is_let_go(tick)) {
        play_randomly(&m->dice, world, m->scale);
    } else if (!is_let_go(tick - 1)) {
        for (carom_id id = 0; id < (carom_id)world->bats.count; id++)
            MUST(carom_bat_set_present(world, id, false));
        for (carom_id id = 0; id < (carom_id)world->walls.count; id++)
            MUST(carom_wall_set_enabled(world, id, !wall_is_one_sided(&world->walls.items[id])));
    }
}

// ---- The promises -------------------------------------------------------------------------------

/// One-sided walls, and balls of infinite mass that move, let bodies into each other.
static bool may_overlap(const mixture *m) {
    return m->features & WITH_ODDITIES;
}

static const char *fault_at_walls(const mixture *m, const ball *b) {
    const carom_box table = border_range(m->world, 0.89 * b->radius);
    if (!vec_equal(box_nearest(table, b->position), b->position)) return "is outside the border";
    const carom_box own = box_around(b->position, b->radius);
    for (uint32_t i = 0; i < m->world->walls.count; i++) {
        const wall *w = &m->world->walls.items[i];
        if (wall_is_one_sided(w) || !boxes_meet(&own, &w->box)) continue;
        if (carom_wall_nearest(w, b->position).distance < 0.889 * b->radius) return "is in a wall";
    }
    return NULL;
}

static bool is_in_another(const mixture *m, const ball *a) {
    for (const ball *b = m->world->balls.items; b < a; b++) {
        const double least = a->radius + b->radius - 0.1001 * lesser(a->radius, b->radius);
        if (length_squared(carom_sub(a->position, b->position)) < square(least)) return true;
    }
    return false;
}

/// Flippers stay when their players leave, and one that cannot fall back is pinning something.
static bool is_a_flipper_held_up(const carom_world *world) {
    for (uint32_t i = 0; i < world->flippers.count; i++) {
        const flipper *f = &world->flippers.items[i];
        if (f->angle != f->def.rest) return true;
    }
    return false;
}

static bool touches_something(const carom_world *world, const ball *b) {
    const double reach = (1.0 + JAMMED_DEPTH) * b->radius;
    if (!vec_equal(box_nearest(border_range(world, reach), b->position), b->position)) return true;
    for (uint32_t i = 0; i < world->walls.count; i++) {
        if (carom_wall_nearest(&world->walls.items[i], b->position).distance < reach) return true;
    }
    for (const ball *a = world->balls.items; a < world->balls.items + world->balls.count; a++) {
        if (a != b && carom_length(carom_sub(a->position, b->position)) < a->radius + reach)
            return true;
    }
    return false;
}

static bool may_be_tied_down(const carom_world *world, uint32_t index) {
    for (uint32_t i = 0; i < world->joints.count; i++) {
        const joint *j = &world->joints.items[i];
        if (j->a == index || j->b == index)
            return touches_something(world, &world->balls.items[index]);
    }
    return false;
}

static bool is_frozen(mixture *m, uint32_t index) {
    const ball *b = &m->world->balls.items[index];
    const bool stands = vec_equal(b->position, m->were[index]) &&
                        length_squared(b->velocity) > square(m->scale) &&
                        !is_a_flipper_held_up(m->world) && !may_be_tied_down(m->world, index);
    m->stalls[index] = stands ? m->stalls[index] + 1 : 0;
    return m->stalls[index] > PATIENCE;
}

static bool is_pinched(const carom_world *world, const ball *b) {
    for (uint32_t i = 0; b->flags & BALL_JAMMED && i < world->bats.count; i++) {
        const bat *each = &world->bats.items[i];
        const double reach = each->radius + (1.0 + JAMMED_DEPTH) * b->radius;
        if (each->present && !bat_is_capsule(each) &&
            carom_length(carom_sub(each->position, b->position)) < reach)
            return true;
    }
    return false;
}

static const char *fault_of_ball(mixture *m, uint32_t index, int tick) {
    const ball *b = &m->world->balls.items[index];
    if (b->inverse_mass == 0) return NULL;
    m->pinched |= is_pinched(m->world, b);
    const double speed_max = (m->pinched ? 1e7 : 1e5) * m->scale;
    if (!(length_squared(b->velocity) < square(speed_max))) return "has been shot out";
    if (is_let_go(tick) && is_frozen(m, index)) return "is frozen";
    if (!may_overlap(m) && tick % 4 == 0 && is_in_another(m, b)) return "is in another";
    return fault_at_walls(m, b);
}

/// Steps the world, and a copy that is restored from it first.
static bool copy_keeps_up(mixture *m, carom_world *copy) {
    static uint8_t bytes[SNAPSHOT_MAX];
    const size_t size = carom_world_snapshot(m->world, bytes, sizeof bytes);
    step_once(m->world);
    if (carom_world_restore(copy, bytes, size) != CAROM_OK) return false;
    step_once(copy);
    return carom_world_hash(copy) == carom_world_hash(m->world);
}

static bool keeps_promises(mixture *m, carom_world *copy, long seed) {
    for (int tick = 0; tick < TICKS; tick++) {
        give_inputs(m, tick);
        if ((tick + seed) % 64 != 0) {
            step_once(m->world);
        } else if (!copy_keeps_up(m, copy)) {
            print_error("Seed %ld (%#x), tick %d: a copy differs.\n", seed, m->features, tick);
            return false;
        }
        for (uint32_t i = 0; i < m->world->balls.count; i++) {
            const char *fault = fault_of_ball(m, i, tick);
            if (!fault) continue;
            print_error("Seed %ld (%#x), tick %d: ball %u %s.\n", seed, m->features, tick, i,
                        fault);
            return false;
        }
    }
    return true;
}

/// Returns whether it keeps the promises, and adds to `ball_ticks`.
static bool play(long seed, long *ball_ticks) {
    mixture m = make_mixture(seed);
    carom_world *copy = make_mixture(seed).world;
    const bool kept = keeps_promises(&m, copy, seed);
    *ball_ticks += (long)(m.world->balls.count * m.world->tick);
    carom_world_destroy(copy);
    carom_world_destroy(m.world);
    return kept;
}

static void rare_mixes_keep_the_promises(void **state) {
    (void)state;
    static const long seeds[] = {
        1000114,  // A blow passes through a ball with a speed limit.
        1000846,  // A lively ball with a speed limit is joined to others that have none.
        1001347,  // A ball with a speed limit strikes another of its own taut linkage.
        1002961,  // A paddle pinches a ball against the inside of an arc.
        2000304,  // Ropes go taut during a blow.
        3000257,  // A ball rests on one arc, and is pressed past its core into the next.
        4002888,  // A ball queues behind one that a joint pulls into a wedge.
        6000812,  // Balls queue behind one that is wedged under a flipper.
        37001208, // A heavy ball wedges a light one that is at its speed limit.
        40000726, // Anchors that move pull three ropes on one ball far past their lengths.
    };
    long ball_ticks = 0;
    for (size_t i = 0; i < sizeof seeds / sizeof *seeds; i++)
        assert_true(play(seeds[i], &ball_ticks));
}

static void every_mix_keeps_the_promises(void **state) {
    (void)state;
    const long wanted = setting("CAROM_BALL_TICKS", 200000), seconds = setting("CAROM_SECONDS", 0);
    const long first = setting("CAROM_FIRST_SEED", 1);
    long seed = first, ball_ticks = 0, failures = 0;
    for (; ball_ticks < wanted && (!seconds || clock() / CLOCKS_PER_SEC < seconds); seed++)
        failures += !play(seed, &ball_ticks);
    print_message("%ld ball-ticks in %ld worlds, of which %ld failed, in %.1f s of CPU.\n",
                  ball_ticks, seed - first, failures, (double)clock() / CLOCKS_PER_SEC);
    assert_int_equal(failures, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rare_mixes_keep_the_promises),
                                       cmocka_unit_test(every_mix_keeps_the_promises)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
