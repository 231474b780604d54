#include "transforms/steps/builds.h"
#include "analyzer/lifetimes/timeline.h"

/* Whether the macro that is being defined stands for nothing, "(void)0" or "do {} while (0)". */
static bool is_stub(struct ccl_tokens tokens)
{
    bool is_in_parameters = true;

    for (tokens.rest.end = tokens.directive_end; ccl_tokens_next(&tokens);) {
        g_autofree char *word = ccl_span_text(tokens.token);

        if (!is_in_parameters && ccl_span_is_word(tokens.token) &&
            !g_strv_contains((const char *const[]){"void", "do", "while", "0", "false", NULL}, word))
            return false;
        is_in_parameters &= !g_str_equal(word, ")");
    }
    return true;
}

struct mention {
    const char *name;
    GHashTable *seen; /* functions */
    bool is_found;
};

static void search_callees(const struct ccl_expr *expr, void *data)
{
    struct mention *mention = data;

    if ((expr->kind != CCL_EXPR_CALL && expr->kind != CCL_EXPR_CONSTRUCT) || !expr->function->body ||
        !g_hash_table_add(mention->seen, (gpointer)expr->function))
        return;
    mention->is_found |= ccl_span_find(expr->function->span, mention->name).source != NULL;
    ccl_stmt_walk(expr->function->body, search_callees, mention);
}

static bool mentions(const struct ccl_stmt *stmt, const char *name)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct mention mention = {name, seen, ccl_span_find(stmt->span, name).source};

    ccl_stmt_walk(stmt, search_callees, &mention);
    return mention.is_found;
}

bool ccl_plan_forbid_optional_macros(struct ccl_plan *plan, const struct ccl_stmt *stmt)
{
    const GPtrArray *sources = plan->subject->analysis->program->sources;
    g_autoptr(GHashTable) stubs = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) others = g_hash_table_new(g_str_hash, g_str_equal);

    for (unsigned i = 0; i < sources->len; i++)
        for (struct ccl_tokens tokens = {.rest = ccl_span_of_source(sources->pdata[i])};
             ccl_tokens_next(&tokens);) {
            if (!ccl_tokens_in_directive(&tokens) || !ccl_span_is(tokens.previous, "define") ||
                tokens.token.source->text[tokens.token.end] != '(')
                continue;
            const char *name = ccl_plan_text(plan, tokens.token);

            g_hash_table_add(is_stub(tokens) ? stubs : others, (gpointer)name);
            if (g_hash_table_contains(stubs, name) && g_hash_table_contains(others, name) &&
                mentions(stmt, name))
                return ccl_plan_refuse(
                    plan, "`%s` is empty in some builds only, so another build may run other code", name);
        }
    return !mentions(stmt, "assert") || ccl_stmt_uses(stmt, CCL_USES_STOP) ||
           ccl_plan_refuse(plan, "`assert` is empty in this build, so another build may run other code");
}

/* Whether the condition has one outcome, and owes that to more than literals. */
static bool is_settled(const struct ccl_plan *plan, const struct ccl_expr *condition)
{
    ccl_value value = ccl_plan_value(plan, condition);
    struct ccl_span span = condition->span;

    for (struct ccl_tokens tokens = {.rest = span};
         span.source && value && ccl_value_is_number(value) && ccl_tokens_next(&tokens);)
        if (ccl_span_is_word(tokens.token) && !g_ascii_isdigit(span.source->text[tokens.token.begin]) &&
            !ccl_span_is(tokens.token, "true") && !ccl_span_is(tokens.token, "false"))
            return true;
    return false;
}

static bool is_part_of_address(const struct ccl_type *type)
{
    return type->kind != CCL_TYPE_REAL && type->kind != CCL_TYPE_VOID;
}

static bool changes_address(const struct ccl_stmt *stmt)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(stmt);

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];

        if ((expr->kind == CCL_EXPR_ASSIGN || expr->kind == CCL_EXPR_ADDRESS) &&
            expr->operands[0]->kind != CCL_EXPR_DEREF && is_part_of_address(expr->operands[0]->type))
            return true;
    }
    return false;
}

static bool refuse_switch(struct ccl_plan *plan, const struct ccl_expr *condition)
{
    return ccl_plan_refuse(plan, "`%s` on line %u switches code off, and another build may switch it on",
                           ccl_plan_text(plan, condition->span), ccl_span_position(condition->span).line);
}

static bool check_branches(struct ccl_plan *plan, struct ccl_span span)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);

    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_stmt *stmt = stmts->pdata[i];

        if ((stmt->kind != CCL_STMT_IF && stmt->kind != CCL_STMT_SWITCH) || stmt->span.begin >= span.end ||
            !is_settled(plan, stmt->expr))
            continue;
        const struct ccl_stmt *dead = stmt->kind == CCL_STMT_SWITCH                       ? stmt
                                      : ccl_value_is(ccl_plan_value(plan, stmt->expr), 0) ? stmt->body
                                                                                          : stmt->otherwise;

        if (dead && (ccl_span_contains(span, stmt->span) || changes_address(dead)))
            return refuse_switch(plan, stmt->expr);
    }
    return true;
}

static bool takes_pointer(const struct ccl_expr *call)
{
    for (unsigned i = 0; i < call->n_operands; i++)
        if (call->operands[i]->type->kind == CCL_TYPE_POINTER ||
            call->operands[i]->type->kind == CCL_TYPE_RECORD)
            return true;
    return false;
}

static bool check_exprs(struct ccl_plan *plan, struct ccl_span span)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(plan->body);

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];
        bool is_inside = ccl_span_contains(span, expr->span);

        if (expr->kind == CCL_EXPR_CONDITIONAL && expr->span.begin < span.end &&
            is_settled(plan, expr->operands[0]) &&
            (is_part_of_address(expr->type) || (is_inside && !ccl_plan_is_pure(plan, expr, NULL))))
            return refuse_switch(plan, expr->operands[0]);
        if (expr->kind == CCL_EXPR_CALL && is_inside &&
            (takes_pointer(expr) || expr->type->kind != CCL_TYPE_REAL) && expr->function->span.source &&
            expr->function->span.source->is_reported && ccl_call_has_switch(expr))
            return ccl_plan_refuse(
                plan,
                "`%s` has code that a constant or a preprocessor line switches, so another "
                "build may touch other memory",
                expr->function->name);
    }
    return true;
}

bool ccl_plan_forbid_switches(struct ccl_plan *plan, const struct ccl_stmt *stmt)
{
    return ccl_plan_forbid_optional_macros(plan, stmt) && check_branches(plan, stmt->span) &&
           check_exprs(plan, stmt->span);
}
