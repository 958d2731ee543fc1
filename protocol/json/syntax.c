// cJSON passes bad UTF-8, cuts strings at \u0000, takes 01 for a number and never says what is
// wrong. So the text is first checked here and copied as plain JSON, and cJSON is given the copy.
#include "protocol/json/syntax.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

// cJSON cuts longer numbers short.
enum { NUMBER_LENGTH_MAX = 63 };

typedef struct scanner {
    const char *start, *at, *end;
    json_dialect dialect;
    int depth, depth_max;
    size_t member; ///< Which member of the outermost object or list is being scanned.
    buffer *plain;
    json_outline *outline;
    json_error *error;
} scanner;

/// The byte so far ahead, or -1 past the end.
static int peek(const scanner *in, size_t ahead) {
    return (size_t)(in->end - in->at) > ahead ? (unsigned char)in->at[ahead] : -1;
}

static bool skip(scanner *in, const char *text) {
    if (peek(in, 0) != (unsigned char)text[0]) return false;
    const size_t length = strlen(text);
    if ((size_t)(in->end - in->at) < length || memcmp(in->at, text, length) != 0) return false;
    in->at += length;
    return true;
}

static void copy_since(scanner *in, const char *from) {
    buffer_append(in->plain, from, (size_t)(in->at - from));
}

static bool copy(scanner *in, const char *text) {
    const char *from = in->at;
    if (!skip(in, text)) return false;
    copy_since(in, from);
    return true;
}

/// Returns the length of the character at the cursor, or 0 if there is no valid one.
static size_t decode(const scanner *in, utf8proc_int32_t *character) {
    const utf8proc_ssize_t length =
        utf8proc_iterate((const utf8proc_uint8_t *)in->at, in->end - in->at, character);
    return length > 0 ? (size_t)length : 0;
}

static bool fail(scanner *in, const char *cause) {
    json_error *error = in->error;
    *error = (json_error){.line = 1, .column = 1};
    for (const char *c = in->start; c < in->at; c++) {
        if (*c == '\n' || (*c == '\r' && (c + 1 == in->end || c[1] != '\n'))) {
            error->line += 1;
            error->column = 1;
        } else if ((*c & 0xc0) != 0x80) {
            error->column += 1;
        }
    }
    snprintf(error->cause, sizeof error->cause, "%s", cause);
    return false;
}

static bool expected(scanner *in, const char *what) {
    char cause[128];
    utf8proc_int32_t found;
    if (in->at == in->end) {
        snprintf(cause, sizeof cause, "expected %s, but the text ends", what);
    } else if (in->dialect != JSON_STRICT && peek(in, 0) == '/' && peek(in, 1) == '*') {
        return fail(in, "the comment never ends");
    } else if (!decode(in, &found)) {
        return fail(in, "the text is not UTF-8");
    } else if (found > ' ' && found < 0x7f) {
        snprintf(cause, sizeof cause, "expected %s, found '%c'", what, found);
    } else {
        snprintf(cause, sizeof cause, "expected %s, found U+%04X", what, (unsigned)found);
    }
    return fail(in, cause);
}

// ---- Space and comments -------------------------------------------------------------------------

static bool skip_json5_space(scanner *in) {
    utf8proc_int32_t c;
    const size_t length = decode(in, &c);
    if (!length) return false;
    const utf8proc_category_t kind = utf8proc_category(c);
    const bool separator = kind >= UTF8PROC_CATEGORY_ZS && kind <= UTF8PROC_CATEGORY_ZP;
    if (!separator && c != '\v' && c != '\f' && c != 0xfeff) return false;
    in->at += length;
    return true;
}

/// An unclosed comment is left in place, so that the error points to its start.
static bool skip_comment(scanner *in) {
    const char *from = in->at;
    if (skip(in, "//")) {
        while (in->at < in->end && *in->at != '\n' && *in->at != '\r') in->at++;
        return true;
    }
    if (!skip(in, "/*")) return false;
    for (; in->at < in->end; in->at++) {
        if (skip(in, "*/")) return true;
    }
    in->at = from;
    return false;
}

static void skip_space(scanner *in) {
    do {
        for (int c; (c = peek(in, 0)) == ' ' || c == '\n' || c == '\r' || c == '\t';) in->at++;
    } while ((in->dialect != JSON_STRICT && skip_comment(in)) ||
             (in->dialect == JSON_5 && skip_json5_space(in)));
}

// ---- Strings ------------------------------------------------------------------------------------

