// From the world's bodies to straight paths. finish.c goes back.
//
// Forces act by velocity Verlet: half of a tick's change of velocity comes before the path and half
// after it, so the path has the mean velocity and ends exactly on the parabola. Damping is split
// the same way, around the forces.
#include <string.h>

#include "core/solver/phases.h"

/// How many balls are asked for the typical extent.
enum { EXTENT_SAMPLES = 32 };

/// How a ball sets out: its mean velocity, and half of what the forces add in a tick.
typedef struct launch {
    carom_vec2 velocity, half_dv;
} launch;

static launch launch_under_forces(const carom_world *world, uint32_t index) {
    const ball *b = &world->balls.items[index];
    if (b->inverse_mass == 0.0) return (launch){.velocity = b->velocity};
    const carom_vec2 half_dv =
        vec_into_range(carom_scale(ball_acceleration(world, index), 0.5 * world->dt));
    if (b->flags & BALL_PLAIN) return (launch){carom_add(b->velocity, half_dv), half_dv};
    const ball_properties *t = &world->properties.items[index];
    const carom_vec2 velocity =
        add_scaled(half_dv, b->velocity, half_tick_decay(world, index, b->velocity));
    return (launch){limit_length(velocity, t->max_speed), half_dv};
}

/// `field` says whether the world has gravity, attraction or zones.
static ALWAYS_INLINE launch launch_of(const carom_world *world, uint32_t index, bool field) {
    const ball *b = &world->balls.items[index];
    if (!field && b->flags & BALL_PLAIN) return (launch){.velocity = b->velocity};
    return launch_under_forces(world, index);
}

static bool has_field(const carom_world *world) {
    return !vec_is_zero(world->def.gravity) || world->def.attraction != 0.0 ||
           world->zones.count > 0;
}

static inline double extent_of(double radius, carom_vec2 travel) {
    return radius + greater(fabs(travel.x), fabs(travel.y));
}

static ALWAYS_INLINE double ball_extent(const carom_world *world, uint32_t index, bool field) {
    const carom_vec2 travel = carom_scale(launch_of(world, index, field).velocity, world->dt);
    return extent_of(world->balls.items[index].radius, travel);
}

static inline void start_path(step *s, uint32_t slot, carom_vec2 position, carom_vec2 velocity,
                              double radius) {
    s->paths.x[slot] = position.x;
    s->paths.y[slot] = position.y;
    s->paths.since[slot] = 0.0;
    s->paths.radius[slot] = radius;
    set_velocity(s, slot, velocity);
}

static ALWAYS_INLINE void start_ball(step *s, uint32_t slot, bool field) {
    const uint32_t index = s->discs.items[slot].body;
    const ball *b = &s->world->balls.items[index];
    if (!field && b->flags & BALL_PLAIN) {
        start_path(s, slot, b->position, b->velocity, b->radius);
        return;
    }
    const launch start = launch_under_forces(s->world, index);
    uint16_t flags = 0;
    if (!(b->flags & BALL_PLAIN)) flags = DISC_SPECIAL | (b->inverse_mass == 0.0 ? DISC_FIXED : 0);
    if (!vec_is_zero(start.half_dv)) {
        s->deltas.items[slot] = (delta){carom_scale(start.half_dv, -1.0), start.half_dv};
        flags |= DISC_DELTA;
        s->forced = true;
    }
    s->discs.items[slot].flags = flags;
    start_path(s, slot, b->position, start.velocity, b->radius);
}

static void start_bat(step *s, uint32_t id, uint32_t slot) {
    const carom_world *world = s->world;
    const bat *b = &world->bats.items[id];
    const uint32_t body = world->balls.count + id;
    s->slots.items[body] = slot;
    s->discs.items[slot] = (disc){.body = body, .flags = DISC_BAT, .level = LEVEL_BATS};
    const carom_vec2 velocity = carom_scale(bat_stride(world, b), world->def.tick_rate);
    start_path(s, slot, b->position, vec_into_range(velocity), b->radius);
}

// ---- Sorting into the grid ----------------------------------------------------------------------
// Between the passes, a body's place in `slots` holds its level, and then its level and cell.

enum { CELL_BITS = 28 };

