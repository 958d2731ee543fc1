#include "server/net/conn.h"

#include "server/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/// Answers to one read are written together, until they come to this much.
enum { BATCH_MAX_BYTES = 16 << 10 };

static const double CLOSING_S = 5; ///< For a closed client to take some more of its backlog.
static const double LINGER_S = 2;  ///< For the peer to close after us.
static const double REFUSAL_S = 1; ///< For a connection past a limit to show its protocol.

const net_limits net_limits_defaults = {
    .connections = 10000,
    .per_address = 5000,
    .message_bytes = 1 << 18, // Fits a full scene object, and parses in about a tick.
    .backlog_bytes = 1 << 20,
    .buffer_bytes = 256 << 20,
    .handshake_s = 10,
    .idle_s = 300,
    .peer_s = 60,
};

const char *const end_reason_names[END_COUNT] = {
#define X(reason, name, status) name,
    END_MAP(X)
#undef X
};

// ---- Closing ------------------------------------------------------------------------------------

static void enter_stage(conn *c, conn_stage stage, end_reason reason) {
    if (c->stage == STAGE_OPEN) c->reason = reason;
    c->stage = stage;
    c->waited_ms = 0;
    c->io->changed(c);
}

void conn_abort(conn *c, end_reason reason) {
    enter_stage(c, STAGE_DONE, reason);
}

void conn_close(conn *c, end_reason reason) {
    if (c->stage == STAGE_OPEN && c->protocol->close) c->protocol->close(c, reason);
    if (c->stage == STAGE_OPEN) enter_stage(c, STAGE_CLOSING, reason);
}

static void refuse(conn *c, error_code code, const char *message, end_reason reason) {
    hub_refuse(c->service->hub, &c->link, code, message);
    conn_close(c, reason);
}

// ---- Output -------------------------------------------------------------------------------------

/// Returns how many bytes the owner took.
static size_t transmit(conn *c, byte_run first, byte_run second) {
    const ssize_t taken = c->io->write(c, first, second);
    if (taken < 0) {
        c->peer_gone = true;
        c->io->changed(c);
        return first.size + second.size;
    }
    c->service->stats.bytes_out += (size_t)taken;
    if ((size_t)taken < first.size + second.size) c->link.congested = true;
    return (size_t)taken;
}

static void flush(conn *c) {
    while (backlog_size(&c->backlog) > 0 && c->stage != STAGE_DONE) {
        const byte_run next = backlog_peek(&c->backlog);
        const size_t taken = transmit(c, next, NO_BYTES);
        backlog_consume(&c->backlog, taken);
        if (taken < next.size) return;
    }
}

void conn_write(conn *c, byte_run first, byte_run second) {
    if (c->stage != STAGE_OPEN) return;
    const size_t size = first.size + second.size;
    size_t taken = 0;
    if (c->link.congested) {
        // However large a scene is, its welcome and its first state must fit.
        const size_t allowed = (size_t)c->service->limits.backlog_bytes + 2 * c->backlog.largest;
        if (backlog_size(&c->backlog) > allowed) {
            conn_abort(c, END_BACKLOG);
            return;
        }
    } else if (!c->batching || backlog_size(&c->backlog) + size > BATCH_MAX_BYTES) {
        if (c->batching) flush(c);
        if (!c->link.congested) taken = transmit(c, first, second);
    }
    if (taken == size || c->stage != STAGE_OPEN) return;
    text_store *store = c->link.congested ? &c->service->unsent : NULL;
    if (!backlog_add(&c->backlog, first, second, taken, store)) conn_abort(c, END_MEMORY);
    if (c->link.congested) c->io->changed(c);
}

void conn_writable(conn *c) {
    const size_t before = backlog_size(&c->backlog);
    flush(c);
    // Only a peer that reads makes room for more, so this is a sign of life.
    if (backlog_size(&c->backlog) < before) c->waited_ms = 0;
    if (backlog_size(&c->backlog) == 0 && c->link.congested) {
        c->link.congested = false;
        c->drained = true;
    }
}

// ---- The link, as the hub sees it ---------------------------------------------------------------

static void link_send(client_link *link, const char *text, size_t length) {
    conn *c = (conn *)link;
    c->protocol->send(c, (byte_run){text, length});
}

static void link_pause(client_link *link, bool paused) {
    conn *c = (conn *)link;
    c->paused = paused;
    c->io->changed(c);
}

