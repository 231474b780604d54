/* The explain command. */
#include <stdio.h>
#include "cli/commands.h"

static void print_example(const char *heading, const char *code)
{
    g_auto(GStrv) lines = g_strsplit(code, "\n", -1);

    printf("\n%s:\n\n", heading);
    for (char **line = lines; *line; line++)
        printf("%s%s\n", **line ? "    " : "", *line);
}

enum ccl_exit_status ccl_command_explain(G_GNUC_UNUSED const struct ccl_options *options, char *const *words)
{
    for (const struct ccl_rule *const *rule = ccl_rules; !*words && *rule; rule++)
        printf("%-24s %-8s %s\n", (*rule)->name, ccl_severity_name((*rule)->severity), (*rule)->title);
    for (; *words; words++) {
        g_autoptr(GError) error = NULL;
        const struct ccl_rule *rule = ccl_options_find_rule(*words, &error);

        if (!rule)
            return ccl_fail("%s", error->message);
        printf("%s (%s)\n\n%s\n\n%s\n", rule->name, ccl_severity_name(rule->severity), rule->title,
               rule->explanation);
        print_example("Bad", rule->bad_example);
        print_example("Good", rule->good_example);
        if (words[1])
            putchar('\n');
    }
    return CCL_EXIT_CLEAN;
}
