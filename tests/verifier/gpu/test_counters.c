/* The tables here have Nsight Compute's layout, with made-up numbers. */
#include "tests/verifier/gpu/harness.h"
#include "verifier/gpu/counters.h"

#define SECTION(file) "\"File Path\",\"" file "\"\n\"Function Name\",\"k(float *, int)\"\n"
#define HEADING "\"Line No\",\"Source\",\"Address\",\"Source\","
#define LABELS                                                                                               \
    HEADING "\"L1 Wavefronts Shared Excessive\",\"L1 Wavefronts Shared\",\"L1 Wavefronts Shared Ideal\","    \
            "\"L2 Theoretical Sectors Global\",\"L2 Theoretical Sectors Global Ideal\"\n"
#define START SECTION("k.cu") LABELS

static char *summarize(const GArray *counters)
{
    GString *text = g_string_new(NULL);

    for (unsigned i = 0; i < counters->len; i++) {
        const struct ccl_gpu_line_counters *at = &g_array_index(counters, struct ccl_gpu_line_counters, i);
        g_string_append_printf(text, "%s:%u %lu/%lu %lu/%lu;", at->file, at->line, at->n_sectors,
                               at->n_sectors_ideal, at->n_wavefronts, at->n_wavefronts_ideal);
    }
    return g_string_free(text, false);
}

static void test_lines_are_read(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *csv, *summary;
    } rows[] = {
        {START, ""},
        {"==PROF== Connected\n" START "\"3\",\"int i;\",\"-\",\"-\",\"0\",\"0\",\"0\",\"0\",\"0\"\n"
         "\"4\",\"s[i] = a[i];\",\"-\",\"-\",\"31\",\"32\",\"1\",\"1,024\",\"128\"\r\n"
         "\"\",\"\",\"0x10\",\"LDG.E R0, [R2.64]\",\"-\",\"-\",\"-\",\"1024\",\"128\"\n"
         "\"\",\"\",\"...\",\"...\",\"-\",\"-\",\"-\",\"-\",\"-\"\n",
         "k.cu:4 1024/128 32/1;"},
        {START "\"5\",\"f(\"a\",\"b\", \"\"c\"\");\",\"-\",\"-\",\"\",\"-\",\"-\",\"5000000000\",\"4\"\n",
         "k.cu:5 5000000000/4 0/0;"},
        {START SECTION("a, b.h") HEADING
         "\"memory_l1_wavefronts_shared\",\"memory_l1_wavefronts_shared_ideal\"\n"
         "\"9\",\"\",\"-\",\"-\",\"8\",\"2\"\n",
         "a, b.h:9 0/0 8/2;"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GArray) counters = ccl_gpu_counters_parse(rows[i].csv, NULL);
        assert_non_null(counters);
        g_autofree char *summary = summarize(counters);
        assert_string_equal(summary, rows[i].summary);
    }
}

static void test_bad_tables_are_refused(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *csv;
        int code;
        const char *message;
    } rows[] = {
        {"", CCL_GPU_ERROR_FOREIGN, "no per-line"},
        {"==ERROR== no permission\n", CCL_GPU_ERROR_FOREIGN, "no per-line"},
        {SECTION("k.cu") HEADING "\"# Samples\"\n\"4\",\"\",\"-\",\"-\",\"1\"\n", CCL_GPU_ERROR_FOREIGN,
         "no per-line"},
        {START "\"4\",\"\",\"-\",\"-\",\"0\",\"0\",\"0\",\"8\",\"4", CCL_GPU_ERROR_DAMAGED, "line 4"},
        {START "\"4\",\"\",\"-\",\"-\",\"0\",\"0\",\"0\",\"8\"", CCL_GPU_ERROR_DAMAGED, "line 4"},
        {START "\"4\",\"\",\"-\",\"-\",\"0\",\"0\",\"0\",\"1.5K\",\"4\"", CCL_GPU_ERROR_DAMAGED, "line 4"},
        {LABELS "\"4\",\"\",\"-\",\"-\",\"0\",\"0\",\"0\",\"8\",\"4\"", CCL_GPU_ERROR_DAMAGED, "line 2"},
        {"\"", CCL_GPU_ERROR_DAMAGED, "line 1"},
    };
    GError *error = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        assert_null(ccl_gpu_counters_parse(rows[i].csv, &error));
        assert_gpu_error(&error, rows[i].code, rows[i].message);
    }
}

static void test_json(void **state G_GNUC_UNUSED)
{
    g_autoptr(GArray) counters =
        ccl_gpu_counters_parse(START "\"4\",\"\",\"-\",\"-\",\"1\",\"3\",\"2\",\"8\",\"5\"\n", NULL);
    g_autofree char *json = ccl_gpu_counters_to_json(counters);

    assert_string_equal(json, "[\n  {\n    \"file\": \"k.cu\",\n    \"function\": \"k(float *, int)\",\n"
                              "    \"line\": 4,\n    \"sectors\": 8,\n    \"sectors_ideal\": 5,\n"
                              "    \"wavefronts\": 3,\n    \"wavefronts_ideal\": 2\n  }\n]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lines_are_read),
        cmocka_unit_test(test_bad_tables_are_refused),
        cmocka_unit_test(test_json),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
