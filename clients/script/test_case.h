// One test of a script as it runs: its clients, its variables, and why it failed.
#ifndef CAROM_SCRIPT_TEST_CASE_H
#define CAROM_SCRIPT_TEST_CASE_H

#include "clients/script/client.h"
#include "clients/waiter.h"
#include "protocol/patterns/variables.h"

typedef struct failure {
    int line;
    buffer message, expected, received, difference; ///< All but the first may be empty.
} failure;

typedef struct test_case {
    waiter *clock;
    address server;
    double timeout_s, tolerance;
    char room_prefix[24];
    variables scope;
    script_client *clients;
    int syncs;
    failure failure;
} test_case;

void test_case_start(test_case *test, waiter *clock, const address *server, double timeout_s);

/// Runs steps until one fails. Returns false, with `failure` filled in, if one does.
bool test_case_run(test_case *test, const step *steps, size_t count);

/// Fails if a variable after the first `skipped` was captured but never read. A misspelt name would
/// otherwise match anything.
bool test_case_check_captures(test_case *test, size_t skipped);

void test_case_release(test_case *test);

// For the steps themselves.

/// Sets the failure's message. Returns false.
bool test_case_fail(test_case *test, const char *format, ...) __attribute__((format(printf, 2, 3)));

/// Runs `expect`, `next`, `silent` or `closed`.
bool test_case_expect(test_case *test, script_client *client, const step *next);

#endif
