// `carom load`: measures a server under many rooms and clients.
#include "clients/load/load.h"

#include <stdio.h>
#include <stdlib.h>

#include "server/commands/commands.h"
#include "server/options.h"
#include "server/progress.h"

// One address has no more ports than this to connect from.
enum { CLIENTS_MAX = 60000 };

typedef struct display {
    progress line;
    double seconds;
    bool json;
} display;

static void on_progress(void *context, const char *unit, uint64_t done, uint64_t total) {
    display *shown = context;
    if (done < total) progress_update(&shown->line, unit, done, total);
    if (done == total) progress_clear(&shown->line);
}

static void on_started(void *context) {
    display *shown = context;
    fprintf(stderr, "measuring for %g s\n", shown->seconds);
    shown->line = progress_start();
}

static void on_finished(void *context, const load_report *report) {
    const display *shown = context;
    buffer out = {0};
    (shown->json ? load_report_write_json : load_report_write_text)(report, &out);
    fwrite(out.data, 1, out.length, stdout);
    fflush(stdout);
    buffer_release(&out);
}

int command_load(int argc, char **argv) {
    static const char *const streams[] = {"full", "changes", NULL};
    display shown = {.line = progress_start()};
    load_settings settings = {
        .rooms = 100,
        .players = 2,
        .scene = "sandbox",
        .input_rate = 60,
        .warmup_s = 1,
        .seconds = 10,
        .progress = on_progress,
        .started = on_started,
        .finished = on_finished,
        .context = &shown,
    };
    const char *url = CONNECT_DEFAULT_URL;
    int stream = 0;
    const flag flags[] = {
        {"connect", "URL", "The server, as tcp://HOST:PORT or ws://HOST:PORT/ws.", .text = &url},
        {"rooms", "N", "How many rooms to make.", .integer = &settings.rooms, .min = 1,
         .max = CLIENTS_MAX},
        {"players", "N", "Players in each room.", .integer = &settings.players, .max = CLIENTS_MAX},
        {"spectators", "N", "Spectators in each room.", .integer = &settings.spectators,
         .max = CLIENTS_MAX},
        {"scene", "NAME", "The rooms' scene.", .text = &settings.scene},
        {"seconds", "S", "How long to measure.", .number = &settings.seconds, .min = 0.1,
         .max = 86400},
        {"warmup", "S", "How long to play before that.", .number = &settings.warmup_s, .max = 3600},
        {"input-rate", "HZ", "Inputs a second from each player.", .number = &settings.input_rate,
         .max = 1000},
        {"spin", NULL, "Use a whole core to send each input on time, not in bunches of 1 ms.",
         .on = &settings.spin},
        {"stream", NULL, "Which states to ask for.", .choice = &stream, .choices = streams},
        {"key", "KEY", "The server's access key.", .text = &settings.key, .secret = true},
        {"json", NULL, "Print the report as one line of JSON.", .on = &shown.json},
        {0},
    };
    const command_line line = {
        .usage = "[FLAG]...",
        .description = "Fills a server of yours with players and spectators for a while, and "
                       "reports states a second, the time from input to state, and late ticks.",
        .flags = flags,
    };
    options_parse(&line, argc, argv);
    const int64_t clients = settings.rooms * (settings.players + settings.spectators);
    if (clients < 1 || clients > CLIENTS_MAX) {
        options_refuse(argv[0], "that makes %lld clients, but there must be from 1 to %d",
                       (long long)clients, CLIENTS_MAX);
    }
    settings.server = connect_address(argv[0], url);
    settings.changes = stream == 1;
    shown.seconds = settings.seconds;
    return load_run(&settings) ? EXIT_SUCCESS : EXIT_FAILURE;
}
