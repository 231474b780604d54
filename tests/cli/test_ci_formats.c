/* SARIF and GitHub's annotations. */
#include "cli/reports/reports.h"
#include "tests/support/linter.h"

enum { N_RANDOM_EDITS = 150, MAX_LINES = 24 };

#define SARIF(...)                                                                                           \
    run_linter((struct invocation){.arguments = LIST("--format=sarif", __VA_ARGS__),                         \
                                   .environment = LIST("GITHUB_WORKSPACE=.")})
#define PLACE "runs/0/results/0/locations/0/physicalLocation/"

static void a_result_has_its_rule_and_place(void **state G_GNUC_UNUSED)
{
    write_text(
        "a b/caf\xc3\xa9#.cu",
        "__global__ void k(float *a) {\n/*\xf0\x9f\x98\x80\xc3\xa9*/a[threadIdx.x * 64] = 0; }\n" KERNEL(
            "broken", "oops"));
    g_autoptr(outcome) run = SARIF(".");
    const json_t *rule = json_array_get(json_at(run->report, "runs/0/tool/driver/rules"),
                                        int_at(run->report, "runs/0/results/0/ruleIndex"));

    assert_status(run, 1);
    assert_string_equal(string_at(rule, "id"), "uncoalesced-access");
    assert_matches(string_at(rule, "help/markdown"), "*Bad:\n\n```cuda\n__global__*");
    assert_string_equal(string_at(run->report, PLACE "artifactLocation/uri"), "a%20b/caf%C3%A9%23.cu");
    assert_int_equal(int_at(run->report, PLACE "region/startColumn"), 8);
    assert_int_equal(int_at(run->report, PLACE "region/endColumn"), 27);
    assert_matches(string_at(run->report, "runs/0/invocations/0/toolExecutionNotifications/0/message/text"),
                   "`broken` was skipped*");
}

static const char *fingerprint(const outcome *run, size_t index)
{
    return json_string_value(json_object_get(
        json_at(json_array_get(json_at(run->report, "runs/0/results"), index), "partialFingerprints"),
        "ruleKernelExpression/v1"));
}

static void fingerprints_survive_moved_lines_and_tell_twins_apart(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", "__global__ void k(float *a) { a[threadIdx.x*64] = 0; a[threadIdx.x*64] = 1; }\n");
    g_autoptr(outcome) before = SARIF("k.cu");

    write_text("k.cu", STRIDED_KERNEL
               "__global__ void k(float *a)\n{\n  a[threadIdx.x * 64] = 0;\n  a[threadIdx.x * 64] = 1;\n}\n");
    g_autoptr(outcome) after = SARIF("./k.cu");

    assert_string_not_equal(fingerprint(before, 0), fingerprint(before, 1));
    assert_string_equal(fingerprint(before, 0), fingerprint(after, 1));
    assert_string_equal(fingerprint(before, 1), fingerprint(after, 2));
}

static void annotations_are_escaped_and_relative_to_the_workspace(void **state G_GNUC_UNUSED)
{
    write_text("src/a,b:%\n::error::.cu",
               "__global__ void k(float *a) {\na[threadIdx.x % 32 * 64] = 0; }\n" KERNEL("broken", "oops"));
    g_autoptr(outcome) run = run_linter((struct invocation){.arguments = LIST("--format=github", "src"),
                                                            .environment = LIST("GITHUB_WORKSPACE=src")});

    assert_status(run, 1);
    assert_matches(run->out, "::warning "
                             "file=a%2Cb%3A%25%0A%3A%3Aerror%3A%3A.cu,line=2,endLine=2,col=1,endColumn=25,"
                             "title=cuda-coalesce-lint (uncoalesced-access)::store of `a`*%0Ahelp: *\n"
                             "::notice file=a*::`broken` was skipped*\nKernels: 1 analyzed, 1 skipped*");
    assert_null(strstr(run->out, "\n::error"));
}

static GString *random_text(GRand *random)
{
    static const char *const lines[] = {"a\n",  "a\n",  "b\n",    "b\n",  "\n",         "c\r\n",
                                        "-d\n", "+e\n", "@@ f\n", "\\\n", "\xc3\xa9\n", "\xe9\n"};
    GString *text = g_string_new(g_rand_int_range(random, 0, 4) ? "" : "\xef\xbb\xbf");

    for (int n = g_rand_int_range(random, 1, MAX_LINES); n > 0; n--)
        g_string_append(text, lines[g_rand_int_range(random, 0, G_N_ELEMENTS(lines))]);
    return g_string_append(text, g_rand_boolean(random) ? "" : "end");
}

static size_t line_offset(const GString *text, int line)
{
    const char *at = text->str;

    while (--line)
        at = strchr(at, '\n') + 1;
    return at - text->str;
}

static void replace(GString *text, const GString *original, const json_t *replacement)
{
    const json_t *region = json_at(replacement, "deletedRegion");
    const char *binary = json_string_value(json_at(replacement, "insertedContent/binary"));
    size_t begin = binary ? (size_t)int_at(region, "byteOffset")
                          : line_offset(original, int_at(region, "startLine")),
           end = binary ? begin + int_at(region, "byteLength")
                        : line_offset(original, int_at(region, "endLine")),
           n_bytes = 0;
    g_autofree guchar *bytes = binary ? g_base64_decode(binary, &n_bytes) : NULL;

    g_string_erase(text, (gssize)begin, (gssize)(end - begin));
    g_string_insert_len(text, (gssize)begin,
                        binary ? (const char *)bytes : string_at(replacement, "insertedContent/text"),
                        binary ? (gssize)n_bytes : -1);
}

static json_t *encoded(const GString *text)
{
    return ccl_json_take_text(g_base64_encode((const guchar *)text->str, text->len));
}

static void replacements_rebuild_any_edit(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int n = 0; n < N_RANDOM_EDITS; n++) {
        g_autoptr(GString) before = random_text(random), after = random_text(random),
                           text = g_string_new(before->str);
        json_auto_t *edit = json_pack("{so so}", "before", encoded(before), "after", encoded(after)),
                    *replacements = ccl_sarif_replacements(edit);

        for (size_t i = json_array_size(replacements); i-- > 0;)
            replace(text, before, json_array_get(replacements, i));
        assert_string_equal(text->str, after->str);
    }
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, a_result_has_its_rule_and_place);
    add_function(tests, fingerprints_survive_moved_lines_and_tell_twins_apart);
    add_function(tests, annotations_are_escaped_and_relative_to_the_workspace);
    add_function(tests, replacements_rebuild_any_edit);
    return run_in_scratch_folders(tests);
}
