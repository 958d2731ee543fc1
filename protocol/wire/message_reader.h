// The server's messages, as a client reads them.
#ifndef CAROM_WIRE_MESSAGE_READER_H
#define CAROM_WIRE_MESSAGE_READER_H

#include "core/carom.h"
#include "protocol/buffer.h"

typedef enum message_type {
    MESSAGE_MALFORMED, ///< Not a JSON object with a `type`, or a member is not what it should be.
    MESSAGE_OTHER,
    MESSAGE_WELCOME,
    MESSAGE_STATE,
    MESSAGE_SCENE,
    MESSAGE_REDIRECT,
    MESSAGE_ERROR,
} message_type;

/// Only the members of its type mean anything.
typedef struct server_message {
    message_type type;

    char room[128], token[256];
    int bat; ///< -1 for a spectator.
    double tick_rate;
    carom_vec2 size;

    char host[256], url[1024];
    int port;

    char code[64], message[1024];
} server_message;

void message_read(const char *text, size_t size, server_message *message);

/// Knows a state by its first bytes, as Carom writes them. If not, only message_read can tell.
bool message_is_surely_state(const char *text, size_t size);

/// Whether a client must not reconnect after this error.
bool message_is_final(const server_message *error);

/// Whether this error, in answer to a token, means that its place is no longer held.
bool message_is_place_lost(const server_message *error);

/// Finds a state's tick, and the `ack` of one bat unless that is -1, without parsing the rest.
/// What is not there is -1.
void message_peek_state(const char *text, size_t size, int bat, int64_t *tick, int64_t *ack);

/// Appends `join`, with the room and the token that `welcome` gave.
void message_write_rejoin(const server_message *welcome, const buffer *join, buffer *out);

#endif
