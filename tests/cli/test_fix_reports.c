/* Fixes in SARIF and HTML, in the README, and under a baseline or a configuration. */
#include <unistd.h>
#include "tests/support/linter.h"

#define TILE(name)                                                                                           \
    "static __global__ void " name "(int *a) {\n"                                                            \
    "    __shared__ int tile[32][32]; // </script>\n"                                                        \
    "    tile[threadIdx.x][0] = 1;\n"                                                                        \
    "    a[threadIdx.x] = tile[threadIdx.x][0];\n"                                                           \
    "}\n"                                                                                                    \
    "void run_" name "(int *a) { " name "<<<1, 32>>>(a); }\n"

#define EMULATED(...) LINT("--verify=emulator", __VA_ARGS__)

static void sarif_offers_the_fix_once_for_a_kernel(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", TILE("flip"));
    g_autoptr(outcome) run = EMULATED("--diff", "--format=sarif", "k.cu");
    const json_t *replacement =
        json_at(run->report, "runs/0/results/0/fixes/0/artifactChanges/0/replacements/0");

    assert_status(run, 1);
    assert_int_equal(int_at(replacement, "deletedRegion/startLine"), 2);
    assert_int_equal(int_at(replacement, "deletedRegion/endLine"), 3);
    assert_string_equal(string_at(replacement, "insertedContent/text"),
                        "    __shared__ int tile[32][32 + 1]; // </script>\n");
    assert_non_null(json_at(run->report, "runs/0/results/1"));
    assert_null(json_at(run->report, "runs/0/results/1/fixes"));
}

static void html_shows_an_applied_fix(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", TILE("flip"));
    g_autoptr(outcome) run = EMULATED("--fix", "--format=html", "k.cu");

    assert_status(run, 0);
    assert_matches(run->out,
                   "*>applied<*Before*After*wavefronts "
                   "(emulated)*class=removed>-*[32][32];*class=added>+*[32][32 + 1]; // &lt;/script&gt;*");
}

static void an_accepted_kernel_is_left_alone(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", TILE("old"));
    g_autoptr(outcome) written = LINT("--write-baseline=base.json", "k.cu");

    write_text("k.cu", TILE("old") TILE("added"));
    g_autoptr(outcome) run = EMULATED("--fix", "--format=json", "--baseline=base.json", "k.cu");
    g_autofree char *text = read_text("k.cu");

    assert_status(written, 0);
    assert_status(run, 0);
    assert_int_equal(json_array_size(json_at(run->report, "fixes")), 1);
    assert_matches(text, TILE("old") "*[32][32 + 1]*");
}

static void a_rule_lowered_to_a_note_is_not_fixed(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", TILE("flip"));
    write_text(".cuda-coalesce-lint.yaml", "severities: {bank-conflict: note}");
    g_autoptr(outcome) run = EMULATED("--diff", "k.cu");

    assert_status(run, 0);
    assert_string_equal(run->out, "");
}

static void a_refusal_counts_the_lines_of_the_file_on_disk(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", "static __global__ void rows(int *a) {\n"
                       "    a[threadIdx.x * 16 + threadIdx.y] = 1;\n"
                       "}\n"
                       "void run(int *a) { rows<<<1, dim3(32, 16)>>>(a); }\n" STRIDED_KERNEL);
    g_autoptr(outcome) proposed = EMULATED("--diff", "--format=json", "k.cu"),
                       applied = EMULATED("--fix", "--format=json", "k.cu");
    g_autofree char *moved = g_strdup_printf("*line %d;*", int_at(applied->report, "findings/0/line"));

    assert_matches(string_at(proposed->report, "fixes/1/reason"), "*line 8;*");
    assert_true(int_at(applied->report, "findings/0/line") > 8);
    assert_matches(string_at(applied->report, "fixes/1/reason"), moved);
}

static void a_configured_macro_may_have_a_name_that_the_toolkit_uses(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", "#include <cuda.h>\n" TILE("flip"));
    write_text(".cuda-coalesce-lint.yaml", "flags: -DN=256");
    g_autoptr(outcome) run = EMULATED("--diff", "k.cu");

    assert_matches(run->out, "*+*[32][32 + 1]*");
}

static void the_readme_shows_real_output(void **state G_GNUC_UNUSED)
{
    g_autofree char *readme = read_text(CCL_SOURCE_DIR "/README.md"), *here = g_get_current_dir();
    g_auto(GStrv) examples = g_strsplit(readme, "\n$ build/cuda-coalesce-lint ", -1);

    assert_int_equal(g_strv_length(examples), 3);
    for (char **example = examples + 1; *example; example++) {
        g_auto(GStrv) lines = g_strsplit(*example, "\n", -1), words = g_strsplit(*lines, " ", -1);

        assert_int_equal(chdir(CCL_SOURCE_DIR), 0);
        g_autoptr(outcome) run = EMULATED(words[0], words[1]);

        assert_int_equal(chdir(here), 0);
        for (char **line = lines + 1; !g_str_equal(*line, "```"); line++)
            if (!strstr(run->out, *line) && !strstr(run->err, *line))
                fail_msg("the README has a line that is not printed:\n%s\n%s%s", *line, run->out, run->err);
    }
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, sarif_offers_the_fix_once_for_a_kernel);
    add_function(tests, html_shows_an_applied_fix);
    add_function(tests, an_accepted_kernel_is_left_alone);
    add_function(tests, a_rule_lowered_to_a_note_is_not_fixed);
    add_function(tests, a_refusal_counts_the_lines_of_the_file_on_disk);
    add_function(tests, a_configured_macro_may_have_a_name_that_the_toolkit_uses);
    add_function(tests, the_readme_shows_real_output);
    return run_in_scratch_folders(tests);
}
