// What a hub asks of the world when it is one of several, and how a room leaves for another.
// A hub with no directory is alone: every room that it lacks does not exist.
#ifndef CAROM_DIRECTORY_H
#define CAROM_DIRECTORY_H

#include "server/rooms/room.h"

typedef enum lookup_kind {
    LOOKUP_JOIN,       ///< Where is `room`, or where should it be made?
    LOOKUP_REJOIN,     ///< Where is `room`?
    LOOKUP_QUICK_PLAY, ///< Where is a listed room with `seats` free, or where should one be made?
    LOOKUP_CREATE,     ///< Where should a room be made that needs a name?
    LOOKUP_CLOSE,      ///< Close `room`, wherever it is.
    LOOKUP_LIST,
    LOOKUP_LIST_ALL,
} lookup_kind;

/// The members that a kind does not use are zero.
typedef struct lookup_key {
    lookup_kind kind;
    char room[NAME_SIZE], scene[NAME_SIZE];
    room_clock clock;
    int seats;
} lookup_key;

typedef enum lookup_result {
    RESULT_PENDING,
    RESULT_DONE,     ///< The room is here now, or is closed, or `text` is the list as JSON.
    RESULT_CREATE,   ///< Make it here, under `name`.
    RESULT_REDIRECT, ///< `text` is the `redirect` to send.
    RESULT_NOT_FOUND,
    RESULT_UNAVAILABLE, ///< `text` says why nobody can tell at present.
} lookup_result;

/// A lookup in the directory. It lasts until it is answered, even if its client goes first.
typedef struct lookup {
    lookup_key key;
    char name[NAME_SIZE]; ///< The key's room, or else a name that a new one could have.
    client *client;

    lookup_result result;
    buffer text;

    // The directory's own.
    uint64_t epoch; ///< Of the room to make.
    uint64_t retry_ms, give_up_ms;
    TAILQ_ENTRY(lookup) in_postponed;
} lookup;

struct room_directory {
    void *context;

    /// Must lead to one call of lookup_finish, at once or later.
    void (*ask)(void *context, lookup *lookup);

    /// Whether a room of this hub may be joined without asking.
    bool (*is_current)(void *context, const room *room);

    /// A room has been made on RESULT_CREATE, and nobody is in it yet.
    void (*made)(void *context, room *room, uint64_t epoch);
};

/// Lets the client's request go on. `text` may be NULL. The lookup may be gone afterwards.
void lookup_finish(lookup *lookup, lookup_result result, const char *text);

/// While a room is leaving it does not tick, and its members' messages wait. So a checkpoint taken
/// then holds all that they have been told.
void room_set_leaving(room *room, bool is_leaving);

/// Closes a room for good, and tells everyone in it why with `kicked`.
void room_shut_down(room *room, const char *why);

// ---- For rooms/ itself

/// Returns true with the answer in `*answer`, whose text the caller releases. Otherwise the client
/// will be woken, and must ask the same again.
bool client_look_up(client *client, const lookup_key *key, const char *name, lookup *answer);
void client_drop_lookup(client *client);

/// Refuses with the cause of RESULT_UNAVAILABLE.
bool refuse_as_unavailable(refusal *refusal, const lookup *answer);

#endif
