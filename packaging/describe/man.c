/* The man page. */
#include "packaging/describe/interface.h"

static const char closing_sections[] =
    ".SH ENVIRONMENT\n"
    ".TP\n.BR CUDA_HOME \", \" CUDA_PATH\n"
    "The CUDA toolkit.\nWith CUDA_HOME=none, built-in declarations stand in for its headers.\n"
    ".TP\n.B XDG_CACHE_HOME\nPrecompiled headers are kept in a folder under it, which is safe to delete.\n"
    ".TP\n.B NO_COLOR\nTurns colour off.\n"
    ".SH FILES\n"
    ".TP\n.I .cuda\\-coalesce\\-lint.yaml\nThe project's settings, found by walking up.\n"
    ".TP\n.I compile_commands.json\nEach source's flags, from a folder above it or that folder's\n.IR build "
    ".\n"
    ".SH SEE ALSO\n"
    "The manual, in\n.I share/doc/cuda\\-coalesce\\-lint\nunder the installation's prefix.\n";

/* Append "format" with each %s replaced by the next argument, as text that roff leaves alone. */
static void G_GNUC_PRINTF(2, 3) add(GString *out, const char *format, ...)
{
    g_auto(GStrv) parts = g_strsplit(format, "%s", -1);
    va_list arguments;

    va_start(arguments, format);
    for (char **part = parts; *part; part++) {
        g_autoptr(GString) text = g_string_new(part[1] ? va_arg(arguments, const char *) : "");

        g_string_replace(text, "\\", "\\e", 0);
        g_string_replace(text, "-", "\\-", 0);
        g_string_append_printf(out, "%s%s%s", *part, *text->str == '.' || *text->str == '\'' ? "\\&" : "",
                               text->str);
    }
    va_end(arguments);
}

static void add_option(GString *out, const struct ccl_item *option)
{
    g_string_append(out, ".TP\n");
    if (*option->letter)
        add(out, "\\fB\\-%s\\fR, ", option->letter);
    add(out, "\\fB\\-\\-%s\\fR%s\\fI%s\\fR\n%s.\n", option->name, *option->detail ? " " : "", option->detail,
        option->summary);
    if (option->takes_list) {
        g_autoptr(GString) choices = g_string_new(option->choices);

        g_string_replace(choices, " ", ", ", 0);
        add(out, "One or more, with commas, of:\n%s.\n", choices->str);
    }
}

void ccl_interface_write_man(const struct ccl_interface *interface, GString *out)
{
    add(out, ".TH CUDA\\-COALESCE\\-LINT 1 \"\" \"%s %s\"\n.nh\n.ad l\n", CCL_PROGRAM, interface->version);
    add(out, ".SH NAME\n%s \\- find and fix uncoalesced memory accesses in CUDA source\n", CCL_PROGRAM);
    add(out, ".SH SYNOPSIS\n.B %s\n[OPTIONS] %s\n", CCL_PROGRAM, interface->operands);
    add(out, ".SH DESCRIPTION\n%s\n.SH COMMANDS\n", interface->summary);
    for (const struct ccl_item *command = interface->commands; command->name; command++)
        add(out, ".TP\n\\fB%s %s\\fI %s\\fR\n%s.\n", CCL_PROGRAM, command->name, command->detail,
            command->summary);
    g_string_append(out, ".SH OPTIONS\n");
    for (const struct ccl_item *option = interface->options; option->name; option++)
        add_option(out, option);
    g_string_append(out, ".SH RULES\n");
    for (const struct ccl_item *rule = interface->rules; rule->name; rule++)
        add(out, ".TP\n\\fB%s\\fR (%s)\n%s\n", rule->name, rule->detail, rule->summary);
    add(out, ".SH EXIT STATUS\n%s\n", interface->exit_status);
    g_string_append(out, closing_sections);
}
