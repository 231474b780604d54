/* Partitioned kernels compute the same bits without a race, and the corpus's spill a quarter as much or less.
 * By default one kernel of the corpus is tried; CCL_TEST_ALL=1 tries all on three targets, and more random
 * kernels. */
#include "tests/support/linter.h"
#include "tests/transforms/partition/teams.h"

/* One run of the verifier serves all the kernels of a file. */
static unsigned assert_same_when_split(const char *source, int n_partitions)
{
    g_autoptr(planned) file = planned_for_teams(source, n_partitions);

    file->job.permissions.allows_rounding = true; /* the comparison stays exact */
    const char *text = planned_rewrite(file);

    write_text("old.cu", source);
    write_text("new.cu", text);
    g_autoptr(outcome) run = LINT("verify", "--verify", "emulator", "old.cu", "new.cu", "--", "-fmad=false");

    g_auto(GStrv) lines = g_strsplit(run->out, "\n", -1);

    for (char **line = lines; run->status && *line; line++)
        if (**line != ' ' && !strstr(*line, ": same: "))
            print_error("%s\n", *line);
    assert_status(run, 0);
    return count_teams(text);
}

static void every_form_computes_the_same(void **state G_GNUC_UNUSED)
{
    g_autofree char *text = read_text(PARTITION_FOLDER "/forms.cu");
    g_autoptr(GString) source = g_string_new(text);

    g_string_replace(source, "\n__global__", "\nstatic __global__", 0); /* `verify` pairs kernels by name */
    assert_int_equal(assert_same_when_split(source->str, 3), 8);
}

static void random_kernels_compute_the_same(void **state G_GNUC_UNUSED)
{
    const char *seed = g_getenv("CCL_TEST_SEED");
    int n_files = g_getenv("CCL_TEST_ALL") ? 4 : 1, n_kernels = g_getenv("CCL_TEST_ALL") ? 10 : 4;
    unsigned n_teams = 0;

    for (int i = 0; i < n_files; i++) {
        g_autofree char *source =
            random_kernels((seed ? g_ascii_strtoull(seed, NULL, 10) : 1) * n_files + i, n_kernels);

        n_teams += assert_same_when_split(source, (int[]){3, 2, 4, 7}[i]);
    }
    print_message("%u of %d random kernels were split\n", n_teams, n_files * n_kernels);
    assert_true(2 * n_teams >= (unsigned)(n_files * n_kernels));
}

struct figures {
    int n_registers, spilled_bytes;
};

static struct figures assemble(const char *path, const char *target)
{
    g_autofree char *report = NULL;
    int status;

    assert_true(g_spawn_sync(NULL, (char **)LIST(CCL_NVCC, "-arch", target, "-cubin", "-Xptxas", "-v", path),
                             NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, &report, &status, NULL));
    assert_int_equal(status, 0);
    assert_null(strstr(report, "warning"));
    g_auto(GStrv) parts =
        g_regex_split_simple("(\\d+) bytes spill stores.*?Used (\\d+) registers", report, G_REGEX_DOTALL, 0);

    assert_int_equal(g_strv_length(parts), 4);
    return (struct figures){(int)g_ascii_strtoll(parts[2], NULL, 10),
                            (int)g_ascii_strtoll(parts[1], NULL, 10)};
}

static const struct kernel {
    const char *name;
} kernels[] = {{"spectral-element.cu"}, {"kinetics.cu"}, {"viscosity.cu"}};

/* The original uses every register that it may, so its count is the limit. */
static void assert_spills_fall(const char *path, const char *target)
{
    struct figures before = assemble(path, target), after = assemble("new.cu", target);

    print_message("%s: %d registers and %d bytes, then %d and %d\n", target, before.n_registers,
                  before.spilled_bytes, after.n_registers, after.spilled_bytes);
    assert_true(before.spilled_bytes > 0 && 4 * after.spilled_bytes <= before.spilled_bytes);
    assert_true(after.n_registers <= before.n_registers);
}

static void check_kernel(void **state)
{
    g_autofree char *path =
        g_build_filename(CCL_SOURCE_DIR "/corpus/registers", ((const struct kernel *)*state)->name, NULL);
    g_autofree char *source = read_text(path);

    write_text("new.cu", source);
    g_autoptr(outcome) fix =
        LINT("--fix", "--verify", "emulator", "--transform", "partition-warps", "new.cu");
    g_auto(GStrv) spills = g_regex_split_simple("spills (\\d+) -> (\\d+) bytes", fix->out, 0, 0);

    assert_matches(fix->out, "*fixed `*`: partition-warps, verified*spills*");
    assert_true(g_ascii_strtoll(spills[1], NULL, 10) >= 4 * g_ascii_strtoll(spills[2], NULL, 10));
    if (!g_getenv("CCL_TEST_ALL"))
        return;
    g_autoptr(outcome) trace = LINT("trace", "--select", "runtime-fault", "new.cu");

    assert_status(trace, 0);
    for (const char *const *target = LIST("sm_75", "sm_80", "sm_90"); *target; target++)
        assert_spills_fall(path, *target);
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, every_form_computes_the_same);
    add_function(tests, random_kernels_compute_the_same);
    for (size_t i = 0; i < (g_getenv("CCL_TEST_ALL") ? G_N_ELEMENTS(kernels) : 1); i++)
        add_test(tests, kernels[i].name, check_kernel, &kernels[i]);
    return run_in_scratch_folders(tests);
}
