// The syntax check that stands in front of cJSON. For json.c alone.
#ifndef CAROM_JSON_SYNTAX_H
#define CAROM_JSON_SYNTAX_H

#include "protocol/json/json.h"

enum { JSON_LONG_LIST = 1000, JSON_LONG_LISTS_MAX = 16 };

/// A list of more than JSON_LONG_LIST items, just inside the outermost value.
typedef struct json_long_list {
    size_t member;     ///< Its index in that value.
    size_t start, end; ///< Of its plain text, brackets included.
    size_t length;
} json_long_list;

typedef struct json_outline {
    json_long_list lists[JSON_LONG_LISTS_MAX];
    size_t count;
} json_outline;

/// Checks a text as json_parse describes, and copies it to `plain` as strict JSON with no spaces.
/// Notes its long lists in `outline`, unless that is NULL.
bool json_make_plain(const char *bytes, size_t size, json_dialect dialect, int depth_max,
                     buffer *plain, json_outline *outline, json_error *error);

#endif
