// Attraction between every two balls in play that have finite mass.
#ifndef CAROM_SOLVER_ATTRACTION_H
#define CAROM_SOLVER_ATTRACTION_H

#include "core/world/world.h"

typedef struct attractor {
    carom_vec2 position, acceleration;
    double mass, radius;
    uint32_t ball;
} attractor;

typedef struct cluster cluster;

/// Working memory.
typedef struct attraction_tree {
    ARRAY_OF(attractor) attractors;
    ARRAY_OF(cluster) clusters;
    ARRAY_OF(carom_vec2) accelerations; ///< Room for one set of results.
    double potential;
    uint64_t pairs_left; ///< Of the budget.
    bool is_coarse;      ///< The last sum spent it.
} attraction_tree;

bool carom_attraction_reserve(attraction_tree *tree, const carom_world *world);
void carom_attraction_release(attraction_tree *tree);

/// Stores each ball's acceleration by index, and returns the potential energy. The tree must have
/// been reserved for this world.
double carom_attraction_solve(attraction_tree *tree, const carom_world *world,
                              carom_vec2 *accelerations);

#endif
