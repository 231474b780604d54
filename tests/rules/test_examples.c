/* The examples that `explain` prints are true: the bad one draws its rule, and the good one nothing. */
#include "rules/page.h"
#include "rules/suppression.h"
#include "tests/support/linter.h"

static outcome *lint_example(const char *page, const char *heading, const char *next_heading)
{
    const char *begin = strstr(page, heading),
               *end = next_heading ? strstr(page, next_heading) : strchr(page, 0);

    assert_true(begin && end && begin < end);
    g_autofree char *code = g_strndup(begin + strlen(heading), end - begin - strlen(heading));

    return run_linter((struct invocation){
        .arguments = LIST("--format", "json", "--strict", "--unused-suppressions", "-"), .input = code});
}

static void check_examples(void **state)
{
    const struct ccl_rule *rule = *state;
    g_autoptr(outcome) page = LINT("explain", rule->name);

    assert_status(page, 0);
    assert_non_null(strstr(page->out, rule->explanation));
    if (!rule->check_access && !rule->check_launch && !rule->check_kernel &&
        !g_str_equal(rule->name, CCL_UNUSED_SUPPRESSION))
        return; /* Only running the code shows what such a rule finds. */
    g_autoptr(outcome) bad = lint_example(page->out, "\nBad:\n", "\nGood:\n");
    g_autoptr(outcome) good = lint_example(page->out, "\nGood:\n", NULL);

    assert_status(bad, rule->severity > CCL_NOTE);
    assert_string_equal(string_at(bad->report, "findings/0/rule"), rule->name);
    assert_string_equal(string_at(bad->report, "findings/0/severity"), ccl_severity_name(rule->severity));
    assert_status(good, 0);
    assert_findings(good, "");
    assert_true(int_at(good->report, "summary/accesses_decided") > 0);
}

static void explain_lists_every_rule(void **state G_GNUC_UNUSED)
{
    g_autoptr(outcome) list = LINT("explain");

    assert_status(list, 0);
    for (const struct ccl_rule *const *rule = ccl_rules; *rule; rule++)
        assert_true(strstr(list->out, (*rule)->name) && strstr(list->out, (*rule)->title));
}

/* With CCL_TEST_REFRESH set, write the page instead. */
static void the_manual_has_the_rules_own_text(void **state G_GNUC_UNUSED)
{
    const char *path = CCL_SOURCE_DIR "/docs/rules.md";
    g_autoptr(GString) wanted = g_string_new(
        "# Rules\n\n<!-- Made from rules/*.c by: CCL_TEST_REFRESH=1 build/tests/rules/test_examples -->\n\n"
        "`cuda-coalesce-lint explain RULE` prints the same text.\n\n| Rule | Severity | Finds "
        "|\n|---|---|---|\n");

    for (const struct ccl_rule *const *rule = ccl_rules; *rule; rule++)
        g_string_append_printf(wanted, "| [`%s`](#%s) | %s | %s |\n", (*rule)->name, (*rule)->name,
                               ccl_severity_name((*rule)->severity), (*rule)->title);
    for (const struct ccl_rule *const *rule = ccl_rules; *rule; rule++) {
        g_autofree char *page = ccl_rule_page(*rule, true);

        g_string_append_printf(wanted, "\n## %s\n\n%s", (*rule)->name, page);
    }
    if (g_getenv("CCL_TEST_REFRESH"))
        write_text(path, wanted->str);
    g_autofree char *text = read_text(path);

    if (!g_str_equal(text, wanted->str))
        fail_msg("docs/rules.md is out of date: run this test with CCL_TEST_REFRESH=1");
}

int main(void)
{
    GArray *tests = tests_new();

    for (const struct ccl_rule *const *rule = ccl_rules; *rule; rule++)
        add_test(tests, (*rule)->name, check_examples, *rule);
    add_function(tests, explain_lists_every_rule);
    add_function(tests, the_manual_has_the_rules_own_text);
    return run_in_scratch_folders(tests);
}
