// The server's side of WebSocket (RFC 6455): the handshake, messages and pings.
#include "server/http/local.h"

#include "protocol/digest.h"
#include "protocol/frames.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/// Well inside the 60 s after which nginx and most other proxies drop a quiet connection.
static const double PING_PERIOD_MAX_S = 20;

/// What must come next in UTF-8 text: `left` more bytes, the first of them from `low` to `high`.
typedef struct utf8_state {
    uint8_t left, low, high;
} utf8_state;

/// Nearly every read ends where a message ends, so a connection keeps one only in mid-message.
typedef struct incoming {
    frame_reader frames;
    utf8_state text;
} incoming;

// ---- Frames out ---------------------------------------------------------------------------------

/// A frame is written in one piece, so a control frame can never land in the middle of a state.
static void send_frame(conn *c, uint8_t opcode, byte_run payload) {
    uint8_t header[FRAME_HEADER_MAX];
    const size_t size = frame_write_header(header, opcode, payload.size, NULL);
    conn_write(c, (byte_run){(const char *)header, size}, payload);
}

static void send_text(conn *c, byte_run text) {
    send_frame(c, OP_TEXT, text);
}

static void send_close(conn *c, end_reason reason) {
    static const uint16_t statuses[END_COUNT] = {
#define X(reason, name, status) status,
        END_MAP(X)
#undef X
    };
    const uint16_t status = htons(statuses[reason]);
    send_frame(c, OP_CLOSE, (byte_run){(const char *)&status, sizeof status});
}

// ---- Frames in ----------------------------------------------------------------------------------

/// Whether the text so far is UTF-8, or can still become so if it has not ended. The ranges are
/// those of RFC 3629, which leave out overlong forms, surrogates and all past U+10FFFF.
static bool continues_utf8(utf8_state *state, byte_run piece, bool ends) {
    size_t i = 0;
    // Nearly all text is ASCII, which can be passed over a word at a time.
    for (uint64_t word; state->left == 0 && i + sizeof word <= piece.size; i += sizeof word) {
        memcpy(&word, piece.bytes + i, sizeof word);
        if (word & 0x8080808080808080u) break;
    }
    for (; i < piece.size; i++) {
        const uint8_t byte = (uint8_t)piece.bytes[i];
        if (state->left > 0) {
            if (byte < state->low || byte > state->high) return false;
            *state = (utf8_state){state->left - 1, 0x80, 0xbf};
        } else if (byte >= 0x80) {
            if (byte < 0xc2 || byte > 0xf4) return false;
            state->left = 1 + (byte >= 0xe0) + (byte >= 0xf0);
            state->low = byte == 0xe0 ? 0xa0 : byte == 0xf0 ? 0x90 : 0x80;
            state->high = byte == 0xed ? 0x9f : byte == 0xf4 ? 0x8f : 0xbf;
        }
    }
    return !ends || state->left == 0;
}

/// A close frame is empty, or has a status that IANA lists or leaves to others, and a reason.
static end_reason judge_close(byte_run payload) {
    if (payload.size == 0) return END_CLIENT;
    const int status = (uint8_t)payload.bytes[0] << 8 | (uint8_t)payload.bytes[1];
    const bool may_be_sent = (status >= 1000 && status <= 1003) ||
                             (status >= 1007 && status <= 1014) ||
                             (status >= 3000 && status <= 4999);
    if (!may_be_sent) return END_BAD_FRAMING;
    const byte_run reason = {payload.bytes + 2, payload.size - 2};
    return continues_utf8(&(utf8_state){0}, reason, true) ? END_CLIENT : END_BAD_UTF8;
}

static void take_piece(conn *c, utf8_state *text, const frame_event *piece) {
    if (piece->opcode == OP_TEXT) {
        if (!continues_utf8(text, piece->payload, piece->is_last)) conn_close(c, END_BAD_UTF8);
        if (c->stage == STAGE_OPEN) conn_deliver(c, piece->payload, piece->is_last);
    } else if (piece->opcode == OP_BINARY && piece->is_last) {
        hub_refuse(c->service->hub, &c->link, ERROR_BAD_MESSAGE,
                   "expected a text message, not a binary one");
    } else if (piece->opcode == OP_PING) {
        send_frame(c, OP_PONG, piece->payload);
    } else if (piece->opcode == OP_CLOSE) {
        conn_close(c, judge_close(piece->payload));
    }
}

