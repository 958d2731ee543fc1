#include <stdio.h>
#include <stdlib.h>

#include "protocol/haxball/stadium.h"
#include "protocol/scene/scene.h"
#include "server/commands/commands.h"
#include "server/options.h"

int command_import(int argc, char **argv) {
    bool as_bats = false;
    const flag flags[] = {
        {"bats", NULL, "Two bats that follow a pointer, in place of teams of runners.",
         .on = &as_bats},
        {0},
    };
    const command_line line = {
        .usage = "[--bats] FILE.hbs",
        .flags = flags,
        .description = "Prints the scene for a HaxBall stadium. Each kind of thing that was "
                       "dropped or changed gets one warning, on standard error.",
        .operand = "FILE.hbs",
        .operands_min = 1,
        .operands_max = 1,
    };
    const char *path = options_parse(&line, argc, argv).items[0];

    buffer text = {0}, warnings = {0}, out = {0};
    carom_model scene;
    json_error error;
    const bool imported =
        scene_slurp(path, STADIUM_BYTES_MAX, &text, &error) &&
        stadium_import(text.data, text.length, as_bats ? STADIUM_BATS : STADIUM_RUNNERS, NULL,
                       &scene, &warnings, &error);
    if (imported) {
        scene_append(&out, &scene, CAROM_SCENE_READABLE);
        carom_model_release(&scene);
    } else {
        json_error_describe(&out, &error);
    }
    const bool done = imported && !out.failed;
    if (done) {
        print_warnings(path, warnings.data);
        fputs(out.data, stdout);
    } else {
        fprintf(stderr, "%s: %s\n", path, out.failed ? "out of memory" : out.data);
    }
    buffer_release(&text);
    buffer_release(&warnings);
    buffer_release(&out);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
