#include "server/catalog.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/random.h"
#include "protocol/haxball/stadium.h"
#include "protocol/json/fields.h"
#include "protocol/rules/rules.h"
#include "protocol/scene/scene.h"
#include "server/assets.h"
#include "server/log.h"

#define BUILT_IN_FOLDER "scenes/"

#ifdef __APPLE__
#define st_ctim st_ctimespec
#endif

/// A file of the directory, as it was when last read.
typedef struct source {
    char file[NAME_MAX + 1];
    char script_name[CAROM_NAME_SIZE];
    uint64_t stamp, script_stamp;
    catalog_entry *entry; ///< The last version that loaded, or NULL.
} source;

typedef ARRAY_OF(catalog_entry *) entry_list;
typedef ARRAY_OF(source) source_list;

struct catalog {
    carom_scene_limits limits;
    char *directory;
    uint64_t stamp; ///< The directory's own.
    source_list sources;
    entry_list loaded; ///< All that there have been, since open rooms may be using old ones.
    entry_list served;
};

/// What a browser or a text editor may make of a stadium's extension.
static const char STADIUM_AS_TEXT[] = ".hbs.txt";

static bool has_extension(const char *path, const char *extension) {
    const size_t length = strlen(path), tail = strlen(extension);
    return length >= tail && strcasecmp(path + length - tail, extension) == 0;
}

static bool is_stadium(const char *path) {
    return has_extension(path, ".hbs") || has_extension(path, STADIUM_AS_TEXT);
}

/// Returns the file name of a built-in scene, or NULL for any other asset.
static const char *built_in_file(const asset *file) {
    const size_t length = strlen(BUILT_IN_FOLDER);
    const bool is_scene =
        strncmp(file->path, BUILT_IN_FOLDER, length) == 0 && has_extension(file->path, ".json");
    return is_scene ? file->path + length : NULL;
}

static int stem_length(const char *file) {
    if (has_extension(file, STADIUM_AS_TEXT)) return (int)(strlen(file) - strlen(STADIUM_AS_TEXT));
    return (int)(strrchr(file, '.') - file);
}

static bool load_file(const char *path, const carom_scene_limits *limits, carom_model *scene,
                      json_error *error) {
    buffer text = {0}, warnings = {0};
    const bool stadium = is_stadium(path);
    bool loaded = scene_slurp(path, stadium ? STADIUM_BYTES_MAX : limits->bytes, &text, error);
    if (loaded) {
        // The warnings are for `carom import` to show: nearly every stadium has some.
        loaded = stadium ? stadium_import(text.data, text.length, STADIUM_RUNNERS, limits, scene,
                                          &warnings, error)
                         : scene_parse(text.data, text.length, limits, scene, error);
    }
    buffer_release(&warnings);
    buffer_release(&text);
    return loaded;
}

// ---- Scripts ------------------------------------------------------------------------------------

/// Opening a named pipe would hang the server.
static bool refuse_special(const char *path, json_error *error) {
    struct stat facts;
    *error = (json_error){.cause = "not a regular file"};
    return stat(path, &facts) == 0 && !S_ISREG(facts.st_mode);
}

static bool attach_file(const char *path, carom_model *scene, json_error *error) {
    buffer text = {0};
    const bool is_read =
        !refuse_special(path, error) && scene_slurp(path, RULES_SOURCE_MAX, &text, error);
    const bool is_attached =
        is_read && rules_attach(scene, (byte_run){text.data, text.length}, error);
    buffer_release(&text);
    if (is_read) return is_attached;
    const json_error why = *error;
    return fields_fail(&(field_reader){.error = error}, "rules", "%s.lua: %s", scene->script_name,
                       why.cause);
}

/// Looks in `directory`, unless it is NULL, and then among the built-in scripts.
static bool attach_script(const char *directory, carom_model *scene, json_error *error) {
    const char *name = scene->script_name;
    if (!*name) return true;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.lua", directory ? directory : "", name);
    if (directory && access(path, F_OK) == 0) return attach_file(path, scene, error);
    snprintf(path, sizeof path, BUILT_IN_FOLDER "%s.lua", name);
    const asset *file = asset_find(path);
    if (file) return rules_attach(scene, (byte_run){file->bytes, file->size}, error);
    return fields_fail(&(field_reader){.error = error}, "rules", "there is no script %s.lua", name);
}

bool catalog_attach_built_in(carom_model *scene) {
    json_error error;
    return attach_script(NULL, scene, &error);
}

