// One test of a script as it runs: its clients, its variables, and why it failed.
#ifndef CAROM_SCRIPT_TRIAL_H
#define CAROM_SCRIPT_TRIAL_H

#include "clients/script/actor.h"
#include "clients/waiter.h"
#include "protocol/patterns/variables.h"

typedef struct failure {
    int line;
    buffer message, expected, received, difference; ///< All but the first may be empty.
} failure;

typedef struct trial {
    waiter *clock;
    address server;
    double timeout_s, tolerance;
    char room_prefix[24];
    variables scope;
    actor *actors;
    int syncs;
    failure failure;
} trial;

void trial_start(trial *test, waiter *clock, const address *server, double timeout_s);

/// Runs steps until one fails. Returns false, with `failure` filled in, if one does.
bool trial_run(trial *test, const step *steps, size_t count);

/// Fails if a variable after the first `skipped` was captured but never read. A misspelt name would
/// otherwise match anything.
bool trial_check_captures(trial *test, size_t skipped);

void trial_release(trial *test);

// For the steps themselves.

/// Sets the failure's message. Returns false.
bool trial_fail(trial *test, const char *format, ...) __attribute__((format(printf, 2, 3)));

/// Runs `expect`, `next`, `silent` or `closed`.
bool trial_expect(trial *test, actor *client, const step *next);

#endif
