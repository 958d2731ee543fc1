#include "server/http/local.h"

#include "protocol/json/json.h"
#include "protocol/url.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

static const char *status_text(int status) {
    static const char *const texts[600] = {
        [101] = "Switching Protocols",
        [200] = "OK",
        [204] = "No Content",
        [302] = "Found",
        [304] = "Not Modified",
        [400] = "Bad Request",
        [403] = "Forbidden",
        [404] = "Not Found",
        [405] = "Method Not Allowed",
        [408] = "Request Timeout",
        [412] = "Precondition Failed",
        [413] = "Content Too Large",
        [414] = "URI Too Long",
        [417] = "Expectation Failed",
        [422] = "Unprocessable Content",
        [426] = "Upgrade Required",
        [431] = "Request Header Fields Too Large",
        [501] = "Not Implemented",
        [503] = "Service Unavailable",
        [505] = "HTTP Version Not Supported",
    };
    return texts[status] ? texts[status] : "";
}

void http_add_header(http_request *request, const char *name, const char *value) {
    buffer_printf(&request->headers, "%s: %s\r\n", name, value);
}

static void add_date(http_request *request) {
    const time_t now = time(NULL);
    struct tm utc;
    char date[40];
    strftime(date, sizeof date, "%a, %d %b %Y %H:%M:%S GMT", gmtime_r(&now, &utc));
    http_add_header(request, "Date", date);
}

/// Sends the status, the headers so far, and the first piece of the body.
static void send_head(http_request *request, int status, byte_run body) {
    request->server->net.stats.responses[status / 100] += 1;
    conn *c = request->conn;
    if (!c) return;
    buffer head = {0};
    buffer_printf(&head, "HTTP/1.1 %d %s\r\n", status, status_text(status));
    buffer_append(&head, request->headers.data, request->headers.length);
    buffer_puts(&head, "\r\n");
    if (head.failed || request->headers.failed) {
        conn_abort(c, END_MEMORY);
    } else {
        conn_write(c, (byte_run){head.data, head.length}, body);
    }
    buffer_release(&head);
}

static void describe_body(http_request *request, int status, const char *type, uint64_t size) {
    const char *given = request->headers.data;
    if (!given || !strstr(given, "Cache-Control:")) {
        http_add_header(request, "Cache-Control", "no-cache");
    }
    add_date(request);
    if (!request->keep_alive) http_add_header(request, "Connection", "close");
    if (status == 204 || status == 304) return;
    http_add_header(request, "Content-Type", type);
    http_add_header(request, "X-Content-Type-Options", "nosniff");
    buffer_printf(&request->headers, "Content-Length: %" PRIu64 "\r\n", size);
    request->unsent = request->parser.method == HTTP_HEAD ? 0 : size;
}

void http_begin(http_request *request, int status, const char *type, uint64_t size) {
    describe_body(request, status, type, size);
    send_head(request, status, NO_BYTES);
}

bool http_wants_more(const http_request *request) {
    return request->unsent > 0 && request->conn && request->conn->stage == STAGE_OPEN;
}

void http_write(http_request *request, const char *bytes, size_t size, http_step *next,
                void *data) {
    conn *c = request->conn;
    if (!c) {
        next(request, data);
        return;
    }
    if (size > request->unsent) size = (size_t)request->unsent;
    request->unsent -= size;
    request->next = next;
    request->data = data;
    conn_write(c, (byte_run){bytes, size}, NO_BYTES);
    c->io->changed(c);
}

void http_end(http_request *request) {
    conn *c = request->conn;
    if (c) {
        c->waited_ms = 0;
        if (request->unsent > 0) conn_abort(c, END_SERVER);
        if (!request->keep_alive) conn_close(c, END_CLIENT);
        c->io->changed(c);
    }
    http_request_destroy(request);
}

