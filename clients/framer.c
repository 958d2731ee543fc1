// This uses wslay's frame layer. Its event layer allocates and copies for every message, which
// made up a quarter of the time of a load test.
#include "clients/framer.h"

#include "protocol/digest.h"

#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>
#include <wslay/wslay.h>

enum { KEY_BYTES = 16, MASK_POOL_SIZE = 256 };

struct framer {
    wslay_frame_context_ptr wslay;
    buffer *out;
    const char *unread, *unread_end; ///< What wslay has yet to take of the bytes that were fed.
    uint64_t frame_received;         ///< Of the payload of the frame that is arriving.
    size_t message_max;
    buffer message, control; ///< What has come of each, if it is arriving in pieces.
    bool is_text, close_sent;
    char end_reason[64];

    size_t masks_left;
    uint8_t masks[MASK_POOL_SIZE]; ///< Random bytes, fetched in bulk to spare system calls.
    char key[BASE64_ENCODE_RAW_LENGTH(KEY_BYTES) + 1];
};

static ssize_t give_bytes(uint8_t *bytes, size_t size, int flags, void *context) {
    (void)flags;
    framer *frames = context;
    const size_t left = (size_t)(frames->unread_end - frames->unread);
    if (left == 0) return -1;
    if (size > left) size = left;
    memcpy(bytes, frames->unread, size);
    frames->unread += size;
    return (ssize_t)size;
}

static ssize_t take_bytes(const uint8_t *bytes, size_t size, int flags, void *context) {
    (void)flags;
    buffer_append(((framer *)context)->out, bytes, size);
    return (ssize_t)size;
}

static int give_mask(uint8_t *mask, size_t size, void *context) {
    framer *frames = context;
    if (frames->masks_left < size) {
        if (uv_random(NULL, NULL, frames->masks, sizeof frames->masks, 0, NULL) < 0) return -1;
        frames->masks_left = sizeof frames->masks;
    }
    frames->masks_left -= size;
    memcpy(mask, frames->masks + frames->masks_left, size);
    return 0;
}

framer *framer_create(buffer *out, size_t message_max) {
    static const struct wslay_frame_callbacks callbacks = {take_bytes, give_bytes, give_mask};
    framer *frames = malloc(sizeof *frames);
    if (!frames) return NULL;
    *frames = (framer){.out = out, .message_max = message_max};
    uint8_t nonce[KEY_BYTES];
    if (give_mask(nonce, sizeof nonce, frames) < 0 ||
        wslay_frame_context_init(&frames->wslay, &callbacks, frames) != 0) {
        free(frames);
        return NULL;
    }
    base64_encode_raw(frames->key, sizeof nonce, nonce);
    return frames;
}

void framer_destroy(framer *frames) {
    if (!frames) return;
    wslay_frame_context_free(frames->wslay);
    buffer_release(&frames->message);
    buffer_release(&frames->control);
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
    frames->close_sent = opcode == WSLAY_CONNECTION_CLOSE;
    struct wslay_frame_iocb frame = {
        .fin = 1,
        .opcode = opcode,
        .payload_length = size,
        .mask = 1,
        .data = (const uint8_t *)payload,
        .data_length = size,
    };
    frames->out->failed |= wslay_frame_send(frames->wslay, &frame) < 0;
}

void framer_send_text(framer *frames, const char *text, size_t size) {
    send_frame(frames, WSLAY_TEXT_FRAME, text, size);
}

void framer_send_close(framer *frames) {
    send_frame(frames, WSLAY_CONNECTION_CLOSE, "\x03\xe8", 2); // 1000, a normal closure.
}

// ---- Receiving ----------------------------------------------------------------------------------

static void end(framer *frames, const char *reason) {
    snprintf(frames->end_reason, sizeof frames->end_reason, "%s", reason);
}

const char *framer_end_reason(const framer *frames) {
    return frames->end_reason[0] ? frames->end_reason : NULL;
}

void framer_feed(framer *frames, const char *bytes, size_t size) {
    frames->unread = bytes;
    frames->unread_end = bytes + size;
}

static void obey(framer *frames, uint8_t opcode) {
    const buffer *payload = &frames->control;
    if (opcode == WSLAY_PING) send_frame(frames, WSLAY_PONG, payload->data, payload->length);
    if (opcode == WSLAY_CONNECTION_CLOSE) {
        const uint8_t *bytes = (const uint8_t *)payload->data;
        const int code =
            payload->length >= 2 ? bytes[0] << 8 | bytes[1] : WSLAY_CODE_NO_STATUS_RCVD;
        snprintf(frames->end_reason, sizeof frames->end_reason,
                 "the server closed the WebSocket with code %d", code);
        framer_send_close(frames);
    }
    buffer_clear(&frames->control);
}

/// Takes a piece of a frame. Returns true if that completes a text message.
static bool take_piece(framer *frames, const struct wslay_frame_iocb *piece, const char **text,
                       size_t *size) {
    frames->frame_received += piece->data_length;
    const bool ends_frame = frames->frame_received == piece->payload_length;
    if (ends_frame) frames->frame_received = 0;

    const bool is_control = wslay_is_ctrl_frame(piece->opcode);
    if (!is_control && piece->opcode != WSLAY_CONTINUATION_FRAME) {
        frames->is_text = piece->opcode == WSLAY_TEXT_FRAME;
    }
    const bool ends_message = !is_control && ends_frame && piece->fin;
    buffer *whole = is_control ? &frames->control : &frames->message;
    *text = (const char *)piece->data;
    *size = piece->data_length;
    if (ends_message && whole->length == 0) return frames->is_text;

    buffer_append(whole, piece->data, piece->data_length);
    if (whole->failed || whole->length > frames->message_max) {
        end(frames, "the server's message is too large");
        return false;
    }
    if (is_control && ends_frame) obey(frames, piece->opcode);
    if (!ends_message) return false;
    *text = whole->data;
    *size = whole->length;
    whole->length = 0; // The bytes stay until the next piece.
    return frames->is_text;
}

bool framer_next(framer *frames, const char **text, size_t *size) {
    while (!frames->end_reason[0]) {
        struct wslay_frame_iocb piece = {0};
        const ssize_t result = wslay_frame_recv(frames->wslay, &piece);
        // It also wants more after a short read, when the rest of a header may be here already.
        if (result == WSLAY_ERR_WANT_READ && frames->unread == frames->unread_end) return false;
        if (result == WSLAY_ERR_WANT_READ) continue;
        if (result < 0) end(frames, "the server sent a malformed WebSocket frame");
        if (result >= 0 && take_piece(frames, &piece, text, size)) return true;
    }
    return false;
}
