// What the cmocka suites of the network code share.
#ifndef CAROM_NET_FIXTURE_H
#define CAROM_NET_FIXTURE_H

#include "server/catalog.h"
#include "tests/support/fake_net.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static fake_net net;
static catalog *scenes;

static inline int load_scenes(void **state) {
    (void)state;
    scenes = catalog_create(NULL, NULL);
    return scenes ? 0 : -1;
}

static inline int free_scenes(void **state) {
    (void)state;
    catalog_destroy(scenes);
    return 0;
}

static inline int start_net(void **state) {
    (void)state;
    fake_net_start(&net, scenes, hub_defaults().limits);
    return 0;
}

static inline int stop_net(void **state) {
    (void)state;
    fake_net_stop(&net);
    return 0;
}

/// Starts afresh, with one peer.
static inline fake_peer *reconnect(void) {
    const http_server old = net.http;
    stop_net(NULL);
    start_net(NULL);
    net.http.routes = old.routes;
    net.service.limits = old.net.limits;
    net.http.origins = old.origins;
    return fake_net_connect(&net);
}

#define NET_TEST(name) cmocka_unit_test_setup_teardown(name, start_net, stop_net)
#define TEST(name) static void name(void **state __attribute__((unused)))

static inline void send_in_pieces(fake_peer *peer, const char *bytes, size_t size, size_t piece) {
    for (size_t at = 0; at < size; at += piece) {
        assert_true(fake_peer_send(peer, bytes + at, size - at < piece ? size - at : piece));
        fake_net_settle(&net);
    }
}

static inline void say(fake_peer *peer, const char *text) {
    send_in_pieces(peer, text, strlen(text), 16 << 10);
}

static inline void pass_seconds(int seconds) {
    for (int i = 0; i < 2 * seconds; i++) fake_net_pass(&net, 500);
}

static inline int count_received(const fake_peer *peer, const char *text) {
    const size_t size = strlen(text);
    int count = 0;
    for (size_t at = 0; at + size <= peer->received.length; at++) {
        count += memcmp(peer->received.data + at, text, size) == 0;
    }
    return count;
}

#define assert_received(peer, text)                                                                \
    do {                                                                                           \
        if (!count_received(peer, text)) fail_msg("no %s in: %s", text, (peer)->received.data);    \
    } while (0)

#define assert_ended(peer, why)                                                                    \
    do {                                                                                           \
        assert_int_not_equal((peer)->conn.stage, STAGE_OPEN);                                      \
        assert_string_equal(end_reason_names[(peer)->conn.reason], why);                           \
    } while (0)

#endif
