#include "server/fleet/endpoints.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/url.h"

enum { REDIS_DEFAULT_PORT = 6379, DATABASE_MAX = 1 << 20 };

static const char *read_endpoint(const char *text, endpoint *out, const char **rest) {
    url parts;
    const char *fault = url_parse(text, &parts);
    if (fault || *parts.scheme) return fault ? fault : "the host is missing or malformed";
    snprintf(out->host, sizeof out->host, "%s", parts.host);
    if (parts.port) out->port = parts.port;
    *rest = parts.rest;
    return NULL;
}

const char *endpoint_parse(const char *text, endpoint *out) {
    return strpbrk(text, "/?") ? "expected HOST or HOST:PORT" : read_endpoint(text, out, &text);
}

static const char *read_credential(const char *text, const char *end, char out[CREDENTIAL_SIZE]) {
    char copy[3 * CREDENTIAL_SIZE]; // One that is cut short here is still too long once decoded.
    snprintf(copy, sizeof copy, "%.*s", (int)(end - text), text);
    bool is_escaped = true;
    for (const char *at = copy; (at = strchr(at, '%')); at++) {
        is_escaped &= isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
    }
    if (!is_escaped || !url_decode(copy)) return "write a % in a user or a password as %25";
    const bool fits = snprintf(out, CREDENTIAL_SIZE, "%s", copy) < CREDENTIAL_SIZE;
    return fits ? NULL : "a user or a password may have 512 bytes";
}

// The login runs to the last @, so a password needs no escape but for %. As for redis-cli, a lone
// word there is a password.
const char *redis_url_parse(const char *text, redis_url *out) {
    static const char expected[] = "expected redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]";
    *out = (redis_url){.server.port = REDIS_DEFAULT_PORT};
    if (strstr(text, "rediss://") == text)
        return "TLS is not supported: reach Redis through a tunnel";
    if (strstr(text, "redis://") != text) return expected;
    const char *login = text + strlen("redis://"), *at = strrchr(login, '@');
    const char *colon = at ? memchr(login, ':', (size_t)(at - login)) : NULL;
    const char *fault = colon ? read_credential(login, colon, out->user) : NULL;
    if (at && !fault) fault = read_credential(colon ? colon + 1 : login, at, out->password);
    if (!fault) fault = read_endpoint(at ? at + 1 : login, &out->server, &text);
    if (fault || !*text) return fault;
    if (*text++ != '/') return expected;
    const long database = strtol(text, NULL, 10);
    out->database = (int)database;
    const bool is_number = !text[strspn(text, "0123456789")] && database <= DATABASE_MAX;
    return is_number ? NULL : "the database must be a number";
}
