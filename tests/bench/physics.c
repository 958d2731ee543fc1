// Steps the same scenes in Carom and in Chipmunk2D, turn about, and prints the time of a step and
// the memory of each. docs/physics-performance.md describes the method.
//
// Usage: physics [ROW]...
#include <chipmunk/chipmunk.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "core/world/world.h"
#include "tests/support/mechanisms.h"

enum { ROUNDS = 7, PILE_DISCS = 2000, RINK_BATS = 2 };
static const double TICK = 1.0 / 60;

typedef enum row_kind { GAS, PILE, RINK, CHAINS, BREAK } row_kind;

typedef struct row {
    const char *name;
    row_kind kind;
    int discs;
    int warm_ticks, round_ticks;
    double friction; ///< Of each ball.
} row;

static const row ROWS[] = {
    {"gas-1000", GAS, 1000, 200, 300},
    {"gas-10000", GAS, 10000, 60, 30},
    {"gas-100000", GAS, 100000, 30, 4},
    {"pile", PILE, PILE_DISCS, 1200, 30},
    {"pile-settling", PILE, PILE_DISCS, 240, 20},
    {"rink", RINK, 1, 10000, 100000},
    {"rough-gas", GAS, 10000, 60, 30, 0.3},
    {"rough-pile", PILE, PILE_DISCS, 240, 20, 0.7},
    {"chains", CHAINS, 100 * CHAIN_LINKS, 120, 100},
    {"break", BREAK, 16},
};

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/// NAN where the C library does not tell.
static double heap_bytes(void) {
#ifdef __GLIBC__
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
#else
    return NAN;
#endif
}

// ---- Carom --------------------------------------------------------------------------------------

static carom_world *build_world(const row *r) {
    dice d = {1};
    if (r->kind == RINK) return rink_world();
    if (r->kind == CHAINS) return chains_world(&d, r->discs / CHAIN_LINKS);
    carom_world *world = r->kind == GAS ? gas_world(&d, r->discs) : pile_world(&d, r->discs);
    return r->friction > 0 ? roughened(world, r->friction) : world;
}

static void step_world(carom_world *world, carom_scratch *scratch, int ticks) {
    const int bats = (int)carom_world_bat_count(world);
    carom_events events;
    for (int tick = 0; tick < ticks; tick++) {
        for (int bat = 0; bat < bats; bat++) {
            MUST(carom_bat_set_target(world, bat, rink_target(bat, carom_world_tick(world) + 1)));
        }
        MUST(carom_world_step(world, scratch, false, &events));
    }
}

// ---- Chipmunk2D ---------------------------------------------------------------------------------

typedef struct peer {
    cpSpace *space;
    cpBody *bats[RINK_BATS];
    uint64_t tick;
} peer;

static cpVect to_peer(carom_vec2 v) {
    return cpv(v.x, v.y);
}

static void add_peer_wall(cpSpace *space, cpVect from, cpVect to, double thickness) {
    cpShape *shape = cpSegmentShapeNew(cpSpaceGetStaticBody(space), from, to, thickness);
    cpShapeSetElasticity(cpSpaceAddShape(space, shape), 1);
    cpShapeSetFriction(shape, 1);
}

/// Thick walls outside the table, since Chipmunk2D would lose discs through thin ones.
static void add_peer_border(cpSpace *space, double width, double height) {
    const cpVect corners[] = {{-1, -1}, {width + 1, -1}, {width + 1, height + 1}, {-1, height + 1}};
    for (int i = 0; i < 4; i++) add_peer_wall(space, corners[i], corners[(i + 1) % 4], 1);
}

static cpBody *add_peer_disc(cpSpace *space, cpBody *body, carom_vec2 position, double radius,
                             double elasticity, double friction) {
    cpBodySetPosition(cpSpaceAddBody(space, body), to_peer(position));
    cpShape *shape = cpSpaceAddShape(space, cpCircleShapeNew(body, radius, cpvzero));
    cpShapeSetElasticity(shape, elasticity);
    cpShapeSetFriction(shape, friction);
    return body;
}

static void limit_puck_speed(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt) {
    cpBodyUpdateVelocity(body, gravity, damping, dt);
    cpBodySetVelocity(body, cpvclamp(cpBodyGetVelocity(body), 2000));
}

