#include "protocol/wire/fast_path.h"

#include <stdlib.h>
#include <string.h>

#include "core/world/controls.h"

enum {
    EXACT_DIGITS = 15, ///< Every whole number with so many digits is a double.
    DIGITS_MAX = 24,
};

typedef struct cursor {
    const char *at, *end;
} cursor;

static inline bool take(cursor *in, const char *literal) {
    const size_t length = strlen(literal);
    if ((size_t)(in->end - in->at) < length || memcmp(in->at, literal, length) != 0) return false;
    in->at += length;
    return true;
}

/// Python and others put a space after each comma and colon.
static inline bool take_spaced(cursor *in, const char *literal) {
    if (!take(in, literal)) return false;
    take(in, " ");
    return true;
}

/// Returns how many digits were added to the end of `value`, which may wrap around.
static size_t take_digits(cursor *in, uint64_t *value) {
    const char *start = in->at;
    for (; in->at < in->end && *in->at >= '0' && *in->at <= '9'; in->at++) {
        *value = 10 * *value + (uint64_t)(*in->at - '0');
    }
    return (size_t)(in->at - start);
}

/// Returns the number of digits, or 0 if this is no whole number of JSON's or too long a one.
static size_t take_whole(cursor *in, uint64_t *value) {
    *value = 0;
    if (take(in, "0")) return 1;
    const size_t digits = take_digits(in, value);
    return digits <= EXACT_DIGITS ? digits : 0;
}

static bool take_number(cursor *in, double *number) {
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    const char *start = in->at;
    const bool negative = take(in, "-");
    uint64_t value;
    const size_t whole = take_whole(in, &value);
    const bool has_point = take(in, ".");
    const size_t places = has_point ? take_digits(in, &value) : 0;
    if (whole == 0 || (has_point && places == 0) || whole + places > DIGITS_MAX) return false;
    if (in->at == in->end || (*in->at != ',' && *in->at != '}')) return false;

    if (whole + places > EXACT_DIGITS) {
        *number = strtod(start, NULL); // It stops at the comma or the brace.
    } else {
        // Both operands are exact, so the quotient is rounded once, just as strtod would round it.
        *number = (negative ? -(double)value : (double)value) / powers[places];
    }
    return true;
}

/// Leaves `value` as it is unless the member comes next. Returns false if it is out of range.
static inline bool take_optional(cursor *in, const char *key, uint64_t least, uint64_t most,
                                 int64_t *value) {
    cursor ahead = *in;
    if (!take_spaced(&ahead, ",") || !take_spaced(&ahead, key)) return true;
    uint64_t whole;
    if (take_whole(&ahead, &whole) == 0 || whole < least || whole > most) return false;
    *value = (int64_t)whole;
    *in = ahead;
    return true;
}

bool fast_path_read_bat(const char *text, size_t length, bat_request *bat) {
    cursor in = {text, text + length};
    carom_vec2 target;
    int64_t seq = -1, id = -1, ticks = 1;
    const bool taken = take_spaced(&in, "{\"type\":") && take_spaced(&in, "\"bat\",") &&
                       take_spaced(&in, "\"x\":") && take_number(&in, &target.x) &&
                       take_spaced(&in, ",") && take_spaced(&in, "\"y\":") &&
                       take_number(&in, &target.y) &&
                       take_optional(&in, "\"seq\":", 0, INT64_MAX, &seq) &&
                       take_optional(&in, "\"bat\":", 0, INT32_MAX, &id) &&
                       take_optional(&in, "\"ticks\":", 1, REQUEST_TICKS_MAX, &ticks) &&
                       take(&in, "}") && in.at == in.end;
    if (taken) *bat = (bat_request){controls_toward(target), seq, (carom_id)id, (int)ticks};
    return taken;
}
