/* Flags from compile_commands.json as build systems write it, and headers that are missing. */
#include <unistd.h>
#include "tests/support/linter.h"

/* Analyzed only with "my include" on the include path and STEP defined; it then shows STEP as its stride. */
static void write_project(void)
{
    write_text("src/k.cu", "#include \"element.h\"\n"
                           "#if __CUDA_ARCH__ == 860\n#undef STEP\n#define STEP 86\n#endif\n"
                           "__global__ void k(element *a) { a[threadIdx.x * STEP] = 0; }\n");
    write_text("my include/element.h", "typedef char element;\n");
    write_text("my include/step.h", "#define STEP 5\n");
    write_text("build/flags.rsp", "-I\"../my include\"\r\n-DSTEP=4\r\n");
}

static void write_database(const char *path, const char *file, const char *key, json_t *command)
{
    g_autofree char *folder = g_canonicalize_filename("build", NULL);
    json_t *entries = json_pack("[{ss ss so}]", "directory", folder, "file", file, key, command);
    g_autofree char *text = json_dumps(entries, JSON_INDENT(2));

    write_text(path, text);
    json_decref(entries);
}

static void assert_step(outcome *owned_run, int step)
{
    g_autoptr(outcome) run = owned_run;

    assert_status(run, 1);
    assert_int_equal(int_at(run->report, "kernels/0/accesses/0/stride_bytes"), step);
}

#define INCLUDE " -I'../my include' "

static const struct command {
    const char *name, *text;
    int step;
} commands[] = {
    {"nvcc", "/usr/local/cuda/bin/nvcc" INCLUDE "-DSTEP=7 -O3 -c ../src/k.cu -o k.o", 7},
    {"ccache", "ccache nvcc -forward-unknown-to-host-compiler" INCLUDE "-D STEP=6 -x cu -c ../src/k.cu", 6},
    {"options file", "sccache nvcc --options-file flags.rsp -c ../src/k.cu", 4},
    {"response file", "clang++ @flags.rsp -x cuda -c ../src/k.cu", 4},
    {"long names", "nvcc --include-path '../my include' --define-macro STEP=9 --std c++20 ../src/k.cu", 9},
    {"list of folders", "nvcc '-I=../absent,../my include' -DSTEP=9 ../src/k.cu", 9},
    {"list of macros", "nvcc" INCLUDE "-DOTHER=1,STEP=9 ../src/k.cu", 9},
    {"forced include", "nvcc" INCLUDE "--pre-include step.h ../src/k.cu", 5},
    {"flags for the host compiler", "nvcc" INCLUDE "-Xcompiler=-fPIC,-DSTEP=8 -Xptxas -v ../src/k.cu", 8},
    {"flags that only nvcc has",
     "nvcc" INCLUDE "-DSTEP=7 -rdc=true --use_fast_math -lineinfo -ccbin g++ --extended-lambda ../src/k.cu",
     7},
    {"target", "nvcc" INCLUDE "--generate-code=arch=compute_86,code=[compute_86,sm_86] ../src/k.cu", 86},
};

static void check_command(void **state)
{
    const struct command *command = *state;

    write_project();
    write_database("build/compile_commands.json", "../src/k.cu", "command", json_string(command->text));
    assert_step(LINT_JSON("src/k.cu"), command->step);
}

static void a_database_beside_the_sources_may_list_arguments(void **state G_GNUC_UNUSED)
{
    write_project();
    write_database("src/compile_commands.json", "../src/k.cu", "arguments",
                   json_pack("[ssss]", "nvcc", "-I", "../my include", "-DSTEP=7"));
    assert_step(LINT_JSON("src"), 7);
}

static void the_command_line_comes_before_a_database(void **state G_GNUC_UNUSED)
{
    write_project();
    write_database("compile_commands.json", "../src/k.cu", "command", json_string("nvcc" INCLUDE "-DSTEP=6"));
    write_database("out/compile_commands.json", "../src/k.cu", "command",
                   json_string("nvcc" INCLUDE "-DSTEP=7"));
    assert_step(LINT_JSON("-p", "out", "src/k.cu"), 7);
    assert_step(LINT_JSON("src/k.cu", "--", "-DSTEP=8"), 8);
}

static void an_unlisted_file_borrows_the_flags_of_a_neighbour(void **state G_GNUC_UNUSED)
{
    write_project();
    write_database("compile_commands.json", "../src/other.cu", "command",
                   json_string("nvcc" INCLUDE "-DSTEP=6"));
    assert_step(LINT_JSON("src/k.cu"), 6);
}

static void a_missing_header_is_named_with_the_flag_to_add(void **state G_GNUC_UNUSED)
{
    write_text("include/step.h", "#define STEP 1\n");
    write_text("k.cu", "#include \"step.h\"\n" STRIDED_KERNEL KERNEL("dependent", "i * STEP"));
    g_autoptr(outcome) json = LINT_JSON("k.cu"), text = LINT("k.cu");
    g_autoptr(outcome) mended = LINT_JSON("k.cu", "--", "-Iinclude");

    assert_status(json, 1);
    assert_findings(json, "k.cu:5:5 uncoalesced-access");
    assert_string_equal(string_at(json->report, "files/0/status"), "partial");
    assert_matches(text->out, "*`step.h`*-Iinclude*1 analyzed, 1 skipped*");
    assert_int_equal(int_at(mended->report, "summary/kernels_analyzed"), 2);
}

static void a_toolkit_header_with_no_toolkit_asks_for_one(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", "#include <cuda_runtime.h>\n#include <cublas_v2.h>\n" STRIDED_KERNEL);
    g_autoptr(outcome) run = LINT("k.cu");

    assert_status(run, 1);
    assert_matches(run->out, "k.cu:6:5: warning:*`cublas_v2.h`*install the CUDA toolkit*");
}

static const struct route {
    const char *name, *built_in, *linted_in;
} routes[] = {{"linted through a link", "real", "link"}, {"built through a link", "link", "real"}};

static void check_route(void **state)
{
    const struct route *route = *state;
    g_autofree char *folder = g_canonicalize_filename(route->built_in, NULL);
    g_autofree char *path = g_build_filename(route->linted_in, "src/k.cu", NULL);
    g_autofree char *include = g_build_filename(route->linted_in, "src/include/k.cuh", NULL);
    g_autofree char *expected = g_strconcat(include, ":4:5 uncoalesced-access", NULL);
    json_auto_t *entries = json_pack("[{ss ss ss} {ss ss ss}]", "directory", folder, "file", "src/first.cu",
                                     "command", "nvcc -DSTEP=1", "directory", folder, "file", "src/k.cu",
                                     "command", "nvcc -DSTEP=64 -Isrc/include");
    g_autofree char *database = json_dumps(entries, 0);

    write_text("real/compile_commands.json", database);
    write_text("real/src/include/k.cuh", KERNEL("k", "i * STEP"));
    write_text("real/src/k.cu", "#include <k.cuh>\n");
    assert_int_equal(symlink("real", "link"), 0);
    g_autoptr(outcome) run = LINT_JSON(path);

    assert_findings(run, expected);
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, commands, check_command);
    add_table(tests, routes, check_route);
    add_function(tests, a_database_beside_the_sources_may_list_arguments);
    add_function(tests, the_command_line_comes_before_a_database);
    add_function(tests, an_unlisted_file_borrows_the_flags_of_a_neighbour);
    add_function(tests, a_missing_header_is_named_with_the_flag_to_add);
    add_function(tests, a_toolkit_header_with_no_toolkit_asks_for_one);
    return run_in_scratch_folders(tests);
}