/// Skips `prefix` and so many hexadecimal digits, and returns their value; or returns -1.
static long scan_code(scanner *in, const char *prefix, size_t count) {
    char digits[5] = "";
    if (!skip(in, prefix)) return -1;
    for (size_t i = 0; i < count; i++) {
        if (!isxdigit(peek(in, 0))) return -1;
        digits[i] = *in->at++;
    }
    return strtol(digits, NULL, 16);
}

static bool scan_unicode_escape(scanner *in) {
    const char *from = in->at;
    const long code = scan_code(in, "\\u", 4);
    const char *after = in->at;
    const bool paired = code >> 10 == 0xd800 >> 10 && scan_code(in, "\\u", 4) >> 10 == 0xdc00 >> 10;
    if (paired || (code > 0 && utf8proc_codepoint_valid((utf8proc_int32_t)code))) {
        copy_since(in, from);
        return true;
    }
    if (in->dialect == JSON_5) {
        in->at = after;
        buffer_puts(in->plain, "\\ufffd");
        return true;
    }
    in->at = from;
    return fail(in, code < 0    ? "\\u needs four hexadecimal digits"
                    : code == 0 ? "text may not hold \\u0000"
                                : "half of a surrogate pair is not a character");
}

static bool scan_escape(scanner *in) {
    const int letter = peek(in, 1);
    if (letter == 'u') return scan_unicode_escape(in);
    if (letter > 0 && strchr("\"\\/bfnrt", letter)) {
        in->at += 2;
        copy_since(in, in->at - 2);
        return true;
    }
    if (in->dialect != JSON_5) return fail(in, "unknown escape; write a backslash as \\\\");
    if (letter == 'x') {
        const long code = scan_code(in, "\\x", 2);
        buffer_printf(in->plain, "\\u%04lx", code > 0 ? code : 0xfffd);
    } else if (skip(in, "\\'")) {
        buffer_puts(in->plain, "'");
    } else if (!skip(in, "\\\r\n") && !skip(in, "\\\n") && !skip(in, "\\\r")) {
        in->at++; // Any other character stands for itself.
    }
    return true;
}

/// Handles a character in a string that is neither plain ASCII nor an escape.
static bool scan_rare_character(scanner *in) {
    utf8proc_int32_t c;
    const size_t length = decode(in, &c);
    if (length > 1) {
        in->at += length;
        copy_since(in, in->at - length);
        return true;
    }
    if (in->at == in->end || c == '\n' || c == '\r') return expected(in, "a closing quote");
    if (in->dialect != JSON_5) {
        return fail(in, length ? "a control character must be escaped" : "the text is not UTF-8");
    }
    in->at++;
    buffer_printf(in->plain, "\\u%04x", c > 0 ? (unsigned)c : 0xfffdU);
    return true;
}

static bool at_string(const scanner *in) {
    return peek(in, 0) == '"' || (in->dialect == JSON_5 && peek(in, 0) == '\'');
}

static bool scan_string(scanner *in) {
    const int quote = peek(in, 0);
    in->at++;
    buffer_puts(in->plain, "\"");
    for (;;) {
        const char *from = in->at;
        int c;
        while ((c = peek(in, 0)) >= ' ' && c < 0x80 && c != quote && c != '"' && c != '\\')
            in->at++;
        copy_since(in, from);
        if (c == quote) break;
        if (!(c == '\\' ? scan_escape(in) : scan_rare_character(in))) return false;
    }
    in->at++;
    buffer_puts(in->plain, "\"");
    return true;
}

static bool scan_key(scanner *in) {
    if (at_string(in)) return scan_string(in);
    if (in->dialect != JSON_5) return expected(in, "a key in double quotes");
    const char *from = in->at;
    utf8proc_int32_t c;
    for (size_t length; (length = decode(in, &c)); in->at += length) {
        const bool letter = utf8proc_category(c) >= UTF8PROC_CATEGORY_LU &&
                            utf8proc_category(c) <= UTF8PROC_CATEGORY_PC;
        if (!letter && c != '$') break;
    }
    if (in->at == from) return expected(in, "a key");
    buffer_printf(in->plain, "\"%.*s\"", (int)(in->at - from), from);
    return true;
}

// ---- Numbers ------------------------------------------------------------------------------------

static bool skip_digits(scanner *in) {
    const char *from = in->at;
    while (isdigit(peek(in, 0))) in->at++;
    return in->at > from;
}

static bool skip_exponent(scanner *in) {
    if (!skip(in, "e") && !skip(in, "E")) return true;
    if (!skip(in, "+")) skip(in, "-");
    return skip_digits(in);
}

