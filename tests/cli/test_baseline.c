/* Baselines: what stays accepted as the code changes, what is new, and what goes stale. */
#include <glib/gstdio.h>
#include "tests/support/linter.h"

#define WITH(name, body) "__global__ void " name "(float *a, int n) {\nint i = threadIdx.x;\n" body "\n}\n"
#define OLD WITH("old", "a[i * n] = 0;")
#define PUT "__device__ void put(float *p) { *p = 0; }\n"
#define STEPPED(launch)                                                                                      \
    "template <int S> " WITH("k", "a[i * S] = 0;") "void run(float *a) { k<1><<<1, 32>>>(a, 0);\n" launch    \
                                                   "\n}"

static void write_baseline(const char *path)
{
    g_autoptr(outcome) run = LINT("--write-baseline", "ci/base.json", path);

    assert_status(run, 0);
}

static void start_with(const char *source)
{
    write_text("src/k.cu", source);
    g_mkdir("ci", 0777);
    write_baseline("src");
}

static const struct change {
    const char *name, *before, *after, *findings;
    int n_stale;
} changes[] = {
    {"nothing", OLD, OLD, "", 0},
    {"moved and reformatted", OLD, "\n\n" WITH("old", "  a[i /* row */\n *n] = 1;"), "", 0},
    {"a second one like it", OLD, WITH("old", "a[i * n] = 0;\na[i * n] = 1;"),
     "src/k.cu:4:1 uncoalesced-access", 0},
    {"another kernel", OLD, OLD WITH("added", "a[i * n] = 0;"), "src/k.cu:7:1 uncoalesced-access", 0},
    {"another expression", OLD, WITH("old", "a[i * n + 1] = 0;"), "src/k.cu:3:1 uncoalesced-access", 1},
    {"mended", OLD, WITH("old", "a[i] = 0;"), "", 1},
    {"one of two mended", WITH("old", "a[i * n] = 0;\na[i * n] = 1;"), OLD, "", 1},
    {"a note", WITH("old", "a[i + 1] = 0;"), WITH("old", "a[i + 1] = 0;"), "", 0},
    {"a note that became a warning", "#define S 2\n" WITH("old", "__shared__ int s[8192]; s[i * S] = 0;"),
     "#define S 32\n" WITH("old", "__shared__ int s[8192]; s[i * S] = 0;"), "src/k.cu:4:25 bank-conflict", 1},
    {"skipped is not mended", OLD WITH("fine", ""), WITH("old", "a[i * n] = oops;") WITH("fine", ""), "", 0},
    {"inactive is not mended", OLD, WITH("old", "a[i] = 1;\n#ifdef WIDE\na[i * n] = 0;\n#endif"), "", 0},
    {"indirect is not mended", OLD, WITH("old", "i = a[i];\na[i * n] = 0;"), "src/k.cu:4:1 indirect-access",
     0},
    {"mended with the same words", OLD,
     WITH("old", "i = blockIdx.x;\na[i * n] = 0;") "void host(float *a, int i, int n) { a[i * n] = 0; }", "",
     1},
    {"mended beside an error", OLD,
     WITH("old", "a[i] = 0;") "void host(float *a, int i, int n) { a[i * n] = oops; }", "", 1},
    {"only its address is left", OLD, WITH("old", "float *row = &a[i * n];\nrow[i - i * n] = 0;"), "", 1},
    {"an inactive atomic", WITH("old", "atomicAdd(&a[i * n], 1);"),
     WITH("old", "a[i] = 0;\n#ifdef SUM\natomicAdd(&a[i * n], 1);\n#endif"), "", 0},
    {"silenced in dead code", OLD,
     WITH("old", "if (sizeof(float) > 4)\na[i * n] = 0; // NO"
                 "LINT"),
     "", 1},
    {"a helper's caller is skipped", PUT WITH("old", "put(a + i * n);") WITH("fine", "put(a + i);"),
     PUT WITH("old", "put(a + i * n); oops;") WITH("fine", "put(a + i);"), "", 0},
    {"an instantiation is lost", STEPPED("k<64><<<1, 32>>>(a, 0);"), STEPPED("k<64><<<1, 32>>>(oops, 0);"),
     "", 0},
    {"an instantiation is removed", STEPPED("k<64><<<1, 32>>>(a, 0);"), STEPPED(""), "", 1},
    {"a launch is lost", WITH("k", "a[i] = 0;") "void run(float *a) { k<<<4, 32>>>(a, 0); }",
     WITH("k", "a[i] = 0;") "void run(oops *a) { k<<<4, 32>>>(a, 0); }", "", 0},
    {"a helper's new caller", "__device__ void put(float *p) { *p = 0; }\n" WITH("old", "put(a + i * n);"),
     "__device__ void put(float *p) { *p = 0; }\n" WITH("added", "put(a + i * n);")
         WITH("old", "put(a + i * n);"),
     "", 0},
};

