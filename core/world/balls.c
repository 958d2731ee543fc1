// Adding, finding, changing and removing balls.
#include <string.h>

#include "core/world/world.h"

static bool is_plain(ball_definition def) {
    def.spin = def.angle = def.roll.x = def.roll.y = 0.0;
    def.restitution = 1.0; // The fast paths read this, though the discrete solver does not.
    return !carom_body_beyond_discrete(CAROM_BALL, &def);
}

void carom_ball_configure(carom_world *world, uint32_t index, const ball_definition *from) {
    ball *b = &world->balls.items[index];
    ball_properties *to = &world->properties.items[index];
    EACH_BALL_PROPERTY(COPY_PROPERTY)
    to->layers = from->layers;
    to->half_decay =
        carom_speed_factor(from->damping, from->growth, from->max_speed, 0.5 * world->dt);
    b->radius = from->radius;
    b->inverse_mass = 1.0 / from->mass;
    b->restitution = from->restitution;
    b->flags = (b->flags & ~BALL_PLAIN) | (is_plain(*from) ? BALL_PLAIN : 0);
    if (!layers_are_default(from->layers)) world->layered = true;
    if (b->flags & BALL_PLAIN) return;
    if (carom_ball_is_extended(from)) world->extended = true;
    if (from->friction > 0.0) world->features |= FEATURE_FRICTION | FEATURE_SPIN;
    if (from->rolls) world->features |= FEATURE_ROLLING | FEATURE_SPIN;
    if (from->drag > 0.0) world->features |= FEATURE_DRAG;
}

static void store_rotation(carom_world *world, uint32_t index, carom_rotation rotation) {
    world->rotations.items[index] = rotation;
    if (!rotation_is_zero(rotation)) world->features |= FEATURE_SPIN;
}

void carom_ball_init(carom_world *world, uint32_t index, carom_id id, const ball_definition *def) {
    world->balls.items[index] =
        (ball){def->position, def->velocity, .id = id, .flags = BALL_PLACED};
    world->properties.items[index] = (ball_properties){0};
    carom_ball_configure(world, index, def);
    store_rotation(world, index, ball_rotation(def));
}

/// Runners are numbered after the balls, so a new ball moves them up.
static void renumber_runners(carom_world *world) {
    for (uint32_t i = 0; i < world->warm_starts.count; i++) {
        warm_start *each = &world->warm_starts.items[i];
        each->ball += each->ball >= world->balls.count;
        each->other += each->kind == CAROM_BALL && (uint32_t)each->other >= world->balls.count;
    }
}

carom_status carom_world_add_ball(carom_world *world, const carom_ball_def *def, carom_id *id) {
    const ball_definition own = carom_ball_import(def);
    return carom_world_add_ball_def(world, &own, id);
}

carom_status carom_world_add_ball_def(carom_world *world, const ball_definition *def,
                                      carom_id *id) {
    const carom_status status = carom_body_check(CAROM_BALL, def, world->def.solver);
    if (status != CAROM_OK) return status;
    if (world->next_ball == INT32_MAX) return CAROM_OUT_OF_RANGE;
    if (!ARRAY_MAKE_ROOM(world->balls) || !ARRAY_MAKE_ROOM(world->properties) ||
        !ARRAY_MAKE_ROOM(world->rotations)) {
        return CAROM_NO_MEMORY;
    }
    if (id) *id = world->next_ball;
    if (world->features & FEATURE_BATS) renumber_runners(world);
    carom_ball_init(world, world->balls.count, world->next_ball++, def);
    world->properties.count = world->rotations.count = ++world->balls.count;
    world_disturb(world);
    return CAROM_OK;
}

size_t carom_world_ball_count(const carom_world *world) {
    return world->balls.count;
}

carom_ball carom_world_ball_at(const carom_world *world, size_t index) {
    const ball *b = &world->balls.items[index];
    return (carom_ball){
        .id = b->id,
        .presence = (carom_presence)b->presence,
        .position = b->position,
        .velocity = b->velocity,
        .radius = b->radius,
        .inverse_mass = b->inverse_mass,
        .colliding = b->flags & BALL_COLLIDING,
        .handled = b->flags & BALL_HANDLED,
    };
}

