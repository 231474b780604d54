/* The part of a tiled kernel that loaders run. They run its common top as they are, and its loop's header and
 * uniform statements once for each tile. What varies they work out again for each thread that they stand for.
 */
#include "transforms/loaders/roles.h"
#include "transforms/loaders/tile_loop.h"

static void spread_variation(const struct ccl_tile_loop *tiled)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (unsigned u = 0; u < tiled->items->len; u++)
            for (unsigned i = 0; !ccl_item_at(tiled, u)->is_varying && i < tiled->items->len; i++)
                if (ccl_item_at(tiled, i)->is_varying && ccl_item_at(tiled, i)->section != CCL_EPILOGUE &&
                    ccl_item_feeds(ccl_item_at(tiled, i), ccl_item_at(tiled, u)))
                    has_grown = ccl_item_at(tiled, u)->is_varying = true;
    }
}

static bool only_loads(const struct ccl_tile_loop *tiled, const struct ccl_item *item)
{
    g_autoptr(GPtrArray) accesses = ccl_item_accesses(tiled, item);

    for (unsigned i = 0; i < accesses->len; i++) {
        const struct ccl_access *access = accesses->pdata[i];

        if (access->obstacle || (access->op == CCL_LOAD ? access->space == CCL_SPACE_SHARED
                                                        : !item->fills || !ccl_tile_loop_tile(tiled, access)))
            return false;
    }
    return !ccl_stmt_uses(item->stmt, CCL_USES_OTHER_THREADS) && !g_hash_table_contains(item->uses, "printf");
}

static bool changes_parameter(const struct ccl_tile_loop *tiled, const struct ccl_item *item)
{
    const struct ccl_function *kernel = tiled->plan->behaviour->kernel;

    for (unsigned i = 0; i < kernel->n_parameters; i++)
        if (g_hash_table_contains(item->changes, kernel->parameters[i]->name))
            return true;
    return false;
}

/* The variable that the whole item is one assignment to, or NULL. */
static const struct ccl_variable *assigned_by(const struct ccl_item *item)
{
    const struct ccl_expr *expr = item->stmt->kind == CCL_STMT_EXPR ? item->stmt->expr : NULL;

    return expr && expr->kind == CCL_EXPR_ASSIGN && expr->operands[0]->kind == CCL_EXPR_VARIABLE
               ? expr->operands[0]->variable
               : NULL;
}

/* A loader has a threadIdx that the kernel does not expect, so what varies may only compute. */
static bool is_harmless(const struct ccl_tile_loop *tiled, const struct ccl_item *item)
{
    g_autoptr(GPtrArray) accesses = ccl_item_accesses(tiled, item);
    bool only_computes =
        (item->is_declaration || assigned_by(item)) && !accesses->len && !changes_parameter(tiled, item);

    return only_loads(tiled, item) && (!item->is_varying || only_computes);
}

static void spread_need(const struct ccl_tile_loop *tiled, struct ccl_item *user)
{
    user->is_needed = true;
    for (unsigned i = 0; i < tiled->items->len; i++) {
        struct ccl_item *item = ccl_item_at(tiled, i);

        if (!item->is_needed && item->section != CCL_EPILOGUE && ccl_item_reaches(item, user))
            spread_need(tiled, item);
    }
}

/* For "p += step" with nothing else in the loop changing either, a loader can multiply. */
static bool is_bump(const struct ccl_tile_loop *tiled, const struct ccl_item *item)
{
    const struct ccl_variable *variable = assigned_by(item);
    const struct ccl_expr *expr = item->stmt->expr;

    if (!variable || !item->is_varying || !ccl_item_is_in_loop(item) || item->stmt->span.is_macro_use ||
        (expr->op != CCL_OP_ADD && expr->op != CCL_OP_SUB) ||
        (variable->type->kind != CCL_TYPE_INT && variable->type->kind != CCL_TYPE_POINTER) ||
        ccl_expr_strip(expr->operands[1])->type->kind != CCL_TYPE_INT ||
        ccl_stmt_count_uses(item->stmt, variable) != 1 || !ccl_plan_is_pure(tiled->plan, expr, expr))
        return false;
    for (unsigned i = 0; i < tiled->items->len; i++)
        if (ccl_item_at(tiled, i) != item && ccl_item_is_in_loop(ccl_item_at(tiled, i)) &&
            ccl_item_feeds(ccl_item_at(tiled, i), item))
            return false;
    return true;
}

