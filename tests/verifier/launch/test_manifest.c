#include "verifier/launch/manifest.h"

#include <stdlib.h>
#include <string.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static const char example[] = "ccl-launch 1\nentry _Z1kP1S\ngrid 4 2 1\nblock 32 8 1\nshared 512\n"
                              "buffer -16 4096 s.rows and more\nseed -7 1 8\n"
                              "field f32 0 4 1 0 0 0\nfield monotone 4 4 1 -5 90 12\n"
                              "variable - weights\nseed 0 0 0\n"
                              "argument 2a000000000000000000000000000000\npointer 8 0 -16\n"
                              "sample 3 1 0\nend\n";

static struct ccl_manifest *parse(const char *text, char error[static 100])
{
    FILE *in = fmemopen((void *)text, strlen(text), "r");
    struct ccl_manifest *manifest = ccl_manifest_read(in, error, 100);

    fclose(in);
    return manifest;
}

static void text_survives_a_round_trip(void **state)
{
    (void)state;
    char error[100], *text;
    size_t n_bytes;
    struct ccl_manifest *manifest = parse(example, error);
    FILE *out = open_memstream(&text, &n_bytes);

    assert_true(ccl_manifest_write(manifest, out));
    fclose(out);
    assert_string_equal(text, example);
    free(text);
    ccl_manifest_free(manifest);
}

static void pointers_inside_a_struct_are_relocated(void **state)
{
    (void)state;
    char error[100];
    struct ccl_manifest *manifest = parse(example, error);
    uint64_t argument[2];

    ccl_manifest_value_relocate(&manifest->arguments[0], (uint64_t[]){0x1000}, argument);
    assert_int_equal(argument[0], 42);
    assert_int_equal(argument[1], 0xff0);
    ccl_manifest_free(manifest);
}

static void malformed_text_names_its_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"ccl-launch 2\n", "line 1: expected"},
        {"ccl-launch 1\nentry k\n", "line 3: the text stops"},
        {"ccl-launch 1\nend\n", "line 2: no entry"},
        {"ccl-launch 1\ngrid 1 1\n", "line 2: malformed"},
        {"ccl-launch 1\ngrid 1 1 1 1\n", "line 2: malformed"},
        {"ccl-launch 1\nshared -1\n", "line 2: malformed"},
        {"ccl-launch 1\nargument 0g\n", "line 2: malformed"},
        {"ccl-launch 1\nseed 1 0 4\n", "line 2: malformed"},
        {"ccl-launch 1\nargument 0000000000000000\npointer 0 0 0\n", "line 3: malformed"},
        {"ccl-launch 1\nbuffer 0 0 a\nargument 00\npointer 0 0 0\n", "line 4: malformed"},
        {"ccl-launch 1\nbuffer 0 0 a\nfield f32 0 4 1 0 0 0\n", "line 3: malformed"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char error[100];
        assert_null(parse(cases[i][0], error));
        assert_non_null(strstr(error, cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_survives_a_round_trip),
        cmocka_unit_test(pointers_inside_a_struct_are_relocated),
        cmocka_unit_test(malformed_text_names_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
