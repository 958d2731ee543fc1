// Requests, routes and answers, on connections with no sockets.
#include "server/http/http.h"
#include "tests/support/net_fixture.h"

#include <stdio.h>

#define GET(target) "GET " target " HTTP/1.1\r\nHost: test\r\n\r\n"

static http_request *held;
static int pieces_sent;

static void echo(http_request *request) {
    const char *query = http_query(request, "a"), *header = http_header(request, "x-thing");
    buffer body = {0};
    buffer_printf(&body, "[%s|%s|%s|%s]", http_rest(request), query ? query : "-",
                  header ? header : "-", http_body(request, NULL));
    http_respond_buffer(request, 200, TYPE_TEXT, &body);
}

static void hold(http_request *request) {
    held = request;
}

static void send_more(http_request *request, void *data) {
    if (http_wants_more(request)) {
        pieces_sent += 1;
        http_write(request, "0123456789", 10, send_more, data);
    } else {
        http_end(request);
    }
}

static void stream(http_request *request) {
    pieces_sent = 0;
    http_begin(request, 200, TYPE_TEXT, 1000);
    send_more(request, NULL);
}

static const http_route test_routes[] = {
    {"GET", "/echo/*", echo, ACCESS_RESTRICTED},
    {"POST", "/echo/*", echo, ACCESS_RESTRICTED},
    {"GET", "/hold", hold, ACCESS_OPEN},
    {"GET", "/stream", stream, ACCESS_OPEN},
    {0},
};

static fake_peer *ask(const http_route *routes, const char *request) {
    net.http.routes = routes;
    fake_peer *peer = reconnect();
    say(peer, request);
    return peer;
}

static void assert_answer(const http_route *routes, const char *request, const char *expected) {
    const fake_peer *peer = ask(routes, request);
    assert_received(peer, expected);
}

TEST(a_request_may_be_split_anywhere) {
    const char request[] =
        "POST /echo/a%20b+c?b&a=1+%26%3d2&a=3 HTTP/1.1\r\nHost: test\r\nEmpty:\r\n"
        "X-Thing:  a value \r\nContent-Length: 4\r\n\r\nbody";
    net.http.routes = test_routes;
    for (size_t piece = 1; piece < sizeof request; piece++) {
        fake_peer *peer = reconnect();
        send_in_pieces(peer, request, strlen(request), piece);
        assert_received(peer, "\r\n\r\n[a b+c|1 &=2|a value|body]");
        assert_int_equal(peer->conn.stage, STAGE_OPEN);
        assert_int_equal(conn_memory(&peer->conn), 0);
    }
}

TEST(a_body_may_be_chunked_or_wait_for_leave) {
    assert_answer(test_routes,
                  "POST /echo/ HTTP/1.1\r\nHost: test\r\nTransfer-Encoding: chunked\r\n\r\n"
                  "2\r\nab\r\n1\r\nc\r\n0\r\nX-Thing: late\r\n\r\n",
                  "[|-|-|abc]");
    assert_answer(
        test_routes,
        "POST /echo/ HTTP/1.1\r\nHost: test\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\n",
        "HTTP/1.1 100 Continue\r\n\r\n");
}

TEST(malformed_requests_get_400_and_a_close) {
    const char *const requests[] = {
        GET("/echo/../x"),
        GET("/echo/%2e%2e/x"),
        GET("/echo/..%2fx"),
        GET("/echo/./x"),
        GET("/echo/%00"),
        GET("/echo/?a=%00"),
        GET("*"),
        GET("ftp://test/echo/"),
        "GET /echo/ HTTP/1.1\r\n\r\n",
        "GET /echo/ HTTP/1.1\r\nHost: a\r\nHost: a\r\n\r\n",
        "GET /echo/ HTTP/1.0\r\nHost: a\r\nhost: b\r\n\r\n",
        "GET /echo/ HTTP/1.1\r\nHost: a b\r\n\r\n",
        "GET /echo/ HTTP/1.1\r\nHost: a/b\r\n\r\n",
        "GET /echo/ HTTP/1.1\r\nHost: me@a\r\n\r\n",
        "GET /echo/ HTTP/1.1\r\nHost: a:x\r\n\r\n",
        "GET /echo/ HTTP/1.1\r\nHost : a\r\n\r\n",
        "GET /echo/ HTTP/1.1\r\nHost: a\r\nX-Thing : b\r\n\r\n",
        "POST /echo/ HTTP/1.1\r\nHost: a\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n",
        "POST /echo/ HTTP/1.1\r\nHost: a\r\nContent-Length: -1\r\n\r\n",
        "POST /echo/ HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: gzip\r\n\r\n",
        "POST /echo/ HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n",
        "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
    };
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
        const fake_peer *peer = ask(test_routes, requests[i]);
        assert_received(peer, "HTTP/1.1 400 ");
        assert_ended(peer, "bad_framing");
    }
}

