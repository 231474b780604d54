/* A general pool takes a positive constant to stay positive, and no pool sees an inactive #if. */
#include "analyzer/lifetimes/timeline.h"

struct search {
    const struct ccl_behaviour *behaviour;
    GHashTable *seen; /* functions */
    bool has_dead_access, has_switch, reaches_shared;
};

static bool is_constant(const struct ccl_expr *expr)
{
    bool holds = expr->kind == CCL_EXPR_INT || expr->kind == CCL_EXPR_CAST || expr->kind == CCL_EXPR_UNARY ||
                 expr->kind == CCL_EXPR_BINARY;

    for (unsigned i = 0; holds && i < expr->n_operands; i++)
        holds = is_constant(expr->operands[i]);
    return holds;
}

static bool is_switch(const struct ccl_expr *condition)
{
    bool is_logical = condition->kind == CCL_EXPR_BINARY &&
                      (condition->op == CCL_OP_LOGICAL_AND || condition->op == CCL_OP_LOGICAL_OR);

    return is_constant(condition) ||
           (is_logical && (is_switch(condition->operands[0]) || is_switch(condition->operands[1])));
}

static bool has_switched_branch(const struct ccl_stmt *stmt)
{
    if (!stmt)
        return false;
    for (unsigned i = 0; i < stmt->n_children; i++)
        if (has_switched_branch(stmt->children[i]))
            return true;
    return ((stmt->kind == CCL_STMT_IF || stmt->kind == CCL_STMT_SWITCH) && is_switch(stmt->expr)) ||
           has_switched_branch(stmt->body) || has_switched_branch(stmt->otherwise);
}

static bool has_directive(struct ccl_span span)
{
    return span.source && g_strstr_len(span.source->text + span.begin, span.end - span.begin, "endif");
}

static bool is_call(const struct ccl_expr *expr)
{
    return expr->kind == CCL_EXPR_CALL || expr->kind == CCL_EXPR_CONSTRUCT;
}

/* The values in a called function are not recorded, so any branch on a constant counts. */
static void search_callee(const struct ccl_expr *expr, void *data)
{
    struct search *search = data;

    search->has_switch |= expr->kind == CCL_EXPR_CONDITIONAL && is_switch(expr->operands[0]);
    search->reaches_shared |= expr->kind == CCL_EXPR_VARIABLE && expr->variable->space == CCL_SPACE_SHARED;
    if (is_call(expr) && g_hash_table_add(search->seen, (gpointer)expr->function)) {
        search->has_switch |=
            has_switched_branch(expr->function->body) || has_directive(expr->function->span);
        ccl_stmt_walk(expr->function->body, search_callee, search);
    }
}

bool ccl_call_has_switch(const struct ccl_expr *call)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct search search = {.seen = seen};

    search_callee(call, &search);
    return search.has_switch;
}

/* An object of the thread's own may hold a pointer. */
static bool may_point_to_shared(ccl_value value)
{
    g_autoptr(GPtrArray) variables = g_ptr_array_new();

    if (value)
        ccl_shared_variables_add(value, variables);
    return variables->len || (value && value->flags & CCL_HAS_LOCAL);
}

static void search_own(const struct ccl_expr *expr, void *data)
{
    struct search *search = data;
    GHashTable *values = search->behaviour->values;
    const struct ccl_expr *place =
        expr->kind == CCL_EXPR_LOAD || expr->kind == CCL_EXPR_ASSIGN ? expr->operands[0] : NULL;
    bool is_local = place && place->kind == CCL_EXPR_VARIABLE && place->variable->space == CCL_SPACE_LOCAL;

    if ((place && !is_local) || is_call(expr) ||
        (expr->kind == CCL_EXPR_INTRINSIC && expr->intrinsic != CCL_INTRINSIC_PURE))
        search->has_dead_access |= !g_hash_table_contains(values, expr);
    if (!is_call(expr))
        return;
    for (unsigned i = 0; i < expr->n_operands; i++)
        search->reaches_shared |= may_point_to_shared(g_hash_table_lookup(values, expr->operands[i]));
    search_callee(expr, search);
}

bool ccl_stmt_has_dormant_code(const struct ccl_behaviour *behaviour, const struct ccl_stmt *stmt)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct search search = {behaviour, seen, .has_switch = false};

    ccl_stmt_walk(stmt, search_own, &search);
    return search.has_dead_access || (search.has_switch && search.reaches_shared);
}
