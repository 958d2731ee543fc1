// Durations below 256 us have a bin each. Each doubling after that has 128 bins.
#include "clients/load/histogram.h"

#include <math.h>

void histogram_add(histogram *times, uint32_t duration_us) {
    unsigned shift = 0;
    while (duration_us >> shift >= 2 * HISTOGRAM_STEPS) shift++;
    times->bins[shift * HISTOGRAM_STEPS + (duration_us >> shift)]++;
    times->count++;
    if (duration_us > times->max_us) times->max_us = duration_us;
}

double histogram_quantile_ms(const histogram *times, double share) {
    if (times->count == 0) return NAN;
    const int64_t rank = (int64_t)ceil(share * (double)times->count);
    int bin = 0;
    for (int64_t seen = times->bins[0]; seen < rank; seen += times->bins[bin]) bin++;
    const int shift = bin < 2 * HISTOGRAM_STEPS ? 0 : bin / HISTOGRAM_STEPS - 1;
    const double top_us = ldexp(bin - shift * HISTOGRAM_STEPS + 1, shift) - 1;
    return fmin(top_us, times->max_us) / 1000;
}
