// A request's path, query and headers.
#include "server/http/exchange.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/// Decodes up to one of `stops`, and adds a NUL. Returns where it stopped, or NULL if malformed.
static const char *decode(buffer *out, const char *text, const char *stops, char plus) {
    for (; *text && !strchr(stops, *text); text++) {
        char byte = *text == '+' ? plus : *text;
        if (*text == '%') {
            if (!isxdigit((uint8_t)text[1]) || !isxdigit((uint8_t)text[2])) return NULL;
            byte = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            if (byte == '\0') return NULL;
            text += 2;
        }
        buffer_append(out, &byte, 1);
    }
    buffer_append(out, "", 1);
    return out->failed ? NULL : text;
}

static bool is_plain_path(const char *path) {
    if (*path != '/') return false;
    while (*path) {
        const size_t length = strcspn(++path, "/");
        if (length > 0 && length <= 2 && strncmp(path, "..", length) == 0) return false;
        path += length;
    }
    return true;
}

bool http_decode_target(http_request *request) {
    const char *text = request->head.data;
    if (!text) return false;
    // A server must accept the absolute form, though only proxies are sent it in practice.
    if (strncasecmp(text, "http://", 7) == 0) text += 7 + strcspn(text + 7, "/");

    buffer *out = &request->target;
    text = decode(out, text, "?", '+');
    while (text && *text) {
        text = decode(out, text + 1, "=&", ' ');
        if (text) text = decode(out, text + (*text == '='), "&", ' ');
    }
    return text && is_plain_path(out->data);
}

void http_append_encoded(buffer *out, const char *text) {
    for (; *text; text++) {
        const uint8_t byte = (uint8_t)*text;
        buffer_printf(out, isalnum(byte) || strchr("-._~", byte) ? "%c" : "%%%02X", byte);
    }
}

static const char *after(const char *text) {
    return text + strlen(text) + 1;
}

/// Looks among the pairs that follow the first string of `strings`.
static const char *find_value(const buffer *strings, const char *name,
                              int (*compare)(const char *, const char *)) {
    const char *end = strings->data + strings->length;
    for (const char *key = after(strings->data); key < end && after(key) < end;
         key = after(after(key))) {
        if (compare(key, name) == 0) return after(key);
    }
    return NULL;
}

const char *http_path(const http_request *request) {
    return request->target.data;
}

const char *http_query(const http_request *request, const char *name) {
    return find_value(&request->target, name, strcmp);
}

const char *http_header(const http_request *request, const char *name) {
    return find_value(&request->head, name, strcasecmp);
}
