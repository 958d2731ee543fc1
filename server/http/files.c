#include "server/http/files.h"

#include "server/http/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

enum { PIECE_BYTES = 64 << 10 };

typedef struct download {
    const char *root;
    buffer path;
    bool site;

    enum { FOUND_NOTHING, FOUND_FILE, FOUND_FOLDER, FOUND_LISTING, FOUND_NO_ROOM } found;
    int fd;
    struct stat status;
    buffer piece; ///< Of the file; or the whole listing.
} download;

const char *media_type(const char *name) {
    static const char *const types[][2] = {
        {".html", TYPE_HTML},
        {".htm", TYPE_HTML},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".mjs", "text/javascript; charset=utf-8"},
        {".json", TYPE_JSON},
        {".map", TYPE_JSON},
        {".webmanifest", "application/manifest+json"},
        {".txt", TYPE_TEXT},
        {".md", TYPE_TEXT},
        {".ts", TYPE_TEXT},
        {".py", TYPE_TEXT},
        {".vert", TYPE_TEXT},
        {".frag", TYPE_TEXT},
        {".csv", "text/csv; charset=utf-8"},
        {".xml", "application/xml"},
        {".pdf", "application/pdf"},
        {".wasm", "application/wasm"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
        {".jpg", "image/jpeg"},
        {".jpeg", "image/jpeg"},
        {".gif", "image/gif"},
        {".webp", "image/webp"},
        {".ico", "image/x-icon"},
        {".mp3", "audio/mpeg"},
        {".ogg", "audio/ogg"},
        {".wav", "audio/wav"},
        {".mp4", "video/mp4"},
        {".webm", "video/webm"},
        {".ttf", "font/ttf"},
        {".otf", "font/otf"},
        {".woff", "font/woff"},
        {".woff2", "font/woff2"},
    };
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < sizeof types / sizeof *types; i++) {
        if (strcasecmp(extension, types[i][0]) == 0) return types[i][1];
    }
    return "application/octet-stream";
}

static void download_destroy(download *d) {
    if (d->fd >= 0) close(d->fd);
    buffer_release(&d->path);
    buffer_release(&d->piece);
    free(d);
}

// ---- On the thread pool -------------------------------------------------------------------------

static void open_path(download *d) {
    if (d->fd >= 0) close(d->fd);
    d->fd = folder_open(d->root, d->path.data, &d->status);
    if (d->fd >= 0) {
        d->found = S_ISDIR(d->status.st_mode) ? FOUND_FOLDER : FOUND_FILE;
    } else {
        d->found = errno == EMFILE || errno == ENFILE ? FOUND_NO_ROOM : FOUND_NOTHING;
    }
}

static void look_up(http_request *request, void *data) {
    download *d = data;
    open_path(d);
    const size_t length = d->path.length;
    const bool asks_for_folder = length == 0 || d->path.data[length - 1] == '/';
    if (d->found != FOUND_FOLDER || !d->site || !asks_for_folder) return;

    buffer_puts(&d->path, "index.html");
    open_path(d);
    if (d->found == FOUND_FILE) return;
    d->path.data[d->path.length = length] = '\0';
    folder_append_listing(&d->piece, d->root, d->path.data, http_path(request));
    d->found = FOUND_LISTING;
}

static void read_piece(http_request *request, void *data) {
    (void)request;
    download *d = data;
    buffer_clear(&d->piece);
    char *room = buffer_reserve(&d->piece, PIECE_BYTES);
    const ssize_t size = room ? read(d->fd, room, PIECE_BYTES) : 0;
    if (size > 0) buffer_commit(&d->piece, (size_t)size);
}

// ---- On the loop --------------------------------------------------------------------------------

static void send_piece(http_request *request, void *data);

static void send_rest(http_request *request, void *data) {
    if (http_wants_more(request)) {
        http_defer(request, read_piece, send_piece, data);
    } else {
        http_end(request);
        download_destroy(data);
    }
}

static void send_piece(http_request *request, void *data) {
    download *d = data;
    if (d->piece.length > 0) {
        http_write(request, d->piece.data, d->piece.length, send_rest, d);
    } else {
        http_end(request); // The file has shrunk, or cannot be read.
        download_destroy(d);
    }
}

static bool is_cached(http_request *request, const struct stat *file) {
    char tag[64];
    snprintf(tag, sizeof tag, "\"%" PRIx64 "-%lx-%" PRIx64 "\"", (uint64_t)file->st_mtim.tv_sec,
             file->st_mtim.tv_nsec, (uint64_t)file->st_size);
    return http_is_cached(request, tag);
}

static void answer(http_request *request, void *data) {
    download *d = data;
    if (d->found == FOUND_FILE) {
        if (!is_cached(request, &d->status)) {
            http_begin(request, 200, media_type(d->path.data), (uint64_t)d->status.st_size);
            send_rest(request, d);
            return;
        }
    } else if (d->found == FOUND_LISTING) {
        http_respond_buffer(request, 200, TYPE_HTML, &d->piece);
    } else if (d->found == FOUND_FOLDER && d->site) {
        http_redirect_to_folder(request);
    } else if (d->found == FOUND_NO_ROOM) {
        http_fail(request, 503, "too many files are open");
    } else {
        http_fail(request, 404, "there is no such file");
    }
    download_destroy(d);
}

void http_send_file(http_request *request, const char *root, const char *path, bool site) {
    download *d = malloc(sizeof *d);
    if (d) {
        *d = (download){.root = root, .site = site, .fd = -1};
        buffer_puts(&d->path, path);
    }
    if (d && !d->path.failed) {
        http_defer(request, look_up, answer, d);
    } else {
        free(d);
        http_fail(request, 503, "out of memory");
    }
}
