// `carom run`: steps a scene with no network and no clock.
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "protocol/csv/csv.h"
#include "protocol/rules/rules.h"
#include "protocol/wire/input_file.h"
#include "protocol/wire/state.h"
#include "server/catalog.h"
#include "server/commands/commands.h"
#include "server/options.h"
#include "server/progress.h"

enum { FORMAT_JSON, FORMAT_CSV };
enum { NO_BOTS = CAROM_BOT_HARD + 1 };

typedef struct run {
    const char *scene_name, *inputs_path;
    int64_t ticks, every, seed;
    int format, strength;
    bool hits;

    carom_model scene;
    input_file targets;
    size_t targets_used;
    carom_game *game;
    rules *rules;
    carom_bot **bots; ///< One for each bat, or NULL.
    char fault[128];  ///< Why an input was refused.
    carom_scratch *scratch;
    state_stream *stream; ///< NULL for CSV.
    buffer line;
    progress progress;
    bool prints_to_terminal;
} run;

static void read_arguments(run *job, int argc, char **argv) {
    static const char *const formats[] = {"json", "csv", NULL};
    static const char *const strengths[] = {"easy", "medium", "hard", "none", NULL};
    const flag flags[] = {
        {"ticks", "N", "How many ticks to run. Required.", .integer = &job->ticks, .max = 1e15},
        {"every", "K", "Print every K-th tick, and the first and last.", .integer = &job->every,
         .min = 1, .max = 1e15},
        {"inputs", "FILE",
         "Bat targets, one a line, such as {\"tick\":3,\"bat\":0,\"x\":10,\"y\":20}. With -, they "
         "come from standard input.",
         .text = &job->inputs_path},
        {"bots", NULL, "Give every seat to a bot of this strength.", .choice = &job->strength,
         .choices = strengths},
        {"seed", "N", "Decides the bots' errors and the script's random numbers.",
         .integer = &job->seed, .max = 1e15},
        {"hits", NULL, "Add every impact to the events.", .on = &job->hits},
        {"format", NULL, "Exact states, or a table of positions, velocities, energy and momentum.",
         .choice = &job->format, .choices = formats},
        {0},
    };
    const command_line line = {
        .usage = "SCENE --ticks N [FLAG]...",
        .description = "Steps a scene with no network and no clock, and prints a line for each "
                       "tick. SCENE is a file, or the name of a built-in scene.",
        .flags = flags,
        .operand = "SCENE",
        .operands_min = 1,
        .operands_max = 1,
    };
    job->scene_name = options_parse(&line, argc, argv).items[0];
    if (job->ticks < 0) options_refuse(argv[0], "--ticks is required");
    if (job->hits && job->format == FORMAT_CSV) {
        options_refuse(argv[0], "--hits needs --format json, since the table has no events");
    }
}

static bool read_targets(run *job) {
    const char *path = job->inputs_path;
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!file) {
        fprintf(stderr, "%s: %s\n", path, strerror(errno));
        return false;
    }
    json_error error;
    const bool read = input_file_read(file, &job->scene, &job->targets, &error);
    if (file != stdin) fclose(file);
    if (read) return true;

    fprintf(stderr, "%s: ", path);
    if (error.line > 0) fprintf(stderr, "line %zu", error.line);
    if (error.column > 0) fprintf(stderr, ", column %zu", error.column);
    fprintf(stderr, "%s%s%s%s\n", error.line > 0 ? ": " : "", error.place,
            error.place[0] ? ": " : "", error.cause);
    return false;
}

static carom_status print_line(run *job) {
    if (job->line.failed) return CAROM_NO_MEMORY;
    if (job->prints_to_terminal) progress_clear(&job->progress);
    fwrite(job->line.data, 1, job->line.length, stdout);
    putchar('\n');
    buffer_clear(&job->line);
    return CAROM_OK;
}

static carom_status print_tick(run *job) {
    if (job->stream) {
        state_stream_next(job->stream, job->game, NULL, &job->line);
    } else {
        csv_write_row(job->game, &job->line);
    }
    return print_line(job);
}

static carom_status seat_bots(run *job) {
    job->bots = calloc(job->scene.bat_count + 1, sizeof(carom_bot *));
    carom_status status = job->bots ? CAROM_OK : CAROM_NO_MEMORY;
    for (size_t i = 0; i < job->scene.bat_count && status == CAROM_OK; i++) {
        status = rules_make_bot(&job->scene, (carom_id)i, (carom_strength)job->strength,
                                (uint64_t)job->seed, &job->bots[i]);
    }
    return status;
}

