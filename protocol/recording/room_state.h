// A room apart from its game, as recordings and checkpoints store it: its settings and who has a
// place in it. Stored JSON must stay readable, so keys are only ever added.
#ifndef CAROM_RECORDING_ROOM_STATE_H
#define CAROM_RECORDING_ROOM_STATE_H

#include "protocol/buffer.h"
#include "protocol/recording/match.h"
#include "protocol/wire/request.h"

enum { TOKEN_HASH_SIZE = 32, SANCTIONS_MAX = 256 };

/// A fingerprint stands for a password or a person. It is an HMAC in hexadecimal, under the room's
/// secret, which no recording holds. So it gives nothing to test a guess against. Empty is none.
enum { FINGERPRINT_SIZE = 33 };

typedef struct room_settings {
    char name[NAME_SIZE];
    char scene_name[NAME_SIZE]; ///< Empty for a scene object.
    bool unlisted;
    room_clock clock;
    room_bots bots;
    double timeout_s;
    double idle_s; ///< Of play without input, after which a player must watch; 0 for never.
    bool locked;
    char password[FINGERPRINT_SIZE];
    char origin[NAME_SIZE]; ///< Names the start of a server during which the room was made.
} room_settings;

/// Who somebody is, beyond one connection and one place.
typedef struct person {
    char fingerprint[FINGERPRINT_SIZE]; ///< Of their account, else their identity, else their name.
    bool is_proven;                     ///< It is not of their name, so nobody else could give it.
    bool is_verified;                   ///< It is of their account.
    bool has_fixed_name;                ///< Their account gave the name.
    bool is_program;
} person;

/// A ban, or else a mute.
typedef struct sanction {
    int32_t id; ///< Of the member, at the time. So is the name.
    char name[NAME_SIZE];
    char fingerprint[FINGERPRINT_SIZE];
    bool is_ban;
} sanction;

/// What people have done with a seat in this match. It outlasts them.
typedef struct seat_history {
    carom_id bat;
    bool was_played;
    char fingerprint[FINGERPRINT_SIZE]; ///< Of the last to play. If empty, it may have been anyone.
    int64_t stalled_ms;
} seat_history;

typedef struct stored_member {
    int32_t id;
    char name[NAME_SIZE];
    uint8_t token_hash[TOKEN_HASH_SIZE]; ///< SHA-256. Tokens are too long to guess from it.
    int queue;                           ///< The place in the queue from 1, or 0.
    person person;
    bool is_muted;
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
    sanction *sanctions; ///< From malloc too, as `histories` is.
    seat_history *histories;
    size_t sanction_count, history_count;
    bool is_run_by_people;
    char secret[FINGERPRINT_SIZE]; ///< Empty in a recording.
    match_record match;
    char recording[RECORDING_ID_SIZE];
} room_state;

void room_state_write(const room_state *state, buffer *out);

/// Release the state afterwards, on failure too.
bool room_state_read(room_state *state, const char *text, size_t length, json_error *error);
void room_state_release(room_state *state);

#endif
