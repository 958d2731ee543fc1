#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <cjson/cJSON.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/json/json.h"
#include "protocol/scene/scene.h"

// A scene's title and attraction show what a string and a number were read as.
static carom_model parse_scene(const char *text, json_dialect dialect) {
    json_error error = {0};
    carom_model scene = {0};
    struct cJSON *root = json_parse(text, strlen(text), dialect, 8, &error);
    if (!root || !scene_from_json(root, NULL, &scene, &error))
        fail_msg("%s: %s", text, error.cause);
    json_release(root);
    return scene;
}

static void expect_refusal(const char *text, json_dialect dialect, const char *expected) {
    // An exact copy, so that the sanitizer sees any read past the end.
    const size_t size = strlen(text);
    char *bytes = malloc(size + !size);
    assert_non_null(bytes);
    for (size_t i = 0; i < size; i++) bytes[i] = text[i];
    json_error error;
    if (json_parse(bytes, size, dialect, 4, &error)) fail_msg("accepted: %s", text);
    buffer message = {0};
    json_error_describe(&message, &error);
    if (!strstr(message.data, expected)) fail_msg("%s gave: %s", text, message.data);
    buffer_release(&message);
    free(bytes);
}

static void strict_refuses_what_is_not_json(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "column 1: expected a value, but the text ends"},
        {"{} x", "column 4: expected nothing after the value, found 'x'"},
        {"[01]", "extra 0"},
        {"[1.]", "expected a digit"},
        {"[-]", "expected a digit"},
        {"[1e]", "expected a digit"},
        {"[NaN]", "expected a value"},
        {"[1,]", "expected a value"},
        {"[1 2]", "expected ',' or ']'"},
        {"{a:1}", "a key in double quotes"},
        {"{\"a\" 1}", "expected ':'"},
        {"[/**/]", "expected a value"},
        {"\xef\xbb\xbf{}", "U+FEFF"},
        {"[\x01]", "U+0001"},
        {"\"\xff\"", "not UTF-8"},
        {"\"\xc0\x80\"", "not UTF-8"},
        {"\"\xed\xa0\x80\"", "not UTF-8"},
        {"\"\xe2\x82", "not UTF-8"},
        {"\"a\\u0000b\"", "column 3: text may not hold"},
        {"\"\\uZZZZ\"", "four hexadecimal digits"},
        {"\"\\q\"", "unknown escape"},
        {"\"a\tb\"", "control character"},
        {"\"open", "closing quote"},
        {"\"open\\", "unknown escape"},
        {"[[[[[]]]]]", "column 5: nested more than 4 deep"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        expect_refusal(cases[i][0], JSON_STRICT, cases[i][1]);
    }
    json_error error;
    assert_null(json_parse("{}\0{}", 5, JSON_STRICT, 4, &error));
}

static void places_count_lines_and_characters(void **state) {
    (void)state;
    expect_refusal("\xef\xbb\xbf[?]", JSON_LENIENT, "line 1, column 2:");
    expect_refusal("[ // one\r\n/* two\r\n*/ \"åä\" ?]", JSON_LENIENT, "line 3, column 9:");
    expect_refusal("[\r1,\r?]", JSON_LENIENT, "line 3, column 1:");
    expect_refusal("[1,\n /* open", JSON_LENIENT, "line 2, column 2: the comment never ends");
    expect_refusal("[,]", JSON_LENIENT, "column 2:");
    expect_refusal("[1,,]", JSON_LENIENT, "column 4:");
    expect_refusal("{a: 0x10, 'b': .5 c: 1}", JSON_5, "line 1, column 19:");
}

static void lenient_reads_files_as_people_save_them(void **state) {
    (void)state;
    const carom_model scene =
        parse_scene("\xef\xbb\xbf// A table \xe9\r\n{\"size\": [2, 3, /**/],\r\n"
                    "\"title\": \"a // b /* c */,] \\ud83c\\udfd3\",} // end",
                    JSON_LENIENT);
    assert_true(scene.world.size.y == 3);
    assert_string_equal(scene.title, "a // b /* c */,] 🏓");
}

static void json5_reads_its_spellings(void **state) {
    (void)state;
    const carom_model scene =
        parse_scene("{size:\xc2\xa0[0x1F, 5.], gravity: [-.5, +1e2], attraction: 010, $schema: '',"
                    "title: 'it\\'s \"\\x41\"\\\n\\q\t\xff'}",
                    JSON_5);
    assert_true(scene.world.size.x == 31 && scene.world.size.y == 5);
    assert_true(scene.world.gravity.x == -0.5 && scene.world.gravity.y == 100);
    assert_true(scene.world.attraction == 10);
    assert_string_equal(scene.title, "it's \"A\"q\t\xef\xbf\xbd");
}

