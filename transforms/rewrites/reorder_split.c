/* remap-threads: where a flat id below a * b is split as (id % a, id / a), split it as (id / b, id % b).
 * Both reach every pair once, provided that the launch has a thread for every id. */
#include "analyzer/symbolic/substitute.h"
#include "transforms/steps/spine.h"
#include "transforms/transform.h"

struct split {
    const struct ccl_variable *id;
    const struct ccl_expr *remainder, *quotient;
    const struct ccl_expr *total; /* what a guard keeps the id below */
    const struct ccl_stmt *guard;
};

static const struct ccl_expr *as_binary(const struct ccl_expr *expr, enum ccl_operator op)
{
    expr = ccl_expr_strip(expr);
    return expr->kind == CCL_EXPR_BINARY && expr->op == op && !expr->span.is_macro_use ? expr : NULL;
}

static bool find_split(const struct ccl_plan *plan, struct split *split)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(plan->body);

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *remainder = as_binary(exprs->pdata[i], CCL_OP_MOD);
        const struct ccl_variable *id = remainder ? ccl_expr_variable(remainder->operands[0]) : NULL;

        for (unsigned j = 0; id && ccl_plan_value(plan, remainder) && j < exprs->len; j++) {
            const struct ccl_expr *quotient = as_binary(exprs->pdata[j], CCL_OP_DIV);

            if (quotient && ccl_expr_variable(quotient->operands[0]) == id &&
                ccl_plan_value(plan, quotient->operands[1]) == ccl_plan_value(plan, remainder->operands[1])) {
                *split = (struct split){.id = id, .remainder = remainder, .quotient = quotient};
                return ccl_plan_value(plan, remainder->operands[0]) == ccl_plan_global_id(plan);
            }
        }
    }
    return false;
}

static bool find_guard(struct ccl_plan *plan, struct split *split)
{
    struct ccl_spine spine;
    const struct ccl_access *first = plan->behaviour->accesses->pdata[0];

    if (first->call || !ccl_spine_read(plan, first->span, &spine))
        return false;
    for (const struct ccl_vertebra *part = spine.before; part < spine.before + spine.n_before; part++) {
        const struct ccl_expr *test = part->kind == CCL_EXIT_GUARD ? as_binary(part->stmt->expr, CCL_OP_GE)
                                      : part->kind == CCL_ENCLOSING_GUARD
                                          ? as_binary(part->stmt->expr, CCL_OP_LT)
                                          : NULL;

        if (test && ccl_expr_variable(test->operands[0]) == split->id)
            split->total = test->operands[1];
    }
    return split->total;
}

static bool has_namesake(const struct ccl_plan *plan, const struct ccl_variable *variable)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);

    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_variable *other = ((const struct ccl_stmt *)stmts->pdata[i])->variable;

        if (other && other != variable && g_str_equal(other->name, variable->name))
            return true;
    }
    return false;
}

/* The other factor of the total, which may be written in the guard or in a variable. */
static const struct ccl_expr *other_factor(const struct ccl_plan *plan, const struct split *split)
{
    const struct ccl_variable *variable = ccl_expr_variable(split->total);
    const struct ccl_stmt *declaration = variable ? ccl_fixed_declaration(plan->body, variable) : NULL;
    const struct ccl_expr *product = as_binary(declaration ? declaration->expr : split->total, CCL_OP_MUL);

    for (int i = 0; product && i < 2; i++) {
        const struct ccl_expr *other = ccl_expr_strip(product->operands[!i]);
        const struct ccl_variable *name = ccl_expr_variable(other);
        bool is_fixed = other->kind == CCL_EXPR_INT ||
                        (name && !ccl_stmt_first_change(plan->body, name) && !has_namesake(plan, name) &&
                         name->span.end < MIN(split->remainder->span.begin, split->quotient->span.begin));

        if (is_fixed &&
            ccl_plan_value(plan, product->operands[i]) == ccl_plan_value(plan, split->remainder->operands[1]))
            return other;
    }
    return NULL;
}

