#include "clients/channel.h"

#include <nettle/base64.h>
#include <nettle/sha1.h>
#include <stdlib.h>
#include <string.h>
#include <wslay/wslay.h>

#include "protocol/buffer.h"

enum {
    READ_SIZE = 1 << 16,
    HEAD_MAX = 1 << 14,    // Of the server's answer to the upgrade.
    MESSAGE_MAX = 1 << 26, // Far above the largest scene that a server admits by default.
    UNSENT_MAX = 1 << 26,
    KEY_BYTES = 16,
    MASK_POOL_SIZE = 256,
};

typedef enum channel_state {
    CHANNEL_CONNECTING,
    CHANNEL_UPGRADING, ///< A WebSocket that waits for the server's 101.
    CHANNEL_OPEN,
    CHANNEL_CLOSING, ///< libuv still holds the socket.
} channel_state;

struct channel {
    uv_tcp_t socket;
    uv_connect_t connecting;
    uv_shutdown_t shutting_down;
    channel_state state;
    const channel_events *events; ///< NULL once the owner has let go.
    void *owner;
    char reason[160];
    buffer in;  ///< Part of a line, or of the answer to the upgrade.
    buffer out; ///< Framed messages, until the channel is open.

    wslay_event_context_ptr frames; ///< NULL over plain TCP, as the rest is unused.
    buffer request;
    char accept[BASE64_ENCODE_RAW_LENGTH(SHA1_DIGEST_SIZE) + 1];
    const char *unread, *unread_end; ///< What wslay has yet to take of the present read.
    uint8_t masks[MASK_POOL_SIZE];   ///< Random bytes, fetched in bulk to spare system calls.
    size_t masks_left;
};

// ---- Closing ------------------------------------------------------------------------------------

static void on_closed(uv_handle_t *handle) {
    channel *link = handle->data;
    if (link->events) link->events->closed(link->owner, link->reason);
    if (link->frames) wslay_event_context_free(link->frames);
    buffer_release(&link->in);
    buffer_release(&link->out);
    buffer_release(&link->request);
    free(link);
}

static void end(channel *link, const char *reason) {
    if (link->state == CHANNEL_CLOSING) return;
    link->state = CHANNEL_CLOSING;
    snprintf(link->reason, sizeof link->reason, "%s", reason);
    uv_close((uv_handle_t *)&link->socket, on_closed);
}

void channel_close(channel *link) {
    link->events = NULL;
    end(link, "");
}

// ---- Writing ------------------------------------------------------------------------------------

static void on_written(uv_write_t *request, int status) {
    (void)status;
    free(request);
}

/// Empties `bytes` into the socket. A failed write is left for reading to find, since the server
/// may have said why it closed.
static void transmit(channel *link, buffer *bytes) {
    uv_stream_t *stream = (uv_stream_t *)&link->socket;
    if (bytes->failed) end(link, "out of memory");
    if (link->state == CHANNEL_CLOSING || bytes->length == 0) return;
    uv_buf_t chunk = uv_buf_init(bytes->data, (unsigned)bytes->length);
    const int result = uv_try_write(stream, &chunk, 1);
    const size_t sent = result > 0 ? (size_t)result : 0, left = bytes->length - sent;
    if (left > 0) {
        const bool stalled = uv_stream_get_write_queue_size(stream) > UNSENT_MAX;
        uv_write_t *request = stalled ? NULL : malloc(sizeof *request + left);
        if (!request) {
            end(link, stalled ? "the server has stopped reading" : "out of memory");
            return;
        }
        chunk = uv_buf_init(memcpy(request + 1, bytes->data + sent, left), (unsigned)left);
        if (uv_write(request, stream, &chunk, 1, on_written) < 0) free(request);
    }
    buffer_clear(bytes);
}

static void flush(channel *link) {
    if (link->frames && wslay_event_send(link->frames) < 0) end(link, "cannot frame a message");
    if (link->state == CHANNEL_OPEN) transmit(link, &link->out);
}

void channel_write(channel *link, const char *bytes, size_t size) {
    buffer_append(&link->out, bytes, size);
    flush(link);
}

