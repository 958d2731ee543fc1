// Lines and WebSocket frames, backlogs and time-outs, on connections with no sockets.
#include "tests/support/net_fixture.h"

#include <stdio.h>

#define PING(id) "{\"type\":\"ping\",\"id\":" #id "}"
#define PONG(id) "{\"type\":\"pong\",\"id\":" #id "}"

enum { TEXT = 1, BINARY = 2, CLOSE = 8, WS_PING = 9, WS_PONG = 10, FINAL = 0x80 };

static fake_peer *upgrade(fake_peer *peer) {
    say(peer, FAKE_HANDSHAKE);
    assert_received(peer, "HTTP/1.1 101 ");
    buffer_clear(&peer->received);
    return peer;
}

static void send_frame(fake_peer *peer, uint8_t first_byte, const char *payload) {
    buffer frame = {0};
    fake_frame(&frame, first_byte, payload, strlen(payload));
    send_in_pieces(peer, frame.data, frame.length, 16 << 10);
    buffer_release(&frame);
}

static void assert_closed_with(const fake_peer *peer, int status) {
    assert_true(peer->received.length >= 4);
    const uint8_t frame[] = {FINAL | CLOSE, 2, status >> 8, status & 255};
    assert_memory_equal(peer->received.data + peer->received.length - 4, frame, 4);
}

/// A ping of exactly this size.
static buffer padded_ping(size_t size) {
    buffer text = {0};
    buffer_printf(&text, "%*s", (int)size, PING(1));
    return text;
}

// ---- Lines --------------------------------------------------------------------------------------

TEST(lines_may_be_split_anywhere) {
    const char input[] = "\r\n \t\n" PING(1) "\r\n\n" PING(2) "\n";
    for (size_t piece = 1; piece < sizeof input; piece++) {
        fake_peer *peer = reconnect();
        send_in_pieces(peer, input, strlen(input), piece);
        assert_string_equal(peer->received.data, PONG(1) "\n" PONG(2) "\n");
        assert_int_equal(conn_memory(&peer->conn), 0);
    }
}

TEST(a_line_that_only_begins_like_http_is_a_line) {
    const char *const lines[] = {"GET\n",   "GETTING /\n", "GETTING / HTT\n", "\r\nhello you two\n",
                                 "hello\n", "P\n"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        fake_peer *peer = reconnect();
        send_in_pieces(peer, lines[i], strlen(lines[i]), 1);
        say(peer, PING(1) "\n");
        assert_received(peer, "bad_json");
        assert_received(peer, PONG(1));
    }
}

TEST(a_tls_greeting_is_closed) {
    fake_peer *peer = fake_net_connect(&net);
    say(peer, "\x16\x03\x01");
    assert_ended(peer, "unexpected_tls");
}

TEST(the_last_line_needs_no_newline) {
    fake_peer *peer = fake_net_connect(&net);
    say(peer, PING(1) "\n" PING(2));
    conn_end_input(&peer->conn);
    fake_net_settle(&net);
    assert_string_equal(peer->received.data, PONG(1) "\n" PONG(2) "\n");
    assert_true(peer->released);
}

TEST(a_line_may_reach_the_limit_but_not_pass_it) {
    net.service.limits.message_bytes = 40000;
    fake_peer *peer = fake_net_connect(&net);
    buffer line = padded_ping(40000);
    say(peer, line.data);
    say(peer, "\n");
    assert_received(peer, PONG(1));
    assert_int_equal(conn_memory(&peer->conn), 0);

    say(peer, line.data);
    say(peer, " ");
    assert_received(peer, "at most 40000 bytes");
    assert_ended(peer, "too_large");
    assert_int_equal(hub_get_stats(net.service.hub)->clients, 0);
    buffer_release(&line);

    // It goes on reading, so that the error is not lost to a reset, but not for ever.
    assert_true(conn_wants_input(&peer->conn));
    pass_seconds(4);
    assert_true(peer->released);
}

// ---- WebSocket ----------------------------------------------------------------------------------

