#include "server/http/folder.h"

#include "protocol/url.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LISTING_MAX_ENTRIES = 2000 };

static bool is_hidden(const char *path) {
    return *path == '.' || strstr(path, "/.");
}

/// Walks down from `root` and follows no link, so one that was planted after the path was resolved
/// leads nowhere. O_NONBLOCK keeps a named pipe from holding the thread.
static int open_without_links(const char *root, char *path) {
    int fd = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    char *rest;
    for (char *name = strtok_r(path, "/", &rest); name && fd >= 0;
         name = strtok_r(NULL, "/", &rest)) {
        const int inner = openat(fd, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        const int cause = errno;
        close(fd);
        errno = cause;
        fd = inner;
    }
    return fd;
}

static int missing(void) {
    errno = ENOENT;
    return -1;
}

int folder_open(const char *root, const char *path, struct stat *status) {
    char real_root[PATH_MAX], joined[PATH_MAX], real[PATH_MAX];
    if (is_hidden(path) || !realpath(root, real_root)) return missing();
    if ((size_t)snprintf(joined, sizeof joined, "%s/%s", real_root, path) >= sizeof joined ||
        !realpath(joined, real)) {
        return missing();
    }
    const size_t length = strcmp(real_root, "/") == 0 ? 0 : strlen(real_root);
    if (strncmp(real, real_root, length) != 0) return missing();
    char *within = real + length;
    if ((*within != '\0' && *within != '/') || is_hidden(within)) return missing();

    const int fd = open_without_links(real_root, within);
    if (fd < 0) return -1;
    if (fstat(fd, status) == 0 && (S_ISREG(status->st_mode) || S_ISDIR(status->st_mode))) return fd;
    close(fd);
    return missing();
}

static void append_html_text(buffer *out, const char *text) {
    for (; *text; text++) buffer_printf(out, strchr("<>&\"'", *text) ? "&#%d;" : "%c", *text);
}

static void append_entry(buffer *out, const char *root, const char *path, const char *name) {
    char joined[PATH_MAX];
    struct stat status;
    if ((size_t)snprintf(joined, sizeof joined, "%s%s", path, name) >= sizeof joined) return;
    const int fd = folder_open(root, joined, &status);
    if (fd < 0) return;
    close(fd);

    const char *slash = S_ISDIR(status.st_mode) ? "/" : "";
    buffer_puts(out, "<li><a href=\"");
    url_append_encoded(out, name);
    buffer_printf(out, "%s\">", slash);
    append_html_text(out, name);
    buffer_printf(out, "%s</a>\n", slash);
}

void folder_append_listing(buffer *out, const char *root, const char *path, const char *title) {
    buffer_puts(out, "<!doctype html>\n<meta name=\"viewport\" content=\"width=device-width\">\n"
                     "<style>:root{color-scheme:light dark;font:18px/1.8 system-ui,sans-serif;"
                     "margin:1em 2em}</style>\n<title>");
    append_html_text(out, title);
    buffer_puts(out, "</title>\n<h1>");
    append_html_text(out, title);
    buffer_puts(out, *path ? "</h1>\n<ul>\n<li><a href=\"../\">../</a>\n" : "</h1>\n<ul>\n");

    char joined[PATH_MAX];
    snprintf(joined, sizeof joined, "%s/%s", root, path);
    struct dirent **entries = NULL;
    const int count = scandir(joined, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (i < LISTING_MAX_ENTRIES) append_entry(out, root, path, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    buffer_puts(out, "</ul>\n");
    if (count > LISTING_MAX_ENTRIES) {
        buffer_printf(out, "<p>%d more are not listed.\n", count - LISTING_MAX_ENTRIES);
    }
}
