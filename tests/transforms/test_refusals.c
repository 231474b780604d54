/* Kernels that refusals/NAME.cu keeps from the rewrite NAME. The line above each one is "// refused:
 * PATTERN", which the reasons have to contain; "nothing fits" stands for none. */
#include "tests/transforms/labels.h"
#include "tests/transforms/planned.h"

static bool is_refused(const planned *file, const struct ccl_function *kernel)
{
    const struct ccl_source *source = kernel->span.source;
    g_autofree char *wanted = labelled(g_strrstr_len(source->text, kernel->span.begin, "// refused: "), ": ");
    struct ccl_candidates candidates = planned_candidates(file, ccl_draft_key(file->draft, kernel));

    g_ptr_array_add(candidates.reasons, candidates.reasons->len ? NULL : g_strdup("nothing fits"));
    g_ptr_array_add(candidates.reasons, NULL);
    g_autofree char *reasons = g_strjoinv(". ", (char **)candidates.reasons->pdata),
                    *pattern = g_strconcat("*", wanted, "*", NULL);
    bool is_right = !candidates.list->len && g_pattern_match_simple(pattern, reasons);

    if (!is_right)
        print_error("`%s`: wanted \"%s\", got \"%s\"\n", kernel->name, wanted,
                    candidates.list->len ? "a rewrite" : reasons);
    ccl_candidates_clear(&candidates);
    return is_right;
}

static void check_file(void **state)
{
    const char *path = *state, *name = strrchr(path, '/') + 1;
    g_autofree char *source = read_text(path),
                    *options = g_strdup_printf("--transform %.*s", (int)strcspn(name, "."), name);
    g_autoptr(planned) file = planned_new(source);
    const GPtrArray *kernels = file->draft->program->kernels;
    int n_wrong = 0;

    planned_set_options(file, options);
    for (unsigned i = 0; i < kernels->len; i++)
        n_wrong += !is_refused(file, kernels->pdata[i]);
    assert_true(kernels->len);
    assert_int_equal(n_wrong, 0);
}

int main(void)
{
    g_autoptr(GPtrArray) paths = find_files(CCL_SOURCE_DIR "/tests/transforms/refusals", ".cu");
    GArray *tests = tests_new();

    for (unsigned i = 0; i < paths->len; i++)
        add_test(tests, strrchr(paths->pdata[i], '/') + 1, check_file, paths->pdata[i]);
    return run_in_scratch_folders(tests);
}