TEST(the_handshake_gives_the_answer_of_the_rfc) {
    fake_peer *peer = fake_net_connect(&net);
    say(peer, FAKE_HANDSHAKE);
    assert_received(peer, "Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n");
}

TEST(frames_may_be_split_anywhere) {
    buffer input = {0}, padded = padded_ping(300);
    buffer_puts(&input, FAKE_HANDSHAKE);
    fake_frame(&input, TEXT, "{\"type\":", 8);
    fake_frame(&input, FINAL | WS_PING, "between", 7);
    fake_frame(&input, 0, "", 0);
    fake_frame(&input, FINAL, "\"ping\",\"id\":2}", 14);
    fake_frame(&input, FINAL | TEXT, padded.data, padded.length);
    for (size_t piece = 1; piece <= input.length; piece++) {
        fake_peer *peer = reconnect();
        send_in_pieces(peer, input.data, input.length, piece);
        assert_string_equal(strstr(peer->received.data, "\r\n\r\n") + 4,
                            "\x8a\007between\x81\x16" PONG(2) "\x81\x16" PONG(1));
        assert_null(peer->conn.state);
    }
    buffer_release(&input);
    buffer_release(&padded);
}

TEST(a_half_sent_frame_does_not_disturb_another_client) {
    fake_peer *slow = upgrade(fake_net_connect(&net)), *other = upgrade(fake_net_connect(&net));
    buffer frame = {0};
    fake_frame(&frame, FINAL | TEXT, PING(1), strlen(PING(1)));
    for (size_t i = 0; i < frame.length; i++) {
        send_in_pieces(slow, frame.data + i, 1, 1);
        send_frame(other, FINAL | TEXT, PING(2));
    }
    assert_int_equal(count_received(slow, PONG(1)), 1);
    assert_int_equal(count_received(other, PONG(2)), frame.length);
    buffer_release(&frame);
}

TEST(lengths_are_right_at_each_boundary_both_ways) {
    const struct {
        size_t size, header_size;
        const char *header;
    } cases[] = {{125, 2, "\x81\x7d"},
                 {126, 4, "\x81\x7e\x00\x7e"},
                 {65535, 4, "\x81\x7e\xff\xff"},
                 {65536, 10, "\x81\x7f\0\0\0\0\0\1\0\0"}};
    fake_peer *peer = upgrade(fake_net_connect(&net));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        buffer text = padded_ping(cases[i].size);
        send_frame(peer, FINAL | TEXT, text.data);
        assert_received(peer, PONG(1));
        assert_null(peer->conn.state);

        buffer_clear(&peer->received);
        peer->conn.link.ops->send(&peer->conn.link, text.data, text.length);
        assert_int_equal(peer->received.length, cases[i].header_size + cases[i].size);
        assert_memory_equal(peer->received.data, cases[i].header, cases[i].header_size);
        buffer_release(&text);
    }
}

#define RUN(text)                                                                                  \
    { text, sizeof(text) - 1 }

/// Sends a ping, the frames and another ping: all at once, and then a byte at a time. Only the
/// first ping may be answered.
static void assert_frames_close_with(byte_run frames, int status) {
    buffer input = {0};
    fake_frame(&input, FINAL | TEXT, PING(1), strlen(PING(1)));
    buffer_append(&input, frames.bytes, frames.size);
    const size_t decisive = input.length;
    fake_frame(&input, FINAL | TEXT, PING(2), strlen(PING(2)));
    for (int slowly = 0; slowly < 2; slowly++) {
        fake_peer *peer = upgrade(reconnect());
        const size_t first = slowly ? decisive : input.length;
        send_in_pieces(peer, input.data, first, slowly ? 1 : first);
        assert_closed_with(peer, status);
        assert_received(peer, PONG(1));
        assert_int_equal(count_received(peer, PONG(2)), 0);
    }
    buffer_release(&input);
}