bool catalog_attach_script(const catalog *scenes, const char *name, carom_model *scene,
                           json_error *error) {
    if (!*scene->script_name) return true;
    const catalog_entry *entry = name ? catalog_find(scenes, name) : NULL;
    if (attach_script(entry && entry->built_in ? NULL : scenes->directory, scene, error))
        return true;
    // The file may be halfway through an edit, and the scene's last good script is at hand.
    if (!entry || !entry->scene.script || strcmp(entry->scene.script_name, scene->script_name) != 0)
        return false;
    scene->script = malloc(entry->scene.script_size);
    if (!scene->script) return false;
    scene->script_size = entry->scene.script_size;
    memcpy(scene->script, entry->scene.script, scene->script_size);
    return true;
}

// ---- A server's scenes --------------------------------------------------------------------------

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

/// Takes over the draft's scene, and gives it its script. Returns NULL on failure.
static catalog_entry *keep_entry(catalog *scenes, catalog_entry *draft, json_error *error) {
    catalog_entry *entry = NULL;
    if (attach_script(draft->built_in ? NULL : scenes->directory, &draft->scene, error)) {
        *error = (json_error){.cause = "out of memory"};
        draft->json = carom_model_write(&draft->scene, CAROM_SCENE_COMPACT);
        entry = draft->json ? malloc(sizeof *entry) : NULL;
    }
    if (entry && ARRAY_PUSH(scenes->loaded, entry)) {
        *entry = *draft;
        return entry;
    }
    free(entry);
    free(draft->json);
    carom_model_release(&draft->scene);
    return NULL;
}

static void add_built_in(catalog *scenes, const asset *file) {
    catalog_entry draft = {.built_in = true};
    json_error error;
    if (!name_entry(&draft, built_in_file(file), &error) ||
        !scene_parse(file->bytes, file->size, &scenes->limits, &draft.scene, &error) ||
        !keep_entry(scenes, &draft, &error)) {
        report_skipped(file->path, &error);
    }
}

/// A number that changes when a file of the directory does. It is 0 if there is no such file.
static uint64_t stamp_of(const catalog *scenes, const char *stem, const char *extension) {
    char path[PATH_MAX];
    struct stat facts;
    snprintf(path, sizeof path, "%s/%s%s", scenes->directory, stem, extension);
    if (!*stem || stat(path, &facts) != 0) return 0;
    const uint64_t time =
        scramble((uint64_t)facts.st_ctim.tv_sec) + (uint64_t)facts.st_ctim.tv_nsec;
    return scramble(scramble(time) + (uint64_t)facts.st_size) + facts.st_ino;
}

static bool has_changed(const catalog *scenes, const source *source) {
    return source->stamp != stamp_of(scenes, source->file, "") ||
           source->script_stamp != stamp_of(scenes, source->script_name, ".lua");
}

/// Each file is stamped before it is read, so that a later change is never missed.
static void read_source(catalog *scenes, source *source) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", scenes->directory, source->file);
    catalog_entry draft = {0}, *entry = NULL;
    json_error error;
    source->stamp = stamp_of(scenes, source->file, "");
    const bool is_read = !refuse_special(path, &error) &&
                         name_entry(&draft, source->file, &error) &&
                         load_file(path, &scenes->limits, &draft.scene, &error);
    if (is_read) memcpy(source->script_name, draft.scene.script_name, sizeof source->script_name);
    source->script_stamp = stamp_of(scenes, source->script_name, ".lua");
    if (is_read) entry = keep_entry(scenes, &draft, &error);
    if (entry) {
        source->entry = entry;
    } else {
        report_skipped(path, &error);
    }
}

/// What was known of a file, read again if it has changed. `is_new` says whether it was read.
static source update_source(catalog *scenes, const char *file, bool *is_new) {
    source found = {0};
    for (size_t i = 0; i < scenes->sources.count && !*found.file; i++) {
        if (strcmp(scenes->sources.items[i].file, file) == 0) found = scenes->sources.items[i];
    }
    *is_new = !*found.file || has_changed(scenes, &found);
    snprintf(found.file, sizeof found.file, "%s", file);
    if (*is_new) read_source(scenes, &found);
    return found;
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
    const catalog_entry *a = *(catalog_entry *const *)left, *b = *(catalog_entry *const *)right;
    if (rank(a) != rank(b)) return rank(a) - rank(b);
    const int order = strcasecmp(a->name, b->name);
    return order ? order : strcmp(a->name, b->name);
}

