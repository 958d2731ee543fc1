// Grouping the joints into linkages. Each is searched breadth first, so rods that share a ball lie
// near each other, and their equations form a narrow band (Cuthill and McKee's order).
#include <stdlib.h>
#include <string.h>

#include "core/solver/linkage.h"

#define NONE UINT32_MAX

/// A rod is solved together with no more than this many before it.
enum { WIDTH_MAX = 96 };

/// The work of one rod, apart from its band, and what all of them may take in a step.
enum { WORK_PER_ROD = 16, ROD_WORK_MAX = 4000000 };

/// Energy drifts a little whenever the number of substeps changes. So rods take this many, which is
/// seldom too few, as long as that is within this much work.
enum { SUBSTEPS_STEADY = 8, STEADY_WORK = 8000 };

/// In a substep a spring should swing through this angle, and a damper take this share of a speed.
static const double SPRING_ANGLE = 0.125, DAMPER_SHARE = 0.25;

/// Of a ball with very many joints, only this many are asked whether they keep it from another.
enum { ENDS_ASKED_MAX = 16 };

static uint32_t ball_at_end(const carom_world *world, uint32_t end) {
    const joint *j = &world->joints.items[end / 2];
    return end % 2 ? j->b : j->a;
}

static bool is_on_table(const carom_world *world, uint32_t index) {
    return index == NO_BALL || world->balls.items[index].presence != CAROM_OUT;
}

static bool can_be_pulled(const step *s, uint32_t index) {
    return index != NO_BALL && s->slots.items[index] != NO_SLOT &&
           s->world->balls.items[index].inverse_mass > 0.0;
}

static void list_ends(step *s) {
    const carom_world *world = s->world;
    linkage_set *set = s->joints;
    memset(set->members.items, 0xff, world->balls.count * sizeof(member));
    for (uint32_t end = 2 * world->joints.count; end-- > 0;) {
        const uint32_t index = ball_at_end(world, end);
        if (index == NO_BALL) continue;
        set->next_ends.items[end] = set->members.items[index].first_end;
        set->members.items[index].first_end = end;
    }
}

// ---- One linkage --------------------------------------------------------------------------------

static node *add_node(step *s, linkage *l, uint32_t slot, carom_vec2 position) {
    node *n = &l->nodes[l->node_count++];
    *n = (node){.position = position, .slot = slot, .first_rod = NONE};
    s->joints->nodes.count += 1;
    return n;
}

static node *node_of_ball(step *s, linkage *l, uint32_t index) {
    linkage_set *set = s->joints;
    member *m = &set->members.items[index];
    if (m->node != NONE) return &set->nodes.items[m->node];
    m->node = set->nodes.count;
    m->linkage = set->linkages.count;
    const ball *b = &s->world->balls.items[index];
    node *n = add_node(s, l, s->slots.items[index], b->position);
    n->inverse_mass = b->inverse_mass;
    s->discs.items[n->slot].jointing = JOINTED;
    return n;
}

static node *node_at_end(step *s, linkage *l, uint32_t index, carom_vec2 point) {
    if (can_be_pulled(s, index)) return node_of_ball(s, l, index);
    l->anchored = true;
    if (index == NO_BALL) return add_node(s, l, NO_SLOT, point);
    const ball *b = &s->world->balls.items[index];
    node *n = add_node(s, l, s->slots.items[index], b->position);
    if (n->slot != NO_SLOT) n->velocity = b->velocity;
    return n;
}

/// Whether what a ball hangs from is moving, or has just been put somewhere or taken away.
static bool disturbs(const step *s, uint32_t index) {
    if (index == NO_BALL || can_be_pulled(s, index)) return false;
    const ball *b = &s->world->balls.items[index];
    return (b->flags & BALL_PLACED && s->world->unsettled) ||
           (b->presence == CAROM_IN_PLAY && !vec_is_zero(b->velocity));
}

