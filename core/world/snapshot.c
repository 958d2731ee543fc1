// Snapshots, and the hash, which covers the same fields. docs/snapshots.md gives the layout.
#include "core/base/codec.h"
#include "core/world/zones.h"

enum {
    MAGIC = 0x574d5243, // "CRMW"
    CHECKSUM_SIZE = 8,
    WARM_START_SIZE = 17,
    GRIP_SIZE = 16,
    REMEMBERED_FLAGS = BALL_JAMMED | BALL_PLACED,
    TOUCH_FLAGS = BALL_COLLIDING | BALL_HANDLED,
};

/// The layouts of the solver's memory. The second adds friction to each warm start.
enum { MEMORY_SMOOTH = 1, MEMORY_ROUGH = 2 };

/// A ball's state byte has its presence, then its TOUCH_FLAGS, then this.
enum { STORED_PRESENCE = 3, STORED_TOUCH_SHIFT = 2, STORED_PROPERTIES = 1 << 4 };

static const uint64_t FNV_START = 0xcbf29ce484222325;

static uint64_t checksum_of(const uint8_t *bytes, size_t size) {
    uint64_t hash = FNV_START;
    for (size_t i = 0; i < size; i++) hash = (hash ^ bytes[i]) * 0x100000001b3;
    return hash;
}

/// One walk over the layout. A snapshot is read twice: once to check all of it, then to apply it.
typedef struct walk {
    const carom_world *world;
    carom_world *target; ///< The same world, in the walk that applies; otherwise NULL.
    uint32_t ball_count, joint_count, warm_start_count;
    uint32_t sighting_count;
    bool has_sections, has_sightings, has_grips;
} walk;

static bool pass_bool(codec *c, bool value) {
    const uint64_t byte = pass_fixed(c, value, 1);
    codec_require(c, byte <= 1);
    return byte;
}

static carom_vec2 pass_point(codec *c, carom_vec2 v) {
    v = pass_vec(c, v);
    if (codec_reads(c)) codec_require(c, vec_in_range(v));
    return v;
}

static double pass_number(codec *c, double value) {
    value = pass_double(c, value);
    if (codec_reads(c)) codec_require(c, in_range(value));
    return value;
}

// ---- Bodies -------------------------------------------------------------------------------------

/// Brings `def` from the ball before to this one, and returns the state byte.
static uint64_t describe_ball(const carom_world *world, uint32_t index, carom_ball_def *def) {
    enum { FIRST = offsetof(carom_ball_def, radius) };
    const ball *b = &world->balls.items[index];
    carom_ball_def own = {b->position, b->velocity};
    COPY_FIRST_BALL_PROPERTIES(own, world->properties.items[index]);
    const bool differs = memcmp((char *)&own + FIRST, (char *)def + FIRST, sizeof own - FIRST) != 0;
    *def = own;
    return b->presence | (b->flags & TOUCH_FLAGS) << STORED_TOUCH_SHIFT |
           (differs ? STORED_PROPERTIES : 0);
}

static void restore_ball(codec *c, const walk *w, uint32_t index, carom_id id, uint64_t state,
                         const carom_ball_def *stored) {
    const ball_definition def = carom_ball_import(stored);
    codec_require(c, (state & STORED_PRESENCE) <= CAROM_OUT && state < 2 * STORED_PROPERTIES);
    if (!w->target) {
        if (index > 0 && !(state & STORED_PROPERTIES)) return;
        codec_require(c, carom_body_check(CAROM_BALL, &def, w->world->def.solver) == CAROM_OK);
        return;
    }
    carom_ball_init(w->target, index, id, &def);
    w->target->balls.items[index].presence = state & STORED_PRESENCE;
    w->target->balls.items[index].flags |= state >> STORED_TOUCH_SHIFT & TOUCH_FLAGS;
}

