/* Each cases/NAME.cu has to become cases/NAME.fixed, which nothing changes further.
 * With CCL_TEST_REFRESH=1 the whole command writes the goldens afresh, so every one has been verified. */
#include "tests/transforms/labels.h"
#include "tests/transforms/planned.h"

static void refresh(const char *source, const char *golden_path)
{
    write_text("kernel.cu", source);
    g_autoptr(outcome) run = fix_as_labelled("kernel.cu");
    g_autofree char *result = read_text("kernel.cu");
    const json_t *fixes = json_at(run->report, "fixes");

    assert_true(json_array_size(fixes));
    for (size_t i = 0; i < json_array_size(fixes); i++)
        if (json_is_string(json_at(json_array_get(fixes, i), "reason")))
            fail_msg("%s", string_at(json_array_get(fixes, i), "reason"));
    write_text(golden_path, result);
}

static void assert_becomes(const char *source, const char *golden)
{
    g_autoptr(planned) file = planned_new(source);
    g_autofree char *options = labelled(source, "// options:");

    planned_set_options(file, options);
    assert_string_equal(planned_rewrite(file), golden);
}

static void check_case(void **state)
{
    const char *path = *state;
    g_autofree char *source = read_text(path),
                    *golden_path = g_strdup_printf("%.*s.fixed", (int)(strlen(path) - strlen(".cu")), path);

    if (g_getenv("CCL_TEST_REFRESH"))
        refresh(source, golden_path);
    g_autofree char *golden = read_text(golden_path);

    assert_string_not_equal(source, golden);
    assert_becomes(source, golden);
    assert_becomes(golden, golden);
}

int main(void)
{
    g_autoptr(GPtrArray) paths = find_files(CCL_SOURCE_DIR "/tests/transforms/cases", ".cu");
    GArray *tests = tests_new();

    for (unsigned i = 0; i < paths->len; i++)
        add_test(tests, strrchr(paths->pdata[i], '/') + 1, check_case, paths->pdata[i]);
    return run_in_scratch_folders(tests);
}
