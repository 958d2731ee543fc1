// What a player knows of a game from the server's messages, as a game that a bot can play in.
//
// A script's `state` is not on the wire. So a script that the client has too is run beside the
// server's, on the same events.
#ifndef CAROM_VIEW_H
#define CAROM_VIEW_H

#include "protocol/rules/rules.h"

/// Gives a scene the script that it names, if that is at hand.
typedef bool script_finder(carom_model *scene);

/// Starts as zeros.
typedef struct view {
    carom_model *scene;
    carom_game *game;
    rules *rules;
    ARRAY_OF(carom_id) seated; ///< The bats that somebody holds.
} view;

/// Takes the scene of a `welcome` or a `scene` message, in place of the old one.
bool view_read_scene(view *seen, const char *text, size_t size, script_finder *find_script,
                     json_error *error);

/// Takes a full state of that scene.
bool view_read_state(view *seen, const char *text, size_t size, json_error *error);

/// Takes a `players` message, and ignores any other.
void view_read_players(view *seen, const char *text, size_t size);

void view_release(view *seen);

#endif
