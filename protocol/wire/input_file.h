// The file behind `carom run --inputs`: one bat's controls a line, in any order.
#ifndef CAROM_WIRE_INPUT_FILE_H
#define CAROM_WIRE_INPUT_FILE_H

#include <stdio.h>

#include "core/base/array.h"
#include "protocol/wire/controls.h"

typedef struct timed_input {
    int64_t tick; ///< It steers the step that produces this tick.
    carom_id bat;
    carom_controls controls;
    size_t line;
} timed_input;

/// In order of tick, and within a tick in file order.
typedef ARRAY_OF(timed_input) input_file;

/// Reads a whole file, for a scene. On failure `error->line` is the file's line,
/// or 0 if it could not be read. Either way, the caller frees the list's items.
bool input_file_read(FILE *file, const carom_model *scene, input_file *list, json_error *error);

#endif