/* Whether each iteration gives the variable a value before it looks at it. */
static bool starts_afresh(const struct ccl_tile_loop *tiled, const char *name)
{
    for (unsigned i = 0; i < tiled->items->len; i++) {
        const struct ccl_item *item = ccl_item_at(tiled, i);
        const struct ccl_variable *variable = assigned_by(item);

        if (ccl_item_is_in_loop(item) && g_hash_table_contains(item->declares, name))
            return item->section == CCL_FILL;
        if (ccl_item_is_in_loop(item) && g_hash_table_contains(item->uses, name))
            return variable && g_str_equal(variable->name, name) && item->stmt->expr->op == CCL_OP_NONE &&
                   ccl_stmt_count_uses(item->stmt, variable) == 1;
    }
    return false;
}

/* Loaders keep nothing of a thread from one tile to the next. */
static bool carries_value(const struct ccl_tile_loop *tiled, const struct ccl_item *item)
{
    g_autoptr(GList) names = g_hash_table_get_keys(item->changes);

    if (!item->is_varying || !ccl_item_is_in_loop(item) || item->is_bump)
        return false;
    for (const GList *name = names; name; name = name->next)
        if (!starts_afresh(tiled, name->data))
            return true;
    return item->section != CCL_FILL;
}

static bool can_hold_address(const struct ccl_type *type)
{
    bool holds = type->kind == CCL_TYPE_RECORD && !type->n_fields; /* a lambda, or a library's */

    for (unsigned i = 0; i < type->n_leaves; i++)
        holds |= type->leaves[i].type->kind == CCL_TYPE_POINTER;
    return holds;
}

/* We follow variables by their names, so none may be changed under another. */
static bool may_keep_address(const struct ccl_item *item)
{
    g_autoptr(GPtrArray) parts = ccl_stmt_parts(item->stmt);
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(item->stmt);
    bool takes = false, keeps = false;

    for (unsigned i = 0; item->is_declaration && i < parts->len; i++) {
        const struct ccl_variable *variable = ((const struct ccl_stmt *)parts->pdata[i])->variable;

        keeps |= variable && can_hold_address(variable->type);
    }
    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];
        const struct ccl_expr *place = expr->kind == CCL_EXPR_ADDRESS ? expr->operands[0] : NULL;

        while (place && place->kind == CCL_EXPR_MEMBER)
            place = place->operands[0];
        takes |= place && place->kind == CCL_EXPR_VARIABLE && place->variable->space == CCL_SPACE_LOCAL;
        keeps |= expr->kind == CCL_EXPR_ASSIGN && can_hold_address(expr->operands[0]->type);
    }
    return takes && keeps;
}

/* Whether an item that the loaders run again for each thread would then find another value than here. */
static bool is_upset_by(const struct ccl_item *item, const struct ccl_item *later)
{
    return item->is_varying && later->is_needed && !later->is_varying && ccl_item_feeds(later, item) &&
           (item->section < CCL_HEADER || later->section == CCL_FILL);
}

static const char *obstacle_to(const struct ccl_tile_loop *tiled, unsigned index)
{
    const struct ccl_item *item = ccl_item_at(tiled, index);

    if (!only_loads(tiled, item))
        return "does more than read global memory and fill tiles";
    for (unsigned axis = 0; axis < 3; axis++)
        if (ccl_stmt_reads_past_shadow(item->stmt, CCL_THREAD_INDEX, axis))
            return "finds its thread through a call; use `threadIdx` there";
    if (may_keep_address(item))
        return "may keep a pointer or a reference to a variable that they use";
    if (item->section == CCL_HEADER && item->is_varying)
        return "counts in a way that differs between threads";
    if (carries_value(tiled, item))
        return "carries a thread's own value from one tile to the next, other than by adding a fixed step";
    for (unsigned i = index + 1; i < tiled->items->len; i++)
        if (is_upset_by(item, ccl_item_at(tiled, i)))
            return "uses a variable that changes further on";
    for (unsigned i = 0; i < index; i++)
        if (ccl_item_at(tiled, i)->is_needed &&
            ccl_names_meet(item->declares, ccl_item_at(tiled, i)->declares))
            return "hides a name from further up; rename it";
    return NULL;
}

