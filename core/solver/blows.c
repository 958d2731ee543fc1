// Impacts on jointed balls. Rods pass a blow on at once, and a linkage that is swinging finds new
// paths from there. Neither is exact, so its energy is checked at the end of the step.
#include "core/solver/impact.h"
#include "core/solver/linkage.h"

/// A blow is passed on through no more nodes than this. Each must look ahead again.
enum { TRANSMITTING_NODES_MAX = 256 };

/// A rod that starts and ends a step further than this share of its length and a radius from its
/// range has a ball that is caught on something.
static const double CAUGHT_SHARE = 0.01;

/// Its balls keep no more than this share of the speed that their travel in the step shows.
static const double CAUGHT_SPEED = 0.5;

static const member *member_of(const step *s, uint32_t slot) {
    return &s->joints->members.items[s->discs.items[slot].body];
}

static node *node_of(const step *s, uint32_t slot) {
    return &s->joints->nodes.items[member_of(s, slot)->node];
}

/// NULL if it has no joints.
static linkage *linkage_of(const step *s, uint32_t slot) {
    return is_jointed(s, slot) ? &s->joints->linkages.items[member_of(s, slot)->linkage] : NULL;
}

/// Of the nodes as they stand. A stiff spring keeps what it has, whatever the sweep does.
static double energy_of(const step *s, const linkage *l) {
    double sum = 0.0;
    EACH_NODE(n, l) {
        if (n->inverse_mass == 0.0) continue;
        const carom_vec2 travel = carom_sub(n->position, ball_of(s, n->slot)->position);
        sum +=
            kinetic_energy(n, n->velocity) - carom_dot(n->acceleration, travel) / n->inverse_mass;
    }
    EACH_SPRING(p, l) {
        if (!p->stiff) sum += spring_energy(p, distance_between(p->a, p->b));
    }
    return sum;
}

/// Call this before the nodes are changed from how they were meant to end the step.
static void note_struck(const step *s, linkage *l) {
    if (!l->struck) l->allowance = energy_of(s, l);
    l->struck = true;
}

static void load_paths(const step *s, linkage *l, double time) {
    EACH_NODE(n, l) {
        if (n->slot == NO_SLOT) continue;
        n->position = position_at(s, n->slot, time);
        n->velocity = true_velocity_at(s, n->slot, time);
    }
    carom_rods_measure(l);
}

// ---- In the sweep -------------------------------------------------------------------------------

static void account(step *s, uint32_t slot, double sign) {
    linkage *l = linkage_of(s, slot);
    if (!l) return;
    note_struck(s, l);
    l->allowance += sign * kinetic_energy(node_of(s, slot), true_velocity_at(s, slot, s->now));
}

void carom_joints_account(step *s, const bounce *hit, double sign) {
    account(s, hit->a, sign);
    account(s, hit->b, sign);
}

// Where they cannot afford it, the balls bounce as if they were loose, and the rods catch up with
// them at the end of the step.
static bool can_transmit(const step *s, const linkage *l) {
    if (!l || l->node_count > TRANSMITTING_NODES_MAX || s->work > work_budget(s) / 4) {
        return false;
    }
    EACH_NODE(n, l) {
        if (n->inverse_mass == 0.0) continue;
        const disc *d = &s->discs.items[n->slot];
        if (d->flags & DISC_FROZEN || d->impacts >= s->impacts_max / 2) return false;
    }
    return true;
}

/// Restarts a ball's path, unless the impact has already done so.
static void restart_once(step *s, node *n, const bounce *hit) {
    linkage_set *set = s->joints;
    if (n->moved || n->slot == hit->a || n->slot == hit->b) return;
    restart_path(s, n->slot);
    set->moved.items[set->moved.count++] = (uint32_t)(n - set->nodes.items);
    n->moved = true;
}

static void transmit(step *s, linkage *l, const bounce *hit) {
    s->work += l->cost + WORK_PER_TEST * (uint64_t)l->node_count;
    load_paths(s, l, s->now);
    carom_rods_project(l, s->world->dt);
    EACH_NODE(n, l) {
        if (n->inverse_mass == 0.0) continue;
        const carom_vec2 before = true_velocity_at(s, n->slot, s->now);
        if (vec_equal(n->velocity, before)) continue;
        if (n->slot != hit->a && n->slot != hit->b)
            l->allowance += kinetic_energy(n, n->velocity) - kinetic_energy(n, before);
        restart_once(s, n, hit);
        set_velocity(s, n->slot,
                     carom_add(velocity_of(s, n->slot), carom_sub(n->velocity, before)));
    }
}