static void assert_frame_closes_with(uint8_t first_byte, byte_run payload, int status) {
    buffer frame = {0};
    fake_frame(&frame, first_byte, payload.bytes, payload.size);
    assert_frames_close_with((byte_run){frame.data, frame.length}, status);
    buffer_release(&frame);
}

TEST(frames_that_break_the_rules_close_with_1002) {
    const byte_run cases[] = {
        RUN("\x81\x01"),                                 // No mask.
        RUN("\x80\x80"),                                 // A continuation of nothing,
        RUN("\x00\x80"),                                 // which may be unfinished too,
        RUN("\x02\x80\0\0\0\0\x80\x80\0\0\0\0\x80\x80"), // or follow a finished message.
        RUN("\x01\x80\0\0\0\0\x81\x80"),                 // A message inside a message.
        RUN("\x09\x80"),                                 // Control frames in fragments.
        RUN("\x0a\x80"),                                 //
        RUN("\x08\x80"),                                 //
        RUN("\x89\xfe"),                                 // Long control frames.
        RUN("\x88\xfe"),                                 //
        RUN("\x88\x81"),                                 // Half a status.
        RUN("\x81\xfe\0\x7d"),                           // Lengths that have a shorter form.
        RUN("\x81\xff\0\0\0\0\0\0\xff\xff"),             //
        RUN("\x81\xff\x80\0\0\0\0\0\0\0"),               // A length with its top bit set.
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_frames_close_with(cases[i], 1002);
    }
    for (int bits = 1; bits < 8; bits++) {
        assert_frame_closes_with(FINAL | bits << 4 | (bits % 2 ? TEXT : WS_PING), NO_BYTES, 1002);
    }
    for (int opcode = 3; opcode < 16; opcode++) {
        if (opcode < CLOSE || opcode > WS_PONG)
            assert_frame_closes_with(FINAL | opcode, NO_BYTES, 1002);
    }
}

TEST(a_ping_comes_back_whole_and_a_stray_pong_is_ignored) {
    char payload[125];
    memset(payload, 0xfe, sizeof payload);
    for (size_t size = 0; size <= sizeof payload; size += 25) {
        fake_peer *peer = upgrade(reconnect());
        buffer input = {0};
        fake_frame(&input, FINAL | WS_PONG, payload, size);
        for (int i = 0; i < 10; i++) fake_frame(&input, FINAL | WS_PING, payload, size);
        send_in_pieces(peer, input.data, input.length, 7);
        assert_int_equal(peer->received.length, 10 * (2 + size));
        assert_memory_equal(peer->received.data + peer->received.length - size, payload, size);
        buffer_release(&input);
    }
}

TEST(text_that_is_not_utf8_closes_with_1007_at_its_first_wrong_byte) {
    const byte_run hopeless[] = {
        RUN("\x80"),
        RUN("a\xbf"),
        RUN("\xc0"),
        RUN("\xc1"),
        RUN("\xc2 "),
        RUN("\xe0\x9f"),
        RUN("\xed\xa0"),
        RUN("\xe2\x82\xc2"),
        RUN("\xf0\x8f"),
        RUN("\xf4\x90"),
        RUN("\xf0\x90\x80 "),
        RUN("\xf5"),
        RUN("\xfe"),
        RUN("\xff"),
        RUN("\xce\xba\xba"),
        RUN("0123456789abcde\xff"),
        RUN("0123456\xc2zzzzzzzz"),
    };
    for (size_t i = 0; i < sizeof hopeless / sizeof *hopeless; i++) {
        const byte_run text = hopeless[i];
        assert_frame_closes_with(FINAL | TEXT, text, 1007);

        buffer frames = {0}; // A fragment for each byte, and no last one.
        for (size_t at = 0; at < text.size; at++)
            fake_frame(&frames, at ? 0 : TEXT, text.bytes + at, 1);
        assert_frames_close_with((byte_run){frames.data, frames.length}, 1007);

        buffer_clear(&frames); // The start of a longer frame.
        buffer_append(&frames, "\x81\xe4\0\0\0\0", 6);
        buffer_append(&frames, text.bytes, text.size);
        assert_frames_close_with((byte_run){frames.data, frames.length}, 1007);
        buffer_release(&frames);
    }
    const byte_run cut_short[] = {RUN("\xc2"), RUN("\xe2\x82"), RUN("\xf0\x9f\x8e")};
    for (size_t i = 0; i < 3; i++) assert_frame_closes_with(FINAL | TEXT, cut_short[i], 1007);
}

