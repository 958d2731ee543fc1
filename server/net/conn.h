// One connection, as bytes in and bytes out. It knows no socket and no clock, so tests and fuzzers
// drive the very code that the server runs.
#ifndef CAROM_CONN_H
#define CAROM_CONN_H

#include "protocol/buffer.h"
#include "server/net/backlog.h"
#include "server/net/service.h"
#include "server/rooms/link.h"

#include <netinet/in.h>
#include <sys/types.h>

typedef struct conn conn;

/// What a connection needs of its owner. Neither may call back into the connection.
typedef struct conn_io {
    /// Writes what fits of two runs of bytes, without blocking. Returns how much that was, or -1 if
    /// the peer has gone.
    ssize_t (*write)(conn *c, byte_run first, byte_run second);

    /// Asks for conn_settle, once no call into the hub is under way.
    void (*changed)(conn *c);
} conn_io;

typedef enum sniff_result { SNIFF_NO, SNIFF_YES, SNIFF_MORE } sniff_result;

/// What a connection speaks. JSON lines are built in; server/http/ adds HTTP and WebSocket.
typedef struct conn_protocol {
    void (*receive)(conn *c, byte_run input);
    void (*age)(conn *c, uint32_t elapsed_ms);
    void (*release)(conn *c); ///< Lets go of `state`. Called only if there is one.

    // For a protocol that carries messages to and from the hub.
    void (*send)(conn *c, byte_run message);
    void (*close)(conn *c, end_reason reason); ///< Tells the peer why. May be NULL.

    // For HTTP, whose input waits in the inbox while an answer is under way.
    sniff_result (*sniff)(const conn *c); ///< Whether the inbox starts with a request.
    bool (*is_busy)(const conn *c);
    void (*resume)(conn *c); ///< The backlog is empty, so a long answer may go on.
    size_t (*memory)(const conn *c);
} conn_protocol;

typedef enum conn_stage {
    STAGE_OPEN,
    STAGE_CLOSING, ///< Writing out the backlog. Input is thrown away.

    /// All is written, and the owner shuts down its side. Closing a socket with unread input would
    /// reset it, and the peer might lose our last words, so we wait a little for it to close first.
    STAGE_LINGERING,

    STAGE_DONE, ///< The owner releases it.
} conn_stage;

struct conn {
    client_link link; ///< First, so that a link is its connection.
    const conn_io *io;
    net_service *service;
    client *client; ///< For lines and WebSocket, while open.
    int fd;         ///< The owner's. It is here so that sending a state reads one cache line.

    const conn_protocol *protocol; ///< Lines, unless the first bytes turn out to be HTTP.
    conn_stage stage;
    end_reason reason;
    bool paused;      ///< By the hub.
    bool input_ended; ///< The peer has sent EOF.
    bool peer_gone;   ///< A write has failed.
    bool greeted;     ///< A line has been delivered.
    bool batching;    ///< Input is being handled, and the answers will go out in one write.
    bool drained;     ///< The hub has yet to hear that congestion is over.

    backlog backlog;
    buffer inbox; ///< Input that cannot be handled yet. It holds no memory while empty.
    void *state;  ///< The protocol's own, or NULL.

    uint32_t waited_ms; ///< For whatever the protocol and stage are waiting for.
    uint32_t unpinged_ms;

    /// Set by the owner if the connection is past a limit: the text of the refusal. It is kept just
    /// long enough to be told so in its own protocol.
    const char *refusal;
    char peer[INET6_ADDRSTRLEN]; ///< Set by the owner, for the log.
};

// ---- For the owner, who calls conn_settle after any of these ------------------------------

void conn_init(conn *c, net_service *service, const conn_io *io);
void conn_release(conn *c);

/// Whether to read. The owner waits to write while `link.congested` is set.
bool conn_wants_input(const conn *c);

void conn_receive(conn *c, const char *bytes, size_t size);
void conn_end_input(conn *c);
void conn_writable(conn *c);

/// Lets time pass, for pings and time-outs.
void conn_age(conn *c, uint32_t elapsed_ms);

/// Does what had to wait until the hub was not on the stack, and handles one HTTP request.
void conn_settle(conn *c);

/// How many bytes of buffers it holds, without those in the service's `unsent`.
size_t conn_memory(const conn *c);

// ---- For the owner and the protocols ------------------------------------------------------------

/// Tells a connection past a limit so, without waiting to learn its protocol, and closes at once.
void conn_turn_away(conn *c);

static inline bool conn_is_http(const conn *c) {
    return c->protocol == c->service->http;
}

/// Closes once the backlog is written.
void conn_close(conn *c, end_reason reason);

/// Closes at once.
void conn_abort(conn *c, end_reason reason);

// ---- For the protocols --------------------------------------------------------------------------

/// Sends two runs of bytes as one piece, which is never interleaved with another or left out.
void conn_write(conn *c, byte_run first, byte_run second);

/// Joins the hub as a client that speaks `protocol`, unless the connection is past a limit.
void conn_become_client(conn *c, const conn_protocol *protocol);

/// Whether a message may be this long. If not, the client is told and closed.
bool conn_admits_size(conn *c, uint64_t size);

/// Adds to the inbox. If memory runs out, it aborts the connection and returns false.
bool conn_put_aside(conn *c, byte_run input);

/// Takes the next part of a message, and hands the message to the hub after the `last`.
void conn_deliver(conn *c, byte_run part, bool last);

/// Whether the present wait has lasted longer than `seconds`.
static inline bool conn_waited(const conn *c, double seconds) {
    return c->waited_ms > 1000 * seconds;
}

/// Whether it has been without a request for too long.
bool conn_is_stale(const conn *c);

#endif
