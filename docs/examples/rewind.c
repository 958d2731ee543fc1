// Loads a scene, plays it, rewinds to a snapshot and shows that the same future unfolds again.
//
//     cc rewind.c $(pkg-config --cflags --libs carom-scene) -o rewind
//     ./rewind table.json

#include <carom_scene.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { TICKS = 300 };

static void check(carom_status status) {
    if (status == CAROM_OK) return;
    fprintf(stderr, "rewind: %s\n", carom_status_text(status));
    exit(1);
}

/// Steps the game, says where it has got to, and returns its hash.
static uint64_t play(carom_game *game, carom_scratch *scratch, const char *label) {
    carom_report report;
    for (int i = 0; i < TICKS; i++) check(carom_game_step(game, scratch, false, &report));

    const carom_world *world = carom_game_world(game);
    const uint64_t hash = carom_game_hash(game);
    printf("%-9s tick %" PRIu64 ", hash %016" PRIx64, label, carom_world_tick(world), hash);
    if (carom_world_ball_count(world) > 0) {
        const carom_ball ball = carom_world_ball_at(world, 0);
        printf(", first ball at (%.3f, %.3f)", ball.position.x, ball.position.y);
    }
    putchar('\n');
    return hash;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: rewind SCENE.json\n", stderr);
        return 2;
    }

    carom_scene scene;
    carom_scene_error error;
    if (!carom_scene_read_file(argv[1], NULL, &scene, &error)) {
        fprintf(stderr, "%s: ", argv[1]);
        if (error.line) fprintf(stderr, "line %zu, column %zu: ", error.line, error.column);
        if (error.place[0]) fprintf(stderr, "%s: ", error.place);
        fprintf(stderr, "%s\n", error.cause);
        return 1;
    }

    carom_game *game;
    check(carom_game_create(&scene, &game));
    carom_scratch *scratch = carom_scratch_create();
    if (!scratch) check(CAROM_NO_MEMORY);
    play(game, scratch, "snapshot");

    // A call with no room only reports the size.
    const size_t size = carom_game_snapshot(game, NULL, 0);
    void *snapshot = malloc(size);
    if (!snapshot) check(CAROM_NO_MEMORY);
    carom_game_snapshot(game, snapshot, size);

    const uint64_t first = play(game, scratch, "played");
    check(carom_game_restore(game, snapshot, size));
    const uint64_t second = play(game, scratch, "replayed");

    free(snapshot);
    carom_scratch_destroy(scratch);
    carom_game_destroy(game);
    carom_scene_release(&scene);
    return first == second ? 0 : 1;
}
