// Snapshots, and the hash, which covers the same fields. docs/snapshots.md gives the layout.
#include <string.h>

#include "core/world/world.h"

enum {
    MAGIC = 0x574d5243, // "CRMW"
    FORMAT = 1,
    CHECKSUM_SIZE = 8,
    WARM_START_SIZE = 17,
    BALL_MEMORY_SIZE = 3,
};

/// The bits of a ball's state byte, above the two that hold its presence.
enum { STORED_COLLIDING = 1 << 2, STORED_HANDLED = 1 << 3, STORED_PROPERTIES = 1 << 4 };

enum { REMEMBERED_FLAGS = BALL_JAMMED | BALL_PLACED, PROPERTY_WORDS = 8 };

static uint64_t bits_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static const uint64_t FNV_START = 0xcbf29ce484222325;

static uint64_t fnv_add(uint64_t hash, uint8_t byte) {
    return (hash ^ byte) * 0x100000001b3;
}

static uint64_t checksum_of(const uint8_t *bytes, size_t size) {
    uint64_t hash = FNV_START;
    for (size_t i = 0; i < size; i++) hash = fnv_add(hash, bytes[i]);
    return hash;
}

// ---- Writing ------------------------------------------------------------------------------------

/// Stores what fits, and counts and hashes everything.
typedef struct writer {
    uint8_t *bytes;
    size_t size, capacity;
    uint64_t hash;
} writer;

static void put(writer *out, uint64_t value, size_t width) {
    out->hash = (out->hash ^ value) * 0x9e3779b97f4a7c15;
    out->hash ^= out->hash >> 29;
    if (out->size + width <= out->capacity) {
        for (size_t i = 0; i < width; i++) out->bytes[out->size + i] = (uint8_t)(value >> (8 * i));
    }
    out->size += width;
}

static void put_vec(writer *out, carom_vec2 v) {
    put(out, bits_of(v.x), 8);
    put(out, bits_of(v.y), 8);
}

static void list_properties(const ball *b, const ball_properties *t,
                            uint64_t words[PROPERTY_WORDS]) {
    const double numbers[] = {b->radius,  t->mass,        t->force.x,  t->force.y,
                              t->damping, b->restitution, t->max_speed};
    memcpy(words, numbers, sizeof numbers);
    words[PROPERTY_WORDS - 1] = t->layers.group | (uint64_t)t->layers.mask << 32;
}

static void put_balls(writer *out, const carom_world *world) {
    uint64_t previous[PROPERTY_WORDS] = {0}, properties[PROPERTY_WORDS];
    for (uint32_t i = 0; i < world->balls.count; i++) {
        const ball *b = &world->balls.items[i];
        list_properties(b, &world->properties.items[i], properties);
        const bool differs = memcmp(properties, previous, sizeof properties) != 0;
        put(out, (uint32_t)b->id, 4);
        put(out,
            b->presence | (b->flags & BALL_COLLIDING ? STORED_COLLIDING : 0) |
                (b->flags & BALL_HANDLED ? STORED_HANDLED : 0) | (differs ? STORED_PROPERTIES : 0),
            1);
        put_vec(out, b->position);
        put_vec(out, b->velocity);
        if (!differs) continue;
        for (int word = 0; word < PROPERTY_WORDS; word++) put(out, properties[word], 8);
        memcpy(previous, properties, sizeof properties);
    }
}

static void put_bats_and_walls(writer *out, const carom_world *world) {
    for (uint32_t i = 0; i < world->bats.count; i++) {
        const bat *b = &world->bats.items[i];
        put(out, b->present, 1);
        put(out, bits_of(b->radius), 8);
        put_vec(out, b->position);
        put_vec(out, b->velocity);
        put_vec(out, b->target);
    }
    for (uint32_t first = 0; first < world->walls.count; first += 8) {
        uint64_t bits = 0;
        for (uint32_t i = first; i < first + 8 && i < world->walls.count; i++) {
            bits |= (uint64_t)world->walls.items[i].enabled << (i - first);
        }
        put(out, bits, 1);
    }
}

static void put_solver_memory(writer *out, const carom_world *world) {
    put(out, CAROM_PHYSICS_REVISION, 4);
    put(out, world->unsettled, 1);
    for (uint32_t i = 0; i < world->balls.count; i++) {
        const ball *b = &world->balls.items[i];
        put(out, (b->flags & REMEMBERED_FLAGS) | b->touch_ticks << 8 | b->calm_ticks << 16,
            BALL_MEMORY_SIZE);
        if (b->touch_ticks) put(out, world->properties.items[i].touched_by, 4);
    }
    for (uint32_t i = 0; i < world->bats.count; i++) put(out, world->bats.items[i].was_present, 1);
    for (uint32_t i = 0; i < world->warm_starts.count; i++) {
        const warm_start *each = &world->warm_starts.items[i];
        put(out, each->ball, 4);
        put(out, (uint32_t)each->other, 4);
        put(out, each->kind, 1);
        put(out, bits_of(each->impulse), 8);
    }
}

