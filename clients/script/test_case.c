#include "clients/script/test_case.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_TOLERANCE 1e-6

enum { RAW_REPEATS_MAX = 1 << 24 };

void test_case_start(test_case *test, waiter *clock, const address *server, double timeout_s) {
    *test = (test_case){clock, *server, timeout_s, .tolerance = DEFAULT_TOLERANCE};
    uint64_t unique = uv_hrtime();
    uv_random(NULL, NULL, &unique, sizeof unique, 0, NULL);
    snprintf(test->room_prefix, sizeof test->room_prefix, "test-%012" PRIx64, unique >> 16);
    test->scope.room_prefix = test->room_prefix;
}

void test_case_release(test_case *test) {
    while (test->clients) {
        script_client *client = test->clients;
        test->clients = client->next;
        script_client_destroy(client);
    }
    variables_truncate(&test->scope, 0);
    buffer_release(&test->failure.message);
    buffer_release(&test->failure.expected);
    buffer_release(&test->failure.received);
    buffer_release(&test->failure.difference);
}

bool test_case_fail(test_case *test, const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    buffer_puts(&test->failure.message, test->clock->interrupted ? "interrupted" : message);
    return false;
}

// ---- Clients ------------------------------------------------------------------------------------

static script_client **find_client(test_case *test, const char *name) {
    script_client **place = &test->clients;
    while (*place && strcmp((*place)->name, name) != 0) place = &(*place)->next;
    return place;
}

static void drop_client(test_case *test, const char *name) {
    script_client **place = find_client(test, name), *client = *place;
    if (!client) return;
    *place = client->next;
    script_client_destroy(client);
}

/// `transport` is "tcp", "ws", or "" for the run's own. Returns NULL after a failure.
static script_client *connect_client(test_case *test, const char *name, const char *transport) {
    address server = test->server;
    if (transport[0]) server.websocket = strcmp(transport, "ws") == 0;
    drop_client(test, name);
    script_client *client = script_client_create(name, &test->clock->loop, &server);
    if (!client) {
        test_case_fail(test, "out of memory");
        return NULL;
    }
    client->next = test->clients;
    test->clients = client;

    waiter_start(test->clock, test->timeout_s);
    while (!client->opened && !client->closed && waiter_turn(test->clock)) continue;
    if (client->opened) return client;
    test_case_fail(test, "%s cannot connect to %s:%d: %s", name, server.host, server.port,
                   client->closed ? client->close_reason : "timed out");
    return NULL;
}

// ---- Sending ------------------------------------------------------------------------------------
// Sending to a closed connection is no failure, since whether the close has been seen yet is a
// matter of timing. The next step that reads reports it.

static bool send_json(test_case *test, script_client *client, const step *next) {
    json_error error;
    struct cJSON *message = variables_fill(&test->scope, next->json, &error);
    if (!message) return test_case_fail(test, "%s", error.cause);
    buffer text = {0};
    json_append_value(&text, message);
    const char *type = json_message_type(message);
    const bool written = !text.failed, is_join = type && strcmp(type, "join") == 0;
    if (written && is_join) connection_join(&client->connection, text.data, text.length);
    if (written && !is_join) connection_send(&client->connection, text.data, text.length);
    buffer_release(&text);
    json_release(message);
    return written || test_case_fail(test, "out of memory");
}

/// Turns \xNN into that byte, and \{N} into N of the byte before it. Other text stays as it is.
static bool unescape(const char *text, buffer *out) {
    buffer_puts(out, "");
    while (*text) {
        if (strncmp(text, "\\x", 2) == 0 && isxdigit((unsigned char)text[2]) &&
            isxdigit((unsigned char)text[3])) {
            const char digits[] = {text[2], text[3], '\0'}, byte = (char)strtol(digits, NULL, 16);
            buffer_append(out, &byte, 1);
            text += 4;
        } else if (strncmp(text, "\\{", 2) == 0) {
            char *end = NULL;
            const long count = strtol(text + 2, &end, 10);
            if (*end != '}' || count < 1 || count > RAW_REPEATS_MAX || out->length == 0)
                return false;
            const char byte = out->data[out->length - 1];
            for (long i = 1; i < count; i++) buffer_append(out, &byte, 1);
            text = end + 1;
        } else {
            buffer_append(out, text++, 1);
        }
    }
    return true;
}