TEST(a_character_may_be_split_between_fragments_and_pings) {
    // The first and the last character of each range.
    const char text[] =
        "{\"type\":\"ping\",\"id\":1,\"a\":\"\x7f\xc2\x80\xdf\xbf\xe0\xa0\x80\xed\x9f\xbf"
        "\xee\x80\x80\xef\xbf\xbf\xf0\x90\x80\x80\xf4\x8f\xbf\xbf\"}";
    fake_peer *peer = upgrade(fake_net_connect(&net));
    for (size_t i = 0; text[i]; i++) {
        send_frame(peer, i ? 0 : TEXT, (char[]){text[i], '\0'});
        send_frame(peer, FINAL | WS_PING, "\xff");
    }
    send_frame(peer, FINAL, "");
    assert_received(peer, PONG(1));
}

TEST(a_line_that_is_not_utf8_gets_an_error_and_stays_open) {
    fake_peer *peer = fake_net_connect(&net);
    say(peer, "{\"type\":\"ping\",\"a\":\"\xff\"}\n" PING(1) "\n");
    assert_received(peer, "bad_json");
    assert_received(peer, PONG(1));
}

TEST(a_close_must_have_a_status_that_may_be_sent_and_a_reason_in_utf8) {
    const int good[] = {1000, 1001, 1002, 1003, 1007, 1011, 1014, 3000, 3999, 4000, 4999};
    const int bad[] = {0, 999, 1004, 1005, 1006, 1015, 1016, 1100, 2999, 5000, 65535};
    for (size_t i = 0; i < 11; i++) {
        const uint16_t statuses[] = {htons(good[i]), htons(bad[i])};
        assert_frame_closes_with(FINAL | CLOSE, (byte_run){(const char *)&statuses[0], 2}, 1000);
        assert_frame_closes_with(FINAL | CLOSE, (byte_run){(const char *)&statuses[1], 2}, 1002);
    }
    char longest[126];
    snprintf(longest, sizeof longest, "\x03\xe8%123s", "\xc3\xa9");
    assert_frame_closes_with(FINAL | CLOSE, (byte_run){longest, 125}, 1000);
    assert_frame_closes_with(FINAL | CLOSE, (byte_run){longest, 124}, 1007);
    assert_frame_closes_with(FINAL | CLOSE, NO_BYTES, 1000);
    assert_frames_close_with((byte_run)RUN("\x01\x81\0\0\0\0\xc3\x88\x80\0\0\0\0"), 1000);
}

TEST(binary_and_empty_messages_get_errors_and_stay_open) {
    fake_peer *peer = upgrade(fake_net_connect(&net));
    send_frame(peer, FINAL | BINARY, "\xff");
    assert_received(peer, "expected a text message");
    send_frame(peer, FINAL | TEXT, "");
    assert_received(peer, "bad_json");
    assert_int_equal(peer->conn.stage, STAGE_OPEN);
}

TEST(a_huge_frame_is_refused_at_its_header) {
    fake_peer *peer = upgrade(fake_net_connect(&net));
    send_in_pieces(peer, "\x81\xff\x7f\xff\xff\xff\xff\xff\xff\xff", 10, 10);
    assert_received(peer, "too_large");
    assert_closed_with(peer, 1009);
}

TEST(fragments_count_together_against_the_limit) {
    net.service.limits.message_bytes = 15;
    fake_peer *peer = upgrade(fake_net_connect(&net));
    send_frame(peer, TEXT, "12345678");
    assert_int_equal(peer->conn.stage, STAGE_OPEN);
    send_frame(peer, 0, "12345678");
    assert_closed_with(peer, 1009);
}

