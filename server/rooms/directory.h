// What a hub asks of the world when it is one of several, and how a room leaves for another.
// A hub with no directory is alone: every room that it lacks does not exist.
#ifndef CAROM_DIRECTORY_H
#define CAROM_DIRECTORY_H

#include "server/rooms/room.h"

typedef enum question_kind {
    ASK_TO_JOIN,   ///< Where is `room`, or where should it be made?
    ASK_TO_RETURN, ///< Where is `room`?
    ASK_TO_MEET,   ///< Where is a listed room with `seats` free, or where should one be made?
    ASK_TO_MAKE,   ///< Where should a room be made that needs a name?
    ASK_TO_CLOSE,  ///< Close `room`, wherever it is.
    ASK_FOR_LISTED,
    ASK_FOR_ALL,
} question_kind;

/// The members that a kind does not use are zero.
typedef struct question {
    question_kind kind;
    char room[NAME_SIZE], scene[NAME_SIZE];
    room_clock clock;
    int seats;
} question;

typedef enum verdict {
    VERDICT_PENDING,
    VERDICT_DONE,      ///< The room is here now, or is closed, or `text` is the list as JSON.
    VERDICT_MAKE,      ///< Make it here, under `name`.
    VERDICT_ELSEWHERE, ///< `text` is the `redirect` to send.
    VERDICT_NOWHERE,
    VERDICT_UNKNOWN, ///< `text` says why nobody can tell at present.
} verdict;

/// A question on its way. It lasts until it is answered, even if its client goes first.
typedef struct inquiry {
    question question;
    char name[NAME_SIZE]; ///< The question's room, or else a name that a new one could have.
    client *client;

    verdict verdict;
    buffer text;
    uint64_t grant; ///< The directory's own note on VERDICT_MAKE.
} inquiry;

struct room_directory {
    void *context;

    /// Must lead to one call of inquiry_answer, at once or later.
    void (*ask)(void *context, inquiry *inquiry);

    /// Whether a room of this hub may be joined without asking.
    bool (*vouches_for)(void *context, const room *room);

    /// A room has been made on VERDICT_MAKE, and nobody is in it yet.
    void (*made)(void *context, room *room, uint64_t grant);
};

/// Lets the client's request go on. `text` may be NULL. The inquiry may be gone afterwards.
void inquiry_answer(inquiry *inquiry, verdict verdict, const char *text);

/// While a room is leaving it does not tick, and its members' messages wait. So a checkpoint taken
/// then holds all that they have been told.
void room_set_leaving(room *room, bool is_leaving);

/// Closes a room for good, and tells everyone in it why with `kicked`.
void room_shut_down(room *room, const char *why);

// ---- For rooms/ itself

/// Returns true with the answer in `*answer`, whose text the caller releases. Otherwise the client
/// will be woken, and must ask the same again.
bool client_inquire(client *client, const question *question, const char *name, inquiry *answer);
void client_drop_inquiry(client *client);

/// Refuses with the cause of VERDICT_UNKNOWN.
bool refuse_as_unknown(refusal *refusal, const inquiry *answer);

#endif
