// Each ball has one path, which is carried forward here just as readers carry it. When it strays
// from the truth it is replaced, and the new one is owed to the readers until the stream's next
// state. A complete state may replace paths at any time, since the debt outlasts it: after the next
// state, old readers and new know the same.
#include "protocol/wire/changes.h"

#include <stdlib.h>

#include "core/world/properties.h"

enum { FLAG_COLLIDING = 1, FLAG_HANDLED = 2, FLAG_HELD = 4, FLAG_TURNS = 8, FLAG_ROLLS = 16 };

// In quanta. Half a quantum is promised; the rest allows for the rounding of a reader's arithmetic.
#define TOLERANCE 0.49

// Paths are finer than the quantum, or their own rounding would end them at once. With these many
// more places, the rounding takes seconds to grow to the tolerance.
enum { MOTION_EXTRA_PLACES = 1, ACCELERATION_EXTRA_PLACES = 2 };

// A rounded state gives radians to four places.
#define ANGLE_TOLERANCE (TOLERANCE * 1e-4)
enum { ANGLE_PLACES = 6 };

typedef struct path {
    carom_id id;
    uint8_t flags;
    bool on_table;
    bool owed; ///< The next state must give this path, or say that the ball is gone.
    uint64_t began;
    carom_vec2 position, velocity, acceleration; ///< As a reader gets them.
    carom_vec2 seen_position, seen_velocity;     ///< The truth, at the last look.
    carom_rotation rotation;                     ///< As a reader gets it.
} path;

typedef struct seen_ball {
    carom_ball body;
    carom_rotation rotation;
    uint8_t flags;
} seen_ball;

changes changes_create(const carom_world_def *world) {
    const int places = decimal_quantum_places(fmax(world->size.x, world->size.y));
    return (changes){
        .tick_rate = world->tick_rate,
        .tolerance = TOLERANCE / decimal_grid_of(places).scale,
        .motion = decimal_grid_of(places + MOTION_EXTRA_PLACES),
        .acceleration = decimal_grid_of(places + ACCELERATION_EXTRA_PLACES),
        .angle = decimal_grid_of(ANGLE_PLACES),
    };
}

void changes_release(changes *known) {
    free(known->paths.items);
}

// ---- Following the world ------------------------------------------------------------------------

static bool within(carom_vec2 a, carom_vec2 b, double tolerance) {
    return fabs(a.x - b.x) <= tolerance && fabs(a.y - b.y) <= tolerance;
}

static carom_vec2 round_vec(decimal_grid grid, carom_vec2 v) {
    return carom_vec(decimal_round(grid, v.x), decimal_round(grid, v.y));
}

static carom_rotation round_rotation(const changes *known, carom_rotation r) {
    return (carom_rotation){decimal_round(known->angle, r.spin),
                            decimal_round(known->angle, r.angle), round_vec(known->motion, r.roll)};
}

static seen_ball see(const carom_world *world, size_t index, bool may_turn) {
    const carom_ball body = carom_world_ball_at(world, index);
    seen_ball seen = {body, .flags = (body.colliding ? FLAG_COLLIDING : 0) |
                                     (body.handled ? FLAG_HANDLED : 0) |
                                     (body.presence == CAROM_HELD ? FLAG_HELD : 0)};
    const ball_turning turning = may_turn ? carom_world_turning_at(world, index) : TURNS_NEVER;
    if (turning == TURNS_NEVER) return seen;
    seen.rotation = carom_world_rotation_at(world, index);
    if (turning == TURNS_FLAT) seen.rotation.roll = carom_vec(0, 0);
    seen.flags |= FLAG_TURNS | (turning == TURNS_AS_SPHERE ? FLAG_ROLLS : 0);
    return seen;
}

