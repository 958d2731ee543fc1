// The sweep, which does all the moving. It predicts when each disc will next touch something, takes
// the earliest prediction, settles that impact, and predicts again for the discs that it turned.
#include "core/solver/contacts.h"
#include "core/solver/impact.h"
#include "core/solver/phases.h"
#include "core/solver/queue.h"

/// A ball that rests on a wall may sink this share of its radius further during the step.
static const double SINK_DEPTH = 0.01;

/// Slower than this share of half a tick's forces, it is only bedding in.
static const double SETTLING_DV = 0.25;

/// Each disc's budget of impacts is its share of IMPACTS_SHARED, within these bounds.
enum { IMPACTS_SHARED = 32768, IMPACTS_LEAST = 32, IMPACTS_MOST = 1024 };

static ALWAYS_INLINE void schedule(step *s, impact next, double delay) {
    // Rounding the sum down makes an impact early rather than late, however fast the disc is.
    next.time = greater((s->now + delay) * (1.0 - 0x1p-52), s->now);
    next.impacts = s->discs.items[next.slot].impacts;
    if (!queue_push(&s->queue, next)) s->out_of_memory = true;
}

static bool held_apart(const step *s, uint32_t a, uint32_t b) {
    const uint32_t body_a = s->discs.items[a].body, body_b = s->discs.items[b].body;
    const uint32_t first = body_a < body_b ? a : b, second = body_a < body_b ? b : a;
    if (disc_is(s, first, DISC_BAT)) return false;
    return disc_is(s, second, DISC_BAT)
               ? carom_contacts_hold(s, first, CAROM_BAT, (int32_t)bat_id_of(s, second))
               : carom_contacts_hold(s, first, CAROM_BALL, (int32_t)s->discs.items[second].body);
}

static ALWAYS_INLINE double time_to_disc(const step *s, uint32_t a, uint32_t b) {
    const double small = lesser(s->paths.radius[a], s->paths.radius[b]);
    probe p = {
        .position = carom_sub(position_at(s, a, s->now), position_at(s, b, s->now)),
        .velocity = carom_sub(velocity_of(s, a), velocity_of(s, b)),
        .radius = s->paths.radius[a] + s->paths.radius[b],
        .graze = GRAZE_DEPTH * small,
        .creep = CREEP_DEPTH * small * s->world->def.tick_rate,
    };
    if (length_squared(p.position) < square(p.radius - PASS_DEPTH * small)) return INFINITY;
    const bool both_rest = s->discs.items[a].flags & s->discs.items[b].flags & DISC_RESTING;
    if ((both_rest && held_apart(s, a, b)) || (s->has_joints && carom_joints_keep_apart(s, a, b)))
        p.radius -= CORE_DEPTH * small;
    return time_to_circle(&p, carom_vec(0.0, 0.0), 0.0);
}

static ALWAYS_INLINE void schedule_pair(step *s, uint32_t slot, uint32_t other, double delay,
                                        double horizon) {
    s->work += WORK_PER_TEST;
    if (delay >= horizon || !discs_collide(s, slot, other)) return;
    const uint16_t impacts = s->discs.items[other].impacts;
    schedule(s, (impact){.slot = slot, .other = (int32_t)other, .other_impacts = impacts}, delay);
}

static inline void predict_pair(step *s, uint32_t slot, uint32_t other, double horizon) {
    schedule_pair(s, slot, other, time_to_disc(s, slot, other), horizon);
}

__attribute__((noinline)) static void predict_among_capsules(step *s, uint32_t slot, uint32_t first,
                                                             double horizon) {
    carom_grid_find_capsules(s, slot, first, horizon, 0.0);
    for (uint32_t i = 0; i < s->grid.found.count; i++) {
        const uint32_t other = s->grid.found.items[i];
        if (!either_is_capsule(s, slot, other)) {
            predict_pair(s, slot, other, horizon);
        } else if (discs_collide(s, slot, other)) {
            const bool held = disc_is(s, slot, DISC_RESTING) && disc_is(s, other, DISC_RESTING) &&
                              held_apart(s, slot, other);
            const double delay =
                carom_capsules_time(s, slot, other, held ? CORE_DEPTH : 0.0, horizon);
            schedule_pair(s, slot, other, delay, horizon);
        }
    }
}