void carom_joints_transmit(step *s, const bounce *hit) {
    linkage *first = linkage_of(s, hit->a), *second = linkage_of(s, hit->b);
    if (first && first->braced) transmit(s, first, hit);
    if (second && second != first && second->braced) transmit(s, second, hit);
}

/// Adds a blow to the nodes' velocities, and lets the rods pass it on. No path changes.
static void try_blow(step *s, linkage *l, const bounce *hit, double change) {
    if (linkage_of(s, hit->a) == l) {
        node *a = node_of(s, hit->a);
        a->velocity = add_scaled(a->velocity, hit->normal, change * hit->share_a);
    }
    if (linkage_of(s, hit->b) == l) {
        node *b = node_of(s, hit->b);
        b->velocity = add_scaled(b->velocity, hit->normal, -change * hit->share_b);
    }
    carom_rods_project(l, s->world->dt);
}

/// How much of the change in the speed at which the two sides part one linkage takes back.
static double resistance(step *s, linkage *l, const bounce *hit, double change) {
    transmit(s, l, hit);
    // A rope that is going slack would resist only a part of the blow, so it is left out.
    EACH_ROD(r, l) {
        const double rate = carom_dot(carom_sub(r->a->velocity, r->b->velocity), r->normal);
        if (r->min_length < r->max_length && fabs(rate) * s->world->dt > r->slack)
            r->length = 0.5 * (r->min_length + r->max_length);
    }
    EACH_NODE(n, l) n->velocity = carom_vec(0.0, 0.0);
    try_blow(s, l, hit, change);
    const node *a = linkage_of(s, hit->a) == l ? node_of(s, hit->a) : NULL;
    const node *b = linkage_of(s, hit->b) == l ? node_of(s, hit->b) : NULL;
    return (a ? change * hit->share_a - carom_dot(a->velocity, hit->normal) : 0.0) +
           (b ? change * hit->share_b + carom_dot(b->velocity, hit->normal) : 0.0);
}

double carom_joints_brace(step *s, const bounce *hit, double change) {
    linkage *first = linkage_of(s, hit->a), *second = linkage_of(s, hit->b);
    double lost = 0.0;
    if (first) first->braced = change > 0.0 && can_transmit(s, first);
    if (second) second->braced = change > 0.0 && can_transmit(s, second);
    if (change <= 0.0) return 1.0;
    if (first && first->braced) lost += resistance(s, first, hit, change);
    if (second && second != first && second->braced) lost += resistance(s, second, hit, change);
    return 1.0 - lost / change;
}

static double kinetic_energy_of(const linkage *l) {
    double sum = 0.0;
    EACH_NODE(n, l) sum += n->inverse_mass > 0.0 ? kinetic_energy(n, n->velocity) : 0.0;
    return sum;
}

/// The energy that a blow would give to a body, or to the linkage that is braced behind it. The
/// body's speed along the normal changes by `own`.
static double gain_of_side(step *s, const bounce *hit, double change, uint32_t slot, double own) {
    linkage *l = linkage_of(s, slot);
    if (l && l->braced) {
        if (slot == hit->b && l == linkage_of(s, hit->a)) return 0.0;
        s->work += l->cost + WORK_PER_TEST * (uint64_t)l->node_count;
        load_paths(s, l, s->now);
        const double before = kinetic_energy_of(l);
        try_blow(s, l, hit, change);
        return kinetic_energy_of(l) - before;
    }
    if (own == 0.0) return 0.0;
    const double speed = carom_dot(true_velocity_at(s, slot, s->now), hit->normal);
    return own * (speed + 0.5 * own) / inverse_mass_of(s, slot);
}

double carom_joints_gain(step *s, const bounce *hit, double change) {
    return gain_of_side(s, hit, change, hit->a, change * hit->share_a) +
           gain_of_side(s, hit, change, hit->b, -change * hit->share_b);
}

static void swing_again(step *s, linkage *l, const bounce *hit) {
    if (!can_transmit(s, l) || l->mode != SWINGING || l->has_stiff_springs || l->landed) return;
    EACH_NODE(n, l) {
        if (n->inverse_mass > 0.0) restart_once(s, n, hit);
    }
    carom_linkage_swing(s, l);
}

void carom_joints_swing_again(step *s, const bounce *hit) {
    if (s->now > (1.0 - STALL_SHARE) * s->world->dt) return;
    linkage *first = linkage_of(s, hit->a), *second = linkage_of(s, hit->b);
    swing_again(s, first, hit);
    if (second != first) swing_again(s, second, hit);
}

