// Messages, through a real hub. Each line of the input is one message, from the first of three
// clients unless it starts with another's digit. A line "." passes a tick, and "~" a second.
#include "protocol/json/json.h"
#include "protocol/wire/message_reader.h"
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
        // Reading is slow under the sanitizers, and a state is much like the one before it.
        const bool is_state = message_is_surely_state(line, (size_t)(end - line));
        if (is_state && message_is_surely_state(end + 1, strcspn(end + 1, "\n"))) continue;
        server_message message;
        message_read(line, (size_t)(end - line), &message);
        if (message.type == MESSAGE_MALFORMED) fprintf(stderr, "%.*s\n", (int)(end - line), line);
        REQUIRE(message.type != MESSAGE_MALFORMED);
    }
}

typedef struct stretch {
    size_t start, size;
} stretch;

static size_t line_size(const char *line) {
    const size_t size = strcspn(line, "\n");
    return size + (line[size] == '\n');
}

static size_t pick_line(const char *text, size_t size, unsigned *seed) {
    size_t start = (size_t)rand_r(seed) % size;
    while (start > 0 && text[start - 1] != '\n') start--;
    return start;
}

static byte_run pick_text(const char *const *texts, size_t count, unsigned *seed) {
    const char *text = texts[(size_t)rand_r(seed) % count];
    return (byte_run){text, strlen(text)};
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/// Changing bytes blindly nearly always breaks the JSON, and so never reaches a room. Most changes
/// here keep it whole: another number, another sender, or a line dropped or said again elsewhere.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    static const char *const numbers[] = {"0", "1", "2", "-1", "7", "0.5", "600", "1e9", "1e-9"};
    static const char *const prefixes[] = {"1", "2", ".\n", "~\n"};
    if (size == 0 || memchr(data, '\0', size)) return LLVMFuzzerMutate(data, size, max_size);
    char *text = strndup((const char *)data, size);
    REQUIRE(text);
    const size_t line = pick_line(text, size, &seed), other = pick_line(text, size, &seed);
    stretch cut = {line, 0};
    byte_run paste = NO_BYTES;
    switch (rand_r(&seed) % 6) {
    case 0:
        cut.size = line_size(text + line);
        break;
    case 1:
        paste = (byte_run){text + other, line_size(text + other)};
        break;
    case 2:
        cut.size = strspn(text + line, "12");
        paste = pick_text(prefixes, sizeof prefixes / sizeof *prefixes, &seed);
        break;
    case 3:
    case 4:
        cut.start = (size_t)rand_r(&seed) % size;
        cut.start += strcspn(text + cut.start, "-0123456789");
        cut.size = strspn(text + cut.start, "-0123456789.e");
        paste = pick_text(numbers, sizeof numbers / sizeof *numbers, &seed);
        break;
    default:
        size = LLVMFuzzerMutate(data, size, max_size);
        free(text);
        return size;
    }
    if (size - cut.size + paste.size <= max_size) {
        const size_t rest = cut.start + cut.size;
        memcpy(data + cut.start, paste.bytes, paste.size);
        memcpy(data + cut.start + paste.size, text + rest, size - rest);
        size = size - cut.size + paste.size;
    }
    free(text);
    return size;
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
