// The balls' visits to zones. For each ball and zone, `enter` and `leave` alternate, whether the
// ball moved, was put somewhere or taken away, or the zone was switched.
#include "core/solver/events.h"
#include "core/solver/phases.h"
#include "core/world/zones.h"

static void report(step *s, bool enters, carom_id ball_id, int32_t zone_id, double time,
                   carom_vec2 point) {
    const carom_event event = {.type = enters ? CAROM_EVENT_ENTER : CAROM_EVENT_LEAVE,
                               .ball = ball_id,
                               .other = zone_id,
                               .time = lesser(time / s->world->dt, 1.0),
                               .point = point};
    carom_events_add(s, &event);
}

void carom_visits_trace(step *s, uint32_t slot, carom_vec2 to, double end) {
    const carom_world *world = s->world;
    const carom_vec2 from = origin_of(s, slot);
    const double start = s->paths.since[slot];
    if (vec_equal(from, to) || ball_of(s, slot)->id < 0) return;
    tree_search search = tree_search_box(&world->zone_tree, box_between(from, to));
    for (int32_t id = 0; tree_next(&search, &id);) {
        const zone *z = &world->zones.items[id];
        if (!zone_sees(z, layers_of(s, slot).group)) continue;
        crossings list;
        carom_zone_cross(world, z, from, to, &list, &s->work);
        for (uint32_t i = 0; i < list.count; i++) {
            const double share = list.shares[i];
            report(s, list.starts_inside == (i % 2 == 1), ball_of(s, slot)->id, id,
                   lesser(start + (end - start) * share, end),
                   add_scaled(from, carom_sub(to, from), share));
        }
    }
}

/// Reports the zones that a ball has entered, or else left, since the last step.
static void report_changes(step *s, bool enters, const sighting *before, const sighting *now) {
    const carom_world *world = s->world;
    const carom_vec2 point = enters ? now->position : before->position;
    tree_search search = tree_search_box(&world->zone_tree, box_around(point, 0.0));
    for (int32_t id = 0; tree_next(&search, &id);) {
        const zone *z = &world->zones.items[id];
        const bool was_in = z->was_enabled && z->mask & before->group &&
                            carom_zone_contains(world, z, before->position);
        const bool is_in = zone_sees(z, now->group) && carom_zone_contains(world, z, now->position);
        if (was_in != is_in && is_in == enters) report(s, enters, now->id, id, 0.0, point);
    }
}

// Both lists are in order of id. A ball that is missing from one is in no group there.
static void catch_up(step *s) {
    const carom_world *world = s->world;
    const bool switched = carom_zones_have_switched(world);
    const uint32_t count = sighted_count(world);
    for (uint32_t old = 0, index = 0; old < world->sightings.count || index < count;) {
        const sighting none = {.id = INT32_MAX};
        sighting before = old < world->sightings.count ? world->sightings.items[old] : none;
        sighting now = index < count ? sighting_of(world, index) : none;
        old += before.id <= now.id;
        index += now.id <= before.id;
        if (before.id < now.id) now = (sighting){.id = before.id};
        if (now.id < before.id) before = (sighting){.id = now.id};
        if (!switched && sightings_equal(&before, &now)) continue;
        if (before.group) report_changes(s, false, &before, &now);
        if (now.group) report_changes(s, true, &before, &now);
    }
}

/// Returns false if that takes more work than the first look for impacts may.
static bool find_grounds(carom_world *world) {
    const uint64_t budget =
        FIRST_LOOK_FACTOR * (WORK_BASE + (uint64_t)WORK_PER_DISC * world->balls.count);
    uint64_t work = 0;
    for (uint32_t i = 0; i < world->balls.count; i++) {
        const ball *b = &world->balls.items[i];
        const uint32_t group = world->properties.items[i].layers.group;
        world->grounds.items[i] = b->presence == CAROM_IN_PLAY && work < budget
                                      ? carom_ground_at(world, b->position, group, &work)
                                      : (ground){world->surface};
    }
    return work < budget;
}

bool carom_visits_start(step *s) {
    carom_world *world = s->world;
    if (!ARRAY_RESERVE(world->sightings, world->balls.count) ||
        !ARRAY_RESERVE(world->grounds, world->balls.count)) {
        return false;
    }
    if (world->unsettled) catch_up(s);
    s->lacks_grounds = !find_grounds(world);
    return true;
}

void carom_visits_estimate(step *s, uint64_t budget) {
    const carom_world *world = s->world;
    if (s->lacks_grounds) s->work += budget;
    const uint64_t most = (uint64_t)WORK_PER_ZONE * world->zones.count +
                          (uint64_t)WORK_PER_EDGE * world->zone_points.count;
    if (most * s->discs.count * CAROM_ZONE_POINTS_MAX < budget) return;
    for (uint32_t slot = 0; slot < s->discs.count && s->work < budget; slot++) {
        if (!is_moving(s, slot)) continue;
        const carom_vec2 from = origin_of(s, slot), to = position_at(s, slot, world->dt);
        tree_search search = tree_search_box(&world->zone_tree, box_between(from, to));
        crossings list;
        for (int32_t id = 0; tree_next(&search, &id);)
            carom_zone_cross(world, &world->zones.items[id], from, to, &list, &s->work);
    }
}
