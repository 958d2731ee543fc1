#include "protocol/url.h"

#include <event2/http.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool copy_part(const char *part, char *out, size_t size) {
    return (size_t)snprintf(out, size, "%s", part ? part : "") < size;
}

const char *url_parse(const char *text, url *out) {
    static const char bad_host[] = "the host is missing or malformed";
    static const char bad_port[] = "the port must be a number from 1 to 65535";
    const char *slash = text + strcspn(text, "/?");
    const char *host = slash > text && strncmp(slash - 1, "://", 3) == 0 ? slash + 2 : text;
    *out = (url){.rest = host + strcspn(host, "/?")};

    // RFC 3986 has no place for a zone, as in [fe80::1%eth0], so brackets are left to the resolver.
    int bracketed = 0;
    sscanf(host, "[%255[^]/?]]%n", out->host, &bracketed);
    const char *after = host + bracketed;
    char origin[320];
    if ((size_t)snprintf(origin, sizeof origin, "%.*s%s%.*s", (int)(host - text), text,
                         host == text ? "//" : "", (int)(out->rest - after),
                         after) >= sizeof origin) {
        return bad_host;
    }
    struct evhttp_uri *uri = evhttp_uri_parse(origin);
    if (!uri) return *after != '[' && memchr(after, ':', out->rest - after) ? bad_port : bad_host;
    const char *name = evhttp_uri_get_host(uri);
    const bool is_sound = (name && *name) == !bracketed && !evhttp_uri_get_userinfo(uri) &&
                          !evhttp_uri_get_fragment(uri) &&
                          copy_part(evhttp_uri_get_scheme(uri), out->scheme, sizeof out->scheme) &&
                          (bracketed || copy_part(name, out->host, sizeof out->host));
    const int port = evhttp_uri_get_port(uri); // -1 if there are no digits.
    evhttp_uri_free(uri);
    if (!is_sound) return bad_host;
    out->port = port < 0 ? 0 : port;
    return port == 0 || out->rest[-1] == ':' ? bad_port : NULL;
}

static bool decode(char *text, bool plus_is_space) {
    char *decoded = strstr(text, "%00") ? NULL : evhttp_uridecode(text, plus_is_space, NULL);
    if (!decoded) return false;
    memcpy(text, decoded, strlen(decoded) + 1);
    free(decoded);
    return true;
}

bool url_decode(char *text) {
    return decode(text, false);
}

bool url_decode_form(char *text) {
    return decode(text, true);
}

void url_append_encoded(buffer *out, const char *text) {
    char *encoded = evhttp_encode_uri(text);
    out->failed |= !encoded;
    if (encoded) buffer_puts(out, encoded);
    free(encoded);
}