static void pass_balls(codec *c, const walk *w, uint32_t next_id) {
    const bool reads = codec_reads(c);
    carom_ball_def def = {.radius = 0.0};
    for (uint32_t i = 0, lowest_id = 0; i < w->ball_count && codec_is_sound(c); i++) {
        const uint32_t id = pass_u32(c, reads ? 0 : (uint32_t)w->world->balls.items[i].id);
        const uint64_t state = pass_fixed(c, reads ? 0 : describe_ball(w->world, i, &def), 1);
        def.position = pass_point(c, def.position);
        def.velocity = pass_point(c, def.velocity);
        if (state & STORED_PROPERTIES) {
            pass_ball_numbers(c, &def);
            const uint64_t bits =
                pass_fixed(c, def.layers.group | (uint64_t)def.layers.mask << 32, 8);
            def.layers = (carom_layers){(uint32_t)bits, (uint32_t)(bits >> 32)};
        }
        if (!reads) continue;
        codec_require(c, id >= lowest_id && id < next_id);
        lowest_id = id + 1;
        restore_ball(c, w, i, (carom_id)id, state, &def);
    }
}

static void pass_bats(codec *c, const walk *w) {
    for (uint32_t i = 0; i < w->world->bats.count; i++) {
        const bat *b = &w->world->bats.items[i];
        const bool present = pass_bool(c, b->present);
        codec_require(c, pass_double(c, b->added.radius) == b->added.radius);
        const carom_vec2 position = pass_point(c, b->position);
        const carom_vec2 velocity = pass_point(c, b->velocity);
        const carom_vec2 target = pass_point(c, b->target);
        if (!codec_reads(c)) continue;
        bat read = {position, velocity, target, .added = b->added, .present = present};
        carom_bat_configure(w->world, &read, &read.added);
        // A section may yet change the range.
        codec_require(c, w->has_sections || vec_equal(read.target, target));
        read.target = target;
        if (w->target) w->target->bats.items[i] = read;
    }
}

static void pass_walls(codec *c, const walk *w) {
    const uint32_t count = w->world->walls.count;
    for (uint32_t first = 0; first < count; first += 8) {
        const uint32_t end = count - first < 8 ? count : first + 8;
        uint64_t bits = 0;
        for (uint32_t i = first; i < end; i++) {
            bits |= (uint64_t)w->world->walls.items[i].enabled << (i - first);
        }
        bits = pass_fixed(c, bits, 1);
        for (uint32_t i = first; w->target && i < end; i++) {
            w->target->walls.items[i].enabled = bits >> (i - first) & 1;
        }
    }
}

// ---- Sections -----------------------------------------------------------------------------------

static bool has_changed_properties(const void *subject) {
    const carom_world *world = ((const walk *)subject)->world;
    for (uint32_t i = 0; world->extended && i < world->bats.count; i++) {
        const bat_definition def = bat_def_of(&world->bats.items[i]);
        if (carom_body_count_changes(CAROM_BAT, &def, &world->bats.items[i].added)) return true;
    }
    for (uint32_t i = 0; world->extended && i < world->balls.count; i++) {
        const ball_definition def = ball_def_at(world, i);
        if (carom_ball_is_extended(&def)) return true;
    }
    return false;
}

static void pass_properties(codec *c, void *subject) {
    const walk *w = subject;
    const carom_world *world = w->world;
    const bool only_checks = codec_reads(c) && !w->target;
    if (w->target) w->target->extended = true, w->target->features |= FEATURE_BATS;
    for (uint32_t i = 0; i < w->ball_count && codec_is_sound(c); i++) {
        ball_definition def = only_checks ? (ball_definition)BALL_DEFAULTS : ball_def_at(world, i);
        carom_pass_ball_extension(c, &def, world->def.solver);
        if (w->target) carom_ball_configure(w->target, i, &def);
    }
    for (uint32_t i = 0; i < world->bats.count; i++) {
        const bat *b = &world->bats.items[i];
        bat_definition def = bat_def_of(b);
        carom_pass_changes(c, CAROM_BAT, &def, &b->added, world->def.solver);
        if (w->target) carom_bat_configure(world, &w->target->bats.items[i], &def);
    }
}

static bool has_buttons_down(const void *subject) {
    const carom_world *world = ((const walk *)subject)->world;
    for (uint32_t i = 0; i < world->bats.count; i++) {
        if (bat_buttons(world, &world->bats.items[i])) return true;
    }
    return false;
}

