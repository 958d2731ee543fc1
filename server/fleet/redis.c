#include "server/fleet/redis.h"

#include <assert.h>
#include <hiredis/async.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SILENT_POLLS_MAX = REDIS_SILENCE_MS / REDIS_POLL_MS,
    RETRY_POLLS = 200 / REDIS_POLL_MS,
};

static void connect_to_next(redis_link *link);

// ---- Going down ---------------------------------------------------------------------------------

static void forget_addresses(redis_link *link) {
    uv_freeaddrinfo(link->addresses);
    link->addresses = link->next_address = NULL;
}

/// The context is gone, or hiredis is about to free it.
static void note_failure(redis_link *link, const char *cause) {
    link->context = NULL;
    if (link->phase == REDIS_CONNECTING && link->next_address) {
        connect_to_next(link);
        return;
    }
    forget_addresses(link);
    link->phase = REDIS_IDLE;
    link->polls = RETRY_POLLS;
    link->down(link->owner, cause);
}

static void hang_up(redis_link *link, const char *cause) {
    redisAsyncContext *context = link->context;
    note_failure(link, cause);
    if (context) redisAsyncFree(context);
}

/// Returns whether a callback from hiredis is for the present connection, which is still alive.
static bool is_alive(redis_link *link, const redisAsyncContext *context, const void *reply) {
    if (link->context != context) return false;
    if (!reply) note_failure(link, context->err ? context->errstr : "the connection was closed");
    return reply != NULL;
}

// ---- hiredis on libuv ---------------------------------------------------------------------------
// The adapter that comes with hiredis 0.14 ignores errors from the poll, so that a refused or reset
// connection would pass for a slow one.

typedef struct watch {
    uv_poll_t poll;
    redisAsyncContext *context; ///< NULL once hiredis has let go.
    int events;
} watch;

static void on_poll(uv_poll_t *poll, int status, int events) {
    const watch *w = poll->data;
    if (status < 0 || (events & UV_READABLE)) redisAsyncHandleRead(w->context);
    if (w->context && (events & UV_WRITABLE)) redisAsyncHandleWrite(w->context);
}

static void watch_for(watch *w, int event, bool wanted) {
    const int events = wanted ? w->events | event : w->events & ~event;
    if (events != w->events) uv_poll_start(&w->poll, events, on_poll);
    w->events = events;
}

static void add_read(void *w) {
    watch_for(w, UV_READABLE, true);
}

static void drop_read(void *w) {
    watch_for(w, UV_READABLE, false);
}

static void add_write(void *w) {
    watch_for(w, UV_WRITABLE, true);
}

static void drop_write(void *w) {
    watch_for(w, UV_WRITABLE, false);
}

static void free_watch(uv_handle_t *handle) {
    free(handle->data);
}

static void end_watch(void *data) {
    watch *w = data;
    is_alive(w->context->data, w->context, NULL);
    w->context = NULL;
    uv_close((uv_handle_t *)&w->poll, free_watch);
}

static bool start_watch(redisAsyncContext *context, uv_loop_t *loop) {
    watch *w = calloc(1, sizeof *w);
    if (!w || uv_poll_init_socket(loop, &w->poll, context->c.fd) != 0) {
        free(w);
        return false;
    }
    w->poll.data = context->ev.data = w;
    w->context = context;
    context->ev.addRead = add_read;
    context->ev.delRead = drop_read;
    context->ev.addWrite = add_write;
    context->ev.delWrite = drop_write;
    context->ev.cleanup = end_watch;
    return true;
}

// ---- Coming up ----------------------------------------------------------------------------------

/// Any error ends the connection. The next one starts from what is so, whatever went wrong.
static bool is_success(redisAsyncContext *context, const redisReply *reply) {
    redis_link *link = context->data;
    if (!is_alive(link, context, reply)) return false;
    link->polls = 0;
    if (reply->type == REDIS_REPLY_ERROR) hang_up(link, reply->str);
    return reply->type != REDIS_REPLY_ERROR;
}

static void on_selected(redisAsyncContext *context, void *reply, void *unused) {
    (void)unused;
    is_success(context, reply);
}

static void on_loaded(redisAsyncContext *context, void *data, void *unused) {
    (void)unused;
    const redisReply *reply = data;
    if (!is_success(context, reply)) return;
    redis_link *link = context->data;
    snprintf(link->script_hash, sizeof link->script_hash, "%s", reply->str ? reply->str : "");
    forget_addresses(link);
    link->phase = REDIS_UP;
    link->needs_hello(link->owner);
}

static const char *explain_refusal(char *error) {
    if (strstr(error, "WRONGPASS") || strstr(error, "invalid password")) {
        return "the user or the password was refused";
    }
    if (strstr(error, "NOAUTH")) return "Redis wants a password, and --redis has none";
    error[strcspn(error, "'`\"")] = '\0'; // What Redis quotes could be the password.
    return error;
}

/// If a command here or below cannot be queued, the attempt fails on the silence.
static void on_admitted(redisAsyncContext *context, void *data, void *unused) {
    (void)unused;
    redis_link *link = context->data;
    const redisReply *reply = data;
    if (!is_alive(link, context, reply)) return;
    if (reply->type == REDIS_REPLY_ERROR) {
        hang_up(link, explain_refusal(reply->str));
        return;
    }
    const int database = link->url.database;
    if (database) redisAsyncCommand(context, on_selected, NULL, "SELECT %d", database);
    redisAsyncCommand(context, on_loaded, NULL, "SCRIPT LOAD %s", link->script);
}

