// HaxBall stadiums (.hbs) as scenes. docs/import.md says what carries over, and how.
#ifndef CAROM_HAXBALL_STADIUM_H
#define CAROM_HAXBALL_STADIUM_H

#include "protocol/json/json.h"
#include "protocol/scene/scene.h"

enum { STADIUM_BYTES_MAX = 4 << 20 };

typedef enum stadium_players { STADIUM_RUNNERS, STADIUM_BATS } stadium_players;

/// Makes a scene that has passed every check, under `limits` (NULL for the defaults). Appends a
/// line to `warnings` for each kind of thing that was dropped or changed, such as
/// "joints: 6 dropped". On failure there is nothing to release.
bool stadium_import(const char *bytes, size_t size, stadium_players players,
                    const carom_scene_limits *limits, carom_model *scene, buffer *warnings,
                    json_error *error);

#endif