/// In a world of chains, each ball hangs by the joint with its own index.
static void add_peer_link(cpSpace *space, const carom_world *world, size_t index, cpBody *body,
                          cpBody *last) {
    carom_joint_def def = {.size = sizeof def};
    carom_world_joint_at(world, index, &def);
    cpBody *above = def.to == CAROM_FIXED ? cpSpaceGetStaticBody(space) : last;
    cpSpaceAddConstraint(space, cpPinJointNew(body, above, cpvzero, to_peer(def.to_point)));
}

static void note_peer_stretch(cpConstraint *link, void *worst) {
    const cpVect from = cpBodyGetPosition(cpConstraintGetBodyA(link));
    const cpVect to = cpBodyLocalToWorld(cpConstraintGetBodyB(link), cpPinJointGetAnchorB(link));
    *(double *)worst = fmax(*(double *)worst, fabs(cpvdist(from, to) / LINK_LENGTH - 1));
}

static peer build_peer(const row *r, const carom_world *world) {
    peer p = {.space = cpSpaceNew()};
    cpSpaceSetIterations(p.space, r->kind == PILE ? 30 : r->kind == CHAINS ? 10 : 1);
    cpSpaceSetGravity(p.space, to_peer(carom_world_gravity(world)));
    if (r->kind == RINK) {
        // The puck moves up to 33 a tick, so these walls are thick too. With three discs, the
        // default tree beats a hash.
        for (int i = 0; i < RINK_WALLS; i++) {
            const cpVect from = to_peer(RINK_CORNERS[i]),
                         to = to_peer(RINK_CORNERS[(i + 1) % RINK_WALLS]);
            const cpVect out = cpvmult(cpvrperp(cpvnormalize(cpvsub(to, from))), 40);
            add_peer_wall(p.space, cpvadd(from, out), cpvadd(to, out), 40);
        }
    } else {
        cpSpaceUseSpatialHash(p.space, 5 * DISC_RADIUS, 4 * r->discs);
        cpSpaceSetCollisionSlop(p.space, 0.02 * DISC_RADIUS);
        const double side = gas_side(r->discs);
        if (r->kind != CHAINS)
            add_peer_border(p.space, r->kind == GAS ? side : 25, r->kind == GAS ? side : 50);
    }
    cpBody *last = NULL;
    for (size_t i = 0; i < carom_world_ball_count(world); i++) {
        const carom_ball ball = carom_world_ball_at(world, i);
        const double moment = r->friction > 0 ? 0.5 * ball.radius * ball.radius : INFINITY;
        cpBody *body = add_peer_disc(p.space, cpBodyNew(1, moment), ball.position, ball.radius,
                                     r->kind == PILE ? sqrt(0.3) : 1, r->friction);
        cpBodySetVelocity(body, to_peer(ball.velocity));
        if (r->kind == RINK) cpBodySetVelocityUpdateFunc(body, limit_puck_speed);
        if (r->kind == CHAINS) add_peer_link(p.space, world, i, body, last);
        last = body;
    }
    for (size_t i = 0; i < carom_world_bat_count(world); i++) {
        const carom_bat bat = carom_world_bat_at(world, i);
        p.bats[i] = add_peer_disc(p.space, cpBodyNewKinematic(), bat.position, bat.radius, 1, 0);
    }
    return p;
}

static void step_peer(peer *p, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        p->tick += 1;
        for (int bat = 0; bat < RINK_BATS && p->bats[bat]; bat++) {
            const cpVect way =
                cpvsub(to_peer(rink_target(bat, p->tick)), cpBodyGetPosition(p->bats[bat]));
            cpBodySetVelocity(p->bats[bat], cpvmult(way, 1 / TICK));
        }
        cpSpaceStep(p->space, TICK);
    }
}

// ---- Measuring ----------------------------------------------------------------------------------

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values) {
    qsort(values, ROUNDS, sizeof *values, compare_doubles);
    return values[ROUNDS / 2];
}

