/* Parentheses for text that moves into a new expression. A macro may bring operators of its own, as 1 << 10
 * does. */
#include "transforms/plan.h"

enum { MAX_MACRO_DEPTH = 8 };

static bool has_operator(struct ccl_plan *plan, const char *text, const char *signs, int macro_depth);

/* What follows a macro's name and parameters, from its first token to its last. */
static const char *replacement(struct ccl_plan *plan, struct ccl_tokens tokens)
{
    struct ccl_span text = ccl_span_between(tokens.token.source, tokens.token.end, tokens.token.end);
    bool is_in_parameters = text.source->text[text.begin] == '(';

    for (tokens.rest.end = tokens.directive_end; ccl_tokens_next(&tokens);) {
        text.begin = is_in_parameters         ? tokens.token.end
                     : text.begin == text.end ? tokens.token.begin
                                              : text.begin;
        text.end = tokens.token.end;
        is_in_parameters &= !ccl_span_is(tokens.token, ")");
    }
    return ccl_plan_text(plan, text);
}

static bool macro_has_operator(struct ccl_plan *plan, const char *name, const char *signs, int macro_depth)
{
    const GPtrArray *sources = plan->subject->analysis->program->sources,
                    *macros = plan->subject->permissions->macros;
    const char *option = ccl_plan_printf(plan, "-D%s=", name);
    bool is_found = false;

    for (unsigned i = 0; macros && i < macros->len; i++)
        is_found |= g_str_has_prefix(macros->pdata[i], option) &&
                    has_operator(plan, (const char *)macros->pdata[i] + strlen(option), signs, macro_depth);
    for (unsigned i = 0; i < sources->len; i++)
        for (struct ccl_tokens tokens = {.rest = ccl_span_of_source(sources->pdata[i])};
             !is_found && ccl_tokens_next(&tokens);)
            is_found = ccl_span_is(tokens.token, name) && ccl_span_is(tokens.previous, "define") &&
                       has_operator(plan, replacement(plan, tokens), signs, macro_depth);
    return is_found;
}

/* Whether one of "signs" stands outside all brackets, once macros are expanded. */
static bool has_operator(struct ccl_plan *plan, const char *text, const char *signs, int macro_depth)
{
    struct ccl_source source = {.text = text, .n_bytes = strlen(text)};
    int depth = 0;

    for (struct ccl_tokens tokens = {.rest = ccl_span_of_source(&source)}; ccl_tokens_next(&tokens);) {
        char c = text[tokens.token.begin];

        depth += (c == '(' || c == '[') - (c == ')' || c == ']');
        if (!depth && (strchr(signs, c) ||
                       (ccl_span_is_word(tokens.token) && macro_depth < MAX_MACRO_DEPTH &&
                        macro_has_operator(plan, ccl_plan_text(plan, tokens.token), signs, macro_depth + 1))))
            return true;
    }
    return false;
}

const char *ccl_plan_enclose(struct ccl_plan *plan, const char *text, const char *signs)
{
    return has_operator(plan, text, signs, 0) ? ccl_plan_printf(plan, "(%s)", text) : text;
}

const char *ccl_plan_term(struct ccl_plan *plan, const char *text)
{
    return ccl_plan_enclose(plan, text, "<>?&|^=,");
}

const char *ccl_plan_operand(struct ccl_plan *plan, const char *text)
{
    return ccl_plan_enclose(plan, text, "<>?&|^=,+-*/%!~");
}
