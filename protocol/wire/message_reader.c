#define _GNU_SOURCE // For memmem.
#include "protocol/wire/message_reader.h"

#include <cjson/cJSON.h>
#include <ctype.h>
#include <string.h>

#include "protocol/json/fields.h"
#include "protocol/wire/errors.h"

// The scene's members are read into the message itself.
static const field scene_rows[] = {
    {"tick_rate", FIELD_NUMBER, FIELD_AT(server_message, tick_rate), FIELD_POSITIVE},
    {"size", FIELD_VEC2, FIELD_AT(server_message, size)},
};
static const field_table scene_table = {FIELD_ROWS(server_message, scene_rows)};
static const field welcome_rows[] = {
    {"room", FIELD_TEXT, FIELD_AT(server_message, room)},
    {"token", FIELD_TEXT, FIELD_AT(server_message, token), .nullable = true},
    {"bat", FIELD_INT, FIELD_AT(server_message, bat), FIELD_ID, .nullable = true},
    {"scene", FIELD_OBJECT, .table = &scene_table},
};
static const field redirect_rows[] = {
    {"host", FIELD_TEXT, FIELD_AT(server_message, host), .nullable = true},
    {"port", FIELD_INT, FIELD_AT(server_message, port), FIELD_RANGE(1, UINT16_MAX),
     .nullable = true},
    {"url", FIELD_TEXT, FIELD_AT(server_message, url), .nullable = true},
};
static const field error_rows[] = {
    {"code", FIELD_TEXT, FIELD_AT(server_message, code)},
    {"message", FIELD_TEXT, FIELD_AT(server_message, message)},
};

static const struct {
    const char *name;
    message_type type;
    field_table table;
} kinds[] = {
    {"welcome", MESSAGE_WELCOME, {FIELD_ROWS(server_message, welcome_rows)}},
    {"state", MESSAGE_STATE, {0}},
    {"scene", MESSAGE_SCENE, {0}},
    {"redirect", MESSAGE_REDIRECT, {FIELD_ROWS(server_message, redirect_rows)}},
    {"error", MESSAGE_ERROR, {FIELD_ROWS(server_message, error_rows)}},
};

static message_type read_members(const cJSON *root, server_message *message) {
    const char *name = json_message_type(root);
    if (!name) return MESSAGE_MALFORMED;
    json_error error;
    field_reader reader = {.error = &error};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(name, kinds[i].name) != 0) continue;
        const bool read = fields_read(&reader, &kinds[i].table, root, message);
        return read ? kinds[i].type : MESSAGE_MALFORMED;
    }
    return MESSAGE_OTHER;
}

void message_read(const char *text, size_t size, server_message *message) {
    json_error error;
    cJSON *root = json_parse(text, size, JSON_STRICT, JSON_DEPTH_MAX, &error);
    *message = (server_message){.bat = -1, .tick_rate = 60};
    message->type = read_members(root, message);
    cJSON_Delete(root);
}

bool message_is_surely_state(const char *text, size_t size) {
    static const char start[] = "{\"type\":\"state\"";
    return size >= sizeof start && memcmp(text, start, sizeof start - 1) == 0;
}

bool message_is_final(const server_message *error) {
    return strcmp(error->code, error_name(ERROR_TOO_LARGE)) == 0 ||
           strcmp(error->code, error_name(ERROR_KICKED)) == 0 ||
           strcmp(error->code, error_name(ERROR_REPLACED)) == 0;
}

bool message_is_place_lost(const server_message *error) {
    return strcmp(error->code, error_name(ERROR_BAD_TOKEN)) == 0 ||
           strcmp(error->code, error_name(ERROR_NO_SUCH_ROOM)) == 0;
}

/// Returns where the first `mark` before `end` ends, or NULL. `at` may be NULL too.
static const char *past(const char *at, const char *end, const char *mark) {
    const char *found = at ? memmem(at, (size_t)(end - at), mark, strlen(mark)) : NULL;
    return found ? found + strlen(mark) : NULL;
}

static int64_t whole_number_at(const char *at, const char *end) {
    if (!at) return -1;
    while (at < end && *at == ' ') at++;
    int64_t number = 0;
    for (; at < end && isdigit((unsigned char)*at) && number < INT64_MAX / 10 - 1; at++) {
        number = 10 * number + (*at - '0');
    }
    return number;
}

void message_peek_state(const char *text, size_t size, int bat, int64_t *tick, int64_t *ack) {
    const char *end = text + size;
    *tick = whole_number_at(past(text, end, "\"tick\":"), end);
    // Bats are flat objects in id order, and hold no text that could pass for a brace.
    const char *object = bat >= 0 ? past(text, end, "\"bats\":") : NULL;
    for (int i = 0; object && i <= bat; i++) object = past(object, end, "{");
    const char *object_end = past(object, end, "}");
    *ack = object_end ? whole_number_at(past(object, object_end, "\"ack\":"), object_end) : -1;
}

static bool set_text(cJSON *object, const char *key, const char *text) {
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    return !text[0] || cJSON_AddStringToObject(object, key, text);
}

void message_write_rejoin(const server_message *welcome, const buffer *join, buffer *out) {
    json_error error;
    cJSON *root = json_parse(join->data, join->length, JSON_STRICT, JSON_DEPTH_MAX, &error);
    if (root && set_text(root, "room", welcome->room) && set_text(root, "token", welcome->token)) {
        json_append_value(out, root);
    }
    cJSON_Delete(root);
}
