// A server for one script: this program again, as `serve` on a free loopback port.
#ifndef CAROM_SCRIPT_OWN_SERVER_H
#define CAROM_SCRIPT_OWN_SERVER_H

#include "clients/address.h"
#include "clients/waiter.h"
#include "protocol/buffer.h"

/// Starts as zeros.
typedef struct own_server {
    address where;
    buffer log;      ///< The end of its standard error.
    char fault[128]; ///< Why starting or stopping failed.

    uv_process_t process;
    uv_pipe_t output, errors;
    buffer greeting;
    int open_handles;
    bool running;
} own_server;

/// Starts the server with `flags`, which are parted by spaces, and waits until it listens.
/// `scenes` may be NULL. Whatever the result, call own_server_stop.
bool own_server_start(own_server *server, waiter *clock, const char *scenes, const char *flags);

/// Stops the server, by force if need be. Returns whether it started, and ended with status 0.
bool own_server_stop(own_server *server, waiter *clock);

void own_server_release(own_server *server);

#endif