static void pass_buttons(codec *c, void *subject) {
    const walk *w = subject;
    for (uint32_t i = 0; i < w->world->bats.count; i++) {
        const bat *b = &w->world->bats.items[i];
        const uint32_t buttons = pass_u32(c, b->buttons);
        // A press counts in the next step even if it is let go first, and a button that is only
        // held does not. The second word has the buttons that are one of the two but not both.
        const uint32_t pressed = b->pressed_tick == w->world->tick ? b->pressed : 0;
        const uint32_t either = pass_u32(c, b->buttons ^ pressed);
        if (!w->target) continue;
        bat *read = &w->target->bats.items[i];
        read->buttons = buttons;
        read->pressed = buttons ^ either;
        read->pressed_tick = w->target->tick;
    }
}

static bool has_rotation(const void *subject) {
    const carom_world *world = ((const walk *)subject)->world;
    for (uint32_t i = 0; world->features & FEATURE_SPIN && i < world->balls.count; i++) {
        if (!rotation_is_zero(world->rotations.items[i])) return true;
    }
    return false;
}

static void pass_rotations(codec *c, void *subject) {
    const walk *w = subject;
    codec_require(c, !is_discrete(w->world));
    if (w->target) w->target->features |= FEATURE_SPIN;
    for (uint32_t i = 0; i < w->ball_count && codec_is_sound(c); i++) {
        carom_rotation each = codec_reads(c) ? (carom_rotation){0} : w->world->rotations.items[i];
        each.spin = pass_number(c, each.spin);
        each.angle = pass_number(c, each.angle);
        each.roll = pass_point(c, each.roll);
        if (w->target) w->target->rotations.items[i] = each;
    }
}

static bool has_steering(const void *subject) {
    const carom_world *world = ((const walk *)subject)->world;
    for (uint32_t i = 0; i < world->bats.count; i++) {
        if (world->bats.items[i].moving || world->bats.items[i].armed) return true;
    }
    return false;
}

static void pass_steering(codec *c, void *subject) {
    const walk *w = subject;
    for (uint32_t i = 0; i < w->world->bats.count; i++) {
        const bat *b = &w->world->bats.items[i];
        const bool armed = pass_bool(c, b->armed), moving = pass_bool(c, b->moving);
        const carom_vec2 move = moving ? pass_vec(c, b->move) : carom_vec(0.0, 0.0);
        codec_require(c, length_squared(move) <= 1.0 + 1e-9);
        if (!w->target) continue;
        bat *read = &w->target->bats.items[i];
        read->armed = armed, read->moving = moving, read->move = move;
    }
}

static bool has_runner_memory(const void *subject) {
    const carom_world *world = ((const walk *)subject)->world;
    for (uint32_t i = 0; world->features & FEATURE_BATS && i < world->bats.count; i++) {
        const runner_memory *memory = &world->bats.items[i].memory;
        if (memory->jammed || memory->touch_ticks) return true;
    }
    return false;
}

static void pass_runner_memory(codec *c, void *subject) {
    const walk *w = subject;
    if (w->target) w->target->features |= FEATURE_BATS;
    for (uint32_t i = 0; i < w->world->bats.count; i++) {
        runner_memory memory = w->world->bats.items[i].memory;
        memory.jammed = pass_bool(c, memory.jammed);
        memory.touch_ticks = (uint8_t)pass_fixed(c, memory.touch_ticks, 1);
        memory.touched_by = memory.touch_ticks ? pass_u32(c, memory.touched_by) : 0;
        if (w->target) w->target->bats.items[i].memory = memory;
    }
}

static bool has_zones(const void *subject) {
    return ((const walk *)subject)->world->zones.count > 0;
}

static void pass_zones(codec *c, void *subject) {
    const walk *w = subject;
    pass_expected(c, w->world->zones.count, 4);
    for (uint32_t i = 0; i < w->world->zones.count; i++) {
        const bool enabled = pass_bool(c, w->world->zones.items[i].enabled);
        if (w->target) w->target->zones.items[i].enabled = enabled;
    }
}

static bool has_zone_changes(const void *subject) {
    return carom_zones_have_changes(((const walk *)subject)->world);
}

