// WebSocket (RFC 6455): the handshake, frames and pings. Frames are read here, not with wslay,
// which shows a header only once some of its payload has come: too late to refuse it by its size.
#include "server/http/local.h"

#include "protocol/digest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OP_CONTINUE = 0, OP_TEXT = 1, OP_BINARY = 2, OP_CLOSE = 8, OP_PING = 9, OP_PONG = 10 };
enum { FINAL = 0x80, RESERVED = 0x70, OPCODE = 0x0f, CONTROL = 0x08 }; // Of a header's first byte.
enum { MASKED = 0x80, LENGTH = 0x7f, LENGTH_16 = 126, LENGTH_64 = 127 }; // Of its second.
enum { HEADER_MAX_BYTES = 10, MASK_BYTES = 4, CONTROL_MAX_BYTES = 125, PIECE_BYTES = 4096 };

/// Well inside the 60 s after which nginx and most other proxies drop a quiet connection.
static const double PING_PERIOD_MAX_S = 20;

/// What must come next in UTF-8 text: `left` more bytes, the first of them from `low` to `high`.
typedef struct utf8_state {
    uint8_t left, low, high;
} utf8_state;

/// Nearly every read ends where a message ends, so a connection keeps one only in mid-message.
typedef struct frame_reader {
    uint8_t header[HEADER_MAX_BYTES + MASK_BYTES];
    uint8_t header_done;
    uint8_t message_opcode; ///< Of the unfinished message, or 0.
    uint64_t size, done;    ///< Of this frame's payload.
    utf8_state text;
    char control[CONTROL_MAX_BYTES];
} frame_reader;

// ---- Frames out ---------------------------------------------------------------------------------

static size_t header_size(uint64_t payload_size) {
    if (payload_size < LENGTH_16) return 2;
    return payload_size <= UINT16_MAX ? 4 : HEADER_MAX_BYTES;
}

/// A frame is written in one piece, so a control frame can never land in the middle of a state.
static void send_frame(conn *c, uint8_t opcode, byte_run payload) {
    const size_t size = header_size(payload.size);
    uint8_t header[HEADER_MAX_BYTES] = {FINAL | opcode, payload.size};
    if (size > 2) header[1] = size == 4 ? LENGTH_16 : LENGTH_64;
    for (size_t i = 2; i < size; i++) header[i] = (uint64_t)payload.size >> 8 * (size - 1 - i);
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

/// Whether a frame that starts with these two bytes may come next.
static bool is_in_order(const frame_reader *reader) {
    const uint8_t first = reader->header[0], opcode = first & OPCODE;
    const uint8_t length = reader->header[1] & LENGTH;
    if ((first & RESERVED) || !(reader->header[1] & MASKED)) return false;
    if (opcode == OP_TEXT || opcode == OP_BINARY) return reader->message_opcode == 0;
    if (opcode == OP_CONTINUE) return reader->message_opcode != 0;
    if (!(first & FINAL) || length > CONTROL_MAX_BYTES) return false;
    return opcode == OP_PING || opcode == OP_PONG || (opcode == OP_CLOSE && length != 1);
}

/// Where the mask starts. Until the second byte has come, this is a lower bound.
static size_t mask_offset(const frame_reader *reader) {
    const uint8_t length = reader->header[1] & LENGTH;
    return length < LENGTH_16 ? 2 : length == LENGTH_16 ? 4 : HEADER_MAX_BYTES;
}

/// Judges each part of the header as soon as it is whole.
static void take_header_byte(conn *c, frame_reader *reader, uint8_t byte) {
    reader->header[reader->header_done++] = byte;
    if (reader->header_done == 2 && !is_in_order(reader)) conn_close(c, END_BAD_FRAMING);
    const size_t end = mask_offset(reader);
    if (reader->header_done != end || c->stage != STAGE_OPEN) return;

    reader->size = end == 2 ? reader->header[1] & LENGTH : 0;
    for (size_t i = 2; i < end; i++) reader->size = reader->size << 8 | reader->header[i];
    if (header_size(reader->size) != end || reader->size > INT64_MAX) {
        conn_close(c, END_BAD_FRAMING);
    } else if (!(reader->header[0] & CONTROL)) {
        if (!reader->message_opcode) reader->message_opcode = reader->header[0] & OPCODE;
        conn_admits_size(c, c->inbox.length + reader->size);
    }
}

/// Whether the text so far is UTF-8, or can still become so if it has not ended. The ranges are
/// those of RFC 3629, which leave out overlong forms, surrogates and all past U+10FFFF.
static bool continues_utf8(utf8_state *state, byte_run piece, bool ends) {
    for (size_t i = 0; i < piece.size; i++) {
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

static void take_control(conn *c, uint8_t opcode, byte_run payload) {
    if (opcode == OP_PING) send_frame(c, OP_PONG, payload);
    if (opcode == OP_CLOSE) conn_close(c, judge_close(payload));
}

static void take_data(conn *c, frame_reader *reader, byte_run piece, bool message_ends) {
    if (reader->message_opcode == OP_TEXT) {
        if (!continues_utf8(&reader->text, piece, message_ends)) conn_close(c, END_BAD_UTF8);
        if (c->stage == STAGE_OPEN) conn_deliver(c, piece, message_ends);
    } else if (message_ends) {
        hub_refuse(c->service->hub, &c->link, ERROR_BAD_MESSAGE,
                   "expected a text message, not a binary one");
    }
    if (message_ends) reader->message_opcode = 0;
}

/// Unmasks and handles the next piece of a payload. Returns its size.
static size_t take_payload(conn *c, frame_reader *reader, byte_run input) {
    const uint8_t first = reader->header[0], *mask = reader->header + mask_offset(reader);
    const uint64_t done = reader->done;
    size_t size = input.size < PIECE_BYTES ? input.size : PIECE_BYTES;
    if (size > reader->size - done) size = (size_t)(reader->size - done);

    char piece[PIECE_BYTES], *plain = first & CONTROL ? reader->control + done : piece;
    for (size_t i = 0; i < size; i++) plain[i] = (char)(input.bytes[i] ^ mask[(done + i) % 4]);
    reader->done += size;
    const bool frame_ends = reader->done == reader->size;
    if (!(first & CONTROL)) {
        take_data(c, reader, (byte_run){plain, size}, frame_ends && (first & FINAL));
    } else if (frame_ends) {
        take_control(c, first & OPCODE, (byte_run){reader->control, (size_t)reader->size});
    }
    if (frame_ends) reader->done = reader->header_done = 0;
    return size;
}

static void release(conn *c) {
    free(c->state);
    c->state = NULL;
}

static void receive(conn *c, byte_run input) {
    c->waited_ms = 0;
    frame_reader fresh = {0}, *reader = c->state ? c->state : &fresh;
    for (size_t at = 0; at < input.size && c->stage == STAGE_OPEN;) {
        if (reader->header_done < mask_offset(reader) + MASK_BYTES) {
            take_header_byte(c, reader, (uint8_t)input.bytes[at++]);
            if (reader->header_done < mask_offset(reader) + MASK_BYTES) continue;
        }
        at += take_payload(c, reader, (byte_run){input.bytes + at, input.size - at});
    }
    if (reader->header_done == 0 && reader->message_opcode == 0) {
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
