/* A suppression is called unused only where the analysis shows that nothing needs it. */
#include "tests/support/linter.h"

/* In two parts, so that clang-tidy does not take these strings for its own comments. */
#define MARK                                                                                                 \
    "// NO"                                                                                                  \
    "LINT"
#define SILENCE " " MARK "(uncoalesced-access)"

static const struct comment {
    const char *name, *body, *message; /* NULL if it stands */
} comments[] = {
    {"in use", "a[i * n] = 0;" SILENCE, NULL},
    {"one of two rules in use", "a[i * n] = 0; " MARK "(bank-conflict, uncoalesced-access)", NULL},
    {"mended", "a[i] = 0;" SILENCE, "there is no `uncoalesced-access` here to silence"},
    {"left behind", "int j = i;" SILENCE, "there is no*"},
    {"next line", MARK "NEXTLINE(uncoalesced-access)\na[i] = 0;", "there is no*"},
    {"range", MARK "BEGIN(bank-conflict)\na[i] = 0;\n" MARK "END(bank-conflict)",
     "there is no `bank-conflict`*"},
    {"range with no end", MARK "BEGIN(uncoalesced-access)\na[i] = 0;", "this range has no end*"},
    {"misspelt", "a[i] = 0; " MARK "(uncoalesed-access)", "*the nearest is `uncoalesced-access`"},
    {"bare", "a[i] = 0; " MARK, NULL},
    {"another tool's", "a[i] = 0; " MARK "(bugprone-branch-clone)", NULL},
    {"inactive", "#ifdef WIDE\na[i * n] = 0;" SILENCE "\n#endif", NULL},
    {"dead under these constants", "if (sizeof(float) > 4)\na[i * n] = 0;" SILENCE, NULL},
    {"indirect, so for trace", "a[(int)a[i]] = 0;" SILENCE, NULL},
    {"a rule of trace", "a[i] = 0; " MARK "(runtime-fault)", NULL},
    {"at a call", "put(a + i * n);" SILENCE, NULL},
    {"at a mended call", "put(a + i);" SILENCE, "there is no*"},
};

static void check_comment(void **state)
{
    const struct comment *comment = *state;
    g_autofree char *source = g_strconcat("__device__ void put(float *p) { *p = 0; }\n__global__ void "
                                          "k(float *a, int n) {\nint i = threadIdx.x;\n",
                                          comment->body, "\n}\n", NULL);

    write_text("k.cu", source);
    g_autoptr(outcome) run = LINT_JSON("--unused-suppressions", "--severity=warning", "k.cu"),
                       unasked = LINT("k.cu");

    assert_status(unasked, 0);
    assert_status(run, comment->message != NULL);
    assert_findings(run, comment->message ? "k.cu:4:* unused-suppression" : "");
    if (comment->message)
        assert_matches(string_at(run->report, "findings/0/message"), comment->message);
}

static void one_file_that_needs_it_is_enough(void **state G_GNUC_UNUSED)
{
    write_text("k.cuh", "__global__ void k(float *a) {\na[threadIdx.x * STEP] = 0;" SILENCE "\n}\n");
    write_text("a.cu", "#define STEP 1\n#include \"k.cuh\"\n");
    write_text("b.cu", "#define STEP 64\n#include \"k.cuh\"\n");
    g_autoptr(outcome) one = LINT_JSON("--select=unused-suppression", "a.cu"),
                       both = LINT_JSON("--select=unused-suppression", ".");

    write_text("b.cu", "#define STEP 1\n#include \"k.cuh\"\n");
    g_autoptr(outcome) none = LINT_JSON("--select=unused-suppression", ".");

    assert_findings(one, "");
    assert_findings(both, "");
    assert_findings(none, "k.cuh:2:31 unused-suppression");
}

#define SHARED                                                                                               \
    "__device__ void put(float *p) { *p = 0; }" SILENCE "\n"                                                 \
    "template <int S> __global__ void k(float *a) { put(a + threadIdx.x * S); }\n"                           \
    "static void run(float *a) { k<1><<<1, 32>>>(a); }\n"
#define INCLUDE "#include \"k.cuh\"\n"

static const struct user {
    const char *name, *text;
} users[] = {
    {"a skipped caller", INCLUDE "__global__ void m(float *a) { put(a + threadIdx.x * 64); oops; }"},
    {"an inactive caller",
     INCLUDE "#ifdef M\n__global__ void m(float *a) { put(a + threadIdx.x * 64); }\n#endif"},
    {"an undecided caller", INCLUDE "__global__ void m(float *a) { put(a + (int)a[threadIdx.x]); }"},
    {"a launch with an error", INCLUDE "void m() { k<64><<<1, 32>>>(oops); }"},
    {"a file that misses the header", "#include <k.cuh>\nvoid m(float *a) { k<64><<<1, 32>>>(a); }"},
};

static void check_unseen_user(void **state)
{
    const struct user *user = *state;

    write_text("k.cuh", SHARED);
    write_text("a.cu", INCLUDE);
    g_autoptr(outcome) alone = LINT_JSON("--select=unused-suppression", ".");

    write_text("b.cu", user->text);
    g_autoptr(outcome) run = LINT_JSON("--select=unused-suppression", ".");

    assert_findings(alone, "k.cuh:1:* unused-suppression");
    assert_findings(run, "");
}

static void the_comments_of_rewrites_stand(void **state G_GNUC_UNUSED)
{
    g_autoptr(GDir) cases = g_dir_open(CCL_SOURCE_DIR "/tests/transforms/cases", 0, NULL);

    for (const char *name; (name = g_dir_read_name(cases));) {
        g_autofree char *path = g_build_filename(CCL_SOURCE_DIR "/tests/transforms/cases", name, NULL);
        g_autofree char *text = g_str_has_suffix(name, ".fixed") ? read_text(path) : NULL;
        g_autofree char *copy = g_strconcat(name, ".cu", NULL);

        if (text && strstr(text, MARK))
            write_text(copy, text);
    }
    g_autoptr(outcome) run = LINT_JSON("--select=unused-suppression", ".");

    assert_true(int_at(run->report, "summary/kernels_analyzed") > 5);
    assert_findings(run, "");
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, comments, check_comment);
    add_table(tests, users, check_unseen_user);
    add_function(tests, the_comments_of_rewrites_stand);
    add_function(tests, one_file_that_needs_it_is_enough);
    return run_in_scratch_folders(tests);
}
