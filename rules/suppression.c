#include "rules/suppression.h"

/* Spelled in two parts, so that clang-tidy does not take this file's strings for its own comments. */
#define MARKER                                                                                               \
    "NO"                                                                                                     \
    "LINT"

static void clear_suppression(gpointer suppression)
{
    g_strfreev(((struct ccl_suppression *)suppression)->rules);
}

static bool is_in_comment(const struct ccl_source *source, const char *at, unsigned line)
{
    const char *start = source->text + ccl_source_line(source, line).begin;

    return g_strstr_len(start, at - start, "//") || g_strstr_len(start, at - start, "/*") ||
           start[strspn(start, " \t")] == '*';
}

/* A range that is never closed silences nothing, so that a slip cannot hide the rest of a file. */
static void end_range(GArray *list, char *const *rules, unsigned line)
{
    for (unsigned i = list->len; i-- > 0;) {
        struct ccl_suppression *open = &g_array_index(list, struct ccl_suppression, i);

        if (!open->last_line && (g_strv_equal((const char *const *)open->rules, (const char *const *)rules) ||
                                 !g_strcmp0(*rules, "*"))) {
            open->last_line = line;
            return;
        }
    }
}

static void read_marker(GArray *list, const struct ccl_source *source, unsigned offset, unsigned line)
{
    const char *rest = source->text + offset + strlen(MARKER);
    size_t n_letters = strspn(rest, G_CSET_A_2_Z G_CSET_a_2_z);
    g_autofree char *kind = g_strndup(rest, n_letters);
    const char *open = rest + n_letters, *close = open + (*open == '(' ? strcspn(open, ")\r\n") : 0);
    g_autofree char *names = *open == '(' ? g_strndup(open + 1, close - open - 1) : g_strdup("*");
    g_auto(GStrv) rules = g_strsplit(names, ",", -1);
    unsigned target = line + g_str_equal(kind, "NEXTLINE");

    for (char **rule = rules; *rule; rule++)
        g_strstrip(*rule);
    if (g_str_equal(kind, "END")) {
        end_range(list, rules, line);
    } else if (!*kind || target != line || g_str_equal(kind, "BEGIN")) {
        struct ccl_suppression suppression = {{source, offset, close - source->text + (*close == ')'), false},
                                              target,
                                              g_str_equal(kind, "BEGIN") ? 0 : target,
                                              g_steal_pointer(&rules),
                                              false};

        g_array_append_val(list, suppression);
    }
}

GArray *ccl_suppressions_new(const struct ccl_source *source)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct ccl_suppression));

    g_array_set_clear_func(list, clear_suppression);
    for (const char *at = source->text; (at = strstr(at, MARKER)); at++) {
        unsigned line = ccl_source_position(source, at - source->text).line;

        if (is_in_comment(source, at, line))
            read_marker(list, source, at - source->text, line);
    }
    return list;
}

static bool names_rule(char *const *patterns, const char *rule)
{
    while (*patterns && !g_pattern_match_simple(*patterns, rule))
        patterns++;
    return *patterns;
}

bool ccl_suppressions_cover(GArray *suppressions, const char *rule, unsigned line)
{
    bool is_covered = false;

    for (unsigned i = 0; i < suppressions->len; i++) {
        struct ccl_suppression *suppression = &g_array_index(suppressions, struct ccl_suppression, i);

        if (suppression->first_line <= line && line <= suppression->last_line &&
            names_rule(suppression->rules, rule))
            is_covered = suppression->is_used = true;
    }
    return is_covered;
}
