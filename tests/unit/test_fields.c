#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <string.h>

#include "protocol/json/fields.h"

// What messages ask of the tables. test_scene.c covers the strict reader and the writer.
typedef struct note {
    double x;
    int64_t seq;
    bool has_seq;
    int count;
    char name[4];
} note;

static const field rows[] = {
    {"x", FIELD_NUMBER, FIELD_AT(note, x), .required = true, .nullable = true},
    {"seq", FIELD_INT64, FIELD_AT(note, seq), FIELD_NOT_NEGATIVE, FIELD_GIVEN(note, has_seq),
     .nullable = true},
    {"count", FIELD_INT, FIELD_AT(note, count)},
    {"name", FIELD_TEXT, FIELD_AT(note, name)},
};

static const field_table table = {FIELD_ROWS(note, rows)};

static bool read_note(const char *text, note *out, json_error *error) {
    field_reader reader = {.error = error};
    struct cJSON *root = json_parse(text, strlen(text), JSON_STRICT, 4, error);
    assert_non_null(root);
    *out = (note){.count = 7};
    const bool read = fields_read(&reader, &table, root, out);
    json_release(root);
    return read;
}

static void unknown_keys_are_ignored_and_the_last_counts(void **state) {
    (void)state;
    note got;
    json_error error;
    assert_true(read_note("{\"x\":1,\"X\":[],\"x\":2,\"seq\":null}", &got, &error));
    assert_true(got.x == 2 && got.count == 7 && !got.has_seq);
    assert_true(read_note("{\"x\":1,\"seq\":9007199254740991,\"name\":\"abc\"}", &got, &error));
    assert_true(got.has_seq && got.seq == 9007199254740991);
    assert_string_equal(got.name, "abc");
}

static void values_that_do_not_fit_are_refused(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"{\"x\":null}", "x", "is missing"},
        {"{\"x\":1,\"count\":null}", "count", "must be a whole number, not null"},
        {"{\"x\":1,\"count\":1.5}", "count", "must be a whole number, not 1.5"},
        {"{\"x\":1,\"count\":2147483648}", "count", "must be at most 2147483647, not 2147483648"},
        {"{\"x\":1,\"seq\":1e17}", "seq", "must be at most 9007199254740991, not 1e+17"},
        {"{\"x\":1,\"name\":\"åå\"}", "name", "must be at most 3 bytes long, not 4"},
        {"[]", "", "must be an object, not a list"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        note got;
        json_error error;
        assert_false(read_note(cases[i][0], &got, &error));
        assert_string_equal(error.place, cases[i][1]);
        assert_string_equal(error.cause, cases[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unknown_keys_are_ignored_and_the_last_counts),
        cmocka_unit_test(values_that_do_not_fit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