static void add_joint(step *s, linkage *l, joint *j, double radius) {
    const carom_joint_def *def = &j->def;
    node *a = node_at_end(s, l, j->a, def->from_point), *b = node_at_end(s, l, j->b, def->to_point);
    if (!l->first_joint) l->first_joint = j;
    if (acts_as_rod(s->world, j, a->inverse_mass + b->inverse_mass)) {
        rod *r = &l->rods[l->rod_count++];
        r->a = a, r->b = b, r->radius = radius, r->side = 0;
        r->min_length = def->min_length, r->max_length = def->max_length;
        l->has_ranges |= def->min_length < def->max_length;
        a->rod_count += 1, b->rod_count += 1;
    } else {
        l->springs[l->spring_count++] = (spring){a, b, j};
        a->spring_count += 1, b->spring_count += 1;
    }
}

/// Each joint is added from the earlier of its balls.
static void add_joints_of(step *s, linkage *l, const node *n) {
    const linkage_set *set = s->joints;
    const member *own = &set->members.items[s->discs.items[n->slot].body];
    for (uint32_t end = own->first_end; end != NONE; end = set->next_ends.items[end]) {
        const uint32_t other = ball_at_end(s->world, end ^ 1);
        if (other != NO_BALL && set->members.items[other].node < own->node) continue;
        if (disturbs(s, other)) s->discs.items[n->slot].flags |= DISC_WOKEN;
        if (is_on_table(s->world, other))
            add_joint(s, l, &s->world->joints.items[end / 2], s->paths.radius[n->slot]);
    }
}

// No mode of the springs is quicker than if each had only its share of its balls to itself.
static void time_springs(const step *s, linkage *l) {
    const double dt = s->world->dt;
    double substeps = 1.0;
    EACH_SPRING(p, l) {
        const double inverse_mass =
            p->a->inverse_mass * p->a->spring_count + p->b->inverse_mass * p->b->spring_count;
        const double angle = dt * sqrt(p->source->def.stiffness * inverse_mass);
        p->stiff = angle > 1.0;
        l->has_stiff_springs |= p->stiff;
        substeps = greater(substeps, angle / SPRING_ANGLE);
        substeps = greater(substeps, dt * p->source->def.damper * inverse_mass / DAMPER_SHARE);
    }
    l->spring_substeps = (uint32_t)ceil(lesser(substeps, JOINT_SUBSTEPS_MAX));
}

static uint32_t measure_band(linkage *l) {
    uint32_t total = 0;
    for (uint32_t i = 0; i < l->rod_count; i++) {
        rod *r = &l->rods[i];
        if (r->a->first_rod == NONE) r->a->first_rod = i;
        if (r->b->first_rod == NONE) r->b->first_rod = i;
        const uint32_t reach =
            i - (r->a->first_rod < r->b->first_rod ? r->a->first_rod : r->b->first_rod);
        r->width = reach < WIDTH_MAX ? reach : WIDTH_MAX;
        total += r->width;
        l->cost += WORK_PER_ROD + r->width * (r->width + 8) / 2;
    }
    return total;
}

/// Returns how many couplings it needs.
static uint32_t add_linkage(step *s, uint32_t first_ball) {
    linkage_set *set = s->joints;
    linkage *l = &set->linkages.items[set->linkages.count];
    *l = (linkage){set->nodes.items + set->nodes.count, set->rods.items + set->rods.count,
                   set->springs.items + set->springs.count};
    node_of_ball(s, l, first_ball);
    for (uint32_t i = 0; i < l->node_count; i++) {
        if (l->nodes[i].inverse_mass > 0.0) add_joints_of(s, l, &l->nodes[i]);
    }
    if (!l->first_joint) {
        s->discs.items[l->nodes->slot].jointing = UNJOINTED;
        return 0;
    }
    set->linkages.count += 1;
    set->rods.count += l->rod_count;
    set->springs.count += l->spring_count;
    l->substeps_wanted = l->first_joint->substeps;
    time_springs(s, l);
    return measure_band(l);
}

// Two rods that share a ball but lie too far apart in the order are not solved together. The ball
// then counts as that much lighter to each, so they fall short and never overshoot.
static coupling *couple_rods(linkage *l, coupling *next) {
    EACH_ROD(r, l) {
        const node *a = r->a, *b = r->b;
        r->diagonal = a->inverse_mass * a->rod_count + b->inverse_mass * b->rod_count;
        r->couplings = next;
        for (rod *other = r - r->width; other < r; other++, next++) {
            next->inverse_mass = a->inverse_mass * ((a == other->a) - (a == other->b)) +
                                 b->inverse_mass * ((b == other->b) - (b == other->a));
            r->diagonal -= fabs(next->inverse_mass);
            other->diagonal -= fabs(next->inverse_mass);
        }
    }
    return next;
}

