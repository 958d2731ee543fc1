// `carom replay`: plays a recording again, and checks that it comes out the same.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/csv/csv.h"
#include "protocol/recording/playback.h"
#include "protocol/scene/scene.h"
#include "server/commands/commands.h"
#include "server/options.h"

enum { FORMAT_JSON, FORMAT_CSV };

typedef struct replay {
    const char *path;
    int64_t every;
    bool hits;
    int format;
    playback playback;
    size_t added_balls;
    buffer file, line;
} replay;

static void read_arguments(replay *job, int argc, char **argv) {
    static const char *const formats[] = {"json", "csv", NULL};
    const flag flags[] = {
        {"every", "K", "Print every K-th tick, and the first and last.", .integer = &job->every,
         .min = 1, .max = 1e15},
        {"hits", NULL, "Add every impact to the events.", .on = &job->hits},
        {"format", NULL, "Exact states, or the table of 'carom run' with masses.",
         .choice = &job->format, .choices = formats},
        {0},
    };
    const command_line line = {
        .usage = "FILE [FLAG]...",
        .description = "Plays a recording again, and prints a line for each tick as 'carom run' "
                       "does. Exits with 1 at the first tick whose hash is not the recorded one.",
        .flags = flags,
        .operand = "FILE",
        .operands_min = 1,
        .operands_max = 1,
    };
    job->path = options_parse(&line, argc, argv).items[0];
    if (job->hits && job->format == FORMAT_CSV) {
        options_refuse(argv[0], "--hits needs --format json, since the table has no events");
    }
}

static bool complain(const replay *job, const char *cause) {
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", job->path, cause);
    return false;
}

/// The header must name them, so the file is played through once before it is printed.
static void count_added_balls(replay *job) {
    playback ahead;
    for (bool more = playback_open(&ahead, span_of(&job->file)); more;
         more = playback_step(&ahead) < PLAYBACK_END) {
        const size_t seen = csv_count_added(ahead.game);
        if (seen > job->added_balls) job->added_balls = seen;
    }
    playback_close(&ahead);
}

static bool open_recording(replay *job) {
    playback *p = &job->playback;
    json_error error;
    if (!scene_slurp(job->path, RECORDING_SIZE_MAX, &job->file, &error)) {
        return complain(job, error.cause);
    }
    if (!playback_open(p, span_of(&job->file))) return complain(job, p->problem);
    if (job->format == FORMAT_JSON) {
        return playback_watch(p, STATE_EXACT, job->hits) || complain(job, p->problem);
    }
    count_added_balls(job);
    csv_write_header(&p->scene, &job->line);
    csv_name_extras(&p->scene, job->added_balls, &job->line);
    buffer_puts(&job->line, "\n");
    return true;
}

static bool print_tick(replay *job) {
    if (job->format == FORMAT_JSON) {
        playback_write_state(&job->playback, &job->line);
    } else {
        csv_write_row(job->playback.game, &job->line);
        csv_write_extras(job->playback.game, job->added_balls, &job->line);
    }
    if (job->line.failed) return complain(job, carom_status_text(CAROM_NO_MEMORY));
    puts(job->line.data);
    buffer_clear(&job->line);
    return !ferror(stdout);
}

static bool play(replay *job) {
    playback *p = &job->playback;
    if (!print_tick(job)) return false;
    while (p->tick < p->summary.last_tick) {
        const uint64_t expected = p->tick + 1;
        const bool was_exact = !p->follows;
        if (playback_step(p) != PLAYBACK_TICK) return complain(job, p->problem);
        if (was_exact && p->follows) {
            fprintf(stderr,
                    "%s: recorded under physics revision %" PRIu64 ", and revision %d differs from "
                    "tick %" PRIu64
                    ": following its keyframes, with the recorded score and events\n",
                    job->path, p->head.physics, CAROM_PHYSICS_REVISION, p->tick);
        }
        if (p->tick > expected) {
            fprintf(stderr, "%s: ticks %" PRIu64 " to %" PRIu64 " were not recorded\n", job->path,
                    expected, p->tick - 1);
        }
        const bool is_due = p->tick % (uint64_t)job->every == 0 || p->tick == p->summary.last_tick;
        if (is_due && !print_tick(job)) return false;
    }
    return true;
}

/// A cut is what a crash leaves, or a copy made during play, so it is no failure. Damage is.
static bool report_ending(const replay *job) {
    const playback *p = &job->playback;
    fflush(stdout);
    if (p->stop != RECORD_NONE) {
        const char *fault = p->stop == RECORD_CUT       ? "is cut off"
                            : p->stop == RECORD_TOO_NEW ? "needs a newer Carom"
                                                        : "is damaged";
        fprintf(stderr, "%s: the record at byte %zu, after tick %" PRIu64 ", %s\n", job->path,
                p->sound_size, p->tick, fault);
    } else if (p->has_end && p->end.fate == RECORDING_CONTINUED && *p->end.next) {
        char next[RECORDING_ID_SIZE];
        json_excerpt(next, sizeof next, p->end.next);
        fprintf(stderr, "%s: continued in %s.carom\n", job->path, next);
    }
    return p->stop == RECORD_NONE || p->stop == RECORD_CUT;
}

int command_replay(int argc, char **argv) {
    replay job = {.every = 1};
    read_arguments(&job, argc, argv);
    const bool played = open_recording(&job) && play(&job) && report_ending(&job);
    playback_close(&job.playback);
    buffer_release(&job.file);
    buffer_release(&job.line);
    return played ? EXIT_SUCCESS : EXIT_FAILURE;
}
