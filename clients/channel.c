#include "clients/channel.h"

#include <stdlib.h>
#include <string.h>

#include "clients/framer.h"

enum {
    READ_SIZE = 1 << 16,
    HEAD_MAX = 1 << 14,    // Of the server's answer to the upgrade.
    MESSAGE_MAX = 1 << 26, // Far above the largest scene that a server admits by default.
    UNSENT_MAX = 1 << 26,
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
    framer *frames; ///< NULL over plain TCP.
    buffer in;      ///< Part of a line, or of the answer to the upgrade.
    buffer out;     ///< Framed messages, until the channel is open.
    buffer request; ///< The upgrade, until the socket is connected.
    char reason[160];
};

// ---- Closing ------------------------------------------------------------------------------------

static void on_closed(uv_handle_t *handle) {
    channel *link = handle->data;
    if (link->events) link->events->closed(link->owner, link->reason);
    framer_destroy(link->frames);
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
    if (link->state == CHANNEL_OPEN) transmit(link, &link->out);
}

void channel_write(channel *link, const char *bytes, size_t size) {
    buffer_append(&link->out, bytes, size);
    flush(link);
}

void channel_send(channel *link, const char *text, size_t size) {
    if (link->frames) {
        framer_send_text(link->frames, text, size);
    } else {
        buffer_append(&link->out, text, size);
        buffer_puts(&link->out, "\n");
    }
    flush(link);
}

void channel_finish(channel *link) {
    if (link->frames) {
        framer_send_close(link->frames);
        flush(link);
    } else if (link->state == CHANNEL_OPEN) {
        uv_shutdown(&link->shutting_down, (uv_stream_t *)&link->socket, NULL);
    }
}

// ---- Reading ------------------------------------------------------------------------------------

static void become_open(channel *link) {
    link->state = CHANNEL_OPEN;
    flush(link);
    if (link->state == CHANNEL_OPEN && link->events->opened) link->events->opened(link->owner);
}

static void read_frames(channel *link, const char *bytes, size_t size) {
    framer_feed(link->frames, bytes, size);
    const char *text = NULL;
    while (link->state == CHANNEL_OPEN && framer_next(link->frames, &text, &size)) {
        link->events->message(link->owner, text, size);
    }
    flush(link);
    const char *reason = framer_end_reason(link->frames);
    if (reason) end(link, reason);
}

static void read_upgrade(channel *link, const char *bytes, size_t size) {
    buffer *head = &link->in;
    buffer_append(head, bytes, size);
    const char *blank_line = head->failed ? NULL : strstr(head->data, "\r\n\r\n");
    if (!blank_line) {
        if (head->failed || head->length > HEAD_MAX) end(link, "the server does not speak HTTP");
        return;
    }
    if (!framer_is_accepted(link->frames, head->data)) {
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
    if (server->websocket) link->frames = framer_create(&link->out, MESSAGE_MAX);
    if (link->frames) framer_write_request(link->frames, server, &link->request);
    int status = server->websocket && !link->frames ? UV_ENOMEM : 0;
    if (status == 0)
        status = uv_tcp_connect(&link->connecting, &link->socket, target, on_connected);
    if (status < 0) end(link, uv_strerror(status));
    return link;
}
