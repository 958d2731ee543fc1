// What the files of http/ share with each other, and with nobody else.
#ifndef CAROM_HTTP_LOCAL_H
#define CAROM_HTTP_LOCAL_H

#include "server/http/http.h"
#include "server/net/conn.h"
#include "server/workers.h"

#include <llhttp.h>

struct http_request {
    http_server *server;
    conn *conn; ///< NULL once the client has gone.
    llhttp_t parser;

    enum { READING_HEAD, READING_BODY, ANSWERING } phase;
    buffer head;   ///< The target, and then each header's name and value, all ended by NULs.
    buffer target; ///< Likewise, decoded: the path, and then each parameter's name and value.
    buffer body;
    const char *rest;
    int refusal;       ///< The status with which a parser callback stopped the request,
    const char *cause; ///< and why.
    bool keep_alive;

    bool has_tag;    ///< The conditions have been judged against an ETag.
    buffer headers;  ///< Of the answer.
    uint64_t unsent; ///< Of the answer's body.

    uv_work_t job;
    job computation;
    http_request *next_job;
    http_step *work, *done;
    http_step *next; ///< Waits for the backlog to drain.
    void *data;
};

static inline bool http_is_1_1(const http_request *request) {
    return request->parser.http_major == 1 && request->parser.http_minor >= 1;
}

/// The value of a header that may be given only once, or NULL if it is missing or repeated.
const char *http_sole_header(const http_request *request, const char *name);

/// Steps through a comma-separated header, over all its lines. Start with a zeroed `item`.
bool http_next_item(const http_request *request, const char *name, byte_run *item);

/// Whether such a header has this item, in any case.
bool http_lists(const http_request *request, const char *name, const char *wanted);

/// Lets an allowed origin read the answer. Returns false if the request is from another.
bool http_share(http_request *request);

/// Answers with 101, and returns the connection, which is HTTP no longer.
conn *http_switch_protocols(http_request *request);

/// Decodes the request's target. Returns false if it is malformed.
bool http_decode_target(http_request *request);

/// The most bytes that the body of a request for this target may have.
size_t http_body_max(const http_request *request);

/// Finds the request's route and calls it, or answers that there is none.
void http_dispatch(http_request *request);

void http_request_destroy(http_request *request);

#endif