TEST(a_large_head_or_body_is_refused_before_it_has_all_come) {
    net.service.limits.message_bytes = 100;
    assert_answer(test_routes, "POST /echo/ HTTP/1.1\r\nHost: test\r\nContent-Length: 101\r\n\r\n",
                  "at most 100 bytes");
    buffer text = {0};
    buffer_printf(
        &text,
        "POST /echo/ HTTP/1.1\r\nHost: test\r\nTransfer-Encoding: chunked\r\n\r\nfff\r\n%101d", 0);
    assert_answer(test_routes, text.data, "HTTP/1.1 413 ");
    buffer_clear(&text);
    buffer_printf(&text, "GET /%040000d", 0);
    assert_answer(test_routes, text.data, "HTTP/1.1 414 ");
    buffer_clear(&text);
    buffer_printf(&text, "GET / HTTP/1.1\r\nX-Thing: %040000d", 0);
    assert_answer(test_routes, text.data, "HTTP/1.1 431 ");
    buffer_release(&text);
}

#define WITH(line, headers) line " HTTP/1.1\r\nHost: test\r\n" headers "\r\n\r\n"

TEST(what_is_unusual_but_allowed_is_served) {
    const char *const cases[][2] = {
        {"\r\n\r\n" GET("/echo/a"), "[a|"},
        {GET("/echo/a") "\r\n" GET("/echo/b"), "[b|"},
        {GET("/echo/?a=100%"), "[|100%|"},
        {GET("/echo/5%?a=%zz%4%41"), "[5%|%zz%4A|"},
        {GET("/echo/?&&a=[{|^}]=&"), "[|[{|^}]=|"},
        {GET("/echo/?a=%0D%0A%2500"), "[|\r\n%00|"},
        {GET("https://test/echo/a?a=b"), "[a|b|"},
        {GET("HTTP://[::1]:80/echo/a"), "[a|"},
        {"GET /echo/a HTTP/1.1\r\nHost:\r\n\r\n", "[a|"},
        {"GET /echo/a HTTP/1.1\r\nHost: a_b:\r\n\r\n", "[a|"},
        {"GET /echo/a HTTP/1.1\r\nHost: [::1]:7070\r\n\r\n", "[a|"},
    };
    net.http.routes = test_routes;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_answer(test_routes, cases[i][0], cases[i][1]);
        fake_peer *peer = reconnect();
        send_in_pieces(peer, cases[i][0], strlen(cases[i][0]), 1);
        assert_received(peer, cases[i][1]);
    }
}

TEST(each_request_gets_the_status_of_the_rfc) {
    const char *const cases[][2] = {
        {WITH("BREW /", "A: b"), "501"},
        {WITH("get /", "A: b"), "501"},
        {WITH("\r\nGETS /", "A: b"), "501"},
        {WITH("CONNECT test:80", "A: b"), "501"},
        {WITH("POST /api/check", "Transfer-Encoding: gzip, chunked"), "501"},
        {"GET / HTTP/2.0\r\n\r\n", "505"},
        {"GET / HTTP/7.0\r\n\r\n", "505"},
        {WITH("GET /", "Expect: a-miracle"), "417"},
        {"GET /healthz HTTP/1.0\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\nx", "200"},
        {WITH("OPTIONS *", "A: b"), "204"},
        {GET("http://test"), "200"},
        {GET("http://test?room=a"), "200"},
        {WITH("GET /", "If-None-Match: *"), "304"},
        {WITH("HEAD /api/scenes", "If-None-Match: *"), "304"},
        {WITH("GET /nothing", "If-None-Match: *"), "404"},
        {WITH("GET /", "If-None-Match: \"*\""), "200"},
        {WITH("GET /", "If-Match: *"), "200"},
        {WITH("GET /", "If-Match: \"other\""), "412"},
        {WITH("GET /api/scenes", "If-Match: \"other\""), "412"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *answer = ask(api_routes, cases[i][0])->received.data;
        if (strncmp(answer + 9, cases[i][1], 3) != 0) fail_msg("%s got %s", cases[i][0], answer);
    }
}

TEST(a_page_of_another_origin_can_read_a_refusal) {
    const char *const requests[] = {
        WITH("POST /api/check", "Origin: https://a.test\r\nContent-Length: 9999999"),
        WITH("PUT /api/check", "Origin: https://a.test"),
        WITH("GET /api/..", "Origin: https://a.test"),
    };
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
        net.http.origins.count = 0;
        assert_answer(api_routes, requests[i], "Access-Control-Allow-Origin: *");
        net.http.origins = (flag_list){{"https://a.test"}, 1};
        assert_answer(api_routes, requests[i], "Access-Control-Allow-Origin: https://a.test");
        net.http.origins = (flag_list){{"https://b.test"}, 1};
        assert_int_equal(count_received(ask(api_routes, requests[i]), "Allow-Origin"), 0);
    }
}

