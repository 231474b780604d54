/* remap-threads: a flat id below a * b * c that is split into digits, as (id % a, id / a % b, id / (a * b)),
 * is split with another digit first. Both reach every tuple once, provided that the launch has a thread for
 * every id. */
#include "analyzer/symbolic/substitute.h"
#include "transforms/steps/spine.h"
#include "transforms/transform.h"

enum { MAX_DIGITS = 6 };

/* "id / divisor % extent" */
struct digit {
    const struct ccl_expr *expr;
    const struct ccl_expr *extent; /* the highest digit may leave it to the guard */
    ccl_value divisor;
};

struct split {
    const struct ccl_variable *id;
    struct digit digits[MAX_DIGITS]; /* lowest first */
    unsigned n_digits;
    const struct ccl_expr *total; /* what a guard keeps the id below */
};

static const struct ccl_expr *as_binary(const struct ccl_expr *expr, enum ccl_operator op)
{
    expr = ccl_expr_strip(expr);
    return expr->kind == CCL_EXPR_BINARY && expr->op == op && !expr->span.is_macro_use ? expr : NULL;
}

static bool is_plain_int(const struct ccl_expr *expr)
{
    return expr->type->kind == CCL_TYPE_INT && ccl_span_equal(expr->span, ccl_expr_strip(expr)->span);
}

/* Return the id, if the expression is a digit of the thread's global number, with no cast in it. */
static const struct ccl_variable *read_digit(const struct ccl_plan *plan, const struct ccl_expr *expr,
                                             struct digit *digit)
{
    bool is_remainder = as_binary(expr, CCL_OP_MOD) == expr;
    const struct ccl_expr *rest = is_remainder ? expr->operands[0] : expr;

    *digit = (struct digit){expr, is_remainder ? expr->operands[1] : NULL, ccl_value_number(plan->pool, 1)};
    if (!ccl_plan_value(plan, expr) ||
        (is_remainder ? !is_plain_int(digit->extent) : as_binary(expr, CCL_OP_DIV) != expr))
        return NULL;
    for (const struct ccl_expr *quotient; is_plain_int(rest) && (quotient = as_binary(rest, CCL_OP_DIV));
         rest = quotient->operands[0])
        digit->divisor =
            ccl_value_mul(plan->pool, digit->divisor, ccl_plan_value(plan, quotient->operands[1]));
    return is_plain_int(rest) && ccl_plan_value(plan, rest) == ccl_plan_global_id(plan)
               ? ccl_expr_variable(rest)
               : NULL;
}

/* Outer expressions come first, so one that lies in the latest digit is a part of that. */
static bool find_digits(const struct ccl_plan *plan, struct split *split)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(plan->body);

    *split = (struct split){0};
    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];
        struct digit digit;
        const struct ccl_variable *id = read_digit(plan, expr, &digit);

        if (!id ||
            (split->n_digits && ccl_span_contains(split->digits[split->n_digits - 1].expr->span, expr->span)))
            continue;
        if (split->n_digits == MAX_DIGITS || (split->id && id != split->id))
            return false;
        split->id = id;
        split->digits[split->n_digits++] = digit;
    }
    return split->n_digits >= 2;
}