static void escapes_are_decoded_and_half_a_pair_is_replaced(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"\"\\\"\\\\\\/\\b\\f\\n\\r\\t\\u0001\\u00e5\\u20AC\"", "\"\\/\b\f\n\r\t\x01å€"},
        {"\"\\udbff\\udfff\"", "\U0010ffff"},
        {"\"Ada \\ud83c\"", "Ada \ufffd"},
        {"\"\\udfd3\\ud83cx\"", "\ufffd\ufffdx"},
        {"\"\\ud83c\\ud83c\\udfd3\\ud83c\\u0041\"", "\ufffd🏓\ufffdA"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        json_error error;
        cJSON *text = json_parse(cases[i][0], strlen(cases[i][0]), JSON_STRICT, 1, &error);
        assert_non_null(text);
        assert_string_equal(text->valuestring, cases[i][1]);
        cJSON_Delete(text);
    }
    expect_refusal("\"\\ud83c\\u0000\"", JSON_STRICT, "column 8: text may not hold");
}

static void a_long_list_stays_text_and_reads_as_a_short_one_does(void **state) {
    (void)state;
    for (int length = 999; length <= 1002; length++) {
        buffer text = {0};
        buffer_puts(&text, "{\"list\": [ // ]\n");
        for (int i = 0; i < length; i++)
            buffer_printf(&text, "{\"n\": [%d, \"]\",]} /* , */,\n", i);
        buffer_puts(&text, "], \"after\": \"kept\"}");
        json_error error;
        cJSON *root = json_parse_lazily(text.data, text.length, 4, &error);
        assert_non_null(root);
        const cJSON *list = root->child;
        assert_int_equal(list->child == NULL, length > 1000);
        assert_int_equal(json_list_length(list), length);
        assert_string_equal(list->next->valuestring, "kept");
        json_cursor cursor = json_list_begin(list);
        for (int i = 0; i < length; i++) {
            assert_int_equal(json_list_next(&cursor)->child->child->valueint, i);
        }
        assert_null(json_list_next(&cursor));
        json_list_end(&cursor);
        cJSON_Delete(root);

        *strrchr(text.data, '[') = '?';
        assert_null(json_parse_lazily(text.data, text.length, 4, &error));
        assert_int_equal(error.line, length + 1);
        buffer_release(&text);
    }
}

static void long_numbers_are_read_whole(void **state) {
    (void)state;
    char text[256];
    snprintf(text, sizeof text, "{\"size\":[1,1],\"attraction\":25%0100de-101}", 0);
    assert_true(parse_scene(text, JSON_STRICT).world.attraction == 2.5);
}

static void numbers_are_written_plainly(void **state) {
    (void)state;
    const double values[] = {0, -0.0, 1, -720, 0.1, 0.1 + 0.2, 1e-7, 1e30, 5e-324, DBL_MAX, NAN};
    buffer out = {0};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        json_append_number(&out, values[i]);
        buffer_puts(&out, " ");
    }
    assert_string_equal(out.data, "0 -0.0 1 -720 0.1 0.30000000000000004 1e-07 1e+30 5e-324 "
                                  "1.7976931348623157e+308 null ");
    buffer_release(&out);
}

static int significant_digits(const char *text) {
    int count = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) count += *text != '.';
    return count;
}

static void numbers_are_exact_and_shortest(void **state) {
    (void)state;
    buffer out = {0};
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        const double value = i % 3 ? ldexp((double)(seed >> 11), i % 83 - 80)
                                   : (double)(seed >> 40) / pow(10, i % 10);
        buffer_clear(&out);
        json_append_number(&out, value);
        if (strtod(out.data, NULL) != value) fail_msg("%a became %s", value, out.data);
        const int digits = significant_digits(out.data);
        if (digits < 2 || value == floor(value)) continue;
        char shorter[320];
        snprintf(shorter, sizeof shorter, "%.*g", digits - 1, value);
        if (strtod(shorter, NULL) == value) fail_msg("%s could be %s", out.data, shorter);
    }
    buffer_release(&out);
}

static void text_stays_text(void **state) {
    (void)state;
    buffer out = {0};
    json_append_string(&out, "å\"\\\n\x01\xff");
    assert_string_equal(out.data, "\"å\\\"\\\\\\n\\u0001\\ufffd\"");
    buffer_release(&out);

    char excerpt[7];
    json_excerpt(excerpt, sizeof excerpt, "\x1b\xffxåå");
    assert_string_equal(excerpt, "??xå");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strict_refuses_what_is_not_json),
        cmocka_unit_test(places_count_lines_and_characters),
        cmocka_unit_test(lenient_reads_files_as_people_save_them),
        cmocka_unit_test(json5_reads_its_spellings),
        cmocka_unit_test(escapes_are_decoded_and_half_a_pair_is_replaced),
        cmocka_unit_test(a_long_list_stays_text_and_reads_as_a_short_one_does),
        cmocka_unit_test(long_numbers_are_read_whole),
        cmocka_unit_test(numbers_are_written_plainly),
        cmocka_unit_test(numbers_are_exact_and_shortest),
        cmocka_unit_test(text_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
