// Few balls attract each other pair by pair. Many are split into a tree of clusters, and two
// clusters that are far apart for their size attract each other whole, by a Taylor series that is
// the same for both (Dehnen's method). Forces stay equal and opposite, so momentum is conserved.
#include "core/solver/attraction.h"

#include <stdlib.h>

enum { EXACT_BALLS_MAX = 400, LEAF_BALLS_MAX = 12 };

/// The budget of pairs that attract exactly. Balls that lie apart use a fraction of it, but among
/// those that overlap, every pair counts.
enum { PAIRS_BASE = 1000000, PAIRS_PER_BALL = 500 };

/// Two clusters are far apart if their radii add up to less than this share of their distance.
static const double OPENING = 0.4;

/// Symmetric tensors, by their distinct components.
typedef struct rank2 {
    double xx, xy, yy;
} rank2;

typedef struct rank3 {
    double xxx, xxy, xyy, yyy;
} rank3;

struct cluster {
    carom_vec2 centre; ///< Of mass.
    double mass;
    double radius;      ///< Around `centre`. It holds the centres of all its balls.
    double ball_radius; ///< The largest.
    double mean_ball_radius, mass_squares; ///< The first is weighted by mass.
    rank2 spread; ///< The second moments about `centre`, for each unit of mass.
    // The field of the far clusters at `centre`, and its first and second derivatives.
    carom_vec2 field;
    rank2 gradient;
    rank3 curvature;
    uint32_t first, count;
    uint32_t second_child; ///< 0 for a leaf. The first child is the next cluster.
};

bool carom_attraction_reserve(attraction_tree *tree, const carom_world *world) {
    // Each side of a split gets at least a quarter, so a leaf has at least three balls.
    const size_t count = world->balls.count;
    return ARRAY_RESERVE(tree->attractors, count) && ARRAY_RESERVE(tree->accelerations, count) &&
           ARRAY_RESERVE(tree->clusters, count <= EXACT_BALLS_MAX ? 1 : 2 * count / 3 + 1);
}

void carom_attraction_release(attraction_tree *tree) {
    free(tree->attractors.items);
    free(tree->clusters.items);
    free(tree->accelerations.items);
}

// ---- Building -----------------------------------------------------------------------------------

static double key_of(const attractor *a, bool by_x) {
    return by_x ? a->position.x : a->position.y;
}

/// Moves the attractors below `pivot` to the front, and returns how many they are. Those equal to
/// it go to each side in turn.
static uint32_t partition(attractor *all, uint32_t count, bool by_x, double pivot) {
    uint32_t low = 0;
    bool tie_goes_low = false;
    for (uint32_t i = 0; i < count; i++) {
        const double key = key_of(&all[i], by_x);
        if (key == pivot) tie_goes_low = !tie_goes_low;
        if (key > pivot || (key == pivot && !tie_goes_low)) continue;
        const attractor moved = all[i];
        all[i] = all[low];
        all[low++] = moved;
    }
    return low;
}

/// Splits across the longer side: in the middle if that is fair, and otherwise nearer the median.
static uint32_t split(attractor *all, uint32_t count) {
    carom_box box = box_around(all[0].position, 0.0);
    for (uint32_t i = 1; i < count; i++) box = box_union(box, box_around(all[i].position, 0.0));
    const bool by_x = box.right - box.left >= box.bottom - box.top;
    double pivot = by_x ? 0.5 * (box.left + box.right) : 0.5 * (box.top + box.bottom);
    uint32_t low = 0, high = count;
    for (int tries = 0; tries < 64; tries++) {
        const uint32_t cut = low + partition(all + low, high - low, by_x, pivot);
        if (cut >= count / 4 && count - cut >= count / 4) return cut;
        *(cut < count / 4 ? &low : &high) = cut;
        pivot = key_of(&all[low + (high - low) / 2], by_x);
    }
    return count / 2;
}

