// Scene files.
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const carom_scene_limits limits = small_scene_limits();
    carom_model scene;
    json_error error = {0};
    if (scene_parse((const char *)data, size, &limits, &scene, &error)) {
        exercise_scene(&scene);
        carom_model_release(&scene);
    } else {
        REQUIRE(*error.cause);
    }
    return 0;
}
