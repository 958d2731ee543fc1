// The short cut for `bat` messages must never disagree with the full parser.
#include "protocol/wire/fast_path.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/// Returns whether the short cut took the text.
static bool agrees(const char *text, size_t length) {
    char *exact = malloc(length + 1);
    memcpy(exact + 1, text, length); // So that a read past the end is a read past the allocation.
    bat_request skimmed;
    const bool taken = fast_path_read_bat(exact + 1, length, &skimmed);
    if (taken) {
        exact[0] = ' '; // This sends it the long way.
        request full;
        refusal why;
        if (!request_read(&full, exact, length + 1, 8, &why)) fail_msg("took %s", text);
        assert_non_null(full.tree);
        assert_int_equal(full.type, REQUEST_BAT);
        assert_memory_equal(&full.bat, &skimmed, offsetof(bat_request, form));
        assert_true(!full.bat.form.buttons && !skimmed.form.buttons);
        request_release(&full);
    }
    free(exact);
    return taken;
}

static uint64_t next_random(uint64_t *seed) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return *seed >> 11;
}

static void usual_messages_are_taken_and_read_to_the_same_bits(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 50000; i++) {
        const double x = (double)next_random(&seed) / (double)(UINT64_C(1) << (30 + i % 31));
        const double y = -(double)next_random(&seed) * 0x1p-50;
        char text[160];
        const int length =
            snprintf(text, sizeof text,
                     i % 2 ? "{\"type\":\"bat\",\"x\":%.*f,\"y\":%.*f,\"seq\":%d}"
                           : "{\"type\": \"bat\", \"x\": %.*f, \"y\": %.*f, \"seq\": %d}",
                     i % 17, x, i % 19, y, i);
        assert_true(agrees(text, (size_t)length));
    }
}

static void no_damaged_message_is_misread(void **state) {
    (void)state;
    const char *const samples[] = {
        "{\"type\":\"bat\",\"x\":-0,\"y\":10.05}",
        "{\"type\":\"bat\",\"x\":1.2345678901234567,\"y\":0.5,\"seq\":10}",
        "{\"type\":\"bat\",\"x\":1,\"y\":2,\"bat\":2147483647,\"ticks\":600}",
        "{\"type\": \"bat\", \"x\": 1, \"y\": 2, \"seq\": 0, \"bat\": 0, \"ticks\": 1}"};
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++) {
        const size_t length = strlen(samples[i]);
        assert_true(agrees(samples[i], length));
        for (size_t at = 0; at < length; at++) {
            assert_false(agrees(samples[i], at));
            for (int byte = 0; byte < 256; byte++) {
                char text[80];
                strcpy(text, samples[i]);
                text[at] = (char)byte;
                agrees(text, length);
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(usual_messages_are_taken_and_read_to_the_same_bits),
        cmocka_unit_test(no_damaged_message_is_misread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
