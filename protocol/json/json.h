// JSON text in and out. All parsing goes through json_parse, since cJSON alone accepts too much.
#ifndef CAROM_JSON_JSON_H
#define CAROM_JSON_JSON_H

#include <stdbool.h>
#include <stddef.h>

#include "protocol/buffer.h"

struct cJSON;

/// Deeper than anything that a server accepts, and so passes on.
enum { JSON_DEPTH_MAX = 256 };

typedef enum json_dialect {
    JSON_STRICT,  ///< RFC 8259, for messages.
    JSON_LENIENT, ///< For files: also a byte order mark, comments and trailing commas.
    JSON_5,       ///< Also bare keys, single quotes, hexadecimal, .5, +1, Infinity and NaN.
} json_dialect;

/// Why a text or a value was refused. Both strings are valid UTF-8.
typedef struct json_error {
    char place[128];     ///< Such as "balls[3].radius"; empty for the whole, or a syntax error.
    size_t line, column; ///< Of a syntax error, in characters from 1; otherwise 0.
    char cause[256];
    bool over_limit; ///< The value is sound, but there is too much of it.
} json_error;

/// Parses exactly one value, with at most `depth_max` arrays and objects inside one another.
/// `bytes` need no terminator. Every string in the result is valid UTF-8 with no NUL: half of a
/// surrogate pair reads as U+FFFD, and \u0000 is refused (in JSON5 it too reads as U+FFFD). A
/// number may be infinite. Returns a tree for cJSON_Delete, or NULL with `error` filled in.
struct cJSON *json_parse(const char *bytes, size_t size, json_dialect dialect, int depth_max,
                         json_error *error);

/// As json_parse with JSON_LENIENT, but a long list just inside the outermost value stays in
/// `bytes`, since its tree would take eight times their memory. So `bytes` must outlive the result.
/// cJSON sees such a list as empty: read every list with the functions below.
struct cJSON *json_parse_lazily(const char *bytes, size_t size, int depth_max, json_error *error);

/// Saves what it can of a text that json_parse refuses: the outermost value, with null for each
/// array or object inside it. It succeeds for all JSON, however deep, and otherwise may return
/// NULL.
struct cJSON *json_parse_top_level(const char *bytes, size_t size);

typedef struct json_cursor {
    const struct cJSON *next;
    const char *text, *end;
    struct cJSON *parsed;
} json_cursor;

/// Walks a list from either parser. An item lasts until the next call on its cursor. There is none
/// (NULL) past the end, or if memory runs out.
size_t json_list_length(const struct cJSON *list);
json_cursor json_list_begin(const struct cJSON *list);
const struct cJSON *json_list_next(json_cursor *cursor);
void json_list_end(json_cursor *cursor);

/// The `type` of a message, or NULL if it has none or is NULL itself.
const char *json_message_type(const struct cJSON *message);

/// Frees a tree, for callers that do not include cJSON. NULL is allowed.
void json_release(struct cJSON *root);

/// Appends "line 3, column 7: cause", "balls[3].radius: cause", or just the cause.
void json_error_describe(buffer *out, const json_error *error);

/// Appends `text` in quotes. Bytes that are not UTF-8 become U+FFFD.
void json_append_string(buffer *out, const char *text);

/// Appends the shortest number that reads back as the same double, or null if it is not finite.
void json_append_number(buffer *out, double value);

/// Appends the value on one line. Unlike cJSON's own printing, this keeps every number exact.
void json_append_value(buffer *out, const struct cJSON *value);

/// Copies as many whole characters of `text` as fit in `size` bytes, a NUL included. Control
/// characters and bytes that are not UTF-8 become '?', so that the copy is safe to print.
void json_excerpt(char *excerpt, size_t size, const char *text);

#endif
