/* Files as people save them, folders, headers and standard input. */
#include "tests/support/linter.h"

/* Its one finding is at line 4, column 5; the line after that is suppressed. */
static const char clean_source[] = "// cuda-coalesce-lint: block=64\n"
                                   "__global__ void k(float *a, int pitch) { /* REMARK */\n"
                                   "    int i = threadIdx.x; // REMARK\n"
                                   "    a[i * pitch] = 0.0f; // REMARK\n"
                                   "    a[i * pitch + 32] = 0.0f; // NOLINT(uncoalesced-access)\n"
                                   "}\n";

static const struct variant {
    const char *name, *path, *old_text, *new_text;
    int column;
} variants[] = {
    {"CRLF", "k.cu", "\n", "\r\n", 5},
    {"CR", "k.cu", "\n", "\r", 5},
    {"byte order mark", "k.cu", "// cuda-", "\xef\xbb\xbf// cuda-", 5},
    {"no final line end", "k.cu", "}\n", "}", 5},
    {"UTF-8", "k.cu", "REMARK",
     "gr\xc3\xb6\xc3\x9f"
     "er",
     5},
    {"Latin-1", "k.cu", "REMARK",
     "gr\xf6\xdf"
     "er",
     5},
    {"GBK", "k.cu", "REMARK", "\xbe\xd8\xd5\xf3\xd7\xaa\xd6\xc3", 5},
    {"tabs", "k.cu", "    ", "\t", 2},
    {"spaces in the path", "my kernels/first try.cu", "REMARK", "", 5},
    {"accents in the path", "d\xc3\xa9riv\xc3\xa9/\xc3\xa9t\xc3\xa9.cu", "REMARK", "", 5},
    {"Latin-1 in the path", "\xe9t\xe9.cu", "REMARK", "", 5},
    {"quotes in the path", "\"it's\" $HOME; %s.cu", "REMARK", "", 5},
};

static void check_variant(void **state)
{
    const struct variant *variant = *state;
    g_autoptr(GString) text = g_string_new(clean_source);
    g_autofree char *shown = g_utf8_make_valid(variant->path, -1);
    g_autofree char *finding = g_strdup_printf("%s:4:%d uncoalesced-access", shown, variant->column);

    assert_true(g_string_replace(text, variant->old_text, variant->new_text, 0));
    write_text(variant->path, text->str);
    g_autoptr(outcome) json = LINT_JSON(variant->path), plain = LINT(variant->path);

    assert_findings(json, finding);
    assert_int_equal(int_at(json->report, "kernels/0/block/0"), 64);
    assert_matches(plain->out, "*a[i * pitch] = 0.0f;*^~~~~~~~~~~~ *1 warning.\n");
    assert_true(g_utf8_validate(plain->out, -1, NULL) && !strchr(plain->out, '\r'));
}

static void standard_input_is_a_file_in_the_working_folder(void **state G_GNUC_UNUSED)
{
    write_text("step.h", "#define STEP 8\n");
    g_autoptr(outcome) run =
        run_linter((struct invocation){.arguments = LIST("--format", "json", "-"),
                                       .input = "#include \"step.h\"\n" KERNEL("k", "i * STEP")});

    assert_status(run, 1);
    assert_findings(run, "<stdin>:5:5 uncoalesced-access");
}

static void folders_are_searched_and_reported_in_order(void **state G_GNUC_UNUSED)
{
    for (const char *const *path =
             LIST("src/z.cu", "src/deep/m.cuh", "src/a.cu", "src/.old/a.cu", "src/a.txt");
         *path; path++)
        write_text(*path, STRIDED_KERNEL);
    g_autoptr(outcome) serial = LINT_JSON("-j", "1", "src", "src/a.cu"),
                       parallel = LINT_JSON("-j", "3", "src");

    assert_findings(serial, "src/a.cu:4:5 uncoalesced-access\n"
                            "src/deep/m.cuh:4:5 uncoalesced-access\n"
                            "src/z.cu:4:5 uncoalesced-access");
    assert_string_equal(serial->out, parallel->out);
}

static void a_bundle_in_the_folder_is_passed_over(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", COALESCED_KERNEL);
    write_text("bundle/format", "ccl-gpu-bundle 1\n");
    write_text("bundle/cases/0/old/k.cu", STRIDED_KERNEL);
    g_autoptr(outcome) run = LINT_JSON(".");

    assert_status(run, 0);
    assert_int_equal(int_at(run->report, "summary/files"), 1);
}

static void a_shared_header_is_reported_once(void **state G_GNUC_UNUSED)
{
    write_text("kernel.cuh", STRIDED_KERNEL);
    write_text("a.cu", "#include \"kernel.cuh\"\n");
    write_text("b.cu", "#include \"kernel.cuh\"\n");
    g_autoptr(outcome) run = LINT_JSON(".");

    assert_findings(run, "kernel.cuh:4:5 uncoalesced-access");
}

static void a_fragment_that_needs_its_includer_is_no_failure(void **state G_GNUC_UNUSED)
{
    write_text("fragment.cuh", KERNEL("one", "i * STEP"));
    write_text("fragment.cu", KERNEL("two", "i * STEP"));
    write_text("main.cu", "#define STEP 1\n#include \"fragment.cuh\"\n#include \"fragment.cu\"\n");
    g_autoptr(outcome) run = LINT_JSON("--strict", ".");

    assert_status(run, 0);
    assert_int_equal(int_at(run->report, "summary/kernels_analyzed"), 2);
}

static void system_headers_are_not_reported_on(void **state G_GNUC_UNUSED)
{
    write_text("vendor/kernel.cuh", STRIDED_KERNEL);
    write_text("k.cu", "#include <kernel.cuh>\n" COALESCED_KERNEL);
    g_autoptr(outcome) own = LINT_JSON("k.cu", "--", "-Ivendor");
    g_autoptr(outcome) foreign = LINT_JSON("k.cu", "--", "-isystem", "vendor");

    assert_findings(own, "vendor/kernel.cuh:4:5 uncoalesced-access");
    assert_findings(foreign, "");
}

static void a_file_without_kernels_says_so(void **state G_GNUC_UNUSED)
{
    write_text("empty.cu", "");
    g_autoptr(outcome) run = LINT("empty.cu");

    assert_status(run, 0);
    assert_matches(run->out, "*0 analyzed*");
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, variants, check_variant);
    add_function(tests, standard_input_is_a_file_in_the_working_folder);
    add_function(tests, folders_are_searched_and_reported_in_order);
    add_function(tests, a_bundle_in_the_folder_is_passed_over);
    add_function(tests, a_shared_header_is_reported_once);
    add_function(tests, a_fragment_that_needs_its_includer_is_no_failure);
    add_function(tests, system_headers_are_not_reported_on);
    add_function(tests, a_file_without_kernels_says_so);
    return run_in_scratch_folders(tests);
}
