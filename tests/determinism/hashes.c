// Prints the hash of each of a set of varied worlds. Every build must print expected.txt.
#include <inttypes.h>
#include <stdio.h>

#include "tests/determinism/matches.h"
#include "tests/support/mechanisms.h"

enum { EVERYTHING = WITH_GRAVITY | WITH_LOSSES | WITH_WALLS | WITH_BATS | WITH_ODDITIES };

static uint64_t mix(uint64_t hash, double number) {
    const union {
        double number;
        uint64_t bits;
    } both = {number};
    return (hash ^ both.bits) * 0x100000001b3 + (hash >> 32);
}

/// Prints the world's hash, and one of every event and of the totals, which the first leaves out.
static void play_with(void (*steer)(dice *, carom_world *, double), const char *name,
                      carom_world *world, dice *d, double scale, int ticks) {
    carom_scratch *scratch = carom_scratch_create();
    MUST(carom_world_add_goal(world, carom_vec(10 * scale, 0), carom_vec(9 * scale, 20 * scale),
                              NULL));
    MUST(carom_world_add_pocket(world, carom_vec(5 * scale, 5 * scale), 2 * scale, NULL));
    uint64_t seen = 0;
    for (int tick = 0; tick < ticks; tick++) {
        steer(d, world, scale);
        carom_events events;
        MUST(carom_world_step(world, scratch, true, &events));
        for (const carom_event *e = events.items; events.count-- > 0; e++) {
            seen = mix(mix(mix(mix(seen, e->ball), e->other), e->time), e->impulse + e->point.x);
        }
    }
    const carom_totals totals = carom_world_totals(world);
    seen = mix(mix(seen, totals.kinetic_energy), totals.potential_energy);
    printf("%-10s %016" PRIx64 " %016" PRIx64 "\n", name, carom_world_hash(world), seen);
    carom_scratch_destroy(scratch);
    carom_world_destroy(world);
}

static void play(const char *name, carom_world *world, dice *d, double scale, int ticks) {
    play_with(steer_randomly, name, world, d, scale, ticks);
}

static carom_world *classic_world(void) {
    carom_world_def def = table_def(800, 600);
    def.solver = CAROM_SOLVER_DISCRETE;
    carom_world *world = world_from(def);
    put_ball(world, ball_def(400, 300, 720, 180, 40));
    put_bat(world, bat_def(0, 0, 60));
    return world;
}

/// Enough balls for attraction to use its tree, and two far enough away for the grid to wrap.
static carom_world *galaxy_world(dice *d) {
    carom_world_def def = table_def(20, 20);
    def.border = false;
    def.attraction = 0.3;
    carom_world *world = world_from(def);
    for (int i = 0; i < 600; i++) {
        const carom_vec2 at = dice_point(d, (carom_box){0, 0, i < 2 ? 1e9 : 20, 20});
        put_ball(world, ball_def(at.x, at.y, 0.3 * (10 - at.y), 0, 0.08));
    }
    return world;
}

/// Balls of very unequal mass, thrown into a corner.
static carom_world *jammed_world(void) {
    carom_world *world = world_from(table_def(20, 20));
    for (int i = 0; i < 6; i++) {
        carom_ball_def ball = ball_def(1 + 1.5 * i, 1 + 1.45 * i, -4 * i, -4 * i, 1);
        ball.mass = ldexp(1, 6 * i);
        ball.restitution = i % 2;
        put_ball(world, ball);
    }
    return world;
}

static void play_surfaces(void) {
    dice d = {7};
    play("break", break_world(&d), &d, 0.1, 700);
    for (int i = 0; i < 3; i++) {
        carom_world *world = random_world(&d, 1, 30, i == 0 ? WITH_WALLS : EVERYTHING);
        cover_randomly(&d, world, 1, true);
        play("zones", world, &d, 1, 200);
    }
}

static void play_runners_paddles_and_flippers(void) {
    dice d = {15};
    for (int i = 0; i < 2; i++) {
        carom_world *world = random_world(&d, 1, 30, i == 0 ? WITH_WALLS : EVERYTHING);
        equip_randomly(&d, world, 1);
        play_with(play_randomly, "equipped", world, &d, 1, 200);
    }
}

static void play_mechanisms(void) {
    dice d = {11};
    play("rough", roughened(pile_world(&d, 120), 0.7), &d, 1, 100);
    play("chains", chains_world(&d, 3), &d, 1, 100);
    for (int i = 0; i < 2; i++) {
        carom_world *world = random_world(&d, 1, 20, EVERYTHING);
        roughen_randomly(&d, world, 1, true);
        join_randomly(&d, world, 1, WITH_RODS | WITH_ROPES | WITH_SPRINGS | WITH_ANCHORS);
        play("joined", world, &d, 1, 100);
    }
}

int main(void) {
    dice d = {2026};
    printf("physics revision %d\n", CAROM_PHYSICS_REVISION);
    play("classic", classic_world(), &d, 40, 2000);
    play("rink", rink_world(), &d, 40, 2000);
    play("gas", gas_world(&d, 500), &d, 1, 100);
    play("pile", pile_world(&d, 240), &d, 1, 150);
    play("galaxy", galaxy_world(&d), &d, 1, 15);
    play("tiny", random_world(&d, 1e-3, 40, EVERYTHING), &d, 1e-3, 200);
    play("huge", random_world(&d, 1e4, 40, EVERYTHING | WITH_OPEN_SIDES), &d, 1e4, 200);
    play("attracted", random_world(&d, 1, 30, WITH_ATTRACTION | WITH_LOSSES), &d, 1, 200);
    play("jammed", jammed_world(), &d, 1, 60);
    play_surfaces();
    play_runners_paddles_and_flippers();
    play_mechanisms();
    play_matches();
    return 0;
}
