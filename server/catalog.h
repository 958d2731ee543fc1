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

/// Loads what has changed in the directory, unless `name` is given and that scene is as it was. An
/// edit that does not load is logged, and the last good version stays.
void catalog_refresh(catalog *scenes, const char *name);

/// Gives a scene from elsewhere the script that it names, if any: the directory's or a built-in
/// one. `name` is the scene's, or NULL. A built-in scene always has the built-in script.
bool catalog_attach_script(const catalog *scenes, const char *name, carom_model *scene,
                           json_error *error);

/// Entries last as long as the catalog, even once replaced. They run: built-in games, the other
/// built-in scenes, then the directory's, each by name.
size_t catalog_count(const catalog *scenes);
const catalog_entry *catalog_at(const catalog *scenes, size_t index);

/// Returns NULL if there is no scene of that name.
const catalog_entry *catalog_find(const catalog *scenes, const char *name);

/// Loads a command's SCENE argument: a file, or else the name of a built-in scene, with
/// its script. On failure it
/// prints the file, the place and the cause. On success, call carom_model_release.
bool catalog_load_argument(const char *argument, carom_model *scene);

/// Attaches the built-in script that a scene names. Returns false if there is none.
bool catalog_attach_built_in(carom_model *scene);

#endif
