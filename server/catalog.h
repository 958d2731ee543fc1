// The scenes that the program knows by name.
#ifndef CAROM_CATALOG_H
#define CAROM_CATALOG_H

#include "protocol/scene/scene.h"

typedef struct catalog catalog;

typedef struct catalog_entry {
    char name[CAROM_NAME_SIZE + 1];
    bool built_in;
    carom_model scene;
    char *json; ///< The scene in compact form.
} catalog_entry;

/// Loads the built-in scenes, and then NAME.json and NAME.hbs from `directory` unless it is NULL.
/// A file replaces a built-in scene of its name. A bad file, or any scene over the limits (NULL for
/// the defaults), is logged and skipped. If the directory cannot be listed, or memory runs out,
/// prints the cause and returns NULL.
catalog *catalog_create(const char *directory, const carom_scene_limits *limits);
void catalog_destroy(catalog *scenes);

/// Entries last as long as the catalog. They run: built-in games, the other built-in scenes, then
/// the directory's, each by name.
size_t catalog_count(const catalog *scenes);
const catalog_entry *catalog_at(const catalog *scenes, size_t index);

/// Returns NULL if there is no scene of that name.
const catalog_entry *catalog_find(const catalog *scenes, const char *name);

/// Loads a command's SCENE argument: a file, or else the name of a built-in scene. On failure it
/// prints the file, the place and the cause. On success, call carom_model_release.
bool catalog_load_argument(const char *argument, carom_model *scene);

#endif
