// Following a game that runs elsewhere, by its `state` messages.
#ifndef CAROM_WIRE_STATE_READER_H
#define CAROM_WIRE_STATE_READER_H

#include "core/carom.h"
#include "protocol/json/json.h"

/// Makes a game of the same scene take on a full state, rounded or exact, as carom_game_adopt does.
/// On failure nothing changes.
bool state_read(carom_game *game, const struct cJSON *state, json_error *error);

#endif