static void pass_sightings(codec *c, void *subject) {
    walk *w = subject;
    codec_require(c, w->world->zones.count > 0);
    for (uint32_t i = 0; i < w->world->zones.count; i++) {
        const bool was_enabled = pass_bool(c, w->world->zones.items[i].was_enabled);
        if (w->target) w->target->zones.items[i].was_enabled = was_enabled;
    }
    w->has_sightings = true;
    w->sighting_count = pass_u32(c, w->world->sightings.count);
    carom_id last = -1;
    for (uint32_t i = 0; i < w->sighting_count && codec_is_sound(c); i++) {
        sighting each = codec_reads(c) ? (sighting){.id = 0} : w->world->sightings.items[i];
        each.id = pass_i32(c, each.id);
        each.group = pass_u32(c, each.group);
        each.position = pass_point(c, each.position);
        codec_require(c, each.id > last && each.id < INT32_MAX);
        last = each.id;
        if (w->target) w->target->sightings.items[i] = each;
    }
    if (w->target) w->target->sightings.count = w->sighting_count;
}

static bool has_flippers(const void *subject) {
    return ((const walk *)subject)->world->flippers.count > 0;
}

static void pass_flippers(codec *c, void *subject) {
    const walk *w = subject;
    pass_expected(c, w->world->flippers.count, 4);
    for (uint32_t i = 0; i < w->world->flippers.count; i++) {
        flipper each = w->world->flippers.items[i];
        each.angle = pass_number(c, each.angle);
        each.angular_velocity = pass_number(c, each.angular_velocity);
        codec_require(c, fabs(each.angle) <= CAROM_FLIPPER_ANGLE_MAX);
        if (w->target) w->target->flippers.items[i] = each;
    }
}

static bool has_had_joints(const void *subject) {
    return ((const walk *)subject)->world->next_joint > 0;
}

/// A ball's index, or NO_BALL and a point. The walk that applies has the balls' ids already.
static void pass_joint_end(codec *c, const walk *w, uint32_t *index, carom_id *id,
                           carom_vec2 *point) {
    *index = pass_u32(c, *index);
    if (*index == NO_BALL) *point = pass_vec(c, *point);
    codec_require(c, *index == NO_BALL || *index < w->ball_count);
    *id = *index == NO_BALL ? CAROM_FIXED
          : w->target       ? w->target->balls.items[*index].id
                            : (carom_id)*index;
}

static void pass_joints(codec *c, void *subject) {
    walk *w = subject;
    const carom_id next = pass_i32(c, w->world->next_joint);
    w->joint_count = pass_u32(c, w->world->joints.count);
    codec_require(c, next >= 0 && !is_discrete(w->world));
    carom_id last = -1;
    for (uint32_t i = 0; i < w->joint_count && codec_is_sound(c); i++) {
        joint each = codec_reads(c) ? (joint){{sizeof each.def}} : w->world->joints.items[i];
        carom_joint_def *def = &each.def;
        each.id = pass_i32(c, each.id);
        pass_joint_end(c, w, &each.a, &def->from, &def->from_point);
        pass_joint_end(c, w, &each.b, &def->to, &def->to_point);
        pass_joint_numbers(c, def);
        each.slip = pass_number(c, each.slip);
        each.substeps = (uint8_t)pass_fixed(c, each.substeps, 1);
        if (!codec_reads(c)) continue;
        codec_require(c, each.id > last && each.id < next && carom_joint_is_valid(def));
        codec_require(c, each.substeps <= JOINT_SUBSTEPS_MAX);
        last = each.id;
        if (w->target) w->target->joints.items[i] = each;
    }
    if (w->target) w->target->next_joint = next, w->target->joints.count = w->joint_count;
}

/// Snapshots hold the tags, so they never change.
static const section sections[] = {
    {1, has_changed_properties, pass_properties},
    {2, has_buttons_down, pass_buttons},
    {3, has_rotation, pass_rotations},
    {4, has_steering, pass_steering},
    {5, has_zones, pass_zones},
    {6, has_flippers, pass_flippers},
    {7, has_had_joints, pass_joints},
    {12, has_zone_changes, pass_sightings},
    {14, has_runner_memory, pass_runner_memory},
    {0},
};

// ---- The solver's memory ------------------------------------------------------------------------