/* Each divisor has to be the product of the extents below it. */
static bool sort_digits(const struct ccl_plan *plan, struct split *split)
{
    ccl_value divisor = ccl_value_number(plan->pool, 1);

    for (unsigned next = 0; next < split->n_digits; next++) {
        unsigned i = next;

        while (i < split->n_digits && split->digits[i].divisor != divisor)
            i++;
        if (i == split->n_digits || (!split->digits[i].extent && next + 1 < split->n_digits))
            return false;
        struct digit digit = split->digits[i];

        split->digits[i] = split->digits[next];
        split->digits[next] = digit;
        divisor =
            digit.extent ? ccl_value_mul(plan->pool, divisor, ccl_plan_value(plan, digit.extent)) : NULL;
    }
    return true;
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

/* Whether its text has the same value at every digit. */
static bool is_fixed(const struct ccl_plan *plan, const struct split *split, const struct ccl_expr *extent)
{
    const struct ccl_variable *name = ccl_expr_variable(extent);
    bool holds = name && !ccl_stmt_first_change(plan->body, name) && !has_namesake(plan, name) &&
                 !(ccl_plan_value(plan, extent)->flags & (CCL_HAS_INDEX | CCL_HAS_DATA | CCL_HAS_OPAQUE));

    for (unsigned i = 0; holds && i < split->n_digits; i++)
        holds = name->span.end < split->digits[i].expr->span.begin;
    return holds || (ccl_expr_strip(extent)->kind == CCL_EXPR_INT &&
                     ccl_expr_owns_text(plan->body, ccl_expr_strip(extent)));
}

/* The highest digit's extent: a factor of the total, which may be written in the guard or in a variable. */
static const struct ccl_expr *last_extent(const struct ccl_plan *plan, const struct split *split)
{
    const struct digit *last = &split->digits[split->n_digits - 1];
    const struct ccl_variable *variable = ccl_expr_variable(split->total);
    const struct ccl_stmt *declaration = variable ? ccl_fixed_declaration(plan->body, variable) : NULL;
    g_autoptr(GPtrArray) parts = ccl_expr_parts(last->extent  ? last->extent
                                                : declaration ? declaration->expr
                                                              : split->total);

    for (unsigned i = 0; i < (last->extent ? 1 : parts->len); i++) {
        ccl_value value = ccl_plan_value(plan, parts->pdata[i]);

        if (value && ccl_value_mul(plan->pool, value, last->divisor) == ccl_plan_value(plan, split->total))
            return parts->pdata[i];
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
    return declaration && ccl_stmt_count_uses(plan->body, split->id) == split->n_digits + 1;
}

/* With extents of one type, every digit keeps its own. */
static bool can_respell(const struct ccl_plan *plan, const struct split *split)
{
    const struct ccl_type *first = ccl_expr_strip(split->digits[0].extent)->type;
    bool holds = true;

    for (const struct digit *digit = split->digits; digit < split->digits + split->n_digits; digit++) {
        const struct ccl_type *type = ccl_expr_strip(digit->extent)->type;

        holds &= is_fixed(plan, split, digit->extent) && type->size_bytes == first->size_bytes &&
                 type->is_signed == first->is_signed && digit->expr->type == split->digits[0].expr->type;
    }
    return holds;
}

/* The digit that steps from element to element in an access with a finding; else the highest. */
static unsigned contiguous_digit(const struct ccl_plan *plan, const struct split *split)
{
    const struct ccl_access *access = ccl_plan_first_wanted(plan, "uncoalesced-access");
    unsigned i = 1;

    while (i + 1 < split->n_digits &&
           ccl_value_coefficient(access->address, ccl_plan_value(plan, split->digits[i].expr)) !=
               access->type->size_bytes)
        i++;
    return i;
}

/* That digit comes first and those below it follow, highest first, as in an order that was wholly backwards.
 */
static void respell(struct ccl_plan *plan, const struct split *split, unsigned first)
{
    const char *divisor = NULL;

    for (unsigned place = 0; place < split->n_digits; place++) {
        const struct digit *digit = &split->digits[place <= first ? first - place : place];
        const char *extent = ccl_plan_operand(plan, ccl_plan_text(plan, ccl_expr_strip(digit->extent)->span));
        const char *text = divisor
                               ? ccl_plan_printf(plan, "%s / %s", split->id->name,
                                                 place > 1 ? ccl_plan_printf(plan, "(%s)", divisor) : divisor)
                               : split->id->name;

        ccl_edits_replace(plan->edits, digit->expr->span,
                          place + 1 < split->n_digits ? ccl_plan_printf(plan, "%s %% %s", text, extent)
                                                      : text);
        divisor = divisor ? ccl_plan_printf(plan, "%s * %s", divisor, extent) : extent;
    }
}

bool ccl_plan_reorder_split(struct ccl_plan *plan)
{
    struct split split;

    if (!ccl_plan_first_wanted(plan, "uncoalesced-access") || !find_digits(plan, &split) ||
        !sort_digits(plan, &split) ||
        !ccl_plan_forbid(plan, plan->body, CCL_USES_OTHER_THREADS | CCL_USES_INDEX_IN_CALLEE))
        return false;
    const char *id = split.id->name;
    const struct ccl_expr *last = find_guard(plan, &split) ? last_extent(plan, &split) : NULL;

    if (!last)
        return ccl_plan_refuse(plan, "no guard shows that `%s` is below the product of the extents", id);
    split.digits[split.n_digits - 1].extent = last;
    if (!is_only_split(plan, &split))
        return ccl_plan_refuse(plan, "`%s`, or an index that it comes from, is also used unsplit", id);
    if (!every_launch_covers(plan, ccl_plan_value(plan, split.total)))
        return ccl_plan_refuse(plan, "we cannot show that every launch has a thread for each value of `%s`",
                               id);
    if (!can_respell(plan, &split))
        return ccl_plan_refuse(
            plan, "the extents of the split of `%s` are not all plain names or numbers of one type", id);
    respell(plan, &split, contiguous_digit(plan, &split));
    return true;
}
