// Finding the resting contacts, and the overlaps that are left when a body is put on top of
// another.
#include "core/solver/contacts.h"
#include "core/solver/pairs.h"
#include "core/solver/phases.h"

/// Bodies rest on each other if they meet slower than their forces would make them in this many
/// ticks. A bounce that weak would be over within a few ticks anyway.
static const double RESTING_TICKS = 3.0;

/// Contacts are looked for no further away than this share of a radius.
static const double REACH_MAX = 0.5;

/// The end of one wall is part of another if it lies within this share of the ball's radius of it.
static const double JOINT_DEPTH = 1e-3;

/// Discs that do not overlap have three contacts each at most, on the whole, besides those on
/// walls.
enum { CONTACTS_PER_DISC = 8, CONTACTS_SPARE = 256, NEAR_WALLS_MAX = 32 };

/// A wall within reach of the ball whose contacts are being found.
typedef struct near_wall {
    wall_point nearest;
    carom_id id;
} near_wall;

/// One ball's search, and the warm-start impulses that it had in the last step.
typedef struct finder {
    step *s;
    uint32_t slot, index;
    const warm_start *warm_starts, *warm_starts_end;
    uint32_t warm_starts_kept;
    uint32_t contacts_max;
} finder;

static carom_vec2 half_dv_of(const step *s, uint32_t slot) {
    const bool has_delta = slot != NO_SLOT && disc_is(s, slot, DISC_DELTA);
    return has_delta ? s->deltas.items[slot].late : carom_vec(0.0, 0.0);
}

static bool ball_has(const step *s, uint32_t slot, unsigned flags) {
    return slot != NO_SLOT && !disc_is(s, slot, DISC_BAT) && ball_of(s, slot)->flags & flags;
}

static bool is_jammed(const step *s, const contact *c) {
    return ball_has(s, c->a, BALL_JAMMED) || ball_has(s, c->b, BALL_JAMMED);
}

/// Gives a contact the impulses that it had in the last step.
static inline void recall_impulses(const finder *f, contact *c) {
    const step *s = f->s;
    if (ball_has(s, c->a, BALL_PLACED) || ball_has(s, c->b, BALL_PLACED)) return;
    if (c->kind == CAROM_BAT && !bat_of(s, c->b)->was_present) return;
    for (const warm_start *each = f->warm_starts; each < f->warm_starts_end; each++) {
        if (each->other != c->other || each->kind != c->kind) continue;
        c->impulse = each->impulse;
        c->grip = each->grip;
        return;
    }
}

// An elastic contact must not swallow a bounce that could be seen. It rests only if the bodies are
// touching and all but still, or if a whole bounce would be over within the tick.
static bool rests_elastically(const step *s, const contact *c, double speed, double half_dv) {
    if (c->gap <= GRAZE_DEPTH * smaller_radius(s, c) && speed < half_dv) return true;
    const double press = -carom_dot(carom_sub(half_dv_of(s, c->a), half_dv_of(s, c->b)), c->normal);
    return press > 0.0 && speed * speed + 4.0 * press * c->gap / s->world->dt < press * press;
}

// A constraint keeps one normal for the step, so a flipper that turns works by impacts alone. So
// does a paddle that presses on a jammed ball: a constraint cannot give way, and its flat face
// would shoot the ball along whatever holds it.
static bool works_by_impacts(const step *s, const contact *c) {
    if (c->kind != CAROM_BAT || !is_capsule(s, c->b)) return false;
    return carom_flipper_is_turning(s, c->b) ||
           (is_jammed(s, c) && carom_dot(velocity_of(s, c->b), c->normal) > 0.0);
}