static void link_close(client_link *link) {
    conn *c = (conn *)link;
    conn_close(c, c->input_ended ? END_CLIENT : END_SERVER);
}

static bool link_is_far_behind(const client_link *link) {
    const conn *c = (const conn *)link;
    return backlog_size(&c->backlog) > (size_t)c->service->limits.backlog_bytes / 8 * 7;
}

static const link_ops conn_link_ops = {link_send, link_pause, link_close, link_is_far_behind};

// ---- Messages -----------------------------------------------------------------------------------

void conn_become_client(conn *c, const conn_protocol *protocol) {
    c->protocol = protocol;
    if (c->refusal) {
        refuse(c, ERROR_SERVER_BUSY, c->refusal, END_TOO_MANY);
        return;
    }
    c->client = hub_connect(c->service->hub, &c->link);
    if (!c->client) conn_abort(c, END_MEMORY);
}

bool conn_admits_size(conn *c, uint64_t size) {
    const int64_t limit = c->service->limits.message_bytes;
    if (size <= (uint64_t)limit) return true;
    char message[96];
    snprintf(message, sizeof message, "a message may have at most %" PRId64 " bytes", limit);
    refuse(c, ERROR_TOO_LARGE, message, END_TOO_LARGE);
    return false;
}

bool conn_put_aside(conn *c, byte_run input) {
    buffer_append(&c->inbox, input.bytes, input.size);
    if (c->inbox.failed) conn_abort(c, END_MEMORY);
    return !c->inbox.failed;
}

void conn_deliver(conn *c, byte_run part, bool last) {
    // Nearly every message comes in one part, and is handled where it lies.
    byte_run message = part;
    if (!last || c->inbox.length > 0) {
        if (!conn_put_aside(c, part) || !last) return;
        message = (byte_run){c->inbox.data, c->inbox.length};
    }
    hub_receive(c->client, message.bytes, message.size);
    if (c->inbox.data) buffer_release(&c->inbox);
}

// ---- JSON lines ---------------------------------------------------------------------------------

static bool is_blank(const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] != ' ' && bytes[i] != '\t' && bytes[i] != '\r') return false;
    }
    return true;
}

static void end_line(conn *c, byte_run part) {
    if (is_blank(part.bytes, part.size) && is_blank(c->inbox.data, c->inbox.length)) {
        buffer_release(&c->inbox);
        return;
    }
    c->greeted = true;
    conn_deliver(c, part, true);
}

static void receive_lines(conn *c, byte_run input) {
    while (input.size > 0 && c->stage == STAGE_OPEN) {
        const char *newline = memchr(input.bytes, '\n', input.size);
        const byte_run part = {input.bytes, newline ? (size_t)(newline - input.bytes) : input.size};
        if (!conn_admits_size(c, c->inbox.length + part.size)) return;
        if (!newline) {
            conn_put_aside(c, part);
            return;
        }
        end_line(c, part);
        input = (byte_run){newline + 1, input.size - part.size - 1};
    }
}

static void send_line(conn *c, byte_run message) {
    conn_write(c, message, (byte_run){"\n", 1});
}

static void age_lines(conn *c, uint32_t elapsed_ms) {
    (void)elapsed_ms;
    if (c->greeted || !conn_is_stale(c)) return;
    refuse(c, ERROR_TIMED_OUT, "no message came within the idle time-out", END_IDLE);
}

static const conn_protocol lines = {.receive = receive_lines, .age = age_lines, .send = send_line};

void conn_turn_away(conn *c) {
    conn_become_client(c, &lines);
    conn_abort(c, END_TOO_MANY);
}

// ---- Input --------------------------------------------------------------------------------------

/// Handles the input that had been put aside.
static void dispatch_inbox(conn *c) {
    buffer input = c->inbox;
    c->inbox = (buffer){0};
    if (input.length > 0 && c->stage == STAGE_OPEN) {
        c->protocol->receive(c, (byte_run){input.data, input.length});
    }
    buffer_release(&input);
}

static void begin_lines(conn *c) {
    conn_become_client(c, &lines);
    dispatch_inbox(c);
}

/// Tells the protocols apart by their first bytes, which are in the inbox.
static void sniff(conn *c) {
    // A browser that was given https:// would otherwise wait for an answer in vain.
    if (strncmp(c->inbox.data, "\x16\x03", 2) == 0) {
        conn_abort(c, END_TLS);
        return;
    }
    const sniff_result is_http = c->service->http->sniff(c);
    if (is_http == SNIFF_YES) c->protocol = c->service->http;
    if (is_http == SNIFF_NO) begin_lines(c);
}

