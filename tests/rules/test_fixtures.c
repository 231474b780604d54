/* Every file of the corpus and of fixtures/ gets the findings and costs that its comments name, and no
 * others.
 */
#include "tests/rules/annotations.h"

static void check_fixture(void **state)
{
    const char *path = *state;
    g_autofree char *text = read_text(path), *flags = annotation_text(text, "flags");
    g_autofree char *quoted = g_shell_quote(path);
    g_autofree char *command = g_strdup_printf("--format json %s %s", quoted, flags);
    g_auto(GStrv) arguments = NULL;

    assert_true(g_shell_parse_argv(command, NULL, &arguments, NULL));
    g_autoptr(outcome) run = run_linter((struct invocation){.arguments = (const char *const *)arguments});

    assert_status(run, int_at(run->report, "summary/warnings") + int_at(run->report, "summary/errors") > 0);
    g_autofree char *faults = annotation_faults(path, text, run->report);

    if (*faults)
        fail_msg("\n%s", faults);
    assert_true(int_at(run->report, "summary/kernels_analyzed") > 0);
}

static void wrong_annotations_are_caught(void **state G_GNUC_UNUSED)
{
    const char *text = "__global__ void k(float *a) { // skipped: k\n"
                       "    a[threadIdx.x] = 0; // expect: store 4/4, store 4/4 // finding: bank-conflict\n"
                       "    a[8 * threadIdx.x] = 0; // expect: store 16/4, load 32/4 // severity: note\n"
                       "}\n"
                       "__global__ void broken() { absent(); }\n";

    write_text("k.cu", text);
    g_autoptr(outcome) run = LINT_JSON("k.cu");
    g_autofree char *faults = annotation_faults("k.cu", text, run->report);

    assert_matches(faults, "k.cu:1: not skipped: k\n"
                           "k.cu:2: no access is store 4/4\n"
                           "k.cu:2: missed bank-conflict\n"
                           "k.cu:3: no access is store 16/4\n"
                           "k.cu:3: no access is load 32/4\n"
                           "k.cu:3: false alarm uncoalesced-access\n"
                           "k.cu:3: the severity is not note\n"
                           "k.cu:5: skipped: *absent*\n");
}

static bool can_be_linted(const char *path)
{
    g_autofree char *text = read_text(path);

    return g_strcmp0(g_getenv("CUDA_HOME"), "none") != 0 || !strstr(text, "#include <");
}

int main(void)
{
    g_autoptr(GPtrArray) paths = find_files(CCL_SOURCE_DIR "/corpus", ".cu");
    GArray *tests = tests_new();

    g_ptr_array_extend_and_steal(paths, find_files(CCL_SOURCE_DIR "/tests/rules/fixtures", ".cu"));
    for (unsigned i = 0; i < paths->len; i++)
        if (can_be_linted(paths->pdata[i]))
            add_test(tests, (char *)paths->pdata[i] + sizeof CCL_SOURCE_DIR, check_fixture, paths->pdata[i]);
    g_assert_cmpuint(tests->len, >, 0);
    add_function(tests, wrong_annotations_are_caught);
    return run_in_scratch_folders(tests);
}
