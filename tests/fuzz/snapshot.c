// Snapshots of games. The first byte picks a scene, and the rest is XORed onto a real snapshot of
// it, which gets past the first checks whatever the format is.
#include "tests/fuzz/fuzz.h"

enum { SNAPSHOT_MAX_BYTES = 1 << 14 };

static void try_snapshot(carom_game *game, const uint8_t *bytes, size_t size) {
    uint8_t *exact = malloc(size + !size);
    memcpy(exact, bytes, size);
    const uint64_t hash = carom_game_hash(game);
    if (carom_game_restore(game, exact, size) == CAROM_OK) {
        play(game, 3);
    } else {
        REQUIRE(carom_game_hash(game) == hash);
    }
    free(exact);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    const catalog *scenes = built_in_scenes();
    const carom_model *scene = &catalog_at(scenes, (data[0] >> 1) % catalog_count(scenes))->scene;
    if (scene->ball_count > 20) return 0;
    carom_game *game;
    REQUIRE(carom_game_from_model(scene, &game) == CAROM_OK);
    play(game, 2);

    uint8_t bytes[SNAPSHOT_MAX_BYTES] = {0};
    size_t length = carom_game_snapshot(game, bytes, sizeof bytes);
    REQUIRE(length <= sizeof bytes && carom_game_restore(game, bytes, length) == CAROM_OK);
    const size_t changed = size - 1 < sizeof bytes ? size - 1 : sizeof bytes;
    for (size_t i = 0; i < changed; i++) bytes[i] ^= data[i + 1];
    if (data[0] & 1) length = changed;
    try_snapshot(game, bytes, length);
    carom_game_destroy(game);
    return 0;
}
