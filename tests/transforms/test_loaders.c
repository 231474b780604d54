/* Each way of buffering, on each target, for the kernels of corpus/transfers. A rewritten program checks
 * itself with 0, 1, 2, 3 and many tiles. By default the first kernels get one combination each;
 * CCL_TEST_ALL=1 tries them all, also compares both versions at each of those sizes, and compiles the result
 * for newer targets. */
#include "tests/support/linter.h"

enum { N_USUAL_KERNELS = 5 };

static const struct kernel {
    const char *name, *size_name;
    int tile;
} kernels[] = {
    {"matvec", "cols", 32},      {"running-sum", "cols", 32}, {"embedding-gather", "cols", 32},
    {"potentials", "cols", 32},  {"matmul", "cols", 16},      {"stencil-2d", "cols", 32},
    {"stencil-3d", "planes", 1},
};

static const char *const schemes[] = {"ring", "double", "single", "ring3"}, *const targets[] = {
                                                                                "sm_90", "sm_75", "sm_80"};

struct combination {
    const struct kernel *kernel;
    const char *transform, *scheme, *target;
};

static void assert_agrees_at(const struct combination *combination, int size)
{
    g_autofree char *pin = g_strdup_printf("%s=%d", combination->kernel->size_name, size);
    g_autoptr(outcome) run = LINT_JSON("verify", "--verify", "emulator", "--arch", combination->target,
                                       "--param", pin, "old.cu", "new.cu");
    const char *verdict = string_at(run->report, "verdicts/0/verdict");

    /* One size cannot reach all the code, and with no tile some kernels write nothing. */
    if (!g_str_equal(verdict, "same") && !g_str_equal(verdict, "not-reached") &&
        (size || !g_str_equal(verdict, "inconclusive")))
        fail_msg("%s: %s", pin, string_at(run->report, "verdicts/0/reason"));
}

static void assert_compiles_without_spills(const char *target)
{
    g_autofree char *report = NULL;
    int status;

    assert_true(g_spawn_sync(NULL,
                             (char **)LIST(CCL_NVCC, "-arch", target, "-cubin", "-Xptxas", "-v", "new.cu"),
                             NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, &report, &status, NULL));
    assert_int_equal(status, 0);
    assert_matches(report, "* 0 bytes stack frame, 0 bytes spill stores*");
    assert_null(strstr(report, "warning"));
}

static void check_thoroughly(const struct combination *combination)
{
    for (int n_tiles = 0; n_tiles < 4; n_tiles++)
        assert_agrees_at(combination, n_tiles * combination->kernel->tile);
    assert_compiles_without_spills(combination->target);
    if (g_str_equal(combination->target, "sm_90")) { /* the text is the same for every target */
        assert_compiles_without_spills("sm_100");
        assert_compiles_without_spills("sm_120");
    }
}

static void check_combination(void **state)
{
    const struct combination *combination = *state;
    g_autofree char *path =
        g_strdup_printf(CCL_SOURCE_DIR "/corpus/transfers/%s.cu", combination->kernel->name);
    g_autofree char *source = read_text(path), *target = g_strconcat("-arch=", combination->target, NULL);

    write_text("old.cu", source);
    write_text("new.cu", source);
    g_autoptr(outcome) fix =
        LINT_JSON("--fix", "--verify", "emulator", "--transform", combination->transform, "--buffering",
                  combination->scheme, "--arch", combination->target, "new.cu");

    if (!g_str_equal(string_at(fix->report, "fixes/0/status"), "applied"))
        fail_msg("%s", string_at(fix->report, "fixes/0/reason"));
    assert_status(fix, 0);
    g_autoptr(outcome) trace = LINT_JSON("trace", "--select", "runtime-fault", "new.cu", "--", target);

    assert_status(trace, 0);
    if (g_getenv("CCL_TEST_ALL"))
        check_thoroughly(combination);
}

static const struct sample {
    const char *name;
    unsigned n_kernels;
} samples[] = {{"tiles.cu", 7}, {"rows.cu", 2}};

/* The first choice has to pass verification: a fall back to one buffer would hide its failure. */
static void check_sample(void **state)
{
    const struct sample *sample = *state;
    g_autofree char *path = g_strconcat(CCL_SOURCE_DIR "/tests/transforms/loaders/", sample->name, NULL);
    g_autofree char *source = read_text(path);

    write_text("new.cu", source);
    g_autoptr(outcome) fix = LINT_JSON("--fix", "--verify", "emulator", "--transform", "warp-specialize",
                                       "--buffering", "ring", "--arch", "sm_80", "new.cu");
    const json_t *fixes = json_at(fix->report, "fixes");

    assert_int_equal(json_array_size(fixes), sample->n_kernels);
    for (unsigned i = 0; i < sample->n_kernels; i++)
        if (!g_str_equal(string_at(json_array_get(fixes, i), "status"), "applied"))
            fail_msg("%s", string_at(json_array_get(fixes, i), "reason"));
    assert_compiles_without_spills("sm_80");
}

static void add_combination(GArray *tests, GPtrArray *kept, struct combination combination)
{
    char *name = g_strdup_printf("%s %s %s %s", combination.kernel->name, combination.transform,
                                 combination.scheme, combination.target);

    g_ptr_array_add(kept, name);
    g_ptr_array_add(kept, g_memdup2(&combination, sizeof combination));
    add_test(tests, name, check_combination, kept->pdata[kept->len - 1]);
}

int main(void)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    GArray *tests = tests_new();
    bool takes_all = g_getenv("CCL_TEST_ALL");

    for (size_t t = 0; t < G_N_ELEMENTS(targets); t++) {
        for (size_t k = 0; k < (takes_all ? G_N_ELEMENTS(kernels) : N_USUAL_KERNELS); k++)
            for (size_t s = 0; s < G_N_ELEMENTS(schemes); s++)
                if (takes_all || (s == k % G_N_ELEMENTS(schemes) && t == k % G_N_ELEMENTS(targets)))
                    add_combination(
                        tests, kept,
                        (struct combination){&kernels[k], "warp-specialize", schemes[s], targets[t]});
        if (takes_all || t == 0)
            add_combination(tests, kept,
                            (struct combination){&kernels[0], "stage-shared", "ring", targets[t]});
    }
    add_table(tests, samples, check_sample);
    return run_in_scratch_folders(tests);
}
