#include "protocol/scene/scene.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "protocol/scene/tables.h"

carom_scene_limits carom_scene_limits_defaults(void) {
    return (carom_scene_limits){
        .bytes = (size_t)1 << 29,
        .bodies = 1100000,
        .things = 2000000,
        .attracting_balls = 100000,
        .tick_rate = 1e6,
    };
}

// ---- Reading ------------------------------------------------------------------------------------

static bool check_limit(field_reader *reader, const char *key, const char *what, double amount,
                        double limit) {
    if (amount <= limit) return true;
    fields_fail(reader, key, "%.15g %s is over the limit of %.15g", amount, what, limit);
    reader->error->over_limit = true;
    return false;
}

static double length_of(const cJSON *scene, const char *key) {
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(scene, key);
    return cJSON_IsArray(list) ? (double)json_list_length(list) : 0;
}

/// Returns 0 for anything but a finite number. The tables refuse that later, with a better cause.
static double number_of(const cJSON *scene, const char *key) {
    const double number = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(scene, key));
    return isfinite(number) ? number : 0;
}

/// Comes before the tables, since a newer format may have keys that they do not know.
static bool check_format(field_reader *reader, const cJSON *scene) {
    const double format = number_of(scene, "carom");
    return format <= CAROM_SCENE_FORMAT ||
           fields_fail(reader, "carom", "format %g needs a newer Carom; this one reads format %d",
                       format, CAROM_SCENE_FORMAT);
}

static double real_tick_rate(const cJSON *scene) {
    const double rate = number_of(scene, "tick_rate"), scale = number_of(scene, "time_scale");
    if (scale == 0) return rate;
    return scale * (rate != 0 ? rate : carom_model_defaults().world.tick_rate);
}

static bool check_limits(field_reader *reader, const cJSON *scene, const carom_scene_limits *most) {
    static const char *const others[] = {"walls", "goals",    "pockets", "bricks",  "markings",
                                         "zones", "boosters", "joints",  "flippers"};
    const double balls = length_of(scene, "balls"), bats = length_of(scene, "bats");
    double things = balls + bats;
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        things += length_of(scene, others[i]);
    const double attracting = number_of(scene, "attraction") != 0 ? balls : 0;
    return check_limit(reader, balls >= bats ? "balls" : "bats", "balls and bats", balls + bats,
                       (double)most->bodies) &&
           check_limit(reader, NULL, "balls, bats, walls and other things", things,
                       (double)most->things) &&
           check_limit(reader, "attraction", "balls that attract each other", attracting,
                       (double)most->attracting_balls) &&
           check_limit(reader, "tick_rate", "ticks a second", real_tick_rate(scene),
                       most->tick_rate);
}

/// Reads the values, under the limits. On failure there is nothing to release.
static bool read_values(const cJSON *value, const carom_scene_limits *limits, bool strict,
                        carom_model *scene, json_error *error) {
    const carom_scene_limits defaults = carom_scene_limits_defaults();
    scene_context context = {.scene = scene, .growing = scene};
    field_reader reader = {.error = error, .strict = strict, .context = &context};
    *scene = carom_model_defaults();
    if (!cJSON_IsObject(value)) return fields_fail(&reader, NULL, "a scene must be a JSON object");
    if (check_format(&reader, value) && check_limits(&reader, value, limits ? limits : &defaults) &&
        fields_read(&reader, &scene_table, value, scene)) {
        return true;
    }
    carom_model_release(scene);
    return false;
}

static bool keep_if_it_starts(carom_model *scene, json_error *error) {
    field_reader reader = {.error = error};
    if (scene_check_start(&reader, scene)) return true;
    carom_model_release(scene);
    return false;
}

bool scene_from_json(const cJSON *value, const carom_scene_limits *limits, carom_model *scene,
                     json_error *error) {
    return read_values(value, limits, true, scene, error) && keep_if_it_starts(scene, error);
}

bool scene_from_running_game(const cJSON *value, carom_model *scene, json_error *error) {
    return read_values(value, NULL, false, scene, error);
}

bool scene_ball_from_json(const cJSON *value, const carom_model *scene, model_ball *ball,
                          json_error *error) {
    scene_context context = {.scene = scene};
    field_reader reader = {.error = error, .strict = true, .context = &context};
    *ball = carom_model_ball_defaults();
    fields_enter(&reader, "ball");
    return fields_read(&reader, &scene_ball_table, value, ball) &&
           scene_check_ball_for_solver(&reader, scene, &ball->body);
}

static bool read_changes(const cJSON *value, const carom_model *scene, const field_table *table,
                         void *body, json_error *error) {
    scene_context context = {.scene = scene};
    field_reader reader = {.error = error, .partial = true, .context = &context};
    for (size_t i = 0; i < table->row_count; i++) {
        if (cJSON_GetObjectItemCaseSensitive(value, table->rows[i].key))
            return fields_read(&reader, table, value, body);
    }
    return fields_fail(&reader, NULL, "name a property to change, such as \"radius\"");
}

