// The readers and writers of carom_scene.h, in terms of those that the program uses.
#include <stdio.h>
#include <stdlib.h>

#include "protocol/scene/scene.h"

static bool publish_error(const json_error *from, carom_scene_error *to) {
    *to = (carom_scene_error){
        .line = from->line, .column = from->column, .over_limit = from->over_limit};
    snprintf(to->place, sizeof to->place, "%s", from->place);
    snprintf(to->cause, sizeof to->cause, "%s", from->cause);
    return false;
}

bool carom_model_read(const char *bytes, size_t size, const carom_scene_limits *limits,
                      carom_model **model, carom_scene_error *error) {
    json_error cause = {.cause = "out of memory"};
    *model = malloc(sizeof **model);
    if (*model && scene_parse(bytes, size, limits, *model, &cause)) return true;
    free(*model);
    *model = NULL;
    return publish_error(&cause, error);
}

/// Turns a model that has just been read, or else its refusal, into what the caller can hold.
static bool publish(carom_model *model, const json_error *refusal, carom_scene *scene,
                    carom_scene_error *error) {
    static const json_error no_memory = {.cause = "out of memory"};
    static const json_error too_new = {
        .cause = "it has keys that a carom_scene cannot hold; read it with carom_model_read"};
    const carom_status status = carom_model_export(model, scene);
    carom_model_release(model);
    if (!refusal && status != CAROM_OK) refusal = status == CAROM_NO_MEMORY ? &no_memory : &too_new;
    return !refusal || publish_error(refusal, error);
}

bool carom_scene_read(const char *bytes, size_t size, const carom_scene_limits *limits,
                      carom_scene *scene, carom_scene_error *error) {
    carom_model model;
    json_error cause;
    const bool read = scene_parse(bytes, size, limits, &model, &cause);
    return publish(&model, read ? NULL : &cause, scene, error);
}

bool carom_scene_read_file(const char *path, const carom_scene_limits *limits, carom_scene *scene,
                           carom_scene_error *error) {
    carom_model model;
    json_error cause;
    const bool read = scene_parse_file(path, limits, &model, &cause);
    return publish(&model, read ? NULL : &cause, scene, error);
}

char *carom_scene_write(const carom_scene *scene, carom_scene_style style) {
    carom_model *model = NULL;
    if (carom_model_create(scene, &model) != CAROM_OK) return NULL;
    char *text = carom_model_write(model, style);
    carom_model_destroy(model);
    return text;
}
