// A script file, read into steps.
#ifndef CAROM_SCRIPT_SOURCE_H
#define CAROM_SCRIPT_SOURCE_H

#include "protocol/json/json.h"

enum { CLIENT_NAME_SIZE = 48 };

typedef enum step_verb {
    STEP_TEST,
    STEP_SERVER,
    STEP_TIMEOUT,
    STEP_TOLERANCE,
    STEP_LET,
    STEP_SLEEP,
    // These follow a client's name.
    STEP_CONNECT,
    STEP_SEND,
    STEP_RAW,
    STEP_WRITE,
    STEP_EXPECT,
    STEP_NEXT,
    STEP_SILENT,
    STEP_SYNC,
    STEP_CLOSED,
    STEP_FINISH,
    STEP_DROP,
} step_verb;

typedef struct step {
    step_verb verb;
    int line;
    int repeats;
    char name[CLIENT_NAME_SIZE]; ///< The client, or the variable of `let`.
    double number;
    const char *text; ///< What follows the verb and its number. It points into the source.
    struct cJSON *json;
} step;

typedef struct source {
    buffer text;
    step *steps;
    size_t step_count;
} source;

/// On failure `error->line` is the line at fault, or 0. Either way, call source_release.
bool source_read(const char *path, source *script, json_error *error);
void source_release(source *script);

#endif
