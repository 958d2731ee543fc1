// Vector instructions, where the processor has them. Each lane does just the arithmetic of the
// plain code that it stands in for, so the results are the same to the bit.
#ifndef CAROM_SOLVER_LANES_H
#define CAROM_SOLVER_LANES_H

#include "core/base/numeric.h"

#if defined(__x86_64__) && !defined(CAROM_NO_SIMD)
#include <immintrin.h>

#define WITH_AVX2 __attribute__((target("avx2,popcnt")))
#define WITH_AVX512 __attribute__((target("avx512f,avx512vl,popcnt")))

static inline bool has_avx2(void) {
    return __builtin_cpu_supports("avx2");
}

/// CAROM_NO_AVX512 lets a test reach the narrower code on a processor that has both.
static inline bool has_avx512(void) {
#ifdef CAROM_NO_AVX512
    return false;
#else
    return __builtin_cpu_supports("avx512vl");
#endif
}

typedef struct four_vecs {
    __m256d x, y;
} four_vecs;

/// Turns four pairs of numbers, such as vectors, into the four first and the four second.
WITH_AVX2 static ALWAYS_INLINE four_vecs gather_pairs(const void *a, const void *b, const void *c,
                                                      const void *d) {
    const __m256d even = _mm256_set_m128d(_mm_loadu_pd(c), _mm_loadu_pd(a));
    const __m256d odd = _mm256_set_m128d(_mm_loadu_pd(d), _mm_loadu_pd(b));
    return (four_vecs){_mm256_unpacklo_pd(even, odd), _mm256_unpackhi_pd(even, odd)};
}

/// Of the pair that starts at a member, from each of four structs.
#define GATHER(structs, member)                                                                    \
    gather_pairs(&(structs)[0]->member, &(structs)[1]->member, &(structs)[2]->member,              \
                 &(structs)[3]->member)

/// Pointers to four structs in a row, and to the four items that a member of each numbers.
#define FOUR_FROM(first)                                                                           \
    { (first), (first) + 1, (first) + 2, (first) + 3 }
#define FOUR_AT(items, structs, member)                                                            \
    {                                                                                              \
        &(items)[(structs)[0]->member], &(items)[(structs)[1]->member],                            \
            &(items)[(structs)[2]->member], &(items)[(structs)[3]->member]                         \
    }

WITH_AVX2 static ALWAYS_INLINE __m256d four_of(double value) {
    return _mm256_set1_pd(value);
}

/// The dot product of a - b with c.
WITH_AVX2 static ALWAYS_INLINE __m256d four_along(four_vecs a, four_vecs b, four_vecs c) {
    return (a.x - b.x) * c.x + (a.y - b.y) * c.y;
}
#endif

#endif