static void measure(cluster *c, const attractor *all) {
    carom_vec2 moment = {0.0, 0.0};
    for (uint32_t i = 0; i < c->count; i++) {
        c->mass += all[i].mass;
        c->ball_radius = greater(c->ball_radius, all[i].radius);
        c->mean_ball_radius += all[i].mass * all[i].radius;
        c->mass_squares += square(all[i].mass);
        moment = add_scaled(moment, all[i].position, all[i].mass);
    }
    c->centre = carom_scale(moment, 1.0 / c->mass);
    c->mean_ball_radius /= c->mass;
    rank2 sum = {0.0, 0.0, 0.0};
    for (uint32_t i = 0; i < c->count; i++) {
        const carom_vec2 d = carom_sub(all[i].position, c->centre);
        const double m = all[i].mass;
        sum = (rank2){sum.xx + m * d.x * d.x, sum.xy + m * d.x * d.y, sum.yy + m * d.y * d.y};
        c->radius = greater(c->radius, length_squared(d));
    }
    c->radius = sqrt(c->radius);
    c->spread = (rank2){sum.xx / c->mass, sum.xy / c->mass, sum.yy / c->mass};
}

// NOLINTNEXTLINE(misc-no-recursion): each call leaves out a quarter of the balls or more.
static uint32_t add_cluster(attraction_tree *tree, uint32_t first, uint32_t count, uint32_t leaf) {
    const uint32_t index = tree->clusters.count++;
    cluster *c = &tree->clusters.items[index];
    *c = (cluster){.first = first, .count = count};
    measure(c, tree->attractors.items + first);
    if (count > leaf) {
        const uint32_t cut = split(tree->attractors.items + first, count);
        add_cluster(tree, first, cut, leaf);
        c->second_child = add_cluster(tree, first + cut, count - cut, leaf);
    }
    return index;
}

// ---- Attracting ---------------------------------------------------------------------------------

// Between balls that overlap, the force falls in a straight line to nothing where their centres
// meet, as it does inside a planet.
static void attract_exactly(attraction_tree *tree, const cluster *a, const cluster *b) {
    attractor *all = tree->attractors.items;
    for (uint32_t i = a->first; i < a->first + a->count; i++) {
        attractor own = all[i];
        double depth = 0.0;
        for (uint32_t j = a == b ? i + 1 : b->first; j < b->first + b->count; j++) {
            const carom_vec2 d = carom_sub(all[j].position, own.position);
            const double squared = length_squared(d);
            const double inverse = 1.0 / sqrt(greater(squared, square(own.radius + all[j].radius)));
            const double cubed = inverse * inverse * inverse;
            own.acceleration = add_scaled(own.acceleration, d, all[j].mass * cubed);
            all[j].acceleration = add_scaled(all[j].acceleration, d, -own.mass * cubed);
            depth += all[j].mass * (1.5 * inverse - 0.5 * squared * cubed);
        }
        all[i].acceleration = own.acceleration;
        tree->potential -= own.mass * depth;
    }
}

/// Half of the contraction of `t` with `s`.
static carom_vec2 half_contraction(rank3 t, rank2 s) {
    return carom_vec(0.5 * (t.xxx * s.xx + t.xyy * s.yy) + t.xxy * s.xy,
                     0.5 * (t.xxy * s.xx + t.yyy * s.yy) + t.xyy * s.xy);
}

static void add_field(cluster *c, double mass, double sign, carom_vec2 field, rank2 g, rank3 t) {
    const double odd = sign * mass;
    c->field = add_scaled(c->field, field, odd);
    c->gradient = (rank2){c->gradient.xx + mass * g.xx, c->gradient.xy + mass * g.xy,
                          c->gradient.yy + mass * g.yy};
    c->curvature = (rank3){c->curvature.xxx + odd * t.xxx, c->curvature.xxy + odd * t.xxy,
                           c->curvature.xyy + odd * t.xyy, c->curvature.yyy + odd * t.yyy};
}

