// The quick writers behind states. They leave the buffer's closing NUL to decimal_finish.
#ifndef CAROM_JSON_DECIMAL_H
#define CAROM_JSON_DECIMAL_H

#include <stdint.h>
#include <string.h>

#include "protocol/buffer.h"

/// Rounding to multiples of 10^-places.
typedef struct decimal_grid {
    int places;   ///< Negative for multiples of 10, 100 and so on.
    double scale; ///< 10^places, or infinite for no rounding.
} decimal_grid;

decimal_grid decimal_grid_of(int places);
decimal_grid decimal_grid_exact(void);

/// The places of the quantum: the largest power of ten that is at most 1e-5 of `length`.
int decimal_quantum_places(double length);

/// Appends the nearest multiple, with no trailing zeros. A value so large that its double is hardly
/// finer than the grid is written exactly.
void decimal_put(buffer *out, decimal_grid grid, double value);

/// The number that a reader gets back from decimal_put.
double decimal_round(decimal_grid grid, double value);

void decimal_put_integer(buffer *out, int64_t value);

/// As buffer_reserve, with no call while there is room.
static inline char *decimal_reserve(buffer *out, size_t size) {
    return out->capacity - out->length > size ? out->data + out->length : buffer_reserve(out, size);
}

/// For a literal, this compiles to a few stores.
static inline void decimal_put_text(buffer *out, const char *text) {
    const size_t length = strlen(text);
    char *end = decimal_reserve(out, length);
    if (!end) return;
    memcpy(end, text, length); // NOLINT(bugprone-not-null-terminated-result)
    out->length += length;
}

/// Parts the items of the array or object that is being written.
static inline void decimal_put_comma(buffer *out) {
    if (out->length == 0) return;
    const char last = out->data[out->length - 1];
    if (last != '[' && last != '{') decimal_put_text(out, ",");
}

static inline void decimal_finish(buffer *out) {
    if (out->data) out->data[out->length] = '\0';
}

#endif
