// Following a game that runs elsewhere, from its scene and its states.
#ifndef CAROM_GAME_OBSERVED_H
#define CAROM_GAME_OBSERVED_H

#include "core/game/model.h"
#include "core/world/observed.h"

typedef struct observed_game {
    observed_world world;
    carom_match match;
    int32_t *brick_hits; ///< For each brick, or NULL to leave them as they are.
} observed_game;

/// Gives the balls and joints of a new game the ids that they have in its scene, which
/// carom_game_describe_model took from the other game. Those must rise.
carom_status carom_game_keep_ids(carom_game *game);

/// As carom_world_adopt. What no state shows, such as how long a ball has lain idle, starts anew.
void carom_game_adopt(carom_game *game, const observed_game *observed);

#endif
