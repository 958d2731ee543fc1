// Parsed JSON of any shape, for clients that pass values on without knowing them.
#ifndef CAROM_JSON_TREE_H
#define CAROM_JSON_TREE_H

#include "protocol/json/json.h"

/// Deeper than anything that a server accepts, and so passes on.
enum { TREE_DEPTH_MAX = 256 };

/// Appends the value on one line. Unlike cJSON's own printing, this keeps every number exact.
void tree_write(buffer *out, const struct cJSON *value);

/// The `type` of a message, or NULL if it has none or is NULL itself.
const char *tree_type(const struct cJSON *message);

#endif
