// A client's connection to a server or a fleet. It remembers its place in a room, follows a
// `redirect` there by itself, and can take that place back after a break.
#ifndef CAROM_CONNECTION_H
#define CAROM_CONNECTION_H

#include "clients/channel.h"
#include "protocol/buffer.h"

/// It must stay where it is while it is connected.
typedef struct connection {
    uv_loop_t *loop;
    const address *server; ///< Resolved. It must outlive the connection.
    /// As for a channel. A `redirect` is passed on too, and `opened` comes again after it. After
    /// `closed`, the connection may be opened again.
    const channel_events *events;
    void *owner;

    // The rest starts as zeros.
    channel *link;   ///< NULL unless connected or connecting.
    bool joining;    ///< `join` has had no answer yet.
    buffer join;     ///< The latest one.
    buffer followed; ///< What was sent while it waited, each with a NUL.
    buffer rejoin;   ///< The join that was last welcomed, with its room and token.
    int redirects;   ///< Since the last welcome.
} connection;

/// Connects to `server` and, after a break, asks for the old place. Returns false if out of memory.
bool connection_open(connection *client);

/// Sends a `join`, which is sent again wherever the server points.
void connection_join(connection *client, const char *text, size_t size);

/// Sends any other message, or does nothing while there is no connection.
void connection_send(connection *client, const char *text, size_t size);

/// Drops the socket, with no event. The place is remembered.
void connection_hang_up(connection *client);

/// Hangs up, forgets the place, and frees all that the connection holds.
void connection_close(connection *client);

#endif
