// The client's half of WebSocket: the opening handshake, and messages to frames and back.
// It knows no socket: bytes come in as arguments, and go out to a buffer.
#ifndef CAROM_FRAMER_H
#define CAROM_FRAMER_H

#include "clients/address.h"
#include "protocol/buffer.h"

typedef struct framer framer;

/// Frames are appended to `out`, which must outlive the framer. Returns NULL on failure.
framer *framer_create(buffer *out, size_t message_max);
void framer_destroy(framer *frames);

/// Appends the request to upgrade, which goes before any frame.
void framer_write_request(const framer *frames, const address *server, buffer *request);

/// Whether `head`, the server's whole answer, accepts that request.
bool framer_is_accepted(const framer *frames, const char *head);

void framer_send_text(framer *frames, const char *text, size_t size);
void framer_send_close(framer *frames);

/// Hands over bytes from the server. They must last until framer_next has returned false.
void framer_feed(framer *frames, const char *bytes, size_t size);

/// Finds the next text message, which lasts until the next call, and answers pings on the way.
bool framer_next(framer *frames, const char **text, size_t *size);

/// Why no more messages will come, or NULL while they may.
const char *framer_end_reason(const framer *frames);

#endif