/// Whether a header names `tag`, which may be NULL, or has the * that stands for any. A proxy that
/// compresses marks a tag as weak, with W/.
static bool names_tag(const http_request *request, const char *name, const char *tag, bool weak) {
    for (byte_run item = {0}; http_next_item(request, name, &item);) {
        if (item.size == 1 && *item.bytes == '*') return true;
        const size_t skip = weak && strncmp(item.bytes, "W/", 2) == 0 ? 2 : 0;
        if (tag && item.size == skip + strlen(tag) &&
            !memcmp(item.bytes + skip, tag, strlen(tag))) {
            return true;
        }
    }
    return false;
}

/// The status for a request that would get 200 if it had no conditions.
static int judge_conditions(const http_request *request, const char *tag) {
    if (request->parser.method != HTTP_GET && request->parser.method != HTTP_HEAD) return 200;
    if (http_header(request, "If-Match") && !names_tag(request, "If-Match", tag, false)) return 412;
    return names_tag(request, "If-None-Match", tag, true) ? 304 : 200;
}

void http_respond(http_request *request, int status, const char *type, const char *body,
                  size_t size) {
    if (status == 200 && !request->has_tag) status = judge_conditions(request, NULL);
    if (status == 412) size = 0;
    describe_body(request, status, type, size);
    send_head(request, status, request->unsent > 0 ? (byte_run){body, size} : NO_BYTES);
    request->unsent = 0;
    http_end(request);
}

void http_respond_buffer(http_request *request, int status, const char *type, buffer *body) {
    if (body->failed) {
        http_respond(request, 503, TYPE_TEXT, "", 0);
    } else {
        http_respond(request, status, type, body->data, body->length);
    }
    buffer_release(body);
}

void http_fail(http_request *request, int status, const char *message) {
    buffer body = {0};
    buffer_printf(&body, "%s: %s\n", status_text(status), message);
    http_respond_buffer(request, status, TYPE_TEXT, &body);
}

void http_refuse(http_request *request, int status, error_code code, const char *message) {
    buffer body = {0};
    buffer_printf(&body, "{\"type\":\"error\",\"code\":\"%s\",\"message\":", error_name(code));
    json_append_string(&body, message);
    buffer_puts(&body, "}\n");
    http_respond_buffer(request, status, TYPE_JSON, &body);
}

/// The q that Accept-Encoding gives to this very name, as in `gzip;q=0.5`, or else `otherwise`.
static double weight_of(const http_request *request, const char *name, double otherwise) {
    for (byte_run item = {0}; http_next_item(request, "Accept-Encoding", &item);) {
        const char *at = item.bytes + (strncasecmp(item.bytes, "x-gzip", 6) == 0 ? 2 : 0);
        const size_t length = strcspn(at, ",; \t");
        if (length != strlen(name) || strncasecmp(at, name, length) != 0) continue;
        at += length + strspn(at + length, "; \t");
        return strncasecmp(at, "q=", 2) == 0 ? strtod(at + 2, NULL) : 1;
    }
    return otherwise;
}

int http_choose_coding(http_request *request, const char *const *codings) {
    http_add_header(request, "Vary", "Accept-Encoding");
    const double of_others = weight_of(request, "*", 0);
    double best_weight = 0;
    int best = -1, count = 0;
    for (; codings[count]; count++) {
        const double weight = weight_of(request, codings[count], of_others);
        if (weight > best_weight) best = count, best_weight = weight;
    }
    return best < 0 ? count - 1 : best;
}

bool http_is_cached(http_request *request, const char *tag) {
    http_add_header(request, "ETag", tag);
    request->has_tag = true;
    const int status = judge_conditions(request, tag);
    if (status != 200) http_respond(request, status, TYPE_TEXT, "", 0);
    return status != 200;
}

void http_redirect_to_folder(http_request *request) {
    const char *query = strchr(request->head.data, '?');
    buffer *headers = &request->headers;
    buffer_puts(headers, "Location: ");
    url_append_encoded(headers, strrchr(http_path(request), '/') + 1);
    buffer_printf(headers, "/%s\r\n", query ? query : "");
    http_respond(request, 302, TYPE_TEXT, "", 0);
}

conn *http_switch_protocols(http_request *request) {
    conn *c = request->conn;
    send_head(request, 101, NO_BYTES);
    http_request_destroy(request);
    return c;
}