static bool rotation_holds(const changes *known, carom_rotation old, carom_rotation now, double t) {
    return fabs(old.spin - now.spin) <= ANGLE_TOLERANCE &&
           fabs(old.angle + old.spin * t - now.angle) <= ANGLE_TOLERANCE &&
           within(old.roll, now.roll, known->tolerance);
}

static bool still_holds(const changes *known, const path *old, const seen_ball *seen,
                        uint64_t tick) {
    if (!old->on_table || old->flags != seen->flags || tick < old->began) return false;
    const carom_ball *ball = &seen->body;
    const double t = (double)(tick - old->began) / known->tick_rate;
    if (seen->flags & FLAG_TURNS && !rotation_holds(known, old->rotation, seen->rotation, t)) {
        return false;
    }
    const carom_vec2 gained = carom_scale(old->acceleration, t);
    const carom_vec2 mean_velocity = carom_add(old->velocity, carom_scale(gained, 0.5));
    const carom_vec2 position = carom_add(old->position, carom_scale(mean_velocity, t));
    return within(position, ball->position, known->tolerance) &&
           within(carom_add(old->velocity, gained), ball->velocity, known->tolerance);
}

/// Under a steady acceleration a ball covers its mean velocity times the time. If it did since the
/// last look, that acceleration is the best guess, whatever its cause: gravity, a force, or a floor
/// that bears the ball. If not, there was an impact, and the forces are likely to be as before.
static carom_vec2 guess_acceleration(const changes *known, const path *old, const carom_ball *ball,
                                     const carom_world *world) {
    if (ball->presence == CAROM_HELD || ball->inverse_mass == 0) return carom_vec(0, 0);
    if (!old->on_table || (old->flags & FLAG_HELD)) return carom_world_gravity(world);
    const uint64_t tick = carom_world_tick(world);
    if (tick <= known->tick) return old->acceleration;

    const double t = (double)(tick - known->tick) / known->tick_rate;
    const carom_vec2 covered = carom_scale(carom_add(old->seen_velocity, ball->velocity), t / 2);
    if (!within(carom_add(old->seen_position, covered), ball->position, known->tolerance)) {
        return old->acceleration;
    }
    return carom_scale(carom_sub(ball->velocity, old->seen_velocity), 1 / t);
}

static void lose(path *entry) {
    entry->owed |= entry->on_table;
    entry->on_table = false;
}

static void follow(const changes *known, path *entry, const seen_ball *seen,
                   const carom_world *world, uint64_t tick) {
    const carom_ball *ball = &seen->body;
    if (ball->presence == CAROM_OUT) {
        lose(entry);
        return;
    }
    if (!still_holds(known, entry, seen, tick)) {
        const carom_vec2 acceleration = guess_acceleration(known, entry, ball, world);
        entry->acceleration = round_vec(known->acceleration, acceleration);
        entry->position = round_vec(known->motion, ball->position);
        entry->velocity = round_vec(known->motion, ball->velocity);
        entry->flags = seen->flags;
        entry->rotation = (carom_rotation){0};
        if (seen->flags & FLAG_TURNS) entry->rotation = round_rotation(known, seen->rotation);
        entry->began = tick;
        entry->on_table = entry->owed = true;
    }
    entry->seen_position = ball->position;
    entry->seen_velocity = ball->velocity;
}

static bool insert(changes *known, size_t index, carom_id id) {
    if (!ARRAY_MAKE_ROOM(known->paths)) return false;
    path *entry = &known->paths.items[index];
    memmove(entry + 1, entry, (known->paths.count++ - index) * sizeof *entry);
    *entry = (path){.id = id};
    return true;
}

