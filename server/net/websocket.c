// wslay decodes the frames that come in. Those that go out are written here, each in one piece, so
// a control frame can never land in the middle of a state.
#include "server/net/websocket.h"

#include "server/http/exchange.h"

#include <math.h>
#include <nettle/base64.h>
#include <nettle/sha1.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wslay/wslay.h>

enum { CONTROL_MAX_BYTES = 125, MASK_BYTES = 4, KEY_LENGTH = 24 };

/// Well inside the 60 s after which nginx and most other proxies drop a quiet connection.
static const double PING_PERIOD_MAX_S = 20;

/// A decoder, which has a 4 kB buffer inside. Nearly every read ends where a message ends, so one
/// reader serves all connections, and a connection keeps one only while it is in mid-message.
typedef struct frame_reader {
    wslay_frame_context_ptr decoder;
    byte_run input;       ///< What the decoder has yet to take.
    uint64_t undecoded;   ///< Bytes that it has taken since the end of the last whole frame.
    uint64_t frame_done;  ///< How much of this frame's payload has been handled.
    uint8_t message_kind; ///< The opcode of the unfinished message, or 0.
    char control[CONTROL_MAX_BYTES];
} frame_reader;

typedef struct wslay_frame_iocb frame_part;

// ---- Frames out ---------------------------------------------------------------------------------

static size_t header_size(uint64_t payload_size) {
    if (payload_size < 126) return 2;
    return payload_size <= UINT16_MAX ? 4 : 10;
}

static void send_frame(conn *c, uint8_t opcode, byte_run payload) {
    const size_t size = header_size(payload.size);
    uint8_t header[10] = {0x80 | opcode, size == 2 ? payload.size : size == 4 ? 126 : 127};
    for (size_t i = 2; i < size; i++) header[i] = (uint64_t)payload.size >> 8 * (size - 1 - i);
    conn_write(c, (byte_run){(const char *)header, size}, payload);
}

void websocket_send_text(conn *c, byte_run text) {
    send_frame(c, WSLAY_TEXT_FRAME, text);
}

void websocket_send_close(conn *c, end_reason reason) {
    static const uint16_t statuses[END_COUNT] = {
#define X(reason, name, status) status,
        END_MAP(X)
#undef X
    };
    const uint16_t status = htons(statuses[reason]);
    send_frame(c, WSLAY_CONNECTION_CLOSE, (byte_run){(const char *)&status, sizeof status});
}

// ---- Frames in ----------------------------------------------------------------------------------

static ssize_t feed_decoder(uint8_t *out, size_t room, int flags, void *context) {
    (void)flags;
    frame_reader *reader = context;
    const size_t size = room < reader->input.size ? room : reader->input.size;
    memcpy(out, reader->input.bytes, size);
    reader->input = (byte_run){reader->input.bytes + size, reader->input.size - size};
    reader->undecoded += size;
    return (ssize_t)size;
}

static frame_reader *borrow_reader(net_service *service) {
    frame_reader *reader = service->spare_reader;
    service->spare_reader = NULL;
    if (reader) return reader;

    const struct wslay_frame_callbacks callbacks = {.recv_callback = feed_decoder};
    reader = calloc(1, sizeof *reader);
    if (reader && wslay_frame_context_init(&reader->decoder, &callbacks, reader) == 0)
        return reader;
    free(reader);
    return NULL;
}

static void return_reader(conn *c) {
    frame_reader_destroy(c->service->spare_reader);
    c->service->spare_reader = c->reader;
    c->reader = NULL;
}

void frame_reader_destroy(frame_reader *reader) {
    if (reader) wslay_frame_context_free(reader->decoder);
    free(reader);
}

/// Whether a frame may come next. wslay has checked only its length.
static bool is_in_order(const frame_reader *reader, const frame_part *frame) {
    if (!frame->mask || frame->rsv != 0) return false;
    switch (frame->opcode) {
    case WSLAY_TEXT_FRAME:
    case WSLAY_BINARY_FRAME:
        return reader->message_kind == 0;
    case WSLAY_CONTINUATION_FRAME:
        return reader->message_kind != 0;
    case WSLAY_CONNECTION_CLOSE:
        return frame->payload_length != 1;
    default:
        return frame->opcode == WSLAY_PING || frame->opcode == WSLAY_PONG;
    }
}

static bool begin_frame(conn *c, const frame_part *frame) {
    if (!is_in_order(c->reader, frame)) {
        conn_close(c, END_BAD_FRAMING);
        return false;
    }
    if (wslay_is_ctrl_frame(frame->opcode)) return true;
    if (frame->opcode != WSLAY_CONTINUATION_FRAME) c->reader->message_kind = frame->opcode;
    return conn_admits_size(c, c->inbox.length + frame->payload_length);
}

