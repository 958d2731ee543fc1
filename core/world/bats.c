// Adding, steering and placing bats.
#include "core/world/world.h"

carom_bat_def carom_bat_defaults(void) {
    return (carom_bat_def){.restitution = 1.0, .max_speed = INFINITY, .layers = DEFAULT_LAYERS};
}

static bool is_area(carom_box area) {
    return in_range(area.left) && in_range(area.top) && in_range(area.right) &&
           in_range(area.bottom) && area.left <= area.right && area.top <= area.bottom;
}

static carom_status check_bat(const carom_world *world, const carom_bat_def *def) {
    const bool valid = vec_in_range(def->position) && positive_in_range(def->radius) &&
                       (!def->has_area || is_area(def->area)) && is_restitution(def->restitution) &&
                       is_speed_limit(def->max_speed);
    if (!valid) return CAROM_OUT_OF_RANGE;
    const bool classic = !def->has_area && def->restitution == 1.0 && def->max_speed == INFINITY &&
                         layers_are_default(def->layers);
    return is_discrete(world) && !classic ? CAROM_UNSUPPORTED : CAROM_OK;
}

/// A bat that is too wide for its area stays in the middle of it.
static carom_box range_of(const carom_world *world, const carom_bat_def *def) {
    if (is_discrete(world)) return box_around(carom_vec(0.0, 0.0), CAROM_MAGNITUDE_MAX);
    const carom_box table = {0.0, 0.0, world->def.size.x, world->def.size.y};
    carom_box area = def->has_area ? def->area : table;
    if (world->def.border) {
        area = box_between(box_nearest(table, carom_vec(area.left, area.top)),
                           box_nearest(table, carom_vec(area.right, area.bottom)));
    }
    carom_box range = box_grown(area, -def->radius);
    if (range.left > range.right) range.left = range.right = 0.5 * (area.left + area.right);
    if (range.top > range.bottom) range.top = range.bottom = 0.5 * (area.top + area.bottom);
    return range;
}

carom_status carom_world_add_bat(carom_world *world, const carom_bat_def *def, carom_id *id) {
    const carom_status status = check_bat(world, def);
    if (status != CAROM_OK) return status;
    if (!ARRAY_MAKE_ROOM(world->bats)) return CAROM_NO_MEMORY;
    if (id) *id = (carom_id)world->bats.count;
    const carom_box range = range_of(world, def);
    world->bats.items[world->bats.count++] = (bat){
        .position = def->position,
        .target = box_nearest(range, def->position),
        .range = range,
        .radius = def->radius,
        .restitution = def->restitution,
        .max_speed = def->max_speed,
        .layers = def->layers,
        .present = true,
    };
    world_disturb(world);
    return CAROM_OK;
}

size_t carom_world_bat_count(const carom_world *world) {
    return world->bats.count;
}

carom_bat carom_world_bat_at(const carom_world *world, size_t index) {
    const bat *b = &world->bats.items[index];
    return (carom_bat){
        .id = (carom_id)index,
        .present = b->present,
        .position = b->position,
        .velocity = b->present ? b->velocity : carom_vec(0.0, 0.0),
        .target = b->target,
        .radius = b->radius,
    };
}

carom_status carom_bat_set_target(carom_world *world, carom_id id, carom_vec2 target) {
    if ((uint32_t)id >= world->bats.count) return CAROM_NO_SUCH_ID;
    if (!vec_in_range(target)) return CAROM_OUT_OF_RANGE;
    world->bats.items[id].target = box_nearest(world->bats.items[id].range, target);
    return CAROM_OK;
}

carom_status carom_bat_place(carom_world *world, carom_id id, carom_vec2 position) {
    const carom_status status = carom_bat_set_target(world, id, position);
    if (status != CAROM_OK) return status;
    bat *b = &world->bats.items[id];
    b->was_present = false; // It arrives anew, so its old contacts mean nothing.
    b->position = b->target;
    b->velocity = carom_vec(0.0, 0.0);
    return CAROM_OK;
}

// The next step compares `present` with `was_present`, so a change that is undone leaves no trace.
carom_status carom_bat_set_present(carom_world *world, carom_id id, bool present) {
    if ((uint32_t)id >= world->bats.count) return CAROM_NO_SUCH_ID;
    world->bats.items[id].present = present;
    return CAROM_OK;
}