/* The tiles move up to the end of the common top. */
static bool can_move_up(const struct ccl_tile_loop *tiled, const struct ccl_item *tiles)
{
    for (unsigned i = 0; ccl_item_at(tiled, i) != tiles; i++)
        if (ccl_item_at(tiled, i)->section != CCL_COMMON && ccl_item_feeds(ccl_item_at(tiled, i), tiles))
            return ccl_plan_refuse(tiled->plan, "line %u sizes a tile, so move it to the top of the kernel",
                                   ccl_span_position(ccl_item_at(tiled, i)->span).line);
    return !tiles->is_varying ||
           ccl_plan_refuse(tiled->plan, "the size of a tile is declared on one line with a thread's index");
}

static void keep_inputs(const struct ccl_tile_loop *tiled, const struct ccl_item *user)
{
    for (unsigned i = 0; i < tiled->items->len; i++) {
        struct ccl_item *item = ccl_item_at(tiled, i);

        if (item->is_dropped && !item->fills && ccl_item_reaches(item, user)) {
            item->is_dropped = false;
            keep_inputs(tiled, item);
        }
    }
}

/* The compute threads keep only as much of the loaders' part as their own needs. */
static bool drop_unused(const struct ccl_tile_loop *tiled)
{
    for (unsigned i = 0; i < tiled->items->len; i++) {
        struct ccl_item *item = ccl_item_at(tiled, i);

        item->is_dropped = item->is_needed && item->section != CCL_HEADER &&
                           !ccl_item_declares_tile(tiled, item) &&
                           (item->is_varying || item->section != CCL_COMMON);
    }
    for (unsigned i = 0; i < tiled->items->len; i++)
        if (!ccl_item_at(tiled, i)->is_dropped)
            keep_inputs(tiled, ccl_item_at(tiled, i));
    for (unsigned i = 0; i < tiled->items->len; i++)
        for (unsigned u = 0; ccl_item_at(tiled, i)->fills && u < tiled->items->len; u++)
            if (!ccl_item_at(tiled, u)->is_dropped &&
                ccl_item_reaches(ccl_item_at(tiled, i), ccl_item_at(tiled, u)))
                return ccl_plan_refuse(tiled->plan,
                                       "line %u fills a tile and sets a variable that line %u uses",
                                       ccl_span_position(ccl_item_at(tiled, i)->span).line,
                                       ccl_span_position(ccl_item_at(tiled, u)->span).line);
    return true;
}

bool ccl_tile_loop_slice(struct ccl_tile_loop *tiled)
{
    spread_variation(tiled);
    for (unsigned i = 0;
         ccl_item_at(tiled, i)->section == CCL_PROLOGUE && is_harmless(tiled, ccl_item_at(tiled, i)); i++)
        ccl_item_at(tiled, i)->section = CCL_COMMON;
    for (unsigned i = 0; i < tiled->items->len; i++)
        if (ccl_item_at(tiled, i)->fills || ccl_item_at(tiled, i)->section == CCL_HEADER)
            spread_need(tiled, ccl_item_at(tiled, i));
    for (unsigned i = 0; i < tiled->items->len; i++) {
        struct ccl_item *item = ccl_item_at(tiled, i);

        item->is_bump = item->is_needed && is_bump(tiled, item);
        const char *obstacle = item->is_needed ? obstacle_to(tiled, i) : NULL;

        if (obstacle)
            return ccl_plan_refuse(tiled->plan, "the loaders would have to run line %u, which %s",
                                   ccl_span_position(item->span).line, obstacle);
        if (ccl_item_declares_tile(tiled, item) && item->section != CCL_COMMON && !can_move_up(tiled, item))
            return false;
    }
    return drop_unused(tiled);
}

bool ccl_tile_loop_varies(const struct ccl_tile_loop *tiled, const struct ccl_variable *parameter)
{
    for (unsigned i = 0; i < tiled->items->len; i++)
        if (ccl_item_at(tiled, i)->is_needed && ccl_item_at(tiled, i)->is_varying &&
            g_hash_table_contains(ccl_item_at(tiled, i)->changes, parameter->name))
            return true;
    return false;
}
