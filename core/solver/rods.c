// Solving all the rods of a linkage at once. Taking them one at a time would let a long chain
// stretch, or one with a heavy ball on its end.
//
// Pulls p along the rods move each ball by its inverse mass times their sum, and that shortens the
// rods by A p. A is symmetric, with an entry for each two rods that share a ball, and is factored
// as L D L^T within its band. Lengths are not linear in p, so the solution is repeated with the
// same factors until they fit. Between two rounds, a rope may go taut or slack.
#include "core/solver/linkage.h"

enum { ROUNDS_MAX = 12, CORRECTIONS_MAX = 8 };

/// A rod whose pivot is less than this share of its diagonal only repeats what others hold.
static const double REDUNDANT_SHARE = 1e-12;

/// Below this share a rod is taut, as in a straight bridge: a tiny change of its length takes a
/// large move of the balls.
static const double TAUT_SHARE = 1e-3;

/// An anchor may jerk its linkage to this many times its own speed.
static const double DRIVEN_SPEED_MAX = 4.0;

/// While correction gets nowhere, the rods are made more yielding, from this much and by this
/// factor.
static const double YIELD_LEAST = 1e-4, YIELD_FACTOR = 30.0;

void carom_rods_measure(linkage *l) {
    EACH_ROD(r, l) {
        const carom_vec2 span = carom_sub(r->a->position, r->b->position);
        r->length = carom_length(span);
        const carom_vec2 normal = direction_of(span, r->length);
        l->factored = l->factored && vec_equal(normal, r->normal);
        r->normal = normal;
        r->slack = ROD_SLACK * (r->length + r->radius);
    }
}

// ---- The equations ------------------------------------------------------------------------------

