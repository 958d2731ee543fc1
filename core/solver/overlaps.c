// Finding bodies that overlap, as a check on where a scene puts them.
#include <stdlib.h>

#include "core/solver/pairs.h"
#include "core/solver/phases.h"
#include "core/solver/stand_ins.h"

static carom_kind kind_of(const step *s, uint32_t slot) {
    if (is_flipper(s, slot)) return CAROM_FLIPPER;
    return disc_is(s, slot, DISC_BAT) || is_runner(s, slot) ? CAROM_BAT : CAROM_BALL;
}

static carom_id id_of(const step *s, uint32_t slot) {
    if (is_flipper(s, slot)) return (carom_id)(bat_of(s, slot)->flipper - s->world->flippers.items);
    if (is_runner(s, slot)) return runner_id(ball_of(s, slot)->id);
    return disc_is(s, slot, DISC_BAT) ? (carom_id)bat_id_of(s, slot) : ball_of(s, slot)->id;
}

static bool overlaps_disc(step *s, uint32_t slot, carom_overlap *overlap) {
    carom_grid_find_near(s, slot, 0, 0.0);
    uint32_t first = NO_SLOT;
    for (uint32_t i = 0; i < s->grid.found.count; i++) {
        const uint32_t other = s->grid.found.items[i];
        const double small = lesser(s->paths.radius[slot], s->paths.radius[other]);
        if (other == slot || gap_between(s, slot, other) >= -TOUCH_DEPTH * small) continue;
        if (!discs_collide(s, slot, other)) continue;
        if (first == NO_SLOT || s->discs.items[other].body < s->discs.items[first].body)
            first = other;
    }
    if (first == NO_SLOT) return false;
    overlap->other_kind = kind_of(s, first);
    overlap->other = id_of(s, first);
    return true;
}

static bool overlaps_wall(const step *s, uint32_t slot, carom_overlap *overlap) {
    const carom_world *world = s->world;
    const carom_vec2 position = origin_of(s, slot), half = half_span_of(s, slot);
    const double radius = (1.0 - TOUCH_DEPTH) * s->paths.radius[slot];
    overlap->other_kind = CAROM_WALL;
    for (carom_id side = CAROM_BORDER_TOP; world->def.border && side >= CAROM_BORDER_LEFT; side--) {
        overlap->other = side;
        const double distance = side_distance(border_range(world, 0.0), side, position);
        if (distance - fabs(carom_dot(half, border_normal(side))) < radius) return true;
    }
    tree_search search =
        tree_search_box(&world->wall_tree, box_widened(box_around(position, radius), half));
    while (tree_next(&search, &overlap->other)) {
        const wall *w = &world->walls.items[overlap->other];
        if (!w->enabled || !layers_meet(layers_of(s, slot), w->layers)) continue;
        const wall_point nearest = carom_spine_nearest(w, position, half).nearest;
        // A body may be part of the way through a one-sided wall.
        if (nearest.distance < radius && nearest.solid) return true;
    }
    return false;
}

static bool find_first_overlap(step *s, carom_overlap *overlap) {
    for (uint32_t body = 0; body < s->world->balls.count + s->world->bats.count; body++) {
        const uint32_t slot = s->slots.items[body];
        if (slot == NO_SLOT || disc_is(s, slot, DISC_FIXED) || is_flipper(s, slot)) continue;
        carom_overlap found = {.kind = kind_of(s, slot), .id = id_of(s, slot)};
        if (!overlaps_wall(s, slot, &found) && !overlaps_disc(s, slot, &found)) continue;
        *overlap = found;
        return true;
    }
    return false;
}

carom_status carom_world_find_overlap(const carom_world *world, carom_overlap *overlap,
                                      bool *found) {
    // A step that takes no time sorts the discs by their radii alone. The copy shares the world's
    // arrays, which starting a step only reads, unless it needs stand-ins.
    carom_world still = *world;
    still.dt = 0.0;
    still.def.attraction = 0.0;
    still.zones.count = 0;
    still.wall_tree = (box_tree){.item_count = 0};
    step own = {.world = &still}, *s = &own;
    const bool stands_in = world->features & FEATURE_BATS;
    const bool ready =
        (!stands_in || carom_stand_ins_add_to_copy(s, world)) && carom_paths_start(s) &&
        carom_tree_build(&still.wall_tree, still.walls.items, sizeof(wall), still.walls.count);
    *found = ready && find_first_overlap(s, overlap);
    free(still.wall_tree.nodes.items);
    if (stands_in) carom_stand_ins_free_copy(&still);
    carom_step_release(s);
    return ready ? CAROM_OK : CAROM_NO_MEMORY;
}
