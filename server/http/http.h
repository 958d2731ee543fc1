// HTTP, as a route's handler sees it. The routes themselves are in server/api/.
//
// A handler answers each request exactly once, at once or later, on the loop's thread. The request
// lasts until it is answered, even if its client leaves first, and is gone afterwards. HEAD is
// handled as GET, with the body left out.
#ifndef CAROM_HTTP_H
#define CAROM_HTTP_H

#include "protocol/buffer.h"
#include "protocol/wire/errors.h"
#include "server/net/service.h"
#include "server/options.h"

typedef struct http_request http_request;

typedef enum http_access {
    ACCESS_OPEN,      ///< Anyone may ask, but pages of other origins cannot read the answer.
    ACCESS_SHARED,    ///< Pages of the allowed origins can read it too.
    ACCESS_RESTRICTED ///< As shared, and pages of the other origins are refused.
} http_access;

typedef struct http_route {
    const char *method;
    const char *path; ///< A final '*' matches any rest. The first row that matches is taken.
    void (*handle)(http_request *request);
    http_access access;
    size_t body_max; ///< If this is more than the limit of a message, it takes its place.
} http_route;

typedef struct http_server {
    net_service net;          ///< First, so that a connection can find the rest.
    const http_route *routes; ///< Ends with a row that has no path.
    flag_list origins;        ///< The other origins whose pages may connect. Empty admits all.
    const char *url;          ///< Where others reach this server, ending in a slash; or NULL.

    worker_pool *workers; ///< For http_compute.

    http_request *first_job, *last_job; ///< Those that wait for the thread pool.
    int running_jobs;
} http_server;

/// What a server's `net.http` must point to.
extern const struct conn_protocol http_protocol;

/// The handler that turns a connection into a WebSocket client of the hub.
void websocket_upgrade(http_request *request);

#define TYPE_JSON "application/json"
#define TYPE_TEXT "text/plain; charset=utf-8"
#define TYPE_HTML "text/html; charset=utf-8"

// ---- The request --------------------------------------------------------------------------------

http_server *http_server_of(const http_request *request);

/// The decoded path. It starts with a slash, and no part of it is "." or "..".
const char *http_path(const http_request *request);

/// What the route's '*' matched.
const char *http_rest(const http_request *request);

/// The decoded value of a query parameter, or NULL. It need not be UTF-8.
const char *http_query(const http_request *request, const char *name);

/// The value of a header, whose name may be in any case, or NULL.
const char *http_header(const http_request *request, const char *name);

/// Whether the request came on a connection past a limit, which can never become a client.
bool http_is_over_limit(const http_request *request);

/// The body, which is within --max-message and has a NUL after it. `size` may be NULL.
const char *http_body(const http_request *request, size_t *size);

// ---- The answer ---------------------------------------------------------------------------------

/// Adds a header to the coming answer. The value must have no line break.
void http_add_header(http_request *request, const char *name, const char *value);

void http_respond(http_request *request, int status, const char *type, const char *body,
                  size_t size);

/// Answers with the buffer, or with 503 if it has failed, and releases it.
void http_respond_buffer(http_request *request, int status, const char *type, buffer *body);

/// Answers with one line of plain text, for a person.
void http_fail(http_request *request, int status, const char *message);

/// Answers with an `error` object, for a program.
void http_refuse(http_request *request, int status, error_code code, const char *message);

/// Returns the index of the content coding that Accept-Encoding likes best, and sets Vary. Of
/// equals the first is taken, and the last if none is acceptable. The list ends with "identity" and
/// NULL.
int http_choose_coding(http_request *request, const char *const *codings);

/// Sets the ETag, given with its quotes. Returns true if If-None-Match or If-Match rules the body
/// out, in which case the request has been answered.
bool http_is_cached(http_request *request, const char *tag);

/// Redirects to the same path with a slash after it, by a URL that holds under a proxy's prefix.
void http_redirect_to_folder(http_request *request);

/// Runs `work` on the thread pool, where it may read the request but not answer it. Then runs
/// `done` on the loop's thread. `data` is the caller's own.
typedef void http_step(http_request *request, void *data);
void http_defer(http_request *request, http_step *work, http_step *done, void *data);

/// The same on a worker, for work that needs the processor and not the disk.
void http_compute(http_request *request, http_step *work, http_step *done, void *data);

// ---- An answer in pieces ------------------------------------------------------------------------

/// Sends the head of an answer whose body will have `size` bytes.
void http_begin(http_request *request, int status, const char *type, uint64_t size);

/// Whether more of the body is wanted: not after its end, for HEAD, or once the client has gone.
bool http_wants_more(const http_request *request);

/// Sends a piece of the body, and later calls `next`, once the client has taken it or has gone.
void http_write(http_request *request, const char *bytes, size_t size, http_step *next, void *data);

/// Finishes the answer. If the body has fallen short, the connection is cut.
void http_end(http_request *request);

#endif
