// Worlds, and the things in them that do not move.
#include "core/world/world.h"

#include <stdlib.h>

/// Below this, products of speeds and a tick's length could overflow.
static const double TICK_RATE_MIN = 1e-9;

const char *carom_status_text(carom_status status) {
    switch (status) {
    case CAROM_OK:
        return "ok";
    case CAROM_NO_MEMORY:
        return "out of memory";
    case CAROM_NO_SUCH_ID:
        return "no such id";
    case CAROM_OUT_OF_RANGE:
        return "a number is out of range";
    case CAROM_UNSUPPORTED:
        return "not supported by this solver or these rules";
    case CAROM_BAD_SNAPSHOT:
        return "the snapshot is damaged or from another scene";
    }
    return "unknown status";
}

carom_world_def carom_world_defaults(void) {
    return (carom_world_def){.border = true, .tick_rate = 60.0};
}

static carom_status check_world(const carom_world_def *def) {
    const bool valid = positive_in_range(def->size.x) && positive_in_range(def->size.y) &&
                       def->tick_rate >= TICK_RATE_MIN && in_range(def->tick_rate) &&
                       vec_in_range(def->gravity) && in_range(def->attraction);
    if (!valid || (unsigned)def->solver > CAROM_SOLVER_DISCRETE) return CAROM_OUT_OF_RANGE;
    const bool classic = def->border && vec_is_zero(def->gravity) && def->attraction == 0.0;
    return def->solver == CAROM_SOLVER_DISCRETE && !classic ? CAROM_UNSUPPORTED : CAROM_OK;
}

carom_status carom_world_create(const carom_world_def *def, carom_world **world) {
    *world = NULL;
    const carom_status status = check_world(def);
    if (status != CAROM_OK) return status;
    *world = malloc(sizeof **world);
    if (!*world) return CAROM_NO_MEMORY;
    **world = (carom_world){
        .def = *def, .dt = 1.0 / def->tick_rate, .border_friction = 1.0, .unsettled = true};
    return CAROM_OK;
}

void carom_world_destroy(carom_world *world) {
    if (!world) return;
    free(world->balls.items);
    free(world->properties.items);
    free(world->rotations.items);
    free(world->bats.items);
    free(world->zones.items);
    free(world->zone_points.items);
    free(world->joints.items);
    free(world->flippers.items);
    free(world->walls.items);
    free(world->sensors.items);
    free(world->warm_starts.items);
    carom_tree_release(&world->wall_tree);
    carom_tree_release(&world->sensor_tree);
    free(world->gravitation.items);
    carom_tree_release(&world->zone_tree);
    free(world->grounds.items);
    free(world->sightings.items);
    free(world);
}

uint64_t carom_world_tick(const carom_world *world) {
    return world->tick;
}

carom_vec2 carom_world_gravity(const carom_world *world) {
    return world->def.gravity;
}

carom_status carom_world_set_gravity(carom_world *world, carom_vec2 gravity) {
    if (!vec_in_range(gravity)) return CAROM_OUT_OF_RANGE;
    if (vec_equal(gravity, world->def.gravity)) return CAROM_OK;
    if (is_discrete(world)) return CAROM_UNSUPPORTED;
    world->def.gravity = gravity;
    world_wake(world);
    return CAROM_OK;
}

// ---- Walls --------------------------------------------------------------------------------------

carom_wall_def carom_wall_defaults(void) {
    return (carom_wall_def){.restitution = 1.0, .layers = DEFAULT_LAYERS, .enabled = true};
}

carom_status carom_world_add_wall(carom_world *world, const carom_wall_def *def, carom_id *id) {
    const bool valid = vec_in_range(def->from) && vec_in_range(def->to) &&
                       (!def->is_arc || vec_in_range(def->through)) && def->restitution >= 0.0 &&
                       in_range(def->restitution) && (unsigned)def->side <= CAROM_SIDE_RIGHT;
    if (!valid) return CAROM_OUT_OF_RANGE;
    if (is_discrete(world)) return CAROM_UNSUPPORTED;
    if (!ARRAY_MAKE_ROOM(world->walls)) return CAROM_NO_MEMORY;
    if (id) *id = (carom_id)world->walls.count;
    world->walls.items[world->walls.count++] = carom_wall_make(def);
    world_disturb(world);
    return CAROM_OK;
}

bool carom_wall_is_enabled(const carom_world *world, carom_id id) {
    return (uint32_t)id < world->walls.count && world->walls.items[id].enabled;
}

carom_status carom_wall_set_enabled(carom_world *world, carom_id id, bool enabled) {
    if ((uint32_t)id >= world->walls.count) return CAROM_NO_SUCH_ID;
    if (world->walls.items[id].enabled != enabled) world_disturb(world);
    world->walls.items[id].enabled = enabled;
    return CAROM_OK;
}

carom_status carom_wall_set_friction(carom_world *world, carom_id id, double friction) {
    if (id < CAROM_BORDER_LEFT || id >= (carom_id)world->walls.count) return CAROM_NO_SUCH_ID;
    if (!is_amount(friction)) return CAROM_OUT_OF_RANGE;
    double *own = id < 0 ? &world->border_friction : &world->walls.items[id].friction;
    // Until a world has stepped, nothing in it is asleep.
    if (*own != friction && world->tick > 0) world_wake(world);
    *own = friction;
    return CAROM_OK;
}

// ---- Goals and pockets --------------------------------------------------------------------------

static carom_status add_sensor(carom_world *world, sensor added, carom_id *next, carom_id *id) {
    if (!vec_in_range(added.from) || !vec_in_range(added.to)) return CAROM_OUT_OF_RANGE;
    if (!ARRAY_MAKE_ROOM(world->sensors)) return CAROM_NO_MEMORY;
    added.box = box_grown(box_between(added.from, added.to), added.radius);
    added.id = (*next)++;
    if (id) *id = added.id;
    world->sensors.items[world->sensors.count++] = added;
    return CAROM_OK;
}

carom_status carom_world_add_goal(carom_world *world, carom_vec2 from, carom_vec2 to,
                                  carom_id *id) {
    return add_sensor(world, (sensor){.from = from, .to = to}, &world->next_goal, id);
}

carom_status carom_world_add_pocket(carom_world *world, carom_vec2 centre, double radius,
                                    carom_id *id) {
    if (!positive_in_range(radius)) return CAROM_OUT_OF_RANGE;
    const sensor pocket = {.from = centre, .to = centre, .radius = radius};
    return add_sensor(world, pocket, &world->next_pocket, id);
}
