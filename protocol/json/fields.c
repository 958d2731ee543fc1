#include "protocol/json/fields.h"

#include <assert.h>
#include <cjson/cJSON.h>
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_SIZE = 40 };

// ---- Places and errors --------------------------------------------------------------------------

static void push(field_reader *reader, const char *key, size_t index) {
    assert(reader->depth < FIELD_DEPTH_MAX && "the tables nest too deep: raise FIELD_DEPTH_MAX");
    reader->path[reader->depth++] = (struct field_step){key, index};
}

void fields_enter(field_reader *reader, const char *key) {
    push(reader, key, 0);
}

void fields_enter_index(field_reader *reader, size_t index) {
    push(reader, NULL, index);
}

void fields_leave(field_reader *reader) {
    reader->depth--;
}

bool fields_fail(field_reader *reader, const char *key, const char *format, ...) {
    json_error *error = reader->error;
    *error = (json_error){0};

    buffer place = {0};
    for (size_t i = 0; i < reader->depth; i++) {
        const struct field_step step = reader->path[i];
        if (step.key) buffer_printf(&place, "%s%s", i > 0 ? "." : "", step.key);
        if (!step.key) buffer_printf(&place, "[%zu]", step.index);
    }
    if (key) buffer_printf(&place, "%s%s", reader->depth > 0 ? "." : "", key);
    json_excerpt(error->place, sizeof error->place, place.data ? place.data : "");
    buffer_release(&place);

    char cause[2 * sizeof error->cause];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    json_excerpt(error->cause, sizeof error->cause, cause);
    return false;
}

bool fields_wrong_type(field_reader *reader, const char *wanted, const cJSON *value) {
    const char *found = cJSON_IsNumber(value)   ? "a number"
                        : cJSON_IsString(value) ? "text"
                        : cJSON_IsArray(value)  ? "a list"
                        : cJSON_IsObject(value) ? "an object"
                        : cJSON_IsTrue(value)   ? "true"
                        : cJSON_IsFalse(value)  ? "false"
                                                : "null";
    return fields_fail(reader, NULL, "must be %s, not %s", wanted, found);
}

