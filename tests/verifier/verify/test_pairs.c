/* Hand-written rewrites, right and wrong. All go into one file, under names of their own. */
#include "tests/verifier/verify/harness.h"

static const struct row {
    const char *name, *verdict;
} rows[] = {
    {"differs-async-read-before-wait", "faults: *copy-in-flight*"},
    {"differs-grid-not-swapped", "differs: with rows=97, cols=45,*is no longer written*"},
    {"differs-named-barrier-count", "faults: *deadlock*which 96 of 128 threads reach"},
    {"differs-no-barrier-after-load", "faults: *race on line * and line *reads*'tile'*"},
    {"differs-no-barrier-before-refill", "faults: *race on line * and line *writes*'tile'*"},
    {"differs-no-syncwarp", "faults: *race*thread (1,0,0)*which thread (0,0,0) writes*"},
    {"differs-overread-times-zero", "faults: *out-of-bounds*'marks'*"},
    {"differs-ragged-edge", "differs: with rows=97, cols=45,*hashes[0]*"},
    {"differs-return-before-named-barrier", "faults: *deadlock*which 64 of 96 threads reach"},
    {"differs-uninitialised-halo", "faults: *unwritten-shared*byte 0 of 'line'*"},
    {"same-async-double-buffer", "same: *"},
    {"same-axis-swap", "same: *"},
    {"same-loader-warp", "same: *"},
    {"same-tile-transpose", "same: *"},
};

static GPtrArray *verdicts;

static char *join_pairs(const char *file)
{
    g_autoptr(GRegex) names = g_regex_new(
        "\\b((?:launch_)?(?:matvec|add_bias|transpose|score|hash_rows|difference))(?=[(<])", 0, 0, NULL);
    GString *all = g_string_new("#include <cuda_pipeline.h>\n");

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *path =
            g_build_filename(CCL_SOURCE_DIR, "tests/verifier/emulator/pairs", rows[i].name, file, NULL);
        g_autofree char *text = read_text(path), *numbered = g_strdup_printf("\\1_%zu", i);
        g_autofree char *renamed = g_regex_replace(names, text, -1, 0, numbered, 0, NULL);

        g_string_append_printf(all, "namespace pair_%zu {\n%s}\n", i, renamed);
    }
    return g_string_free(all, FALSE);
}

static void test_pair(void **state)
{
    const struct row *row = *state;
    g_autofree char *kernel = g_strdup_printf("*_%td", row - rows);

    if (!verdicts) {
        g_autofree char *old = join_pairs("old.cu"), *new = join_pairs("new.cu");
        g_autoptr(bench) subject = bench_new(old, NULL);

        verdicts = bench_check(subject, new, (struct ccl_verify_options){0});
    }
    assert_verdict(verdict_for(verdicts, kernel), row->verdict);
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, rows, test_pair);
    return run_in_scratch_folders(tests);
}
