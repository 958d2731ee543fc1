// The server's messages, as a client reads them.
#ifndef CAROM_WIRE_MESSAGE_READER_H
#define CAROM_WIRE_MESSAGE_READER_H

#include <stdint.h>

#include "protocol/buffer.h"

typedef enum reply_type {
    REPLY_MALFORMED, ///< Not a JSON object with a `type`, or a member is not what it should be.
    REPLY_OTHER,
    REPLY_WELCOME,
    REPLY_STATE,
    REPLY_SCENE,
    REPLY_REDIRECT,
    REPLY_ERROR,
} reply_type;

/// The members that the type does not have are empty.
typedef struct reply {
    reply_type type;

    char room[128], token[256];
    int bat; ///< -1 for a spectator.
    double tick_rate, width, height;

    char host[256], url[1024];
    int port;

    char code[64], message[1024];
} reply;

void reply_read(const char *text, size_t size, reply *message);

/// Knows a state by its first bytes, as Carom writes them. If not, only reply_read can tell.
bool reply_is_surely_state(const char *text, size_t size);

/// Whether a client must not reconnect after this error.
bool reply_is_final(const reply *error);

/// Whether this error, in answer to a token, means that its place is no longer held.
bool reply_is_place_lost(const reply *error);

/// Finds a state's tick, and the `ack` of one bat unless that is -1, without parsing the rest.
/// What is not there is -1.
void reply_skim_state(const char *text, size_t size, int bat, int64_t *tick, int64_t *ack);

/// Appends `join`, with the room and the token that `welcome` gave.
void reply_write_rejoin(const reply *welcome, const buffer *join, buffer *out);

#endif
