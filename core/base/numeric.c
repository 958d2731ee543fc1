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
