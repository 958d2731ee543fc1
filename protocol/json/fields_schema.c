#include <stdlib.h>
#include <string.h>

#include "protocol/json/fields.h"

static void write_members(buffer *out, const field_table *table, int depth);

static void break_line(buffer *out, int depth) {
    buffer_printf(out, "\n%*s", 2 * depth, "");
}

static void write_number(buffer *out, const field *row, const char *type) {
    double min, max;
    fields_range(row, &min, &max);
    buffer_printf(out, "\"type\": \"%s\", \"%s\": ", type,
                  row->above_min ? "exclusiveMinimum" : "minimum");
    json_append_number(out, min);
    buffer_puts(out, ", \"maximum\": ");
    json_append_number(out, max);
}

static void write_numbers(buffer *out, const field *row, int count) {
    buffer_printf(out, "\"type\": \"array\", \"minItems\": %d, \"maxItems\": %d, \"items\": {",
                  count, count);
    write_number(out, row, "number");
    buffer_puts(out, "}");
}

static void write_choices(buffer *out, const field *row) {
    for (size_t i = 0; row->choices[i]; i++) {
        buffer_puts(out, i == 0 ? "\"enum\": [" : ", ");
        json_append_string(out, row->choices[i]);
    }
    buffer_puts(out, "]");
}

static void write_type(buffer *out, const field *row, int depth) {
    switch (row->kind) {
    case FIELD_NUMBER:
    case FIELD_INT:
    case FIELD_INT64:
        write_number(out, row, row->kind == FIELD_NUMBER ? "number" : "integer");
        break;
    case FIELD_BOOL:
        buffer_puts(out, "\"type\": \"boolean\"");
        break;
    case FIELD_TEXT:
        buffer_printf(out, "\"type\": \"string\", \"minLength\": %.0f, \"maxLength\": %zu",
                      row->min, row->size - 1);
        break;
    case FIELD_CHOICE:
        write_choices(out, row);
        break;
    case FIELD_VEC2:
    case FIELD_BOX:
        write_numbers(out, row, row->kind == FIELD_VEC2 ? 2 : 4);
        break;
    case FIELD_OBJECT:
        write_members(out, row->table, depth);
        break;
    case FIELD_LIST:
        if (row->max > 0) buffer_printf(out, "\"maxItems\": %.0f, ", row->max);
        buffer_puts(out, "\"type\": \"array\", \"items\": {");
        write_members(out, row->table, depth);
        buffer_puts(out, "}");
        break;
    case FIELD_CUSTOM:
        buffer_puts(out, row->custom->schema);
        break;
    }
}

/// Gives the value that an absent key stands for, if it is one that could be written in its place.
static void write_default(buffer *out, const field *row, const char *defaults) {
    if (row->required || row->given || row->omit) return;
    if (row->kind == FIELD_TEXT || row->kind == FIELD_OBJECT || row->kind == FIELD_LIST) return;
    if (row->kind == FIELD_CUSTOM) return;
    if (row->kind == FIELD_NUMBER && !isfinite(*(const double *)(defaults + row->offset))) return;
    field_writer writer = {.out = out, .readable = true};
    buffer_puts(out, "\"default\": ");
    fields_write_value(&writer, row, defaults);
    buffer_puts(out, ", ");
}

static void write_required(buffer *out, const field_table *table) {
    const char *joint = "";
    buffer_puts(out, "\"required\": [");
    for (const field *row = table->rows; row < table->rows + table->row_count; row++) {
        if (!row->required || row->applies) continue;
        buffer_printf(out, "%s\"%s\"", joint, row->key);
        joint = ", ";
    }
    buffer_puts(out, "], ");
}

/// Lists the keys that are required, and those that are refused, in such an object.
static void write_variant(buffer *out, const field_table *table, const void *object) {
    for (int refused = 0; refused <= 1; refused++) {
        const char *joint = "";
        buffer_puts(out, refused ? "], \"properties\": {" : "\"required\": [");
        for (const field *row = table->rows; row < table->rows + table->row_count; row++) {
            if (!row->applies) continue;
            if (refused ? row->applies(object) : !(row->required && row->applies(object))) continue;
            buffer_printf(out, "%s\"%s\"%s", joint, row->key, refused ? ": false" : "");
            joint = ", ";
        }
    }
    buffer_puts(out, "}");
}

/// Where the first row chooses which others apply, says so for each choice.
static void write_variants(buffer *out, const field_table *table, char *object, int depth) {
    const field *chooser = &table->rows[0];
    bool varies = false;
    for (size_t i = 0; i < table->row_count; i++) varies |= table->rows[i].applies != NULL;
    if (!varies || chooser->kind != FIELD_CHOICE) return;
    buffer_puts(out, ", \"allOf\": [");
    for (int i = 0; chooser->choices[i]; i++) {
        memcpy(object + chooser->offset, &i, sizeof i);
        buffer_puts(out, i > 0 ? "," : "");
        break_line(out, depth + 1);
        buffer_printf(out, "{\"if\": {\"properties\": {\"%s\": {\"const\": \"%s\"}}}, \"then\": {",
                      chooser->key, chooser->choices[i]);
        write_variant(out, table, object);
        buffer_puts(out, "}}");
    }
    break_line(out, depth);
    buffer_puts(out, "]");
}

static void write_members(buffer *out, const field_table *table, int depth) {
    char *defaults = calloc(1, table->size);
    if (!defaults) {
        out->failed = true;
        return;
    }
    if (table->init) table->init(defaults);

    buffer_puts(out, "\"type\": \"object\", \"additionalProperties\": false, ");
    write_required(out, table);
    buffer_puts(out, "\"properties\": {");
    for (const field *row = table->rows; row < table->rows + table->row_count; row++) {
        buffer_puts(out, row > table->rows ? "," : "");
        break_line(out, depth + 1);
        buffer_printf(out, "\"%s\": {\"description\": ", row->key);
        json_append_string(out, row->help ? row->help : "");
        buffer_puts(out, ", ");
        write_default(out, row, defaults);
        write_type(out, row, depth + 1);
        buffer_puts(out, "}");
    }
    break_line(out, depth);
    buffer_puts(out, "}");
    write_variants(out, table, defaults, depth);
    if (table->schema) buffer_printf(out, ", %s", table->schema);
    free(defaults);
}

void fields_write_schema(buffer *out, const field_table *table, const char *title) {
    buffer_puts(out,
                "{\n  \"$schema\": \"http://json-schema.org/draft-07/schema#\",\n  \"title\": ");
    json_append_string(out, title);
    buffer_puts(out, ",\n  ");
    write_members(out, table, 1);
    buffer_puts(out, "\n}\n");
}