/// Runners are numbered after the balls.
static bool names_ball(const walk *w, uint32_t index) {
    return index < (uint64_t)w->ball_count + w->world->bats.count;
}

static bool names_something(const walk *w, const warm_start *each) {
    switch (each->kind) {
    case CAROM_BALL:
        return (uint32_t)each->other > each->ball && names_ball(w, (uint32_t)each->other);
    case CAROM_BAT:
        return (uint32_t)each->other < w->world->bats.count + w->world->flippers.count;
    case CAROM_FLIPPER:
        return false; // They are numbered after the bats.
    case CAROM_WALL:
        return each->other >= CAROM_BORDER_LEFT && each->other < (int32_t)w->world->walls.count;
    }
    return false;
}

static bool has_grips(const carom_world *world) {
    for (uint32_t i = 0; world->features & FEATURE_FRICTION && i < world->warm_starts.count; i++) {
        if (!vec_is_zero(world->warm_starts.items[i].grip)) return true;
    }
    return false;
}

/// These run to the end of the snapshot.
static void pass_warm_starts(codec *c, walk *w) {
    const bool reads = codec_reads(c);
    const size_t left = c->size - c->at, size = WARM_START_SIZE + (w->has_grips ? GRIP_SIZE : 0);
    if (reads) codec_require(c, left % size == 0 && left / size <= INT32_MAX);
    w->warm_start_count = reads ? (uint32_t)(left / size) : w->world->warm_starts.count;
    for (uint32_t i = 0, lowest_ball = 0; i < w->warm_start_count && codec_is_sound(c); i++) {
        warm_start each = reads ? (warm_start){0} : w->world->warm_starts.items[i];
        each.ball = pass_u32(c, each.ball);
        each.other = pass_i32(c, each.other);
        each.kind = (carom_kind)pass_fixed(c, each.kind, 1);
        each.impulse = pass_double(c, each.impulse);
        if (w->has_grips) each.grip = pass_vec(c, each.grip);
        if (!reads) continue;
        codec_require(c, fabs(each.grip.x) <= IMPULSE_MAX && fabs(each.grip.y) <= IMPULSE_MAX);
        codec_require(c, each.ball >= lowest_ball && names_ball(w, each.ball));
        codec_require(c, names_something(w, &each));
        codec_require(c, each.impulse > 0.0 && each.impulse <= IMPULSE_MAX);
        lowest_ball = each.ball;
        if (w->target) w->target->warm_starts.items[i] = each;
    }
}

static void pass_solver_memory(codec *c, walk *w) {
    const carom_world *world = w->world;
    const bool reads = codec_reads(c), unsettled = pass_bool(c, world->unsettled);
    if (w->target) w->target->unsettled = unsettled;
    if (w->target && w->has_grips) w->target->features |= FEATURE_FRICTION | FEATURE_SPIN;
    for (uint32_t i = 0; i < w->ball_count && codec_is_sound(c); i++) {
        const ball *b = reads ? &(ball){0} : &world->balls.items[i];
        const uint64_t bits = pass_fixed(
            c, (b->flags & REMEMBERED_FLAGS) | b->touch_ticks << 8 | b->calm_ticks << 16, 3);
        const uint8_t flags = (uint8_t)bits, touch_ticks = (uint8_t)(bits >> 8);
        const uint32_t touched_by =
            touch_ticks ? pass_u32(c, reads ? 0 : world->properties.items[i].touched_by) : 0;
        codec_require(c, (flags & ~REMEMBERED_FLAGS) == 0);
        if (!w->target) continue;
        ball *read = &w->target->balls.items[i];
        read->flags = (uint8_t)((read->flags & ~REMEMBERED_FLAGS) | flags);
        read->touch_ticks = touch_ticks;
        read->calm_ticks = (uint8_t)(bits >> 16);
        w->target->properties.items[i].touched_by = touched_by;
    }
    for (uint32_t i = 0; i < world->bats.count; i++) {
        const bool was_present = pass_bool(c, world->bats.items[i].was_present);
        if (w->target) w->target->bats.items[i].was_present = was_present;
    }
    pass_warm_starts(c, w);
}

// ---- The whole ----------------------------------------------------------------------------------