static void release(conn *c) {
    free(c->state);
    c->state = NULL;
}

static void receive(conn *c, byte_run input) {
    c->waited_ms = 0;
    incoming fresh = {0}, *reader = c->state ? c->state : &fresh;
    char scratch[FRAME_PIECE_MAX];
    while (c->stage == STAGE_OPEN) {
        const frame_event event = frame_read(&reader->frames, &input, scratch);
        if (event.kind == FRAME_NONE) break;
        if (event.kind == FRAME_MALFORMED) conn_close(c, END_BAD_FRAMING);
        if (event.kind == FRAME_BEGINS) conn_admits_size(c, c->inbox.length + reader->frames.size);
        if (event.kind == FRAME_PIECE) take_piece(c, &reader->text, &event);
    }
    if (reader->frames.header_done == 0 && reader->frames.message_opcode == 0) {
        release(c);
    } else if (!c->state) {
        c->state = malloc(sizeof fresh);
        if (c->state) memcpy(c->state, &fresh, sizeof fresh);
        if (!c->state) conn_abort(c, END_MEMORY);
    }
}

// ---- Signs of life ------------------------------------------------------------------------------

static uint32_t ping_period_ms(const net_service *service) {
    return 1000 * fmin(service->limits.peer_s / 3, PING_PERIOD_MAX_S);
}

static void age(conn *c, uint32_t elapsed_ms) {
    // A peer cannot be heard while we are not reading.
    if (c->paused) c->waited_ms = 0;
    if (conn_waited(c, c->service->limits.peer_s)) {
        conn_abort(c, END_DEAD_PEER);
        return;
    }
    c->unpinged_ms += elapsed_ms;
    if (c->unpinged_ms < ping_period_ms(c->service) || c->link.congested) return;
    c->unpinged_ms = 0;
    send_frame(c, OP_PING, NO_BYTES);
}

// ---- The handshake ------------------------------------------------------------------------------

static const conn_protocol websocket_protocol = {
    .receive = receive, .age = age, .release = release, .send = send_text, .close = send_close};

static bool is_key(const char *key) {
    static const char base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    return key && strspn(key, base64) == 22 && strcmp(key + 22, "==") == 0;
}

void websocket_upgrade(http_request *request) {
    const char *key = http_sole_header(request, "Sec-WebSocket-Key");
    const char *version = http_sole_header(request, "Sec-WebSocket-Version");
    const llhttp_t *parser = &request->parser;
    http_add_header(request, "Upgrade", "websocket");
    http_add_header(request, "Connection", "Upgrade");
    if (!parser->upgrade || !http_lists(request, "Upgrade", "websocket")) {
        http_fail(request, 426, "this is a WebSocket; a proxy must pass Upgrade and Connection on");
    } else if (parser->method != HTTP_GET || !http_is_1_1(request)) {
        http_fail(request, 400, "a WebSocket opens with GET and HTTP/1.1, through a proxy too");
    } else if (!version || strcmp(version, "13") != 0) {
        http_add_header(request, "Sec-WebSocket-Version", "13");
        http_fail(request, 426, "only version 13 of WebSocket is spoken here");
    } else if (!is_key(key)) {
        http_fail(request, 400, "Sec-WebSocket-Key must be 16 bytes in base64, given once");
    } else {
        char accept[WEBSOCKET_ACCEPT_SIZE];
        digest_websocket_key(key, accept);
        http_add_header(request, "Sec-WebSocket-Accept", accept);
        conn *c = http_switch_protocols(request);
        // Clients that connect together should not all be pinged together.
        const uint64_t phase = c->service->stats.accepted % 32;
        c->unpinged_ms = ping_period_ms(c->service) * phase / 64;
        conn_become_client(c, &websocket_protocol);
    }
}