static bool serve_files(catalog *scenes, struct dirent **files, size_t count) {
    source_list sources = {0};
    // Each file adds one entry at most to those that have been loaded.
    if (!ARRAY_FIT(sources, count) || !ARRAY_FIT(scenes->served, scenes->loaded.count + count)) {
        free(sources.items);
        return false;
    }
    entry_list *served = &scenes->served;
    served->count = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_new = false;
        const source source = update_source(scenes, files[i]->d_name, &is_new);
        sources.items[sources.count++] = source;
        if (!source.entry) continue;
        if (!catalog_find(scenes, source.entry->name)) {
            served->items[served->count++] = source.entry;
        } else if (is_new) {
            report_skipped(source.file, &(json_error){.cause = "another file has the same name"});
        }
    }
    for (size_t i = 0; i < scenes->loaded.count; i++) {
        catalog_entry *entry = scenes->loaded.items[i];
        if (entry->built_in && !catalog_find(scenes, entry->name))
            served->items[served->count++] = entry;
    }
    if (served->count > 0)
        qsort((void *)served->items, served->count, sizeof(void *), compare_entries);
    free(scenes->sources.items);
    scenes->sources = sources;
    return true;
}

/// On failure it sets errno, and what was served still is.
static bool scan(catalog *scenes) {
    if (!scenes->directory) return serve_files(scenes, NULL, 0);
    scenes->stamp = stamp_of(scenes, ".", "");
    struct dirent **files = NULL;
    const int count = scandir(scenes->directory, &files, is_scene_file, compare_files);
    const bool is_served = count >= 0 && serve_files(scenes, files, (size_t)count);
    for (int i = 0; i < count; i++) free(files[i]);
    free((void *)files);
    return is_served;
}

catalog *catalog_create(const char *directory, const carom_scene_limits *limits) {
    catalog *scenes = calloc(1, sizeof *scenes);
    if (scenes && directory) scenes->directory = strdup(directory);
    if (scenes && (scenes->directory || !directory)) {
        scenes->limits = limits ? *limits : carom_scene_limits_defaults();
        for (size_t i = 0; i < asset_count; i++) {
            if (built_in_file(&assets[i])) add_built_in(scenes, &assets[i]);
        }
        if (scan(scenes)) return scenes;
    }
    fprintf(stderr, "carom: cannot list the scenes in %s: %s\n",
            directory ? directory : "the program", strerror(errno));
    catalog_destroy(scenes);
    return NULL;
}

void catalog_refresh(catalog *scenes, const char *name) {
    if (!scenes->directory) return;
    const catalog_entry *entry = name ? catalog_find(scenes, name) : NULL;
    bool is_stale = !entry || scenes->stamp != stamp_of(scenes, ".", "");
    for (size_t i = 0; i < scenes->sources.count && !is_stale; i++) {
        const source *source = &scenes->sources.items[i];
        is_stale = strncmp(source->file, name, strlen(name)) == 0 && has_changed(scenes, source);
    }
    if (is_stale) scan(scenes);
}

void catalog_destroy(catalog *scenes) {
    if (!scenes) return;
    for (size_t i = 0; i < scenes->loaded.count; i++) {
        carom_model_release(&scenes->loaded.items[i]->scene);
        free(scenes->loaded.items[i]->json);
        free(scenes->loaded.items[i]);
    }
    free((void *)scenes->loaded.items);
    free((void *)scenes->served.items);
    free(scenes->sources.items);
    free(scenes->directory);
    free(scenes);
}

size_t catalog_count(const catalog *scenes) {
    return scenes->served.count;
}

const catalog_entry *catalog_at(const catalog *scenes, size_t index) {
    return scenes->served.items[index];
}

const catalog_entry *catalog_find(const catalog *scenes, const char *name) {
    for (size_t i = 0; i < scenes->served.count; i++) {
        if (strcmp(scenes->served.items[i]->name, name) == 0) return scenes->served.items[i];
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
        char directory[PATH_MAX];
        snprintf(directory, sizeof directory, "%s", argument);
        if (attach_script(built_in ? NULL : dirname(directory), scene, &error)) return true;
        carom_model_release(scene);
    }
    buffer cause = {0};
    json_error_describe(&cause, &error);
    fprintf(stderr, "%s: %s\n", argument, cause.failed ? error.cause : cause.data);
    buffer_release(&cause);
    if (!is_file && !strpbrk(argument, "./")) print_built_ins();
    return false;
}
