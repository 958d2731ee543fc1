// What a player knows of a game from the server's messages, in the form that a bot takes.
#ifndef CAROM_WIRE_VIEW_H
#define CAROM_WIRE_VIEW_H

#include "core/game/model.h"
#include "protocol/json/json.h"

/// Starts as zeros.
typedef struct view {
    carom_model scene;
    carom_ball *balls; ///< With room for all of the scene's.
    carom_bat *bats;
    int32_t *brick_hits;

    // From the latest state.
    carom_view seen;
    int winner;
    int32_t score[CAROM_TEAMS_MAX];
} view;

/// Takes the scene of a `welcome` or a `scene` message, in place of the old one.
bool view_read_scene(view *game, const char *text, size_t size, json_error *error);

/// Takes a full state of that scene.
bool view_read_state(view *game, const char *text, size_t size, json_error *error);

void view_release(view *game);

#endif