static ccl_value at_launch(const struct ccl_plan *plan, const struct ccl_launch *launch, ccl_value value)
{
    struct ccl_substitution arguments = ccl_substitution_new(plan->pool, CCL_HAS_SYMBOL);

    for (unsigned i = 0; i < launch->n_arguments; i++)
        if (launch->arguments[i])
            ccl_substitution_bind(&arguments, plan->behaviour->parameters->pdata[i], launch->arguments[i]);
    value = ccl_substitute(&arguments, value);
    ccl_substitution_clear(&arguments);
    return value;
}

/* Whether the grid is (total + block - 1) / block, (total - 1) / block + 1 or total / block + 1. */
static bool covers(struct ccl_pool *pool, const struct ccl_launch *launch, ccl_value total)
{
    ccl_value block = launch->block[0], below = ccl_value_offset(pool, total, -1);
    ccl_value dividends[] = {ccl_value_add(pool, below, block), below, total};

    for (unsigned i = 0; i < G_N_ELEMENTS(dividends); i++)
        if (launch->grid[0] ==
            ccl_value_offset(pool, ccl_value_make(pool, CCL_VALUE_DIV, dividends[i], block, NULL), i > 0))
            return true;
    return false;
}

static bool every_launch_covers(const struct ccl_plan *plan, ccl_value total)
{
    const GPtrArray *launches = plan->subject->launches;

    for (unsigned i = 0; launches && i < launches->len; i++) {
        const struct ccl_launch *launch = launches->pdata[i];

        if (launch->kernel == plan->behaviour->kernel &&
            !covers(plan->pool, launch, at_launch(plan, launch, total)))
            return false;
    }
    return launches;
}

/* The indices appear in the id alone, and the id in the guard and the split alone. */
static bool is_only_split(const struct ccl_plan *plan, const struct split *split)
{
    const struct ccl_stmt *declaration = ccl_fixed_declaration(plan->body, split->id);
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(plan->body);

    for (unsigned i = 0; declaration && i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];

        if (expr->kind == CCL_EXPR_BUILTIN && !ccl_span_contains(declaration->span, expr->span))
            return false;
    }
    return declaration && ccl_stmt_count_uses(plan->body, split->id) == 3;
}

/* Whether "id / other" has the type of that part of the split. */
static bool keeps_type(const struct split *split, const struct ccl_expr *part, const struct ccl_expr *other)
{
    const struct ccl_type *old = ccl_expr_strip(part->operands[1])->type;

    return ccl_span_equal(part->operands[0]->span, ccl_expr_strip(part->operands[0])->span) &&
           ccl_span_equal(part->operands[1]->span, ccl_expr_strip(part->operands[1])->span) &&
           ccl_span_is(part->operands[0]->span, split->id->name) &&
           old->size_bytes == other->type->size_bytes && old->is_signed == other->type->is_signed &&
           part->type->kind == CCL_TYPE_INT;
}

bool ccl_plan_reorder_split(struct ccl_plan *plan)
{
    struct split split;

    if (!ccl_plan_first_wanted(plan, "uncoalesced-access") || !find_split(plan, &split) ||
        !ccl_plan_forbid(plan, plan->body, CCL_USES_OTHER_THREADS | CCL_USES_INDEX_IN_CALLEE))
        return false;
    const char *id = split.id->name;
    const struct ccl_expr *other = find_guard(plan, &split) ? other_factor(plan, &split) : NULL;

    if (!other)
        return ccl_plan_refuse(plan, "no guard shows that `%s` is below the product of the two extents", id);
    if (!is_only_split(plan, &split))
        return ccl_plan_refuse(plan, "`%s`, or an index that it comes from, is also used unsplit", id);
    if (!every_launch_covers(plan, ccl_plan_value(plan, split.total)))
        return ccl_plan_refuse(plan, "we cannot show that every launch has a thread for each value of `%s`",
                               id);
    if (!keeps_type(&split, split.remainder, other) || !keeps_type(&split, split.quotient, other))
        return ccl_plan_refuse(plan, "the split of `%s` has a cast, or extents of two types", id);
    const char *divisor = ccl_plan_operand(plan, ccl_plan_text(plan, other->span));

    ccl_edits_replace(plan->edits, split.remainder->span, ccl_plan_printf(plan, "%s / %s", id, divisor));
    ccl_edits_replace(plan->edits, split.quotient->span, ccl_plan_printf(plan, "%s %% %s", id, divisor));
    return true;
}
