// What is sound in a scene, but probably not what was meant. docs/scenes.md lists the codes.
#ifndef CAROM_SCENE_WARNINGS_H
#define CAROM_SCENE_WARNINGS_H

#include "core/game/model.h"
#include "protocol/buffer.h"

enum { SCENE_WARNINGS_MAX = 32 };

typedef struct scene_warning {
    const char *code;
    char path[64]; ///< Such as "goals[0].team".
    char message[320];
    char name[CAROM_NAME_SIZE]; ///< The name that refers to nothing, or "".
    bool has_box;
    carom_box box; ///< The part of the table that it is about.
} scene_warning;

typedef struct scene_warnings {
    scene_warning items[SCENE_WARNINGS_MAX]; ///< The first that were found.
    size_t count;
} scene_warnings;

/// The work is bounded, so in a huge scene some may go unnoticed.
void scene_find_warnings(const carom_model *scene, scene_warnings *found);

/// Appends a line for each, as "path: message".
void scene_append_warning_lines(buffer *out, const carom_model *scene);

/// Appends a JSON array of objects.
void scene_append_warnings(buffer *out, const scene_warnings *found);

#endif
