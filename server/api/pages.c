// The web client's files, which are compiled in, and those of --www.
#include "server/api/handlers.h"

#include "server/assets.h"
#include "server/http/files.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const asset *find_page(const char *path, const char *suffix) {
    char name[256];
    const int length = snprintf(name, sizeof name, "web%s%s", path, suffix);
    return (size_t)length < sizeof name ? asset_find(name) : NULL;
}

/// The tag follows the content, so that all the nodes of a fleet agree on it.
static uint64_t content_hash(const asset *page) {
    uint64_t hash = 14695981039346656037u; // FNV-1a.
    for (size_t i = 0; i < page->size; i++) {
        hash = (hash ^ (uint8_t)page->bytes[i]) * 1099511628211u;
    }
    return hash;
}

void get_page(http_request *request) {
    const char *path = http_path(request);
    const asset *page = find_page(path, path[strlen(path) - 1] == '/' ? "index.html" : "");
    if (page) {
        char tag[24];
        snprintf(tag, sizeof tag, "\"%016" PRIx64 "\"", content_hash(page));
        if (http_is_cached(request, tag)) return;
        http_respond(request, 200, media_type(page->path), page->bytes, page->size);
    } else if (find_page(path, "/index.html")) {
        http_redirect_to_folder(request);
    } else {
        http_fail(request, 404, "there is nothing at this path");
    }
}

void get_www(http_request *request) {
    const char *root = api_of(request)->www;
    if (root) {
        http_send_site(request, root, http_rest(request));
    } else {
        http_fail(request, 404, "this server was started without --www");
    }
}
