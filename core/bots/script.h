// How a bot runs a game's rule script on its own copy of the game. The core knows nothing of Lua,
// so whoever makes the bot lends it these functions.
#ifndef CAROM_BOTS_SCRIPT_H
#define CAROM_BOTS_SCRIPT_H

#include "core/carom.h"

/// What a script tells a bot that the score does not.
typedef struct bot_advice {
    bool has_score, has_place;
    double score;     ///< How well the seat stands. Higher is better.
    carom_vec2 place; ///< Where the ball should go.
} bot_advice;

/// Each function but the first takes what `open` has returned.
typedef struct bot_script {
    void *(*open)(carom_game *copy); ///< Returns NULL if out of memory.
    void (*close)(void *script);

    /// Called when the copy has been restored. These two return false if the script has failed.
    bool (*resume)(void *script);
    bool (*after_step)(void *script, const carom_report *report);

    bot_advice (*advise)(void *script, carom_id bat);
    uint64_t (*work)(const void *script); ///< In all, in instructions.
} bot_script;

/// Call this before the bot first plays. `script` must outlive it.
void carom_bot_use_script(carom_bot *bot, const bot_script *script);

#endif
