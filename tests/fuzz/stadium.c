// HaxBall stadiums.
#include "protocol/haxball/stadium.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const carom_scene_limits limits = small_scene_limits();
    carom_model scene;
    buffer warnings = {0};
    json_error error = {0};
    if (stadium_import((const char *)data, size, size % 2 ? STADIUM_BATS : STADIUM_RUNNERS, &limits,
                       &scene, &warnings, &error)) {
        exercise_scene(&scene);
        carom_model_release(&scene);
    } else {
        REQUIRE(*error.cause);
    }
    buffer_release(&warnings);
    return 0;
}
