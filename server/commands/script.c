// `carom script`: runs scripted protocol tests.
#include "clients/script/script.h"

#include <limits.h>
#include <stdlib.h>

#include "server/commands/commands.h"
#include "server/options.h"

enum { TRANSPORT_UNSET = -1, TRANSPORT_TCP, TRANSPORT_WS };

int command_script(int argc, char **argv) {
    static const char *const transports[] = {"tcp", "ws", NULL};
    script_settings settings = {.timeout_s = 10};
    const char *url = NULL;
    int transport = TRANSPORT_UNSET;
    const flag flags[] = {
        {"connect", "URL", "Test the server at tcp://HOST:PORT or ws://HOST:PORT/ws.",
         .text = &url},
        {"scenes", "DIR", "More scenes for a script's own server.", .text = &settings.scenes},
        {"transport", NULL, "How clients connect. By default as --connect says, or else by tcp.",
         .choice = &transport, .choices = transports},
        {"timeout", "SECONDS", "How long a step waits, until a script says otherwise.",
         .number = &settings.timeout_s, .min = 0.001, .max = 86400},
        {0},
    };
    const command_line line = {
        .usage = "FILE... [FLAG]...",
        .description = "Runs scripted protocol tests and prints TAP. Without --connect, each file "
                       "gets a server of its own. A script has lines such as: ada send "
                       "{type:\"ping\",id:1} and ada expect {type:\"pong\",id:1}",
        .flags = flags,
        .operand = "FILE",
        .operands_min = 1,
        .operands_max = INT_MAX,
    };
    const operands files = options_parse(&line, argc, argv);

    address server = {0};
    if (url) {
        server = connect_address(argv[0], url);
        settings.server = &server;
    }
    settings.websocket =
        transport == TRANSPORT_UNSET ? server.websocket : transport == TRANSPORT_WS;
    return script_run_files(&settings, files.items, files.count) ? EXIT_SUCCESS : EXIT_FAILURE;
}
