#include "tests/transforms/grammar.h"

struct expansion {
    GHashTable *rules, *chosen;
    GRand *random;
    GString *out;
    unsigned n_numbers;
};

static void free_text(gpointer text)
{
    g_string_free(text, TRUE);
}

static GPtrArray *rule_named(GHashTable *rules, const char *name)
{
    if (!g_hash_table_contains(rules, name))
        g_hash_table_insert(rules, g_strdup(name), g_ptr_array_new_with_free_func(free_text));
    return g_hash_table_lookup(rules, name);
}

static void read_rules(const char *path, GHashTable *rules)
{
    g_autofree char *text = read_text(path);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GPtrArray *rule = NULL;

    for (char **line = lines; *line; line++) {
        const char *rest = *line + MIN(strlen(*line), 2);

        if (**line == '=')
            rule = rule_named(rules, rest);
        else if (**line == '|' && rule)
            g_ptr_array_add(rule, g_string_new(rest));
        else if (**line == ' ' && rule && rule->len)
            g_string_append_printf(rule->pdata[rule->len - 1], "\n%s", rest);
        else if (**line && **line != '-')
            fail_msg("%s has a stray line: %s", path, *line);
    }
}

GHashTable *grammar_read(const char *folder)
{
    GHashTable *rules =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) paths = find_files(folder, ".rules");

    for (unsigned i = 0; i < paths->len; i++)
        read_rules(paths->pdata[i], rules);
    return rules;
}

static const char *choose(struct expansion *expansion, const char *name)
{
    GPtrArray *rule = g_hash_table_lookup(expansion->rules, name);

    if (!rule) {
        fail_msg("there is no rule `%s`", name);
        return "";
    }
    if (g_ascii_islower(*name) || !g_hash_table_contains(expansion->chosen, rule))
        g_hash_table_insert(expansion->chosen, rule,
                            rule->pdata[g_rand_int_range(expansion->random, 0, (int)rule->len)]);
    return ((const GString *)g_hash_table_lookup(expansion->chosen, rule))->str;
}

static void expand(struct expansion *expansion, const char *text);

/* Return what follows the reference. */
static const char *expand_reference(struct expansion *expansion, const char *reference)
{
    const char *end = reference + strspn(reference, G_CSET_a_2_z G_CSET_A_2_Z "_");
    g_autofree char *name = g_strndup(reference, end - reference);
    g_auto(GStrv) fields = g_strsplit(choose(expansion, name), "`", -1);
    bool has_field = end[0] == '.' && g_ascii_isdigit(end[1]);
    unsigned field = has_field ? g_ascii_digit_value(end[1]) : 0;

    if (field < g_strv_length(fields))
        expand(expansion, fields[field]);
    return has_field ? end + 2 : end;
}

static void expand(struct expansion *expansion, const char *text)
{
    GString *out = expansion->out;
    const char *line = strrchr(out->str, '\n') + 1;
    int margin = (int)strspn(line, " ");

    while (*text) {
        char c = *text++;

        if (c == '\n') {
            g_string_append_printf(out, "\n%*s", margin, "");
        } else if (c != '$') {
            g_string_append_c(out, c);
        } else if (*text == '#') {
            g_string_append_printf(out, "%u", ++expansion->n_numbers);
            text++;
        } else {
            text = expand_reference(expansion, text);
        }
    }
}

GString *grammar_expand(GHashTable *rules, unsigned seed)
{
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) out = g_string_new("\n");
    GString *tidy = g_string_new("");
    GPtrArray *families = rule_named(rules, "FAMILY");

    g_hash_table_insert(chosen, families, families->pdata[seed % families->len]);
    expand(&(struct expansion){rules, chosen, random, out, 0}, "$file");
    g_auto(GStrv) lines = g_strsplit(out->str, "\n", -1);

    for (char **line = lines; *line; line++)
        if (*g_strchomp(*line))
            g_string_append_printf(tidy, "%s\n", *line);
    return tidy;
}
