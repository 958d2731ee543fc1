// Reads requests, with llhttp.
#include "server/http/local.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// Generous, since a browser sends the cookies of every other program on localhost.
enum { HEAD_MAX_BYTES = 32 << 10 };

static sniff_result sniff(const buffer *opening) {
    static const char *const methods[] = {
#define X(number, name, text) #text " ",
        HTTP_METHOD_MAP(X)
#undef X
    };
    sniff_result result = SNIFF_NO;
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        const size_t size = strlen(methods[i]);
        const size_t common = opening->length < size ? opening->length : size;
        if (memcmp(opening->data, methods[i], common) != 0) continue;
        if (opening->length >= size) return SNIFF_YES;
        result = SNIFF_MORE;
    }
    return result;
}

// ---- The parser's callbacks ---------------------------------------------------------------------

static int stop(http_request *request, int status) {
    request->refusal = status;
    return -1;
}

static int on_head_text(llhttp_t *parser, const char *text, size_t size) {
    http_request *request = parser->data;
    if (request->phase != READING_HEAD) return 0; // Trailers are of no use to us.
    if (request->head.length + size > HEAD_MAX_BYTES) return stop(request, 431);
    buffer_append(&request->head, text, size);
    return request->head.failed ? stop(request, 503) : 0;
}

static int on_head_text_end(llhttp_t *parser) {
    return on_head_text(parser, "", 1);
}

static int on_header_value_end(llhttp_t *parser) {
    buffer *head = &((http_request *)parser->data)->head;
    while (head->length > 0 &&
           (head->data[head->length - 1] == ' ' || head->data[head->length - 1] == '\t')) {
        head->length -= 1;
    }
    return on_head_text_end(parser);
}

static int on_head_end(llhttp_t *parser) {
    http_request *request = parser->data;
    request->phase = READING_BODY;
    if (parser->content_length > (uint64_t)request->server->net.limits.message_bytes) {
        return stop(request, 413);
    }
    if (!http_decode_target(request)) return stop(request, 400);
    if (http_header(request, "Expect")) {
        static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
        conn_write(request->conn, (byte_run){go_on, strlen(go_on)}, NO_BYTES);
    }
    return 0;
}

static int on_body(llhttp_t *parser, const char *bytes, size_t size) {
    http_request *request = parser->data;
    if (request->body.length + size > (uint64_t)request->server->net.limits.message_bytes) {
        return stop(request, 413);
    }
    request->conn->waited_ms = 0;
    buffer_append(&request->body, bytes, size);
    return request->body.failed ? stop(request, 503) : 0;
}

static int on_request_end(llhttp_t *parser) {
    http_request *request = parser->data;
    request->phase = ANSWERING;
    request->keep_alive =
        llhttp_should_keep_alive(parser) && parser->http_minor == 1 && !request->conn->refusal;
    return HPE_PAUSED;
}

static const llhttp_settings_t callbacks = {
    .on_url = on_head_text,
    .on_url_complete = on_head_text_end,
    .on_header_field = on_head_text,
    .on_header_field_complete = on_head_text_end,
    .on_header_value = on_head_text,
    .on_header_value_complete = on_header_value_end,
    .on_headers_complete = on_head_end,
    .on_body = on_body,
    .on_message_complete = on_request_end,
};

// ---- Requests -----------------------------------------------------------------------------------

static http_request *begin_request(conn *c) {
    http_request *request = calloc(1, sizeof *request);
    if (!request) return NULL;
    request->server = (http_server *)c->service;
    request->conn = c;
    llhttp_init(&request->parser, HTTP_REQUEST, &callbacks);
    request->parser.data = request;
    c->waited_ms = 0;
    c->state = request;
    return request;
}

void http_request_destroy(http_request *request) {
    if (request->conn) request->conn->state = NULL;
    buffer_release(&request->head);
    buffer_release(&request->target);
    buffer_release(&request->body);
    buffer_release(&request->headers);
    free(request);
}

/// Answers a request that will not be read to its end, and closes.
static void cut_short(conn *c, int status, end_reason reason) {
    http_request *request = c->state;
    request->keep_alive = true; // So that the close below gives the reason.
    http_add_header(request, "Connection", "close");
    if (status == 413) {
        char message[96];
        snprintf(message, sizeof message, "a request's body may have at most %" PRId64 " bytes",
                 c->service->limits.message_bytes);
        http_refuse(request, status, ERROR_TOO_LARGE, message);
    } else if (status == 431) {
        http_fail(request, status, "a request's head may have at most 32 kB");
    } else if (status == 408) {
        http_fail(request, status, "the request was not finished within the handshake time-out");
    } else {
        http_fail(request, status, status == 503 ? "out of memory" : "the request is malformed");
    }
    conn_close(c, reason);
}

/// Handles at most one request, and puts the input after it back in the inbox.
static void receive(conn *c, byte_run input) {
    http_request *request = c->state ? c->state : begin_request(c);
    if (!request) {
        conn_abort(c, END_MEMORY);
        return;
    }
    if (llhttp_execute(&request->parser, input.bytes, input.size) == HPE_OK) return;
    if (request->phase != ANSWERING) {
        const int status = request->refusal ? request->refusal : 400;
        cut_short(c, status, status == 413 || status == 431 ? END_TOO_LARGE : END_BAD_FRAMING);
        return;
    }
    const char *end = llhttp_get_error_pos(&request->parser);
    const byte_run rest = {end, input.size - (size_t)(end - input.bytes)};
    http_dispatch(request);
    if (rest.size > 0 && conn_is_http(c)) conn_put_aside(c, rest);
    if (!conn_is_http(c)) c->protocol->receive(c, rest);
}

static bool is_busy(const conn *c) {
    const http_request *request = c->state;
    return c->link.congested || (request && request->phase == ANSWERING);
}

static void call_next(http_request *request) {
    http_step *next = request->next;
    request->next = NULL;
    if (next) next(request, request->data);
}

static void resume(conn *c) {
    if (c->state) call_next(c->state);
}

static void age(conn *c, uint32_t elapsed_ms) {
    (void)elapsed_ms;
    const net_limits *limits = &c->service->limits;
    if (c->link.congested) {
        if (conn_waited(c, limits->peer_s)) conn_abort(c, END_DEAD_PEER);
    } else if (is_busy(c)) {
        c->waited_ms = 0;
    } else if (c->inbox.length > 0) {
        return; // It is waiting for us.
    } else if (!c->state) {
        if (conn_is_stale(c)) conn_close(c, END_IDLE);
    } else if (conn_waited(c, limits->handshake_s)) {
        cut_short(c, 408, END_HANDSHAKE_TIMEOUT);
    }
}

static size_t memory(const conn *c) {
    const http_request *request = c->state;
    return request->head.capacity + request->target.capacity + request->body.capacity;
}

static void release(conn *c) {
    http_request *request = c->state;
    c->state = NULL;
    request->conn = NULL;
    if (request->phase == ANSWERING) {
        call_next(request);
    } else {
        http_request_destroy(request);
    }
}

const conn_protocol http_protocol = {
    .sniff = sniff,
    .receive = receive,
    .is_busy = is_busy,
    .resume = resume,
    .age = age,
    .memory = memory,
    .release = release,
};

http_server *http_server_of(const http_request *request) {
    return request->server;
}

const char *http_rest(const http_request *request) {
    return request->rest;
}

const char *http_body(const http_request *request, size_t *size) {
    if (size) *size = request->body.length;
    return request->body.data ? request->body.data : "";
}
