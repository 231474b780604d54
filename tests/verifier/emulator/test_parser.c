#include "tests/verifier/emulator/harness.h"

#define START ".version 8.0\n.target sm_80\n.address_size 64\n"

static void malformed_text_gets_a_clear_error(void **state G_GNUC_UNUSED)
{
    static const char *const examples[][2] = {
        {"", "PTX line 1: expected '.version', but the text ends"},
        {START ".entry k() {\nret;", "PTX line 5: expected '}', but the text ends"},
        {START ".entry k() { mov.u32 %r1, 0; }", "PTX line 4: '%r1' is not declared"},
        {START ".entry k() { .reg .b32 %r<2>; mov.u32 %r2, 0; }", "PTX line 4: '%r2' is not declared"},
        {START ".entry k() { bra L; { L: ret; } }", "PTX line 4: the label 'L' is not defined in k"},
        {START ".entry k() { } .entry k() { }", "PTX line 4: 'k' is defined twice"},
        {START ".global .u32 a[1] = {1, 2};", "PTX line 4: the initializer of 'a' is too long"},
        {START ".global .u32 a[4294967296][4294967296];", "PTX line 4: an array is too large"},
        {START ".global .u32 a = 12x;", "PTX line 4: expected a number, not '12x'"},
        {START ".file 1 \"open", "PTX line 4: a string is not closed"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(ccl_ptx_parse(examples[i][0], strlen(examples[i][0]), &error));
        assert_string_equal(error->message, examples[i][1]);
    }
}

static void only_kernels_that_reach_a_lacking_instruction_are_unsupported(void **state G_GNUC_UNUSED)
{
    struct ccl_ptx_module *module =
        parse_kernel(".func f() { wgmma.fence.sync.aligned; } .entry caller() { call f; }", "");

    assert_string_equal(ccl_ptx_find_entry(module, "caller")->unsupported,
                        "the instruction wgmma.fence.sync.aligned (PTX line 5)");
    assert_null(ccl_ptx_find_entry(module, "k")->unsupported);
    assert_int_equal(ccl_ptx_find_entry(module, "k")->static_shared_bytes, 4096);
    ccl_ptx_free(module);
}

static void variables_get_their_source_names(void **state G_GNUC_UNUSED)
{
    static const char *const names[] = {"tile2", "w", "s", "plain"};
    struct ccl_ptx_module *module =
        parse_kernel(".shared .b8 _ZZ1kPfE5tile2[4], _ZN2ns1wE[4], _ZZ1kvE1s_0[4], plain[4];", "");

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_string_equal(ccl_ptx_variable_at(module, i)->source_name, names[i]);
    ccl_ptx_free(module);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(malformed_text_gets_a_clear_error),
        cmocka_unit_test(only_kernels_that_reach_a_lacking_instruction_are_unsupported),
        cmocka_unit_test(variables_get_their_source_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
