// Messages, through a real hub. Each line of the input is one message, from the first of three
// clients unless it starts with another's digit. A line "." passes a tick, and "~" a second.
#include "protocol/json.h"
#include "protocol/reply.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/fake_net.h"

enum { CLIENTS = 3 };

static void handle_line(fake_net *net, const char *line, size_t size) {
    if (*line == '.' || *line == '~') {
        fake_net_pass(net, *line == '.' ? 17 : 1000);
        return;
    }
    const bool numbered = *line >= '0' && *line < '0' + CLIENTS;
    fake_peer_send(&net->peers[numbered ? *line - '0' : 0], line + numbered, size - numbered);
    fake_net_settle(net);
}

/// Whatever it was sent, the server must say only what a client can read.
static void check_replies(const buffer *received) {
    for (const char *line = received->data, *end; (end = strchr(line, '\n')); line = end + 1) {
        reply message;
        reply_read(line, (size_t)(end - line), &message);
        if (message.type == REPLY_MALFORMED) fprintf(stderr, "%.*s\n", (int)(end - line), line);
        REQUIRE(message.type != REPLY_MALFORMED);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fake_net net;
    fake_net_start(&net, built_in_scenes(), small_limits());
    for (int i = 0; i < CLIENTS; i++) fake_peer_send(fake_net_connect(&net), "\n", 1);
    for (const uint8_t *end; size > 0 && (end = memchr(data, '\n', size));) {
        const size_t length = (size_t)(end - data) + 1;
        handle_line(&net, (const char *)data, length);
        data += length;
        size -= length;
    }
    for (int i = 0; i < CLIENTS; i++) check_replies(&net.peers[i].received);
    fake_net_stop(&net);
    return 0;
}
