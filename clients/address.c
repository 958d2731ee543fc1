#include "clients/address.h"

#include <ctype.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TCP_DEFAULT_PORT = 7070, HTTP_DEFAULT_PORT = 80, PORT_MAX = 65535 };

static bool skip(const char **text, const char *prefix) {
    if (strncmp(*text, prefix, strlen(prefix)) != 0) return false;
    *text += strlen(prefix);
    return true;
}

static bool read_host(const char **url, address *server) {
    const bool bracketed = skip(url, "[");
    const size_t length = strcspn(*url, bracketed ? "]" : ":/?");
    if (length == 0 || length >= sizeof server->host) return false;
    memcpy(server->host, *url, length);
    *url += length;
    return !bracketed || skip(url, "]");
}

static bool read_port(const char **url, address *server) {
    server->port = server->websocket ? HTTP_DEFAULT_PORT : TCP_DEFAULT_PORT;
    if (skip(url, ":")) {
        char *end = NULL;
        const long port = strtol(*url, &end, 10);
        if (port < 1 || port > PORT_MAX) return false;
        server->port = (int)port;
        *url = end;
    }
    return **url == '\0' || **url == '/';
}

const char *address_parse(const char *url, address *server) {
    *server = (address){0};
    // The host and the path go into a request as they are.
    for (const char *c = url; *c; c++) {
        if (!isgraph((unsigned char)*c))
            return "a URL may hold only printable ASCII, and no spaces";
    }
    if (skip(&url, "wss://") || skip(&url, "https://")) {
        return "TLS is not supported: connect to the server behind the proxy";
    }
    const bool page = skip(&url, "http://");
    server->websocket = page || skip(&url, "ws://");
    if (!server->websocket && !skip(&url, "tcp://")) {
        return "expected tcp://HOST:PORT or ws://HOST:PORT/ws";
    }
    if (!read_host(&url, server)) return "the host is missing or malformed";
    if (!read_port(&url, server)) return "the port must be a number from 1 to 65535";

    const char *suffix = "";
    if (page || strlen(url) <= 1) suffix = *url && url[strlen(url) - 1] == '/' ? "ws" : "/ws";
    const size_t length = (size_t)snprintf(server->path, sizeof server->path, "%s%s", url, suffix);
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
