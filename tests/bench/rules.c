// What a rule script adds to a tick, and to a game's memory.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "protocol/rules/rules.h"
#include "protocol/scene/scene.h"

enum { TICKS = 20000, ROUNDS = 5 };

static const char SCENE[] = "{\"size\":[100,100],\"rules\":\"bench\",\"teams\":[{\"name\":\"a\"}],"
                            "\"balls\":[{\"x\":50,\"y\":50,\"vx\":1,\"radius\":5}]}";

#define STATE_OF_30 "function on_start() for i = 1, 30 do state['key' .. i] = i end end "

static const struct {
    const char *name, *source;
} cases[] = {
    {"No script", NULL},
    {"Only on_event, and no events", STATE_OF_30 "function on_event() end"},
    {"An empty on_tick", "function on_tick() end"},
    {"The same, with 30 values in state", STATE_OF_30 "function on_tick() end"},
    {"The same, with 150 values in state",
     "function on_start() for i = 1, 150 do state['key' .. i] = i end end function on_tick() end"},
    {"Reading a ball and giving a command",
     "function on_tick() state.x = game.ball(0).x game.set_score{team = 'a', score = 1} end"},
};

static double cpu_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void require(bool condition, const char *cause) {
    if (condition) return;
    fprintf(stderr, "%s\n", cause);
    exit(EXIT_FAILURE);
}

static void measure(const char *name, const char *source, carom_scratch *scratch) {
    carom_model scene;
    json_error error;
    require(scene_parse(SCENE, strlen(SCENE), NULL, &scene, &error), error.cause);
    if (source) {
        require(rules_attach(&scene, (byte_run){source, strlen(source)}, &error), error.cause);
    } else {
        *scene.script_name = '\0';
    }
    carom_game *game = NULL;
    require(carom_game_from_model(&scene, &game) == CAROM_OK, "no game");
    rules *rules = rules_create(game, NULL);
    require(rules && rules_start(rules), "no rules");
    const size_t memory = rules_memory(rules);
    double least_s = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        const double start_s = cpu_s();
        for (int i = 0; i < TICKS; i++) require(rules_step(rules, scratch), "the script failed");
        least_s = fmin(least_s, cpu_s() - start_s);
    }
    printf("| %s | %.2f | %zu |\n", name, 1e6 * least_s / TICKS, memory / 1024);
    rules_destroy(rules);
    carom_game_destroy(game);
    carom_model_release(&scene);
}

int main(void) {
    carom_scratch *scratch = carom_scratch_create();
    require(scratch, "out of memory");
    printf("| Script | µs a tick, with the step | KiB of Lua |\n|---|---|---|\n");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        measure(cases[i].name, cases[i].source, scratch);
    }
    carom_scratch_destroy(scratch);
    return EXIT_SUCCESS;
}
