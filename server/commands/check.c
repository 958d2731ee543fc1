#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/rules/rules.h"
#include "protocol/scene/scene.h"
#include "protocol/scene/warnings.h"
#include "server/catalog.h"
#include "server/commands/commands.h"
#include "server/options.h"

void print_warnings(const char *path, const char *lines) {
    for (const char *end; lines && (end = strchr(lines, '\n')); lines = end + 1) {
        fprintf(stderr, "%s: warning: %.*s\n", path, (int)(end - lines), lines);
    }
}

void print_for_script(void *context, const char *line) {
    (void)context;
    fprintf(stderr, "%s\n", line);
}

/// Loads the scene's script, if it has one, and runs its `on_start` and its `advice`.
static bool script_starts(const char *path, const carom_model *scene) {
    if (!*scene->script_name) return true;
    carom_game *game = NULL;
    rules *rules =
        carom_game_from_model(scene, &game) == CAROM_OK ? rules_create(game, NULL) : NULL;
    bool starts = rules && rules_start(rules);
    for (carom_id bat = 0; starts && (size_t)bat < scene->bat_count; bat++) {
        starts = rules_advise(rules, bat, &(bot_advice){0});
    }
    if (!starts) fprintf(stderr, "%s: %s\n", path, rules ? rules_error(rules) : "out of memory");
    rules_destroy(rules);
    carom_game_destroy(game);
    return starts;
}

static int print_schema(void) {
    buffer schema = {0};
    scene_append_schema(&schema);
    const bool written = !schema.failed;
    fputs(written ? schema.data : "carom: out of memory\n", written ? stdout : stderr);
    buffer_release(&schema);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_check(int argc, char **argv) {
    bool schema = false;
    const flag flags[] = {
        {"schema", .on = &schema, .help = "Prints the JSON Schema of scene files instead."},
        {0},
    };
    const command_line line = {
        .usage = "SCENE... | --schema",
        .description =
            "Checks each SCENE, which is a file or the name of a built-in scene. Says "
            "nothing if all are sound. Otherwise names the file, the place and the "
            "cause, and exits with 1. What is sound but probably not meant gets a warning.",
        .flags = flags,
        .operand = "SCENE",
        .operands_max = argc,
    };
    const operands scenes = options_parse(&line, argc, argv);
    if (schema && scenes.count > 0) options_refuse(argv[0], "--schema takes no SCENE");
    if (schema) return print_schema();
    if (scenes.count == 0) options_refuse(argv[0], "SCENE is missing");

    int status = EXIT_SUCCESS;
    for (int i = 0; i < scenes.count; i++) {
        carom_model scene;
        if (catalog_load_argument(scenes.items[i], &scene)) {
            buffer warnings = {0};
            scene_append_warning_lines(&warnings, &scene);
            print_warnings(scenes.items[i], warnings.data);
            buffer_release(&warnings);
            if (!script_starts(scenes.items[i], &scene)) status = EXIT_FAILURE;
            carom_model_release(&scene);
        } else {
            status = EXIT_FAILURE;
        }
    }
    return status;
}
