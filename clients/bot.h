// Plays on a server with a built-in bot, seeing and sending only what any client can.
#ifndef CAROM_BOT_CLIENT_H
#define CAROM_BOT_CLIENT_H

#include "clients/requests.h"
#include "clients/view.h"

typedef struct bot_settings {
    address server; ///< Resolved.
    join_terms terms;
    script_finder *find_script;
    carom_strength strength;
    uint64_t seed;
    int64_t matches; ///< Leave after so many; 0 for no limit.
    double seconds;  ///< Leave after so long; 0 for no limit.
} bot_settings;

/// Plays until a limit is reached or a signal comes, and prints each seat and result. Returns
/// false, with the cause on standard error, if it was refused or lost the server for good.
bool bot_run(const bot_settings *settings);

#endif
