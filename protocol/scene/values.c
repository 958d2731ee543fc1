// The values in a scene that are more than a number or a word: colours, masses, teams and layers.
#include <cjson/cJSON.h>
#include <string.h>

#include "protocol/scene/tables.h"

#define NAME_SCHEMA "\"type\": \"string\", \"minLength\": 1, \"maxLength\": 63"
_Static_assert(CAROM_NAME_SIZE == 64, "NAME_SCHEMA gives the longest name");

static bool read_name(field_reader *reader, const cJSON *value, char name[CAROM_NAME_SIZE]) {
    static const field row = {.kind = FIELD_TEXT, .size = CAROM_NAME_SIZE, .min = 1};
    return fields_read_value(reader, &row, value, name);
}

static bool read_color(field_reader *reader, const cJSON *value, void *member) {
    if (!cJSON_IsString(value)) return fields_wrong_type(reader, "text such as \"#ff8800\"", value);
    const char *text = value->valuestring;
    const size_t digits = text[0] == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits != 3 && digits != 6 && digits != 8) || text[digits + 1] != '\0') {
        return fields_fail(reader, NULL, "must be #rgb, #rrggbb or #rrggbbaa, not \"%.40s\"", text);
    }
    memcpy(member, text, digits + 2);
    return true;
}

static void write_color(field_writer *writer, const void *member) {
    json_append_string(writer->out, member);
}

const field_custom scene_color = {
    read_color, write_color,
    "\"type\": \"string\", \"pattern\": \"^#([0-9a-fA-F]{3}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})$\""};

static bool read_mass(field_reader *reader, const cJSON *value, void *member) {
    static const field row = {.kind = FIELD_NUMBER, FIELD_POSITIVE};
    if (cJSON_IsNumber(value)) return fields_read_value(reader, &row, value, member);
    if (!cJSON_IsString(value) || strcmp(value->valuestring, "infinite") != 0) {
        return fields_fail(reader, NULL, "must be a number above 0, or \"infinite\"");
    }
    *(double *)member = INFINITY;
    return true;
}

static void write_mass(field_writer *writer, const void *member) {
    const double mass = *(const double *)member;
    if (isinf(mass)) {
        json_append_string(writer->out, "infinite");
    } else {
        json_append_number(writer->out, mass);
    }
}

const field_custom scene_mass = {
    read_mass, write_mass,
    "\"default\": 1, \"anyOf\": [{\"type\": \"number\", \"exclusiveMinimum\": 0, "
    "\"maximum\": 1e+32}, {\"const\": \"infinite\"}]"};

static bool read_team(field_reader *reader, const cJSON *value, void *member) {
    carom_model *scene = ((scene_context *)reader->context)->growing;
    carom_team team = {0};
    if (!read_name(reader, value, team.name)) return false;
    size_t index = 0;
    while (index < scene->team_count && strcmp(scene->teams[index].name, team.name) != 0) index++;
    if (index == CAROM_TEAMS_MAX) {
        return fields_fail(reader, NULL, "a scene may have at most %d teams", CAROM_TEAMS_MAX);
    }
    if (index == scene->team_count) {
        scene->teams[scene->team_count++] = team;
        scene->implied_team_count += 1;
    }
    *(int *)member = (int)index;
    return true;
}

static void write_team(field_writer *writer, const void *member) {
    const scene_context *context = writer->context;
    json_append_string(writer->out, context->scene->teams[*(const int *)member].name);
}

const field_custom scene_team = {read_team, write_team, NAME_SCHEMA};

/// Adds the bit of the layer that `value` names.
static bool read_layer(field_reader *reader, const cJSON *value, uint32_t *bits) {
    const scene_context *context = reader->context;
    const carom_model *scene = context->scene;
    char name[CAROM_NAME_SIZE];
    if (!read_name(reader, value, name)) return false;
    size_t bit = 0;
    while (bit < scene->layer_count && strcmp(scene->layers[bit], name) != 0) bit++;
    if (bit == scene->layer_count) {
        if (!context->growing) return fields_fail(reader, NULL, "there is no layer \"%s\"", name);
        if (bit == SCENE_LAYERS_MAX) {
            return fields_fail(reader, NULL, "a scene may have at most %d layers",
                               SCENE_LAYERS_MAX);
        }
        memcpy(context->growing->layers[context->growing->layer_count++], name, sizeof name);
    }
    *bits |= UINT32_C(1) << bit;
    return true;
}

static bool read_layers(field_reader *reader, const cJSON *value, void *member) {
    if (!cJSON_IsArray(value)) return fields_wrong_type(reader, "a list of layer names", value);
    *(uint32_t *)member = 0;
    size_t index = 0;
    for (const cJSON *item = value->child; item; item = item->next) {
        fields_enter_index(reader, index++);
        const bool read = read_layer(reader, item, member);
        fields_leave(reader);
        if (!read) return false;
    }
    return true;
}

static void write_layers(field_writer *writer, const void *member) {
    const carom_model *scene = ((const scene_context *)writer->context)->scene;
    const char *joint = "";
    buffer_puts(writer->out, "[");
    for (size_t bit = 0; bit < scene->layer_count; bit++) {
        if (!(*(const uint32_t *)member >> bit & 1)) continue;
        buffer_puts(writer->out, joint);
        json_append_string(writer->out, scene->layers[bit]);
        joint = writer->readable ? ", " : ",";
    }
    buffer_puts(writer->out, "]");
}

const field_custom scene_layers = {read_layers, write_layers,
                                   "\"type\": \"array\", \"items\": {" NAME_SCHEMA "}"};

static bool read_ignored_text(field_reader *reader, const cJSON *value, void *member) {
    (void)member;
    return cJSON_IsString(value) || fields_wrong_type(reader, "text", value);
}

const field_custom scene_ignored_text = {read_ignored_text, NULL, "\"type\": \"string\""};
