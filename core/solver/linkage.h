// A linkage is a group of balls that joints connect, for the length of one step.
#ifndef CAROM_SOLVER_LINKAGE_H
#define CAROM_SOLVER_LINKAGE_H

#include "core/solver/joints.h"

/// Rods are solved to this share of their length and a radius. Within LIMIT_SLACKS of those from a
/// limit, a joint is at it.
#define ROD_SLACK 1e-6
#define LIMIT_SLACKS 8.0

/// A ball, or an anchor: an end that no joint can move. No two joints share an anchor.
typedef struct node {
    carom_vec2 position, velocity;
    carom_vec2 trial; ///< What carom_rods_solve works on.
    carom_vec2 acceleration;
    double inverse_mass;
    uint32_t slot; ///< NO_SLOT for an anchor that is not in play.
    uint32_t first_rod, rod_count, spring_count;
    bool moved; ///< It is in the set's list of those.
} node;

/// A rigid joint, whether of one length or of a range.
typedef struct rod {
    node *a, *b;
    double min_length, max_length, radius;
    carom_vec2 normal; ///< From `b` toward `a`.
    double length, slack;
    double low, high; ///< What carom_rods_solve is to keep it within.
    double pull;      ///< What it took to do so: a mass times a distance.
    double excess;    ///< The right side of its equation, and then the solution.
    double diagonal, inverse_pivot;
    struct coupling *couplings; ///< With each of the `width` rods before it.
    uint32_t width;
    int side;            ///< 1 if it is held at `high`, -1 at `low`, and 0 if it is loose.
    bool was_held, taut; ///< When it was last factored.
} rod;

typedef struct coupling {
    double inverse_mass; ///< Of the balls that two rods share, with the sign of their directions.
    double factor;
} coupling;

typedef struct spring {
    node *a, *b;
    joint *source;
    double planned_length; ///< At the end of the step, less its slip.
    bool stiff;            ///< It swings through more than a radian in a tick.
} spring;

typedef struct linkage {
    node *nodes;
    rod *rods;
    spring *springs;
    joint *first_joint; ///< This one remembers the substeps.
    uint32_t node_count, rod_count, spring_count;
    uint32_t spring_substeps, substeps_wanted;
    uint32_t cost;    ///< Of solving its rods once.
    double strain;    ///< The most in any substep so far, or INFINITY if the rods gave way.
    double allowance; ///< Once it is `struck`, the energy that it may end with.
    bool has_ranges, has_stiff_springs, anchored, struck;
    bool factored; ///< The factors are those of the present normals, with no yield.
    bool braced;   ///< The present blow has been sized for its rods, so they must pass it on.
    bool landed;   ///< One of its balls has had its forces for the whole step.
    bool gave_way; ///< A substep was too long for its rods.
    enum { ASLEEP, SWINGING, TOUCHING } mode;
} linkage;

/// What the joints have to do with one of the world's balls.
typedef struct member {
    uint32_t first_end; ///< An end is twice a joint's index, plus 1 for `to`.
    uint32_t node, linkage;
} member;

typedef struct linkage_set {
    ARRAY_OF(linkage) linkages;
    ARRAY_OF(node) nodes;
    ARRAY_OF(rod) rods;
    ARRAY_OF(spring) springs;
    ARRAY_OF(coupling) couplings;
    ARRAY_OF(member) members;     ///< By ball index.
    ARRAY_OF(uint32_t) next_ends; ///< By end: the next at the same ball.
    ARRAY_OF(uint32_t) moved;     ///< Nodes whose paths the sweep has yet to look at again.
    uint32_t substeps_least;
    uint32_t substeps_max; ///< What the budget of work allows the rods.
} linkage_set;

#define EACH(type, name, first, count)                                                             \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a variable. */                      \
    for (type *name = (first), *name##_end = name + (count); name < name##_end; name++)
#define EACH_LINKAGE(l, s)                                                                         \
    EACH(linkage, l, (s)->joints->linkages.items, (s)->joints->linkages.count)
#define EACH_NODE(n, l) EACH(node, n, (l)->nodes, (l)->node_count)
#define EACH_ROD(r, l) EACH(rod, r, (l)->rods, (l)->rod_count)
#define EACH_SPRING(p, l) EACH(spring, p, (l)->springs, (l)->spring_count)

static inline double distance_between(const node *a, const node *b) {
    return carom_length(carom_sub(a->position, b->position));
}

/// How far beyond its range a spring is at a length. Below 0 it is squeezed.
static inline double spring_stretch(const spring *p, double length) {
    return length - clamp(length, p->source->def.min_length, p->source->def.max_length);
}

static inline double kinetic_energy(const node *n, carom_vec2 velocity) {
    return 0.5 * length_squared(velocity) / n->inverse_mass;
}

static inline double spring_energy(const spring *p, double length) {
    return 0.5 * p->source->def.stiffness * square(spring_stretch(p, length));
}

/// Where a node's path has it at a time.
static inline carom_vec2 place_of(const step *s, const node *n, double time) {
    return n->slot == NO_SLOT ? n->position : position_at(s, n->slot, time);
}

/// Slows the nodes until they have lost `excess`, or else all that they have. An excess below 0
/// speeds them up.
void carom_linkage_take_energy(linkage *l, double excess);

/// Gives a linkage that touches nothing paths from now to the end of the step.
void carom_linkage_swing(step *s, linkage *l);

/// Measures the rods where their nodes are now. The functions below rely on it.
void carom_rods_measure(linkage *l);

/// Changes the velocities so that after the time `h` each rod is within its range, or no further
/// out than it is now. Returns the strain: the square of the angle through which that tension
/// would swing a ball in that time. If it is above `strain_max`, nothing has changed.
double carom_rods_hold(linkage *l, double h, double strain_max);

/// Takes from the velocities whatever would stretch a rod. Only an anchor that moves adds energy.
/// `dt` sets how exactly.
void carom_rods_project(linkage *l, double dt);

/// Moves the nodes so that each rod is within its range, or as near as can be found.
void carom_rods_correct(linkage *l);

#endif
