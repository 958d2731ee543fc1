#include "protocol/json/json.h"

#include <cjson/cJSON.h>
#include <string.h>

#include "protocol/json/syntax.h"

/// Cuts the long lists out of the text, leaving empty ones, and keeps their items in `texts`.
static void cut_long_lists(buffer *plain, const json_outline *outline, char **texts) {
    for (size_t i = outline->count; i-- > 0;) {
        char *first = plain->data + outline->lists[i].start + 1;
        char *close = plain->data + outline->lists[i].end - 1;
        const size_t size = (size_t)(close - first);
        texts[i] = cJSON_malloc(size + 1);
        if (!texts[i]) continue; // Then the list is parsed with the rest, if memory allows.
        memcpy(texts[i], first, size);
        texts[i][size] = '\0';
        memmove(first, close, strlen(close) + 1);
        plain->length -= size;
    }
}

// A list that is left as text is an empty array whose `valuestring` holds the items, and whose
// `valuedouble` counts them. cJSON_Delete frees that text as it does a string's.
static cJSON *build_tree(buffer *plain, const json_outline *outline) {
    char *texts[JSON_LONG_LISTS_MAX] = {0};
    cut_long_lists(plain, outline, texts);
    cJSON *root = cJSON_ParseWithLength(plain->data, plain->length + 1);
    for (size_t i = 0; i < outline->count; i++) {
        cJSON *list = cJSON_GetArrayItem(root, (int)outline->lists[i].member);
        if (list) {
            list->valuestring = texts[i];
            list->valuedouble = (double)outline->lists[i].length;
        } else {
            cJSON_free(texts[i]);
        }
    }
    return root;
}

static cJSON *parse(const char *bytes, size_t size, json_dialect dialect, int depth_max, bool lazy,
                    json_error *error) {
    buffer plain = {0};
    json_outline outline;
    outline.count = 0;
    cJSON *root = NULL;
    if (json_make_plain(bytes, size, dialect, depth_max, &plain, lazy ? &outline : NULL, error)) {
        if (!plain.failed) root = build_tree(&plain, &outline);
        if (!root) *error = (json_error){.cause = "out of memory"};
    }
    buffer_release(&plain);
    return root;
}

cJSON *json_parse(const char *bytes, size_t size, json_dialect dialect, int depth_max,
                  json_error *error) {
    return parse(bytes, size, dialect, depth_max, false, error);
}

cJSON *json_parse_lazily(const char *bytes, size_t size, json_dialect dialect, int depth_max,
                         json_error *error) {
    return parse(bytes, size, dialect, depth_max, true, error);
}

size_t json_list_length(const cJSON *list) {
    return list->valuestring ? (size_t)list->valuedouble : (size_t)cJSON_GetArraySize(list);
}

json_cursor json_list_begin(const cJSON *list) {
    const char *text = list->valuestring;
    return (json_cursor){
        .next = list->child, .text = text, .end = text ? text + strlen(text) : NULL};
}

const cJSON *json_list_next(json_cursor *cursor) {
    if (!cursor->text) {
        const cJSON *item = cursor->next;
        if (item) cursor->next = item->next;
        return item;
    }
    json_list_end(cursor);
    if (cursor->text > cursor->end) return NULL;
    const size_t size = (size_t)(cursor->end - cursor->text) + 1;
    cursor->parsed = cJSON_ParseWithLengthOpts(cursor->text, size, &cursor->text, false);
    cursor->text += 1; // Past the comma.
    return cursor->parsed;
}

void json_list_end(json_cursor *cursor) {
    cJSON_Delete(cursor->parsed);
    cursor->parsed = NULL;
}

void json_release(cJSON *root) {
    cJSON_Delete(root);
}

void json_error_describe(buffer *out, const json_error *error) {
    if (error->line > 0) buffer_printf(out, "line %zu, column %zu: ", error->line, error->column);
    if (error->place[0]) buffer_printf(out, "%s: ", error->place);
    buffer_puts(out, error->cause);
}
