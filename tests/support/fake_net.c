#include "tests/support/fake_net.h"

#include "server/log.h"
#include "server/workers.h"

#include <stdlib.h>
#include <string.h>

// The key is the example in RFC 6455.
const char FAKE_HANDSHAKE[] = "GET /ws HTTP/1.1\r\nHost: test\r\nUpgrade: websocket\r\n"
                              "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                              "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n";

static uint64_t read_clock(void *context) {
    return ((fake_net *)context)->now_ns += 1000;
}

static void draw_random(void *context, void *bytes, size_t size) {
    fake_net *net = context;
    for (size_t i = 0; i < size; i++) {
        net->random = net->random * 6364136223846793005u + 1;
        ((uint8_t *)bytes)[i] = net->random >> 56;
    }
}

static size_t take(fake_peer *peer, byte_run run) {
    const size_t size = run.size < peer->window ? run.size : peer->window;
    buffer_append(&peer->received, run.bytes, size);
    peer->window -= size;
    return size;
}

static ssize_t write_to_peer(conn *c, byte_run first, byte_run second) {
    fake_peer *peer = (fake_peer *)c;
    if (peer->gone) return -1;
    const size_t taken = take(peer, first);
    return (ssize_t)(taken + take(peer, second));
}

static void note_change(conn *c) {
    ((fake_peer *)c)->changed = true;
}

void fake_net_start(fake_net *net, catalog *scenes, hub_limits limits) {
    log_set_level(LOG_SILENT);
    *net = (fake_net){.api.http.net = {.http = &http_protocol, .limits = net_limits_defaults}};
    hub_config config = hub_defaults();
    config.scenes = scenes;
    config.limits = limits;
    config.admin_token = "admin";
    config.context = net;
    config.now_ns = read_clock;
    config.random = draw_random;
    net->service.hub = hub_create(&config);
    net->service.loop = &net->loop;
    net->api.scenes = scenes;
    net->http.routes = api_routes;
    if (!net->service.hub || uv_loop_init(&net->loop) != 0) abort();
    net->http.workers = workers_create(&net->loop, 1);
    if (!net->http.workers) abort();
}

static void release(fake_peer *peer) {
    if (!peer->released) conn_release(&peer->conn);
    peer->released = true;
}

void fake_net_stop(fake_net *net) {
    for (size_t i = 0; i < net->peer_count; i++) release(&net->peers[i]);
    uv_run(&net->loop, UV_RUN_DEFAULT);
    for (size_t i = 0; i < net->peer_count; i++) buffer_release(&net->peers[i].received);
    hub_destroy(net->service.hub);
    api_release(&net->api);
    workers_destroy(net->http.workers);
    if (uv_loop_close(&net->loop) != 0) abort();
}

fake_peer *fake_net_connect(fake_net *net) {
    static const conn_io io = {write_to_peer, note_change};
    if (net->peer_count == FAKE_PEERS_MAX) abort();
    fake_peer *peer = &net->peers[net->peer_count++];
    conn_init(&peer->conn, &net->service, &io);
    peer->window = SIZE_MAX / 2;
    buffer_puts(&peer->received, "");
    return peer;
}

static bool settle_peers(fake_net *net) {
    bool any = false;
    for (fake_peer *peer = net->peers; peer < net->peers + net->peer_count; peer++) {
        if (!peer->changed || peer->released) continue;
        any = true;
        peer->changed = false;
        conn_settle(&peer->conn);
        if (peer->conn.stage == STAGE_DONE) release(peer);
    }
    return any;
}

void fake_net_settle(fake_net *net) {
    for (bool busy = true; busy;) {
        const uint64_t start_ns = net->now_ns;
        busy = hub_advance(net->service.hub) <= start_ns + 1000;
        if (uv_loop_alive(&net->loop)) uv_run(&net->loop, UV_RUN_DEFAULT);
        if (settle_peers(net)) busy = true;
    }
}

void fake_net_pass(fake_net *net, uint32_t elapsed_ms) {
    net->now_ns += (uint64_t)elapsed_ms * 1000000;
    for (fake_peer *peer = net->peers; peer < net->peers + net->peer_count; peer++) {
        if (!peer->released) conn_age(&peer->conn, elapsed_ms);
    }
    fake_net_settle(net);
}

bool fake_peer_send(fake_peer *peer, const void *bytes, size_t size) {
    if (peer->released || !conn_wants_input(&peer->conn)) return false;
    // An exact copy lets the sanitizers see a read past its end, or a pointer that is kept.
    char *copy = malloc(size ? size : 1);
    if (!copy) abort();
    memcpy(copy, bytes, size);
    conn_receive(&peer->conn, copy, size);
    free(copy);
    peer->changed = true;
    return true;
}

void fake_peer_open_window(fake_peer *peer, size_t size) {
    peer->window += size;
    if (peer->released || !peer->conn.link.congested) return;
    conn_writable(&peer->conn);
    peer->changed = true;
}

void fake_frame(buffer *out, uint8_t first_byte, const void *payload, size_t size) {
    const uint8_t mask[] = {0x37, 0xfa, 0x21, 0x3d};
    const int length_bytes = size < 126 ? 0 : size < 65536 ? 2 : 8;
    const uint8_t length = length_bytes == 0 ? size : length_bytes == 2 ? 126 : 127;
    buffer_append(out, (uint8_t[]){first_byte, 0x80 | length}, 2);
    for (int i = length_bytes; i-- > 0;) buffer_append(out, &(uint8_t){size >> 8 * i}, 1);
    buffer_append(out, mask, sizeof mask);
    for (size_t i = 0; i < size; i++) {
        buffer_append(out, &(uint8_t){((const uint8_t *)payload)[i] ^ mask[i % 4]}, 1);
    }
}