// ---- Backlogs -----------------------------------------------------------------------------------

TEST(a_started_message_is_finished_before_a_pong) {
    fake_peer *peer = upgrade(fake_net_connect(&net));
    peer->window = 5;
    send_frame(peer, FINAL | TEXT, PING(1));
    assert_true(peer->conn.link.congested);
    send_frame(peer, FINAL | WS_PING, "hi");
    for (int i = 0; i < 30; i++) fake_peer_open_window(peer, 1);
    assert_string_equal(peer->received.data, "\x81\x16" PONG(1) "\x8a\x02hi");
    assert_false(peer->conn.link.congested);
    assert_int_equal(conn_memory(&peer->conn), 0);
}

TEST(a_backlog_is_capped_but_a_welcome_and_a_state_of_any_size_fit) {
    net.service.limits.backlog_bytes = 1024;
    fake_peer *peer = fake_net_connect(&net);
    peer->window = 0;
    say(peer, PING(1) "\n");
    buffer large = padded_ping(500000);
    for (int i = 0; i < 2; i++)
        peer->conn.link.ops->send(&peer->conn.link, large.data, large.length);
    buffer_release(&large);

    int pings = 0;
    for (; !peer->released; pings++) say(peer, PING(1) "\n");
    assert_in_range(pings, 1024 / 23 - 1, 1024 / 23 + 2);
    assert_ended(peer, "backlog");
}

TEST(stalled_readers_share_what_their_messages_end_with) {
    enum { SIZE = 50000 };
    static char text[SIZE];
    for (size_t i = 0; i < SIZE; i++) text[i] = (char)('a' + i * i % 23);
    fake_peer *peers[3];
    for (size_t i = 0; i < 3; i++) {
        peers[i] = fake_net_connect(&net);
        say(peers[i], PING(1) "\n");
        buffer_clear(&peers[i]->received);
        peers[i]->window = 9000 - 4500 * i;
        text[500] = (char)('0' + i);
        peers[i]->conn.link.ops->send(&peers[i]->conn.link, text + i, SIZE - i);
        assert_in_range(conn_memory(&peers[i]->conn), 1, 1100);
    }
    assert_int_equal(net.service.unsent.memory, SIZE);
    for (size_t i = 0; i < 3; i++) {
        while (peers[i]->conn.link.congested) fake_peer_open_window(peers[i], 777);
        text[500] = (char)('0' + i);
        assert_int_equal(peers[i]->received.length, SIZE - i + 1);
        assert_memory_equal(peers[i]->received.data, text + i, SIZE - i);
    }
    assert_int_equal(net.service.unsent.memory, 0);
}

TEST(a_stalled_reader_skips_states_and_is_kept) {
    fake_peer *peer = fake_net_connect(&net);
    say(peer, "{\"type\":\"join\"}\n");
    peer->window = 10;
    pass_seconds(100);
    assert_in_range(conn_memory(&peer->conn), 1, 2000);
    buffer_clear(&peer->received);
    fake_peer_open_window(peer, 100000);
    fake_net_pass(&net, 17);
    assert_in_range(count_received(peer, "\"type\":\"state\""), 1, 4);
}

TEST(a_close_does_not_wait_for_ever_on_a_stalled_reader) {
    fake_peer *peer = fake_net_connect(&net);
    peer->window = 0;
    say(peer, PING(1) "\n");
    conn_close(&peer->conn, END_SERVER);
    pass_seconds(4);
    assert_false(peer->released);
    pass_seconds(3);
    assert_true(peer->released);
}

// ---- Time ---------------------------------------------------------------------------------------

TEST(a_person_may_type_slowly_and_then_fall_silent) {
    fake_peer *peer = fake_net_connect(&net);
    pass_seconds(120);
    say(peer, "{\"type\":");
    pass_seconds(120);
    say(peer, "\"ping\",\"id\":1}\n");
    pass_seconds(3600);
    assert_int_equal(peer->conn.stage, STAGE_OPEN);
    assert_string_equal(peer->received.data, PONG(1) "\n");
}

