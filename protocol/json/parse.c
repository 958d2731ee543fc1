// Reads JSON text into a cJSON tree. cJSON's own parser will not do: it passes bad UTF-8, cuts
// strings at \u0000, takes 01 for a number, knows no comments and never says what is wrong.
#include <cjson/cJSON.h>
#include <ctype.h>
#include <langinfo.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "protocol/json/json.h"

enum {
    LONG_LIST = 1000, ///< The most items that json_parse_lazily keeps as a tree.
    REPLACEMENT = 0xfffd,
};

typedef struct scanner {
    const char *start, *at, *end;
    json_dialect dialect;
    int depth, depth_max;
    bool lazy, top_level; ///< For the functions of those names.
    bool only_checks;     ///< Within a list that stays text, nothing is kept.
    buffer token;         ///< The string or number that is being read.
    json_error *error;
} scanner;

/// The byte so far ahead, or -1 past the end.
static int peek(const scanner *in, size_t ahead) {
    return (size_t)(in->end - in->at) > ahead ? (unsigned char)in->at[ahead] : -1;
}

static inline bool skip(scanner *in, const char *text) {
    if (peek(in, 0) != (unsigned char)text[0]) return false;
    const size_t length = strlen(text);
    if ((size_t)(in->end - in->at) < length || memcmp(in->at, text, length) != 0) return false;
    in->at += length;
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

static bool out_of_memory(scanner *in) {
    *in->error = (json_error){.cause = "out of memory"};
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

static bool put_character(scanner *in, long code) {
    const bool is_valid = code > 0 && utf8proc_codepoint_valid((utf8proc_int32_t)code);
    utf8proc_uint8_t bytes[4];
    const utf8proc_ssize_t size =
        utf8proc_encode_char(is_valid ? (utf8proc_int32_t)code : REPLACEMENT, bytes);
    buffer_append(&in->token, bytes, (size_t)size);
    return true;
}

static bool scan_unicode_escape(scanner *in) {
    const char *from = in->at;
    const long code = scan_code(in, "\\u", 4);
    if (code <= 0 && in->dialect != JSON_5) {
        in->at = from;
        return fail(in,
                    code < 0 ? "\\u needs four hexadecimal digits" : "text may not hold \\u0000");
    }
    const char *after = in->at;
    const long low = code >= 0xd800 && code < 0xdc00 ? scan_code(in, "\\u", 4) : -1;
    if (low >= 0xdc00 && low < 0xe000) {
        return put_character(in, 0x10000 + (code - 0xd800) * 0x400 + (low - 0xdc00));
    }
    in->at = after;
    return put_character(in, code);
}

static bool scan_escape(scanner *in) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const int letter = peek(in, 1);
    if (letter == 'u') return scan_unicode_escape(in);
    const char *known = letter > 0 ? strchr(letters, letter) : NULL;
    if (known || (letter == '\'' && in->dialect == JSON_5)) {
        in->at += 2;
        return put_character(in, known ? meanings[known - letters] : letter);
    }
    if (in->dialect != JSON_5) return fail(in, "unknown escape; write a backslash as \\\\");
    if (letter == 'x') return put_character(in, scan_code(in, "\\x", 2));
    if (!skip(in, "\\\r\n") && !skip(in, "\\\n") && !skip(in, "\\\r")) {
        in->at++; // Any other character stands for itself.
    }
    return true;
}

/// Handles a character in a string that is neither plain ASCII nor an escape.
static bool scan_rare_character(scanner *in) {
    utf8proc_int32_t c;
    const size_t length = decode(in, &c);
    // A stadium's name may have a line break in it, though JSON5 allows none.
    const bool ends_line = (c == '\n' || c == '\r') && (in->dialect != JSON_5 || in->top_level);
    if (in->at == in->end || ends_line) return expected(in, "a closing quote");
    if (length <= 1 && in->dialect != JSON_5) {
        return fail(in, length ? "a control character must be escaped" : "the text is not UTF-8");
    }
    in->at += length ? length : 1;
    return put_character(in, c);
}

static bool at_string(const scanner *in) {
    return peek(in, 0) == '"' || (in->dialect == JSON_5 && peek(in, 0) == '\'');
}

/// Reads the string into the token.
static bool scan_string(scanner *in) {
    const char quote = *in->at++;
    buffer_clear(&in->token);
    for (;;) {
        const char *from = in->at;
        int c;
        while ((c = peek(in, 0)) >= ' ' && c < 0x80 && c != quote && c != '\\') in->at++;
        buffer_append(&in->token, from, (size_t)(in->at - from));
        if (c == quote) break;
        if (!(c == '\\' ? scan_escape(in) : scan_rare_character(in))) return false;
    }
    in->at++;
    return true;
}

static void set_token(scanner *in, const char *from) {
    buffer_clear(&in->token);
    buffer_append(&in->token, from, (size_t)(in->at - from));
}

static bool keep_token(scanner *in, char **text) {
    if (in->only_checks) return true;
    *text = in->token.failed ? NULL : cJSON_malloc(in->token.length + 1);
    if (!*text) return out_of_memory(in);
    memcpy(*text, in->token.data, in->token.length + 1);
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
    set_token(in, from);
    return in->at > from || expected(in, "a key");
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

static bool skip_json5_number(scanner *in) {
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
    return true;
}

static bool skip_number(scanner *in) {
    const bool negative = skip(in, "-");
    if (!skip(in, "0") && !skip_digits(in)) return expected(in, negative ? "a digit" : "a value");
    if (isdigit(peek(in, 0))) return fail(in, "a number may not start with an extra 0");
    if ((skip(in, ".") && !skip_digits(in)) || !skip_exponent(in)) return expected(in, "a digit");
    return true;
}

static bool scan_number(scanner *in, cJSON *node) {
    const char *from = in->at;
    if (!(in->dialect == JSON_5 ? skip_json5_number(in) : skip_number(in))) return false;
    if (in->only_checks) return true;
    set_token(in, from);
    if (in->token.failed) return out_of_memory(in);
    char *point = strchr(in->token.data, '.');
    if (point) *point = *nl_langinfo(RADIXCHAR); // A program that links this may have set a locale.
    const double value = strtod(in->token.data, NULL);
    if (isnan(value)) return true;
    node->type = cJSON_Number;
    cJSON_SetNumberHelper(node, value);
    return true;
}

// ---- Values -------------------------------------------------------------------------------------

/// Fills in a node that is null so far.
static bool scan_value(scanner *in, cJSON *node);

static bool scan_item(scanner *in, cJSON *container) {
    cJSON unkept;
    cJSON *item = in->only_checks ? &unkept : cJSON_CreateNull();
    if (!item) return out_of_memory(in);
    if (!in->only_checks) cJSON_AddItemToArray(container, item);
    if (container->type == cJSON_Object) {
        if (!scan_key(in) || !keep_token(in, &item->string)) return false;
        skip_space(in);
        if (!skip(in, ":")) return expected(in, "':'");
    }
    return scan_value(in, item);
}

/// Counts brackets and checks nothing else, and so needs no stack for any depth.
static bool skip_container(scanner *in) {
    for (size_t open = 0; in->at < in->end;) {
        const char c = *in->at;
        if (!at_string(in)) {
            in->at++;
        } else if (!scan_string(in)) {
            return false;
        }
        if (c == '[' || c == '{') open++;
        if ((c == ']' || c == '}') && --open == 0) break;
    }
    return true;
}

// A list that stays text is an empty array that refers to its items: `valuestring` is where they
// start, `valueint` their size in bytes, and `valuedouble` their number.
static bool scan_container(scanner *in, cJSON *node) {
    if (in->depth == in->depth_max) {
        char cause[64];
        snprintf(cause, sizeof cause, "nested more than %d deep", in->depth_max);
        return in->top_level ? skip_container(in) : fail(in, cause);
    }
    const bool is_object = *in->at++ == '{',
               may_stay_text = in->lazy && in->depth == 1 && !is_object;
    const char *first = in->at, *close = is_object ? "}" : "]";
    node->type = is_object ? cJSON_Object : cJSON_Array;
    in->depth++;
    size_t length = 0;
    skip_space(in);
    for (bool closed = skip(in, close); !closed; length++) {
        if (may_stay_text && length == LONG_LIST) in->only_checks = true;
        if (!scan_item(in, node)) return false;
        const bool has_comma = skip(in, ",");
        skip_space(in);
        closed = (!has_comma || in->dialect != JSON_STRICT) && skip(in, close);
        if (!closed && !has_comma) return expected(in, is_object ? "',' or '}'" : "',' or ']'");
    }
    in->depth--;
    if (may_stay_text && in->only_checks) {
        in->only_checks = false;
        cJSON_Delete(node->child);
        node->child = NULL;
        node->type |= cJSON_IsReference;
        node->valuestring = (char *)first;
        node->valueint = (int)(in->at - 1 - first);
        node->valuedouble = (double)length;
    }
    return true;
}

static bool scan_bare_value(scanner *in, cJSON *node) {
    if (peek(in, 0) == '{' || peek(in, 0) == '[') return scan_container(in, node);
    node->type = at_string(in)       ? cJSON_String
                 : skip(in, "true")  ? cJSON_True
                 : skip(in, "false") ? cJSON_False
                                     : cJSON_NULL;
    if (node->type == cJSON_String) return scan_string(in) && keep_token(in, &node->valuestring);
    return node->type != cJSON_NULL || skip(in, "null") || scan_number(in, node);
}

static bool scan_value(scanner *in, cJSON *node) {
    skip_space(in);
    if (!scan_bare_value(in, node)) return false;
    skip_space(in);
    return true;
}

/// Reads the value at the cursor. If `is_all`, nothing may follow it.
static cJSON *scan_tree(scanner *in, bool is_all) {
    cJSON *root = cJSON_CreateNull();
    const bool read = (root ? scan_value(in, root) : out_of_memory(in)) &&
                      (!is_all || in->at == in->end || expected(in, "nothing after the value"));
    buffer_release(&in->token);
    if (!read) cJSON_Delete(root);
    return read ? root : NULL;
}

static cJSON *parse(scanner *in, const char *bytes, size_t size) {
    in->start = in->at = size > 0 ? bytes : "";
    in->end = in->at + size;
    if (in->dialect != JSON_STRICT && skip(in, "\xef\xbb\xbf")) in->start = in->at;
    return scan_tree(in, true);
}

cJSON *json_parse(const char *bytes, size_t size, json_dialect dialect, int depth_max,
                  json_error *error) {
    return parse(&(scanner){.dialect = dialect, .depth_max = depth_max, .error = error}, bytes,
                 size);
}

cJSON *json_parse_lazily(const char *bytes, size_t size, int depth_max, json_error *error) {
    scanner in = {
        .dialect = JSON_LENIENT, .depth_max = depth_max, .lazy = size <= INT_MAX, .error = error};
    return parse(&in, bytes, size);
}

cJSON *json_parse_top_level(const char *bytes, size_t size) {
    json_error error;
    scanner in = {.dialect = JSON_5, .depth_max = 1, .top_level = true, .error = &error};
    return parse(&in, bytes, size);
}

const char *json_message_type(const cJSON *message) {
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(message, "type"));
}

void json_release(cJSON *root) {
    cJSON_Delete(root);
}

// ---- Lists that may be text ---------------------------------------------------------------------

size_t json_list_length(const cJSON *list) {
    return list->valuestring ? (size_t)list->valuedouble : (size_t)cJSON_GetArraySize(list);
}

json_cursor json_list_begin(const cJSON *list) {
    const char *text = list->valuestring;
    return (json_cursor){
        .next = list->child, .text = text, .end = text ? text + list->valueint : NULL};
}

const cJSON *json_list_next(json_cursor *cursor) {
    if (!cursor->text) {
        const cJSON *item = cursor->next;
        if (item) cursor->next = item->next;
        return item;
    }
    json_list_end(cursor);
    json_error error;
    scanner in = {cursor->text, cursor->text,         cursor->end,
                  JSON_LENIENT, .depth_max = INT_MAX, .error = &error};
    cursor->parsed = scan_tree(&in, false);
    skip(&in, ",");
    cursor->text = in.at;
    return cursor->parsed;
}

void json_list_end(json_cursor *cursor) {
    cJSON_Delete(cursor->parsed);
    cursor->parsed = NULL;
}
