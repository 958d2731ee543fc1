#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <math.h>
#include <stdlib.h>

#include "protocol/json/decimal.h"

static void assert_written(int places, double value, const char *text) {
    buffer out = {0};
    decimal_put(&out, decimal_grid_of(places), value);
    decimal_finish(&out);
    assert_string_equal(out.data, text);
    buffer_release(&out);
}

static void numbers_are_short(void **state) {
    (void)state;
    assert_written(3, 412.5, "412.5");
    assert_written(3, -720, "-720");
    assert_written(3, 0.0126, "0.013");
    assert_written(3, -0.0004, "0");
    assert_written(3, 999.9996, "1000");
    assert_written(0, 1234.5001, "1235");
    assert_written(-2, 1234567, "12346e2");
    assert_written(25, 1.5e-24, "15e-25");
    assert_written(16, -1e-16, "-0.0000000000000001");
}

static void huge_values_stay_exact(void **state) {
    (void)state;
    assert_written(3, 1e30, "1e+30");
    assert_written(3, -123456789012.125, "-123456789012.125");
    assert_written(3, INFINITY, "null");
}

static void integers_reach_both_ends(void **state) {
    (void)state;
    buffer out = {0};
    decimal_put_integer(&out, INT64_MIN);
    decimal_put_comma(&out);
    decimal_put_integer(&out, 0);
    decimal_put_comma(&out);
    decimal_put_integer(&out, INT64_MAX);
    decimal_finish(&out);
    assert_string_equal(out.data, "-9223372036854775808,0,9223372036854775807");
    buffer_release(&out);
}

static void the_quantum_follows_the_size(void **state) {
    (void)state;
    assert_int_equal(decimal_quantum_places(800), 3);
    assert_int_equal(decimal_quantum_places(1000), 2);
    assert_int_equal(decimal_quantum_places(nextafter(1000, 0)), 3);
    assert_int_equal(decimal_quantum_places(0.001), 8);
    assert_int_equal(decimal_quantum_places(2e7), -2);
}

static void every_scale_reads_back_within_half_a_step(void **state) {
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    buffer out = {0};
    for (int i = 0; i < 100000; i++) {
        const int places = i % 61 - 25;
        const double value = (erand48(seed) - 0.5) * pow(10, 24 * erand48(seed) - 2 - places);
        const decimal_grid grid = decimal_grid_of(places);
        buffer_clear(&out);
        decimal_put(&out, grid, value);
        decimal_finish(&out);
        const double read = strtod(out.data, NULL);
        assert_true(fabs(read - value) * grid.scale <= 0.501);
        assert_true(fabs(read - decimal_round(grid, value)) <= 1e-15 * fabs(read));
    }
    buffer_release(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_short),
        cmocka_unit_test(huge_values_stay_exact),
        cmocka_unit_test(integers_reach_both_ends),
        cmocka_unit_test(the_quantum_follows_the_size),
        cmocka_unit_test(every_scale_reads_back_within_half_a_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
