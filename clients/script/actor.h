// One named client of a script, which keeps what it receives until a step reads it.
#ifndef CAROM_SCRIPT_ACTOR_H
#define CAROM_SCRIPT_ACTOR_H

#include "clients/connection.h"
#include "clients/script/source.h"

typedef struct actor {
    struct actor *next;
    char name[CLIENT_NAME_SIZE];
    address server;
    connection connection;
    bool opened, closed;
    char close_reason[160];
    buffer inbox;  ///< Messages, each with a NUL.
    size_t unread; ///< Where the first that no step has read starts.
} actor;

/// Starts to connect. Returns NULL if out of memory.
actor *actor_create(const char *name, uv_loop_t *loop, const address *server);

/// Drops the connection, with no goodbye.
void actor_destroy(actor *client);

/// Reads the next message, or returns NULL if it has yet to come. The text lasts until the loop
/// next runs.
const char *actor_take(actor *client);

/// The same, but leaves it unread. `*ahead` starts at 0, and is moved past the message.
const char *actor_peek(const actor *client, size_t *ahead);

#endif
