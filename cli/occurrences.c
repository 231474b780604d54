#include "cli/occurrences.h"
#include "cli/inputs.h"
#include "rules/suppression.h"
#include "transforms/steps/tokens.h"

struct ccl_occurrences {
    struct ccl_arena *arena;
    GArray *suppressions;
    GArray *tokens;      /* struct ccl_span */
    GHashTable *by_text; /* a token's text -> GArray of its indexes */
};

static GArray *tokens_of(const struct ccl_source *source)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct ccl_span));
    struct ccl_tokens tokens = {.rest = ccl_span_of_source(source)};

    while (ccl_tokens_next(&tokens))
        g_array_append_val(list, tokens.token);
    return list;
}

static struct ccl_span token_at(const GArray *tokens, unsigned i)
{
    return g_array_index(tokens, struct ccl_span, i);
}

struct ccl_occurrences *ccl_occurrences_read(const char *path)
{
    g_autoptr(GString) text = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                  ? ccl_file_read(&(struct ccl_file){.path = (char *)path}, NULL)
                                  : NULL;
    struct ccl_occurrences *index = g_new(struct ccl_occurrences, 1);

    index->arena = ccl_arena_new();
    const struct ccl_source *source =
        ccl_source_new(index->arena, "", text ? text->str : "", text ? text->len : 0);

    index->suppressions = ccl_suppressions_new(source);
    index->tokens = tokens_of(source);
    index->by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (unsigned i = 0; i < index->tokens->len; i++) {
        g_autofree char *word = ccl_span_text(token_at(index->tokens, i));

        if (!g_hash_table_contains(index->by_text, word))
            g_hash_table_insert(index->by_text, g_strdup(word), g_array_new(FALSE, FALSE, sizeof i));
        g_array_append_val(g_hash_table_lookup(index->by_text, word), i);
    }
    return index;
}

void ccl_occurrences_free(struct ccl_occurrences *occurrences)
{
    g_hash_table_unref(occurrences->by_text);
    g_array_unref(occurrences->tokens);
    g_array_unref(occurrences->suppressions);
    ccl_arena_free(occurrences->arena);
    g_free(occurrences);
}

/* As in "p = &a[i]" or "f(&a[i])", but for the calls that are accesses themselves. */
static bool is_only_address(const GArray *tokens, unsigned i)
{
    if (i < 3 || !ccl_span_is(token_at(tokens, i - 1), "&"))
        return false;
    struct ccl_span before = token_at(tokens, i - 2), earlier = token_at(tokens, i - 3);
    const char *callee = earlier.source->text + earlier.begin;

    if (ccl_span_is(before, "("))
        return !g_str_has_prefix(callee, "atomic") && !g_str_has_prefix(callee, "__");
    return ccl_span_is(before, "=") || ccl_span_is(before, ",") ||
           (ccl_span_is(before, ")") && ccl_span_is(earlier, "*"));
}

static void add_if_at(GArray *places, const GArray *tokens, unsigned start, const GArray *wanted)
{
    if (!wanted->len || start + wanted->len > tokens->len)
        return;
    for (unsigned i = 0; i < wanted->len; i++) {
        struct ccl_span a = token_at(tokens, start + i), b = token_at(wanted, i);

        if (a.end - a.begin != b.end - b.begin ||
            memcmp(a.source->text + a.begin, b.source->text + b.begin, a.end - a.begin) != 0)
            return;
    }
    struct ccl_position at = ccl_span_position(token_at(tokens, start));

    if (!is_only_address(tokens, start))
        g_array_append_val(places, at);
}

/* The brace that opens the body of the function named at "i"; the end if that is a call or a declaration. */
static unsigned find_body(const GArray *tokens, unsigned i)
{
    for (int depth = 0; i < tokens->len && depth >= 0 && !ccl_span_is(token_at(tokens, i), ";"); i++) {
        if (!depth && ccl_span_is(token_at(tokens, i), "{"))
            return i;
        depth += ccl_span_is(token_at(tokens, i), "(") - ccl_span_is(token_at(tokens, i), ")");
    }
    return tokens->len;
}

static void search_body(GArray *places, const GArray *tokens, unsigned name, const GArray *wanted)
{
    int depth = 0;

    for (unsigned i = find_body(tokens, name); i < tokens->len; i++) {
        depth += ccl_span_is(token_at(tokens, i), "{") - ccl_span_is(token_at(tokens, i), "}");
        if (!depth)
            return;
        add_if_at(places, tokens, i, wanted);
    }
}

GArray *ccl_occurrences_find(const struct ccl_occurrences *occurrences, const char *function,
                             const char *expression)
{
    struct ccl_arena *arena = ccl_arena_new();
    g_autoptr(GArray) wanted = tokens_of(ccl_source_new(arena, "", expression, strlen(expression)));
    const char *word =
        g_str_has_prefix(function, "operator") && !g_hash_table_contains(occurrences->by_text, function)
            ? "operator"
            : function;
    const GArray *names = g_hash_table_lookup(occurrences->by_text, word);
    GArray *places = g_array_new(FALSE, FALSE, sizeof(struct ccl_position));

    for (unsigned n = 0; names && n < names->len; n++) {
        unsigned name = g_array_index(names, unsigned, n);

        search_body(places, occurrences->tokens, name, wanted);
        for (unsigned i = 0; i < wanted->len && i <= name; i++)
            if (ccl_span_is(token_at(wanted, i), word))
                add_if_at(places, occurrences->tokens, name - i, wanted);
    }
    ccl_arena_free(arena);
    return places;
}

bool ccl_occurrences_are_silenced(const struct ccl_occurrences *occurrences, const char *rule, unsigned line)
{
    return ccl_suppressions_cover(occurrences->suppressions, rule, line);
}