bool scene_change_ball(const cJSON *value, const carom_model *scene, model_ball *ball,
                       json_error *error) {
    return read_changes(value, scene, &scene_ball_change_table, ball, error) &&
           scene_check_ball_for_solver(&(field_reader){.error = error}, scene, &ball->body);
}

bool scene_change_bat(const cJSON *value, const carom_model *scene, bat_definition *body,
                      json_error *error) {
    model_bat bat = {*body};
    if (!read_changes(value, scene, &scene_bat_change_table, &bat, error)) return false;
    const bool kept_control = bat.body.control == body->control;
    *body = bat.body;
    return kept_control ||
           fields_fail(&(field_reader){.error = error}, "control", "cannot change in play");
}

bool scene_joint_from_json(const cJSON *value, model_joint *joint, json_error *error) {
    field_reader reader = {.error = error, .strict = true};
    *joint = carom_model_joint_defaults();
    fields_enter(&reader, "joint");
    return fields_read(&reader, &scene_joint_table, value, joint);
}

static size_t bytes_allowed(const carom_scene_limits *limits) {
    return limits ? limits->bytes : carom_scene_limits_defaults().bytes;
}

bool scene_refuse_size(json_error *error, size_t size_max) {
    *error = (json_error){.over_limit = true};
    snprintf(error->cause, sizeof error->cause, "longer than the limit of %zu bytes", size_max);
    return false;
}

bool scene_parse(const char *bytes, size_t size, const carom_scene_limits *limits,
                 carom_model *scene, json_error *error) {
    *scene = carom_model_defaults();
    if (size > bytes_allowed(limits)) return scene_refuse_size(error, bytes_allowed(limits));
    cJSON *root = json_parse_lazily(bytes, size, SCENE_DEPTH_MAX, error);
    const bool read = root && read_values(root, limits, true, scene, error);
    cJSON_Delete(root); // Before a world is built, so that the two never take memory at once.
    return read && keep_if_it_starts(scene, error);
}

static bool refuse_file(json_error *error, int code) {
    *error = (json_error){0};
    snprintf(error->cause, sizeof error->cause, "cannot be read: %s", strerror(code));
    return false;
}

bool scene_slurp(const char *path, size_t size_max, buffer *out, json_error *error) {
    enum { CHUNK_SIZE = 1 << 16 };
    FILE *file = fopen(path, "rb");
    if (!file) return refuse_file(error, errno);
    // A file that states its size is refused unread. A pipe does not, so reading stops at the
    // limit.
    struct stat facts;
    const bool too_long = fstat(fileno(file), &facts) == 0 && (uintmax_t)facts.st_size > size_max;
    int code = 0;
    while (!too_long && !code && !feof(file) && out->length <= size_max) {
        char *room = buffer_reserve(out, CHUNK_SIZE);
        if (room) buffer_commit(out, fread(room, 1, CHUNK_SIZE, file));
        code = !room ? ENOMEM : ferror(file) ? errno : 0;
    }
    fclose(file);
    if (code) return refuse_file(error, code);
    return (!too_long && out->length <= size_max) || scene_refuse_size(error, size_max);
}

bool scene_parse_file(const char *path, const carom_scene_limits *limits, carom_model *scene,
                      json_error *error) {
    buffer text = {0};
    *scene = carom_model_defaults();
    const bool read = scene_slurp(path, bytes_allowed(limits), &text, error) &&
                      scene_parse(text.data, text.length, limits, scene, error);
    buffer_release(&text);
    return read;
}

// ---- Writing ------------------------------------------------------------------------------------

static bool ids_count_from_zero(const carom_model *scene) {
    for (size_t i = 0; i < scene->ball_count; i++) {
        if ((size_t)scene->balls[i].id != i) return false;
    }
    for (size_t i = 0; i < scene->joint_count; i++) {
        if ((size_t)scene->joints[i].id != i) return false;
    }
    return true;
}

void scene_append(buffer *out, const carom_model *scene, carom_scene_style style) {
    const bool readable = style == CAROM_SCENE_READABLE;
    const scene_context context = {scene, .omit_ids = readable && ids_count_from_zero(scene)};
    field_writer writer = {.out = out, .readable = readable, .context = &context};
    fields_write(&writer, &scene_table, scene);
    if (readable) buffer_puts(out, "\n");
}

char *carom_model_write(const carom_model *model, carom_scene_style style) {
    buffer out = {0};
    scene_append(&out, model, style);
    if (out.failed) buffer_release(&out);
    return out.data;
}

void scene_append_schema(buffer *out) {
    fields_write_schema(out, &scene_table, "Carom scene");
}
