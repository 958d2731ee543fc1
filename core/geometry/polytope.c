// Goldfarb and Idnani's dual active-set method. It takes the face that the point is furthest
// outside, and moves onto it without leaving the faces that it is held on, letting go of any that
// would have to pull. Unlike relaxation, it is not slowed by faces that are nearly opposite.
#include "core/geometry/polytope.h"

#include <string.h>

/// A normal that is this near to a sum of others is taken to be one.
static const double DEPENDENT = 1e-10;

/// A point is inside if it is outside by less than this share of its length.
static const double ROUNDING = 1e-15;

static double product(polytope *p, const double *a, const double *b) {
    double sum = 0.0;
    for (uint32_t i = 0; i < p->dimensions; i++) sum += a[i] * b[i];
    p->work += 1;
    return sum;
}

static void add_multiple(const polytope *p, double *a, const double *b, double factor) {
    for (uint32_t i = 0; i < p->dimensions; i++) a[i] += b[i] * factor;
}

/// Factors the active normal `k` against the earlier ones, by Gram-Schmidt. The second pass removes
/// what rounding left of the first.
static void factor(polytope *p, uint32_t k) {
    double *q = memcpy(p->q[k], p->faces[p->active[k]].normal, sizeof p->q[k]);
    double *r = memset(p->r[k], 0, sizeof p->r[k]);
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < k; i++) {
            const double share = product(p, q, p->q[i]);
            add_multiple(p, q, p->q[i], -share);
            r[i] += share;
        }
    }
    r[k] = sqrt(product(p, q, q));
    for (uint32_t i = 0; r[k] > 0.0 && i < p->dimensions; i++) q[i] /= r[k];
}

static void let_go(polytope *p, uint32_t k) {
    p->faces[p->active[k]].push = 0.0;
    memmove(&p->active[k], &p->active[k + 1], (p->active_count - k) * sizeof *p->active);
    p->active_count -= 1;
    for (; k < p->active_count; k++) factor(p, k);
}

/// Returns false if the face contradicts the active ones.
static bool move_onto(polytope *p, uint32_t index, double *point) {
    face *added = &p->faces[index];
    p->active[p->active_count] = index;
    for (;;) {
        const uint32_t k = p->active_count;
        factor(p, k);
        const double freedom = p->r[k][k] > DEPENDENT && k < p->dimensions ? p->r[k][k] : 0.0;
        const double outside = greater(added->offset - product(p, added->normal, point), 0.0);
        double push = freedom > 0.0 ? outside / square(freedom) : INFINITY;

        // Each unit of push on the new face relieves the active ones of this much.
        double relief[POLYTOPE_DIMENSIONS];
        uint32_t slack = k;
        for (uint32_t i = k; i-- > 0;) {
            relief[i] = p->r[k][i];
            for (uint32_t j = i + 1; j < k; j++) relief[i] -= p->r[j][i] * relief[j];
            relief[i] /= p->r[i][i];
            const double held = greater(p->faces[p->active[i]].push, 0.0);
            if (relief[i] <= DEPENDENT || held >= push * relief[i]) continue;
            push = held / relief[i];
            slack = i;
        }
        if (push == INFINITY) return false;
        add_multiple(p, point, p->q[k], push * freedom);
        added->push += push;
        for (uint32_t i = 0; i < k; i++) p->faces[p->active[i]].push -= push * relief[i];
        if (slack == k) break;
        let_go(p, slack);
    }
    p->active_count += 1;
    return true;
}

void carom_polytope_project(polytope *p, double *point) {
    bool unmet[POLYTOPE_FACES] = {false};
    p->active_count = 0;
    for (uint32_t i = 0; i < p->face_count; i++) p->faces[i].push = 0.0;
    const double tolerance = ROUNDING * sqrt(product(p, point, point));
    for (uint32_t round = 0; round < 3 * p->face_count; round++) {
        uint32_t worst = p->face_count;
        double furthest = tolerance;
        for (uint32_t i = 0; i < p->face_count; i++) {
            if (unmet[i] || p->faces[i].push > 0.0) continue;
            const double outside = p->faces[i].offset - product(p, p->faces[i].normal, point);
            if (outside > furthest) worst = i;
            furthest = greater(outside, furthest);
        }
        if (worst == p->face_count) return;
        unmet[worst] = !move_onto(p, worst, point);
    }
}