static int64_t typical_extent_bits(const carom_world *world, bool field) {
    const uint32_t stride = world->balls.count / EXTENT_SAMPLES + 1;
    int64_t sum = 0, samples = 0;
    for (uint32_t i = 0; i < world->balls.count; i += stride) {
        if (world->balls.items[i].presence != CAROM_IN_PLAY) continue;
        sum += extent_bits(ball_extent(world, i, field)) / EXTENT_SAMPLES;
        samples += 1;
    }
    return samples > 0 ? sum / samples * EXTENT_SAMPLES : extent_bits(world->def.size.x);
}

static carom_layers layers_in_play(const carom_world *world) {
    carom_layers all = {0, 0};
    for (uint32_t i = 0; i < world->balls.count; i++) {
        if (world->balls.items[i].presence != CAROM_IN_PLAY) continue;
        all.group |= world->properties.items[i].layers.group;
        all.mask |= world->properties.items[i].layers.mask;
    }
    return all;
}

// Most balls are of the typical level, so the passes keep a copy of that one in registers.
static ALWAYS_INLINE void note_balls(step *s, bool field, bool layered) {
    const carom_world *world = s->world;
    const carom_layers all = layered ? layers_in_play(world) : DEFAULT_LAYERS;
    grid *g = &s->grid;
    uint32_t *slots = s->slots.items;
    level typical = g->levels[LEVEL_TYPICAL];
    for (uint32_t i = 0, count = world->balls.count; i < count; i++) {
        const ball *b = &world->balls.items[i];
        if (b->presence != CAROM_IN_PLAY) continue;
        const double extent = ball_extent(world, i, field);
        const bool isolated = layered && !layers_meet(world->properties.items[i].layers, all);
        const uint32_t index = isolated ? LEVEL_ISOLATED : grid_level_for(g, extent);
        if (index == LEVEL_TYPICAL) {
            grid_note(&typical, b->position, extent);
        } else {
            grid_note(&g->levels[index], b->position, extent);
        }
        slots[i] = index;
    }
    g->levels[LEVEL_TYPICAL] = typical;
}

static void note_discs(step *s, bool field) {
    const carom_world *world = s->world;
    grid *g = &s->grid;
    carom_grid_clear(g, typical_extent_bits(world, field));
    if (field || world->layered) {
        note_balls(s, field, world->layered);
    } else {
        note_balls(s, false, false);
    }
    for (uint32_t i = 0; i < world->bats.count; i++) {
        const bat *b = &world->bats.items[i];
        if (!bat_is_disc(b)) continue;
        grid_note(&g->levels[LEVEL_BATS], b->position, extent_of(b->radius, bat_stride(world, b)));
    }
}

static void count_discs(step *s) {
    const carom_world *world = s->world;
    grid *g = &s->grid;
    const ball *balls = world->balls.items;
    const uint32_t count = world->balls.count;
    uint32_t *slots = s->slots.items;
    const level typical = g->levels[LEVEL_TYPICAL];
    for (uint32_t i = 0; i < count; i++) {
        if (slots[i] == LEVEL_TYPICAL) {
            slots[i] =
                (uint32_t)LEVEL_TYPICAL << CELL_BITS | grid_count(g, &typical, balls[i].position);
        } else if (slots[i] != NO_SLOT) {
            slots[i] =
                slots[i] << CELL_BITS | grid_count(g, &g->levels[slots[i]], balls[i].position);
        }
    }
    for (uint32_t i = 0; i < world->bats.count; i++) {
        const bat *b = &world->bats.items[i];
        if (bat_is_disc(b)) slots[count + i] = grid_count(g, &g->levels[LEVEL_BATS], b->position);
    }
}

static void claim_slots(step *s) {
    uint32_t *slots = s->slots.items;
    disc *discs = s->discs.items;
    for (uint32_t body = s->world->balls.count + s->world->bats.count; body-- > 0;) {
        const uint32_t place = slots[body];
        if (place == NO_SLOT) continue;
        slots[body] = grid_claim(&s->grid, place & ((1U << CELL_BITS) - 1));
        discs[slots[body]] = (disc){.body = body, .level = (uint8_t)(place >> CELL_BITS)};
    }
}

/// With no call in its loop, this keeps all that it needs in registers. Returns the first slot
/// whose ball is not plain.
static uint32_t start_plain_balls(step *s, uint32_t slot) {
    for (const uint32_t count = s->discs.count; slot < count; slot++) {
        const ball *b = ball_of(s, slot);
        if (!(b->flags & BALL_PLAIN)) break;
        if (count >= CACHED_DISCS) fetch_ball_ahead(s, slot);
        start_path(s, slot, b->position, b->velocity, b->radius);
    }
    return slot;
}

