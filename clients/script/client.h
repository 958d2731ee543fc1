// One named client of a script, which keeps what it receives until a step reads it.
#ifndef CAROM_SCRIPT_CLIENT_H
#define CAROM_SCRIPT_CLIENT_H

#include "clients/connection.h"
#include "clients/script/source.h"

typedef struct script_client {
    struct script_client *next;
    char name[CLIENT_NAME_SIZE];
    address server;
    connection connection;
    bool opened, closed;
    char close_reason[160];
    buffer inbox;  ///< Messages, each with a NUL.
    size_t unread; ///< Where the first that no step has read starts.
} script_client;

/// Starts to connect. Returns NULL if out of memory.
script_client *script_client_create(const char *name, uv_loop_t *loop, const address *server);

/// Drops the connection, with no goodbye.
void script_client_destroy(script_client *client);

/// Reads the next message, or returns NULL if it has yet to come. The text lasts until the loop
/// next runs.
const char *script_client_take(script_client *client);

/// The same, but leaves it unread. `*ahead` starts at 0, and is moved past the message.
const char *script_client_peek(const script_client *client, size_t *ahead);

#endif
