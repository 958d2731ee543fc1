#include "server/net/service.h"

#include "server/net/websocket.h"

const char *const end_reason_names[END_COUNT] = {
#define X(reason, name, status) name,
    END_MAP(X)
#undef X
};

net_service service_defaults(void) {
    const net_limits limits = {
        .connections = 10000,
        .per_address = 5000,
        .message_bytes = 1 << 18, // Fits a full scene object, and parses in about a tick.
        .backlog_bytes = 1 << 20,
        .buffer_bytes = 256 << 20,
        .handshake_s = 10,
        .idle_s = 300,
        .peer_s = 60,
    };
    return (net_service){.limits = limits};
}

void service_release(net_service *service) {
    frame_reader_destroy(service->spare_reader);
    service->spare_reader = NULL;
}
