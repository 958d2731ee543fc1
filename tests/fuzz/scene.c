// Scene files.
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const carom_scene_limits limits = small_scene_limits();
    carom_scene scene;
    carom_scene_error error = {0};
    if (carom_scene_read((const char *)data, size, &limits, &scene, &error)) {
        exercise_scene(&scene);
        carom_scene_release(&scene);
    } else {
        REQUIRE(*error.cause);
    }
    return 0;
}
