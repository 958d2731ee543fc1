#include "protocol/url.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uriparser/Uri.h>

static bool copy_part(UriTextRangeA part, char *out, size_t size) {
    const int length = part.first ? (int)(part.afterLast - part.first) : 0;
    return (size_t)snprintf(out, size, "%.*s", length, length ? part.first : "") < size;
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
    char origin[320], port[16];
    if ((size_t)snprintf(origin, sizeof origin, "%.*s%s%.*s", (int)(host - text), text,
                         host == text ? "//" : "", (int)(out->rest - after),
                         after) >= sizeof origin) {
        return bad_host;
    }
    UriUriA uri;
    if (uriParseSingleUriA(&uri, origin, NULL) != URI_SUCCESS) {
        return *after != '[' && memchr(after, ':', out->rest - after) ? bad_port : bad_host;
    }
    const bool has_name = uri.hostText.first != uri.hostText.afterLast;
    const bool is_sound = has_name == !bracketed && !uri.userInfo.first && !uri.fragment.first &&
                          copy_part(uri.scheme, out->scheme, sizeof out->scheme) &&
                          (bracketed || copy_part(uri.hostText, out->host, sizeof out->host));
    const long number = copy_part(uri.portText, port, sizeof port) ? strtol(port, NULL, 10) : 0;
    const bool has_port = uri.portText.first != NULL;
    uriFreeUriMembersA(&uri);
    if (!is_sound) return bad_host;
    out->port = (int)number;
    return has_port && (number < 1 || number > 65535) ? bad_port : NULL;
}

bool url_decode(char *text) {
    return !strstr(text, "%00") && uriUnescapeInPlaceA(text);
}

void url_append_encoded(buffer *out, const char *text) {
    char *room = buffer_reserve(out, 3 * strlen(text) + 1);
    if (room) buffer_commit(out, (size_t)(uriEscapeA(text, room, URI_FALSE, URI_FALSE) - room));
}
