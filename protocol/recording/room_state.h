// A room apart from its game, as recordings and checkpoints store it: its settings and who has a
// place in it. Stored JSON must stay readable, so keys are only ever added.
#ifndef CAROM_RECORDING_ROOM_STATE_H
#define CAROM_RECORDING_ROOM_STATE_H

#include "protocol/buffer.h"
#include "protocol/recording/match.h"
#include "protocol/wire/request.h"

enum { TOKEN_HASH_SIZE = 32 };

typedef struct room_settings {
    char name[NAME_SIZE];
    char scene_name[NAME_SIZE]; ///< Empty for a scene object.
    bool unlisted;
    room_clock clock;
    room_bots bots;
    double timeout_s;
} room_settings;

typedef struct stored_member {
    int32_t id;
    char name[NAME_SIZE];
    uint8_t token_hash[TOKEN_HASH_SIZE]; ///< SHA-256. Tokens are too long to guess from it.
    int queue;                           ///< The place in the queue from 1, or 0.
} stored_member;

typedef struct stored_seat {
    carom_id bat;
    int32_t member;
} stored_seat;

typedef struct room_state {
    room_settings settings;
    int32_t host, last_member_id;
    bool paused;
    stored_member *members; ///< From malloc, as `seats` is.
    stored_seat *seats;
    size_t member_count, seat_count;
    match_record match;
    char recording[RECORDING_ID_SIZE];
} room_state;

void room_state_write(const room_state *state, buffer *out);

/// Release the state afterwards, on failure too.
bool room_state_read(room_state *state, const char *text, size_t length, json_error *error);
void room_state_release(room_state *state);

#endif