static void put_world(writer *out, const carom_world *world) {
    put(out, MAGIC, 4);
    put(out, FORMAT, 1);
    put(out, world->tick, 8);
    put_vec(out, world->def.gravity);
    put(out, (uint32_t)world->next_ball, 4);
    put(out, world->balls.count, 4);
    put(out, world->bats.count, 4);
    put(out, world->walls.count, 4);
    put_balls(out, world);
    put_bats_and_walls(out, world);
    put_solver_memory(out, world);
}

size_t carom_world_snapshot(const carom_world *world, void *bytes, size_t capacity) {
    writer out = {.bytes = bytes, .capacity = capacity};
    put_world(&out, world);
    const bool fits = out.size + CHECKSUM_SIZE <= capacity;
    put(&out, fits ? checksum_of(bytes, out.size) : 0, CHECKSUM_SIZE);
    return out.size;
}

uint64_t carom_world_hash(const carom_world *world) {
    writer out = {.hash = FNV_START};
    put_world(&out, world);
    put(&out, out.size, 8);
    return out.hash;
}

// ---- Reading ------------------------------------------------------------------------------------

/// A snapshot is read twice: once to check all of it, and then to apply it.
typedef struct reader {
    const uint8_t *bytes;
    size_t left;
    bool bad, apply;
    carom_world *world;
    uint32_t ball_count, warm_start_count;
} reader;

static void require(reader *in, bool condition) {
    in->bad = in->bad || !condition;
}

static uint64_t take(reader *in, size_t width) {
    require(in, in->left >= width);
    if (in->bad) return 0;
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++) value |= (uint64_t)in->bytes[i] << (8 * i);
    in->bytes += width;
    in->left -= width;
    return value;
}

static bool take_bool(reader *in) {
    const uint64_t value = take(in, 1);
    require(in, value <= 1);
    return value;
}