static ALWAYS_INLINE void predict_discs(step *s, uint32_t slot, uint32_t first, double horizon) {
    if (first == s->discs.count) return;
    carom_grid_find_impacts(s, slot, first, horizon);
    if (s->has_capsules) {
        predict_among_capsules(s, slot, first, horizon);
        return;
    }
    for (uint32_t i = 0; i < s->grid.found.count; i++)
        predict_pair(s, slot, s->grid.found.items[i], horizon);
}

/// The earliest wall found so far.
typedef struct wall_ahead {
    double delay;
    carom_id id;
} wall_ahead;

static void try_side(wall_ahead *first, carom_id side, double gap, double closing) {
    if (closing <= 0.0) return;
    const double delay = greater(gap, 0.0) / closing;
    if (delay < first->delay) *first = (wall_ahead){delay, side};
}

static inline void try_sides(const probe *p, carom_box range, wall_ahead *first) {
    const carom_vec2 at = p->position, v = p->velocity, end = add_scaled(at, v, first->delay);
    if (end.x < range.left) try_side(first, CAROM_BORDER_LEFT, at.x - range.left, -v.x);
    if (end.x > range.right) try_side(first, CAROM_BORDER_RIGHT, range.right - at.x, v.x);
    if (end.y < range.top) try_side(first, CAROM_BORDER_TOP, at.y - range.top, -v.y);
    if (end.y > range.bottom) try_side(first, CAROM_BORDER_BOTTOM, range.bottom - at.y, v.y);
}

static carom_box swept_box(const probe *p, double time) {
    return box_grown(box_between(p->position, add_scaled(p->position, p->velocity, time)),
                     p->radius);
}

/// The radius with which a disc meets a wall: only its core's, if it rests on that wall.
static inline double radius_against(const step *s, uint32_t slot, carom_id id) {
    const bool held = is_resting_ball(s, slot) && carom_contacts_hold(s, slot, CAROM_WALL, id);
    return held ? (1.0 - CORE_DEPTH) * s->paths.radius[slot] : s->paths.radius[slot];
}

static inline carom_box range_in_border(const step *s, uint32_t slot) {
    const carom_box border = border_of(s, slot);
    if (!is_resting_ball(s, slot)) return box_grown(border, -s->paths.radius[slot]);
    return (carom_box){border.left + radius_against(s, slot, CAROM_BORDER_LEFT),
                       border.top + radius_against(s, slot, CAROM_BORDER_TOP),
                       border.right - radius_against(s, slot, CAROM_BORDER_RIGHT),
                       border.bottom - radius_against(s, slot, CAROM_BORDER_BOTTOM)};
}

/// A ball that has sunk into one wall must slide onto the next without meeting its end or its face.
static probe allow_for_sinking(const step *s, uint32_t slot, probe p) {
    const double sunk = is_resting_ball(s, slot) ? carom_contacts_sunk(s, slot) : -1.0;
    if (sunk < 0.0) return p;
    const double further = clamp(CORE_DEPTH * p.radius - sunk, 0.0, SINK_DEPTH * p.radius);
    p.graze += lesser(sunk + further, CORE_DEPTH * p.radius);
    p.creep += lesser(SETTLING_DV * s->contacts->half_dv_max, further / s->world->dt);
    return p;
}

static bool is_past_core(const wall *w, const probe *p) {
    return carom_wall_nearest(w, p->position).distance <
           (1.0 - CORE_DEPTH - TOUCH_DEPTH) * p->radius;
}

static void try_walls(step *s, uint32_t slot, probe p, wall_ahead *first) {
    const carom_world *world = s->world;
    const carom_layers layers = layers_of(s, slot);
    p.graze = GRAZE_DEPTH * p.radius;
    p.creep = CREEP_DEPTH * p.radius * world->def.tick_rate;
    const probe sinking = allow_for_sinking(s, slot, p);
    tree_search search = tree_search_box(&world->wall_tree, swept_box(&p, first->delay));
    for (int32_t id = 0; next_wall(s, &search, &id);) {
        const wall *w = &world->walls.items[id];
        s->work += WORK_PER_TEST;
        if (!w->enabled || !layers_meet(layers, w->layers)) continue;
        probe core = p;
        core.radius = radius_against(s, slot, id);
        const bool may_sink =
            core.radius == p.radius && sinking.graze > p.graze && !is_past_core(w, &p);
        const double delay = carom_wall_time(w, may_sink ? &sinking : &core);
        if (delay >= first->delay) continue;
        *first = (wall_ahead){delay, id};
        search.box = swept_box(&p, delay);
    }
}

