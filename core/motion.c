// From the world's bodies to straight paths, and back.
//
// Forces act by velocity Verlet: half of a tick's change of velocity comes before the path and half
// after it, so the path has the mean velocity and ends exactly on the parabola. Damping is split
// the same way, around the forces.
#include <string.h>

#include "step.h"

/// How many ticks a ball remembers the touch of a bat.
enum { TOUCH_TICKS = 8 };

/// How many balls are asked for the typical extent.
enum { EXTENT_SAMPLES = 32 };

/// A damped ball stops once it moves less than this share of its radius in a tick. Otherwise its
/// speed would sink into the subnormal numbers, which are slow.
static const double DAMPED_STOP = 1e-18;

/// How a ball sets out: its mean velocity, and half of what the forces add in a tick.
typedef struct launch {
    carom_vec2 velocity, half_kick;
} launch;

static launch launch_under_forces(const carom_world *world, uint32_t index) {
    const ball *b = &world->balls.items[index];
    if (b->inverse_mass == 0.0) return (launch){.velocity = b->velocity};
    const carom_vec2 half_kick =
        vec_into_range(carom_scale(ball_acceleration(world, index), 0.5 * world->dt));
    if (b->flags & BALL_PLAIN) return (launch){carom_add(b->velocity, half_kick), half_kick};
    const ball_traits *t = &world->traits.items[index];
    const carom_vec2 velocity = add_scaled(half_kick, b->velocity, t->half_decay);
    return (launch){limit_length(velocity, t->max_speed), half_kick};
}

/// `field` says whether the world has gravity or attraction.
static ALWAYS_INLINE launch launch_of(const carom_world *world, uint32_t index, bool field) {
    const ball *b = &world->balls.items[index];
    if (!field && b->flags & BALL_PLAIN) return (launch){.velocity = b->velocity};
    return launch_under_forces(world, index);
}

static bool has_field(const carom_world *world) {
    return !vec_is_zero(world->def.gravity) || world->def.attraction != 0.0;
}

