/* When the rewrites that need timing apply. The times here are made up. */
#include "tests/support/linter.h"
#include "tests/transforms/search/kernels.h"

/* Answer every case of the bundle, as a GPU on which the new version takes "new_ms" for the original's 1. */
static void write_results(double new_ms)
{
    g_autoptr(GPtrArray) files = find_files("bundle/cases", "case");
    json_t *cases = json_array();
    json_auto_t *results = json_pack("{ss si ss si si so}", "format", "ccl-gpu-results", "version", 1,
                                     "device", "none", "target", 80, "driver_version", 13000, "cases", cases);

    for (unsigned i = 0; i < files->len; i++) {
        g_autofree char *folder = g_path_get_dirname(files->pdata[i]), *id = g_path_get_basename(folder);
        g_autofree char *text = read_text(files->pdata[i]);

        json_array_append_new(cases, json_pack("{ss ss ss ss ss sf sf}", "id", id, "name", "k", "status",
                                               strstr(text, "\ntime\n") ? "timed" : "same", "at_fault",
                                               "neither", "message", "", "old_ms", 1.0, "new_ms", new_ms));
    }
    assert_int_equal(json_dump_file(results, "results.json", 0), 0);
}

#define DIFF(...)                                                                                            \
    run_linter((struct invocation){.arguments = LIST("--diff", "--format", "json", "--verify", "emulator",   \
                                                     "--batch", "4", "k.cu", __VA_ARGS__),                   \
                                   .environment = LIST("CCL_GPU_MAX_LAUNCHES=1")})

/* "pattern" is over a line for each fix: its rewrite, its status and any reason. Takes the run. */
static void expect_fixes(outcome *run, const char *pattern)
{
    g_autoptr(GString) lines = g_string_new("");
    const json_t *fix;
    size_t i;

    json_array_foreach(json_at(run->report, "fixes"), i, fix)
        g_string_append_printf(lines, "%s %s %s\n", string_at(fix, "transform"), string_at(fix, "status"),
                               json_is_string(json_at(fix, "reason")) ? string_at(fix, "reason") : "-");
    assert_matches(lines->str, pattern);
    outcome_free(run);
}

static void unasked_only_a_faster_time_applies_one(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", SERIALIZED_KERNEL);
    expect_fixes(DIFF("--severity", "note"), "");
    expect_fixes(DIFF("--bundle", "bundle"), "hoist-loads refused *has not been timed*\n");
    g_autoptr(GPtrArray) cases = find_files("bundle/cases", "case");

    assert_int_equal(cases->len, 2);
    write_results(0.99);
    expect_fixes(DIFF("--gpu-results", "results.json"), "hoist-loads refused *1.01 times the speed*\n");
    write_results(0.5);
    expect_fixes(DIFF("--gpu-results", "results.json"), "hoist-loads proposed -\n");
    write_results(2);
    expect_fixes(DIFF("--gpu-results", "results.json", "--transform", "hoist-loads"),
                 "hoist-loads proposed -\n");
}

static void one_follows_a_cure_and_records_the_model(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", CONFLICTED_KERNEL);
    outcome *run = DIFF("--transform", "hoist-loads,pad-shared");
    const json_t *fix = json_at(run->report, "fixes/1");

    /* 32 iterations each wait 600 cycles for memory, and then 8 batches do. */
    assert_in_range(int_at(fix, "modelled_cycles_before"), 32 * 600, 32 * 700);
    assert_in_range(int_at(fix, "modelled_cycles_after"), 8 * 600, 8 * 800);
    assert_true(json_is_null(json_at(fix, "speedup")));
    assert_string_equal(string_at(fix, "limiter_after"), "shared-memory");
    expect_fixes(run, "pad-shared proposed -\nhoist-loads proposed -\n");
}

#define SMOOTHING(state)                                                                                     \
    "static __global__ void smooth(float *y, const float *x)\n{\n    float state = 0;\n"                     \
    "    for (int i = threadIdx.x; i < 1024; i += blockDim.x)\n        y[i] = state = " state ";\n}\n"       \
    "void run(float *y, const float *x) { smooth<<<1, 32>>>(y, x); }\n"

/* Two iterations of a batch share one wait of 600 cycles. A prefetch waits in each, unless work fills the
 * time. */
static void the_model_overturns_the_simpler_form_where_work_hides_a_load(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {SMOOTHING("state + x[i]"), "*x_batch*"},
        {SMOOTHING("sqrtf(sqrtf(sqrtf(sqrtf(sqrtf(sqrtf(sqrtf(sqrtf(fabsf(state + x[i])))))))))"),
         "*x_next*"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_text("k.cu", cases[i][0]);
        g_autoptr(outcome) run = LINT_JSON("--diff", "--verify", "emulator", "--transform", "hoist-loads",
                                           "--batch", "2", "--prefetch", "k.cu");

        assert_matches(string_at(run->report, "fixes/0/diff"), cases[i][1]);
    }
}

static void a_named_kernel_that_is_left_alone_gets_a_reason(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", COALESCED_KERNEL);
    g_autoptr(outcome) named =
        LINT_JSON("--diff", "--transform", "pad-shared", "--kernel", "clear_row", "k.cu");
    g_autoptr(outcome) unnamed = LINT_JSON("--diff", "--transform", "pad-shared", "k.cu");

    assert_string_equal(string_at(named->report, "fixes/0/reason"),
                        "no rewrite that was asked for fits this kernel");
    assert_null(json_at(unnamed->report, "fixes/0"));
}

static void a_small_kernel_is_passed_over_despite_its_warning(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", STRIDED_KERNEL);
    expect_fixes(LINT_JSON("--diff", "--transform", "partition-warps", "k.cu"), "");
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, unasked_only_a_faster_time_applies_one);
    add_function(tests, one_follows_a_cure_and_records_the_model);
    add_function(tests, the_model_overturns_the_simpler_form_where_work_hides_a_load);
    add_function(tests, a_named_kernel_that_is_left_alone_gets_a_reason);
    add_function(tests, a_small_kernel_is_passed_over_despite_its_warning);
    return run_in_scratch_folders(tests);
}