__attribute__((noinline)) static void try_walls_for_paddle(step *s, uint32_t slot, probe p,
                                                           wall_ahead *first) {
    const carom_world *world = s->world;
    const carom_vec2 half = half_span_of(s, slot);
    p.graze = GRAZE_DEPTH * p.radius;
    p.creep = CREEP_DEPTH * p.radius * world->def.tick_rate;
    tree_search search =
        tree_search_box(&world->wall_tree, box_widened(swept_box(&p, first->delay), half));
    for (int32_t id = 0; next_wall(s, &search, &id);) {
        const wall *w = &world->walls.items[id];
        s->work += 4 * (uint64_t)WORK_PER_TEST;
        if (!w->enabled || !layers_meet(layers_of(s, slot), w->layers)) continue;
        const double delay = carom_capsule_time(w, &p, half);
        if (delay < first->delay) *first = (wall_ahead){delay, id};
    }
}

static void find_first_wall(step *s, uint32_t slot, double horizon) {
    const carom_world *world = s->world;
    const probe p = {.position = position_at(s, slot, s->now),
                     .velocity = velocity_of(s, slot),
                     .radius = s->paths.radius[slot]};
    wall_ahead first = {horizon, 0};
    if (disc_is(s, slot, DISC_FIXED)) return;
    if (disc_is(s, slot, DISC_BAT)) {
        // A bat that has not been turned is heading for a point within its range.
        if (s->discs.items[slot].impacts > 0) try_sides(&p, bat_of(s, slot)->range, &first);
    } else if (has_border(s, slot)) {
        try_sides(&p, range_in_border(s, slot), &first);
    }
    if (world->walls.count > 0 && is_moving(s, slot)) {
        if (is_capsule(s, slot)) {
            try_walls_for_paddle(s, slot, p, &first);
        } else {
            try_walls(s, slot, p, &first);
        }
    }
    if (first.delay == horizon) return;
    schedule(s, (impact){.slot = slot, .other = first.id, .with_wall = true}, first.delay);
}

/// Whether the free box says too little: the disc has a range to keep to, or reaches beyond itself.
static inline bool needs_closer_look(const step *s, uint32_t slot) {
    if (!disc_is(s, slot, DISC_BAT)) return is_runner(s, slot);
    return s->discs.items[slot].impacts > 0 || (s->has_capsules && is_capsule(s, slot));
}

/// Most discs are nowhere near a wall, and this is all that they pay.
static ALWAYS_INLINE void predict_walls(step *s, uint32_t slot, double horizon) {
    const carom_vec2 end = position_at(s, slot, s->world->dt);
    const carom_box path = box_grown(box_between(origin_of(s, slot), end), s->paths.radius[slot]);
    const bool unusual = disc_is(s, slot, DISC_BAT | DISC_SPECIAL) && needs_closer_look(s, slot);
    if (unusual || !box_is_inside(&path, &s->free_box)) find_first_wall(s, slot, horizon);
}

/// Among few discs, the still balls that come last have nothing ahead of them.
static uint32_t end_of_movers(const step *s, const level *l) {
    uint32_t end = l->first_slot + l->count;
    if (s->discs.count > FEW_DISCS) return end;
    while (end > 0 && !is_moving(s, end - 1) && !disc_is(s, end - 1, DISC_BAT)) end--;
    return end;
}

/// Predicts for each disc of a level, against the walls and the discs in later slots.
static void predict_one_by_one(step *s, const level *l, uint64_t budget) {
    const uint32_t end = s->has_legs ? end_of_movers(s, l) : l->first_slot + l->count;
    for (uint32_t slot = l->first_slot; slot < end && s->work < budget; slot++) {
        predict_walls(s, slot, s->world->dt);
        predict_discs(s, slot, slot + 1, s->world->dt);
    }
}

// Times are worked out in batches, so that no branch has to wait for a root and a division.
static void predict_found_pairs(step *s) {
    enum { BATCH = 32 };
    for (uint32_t first = 0; first < s->grid.found.count; first += BATCH) {
        const uint32_t *a = s->grid.found.items + first, *b = s->grid.found_others + first;
        const uint32_t left = s->grid.found.count - first, count = left < BATCH ? left : BATCH;
        double delays[BATCH];
        for (uint32_t i = 0; i < count; i++) delays[i] = time_to_disc(s, a[i], b[i]);
        for (uint32_t i = 0; i < count; i++) schedule_pair(s, a[i], b[i], delays[i], s->world->dt);
    }
}

