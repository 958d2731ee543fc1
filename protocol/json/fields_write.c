#include <stdlib.h>
#include <string.h>

#include "protocol/json/fields.h"

/// The outermost object is at depth 1 and its lists at depth 2. Only those span lines.
enum { LIST_DEPTH = 2 };

static void break_line(field_writer *writer, int depth) {
    buffer_printf(writer->out, "\n%*s", 2 * depth, "");
}

static void begin_item(field_writer *writer, bool first, bool own_line) {
    if (!first) buffer_puts(writer->out, writer->readable && !own_line ? ", " : ",");
    if (own_line) break_line(writer, writer->depth);
}

static void write_numbers(field_writer *writer, const void *member, size_t count) {
    double numbers[4];
    memcpy(numbers, member, count * sizeof(double));
    buffer_puts(writer->out, "[");
    for (size_t i = 0; i < count; i++) {
        begin_item(writer, i == 0, false);
        json_append_number(writer->out, numbers[i]);
    }
    buffer_puts(writer->out, "]");
}

static size_t list_length(const field *row, const char *object) {
    return *(const size_t *)(object + row->count_offset);
}

static bool is_written(const field_writer *writer, const field *row, const char *object,
                       const char *defaults) {
    if (row->omit) return !row->omit(writer);
    if (row->applies && !row->applies(object)) return false;
    if (row->given) return *(const bool *)(object + row->given - 1);
    if (row->required || row->always) return true;
    const char *member = object + row->offset, *usual = defaults + row->offset;
    if (row->kind == FIELD_LIST) return list_length(row, object) > 0;
    if (row->kind == FIELD_TEXT) return strcmp(member, usual) != 0;
    return memcmp(member, usual, row->size) != 0;
}

/// Returns an object from malloc that holds the table's defaults, or marks the output as failed.
static void *make_defaults(field_writer *writer, const field_table *table) {
    void *defaults = calloc(1, table->size);
    if (!defaults) writer->out->failed = true;
    if (defaults && table->init) table->init(defaults);
    return defaults;
}

static void write_object(field_writer *writer, const field_table *table, const void *object,
                         const void *defaults) {
    const bool own_lines = ++writer->depth < LIST_DEPTH && writer->readable;
    bool first = true;
    buffer_puts(writer->out, "{");
    for (const field *row = table->rows; row < table->rows + table->row_count; row++) {
        if (!is_written(writer, row, object, defaults)) continue;
        begin_item(writer, first, own_lines);
        first = false;
        buffer_puts(writer->out, "\"");
        buffer_puts(writer->out, row->key);
        buffer_puts(writer->out, writer->readable ? "\": " : "\":");
        fields_write_value(writer, row, object);
    }
    writer->depth--;
    if (own_lines) break_line(writer, writer->depth);
    buffer_puts(writer->out, "}");
}

static void write_list(field_writer *writer, const field *row, const char *object) {
    void *defaults = make_defaults(writer, row->table);
    if (!defaults) return;
    const char *items = object + row->offset;
    if (!row->in_place) memcpy((void *)&items, object + row->offset, sizeof items);
    const size_t length = list_length(row, object);

    const bool own_lines = ++writer->depth <= LIST_DEPTH && writer->readable && length > 0;
    buffer_puts(writer->out, "[");
    for (size_t i = 0; i < length; i++) {
        begin_item(writer, i == 0, own_lines);
        write_object(writer, row->table, items + i * row->table->size, defaults);
    }
    writer->depth--;
    if (own_lines) break_line(writer, writer->depth);
    buffer_puts(writer->out, "]");
    free(defaults);
}

void fields_write_value(field_writer *writer, const field *row, const void *object) {
    const void *member = (const char *)object + row->offset;
    switch (row->kind) {
    case FIELD_NUMBER:
        json_append_number(writer->out, *(const double *)member);
        break;
    case FIELD_INT:
        json_append_number(writer->out, *(const int32_t *)member);
        break;
    case FIELD_INT64:
        json_append_number(writer->out, (double)*(const int64_t *)member);
        break;
    case FIELD_BOOL:
        buffer_puts(writer->out, *(const bool *)member ? "true" : "false");
        break;
    case FIELD_TEXT:
        json_append_string(writer->out, member);
        break;
    case FIELD_CHOICE:
        json_append_string(writer->out, row->choices[*(const int *)member]);
        break;
    case FIELD_VEC2:
    case FIELD_BOX:
        write_numbers(writer, member, row->kind == FIELD_VEC2 ? 2 : 4);
        break;
    case FIELD_OBJECT:
        fields_write(writer, row->table, member);
        break;
    case FIELD_LIST:
        write_list(writer, row, object);
        break;
    case FIELD_CUSTOM:
        row->custom->write(writer, member);
        break;
    }
}

void fields_write(field_writer *writer, const field_table *table, const void *object) {
    void *defaults = make_defaults(writer, table);
    if (defaults) write_object(writer, table, object, defaults);
    free(defaults);
}
