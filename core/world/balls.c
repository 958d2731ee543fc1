// Adding, finding, placing and removing balls.
#include <string.h>

#include "core/world/world.h"

carom_ball_def carom_ball_defaults(void) {
    return (carom_ball_def){.mass = 1.0,
                            .damping = 1.0,
                            .restitution = 1.0,
                            .max_speed = INFINITY,
                            .layers = DEFAULT_LAYERS};
}

static bool is_plain(const carom_ball_def *def) {
    return def->mass < INFINITY && vec_is_zero(def->force) && def->damping == 1.0 &&
           def->max_speed == INFINITY && layers_are_default(def->layers);
}

carom_status carom_ball_check(const carom_world *world, const carom_ball_def *def) {
    const bool valid = vec_in_range(def->position) && vec_in_range(def->velocity) &&
                       positive_in_range(def->radius) &&
                       (def->mass == INFINITY || positive_in_range(def->mass)) &&
                       vec_in_range(def->force) && def->damping > 0.0 && def->damping <= 1.0 &&
                       is_restitution(def->restitution) && is_speed_limit(def->max_speed);
    if (!valid) return CAROM_OUT_OF_RANGE;
    const bool classic = is_plain(def) && def->restitution == 1.0;
    return is_discrete(world) && !classic ? CAROM_UNSUPPORTED : CAROM_OK;
}

void carom_ball_init(carom_world *world, uint32_t index, carom_id id, const carom_ball_def *def) {
    world->balls.items[index] = (ball){
        .position = def->position,
        .velocity = def->velocity,
        .radius = def->radius,
        .inverse_mass = 1.0 / def->mass,
        .restitution = def->restitution,
        .id = id,
        .flags = BALL_PLACED | (is_plain(def) ? BALL_PLAIN : 0),
    };
    world->properties.items[index] = (ball_properties){
        .force = def->force,
        .mass = def->mass,
        .damping = def->damping,
        .max_speed = def->max_speed,
        .half_decay = carom_power(def->damping, 0.5 * world->dt),
        .layers = def->layers,
    };
    if (!layers_are_default(def->layers)) world->layered = true;
}

carom_status carom_world_add_ball(carom_world *world, const carom_ball_def *def, carom_id *id) {
    const carom_status status = carom_ball_check(world, def);
    if (status != CAROM_OK) return status;
    if (world->next_ball == INT32_MAX) return CAROM_OUT_OF_RANGE;
    if (!ARRAY_MAKE_ROOM(world->balls) || !ARRAY_MAKE_ROOM(world->properties))
        return CAROM_NO_MEMORY;
    if (id) *id = world->next_ball;
    carom_ball_init(world, world->balls.count, world->next_ball++, def);
    world->properties.count = ++world->balls.count;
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

static bool find_ball(const carom_world *world, carom_id id, uint32_t *index) {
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
    if (!find_ball(world, id, &index)) return CAROM_NO_SUCH_ID;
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
    if (!find_ball(world, id, &index)) return CAROM_NO_SUCH_ID;
    if (!vec_in_range(position) || !vec_in_range(velocity)) return CAROM_OUT_OF_RANGE;
    world->balls.items[index].position = position;
    world->balls.items[index].velocity = velocity;
    forget_past(world, index);
    return CAROM_OK;
}

carom_status carom_ball_set_presence(carom_world *world, carom_id id, carom_presence presence) {
    uint32_t index = 0;
    if (!find_ball(world, id, &index)) return CAROM_NO_SUCH_ID;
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
            world->balls.items[other].calm_ticks = 0;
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
    if (!find_ball(world, id, &index)) return CAROM_NO_SUCH_ID;
    remove_warm_starts(world, index);
    world->properties.count = --world->balls.count;
    const size_t later = world->balls.count - index;
    memmove(&world->balls.items[index], &world->balls.items[index + 1], later * sizeof(ball));
    memmove(&world->properties.items[index], &world->properties.items[index + 1],
            later * sizeof(ball_properties));
    world_disturb(world);
    return CAROM_OK;
}