/// The same, but within the level it goes through the grid in pairs.
__attribute__((noinline)) static void predict_in_pairs(step *s, const level *l, uint64_t budget) {
    const uint32_t end = l->first_slot + l->count;
    const double dt = s->world->dt;
    const bool only_walls =
        end == s->discs.count && l != &s->grid.levels[LEVEL_BATS] && s->runner_count == 0;
    for (uint32_t slot = l->first_slot; slot < end && s->work < budget; slot++) {
        if (only_walls) slot = carom_grid_skip_inside(s, slot, s->free_box);
        predict_walls(s, slot, dt);
        predict_discs(s, slot, end, dt);
    }
    for (uint32_t slot = l->first_slot; slot < end && s->work < budget;) {
        slot = carom_grid_find_pairs(s, l, slot);
        predict_found_pairs(s);
    }
}

/// Returns false if the work reaches `budget` first.
static bool predict_level(step *s, const level *l, uint64_t budget) {
    if (grid_has_pairs(&s->grid, l) && !(s->has_capsules && l == &s->grid.levels[LEVEL_BATS])) {
        predict_in_pairs(s, l, budget);
    } else {
        predict_one_by_one(s, l, budget);
    }
    return s->work < budget;
}

static void predict_again(step *s, uint32_t slot) {
    s->work += WORK_PER_PREDICTION;
    if (s->has_legs) carom_leg_follow(s, slot);
    carom_grid_follow(s, slot);
    predict_walls(s, slot, s->world->dt - s->now);
    predict_discs(s, slot, 0, s->world->dt - s->now);
}

/// Whether a ball has no impacts left, or is using up those of the whole world.
static bool is_running_out(const step *s, uint32_t slot) {
    const disc *d = &s->discs.items[slot];
    return is_movable(s, slot) && (is_spent(s, slot) || d->strikes == BOXED_IN_STRIKES ||
                                   (d->impacts >= IMPACTS_LEAST && s->work > work_budget(s) / 2));
}

/// Whether a ball was stopped in the last step, and its jam has not been looked at in this one.
static bool was_jammed(const step *s, uint32_t slot) {
    return !disc_is(s, slot, DISC_BAT | DISC_FIXED | DISC_JAM_SEEN) &&
           ball_of(s, slot)->flags & BALL_JAMMED;
}

/// If an impact is about to stop a ball for the second tick running, solves its jam instead.
static bool settle_jam(step *s, const impact *next) {
    const uint32_t other = next->with_wall ? next->slot : (uint32_t)next->other;
    if (!is_running_out(s, next->slot) && !is_running_out(s, other)) return false;
    const uint32_t slot = was_jammed(s, next->slot) ? next->slot : other;
    if (!was_jammed(s, slot)) return false;
    const uint32_t *changed = NULL, count = carom_jam_solve(s, slot, &changed);
    for (uint32_t i = 0; i < count; i++) predict_again(s, changed[i]);
    return count > 0;
}

/// A runner's touch counts as a bat's.
static void note_runner(step *s, uint32_t a, uint32_t b) {
    if (is_runner(s, a)) s->discs.items[b].flags |= DISC_COLLIDING | DISC_HANDLED;
    if (is_runner(s, b)) s->discs.items[a].flags |= DISC_COLLIDING | DISC_HANDLED;
}

static inline void meet(step *s, uint32_t a, uint32_t b) {
    if (s->runner_count > 0) note_runner(s, a, b);
    if (s->has_capsules && is_flipper(s, a)) {
        carom_impact_flipper(s, b, a);
    } else if (s->has_capsules && is_flipper(s, b)) {
        carom_impact_flipper(s, a, b);
    } else {
        carom_impact_discs(s, a, b);
    }
}

static void settle(step *s, const impact *next) {
    const uint32_t other = (uint32_t)next->other;
    if (s->discs.items[next->slot].impacts != next->impacts) return;
    if (!next->with_wall && s->discs.items[other].impacts != next->other_impacts) return;
    s->now = next->time;
    if (next->other == END_OF_LEG) {
        restart_path(s, next->slot);
        carom_leg_end(s, next->slot);
        predict_again(s, next->slot);
        return;
    }
    if (s->now < STALL_SHARE * s->world->dt && settle_jam(s, next)) return;
    if (s->discs.count >= CACHED_DISCS) carom_grid_fetch_around(s, next->slot);
    if (next->with_wall) {
        carom_impact_wall(s, next->slot, next->other);
    } else {
        meet(s, next->slot, other);
        if (s->discs.items[other].impacts != next->other_impacts) predict_again(s, other);
    }
    if (s->discs.items[next->slot].impacts != next->impacts) predict_again(s, next->slot);
    for (uint32_t slot = 0; s->has_joints && carom_joints_take_moved(s, &slot);)
        predict_again(s, slot);
}

