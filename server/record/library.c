// The files are the only truth, so that any node can list what another wrote, even one that has
// died. Of each file the head is read once, and the rest only when a page of the list reaches it.
#include "server/record/library.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/array.h"
#include "protocol/scene/scene.h"
#include "server/record/recorder.h"

enum {
    HEAD_BYTES = 256,
    CACHE_BYTES = 16 << 20, ///< Of matches that have been found. Past it, all are forgotten.
};

typedef struct found_match {
    match_status status;
    size_t offset, size; ///< In its file's `json`.
} found_match;

typedef struct library_file {
    char id[RECORDING_ID_SIZE]; ///< First, so that an id serves as a key.
    char previous[RECORDING_ID_SIZE];
    const char *folder;
    const struct library_file *successor;
    bool unlisted, is_present;

    size_t scanned_size; ///< Of the file when its matches were found, or 0.
    ARRAY_OF(found_match) matches;
    buffer json;
} library_file;

struct library {
    const char *data;
    ARRAY_OF(char *) folders;
    ARRAY_OF(library_file) files; ///< The oldest is first.
    size_t cached_bytes;
};

library *library_create(const char *data) {
    library *library = calloc(1, sizeof *library);
    if (library) library->data = data;
    return library;
}

static void forget_matches(library *library, library_file *file) {
    library->cached_bytes -= file->json.length;
    file->scanned_size = 0;
    buffer_release(&file->json);
    free(file->matches.items);
    memset(&file->matches, 0, sizeof file->matches);
}

static void forget_all_matches(library *library) {
    for (size_t i = 0; i < library->files.count; i++) {
        forget_matches(library, &library->files.items[i]);
    }
}

void library_destroy(library *library) {
    if (!library) return;
    forget_all_matches(library);
    for (size_t i = 0; i < library->folders.count; i++) free(library->folders.items[i]);
    free((void *)library->folders.items);
    free(library->files.items);
    free(library);
}

// ---- Folders ------------------------------------------------------------------------------------

static void add_folder(library *library, const char *node) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s/" RECORDINGS_FOLDER, library->data, node);
    for (size_t i = 0; i < library->folders.count; i++) {
        if (strcmp(library->folders.items[i], path) == 0) return;
    }
    char *folder = strdup(path);
    if (folder && !ARRAY_PUSH(library->folders, folder)) free(folder);
}

static void find_folders(library *library) {
    add_folder(library, ".");
    DIR *data = opendir(library->data);
    if (!data) return;
    for (const struct dirent *entry; (entry = readdir(data));) {
        if (strncmp(entry->d_name, NODE_FOLDER_PREFIX, strlen(NODE_FOLDER_PREFIX)) == 0) {
            add_folder(library, entry->d_name);
        }
    }
    closedir(data);
}

/// Returns whether there is a regular file at the path.
static bool look_at(const char *folder, const char *id, char path[PATH_MAX], size_t *size) {
    struct stat status;
    snprintf(path, PATH_MAX, "%s/%s" RECORDING_SUFFIX, folder, id);
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode)) return false;
    *size = (size_t)status.st_size;
    return true;
}

const char *library_find(library *library, const char *id) {
    char path[PATH_MAX];
    size_t size = 0;
    find_folders(library);
    for (size_t i = 0; i < library->folders.count; i++) {
        if (look_at(library->folders.items[i], id, path, &size)) return library->folders.items[i];
    }
    return NULL;
}

// ---- Files --------------------------------------------------------------------------------------

static int compare_ids(const void *a, const void *b) {
    return strcmp(a, b);
}

/// Looks among the first `count`, which must be in order.
static library_file *find_file(const library *library, size_t count, const char *id) {
    if (count == 0) return NULL;
    return bsearch(id, library->files.items, count, sizeof(library_file), compare_ids);
}

static bool read_head(library_file *file) {
    char path[PATH_MAX], bytes[HEAD_BYTES];
    size_t size = 0;
    const int fd =
        look_at(file->folder, file->id, path, &size) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0) return false;
    const ssize_t count = read(fd, bytes, sizeof bytes);
    close(fd);
    record_head head;
    if (count < 0 || record_take_head(&(span){bytes, (size_t)count}, &head) != RECORD_READ) {
        return false;
    }
    file->unlisted = head.unlisted;
    memcpy(file->previous, head.previous, sizeof file->previous);
    return true;
}

/// Marks the files that are among the `known`, and appends the others.
static void read_folder(library *library, const char *folder, size_t known) {
    DIR *entries = opendir(folder);
    if (!entries) return;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        library_file file = {.folder = folder, .is_present = true};
        if (!archive_read_name(entry->d_name, file.id)) continue;
        library_file *found = find_file(library, known, file.id);
        if (found) {
            found->folder = folder;
            found->is_present = true;
        } else if (read_head(&file) && !ARRAY_PUSH(library->files, file)) {
            break;
        }
    }
    closedir(entries);
}