static void check_change(void **state)
{
    const struct change *change = *state;

    start_with(change->before);
    write_text("src/k.cu", change->after);
    g_autoptr(outcome) run = LINT_JSON("--baseline", "ci/base.json", "src");

    assert_findings(run, change->findings);
    assert_status(run, *change->findings && !strstr(change->findings, "indirect-access"));
    assert_int_equal(json_array_size(json_at(run->report, "stale")), change->n_stale);
}

static void a_moved_file_keeps_its_entries_and_a_copy_does_not(void **state G_GNUC_UNUSED)
{
    start_with(OLD);
    write_text("src/other.cu", OLD);
    g_autoptr(outcome) copied = LINT_JSON("--baseline", "ci/base.json", "src");

    g_remove("src/k.cu");
    g_autoptr(outcome) moved = LINT_JSON("--baseline", "ci/base.json", "src");

    assert_findings(copied, "src/other.cu:3:1 uncoalesced-access");
    assert_findings(moved, "");
    assert_int_equal(json_array_size(json_at(moved->report, "stale")), 0);
}

static void a_file_that_is_moved_and_copied_is_accepted_once(void **state G_GNUC_UNUSED)
{
    start_with(OLD);
    assert_int_equal(g_rename("src/k.cu", "src/first.cu"), 0);
    write_text("src/second.cu", OLD);
    g_autoptr(outcome) run = LINT_JSON("--baseline", "ci/base.json", "src");

    assert_findings(run, "src/second.cu:3:1 uncoalesced-access");
    assert_status(run, 1);
}

static void twins_that_both_move_keep_an_entry_each(void **state G_GNUC_UNUSED)
{
    write_text("src/twin.cu", OLD);
    start_with(OLD);
    assert_int_equal(g_rename("src", "lib"), 0);
    g_autoptr(outcome) run = LINT_JSON("--baseline", "ci/base.json", ".");

    assert_findings(run, "");
    assert_int_equal(json_array_size(json_at(run->report, "stale")), 0);
}

static void an_entry_follows_a_file_that_moves_out_of_a_partial_run(void **state G_GNUC_UNUSED)
{
    write_text("src/k.cu", OLD);
    write_text("src/fine.cu", WITH("fine", ""));
    write_text("lib/other.cu", WITH("other", "a[i * n] = 0;"));
    g_mkdir("ci", 0777);
    write_baseline(".");
    assert_int_equal(g_rename("src/k.cu", "lib/k.cu"), 0);
    write_baseline("src");
    g_autofree char *kept = read_text("ci/base.json");

    write_baseline("lib/k.cu");
    g_autofree char *moved = read_text("ci/base.json");

    assert_matches(kept, "*src/k.cu*");
    assert_matches(moved, "*lib/k.cu*");
    assert_null(strstr(moved, "src/k.cu"));
}

static const struct blindness {
    const char *name, *configuration, *path;
} blindnesses[] = {
    {"its includer does not find a header", "", "."},
    {"a header is excluded", "{flags: -Iinclude, exclude: include}", "."},
    {"a header is linted without its includer", "flags: -Iinclude", "include"},
};

static void check_blindness(void **state)
{
    const struct blindness *blindness = *state;

    write_text("include/k.cuh", WITH("k", "a[threadIdx.y * 64 + i] = 0;"));
    write_text("src/k.cu", "#include \"k.cuh\"\nvoid run(float *a) { k<<<1, dim3(1, 32)>>>(a, 0); }");
    write_text(".cuda-coalesce-lint.yaml", "flags: -Iinclude");
    g_mkdir("ci", 0777);
    write_baseline(".");
    g_autofree char *before = read_text("ci/base.json");

    write_text(".cuda-coalesce-lint.yaml", blindness->configuration);
    g_autoptr(outcome) run = LINT_JSON("--baseline", "ci/base.json", blindness->path);

    assert_matches(before, "*k.cuh*threadIdx.y*");
    assert_int_equal(json_array_size(json_at(run->report, "stale")), 0);
}

