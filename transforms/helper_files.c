#include "transforms/helper_files.h"

static const char *text_of(const char *name)
{
    g_autofree char *file = g_strconcat(name, ".cuh", NULL);

    for (const struct ccl_embedded_file *helper = ccl_helper_files; helper->name; helper++)
        if (g_str_equal(helper->name, file))
            return helper->text;
    return NULL;
}

const char *ccl_plan_helper_file(struct ccl_plan *plan, const char *name)
{
    const char *known = g_hash_table_lookup(plan->names, ccl_plan_printf(plan, "%s()", name));
    struct ccl_source source = {.text = text_of(name), .n_bytes = strlen(text_of(name))};
    struct ccl_edits *edits = ccl_edits_new(plan->arena);

    if (known)
        return known;
    for (struct ccl_tokens tokens = {.rest = ccl_span_of_source(&source)}; ccl_tokens_next(&tokens);) {
        const char *word = ccl_plan_text(plan, tokens.token);

        if (ccl_span_is_word(tokens.token) && *word != '_')
            ccl_edits_replace(edits, tokens.token,
                              g_str_equal(word, name) ? "$@"
                              : text_of(word)         ? ccl_plan_helper_file(plan, word)
                                                      : ccl_plan_word(plan, word));
    }
    g_autoptr(GString) text = g_string_new(ccl_edits_render(edits, ccl_span_of_source(&source)));

    g_string_replace(text, "    ", "\t", 0);
    return ccl_plan_helper(plan, name, text->str);
}