TEST(a_slow_head_gets_408) {
    fake_peer *peer = ask(test_routes, "GET /echo/ HTTP/1.1\r\nHost: test\r\nX-Thing: ");
    for (int second = 0; second < 12; second++) {
        if (second <= 10) assert_int_equal(peer->conn.stage, STAGE_OPEN);
        say(peer, "x");
        pass_seconds(1);
    }
    assert_received(peer, "HTTP/1.1 408 ");
    assert_ended(peer, "handshake_timeout");
}

TEST(pipelined_requests_wait_for_a_deferred_answer) {
    fake_peer *peer = ask(test_routes, GET("/hold") GET("/echo/1") GET("/echo/2") "GET /ec");
    pass_seconds(600);
    assert_int_equal(peer->received.length, 0);
    assert_false(conn_wants_input(&peer->conn));

    http_respond(held, 200, TYPE_TEXT, "[0|", 3);
    fake_net_settle(&net);
    say(peer, "ho/3 HTTP/1.1\r\nHost: test\r\n\r\n");
    const char *at = peer->received.data;
    for (char marker[] = "[0|"; marker[1] <= '3' && at; marker[1]++) at = strstr(at, marker);
    assert_non_null(at);
}

TEST(a_request_outlives_its_client) {
    fake_peer *peer = ask(test_routes, GET("/hold?a=1"));
    conn_abort(&peer->conn, END_CLIENT);
    fake_net_settle(&net);
    assert_true(peer->released);
    assert_string_equal(http_query(held, "a"), "1");
    http_fail(held, 404, "too late");
    assert_int_equal(peer->received.length, 0);
}

TEST(a_stream_goes_at_its_reader_s_pace) {
    net.http.routes = test_routes;
    fake_peer *peer = fake_net_connect(&net);
    peer->window = 300;
    say(peer, GET("/stream"));
    assert_in_range(pieces_sent, 1, 30);
    fake_peer_open_window(peer, 10000);
    fake_net_settle(&net);
    assert_int_equal(count_received(peer, "0123456789"), 100);
    assert_true(conn_wants_input(&peer->conn));

    peer->window = 0;
    say(peer, GET("/stream"));
    pass_seconds(62);
    assert_ended(peer, "dead_peer");
    assert_int_equal(pieces_sent, 1);
}

TEST(head_has_a_length_and_no_body) {
    fake_peer *peer = ask(
        test_routes,
        "HEAD /stream HTTP/1.1\r\nHost: test\r\n\r\nHEAD /echo/ HTTP/1.1\r\nHost: test\r\n\r\n");
    assert_received(peer, "Content-Length: 1000\r\n\r\nHTTP/1.1 200");
    assert_string_equal(strstr(peer->received.data, "Content-Length: 7"),
                        "Content-Length: 7\r\n\r\n");
}

TEST(a_connection_closes_when_asked_or_idle) {
    assert_int_equal(ask(test_routes, "GET /echo/ HTTP/1.0\r\n\r\n")->conn.stage, STAGE_LINGERING);
    fake_peer *peer =
        ask(test_routes,
            "GET /echo/ HTTP/1.1\r\nHost: test\r\nConnection: close\r\n\r\n" GET("/echo/"));
    assert_int_equal(count_received(peer, "HTTP/1.1 200"), 1);
    assert_ended(peer, "client");

    peer = ask(test_routes, GET("http://test/echo/absolute"));
    assert_received(peer, "[absolute|");
    pass_seconds(302);
    assert_ended(peer, "idle");
}

TEST(unknown_paths_and_verbs_are_told_apart) {
    assert_answer(test_routes, GET("/hold/on"), "HTTP/1.1 404 ");
    assert_answer(test_routes, "DELETE /echo/ HTTP/1.1\r\nHost: test\r\n\r\n", "HTTP/1.1 405 ");
    assert_answer(test_routes, "PUT /echo/ HTTP/1.1\r\nHost: test\r\n\r\n",
                  "Allow: OPTIONS, HEAD, GET, POST\r\n");
    assert_answer(test_routes,
                  "OPTIONS /echo/ HTTP/1.1\r\nHost: test\r\nOrigin: https://a.test\r\n\r\n",
                  "Access-Control-Allow-Methods: OPTIONS, HEAD, GET, POST\r\n");
}

