// The variables of a script, and JSON that refers to them. docs/scripts.md has the syntax.
#ifndef CAROM_PATTERNS_VARIABLES_H
#define CAROM_PATTERNS_VARIABLES_H

#include "protocol/json/json.h"

enum { VARIABLE_NAME_SIZE = 48 };

typedef struct variable {
    char name[VARIABLE_NAME_SIZE];
    struct cJSON *value;
    int line; ///< Where it was captured, until it has been read; otherwise 0.
} variable;

/// Starts as zeros, but for `room_prefix`. A later entry hides an earlier one of its name.
typedef struct variables {
    const char *room_prefix; ///< What $room, $room2 and so on are made from.
    variable *items;
    size_t count;
} variables;

/// The length of the variable's name that `text` starts with, or 0.
size_t variables_name_length(const char *text);

/// Returns NULL if nothing has that name.
const struct cJSON *variables_get(variables *scope, const char *name);

/// Stores a copy of `value`. Returns false if out of memory.
bool variables_set(variables *scope, const char *name, const struct cJSON *value, int line);

/// Forgets all but the first `count` entries. With 0, that frees everything.
void variables_truncate(variables *scope, size_t count);

/// Returns a copy of `value` with its references filled in, or NULL with `error` set.
struct cJSON *variables_fill(variables *scope, const struct cJSON *value, json_error *error);

/// Appends `text` with each ${name} filled in, and $ for $$.
bool variables_expand(variables *scope, const char *text, buffer *out, json_error *error);

#endif
