// SplitMix64: random numbers that are the same on every machine.
#ifndef CAROM_BASE_RANDOM_H
#define CAROM_BASE_RANDOM_H

#include <stdint.h>

#define GOLDEN_GAMMA UINT64_C(0x9e3779b97f4a7c15)

/// Each bit of the answer depends on every bit of `x`.
static inline uint64_t scramble(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

static inline uint64_t random_bits(uint64_t *state) {
    return scramble(*state += GOLDEN_GAMMA);
}

/// Uniform from -`range` to `range`.
static inline double random_within(uint64_t *state, double range) {
    return ((double)(random_bits(state) >> 11) * 0x1p-52 - 1.0) * range;
}

#endif