static bool send_bytes(test_case *test, script_client *client, const step *next) {
    json_error error = {.cause = "out of memory"};
    buffer text = {0}, bytes = {0};
    channel *link = client->connection.link;
    bool passed = true;
    if (!variables_expand(&test->scope, next->text, &text, &error)) {
        passed = test_case_fail(test, "%s", error.cause);
    } else if (!unescape(text.data, &bytes) || bytes.failed) {
        passed = test_case_fail(test, "\\{N} needs a byte before it, and N from 1 to %d",
                                RAW_REPEATS_MAX);
    } else if (link) {
        (next->verb == STEP_RAW ? channel_send : channel_write)(link, bytes.data, bytes.length);
    }
    buffer_release(&text);
    buffer_release(&bytes);
    return passed;
}

static bool synchronize(test_case *test, script_client *client, const step *next) {
    char ping[64], pong[64];
    test->syncs++;
    snprintf(ping, sizeof ping, "{\"type\":\"ping\",\"id\":\"sync %d\"}", test->syncs);
    snprintf(pong, sizeof pong, "{\"type\":\"pong\",\"id\":\"sync %d\"}", test->syncs);
    json_error error;
    const step answer = {STEP_EXPECT, next->line, .text = pong,
                         .json = json_parse(pong, strlen(pong), JSON_STRICT, 1, &error)};
    if (!answer.json) return test_case_fail(test, "%s", error.cause);
    connection_send(&client->connection, ping, strlen(ping));
    const bool passed = test_case_expect(test, client, &answer);
    json_release(answer.json);
    return passed;
}

// ---- Steps --------------------------------------------------------------------------------------

static bool run_client_step(test_case *test, const step *next) {
    script_client *client = *find_client(test, next->name);
    const bool sends = next->verb == STEP_SEND || next->verb == STEP_RAW ||
                       next->verb == STEP_WRITE || next->verb == STEP_SYNC;
    if (next->verb == STEP_CONNECT) return connect_client(test, next->name, next->text) != NULL;
    if (!client && !sends) return test_case_fail(test, "%s is not connected", next->name);
    if (!client && !(client = connect_client(test, next->name, ""))) return false;

    switch (next->verb) {
    case STEP_SEND:
        return send_json(test, client, next);
    case STEP_RAW:
    case STEP_WRITE:
        return send_bytes(test, client, next);
    case STEP_SYNC:
        return synchronize(test, client, next);
    case STEP_FINISH:
        if (client->connection.link) channel_finish(client->connection.link);
        return true;
    case STEP_DROP:
        drop_client(test, next->name);
        return true;
    default:
        if (!test_case_expect(test, client, next)) return false;
        if (next->verb == STEP_CLOSED) drop_client(test, next->name);
        return true;
    }
}

static bool assign(test_case *test, const step *next) {
    json_error error;
    struct cJSON *value = variables_fill(&test->scope, next->json, &error);
    const bool stored = value && variables_set(&test->scope, next->name, value, 0);
    json_release(value);
    return stored || test_case_fail(test, "%s", error.cause);
}

static bool run_step(test_case *test, const step *next) {
    switch (next->verb) {
    case STEP_TEST:
    case STEP_SERVER:
        return true;
    case STEP_TIMEOUT:
        test->timeout_s = next->number;
        return true;
    case STEP_TOLERANCE:
        test->tolerance = next->number;
        return true;
    case STEP_LET:
        return assign(test, next);
    case STEP_SLEEP:
        waiter_start(test->clock, next->number);
        while (waiter_turn(test->clock)) continue;
        return true;
    default:
        return run_client_step(test, next);
    }
}

bool test_case_run(test_case *test, const step *steps, size_t count) {
    for (const step *next = steps; next < steps + count; next++) {
        test->failure.line = next->line;
        for (int i = 0; i < next->repeats; i++) {
            if (!run_step(test, next)) return false;
            if (test->clock->interrupted) return test_case_fail(test, "interrupted");
        }
    }
    return true;
}

bool test_case_check_captures(test_case *test, size_t skipped) {
    for (size_t i = skipped; i < test->scope.count; i++) {
        const variable *item = &test->scope.items[i];
        if (item->line == 0) continue;
        test->failure.line = item->line;
        return test_case_fail(
            test, "$%s is captured but never used; to match any value, write \"$any\"", item->name);
    }
    return true;
}
