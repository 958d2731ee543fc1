// Tests of a game's rules, written in Lua. docs/rules.md says what a test can do.
#ifndef CAROM_RULES_TESTING_H
#define CAROM_RULES_TESTING_H

#include "protocol/rules/rules.h"

typedef struct rules_suite {
    const char *file; ///< What errors call it.
    byte_run source;

    void *context;
    /// Called for each test, with NULL if it has passed. A file that does not load is one test.
    void (*report)(void *context, const char *name, const char *failure);
    void (*print)(void *context, const char *line);
} rules_suite;

/// Runs each test on a new game of a scene that has its script. Returns whether all have passed.
bool rules_test(const carom_model *scene, const rules_suite *suite);

#endif