// The field of a unit mass is the gradient of 1/r. With n the unit vector from the mass, the first
// three derivatives of 1/r are -n_i / r^2, (3 n_i n_j - d_ij) / r^3, and
// (3 (d_ij n_k + d_jk n_i + d_ki n_j) - 15 n_i n_j n_k) / r^4. The odd ones change sign with n.
static void attract_from_afar(attraction_tree *tree, cluster *a, cluster *b, double distance) {
    const double inverse = 1.0 / distance, third = inverse * inverse * inverse,
                 fourth = third * inverse;
    const carom_vec2 n = carom_scale(carom_sub(a->centre, b->centre), inverse);
    const double xx = n.x * n.x, yy = n.y * n.y;
    const carom_vec2 d1 = carom_scale(n, -inverse * inverse);
    const rank2 d2 = {(3.0 * xx - 1.0) * third, 3.0 * n.x * n.y * third, (3.0 * yy - 1.0) * third};
    const rank3 d3 = {(9.0 - 15.0 * xx) * n.x * fourth, (3.0 - 15.0 * xx) * n.y * fourth,
                      (3.0 - 15.0 * yy) * n.x * fourth, (9.0 - 15.0 * yy) * n.y * fourth};
    add_field(a, b->mass, 1.0, carom_add(d1, half_contraction(d3, b->spread)), d2, d3);
    add_field(b, a->mass, -1.0, carom_add(d1, half_contraction(d3, a->spread)), d2, d3);
    const double tidal = 0.5 * d2.xx * (a->spread.xx + b->spread.xx) +
                         d2.xy * (a->spread.xy + b->spread.xy) +
                         0.5 * d2.yy * (a->spread.yy + b->spread.yy);
    tree->potential -= a->mass * b->mass * (inverse + tidal);
}

// Within the reach R of two balls, the field of a mass m at offset d is -m d / R^3. That is linear,
// so for clusters of equal balls that all overlap, the series is exact. A cluster may be its own
// partner, and then has each pair twice, and each ball with itself.
static void attract_from_within(attraction_tree *tree, cluster *a, cluster *b, double reach) {
    const double inverse = 1.0 / reach, cubed = inverse * inverse * inverse;
    const carom_vec2 d = carom_sub(a->centre, b->centre), field = carom_scale(d, -cubed);
    const rank2 gradient = {-cubed, 0.0, -cubed};
    add_field(a, b->mass, 1.0, field, gradient, (rank3){0});
    if (a != b) add_field(b, a->mass, -1.0, field, gradient, (rank3){0});
    const double squared =
        length_squared(d) + a->spread.xx + a->spread.yy + b->spread.xx + b->spread.yy;
    const double depth = a->mass * b->mass * (1.5 * inverse - 0.5 * squared * cubed);
    tree->potential -= a != b ? depth : 0.5 * (depth - 1.5 * inverse * a->mass_squares);
}

/// Returns false if the clusters are too near for their size. Once the budget is spent, that their
/// balls overlap is no reason, and each cluster's count as being of their mean size.
static bool attract_whole(attraction_tree *tree, cluster *a, cluster *b) {
    const double squared = length_squared(carom_sub(a->centre, b->centre));
    const double radii = a->radius + b->radius;
    if (tree->is_coarse) {
        const double reach = a->mean_ball_radius + b->mean_ball_radius;
        if (squared < square(reach) && radii < OPENING * reach) {
            attract_from_within(tree, a, b, reach);
            return true;
        }
    } else if (square(radii + (a->ball_radius + b->ball_radius)) >= squared) {
        return false;
    }
    if (square(radii) >= square(OPENING) * squared) return false;
    attract_from_afar(tree, a, b, sqrt(squared));
    return true;
}

static bool is_over_budget(const attraction_tree *tree) {
    return tree->pairs_left == 0 && !tree->is_coarse;
}

// NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than twice the tree.
static void attract(attraction_tree *tree, cluster *a, cluster *b) {
    if (is_over_budget(tree) || attract_whole(tree, a, b)) return;
    cluster *all = tree->clusters.items;
    if (!a->second_child && !b->second_child) {
        const uint64_t pairs = (uint64_t)a->count * b->count;
        tree->pairs_left -= pairs < tree->pairs_left ? pairs : tree->pairs_left;
        attract_exactly(tree, a, b);
    } else if (a == b) {
        attract(tree, a + 1, a + 1);
        attract(tree, a + 1, &all[a->second_child]);
        attract(tree, &all[a->second_child], &all[a->second_child]);
    } else {
        const bool open_a = a->second_child && (!b->second_child || a->radius >= b->radius);
        cluster *opened = open_a ? a : b, *kept = open_a ? b : a;
        attract(tree, opened + 1, kept);
        attract(tree, &all[opened->second_child], kept);
    }
}

static carom_vec2 field_at(const cluster *c, carom_vec2 point) {
    const carom_vec2 d = carom_sub(point, c->centre);
    const rank2 g = c->gradient;
    const carom_vec2 linear = {g.xx * d.x + g.xy * d.y, g.xy * d.x + g.yy * d.y};
    const carom_vec2 bend =
        half_contraction(c->curvature, (rank2){d.x * d.x, d.x * d.y, d.y * d.y});
    return carom_add(c->field, carom_add(linear, bend));
}

static void hand_down(const cluster *parent, cluster *child) {
    const carom_vec2 d = carom_sub(child->centre, parent->centre);
    const rank2 g = parent->gradient;
    const rank3 t = parent->curvature;
    const rank2 moved = {g.xx + t.xxx * d.x + t.xxy * d.y, g.xy + t.xxy * d.x + t.xyy * d.y,
                         g.yy + t.xyy * d.x + t.yyy * d.y};
    add_field(child, 1.0, 1.0, field_at(parent, child->centre), moved, t);
}

static void list_attractors(attraction_tree *tree, const carom_world *world,
                            carom_vec2 *accelerations) {
    tree->attractors.count = 0;
    for (uint32_t i = 0; i < world->balls.count; i++) {
        const ball *b = &world->balls.items[i];
        accelerations[i] = carom_vec(0.0, 0.0);
        if (b->presence != CAROM_IN_PLAY || b->inverse_mass == 0.0) continue;
        tree->attractors.items[tree->attractors.count++] =
            (attractor){.position = b->position,
                        .mass = world->properties.items[i].mass,
                        .radius = b->radius,
                        .ball = i};
    }
}

static void attract_all(attraction_tree *tree, const carom_world *world, carom_vec2 *accelerations,
                        bool is_coarse) {
    list_attractors(tree, world, accelerations);
    const uint32_t count = tree->attractors.count;
    tree->clusters.count = 0;
    tree->potential = 0.0;
    tree->pairs_left = PAIRS_BASE + (uint64_t)PAIRS_PER_BALL * count;
    tree->is_coarse = is_coarse;
    if (count == 0) return;
    add_cluster(tree, 0, count, count <= EXACT_BALLS_MAX ? count : LEAF_BALLS_MAX);
    attract(tree, tree->clusters.items, tree->clusters.items);
}

double carom_attraction_solve(attraction_tree *tree, const carom_world *world,
                              carom_vec2 *accelerations) {
    attract_all(tree, world, accelerations, false);
    // Starting again treats every part of the world alike.
    if (is_over_budget(tree)) attract_all(tree, world, accelerations, true);
    if (tree->attractors.count == 0) return 0.0;

    cluster *all = tree->clusters.items;
    for (cluster *c = all; c < all + tree->clusters.count; c++) {
        if (c->second_child) {
            hand_down(c, c + 1);
            hand_down(c, &all[c->second_child]);
            continue;
        }
        for (uint32_t i = c->first; i < c->first + c->count; i++) {
            const attractor *each = &tree->attractors.items[i];
            const carom_vec2 acceleration =
                carom_add(each->acceleration, field_at(c, each->position));
            accelerations[each->ball] = carom_scale(acceleration, world->def.attraction);
        }
    }
    return world->def.attraction * tree->potential;
}
