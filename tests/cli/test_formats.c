/* What the text, gcc and JSON reports say, and when they use colour. */
#include "tests/support/linter.h"

#define LAUNCH "void run(float *a, int pitch) { clear_column<<<4, 128>>>(a, pitch); }\n"
#define GATHER "__global__ void gather(float *a, int *index) { a[index[threadIdx.x]] = 0; }\n"

static void text_shows_the_evidence_and_the_cure(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", STRIDED_KERNEL LAUNCH);
    g_autoptr(outcome) run = LINT("k.cu");

    assert_status(run, 1);
    assert_matches(run->out,
                   "k.cu:4:5: warning: 32 sectors per request where 4 would do [uncoalesced-access]\n"
                   "   4 |     a[i * pitch] = 0.0f;\n"
                   "     |     ^~~~~~~~~~~~ store of `a`\n"
                   "*lanes *sectors [#.......]*"
                   "*differ in `i`, so they are `pitch * 4` bytes apart\n"
                   "*assuming*`pitch`*"
                   "*blocks of 128 threads, from the launch at k.cu:6\n"
                   "*help: *1 warning.\n");
    assert_string_equal(run->err, "");
}

static void the_summary_ranks_kernels_and_counts_the_undecided(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", KERNEL("mild", "2 * i") KERNEL("severe", "8 * i") GATHER
               "void run(float *a) { mild<<<4, 128>>>(a, 0); severe<<<4, 128>>>(a, 0); }\n");
    g_autoptr(outcome) run = LINT("k.cu");

    assert_matches(run->out, "*wasted traffic*severe*mild*3 analyzed*3 decided, 1 indirect, 0 unknown*");
}

static void a_helper_is_reported_once_with_its_callers(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", "__device__ void clear(float *a, int i) { a[64 * i] = 0; }\n"
                       "__device__ void middle(float *a) { clear(a, threadIdx.x); }\n"
                       "__global__ void one(float *a) { middle(a); middle(a + 8); }\n"
                       "__global__ void two(float *a) { middle(a); }\n");
    g_autoptr(outcome) run = LINT("k.cu");

    assert_matches(run->out, "k.cu:1:42: warning:*from `middle` at k.cu:2*from `???` at k.cu:*1 warning.\n");
}

static void guessed_template_arguments_are_owned_up_to(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", "template <typename T> __global__ void k(T *a, int n) { a[threadIdx.x * n] = 0; }\n");
    g_autoptr(outcome) run = LINT("k.cu");

    assert_matches(run->out, "*warning:*plausible*");
}

static void inactive_kernels_are_named(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", "#ifdef WITH_CUDA\n"
                       "__global__ void __launch_bounds__((2 + 2) * 16) optional(float *a) { a[0] = 0; }\n"
                       "#endif\n"
                       "__global__ void recent(float *a) {\n"
                       "#if __CUDA_ARCH__ >= 900\n"
                       "    a[0] = 0;\n"
                       "#endif\n"
                       "}\n"
                       "#if 0\n"
                       "__global__ void retired(float *a) { a[0] = 0; }\n"
                       "#endif\n");
    g_autoptr(outcome) plain = LINT_JSON("k.cu");
    g_autoptr(outcome) configured = LINT_JSON("--arch", "sm_90", "k.cu", "--", "-DWITH_CUDA");

    assert_int_equal(json_array_size(json_at(plain->report, "files/0/messages")), 2);
    assert_matches(string_at(plain->report, "files/0/messages/0"), "*line 1, with `optional`*-DNAME*");
    assert_matches(string_at(plain->report, "files/0/messages/1"), "*line 5, with `recent`*--arch*");
    assert_int_equal(json_array_size(json_at(configured->report, "files/0/messages")), 0);
}

static const struct advice {
    const char *name, *text, *help;
} advices[] = {
    {"advice on a narrow block",
     "// cuda-coalesce-lint: block=2,64\n"
     "__global__ void k(float *a) { a[threadIdx.y * 1024 + threadIdx.x] = 0; }\n",
     "*only 2 wide in x*"},
    {"advice on whole structs",
     "struct State { int words[40]; };\n"
     "__global__ void k(State *to, State from) { to[threadIdx.x] = from; }\n",
     "*whole element of 160 bytes, 4 at a time*"},
    {"advice on an increment", "__global__ void k(float *a, int inc) { a[threadIdx.x * inc] = 0; }\n",
     "*`inc` is one element*--param*"},
};

static void check_advice(void **state)
{
    const struct advice *advice = *state;

    write_text("k.cu", advice->text);
    g_autoptr(outcome) run = LINT_JSON("k.cu");

    assert_matches(string_at(run->report, "findings/0/help"), advice->help);
}

static void the_assumption_names_the_size_between_lanes(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", "__global__ void k(float *a, int w, int h, int d, int apart, int p, int q, int r) {\n"
                       "    int i = threadIdx.x;\n"
                       "    a[i % w * apart + i / w * p + i / h * q + i / d * r + blockIdx.x] = 0;\n"
                       "}\n");
    g_autoptr(outcome) run = LINT_JSON("k.cu");

    assert_matches(string_at(run->report, "findings/0/assumption"), "`apart`, *");
}

