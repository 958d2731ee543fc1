// Orientation with an exact sign, and the intersection of segments that rests on it.
#include <float.h>

#include "core/base/numeric.h"

enum { EXACT_TERMS = 12 };

/// A number held exactly, as a sum of doubles whose bits do not overlap, smallest first.
typedef struct exact_sum {
    double terms[EXACT_TERMS];
    int count;
} exact_sum;

// Each addition is split into its rounded result and the error of that rounding (Knuth's two-sum).
// The errors stay behind, and the result is carried upward.
static void add_exactly(exact_sum *sum, double value) {
    int kept = 0;
    for (int i = 0; i < sum->count; i++) {
        const double term = sum->terms[i];
        const double rounded = value + term;
        const double from_term = rounded - value;
        const double error = (value - (rounded - from_term)) + (term - from_term);
        if (error != 0.0) sum->terms[kept++] = error;
        value = rounded;
    }
    if (value != 0.0) sum->terms[kept++] = value;
    sum->count = kept;
}

static void add_product(exact_sum *sum, double a, double b) {
    const double product = a * b;
    add_exactly(sum, fma(a, b, -product));
    add_exactly(sum, product);
}

// Multiplied out, orient is a x b + b x c + c x a, which needs no inexact differences.
static double orient_exactly(carom_vec2 a, carom_vec2 b, carom_vec2 c) {
    const carom_vec2 ring[] = {a, b, c, a};
    exact_sum sum = {.count = 0};
    for (int i = 0; i < 3; i++) {
        add_product(&sum, ring[i].x, ring[i + 1].y);
        add_product(&sum, -ring[i].y, ring[i + 1].x);
    }
    double total = 0.0;
    for (int i = 0; i < sum.count; i++) total += sum.terms[i];
    // The largest term has the sign of the whole, even if rounding lets the others cancel it.
    return total == 0.0 && sum.count > 0 ? sum.terms[sum.count - 1] * DBL_EPSILON : total;
}

double carom_orient(carom_vec2 a, carom_vec2 b, carom_vec2 c) {
    const double left = (a.x - c.x) * (b.y - c.y);
    const double right = (b.x - c.x) * (a.y - c.y);
    // Each product has been rounded three times, by half an epsilon at most.
    const double error = 2.0 * DBL_EPSILON * (fabs(left) + fabs(right));
    return fabs(left - right) > error ? left - right : orient_exactly(a, b, c);
}

static bool same_side(double a, double b) {
    return (a > 0.0 && b > 0.0) || (a < 0.0 && b < 0.0);
}

// Points in line are in the same order as their coordinates on an axis that the line is not square
// to, so comparing those is exact.
static carom_intersection intersect_in_line(carom_vec2 a, carom_vec2 b, carom_vec2 c,
                                            carom_vec2 d) {
    const carom_box all = box_union(box_between(a, b), box_between(c, d));
    const bool by_x = all.right - all.left >= all.bottom - all.top;
    const double start = by_x ? a.x : a.y, end = by_x ? b.x : b.y;
    const double p = by_x ? c.x : c.y, q = by_x ? d.x : d.y;
    const double low = greater(lesser(start, end), lesser(p, q));
    const double high = lesser(greater(start, end), greater(p, q));
    if (low > high) return (carom_intersection){.meet = CAROM_MEET_NONE};
    if (start == end) return (carom_intersection){.meet = CAROM_MEET_POINT};
    const double s = fabs((low - start) / (end - start)), t = fabs((high - start) / (end - start));
    return (carom_intersection){low == high ? CAROM_MEET_POINT : CAROM_MEET_OVERLAP, lesser(s, t),
                                greater(s, t)};
}

carom_intersection carom_intersect(carom_vec2 a, carom_vec2 b, carom_vec2 c, carom_vec2 d) {
    const double a_side = carom_orient(c, d, a), b_side = carom_orient(c, d, b);
    if (same_side(a_side, b_side) || same_side(carom_orient(a, b, c), carom_orient(a, b, d))) {
        return (carom_intersection){.meet = CAROM_MEET_NONE};
    }
    if (a_side == 0.0 && b_side == 0.0) return intersect_in_line(a, b, c, d);
    const double t = fabs(a_side / (a_side - b_side));
    return (carom_intersection){CAROM_MEET_POINT, t, t};
}
