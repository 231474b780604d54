#include "packaging/describe/interface.h"

/* Each pattern's groups are the letter, the name, the detail and the summary. */
#define COMMAND_LINE "^  ()" CCL_PROGRAM " ([a-z]+) ?(.*?)  +(\\S.*)$"
#define OPTION_LINE "^  (?:-(\\w), )?--([\\w-]+)=?(\\S*) +(\\S.*)$"
#define RULE_LINE "^()([a-z-]+) +([a-z]+) +(\\S.*)$"

struct reader {
    const char *program;
    GStringChunk *strings;
    GError *error; /* the first */
};

/* Both streams of one run. "value" may be NULL. */
static char *ask(struct reader *reader, const char *word, const char *value)
{
    const char *command[] = {reader->program, word, value, NULL};
    g_autofree char *out = NULL, *err = NULL;

    if (!reader->error)
        g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_DEFAULT, NULL, NULL, &out, &err, NULL,
                     &reader->error);
    return g_strconcat(out ? out : "", err, NULL);
}

static void complain(struct reader *reader, const char *pattern)
{
    if (!reader->error)
        g_set_error(&reader->error, G_REGEX_ERROR, G_REGEX_ERROR_MATCH, "nothing that %s printed matches %s",
                    reader->program, pattern);
}

static const char *keep_group(struct reader *reader, const GMatchInfo *match, int group)
{
    g_autofree char *text = g_match_info_fetch(match, group);

    return g_string_chunk_insert(reader->strings, text ? g_strdelimit(text, "\n", ' ') : "");
}

/* The first group of the first match, on one line. */
static const char *find_text(struct reader *reader, const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (g_regex_match(regex, text, 0, &match))
        return keep_group(reader, match, 1);
    complain(reader, pattern);
    return "";
}

static struct ccl_item *find_items(struct reader *reader, const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GArray *items = g_array_new(TRUE, TRUE, sizeof(struct ccl_item));

    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        struct ccl_item item = {.letter = keep_group(reader, match, 1),
                                .name = keep_group(reader, match, 2),
                                .detail = keep_group(reader, match, 3),
                                .summary = keep_group(reader, match, 4)};

        g_array_append_val(items, item);
    }
    if (!items->len)
        complain(reader, pattern);
    return (struct ccl_item *)g_array_free(items, FALSE);
}

/* A wrong value makes the program list the right ones. In a list, it names only the first wrong one. */
static void find_choices(struct reader *reader, struct ccl_item *option)
{
    g_autofree char *flag = g_strconcat("--", option->name, NULL);
    g_autofree char *answer = ask(reader, flag, "?,?");

    if (!strstr(answer, "; choose from "))
        return;
    g_autoptr(GString) choices =
        g_string_new(find_text(reader, answer, "; choose from ([\\w-]+(?:, [\\w-]+)*)"));

    g_string_replace(choices, ",", "", 0);
    option->choices = g_string_chunk_insert(reader->strings, choices->str);
    option->takes_list = strstr(answer, "`?`") != NULL;
}

bool ccl_interface_read(struct ccl_interface *interface, const char *program, GError **error)
{
    struct reader reader = {program, g_string_chunk_new(4096), NULL};
    g_autofree char *help = ask(&reader, "--help-all", NULL), *rules = ask(&reader, "explain", NULL);
    g_autofree char *version = ask(&reader, "--version", NULL);

    *interface = (struct ccl_interface){
        .version = find_text(&reader, version, "^" CCL_PROGRAM " (\\S+)"),
        .operands = find_text(&reader, help, "\\[OPTION[^]]*] (.*?)\n"),
        .summary = find_text(&reader, help, "\n\n(.*?)\n\n"),
        .exit_status = find_text(&reader, help, "\nExit status: (.*?)\n(?:\n|$)"),
        .commands = find_items(&reader, help, COMMAND_LINE),
        .options = find_items(&reader, help, OPTION_LINE),
        .rules = find_items(&reader, rules, RULE_LINE),
        .strings = reader.strings,
    };
    for (struct ccl_item *option = interface->options; option->name; option++)
        if (*option->detail)
            find_choices(&reader, option);
    if (reader.error)
        g_propagate_error(error, reader.error);
    return !reader.error;
}

void ccl_interface_clear(struct ccl_interface *interface)
{
    g_free(interface->commands);
    g_free(interface->options);
    g_free(interface->rules);
    g_string_chunk_free(interface->strings);
}