static void gcc_format_is_one_line_per_finding(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", STRIDED_KERNEL GATHER);
    g_autoptr(outcome) warnings = LINT("--format", "gcc", "k.cu");
    g_autoptr(outcome) all = LINT("--format", "gcc", "--severity", "note", "k.cu");

    assert_status(warnings, 1);
    assert_matches(warnings->out, "k.cu:4:5: warning: *32 sectors*[uncoalesced-access]\n");
    assert_string_equal(strchr(warnings->out, '\n'), "\n");
    assert_matches(strchr(all->out, '\n'), "\nk.cu:6:48: note: *[indirect-access]\n");
}

static void assert_has_members(const json_t *object, const char *members)
{
    json_t *wanted = json_loads(members, 0, NULL), *value;
    const char *key;

    assert_non_null(wanted);
    json_object_foreach(wanted, key, value)
    {
        if (!json_equal(json_object_get(object, key), value))
            fail_msg("\"%s\" is wrong in %s", key, json_dumps(object, 0));
    }
    json_decref(wanted);
}

#define JSON_TEXT(...) #__VA_ARGS__

static void json_has_the_promised_fields(void **state G_GNUC_UNUSED)
{
    /* clang-format off */
    static const char *const parts[][2] = {
        {"", JSON_TEXT({"version": 1, "fixes": []})},
        {"files/0", JSON_TEXT({"path": "k.cu", "status": "analyzed", "messages": []})},
        {"kernels/0", JSON_TEXT({"name": "clear_column", "file": "k.cu", "line": 1, "block": [128, 1, 1]})},
        {"kernels/0/accesses/0", JSON_TEXT({"file": "k.cu", "line": 4, "column": 5, "array": "a",
            "space": "global", "op": "store", "bytes": 4, "pattern": "strided", "certainty": "assumed",
            "sectors": 32, "ideal_sectors": 4})},
        {"kernels/1/accesses/1", JSON_TEXT({"pattern": "indirect", "sectors": null, "ideal_sectors": null})},
        {"findings/0", JSON_TEXT({"rule": "uncoalesced-access", "severity": "warning", "file": "k.cu",
            "line": 4, "column": 5, "kernel": "clear_column"})},
    };
    /* clang-format on */

    write_text("k.cu", STRIDED_KERNEL GATHER LAUNCH);
    g_autoptr(outcome) run = LINT_JSON("k.cu");

    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        assert_has_members(json_at(run->report, parts[i][0]), parts[i][1]);
    assert_matches(string_at(run->report, "findings/0/message"), "*32 sectors*assuming `pitch`*");
}

static const struct display {
    const char *name;
    const char *const *environment;
    bool is_terminal, has_colour;
} displays[] = {
    {"colour on a terminal", NULL, true, true},
    {"none in a file", NULL, false, false},
    {"none with NO_COLOR", LIST("NO_COLOR=1"), true, false},
    {"colour with an empty NO_COLOR", LIST("NO_COLOR="), true, true},
    {"none on a dumb terminal", LIST("TERM=dumb"), true, false},
};

static void check_display(void **state)
{
    const struct display *display = *state;

    write_text("k.cu", STRIDED_KERNEL);
    g_autoptr(outcome) run = run_linter((struct invocation){.arguments = LIST("k.cu"),
                                                            .environment = display->environment,
                                                            .is_on_terminal = display->is_terminal});

    assert_status(run, 1);
    assert_int_equal(strchr(run->out, '\033') != NULL, display->has_colour);
}

static void progress_shows_only_on_a_terminal(void **state G_GNUC_UNUSED)
{
    write_text("a.cu", COALESCED_KERNEL);
    write_text("b.cu", COALESCED_KERNEL);
    g_autoptr(outcome) shown =
        run_linter((struct invocation){.arguments = LIST("."), .is_on_terminal = true});
    g_autoptr(outcome) redirected = LINT(".");

    assert_matches(shown->out, "*[?/2] ?.cu*");
    assert_string_equal(redirected->err, "");
}

static void control_characters_in_the_source_do_not_reach_the_terminal(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", KERNEL("k", "i * pitch /* \033[2J */"));
    g_autoptr(outcome) run = LINT("k.cu");

    assert_status(run, 1);
    assert_null(strchr(run->out, '\033'));
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, text_shows_the_evidence_and_the_cure);
    add_function(tests, the_summary_ranks_kernels_and_counts_the_undecided);
    add_function(tests, a_helper_is_reported_once_with_its_callers);
    add_function(tests, guessed_template_arguments_are_owned_up_to);
    add_function(tests, inactive_kernels_are_named);
    add_table(tests, advices, check_advice);
    add_function(tests, the_assumption_names_the_size_between_lanes);
    add_function(tests, gcc_format_is_one_line_per_finding);
    add_function(tests, json_has_the_promised_fields);
    add_table(tests, displays, check_display);
    add_function(tests, progress_shows_only_on_a_terminal);
    add_function(tests, control_characters_in_the_source_do_not_reach_the_terminal);
    return run_in_scratch_folders(tests);
}
