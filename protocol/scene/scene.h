// Scenes for the rest of the program. The installed interface is carom_scene.h.
#ifndef CAROM_SCENE_SCENE_H
#define CAROM_SCENE_SCENE_H

#include "core/game/model.h"
#include "protocol/carom_scene.h"
#include "protocol/json/json.h"

/// No scene nests deeper than this.
enum { SCENE_DEPTH_MAX = 16 };

/// Reads and checks a scene, as carom_model_read does. Places are given from the scene's root.
/// NULL `limits` means the defaults, and `limits->bytes` plays no part.
bool scene_from_json(const struct cJSON *value, const carom_scene_limits *limits,
                     carom_model *scene, json_error *error);

/// Reads the scene of a game in progress, as in `welcome`, where a host may have added a ball on
/// top of another. Its values are checked, but not where things start. A later release may have
/// written it, so unknown keys are ignored.
bool scene_from_running_game(const struct cJSON *value, carom_model *scene, json_error *error);

/// Reads one ball to add to a game on `scene`, whose layers it may name. Places start with "ball".
bool scene_ball_from_json(const struct cJSON *value, const carom_model *scene, model_ball *ball,
                          json_error *error);

/// These read the keys that `value` gives over those that a body has. Others are ignored.
bool scene_change_ball(const struct cJSON *value, const carom_model *scene, model_ball *ball,
                       json_error *error);
bool scene_change_bat(const struct cJSON *value, const carom_model *scene, bat_definition *body,
                      json_error *error);

/// Reads one joint to add to a game. Its ends stay ids. Places start with "joint".
bool scene_joint_from_json(const struct cJSON *value, model_joint *joint, json_error *error);

/// As carom_model_read, into a model that is held by value. Free it with carom_model_release.
bool scene_parse(const char *bytes, size_t size, const carom_scene_limits *limits,
                 carom_model *scene, json_error *error);

bool scene_parse_file(const char *path, const carom_scene_limits *limits, carom_model *scene,
                      json_error *error);

/// Appends a whole file to `out`, unless it is longer than `size_max`.
bool scene_slurp(const char *path, size_t size_max, buffer *out, json_error *error);

/// Fills in the error for a text that is too long, and returns false.
bool scene_refuse_size(json_error *error, size_t size_max);

/// Appends what carom_model_write returns. A compact scene gives each ball its `id`.
void scene_append(buffer *out, const carom_model *scene, carom_scene_style style);

/// Appends a JSON array that names the later mechanics in use. docs/protocol.md lists the names.
void scene_append_features(buffer *out, const carom_model *scene);

/// Appends the JSON Schema of scene files.
void scene_append_schema(buffer *out);

#endif