TEST(a_connection_that_never_speaks_goes_and_sooner_in_a_crowd) {
    fake_peer *peer = fake_net_connect(&net);
    pass_seconds(302);
    assert_received(peer, "timed_out");
    assert_ended(peer, "idle");

    peer = fake_net_connect(&net);
    net.service.crowded = true;
    pass_seconds(12);
    assert_ended(peer, "idle");
}

TEST(a_websocket_is_pinged_and_lives_while_it_answers) {
    fake_peer *peer = upgrade(fake_net_connect(&net));
    for (int i = 0; i < 20; i++) {
        pass_seconds(20);
        assert_int_equal(peer->received.length, 2);
        assert_memory_equal(peer->received.data, "\x89\0", 2);
        buffer_clear(&peer->received);
        send_frame(peer, FINAL | WS_PONG, "");
    }
    pass_seconds(59);
    assert_false(peer->released);
    pass_seconds(3);
    assert_ended(peer, "dead_peer");
}

TEST(a_connection_past_a_limit_is_told_in_its_own_protocol) {
    fake_peer *lines = fake_net_connect(&net), *web = fake_net_connect(&net);
    fake_peer *silent = fake_net_connect(&net);
    lines->conn.refusal = web->conn.refusal = silent->conn.refusal = "no room";
    say(lines, PING(1) "\n");
    say(web, FAKE_HANDSHAKE);
    assert_closed_with(web, 1013);
    pass_seconds(2);
    for (fake_peer *peer = net.peers; peer < net.peers + 3; peer++) {
        assert_received(peer, "\"code\":\"server_busy\",\"message\":\"no room\"");
        assert_ended(peer, "too_many_connections");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(lines_may_be_split_anywhere),
        NET_TEST(a_line_that_only_begins_like_http_is_a_line),
        NET_TEST(a_tls_greeting_is_closed),
        NET_TEST(the_last_line_needs_no_newline),
        NET_TEST(a_line_may_reach_the_limit_but_not_pass_it),
        NET_TEST(the_handshake_gives_the_answer_of_the_rfc),
        NET_TEST(frames_may_be_split_anywhere),
        NET_TEST(a_half_sent_frame_does_not_disturb_another_client),
        NET_TEST(lengths_are_right_at_each_boundary_both_ways),
        NET_TEST(frames_that_break_the_rules_close_with_1002),
        NET_TEST(a_ping_comes_back_whole_and_a_stray_pong_is_ignored),
        NET_TEST(text_that_is_not_utf8_closes_with_1007_at_its_first_wrong_byte),
        NET_TEST(a_character_may_be_split_between_fragments_and_pings),
        NET_TEST(a_line_that_is_not_utf8_gets_an_error_and_stays_open),
        NET_TEST(a_close_must_have_a_status_that_may_be_sent_and_a_reason_in_utf8),
        NET_TEST(binary_and_empty_messages_get_errors_and_stay_open),
        NET_TEST(a_huge_frame_is_refused_at_its_header),
        NET_TEST(fragments_count_together_against_the_limit),
        NET_TEST(a_started_message_is_finished_before_a_pong),
        NET_TEST(a_backlog_is_capped_but_a_welcome_and_a_state_of_any_size_fit),
        NET_TEST(stalled_readers_share_what_their_messages_end_with),
        NET_TEST(a_stalled_reader_skips_states_and_is_kept),
        NET_TEST(a_close_does_not_wait_for_ever_on_a_stalled_reader),
        NET_TEST(a_person_may_type_slowly_and_then_fall_silent),
        NET_TEST(a_connection_that_never_speaks_goes_and_sooner_in_a_crowd),
        NET_TEST(a_websocket_is_pinged_and_lives_while_it_answers),
        NET_TEST(a_connection_past_a_limit_is_told_in_its_own_protocol),
    };
    return cmocka_run_group_tests(tests, load_scenes, free_scenes);
}
