/* The toolkit is found without help, and the built-in declarations give the same answers. */
#include "tests/support/linter.h"

static void the_toolkit_is_found_by_its_compiler(void **state G_GNUC_UNUSED)
{
    g_autofree char *folder = g_path_get_dirname(CCL_NVCC), *path = g_strconcat("PATH=", folder, NULL);
    g_autoptr(outcome) run = run_linter((struct invocation){
        .arguments = LIST("--version"), .environment = LIST(path, "CUDA_HOME=/absent", "CUDA_PATH=/absent")});

    assert_matches(run->out, "*CUDA headers: /*include\n*");
}

static void cuda_home_comes_first(void **state G_GNUC_UNUSED)
{
    write_text("other/include/cuda_runtime.h", "");
    write_text("other/include/crt/host_defines.h", "");
    g_autoptr(outcome) run = run_linter(
        (struct invocation){.arguments = LIST("--version"), .environment = LIST("CUDA_HOME=other")});

    assert_matches(run->out, "*CUDA headers: /*/other/include\n*");
}

static void plain_kernels_get_the_same_report_without_it(void **state G_GNUC_UNUSED)
{
    const char *const *arguments = LIST("--format", "json", CCL_SOURCE_DIR "/corpus/particles");
    g_autoptr(outcome) with = run_linter((struct invocation){.arguments = arguments});
    g_autoptr(outcome) without =
        run_linter((struct invocation){.arguments = arguments, .environment = LIST("CUDA_HOME=none")});

    assert_status(with, 1);
    assert_string_equal(with->out, without->out);
}

static void short_macros_do_not_break_its_headers(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", "#include <cuda_runtime.h>\n" KERNEL("k", "i * N * T"));
    g_autoptr(outcome) run = LINT_JSON("--strict", "k.cu", "--", "-DN=4", "-DT=2");

    assert_status(run, 1);
    assert_int_equal(int_at(run->report, "kernels/0/accesses/0/stride_bytes"), 32);
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, the_toolkit_is_found_by_its_compiler);
    add_function(tests, cuda_home_comes_first);
    add_function(tests, plain_kernels_get_the_same_report_without_it);
    add_function(tests, short_macros_do_not_break_its_headers);
    return run_in_scratch_folders(tests);
}
