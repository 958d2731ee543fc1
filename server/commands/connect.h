// What the commands that are clients have in common.
#ifndef CAROM_COMMANDS_CONNECT_H
#define CAROM_COMMANDS_CONNECT_H

#include "clients/address.h"

#define CONNECT_DEFAULT_URL "ws://127.0.0.1:7070/ws"

/// Reads and resolves the value of --connect. It exits, with the cause, if that fails.
address connect_address(const char *command, const char *url);

#endif