/// The first command is short and goes alone. Redis takes a long one from a client that has not
/// logged in for a fault of protocol, and hangs up without saying what is really wrong.
static void log_in(const redis_link *link) {
    redisAsyncContext *context = link->context;
    const redis_url *url = &link->url;
    if (*url->user) {
        redisAsyncCommand(context, on_admitted, NULL, "AUTH %s %s", url->user, url->password);
    } else if (*url->password) {
        redisAsyncCommand(context, on_admitted, NULL, "AUTH %s", url->password);
    } else {
        redisAsyncCommand(context, on_admitted, NULL, "TIME");
    }
}

/// hiredis is given a number, since it would look up a name on the loop's thread.
static void connect_to_next(redis_link *link) {
    char number[INET6_ADDRSTRLEN] = "";
    uv_ip_name(link->next_address->ai_addr, number, sizeof number);
    link->next_address = link->next_address->ai_next;
    link->polls = 0;
    redisAsyncContext *context = redisAsyncConnect(number, link->url.server.port);
    if (!context || context->err || !start_watch(context, link->loop)) {
        note_failure(link, context && context->err ? context->errstr : "out of memory");
        if (context) redisAsyncFree(context);
        return;
    }
    context->data = link;
    link->context = context;
    log_in(link);
}

/// A slow look-up is used although its attempt has been given up, or none might ever succeed.
static void on_looked_up(uv_getaddrinfo_t *lookup, int status, struct addrinfo *addresses) {
    redis_link *link = lookup->data;
    link->is_looking_up = false;
    link->addresses = link->next_address = addresses;
    if (link->phase == REDIS_STOPPED) {
        forget_addresses(link);
    } else if (status < 0) {
        note_failure(link, uv_strerror(status));
    } else {
        link->phase = REDIS_CONNECTING;
        connect_to_next(link);
    }
}

static void look_up(redis_link *link) {
    link->phase = REDIS_CONNECTING;
    if (link->is_looking_up) return;
    link->lookup.data = link;
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    const int status = uv_getaddrinfo(link->loop, &link->lookup, on_looked_up,
                                      link->url.server.host, NULL, &hints);
    link->is_looking_up = status == 0;
    if (status < 0) note_failure(link, uv_strerror(status));
}

void redis_poll(redis_link *link) {
    if (link->phase == REDIS_IDLE) {
        if (link->polls == 0 || --link->polls == 0) look_up(link);
    } else if (link->phase == REDIS_CONNECTING || link->unanswered_bytes > 0) {
        if (++link->polls > SILENT_POLLS_MAX) hang_up(link, "no answer for 1.5 s");
    }
}

uint64_t redis_time_left_ms(const redis_link *link) {
    const int polls = SILENT_POLLS_MAX - link->polls;
    return link->phase == REDIS_UP && polls > 0 ? (uint64_t)(polls - 1) * REDIS_POLL_MS : 0;
}

void redis_stop(redis_link *link) {
    redisAsyncContext *context = link->context;
    link->context = NULL;
    link->phase = REDIS_STOPPED;
    forget_addresses(link);
    if (link->is_looking_up) uv_cancel((uv_req_t *)&link->lookup);
    if (context) redisAsyncFree(context);
}

// ---- Running commands ---------------------------------------------------------------------------

typedef struct run {
    redis_callback *answer;
    void *subject;
    size_t bytes;
} run;

buffer *redis_argument(redis_arguments *arguments) {
    assert(arguments->count < REDIS_ARGUMENTS_MAX && "send smaller batches");
    arguments->starts[arguments->count++] = arguments->bytes.length;
    return &arguments->bytes;
}

static void on_answer(redisAsyncContext *context, void *reply, void *data) {
    redis_link *link = context->data;
    const run done = *(run *)data;
    free(data);
    link->unanswered_bytes -= done.bytes;
    if (!is_success(context, reply)) {
        reply = NULL;
    } else if (((redisReply *)reply)->type == REDIS_REPLY_NIL) {
        reply = NULL;
        link->needs_hello(link->owner);
    }
    if (done.answer) done.answer(link->owner, done.subject, reply);
}

static bool queue(redis_link *link, const redis_arguments *arguments, run *pending) {
    const char *texts[REDIS_ARGUMENTS_MAX];
    size_t sizes[REDIS_ARGUMENTS_MAX];
    for (size_t i = 0; i < arguments->count; i++) {
        const size_t end = i + 1 < arguments->count ? arguments->starts[i + 1] : pending->bytes;
        texts[i] = arguments->bytes.data + arguments->starts[i];
        sizes[i] = end - arguments->starts[i];
    }
    return redisAsyncCommandArgv(link->context, on_answer, pending, (int)arguments->count, texts,
                                 sizes) == REDIS_OK;
}

bool redis_run(redis_link *link, const redis_arguments *arguments, redis_callback *answer,
               void *subject) {
    if (link->phase != REDIS_UP) return false;
    run *pending = arguments->bytes.failed ? NULL : malloc(sizeof *pending);
    if (pending) *pending = (run){answer, subject, arguments->bytes.length};
    if (!pending || !queue(link, arguments, pending)) {
        // Nothing may be left out of the order, so the connection ends, on the loop's next turn.
        shutdown(link->context->c.fd, SHUT_RDWR);
        free(pending);
        return false;
    }
    link->unanswered_bytes += arguments->bytes.length;
    // Written at once, a new token is on its way to Redis before its owner has it. A failure stays
    // in the context, where the next poll finds it.
    if (link->context->c.err == 0) redisBufferWrite(&link->context->c, NULL);
    return true;
}
