#include "clients/address.h"

#include "protocol/url.h"

#include <ctype.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>

enum { TCP_DEFAULT_PORT = 7070, HTTP_DEFAULT_PORT = 80 };

const char *address_parse(const char *text, address *server) {
    // The host and the path go into a request as they are.
    for (const char *c = text; *c; c++) {
        if (!isgraph((unsigned char)*c))
            return "a URL may hold only printable ASCII, and no spaces";
    }
    url parts;
    const char *fault = url_parse(text, &parts), *path = parts.rest;
    if (fault) return fault;
    if (strcmp(parts.scheme, "wss") == 0 || strcmp(parts.scheme, "https") == 0) {
        return "TLS is not supported: connect to the server behind the proxy";
    }
    const bool page = strcmp(parts.scheme, "http") == 0;
    *server = (address){.websocket = page || strcmp(parts.scheme, "ws") == 0, .port = parts.port};
    if (*path == '?' || (!server->websocket && strcmp(parts.scheme, "tcp") != 0)) {
        return "expected tcp://HOST:PORT or ws://HOST:PORT/ws";
    }
    memcpy(server->host, parts.host, sizeof server->host);
    if (!parts.port) server->port = server->websocket ? HTTP_DEFAULT_PORT : TCP_DEFAULT_PORT;

    const char *suffix = "";
    if (page || strlen(path) <= 1) suffix = *path && path[strlen(path) - 1] == '/' ? "ws" : "/ws";
    const size_t length = (size_t)snprintf(server->path, sizeof server->path, "%s%s", path, suffix);
    return length < sizeof server->path ? NULL : "the path is too long";
}

const char *address_resolve(address *server) {
    char port[16];
    snprintf(port, sizeof port, "%d", server->port);
    struct addrinfo *found = NULL;
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    const int failure = getaddrinfo(server->host, port, &hints, &found);
    if (failure) return gai_strerror(failure);

    // "localhost" may give ::1 first, but a server listens on IPv4 unless told otherwise.
    const struct addrinfo *best = found;
    while (best->ai_family != AF_INET && best->ai_next) best = best->ai_next;
    memcpy(&server->resolved, best->ai_addr, best->ai_addrlen);
    freeaddrinfo(found);
    return NULL;
}