/// Counts the insertions, deletions, changes and swaps between two short words, ignoring case.
static size_t edit_distance(const char *a, const char *b) {
    const size_t rows = strnlen(a, WORD_SIZE - 1), columns = strnlen(b, WORD_SIZE - 1);
    size_t cost[WORD_SIZE][WORD_SIZE];
    for (size_t i = 0; i <= rows; i++) cost[i][0] = i;
    for (size_t j = 0; j <= columns; j++) cost[0][j] = j;
    for (size_t i = 1; i <= rows; i++) {
        for (size_t j = 1; j <= columns; j++) {
            const bool same = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
            const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            size_t best = cost[i - 1][j - 1] + !same;
            if (cost[i - 1][j] < best) best = cost[i - 1][j] + 1;
            if (cost[i][j - 1] < best) best = cost[i][j - 1] + 1;
            if (swapped && cost[i - 2][j - 2] < best) best = cost[i - 2][j - 2] + 1;
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

static bool refuse_key(field_reader *reader, const field_table *table, const char *key) {
    const char *nearest = "";
    double least = INFINITY;
    for (size_t i = 0; i < table->row_count; i++) {
        const char *known = table->rows[i].key;
        const double longer = fmax((double)strlen(known), (double)strnlen(key, WORD_SIZE));
        // An abbreviation, such as "r" for "radius", is nearer than its distance says,
        // and the more so if its key must be given.
        const bool abbreviated = key[0] && strncmp(known, key, strlen(key)) == 0;
        const double weight = !abbreviated ? 1 : table->rows[i].required ? 0.4 : 0.5;
        const double share = (double)edit_distance(key, known) / longer * weight;
        if (share < least) {
            least = share;
            nearest = known;
        }
    }
    return fields_fail(reader, key, "unknown key; %s \"%s\"%s",
                       least <= 0.5 ? "did you mean" : "the nearest known one is", nearest,
                       least <= 0.5 ? "?" : "");
}

// ---- Values -------------------------------------------------------------------------------------

void fields_range(const field *row, double *min, double *max) {
    const double widest = row->kind == FIELD_INT     ? INT32_MAX
                          : row->kind == FIELD_INT64 ? 0x1p53 - 1
                                                     : CAROM_MAGNITUDE_MAX;
    const bool ranged = row->min != 0 || row->max != 0;
    *min = ranged ? fmax(row->min, -widest) : -widest;
    *max = ranged ? fmin(row->max, widest) : widest;
}

static bool read_number(field_reader *reader, const field *row, const cJSON *value, double *out) {
    const bool whole = row->kind == FIELD_INT || row->kind == FIELD_INT64;
    if (!cJSON_IsNumber(value)) {
        return fields_wrong_type(reader, whole ? "a whole number" : "a number", value);
    }
    const double number = value->valuedouble;
    double min, max;
    fields_range(row, &min, &max);
    if (!isfinite(number)) return fields_fail(reader, NULL, "is too large to be a number");
    if (number < min || (row->above_min && number == min)) {
        return fields_fail(reader, NULL, "must be %s %.16g, not %.16g",
                           row->above_min ? "above" : "at least", min, number);
    }
    if (row->above_min && number - min < CAROM_MAGNITUDE_MIN) {
        return fields_fail(reader, NULL, "is too small: the least is %g",
                           min + CAROM_MAGNITUDE_MIN);
    }
    if (number > max) {
        return fields_fail(reader, NULL, "must be at most %.16g, not %.16g", max, number);
    }
    if (whole && number != floor(number)) {
        return fields_fail(reader, NULL, "must be a whole number, not %.16g", number);
    }
    *out = number;
    return true;
}

static bool read_integer(field_reader *reader, const field *row, const cJSON *value, void *member) {
    assert(row->size == (row->kind == FIELD_INT ? 4 : 8) && "the member has another size");
    double number = 0;
    if (!read_number(reader, row, value, &number)) return false;
    if (row->kind == FIELD_INT) *(int32_t *)member = (int32_t)number;
    if (row->kind == FIELD_INT64) *(int64_t *)member = (int64_t)number;
    return true;
}

static bool read_numbers(field_reader *reader, const field *row, const cJSON *value, double *out,
                         size_t count) {
    const char *wanted = count == 2 ? "a list of 2 numbers" : "[left, top, right, bottom]";
    if (!cJSON_IsArray(value)) return fields_wrong_type(reader, wanted, value);
    if (json_list_length(value) != count) {
        return fields_fail(reader, NULL, "must be %s, not a list of %zu", wanted,
                           json_list_length(value));
    }
    size_t index = 0;
    for (const cJSON *item = value->child; item; item = item->next, index++) {
        fields_enter_index(reader, index);
        const bool read = read_number(reader, row, item, &out[index]);
        fields_leave(reader);
        if (!read) return false;
    }
    return true;
}

static bool read_vec2(field_reader *reader, const field *row, const cJSON *value, carom_vec2 *out) {
    double numbers[2] = {0};
    if (!read_numbers(reader, row, value, numbers, 2)) return false;
    *out = carom_vec(numbers[0], numbers[1]);
    return true;
}

static bool read_box(field_reader *reader, const field *row, const cJSON *value, carom_box *out) {
    double numbers[4] = {0};
    if (!read_numbers(reader, row, value, numbers, 4)) return false;
    *out = (carom_box){numbers[0], numbers[1], numbers[2], numbers[3]};
    return (out->left < out->right && out->top < out->bottom) ||
           fields_fail(reader, NULL,
                       "must be [left, top, right, bottom], with left less than "
                       "right and top less than bottom");
}

static bool read_text(field_reader *reader, const field *row, const cJSON *value, char *out) {
    if (!cJSON_IsString(value)) return fields_wrong_type(reader, "text", value);
    const size_t length = strlen(value->valuestring);
    if (length >= row->size) {
        return fields_fail(reader, NULL, "must be at most %zu bytes long, not %zu", row->size - 1,
                           length);
    }
    if ((double)length < row->min) {
        return length == 0 ? fields_fail(reader, NULL, "must not be empty")
                           : fields_fail(reader, NULL, "must be at least %g bytes long", row->min);
    }
    memset(out, 0, row->size);
    memcpy(out, value->valuestring, length + 1);
    return true;
}

static bool read_choice(field_reader *reader, const field *row, const cJSON *value, int *out) {
    assert(row->size == sizeof(int) && "the member has another size");
    for (int i = 0; cJSON_IsString(value) && row->choices[i]; i++) {
        if (strcmp(value->valuestring, row->choices[i]) != 0) continue;
        *out = i;
        return true;
    }
    buffer words = {0};
    for (int i = 0; row->choices[i]; i++) {
        const char *joint = i == 0 ? "" : row->choices[i + 1] ? ", " : " or ";
        buffer_printf(&words, "%s\"%s\"", joint, row->choices[i]);
    }
    const char *wanted = words.data ? words.data : "a known word";
    if (cJSON_IsString(value)) {
        fields_fail(reader, NULL, "must be %s, not \"%.40s\"", wanted, value->valuestring);
    } else {
        fields_wrong_type(reader, wanted, value);
    }
    buffer_release(&words);
    return false;
}

static bool read_nested(field_reader *reader, const field_table *table, const cJSON *value,
                        void *object) {
    if (table->init) table->init(object);
    return fields_read(reader, table, value, object);
}

static bool read_list(field_reader *reader, const field *row, const cJSON *value, char *object) {
    if (!cJSON_IsArray(value)) return fields_wrong_type(reader, "a list", value);
    const size_t length = json_list_length(value), size = row->table->size;
    if (row->max > 0 && (double)length > row->max) {
        return fields_fail(reader, NULL, "has %zu items; the limit is %.0f", length, row->max);
    }
    char *items = object + row->offset;
    if (!row->in_place && length > 0) {
        items = calloc(length, size);
        if (!items) return fields_fail(reader, NULL, "out of memory");
        memcpy(object + row->offset, (const void *)&items, sizeof items);
    }
    size_t *count = (size_t *)(object + row->count_offset);
    json_cursor cursor = json_list_begin(value);
    bool read = true;
    for (*count = 0; read && *count < length; ++*count) {
        const cJSON *item = json_list_next(&cursor);
        fields_enter_index(reader, *count);
        read = item ? read_nested(reader, row->table, item, items + *count * size)
                    : fields_fail(reader, NULL, "out of memory");
        fields_leave(reader);
    }
    json_list_end(&cursor);
    return read;
}

bool fields_read_value(field_reader *reader, const field *row, const cJSON *value, void *object) {
    void *member = (char *)object + row->offset;
    switch (row->kind) {
    case FIELD_NUMBER:
        return read_number(reader, row, value, member);
    case FIELD_INT:
    case FIELD_INT64:
        return read_integer(reader, row, value, member);
    case FIELD_BOOL:
        if (!cJSON_IsBool(value)) return fields_wrong_type(reader, "true or false", value);
        *(bool *)member = cJSON_IsTrue(value);
        return true;
    case FIELD_TEXT:
        return read_text(reader, row, value, member);
    case FIELD_CHOICE:
        return read_choice(reader, row, value, member);
    case FIELD_VEC2:
        return read_vec2(reader, row, value, member);
    case FIELD_BOX:
        return read_box(reader, row, value, member);
    case FIELD_OBJECT:
        return read_nested(reader, row->table, value, member);
    case FIELD_LIST:
        return read_list(reader, row, value, object);
    case FIELD_CUSTOM:
        return row->custom->read(reader, value, member);
    }
    return false;
}

// ---- Objects ------------------------------------------------------------------------------------

static bool is_partial(const field_reader *reader) {
    return reader->partial && reader->depth == 0;
}

/// Finds the member of `value` for each row.
static bool match_keys(field_reader *reader, const field_table *table, const cJSON *value,
                       const cJSON **found) {
    for (const cJSON *item = value->child; item; item = item->next) {
        size_t i = 0;
        while (i < table->row_count && strcmp(table->rows[i].key, item->string) != 0) i++;
        if (i == table->row_count) {
            if (reader->strict) return refuse_key(reader, table, item->string);
            continue;
        }
        if (reader->strict && found[i]) return fields_fail(reader, item->string, "is given twice");
        found[i] =
            (table->rows[i].nullable || is_partial(reader)) && cJSON_IsNull(item) ? NULL : item;
    }
    return true;
}

bool fields_read(field_reader *reader, const field_table *table, const cJSON *value, void *object) {
    assert(table->row_count <= FIELD_ROWS_MAX && "raise FIELD_ROWS_MAX");
    if (!cJSON_IsObject(value)) return fields_wrong_type(reader, "an object", value);
    const cJSON *found[FIELD_ROWS_MAX] = {0};
    if (!match_keys(reader, table, value, found)) return false;

    for (size_t i = 0; i < table->row_count; i++) {
        const field *row = &table->rows[i];
        if (row->applies && !row->applies(object)) {
            if (!found[i] || !reader->strict) continue;
            return fields_fail(reader, row->key, "does not go with this \"%s\"",
                               table->rows[0].key);
        }
        if (!found[i] && row->required && !is_partial(reader))
            return fields_fail(reader, row->key, "is missing");
        if (!found[i]) continue;
        fields_enter(reader, row->key);
        const bool read = fields_read_value(reader, row, found[i], object);
        fields_leave(reader);
        if (!read) return false;
        if (row->given) *(bool *)((char *)object + row->given - 1) = true;
    }
    return !table->check || table->check(reader, object);
}