/// A server's worlds share one scratch, so this is what each further one costs.
static double bytes_of_a_rink(carom_scratch *scratch) {
    enum { WORLDS = 1000 };
    static carom_world *worlds[WORLDS];
    const double before = heap_bytes();
    for (int i = 0; i < WORLDS; i++) {
        worlds[i] = rink_world();
        step_world(worlds[i], scratch, 100);
    }
    const double bytes = heap_bytes() - before;
    for (int i = 0; i < WORLDS; i++) carom_world_destroy(worlds[i]);
    return bytes / WORLDS;
}

/// Chipmunk2D has no cloth, so this row has no peer. Its time is that of a whole shot.
static void measure_break(const row *r) {
    enum { BREAKS = 20 };
    carom_scratch *scratch = carom_scratch_create();
    double own[ROUNDS];
    int ticks = 0;
    for (int round = 0; round < ROUNDS; round++) {
        dice d = {1};
        own[round] = ticks = 0;
        for (int i = 0; i < BREAKS; i++) {
            carom_world *world = break_world(&d);
            const double start = seconds_now();
            for (; !world->asleep; ticks++) MUST(carom_world_step(world, scratch, false, NULL));
            own[round] += 1e6 * (seconds_now() - start);
            carom_world_destroy(world);
        }
    }
    printf("%-14s %12.3f   (%.0f for the %d steps of a shot)\n", r->name, median(own) / ticks,
           median(own) / BREAKS, ticks / BREAKS);
    carom_scratch_destroy(scratch);
}

// Chipmunk2D's space is left to the end of the process, since freeing it would show nothing.
static void measure(const row *r) {
    if (r->kind == BREAK) {
        measure_break(r);
        return;
    }
    const double empty = heap_bytes();
    carom_world *world = build_world(r);
    const double built = heap_bytes();
    peer p = build_peer(r, world);
    step_peer(&p, r->warm_ticks);
    const double peer_bytes = heap_bytes() - built;
    carom_scratch *scratch = carom_scratch_create();
    step_world(world, scratch, r->warm_ticks);
    const double own_bytes = heap_bytes() - empty - peer_bytes;

    double own[ROUNDS], theirs[ROUNDS], own_stretch = 0, peer_stretch = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const double start = seconds_now();
        step_world(world, scratch, r->round_ticks);
        const double middle = seconds_now();
        step_peer(&p, r->round_ticks);
        own[round] = 1e6 * (middle - start) / r->round_ticks;
        theirs[round] = 1e6 * (seconds_now() - middle) / r->round_ticks;
        own_stretch = fmax(own_stretch, worst_stretch(world));
        cpSpaceEachConstraint(p.space, note_peer_stretch, &peer_stretch);
    }
    printf("%-14s %12.3f %12.3f %9.1fx %10.0f %10.0f\n", r->name, median(own), median(theirs),
           median(theirs) / median(own),
           r->kind == RINK ? bytes_of_a_rink(scratch) : own_bytes / r->discs,
           peer_bytes / r->discs);
    if (r->kind == CHAINS)
        printf("%-14s %12.1e %12.1e\n", "  worst stretch", own_stretch, peer_stretch);
    carom_scratch_destroy(scratch);
    fflush(stdout);
    carom_world_destroy(world);
}

static const row *find_row(const char *name) {
    for (size_t i = 0; i < sizeof ROWS / sizeof *ROWS; i++) {
        if (strcmp(ROWS[i].name, name) == 0) return &ROWS[i];
    }
    return NULL;
}

int main(int argc, char **argv) {
    const size_t row_count = sizeof ROWS / sizeof *ROWS;
    for (int i = 1; i < argc; i++) {
        if (find_row(argv[i])) continue;
        fprintf(stderr, "There is no row '%s'. The rows are:", argv[i]);
        for (size_t j = 0; j < row_count; j++) fprintf(stderr, " %s", ROWS[j].name);
        fprintf(stderr, "\n");
        return 2;
    }
    printf("%-14s %25s %10s %21s\n", "", "microseconds a step", "", "bytes a ball");
    printf("%-14s %12s %12s %10s %10s %10s\n", "row", "Carom", "Chipmunk2D", "ratio", "Carom",
           "Chipmunk2D");
    for (int i = 1; i < argc; i++) measure(find_row(argv[i]));
    for (size_t i = 0; argc == 1 && i < row_count; i++) measure(&ROWS[i]);
    return 0;
}
