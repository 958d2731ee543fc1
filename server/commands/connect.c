// What the commands that are clients have in common.
#include "server/commands/commands.h"

#include <stdio.h>
#include <stdlib.h>

#include "server/options.h"

address connect_address(const char *command, const char *url) {
    address server;
    const char *fault = address_parse(url, &server);
    if (fault) options_refuse(command, "--connect: %s", fault);
    fault = address_resolve(&server);
    if (!fault) return server;
    fprintf(stderr, "carom %s: cannot find %s: %s\n", command, server.host, fault);
    exit(EXIT_FAILURE);
}