/// Copies the number since `from` in a form that cJSON reads rightly.
static void respell_number(scanner *in, const char *from) {
    const size_t mark = in->plain->length;
    copy_since(in, from);
    if (in->plain->failed) return;
    const double value = strtod(in->plain->data + mark, NULL);
    in->plain->length = mark;
    if (isinf(value)) {
        buffer_puts(in->plain, value > 0 ? "1e999" : "-1e999");
    } else {
        json_append_number(in->plain, value);
    }
}

static bool scan_json5_number(scanner *in) {
    const char *from = in->at;
    if (!skip(in, "+")) skip(in, "-");
    if (skip(in, "0x") || skip(in, "0X")) {
        if (!isxdigit(peek(in, 0))) return expected(in, "a hexadecimal digit");
        while (isxdigit(peek(in, 0))) in->at++;
    } else if (!skip(in, "Infinity") && !skip(in, "NaN")) {
        const bool whole = skip_digits(in);
        const bool fraction = skip(in, ".") && skip_digits(in);
        if (!whole && !fraction) return expected(in, in->at == from ? "a value" : "a digit");
        if (!skip_exponent(in)) return expected(in, "a digit");
    }
    respell_number(in, from);
    return true;
}

static bool scan_number(scanner *in) {
    const char *from = in->at;
    const bool negative = skip(in, "-");
    if (!skip(in, "0") && !skip_digits(in)) return expected(in, negative ? "a digit" : "a value");
    if (isdigit(peek(in, 0))) return fail(in, "a number may not start with an extra 0");
    if ((skip(in, ".") && !skip_digits(in)) || !skip_exponent(in)) return expected(in, "a digit");
    if (in->at - from > NUMBER_LENGTH_MAX) {
        respell_number(in, from);
    } else {
        copy_since(in, from);
    }
    return true;
}

// ---- Values -------------------------------------------------------------------------------------

static bool scan_value(scanner *in);

static bool scan_member(scanner *in) {
    if (!scan_key(in)) return false;
    skip_space(in);
    return copy(in, ":") ? scan_value(in) : expected(in, "':'");
}

/// Notes a long list that the outer object holds directly.
static void note_list(scanner *in, size_t start, size_t length) {
    json_outline *outline = in->outline;
    if (!outline || outline->count == JSON_LONG_LISTS_MAX) return;
    outline->lists[outline->count++] =
        (json_long_list){in->member, start, in->plain->length, length};
}

static bool scan_container(scanner *in, bool is_object) {
    const char *close = is_object ? "}" : "]";
    if (in->depth == in->depth_max) {
        char cause[64];
        snprintf(cause, sizeof cause, "nested more than %d deep", in->depth_max);
        return fail(in, cause);
    }
    const size_t start = in->plain->length;
    copy(in, is_object ? "{" : "[");
    skip_space(in);
    if (copy(in, close)) return true;
    in->depth++;
    size_t length = 1;
    for (;; length++) {
        if (in->depth == 1) in->member = length - 1;
        if (!(is_object ? scan_member(in) : scan_value(in))) return false;
        if (copy(in, close)) break;
        if (!skip(in, ",")) return expected(in, is_object ? "',' or '}'" : "',' or ']'");
        skip_space(in);
        if (in->dialect != JSON_STRICT && copy(in, close)) break;
        buffer_puts(in->plain, ",");
    }
    in->depth--;
    if (!is_object && in->depth == 1 && length > JSON_LONG_LIST) note_list(in, start, length);
    return true;
}

static bool scan_bare_value(scanner *in) {
    if (peek(in, 0) == '{' || peek(in, 0) == '[') return scan_container(in, peek(in, 0) == '{');
    if (at_string(in)) return scan_string(in);
    if (copy(in, "true") || copy(in, "false") || copy(in, "null")) return true;
    return in->dialect == JSON_5 ? scan_json5_number(in) : scan_number(in);
}

static bool scan_value(scanner *in) {
    skip_space(in);
    if (!scan_bare_value(in)) return false;
    skip_space(in);
    return true;
}

bool json_make_plain(const char *bytes, size_t size, json_dialect dialect, int depth_max,
                     buffer *plain, json_outline *outline, json_error *error) {
    if (size == 0) bytes = "";
    scanner in = {bytes,
                  bytes,
                  bytes + size,
                  dialect,
                  .depth_max = depth_max,
                  .plain = plain,
                  .outline = outline,
                  .error = error};
    if (dialect != JSON_STRICT && skip(&in, "\xef\xbb\xbf")) in.start = in.at;
    buffer_reserve(plain, size);
    return scan_value(&in) && (in.at == in.end || expected(&in, "nothing after the value"));
}
