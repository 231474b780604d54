/* --fix and --diff as a whole, with nvcc. The GPU is played by the driver's test double. */
#include <sys/stat.h>
#include <unistd.h>
#include "tests/support/linter.h"

#define TILE(columns, comment)                                                                               \
    "static __global__ void flip(int *a) {" comment "\n"                                                     \
    "    __shared__ int tile[32][" columns "];\n"                                                            \
    "    tile[threadIdx.x][0] = 1;" comment "\n"                                                             \
    "    a[threadIdx.x] = tile[threadIdx.x][0];" comment "\n"                                                \
    "}\n"
#define LAUNCH "void run(int *a) { flip<<<1, 32>>>(a); }\n"
#define UNPADDED TILE("32", "") LAUNCH
#define PADDED TILE("32 + 1", "") LAUNCH
#define ROW_SUMS(length)                                                                                     \
    "static __global__ void sums(const int *a, int *out)\n"                                                  \
    "{\n"                                                                                                    \
    "    int r = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;\n"                                          \
    "    for (int c = 0; c < " length "; c++)\n"                                                             \
    "        sum += a[r * " length " + c];\n"                                                                \
    "    out[r] = sum;\n"                                                                                    \
    "}\n"                                                                                                    \
    "void run(const int *a, int *out) { sums<<<2, 64>>>(a, out); }\n"

#define FIX(...) LINT_JSON("--fix", "--verify", "emulator", __VA_ARGS__)
#define LINT_IN(variables, ...)                                                                              \
    run_linter((struct invocation){.arguments = LIST(__VA_ARGS__), .environment = (variables)})

static void assert_holds(const char *path, const char *wanted)
{
    g_autofree char *text = read_text(path);

    assert_string_equal(text, wanted);
}

static void assert_sole_fix(const outcome *run, const char *transform, const char *status)
{
    if (json_array_size(json_at(run->report, "fixes")) != 1 ||
        !g_str_equal(string_at(run->report, "fixes/0/status"), status))
        fail_msg("wanted one fix, %s\n%s%s", status, run->err, run->out);
    assert_string_equal(string_at(run->report, "fixes/0/transform"), transform);
}

static void git_apply(const char *diff)
{
    const char *words[] = {"git", "apply", "change.diff", NULL};
    int status;

    write_text("change.diff", diff);
    assert_true(
        g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status, NULL));
    assert_int_equal(status, 0);
}

static void a_diff_changes_nothing_and_git_applies_it(void **state G_GNUC_UNUSED)
{
    write_text("my kernels/k.cu", TILE("32", "\r") "void run(int *a) { flip<<<1, 32>>>(a); }");
    g_autoptr(outcome) run = LINT("--diff", "--verify", "emulator", "my kernels");

    assert_status(run, 1);
    assert_matches(run->err,
                   "*my kernels/k.cu:1: would fix `flip`: pad-shared, verified on the emulator*not timed*");
    assert_holds("my kernels/k.cu", TILE("32", "\r") "void run(int *a) { flip<<<1, 32>>>(a); }");
    git_apply(run->out);
    assert_holds("my kernels/k.cu", TILE("32 + 1", "\r") "void run(int *a) { flip<<<1, 32>>>(a); }");
}

static void json_has_the_diff(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", UNPADDED);
    g_autoptr(outcome) run = LINT_JSON("--diff", "--verify", "emulator", "k.cu");

    assert_status(run, 1);
    assert_sole_fix(run, "pad-shared", "proposed");
    assert_findings(run, "k.cu:3:* bank-conflict\nk.cu:4:* bank-conflict");
    git_apply(string_at(run->report, "fixes/0/diff"));
    assert_holds("k.cu", PADDED);
}

static void json_describes_the_fix_and_the_new_file(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", ROW_SUMS("64"));
    g_autoptr(outcome) run = FIX("--severity", "warning", "k.cu");

    assert_status(run, 0);
    assert_sole_fix(run, "stage-shared", "applied");
    assert_findings(run, "");
    assert_string_equal(string_at(run->report, "fixes/0/kernel"), "sums");
    assert_string_equal(string_at(run->report, "fixes/0/file"), "k.cu");
    assert_string_equal(string_at(run->report, "fixes/0/verified_on"), "emulator");
    assert_true(json_is_null(json_at(run->report, "fixes/0/reason")));
    assert_true(json_is_null(json_at(run->report, "fixes/0/speedup")));
    assert_in_range(
        int_at(run->report, "fixes/0/sectors_before") / int_at(run->report, "fixes/0/sectors_after"), 4, 8);
}

