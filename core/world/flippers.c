// Adding and reading flippers.
#include "core/world/controls.h"
#include "core/world/sized.h"
#include "core/world/world.h"

static const carom_flipper_def default_flipper = {sizeof default_flipper, .restitution = 1.0,
                                                  .friction = 1.0, .layers = {1, UINT32_MAX}};

void carom_flipper_defaults(carom_flipper_def *def, size_t size) {
    sized_fill(def, size, &default_flipper);
}

static bool is_valid(const carom_flipper_def *def) {
    return vec_in_range(def->pivot) && positive_in_range(def->length) &&
           positive_in_range(def->radius) && fabs(def->rest) <= CAROM_FLIPPER_ANGLE_MAX &&
           fabs(def->raised) <= CAROM_FLIPPER_ANGLE_MAX && positive_in_range(def->speed) &&
           is_amount(def->restitution) && is_amount(def->friction) &&
           def->button < CAROM_BUTTONS_MAX;
}

carom_status carom_world_add_flipper(carom_world *world, const carom_flipper_def *def,
                                     carom_id *id) {
    flipper added = {default_flipper};
    if (!sized_import(&added.def, def) || is_discrete(world)) return CAROM_UNSUPPORTED;
    if (!is_valid(&added.def)) return CAROM_OUT_OF_RANGE;
    if ((uint32_t)added.def.bat >= world->bats.count) return CAROM_NO_SUCH_ID;
    added.angle = added.def.rest;
    if (!ARRAY_PUSH(world->flippers, added)) return CAROM_NO_MEMORY;
    if (id) *id = (carom_id)world->flippers.count - 1;
    world->features |= FEATURE_BATS;
    world_disturb(world);
    return CAROM_OK;
}

size_t carom_world_flipper_count(const carom_world *world) {
    return world->flippers.count;
}

double carom_world_flipper_angle(const carom_world *world, size_t index) {
    return world->flippers.items[index].angle;
}

void carom_world_lower_flippers(carom_world *world) {
    for (uint32_t i = 0; i < world->flippers.count; i++) {
        flipper *each = &world->flippers.items[i];
        each->angle = each->def.rest;
        each->angular_velocity = 0.0;
        world_disturb(world);
    }
}
