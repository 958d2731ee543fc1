// The surface of the table, and the zones on it.
#include "core/world/zones.h"

#include "core/world/sized.h"

static const carom_zone_def default_zone = {sizeof default_zone, .mask = UINT32_MAX,
                                            .enabled = true};

static bool is_surface(carom_surface surface) {
    return is_amount(surface.sliding) && is_amount(surface.rolling) && is_amount(surface.spinning);
}

carom_status carom_world_set_surface(carom_world *world, carom_surface surface) {
    if (!is_surface(surface)) return CAROM_OUT_OF_RANGE;
    if (is_discrete(world) && !surface_is_smooth(surface)) return CAROM_UNSUPPORTED;
    world->surface = surface;
    if (!surface_is_smooth(surface)) world->features |= FEATURE_GROUND;
    world_wake(world);
    return CAROM_OK;
}

void carom_zone_defaults(carom_zone_def *def, size_t size) {
    sized_fill(def, size, &default_zone);
}

static bool has_valid_shape(const carom_zone_def *def) {
    if (def->point_count == 0) return vec_in_range(def->centre) && positive_in_range(def->radius);
    bool valid = def->points && def->radius == 0.0 && def->point_count >= 3 &&
                 def->point_count <= CAROM_ZONE_POINTS_MAX;
    for (size_t i = 0; valid && i < def->point_count; i++) valid = vec_in_range(def->points[i]);
    return valid;
}

carom_status carom_world_add_zone(carom_world *world, const carom_zone_def *def, carom_id *id) {
    carom_zone_def own = default_zone;
    if (!sized_import(&own, def)) return CAROM_UNSUPPORTED;
    if (!has_valid_shape(&own) || !vec_in_range(own.gravity) || !is_surface(own.surface)) {
        return CAROM_OUT_OF_RANGE;
    }
    if (is_discrete(world)) return CAROM_UNSUPPORTED;
    if (!ARRAY_MAKE_ROOM(world->zones) ||
        !ARRAY_RESERVE(world->zone_points, world->zone_points.count + own.point_count)) {
        return CAROM_NO_MEMORY;
    }
    zone added = {
        .box = box_around(own.point_count ? own.points[0] : own.centre, own.radius),
        .centre = own.centre,
        .radius = own.radius,
        .first_point = world->zone_points.count,
        .point_count = (uint32_t)own.point_count,
        .mask = own.mask,
        .has_surface = own.has_surface,
        .enabled = own.enabled,
        .surface = own.surface,
        .gravity = own.gravity,
    };
    for (size_t i = 0; i < own.point_count; i++) {
        added.box = box_union(added.box, box_around(own.points[i], 0.0));
        world->zone_points.items[world->zone_points.count++] = own.points[i];
    }
    if (id) *id = (carom_id)world->zones.count;
    world->zones.items[world->zones.count++] = added;
    world->features |= FEATURE_GROUND;
    world_wake(world);
    return CAROM_OK;
}

bool carom_zone_is_enabled(const carom_world *world, carom_id id) {
    return (uint32_t)id < world->zones.count && world->zones.items[id].enabled;
}

carom_status carom_zone_set_enabled(carom_world *world, carom_id id, bool enabled) {
    if ((uint32_t)id >= world->zones.count) return CAROM_NO_SUCH_ID;
    if (world->zones.items[id].enabled != enabled) world_wake(world);
    world->zones.items[id].enabled = enabled;
    return CAROM_OK;
}

void carom_zones_remember(carom_world *world) {
    world->sightings.count = sighted_count(world);
    for (uint32_t i = 0; i < world->sightings.count; i++)
        world->sightings.items[i] = sighting_of(world, i);
    for (uint32_t i = 0; i < world->zones.count; i++)
        world->zones.items[i].was_enabled = world->zones.items[i].enabled;
}

bool carom_zones_have_switched(const carom_world *world) {
    for (uint32_t i = 0; i < world->zones.count; i++) {
        if (world->zones.items[i].enabled != world->zones.items[i].was_enabled) return true;
    }
    return false;
}

bool carom_zones_have_changes(const carom_world *world) {
    if (world->zones.count == 0) return false;
    if (world->sightings.count != world->balls.count) return true;
    for (uint32_t i = 0; i < world->balls.count; i++) {
        const sighting now = sighting_of(world, i);
        if (!sightings_equal(&world->sightings.items[i], &now)) return true;
    }
    return carom_zones_have_switched(world);
}
