// A request's path, query and headers.
#include "server/http/local.h"

#include "protocol/url.h"

#include <string.h>
#include <strings.h>

static bool is_plain_path(const char *path) {
    while (*path) {
        const size_t length = strcspn(++path, "/");
        if (length > 0 && length <= 2 && strncmp(path, "..", length) == 0) return false;
        path += length;
    }
    return true;
}

/// Appends a key or a value, decoded, and a NUL.
static bool append_form_text(buffer *out, const char *text, size_t length) {
    const size_t start = out->length;
    buffer_append(out, text, length);
    buffer_append(out, "", 1);
    if (out->failed || !url_decode_form(out->data + start)) return false;
    out->length = start + strlen(out->data + start) + 1;
    return true;
}

static bool append_query(buffer *out, const char *query) {
    while (*(query += strspn(query, "&"))) {
        const size_t key = strcspn(query, "=&"), pair = strcspn(query, "&");
        const size_t value_at = key < pair ? key + 1 : pair;
        if (!append_form_text(out, query, key) ||
            !append_form_text(out, query + value_at, pair - value_at)) {
            return false;
        }
        query += pair;
    }
    return !out->failed;
}

bool http_decode_target(http_request *request) {
    const char *text = request->head.data;
    if (!text || strstr(text, "%00")) return false;
    const bool is_asterisk = request->parser.method == HTTP_OPTIONS && strcmp(text, "*") == 0;
    if (is_asterisk) text = "/";
    if (*text != '/') {
        // A server must accept the absolute form, though only proxies are sent it in practice.
        url parts;
        if (url_parse(text, &parts)) return false;
        if (strcasecmp(parts.scheme, "http") != 0 && strcasecmp(parts.scheme, "https") != 0) {
            return false;
        }
        text = parts.rest;
    }
    buffer *out = &request->target;
    const size_t length = strcspn(text, "?");
    buffer_append(out, length ? text : "/", length ? length : 1);
    if (out->failed || !url_decode(out->data) || !is_plain_path(out->data)) return false;
    out->length = strlen(out->data);
    buffer_append(out, "", 1);
    return append_query(out, text + length + (text[length] == '?'));
}

static const char *after(const char *text) {
    return text + strlen(text) + 1;
}

/// Looks among the pairs that follow the string of `strings` in which `previous` lies.
static const char *find_value(const buffer *strings, const char *previous, const char *name,
                              int (*compare)(const char *, const char *)) {
    if (!previous) return NULL;
    const char *end = strings->data + strings->length;
    for (const char *key = after(previous); key < end && after(key) < end;
         key = after(after(key))) {
        if (compare(key, name) == 0) return after(key);
    }
    return NULL;
}

const char *http_path(const http_request *request) {
    return request->target.data;
}

const char *http_query(const http_request *request, const char *name) {
    return find_value(&request->target, request->target.data, name, strcmp);
}

const char *http_header(const http_request *request, const char *name) {
    return find_value(&request->head, request->head.data, name, strcasecmp);
}

const char *http_sole_header(const http_request *request, const char *name) {
    const char *value = http_header(request, name);
    return find_value(&request->head, value, name, strcasecmp) ? NULL : value;
}

bool http_next_item(const http_request *request, const char *name, byte_run *item) {
    const char *at = item->bytes ? item->bytes + item->size : http_header(request, name);
    while (at && !*(at += strspn(at, ", \t")))
        at = find_value(&request->head, at, name, strcasecmp);
    if (!at) return false;
    *item = (byte_run){at, strcspn(at, ",")};
    while (strchr(" \t", at[item->size - 1])) item->size -= 1;
    return true;
}

bool http_lists(const http_request *request, const char *name, const char *wanted) {
    for (byte_run item = {0}; http_next_item(request, name, &item);) {
        if (item.size == strlen(wanted) && !strncasecmp(item.bytes, wanted, item.size)) return true;
    }
    return false;
}