static void it_works_from_any_folder_and_through_the_configuration(void **state G_GNUC_UNUSED)
{
    start_with(OLD);
    write_text(".cuda-coalesce-lint.yaml", "baseline: ci/base.json");
    assert_int_equal(g_chdir("src"), 0);
    g_autoptr(outcome) accepted = LINT("k.cu"), all = LINT("--no-baseline", "k.cu");

    assert_int_equal(g_chdir(".."), 0);
    assert_status(accepted, 0);
    assert_matches(accepted->out, "*0 warnings; 1 in the baseline.\n");
    assert_status(all, 1);
}

static void a_partial_run_neither_doubts_nor_drops_other_entries(void **state G_GNUC_UNUSED)
{
    write_text("src/other.cu", WITH("other", "a[i * n] = 0;"));
    start_with(OLD);
    write_text("src/k.cu", WITH("old", ""));
    g_autoptr(outcome) part = LINT("--baseline", "ci/base.json", "src/k.cu");
    g_autoptr(outcome) narrowed = LINT("--baseline", "ci/base.json", "--ignore", "uncoalesced-access", "src");

    write_baseline("src/k.cu");
    g_autofree char *text = read_text("ci/base.json");

    assert_matches(part->out, "src/k.cu: *stale entry: uncoalesced-access of `a[i*n]` in `old`*");
    assert_null(strstr(part->out, "other"));
    assert_null(strstr(narrowed->out, "stale"));
    assert_string_equal(text, "{\n  \"version\": 1,\n  \"entries\": [\n    {\"file\": \"../src/other.cu\", "
                              "\"kernel\": \"other\", \"rule\": "
                              "\"uncoalesced-access\", \"expression\": \"a[i*n]\", \"severity\": "
                              "\"warning\", \"count\": 1}\n  ]\n}\n");
}

static void a_shared_header_counts_once(void **state G_GNUC_UNUSED)
{
    write_text("src/k.cuh", OLD);
    write_text("src/other.cu", "#include \"k.cuh\"\n");
    start_with("#include \"k.cuh\"\n");
    write_text("src/k.cuh", WITH("old", "a[i * n] = 0;\na[i * n] = 1;"));
    g_autoptr(outcome) run = LINT_JSON("--baseline", "ci/base.json", "src");

    assert_findings(run, "src/k.cuh:4:1 uncoalesced-access");
    assert_int_equal(int_at(run->report, "summary/findings_in_baseline"), 1);
}

static const struct damage {
    const char *name, *text, *message;
} damages[] = {
    {"source code", OLD, "*base.json: it is not a baseline*"},
    {"a report", "{\"version\": 1, \"findings\": []}", "*not a baseline*"},
    {"a later version", "{\"version\": 2, \"entries\": []}", "*format version 2*"},
    {"a merge conflict", "{\n<<<<<<< HEAD\n", "*merge conflict*"},
    {"an entry cut short", "{\"version\": 1, \"entries\": [{\"file\": \"k.cu\"}]}", "*entry 1 needs*"},
};

static void check_damage(void **state)
{
    const struct damage *damage = *state;

    write_text("k.cu", OLD);
    write_text("base.json", damage->text);
    for (const char *const *option = LIST("--baseline", "--write-baseline"); *option; option++) {
        g_autoptr(outcome) run = LINT(*option, "base.json", "k.cu");
        g_autofree char *text = read_text("base.json");

        assert_status(run, 2);
        assert_matches(run->err, damage->message);
        assert_string_equal(text, damage->text);
    }
}

static void an_absent_or_unwritable_one_is_an_error(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", OLD);
    g_autoptr(outcome) absent = LINT("--baseline", "base.json", "k.cu"),
                       unwritable = LINT("--write-baseline", "no/base.json", "k.cu");

    assert_status(absent, 2);
    assert_matches(absent->err, "*base.json: *--write-baseline*");
    assert_status(unwritable, 2);
    assert_matches(unwritable->err, "*could not be written*");
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, changes, check_change);
    add_table(tests, damages, check_damage);
    add_function(tests, a_moved_file_keeps_its_entries_and_a_copy_does_not);
    add_table(tests, blindnesses, check_blindness);
    add_function(tests, a_file_that_is_moved_and_copied_is_accepted_once);
    add_function(tests, twins_that_both_move_keep_an_entry_each);
    add_function(tests, an_entry_follows_a_file_that_moves_out_of_a_partial_run);
    add_function(tests, it_works_from_any_folder_and_through_the_configuration);
    add_function(tests, a_partial_run_neither_doubts_nor_drops_other_entries);
    add_function(tests, a_shared_header_counts_once);
    add_function(tests, an_absent_or_unwritable_one_is_an_error);
    return run_in_scratch_folders(tests);
}
