// Runs script files test by test, and reports in the Test Anything Protocol, version 13.
#include "clients/script/script.h"

#include <string.h>

#include "clients/script/own_server.h"
#include "clients/script/test_case.h"

enum { SHOWN_SIZE = 2048, LOG_LINES_SHOWN = 60 };

typedef struct session {
    const script_settings *settings;
    waiter clock;
    int points, failures;
} session;

// ---- TAP ----------------------------------------------------------------------------------------

/// An unescaped # would start a directive, and could turn a failure into a TODO.
static void print_description(const char *text) {
    char clean[SHOWN_SIZE];
    json_excerpt(clean, sizeof clean, text);
    for (const char *c = clean; *c; c++) printf("%s%c", strchr("#\\", *c) ? "\\" : "", *c);
}

/// `title` and `skip_reason` may be NULL.
static void print_point(session *run, bool passed, const char *path, const char *title,
                        const char *skip_reason) {
    run->failures += !passed;
    printf("%sok %d - ", passed ? "" : "not ", ++run->points);
    print_description(path);
    if (title) {
        printf(": ");
        print_description(title);
    }
    if (skip_reason) printf(" # SKIP %s", skip_reason);
    putchar('\n');
    fflush(stdout);
}

/// Prints a member of a YAML block, in single quotes, which leave JSON readable.
static void print_detail(const char *key, const char *text) {
    if (!text || !text[0]) return;
    char clean[SHOWN_SIZE];
    json_excerpt(clean, sizeof clean, text);
    printf("  %s: '", key);
    for (const char *c = clean; *c; c++) printf("%s%c", *c == '\'' ? "'" : "", *c);
    printf("%s'\n", strlen(text) >= sizeof clean ? "..." : "");
}

static void print_failure(session *run, const char *path, const char *title, const failure *why) {
    print_point(run, false, path, title, NULL);
    printf("  ---\n");
    print_detail("message", why->message.data);
    print_detail("file", path);
    if (why->line > 0) printf("  line: %d\n", why->line);
    print_detail("expected", why->expected.data);
    print_detail("received", why->received.data);
    print_detail("difference", why->difference.data);
    printf("  ...\n");
    fflush(stdout);

    fprintf(stderr, "%s:", path);
    if (why->line > 0) fprintf(stderr, "%d:", why->line);
    fprintf(stderr, " %s\n", why->message.data ? why->message.data : "out of memory");
}

static void print_log(buffer *log) {
    if (log->length == 0) return;
    char *rest = log->data + log->length;
    for (int lines = 0; rest > log->data && lines < LOG_LINES_SHOWN; rest--) {
        if (rest[-1] == '\n' && ++lines == LOG_LINES_SHOWN) break;
    }
    for (const char *line; (line = strsep(&rest, "\n"));) {
        if (line[0]) printf("# server: %s\n", line);
    }
}

// ---- Files --------------------------------------------------------------------------------------

/// The index of the first `test` line at or after `from`, or the number of steps.
static size_t find_test(const source *script, size_t from) {
    while (from < script->step_count && script->steps[from].verb != STEP_TEST) from++;
    return from;
}

/// Runs the steps before the first test, and then those from `start` to `end`.
static void run_test(session *run, const char *path, const source *script, const address *server,
                     size_t start, size_t end) {
    const bool titled = start < end;
    test_case test;
    test_case_start(&test, &run->clock, server, run->settings->timeout_s);
    bool passed = test_case_run(&test, script->steps, find_test(script, 0));
    // Not every test needs what the shared steps have captured.
    const size_t shared = titled ? test.scope.count : 0;
    passed = passed && test_case_run(&test, script->steps + start, end - start) &&
             test_case_check_captures(&test, shared);

    const char *title = titled ? script->steps[start].text : NULL;
    if (passed) print_point(run, true, path, title, NULL);
    if (!passed) print_failure(run, path, title, &test.failure);
    test_case_release(&test);
}

static void run_tests(session *run, const char *path, const source *script, address server) {
    server.websocket = run->settings->websocket;
    size_t start = find_test(script, 0);
    do {
        const size_t end = start < script->step_count ? find_test(script, start + 1) : start;
        run_test(run, path, script, &server, start, end);
        start = end;
    } while (start < script->step_count && !run->clock.interrupted);
}

static void run_on_own_server(session *run, const char *path, const source *script,
                              const char *flags) {
    own_server server = {0};
    const int failures_before = run->failures;
    if (own_server_start(&server, &run->clock, run->settings->scenes, flags)) {
        run_tests(run, path, script, server.where);
    }
    if (!own_server_stop(&server, &run->clock)) {
        failure why = {0};
        buffer_puts(&why.message, server.fault);
        print_failure(run, path, "the server", &why);
        buffer_release(&why.message);
    }
    if (run->failures > failures_before) print_log(&server.log);
    own_server_release(&server);
}

static void run_source(session *run, const char *path, const source *script) {
    buffer flags = {0};
    for (const step *next = script->steps; next < script->steps + script->step_count; next++) {
        if (next->verb == STEP_SERVER) buffer_printf(&flags, " %s", next->text);
    }
    if (!run->settings->server) {
        run_on_own_server(run, path, script, flags.data ? flags.data : "");
    } else if (flags.length > 0) {
        print_point(run, true, path, NULL, "needs a server of its own");
    } else {
        run_tests(run, path, script, *run->settings->server);
    }
    buffer_release(&flags);
}

static void run_file(session *run, const char *path) {
    source script;
    json_error error;
    if (source_read(path, &script, &error)) {
        run_source(run, path, &script);
    } else {
        failure why = {.line = (int)error.line};
        error.line = 0;
        json_error_describe(&why.message, &error);
        print_failure(run, path, NULL, &why);
        buffer_release(&why.message);
    }
    source_release(&script);
}

bool script_run_files(const script_settings *settings, char *const *paths, int count) {
    session run = {.settings = settings};
    const int status = waiter_init(&run.clock);
    if (status < 0) {
        fprintf(stderr, "carom script: %s\n", uv_strerror(status));
        return false;
    }
    printf("TAP version 13\n");
    for (int i = 0; i < count && !run.clock.interrupted; i++) run_file(&run, paths[i]);
    if (run.clock.interrupted) {
        printf("Bail out! Interrupted.\n");
    } else {
        printf("1..%d\n", run.points);
        if (run.failures > 0) printf("# %d of %d failed\n", run.failures, run.points);
    }
    waiter_release(&run.clock);
    return run.failures == 0 && !run.clock.interrupted;
}
