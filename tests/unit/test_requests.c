// The tables of requests and commands, against the manual and on their own.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdio.h>
#include <string.h>

#include "protocol/scene/scene.h"
#include "protocol/wire/request.h"

static bool mentions(const char *text, const char *before, const char *word, const char *after) {
    char wanted[128];
    snprintf(wanted, sizeof wanted, "%s%s%s", before, word, after);
    return strstr(text, wanted);
}

static void expect_in_manual(const char *manual, const char *name, const field_table *fields) {
    if (!mentions(manual, "{\"type\":\"", name, "\"") && !mentions(manual, "| `", name, "` |")) {
        fail_msg("the manual lacks %s", name);
    }
    for (size_t i = 0; i < fields->row_count; i++) {
        const char *key = fields->rows[i].key;
        if (!mentions(manual, "\"", key, "\":") && !mentions(manual, "`", key, "`")) {
            fail_msg("the manual lacks the %s of %s", key, name);
        }
    }
}

static void the_manual_has_every_request_command_field_and_error(void **state) {
    (void)state;
    buffer manual = {0};
    json_error error;
    assert_true(scene_slurp("docs/protocol.md", 1 << 20, &manual, &error));
    assert_true(scene_slurp("docs/rules.md", 1 << 20, &manual, &error));
    for (request_type type = 0; type < REQUEST_COMMAND; type++) {
        expect_in_manual(manual.data, request_kinds[type].name, &request_kinds[type].fields);
        assert_null(command_find(request_kinds[type].name));
    }
    for (const command_kind *kind = command_kinds; kind->name; kind++) {
        expect_in_manual(manual.data, kind->name, &kind->fields);
    }
    for (error_code code = 0; code < ERROR_COUNT; code++) {
        assert_true(mentions(manual.data, "`", error_name(code), "`"));
    }
    buffer_release(&manual);
}

static void an_id_is_found_behind_any_depth(void **state) {
    (void)state;
    buffer text = {0};
    buffer_puts(&text, "{\"type\":\"ping\",\"deep\":");
    for (int i = 0; i < 1000000; i++) buffer_puts(&text, i < 500000 ? "[" : "]");
    buffer_puts(&text, ",\"id\":\"last\"}");
    request request;
    refusal refusal;
    assert_false(request_read(&request, text.data, text.length, 32, &refusal));
    assert_int_equal(refusal.code, ERROR_BAD_JSON);
    assert_string_equal(request.id, "\"last\"");
    request_release(&request);
    buffer_release(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_manual_has_every_request_command_field_and_error),
        cmocka_unit_test(an_id_is_found_behind_any_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
