// Real connections and a real hub, with no sockets and a clock that the test turns.
#ifndef CAROM_FAKE_NET_H
#define CAROM_FAKE_NET_H

#include "server/api/api.h"
#include "server/net/conn.h"

enum { FAKE_PEERS_MAX = 4 };

typedef struct fake_peer {
    conn conn;
    buffer received; ///< What the server has written to it.
    size_t window;   ///< How much more it will take.
    bool changed, gone, released;
} fake_peer;

/// It must stay where it is.
typedef struct fake_net {
    uv_loop_t loop;
    union { // Each begins with the next.
        api_server api;
        http_server http;
        net_service service;
    };
    uint64_t now_ns, random;
    fake_peer peers[FAKE_PEERS_MAX];
    size_t peer_count;
} fake_net;

void fake_net_start(fake_net *net, catalog *scenes, hub_limits limits);
void fake_net_stop(fake_net *net);

/// A new peer that takes all it is sent.
fake_peer *fake_net_connect(fake_net *net);

/// Runs the hub, the thread pool and the connections until they rest.
void fake_net_settle(fake_net *net);

void fake_net_pass(fake_net *net, uint32_t elapsed_ms);

/// One read. Returns false, and does nothing, if the connection is not reading.
bool fake_peer_send(fake_peer *peer, const void *bytes, size_t size);

/// The peer reads so much more.
void fake_peer_open_window(fake_peer *peer, size_t size);

/// Appends a masked frame, as a client sends it. `first_byte` has the flags and the opcode.
void fake_frame(buffer *out, uint8_t first_byte, const void *payload, size_t size);

extern const char FAKE_HANDSHAKE[];

#endif
