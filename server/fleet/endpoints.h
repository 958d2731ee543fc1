// The two addresses that a node is given: Redis's, and its own.
#ifndef CAROM_ENDPOINTS_H
#define CAROM_ENDPOINTS_H

#include <stdbool.h>

enum { HOST_SIZE = 256, CREDENTIAL_SIZE = 513 };

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"

typedef struct endpoint {
    char host[HOST_SIZE]; ///< An IPv6 address has no brackets here.
    int port;
} endpoint;

typedef struct redis_url {
    endpoint server;
    char user[CREDENTIAL_SIZE], password[CREDENTIAL_SIZE]; ///< Empty if there is none.
    int database;
} redis_url;

/// Reads HOST[:PORT], and leaves the port as it is if there is none. Returns NULL, or the fault.
const char *endpoint_parse(const char *text, endpoint *out);

/// Reads redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]. Returns NULL, or the fault, which
/// repeats no part of the URL.
const char *redis_url_parse(const char *text, redis_url *out);

#endif
