/* What an address depends on: variables, guards and other loads, all of which have to be had early too. */
#include "transforms/hoist/moves.h"

void ccl_items_add(struct ccl_plan *plan, const struct ccl_item **items, const void *data)
{
    for (const struct ccl_item *item = *items; item; item = item->next)
        if (item->data == data)
            return;
    *items = ccl_arena_copy(plan->arena, &(struct ccl_item){*items, data}, sizeof **items);
}

static bool has_item(const struct ccl_item *items, const void *data)
{
    while (items && items->data != data)
        items = items->next;
    return items;
}

static bool add_variable(struct ccl_mover *mover, const struct ccl_variable *variable, struct ccl_span use,
                         const struct ccl_guard *guard, struct ccl_needs *needs)
{
    const struct ccl_region *region = mover->region;
    const struct ccl_definition *definition = g_hash_table_lookup(region->definitions, variable);
    struct ccl_bump bump;

    if (ccl_region_keeps(region, variable))
        return true;
    if (region->walk && ccl_walk_find_bump(region->plan, region->walk, variable, &bump)) {
        needs->uses_index |= variable == region->walk->step.variable;
        needs->uses_bump = true;
        return true;
    }
    if (variable->type->is_reference)
        return ccl_mover_give_up(mover, "it goes through the reference `%s`; use a pointer or an index",
                                 variable->name);
    if (!definition || definition->span.end > use.begin || !ccl_guard_encloses(definition->guard, guard))
        return ccl_mover_give_up(mover, "it depends on `%s`, which the code before it changes",
                                 variable->name);
    if (has_item(needs->definitions, definition))
        return true;
    ccl_items_add(region->plan, &needs->definitions, definition);
    return ccl_needs_add(mover, definition->expr, definition->guard, needs);
}

/* The tree does not show which of the region's own constants a folded one is made of. */
static bool add_constant(struct ccl_mover *mover, const struct ccl_expr *expr, const struct ccl_guard *guard,
                         struct ccl_needs *needs)
{
    for (struct ccl_tokens tokens = {.rest = expr->span}; expr->span.source && ccl_tokens_next(&tokens);) {
        const struct ccl_variable *variable = ccl_region_declared(mover->region, tokens.token);

        if (variable && !expr->span.is_macro_use &&
            (!mover->scheme->has_stages || !add_variable(mover, variable, tokens.token, guard, needs)))
            return ccl_mover_give_up(mover, "it depends on `%s`, which is declared too late", variable->name);
    }
    return true;
}

static bool add_load(struct ccl_mover *mover, const struct ccl_expr *place, const struct ccl_guard *guard,
                     struct ccl_needs *needs)
{
    const struct ccl_access *load = ccl_region_load(mover->region, place);
    const struct ccl_expr *root = place;

    while (root->kind == CCL_EXPR_MEMBER)
        root = root->operands[0];
    if (!load)
        return root->kind == CCL_EXPR_DEREF ? ccl_mover_give_up(mover, "it depends on a thread's own array")
                                            : ccl_needs_add_address(mover, place, guard, needs);
    if (mover->forbids_loads)
        return false;
    const struct ccl_move *move = ccl_mover_try(mover, load);

    if (!move->is_legal)
        return ccl_mover_give_up(mover, "it depends on a load of `%s` that has to wait", load->array);
    needs->stage = MAX(needs->stage, move->needs.stage + (move->name != NULL));
    for (const struct ccl_item *item = move->needs.conditions; item; item = item->next)
        ccl_items_add(mover->region->plan, &needs->conditions, item->data);
    return move->name || ccl_needs_add_address(mover, place, guard, needs);
}

static bool is_plain_call(const struct ccl_plan *plan, const struct ccl_expr *call)
{
    for (unsigned i = 0; i < call->n_operands; i++)
        if (call->operands[i]->type->kind != CCL_TYPE_INT && call->operands[i]->type->kind != CCL_TYPE_BOOL)
            return false;
    return call->type->kind != CCL_TYPE_REAL && ccl_plan_is_pure(plan, call, NULL);
}

/* Whether a second copy of the operation is sure to give the same result, and does nothing else. */
static bool can_repeat(const struct ccl_mover *mover, const struct ccl_expr *expr)
{
    const struct ccl_region *region = mover->region;
    struct ccl_bump bump;

    switch (expr->kind) {
    case CCL_EXPR_ASSIGN:
        return region->walk && ccl_expr_variable(expr->operands[0]) &&
               ccl_walk_find_bump(region->plan, region->walk, ccl_expr_variable(expr->operands[0]), &bump);
    case CCL_EXPR_BINARY: /* one copy of a product might be fused with an add, and the other not */
        return expr->op != CCL_OP_LIBRARY && (expr->op != CCL_OP_MUL || expr->type->kind != CCL_TYPE_REAL);
    case CCL_EXPR_INTRINSIC:
        return expr->intrinsic == CCL_INTRINSIC_PURE && !g_str_equal(expr->name, "printf");
    case CCL_EXPR_CALL:
        return is_plain_call(region->plan, expr);
    default:
        return expr->kind != CCL_EXPR_CONSTRUCT && expr->kind != CCL_EXPR_STATEMENTS &&
               expr->kind != CCL_EXPR_LAUNCH;
    }
}

static bool may_divide_by_zero(const struct ccl_expr *expr)
{
    return expr->kind == CCL_EXPR_BINARY && (expr->op == CCL_OP_DIV || expr->op == CCL_OP_MOD) &&
           ccl_expr_strip(expr->operands[1])->kind != CCL_EXPR_INT;
}

bool ccl_needs_add(struct ccl_mover *mover, const struct ccl_expr *expr, const struct ccl_guard *guard,
                   struct ccl_needs *needs)
{
    if (expr->kind == CCL_EXPR_LOAD)
        return add_load(mover, expr->operands[0], guard, needs);
    if (expr->kind == CCL_EXPR_INT || expr->kind == CCL_EXPR_REAL)
        return add_constant(mover, expr, guard, needs);
    if (mover->forbids_loads && guard && may_divide_by_zero(expr)) /* a range is found outside the guard */
        return false;
    if (!can_repeat(mover, expr))
        return ccl_mover_give_up(mover, "it depends on `%s`, which cannot safely be computed twice",
                                 expr->span.source ? ccl_plan_text(mover->region->plan, expr->span)
                                                   : "a call");
    return ccl_needs_add_address(mover, expr, guard, needs);
}

bool ccl_needs_add_address(struct ccl_mover *mover, const struct ccl_expr *place,
                           const struct ccl_guard *guard, struct ccl_needs *needs)
{
    for (unsigned i = 0; i < place->n_operands; i++)
        if (!ccl_needs_add(mover, place->operands[i], guard, needs))
            return false;
    return place->kind != CCL_EXPR_VARIABLE ||
           add_variable(mover, place->variable, place->span, guard, needs);
}

bool ccl_needs_add_guard(struct ccl_mover *mover, const struct ccl_guard *guard, struct ccl_needs *needs)
{
    if (guard && !mover->scheme->has_stages)
        return ccl_mover_give_up(mover, "it is made only under a condition");
    for (; guard; guard = guard->outer)
        if (!ccl_needs_add(mover, guard->expr, guard->outer, needs))
            return false;
    return true;
}
