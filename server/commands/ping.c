// `carom ping`: asks a server whether it is alive, as a container's health check does.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clients/channel.h"
#include "clients/waiter.h"
#include "server/commands/commands.h"
#include "server/options.h"

typedef struct ping {
    channel *link; ///< NULL once it has closed itself.
    bool settled, answered;
} ping;

static void on_message(void *owner, const char *text, size_t size) {
    static const char pong[] = "{\"type\":\"pong\"}";
    ping *ping = owner;
    if (ping->settled) return;
    ping->settled = true;
    ping->answered = size == strlen(pong) && memcmp(text, pong, size) == 0;
    if (!ping->answered) fprintf(stderr, "carom ping: the answer was %.*s\n", (int)size, text);
}

static void on_closed(void *owner, const char *reason) {
    ping *ping = owner;
    if (!ping->settled) fprintf(stderr, "carom ping: %s\n", reason);
    ping->settled = true;
    ping->link = NULL;
}

int command_ping(int argc, char **argv) {
    static const char request[] = "{\"type\":\"ping\"}";
    static const channel_events events = {.message = on_message, .closed = on_closed};
    const char *url = CONNECT_DEFAULT_URL;
    double timeout_s = 3;
    const flag flags[] = {
        {"connect", "URL", "The server, as tcp://HOST:PORT or ws://HOST:PORT/ws.", .text = &url},
        {"timeout", "S", "How long to wait.", .number = &timeout_s, .min = 0.01, .max = 3600},
        {0},
    };
    const command_line line = {
        .usage = "[FLAG]...",
        .description = "Prints \"pong\" and exits with 0 if a server answers, and else with 1.",
        .flags = flags,
    };
    options_parse(&line, argc, argv);
    const address server = connect_address(argv[0], url);
    waiter clock;
    if (waiter_init(&clock) != 0) return EXIT_FAILURE;
    ping ping = {0};
    ping.link = channel_open(&clock.loop, &server, &events, &ping);
    if (ping.link) channel_send(ping.link, request, strlen(request));
    waiter_start(&clock, timeout_s);
    while (!ping.settled && waiter_turn(&clock)) continue;
    if (!ping.settled) fprintf(stderr, "carom ping: no answer in %g s\n", timeout_s);
    if (ping.link) channel_close(ping.link);
    waiter_release(&clock);
    if (ping.answered) puts("pong");
    return ping.answered ? EXIT_SUCCESS : EXIT_FAILURE;
}