void carom_joints_note_landing(step *s, const bounce *hit) {
    if (is_jointed(s, hit->a)) linkage_of(s, hit->a)->landed = true;
    if (is_jointed(s, hit->b)) linkage_of(s, hit->b)->landed = true;
}

// A speed limit waits until the blow is over. Before that it would leave a rod stretching, and the
// blow would be made too hard.
bool carom_joints_take_moved(step *s, uint32_t *slot) {
    linkage_set *set = s->joints;
    if (set->moved.count == 0) return false;
    node *n = &set->nodes.items[set->moved.items[--set->moved.count]];
    n->moved = false;
    *slot = n->slot;
    set_velocity(s, *slot, limit_length(velocity_of(s, *slot), properties_of(s, *slot)->max_speed));
    return true;
}

// ---- After it -----------------------------------------------------------------------------------

/// Whether all that it should have lost in this step has been taken from its allowance.
static bool is_lossless(const step *s, const linkage *l) {
    if (l->mode != SWINGING || l->has_ranges || l->has_stiff_springs || l->landed || l->gave_way ||
        !can_transmit(s, l)) {
        return false;
    }
    EACH_SPRING(p, l) {
        if (p->source->def.damper > 0.0) return false;
    }
    EACH_NODE(n, l) {
        if (n->inverse_mass == 0.0 ? !vec_is_zero(n->velocity) : disc_is(s, n->slot, DISC_UNJAMMED))
            return false;
    }
    return true;
}

static bool is_far_out(const rod *r, double length) {
    const double error = length - clamp(length, r->min_length, r->max_length);
    return fabs(error) > CAUGHT_SHARE * (r->max_length + r->radius);
}

static carom_vec2 start_of(const step *s, const node *n) {
    return n->slot == NO_SLOT ? n->position : ball_of(s, n->slot)->position;
}

// It must not sleep, for nothing would wake it when its way is clear.
static void slow_caught(step *s, node *n) {
    if (n->inverse_mass == 0.0) return;
    s->discs.items[n->slot].flags |= DISC_WOKEN;
    const double travel = carom_length(carom_sub(n->position, start_of(s, n)));
    n->velocity = limit_length(n->velocity, CAUGHT_SPEED * travel * s->world->def.tick_rate);
}

// Correction fetches a caught ball back in every step, so it would gather speed and go nowhere.
static void slow_caught_rods(step *s, linkage *l) {
    EACH_ROD(r, l) {
        if (!is_far_out(r, r->length)) continue;
        if (!is_far_out(r, carom_length(carom_sub(start_of(s, r->a), start_of(s, r->b))))) continue;
        slow_caught(s, r->a);
        slow_caught(s, r->b);
    }
}

static void correct(step *s, linkage *l) {
    const double dt = s->world->dt;
    note_struck(s, l);
    load_paths(s, l, dt);
    carom_rods_project(l, dt);
    const double excess = energy_of(s, l) - l->allowance;
    if (excess > 0.0 || is_lossless(s, l)) carom_linkage_take_energy(l, excess);
    slow_caught_rods(s, l);
    EACH_NODE(n, l) {
        if (n->inverse_mass == 0.0) continue;
        delta_of(s, n->slot)->late = carom_sub(n->velocity, velocity_of(s, n->slot));
    }
}

static bool was_turned(const step *s, const linkage *l) {
    EACH_NODE(n, l) {
        if (n->inverse_mass > 0.0 && s->discs.items[n->slot].impacts > 0) return true;
    }
    return false;
}

// What the sweep added to the length of a stiff spring would hold far more energy than the blow
// had. It is kept aside as the spring's slip, which exerts no force and is corrected in the next
// step. A stretch that the sweep has prevented is forgotten, or it could grow from step to step.
static void note_slip(const step *s, const spring *p) {
    const double dt = s->world->dt;
    const double length = carom_length(carom_sub(place_of(s, p->a, dt), place_of(s, p->b, dt)));
    const double slip = length - p->planned_length;
    const bool counts = p->stiff && fabs(slip) > TOUCH_DEPTH * length && in_range(slip) &&
                        spring_energy(p, p->planned_length) < spring_energy(p, length);
    p->source->slip = counts ? slip : 0.0;
}

void carom_joints_finish(step *s) {
    EACH_LINKAGE(l, s) {
        if (was_turned(s, l)) correct(s, l);
        EACH_SPRING(p, l) note_slip(s, p);
        s->spent[CAROM_BUDGET_JOINTS] += l->gave_way;
        l->first_joint->substeps = (uint8_t)l->substeps_wanted;
    }
}