static void drop_absent_files(library *library) {
    uint32_t kept = 0;
    for (size_t i = 0; i < library->files.count; i++) {
        library_file file = library->files.items[i];
        if (file.is_present) {
            file.is_present = false;
            file.successor = NULL;
            library->files.items[kept++] = file;
        } else {
            forget_matches(library, &file);
        }
    }
    library->files.count = kept;
}

static void refresh(library *library) {
    const size_t known = library->files.count;
    find_folders(library);
    for (size_t i = 0; i < library->folders.count; i++) {
        read_folder(library, library->folders.items[i], known);
    }
    const bool has_new = library->files.count > known;
    drop_absent_files(library);
    library_file *files = library->files.items;
    const size_t count = library->files.count;
    if (has_new) qsort(files, count, sizeof *files, compare_ids);
    for (size_t i = 0; i < count; i++) {
        library_file *previous =
            *files[i].previous ? find_file(library, count, files[i].previous) : NULL;
        if (previous) previous->successor = &files[i];
    }
}

const char *library_successor(library *library, const char *id) {
    refresh(library);
    const library_file *file = find_file(library, library->files.count, id);
    const library_file *next = file ? file->successor : NULL;
    return next && (file->unlisted || !next->unlisted) ? next->id : "";
}

// ---- Matches ------------------------------------------------------------------------------------

static void keep_match(void *context, match_status status, span json) {
    library_file *file = context;
    const found_match match = {status, file->json.length, json.size};
    buffer_append(&file->json, json.data, json.size);
    file->json.failed |= !ARRAY_PUSH(file->matches, match);
}

/// A file that has gone, or cannot be played, has no matches. Returns false if out of memory.
static bool find_matches(library *library, library_file *file) {
    char path[PATH_MAX];
    size_t size = 0;
    if (look_at(file->folder, file->id, path, &size) && size == file->scanned_size) return true;
    if (library->cached_bytes > CACHE_BYTES) forget_all_matches(library);
    forget_matches(library, file);
    buffer bytes = {0};
    json_error error;
    playback recording = {0};
    if (size > 0 && scene_slurp(path, RECORDING_SIZE_MAX, &bytes, &error)) {
        file->scanned_size = bytes.length;
        if (playback_open(&recording, span_of(&bytes))) {
            file->json.failed |= !recording_scan_matches(&recording, file->id, keep_match, file);
        }
    }
    playback_close(&recording);
    buffer_release(&bytes);
    library->cached_bytes += file->json.length;
    if (!file->json.failed) return true;
    forget_matches(library, file);
    return false;
}

bool match_cursor_parse(const char *text, match_cursor *cursor) {
    const size_t length = strcspn(text, ".");
    if (!archive_is_id(text, length) || !text[length]) return false;
    const char *index = text + length + 1;
    const size_t digits = strspn(index, "0123456789");
    *cursor = (match_cursor){.index = strtoul(index, NULL, 10)};
    memcpy(cursor->id, text, length);
    return digits > 0 && digits < 10 && !index[digits];
}

typedef struct page {
    const match_query *query;
    size_t count;
    const library_file *last; ///< With `index`, how far the list has been looked through.
    size_t index;
    buffer *out;
} page;

/// Returns false if a match was left for the next page.
static bool add_matches(page *page, const library_file *file, size_t end) {
    page->last = file;
    for (page->index = end; page->index > 0; page->index--) {
        const found_match *match = &file->matches.items[page->index - 1];
        if (!(page->query->statuses & 1U << match->status)) continue;
        if (match->status == STATUS_UNFINISHED && file->successor) continue; // That one has it.
        if (page->count == page->query->limit) return false;
        if (page->count++ > 0) buffer_puts(page->out, ",");
        buffer_append(page->out, file->json.data + match->offset, match->size);
    }
    return true;
}

void library_list_matches(library *library, const match_query *query, buffer *out) {
    refresh(library);
    const uint64_t deadline_ns = uv_hrtime() + query->budget_ns;
    const match_cursor *before = &query->before;
    page page = {.query = query, .out = out};
    bool has_more = false;
    buffer_puts(out, "{\"matches\":[");
    for (size_t i = library->files.count; i-- > 0 && !has_more;) {
        library_file *file = &library->files.items[i];
        const int order = *before->id ? strcmp(file->id, before->id) : -1;
        if (file->unlisted || order > 0 || (order == 0 && before->index == 0)) continue;
        has_more = page.last && uv_hrtime() > deadline_ns;
        if (has_more) break;
        out->failed |= !find_matches(library, file);
        const size_t count = file->matches.count;
        has_more =
            !add_matches(&page, file, order == 0 && before->index < count ? before->index : count);
    }
    if (has_more) {
        buffer_printf(out, "],\"next\":\"%s.%zu\"}\n", page.last->id, page.index);
    } else {
        buffer_puts(out, "],\"next\":null}\n");
    }
}
