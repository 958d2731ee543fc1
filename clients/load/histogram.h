// Counts durations in fixed memory, to within 1% each.
#ifndef CAROM_HISTOGRAM_H
#define CAROM_HISTOGRAM_H

#include <stdint.h>

enum { HISTOGRAM_STEPS = 128, HISTOGRAM_OCTAVES = 26 };

/// Starts as zeros.
typedef struct histogram {
    int64_t bins[HISTOGRAM_OCTAVES * HISTOGRAM_STEPS];
    int64_t count;
    uint32_t max_us;
} histogram;

void histogram_add(histogram *times, uint32_t duration_us);

/// The time within which that share of the durations fell, rounded up; NaN if there are none.
double histogram_quantile_ms(const histogram *times, double share);

#endif