static bool start_in_grid(step *s, bool field) {
    grid *g = &s->grid;
    note_discs(s, field);
    if (!carom_grid_plan(g) || g->starts.count >= 1U << CELL_BITS) return false;
    count_discs(s);
    carom_grid_sum(g);
    const uint32_t bats = g->levels[LEVEL_BATS].count, count = g->starts.items[g->starts.count - 1];
    s->discs.count = count;
    claim_slots(s);

    // In order of slot, each ball costs one scattered read rather than a scattered write to every
    // array.
    for (uint32_t slot = 0; slot < bats; slot++) start_bat(s, bat_id_of(s, slot), slot);
    for (uint32_t slot = bats; slot < count; slot++) {
        if (!field) slot = start_plain_balls(s, slot);
        if (slot == count) break;
        if (count >= CACHED_DISCS) fetch_ball_ahead(s, slot);
        start_ball(s, slot, field);
    }
    return true;
}

static ALWAYS_INLINE void start_in_slot(step *s, uint32_t index, uint32_t slot, bool field) {
    s->slots.items[index] = slot;
    s->discs.items[slot] = (disc){.body = index};
    start_ball(s, slot, field);
}

static void start_without_grid(step *s, bool field) {
    const carom_world *world = s->world;
    uint32_t count = 0;
    for (uint32_t i = 0; i < world->bats.count; i++) {
        if (bat_is_disc(&world->bats.items[i])) start_bat(s, i, count++);
    }
    // On a surface most balls lie still. Last in order, they need not look out for each other.
    for (uint32_t i = 0; s->has_legs && i < world->balls.count; i++) {
        const ball *b = &world->balls.items[i];
        if (b->presence == CAROM_IN_PLAY && !vec_is_zero(b->velocity))
            start_in_slot(s, i, count++, field);
    }
    for (uint32_t i = 0; i < world->balls.count; i++) {
        if (world->balls.items[i].presence == CAROM_IN_PLAY && s->slots.items[i] == NO_SLOT)
            start_in_slot(s, i, count++, field);
    }
    s->discs.count = count;
    grid_make_single(&s->grid, count);
}

/// A pool table has too many bodies to go without a grid only if its cues are counted.
static bool has_few_discs(const carom_world *world) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < world->bats.count; i++) count += bat_is_disc(&world->bats.items[i]);
    for (uint32_t i = 0; i < world->balls.count && count <= FEW_DISCS; i++)
        count += world->balls.items[i].presence == CAROM_IN_PLAY;
    return count <= FEW_DISCS;
}

static bool reserve_discs(step *s, size_t bodies) {
    if (bodies < s->disc_room) return true;
    s->disc_room = 0;
    if (!ARRAY_RESERVE(s->path_numbers, 6 * (bodies + 1 + SLOT_PADDING))) return false;
    const size_t padded = s->path_numbers.capacity / 6, room = padded - SLOT_PADDING;
    double *numbers = memset(s->path_numbers.items, 0, 6 * padded * sizeof *numbers);
    s->paths = (paths){numbers,
                       numbers + padded,
                       numbers + 2 * padded,
                       numbers + 3 * padded,
                       numbers + 4 * padded,
                       numbers + 5 * padded};
    // A search may find each disc three times: see search_level.
    if (!ARRAY_FIT(s->discs, room) || !ARRAY_FIT(s->deltas, room) || !ARRAY_FIT(s->slots, room) ||
        !ARRAY_FIT(s->grid.fast, room) || !ARRAY_FIT(s->grid.found, 3 * padded)) {
        return false;
    }
    s->disc_room = room;
    return true;
}

bool carom_paths_start(step *s) {
    const carom_world *world = s->world;
    const size_t bodies = (size_t)world->balls.count + world->bats.count;
    if (!reserve_discs(s, bodies)) return false;
    memset(s->slots.items, 0xff, bodies * sizeof *s->slots.items);
    s->forced = false;
    s->grid.fast.count = 0;
    if (bodies > FEW_DISCS && !(s->has_legs && has_few_discs(world)))
        return start_in_grid(s, has_field(world));
    start_without_grid(s, has_field(world));
    return true;
}
