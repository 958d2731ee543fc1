#include "server/fleet/endpoints.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { REDIS_DEFAULT_PORT = 6379, PORT_MAX = 65535, DATABASE_MAX = 1 << 20 };

static bool skip(const char **text, const char *prefix) {
    if (strncmp(*text, prefix, strlen(prefix)) != 0) return false;
    *text += strlen(prefix);
    return true;
}

static bool read_number(const char **text, long min, long max, int *out) {
    if (!isdigit((unsigned char)**text)) return false;
    char *end = NULL;
    const long number = strtol(*text, &end, 10);
    *text = end;
    *out = (int)number;
    return number >= min && number <= max;
}

static const char *read_endpoint(const char **text, endpoint *out) {
    const bool bracketed = skip(text, "[");
    const size_t length = strspn(*text, bracketed ? HOST_CHARACTERS ":" : HOST_CHARACTERS);
    if (length == 0 || length >= sizeof out->host) return "the host is missing or malformed";
    memcpy(out->host, *text, length);
    out->host[length] = '\0';
    *text += length;
    if (bracketed && !skip(text, "]")) return "the host is missing or malformed";
    if (skip(text, ":") && !read_number(text, 1, PORT_MAX, &out->port)) {
        return "the port must be a number from 1 to 65535";
    }
    return NULL;
}

const char *endpoint_parse(const char *text, endpoint *out) {
    if (strchr(text, '/')) return "expected HOST or HOST:PORT";
    const char *fault = read_endpoint(&text, out);
    return fault || !*text ? fault : "expected HOST or HOST:PORT";
}

static const char *read_credential(const char *text, const char *end, char out[CREDENTIAL_SIZE]) {
    for (size_t length = 0; text < end; length++) {
        if (length == CREDENTIAL_SIZE - 1) return "a user or a password may have 512 bytes";
        out[length] = *text++;
        if (out[length] != '%') continue;
        const bool is_escape = isxdigit((unsigned char)text[0]) && isxdigit((unsigned char)text[1]);
        out[length] = is_escape ? (char)strtol((char[]){text[0], text[1], 0}, NULL, 16) : '\0';
        if (!out[length]) return "write a % in a user or a password as %25";
        text += 2;
    }
    return NULL;
}

/// As for redis-cli, a lone word before the @ is a password.
static const char *read_credentials(const char **text, redis_url *out) {
    const char *start = *text, *at = strrchr(start, '@');
    if (!at) return NULL;
    *text = at + 1;
    const char *colon = memchr(start, ':', (size_t)(at - start));
    const char *fault = colon ? read_credential(start, colon, out->user) : NULL;
    return fault ? fault : read_credential(colon ? colon + 1 : start, at, out->password);
}

const char *redis_url_parse(const char *text, redis_url *out) {
    static const char expected[] = "expected redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]";
    *out = (redis_url){.server.port = REDIS_DEFAULT_PORT};
    if (skip(&text, "rediss://")) return "TLS is not supported: reach Redis through a tunnel";
    if (!skip(&text, "redis://")) return expected;
    const char *fault = read_credentials(&text, out);
    if (!fault) fault = read_endpoint(&text, &out->server);
    if (fault) return fault;
    if (skip(&text, "/") && *text && !read_number(&text, 0, DATABASE_MAX, &out->database)) {
        return "the database must be a number";
    }
    return *text ? expected : NULL;
}