static void pass_world(codec *c, walk *w) {
    const carom_world *world = w->world;
    pass_expected(c, MAGIC, 4);
    const uint64_t format = pass_fixed(c, sections_are_needed(sections, w) ? 2 : 1, 1);
    const uint64_t tick = pass_fixed(c, world->tick, 8);
    const carom_vec2 gravity = pass_point(c, world->def.gravity);
    const uint32_t next_ball = pass_u32(c, (uint32_t)world->next_ball);
    w->has_sections = format == 2;
    w->ball_count = pass_u32(c, world->balls.count);
    pass_expected(c, world->bats.count, 4);
    pass_expected(c, world->walls.count, 4);
    codec_require(c, (format == 1 || format == 2) && next_ball <= INT32_MAX);
    codec_require(c, vec_is_zero(gravity) || !is_discrete(world));
    if (w->target) {
        w->target->tick = tick;
        w->target->def.gravity = gravity;
        w->target->next_ball = (carom_id)next_ball;
        w->target->balls.count = w->target->properties.count = w->ball_count;
        w->target->rotations.count = w->ball_count;
        w->target->joints.count = 0, w->target->next_joint = 0;
        world_disturb(w->target);
    }
    pass_balls(c, w, next_ball);
    pass_bats(c, w);
    pass_walls(c, w);
    if (w->has_sections) pass_sections(c, sections, w);
    const uint32_t layout = pass_u32(c, has_grips(world) ? MEMORY_ROUGH : MEMORY_SMOOTH);
    w->has_grips = layout == MEMORY_ROUGH;
    if (layout == MEMORY_SMOOTH || layout == MEMORY_ROUGH) pass_solver_memory(c, w);
}

size_t carom_world_snapshot(const carom_world *world, void *bytes, size_t capacity) {
    codec c = {capacity ? CODEC_WRITE : CODEC_MEASURE, .out = bytes, .size = capacity};
    pass_world(&c, &(walk){.world = world});
    const bool fits = c.at + CHECKSUM_SIZE <= capacity;
    pass_fixed(&c, fits ? checksum_of(bytes, c.at) : 0, CHECKSUM_SIZE);
    return c.at;
}

// A recorded room hashes every tick. Inlined here, the walk loses all that only reading needs.
__attribute__((flatten)) uint64_t carom_world_hash(const carom_world *world) {
    codec c = {CODEC_MEASURE, .digest = FNV_START};
    pass_world(&c, &(walk){.world = world});
    pass_fixed(&c, c.at, 8);
    return c.digest;
}

carom_status carom_world_restore(carom_world *world, const void *bytes, size_t size) {
    if (size < CHECKSUM_SIZE) return CAROM_BAD_SNAPSHOT;
    const codec start = codec_reading(bytes, size - CHECKSUM_SIZE);
    codec c = codec_reading(start.in + start.size, CHECKSUM_SIZE);
    if (pass_fixed(&c, 0, CHECKSUM_SIZE) != checksum_of(bytes, start.size)) {
        return CAROM_BAD_SNAPSHOT;
    }
    walk w = {.world = world};
    c = start;
    pass_world(&c, &w);
    if (!codec_is_sound(&c)) return CAROM_BAD_SNAPSHOT;
    const bool sees_anew = world->zones.count > 0 && !w.has_sightings;
    if (!ARRAY_RESERVE(world->balls, w.ball_count) ||
        !ARRAY_RESERVE(world->sightings, sees_anew ? w.ball_count : w.sighting_count) ||
        !ARRAY_RESERVE(world->properties, w.ball_count) ||
        !ARRAY_RESERVE(world->rotations, w.ball_count) ||
        !ARRAY_RESERVE(world->joints, w.joint_count) ||
        !ARRAY_RESERVE(world->warm_starts, w.warm_start_count)) {
        return CAROM_NO_MEMORY;
    }
    w.target = world;
    c = start;
    pass_world(&c, &w);
    world->warm_starts.count = w.warm_start_count;
    if (sees_anew) carom_zones_remember(world);
    for (uint32_t i = 0; i < world->bats.count; i++) {
        bat *b = &world->bats.items[i];
        b->target = box_nearest(b->range, b->target);
    }
    return CAROM_OK;
}
