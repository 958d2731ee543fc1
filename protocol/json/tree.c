#include "protocol/json/tree.h"

#include <cjson/cJSON.h>
#include <math.h>

static void write_container(buffer *out, const cJSON *value) {
    const bool is_object = cJSON_IsObject(value);
    buffer_puts(out, is_object ? "{" : "[");
    for (const cJSON *item = value->child; item; item = item->next) {
        if (is_object) {
            json_append_string(out, item->string);
            buffer_puts(out, ":");
        }
        tree_write(out, item);
        if (item->next) buffer_puts(out, ",");
    }
    buffer_puts(out, is_object ? "}" : "]");
}

void tree_write(buffer *out, const cJSON *value) {
    if (cJSON_IsObject(value) || cJSON_IsArray(value)) {
        write_container(out, value);
    } else if (cJSON_IsString(value)) {
        json_append_string(out, value->valuestring);
    } else if (!cJSON_IsNumber(value)) {
        buffer_puts(out, cJSON_IsTrue(value) ? "true" : cJSON_IsFalse(value) ? "false" : "null");
    } else if (isinf(value->valuedouble)) {
        buffer_puts(out, value->valuedouble > 0 ? "1e999" : "-1e999");
    } else {
        json_append_number(out, value->valuedouble);
    }
}

const char *tree_type(const cJSON *message) {
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(message, "type"));
}
