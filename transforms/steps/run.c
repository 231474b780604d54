#include "transforms/steps/run.h"

/* Whether the statement is an expression or declarations, and is sure to reach each part that it has. */
static bool is_straight(const struct ccl_stmt *stmt, const struct ccl_run *run)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(stmt);

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];
        bool is_choice = expr->kind == CCL_EXPR_CONDITIONAL || expr->kind == CCL_EXPR_STATEMENTS ||
                         (expr->kind == CCL_EXPR_BINARY &&
                          (expr->op == CCL_OP_LOGICAL_AND || expr->op == CCL_OP_LOGICAL_OR));

        for (int p = 0; is_choice && p < run->n_parts; p++)
            if (ccl_span_contains(expr->span, run->parts[p]->span) &&
                !ccl_span_contains(expr->operands[0]->span, run->parts[p]->span))
                return false;
    }
    return !ccl_span_find(stmt->span, "for").source && !ccl_stmt_is_braces(stmt) &&
           (stmt->kind == CCL_STMT_EXPR || stmt->kind == CCL_STMT_BLOCK);
}

static bool find_statements(const struct ccl_plan *plan, struct ccl_run *run)
{
    struct ccl_span all = run->parts[0]->span;
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);

    for (int i = 1; i < run->n_parts; i++)
        all = ccl_span_between(all.source, MIN(all.begin, run->parts[i]->span.begin),
                               MAX(all.end, run->parts[i]->span.end));
    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_stmt *braces = stmts->pdata[i];

        for (unsigned c = 0;
             ccl_stmt_is_braces(braces) && ccl_span_contains(braces->span, all) && c < braces->n_children;
             c++) {
            run->first = braces->children[c]->span.begin <= all.begin ? braces->children[c] : run->first;
            run->last = braces->children[c]->span.begin < all.end ? braces->children[c] : run->last;
        }
    }
    return run->first && is_straight(run->first, run) && is_straight(run->last, run);
}

/* Loads move up to the first statement and stores down to the last, past nothing that they depend on. */
static bool can_move(struct ccl_plan *plan, const struct ccl_run *run)
{
    const struct ccl_access *head = run->parts[0];
    struct ccl_span span = ccl_span_between(head->span.source, run->first->span.begin, run->last->span.end);
    g_autoptr(GPtrArray) accesses = ccl_plan_accesses(plan, span);
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(plan->body);

    for (unsigned i = 0; i < accesses->len; i++) {
        const struct ccl_access *other = accesses->pdata[i];
        bool is_part = false;

        for (int p = 0; p < run->n_parts; p++)
            is_part |= run->parts[p] == other;
        /* One statement loads before it stores. */
        bool is_in_order =
            head->op == CCL_LOAD
                ? ccl_span_contains(run->last->span, other->span) && run->last->kind == CCL_STMT_EXPR &&
                      ccl_expr_strip(run->last->expr)->operands[0] == other->place && other->op == CCL_STORE
                : other->op == CCL_LOAD && ccl_span_contains(run->first->span, other->span);

        if (!is_part && !is_in_order && ccl_plan_conflict(plan, head, other))
            return ccl_plan_refuse(
                plan, "`%s` may overlap `%s` between the accesses; if it cannot, declare them `__restrict__`",
                head->array, other->array);
    }
    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];
        const struct ccl_variable *variable =
            expr->kind == CCL_EXPR_VARIABLE && ccl_span_contains(head->span, expr->span) ? expr->variable
                                                                                         : NULL;

        if (variable &&
            (ccl_span_contains(span, variable->span) || ccl_plan_changes_within(plan, span, variable)))
            return ccl_plan_refuse(plan, "`%s` changes between the accesses to `%s`", variable->name,
                                   head->array);
    }
    return true;
}

static bool is_plain_store(const struct ccl_plan *plan, const struct ccl_access *access)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);

    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_stmt *stmt = stmts->pdata[i];

        if (stmt->kind == CCL_STMT_EXPR && stmt->expr->kind == CCL_EXPR_ASSIGN &&
            stmt->expr->operands[0] == access->place)
            return stmt->expr->op == CCL_OP_NONE;
    }
    return false;
}

bool ccl_run_can_merge(struct ccl_plan *plan, struct ccl_run *run)
{
    const struct ccl_access *head = run->parts[0];

    for (int i = 0; i < run->n_parts; i++)
        if (!is_plain_store(plan, run->parts[i]) &&
            (head->op == CCL_STORE || ccl_plan_is_assigned(plan, run->parts[i]->place)))
            return ccl_plan_refuse(plan, "`%s` is updated in place", head->array);
    return find_statements(plan, run) && can_move(plan, run);
}
