// The nearest point that meets a set of linear inequalities, in a few dozen dimensions.
#ifndef CAROM_GEOMETRY_POLYTOPE_H
#define CAROM_GEOMETRY_POLYTOPE_H

#include "core/base/numeric.h"

enum { POLYTOPE_DIMENSIONS = 64, POLYTOPE_FACES = 128 };

/// The points x for which dot(normal, x) >= offset. The normal is a unit vector.
typedef struct face {
    double normal[POLYTOPE_DIMENSIONS];
    double offset;
    double push; ///< How far the last projection moved the point along the normal.
} face;

typedef struct polytope {
    uint32_t dimensions, face_count;
    face faces[POLYTOPE_FACES];

    // Working memory: the faces that the point is held on, and their normals' QR factors.
    uint32_t active[POLYTOPE_DIMENSIONS + 1], active_count;
    double q[POLYTOPE_DIMENSIONS + 1][POLYTOPE_DIMENSIONS];
    double r[POLYTOPE_DIMENSIONS + 1][POLYTOPE_DIMENSIONS + 1];
    uint64_t work; ///< Products of two vectors so far, for the caller to count and clear.
} polytope;

/// Moves `point` to the nearest one inside. A face that contradicts the others is left unmet.
void carom_polytope_project(polytope *p, double *point);

#endif