static ALWAYS_INLINE bool rests(const step *s, const contact *c) {
    const double small = smaller_radius(s, c), dt = s->world->dt;
    if (c->gap < -PASS_DEPTH * small || c->gap > REACH_MAX * small) return false;
    if (works_by_impacts(s, c)) return false;
    carom_vec2 relative = true_velocity_at(s, c->a, 0.0);
    if (c->b != NO_SLOT) relative = carom_sub(relative, true_velocity_at(s, c->b, 0.0));
    const double speed = fabs(carom_dot(relative, c->normal));
    const double half_dv =
        sqrt(greater(length_squared(half_dv_of(s, c->a)), length_squared(half_dv_of(s, c->b))));
    if (c->elastic && c->impulse == 0.0) return rests_elastically(s, c, speed, half_dv);
    const double slow = 2.0 * RESTING_TICKS * half_dv;
    if (speed < slow && c->gap < slow * dt) return true;
    if (c->elastic) return false;
    // Inelastic impacts in a crowd would go on without end, and come to what the constraints do at
    // once.
    if (is_jammed(s, c)) return c->gap < JAMMED_DEPTH * small;
    return slow > 0.0 && c->gap < -GRAZE_DEPTH * small;
}

static inline bool is_pressed(const step *s, const contact *c) {
    return c->b == NO_SLOT || c->impulse > 0.0 || c->gap < -GRAZE_DEPTH * smaller_radius(s, c) ||
           !vec_equal(half_dv_of(s, c->a), half_dv_of(s, c->b)) || is_jammed(s, c) ||
           is_jointed(s, c->a) || is_jointed(s, c->b);
}

static bool is_listed(const finder *f, const contact *c) {
    const contact_set *set = f->s->contacts;
    for (uint32_t i = set->firsts.items[f->index]; i < set->resting.count; i++) {
        if (set->resting.items[i].b == c->b) return true;
    }
    return false;
}

/// Where the next resting contact would go. One that is filled in there need not be copied, which
/// would have to wait for all its parts to be stored.
static inline contact *candidate(const finder *f) {
    contact_set *set = f->s->contacts;
    return &set->resting.items[set->resting.count];
}

/// Keeps the candidate as a resting contact or as a penetration, if it is either.
static ALWAYS_INLINE void consider(finder *f) {
    step *s = f->s;
    contact_set *set = s->contacts;
    contact *c = candidate(f);
    recall_impulses(f, c);
    if (rests(s, c)) {
        if (set->resting.count >= f->contacts_max || (c->b != NO_SLOT && is_listed(f, c))) return;
        s->discs.items[c->a].flags |= DISC_RESTING;
        if (c->b != NO_SLOT) s->discs.items[c->b].flags |= DISC_RESTING;
        f->warm_starts_kept += c->impulse > 0.0;
        c->pressed = is_pressed(s, c);
        s->out_of_memory |= !ARRAY_RESERVE(set->resting, (size_t)set->resting.count + 2);
        set->resting.count += !s->out_of_memory;
    } else if (c->gap < -2.0 * GRAZE_DEPTH * smaller_radius(s, c)) {
        s->unsettled = true;
        if (set->penetrations.count < f->contacts_max)
            s->out_of_memory |= !ARRAY_PUSH(set->penetrations, *c);
    }
}

/// Discs with the same centre part in a direction of their own, so that a heap of them spreads out.
static carom_vec2 some_direction(uint32_t a, uint32_t b) {
    const uint32_t mixed = (a * 0x9e3779b9U + b) * 0x9e3779b9U;
    const carom_vec2 v = {(mixed >> 16) - 32767.5, 0.5 * ((mixed & 0xffff) - 32767.5)};
    return direction_of(v, carom_length(v));
}

/// Each pair is left to its earlier body. This needs no branch, which could not be predicted.
static uint32_t keep_later_bodies(const finder *f) {
    const step *s = f->s;
    uint32_t *found = s->grid.found.items, kept = 0;
    for (uint32_t i = 0, count = s->grid.found.count; i < count; i++) {
        const uint32_t slot = found[i];
        found[kept] = slot;
        kept += s->discs.items[slot].body > f->index;
    }
    return kept;
}

