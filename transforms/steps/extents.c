#include "transforms/steps/extents.h"

static bool is_known_above_kernel(struct ccl_plan *plan, struct ccl_span text)
{
    GPtrArray *sources = plan->subject->analysis->program->sources;
    struct ccl_span kernel = plan->subject->span;
    bool are_known = true;

    for (struct ccl_tokens tokens = {.rest = text}; are_known && ccl_tokens_next(&tokens);) {
        are_known = !ccl_span_is_word(tokens.token);
        for (unsigned i = 0; i < sources->len; i++) {
            const struct ccl_source *source = sources->pdata[i];

            if (source == kernel.source || (i > 0 && kernel.source == sources->pdata[0]))
                are_known |=
                    ccl_span_find(
                        ccl_span_between(source, 0, source == kernel.source ? kernel.begin : source->n_bytes),
                        ccl_plan_text(plan, tokens.token))
                        .source != NULL;
        }
    }
    return are_known;
}

/* Whether a word of the launch may stand for something else in the kernel. */
static bool has_two_meanings(struct ccl_plan *plan, const struct ccl_function *host, struct ccl_span text)
{
    for (struct ccl_tokens tokens = {.rest = text}; ccl_tokens_next(&tokens);) {
        const char *word = ccl_plan_text(plan, tokens.token);

        if (ccl_span_is_word(tokens.token) &&
            (ccl_function_declares(host, word) || ccl_plan_declares(plan, word) ||
             ccl_plan_undefines(plan, word)))
            return true;
    }
    return false;
}

bool ccl_plan_can_spell(struct ccl_plan *plan, const struct ccl_launch *launch, const struct ccl_expr *extent)
{
    return is_known_above_kernel(plan, extent->span) && !has_two_meanings(plan, launch->root, extent->span) &&
           ccl_expr_owns_text(launch->root->body, extent);
}