/// The sum of the products of the `count` factors before each of two places. Four sums side by side
/// need not wait for each other.
static double dot_before(const coupling *a, const coupling *b, uint32_t count) {
    double sums[4] = {0.0};
    for (a -= count, b -= count; count >= 4; count -= 4, a += 4, b += 4) {
        for (int i = 0; i < 4; i++) sums[i] += a[i].factor * b[i].factor;
    }
    for (uint32_t i = 0; i < count; i++) sums[0] += a[i].factor * b[i].factor;
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// Fills in a rod's row of L, and returns its pivot.
static double factor_row(rod *r, double yield) {
    const rod *first = r - r->width;
    coupling *row = r->couplings;
    // Until the second loop, the row holds L D.
    for (uint32_t j = 0; j < r->width; j++) {
        const rod *other = first + j;
        row[j].factor = 0.0;
        if (other->inverse_pivot == 0.0) continue;
        row[j].factor = row[j].inverse_mass * carom_dot(r->normal, other->normal);
        const uint32_t shared = j < other->width ? j : other->width;
        if (shared > 0)
            row[j].factor -= dot_before(&row[j], other->couplings + other->width, shared);
    }
    double pivot = r->diagonal * (1.0 + yield);
    for (uint32_t j = 0; j < r->width; j++) {
        const double entry = row[j].factor;
        row[j].factor = entry * first[j].inverse_pivot;
        pivot -= entry * row[j].factor;
    }
    return pivot;
}

/// The first rod whose factors are out of date. Those before it owe nothing to later ones.
static rod *first_stale(const linkage *l, double yield) {
    rod *r = l->rods;
    if (!l->factored || yield != 0.0) return r;
    while (r < l->rods + l->rod_count && r->was_held == (r->side != 0)) r++;
    return r;
}

/// `yield` is added to each diagonal, as a share of it. A loose rod gets no pivot, and so no pull.
static void factor(linkage *l, double yield) {
    for (rod *r = first_stale(l, yield); r < l->rods + l->rod_count; r++) {
        const double pivot = factor_row(r, yield);
        r->was_held = r->side != 0;
        r->inverse_pivot = r->was_held && pivot > REDUNDANT_SHARE * r->diagonal ? 1.0 / pivot : 0.0;
        r->taut = r->was_held && pivot < TAUT_SHARE * r->diagonal;
    }
    l->factored = yield == 0.0;
}

static ALWAYS_INLINE void add_pull(rod *r, double pull) {
    r->a->trial = add_scaled(r->a->trial, r->normal, -pull * r->a->inverse_mass);
    r->b->trial = add_scaled(r->b->trial, r->normal, pull * r->b->inverse_mass);
    r->pull += pull;
}

/// Adds the pulls that take away each rod's excess.
static void substitute(linkage *l) {
    EACH_ROD(r, l) {
        const rod *first = r - r->width;
        double excess = r->excess;
        for (uint32_t j = 0; j < r->width; j++) excess -= r->couplings[j].factor * first[j].excess;
        r->excess = excess;
    }
    EACH_ROD(r, l) r->excess *= r->inverse_pivot;
    for (rod *r = l->rods + l->rod_count; r > l->rods;) {
        r--;
        rod *first = r - r->width;
        const double pull = r->excess;
        for (uint32_t j = 0; j < r->width; j++) first[j].excess -= r->couplings[j].factor * pull;
        add_pull(r, pull);
    }
}

/// Lets go of each rope that pushes, and each strut that pulls. Returns whether there were any.
static bool release(linkage *l) {
    bool any = false;
    EACH_ROD(r, l) {
        if (r->low == r->high || r->side * r->pull >= 0.0) continue;
        add_pull(r, -r->pull);
        r->side = 0;
        any = true;
    }
    return any;
}

/// Finds each rod's excess, and holds any that has left its range. Returns whether all fit.
static ALWAYS_INLINE bool find_excesses(linkage *l, bool linear, bool *regrouped) {
    bool fit = true;
    EACH_ROD(r, l) {
        const carom_vec2 span = carom_sub(r->a->trial, r->b->trial);
        const double value = linear ? carom_dot(span, r->normal) : carom_length(span);
        if (r->side == 0) {
            r->side = (value > r->high + r->slack) - (value < r->low - r->slack);
            *regrouped |= r->side != 0;
        }
        r->excess = r->side == 0 ? 0.0 : value - (r->side > 0 ? r->high : r->low);
        // Ropes that ask the impossible can overflow, and a loose one then shows no excess.
        fit &= fabs(r->excess) <= r->slack && isfinite(value);
    }
    return fit;
}

/// Moves the nodes' `trial`s until each rod is between `low` and `high`, as measured along its
/// normal if `linear`. Returns false if that takes too many rounds.
static ALWAYS_INLINE bool solve(linkage *l, bool linear, double yield, int rounds, bool factored) {
    bool regrouped = !factored;
    EACH_ROD(r, l) r->pull = 0.0;
    while (!find_excesses(l, linear, &regrouped)) {
        if (rounds-- == 0) return false;
        if (regrouped) factor(l, yield);
        substitute(l);
        regrouped = l->has_ranges && release(l);
    }
    return true;
}

/// The limit that a rod is at or beyond, as a `side`.
static int side_reached(const rod *r) {
    const double near = LIMIT_SLACKS * r->slack;
    return r->length >= r->max_length - near ? 1 : r->length <= r->min_length + near ? -1 : 0;
}

// ---- Their uses ---------------------------------------------------------------------------------

double carom_rods_hold(linkage *l, double h, double strain_max) {
    EACH_NODE(n, l) n->trial = add_scaled(n->position, n->velocity, h);
    EACH_ROD(r, l) r->side = side_reached(r);
    factor(l, 0.0);
    double slacks = LIMIT_SLACKS;
    EACH_ROD(r, l) slacks = r->taut ? 0.0 : slacks;
    EACH_ROD(r, l) {
        // Making up for more than the last substep left would give the balls speed. Correction does
        // not.
        const double error = r->length - clamp(r->length, r->min_length, r->max_length);
        const double allowed = fabs(error) > slacks * r->slack ? error : 0.0;
        r->low = r->min_length + allowed;
        r->high = r->max_length + allowed;
    }
    if (!solve(l, false, 0.0, ROUNDS_MAX, true)) return INFINITY;
    double strain = 0.0;
    EACH_ROD(r, l) {
        const double shortening = fabs(r->pull) * (r->a->inverse_mass + r->b->inverse_mass);
        if (shortening > strain * r->length) strain = shortening / r->length;
    }
    if (strain > strain_max) return strain;
    const double rate = 1.0 / h;
    EACH_NODE(n, l) {
        const carom_vec2 change = carom_sub(n->trial, add_scaled(n->position, n->velocity, h));
        n->velocity = add_scaled(n->velocity, change, rate);
    }
    return strain;
}

/// The share of the change from the velocities to the trials that leaves the least energy.
static double best_share(const linkage *l, double dt) {
    double along = 0.0, size = 0.0;
    EACH_NODE(n, l) {
        if (n->inverse_mass == 0.0) continue;
        const carom_vec2 stride = carom_scale(n->velocity, dt),
                         change = carom_sub(n->trial, stride);
        along -= carom_dot(stride, change) / n->inverse_mass;
        size += length_squared(change) / n->inverse_mass;
    }
    return along > 0.0 ? lesser(along / size, 1.0) : 0.0;
}

// An anchor that moves may ask the impossible of a taut linkage, at a speed without bound.
static double affordable_share(const linkage *l, double dt) {
    double mass = 0.0, anchor_squared = 0.0, before = 0.0, after = 0.0;
    EACH_NODE(n, l) {
        if (n->inverse_mass == 0.0)
            anchor_squared = greater(anchor_squared, length_squared(n->trial));
    }
    if (anchor_squared == 0.0) return 1.0;
    EACH_NODE(n, l) {
        if (n->inverse_mass == 0.0) continue;
        mass += 1.0 / n->inverse_mass;
        before += square(dt) * length_squared(n->velocity) / n->inverse_mass;
        after += length_squared(n->trial) / n->inverse_mass;
    }
    const double allowed = before + mass * square(DRIVEN_SPEED_MAX) * anchor_squared;
    return after <= allowed ? 1.0 : best_share(l, dt);
}

void carom_rods_project(linkage *l, double dt) {
    EACH_NODE(n, l) n->trial = carom_scale(n->velocity, dt);
    EACH_ROD(r, l) {
        const bool rigid = r->min_length == r->max_length;
        r->side = side_reached(r);
        r->low = rigid || r->side < 0 ? 0.0 : -INFINITY;
        r->high = rigid || r->side > 0 ? 0.0 : INFINITY;
    }
    const double share =
        solve(l, true, 0.0, ROUNDS_MAX, false) ? affordable_share(l, dt) : best_share(l, dt);
    if (share == 0.0) return;
    const double rate = share / dt;
    EACH_NODE(n, l) {
        const carom_vec2 change = carom_sub(n->trial, carom_scale(n->velocity, dt));
        n->velocity = add_scaled(n->velocity, change, rate);
    }
}

/// The sum of the squares of how far the trials put the rods out of range. It is 0 if all are near.
static double trial_error(const linkage *l) {
    double sum = 0.0;
    bool near = true;
    EACH_ROD(r, l) {
        const double length = carom_length(carom_sub(r->a->trial, r->b->trial));
        const double error = length - clamp(length, r->min_length, r->max_length);
        near &= fabs(error) <= LIMIT_SLACKS * r->slack;
        sum += square(error);
    }
    return near ? 0.0 : sum;
}

// Lengths may be asked for that cannot be had, so a move is made only if it helps (Levenberg's
// method).
void carom_rods_correct(linkage *l) {
    EACH_NODE(n, l) n->trial = n->position;
    double error = trial_error(l), yield = 0.0;
    for (int i = 0; i < CORRECTIONS_MAX && error > 0.0; i++) {
        EACH_NODE(n, l) n->trial = n->position;
        EACH_ROD(r, l) {
            r->low = r->min_length;
            r->high = r->max_length;
            r->side = side_reached(r);
        }
        solve(l, true, yield, l->has_ranges && yield == 0.0 ? ROUNDS_MAX / 3 : 1, false);
        const double left = trial_error(l);
        if (left < error) {
            error = left;
            EACH_NODE(n, l) n->position = n->trial;
            carom_rods_measure(l);
        } else {
            yield = greater(YIELD_FACTOR * yield, YIELD_LEAST);
        }
    }
}