/// Merges the world's balls into the paths. Both are in id order. Returns false if out of memory.
static bool look(changes *known, const carom_world *world) {
    const uint64_t tick = carom_world_tick(world);
    const size_t ball_count = carom_world_ball_count(world);
    const bool may_turn = carom_world_may_turn(world);
    size_t next = 0;
    for (size_t i = 0; i < ball_count; i++) {
        const seen_ball seen = see(world, i, may_turn);
        const carom_ball ball = seen.body;
        while (next < known->paths.count && known->paths.items[next].id < ball.id)
            lose(&known->paths.items[next++]);
        if (next == known->paths.count || known->paths.items[next].id != ball.id) {
            if (ball.presence == CAROM_OUT) continue;
            if (!insert(known, next, ball.id)) return false;
        }
        follow(known, &known->paths.items[next++], &seen, world, tick);
    }
    while (next < known->paths.count) lose(&known->paths.items[next++]);
    known->tick = tick;
    return true;
}

/// Cancels every debt, and forgets the balls that are gone.
static void settle(changes *known) {
    uint32_t kept = 0;
    for (size_t i = 0; i < known->paths.count; i++) {
        known->paths.items[i].owed = false;
        if (!known->paths.items[i].on_table) continue;
        if (kept != i) known->paths.items[kept] = known->paths.items[i];
        kept++;
    }
    known->paths.count = kept;
}

// ---- Writing ------------------------------------------------------------------------------------

static void write_path(const changes *known, const path *entry, buffer *out) {
    const double age = (double)(known->tick - entry->began);
    const carom_rotation *r = &entry->rotation;
    const double numbers[] = {
        entry->position.x,
        entry->position.y,
        entry->velocity.x,
        entry->velocity.y,
        entry->flags,
        entry->acceleration.x,
        entry->acceleration.y,
        age,
        r->spin,
        r->angle,
        r->roll.x,
        r->roll.y,
    };
    enum { FLAGS_AT = 4, AGE_AT = 7, ROLL_AT = 10 };
    size_t count = entry->flags & FLAG_TURNS ? sizeof numbers / sizeof *numbers : AGE_AT + 1;
    while (count > FLAGS_AT && numbers[count - 1] == 0) count--;

    decimal_put_comma(out);
    decimal_put_text(out, "[");
    decimal_put_integer(out, entry->id);
    for (size_t i = 0; i < count; i++) {
        decimal_put_text(out, ",");
        if (i == FLAGS_AT || i == AGE_AT) {
            decimal_put_integer(out, (int64_t)numbers[i]);
        } else if (i < FLAGS_AT || i >= ROLL_AT) {
            decimal_put(out, known->motion, numbers[i]);
        } else {
            decimal_put(out, i < AGE_AT ? known->acceleration : known->angle, numbers[i]);
        }
    }
    decimal_put_text(out, "]");
}

static void write_paths(const changes *known, bool all, buffer *out) {
    decimal_put_text(out, ",\"paths\":[");
    for (size_t i = 0; i < known->paths.count; i++) {
        const path *entry = &known->paths.items[i];
        if (entry->on_table && (all || entry->owed)) write_path(known, entry, out);
    }
    decimal_put_text(out, "]");
}

static void write_gone(const changes *known, buffer *out) {
    bool any = false;
    for (size_t i = 0; i < known->paths.count; i++) {
        if (known->paths.items[i].on_table) continue;
        decimal_put_text(out, any ? "," : ",\"gone\":[");
        decimal_put_integer(out, known->paths.items[i].id);
        any = true;
    }
    if (any) decimal_put_text(out, "]");
}

void changes_write_complete(changes *known, const carom_world *world, buffer *out) {
    if (!look(known, world)) {
        out->failed = true;
        return;
    }
    decimal_put_text(out, ",\"complete\":true");
    write_paths(known, true, out);
    // The first state has no earlier readers to owe anything to.
    if (!known->started) settle(known);
    known->started = true;
}

void changes_write_next(changes *known, const carom_world *world, buffer *out) {
    if (!known->started) {
        changes_write_complete(known, world, out);
    } else if (look(known, world)) {
        write_paths(known, false, out);
        write_gone(known, out);
        if (!out->failed) settle(known);
    } else {
        out->failed = true;
    }
}
