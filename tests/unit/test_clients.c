#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <math.h>
#include <string.h>

#include "clients/address.h"
#include "clients/framer.h"
#include "clients/load/histogram.h"
#include "protocol/wire/message_reader.h"

static void assert_address(const char *url, bool websocket, const char *host, int port,
                           const char *path) {
    address server;
    assert_null(address_parse(url, &server));
    assert_int_equal(server.websocket, websocket);
    assert_string_equal(server.host, host);
    assert_int_equal(server.port, port);
    assert_string_equal(server.path, path);
}

static void urls_are_read(void **state) {
    (void)state;
    assert_address("tcp://127.0.0.1:9", false, "127.0.0.1", 9, "/ws");
    assert_address("tcp://localhost", false, "localhost", 7070, "/ws");
    assert_address("ws://[::1]:7071/games/ws?node=b", true, "::1", 7071, "/games/ws?node=b");
    assert_address("ws://localhost/", true, "localhost", 80, "/ws");
    assert_address("http://localhost:7070", true, "localhost", 7070, "/ws");
    assert_address("http://localhost/games/", true, "localhost", 80, "/games/ws");
    assert_address("tcp://[fe80::1%eth0]:9", false, "fe80::1%eth0", 9, "/ws");
    assert_address("ws://my_host/ws?key=a|b%#[]", true, "my_host", 80, "/ws?key=a|b%#[]");

    static const char *const wrong[] = {
        "localhost:7070", "wss://a/ws", "tcp://",   "tcp://a:0",       "tcp://a:65536",
        "tcp://a:7x",     "tcp://a:",   "ws://[::", "ws://a/\r\nX: y",
    };
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        assert_non_null(address_parse(wrong[i], &(address){0}));
    }
}

static void assert_skimmed(const char *text, int bat, int64_t tick, int64_t ack) {
    int64_t found_tick, found_ack;
    message_peek_state(text, strlen(text), bat, &found_tick, &found_ack);
    assert_int_equal(found_tick, tick);
    assert_int_equal(found_ack, ack);
}

static void a_state_is_skimmed_for_one_bat(void **state) {
    (void)state;
    const char *text = "{\"type\":\"state\",\"tick\":91,\"balls\":[{\"id\":0}],\"bats\":[{\"id\":0,"
                       "\"ack\":7},{\"id\":1},{\"id\":2,\"ack\": 12}],\"events\":[{\"tick\":90}]}";
    assert_skimmed(text, 0, 91, 7);
    assert_skimmed(text, 1, 91, -1);
    assert_skimmed(text, 2, 91, 12);
    assert_skimmed(text, -1, 91, -1);
    assert_skimmed("{\"bats\":[{\"ack\":", 0, -1, -1);
}

static void a_rejoin_keeps_the_terms_and_gains_the_place(void **state) {
    (void)state;
    const char *text = "{\"type\":\"welcome\",\"room\":\"r\",\"token\":\"new\",\"bat\":null,"
                       "\"scene\":{\"size\":[8,6],\"tick_rate\":30}}";
    server_message welcome;
    message_read(text, strlen(text), &welcome);
    assert_int_equal(welcome.type, MESSAGE_WELCOME);
    assert_true(welcome.bat == -1 && welcome.tick_rate == 30 && welcome.size.y == 6);

    buffer join = {0}, out = {0};
    buffer_puts(&join, "{\"type\":\"join\",\"token\":\"old\",\"key\":\"k\"}");
    message_write_rejoin(&welcome, &join, &out);
    assert_string_equal(out.data,
                        "{\"type\":\"join\",\"key\":\"k\",\"room\":\"r\",\"token\":\"new\"}");
    buffer_release(&join);
    buffer_release(&out);
}

static void quantiles_are_within_one_percent(void **state) {
    (void)state;
    static histogram times;
    assert_true(isnan(histogram_quantile_ms(&times, 0.5)));
    for (uint32_t us = 1; us <= 100000; us++) histogram_add(&times, us);
    for (int step = 1; step <= 1000; step++) {
        const double ms = histogram_quantile_ms(&times, step / 1000.0);
        assert_true(ms >= step / 10.0 && ms <= step / 10.0 * 1.01);
    }
    histogram_add(&times, UINT32_MAX);
    assert_true(histogram_quantile_ms(&times, 1) == UINT32_MAX / 1000.0);
}

static void frames_are_read_however_they_are_cut(void **state) {
    (void)state;
    char long_text[5001] = "";
    memset(long_text, 'x', 5000);
    // Text in two fragments with a ping between, binary, empty text, long text, and a close.
    static const char start[] = "\x01\x02{\"\x89\x02hi\x80\x02\"}\x82\x01?\x81\x00\x81\x7e\x13\x88";
    buffer stream = {0}, wanted = {0};
    buffer_append(&stream, start, sizeof start - 1);
    buffer_printf(&stream, "%s\x88\x02\x03\xf1", long_text);
    buffer_printf(&wanted, "{\"\"}||%s|", long_text);

    for (size_t cut = 1; cut < 2 * stream.length; cut += 1 + cut / 8) {
        buffer out = {0}, got = {0};
        framer *frames = framer_create(&out, 5000);
        for (size_t at = 0; at < stream.length; at += cut) {
            framer_feed(frames, stream.data + at,
                        cut < stream.length - at ? cut : stream.length - at);
            const char *text;
            for (size_t size; framer_next(frames, &text, &size);) {
                buffer_printf(&got, "%.*s|", (int)size, text);
            }
        }
        assert_string_equal(got.data, wanted.data);
        assert_non_null(strstr(framer_end_reason(frames), "code 1009"));
        // A masked pong with the ping's payload, and then a close.
        assert_int_equal(out.length, 16);
        assert_memory_equal(out.data, "\x8a\x82", 2);
        assert_int_equal(out.data[2] ^ out.data[6], 'h');
        assert_memory_equal(out.data + 8, "\x88\x82", 2);
        framer_destroy(frames);
        buffer_release(&out);
        buffer_release(&got);
    }
    buffer_release(&stream);
    buffer_release(&wanted);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_are_read_however_they_are_cut),
        cmocka_unit_test(urls_are_read),
        cmocka_unit_test(a_state_is_skimmed_for_one_bat),
        cmocka_unit_test(a_rejoin_keeps_the_terms_and_gains_the_place),
        cmocka_unit_test(quantiles_are_within_one_percent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