void channel_send(channel *link, const char *text, size_t size) {
    if (link->frames) {
        const struct wslay_event_msg message = {WSLAY_TEXT_FRAME, (const uint8_t *)text, size};
        link->out.failed |= wslay_event_queue_msg(link->frames, &message) == WSLAY_ERR_NOMEM;
    } else {
        buffer_append(&link->out, text, size);
        buffer_puts(&link->out, "\n");
    }
    flush(link);
}

void channel_finish(channel *link) {
    if (link->frames) {
        wslay_event_queue_close(link->frames, WSLAY_CODE_NORMAL_CLOSURE, NULL, 0);
        flush(link);
    } else if (link->state == CHANNEL_OPEN) {
        uv_shutdown(&link->shutting_down, (uv_stream_t *)&link->socket, NULL);
    }
}

// ---- WebSocket ----------------------------------------------------------------------------------

static ssize_t give_bytes(wslay_event_context_ptr frames, uint8_t *bytes, size_t size, int flags,
                          void *context) {
    (void)flags;
    channel *link = context;
    const size_t left = (size_t)(link->unread_end - link->unread);
    if (left == 0) {
        wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    if (size > left) size = left;
    memcpy(bytes, link->unread, size);
    link->unread += size;
    return (ssize_t)size;
}

static ssize_t take_bytes(wslay_event_context_ptr frames, const uint8_t *bytes, size_t size,
                          int flags, void *context) {
    (void)frames, (void)flags;
    buffer_append(&((channel *)context)->out, bytes, size);
    return (ssize_t)size;
}

static int give_mask(wslay_event_context_ptr frames, uint8_t *mask, size_t size, void *context) {
    (void)frames;
    channel *link = context;
    if (link->masks_left < size) {
        if (uv_random(NULL, NULL, link->masks, sizeof link->masks, 0, NULL) < 0) return -1;
        link->masks_left = sizeof link->masks;
    }
    link->masks_left -= size;
    memcpy(mask, link->masks + link->masks_left, size);
    return 0;
}

static void take_message(wslay_event_context_ptr frames,
                         const struct wslay_event_on_msg_recv_arg *message, void *context) {
    (void)frames;
    channel *link = context;
    if (link->state != CHANNEL_OPEN || message->opcode != WSLAY_TEXT_FRAME) return;
    const char *text = message->msg ? (const char *)message->msg : "";
    link->events->message(link->owner, text, message->msg_length);
}

static bool prepare_upgrade(channel *link, const address *server) {
    static const struct wslay_event_callbacks callbacks = {
        .recv_callback = give_bytes,
        .send_callback = take_bytes,
        .genmask_callback = give_mask,
        .on_msg_recv_callback = take_message,
    };
    static const char salt[] = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"; // From RFC 6455.
    uint8_t nonce[KEY_BYTES], digest[SHA1_DIGEST_SIZE];
    if (give_mask(NULL, nonce, sizeof nonce, link) < 0) return false;
    if (wslay_event_context_client_init(&link->frames, &callbacks, link) < 0) return false;
    wslay_event_config_set_max_recv_msg_length(link->frames, MESSAGE_MAX);

    char key[BASE64_ENCODE_RAW_LENGTH(KEY_BYTES) + 1] = "";
    base64_encode_raw(key, sizeof nonce, nonce);
    struct sha1_ctx hash;
    sha1_init(&hash);
    sha1_update(&hash, strlen(key), (const uint8_t *)key);
    sha1_update(&hash, strlen(salt), (const uint8_t *)salt);
    sha1_digest(&hash, sizeof digest, digest);
    base64_encode_raw(link->accept, sizeof digest, digest);

    const bool ipv6 = strchr(server->host, ':') != NULL;
    buffer_printf(&link->request,
                  "GET %s HTTP/1.1\r\nHost: %s%s%s:%d\r\nUpgrade: websocket\r\n"
                  "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                  "Sec-WebSocket-Key: %s\r\n\r\n",
                  server->path, ipv6 ? "[" : "", server->host, ipv6 ? "]" : "", server->port, key);
    return true;
}

// ---- Reading ------------------------------------------------------------------------------------

static void become_open(channel *link) {
    link->state = CHANNEL_OPEN;
    flush(link);
    if (link->state == CHANNEL_OPEN && link->events->opened) link->events->opened(link->owner);
}

static void read_frames(channel *link, const char *bytes, size_t size) {
    link->unread = bytes;
    link->unread_end = bytes + size;
    const bool broken = wslay_event_recv(link->frames) < 0;
    flush(link);
    if (wslay_event_get_close_received(link->frames)) {
        char reason[64];
        snprintf(reason, sizeof reason, "the server closed the WebSocket with code %d",
                 wslay_event_get_status_code_received(link->frames));
        end(link, reason);
    } else if (broken || !wslay_event_get_read_enabled(link->frames)) {
        end(link, "the server sent a malformed WebSocket frame");
    }
}

static void read_upgrade(channel *link, const char *bytes, size_t size) {
    buffer *head = &link->in;
    buffer_append(head, bytes, size);
    const char *blank_line = head->failed ? NULL : strstr(head->data, "\r\n\r\n");
    if (!blank_line) {
        if (head->failed || head->length > HEAD_MAX) end(link, "the server does not speak HTTP");
        return;
    }
    if (strncmp(head->data, "HTTP/1.1 101", 12) != 0 || !strstr(head->data, link->accept)) {
        char reason[64];
        const bool http = strncmp(head->data, "HTTP/1.", 7) == 0;
        snprintf(reason, sizeof reason, "the WebSocket was refused with HTTP status %ld",
                 http ? strtol(head->data + 8, NULL, 10) : 0);
        end(link, reason);
        return;
    }
    const size_t head_size = (size_t)(blank_line - head->data) + 4;
    become_open(link);
    read_frames(link, head->data + head_size, head->length - head_size);
    buffer_release(head);
}

static void read_lines(channel *link, const char *bytes, size_t size) {
    buffer *part = &link->in;
    for (const char *newline;
         link->state == CHANNEL_OPEN && (newline = memchr(bytes, '\n', size));) {
        const char *line = bytes;
        size_t length = (size_t)(newline - bytes);
        bytes += length + 1;
        size -= length + 1;
        if (part->length > 0) {
            buffer_append(part, line, length);
            if (part->failed) break;
            line = part->data;
            length = part->length;
        }
        if (length > 0) link->events->message(link->owner, line, length);
        buffer_clear(part);
    }
    if (size > 0) buffer_append(part, bytes, size);
    if (part->failed || part->length > MESSAGE_MAX) end(link, "the server's message is too large");
}

static void lend_space(uv_handle_t *handle, size_t suggested, uv_buf_t *space) {
    (void)handle, (void)suggested;
    // Each read is used up before the next, so a thread's channels can share this.
    static _Thread_local char shared[READ_SIZE];
    *space = uv_buf_init(shared, sizeof shared);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *space) {
    channel *link = stream->data;
    if (size < 0) {
        end(link, size == UV_EOF ? "the server closed the connection" : uv_strerror((int)size));
    } else if (link->state == CHANNEL_UPGRADING) {
        read_upgrade(link, space->base, (size_t)size);
    } else if (link->frames) {
        read_frames(link, space->base, (size_t)size);
    } else {
        read_lines(link, space->base, (size_t)size);
    }
}

// ---- Opening ------------------------------------------------------------------------------------

static void on_connected(uv_connect_t *request, int status) {
    channel *link = request->handle->data;
    if (status == 0) status = uv_read_start(request->handle, lend_space, on_read);
    if (status < 0) {
        end(link, uv_strerror(status));
    } else if (link->frames) {
        link->state = CHANNEL_UPGRADING;
        transmit(link, &link->request);
        buffer_release(&link->request);
    } else {
        become_open(link);
    }
}

channel *channel_open(uv_loop_t *loop, const address *server, const channel_events *events,
                      void *owner) {
    channel *link = calloc(1, sizeof *link);
    if (!link) return NULL;
    link->events = events;
    link->owner = owner;
    uv_tcp_init(loop, &link->socket);
    link->socket.data = link;
    uv_tcp_nodelay(&link->socket, 1);

    const struct sockaddr *target = (const struct sockaddr *)&server->resolved;
    int status = server->websocket && !prepare_upgrade(link, server) ? UV_ENOMEM : 0;
    if (status == 0)
        status = uv_tcp_connect(&link->connecting, &link->socket, target, on_connected);
    if (status < 0) end(link, uv_strerror(status));
    return link;
}
