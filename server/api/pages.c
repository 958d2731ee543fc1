// The web client's files, which are compiled in, and those of --www.
#include "server/api/handlers.h"

#include "server/assets.h"
#include "server/http/files.h"

#include <stdio.h>
#include <string.h>

static const asset *find_page(const char *path, const char *suffix) {
    char name[256];
    const int length = snprintf(name, sizeof name, "web%s%s", path, suffix);
    return (size_t)length < sizeof name ? asset_find(name) : NULL;
}

static void send_page(http_request *request, const asset *page) {
    enum { BROTLI, GZIP, IDENTITY };
    static const char *const codings[] = {"br", "gzip", "identity", NULL}; // The smallest first.
    const int coding = page->gzip ? http_choose_coding(request, codings) : IDENTITY;

    // The tag follows the content, so that all the nodes of a fleet agree on it.
    char tag[48];
    snprintf(tag, sizeof tag, "\"%s-%s\"", page->tag, codings[coding]);
    if (http_is_cached(request, tag)) return;
    const char *type = media_type(page->path);
    if (coding == IDENTITY) {
        buffer body = {0};
        asset_append(&body, page);
        http_respond_buffer(request, 200, type, &body);
        return;
    }
    http_add_header(request, "Content-Encoding", codings[coding]);
    http_respond(request, 200, type, coding == GZIP ? page->gzip : page->brotli,
                 coding == GZIP ? page->gzip_size : page->brotli_size);
}

void get_page(http_request *request) {
    const char *path = http_path(request);
    const asset *page = find_page(path, path[strlen(path) - 1] == '/' ? "index.html" : "");
    if (page) {
        send_page(request, page);
    } else if (find_page(path, "/index.html")) {
        http_redirect_to_folder(request);
    } else {
        http_fail(request, 404, "there is nothing at this path");
    }
}

void get_www(http_request *request) {
    const char *root = api_of(request)->www;
    if (root) {
        http_send_file(request, root, http_rest(request), true);
    } else {
        http_fail(request, 404, "this server was started without --www");
    }
}
