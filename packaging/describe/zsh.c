/* Completion for zsh. */
#include "packaging/describe/interface.h"

static const char closing[] = "    '*: :->operand' && return\n"
                              "[[ $state == operand ]] || return 1\n"
                              "if [[ $line[1] == explain && $#line -gt 1 ]]; then\n"
                              "    _describe rule rules\n"
                              "else\n"
                              "    [[ $#line -gt 1 ]] || _describe command subcommands\n"
                              "    _files\n"
                              "fi\n";

/* Inside single quotes, and inside a specification, where brackets and colons part the fields. */
static void add_text(GString *out, const char *text)
{
    for (; *text; text++)
        if (*text == '\'')
            g_string_append(out, "'\\''");
        else
            g_string_append_printf(out, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
}

static void add_array(GString *out, const char *name, const struct ccl_item *items)
{
    g_string_append_printf(out, "local -a %s=(\n", name);
    for (; items->name; items++) {
        g_string_append_printf(out, "    '%s:", items->name);
        add_text(out, items->summary);
        g_string_append(out, "'\n");
    }
    g_string_append(out, ")\n");
}

static void add_value(GString *out, const struct ccl_item *option)
{
    g_string_append_c(out, ':');
    add_text(out, option->detail);
    if (option->choices)
        g_string_append_printf(out, option->takes_list ? ":_sequence compadd - %s" : ":(%s)",
                               option->choices);
    else if (g_str_equal(option->detail, "DIR"))
        g_string_append(out, ":_files -/");
    else
        g_string_append(out, g_str_equal(option->detail, "FILE") ? ":_files" : ": ");
}

static void add_option(GString *out, const struct ccl_item *option, bool is_long)
{
    g_string_append_printf(out, "    '*%s%s%s[", is_long ? "--" : "-",
                           is_long ? option->name : option->letter, is_long && *option->detail ? "=" : "");
    add_text(out, option->summary);
    g_string_append_c(out, ']');
    if (*option->detail)
        add_value(out, option);
    g_string_append(out, "' \\\n");
}

void ccl_interface_write_zsh(const struct ccl_interface *interface, GString *out)
{
    g_string_append(out,
                    "#compdef " CCL_PROGRAM "\nlocal context state state_descr line\nlocal -A opt_args\n");
    add_array(out, "subcommands", interface->commands);
    add_array(out, "rules", interface->rules);
    g_string_append(out, "_arguments -S \\\n");
    for (const struct ccl_item *option = interface->options; option->name; option++) {
        add_option(out, option, true);
        if (*option->letter)
            add_option(out, option, false);
    }
    g_string_append(out, closing);
}
