// HTTP, as a connection sees it, and what the files of this folder share.
#ifndef CAROM_EXCHANGE_H
#define CAROM_EXCHANGE_H

#include "server/http/http.h"
#include "server/net/conn.h"

#include <llhttp.h>

struct http_request {
    net_service *service;
    conn *conn; ///< NULL once the client has gone.
    llhttp_t parser;

    enum { READING_HEAD, READING_BODY, ANSWERING } phase;
    buffer head;   ///< The target, and then each header's name and value, all ended by NULs.
    buffer target; ///< Likewise, decoded: the path, and then each parameter's name and value.
    buffer body;
    const char *rest;
    int refusal; ///< The status with which a parser callback stopped the request.
    bool keep_alive;

    buffer headers;  ///< Of the answer.
    uint64_t unsent; ///< Of the answer's body.

    uv_work_t job;
    http_request *next_job;
    http_step *work, *done;
    http_step *next; ///< Waits for the backlog to drain.
    void *data;
};

/// Whether a connection that opens with these bytes is HTTP, lines, or cannot be told yet.
conn_kind http_sniff(byte_run opening);

/// Handles at most one request, and puts the input after it in the inbox. If that request opened a
/// WebSocket, the input after it is returned instead. The connection must not be busy.
byte_run http_receive(conn *c, byte_run input);

/// Whether the previous answer is still under way.
bool http_is_busy(const conn *c);

void http_settle(conn *c);
void http_age(conn *c);
size_t http_memory(const conn *c);
void http_release(conn *c);

bool http_wants_upgrade(const http_request *request);

/// Answers with 101, and returns the connection, which is HTTP no longer.
conn *http_switch_protocols(http_request *request);

/// Decodes the request's target. Returns false if it is malformed.
bool http_decode_target(http_request *request);

/// Appends text with all that is special in a URL percent-encoded.
void http_append_encoded(buffer *out, const char *text);

/// Finds the request's route and calls it, or answers that there is none.
void http_dispatch(http_request *request);

void http_request_destroy(http_request *request);

#endif
