#include "clients/framer.h"

#include "protocol/digest.h"
#include "protocol/frames.h"

#include <nettle/base64.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

enum { KEY_BYTES = 16, MASK_POOL_SIZE = 256, STATUS_NONE = 1005 };

struct framer {
    frame_reader reader;
    buffer *out;
    byte_run unread; ///< Of the bytes that were fed.
    size_t message_max;
    buffer message; ///< What has come of it, if it is arriving in pieces.
    bool close_sent;
    char end_reason[64];

    size_t masks_left;
    uint8_t masks[MASK_POOL_SIZE]; ///< Random bytes, fetched in bulk to spare system calls.
    char key[BASE64_ENCODE_RAW_LENGTH(KEY_BYTES) + 1];
};

/// Returns NULL if the system has none.
static const uint8_t *draw_random(framer *frames, size_t size) {
    if (frames->masks_left < size) {
        if (uv_random(NULL, NULL, frames->masks, sizeof frames->masks, 0, NULL) < 0) return NULL;
        frames->masks_left = sizeof frames->masks;
    }
    frames->masks_left -= size;
    return frames->masks + frames->masks_left;
}

framer *framer_create(buffer *out, size_t message_max) {
    framer *frames = malloc(sizeof *frames);
    if (!frames) return NULL;
    *frames = (framer){.out = out, .unread = NO_BYTES, .message_max = message_max};
    const uint8_t *nonce = draw_random(frames, KEY_BYTES);
    if (!nonce) {
        free(frames);
        return NULL;
    }
    base64_encode_raw(frames->key, KEY_BYTES, nonce);
    return frames;
}

void framer_destroy(framer *frames) {
    if (!frames) return;
    buffer_release(&frames->message);
    free(frames);
}

// ---- The handshake ------------------------------------------------------------------------------

void framer_write_request(const framer *frames, const address *server, buffer *request) {
    const bool ipv6 = strchr(server->host, ':') != NULL;
    buffer_printf(request,
                  "GET %s HTTP/1.1\r\nHost: %s%s%s:%d\r\nUpgrade: websocket\r\n"
                  "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                  "Sec-WebSocket-Key: %s\r\n\r\n",
                  server->path, ipv6 ? "[" : "", server->host, ipv6 ? "]" : "", server->port,
                  frames->key);
}

bool framer_is_accepted(const framer *frames, const char *head) {
    char accept[WEBSOCKET_ACCEPT_SIZE];
    digest_websocket_key(frames->key, accept);
    return strncmp(head, "HTTP/1.1 101", 12) == 0 && strstr(head, accept);
}

// ---- Sending ------------------------------------------------------------------------------------

static void send_frame(framer *frames, uint8_t opcode, const char *payload, size_t size) {
    if (frames->close_sent) return;
    frames->close_sent = opcode == OP_CLOSE;
    const uint8_t *mask = draw_random(frames, FRAME_MASK_BYTES);
    uint8_t *frame = (uint8_t *)buffer_reserve(frames->out, FRAME_HEADER_MAX + size);
    frames->out->failed |= !mask;
    if (frames->out->failed) return;
    const size_t start = frame_write_header(frame, opcode, size, mask);
    frame_mask((char *)frame + start, (byte_run){payload, size}, mask, 0);
    buffer_commit(frames->out, start + size);
}

void framer_send_text(framer *frames, const char *text, size_t size) {
    send_frame(frames, OP_TEXT, text, size);
}

void framer_send_close(framer *frames) {
    send_frame(frames, OP_CLOSE, "\x03\xe8", 2); // 1000, a normal closure.
}

// ---- Receiving ----------------------------------------------------------------------------------

static void end(framer *frames, const char *reason) {
    snprintf(frames->end_reason, sizeof frames->end_reason, "%s", reason);
}

const char *framer_end_reason(const framer *frames) {
    return frames->end_reason[0] ? frames->end_reason : NULL;
}

void framer_feed(framer *frames, const char *bytes, size_t size) {
    frames->unread = (byte_run){bytes, size};
}

static void answer_close(framer *frames, byte_run payload) {
    const uint8_t *bytes = (const uint8_t *)payload.bytes;
    snprintf(frames->end_reason, sizeof frames->end_reason,
             "the server closed the WebSocket with code %d",
             payload.size > 0 ? bytes[0] << 8 | bytes[1] : STATUS_NONE);
    framer_send_close(frames);
}

/// Returns true if the piece completes a text message, which is then its payload.
static bool take_text(framer *frames, frame_event *piece) {
    buffer *whole = &frames->message;
    if (piece->is_last && whole->length == 0) return true;
    buffer_append(whole, piece->payload.bytes, piece->payload.size);
    if (whole->failed || whole->length > frames->message_max) {
        end(frames, "the server's message is too large");
        return false;
    }
    piece->payload = (byte_run){whole->data, whole->length};
    if (piece->is_last) whole->length = 0; // The bytes stay until the next piece.
    return piece->is_last;
}

bool framer_next(framer *frames, const char **text, size_t *size) {
    while (!frames->end_reason[0]) {
        frame_event event = frame_read(&frames->reader, &frames->unread, NULL);
        const byte_run *payload = &event.payload;
        if (event.kind == FRAME_NONE) return false;
        if (event.kind == FRAME_MALFORMED)
            end(frames, "the server sent a malformed WebSocket frame");
        if (event.opcode == OP_PING) send_frame(frames, OP_PONG, payload->bytes, payload->size);
        if (event.opcode == OP_CLOSE) answer_close(frames, *payload);
        if (event.opcode == OP_TEXT && take_text(frames, &event)) {
            *text = payload->bytes;
            *size = payload->size;
            return true;
        }
    }
    return false;
}
