// What the fuzz targets share. Each NAME.c here is one libFuzzer program.
#ifndef CAROM_FUZZ_H
#define CAROM_FUZZ_H

#include "protocol/scene/scene.h"
#include "server/catalog.h"
#include "server/rooms/hub.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition);              \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/// The small ones only, since a join writes its scene out and that would be most of each run.
static inline catalog *built_in_scenes(void) {
    static catalog *scenes;
    carom_scene_limits limits = carom_scene_limits_defaults();
    limits.bodies = 20;
    if (!scenes) scenes = catalog_create(NULL, &limits);
    REQUIRE(scenes);
    return scenes;
}

/// Small rooms keep each run short.
static inline hub_limits small_limits(void) {
    hub_limits limits = hub_defaults().limits;
    limits.rooms = 3;
    limits.bodies = limits.custom_bodies = 40;
    limits.messages_per_s = 100;
    limits.hold_s = limits.sleep_s = limits.lockstep_timeout_s = 2;
    return limits;
}

static inline carom_scene_limits small_scene_limits(void) {
    carom_scene_limits limits = carom_scene_limits_defaults();
    limits.bodies = 100;
    limits.things = 1000;
    return limits;
}

static inline void play(carom_game *game, int ticks) {
    carom_scratch *scratch = carom_scratch_create();
    carom_report report;
    while (ticks-- > 0) REQUIRE(carom_game_step(game, scratch, true, &report) == CAROM_OK);
    carom_scratch_destroy(scratch);
}

/// A scene that was accepted must run, and must come through being written and read unchanged.
static inline void exercise_scene(const carom_model *scene) {
    carom_game *game;
    REQUIRE(carom_game_from_model(scene, &game) == CAROM_OK);
    play(game, 3);
    carom_game_destroy(game);

    char *text = carom_model_write(scene, CAROM_SCENE_COMPACT);
    carom_model again;
    json_error error;
    const bool readable = scene_parse(text, strlen(text), NULL, &again, &error);
    if (!readable) fprintf(stderr, "%s\n%s: %s\n", text, error.place, error.cause);
    REQUIRE(readable);
    char *text_again = carom_model_write(&again, CAROM_SCENE_COMPACT);
    REQUIRE(strcmp(text, text_again) == 0);
    free(text_again);
    free(text);
    carom_model_release(&again);
}

#endif