static void find_discs(finder *f, double reach) {
    step *s = f->s;
    const uint32_t a = f->slot;
    carom_grid_find_near(s, a, 0, reach);
    for (uint32_t i = 0, count = keep_later_bodies(f); i < count; i++) {
        const uint32_t b = s->grid.found.items[i], body = s->discs.items[b].body;
        if (!is_movable(s, a) && !is_movable(s, b)) continue;
        if (!discs_collide(s, a, b) || (s->has_joints && carom_joints_keep_apart(s, a, b)))
            continue;
        const carom_vec2 nearest =
            either_is_capsule(s, a, b) ? carom_capsules_nearest(s, a, b).point : origin_of(s, b);
        const carom_vec2 offset = carom_sub(origin_of(s, a), nearest);
        const double distance = carom_length(offset);
        const bool is_bat = disc_is(s, b, DISC_BAT);
        s->work += WORK_PER_TEST;
        *candidate(f) = (contact){
            .normal =
                distance > 0.0 ? direction_of(offset, distance) : some_direction(f->index, body),
            .gap = distance - s->paths.radius[a] - s->paths.radius[b],
            .a = a,
            .b = b,
            .other = (int32_t)(is_bat ? bat_id_of(s, b) : body),
            .kind = is_bat ? CAROM_BAT : CAROM_BALL,
            .elastic = pair_restitution(s, a, b) >= 1.0,
        };
        consider(f);
    }
}

static void consider_wall(finder *f, carom_id id, const wall_point *nearest) {
    *candidate(f) = (contact){
        .normal = nearest->normal,
        .gap = nearest->distance - f->s->paths.radius[f->slot],
        .a = f->slot,
        .b = NO_SLOT,
        .other = id,
        .kind = CAROM_WALL,
        .part = (uint8_t)nearest->part,
        .elastic = wall_restitution(f->s, f->slot, id) >= 1.0,
    };
    consider(f);
}

static void find_border(finder *f, double reach) {
    const step *s = f->s;
    const carom_box border = border_of(s, f->slot);
    for (carom_id side = CAROM_BORDER_TOP; side >= CAROM_BORDER_LEFT; side--) {
        const double distance = side_distance(border, side, origin_of(s, f->slot));
        if (distance > s->paths.radius[f->slot] + reach) continue;
        const wall_point nearest = {
            .normal = border_normal(side), .distance = distance, .part = PART_FLAT};
        consider_wall(f, side, &nearest);
    }
}

/// An end that lies on a nearer wall is a joint. A ball that is sunk a little into that wall would
/// trip over it.
static bool is_joint(const finder *f, const wall_point *end) {
    const step *s = f->s;
    for (uint32_t i = 0; i < s->contacts->near_walls.count; i++) {
        const near_wall *other = &s->contacts->near_walls.items[i];
        if (other->nearest.distance > end->distance ||
            vec_equal(other->nearest.point, end->point)) {
            continue;
        }
        const wall_point on_other =
            carom_wall_nearest(&s->world->walls.items[other->id], end->point);
        if (on_other.distance <= JOINT_DEPTH * s->paths.radius[f->slot]) return true;
    }
    return false;
}

static void find_walls(finder *f, double reach) {
    step *s = f->s;
    contact_set *set = s->contacts;
    const carom_vec2 position = origin_of(s, f->slot);
    reach += s->paths.radius[f->slot];
    set->near_walls.count = 0;
    tree_search search = tree_search_box(&s->world->wall_tree, box_around(position, reach));
    for (int32_t id = 0; set->near_walls.count < NEAR_WALLS_MAX && next_wall(s, &search, &id);) {
        const wall *w = &s->world->walls.items[id];
        s->work += WORK_PER_TEST;
        if (!w->enabled || !layers_meet(layers_of(s, f->slot), w->layers)) continue;
        const wall_point nearest = carom_wall_nearest(w, position);
        if (!nearest.solid || nearest.distance > reach) continue;
        const bool passing_through =
            wall_is_one_sided(w) &&
            nearest.distance < (1.0 - PASS_DEPTH) * s->paths.radius[f->slot] &&
            carom_dot(true_velocity_at(s, f->slot, 0.0), nearest.normal) > 0.0;
        if (!passing_through)
            s->out_of_memory |= !ARRAY_PUSH(set->near_walls, ((near_wall){nearest, id}));
    }
    for (uint32_t i = 0; i < set->near_walls.count; i++) {
        const near_wall *each = &set->near_walls.items[i];
        if (each->nearest.part == PART_END && is_joint(f, &each->nearest)) continue;
        consider_wall(f, each->id, &each->nearest);
    }
}

