// One socket to a server, which carries whole messages as lines or as WebSocket frames.
#ifndef CAROM_CHANNEL_H
#define CAROM_CHANNEL_H

#include <uv.h>

#include "clients/address.h"

typedef struct channel channel;

/// These are called only from the loop, never from within a function below, and may call any of
/// those. Their texts last until they return.
typedef struct channel_events {
    void (*opened)(void *owner); ///< May be NULL.
    void (*message)(void *owner, const char *text, size_t size);
    /// The last call. The channel has then closed itself, and must not be used.
    void (*closed)(void *owner, const char *reason);
} channel_events;

/// Starts to connect to a resolved address. Returns NULL if out of memory.
channel *channel_open(uv_loop_t *loop, const address *server, const channel_events *events,
                      void *owner);

/// Sends one message, as soon as the channel is open. The bytes are not checked.
void channel_send(channel *link, const char *text, size_t size);

/// Sends bytes with no framing at all.
void channel_write(channel *link, const char *bytes, size_t size);

/// Says that nothing more will be sent, by EOF or a close frame.
void channel_finish(channel *link);

/// Drops the socket with no goodbye. No event follows.
void channel_close(channel *link);

#endif
