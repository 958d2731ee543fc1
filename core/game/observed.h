// Following a game that runs elsewhere, from its scene and its states.
#ifndef CAROM_GAME_OBSERVED_H
#define CAROM_GAME_OBSERVED_H

#include "core/game/calls.h"
#include "core/world/observed.h"

typedef struct observed_hand {
    carom_id ball, bat;
    bool is_line; ///< If so it is between `from` and `to`, and otherwise within `area`.
    carom_vec2 from, to;
    carom_box area;
} observed_hand;

typedef struct observed_game {
    observed_world world;
    carom_match match;
    int32_t *brick_hits; ///< For each brick, or NULL to leave them as they are.
    bool has_turn_bat, has_hand, has_view;
    carom_id turn_bat;
    observed_hand hand;
    carom_box view;
} observed_game;

/// Gives the balls and joints of a new game the ids that they have in its scene, which
/// carom_game_describe_model took from the other game. Those must rise.
carom_status carom_game_keep_ids(carom_game *game);

/// As carom_world_adopt. What no state shows, such as how long a ball has lain idle, starts anew.
void carom_game_adopt(carom_game *game, const observed_game *observed);

/// Says which seats are taken, which a state does not show while they wait for their turn.
void carom_game_adopt_seats(carom_game *game, const carom_id *bats, size_t count);

/// The other game has been restarted, so what a script remembers is of an earlier match.
void carom_game_adopt_restart(carom_game *game);

#endif
