/* Completion for bash. It needs nothing from the bash-completion package. */
#include "packaging/describe/interface.h"

/* Bash makes three words of "--format=json". Where nothing is offered, it completes file names. */
static const char opening[] =
    "# shellcheck shell=bash\n"
    "_cuda_coalesce_lint() {\n"
    "    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} head='' choices=''\n"
    "\n"
    "    COMPREPLY=()\n"
    "    [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" != *' -- '* ]] || return 0\n"
    "    [[ $word != = ]] || word=''\n"
    "    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    case $option in\n";
static const char closing[] = "    esac\n"
                              "    mapfile -t -O \"${#COMPREPLY[@]}\" COMPREPLY < <(compgen -P \"$head\" -W "
                              "\"$choices\" -- \"${word#\"$head\"}\")\n"
                              "}\n"
                              "complete -o default -o filenames -F _cuda_coalesce_lint " CCL_PROGRAM "\n";

static void add_value(GString *out, const struct ccl_item *option)
{
    g_string_append_printf(out, "    --%s%s%s) ", option->name, *option->letter ? " | -" : "",
                           option->letter);
    if (option->takes_list)
        g_string_append(out, "head=${word%\"${word##*,}\"} ");
    if (option->choices)
        g_string_append_printf(out, "choices='%s' ", option->choices);
    else if (g_str_equal(option->detail, "DIR"))
        g_string_append(out, "mapfile -t COMPREPLY < <(compgen -d -- \"$word\") ");
    else if (!g_str_equal(option->detail, "FILE"))
        g_string_append(out, "compopt +o default 2>/dev/null ");
    g_string_append(out, ";;\n");
}

static void add_names(GString *out, const char *before, const struct ccl_item *items, const char *dashes,
                      const char *after)
{
    g_string_append_printf(out, "%schoices='", before);
    for (const struct ccl_item *item = items; item->name; item++)
        g_string_append_printf(out, "%s%s%s", item == items ? "" : " ", dashes, item->name);
    g_string_append_printf(out, "'%s\n", after);
}

void ccl_interface_write_bash(const struct ccl_interface *interface, GString *out)
{
    g_string_append(out, opening);
    for (const struct ccl_item *option = interface->options; option->name; option++)
        if (*option->detail)
            add_value(out, option);
    add_names(out, "    *)\n        if [[ $word == -* ]]; then\n            ", interface->options, "--", "");
    add_names(out, "        elif [[ ${COMP_WORDS[1]} == explain && $COMP_CWORD -gt 1 ]]; then\n            ",
              interface->rules, "", "");
    add_names(out, "        elif [[ $COMP_CWORD -eq 1 ]]; then\n            ", interface->commands, "",
              "\n            mapfile -t COMPREPLY < <(compgen -f -- \"$word\")\n        fi ;;");
    g_string_append(out, closing);
}