TEST(an_origin_must_match_as_a_whole) {
    net.http.origins = (flag_list){{"https://a.test/"}, 1};
    const char *const cases[][2] = {
        {"https://a.test", "200"},    {"http://own.test:1", "200"},
        {"http://a.test", "403"},     {"https://a.test.b", "403"},
        {"https://a.te", "403"},      {"https://a.test:1", "403"},
        {"http://own.test:2", "403"}, {"null", "403"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char request[128];
        snprintf(request, sizeof request,
                 "GET /echo/ HTTP/1.1\r\nHost: own.test:1\r\nOrigin: %s\r\n\r\n", cases[i][0]);
        assert_memory_equal(ask(test_routes, request)->received.data + 9, cases[i][1], 3);
    }
}

TEST(a_faulty_handshake_is_told_why) {
#define UPGRADE "GET /ws HTTP/1.1\r\nHost: test\r\nUpgrade: websocket\r\nConnection: upgrade\r\n"
    assert_answer(api_routes, GET("/ws"), "a proxy must pass Upgrade");
    assert_answer(api_routes, UPGRADE "Sec-WebSocket-Version: 8\r\n\r\n",
                  "Sec-WebSocket-Version: 13");
    assert_answer(api_routes, UPGRADE "Sec-WebSocket-Version: 13\r\n\r\n", "HTTP/1.1 400 ");
#define VERSION "Sec-WebSocket-Version: 13\r\n"
#define KEY(text) "Sec-WebSocket-Key: " text "\r\n"
#define GOOD_KEY KEY("dGhlIHNhbXBsZSBub25jZQ==")
    const char *const requests[] = {
        UPGRADE VERSION KEY("!!!!!!!!!!!!!!!!!!!!!!==") "\r\n",
        UPGRADE VERSION KEY("dGhlIHNhbXBsZSBub25jZQAA") "\r\n",
        UPGRADE VERSION KEY("c2hvcnQ=") "\r\n",
        UPGRADE VERSION GOOD_KEY GOOD_KEY "\r\n",
        "GET /ws HTTP/1.0\r\nUpgrade: websocket\r\nConnection: upgrade\r\n" VERSION GOOD_KEY "\r\n",
    };
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
        assert_answer(api_routes, requests[i], "HTTP/1.1 400 ");
    }
    assert_answer(api_routes,
                  WITH("GET /ws", VERSION GOOD_KEY
                       "Upgrade: h2c, WebSocket\r\nConnection: keep-alive, Upgrade"),
                  "HTTP/1.1 101 ");
}

TEST(an_offer_of_http_2_is_passed_over) {
    const fake_peer *peer = ask(
        api_routes,
        "GET /healthz HTTP/1.1\r\nHost: test\r\nUpgrade: h2c\r\nConnection: Upgrade\r\n\r\n" GET(
            "/healthz"));
    assert_int_equal(count_received(peer, "HTTP/1.1 200"), 2);
}

TEST(readiness_follows_the_service) {
    fake_peer *peer = ask(api_routes, GET("/readyz"));
    assert_received(peer, "HTTP/1.1 503 ");
    net.api.ready = true;
    say(peer, GET("/readyz"));
    assert_received(peer, "HTTP/1.1 200 ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(a_request_may_be_split_anywhere),
        NET_TEST(a_body_may_be_chunked_or_wait_for_leave),
        NET_TEST(malformed_requests_get_400_and_a_close),
        NET_TEST(a_large_head_or_body_is_refused_before_it_has_all_come),
        NET_TEST(what_is_unusual_but_allowed_is_served),
        NET_TEST(each_request_gets_the_status_of_the_rfc),
        NET_TEST(a_page_of_another_origin_can_read_a_refusal),
        NET_TEST(a_slow_head_gets_408),
        NET_TEST(pipelined_requests_wait_for_a_deferred_answer),
        NET_TEST(a_request_outlives_its_client),
        NET_TEST(a_stream_goes_at_its_reader_s_pace),
        NET_TEST(head_has_a_length_and_no_body),
        NET_TEST(a_connection_closes_when_asked_or_idle),
        NET_TEST(unknown_paths_and_verbs_are_told_apart),
        NET_TEST(an_origin_must_match_as_a_whole),
        NET_TEST(a_faulty_handshake_is_told_why),
        NET_TEST(an_offer_of_http_2_is_passed_over),
        NET_TEST(readiness_follows_the_service),
    };
    return cmocka_run_group_tests(tests, load_scenes, free_scenes);
}
