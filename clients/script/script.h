// Scripted protocol tests. docs/scripts.md describes the language.
#ifndef CAROM_SCRIPT_H
#define CAROM_SCRIPT_H

#include "clients/address.h"

typedef struct script_settings {
    /// Resolved, or NULL to give each file a server of its own.
    const address *server;
    const char *scenes; ///< For such a server. May be NULL.
    bool websocket;     ///< The transport of clients that name none.
    double timeout_s;   ///< Until a script sets another.
} script_settings;

/// Runs the files in order and prints TAP. Returns whether every test passed or was skipped.
bool script_run_files(const script_settings *settings, char *const *paths, int count);

#endif