static ALWAYS_INLINE carom_vec2 bat_stride(const carom_world *world, const bat *b) {
    const carom_vec2 way = carom_sub(b->target, b->position);
    return b->max_speed == INFINITY ? way : limit_length(way, b->max_speed * world->dt);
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

static ALWAYS_INLINE void fetch_ball_ahead(const step *s, uint32_t slot) {
    enum { SLOTS_AHEAD = 16 };
    if (slot + SLOTS_AHEAD >= s->discs.count) return;
    // A ball may straddle two lines of the cache.
    const ball *b = ball_of(s, slot + SLOTS_AHEAD);
    __builtin_prefetch(&b->position);
    __builtin_prefetch(&b->flags);
}

static ALWAYS_INLINE void start_ball(step *s, uint32_t slot, bool field) {
    const uint32_t index = s->discs.items[slot].body;
    const ball *b = &s->world->balls.items[index];
    const launch start = launch_of(s->world, index, field);
    uint16_t flags = 0;
    if (!(b->flags & BALL_PLAIN)) flags = DISC_SPECIAL | (b->inverse_mass == 0.0 ? DISC_FIXED : 0);
    if (!vec_is_zero(start.half_kick)) {
        s->kicks.items[slot] = (kick){carom_scale(start.half_kick, -1.0), start.half_kick};
        flags |= DISC_KICKED;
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
        all.group |= world->traits.items[i].layers.group;
        all.mask |= world->traits.items[i].layers.mask;
    }
    return all;
}

static void note_discs(step *s, bool field) {
    const carom_world *world = s->world;
    grid *g = &s->grid;
    const carom_layers all = world->layered ? layers_in_play(world) : DEFAULT_LAYERS;
    carom_grid_clear(g, typical_extent_bits(world, field));
    for (uint32_t i = 0; i < world->balls.count; i++) {
        const ball *b = &world->balls.items[i];
        if (b->presence != CAROM_IN_PLAY) continue;
        const double extent = ball_extent(world, i, field);
        const bool loner = world->layered && !layers_meet(world->traits.items[i].layers, all);
        s->slots.items[i] = loner ? LEVEL_LONERS : grid_level_for(g, extent);
        grid_note(&g->levels[s->slots.items[i]], b->position, extent);
    }
    for (uint32_t i = 0; i < world->bats.count; i++) {
        const bat *b = &world->bats.items[i];
        if (!b->present) continue;
        grid_note(&g->levels[LEVEL_BATS], b->position, extent_of(b->radius, bat_stride(world, b)));
    }
}

static bool start_in_grid(step *s, bool field) {
    const carom_world *world = s->world;
    grid *g = &s->grid;
    uint32_t *slots = s->slots.items, *bat_slots = slots + world->balls.count;
    note_discs(s, field);
    if (!carom_grid_plan(g) || g->starts.count >= 1U << CELL_BITS) return false;

    for (uint32_t i = 0; i < world->balls.count; i++) {
        if (slots[i] == NO_SLOT) continue;
        const uint32_t cell = grid_count(g, &g->levels[slots[i]], world->balls.items[i].position);
        slots[i] = slots[i] << CELL_BITS | cell;
    }
    for (uint32_t i = 0; i < world->bats.count; i++) {
        const bat *b = &world->bats.items[i];
        if (b->present) bat_slots[i] = grid_count(g, &g->levels[LEVEL_BATS], b->position);
    }
    carom_grid_sum(g);
    s->discs.count = g->starts.items[g->starts.count - 1];

    for (uint32_t i = world->balls.count; i-- > 0;) {
        if (slots[i] == NO_SLOT) continue;
        const uint32_t slot = grid_claim(g, slots[i] & ((1U << CELL_BITS) - 1));
        s->discs.items[slot] = (disc){.body = i, .level = (uint8_t)(slots[i] >> CELL_BITS)};
        slots[i] = slot;
    }
    // In order of slot, each ball costs one scattered read rather than a scattered write to every
    // array.
    for (uint32_t slot = g->levels[LEVEL_BATS].count; slot < s->discs.count; slot++) {
        fetch_ball_ahead(s, slot);
        start_ball(s, slot, field);
    }
    for (uint32_t i = world->bats.count; i-- > 0;) {
        if (bat_slots[i] != NO_SLOT) start_bat(s, i, grid_claim(g, bat_slots[i]));
    }
    return true;
}

static void start_without_grid(step *s, bool field) {
    const carom_world *world = s->world;
    uint32_t count = 0;
    for (uint32_t i = 0; i < world->bats.count; i++) {
        if (world->bats.items[i].present) start_bat(s, i, count++);
    }
    for (uint32_t i = 0; i < world->balls.count; i++) {
        if (world->balls.items[i].presence != CAROM_IN_PLAY) continue;
        s->slots.items[i] = count;
        s->discs.items[count] = (disc){.body = i};
        start_ball(s, count++, field);
    }
    s->discs.count = count;
    grid_make_single(&s->grid, count);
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
    if (!ARRAY_FIT(s->discs, room) || !ARRAY_FIT(s->kicks, room) || !ARRAY_FIT(s->slots, room) ||
        !ARRAY_FIT(s->grid.strays, room) || !ARRAY_FIT(s->grid.found, 3 * padded)) {
        return false;
    }
    s->disc_room = room;
    return true;
}

bool carom_motion_begin(step *s) {
    const carom_world *world = s->world;
    const size_t bodies = (size_t)world->balls.count + world->bats.count;
    if (!reserve_discs(s, bodies)) return false;
    memset(s->slots.items, 0xff, bodies * sizeof *s->slots.items);
    s->forced = false;
    s->grid.strays.count = 0;
    if (bodies > FEW_DISCS) return start_in_grid(s, has_field(world));
    start_without_grid(s, has_field(world));
    return true;
}

// ---- Finishing ----------------------------------------------------------------------------------

static ALWAYS_INLINE carom_vec2 end_position(step *s, uint32_t slot) {
    const carom_world *world = s->world;
    const carom_vec2 position = vec_into_range(position_at(s, slot, world->dt));
    if (!world->def.border || disc_is(s, slot, DISC_FIXED)) return position;
    // Only a ball that was put outside the border can be this far out, and it is brought in at
    // once.
    const double radius = s->paths.radius[slot];
    const carom_box lost = border_range(world, (1.0 - TANGLE_DEPTH) * radius);
    const carom_box point = box_around(position, 0.0);
    if (box_is_inside(&point, &lost)) return position;
    s->unsettled = true;
    return box_nearest(border_range(world, radius), position);
}

void carom_motion_trace(step *s) {
    const carom_world *world = s->world;
    for (uint32_t i = 0; i < world->balls.count; i++) {
        const uint32_t slot = s->slots.items[i];
        if (slot == NO_SLOT) continue;
        carom_events_trace(s, world->balls.items[i].id, origin_of(s, slot), end_position(s, slot),
                           s->paths.since[slot], world->dt);
    }
}

static void remember_bats(ball *b, ball_traits *t, uint32_t touched_by) {
    if (touched_by) {
        t->touched_by |= touched_by;
        b->touch_ticks = TOUCH_TICKS;
    } else if (--b->touch_ticks == 0) {
        t->touched_by = 0;
    }
}

static carom_vec2 damp(const carom_world *world, const ball *b, const ball_traits *t,
                       carom_vec2 velocity) {
    velocity = limit_length(carom_scale(velocity, t->half_decay), t->max_speed);
    if (t->damping == 1.0) return velocity;
    const double least = DAMPED_STOP * b->radius * world->def.tick_rate;
    return carom_vec(fabs(velocity.x) < least ? 0.0 : velocity.x,
                     fabs(velocity.y) < least ? 0.0 : velocity.y);
}

static ALWAYS_INLINE void finish_ball(step *s, uint32_t index, uint32_t slot) {
    const carom_world *world = s->world;
    const disc *d = &s->discs.items[slot];
    ball *b = &world->balls.items[index];
    carom_vec2 velocity = velocity_of(s, slot);
    b->position = end_position(s, slot);
    b->flags &= BALL_PLAIN;
    if (d->flags) {
        if (d->flags & DISC_KICKED) velocity = carom_add(velocity, s->kicks.items[slot].late);
        if ((d->flags & (DISC_SPECIAL | DISC_FIXED)) == DISC_SPECIAL) {
            velocity = damp(world, b, &world->traits.items[index], velocity);
        }
        if (d->flags & DISC_COLLIDING) b->flags |= BALL_COLLIDING;
        if (d->flags & DISC_HANDLED) b->flags |= BALL_HANDLED;
        if (d->flags & DISC_FROZEN) b->flags |= BALL_JAMMED;
    }
    b->velocity = vec_into_range(velocity);
    if (d->touched_by | b->touch_ticks)
        remember_bats(b, &world->traits.items[index], d->touched_by);
}

static void finish_bat(step *s, bat *b, uint32_t slot) {
    const carom_world *world = s->world;
    b->was_present = b->present;
    if (slot == NO_SLOT) {
        b->velocity = carom_vec(0.0, 0.0);
        return;
    }
    const carom_vec2 way = carom_sub(b->target, b->position);
    if (s->discs.items[slot].turns == 0 && vec_equal(bat_stride(world, b), way)) {
        b->position = b->target;
        b->velocity = velocity_of(s, slot);
        return;
    }
    // Rounding must not take it out of its range, nor further out if it started there.
    const carom_box range = box_union(b->range, box_around(b->position, 0.0));
    const carom_vec2 end = vec_into_range(box_nearest(range, position_at(s, slot, world->dt)));
    b->velocity = vec_into_range(carom_scale(carom_sub(end, b->position), world->def.tick_rate));
    b->position = end;
}

/// The paths had both half kicks from the attraction at their start. The second belongs at the end.
static void correct_attraction(step *s) {
    carom_world *world = s->world;
    carom_attraction_pull(&s->attraction, world, s->attraction.pulls.items);
    for (uint32_t i = 0; i < world->balls.count; i++) {
        const carom_vec2 change = carom_sub(s->attraction.pulls.items[i], world->pulls.items[i]);
        const uint32_t slot = s->slots.items[i];
        world->pulls.items[i] = s->attraction.pulls.items[i];
        if (slot == NO_SLOT || disc_is(s, slot, DISC_FROZEN | DISC_FIXED)) continue;
        ball *b = &world->balls.items[i];
        const carom_vec2 velocity =
            vec_into_range(add_scaled(b->velocity, change, 0.5 * world->dt));
        b->velocity = limit_length(velocity, world->traits.items[i].max_speed);
    }
}

void carom_motion_finish(step *s) {
    carom_world *world = s->world;
    for (uint32_t slot = 0; slot < s->discs.count; slot++) {
        if (disc_is(s, slot, DISC_BAT)) continue;
        fetch_ball_ahead(s, slot);
        finish_ball(s, s->discs.items[slot].body, slot);
    }
    for (uint32_t i = 0; i < world->bats.count; i++) {
        finish_bat(s, &world->bats.items[i], s->slots.items[world->balls.count + i]);
    }
    if (world->def.attraction != 0.0) correct_attraction(s);
}
