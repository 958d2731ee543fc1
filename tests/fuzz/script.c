// The files of `carom script`: they are read, and their patterns are filled in and matched.
#include "clients/script/source.h"
#include "protocol/patterns/pattern.h"
#include "tests/fuzz/fuzz.h"

#include <unistd.h>

/// Scripts are read by name, so the input goes through a temporary file.
static const char *as_file(const uint8_t *data, size_t size) {
    static FILE *file;
    static char path[32];
    if (!file) file = tmpfile();
    REQUIRE(file && ftruncate(fileno(file), 0) == 0);
    REQUIRE(pwrite(fileno(file), data, size, 0) == (ssize_t)size);
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    return path;
}

static void exercise_steps(const source *script) {
    variables scope = {.room_prefix = "room"};
    const struct cJSON *message = NULL;
    json_error error;
    for (const step *s = script->steps; s < script->steps + script->step_count; s++) {
        if (s->json && s->verb == STEP_SEND) {
            message = s->json;
            json_release(variables_fill(&scope, s->json, &error));
        } else if (s->json && message && (s->verb == STEP_EXPECT || s->verb == STEP_NEXT)) {
            pattern_match(&(pattern_matcher){.scope = &scope, .line = s->line}, s->json, message);
        } else if (s->text) {
            buffer text = {0};
            variables_expand(&scope, s->text, &text, &error);
            buffer_release(&text);
        }
    }
    variables_truncate(&scope, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    source script;
    json_error error = {0};
    if (source_read(as_file(data, size), &script, &error)) {
        exercise_steps(&script);
    } else {
        REQUIRE(*error.cause);
    }
    source_release(&script);
    return 0;
}
