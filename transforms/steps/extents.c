#include "transforms/steps/extents.h"

bool ccl_plan_is_known_above(struct ccl_plan *plan, struct ccl_span text, struct ccl_span place)
{
    GPtrArray *sources = plan->subject->analysis->program->sources;
    bool are_known = true;

    for (struct ccl_tokens tokens = {.rest = text}; are_known && ccl_tokens_next(&tokens);) {
        are_known = !ccl_span_is_word(tokens.token);
        for (unsigned i = 0; i < sources->len; i++) {
            const struct ccl_source *source = sources->pdata[i];

            if (source == place.source || (i > 0 && place.source == sources->pdata[0]))
                are_known |=
                    ccl_span_find(
                        ccl_span_between(source, 0, source == place.source ? place.begin : source->n_bytes),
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
    return ccl_plan_is_known_above(plan, extent->span, plan->subject->span) &&
           !has_two_meanings(plan, launch->root, extent->span) &&
           ccl_expr_owns_text(launch->root->body, extent);
}
