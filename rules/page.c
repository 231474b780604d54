#include "rules/page.h"

static void append_example(GString *page, const char *heading, const char *code, bool is_markdown)
{
    g_auto(GStrv) lines = g_strsplit(code, "\n", -1);

    g_string_append_printf(page, "\n%s:\n\n%s", heading, is_markdown ? "```cuda\n" : "");
    for (char **line = lines; *line; line++)
        g_string_append_printf(page, "%s%s\n", **line && !is_markdown ? "    " : "", *line);
    g_string_append(page, is_markdown ? "```\n" : "");
}

char *ccl_rule_page(const struct ccl_rule *rule, bool is_markdown)
{
    GString *prose = g_string_new("");

    g_string_printf(prose, "%s\n\n%s\n", rule->title, rule->explanation);
    if (is_markdown) { /* names such as __shared__, and products, would turn into emphasis */
        g_autoptr(GRegex) marks = g_regex_new("`[^`]*`(*SKIP)(*FAIL)|[_*<[]", 0, 0, NULL);
        g_autofree char *escaped = g_regex_replace(marks, prose->str, -1, 0, "\\\\\\0", 0, NULL);

        g_string_assign(prose, escaped);
    }
    append_example(prose, "Bad", rule->bad_example, is_markdown);
    append_example(prose, "Good", rule->good_example, is_markdown);
    return g_string_free(prose, FALSE);
}
