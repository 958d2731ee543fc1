// One tick, phase by phase. Until the sweep is over only the scratch changes, so a step that runs
// out of memory leaves the world as it was.
#include <stdlib.h>

#include "core/solver/attraction.h"
#include "core/solver/contacts.h"
#include "core/solver/events.h"
#include "core/solver/friction.h"
#include "core/solver/joints.h"
#include "core/solver/phases.h"
#include "core/solver/runners.h"
#include "core/solver/stand_ins.h"
#include "core/world/zones.h"

struct carom_scratch {
    step step;
    contact_set contacts;
    attraction_tree attraction;
};

carom_scratch *carom_scratch_create(void) {
    carom_scratch *scratch = calloc(1, sizeof *scratch);
    if (scratch) scratch->step.contacts = &scratch->contacts;
    return scratch;
}

void carom_step_release(step *s) {
    void *const blocks[] = {s->discs.items,         s->deltas.items,
                            s->path_numbers.items,  s->slots.items,
                            s->grid.starts.items,   s->grid.fast.items,
                            s->grid.found.items,    s->queue.items,
                            s->kicks.items,         s->jam,
                            s->events.items,        s->spare_events.items,
                            s->rotations.items,     s->legs.items,
                            s->impact_records.items};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
    carom_linkages_destroy(s->joints);
}

void carom_scratch_destroy(carom_scratch *scratch) {
    if (!scratch) return;
    const contact_set *c = &scratch->contacts;
    void *const blocks[] = {c->resting.items,     c->firsts.items,  c->penetrations.items,
                            c->near_walls.items,  c->islands.items, c->bodies.items,
                            c->constraints.items, c->curved.items,  c->rotors.items,
                            c->grips.items};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
    carom_step_release(&scratch->step);
    carom_attraction_release(&scratch->attraction);
    free(scratch);
}

uint64_t carom_scratch_spent(const carom_scratch *scratch, carom_budget budget) {
    return (unsigned)budget <= CAROM_BUDGET_ATTRACTION ? scratch->step.spent[budget] : 0;
}

static bool wall_find_line(const void *item, carom_vec2 ends[2]) {
    const wall *w = item;
    ends[0] = w->from, ends[1] = w->to;
    return w->shape == WALL_SEGMENT;
}

static bool goal_find_line(const void *item, carom_vec2 ends[2]) {
    const sensor *goal = item;
    ends[0] = goal->from, ends[1] = goal->to;
    return goal->radius == 0.0;
}

/// Brings the trees up to date with the walls, goals, pockets and zones that have been added.
static bool index_scenery(carom_world *w) {
    return (w->wall_tree.item_count == w->walls.count ||
            carom_tree_build_with_strips(&w->wall_tree, w->walls.items, sizeof(wall),
                                         w->walls.count, wall_find_line)) &&
           (w->sensor_tree.item_count == w->sensors.count ||
            carom_tree_build_with_strips(&w->sensor_tree, w->sensors.items, sizeof(sensor),
                                         w->sensors.count, goal_find_line)) &&
           (w->zone_tree.item_count == w->zones.count ||
            carom_tree_build(&w->zone_tree, w->zones.items, sizeof(zone), w->zones.count));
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
        if (b->present && b->control != CAROM_BAT_RUN && !vec_equal(b->position, b->target))
            return false;
    }
    return true;
}

static bool solve_resting_contacts(step *s) {
    if (s->has_joints && !carom_linkages_find(s)) return false;
    if (!carom_contacts_find(s)) return false;
    const uint32_t count = s->contacts->resting.count;
    if (count == 0 && !s->has_joints) return true;
    if (s->has_joints) carom_linkages_rest(s);
    if (!ARRAY_RESERVE(s->world->warm_starts, count) || !carom_sleep_settle(s)) return false;
    if (s->has_joints) carom_joints_swing(s);
    return carom_constraints_solve(s);
}