static double take_double(reader *in) {
    const uint64_t bits = take(in, 8);
    double value = 0.0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static carom_vec2 take_vec(reader *in) {
    const double x = take_double(in);
    const carom_vec2 v = carom_vec(x, take_double(in));
    require(in, vec_in_range(v));
    return v;
}

static void take_properties(reader *in, carom_ball_def *def) {
    def->radius = take_double(in);
    def->mass = take_double(in);
    def->force = take_vec(in);
    def->damping = take_double(in);
    def->restitution = take_double(in);
    def->max_speed = take_double(in);
    def->layers.group = (uint32_t)take(in, 4);
    def->layers.mask = (uint32_t)take(in, 4);
}

static void take_balls(reader *in, uint64_t next_id) {
    carom_ball_def def = {.radius = 0.0};
    uint64_t lowest_id = 0;
    for (uint32_t i = 0; i < in->ball_count && !in->bad; i++) {
        const uint64_t id = take(in, 4), state = take(in, 1);
        def.position = take_vec(in);
        def.velocity = take_vec(in);
        if (state & STORED_PROPERTIES) take_properties(in, &def);
        require(in, id >= lowest_id && id < next_id && (state & 3) <= CAROM_OUT && state >> 5 == 0);
        require(in, carom_ball_check(in->world, &def) == CAROM_OK);
        lowest_id = id + 1;
        if (!in->apply) continue;
        carom_ball_init(in->world, i, (carom_id)id, &def);
        ball *b = &in->world->balls.items[i];
        b->presence = state & 3;
        if (state & STORED_COLLIDING) b->flags |= BALL_COLLIDING;
        if (state & STORED_HANDLED) b->flags |= BALL_HANDLED;
    }
}

static void take_bats_and_walls(reader *in) {
    carom_world *world = in->world;
    for (uint32_t i = 0; i < world->bats.count; i++) {
        bat b = world->bats.items[i];
        b.present = take_bool(in);
        b.was_present = false;
        require(in, take_double(in) == b.radius);
        b.position = take_vec(in);
        b.velocity = take_vec(in);
        b.target = take_vec(in);
        require(in, vec_equal(box_nearest(b.range, b.target), b.target));
        if (in->apply) world->bats.items[i] = b;
    }
    uint64_t bits = 0;
    for (uint32_t i = 0; i < world->walls.count; i++, bits >>= 1) {
        if (i % 8 == 0) bits = take(in, 1);
        if (in->apply) world->walls.items[i].enabled = bits & 1;
    }
}

static bool names_something(const reader *in, const warm_start *each) {
    switch (each->kind) {
    case CAROM_BALL:
        return (uint32_t)each->other > each->ball && (uint32_t)each->other < in->ball_count;
    case CAROM_BAT:
        return (uint32_t)each->other < in->world->bats.count;
    case CAROM_WALL:
        return each->other >= CAROM_BORDER_LEFT && each->other < (int32_t)in->world->walls.count;
    }
    return false;
}

static void take_warm_starts(reader *in) {
    require(in, in->left % WARM_START_SIZE == 0 && in->left / WARM_START_SIZE <= UINT32_MAX);
    in->warm_start_count = (uint32_t)(in->left / WARM_START_SIZE);
    uint32_t lowest_ball = 0;
    for (uint32_t i = 0; i < in->warm_start_count && !in->bad; i++) {
        warm_start each;
        each.ball = (uint32_t)take(in, 4);
        each.other = (int32_t)take(in, 4);
        each.kind = (carom_kind)take(in, 1);
        each.impulse = take_double(in);
        require(in, each.ball >= lowest_ball && each.ball < in->ball_count);
        require(in, names_something(in, &each) && each.impulse > 0.0);
        require(in, each.impulse <= IMPULSE_MAX);
        lowest_ball = each.ball;
        if (in->apply) in->world->warm_starts.items[i] = each;
    }
}

static void take_solver_memory(reader *in) {
    carom_world *world = in->world;
    const bool unsettled = take_bool(in);
    if (in->apply) world->unsettled = unsettled;
    for (uint32_t i = 0; i < in->ball_count && !in->bad; i++) {
        const uint64_t flags = take(in, 1), touch_ticks = take(in, 1), calm_ticks = take(in, 1);
        const uint64_t touched_by = touch_ticks ? take(in, 4) : 0;
        require(in, (flags & ~(uint64_t)REMEMBERED_FLAGS) == 0);
        if (!in->apply) continue;
        ball *b = &world->balls.items[i];
        b->flags = (uint8_t)((b->flags & ~REMEMBERED_FLAGS) | flags);
        b->touch_ticks = (uint8_t)touch_ticks;
        b->calm_ticks = (uint8_t)calm_ticks;
        world->properties.items[i].touched_by = (uint32_t)touched_by;
    }
    for (uint32_t i = 0; i < world->bats.count; i++) {
        const bool was_present = take_bool(in);
        if (in->apply) world->bats.items[i].was_present = was_present;
    }
    take_warm_starts(in);
}

static void take_world(reader *in) {
    carom_world *world = in->world;
    require(in, take(in, 4) == MAGIC);
    require(in, take(in, 1) == FORMAT);
    const uint64_t tick = take(in, 8);
    const carom_vec2 gravity = take_vec(in);
    const uint64_t next_ball = take(in, 4);
    in->ball_count = (uint32_t)take(in, 4);
    require(in, next_ball <= INT32_MAX && (vec_is_zero(gravity) || !is_discrete(world)));
    require(in, take(in, 4) == world->bats.count);
    require(in, take(in, 4) == world->walls.count);
    if (in->apply) {
        world->tick = tick;
        world->def.gravity = gravity;
        world->next_ball = (carom_id)next_ball;
        world->balls.count = world->properties.count = in->ball_count;
        world_disturb(world);
    }
    take_balls(in, next_ball);
    take_bats_and_walls(in);
    if (take(in, 4) == CAROM_PHYSICS_REVISION) take_solver_memory(in);
    if (in->apply) world->warm_starts.count = in->warm_start_count;
}

carom_status carom_world_restore(carom_world *world, const void *bytes, size_t size) {
    if (size < CHECKSUM_SIZE) return CAROM_BAD_SNAPSHOT;
    const reader start = {.bytes = bytes, .left = size - CHECKSUM_SIZE, .world = world};
    reader tail = {.bytes = start.bytes + start.left, .left = CHECKSUM_SIZE};
    if (take(&tail, CHECKSUM_SIZE) != checksum_of(bytes, start.left)) return CAROM_BAD_SNAPSHOT;

    reader in = start;
    take_world(&in);
    if (in.bad) return CAROM_BAD_SNAPSHOT;
    if (!ARRAY_RESERVE(world->balls, in.ball_count) ||
        !ARRAY_RESERVE(world->properties, in.ball_count) ||
        !ARRAY_RESERVE(world->warm_starts, in.warm_start_count)) {
        return CAROM_NO_MEMORY;
    }
    in = start;
    in.apply = true;
    take_world(&in);
    return CAROM_OK;
}
