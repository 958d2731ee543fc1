// Matches messages against the patterns of a script. docs/scripts.md has the syntax.
#ifndef CAROM_PATTERNS_PATTERN_H
#define CAROM_PATTERNS_PATTERN_H

#include "protocol/patterns/variables.h"

typedef enum pattern_result {
    PATTERN_MATCHED,
    PATTERN_DIFFERS,
    PATTERN_FAULTY, ///< The pattern can never match, as when it reads a variable with no value.
} pattern_result;

typedef struct pattern_matcher {
    variables *scope; ///< Gains the captures of a pattern that matches as a whole.
    double tolerance; ///< How far apart equal numbers may be.
    int line;         ///< Stored with captures.
    json_error why;   ///< Where and how the last message differed, or what the fault was.
} pattern_matcher;

/// Refuses an unknown operator, or one whose argument is of the wrong type.
bool pattern_check(const struct cJSON *pattern, json_error *error);

/// The pattern must have passed pattern_check.
pattern_result pattern_match(pattern_matcher *matcher, const struct cJSON *pattern,
                             const struct cJSON *message);

#endif