/// It is compiled twice, so that a world that is `plain` is spared the tests for what it lacks.
static ALWAYS_INLINE bool step_continuously(step *s, attraction_tree *tree, bool plain) {
    carom_world *world = s->world;
    if (stays_asleep(world)) return true;
    const bool attracts = world->def.attraction != 0.0;
    const bool has_zones = !plain && world->zones.count > 0, turns = !plain && has_rotations(s);
    const bool has_legs = s->has_legs = !plain && (has_zones || !surface_is_smooth(world->surface));
    const bool has_joints = s->has_joints = !plain && world->joints.count > 0;
    s->queue.count = 0;
    s->now = 0.0;
    s->unsettled = false;
    s->lost_momentum = carom_vec(0.0, 0.0);
    s->contacts->resting.count = s->contacts->penetrations.count = 0;
    s->seeks_overlaps = world->unsettled || any_bat_came_or_went(world);

    if (attracts && !carom_gravitation_start(world, tree)) return false;
    if (turns && !carom_rotations_start(s)) return false;
    if (has_zones && !carom_visits_start(s)) return false;
    if (!carom_paths_start(s)) return false;
    // Without a force to press them together, bodies rest on nothing.
    s->seeks_contacts =
        s->forced || s->seeks_overlaps || world->warm_starts.count > 0 || has_joints;
    if (s->seeks_contacts && !solve_resting_contacts(s)) return false;
    if (has_legs && !carom_legs_start(s)) return false;
    if (s->seeks_contacts) carom_penetrations_push(s);
    carom_sweep(s);
    if (has_legs) carom_legs_finish(s);
    if (world->sensors.count > 0 || has_zones) carom_paths_trace(s);
    if (s->events_unsorted) carom_events_sort(s);
    if (s->out_of_memory) return false;

    if (has_joints) carom_joints_finish(s);
    world->asleep = carom_sleep_remember(s);
    if (s->seeks_contacts) carom_velocities_correct(s);
    carom_paths_finish(s);
    if (turns) carom_rotations_finish(s);
    if (attracts) carom_gravitation_finish(s, tree);
    if (has_zones) carom_zones_remember(world);
    world->unsettled = s->unsettled;
    return true;
}

static bool step_fully(step *s, attraction_tree *tree) {
    return step_continuously(s, tree, false);
}

static bool step_with_stand_ins(step *s, attraction_tree *tree) {
    carom_kicks_start(s);
    const bool added = !s->out_of_memory && carom_stand_ins_add(s);
    const bool stepped = added && step_fully(s, tree);
    if (added) carom_stand_ins_remove(s, stepped);
    carom_kicks_finish(s, stepped);
    return stepped;
}

static bool step_discretely(step *s) {
    // With room for every event that it could report, it cannot fail half way.
    const size_t most = (size_t)s->world->balls.count * (s->world->sensors.count + 3);
    if (!ARRAY_RESERVE(s->events, most) || !ARRAY_RESERVE(s->spare_events, s->events.capacity)) {
        return false;
    }
    carom_discrete_step(s);
    if (s->events_unsorted) carom_events_sort(s);
    return true;
}

static bool step_as_needed(step *s, attraction_tree *tree) {
    const carom_world *world = s->world;
    if (is_discrete(world)) return step_discretely(s);
    if (!world->features && world->joints.count == 0) return step_continuously(s, tree, true);
    return world->features & FEATURE_BATS ? step_with_stand_ins(s, tree) : step_fully(s, tree);
}

carom_status carom_world_step(carom_world *world, carom_scratch *scratch, bool hits,
                              carom_events *events) {
    step *s = &scratch->step;
    s->world = world;
    s->report_hits = hits;
    s->out_of_memory = false;
    s->events.count = s->impact_records.count = 0;
    s->events_unsorted = false;
    const bool stepped = index_scenery(world) && step_as_needed(s, &scratch->attraction);
    if (events) *events = (carom_events){s->events.items, stepped ? s->events.count : 0};
    if (!stepped) return CAROM_NO_MEMORY;
    world->tick += 1;
    return CAROM_OK;
}

impact_records carom_scratch_impacts(const carom_scratch *scratch) {
    const step *s = &scratch->step;
    return (impact_records){s->impact_records.items, s->impact_records.count};
}
