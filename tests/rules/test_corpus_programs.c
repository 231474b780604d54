/* Every corpus file compiles with nvcc, and passes its own check on the emulator without a race or a fault.
 */
#include "tests/support/testing.h"
#include "verifier/runtime/trace.h"

/* One compilation serves all: each file, with its main, gets a namespace. */
static char *source_of_all(const GPtrArray *paths)
{
    GString *source = g_string_new("#include <stdio.h>\n");

    for (unsigned i = 0; i < paths->len; i++)
        g_string_append_printf(source, "namespace file%u {\n#include \"%s\"\n}\n", i,
                               (char *)paths->pdata[i]);
    g_string_append(source, "int main()\n{\n    int n_failed = 0;\n");
    for (unsigned i = 0; i < paths->len; i++)
        g_string_append_printf(source, "    if (file%u::main())\n        n_failed++, puts(\"failed: %s\");\n",
                               i, (char *)paths->pdata[i]);
    return g_string_free(g_string_append(source, "    return n_failed > 0;\n}\n"), FALSE);
}

static void every_program_passes_its_own_check(void **state G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) paths = find_files(CCL_SOURCE_DIR "/corpus", ".cu");
    g_autofree char *source = source_of_all(paths);
    g_autoptr(GError) error = NULL;
    struct ccl_trace_outcome run;

    write_text("all.cu", source);
    if (!ccl_trace_run(&(struct ccl_trace_job){.nvcc = CCL_NVCC, .sources = LIST("all.cu")}, &run, &error))
        fail_msg("%s", error->message);
    assert_int_equal(run.exit_status, 0);
    assert_int_equal(run.results->faults->len, 0);
    assert_true(paths->len > 0 && run.results->profiles->len >= paths->len);
    ccl_emu_results_free(run.results);
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, every_program_passes_its_own_check);
    return run_in_scratch_folders(tests);
}
