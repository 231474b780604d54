/* Completion for fish. */
#include "packaging/describe/interface.h"

static void add_summary(GString *out, const struct ccl_item *item)
{
    g_autoptr(GString) text = g_string_new(item->summary);

    g_string_replace(text, "\\", "\\\\", 0);
    g_string_replace(text, "'", "\\'", 0);
    g_string_append_printf(out, " -d '%s'\n", text->str);
}

static void add_option(GString *out, const struct ccl_item *option)
{
    g_string_append_printf(out, "complete -c " CCL_PROGRAM " -l %s%s%s", option->name,
                           *option->letter ? " -s " : "", option->letter);
    if (option->takes_list)
        g_string_append_printf(out, " -x -a '(__fish_append , %s)'", option->choices);
    else if (option->choices)
        g_string_append_printf(out, " -x -a '%s'", option->choices);
    else if (g_str_equal(option->detail, "DIR"))
        g_string_append(out, " -x -a '(__fish_complete_directories)'");
    else if (*option->detail)
        g_string_append(out, g_str_equal(option->detail, "FILE") ? " -r" : " -x");
    add_summary(out, option);
}

static void add_words(GString *out, const struct ccl_item *items, const char *when)
{
    for (; items->name; items++) {
        g_string_append_printf(out, "complete -c " CCL_PROGRAM " %s -a %s", when, items->name);
        add_summary(out, items);
    }
}

void ccl_interface_write_fish(const struct ccl_interface *interface, GString *out)
{
    add_words(out, interface->commands, "-n __fish_use_subcommand");
    add_words(out, interface->rules, "-n '__fish_seen_subcommand_from explain' -f");
    for (const struct ccl_item *option = interface->options; option->name; option++)
        add_option(out, option);
}
