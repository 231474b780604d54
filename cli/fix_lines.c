/* A kernel is rewritten in a draft that has the file's earlier rewrites, so its messages count that draft's
 * lines. Under --diff the file stays as it is, and they have to count the file's. */
#include "cli/fix.h"

struct texts {
    char **original, **draft;
    int n_original, n_draft;
};

/* Earlier rewrites add their lines above, so the search for the same text starts where that would put it. */
static int original_line(const struct texts *texts, int line)
{
    int guess = line - (texts->n_draft - texts->n_original);

    for (int distance = 0; line >= 1 && line <= texts->n_draft && distance < texts->n_draft; distance++)
        for (int side = -1; side <= 1; side += 2) {
            int candidate = guess + side * distance;

            if (candidate >= 1 && candidate <= texts->n_original &&
                g_str_equal(texts->original[candidate - 1], texts->draft[line - 1]))
                return candidate;
        }
    return 0;
}

static gboolean renumber(const GMatchInfo *match, GString *result, gpointer texts)
{
    g_autofree char *words = g_match_info_fetch(match, 1), *digits = g_match_info_fetch(match, 2);
    int line = original_line(texts, (int)strtol(digits, NULL, 10));

    if (line)
        g_string_append_printf(result, "%s%d", words, line);
    else
        g_string_append_printf(result, "%s%s (once rewritten)", words, digits);
    return FALSE;
}

static void renumber_all(json_t *message, struct texts *texts)
{
    g_autoptr(GRegex) lines = g_regex_new("\\b(line )(\\d{1,9})\\b", 0, 0, NULL);
    g_autofree char *text = json_is_string(message) ? g_regex_replace_eval(lines, json_string_value(message),
                                                                           -1, 0, 0, renumber, texts, NULL)
                                                    : NULL;

    if (text)
        json_string_set(message, text);
}

void ccl_fix_count_original_lines(json_t *fix, const json_t *edit)
{
    g_autoptr(GString) before = ccl_edit_part(edit, "before"), after = ccl_edit_part(edit, "after");
    g_auto(GStrv) original = g_strsplit(before->str, "\n", -1), draft = g_strsplit(after->str, "\n", -1);
    struct texts texts = {original, draft, (int)g_strv_length(original), (int)g_strv_length(draft)};
    json_t *note;
    size_t i;

    renumber_all(json_object_get(fix, "reason"), &texts);
    json_array_foreach(json_object_get(fix, "notes"), i, note) renumber_all(note, &texts);
}