static void take_control(conn *c, const frame_part *part, bool frame_ends) {
    frame_reader *reader = c->reader;
    memcpy(reader->control + reader->frame_done, part->data, part->data_length);
    if (!frame_ends) return;
    if (part->opcode == WSLAY_PING) {
        send_frame(c, WSLAY_PONG, (byte_run){reader->control, part->payload_length});
    } else if (part->opcode == WSLAY_CONNECTION_CLOSE) {
        conn_close(c, END_CLIENT);
    }
}

static void take_data(conn *c, const frame_part *part, bool message_ends) {
    if (c->reader->message_kind == WSLAY_TEXT_FRAME) {
        conn_deliver(c, (byte_run){(const char *)part->data, part->data_length}, message_ends);
    } else if (message_ends) {
        hub_refuse(c->service->hub, &c->link, ERROR_BAD_MESSAGE,
                   "expected a text message, not a binary one");
    }
    if (message_ends) c->reader->message_kind = 0;
}

static void take_part(conn *c, const frame_part *part) {
    frame_reader *reader = c->reader;
    if (reader->frame_done == 0 && !begin_frame(c, part)) return;
    const bool frame_ends = reader->frame_done + part->data_length == part->payload_length;
    if (wslay_is_ctrl_frame(part->opcode)) {
        take_control(c, part, frame_ends);
    } else {
        take_data(c, part, frame_ends && part->fin);
    }
    reader->frame_done += part->data_length;
    if (!frame_ends) return;
    reader->frame_done = 0;
    reader->undecoded -= header_size(part->payload_length) + MASK_BYTES + part->payload_length;
}

void websocket_receive(conn *c, byte_run input) {
    c->waited_ms = 0;
    if (!c->reader) c->reader = borrow_reader(c->service);
    frame_reader *reader = c->reader;
    if (!reader) {
        conn_abort(c, END_MEMORY);
        return;
    }
    reader->input = input;
    while (c->stage == STAGE_OPEN && (reader->input.size > 0 || reader->undecoded > 0)) {
        frame_part part;
        const ssize_t result = wslay_frame_recv(reader->decoder, &part);
        if (result == WSLAY_ERR_WANT_READ) return;
        if (result < 0) {
            conn_close(c, END_BAD_FRAMING);
        } else {
            take_part(c, &part);
        }
    }
    if (c->stage == STAGE_OPEN && reader->message_kind == 0) return_reader(c);
}

// ---- Signs of life ------------------------------------------------------------------------------

static uint32_t ping_period_ms(const net_service *service) {
    return 1000 * fmin(service->limits.peer_s / 3, PING_PERIOD_MAX_S);
}

void websocket_age(conn *c, uint32_t elapsed_ms) {
    // A peer cannot be heard while we are not reading.
    if (c->paused) c->waited_ms = 0;
    if (conn_waited(c, c->service->limits.peer_s)) {
        conn_abort(c, END_DEAD_PEER);
        return;
    }
    c->unpinged_ms += elapsed_ms;
    if (c->unpinged_ms < ping_period_ms(c->service) || c->link.congested) return;
    c->unpinged_ms = 0;
    send_frame(c, WSLAY_PING, NO_BYTES);
}

// ---- The handshake ------------------------------------------------------------------------------

static void add_accept_header(http_request *request, const char *key) {
    static const char salt[] = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
    struct sha1_ctx sha1;
    uint8_t digest[SHA1_DIGEST_SIZE];
    sha1_init(&sha1);
    sha1_update(&sha1, strlen(key), (const uint8_t *)key);
    sha1_update(&sha1, strlen(salt), (const uint8_t *)salt);
    sha1_digest(&sha1, sizeof digest, digest);

    char accept[BASE64_ENCODE_RAW_LENGTH(SHA1_DIGEST_SIZE) + 1] = {0};
    base64_encode_raw(accept, sizeof digest, digest);
    http_add_header(request, "Sec-WebSocket-Accept", accept);
}

static bool has_header(const http_request *request, const char *name, const char *value) {
    const char *found = http_header(request, name);
    return found && strcasecmp(found, value) == 0;
}

void websocket_upgrade(http_request *request) {
    const char *key = http_header(request, "Sec-WebSocket-Key");
    http_add_header(request, "Upgrade", "websocket");
    if (!http_wants_upgrade(request) || !has_header(request, "Upgrade", "websocket")) {
        http_fail(request, 426, "this is a WebSocket; a proxy must pass Upgrade and Connection on");
    } else if (!has_header(request, "Sec-WebSocket-Version", "13")) {
        http_add_header(request, "Sec-WebSocket-Version", "13");
        http_fail(request, 426, "only version 13 of WebSocket is spoken here");
    } else if (!key || strlen(key) != KEY_LENGTH) {
        http_fail(request, 400, "Sec-WebSocket-Key must be 16 bytes in base64");
    } else {
        add_accept_header(request, key);
        conn *c = http_switch_protocols(request);
        // Clients that connect together should not all be pinged together.
        const uint64_t phase = c->service->stats.accepted % 32;
        c->unpinged_ms = ping_period_ms(c->service) * phase / 64;
        conn_become_client(c, KIND_WEBSOCKET);
    }
}
