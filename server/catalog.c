#include "server/catalog.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "protocol/haxball/stadium.h"
#include "protocol/scene/scene.h"
#include "server/assets.h"
#include "server/log.h"

#define BUILT_IN_FOLDER "scenes/"

struct catalog {
    size_t count;
    carom_scene_limits limits;
    catalog_entry entries[];
};

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static bool is_stadium(const char *path) {
    return has_extension(path, ".hbs");
}

/// Returns the file name of a built-in scene, or NULL for any other asset.
static const char *built_in_file(const asset *file) {
    const size_t length = strlen(BUILT_IN_FOLDER);
    const bool is_scene =
        strncmp(file->path, BUILT_IN_FOLDER, length) == 0 && has_extension(file->path, ".json");
    return is_scene ? file->path + length : NULL;
}

static int stem_length(const char *file) {
    return (int)(strrchr(file, '.') - file);
}

static bool load_file(const char *path, const carom_scene_limits *limits, carom_model *scene,
                      json_error *error) {
    buffer text = {0}, warnings = {0};
    const bool stadium = is_stadium(path);
    bool loaded = scene_slurp(path, stadium ? STADIUM_BYTES_MAX : limits->bytes, &text, error);
    if (loaded) {
        // The warnings are for `carom import` to show: nearly every stadium has some.
        loaded = stadium ? stadium_import(text.data, text.length, limits, scene, &warnings, error)
                         : scene_parse(text.data, text.length, limits, scene, error);
    }
    buffer_release(&warnings);
    buffer_release(&text);
    return loaded;
}

// ---- A server's scenes --------------------------------------------------------------------------

static void release_entry(catalog_entry *entry) {
    carom_model_release(&entry->scene);
    free(entry->json);
}

static void report_skipped(const char *path, const json_error *error) {
    buffer cause = {0};
    json_error_describe(&cause, error);
    log_event(LOG_WARN, "scene_skipped", LOG_TEXT("file", path), LOG_TEXT("cause", cause.data));
    buffer_release(&cause);
}

/// Names an entry after its file. The name goes into messages and URLs, so it must be plain text.
static bool name_entry(catalog_entry *entry, const char *file, json_error *error) {
    char stem[sizeof entry->name];
    const int length = snprintf(stem, sizeof stem, "%.*s", stem_length(file), file);
    json_excerpt(entry->name, sizeof entry->name, stem);
    if ((size_t)length < sizeof stem && strcmp(entry->name, stem) == 0) return true;
    *error = (json_error){.cause = "its name must be at most 64 bytes of printable UTF-8"};
    return false;
}

/// Takes over the entry's scene. There is always room: the array was sized for every file.
static bool keep_entry(catalog *scenes, catalog_entry *entry, json_error *error) {
    catalog_entry *old = (catalog_entry *)catalog_find(scenes, entry->name);
    const bool taken = old && !old->built_in;
    entry->json = taken ? NULL : carom_model_write(&entry->scene, CAROM_SCENE_COMPACT);
    if (!entry->json) {
        *error = taken ? (json_error){.cause = "another file has the same name"}
                       : (json_error){.cause = "out of memory"};
        release_entry(entry);
        return false;
    }
    if (old) release_entry(old);
    *(old ? old : &scenes->entries[scenes->count++]) = *entry;
    return true;
}

static void add_built_in(catalog *scenes, const asset *file) {
    catalog_entry entry = {.built_in = true};
    json_error error;
    if (!name_entry(&entry, built_in_file(file), &error) ||
        !scene_parse(file->bytes, file->size, &scenes->limits, &entry.scene, &error) ||
        !keep_entry(scenes, &entry, &error)) {
        report_skipped(file->path, &error);
    }
}

/// Opening a named pipe would hang the server's start.
static bool refuse_special(const char *path, json_error *error) {
    struct stat facts;
    *error = (json_error){.cause = "not a regular file"};
    return stat(path, &facts) == 0 && !S_ISREG(facts.st_mode);
}

static void add_file(catalog *scenes, const char *directory, const char *file) {
    catalog_entry entry = {0};
    json_error error = {.cause = "out of memory"};
    buffer path = {0};
    buffer_printf(&path, "%s/%s", directory, file);
    if (path.failed || refuse_special(path.data, &error) || !name_entry(&entry, file, &error) ||
        !load_file(path.data, &scenes->limits, &entry.scene, &error) ||
        !keep_entry(scenes, &entry, &error)) {
        report_skipped(path.failed ? file : path.data, &error);
    }
    buffer_release(&path);
}

