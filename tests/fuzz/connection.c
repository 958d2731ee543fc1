// A connection as a whole: sniffing, lines, HTTP and WebSocket, with the routes and the hub behind.
// The input is what the client sends. A '`' ends a read, and the byte after it says what happens
// between that read and the next.
#include "tests/fuzz/fuzz.h"
#include "tests/support/fake_net.h"

enum { MESSAGE_BYTES = 2000, BACKLOG_BYTES = 4000 };

static void act(fake_net *net, fake_peer *peer, char action) {
    conn *c = &peer->conn;
    if (action == 'w') fake_peer_send(peer, FAKE_HANDSHAKE, strlen(FAKE_HANDSHAKE));
    if (action == 's') peer->window = 0;
    if (action == 'r') fake_peer_open_window(peer, 7);
    if (action == 'R') fake_peer_open_window(peer, 100000);
    if (action == 'g') peer->gone = true;
    if (action == 't') fake_net_pass(net, 17);
    if (action == 'T') fake_net_pass(net, 11000);
    if (action == 'f' && !c->client && !conn_is_http(c)) c->refusal = "full";
    if (action == 'e' && !peer->released && conn_wants_input(c)) {
        conn_end_input(c);
        peer->changed = true;
    }
}

static void send_read(fake_peer *peer, const char *bytes, size_t size, bool framed) {
    buffer frame = {0};
    if (framed) fake_frame(&frame, 0x81, bytes, size);
    fake_peer_send(peer, framed ? frame.data : bytes, framed ? frame.length : size);
    buffer_release(&frame);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fake_net net;
    fake_net_start(&net, built_in_scenes(), small_limits());
    net.service.limits.message_bytes = MESSAGE_BYTES;
    net.service.limits.backlog_bytes = BACKLOG_BYTES;
    net.http.origins = (flag_list){{"https://a.test"}, 1};
    fake_peer *peer = fake_net_connect(&net);

    for (const char *at = (const char *)data, *end = at + size; at < end;) {
        const char *mark = memchr(at, '`', (size_t)(end - at - 1));
        const char action = mark ? mark[1] : '\0';
        send_read(peer, at, (size_t)((mark ? mark : end) - at), action == 'm');
        act(&net, peer, action);
        fake_net_settle(&net);
        const conn *c = &peer->conn;
        REQUIRE(conn_is_http(c) || c->inbox.length <= MESSAGE_BYTES);
        REQUIRE(backlog_size(&c->backlog) <= (16 << 10) + 3 * c->backlog.largest);
        REQUIRE(peer->released || c->link.congested == (backlog_size(&c->backlog) > 0));
        at = mark ? mark + 2 : end;
    }
    fake_net_stop(&net);
    return 0;
}
