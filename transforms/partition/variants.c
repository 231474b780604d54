/* Code that this build lacks and another may have. It could tie statements together that look independent. */
#include "transforms/partition/work.h"

/* For each byte of the span, whether an expression takes it up or a statement begins there. */
static bool *bytes_in_model(const struct ccl_stmt *body)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(body);
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(body);
    bool *is_seen = g_new0(bool, body->span.end - body->span.begin + 1);

    CCL_FOR_EACH (const struct ccl_expr, expr, exprs)
        if (ccl_span_contains(body->span, expr->span))
            memset(is_seen + (expr->span.begin - body->span.begin), true, expr->span.end - expr->span.begin);
    CCL_FOR_EACH (const struct ccl_stmt, stmt, stmts)
        if (ccl_span_contains(body->span, stmt->span))
            is_seen[stmt->span.begin - body->span.begin] = true;
    return is_seen;
}

/* Whether the token begins a statement of the form "NAME(...);". */
static bool looks_like_call(struct ccl_tokens tokens)
{
    const char *text = tokens.token.source->text;
    int depth = 0;

    if (!tokens.previous.source || ccl_tokens_in_directive(&tokens) || !ccl_span_is_word(tokens.token) ||
        ccl_span_is(tokens.token, "while") ||
        (!strchr(";{})", text[tokens.previous.begin]) && !ccl_span_is(tokens.previous, "else")))
        return false;
    while (ccl_tokens_next(&tokens) && (depth += ccl_span_is(tokens.token, "(")))
        if (!(depth -= ccl_span_is(tokens.token, ")")))
            return ccl_tokens_next(&tokens) && ccl_span_is(tokens.token, ";");
    return false;
}

/* The line of a macro that stands for no statement in this build, or 0. */
static unsigned line_of_empty_macro(const struct ccl_stmt *body)
{
    g_autofree bool *is_seen = bytes_in_model(body);

    for (struct ccl_tokens tokens = {.rest = body->span}; ccl_tokens_next(&tokens);)
        if (!is_seen[tokens.token.begin - body->span.begin] && looks_like_call(tokens))
            return ccl_span_position(tokens.token).line;
    return 0;
}

bool ccl_plan_forbid_empty_macros(struct ccl_plan *plan)
{
    unsigned line = line_of_empty_macro(plan->body);

    return !line ||
           ccl_plan_refuse(plan, "another build may run code on line %u, where this one has none", line);
}

/* A function of values alone often has a form for each target, and is taken to stay a function of them. */
bool ccl_plan_forbid_variants(struct ccl_plan *plan, const struct ccl_function *callee)
{
    bool can_write = false;

    for (unsigned i = 0; !callee->is_kernel && i < callee->n_parameters; i++)
        can_write |= callee->parameters[i]->type->kind == CCL_TYPE_POINTER &&
                     !callee->parameters[i]->type->points_to_const;
    return !can_write || !callee->span.source || !ccl_span_has_conditional_code(callee->span) ||
           ccl_plan_refuse(
               plan, "`%s` has preprocessor lines, so another build may write more through its arguments",
               callee->name);
}
