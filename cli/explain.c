/* The explain command. */
#include <stdio.h>
#include "cli/commands.h"
#include "rules/page.h"

enum ccl_exit_status ccl_command_explain(G_GNUC_UNUSED const struct ccl_options *options, char *const *words)
{
    for (const struct ccl_rule *const *rule = ccl_rules; !*words && *rule; rule++)
        printf("%-24s %-8s %s\n", (*rule)->name, ccl_severity_name((*rule)->severity), (*rule)->title);
    for (; *words; words++) {
        g_autoptr(GError) error = NULL;
        const struct ccl_rule *rule = ccl_options_find_rule(*words, &error);

        if (!rule)
            return ccl_fail("%s", error->message);
        g_autofree char *page = ccl_rule_page(rule, false);

        printf("%s (%s)\n\n%s", rule->name, ccl_severity_name(rule->severity), page);
        if (words[1])
            putchar('\n');
    }
    return CCL_EXIT_CLEAN;
}