/// Wakes a ball that has lost a contact that bore a load, and whatever else it rested on.
static void wake_neighbours(const finder *f) {
    step *s = f->s;
    if (f->slot != NO_SLOT) s->discs.items[f->slot].flags |= DISC_WOKEN;
    for (const warm_start *each = f->warm_starts; each < f->warm_starts_end; each++) {
        const uint32_t other = each->kind == CAROM_BALL ? s->slots.items[each->other] : NO_SLOT;
        if (other != NO_SLOT) s->discs.items[other].flags |= DISC_WOKEN;
    }
}

static void find_for_ball(finder *f, double slow_travel) {
    step *s = f->s;
    const double radius = s->paths.radius[f->slot];
    const double reach = clamp(slow_travel, JAMMED_DEPTH * radius, REACH_MAX * radius);
    find_discs(f, reach);
    if (!is_movable(s, f->slot)) return;
    if (has_border(s, f->slot)) find_border(f, reach);
    if (s->world->walls.count > 0) find_walls(f, reach);
}

static double largest_half_dv(const step *s) {
    double squared = 0.0;
    for (uint32_t slot = 0; slot < s->discs.count; slot++) {
        squared = greater(squared, length_squared(half_dv_of(s, slot)));
    }
    return sqrt(squared);
}

bool carom_contacts_find(step *s) {
    const carom_world *world = s->world;
    contact_set *set = s->contacts;
    if (!ARRAY_RESERVE(set->firsts, (size_t)world->balls.count + 1)) return false;
    if (!ARRAY_RESERVE(set->resting, 1)) return false;
    set->half_dv_max = largest_half_dv(s);
    const double slow_travel = 2.0 * RESTING_TICKS * set->half_dv_max * world->dt;
    finder f = {.s = s, .contacts_max = CONTACTS_PER_DISC * s->discs.count + CONTACTS_SPARE};
    uint32_t next_start = 0;
    s->work = 0;
    for (f.index = 0; f.index < world->balls.count; f.index++) {
        const uint32_t first_start = next_start;
        while (next_start < world->warm_starts.count &&
               world->warm_starts.items[next_start].ball == f.index)
            next_start++;
        f.warm_starts = next_start > first_start ? &world->warm_starts.items[first_start] : NULL;
        f.warm_starts_end = f.warm_starts ? f.warm_starts + (next_start - first_start) : NULL;
        f.warm_starts_kept = 0;
        f.slot = s->slots.items[f.index];
        set->firsts.items[f.index] = set->resting.count;
        if (f.slot != NO_SLOT && s->work < work_budget(s)) find_for_ball(&f, slow_travel);
        if (f.warm_starts_kept < next_start - first_start) wake_neighbours(&f);
    }
    set->firsts.items[world->balls.count] = set->resting.count;
    if (s->work >= work_budget(s)) s->unsettled = true;
    s->spent[CAROM_BUDGET_CONTACTS] +=
        s->work >= work_budget(s) || set->resting.count >= f.contacts_max;
    return !s->out_of_memory;
}

// An elastic contact passes a blow on at once. Its constraint would soak up some of the energy.
static bool holds(const step *s, const contact *c) {
    if (!c->elastic) return true;
    carom_vec2 relative = velocity_of(s, c->a);
    if (c->b != NO_SLOT) relative = carom_sub(relative, velocity_of(s, c->b));
    const double slow = 2.0 * RESTING_TICKS * s->contacts->half_dv_max;
    return c->impulse > 0.0 && -carom_dot(relative, c->normal) <= slow;
}

bool carom_contacts_hold(const step *s, uint32_t slot, carom_kind kind, int32_t other) {
    const uint32_t *range = &s->contacts->firsts.items[s->discs.items[slot].body];
    for (uint32_t i = range[0]; i < range[1]; i++) {
        const contact *c = &s->contacts->resting.items[i];
        if (c->other == other && c->kind == kind) return holds(s, c);
    }
    return false;
}

double carom_contacts_sunk(const step *s, uint32_t slot) {
    const uint32_t *range = &s->contacts->firsts.items[s->discs.items[slot].body];
    double sunk = -1.0;
    for (uint32_t i = range[0]; i < range[1]; i++) {
        const contact *c = &s->contacts->resting.items[i];
        if (c->kind == CAROM_WALL) sunk = greater(sunk, greater(-c->gap, 0.0));
    }
    return sunk;
}
