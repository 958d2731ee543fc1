// Tables that describe a struct as a JSON object. One table drives reading, writing and the schema.
//
//     static const field rows[] = {
//         {"radius", FIELD_NUMBER, FIELD_AT(disc, radius), FIELD_POSITIVE, .required = true},
//         {"seq", FIELD_INT64, FIELD_AT(disc, seq), FIELD_GIVEN(disc, has_seq)},
//     };
//     static const field_table table = {FIELD_ROWS(disc, rows)};
//
//     field_reader reader = {.error = &error};
//     if (!fields_read(&reader, &table, json, &my_disc)) ...
#ifndef CAROM_JSON_FIELDS_H
#define CAROM_JSON_FIELDS_H

#include <stdint.h>

#include "core/carom.h"
#include "protocol/json/json.h"

typedef enum field_kind {
    FIELD_NUMBER, ///< A double.
    FIELD_INT,    ///< An int or int32_t.
    FIELD_INT64,  ///< An int64_t or uint64_t, within the 2^53 that every JSON reader keeps exact.
    FIELD_BOOL,
    FIELD_TEXT,   ///< A char array. Longer text is refused, and so is less than `min` bytes.
    FIELD_CHOICE, ///< An enum or int: the index of a word in `choices`.
    FIELD_VEC2,   ///< A carom_vec2, as [x, y].
    FIELD_BOX,    ///< A carom_box, as [left, top, right, bottom].
    FIELD_OBJECT, ///< A struct that `table` describes.
    FIELD_LIST,   ///< A pointer to such structs, from malloc, and their count. See FIELD_COUNT.
    FIELD_CUSTOM,
} field_kind;

enum { FIELD_ROWS_MAX = 64, FIELD_DEPTH_MAX = 8 };

typedef struct field_reader {
    json_error *error;
    bool strict;   ///< Refuse unknown and repeated keys. Otherwise ignore those, and take the last.
    bool partial;  ///< Any key of the outermost object may be left out, or null.
    void *context; ///< For custom fields and checks.
    struct field_step {
        const char *key; ///< NULL for an index.
        size_t index;
    } path[FIELD_DEPTH_MAX];
    size_t depth;
} field_reader;

typedef struct field_writer {
    buffer *out;
    bool readable;       ///< A line for each outer key and list item, rather than no space at all.
    const void *context; ///< For custom fields.
    int depth;
} field_writer;

typedef struct field_custom {
    bool (*read)(field_reader *reader, const struct cJSON *value, void *member);
    void (*write)(field_writer *writer, const void *member); ///< Only tables that are written.
    const char *schema; ///< The members of its JSON Schema, without the braces.
} field_custom;

typedef struct field {
    const char *key;
    field_kind kind;
    size_t offset, size; ///< Of the member; see FIELD_AT.
    bool required;
    bool always;    ///< Written even when it holds its default, as required fields are.
    bool nullable;  ///< null counts as leaving the key out.
    bool above_min; ///< `min` itself is refused.
    bool in_place;  ///< Of a list: the member is an array, not a pointer.
    /// The range of each number. If both are 0 it is all that the type holds, but no more than
    /// CAROM_MAGNITUDE_MAX. Of a list, `max` is the most items, or 0 for any number.
    double min, max;
    size_t given;               ///< See FIELD_GIVEN.
    size_t count_offset;        ///< See FIELD_COUNT.
    const char *const *choices; ///< Ends with NULL.
    const struct field_table *table;
    const field_custom *custom;
    /// If set and false, the key does not go with the first row's value, and is as if unknown.
    bool (*applies)(const void *object);
    bool (*omit)(
        const field_writer *writer); ///< If set, it alone decides whether to write the key.
    const char *help;                ///< One line, for the schema.
} field;

typedef struct field_table {
    const field *rows;
    size_t row_count, size;
    /// Sets the defaults of a nested object or list item, which are otherwise all zeros.
    void (*init)(void *object);
    /// Checks the fields against each other, once all are read.
    bool (*check)(field_reader *reader, void *object);
    const char *schema; ///< What a JSON Schema can say of that check, without the braces.
} field_table;

#define FIELD_AT(type, member) .offset = offsetof(type, member), .size = sizeof(((type *)0)->member)
/// Names a bool that is set when the key is read. The key is written if and only if it is set.
#define FIELD_GIVEN(type, flag) .given = (offsetof(type, flag) + 1)
/// Names the size_t that counts a list.
#define FIELD_COUNT(type, count) .count_offset = offsetof(type, count)
#define FIELD_RANGE(least, most) .min = (least), .max = (most)
#define FIELD_ID FIELD_RANGE(0, INT32_MAX)
#define FIELD_NOT_NEGATIVE FIELD_RANGE(0, CAROM_MAGNITUDE_MAX)
#define FIELD_POSITIVE FIELD_NOT_NEGATIVE, .above_min = true
#define FIELD_ROWS(type, array)                                                                    \
    .rows = (array), .row_count = sizeof(array) / sizeof(field), .size = sizeof(type)
/// Whole rows, for a key that must be given, and for one that may be left out or null.
#define FIELD_REQUIRED(type, key, kind, member, ...)                                               \
    { key, kind, FIELD_AT(type, member), .required = true, __VA_ARGS__ }
#define FIELD_OPTIONAL(type, key, kind, member, ...)                                               \
    { key, kind, FIELD_AT(type, member), .nullable = true, __VA_ARGS__ }

/// Reads `value` into `object`, in the table's order. Members whose keys are absent keep what they
/// held. Lists belong to the caller, on failure too.
bool fields_read(field_reader *reader, const field_table *table, const struct cJSON *value,
                 void *object);

/// Reads one value as `row` describes it, at the present place.
bool fields_read_value(field_reader *reader, const field *row, const struct cJSON *value,
                       void *object);

/// Steps into a key or an index, and out again. The key must last until then.
void fields_enter(field_reader *reader, const char *key);
void fields_enter_index(field_reader *reader, size_t index);
void fields_leave(field_reader *reader);

/// Fills in the error for the present place, or for its `key` unless NULL. Returns false.
bool fields_fail(field_reader *reader, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/// Fails with "must be `wanted`, not" what `value` is.
bool fields_wrong_type(field_reader *reader, const char *wanted, const struct cJSON *value);

/// The range of a row's numbers, with the defaults filled in.
void fields_range(const field *row, double *min, double *max);

/// Writes an object, leaving out the members that hold their defaults.
void fields_write(field_writer *writer, const field_table *table, const void *object);

/// Writes the value of one row of `object`.
void fields_write_value(field_writer *writer, const field *row, const void *object);

/// Writes a JSON Schema (draft 7) that accepts what a strict reader does, the checks aside.
void fields_write_schema(buffer *out, const field_table *table, const char *title);

#endif
