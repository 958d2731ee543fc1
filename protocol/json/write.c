#include <cjson/cJSON.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "protocol/json/json.h"

enum { NUMBER_SIZE = 48 };

/// Returns the length of the character at `text`. A byte that is not UTF-8 gives -1 in `character`.
static size_t next_character(const char *text, utf8proc_int32_t *character) {
    const utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)text,
                                                     (utf8proc_ssize_t)strnlen(text, 4), character);
    return length > 0 ? (size_t)length : 1;
}

void json_append_string(buffer *out, const char *text) {
    buffer_puts(out, "\"");
    while (*text) {
        utf8proc_int32_t c;
        const size_t length = next_character(text, &c);
        if (c == '"' || c == '\\') {
            buffer_printf(out, "\\%c", c);
        } else if (c == '\n') {
            buffer_puts(out, "\\n");
        } else if (c < ' ') {
            buffer_printf(out, "\\u%04x", c < 0 ? 0xfffdU : (unsigned)c);
        } else {
            buffer_append(out, text, length);
        }
        text += length;
    }
    buffer_puts(out, "\"");
}

void json_excerpt(char *excerpt, size_t size, const char *text) {
    size_t used = 0;
    while (*text) {
        utf8proc_int32_t c;
        const size_t length = next_character(text, &c);
        const bool printable = c >= 0 && utf8proc_category(c) != UTF8PROC_CATEGORY_CC;
        const size_t needed = printable ? length : 1;
        if (used + needed >= size) break;
        memcpy(excerpt + used, printable ? text : "?", needed);
        used += needed;
        text += length;
    }
    excerpt[used] = '\0';
}

static char *write_whole(char *text, uint64_t whole) {
    char digits[20];
    size_t count = 0;
    do {
        digits[count++] = (char)('0' + whole % 10);
        whole /= 10;
    } while (whole > 0);
    while (count > 0) *text++ = digits[--count];
    return text;
}

// Steele and White's free-format method, in fixed point. `rest` is what the digits so far leave
// out, and `margin` is half the gap to the next double. Digits stop once rounding down or up lands
// within the margin. From 2^-7 upward there are at most 60 bits of fraction, so ten times it fits.
static char *write_fixed(char *text, double magnitude) {
    int exponent;
    const uint64_t bits = (uint64_t)(frexp(magnitude, &exponent) * 0x1p54);
    const int point = 54 - exponent;
    const uint64_t one = UINT64_C(1) << point;
    text = write_whole(text, bits >> point);

    uint64_t rest = bits & (one - 1), margin = 1;
    if (rest > 0) *text++ = '.';
    for (bool done = rest == 0; !done;) {
        rest *= 10;
        margin *= 10;
        const uint64_t digit = rest >> point;
        rest &= one - 1;
        const bool down = rest<margin, up = rest + margin> one;
        *text++ = (char)('0' + digit + (up && (!down || 2 * rest > one)));
        done = down || up;
    }
    return text;
}

static char *write_any(char *text, double magnitude) {
    int length = 0;
    for (int digits = magnitude < DBL_MIN ? 1 : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        length = snprintf(text, NUMBER_SIZE - 1, "%.*g", digits, magnitude);
        if (strtod(text, NULL) == magnitude) break;
    }
    char *comma = strchr(text, ','); // A program that links this may have set a locale.
    if (comma) *comma = '.';
    return text + length;
}

void json_append_number(buffer *out, double value) {
    if (!isfinite(value) || value == 0) {
        // Some readers take "-0" for an integer, and lose its sign.
        buffer_puts(out, value != 0 ? "null" : signbit(value) ? "-0.0" : "0");
        return;
    }
    char *start = buffer_reserve(out, NUMBER_SIZE), *end = start;
    if (!start) return;
    if (value < 0) *end++ = '-';
    const double magnitude = fabs(value);
    const bool fixed = magnitude >= 0x1p-7 && magnitude < 0x1p53;
    end = fixed ? write_fixed(end, magnitude) : write_any(end, magnitude);
    buffer_commit(out, (size_t)(end - start));
}

static void write_container(buffer *out, const cJSON *value) {
    const bool is_object = cJSON_IsObject(value);
    buffer_puts(out, is_object ? "{" : "[");
    for (const cJSON *item = value->child; item; item = item->next) {
        if (is_object) {
            json_append_string(out, item->string);
            buffer_puts(out, ":");
        }
        json_append_value(out, item);
        if (item->next) buffer_puts(out, ",");
    }
    buffer_puts(out, is_object ? "}" : "]");
}

void json_append_value(buffer *out, const cJSON *value) {
    if (cJSON_IsObject(value) || cJSON_IsArray(value)) {
        write_container(out, value);
    } else if (cJSON_IsString(value)) {
        json_append_string(out, value->valuestring);
    } else if (!cJSON_IsNumber(value)) {
        buffer_puts(out, cJSON_IsTrue(value) ? "true" : cJSON_IsFalse(value) ? "false" : "null");
    } else if (isinf(value->valuedouble)) {
        buffer_puts(out, value->valuedouble > 0 ? "1e999" : "-1e999");
    } else {
        json_append_number(out, value->valuedouble);
    }
}

void json_error_describe(buffer *out, const json_error *error) {
    if (error->line > 0) buffer_printf(out, "line %zu, column %zu: ", error->line, error->column);
    if (error->place[0]) buffer_printf(out, "%s: ", error->place);
    buffer_puts(out, error->cause);
}
