// Reads requests, with llhttp.
#include "server/http/local.h"

#include "protocol/url.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// Generous, since a browser sends the cookies of every other program on localhost.
enum { HEAD_MAX_BYTES = 32 << 10 };

/// How long a first line may keep us guessing whether it is a request with an unknown method.
enum { SNIFF_MAX_BYTES = 1 << 10 };

static const char TOKEN_CHARACTERS[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789!#$%&'*+-.^_`|~";

static bool starts_with_known_method(const char *line) {
#define X(number, name, text) strncmp(line, #text " ", sizeof #text) == 0 ||
    return HTTP_METHOD_MAP(X) false;
#undef X
}

/// After any empty lines, a request starts with a known method, or has the form `WORD TARGET
/// HTTP/`. A JSON object is told by its first byte.
static sniff_result sniff(const conn *c) {
    const char *line = c->inbox.data + strspn(c->inbox.data, "\r\n");
    if (starts_with_known_method(line)) return SNIFF_YES;
    const char *at = line + strspn(line, TOKEN_CHARACTERS);
    if (at > line && *at == ' ') {
        at += 1 + strcspn(at + 1, " \r\n");
        size_t matched = 0;
        while (matched < 6 && at[matched] == " HTTP/"[matched]) matched++;
        if (matched == 6) return SNIFF_YES;
        at += matched;
    }
    const bool may_wait = c->inbox.length < SNIFF_MAX_BYTES &&
                          c->inbox.length <= (uint64_t)c->service->limits.message_bytes;
    return may_wait && at == c->inbox.data + c->inbox.length ? SNIFF_MORE : SNIFF_NO;
}

// ---- The parser's callbacks ---------------------------------------------------------------------

static int stop(http_request *request, int status, const char *cause) {
    request->refusal = status;
    request->cause = cause;
    return -1;
}

static int on_head_text(llhttp_t *parser, const char *text, size_t size) {
    http_request *request = parser->data;
    buffer *head = &request->head;
    if (request->phase != READING_HEAD) return 0; // Trailers are of no use to us.
    if (head->length + size > HEAD_MAX_BYTES) {
        const bool in_target = !head->data || strlen(head->data) == head->length;
        return stop(request, in_target ? 414 : 431, "a request's head may have at most 32 kB");
    }
    buffer_append(head, text, size);
    return head->failed ? stop(request, 503, "out of memory") : 0;
}

/// Some versions of llhttp let a space into a name, where a proxy may have read it otherwise.
static int on_header_name(llhttp_t *parser, const char *text, size_t size) {
    if (memchr(text, ' ', size))
        return stop(parser->data, 400, "a header's name has a space in it");
    return on_head_text(parser, text, size);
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

/// HTTP/1.0 may do without. The host may be empty, and so may the port after its colon.
static bool has_sound_host(const http_request *request) {
    if (!http_header(request, "Host")) return !http_is_1_1(request);
    const char *host = http_sole_header(request, "Host");
    if (!host) return false;
    size_t length = strlen(host);
    if (length > 0 && host[length - 1] == ':') length -= 1;
    char text[320];
    url parts;
    if ((size_t)snprintf(text, sizeof text, "%.*s", (int)length, host) >= sizeof text) return false;
    return length == 0 || (!url_parse(text, &parts) && !*parts.scheme && !*parts.rest);
}

/// Whether a header is absent, or else has `only` and no other item.
static bool has_at_most(const http_request *request, const char *name, const char *only) {
    int count = 0;
    for (byte_run item = {0}; http_next_item(request, name, &item);) count++;
    return count == 0 || (count == 1 && http_lists(request, name, only));
}

static int on_head_end(llhttp_t *parser) {
    http_request *request = parser->data;
    request->phase = READING_BODY;
    if (parser->http_major > 1) return stop(request, 505, "only HTTP/1.1 is spoken here");
    if (parser->method == HTTP_CONNECT) return stop(request, 501, "this is not a proxy");
    if (!has_sound_host(request)) return stop(request, 400, "expected one Host: HOST[:PORT]");
    if (!http_decode_target(request))
        return stop(request, 400, "the request's target is malformed");
    if (http_header(request, "Transfer-Encoding")) {
        if (!http_is_1_1(request) || !(parser->flags & F_CHUNKED)) {
            return stop(request, 400, "Transfer-Encoding needs HTTP/1.1, and must end in chunked");
        }
        if (!has_at_most(request, "Transfer-Encoding", "chunked")) {
            return stop(request, 501, "the only transfer coding here is chunked");
        }
    }
    if (parser->content_length > http_body_max(request)) {
        return stop(request, 413, NULL);
    }
    if (!has_at_most(request, "Expect", "100-continue")) {
        return stop(request, 417, "the only expectation here is 100-continue");
    }
    if (http_is_1_1(request) && http_lists(request, "Expect", "100-continue")) {
        static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
        conn_write(request->conn, (byte_run){go_on, strlen(go_on)}, NO_BYTES);
    }
    return 0;
}

static int on_body(llhttp_t *parser, const char *bytes, size_t size) {
    http_request *request = parser->data;
    if (request->body.length + size > http_body_max(request)) {
        return stop(request, 413, NULL);
    }
    request->conn->waited_ms = 0;
    buffer_append(&request->body, bytes, size);
    return request->body.failed ? stop(request, 503, "out of memory") : 0;
}

static int on_request_end(llhttp_t *parser) {
    http_request *request = parser->data;
    request->phase = ANSWERING;
    request->keep_alive =
        llhttp_should_keep_alive(parser) && http_is_1_1(request) && !request->conn->refusal;
    return HPE_PAUSED;
}

static const llhttp_settings_t callbacks = {
    .on_url = on_head_text,
    .on_url_complete = on_head_text_end,
    .on_header_field = on_header_name,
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
static void cut_short(conn *c, end_reason reason) {
    http_request *request = c->state;
    const int status = request->refusal;
    http_share(request);
    request->keep_alive = true; // So that the close below gives the reason.
    http_add_header(request, "Connection", "close");
    if (status == 413) {
        char message[96];
        snprintf(message, sizeof message, "a request's body may have at most %zu bytes",
                 http_body_max(request));
        http_refuse(request, status, ERROR_TOO_LARGE, message);
    } else {
        http_fail(request, status, request->cause);
    }
    conn_close(c, reason);
}

/// Words the faults that llhttp has found by itself.
static void explain(http_request *request, llhttp_errno_t fault, byte_run input) {
    const char *at = llhttp_get_error_pos(&request->parser);
    const bool in_word = at >= input.bytes && at < input.bytes + input.size && *at &&
                         (*at == ' ' || strchr(TOKEN_CHARACTERS, *at));
    if (fault == HPE_INVALID_METHOD && in_word) {
        stop(request, 501, "the method is unknown");
    } else if (request->parser.http_major > 1) {
        stop(request, 505, "only HTTP/1.1 is spoken here");
    } else {
        stop(request, 400, "the request is malformed");
    }
}

/// Handles at most one request, and puts the input after it back in the inbox.
static void receive(conn *c, byte_run input) {
    http_request *request = c->state ? c->state : begin_request(c);
    if (!request) {
        conn_abort(c, END_MEMORY);
        return;
    }
    const llhttp_errno_t result = llhttp_execute(&request->parser, input.bytes, input.size);
    if (result == HPE_OK) return;
    if (request->phase != ANSWERING) {
        if (!request->refusal) explain(request, result, input);
        const int status = request->refusal;
        const bool is_large = status == 413 || status == 414 || status == 431;
        cut_short(c, is_large ? END_TOO_LARGE : END_BAD_FRAMING);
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
        stop(c->state, 408, "the request was not finished within the handshake time-out");
        cut_short(c, END_HANDSHAKE_TIMEOUT);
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

bool http_is_over_limit(const http_request *request) {
    return request->conn && request->conn->refusal;
}

const char *http_rest(const http_request *request) {
    return request->rest;
}

const char *http_body(const http_request *request, size_t *size) {
    if (size) *size = request->body.length;
    return request->body.data ? request->body.data : "";
}