static void a_refusal_has_a_reason(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", STRIDED_KERNEL);
    g_autoptr(outcome) run = FIX("k.cu");

    assert_status(run, 1);
    assert_string_equal(string_at(run->report, "fixes/0/status"), "refused");
    assert_matches(string_at(run->report, "fixes/0/reason"), "no rewrite fits line 4*");
    assert_true(json_is_null(json_at(run->report, "fixes/0/verified_on")));
    assert_holds("k.cu", STRIDED_KERNEL);
}

/* The helper functions go in after the byte order mark, and every new line ends like the old ones. */
static void odd_bytes_survive(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) text = g_string_new("\xef\xbb\xbf" ROW_SUMS("64") "// na\xefve\n");

    g_string_replace(text, "c];", "c]; // gr\xf6\xdfte", 1);
    g_string_replace(text, "\n", "\r\n", 0);
    write_text("real/k.cu", text->str);
    assert_int_equal(symlink("real/k.cu", "k.cu"), 0);
    g_autoptr(outcome) run = FIX("k.cu");
    g_autofree char *result = read_text("real/k.cu");

    assert_sole_fix(run, "stage-shared", "applied");
    assert_true(g_file_test("k.cu", G_FILE_TEST_IS_SYMLINK));
    assert_true(g_str_has_prefix(result, "\xef\xbb\xbf// ") &&
                g_str_has_suffix(result, "}\r\n// na\xefve\r\n"));
    assert_non_null(strstr(result, "]; // gr\xf6\xdfte\r\n"));
    for (const char *c = result + 1; *c; c++)
        assert_int_equal(*c == '\n', c[-1] == '\r');
}

static void macros_may_have_our_names(void **state G_GNUC_UNUSED)
{
    write_text("names.h", "#define line 1\n#define row 2\n#define count 3\n#define load_rows(x) x\n");
    write_text("k.cu", "#include \"names.h\"\n#define WIDTH 64\n#define tile 5\n#define loaded 6\n" ROW_SUMS(
                           "WIDTH"));
    g_autoptr(outcome) run = FIX("k.cu", "--", "-DTILE_COLS=7", "-Dcolumn=8");

    assert_sole_fix(run, "stage-shared", "applied");
}

static void a_shared_header_is_edited_once(void **state G_GNUC_UNUSED)
{
    write_text("flip.cuh", TILE("32", ""));
    write_text("a.cu", "#include \"flip.cuh\"\n" LAUNCH);
    write_text("b.cu", "#include \"flip.cuh\"\nstatic " LAUNCH);
    g_autoptr(outcome) run = FIX(".");

    assert_status(run, 0);
    assert_sole_fix(run, "pad-shared", "applied");
    assert_holds("flip.cuh", TILE("32 + 1", ""));
    assert_holds("a.cu", "#include \"flip.cuh\"\n" LAUNCH);
}

static void a_read_only_file_does_not_stop_the_others(void **state G_GNUC_UNUSED)
{
    write_text("a.cu", UNPADDED);
    write_text("b.cu", UNPADDED);
    assert_int_equal(chmod("a.cu", 0444), 0);
    g_autoptr(outcome) run = FIX("a.cu", "b.cu");

    assert_status(run, 2);
    assert_matches(run->err, "*a.cu: the file was left as it is: Permission denied*");
    assert_string_equal(string_at(run->report, "fixes/0/status"), "refused");
    assert_holds("a.cu", UNPADDED);
    assert_holds("b.cu", PADDED);
}

static const struct quiet_case {
    const char *name, *source;
    const char *const *arguments;
} quiet_cases[] = {
    {"nothing to fix", PADDED, LIST("--fix", "k.cu")},
    {"an empty diff", PADDED, LIST("--diff", "k.cu")},
    {"suppressed findings", TILE("32", " // NOLINT(bank-conflict)") LAUNCH, LIST("--fix", "k.cu")},
    {"an ignored rule", UNPADDED, LIST("--fix", "--ignore", "bank-conflict", "k.cu")},
    {"an ignored rule, with a rewrite asked for", UNPADDED,
     LIST("--fix", "--ignore", "bank-conflict", "--transform", "pad-shared", "k.cu")},
    {"another rule selected", UNPADDED, LIST("--fix", "--select", "uncoalesced-access", "k.cu")},
    {"warnings not shown", UNPADDED, LIST("--fix", "--severity", "error", "k.cu")},
    {"another kernel named", UNPADDED COALESCED_KERNEL, LIST("--fix", "--kernel", "clear_row", "k.cu")},
};

