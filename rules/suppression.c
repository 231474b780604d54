#include "rules/suppression.h"

/* Spelled in two parts, so that clang-tidy does not take this file's strings for its own comments. */
#define MARKER                                                                                               \
    "NO"                                                                                                     \
    "LINT"

struct suppression {
    unsigned first_line, last_line; /* 0 while a range has no end */
    char *rules;                    /* patterns, with commas between */
};

struct ccl_suppressions {
    GArray *list;
};

static void clear_suppression(gpointer suppression)
{
    g_free(((struct suppression *)suppression)->rules);
}

static bool is_in_comment(const struct ccl_source *source, const char *at, unsigned line)
{
    const char *start = source->text + ccl_source_line(source, line).begin;

    return g_strstr_len(start, at - start, "//") || g_strstr_len(start, at - start, "/*") ||
           start[strspn(start, " \t")] == '*';
}

/* A range that is never closed silences nothing, so that a slip cannot hide the rest of a file. */
static void end_range(GArray *list, const char *rules, unsigned line)
{
    for (unsigned i = list->len; i-- > 0;) {
        struct suppression *open = &g_array_index(list, struct suppression, i);

        if (!open->last_line && (g_str_equal(open->rules, rules) || g_str_equal(rules, "*"))) {
            open->last_line = line;
            return;
        }
    }
}

static void read_marker(GArray *list, const char *rest, unsigned line)
{
    size_t n_letters = strspn(rest, G_CSET_A_2_Z G_CSET_a_2_z);
    g_autofree char *kind = g_strndup(rest, n_letters);
    g_autofree char *rules = rest[n_letters] == '('
                                 ? g_strndup(rest + n_letters + 1, strcspn(rest + n_letters + 1, ")\r\n"))
                                 : g_strdup("*");
    unsigned target = line + g_str_equal(kind, "NEXTLINE");

    if (g_str_equal(kind, "END")) {
        end_range(list, rules, line);
    } else if (!*kind || target != line || g_str_equal(kind, "BEGIN")) {
        struct suppression suppression = {target, g_str_equal(kind, "BEGIN") ? 0 : target,
                                          g_steal_pointer(&rules)};

        g_array_append_val(list, suppression);
    }
}

struct ccl_suppressions *ccl_suppressions_new(const struct ccl_source *source)
{
    struct ccl_suppressions *suppressions = g_new(struct ccl_suppressions, 1);

    suppressions->list = g_array_new(FALSE, FALSE, sizeof(struct suppression));
    g_array_set_clear_func(suppressions->list, clear_suppression);
    for (const char *at = source->text; (at = strstr(at, MARKER)); at++) {
        unsigned line = ccl_source_position(source, at - source->text).line;

        if (is_in_comment(source, at, line))
            read_marker(suppressions->list, at + strlen(MARKER), line);
    }
    return suppressions;
}

void ccl_suppressions_free(struct ccl_suppressions *suppressions)
{
    if (suppressions)
        g_array_unref(suppressions->list);
    g_free(suppressions);
}

static bool names_rule(const char *rules, const char *rule)
{
    g_auto(GStrv) patterns = g_strsplit(rules, ",", -1);

    for (char **pattern = patterns; *pattern; pattern++)
        if (g_pattern_match_simple(g_strstrip(*pattern), rule))
            return true;
    return false;
}

bool ccl_suppressions_cover(const struct ccl_suppressions *suppressions, const char *rule, unsigned line)
{
    for (unsigned i = 0; i < suppressions->list->len; i++) {
        const struct suppression *suppression = &g_array_index(suppressions->list, struct suppression, i);

        if (suppression->first_line <= line && line <= suppression->last_line &&
            names_rule(suppression->rules, rule))
            return true;
    }
    return false;
}