// ---- All of them --------------------------------------------------------------------------------

static bool reserve(step *s) {
    if (!s->joints) s->joints = calloc(1, sizeof *s->joints);
    linkage_set *set = s->joints;
    const size_t count = s->world->joints.count;
    if (!set) return false;
    set->linkages.count = set->nodes.count = set->rods.count = set->springs.count = 0;
    set->moved.count = 0;
    return ARRAY_RESERVE(set->linkages, count + 1) && ARRAY_RESERVE(set->nodes, 2 * count) &&
           ARRAY_RESERVE(set->rods, count) && ARRAY_RESERVE(set->springs, count) &&
           ARRAY_RESERVE(set->members, s->world->balls.count) &&
           ARRAY_RESERVE(set->next_ends, 2 * count) && ARRAY_RESERVE(set->moved, 2 * count);
}

bool carom_linkages_find(step *s) {
    if (!reserve(s)) return false;
    linkage_set *set = s->joints;
    list_ends(s);
    size_t couplings = 1;
    for (uint32_t i = 0; i < s->world->balls.count; i++) {
        const member *m = &set->members.items[i];
        if (m->first_end != NONE && m->node == NONE && can_be_pulled(s, i))
            couplings += add_linkage(s, i);
    }
    if (!ARRAY_RESERVE(set->couplings, couplings)) return false;
    coupling *next = set->couplings.items;
    uint64_t cost = 1;
    EACH_LINKAGE(l, s) {
        next = couple_rods(l, next);
        cost += l->cost;
    }
    set->substeps_least = (uint32_t)clamp(STEADY_WORK / (double)cost, 1.0, SUBSTEPS_STEADY);
    set->substeps_max = (uint32_t)clamp(ROD_WORK_MAX / (double)cost, 1.0, JOINT_SUBSTEPS_MAX);
    return true;
}

void carom_linkages_destroy(linkage_set *set) {
    if (!set) return;
    void *const blocks[] = {set->linkages.items,  set->nodes.items,     set->rods.items,
                            set->springs.items,   set->couplings.items, set->members.items,
                            set->next_ends.items, set->moved.items,     set};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
}

void carom_linkages_rest(step *s) {
    EACH_LINKAGE(l, s) {
        l->mode = s->has_legs ? TOUCHING : SWINGING;
        EACH_NODE(n, l) {
            if (n->inverse_mass == 0.0) continue;
            if (disc_is(s, n->slot, DISC_RESTING)) l->mode = TOUCHING;
            s->discs.items[n->slot].flags |= DISC_RESTING;
        }
    }
}

void carom_linkages_connect(step *s, void (*join)(step *, uint32_t, uint32_t)) {
    EACH_LINKAGE(l, s) {
        EACH_NODE(n, l) {
            if (n->inverse_mass > 0.0) join(s, l->nodes->slot, n->slot);
        }
    }
}

static bool is_kept_from(const step *s, uint32_t slot, uint32_t other) {
    const linkage_set *set = s->joints;
    const double touching = (1.0 - TOUCH_DEPTH) * (s->paths.radius[slot] + s->paths.radius[other]);
    uint32_t end = set->members.items[s->discs.items[slot].body].first_end;
    for (int asked = 0; end != NONE && asked < ENDS_ASKED_MAX; asked++) {
        const carom_joint_def *def = &s->world->joints.items[end / 2].def;
        if (ball_at_end(s->world, end ^ 1) == s->discs.items[other].body &&
            def->stiffness == INFINITY && def->min_length >= touching) {
            return true;
        }
        end = set->next_ends.items[end];
    }
    return false;
}

bool carom_joints_keep_apart(const step *s, uint32_t a, uint32_t b) {
    return (is_jointed(s, a) && is_kept_from(s, a, b)) ||
           (is_jointed(s, b) && is_kept_from(s, b, a));
}
