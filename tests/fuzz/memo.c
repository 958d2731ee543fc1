// A script's saved state, and the other calls whose text a recording holds.
#include <string.h>

#include "protocol/rules/rules.h"
#include "protocol/wire/state.h"
#include "tests/fuzz/fuzz.h"

static const char SCENE[] = "{\"size\":[9,9],\"rules\":\"fuzz\"}";
static const char SCRIPT[] = "function on_tick() for _ in pairs(state) do end end";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const unsigned types[] = {CAROM_INPUT_MEMO, CAROM_INPUT_CARD, CAROM_INPUT_MESSAGE,
                                     CAROM_INPUT_EFFECT, CAROM_INPUT_TIMER};
    carom_model scene;
    json_error error;
    carom_game *game = NULL;
    REQUIRE(scene_parse(SCENE, strlen(SCENE), NULL, &scene, &error));
    REQUIRE(rules_attach(&scene, (byte_run){SCRIPT, strlen(SCRIPT)}, &error));
    REQUIRE(carom_game_from_model(&scene, &game) == CAROM_OK);
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        const int32_t ticks = types[i] == CAROM_INPUT_MEMO ? 0 : 9;
        carom_game_input(game, &(game_input){types[i], .on = true, .score = ticks,
                                             .text = {(const char *)data, size}});
    }
    rules *rules = rules_create(game, NULL);
    carom_scratch *scratch = carom_scratch_create();
    REQUIRE(rules_step(rules, scratch) || rules_error(rules));

    buffer state = {0};
    state_stream *stream = state_stream_create(&scene, STATE_EXACT, false);
    state_stream_note_step(stream, game, &(carom_report){0});
    state_stream_next(stream, game, NULL, &state);
    struct cJSON *tree = json_parse(state.data, state.length, JSON_STRICT, 8, &error);
    REQUIRE(tree);

    json_release(tree);
    buffer_release(&state);
    state_stream_destroy(stream);
    carom_scratch_destroy(scratch);
    rules_destroy(rules);
    carom_game_destroy(game);
    carom_model_release(&scene);
    return 0;
}
