/* What statements cost, and which of their multiplications the compiler may fuse with an addition. */
#include "transforms/partition/work.h"

enum { DIVISION_COST = 10, FUNCTION_COST = 20, USUAL_TRIPS = 8, MAX_COST = 1 << 20, MAX_DEPTH = 6 };

struct tally {
    const struct ccl_plan *plan;
    int64_t cost;
    int depth;
};

static int cost_at(const struct ccl_plan *plan, const struct ccl_stmt *stmt, int depth);

static void add_cost(const struct ccl_expr *expr, void *data)
{
    struct tally *tally = data;

    if (expr->kind == CCL_EXPR_BINARY || expr->kind == CCL_EXPR_ASSIGN)
        tally->cost += expr->op == CCL_OP_DIV ? DIVISION_COST : expr->op && expr->type->kind == CCL_TYPE_REAL;
    else if (expr->kind == CCL_EXPR_INTRINSIC)
        tally->cost += FUNCTION_COST;
    else if (expr->kind == CCL_EXPR_CALL || expr->kind == CCL_EXPR_CONSTRUCT)
        tally->cost +=
            tally->depth < MAX_DEPTH ? cost_at(tally->plan, expr->function->body, tally->depth + 1) : 0;
    else
        tally->cost += expr->kind == CCL_EXPR_DEREF;
}

static int trips_of(const struct ccl_plan *plan, const struct ccl_stmt *loop)
{
    const struct ccl_expr *test = loop->expr ? ccl_expr_strip(loop->expr) : NULL;
    const struct ccl_expr *bound =
        test && test->kind == CCL_EXPR_BINARY ? ccl_expr_strip(test->operands[1]) : test;
    int n_trips = ccl_plan_trips(plan, loop);

    return n_trips                                ? n_trips
           : bound && bound->kind == CCL_EXPR_INT ? (int)CLAMP(bound->integer, 1, MAX_COST)
                                                  : USUAL_TRIPS;
}

static int cost_at(const struct ccl_plan *plan, const struct ccl_stmt *stmt, int depth)
{
    struct tally tally = {plan, 0, depth};

    if (!stmt)
        return 0;
    ccl_expr_walk(stmt->expr, add_cost, &tally);
    tally.cost += cost_at(plan, stmt->body, depth) + cost_at(plan, stmt->otherwise, depth);
    for (unsigned i = 0; i < stmt->n_children; i++)
        tally.cost += cost_at(plan, stmt->children[i], depth);
    tally.cost *= stmt->kind == CCL_STMT_LOOP ? trips_of(plan, stmt) : 1;
    return (int)MIN(tally.cost, MAX_COST);
}

int ccl_stmt_cost(const struct ccl_plan *plan, const struct ccl_stmt *stmt)
{
    return cost_at(plan, stmt, 0);
}

const struct ccl_expr *ccl_expr_magnitude(const struct ccl_expr *expr)
{
    while ((expr->kind == CCL_EXPR_UNARY && expr->op == CCL_OP_NEGATE) ||
           (expr->kind == CCL_EXPR_CAST && expr->type->kind == expr->operands[0]->type->kind &&
            expr->type->size_bytes == expr->operands[0]->type->size_bytes))
        expr = expr->operands[0];
    return expr;
}

static bool is_product(const struct ccl_expr *expr, const struct ccl_function *function, int depth);

/* The last assignment in the text stands for the one that reaches the use. */
static bool holds_product(const struct ccl_function *function, const struct ccl_variable *variable, int depth)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(function->body);
    const struct ccl_stmt *declaration = ccl_stmt_declaration(function->body, variable);
    const struct ccl_expr *last = declaration ? declaration->expr : NULL;

    CCL_FOR_EACH (const struct ccl_expr, expr, exprs)
        if (expr->kind == CCL_EXPR_ASSIGN && ccl_expr_variable(expr->operands[0]) == variable)
            last = expr;
    return last && is_product(last, function, depth + 1);
}

static bool returns_product(const struct ccl_function *function, int depth)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(function->body);

    CCL_FOR_EACH (const struct ccl_stmt, stmt, stmts)
        if (stmt->kind == CCL_STMT_RETURN && stmt->expr && is_product(stmt->expr, function, depth + 1))
            return true;
    return false;
}

/* "function" is the callee that the expression is in, or NULL. */
static bool is_product(const struct ccl_expr *expr, const struct ccl_function *function, int depth)
{
    expr = ccl_expr_magnitude(expr);
    if (depth > MAX_DEPTH || (expr->type->kind != CCL_TYPE_REAL && !ccl_type_is_aggregate(expr->type)))
        return false;
    for (unsigned i = 0; expr->kind == CCL_EXPR_AGGREGATE && i < expr->n_operands; i++)
        if (is_product(expr->operands[i], function, depth))
            return true;
    if (expr->kind == CCL_EXPR_ASSIGN && expr->op == CCL_OP_NONE)
        return is_product(expr->operands[1], function, depth);
    if (expr->kind == CCL_EXPR_CALL)
        return returns_product(expr->function, depth);
    if (function && expr->kind == CCL_EXPR_LOAD && ccl_expr_variable(expr))
        return holds_product(function, ccl_expr_variable(expr), depth);
    return (expr->kind == CCL_EXPR_BINARY || expr->kind == CCL_EXPR_ASSIGN) && expr->op == CCL_OP_MUL;
}

bool ccl_expr_is_product(const struct ccl_expr *expr)
{
    return is_product(expr, NULL, 0);
}

bool ccl_expr_adds(const struct ccl_expr *expr)
{
    return (expr->kind == CCL_EXPR_BINARY || expr->kind == CCL_EXPR_ASSIGN) &&
           expr->type->kind == CCL_TYPE_REAL && (expr->op == CCL_OP_ADD || expr->op == CCL_OP_SUB);
}

/* The variable that a value is, or is an element or a member of, through pointers too. */
static const struct ccl_variable *origin_of(const struct ccl_expr *expr)
{
    for (expr = ccl_expr_magnitude(expr); expr->kind != CCL_EXPR_VARIABLE; expr = expr->operands[0])
        if (!expr->n_operands ||
            (!ccl_expr_is_place(expr) && expr->kind != CCL_EXPR_LOAD && expr->type->kind != CCL_TYPE_POINTER))
            return NULL;
    return expr->variable;
}

bool ccl_function_adds(const struct ccl_function *function, unsigned parameter)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(function->body);

    CCL_FOR_EACH (const struct ccl_expr, expr, exprs)
        for (unsigned i = 0; parameter < function->n_parameters && ccl_expr_adds(expr) && i < 2; i++)
            if (origin_of(expr->operands[i]) == function->parameters[parameter])
                return true;
    return false;
}
