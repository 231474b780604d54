/* A bundle as its user meets it: moved elsewhere and started by run.sh. */
#include "tests/verifier/gpu/harness.h"
#include "verifier/gpu/files.h"

#include <unistd.h>

#define BUNDLE "far away/the bundle"
#define RUN_SH(output, ...) run_program((const char *[]){BUNDLE "/run.sh", __VA_ARGS__, NULL}, output)

static void add_case(const char *name, const char *old_text, const char *new_text)
{
    g_autoptr(sample) pair = sample_new(name, old_text, new_text);

    assert_true(ccl_gpu_bundle_add(BUNDLE, &pair->gpu, NULL));
}

/* Only one test pays for the real nvcc. For the rest, this hands over the runner that is built already. */
static int enter_with_prebuilt_runner(void **state)
{
    if (enter_scratch(state) != 0)
        return -1;
    write_file("nvcc.sh", "#!/bin/sh\nln -s \"$PREBUILT_RUNNER\" runner\n");
    g_setenv("PREBUILT_RUNNER", CCL_RUNNER, true);
    g_setenv("NVCC", "./nvcc.sh", true);
    g_setenv("NCU", "./ncu.sh", true);
    add_case("good", COPY, COPY);
    return 0;
}

static void test_moved_bundle_builds_and_runs(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) good = sample_new("good", COPY, COPY), bad = sample_new("bad", COPY, INCREMENT);
    g_autofree char *output = NULL;

    good->gpu.time = true;
    assert_true(ccl_gpu_bundle_add("here", &good->gpu, NULL) && ccl_gpu_bundle_add("here", &bad->gpu, NULL));
    assert_int_equal(g_mkdir_with_parents("far away", 0700) || rename("here", BUNDLE), 0);
    g_setenv("NVCC", CCL_NVCC, true);
    if (CCL_IS_SANITIZED) /* as the double is */
        g_setenv("NVCC_APPEND_FLAGS", "-Xcompiler -fsanitize=address,-fsanitize=undefined,-O0", true);
    int status = RUN_SH(&output, "--no-counters");
    assert_contains(output, "bad: differs");
    assert_int_equal(status, 1);

    g_autoptr(gpu_results) results = ccl_gpu_results_read(BUNDLE "/results/results.json", NULL);
    assert_true(ccl_gpu_results_match(results, BUNDLE, NULL));
    assert_int_equal(ccl_gpu_results_find(results, &bad->gpu, NULL)->status, CCL_GPU_DIFFERS);
    assert_int_equal(ccl_gpu_results_find(results, &good->gpu, NULL)->status, CCL_GPU_SAME);
    assert_true(ccl_gpu_results_find(results, &good->gpu, NULL)->new_ms > 0);
    g_auto(GStrv) left = ccl_gpu_files_list(BUNDLE "/results");
    assert_int_equal(g_strv_length(left), 1);
}

static void test_no_gpu_leaves_no_stale_results(void **state G_GNUC_UNUSED)
{
    g_autofree char *output = NULL;

    assert_int_equal(RUN_SH(&output, "--output", "my results"), 0);
    assert_contains(output, "(ncu) was not found");
    assert_int_equal(access("my results/results.json", F_OK), 0);
    g_setenv("CUDA_VISIBLE_DEVICES", "", true);
    assert_int_equal(RUN_SH(NULL, "--output", "my results"), 77);
    assert_int_not_equal(access("my results/results.json", F_OK), 0);
}

static void test_trouble_is_status_2(void **state G_GNUC_UNUSED)
{
    static const char *const rows[][4] = {
        {"./nvcc.sh", "--what", NULL, "usage"},          {"./nvcc.sh", "--budget", NULL, "usage"},
        {"./nvcc.sh", "--budget", "0", "whole number"},  {"./nvcc.sh", "--timeout", "1m", "whole number"},
        {"./nvcc.sh", "--output", "nvcc.sh/x", "mkdir"}, {"./absent", NULL, NULL, "nvcc was not found"},
        {"/bin/false", NULL, NULL, "could not build"}};

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *output = NULL;
        g_setenv("NVCC", rows[i][0], true);
        assert_int_equal(RUN_SH(&output, rows[i][1], rows[i][2]), 2);
        assert_contains(output, rows[i][3]);
    }
}

static void test_budget_and_timeout_stop_an_endless_kernel(void **state G_GNUC_UNUSED)
{
    g_autofree char *of_budget = NULL, *of_timeout = NULL;

    add_case("endless", COPY, "bar.sync 1, 64;");
    assert_int_equal(RUN_SH(&of_budget, "--budget", "1"), 1);
    assert_contains(of_budget, "endless: not-run");
    assert_int_equal(RUN_SH(&of_timeout, "--timeout", "1"), 1);
    assert_contains(of_timeout, "endless: timeout");
}

/* This profiler runs the command that it is given, and reports its last two arguments. */
static void test_counters_of_passing_cases_are_collected(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) good = sample_new("good", COPY, COPY);
    g_autofree char *id = ccl_gpu_case_id(&good->gpu);
    g_autofree char *path = g_strdup_printf(BUNDLE "/results/counters/%s-new.csv", id);
    g_autofree char *expected = g_strdup_printf("%s new\n", id);

    write_file("ncu.sh", "#!/bin/sh\n[ \"$1\" = --import ] && exec cat \"$2\"\n"
                         "while [ \"$1\" != --export ]; do shift; done\n"
                         "report=$2.ncu-rep; shift 2; \"$@\" && echo \"$4 $5\" >\"$report\"\n");
    add_case("bad", COPY, INCREMENT);
    assert_int_equal(RUN_SH(NULL, NULL), 1);
    g_autofree char *text = read_file(path);
    assert_string_equal(text, expected);
    g_auto(GStrv) files = ccl_gpu_files_list(BUNDLE "/results/counters");
    assert_int_equal(g_strv_length(files), 3); /* with the log */
}

static void test_refused_profiler_is_no_failure(void **state G_GNUC_UNUSED)
{
    g_autofree char *output = NULL;

    write_file("ncu.sh", "#!/bin/sh\necho ERR_NVGPUCTRPERM; exit 1\n");
    assert_int_equal(RUN_SH(&output, NULL), 0);
    assert_contains(output, "no counters for");
    g_autofree char *log = read_file(BUNDLE "/results/counters/ncu.log");
    assert_string_equal(log, "ERR_NVGPUCTRPERM\n");
}

static void test_hanging_profiler_is_stopped(void **state G_GNUC_UNUSED)
{
    g_autofree char *output = NULL;

    write_file("ncu.sh", "#!/bin/sh\nexec sleep 1000\n");
    assert_in_range(RUN_SH(&output, "--budget", "2"), 0, 1);
    assert_contains(output, "the time budget ran out");
}

#define PREBUILT_TEST(test) cmocka_unit_test_setup_teardown(test, enter_with_prebuilt_runner, leave_scratch)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(test_moved_bundle_builds_and_runs),
        PREBUILT_TEST(test_no_gpu_leaves_no_stale_results),
        PREBUILT_TEST(test_trouble_is_status_2),
        PREBUILT_TEST(test_budget_and_timeout_stop_an_endless_kernel),
        PREBUILT_TEST(test_counters_of_passing_cases_are_collected),
        PREBUILT_TEST(test_refused_profiler_is_no_failure),
        PREBUILT_TEST(test_hanging_profiler_is_stopped),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
