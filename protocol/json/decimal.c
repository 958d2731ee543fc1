#include "protocol/json/decimal.h"

#include <math.h>
#include <stdbool.h>

#include "protocol/json/json.h"

// Below this many steps of the grid, scaling a value moves it by about 1e-4 of a step at most.
#define STEPS_MAX 1e12

enum {
    PLAIN_PLACES_MAX = 16, // Finer grids, and those coarser than 1, are written with an exponent.
    DIGITS_SIZE = 24,      // A sign, a point and the 20 digits of any 64-bit number.
};

decimal_grid decimal_grid_of(int places) {
    return (decimal_grid){places, pow(10, places)};
}

decimal_grid decimal_grid_exact(void) {
    return (decimal_grid){0, INFINITY};
}

int decimal_quantum_places(double length) {
    int power = (int)floor(log10(length));
    // Just below a power of ten, the logarithm may round up to it.
    if (pow(10, power) > length) power--;
    return 5 - power;
}

/// Appends steps * 10^-places.
static void put_digits(buffer *out, int64_t steps, int places) {
    char *const start = decimal_reserve(out, DIGITS_SIZE);
    if (!start) return;
    uint64_t rest = steps < 0 ? -(uint64_t)steps : (uint64_t)steps;
    for (; places > 0 && rest % 10 == 0; places--) rest /= 10;

    // The digits come last first. Copying a fixed size afterwards is quicker than counting them.
    char digits[2 * DIGITS_SIZE];
    char *first = digits + DIGITS_SIZE;
    for (int i = 0; i < places; i++, rest /= 10) *--first = (char)('0' + rest % 10);
    if (places > 0) *--first = '.';
    do {
        *--first = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (steps < 0) *--first = '-';
    memcpy(start, first, DIGITS_SIZE);
    out->length += (size_t)(digits + DIGITS_SIZE - first);
}

void decimal_put_integer(buffer *out, int64_t value) {
    put_digits(out, value, 0);
}

/// Returns false if the value is to stay exact. On the exact grid, `scaled` is infinite or NaN.
static bool count_steps(decimal_grid grid, double value, int64_t *steps) {
    const double scaled = value * grid.scale;
    if (!(fabs(scaled) < STEPS_MAX)) return false;
    *steps = (int64_t)(scaled + copysign(0.5, scaled));
    return true;
}

void decimal_put(buffer *out, decimal_grid grid, double value) {
    int64_t steps;
    if (!count_steps(grid, value, &steps)) {
        json_append_number(out, value);
    } else if (steps == 0) {
        decimal_put_text(out, "0");
    } else if (grid.places >= 0 && grid.places <= PLAIN_PLACES_MAX) {
        put_digits(out, steps, grid.places);
    } else {
        put_digits(out, steps, 0);
        decimal_put_text(out, "e");
        put_digits(out, -grid.places, 0);
    }
}

double decimal_round(decimal_grid grid, double value) {
    int64_t steps;
    return count_steps(grid, value, &steps) ? (double)steps / grid.scale : value;
}
