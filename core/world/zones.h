// Zones, as a step and a snapshot need them.
#ifndef CAROM_WORLD_ZONES_H
#define CAROM_WORLD_ZONES_H

#include "core/world/world.h"

static inline bool zone_sees(const zone *z, uint32_t group) {
    return z->enabled && z->mask & group;
}

/// Whether it does more than report.
static inline bool zone_acts(const zone *z) {
    return z->has_surface || !vec_is_zero(z->gravity);
}

// What looking at a zone costs, in the units of a step's work. Functions add it to `work`.
enum { WORK_PER_ZONE = 16, WORK_PER_EDGE = 2 };

static inline uint64_t zone_work(const zone *z) {
    return WORK_PER_ZONE + WORK_PER_EDGE * z->point_count;
}

/// A circle contains its edge. A polygon contains what an odd number of its loops enclose.
bool carom_zone_contains(const carom_world *world, const zone *z, carom_vec2 point);

/// Where a straight path goes in and out of a zone, by turns, as shares of its length.
typedef struct crossings {
    bool starts_inside;
    uint32_t count;
    double shares[CAROM_ZONE_POINTS_MAX + 1];
} crossings;

/// The result agrees with carom_zone_contains at both ends, whatever the rounding.
void carom_zone_cross(const carom_world *world, const zone *z, carom_vec2 from, carom_vec2 to,
                      crossings *list, uint64_t *work);

// These two need the world's `zone_tree`.

ground carom_ground_at(const carom_world *world, carom_vec2 point, uint32_t group, uint64_t *work);

/// The share of a straight path at which it first crosses the edge of a zone that acts, or 1.
double carom_ground_ends(const carom_world *world, carom_vec2 from, carom_vec2 to, uint32_t group,
                         uint64_t *work);

// ---- What the zones last saw --------------------------------------------------------------------

/// How many of the balls the zones report. Runners, which have no ball's id, come after them.
static inline uint32_t sighted_count(const carom_world *world) {
    uint32_t count = world->balls.count;
    while (count > 0 && world->balls.items[count - 1].id < 0) count--;
    return count;
}

static inline sighting sighting_of(const carom_world *world, uint32_t index) {
    const ball *b = &world->balls.items[index];
    const uint32_t group = world->properties.items[index].layers.group;
    return (sighting){b->position, b->id, b->presence == CAROM_OUT ? 0 : group};
}

static inline bool sightings_equal(const sighting *a, const sighting *b) {
    return vec_equal(a->position, b->position) && a->id == b->id && a->group == b->group;
}

/// Notes the balls and the zones as they are. `sightings` must have room for every ball.
void carom_zones_remember(carom_world *world);

// Since then:
bool carom_zones_have_switched(const carom_world *world);
bool carom_zones_have_changes(const carom_world *world);

#endif
