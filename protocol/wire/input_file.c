#include "protocol/wire/input_file.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_SIZE_MAX = 65536, DEPTH_MAX = 16 };

typedef struct input_line {
    timed_input input;
    controls_form form;
} input_line;

static const field input_rows[] = {
    {"tick", FIELD_INT64, FIELD_AT(input_line, input.tick), FIELD_RANGE(0, 0x1p53),
     .required = true},
    {"bat", FIELD_INT, FIELD_AT(input_line, input.bat), FIELD_ID, .required = true},
    CONTROLS_FIELDS(input_line, input.controls, form),
};
static const field_table input_table = {FIELD_ROWS(input_line, input_rows)};

/// Reads a line without its ending, or enough of it to be too long. Returns false at the end.
static bool read_line(FILE *file, char line[LINE_SIZE_MAX + 2], size_t *length) {
    int c = EOF;
    *length = 0;
    while (*length <= LINE_SIZE_MAX && (c = getc_unlocked(file)) != EOF && c != '\n') {
        line[(*length)++] = (char)c;
    }
    line[*length] = '\0';
    return c != EOF || *length > 0;
}

static size_t start_of_text(const char *line) {
    const size_t mark = strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return mark + strspn(line + mark, " \t\r");
}

static bool is_blank_or_comment(const char *line, size_t length) {
    const size_t start = start_of_text(line);
    return start == length || strncmp(line + start, "//", 2) == 0;
}

static bool read_fields(const cJSON *json, const carom_model *scene, input_line *item,
                        field_reader *reader) {
    timed_input *input = &item->input;
    if (!fields_read(reader, &input_table, json, item) ||
        !controls_finish(reader, &item->form, &input->controls)) {
        return false;
    }
    if (scene->bat_count == 0) return fields_fail(reader, "bat", "the scene has no bats");
    if ((size_t)input->bat >= scene->bat_count) {
        return fields_fail(reader, "bat", "the scene's last bat is %zu", scene->bat_count - 1);
    }
    if (item->form.has_shot && (size_t)input->controls.shot.ball >= scene->ball_count) {
        return fields_fail(reader, "shot.ball", "there is no ball %d", input->controls.shot.ball);
    }
    return controls_resolve(&item->form, scene, input->bat, &input->controls, reader->error);
}

static bool read_input(const char *line, size_t length, const carom_model *scene, input_line *item,
                       json_error *error) {
    field_reader reader = {.error = error};
    if (line[start_of_text(line)] == '[') {
        return fields_fail(&reader, NULL, "inputs are one object a line, not a JSON array");
    }
    if (length > LINE_SIZE_MAX) {
        return fields_fail(&reader, NULL, "the line is longer than %d bytes", LINE_SIZE_MAX);
    }
    // Left in place, a CR would put an error at the line's end on the next line.
    if (length > 0 && line[length - 1] == '\r') length--;
    cJSON *json = json_parse(line, length, JSON_LENIENT, DEPTH_MAX, error);
    const bool read = json && read_fields(json, scene, item, &reader);
    cJSON_Delete(json);
    return read;
}

static int compare(const void *first, const void *second) {
    const timed_input *a = first, *b = second;
    if (a->tick != b->tick) return a->tick < b->tick ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

bool input_file_read(FILE *file, const carom_model *scene, input_file *list, json_error *error) {
    field_reader reader = {.error = error};
    char line[LINE_SIZE_MAX + 2];
    *list = (input_file){0};
    for (size_t number = 1, length; read_line(file, line, &length); number++) {
        if (length <= LINE_SIZE_MAX && is_blank_or_comment(line, length)) continue;
        input_line item = {.input.line = number};
        if (!read_input(line, length, scene, &item, error)) {
            error->line = number;
            return false;
        }
        if (!ARRAY_PUSH(*list, item.input)) return fields_fail(&reader, NULL, "out of memory");
    }
    if (ferror(file)) return fields_fail(&reader, NULL, "%s", strerror(errno));
    if (list->count > 0) qsort(list->items, list->count, sizeof *list->items, compare);
    return true;
}
