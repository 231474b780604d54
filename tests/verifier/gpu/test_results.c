/* Results files that are damaged, or belong to something else. Each starts as one that the runner wrote. */
#include "tests/verifier/gpu/harness.h"

static char *write_results(const sample *pair)
{
    assert_true(ccl_gpu_bundle_add("bundle", &pair->gpu, NULL));
    assert_in_range(
        run_program((const char *[]){CCL_RUNNER, "run", "bundle", "results.json", "60", "0", NULL}, NULL), 0,
        1);
    return read_file("results.json");
}

static void test_edited_results_are_refused(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *pattern, *replacement;
        int code;
        const char *message;
    } rows[] = {
        {"ccl-gpu-results", "other", CCL_GPU_ERROR_FOREIGN, "not a GPU results file"},
        {"(?s).+", "[]", CCL_GPU_ERROR_FOREIGN, "not a GPU results file"},
        {"\"version\": 1", "\"version\": 2", CCL_GPU_ERROR_VERSION, "another version"},
        {"\"device\"", "\"devise\"", CCL_GPU_ERROR_DAMAGED, "missing"},
        {"\\{\"id\".*", "", CCL_GPU_ERROR_DAMAGED, "missing"},
        {"\\{\"id\".*", "\\0,\\0", CCL_GPU_ERROR_DAMAGED, "case 2"},
        {"\"differs\"", "\"fine\"", CCL_GPU_ERROR_DAMAGED, "case 1"},
        {"\"differs\"", "\"same\"", CCL_GPU_ERROR_DAMAGED, "case 1"},
        {"\"differs\"", "0", CCL_GPU_ERROR_DAMAGED, "case 1"},
        {"\"status\": \"differs\",", "", CCL_GPU_ERROR_DAMAGED, "case 1"},
        {"\"new\"", "\"third\"", CCL_GPU_ERROR_DAMAGED, "case 1"},
        {"\"buffer\"", "\"old_ms\": -1, \\0", CCL_GPU_ERROR_DAMAGED, "case 1"},
        {"\"buffer\"", "\"status\": \"same\", \\0", CCL_GPU_ERROR_DAMAGED, "duplicate"},
    };
    g_autoptr(sample) pair = sample_new("case", COPY, INCREMENT);
    g_autofree char *text = write_results(pair);
    GError *error = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GRegex) pattern = g_regex_new(rows[i].pattern, 0, 0, NULL);
        g_autofree char *edited = g_regex_replace(pattern, text, -1, 0, rows[i].replacement, 0, NULL);
        write_file("results.json", edited);
        assert_null(ccl_gpu_results_read("results.json", &error));
        assert_gpu_error(&error, rows[i].code, rows[i].message);
    }
    assert_null(ccl_gpu_results_read("absent.json", &error));
    assert_gpu_error(&error, CCL_GPU_ERROR_IO, "absent.json");
}

static void test_results_cut_short_anywhere_are_refused(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) pair = sample_new("case", COPY, COPY);
    g_autofree char *text = g_strchomp(write_results(pair));
    GError *error = NULL;

    for (size_t length = strlen(text); length-- > 0;) {
        text[length] = '\0';
        write_file("cut.json", text);
        assert_null(ccl_gpu_results_read("cut.json", &error));
        assert_gpu_error(&error, CCL_GPU_ERROR_DAMAGED, "cut.json is damaged");
        remove("cut.json");
    }
}

static void test_results_answer_only_for_their_own_cases(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) pair = sample_new("case", COPY, COPY), other = sample_new("case", COPY, INCREMENT);
    GError *error = NULL;

    g_free(write_results(pair));
    g_autoptr(gpu_results) results = ccl_gpu_results_read("results.json", NULL);
    assert_true(ccl_gpu_results_match(results, "bundle", NULL));
    assert_null(ccl_gpu_results_find(results, &other->gpu, &error));
    assert_gpu_error(&error, CCL_GPU_ERROR_FOREIGN, "other code");

    g_free(write_results(other));
    assert_false(ccl_gpu_results_match(results, "bundle", &error));
    assert_gpu_error(&error, CCL_GPU_ERROR_FOREIGN, "1 of their 1 cases are among the 2");
    g_autoptr(gpu_results) of_both = ccl_gpu_results_read("results.json", NULL);
    assert_true(ccl_gpu_bundle_add("smaller", &other->gpu, NULL));
    assert_false(ccl_gpu_results_match(of_both, "smaller", NULL));
    assert_false(ccl_gpu_results_match(results, "smaller", NULL));
}

#define STORED CCL_SOURCE_DIR "/tests/verifier/gpu/version-1"

static void check_stored_cases(const char *path)
{
    g_autoptr(gpu_results) results = ccl_gpu_results_read(path, NULL);

    assert_non_null(results);
    assert_true(ccl_gpu_results_match(results, STORED, NULL));
    assert_int_equal(results->n_cases, 2);
    for (const struct ccl_gpu_result *result = results->cases; result < results->cases + 2; result++)
        assert_int_equal(result->status, g_str_equal(result->name, "copy") ? CCL_GPU_SAME : CCL_GPU_DIFFERS);
}

/* These files are never written again: a change that breaks them needs a new version of the format. */
static void test_version_1_still_opens_and_runs(void **state G_GNUC_UNUSED)
{
    check_stored_cases(STORED "/results.json");
    assert_int_equal(
        run_program((const char *[]){CCL_RUNNER, "run", (STORED), "results.json", "60", "0", NULL}, NULL), 1);
    check_stored_cases("results.json");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(test_edited_results_are_refused),
        SCRATCH_TEST(test_results_cut_short_anywhere_are_refused),
        SCRATCH_TEST(test_results_answer_only_for_their_own_cases),
        SCRATCH_TEST(test_version_1_still_opens_and_runs),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
