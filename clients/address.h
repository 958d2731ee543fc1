// Where a server is, and by which transport to reach it.
#ifndef CAROM_ADDRESS_H
#define CAROM_ADDRESS_H

#include <stdbool.h>
#include <sys/socket.h>

typedef struct address {
    bool websocket;
    char host[256]; ///< An IPv6 address has no brackets here.
    int port;
    char path[512]; ///< What a WebSocket asks for, with its query.
    struct sockaddr_storage resolved;
} address;

/// Reads tcp://HOST:PORT or ws://HOST:PORT/ws. The http:// address that a server prints stands for
/// its WebSocket. Returns NULL, or a static phrase that says what is wrong.
const char *address_parse(const char *text, address *server);

/// Looks up the host, blocking meanwhile. Returns NULL, or a static phrase.
const char *address_resolve(address *server);

#endif
