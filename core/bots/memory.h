// What a bot has in mind, as bytes, so that a copy of a game can go on just as the original does.
#ifndef CAROM_BOTS_MEMORY_H
#define CAROM_BOTS_MEMORY_H

#include "core/carom.h"

/// As carom_game_snapshot, but only the same build can read the bytes.
size_t carom_bot_save(const carom_bot *bot, void *bytes, size_t capacity);

/// `bot` must be new, and of the same scene, seat and strength. The bytes are trusted.
carom_status carom_bot_restore(carom_bot *bot, const void *bytes, size_t size);

#endif
