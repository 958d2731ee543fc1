#include "protocol/patterns/variables.h"

#include <cjson/cJSON.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/json/fields.h"

size_t variables_name_length(const char *text) {
    if (!isalpha((unsigned char)text[0])) return 0;
    size_t length = 1;
    while (isalnum((unsigned char)text[length]) || text[length] == '_') length++;
    return length < VARIABLE_NAME_SIZE ? length : 0;
}

static bool adopt(variables *scope, const char *name, cJSON *value, int line) {
    variable *items = value ? realloc(scope->items, (scope->count + 1) * sizeof *items) : NULL;
    if (!items) {
        cJSON_Delete(value);
        return false;
    }
    scope->items = items;
    variable *item = &items[scope->count++];
    *item = (variable){.value = value, .line = line};
    snprintf(item->name, sizeof item->name, "%s", name);
    return true;
}

bool variables_set(variables *scope, const char *name, const cJSON *value, int line) {
    return adopt(scope, name, cJSON_Duplicate(value, true), line);
}

const cJSON *variables_get(variables *scope, const char *name) {
    for (size_t i = scope->count; i-- > 0;) {
        if (strcmp(scope->items[i].name, name) != 0) continue;
        scope->items[i].line = 0;
        return scope->items[i].value;
    }
    if (strncmp(name, "room", 4) != 0 || name[4 + strspn(name + 4, "0123456789")]) return NULL;
    char room[2 * VARIABLE_NAME_SIZE];
    snprintf(room, sizeof room, "%s-%s", scope->room_prefix, name);
    if (!adopt(scope, name, cJSON_CreateString(room), 0)) return NULL;
    return scope->items[scope->count - 1].value;
}

void variables_truncate(variables *scope, size_t count) {
    while (scope->count > count) cJSON_Delete(scope->items[--scope->count].value);
    if (count > 0) return;
    free(scope->items);
    scope->items = NULL;
}

static const cJSON *look_up(variables *scope, const char *text, size_t length, json_error *error) {
    char name[VARIABLE_NAME_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)length, text);
    const cJSON *value = variables_get(scope, name);
    if (!value) fields_fail(&(field_reader){.error = error}, NULL, "$%s has no value yet", name);
    return value;
}

bool variables_expand(variables *scope, const char *text, buffer *out, json_error *error) {
    buffer_puts(out, "");
    while (*text) {
        const size_t length = strncmp(text, "${", 2) == 0 ? variables_name_length(text + 2) : 0;
        if (length == 0 || text[2 + length] != '}') {
            buffer_append(out, text, 1);
            text += strncmp(text, "$$", 2) == 0 ? 2 : 1;
            continue;
        }
        const cJSON *value = look_up(scope, text + 2, length, error);
        if (!value) return false;
        if (cJSON_IsString(value)) {
            buffer_puts(out, value->valuestring);
        } else {
            json_append_value(out, value);
        }
        text += length + 3;
    }
    return !out->failed;
}

/// Fills in "$name", or "$name+1" for a number. `text` is past the dollar.
static cJSON *fill_reference(variables *scope, const char *text, json_error *error) {
    const size_t length = variables_name_length(text);
    const cJSON *value = look_up(scope, text, length, error);
    if (!value || text[length] == '\0') return cJSON_Duplicate(value, true);

    char *end = NULL;
    const double offset = strtod(text + length, &end);
    if (cJSON_IsNumber(value) && strchr("+-", text[length]) && *end == '\0') {
        return cJSON_CreateNumber(value->valuedouble + offset);
    }
    fields_fail(&(field_reader){.error = error}, NULL,
                "\"$%s\" is not a number plus or minus another; within text, write ${%.*s}", text,
                (int)length, text);
    return NULL;
}

static cJSON *fill_text(variables *scope, const char *text, json_error *error) {
    if (text[0] == '$' && variables_name_length(text + 1) > 0) {
        return fill_reference(scope, text + 1, error);
    }
    buffer expanded = {0};
    const bool known = variables_expand(scope, text, &expanded, error);
    cJSON *filled = known ? cJSON_CreateString(expanded.data) : NULL;
    buffer_release(&expanded);
    return filled;
}

cJSON *variables_fill(variables *scope, const cJSON *value, json_error *error) {
    *error = (json_error){.cause = "out of memory"};
    if (cJSON_IsString(value)) return fill_text(scope, value->valuestring, error);
    cJSON *copy = cJSON_Duplicate(value, false);
    for (const cJSON *item = value->child; copy && item; item = item->next) {
        cJSON *filled = variables_fill(scope, item, error);
        if (item->string ? cJSON_AddItemToObject(copy, item->string, filled)
                         : cJSON_AddItemToArray(copy, filled)) {
            continue;
        }
        cJSON_Delete(filled);
        cJSON_Delete(copy);
        return NULL;
    }
    return copy;
}
