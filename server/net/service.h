// What all the connections of one server share: the hub, the limits and the counters.
#ifndef CAROM_SERVICE_H
#define CAROM_SERVICE_H

#include "server/net/backlog.h"
#include "server/rooms/hub.h"

#include <stdbool.h>
#include <stdint.h>
#include <uv.h>

typedef struct net_limits {
    int64_t connections;
    int64_t per_address;   ///< Connections from one IP address.
    int64_t message_bytes; ///< In one message, or in the body of one HTTP request.
    int64_t backlog_bytes; ///< Waiting for one client, besides two of its largest messages.
    int64_t buffer_bytes;  ///< In all backlogs and unfinished messages together.
    double handshake_s;    ///< To finish an HTTP request's head, from its first byte.
    double idle_s;         ///< Until the first line, or the next HTTP request.
    double peer_s;         ///< Without a sign of life, after which a peer counts as dead.
} net_limits;

/// Why a connection ended: its name in logs and metrics, and the status of its WebSocket close.
#define END_MAP(X)                                                                                 \
    X(CLIENT, "client", 1000)                                                                      \
    X(SERVER, "server", 1000)                                                                      \
    X(SHUTDOWN, "shutdown", 1001)                                                                  \
    X(IDLE, "idle", 1001)                                                                          \
    X(DEAD_PEER, "dead_peer", 1001)                                                                \
    X(HANDSHAKE_TIMEOUT, "handshake_timeout", 1008)                                                \
    X(BAD_FRAMING, "bad_framing", 1002)                                                            \
    X(BAD_UTF8, "bad_utf8", 1007)                                                                  \
    X(TLS, "unexpected_tls", 1002)                                                                 \
    X(TOO_LARGE, "too_large", 1009)                                                                \
    X(BACKLOG, "backlog", 1008)                                                                    \
    X(MEMORY, "memory", 1013)                                                                      \
    X(TOO_MANY, "too_many_connections", 1013)

typedef enum end_reason {
#define X(reason, name, status) END_##reason,
    END_MAP(X)
#undef X
        END_COUNT
} end_reason;

extern const net_limits net_limits_defaults;
extern const char *const end_reason_names[END_COUNT];

typedef struct net_stats {
    uint64_t connections; ///< Open now.
    uint64_t accepted, ended[END_COUNT];
    uint64_t bytes_in, bytes_out;
    uint64_t buffered_bytes; ///< Held now by single connections.
    uint64_t responses[6];   ///< By the first digit of the HTTP status.
    double load;             ///< The share of one core that the hub was last told of.
} net_stats;

typedef struct net_service {
    uv_loop_t *loop;
    hub *hub;
    const struct conn_protocol *http; ///< For connections that do not speak JSON lines.
    net_limits limits;
    bool crowded; ///< Connections are being refused, so idle ones get less time.
    net_stats stats;
    text_store unsent;
} net_service;

/// What counts against `buffer_bytes`.
static inline uint64_t net_buffered_bytes(const net_service *service) {
    return service->stats.buffered_bytes + service->unsent.memory;
}

#endif