/// Hidden files are what editors and archivers leave behind.
static int is_scene_file(const struct dirent *file) {
    const char *name = file->d_name;
    return name[0] != '.' && (has_extension(name, ".json") || is_stadium(name));
}

/// Scenes come first, so that one made from a stadium and then edited is the one that is served.
static int compare_files(const struct dirent **a, const struct dirent **b) {
    const int kind = is_stadium((*a)->d_name) - is_stadium((*b)->d_name);
    return kind ? kind : strcmp((*a)->d_name, (*b)->d_name);
}

static int rank(const catalog_entry *entry) {
    return !entry->built_in ? 2 : entry->scene.has_rules ? 0 : 1;
}

static int compare_entries(const void *left, const void *right) {
    const catalog_entry *a = left, *b = right;
    if (rank(a) != rank(b)) return rank(a) - rank(b);
    const int order = strcasecmp(a->name, b->name);
    return order ? order : strcmp(a->name, b->name);
}

catalog *catalog_create(const char *directory, const carom_scene_limits *limits) {
    struct dirent **files = NULL;
    const int file_count = directory ? scandir(directory, &files, is_scene_file, compare_files) : 0;
    if (file_count < 0) {
        fprintf(stderr, "carom: cannot list the scenes in %s: %s\n", directory, strerror(errno));
        return NULL;
    }
    const size_t capacity = asset_count + (size_t)file_count;
    catalog *scenes = calloc(1, sizeof *scenes + capacity * sizeof *scenes->entries);
    if (scenes) scenes->limits = limits ? *limits : carom_scene_limits_defaults();
    if (!scenes) fprintf(stderr, "carom: out of memory\n");
    for (size_t i = 0; scenes && i < asset_count; i++) {
        if (built_in_file(&assets[i])) add_built_in(scenes, &assets[i]);
    }
    for (int i = 0; i < file_count; i++) {
        if (scenes) add_file(scenes, directory, files[i]->d_name);
        free(files[i]);
    }
    free((void *)files);
    if (scenes) qsort(scenes->entries, scenes->count, sizeof *scenes->entries, compare_entries);
    return scenes;
}

void catalog_destroy(catalog *scenes) {
    if (!scenes) return;
    for (size_t i = 0; i < scenes->count; i++) release_entry(&scenes->entries[i]);
    free(scenes);
}

size_t catalog_count(const catalog *scenes) {
    return scenes->count;
}

const catalog_entry *catalog_at(const catalog *scenes, size_t index) {
    return &scenes->entries[index];
}

const catalog_entry *catalog_find(const catalog *scenes, const char *name) {
    for (size_t i = 0; i < scenes->count; i++) {
        if (strcmp(scenes->entries[i].name, name) == 0) return &scenes->entries[i];
    }
    return NULL;
}

// ---- A command's scene --------------------------------------------------------------------------

static const asset *find_built_in(const char *name) {
    char path[2 * CAROM_NAME_SIZE];
    const int length = snprintf(path, sizeof path, BUILT_IN_FOLDER "%s.json", name);
    return (size_t)length < sizeof path ? asset_find(path) : NULL;
}

static void print_built_ins(void) {
    fprintf(stderr, "The built-in scenes are:");
    for (size_t i = 0; i < asset_count; i++) {
        const char *file = built_in_file(&assets[i]);
        if (file) fprintf(stderr, " %.*s", stem_length(file), file);
    }
    fprintf(stderr, "\n");
}

bool catalog_load_argument(const char *argument, carom_model *scene) {
    const carom_scene_limits limits = carom_scene_limits_defaults();
    struct stat facts;
    const bool is_file = stat(argument, &facts) == 0 && !S_ISDIR(facts.st_mode);
    const asset *built_in = is_file ? NULL : find_built_in(argument);
    json_error error;
    if (built_in ? scene_parse(built_in->bytes, built_in->size, &limits, scene, &error)
                 : load_file(argument, &limits, scene, &error)) {
        return true;
    }
    buffer cause = {0};
    json_error_describe(&cause, &error);
    fprintf(stderr, "%s: %s\n", argument, cause.failed ? error.cause : cause.data);
    buffer_release(&cause);
    if (!is_file && !strpbrk(argument, "./")) print_built_ins();
    return false;
}
