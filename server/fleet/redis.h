// A connection to Redis that keeps one script loaded, never blocks, and reconnects by itself.
#ifndef CAROM_REDIS_H
#define CAROM_REDIS_H

#include <hiredis/hiredis.h>
#include <uv.h>

#include "protocol/buffer.h"
#include "server/fleet/endpoints.h"

enum {
    REDIS_POLL_MS = 25,
    REDIS_SILENCE_MS = 1500, ///< After this long with no answer, Redis counts as down.
    REDIS_ARGUMENTS_MAX = 520,
};

typedef struct redis_link {
    // The owner sets these.
    uv_loop_t *loop;
    redis_url url;
    const char *script;
    void *owner;
    void (*needs_hello)(void *owner);             ///< The link has come up, or a reply was nil.
    void (*down)(void *owner, const char *cause); ///< Also after each failed attempt to connect.

    enum { REDIS_IDLE, REDIS_CONNECTING, REDIS_UP, REDIS_STOPPED } phase;
    struct redisAsyncContext *context;
    uv_getaddrinfo_t lookup;
    bool is_looking_up;
    struct addrinfo *addresses, *next_address;
    char script_hash[41];
    size_t unanswered_bytes;
    int polls; ///< Since the last sign of life, or until the next attempt.
} redis_link;

/// The words of one command, end to end. All zeros is an empty list.
typedef struct redis_arguments {
    buffer bytes;
    size_t starts[REDIS_ARGUMENTS_MAX];
    size_t count;
} redis_arguments;

/// Begins another argument, and returns the buffer to append it to.
buffer *redis_argument(redis_arguments *arguments);

/// `reply` is NULL if it was nil, or if the link has gone down, in which case the command may or
/// may not have run.
typedef void redis_callback(void *owner, void *subject, const redisReply *reply);

/// Sends a command. Commands are run, and are answered, in order. Returns false if the link is not
/// up; otherwise `answer`, unless NULL, is called later. It never calls back before it returns.
bool redis_run(redis_link *link, const redis_arguments *arguments, redis_callback *answer,
               void *subject);

/// Call it every REDIS_POLL_MS. It makes the first attempt to connect too. Silence is counted in
/// polls, so that a process that was stalled does not blame Redis.
void redis_poll(redis_link *link);

/// For how much longer the link is sure to wait for an answer.
uint64_t redis_time_left_ms(const redis_link *link);

/// Answers whatever is waiting with NULL. The link must last until the loop has ended.
void redis_stop(redis_link *link);

#endif
