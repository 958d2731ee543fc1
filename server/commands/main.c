#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/carom.h"
#include "server/commands/commands.h"
#include "server/options.h"

typedef struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} command;

static const command commands[] = {
    {"serve", command_serve, "Runs the server."},
    {"run", command_run, "Steps a scene with no network and no clock."},
    {"check", command_check, "Checks a scene file."},
    {"test", command_test, "Tests the rules of a scene's script."},
    {"replay", command_replay, "Plays a recording again, and checks its hashes."},
    {"import", command_import, "Prints the scene for a HaxBall stadium."},
    {"script", command_script, "Runs scripted protocol tests."},
    {"ping", command_ping, "Asks a server whether it is alive."},
    {"bot", command_bot, "Plays on a server over the network."},
    {"load", command_load, "Measures a server under many rooms and clients."},
    {NULL, NULL, NULL},
};

static void print_usage(FILE *out) {
    fprintf(out, "Usage: carom COMMAND [ARGUMENT]...\n\n"
                 "An authoritative 2D ball-and-bat physics server.\n\n");
    for (const command *row = commands; row->name; row++) {
        fprintf(out, "  %-11s %s\n", row->name, row->summary);
    }
    fprintf(out, "\n  --version   Prints the version.\n"
                 "  --help      Prints this text. 'carom COMMAND --help' tells more.\n");
}

static int dispatch(int argc, char **argv) {
    if (argc == 0) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[0], "--version") == 0) {
        printf("carom %s (physics %d)\n", CAROM_VERSION, CAROM_PHYSICS_REVISION);
        return EXIT_SUCCESS;
    }
    for (const command *row = commands; row->name; row++) {
        if (strcmp(argv[0], row->name) == 0) return row->run(argc, argv);
    }
    fprintf(stderr, "carom: unknown command '%s'\nTry 'carom --help'.\n", argv[0]);
    return EXIT_USAGE;
}

/// Commands print without checking each call, and stop early once ferror(stdout) is set.
static int finish_output(int status) {
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    // A reader such as `head` that has seen enough needs no message.
    if (errno != EPIPE) fprintf(stderr, "carom: cannot write the output: %s\n", strerror(errno));
    return EXIT_FAILURE;
}

int main(int argc, char **argv) {
    // A peer that has gone must show up as a failed write, and not end the process.
    signal(SIGPIPE, SIG_IGN);
    return finish_output(dispatch(argc - 1, argv + 1));
}