void conn_receive(conn *c, const char *bytes, size_t size) {
    c->service->stats.bytes_in += size;
    if (c->stage != STAGE_OPEN || size == 0) return;
    c->batching = true;
    if (c->client) {
        c->protocol->receive(c, (byte_run){bytes, size});
    } else if (conn_put_aside(c, (byte_run){bytes, size}) && !conn_is_http(c)) {
        sniff(c);
    }
    c->batching = false;
    if (!c->link.congested) flush(c);
}

void conn_end_input(conn *c) {
    c->input_ended = true;
    if (c->stage != STAGE_OPEN) return;
    if (c->protocol == &lines && !c->client && c->inbox.length > 0) begin_lines(c);
    // A last line counts without its newline.
    if (c->protocol == &lines && c->stage == STAGE_OPEN) end_line(c, NO_BYTES);
    if (c->client && c->stage == STAGE_OPEN) {
        hub_finish(c->client);
    } else {
        conn_close(c, END_CLIENT);
    }
}

bool conn_wants_input(const conn *c) {
    if (c->input_ended || c->stage == STAGE_DONE) return false;
    if (c->stage != STAGE_OPEN) return true;
    if (conn_is_http(c)) return !c->protocol->is_busy(c) && c->inbox.length == 0;
    return !c->paused;
}

// ---- Time ---------------------------------------------------------------------------------------

bool conn_is_stale(const conn *c) {
    const net_limits *limits = &c->service->limits;
    return conn_waited(c, limits->idle_s) ||
           (c->service->crowded && conn_waited(c, limits->handshake_s));
}

void conn_age(conn *c, uint32_t elapsed_ms) {
    // Judging before adding means that a wait which began a moment ago never ends early.
    if (c->stage != STAGE_OPEN) {
        if (conn_waited(c, c->stage == STAGE_CLOSING ? CLOSING_S : LINGER_S)) {
            conn_abort(c, c->reason);
        }
    } else if (c->refusal && conn_waited(c, REFUSAL_S)) {
        if (!conn_is_http(c)) conn_become_client(c, &lines);
        conn_close(c, END_TOO_MANY);
    } else {
        c->protocol->age(c, elapsed_ms);
    }
    c->waited_ms += elapsed_ms;
}

// ---- Life cycle ---------------------------------------------------------------------------------

void conn_init(conn *c, net_service *service, const conn_io *io) {
    *c = (conn){.link.ops = &conn_link_ops, .io = io, .service = service, .protocol = &lines};
    service->stats.connections += 1;
    service->stats.accepted += 1;
}

static void leave_hub(conn *c) {
    if (c->client) hub_disconnect(c->client);
    c->client = NULL;
}

void conn_settle(conn *c) {
    // What a client sent before it went is still read, since it may end with a `leave`.
    if (c->peer_gone && !(c->client && conn_wants_input(c))) conn_abort(c, END_CLIENT);
    if (c->stage == STAGE_OPEN && conn_is_http(c)) {
        if (!c->link.congested) c->protocol->resume(c);
        // One request at a time, so that a long pipeline waits its turn among the other clients.
        if (!c->protocol->is_busy(c)) dispatch_inbox(c);
    }
    if (c->stage == STAGE_OPEN && c->drained && c->client) hub_drained(c->client);
    c->drained = false;
    if (c->stage == STAGE_OPEN) return;

    leave_hub(c);
    buffer_release(&c->inbox);
    if (c->stage == STAGE_CLOSING && !c->link.congested) c->stage = STAGE_LINGERING;
    if (c->stage == STAGE_LINGERING && c->input_ended) c->stage = STAGE_DONE;
}

size_t conn_memory(const conn *c) {
    const size_t request = c->state && conn_is_http(c) ? c->protocol->memory(c) : 0;
    return c->backlog.memory + c->inbox.capacity + request;
}

void conn_release(conn *c) {
    c->stage = STAGE_DONE;
    leave_hub(c);
    if (c->state) c->protocol->release(c);
    backlog_release(&c->backlog);
    buffer_release(&c->inbox);

    c->service->stats.connections -= 1;
    c->service->stats.ended[c->reason] += 1;
    log_event(c->reason <= END_IDLE ? LOG_DEBUG : LOG_INFO, "disconnect", LOG_TEXT("peer", c->peer),
              LOG_TEXT("reason", end_reason_names[c->reason]));
}
