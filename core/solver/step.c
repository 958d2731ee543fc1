// One tick, phase by phase. Until the last phase only the scratch changes, so a step that runs out
// of memory leaves the world as it was.
#include "core/solver/step.h"

#include <stdlib.h>

carom_scratch *carom_scratch_create(void) {
    return calloc(1, sizeof(carom_scratch));
}

void carom_scratch_destroy(carom_scratch *scratch) {
    if (!scratch) return;
    free(scratch->discs.items);
    free(scratch->kicks.items);
    free(scratch->path_numbers.items);
    free(scratch->slots.items);
    free(scratch->grid.starts.items);
    free(scratch->grid.strays.items);
    free(scratch->grid.found.items);
    free(scratch->queue.items);
    free(scratch->contacts.resting.items);
    free(scratch->contacts.firsts.items);
    free(scratch->contacts.tangles.items);
    free(scratch->contacts.near_walls.items);
    free(scratch->contacts.islands.items);
    free(scratch->contacts.bodies.items);
    free(scratch->contacts.springs.items);
    free(scratch->contacts.curved.items);
    free(scratch->jam);
    free(scratch->events.items);
    free(scratch->spare_events.items);
    carom_attraction_release(&scratch->attraction);
    free(scratch);
}

uint64_t carom_scratch_spent(const carom_scratch *scratch, carom_budget budget) {
    return (unsigned)budget < BUDGET_COUNT ? scratch->spent[budget] : 0;
}

/// Brings the trees up to date with the walls, goals and pockets that have been added.
static bool index_scenery(carom_world *w) {
    return (w->wall_tree.item_count == w->walls.count ||
            carom_tree_build(&w->wall_tree, w->walls.items, sizeof(wall), w->walls.count)) &&
           (w->sensor_tree.item_count == w->sensors.count ||
            carom_tree_build(&w->sensor_tree, w->sensors.items, sizeof(sensor), w->sensors.count));
}

static bool find_gravitation(step *s) {
    carom_world *world = s->world;
    if (world->def.attraction == 0.0) return true;
    if (!carom_attraction_reserve(&s->attraction, world) ||
        !ARRAY_RESERVE(world->gravitation, world->balls.count)) {
        return false;
    }
    if (!world->gravitation_known)
        carom_attraction_solve(&s->attraction, world, world->gravitation.items);
    world->gravitation_known = true;
    return true;
}

static bool any_bat_came_or_went(const carom_world *world) {
    for (uint32_t i = 0; i < world->bats.count; i++) {
        if (world->bats.items[i].present != world->bats.items[i].was_present) return true;
    }
    return false;
}

static bool stays_asleep(const carom_world *world) {
    if (!world->asleep || any_bat_came_or_went(world)) return false;
    for (uint32_t i = 0; i < world->bats.count; i++) {
        const bat *b = &world->bats.items[i];
        if (b->present && !vec_equal(b->position, b->target)) return false;
    }
    return true;
}

/// Without a force to press them together, bodies rest on nothing, and all this is skipped.
static bool rest(step *s) {
    carom_world *world = s->world;
    s->contacts.resting.count = s->contacts.tangles.count = 0;
    s->sought_overlaps = world->unsettled || any_bat_came_or_went(world);
    s->sought_contacts = s->forced || s->sought_overlaps || world->warm_starts.count > 0;
    if (!s->sought_contacts) return true;
    if (!carom_contacts_find(s)) return false;
    if (s->contacts.resting.count > 0 &&
        !(ARRAY_RESERVE(world->warm_starts, s->contacts.resting.count) && carom_sleep_settle(s) &&
          carom_springs_solve(s))) {
        return false;
    }
    carom_contacts_untangle(s);
    return true;
}

static bool step_continuously(step *s) {
    carom_world *world = s->world;
    if (stays_asleep(world)) return true;
    s->now = 0.0;
    s->unsettled = false;
    s->withheld = carom_vec(0.0, 0.0);
    if (!find_gravitation(s) || !carom_paths_start(s) || !rest(s)) return false;
    carom_sweep(s);
    if (world->sensors.count > 0) carom_paths_trace(s);
    carom_events_sort(s);
    if (s->out_of_memory) return false;
    world->asleep = carom_sleep_remember(s);
    carom_paths_finish(s);
    world->unsettled = s->unsettled;
    return true;
}

static bool step_discretely(step *s) {
    // With room for every event that it could report, it cannot fail half way.
    const size_t most = (size_t)s->world->balls.count * (s->world->sensors.count + 3);
    if (!ARRAY_RESERVE(s->events, most) || !ARRAY_RESERVE(s->spare_events, s->events.capacity)) {
        return false;
    }
    carom_discrete_step(s);
    carom_events_sort(s);
    return true;
}

carom_status carom_world_step(carom_world *world, carom_scratch *scratch, bool hits,
                              carom_events *events) {
    scratch->world = world;
    scratch->report_hits = hits;
    scratch->out_of_memory = false;
    scratch->events.count = 0;
    scratch->events_unsorted = false;
    const bool stepped = index_scenery(world) && (is_discrete(world) ? step_discretely(scratch)
                                                                     : step_continuously(scratch));
    if (events)
        *events = (carom_events){scratch->events.items, stepped ? scratch->events.count : 0};
    if (!stepped) return CAROM_NO_MEMORY;
    world->tick += 1;
    return CAROM_OK;
}
