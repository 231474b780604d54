#include "verifier/runtime/trace.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define PROGRAM(name) (CCL_SOURCE_DIR "/tests/verifier/runtime/programs/" name)
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static const struct ccl_emu_counter *find_counter(const struct ccl_emu_profile *profile, const char *buffer)
{
    for (unsigned i = 0; i < profile->counters->len; i++)
        if (strcmp(g_array_index(profile->counters, struct ccl_emu_counter, i).buffer, buffer) == 0)
            return &g_array_index(profile->counters, struct ccl_emu_counter, i);
    fail_msg("no counter is for %s", buffer);
    return NULL;
}

static void a_program_computes_right_and_is_measured(void **state G_GNUC_UNUSED)
{
    g_autofree char *output = NULL;
    struct ccl_trace_outcome outcome;

    g_close(g_file_open_tmp(NULL, &output, NULL), NULL);
    struct ccl_trace_job job = {.nvcc = CCL_NVCC,
                                .sources = LIST(PROGRAM("features.cu"), PROGRAM("twice.cpp")),
                                .flags = LIST("-DN=256", "-arch", "sm_86", "-lcudart", "-lm"),
                                .arguments = LIST(output)};
    assert_true(ccl_trace_run(&job, &outcome, NULL));
    g_remove(output);
    assert_int_equal(outcome.exit_status, 0);
    assert_int_equal(outcome.results->faults->len, 0);

    const struct ccl_emu_profile *gather = (const void *)outcome.results->profiles->data;
    const struct ccl_emu_counter *indirect = find_counter(gather, "argument 0");
    assert_true(gather->n_launches == 2 && gather->block.x == 64);
    assert_true(indirect->n_requests == 16 && indirect->n_sectors == 512 && indirect->n_sectors_ideal == 64);
    assert_true(indirect->example_offsets[1] == 32 && ccl_emu_counter_is_dense(indirect));
    assert_string_equal(indirect->chain.frames[0].file, PROGRAM("features.cu"));
    assert_int_equal(find_counter(gather, "scale")->n_addresses, 16);
    ccl_emu_results_free(outcome.results);
}

static void faults_survive_an_abort(void **state G_GNUC_UNUSED)
{
    static const char *const messages[] = {"the grid (0,1,1) is empty", "at byte 124 of argument 0",
                                           "assertion 'is_fine'"};
    struct ccl_trace_outcome outcome;

    assert_true(ccl_trace_run(
        &(struct ccl_trace_job){.nvcc = CCL_NVCC, .sources = LIST(PROGRAM("faulty.cu"))}, &outcome, NULL));
    assert_int_equal(outcome.signal, SIGABRT);
    assert_int_equal(outcome.results->faults->len, G_N_ELEMENTS(messages));
    for (size_t i = 0; i < G_N_ELEMENTS(messages); i++)
        assert_non_null(
            strstr(g_array_index(outcome.results->faults, struct ccl_emu_fault, i).message, messages[i]));
    ccl_emu_results_free(outcome.results);
}

static void a_missing_library_function_is_named(void **state G_GNUC_UNUSED)
{
    struct ccl_trace_job job = {
        .nvcc = CCL_NVCC, .sources = LIST(PROGRAM("library.cpp")), .flags = LIST("-lcublas")};
    struct ccl_trace_outcome outcome;
    g_autoptr(GError) error = NULL;

    assert_false(ccl_trace_run(&job, &outcome, &error));
    assert_int_equal(error->code, CCL_TRACE_ERROR_MISSING_FUNCTION);
    assert_non_null(strstr(error->message, "calls cublasCreate_v2, which"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_computes_right_and_is_measured),
        cmocka_unit_test(faults_survive_an_abort),
        cmocka_unit_test(a_missing_library_function_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
