#include "verifier/launch/seed.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { N = 1000 };

static void ordinary_floats_are_moderate_and_of_both_signs(void **state)
{
    (void)state;
    struct ccl_seed singles = ccl_seed_of_floats(1, CCL_SEED_F32),
                    doubles = ccl_seed_of_floats(1, CCL_SEED_F64);
    float f[N];
    double d[N];
    int n_negative = 0;

    ccl_seed_fill(&singles, -400, f, sizeof f);
    ccl_seed_fill(&doubles, -400, d, sizeof d);
    for (int i = 0; i < N; i++) {
        assert_true(fabsf(f[i]) >= 0.25f && fabsf(f[i]) < 2 && fabs(d[i]) >= 0.25 && fabs(d[i]) < 2);
        n_negative += f[i] < 0;
    }
    assert_in_range(n_negative, 400, 600);
}

static void special_halves_include_every_odd_value(void **state)
{
    (void)state;
    static const uint16_t wanted[] = {0x0000, 0x8000, 0x7c00, 0xfc00, 0x7e00, 0x3c00};
    struct ccl_seed seed = ccl_seed_of_floats(2, CCL_SEED_F16);
    uint16_t values[N];

    seed.special = true;
    ccl_seed_fill(&seed, 0, values, sizeof values);
    for (size_t w = 0; w < sizeof wanted / sizeof *wanted; w++) {
        int n_found = 0;
        for (int i = 0; i < N; i++)
            n_found += values[i] == wanted[w];
        assert_true(n_found > 1);
    }
}

static void index_arrays_keep_their_promises(void **state)
{
    (void)state;
    struct ccl_seed monotone = ccl_seed_of_monotone(3, 4, 5, 700, N - 1);
    struct ccl_seed permutation = ccl_seed_of_permutation(3, 4, 10, 10 + N - 1);
    int32_t starts[N], order[N], n_seen[N] = {0}, n_fixed = 0;

    ccl_seed_fill(&monotone, 0, starts, sizeof starts);
    ccl_seed_fill(&permutation, 0, order, sizeof order);
    assert_int_equal(starts[0], 5);
    assert_int_equal(starts[N - 1], 700);
    for (int i = 0; i < N; i++) {
        assert_true(i == 0 || starts[i - 1] <= starts[i]);
        assert_in_range(order[i], 10, 10 + N - 1);
        assert_int_equal(n_seen[order[i] - 10]++, 0);
        n_fixed += order[i] - 10 == i;
    }
    assert_true(n_fixed < 20);
}

static void any_window_of_records_agrees_with_the_whole(void **state)
{
    (void)state;
    struct ccl_seed seed = {.key = 4, .record_bytes = 12};
    int8_t whole[96], part[17];

    assert_true(ccl_seed_add_field(&seed, (struct ccl_seed_field){CCL_SEED_F32, 0, 4, 1, 0, 0, 0}));
    assert_true(ccl_seed_add_field(&seed, (struct ccl_seed_field){CCL_SEED_INTEGER, 4, 1, 7, -3, -1, 0}));
    assert_false(ccl_seed_add_field(&seed, (struct ccl_seed_field){CCL_SEED_F64, 8, 8, 1, 0, 0, 0}));
    ccl_seed_fill(&seed, -48, whole, sizeof whole);
    for (int i = 0; i < 70; i++) {
        ccl_seed_fill(&seed, i - 48, part, sizeof part);
        assert_memory_equal(part, whole + i, sizeof part);
        assert_true(i % 12 < 4 || (i % 12 == 11 ? whole[i] == 0 : whole[i] >= -3 && whole[i] <= -1));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordinary_floats_are_moderate_and_of_both_signs),
        cmocka_unit_test(special_halves_include_every_odd_value),
        cmocka_unit_test(index_arrays_keep_their_promises),
        cmocka_unit_test(any_window_of_records_agrees_with_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
