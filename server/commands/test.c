// `carom test`: runs tests of a scene's rules.
#include <stdio.h>
#include <stdlib.h>

#include "protocol/rules/testing.h"
#include "server/assets.h"
#include "server/catalog.h"
#include "server/commands/commands.h"
#include "server/options.h"

static void report(void *context, const char *name, const char *failure) {
    (void)context;
    printf("%-4s %s\n", failure ? "FAIL" : "ok", name);
    if (failure) printf("     %s\n", failure);
    fflush(stdout);
}

static bool run_suite(const carom_model *scene, const char *file, byte_run source) {
    return rules_test(scene, &(rules_suite){file, source, NULL, report, print_for_script});
}

static bool run_file(const carom_model *scene, const char *path) {
    buffer text = {0};
    json_error error;
    const bool is_read = scene_slurp(path, RULES_SOURCE_MAX, &text, &error);
    if (!is_read) fprintf(stderr, "%s: %s\n", path, error.cause);
    const bool passed = is_read && run_suite(scene, path, (byte_run){text.data, text.length});
    buffer_release(&text);
    return passed;
}

int command_test(int argc, char **argv) {
    const command_line line = {
        .usage = "SCENE [FILE]...",
        .description =
            "Runs the Lua tests in each FILE on the scene and its rule script, and exits "
            "with 1 if any fails. With no FILE, plays at random. Either way, it checks "
            "that the script could be restored at every tick.",
        .flags = (const flag[]){{0}},
        .operand = "SCENE",
        .operands_min = 1,
        .operands_max = argc,
    };
    const operands given = options_parse(&line, argc, argv);
    carom_model scene;
    if (!catalog_load_argument(given.items[0], &scene)) return EXIT_FAILURE;
    const asset *play = asset_find("commands/random-play.lua");
    bool passed = given.count > 1 ||
                  run_suite(&scene, "random-play.lua", (byte_run){play->bytes, play->size});
    for (int i = 1; i < given.count; i++) passed &= run_file(&scene, given.items[i]);
    carom_model_release(&scene);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
