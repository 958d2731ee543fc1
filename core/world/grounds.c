// Which zones a point is in, where a path crosses their edges, and what they do there.
#include "core/world/zones.h"

// A ray to the right crosses an odd number of edges. The test is exact, so a point on an edge that
// two polygons share is in just one of them.
static bool polygon_contains(const carom_vec2 *corners, uint32_t count, carom_vec2 point) {
    bool inside = false;
    for (uint32_t i = 0, before = count - 1; i < count; before = i++) {
        const carom_vec2 a = corners[before], b = corners[i];
        if ((a.y > point.y) == (b.y > point.y)) continue;
        inside ^= (a.y < b.y ? carom_orient(a, b, point) : carom_orient(b, a, point)) > 0.0;
    }
    return inside;
}

bool carom_zone_contains(const carom_world *world, const zone *z, carom_vec2 point) {
    if (!vec_equal(box_nearest(z->box, point), point)) return false;
    return z->point_count == 0
               ? length_squared(carom_sub(point, z->centre)) <= square(z->radius)
               : polygon_contains(&world->zone_points.items[z->first_point], z->point_count, point);
}

ground carom_ground_at(const carom_world *world, carom_vec2 point, uint32_t group, uint64_t *work) {
    ground found = {world->surface};
    int32_t top = -1;
    tree_search search = tree_search_box(&world->zone_tree, box_around(point, 0.0));
    for (int32_t id = 0; tree_next(&search, &id);) {
        const zone *z = &world->zones.items[id];
        *work += zone_work(z);
        if (!zone_sees(z, group) || !zone_acts(z) || !carom_zone_contains(world, z, point))
            continue;
        found.gravity = vec_into_range(carom_add(found.gravity, z->gravity));
        if (z->has_surface && id > top) found.surface = z->surface, top = id;
    }
    return found;
}

// ---- Crossings ----------------------------------------------------------------------------------

static void insert(crossings *list, double share) {
    uint32_t at = list->count++;
    for (; at > 0 && list->shares[at - 1] > share; at--) list->shares[at] = list->shares[at - 1];
    list->shares[at] = share;
}

static void cross_circle(const zone *z, carom_vec2 from, carom_vec2 to, bool ends_inside,
                         crossings *list) {
    // The line is nearest to the centre at the share `middle`, and inside for `half` either way.
    const carom_vec2 offset = carom_sub(z->centre, from), way = carom_sub(to, from);
    const double squared = length_squared(way), along = carom_dot(offset, way);
    const double room = squared * square(z->radius) - square(carom_cross(offset, way));
    const double middle = squared > 0.0 ? along / squared : 0.0;
    const double half = room > 0.0 ? sqrt(room) / squared : 0.0;
    // Rounding must not make a visit of a path that starts or ends on the edge.
    const bool passes =
        !list->starts_inside && !ends_inside && half > 0.0 && middle > 0.0 && middle < 1.0;
    if (passes || (ends_inside && !list->starts_inside))
        insert(list, clamp(middle - half, 0.0, 1.0));
    if (passes || (list->starts_inside && !ends_inside))
        insert(list, clamp(middle + half, 0.0, 1.0));
}

// The edges cut the path into stretches, and the middle of each says whether it is inside. Corners,
// and paths that run along an edge, then need no rule of their own.
static void cross_polygon(const carom_world *world, const zone *z, carom_vec2 from, carom_vec2 to,
                          bool ends_inside, crossings *list, uint64_t *work) {
    const carom_vec2 *corners = &world->zone_points.items[z->first_point];
    const carom_box box = box_between(from, to);
    crossings cuts;
    cuts.count = 0;
    for (uint32_t i = 0, before = z->point_count - 1; i < z->point_count; before = i++) {
        const carom_box edge = box_between(corners[before], corners[i]);
        if (!boxes_meet(&box, &edge)) continue;
        const carom_intersection cut = carom_intersect(from, to, corners[before], corners[i]);
        if (cut.meet == CAROM_MEET_POINT) insert(&cuts, cut.t_first);
    }
    *work += cuts.count * zone_work(z);
    bool inside = list->starts_inside;
    for (uint32_t i = 0; i < cuts.count; i++) {
        const bool is_last = i + 1 == cuts.count;
        if (!is_last && cuts.shares[i + 1] == cuts.shares[i]) continue;
        const double middle = is_last ? 1.0 : 0.5 * (cuts.shares[i] + cuts.shares[i + 1]);
        const bool next =
            is_last ? ends_inside
                    : carom_zone_contains(world, z, add_scaled(from, carom_sub(to, from), middle));
        if (next != inside) insert(list, cuts.shares[i]);
        inside = next;
    }
    if (inside != ends_inside) insert(list, 1.0);
}

void carom_zone_cross(const carom_world *world, const zone *z, carom_vec2 from, carom_vec2 to,
                      crossings *list, uint64_t *work) {
    const bool ends_inside = carom_zone_contains(world, z, to);
    list->starts_inside = carom_zone_contains(world, z, from);
    list->count = 0;
    *work += zone_work(z);
    if (z->point_count == 0) {
        cross_circle(z, from, to, ends_inside, list);
    } else {
        cross_polygon(world, z, from, to, ends_inside, list, work);
    }
}

double carom_ground_ends(const carom_world *world, carom_vec2 from, carom_vec2 to, uint32_t group,
                         uint64_t *work) {
    double first = 1.0;
    tree_search search = tree_search_box(&world->zone_tree, box_between(from, to));
    for (int32_t id = 0; tree_next(&search, &id);) {
        const zone *z = &world->zones.items[id];
        *work += 1;
        if (!zone_sees(z, group) || !zone_acts(z)) continue;
        crossings list;
        carom_zone_cross(world, z, from, to, &list, work);
        if (list.count > 0) first = lesser(first, list.shares[0]);
    }
    return first;
}
