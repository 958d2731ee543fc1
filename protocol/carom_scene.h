// Scene files: JSON to a checked carom_scene, and back. docs/scenes.md describes the format.
#ifndef CAROM_SCENE_H
#define CAROM_SCENE_H

#include "core/carom.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The newest version of the format, which is the value of a scene's `carom` key.
#define CAROM_SCENE_FORMAT 1

/// The most that a scene may hold. More is refused before it is read.
typedef struct carom_scene_limits {
    size_t bytes;            ///< Of the text.
    size_t bodies;           ///< Balls and bats together.
    size_t things;           ///< Bodies, walls, goals, pockets, bricks and markings together.
    size_t attracting_balls; ///< Balls under `attraction`, whose cost grows with their square.
    double tick_rate;
} carom_scene_limits;

/// The limits of `carom run` and `carom check`, which admit a million balls.
carom_scene_limits carom_scene_limits_defaults(void);

/// Why a scene was refused. Both strings are printable UTF-8.
typedef struct carom_scene_error {
    char place[128];     ///< Such as "balls[3].radius". Empty if no one value is at fault.
    size_t line, column; ///< Of a syntax error, in characters from 1; otherwise 0.
    char cause[256];
    bool over_limit; ///< It was refused for passing one of the limits.
} carom_scene_error;

/// Reads a scene from `size` bytes, which need no terminator. NULL `limits` means the defaults.
/// On success, free the scene with carom_scene_release. On failure `error` is filled in, and there
/// is nothing to free.
bool carom_scene_read(const char *bytes, size_t size, const carom_scene_limits *limits,
                      carom_scene *scene, carom_scene_error *error);

/// The same, from a file.
bool carom_scene_read_file(const char *path, const carom_scene_limits *limits, carom_scene *scene,
                           carom_scene_error *error);

/// As carom_scene_read, but it also takes the keys that a carom_scene has no member for, which that
/// refuses. Free the model with carom_model_destroy.
bool carom_model_read(const char *bytes, size_t size, const carom_scene_limits *limits,
                      carom_model **model, carom_scene_error *error);

typedef enum carom_scene_style {
    CAROM_SCENE_COMPACT,  ///< One line with no spaces.
    CAROM_SCENE_READABLE, ///< A line for each key and each thing, and a newline at the end.
} carom_scene_style;

/// Returns JSON that reads back as the same scene, bit for bit, or NULL if out of memory.
/// Free it with free().
char *carom_scene_write(const carom_scene *scene, carom_scene_style style);
char *carom_model_write(const carom_model *model, carom_scene_style style);

#ifdef __cplusplus
}
#endif

#endif