static void let_bots_play(run *job) {
    for (size_t i = 0; job->bots && i < job->scene.bat_count; i++) {
        carom_controls controls = {sizeof controls};
        carom_bot_control(job->bots[i], job->game, &controls);
        const game_input input = controls_input((carom_id)i, &controls);
        if (controls.given) carom_game_input(job->game, &input);
    }
}

static carom_status start(run *job) {
    job->progress = progress_start();
    job->prints_to_terminal = isatty(STDOUT_FILENO);
    job->scratch = carom_scratch_create();
    if (!job->scratch) return CAROM_NO_MEMORY;
    carom_status status = carom_game_from_model(&job->scene, &job->game);
    if (status == CAROM_OK && job->strength != NO_BOTS) status = seat_bots(job);
    if (status != CAROM_OK) return status;
    const rules_host host = {.print = print_for_script, .seed = (uint64_t)job->seed};
    job->rules = rules_create(job->game, &host);
    if (!job->rules) return CAROM_NO_MEMORY;
    if (!rules_start(job->rules)) return CAROM_UNSUPPORTED;

    if (job->format == FORMAT_CSV) {
        csv_write_header(&job->scene, &job->line);
        buffer_puts(&job->line, "\n");
    } else {
        job->stream = state_stream_create(&job->scene, STATE_EXACT, job->hits);
        if (!job->stream) return CAROM_NO_MEMORY;
        state_stream_keep_all_events(job->stream);
    }
    return print_tick(job);
}

static carom_status step(run *job, int64_t tick) {
    let_bots_play(job);
    for (; job->targets_used < job->targets.count; job->targets_used++) {
        const timed_input *next = &job->targets.items[job->targets_used];
        if (next->tick > tick) break;
        const game_input input = controls_input(next->bat, &next->controls);
        const carom_status status = carom_game_input(job->game, &input);
        if (status == CAROM_OK) continue;
        const char *field = NULL;
        const char *fault = carom_game_fault(job->game, next->bat, &next->controls, &field);
        if (fault)
            snprintf(job->fault, sizeof job->fault, "input line %zu: %s: %s", next->line, field,
                     fault);
        return status;
    }
    carom_report report;
    const bool hits = job->hits || rules_want_hits(job->rules);
    carom_status status = carom_game_step(job->game, job->scratch, hits, &report);
    if (status != CAROM_OK) return status;
    if (job->stream) state_stream_note_step(job->stream, job->game, &report);
    progress_update(&job->progress, "tick", (uint64_t)tick, (uint64_t)job->ticks);
    if (tick % job->every == 0 || tick == job->ticks) status = print_tick(job);
    return rules_after_step(job->rules, &report) ? status : CAROM_UNSUPPORTED;
}

static bool play(run *job) {
    int64_t tick = 0;
    carom_status status = start(job);
    while (status == CAROM_OK && tick < job->ticks && !ferror(stdout)) status = step(job, ++tick);
    progress_clear(&job->progress);
    if (status == CAROM_OK) return true;
    const char *cause = job->rules ? rules_error(job->rules) : NULL;
    if (!cause) cause = *job->fault ? job->fault : carom_status_text(status);
    fprintf(stderr, "%s: tick %" PRId64 ": %s\n", job->scene_name, tick, cause);
    return false;
}

int command_run(int argc, char **argv) {
    run job = {.ticks = -1, .every = 1, .strength = NO_BOTS};
    read_arguments(&job, argc, argv);
    if (!catalog_load_argument(job.scene_name, &job.scene)) return EXIT_FAILURE;

    const bool played = (!job.inputs_path || read_targets(&job)) && play(&job);

    buffer_release(&job.line);
    state_stream_destroy(job.stream);
    for (size_t i = 0; job.bots && i < job.scene.bat_count; i++) carom_bot_destroy(job.bots[i]);
    free(job.bots);
    rules_destroy(job.rules);
    carom_game_destroy(job.game);
    carom_scratch_destroy(job.scratch);
    free(job.targets.items);
    carom_model_release(&job.scene);
    return played ? EXIT_SUCCESS : EXIT_FAILURE;
}
