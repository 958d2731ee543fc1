#include "core/base/numeric.h"

static const double LN_2 = 0.6931471805599453;
static const double SQRT_HALF = 0.7071067811865476;

// With x = m 2^k and z = (m - 1) / (m + 1), ln x = k ln 2 + 2 (z + z^3/3 + z^5/5 + ...).
// Keeping m within a factor of sqrt 2 of 1 makes |z| < 0.172, so 12 terms fill a double.
static double logarithm(double x) {
    int k = 0;
    double m = frexp(x, &k);
    if (m < SQRT_HALF) {
        m *= 2.0;
        k -= 1;
    }
    const double z = (m - 1.0) / (m + 1.0);
    double sum = 0.0;
    for (int n = 23; n >= 1; n -= 2) sum = sum * z * z + 1.0 / n;
    return k * LN_2 + 2.0 * z * sum;
}

// With x = k ln 2 + r and |r| < 0.35, e^x = 2^k (1 + r + r^2/2 + ...). Only for x <= 0.
static double exponential(double x) {
    if (x < -700.0) return 0.0;
    const double k = floor(x / LN_2 + 0.5);
    const double r = x - k * LN_2;
    double sum = 1.0;
    for (int n = 15; n >= 1; n--) sum = 1.0 + sum * r / n;
    return ldexp(sum, (int)k);
}

double carom_power(double base, double exponent) {
    return base == 1.0 ? 1.0 : exponential(exponent * logarithm(base));
}

/// These add up to a quarter turn. The first has 33 bits, so that small multiples of it are exact.
static const double QUARTER_HIGH = 0x1.921fb544p0, QUARTER_LOW = 0x1.0b4611a626331p-34;

/// 1/n! for n from 2 to 17.
static const double INVERSE_FACTORIALS[] = {
    1 / 2.0,
    1 / 6.0,
    1 / 24.0,
    1 / 120.0,
    1 / 720.0,
    1 / 5040.0,
    1 / 40320.0,
    1 / 362880.0,
    1 / 3628800.0,
    1 / 39916800.0,
    1 / 479001600.0,
    1 / 6227020800.0,
    1 / 87178291200.0,
    1 / 1307674368000.0,
    1 / 20922789888000.0,
    1 / 355687428096000.0,
};

// Whole quarter turns leave |r| <= pi/4, where the two Taylor series fill a double by r^17.
carom_vec2 carom_direction(double angle) {
    const double quarters = floor(angle / QUARTER_HIGH + 0.5);
    const double r = angle - quarters * QUARTER_HIGH - quarters * QUARTER_LOW, z = r * r;
    double even = 0.0, odd = 0.0;
    for (int i = 14; i >= 0; i -= 2) {
        even = INVERSE_FACTORIALS[i] - z * even;
        odd = INVERSE_FACTORIALS[i + 1] - z * odd;
    }
    carom_vec2 direction = {1.0 - z * even, r - r * z * odd};
    for (unsigned i = (unsigned)-(int)quarters % 4; i > 0; i--) direction = turn_left(direction);
    return direction;
}