/// In a large world the next impact is far away in memory, so it is fetched during this one.
static ALWAYS_INLINE void fetch_ahead(const step *s) {
    if (s->discs.count < CACHED_DISCS || s->queue.count == 0) return;
    const impact *next = &s->queue.items[0];
    fetch_path(s, next->slot);
    if (!next->with_wall) fetch_path(s, (uint32_t)next->other);
}

/// A box that is clear of the walls and inside the border.
static carom_box free_box_of(const carom_world *world) {
    const carom_box table =
        world->def.border ? border_range(world, 0.0) : box_around(carom_vec(0.0, 0.0), INFINITY);
    if (world->walls.count == 0) return table;
    const carom_box clear = world->wall_tree.free_box;
    return (carom_box){greater(table.left, clear.left), greater(table.top, clear.top),
                       lesser(table.right, clear.right), lesser(table.bottom, clear.bottom)};
}

static void freeze_world(step *s) {
    for (uint32_t slot = 0; slot < s->discs.count; slot++) {
        if (!disc_is(s, slot, DISC_FIXED | DISC_ASLEEP)) carom_freeze(s, slot);
    }
}

/// A ball that ends the step against a bat is colliding, even if neither has struck the other.
/// One that rests on a bat is handled too.
static void note_touches(step *s) {
    const carom_world *world = s->world;
    if (world->bats.count == 0) return;
    uint32_t first_ball = 0;
    while (first_ball < s->discs.count && disc_is(s, first_ball, DISC_BAT)) first_ball++;
    const uint32_t end = world->balls.count + world->bats.count;
    for (uint32_t body = world->balls.count - s->runner_count; body < end; body++) {
        const uint32_t slot = s->slots.items[body];
        if (slot == NO_SLOT) continue;
        const double margin = TOUCH_DEPTH * s->paths.radius[slot];
        carom_grid_find_near(s, slot, first_ball, margin);
        for (uint32_t i = 0; i < s->grid.found.count; i++) {
            const uint32_t other = s->grid.found.items[i];
            if (!discs_collide(s, slot, other)) continue;
            if (either_is_capsule(s, slot, other) && gap_between(s, slot, other) > margin) continue;
            s->discs.items[other].flags |= DISC_COLLIDING;
        }
    }
    for (uint32_t i = 0; i < s->contacts->resting.count; i++) {
        const contact *c = &s->contacts->resting.items[i];
        const bool on_bat = c->kind == CAROM_BAT || (c->kind == CAROM_BALL && is_runner(s, c->b));
        if (on_bat && c->impulse > 0.0) s->discs.items[c->a].flags |= DISC_COLLIDING | DISC_HANDLED;
    }
}

void carom_sweep(step *s) {
    const uint32_t count = s->discs.count;
    const uint64_t budget = work_budget(s);
    const uint32_t share =
        count <= IMPACTS_SHARED / IMPACTS_MOST ? IMPACTS_MOST : IMPACTS_SHARED / count;
    s->impacts_max = share < IMPACTS_LEAST ? IMPACTS_LEAST : share;

    s->free_box = free_box_of(s->world);

    s->work = 0;
    if (s->world->sensors.count > 0) carom_events_estimate(s, FIRST_LOOK_FACTOR * budget);
    if (s->world->zones.count > 0) carom_visits_estimate(s, FIRST_LOOK_FACTOR * budget);
    bool looked = true;
    for (uint32_t i = 0; looked && i < s->grid.used_count; i++) {
        looked = predict_level(s, &s->grid.levels[s->grid.used[i]], FIRST_LOOK_FACTOR * budget);
    }
    s->work = looked ? 0 : budget;
    while (s->queue.count > 0 && s->work < budget) {
        const impact next = queue_pop(&s->queue);
        fetch_ahead(s);
        settle(s, &next);
    }
    // A sweep that has used its budget of work stops the whole world where it is.
    if (s->work >= budget) {
        s->spent[looked ? CAROM_BUDGET_SWEEP : CAROM_BUDGET_PREDICTIONS] += 1;
        freeze_world(s);
    }
    s->now = s->world->dt;
    note_touches(s);
}
