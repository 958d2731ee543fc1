// The steps that read: `expect`, `next`, `silent` and `closed`.
#include <string.h>

#include "clients/script/test_case.h"
#include "protocol/patterns/pattern.h"

typedef enum verdict { VERDICT_PENDING, VERDICT_PASSED, VERDICT_FAILED } verdict;

typedef struct search {
    test_case *test;
    script_client *client;
    const step *step;
    pattern_matcher matcher;
    bool has_near_miss; ///< The message on show is of the pattern's type.
} search;

static void show(search *look, const char *text, bool with_difference) {
    failure *report = &look->test->failure;
    buffer_clear(&report->received);
    buffer_clear(&report->difference);
    buffer_puts(&report->received, text);
    if (with_difference) json_error_describe(&report->difference, &look->matcher.why);
}

static verdict refuse(search *look, const char *text, bool with_difference, const char *what) {
    show(look, text, with_difference);
    test_case_fail(look->test, "%s received %s", look->client->name, what);
    return VERDICT_FAILED;
}

static bool is_type(const char *type, const char *wanted) {
    return type && wanted && strcmp(type, wanted) == 0;
}

static verdict judge(search *look, const char *text, const struct cJSON *message) {
    const step_verb verb = look->step->verb;
    const struct cJSON *pattern = look->step->json;
    pattern_result result = verb == STEP_SILENT ? PATTERN_MATCHED : PATTERN_DIFFERS;
    if (pattern) result = pattern_match(&look->matcher, pattern, message);

    if (result == PATTERN_FAULTY) {
        json_error_describe(&look->test->failure.message, &look->matcher.why);
        return VERDICT_FAILED;
    }
    if (result == PATTERN_MATCHED) {
        if (verb != STEP_SILENT) return VERDICT_PASSED;
        return refuse(look, text, false, "a message while it expected silence");
    }
    const char *type = json_message_type(message);
    const bool near_miss = is_type(type, json_message_type(pattern));
    if (is_type(type, "error")) return refuse(look, text, near_miss, "an unexpected error");
    // A redirect has been followed already, and a script must not care which node it met first.
    if (verb == STEP_NEXT && !is_type(type, "redirect")) {
        return refuse(look, text, true, "another message first");
    }
    if (near_miss || !look->has_near_miss) show(look, text, pattern != NULL);
    look->has_near_miss |= near_miss;
    return VERDICT_PENDING;
}

static verdict examine(search *look, const char *text) {
    json_error error;
    struct cJSON *message = json_parse(text, strlen(text), JSON_STRICT, JSON_DEPTH_MAX, &error);
    if (!message) {
        look->matcher.why = error;
        return refuse(look, text, true, "a message that is not JSON");
    }
    const verdict result = judge(look, text, message);
    json_release(message);
    return result;
}

static verdict conclude(search *look, double seconds) {
    const script_client *client = look->client;
    const step_verb verb = look->step->verb;
    if (client->closed ? verb == STEP_CLOSED : verb == STEP_SILENT) return VERDICT_PASSED;
    if (client->closed) {
        test_case_fail(look->test, "%s lost its connection: %s", client->name,
                       client->close_reason);
    } else {
        test_case_fail(look->test, "%s timed out after %g s", client->name, seconds);
    }
    return VERDICT_FAILED;
}

static verdict watch(search *look) {
    script_client *client = look->client;
    const bool silent = look->step->verb == STEP_SILENT;
    const double seconds = silent ? look->step->number : look->test->timeout_s;
    // Silence leaves the messages that it passes over for later steps.
    size_t passed_over = 0;

    waiter_start(look->test->clock, seconds);
    do {
        for (const char *text; (text = silent ? script_client_peek(client, &passed_over)
                                              : script_client_take(client));) {
            const verdict result = examine(look, text);
            if (result != VERDICT_PENDING) return result;
        }
    } while (!client->closed && waiter_turn(look->test->clock));
    return conclude(look, seconds);
}

bool test_case_expect(test_case *test, script_client *client, const step *next) {
    failure *report = &test->failure;
    search look = {test, client, next,
                   .matcher = {&test->scope, test->tolerance, .line = next->line}};
    if (watch(&look) == VERDICT_PASSED) {
        buffer_clear(&report->received);
        buffer_clear(&report->difference);
        return true;
    }
    if (next->verb == STEP_CLOSED) buffer_puts(&report->expected, "the connection to close");
    if (next->verb == STEP_SILENT) buffer_puts(&report->expected, next->json ? "no " : "nothing");
    if (next->json) json_append_value(&report->expected, next->json);
    if (report->received.length == 0) buffer_puts(&report->received, "nothing");
    return false;
}