static void check_left_alone(void **state)
{
    const struct quiet_case *quiet = *state;

    write_text("k.cu", quiet->source);
    g_autoptr(outcome) run = run_linter((struct invocation){.arguments = quiet->arguments});

    assert_status(run, 0);
    assert_null(strstr(run->out, "`flip`"));
    assert_null(strstr(run->err, "`flip`"));
    assert_holds("k.cu", quiet->source);
}

#define WITH_DOUBLE "LD_LIBRARY_PATH=" CCL_DRIVER_DOUBLE_DIR

static const struct trouble {
    const char *name;
    const char *const *arguments, *const *environment;
    const char *message;
} troubles[] = {
    {"no compiler", LIST("--fix", "k.cu"), LIST("CUDA_HOME=none"), "*needs nvcc*"},
    {"no GPU", LIST("--fix", "--verify", "gpu", "k.cu"), LIST(WITH_DOUBLE, "CUDA_VISIBLE_DEVICES="),
     "*needs a GPU*"},
    {"standard input", LIST("--fix", "-"), NULL, "*use --diff*"},
    {"an unknown rewrite", LIST("--fix", "--transform", "pad", "k.cu"), NULL, "*pad-shared*"},
    {"both at once", LIST("--fix", "--diff", "k.cu"), NULL, "*--diff*"},
};

static void check_trouble(void **state)
{
    const struct trouble *trouble = *state;

    write_text("k.cu", UNPADDED);
    g_autoptr(outcome) run =
        run_linter((struct invocation){.arguments = trouble->arguments, .environment = trouble->environment});

    assert_status(run, 2);
    assert_matches(run->err, trouble->message);
    assert_holds("k.cu", UNPADDED);
}

/* The double's times come from counts, so they can be compared. Untimed, this kernel is staged. */
static void a_gpu_chooses_the_fastest(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", ROW_SUMS("256"));
    g_autoptr(outcome) run = LINT_IN(LIST(WITH_DOUBLE), "--diff", "--format", "json", "k.cu");
    g_autoptr(outcome) staged =
        LINT_IN(LIST(WITH_DOUBLE), "--diff", "--format", "json", "--transform", "stage-shared", "k.cu");

    assert_sole_fix(run, "warp-per-row", "proposed");
    assert_string_equal(string_at(run->report, "fixes/0/verified_on"), "gpu");
    assert_true(json_number_value(json_at(run->report, "fixes/0/speedup")) >
                MAX(json_number_value(json_at(staged->report, "fixes/0/speedup")), 1));
}

static void a_slower_rewrite_is_refused_even_if_asked_for(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", ROW_SUMS("2"));
    g_autoptr(outcome) run =
        LINT_IN(LIST(WITH_DOUBLE), "--fix", "--format", "json", "--transform", "warp-per-row", "k.cu");

    assert_sole_fix(run, "warp-per-row", "refused");
    assert_matches(string_at(run->report, "fixes/0/reason"), "*on this GPU it runs at 0.* times the speed*");
    assert_holds("k.cu", ROW_SUMS("2"));
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, a_diff_changes_nothing_and_git_applies_it);
    add_function(tests, json_has_the_diff);
    add_function(tests, json_describes_the_fix_and_the_new_file);
    add_function(tests, a_refusal_has_a_reason);
    add_function(tests, odd_bytes_survive);
    add_function(tests, macros_may_have_our_names);
    add_function(tests, a_shared_header_is_edited_once);
    add_function(tests, a_read_only_file_does_not_stop_the_others);
    add_table(tests, quiet_cases, check_left_alone);
    add_table(tests, troubles, check_trouble);
    add_function(tests, a_gpu_chooses_the_fastest);
    add_function(tests, a_slower_rewrite_is_refused_even_if_asked_for);
    return run_in_scratch_folders(tests);
}