bool carom_find_ball(const carom_world *world, carom_id id, uint32_t *index) {
    uint32_t low = 0, high = world->balls.count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (world->balls.items[middle].id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    *index = low;
    return low < world->balls.count && world->balls.items[low].id == id;
}

carom_status carom_ball_get(const carom_world *world, carom_id id, carom_ball *result) {
    uint32_t index = 0;
    if (!carom_find_ball(world, id, &index)) return CAROM_NO_SUCH_ID;
    *result = carom_world_ball_at(world, index);
    return CAROM_OK;
}

/// Leaves a ball as if it had just been added.
static void forget_past(carom_world *world, uint32_t index) {
    ball *b = &world->balls.items[index];
    b->flags = (b->flags & BALL_PLAIN) | BALL_PLACED;
    b->touch_ticks = 0;
    b->calm_ticks = 0;
    world->properties.items[index].touched_by = 0;
    world_disturb(world);
}

carom_status carom_ball_place(carom_world *world, carom_id id, carom_vec2 position,
                              carom_vec2 velocity) {
    uint32_t index = 0;
    if (!carom_find_ball(world, id, &index)) return CAROM_NO_SUCH_ID;
    if (!vec_in_range(position) || !vec_in_range(velocity)) return CAROM_OUT_OF_RANGE;
    world->balls.items[index].position = position;
    world->balls.items[index].velocity = velocity;
    world->rotations.items[index] = (carom_rotation){.angle = world->rotations.items[index].angle};
    forget_past(world, index);
    return CAROM_OK;
}

carom_status carom_ball_set_velocity(carom_world *world, carom_id id, carom_vec2 velocity) {
    uint32_t index = 0;
    if (!carom_find_ball(world, id, &index)) return CAROM_NO_SUCH_ID;
    if (!vec_in_range(velocity)) return CAROM_OUT_OF_RANGE;
    world->balls.items[index].velocity = velocity;
    ball_wake(world, index);
    return CAROM_OK;
}

carom_rotation carom_world_rotation_at(const carom_world *world, size_t index) {
    return world->rotations.items[index];
}

bool carom_world_may_turn(const carom_world *world) {
    return world->features & FEATURE_SPIN;
}

ball_turning carom_world_turning_at(const carom_world *world, size_t index) {
    const ball_properties *own = &world->properties.items[index];
    return turning_of(own->rolls, own->friction, own->inertia, world->rotations.items[index]);
}

carom_status carom_ball_get_rotation(const carom_world *world, carom_id id,
                                     carom_rotation *result) {
    uint32_t index = 0;
    if (!carom_find_ball(world, id, &index)) return CAROM_NO_SUCH_ID;
    *result = world->rotations.items[index];
    return CAROM_OK;
}

carom_status carom_ball_set_rotation(carom_world *world, carom_id id, carom_rotation rotation) {
    uint32_t index = 0;
    if (!carom_find_ball(world, id, &index)) return CAROM_NO_SUCH_ID;
    if (!in_range(rotation.spin) || !in_range(rotation.angle) || !vec_in_range(rotation.roll)) {
        return CAROM_OUT_OF_RANGE;
    }
    if (is_discrete(world) && !rotation_is_zero(rotation)) return CAROM_UNSUPPORTED;
    store_rotation(world, index, rotation);
    ball_wake(world, index);
    return CAROM_OK;
}

carom_status carom_ball_set_presence(carom_world *world, carom_id id, carom_presence presence) {
    uint32_t index = 0;
    if (!carom_find_ball(world, id, &index)) return CAROM_NO_SUCH_ID;
    if ((unsigned)presence > CAROM_OUT) return CAROM_OUT_OF_RANGE;
    if (world->balls.items[index].presence != presence) forget_past(world, index);
    world->balls.items[index].presence = (uint8_t)presence;
    return CAROM_OK;
}

/// Drops the warm starts of a ball that is about to go, wakes what it held up, and renumbers the
/// rest.
static void remove_warm_starts(carom_world *world, uint32_t index) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < world->warm_starts.count; i++) {
        warm_start each = world->warm_starts.items[i];
        const uint32_t other = each.kind == CAROM_BALL ? (uint32_t)each.other : each.ball;
        if (each.ball == index || other == index) {
            world->balls.items[each.ball].calm_ticks = 0;
            if (other < world->balls.count) world->balls.items[other].calm_ticks = 0;
            continue;
        }
        if (each.kind == CAROM_BALL && other > index) each.other -= 1;
        if (each.ball > index) each.ball -= 1;
        world->warm_starts.items[kept++] = each;
    }
    world->warm_starts.count = kept;
}

carom_status carom_ball_remove(carom_world *world, carom_id id) {
    uint32_t index = 0;
    if (!carom_find_ball(world, id, &index)) return CAROM_NO_SUCH_ID;
    remove_warm_starts(world, index);
    carom_joints_forget_ball(world, index);
    world->properties.count = world->rotations.count = --world->balls.count;
    const size_t later = world->balls.count - index;
    memmove(&world->balls.items[index], &world->balls.items[index + 1], later * sizeof(ball));
    memmove(&world->properties.items[index], &world->properties.items[index + 1],
            later * sizeof(ball_properties));
    memmove(&world->rotations.items[index], &world->rotations.items[index + 1],
            later * sizeof(carom_rotation));
    world_disturb(world);
    return CAROM_OK;
}

ball_definition carom_world_ball_def_at(const carom_world *world, size_t index) {
    const carom_rotation *from = &world->rotations.items[index];
    ball_definition def = ball_def_at(world, (uint32_t)index), *to = &def;
    ROTATION_PROPERTIES(COPY_PROPERTY)
    return def;
}

carom_status carom_ball_redefine(carom_world *world, carom_id id, const ball_definition *def) {
    uint32_t index = 0;
    if (!carom_find_ball(world, id, &index)) return CAROM_NO_SUCH_ID;
    const carom_status status = carom_body_check(CAROM_BALL, def, world->def.solver);
    if (status != CAROM_OK) return status;
    const ball_definition old = ball_def_at(world, index);
    if (!balls_are_alike(def, &old)) {
        carom_ball_configure(world, index, def);
        forget_past(world, index);
    }
    world->balls.items[index].velocity = def->velocity;
    store_rotation(world, index, ball_rotation(def));
    ball_wake(world, index);
    return CAROM_OK;
}
