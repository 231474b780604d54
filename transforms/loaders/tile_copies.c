#include "transforms/loaders/tile_copies.h"
#include <math.h>
#include "transforms/helper_files.h"

static const struct ccl_access *access_to(const struct ccl_plan *plan, const struct ccl_expr *place)
{
    for (unsigned i = 0; i < plan->behaviour->accesses->len; i++) {
        const struct ccl_access *access = plan->behaviour->accesses->pdata[i];

        if (access->place == place)
            return ccl_plan_can_replace(plan, access) ? access : NULL;
    }
    return NULL;
}

static bool is_zero(const struct ccl_expr *expr)
{
    expr = ccl_expr_strip(expr);
    return !expr->span.is_macro_use &&
           ((expr->kind == CCL_EXPR_INT && !expr->integer) ||
            (expr->kind == CCL_EXPR_REAL && expr->real == 0 && !signbit(expr->real)));
}

/* The test of a choice, cut from the text, as the tree does not show its parentheses. */
static const char *test_of(struct ccl_plan *plan, const struct ccl_expr *choice)
{
    struct ccl_span mark = ccl_span_find(choice->span, "?");

    return ccl_span_count(choice->span, "?") == 1 && !choice->span.is_macro_use
               ? g_strchomp((char *)ccl_plan_text(
                     plan, ccl_span_between(mark.source, choice->span.begin, mark.begin)))
               : NULL;
}

static void make_asynchronous(const struct ccl_tile_loop *tiled, const struct ccl_stmt *stmt,
                              struct ccl_edits *edits)
{
    struct ccl_plan *plan = tiled->plan;
    const struct ccl_expr *value = stmt->expr->operands[1];
    const char *test =
        value->kind == CCL_EXPR_CONDITIONAL && is_zero(value->operands[2]) ? test_of(plan, value) : NULL;

    value = test ? value->operands[1] : value;
    const struct ccl_access *store = access_to(plan, stmt->expr->operands[0]),
                            *load = value->kind == CCL_EXPR_LOAD ? access_to(plan, value->operands[0]) : NULL;

    if (!store || !load || !ccl_tile_loop_tile(tiled, store) || load->space != CCL_SPACE_GLOBAL ||
        store->type != load->type || store->n_bytes < 4 || !ccl_plan_is_pure(plan, store->place, NULL) ||
        (test && !ccl_plan_is_pure(plan, load->place, NULL)) || stmt->span.is_macro_use ||
        *ccl_plan_comments(plan, stmt->span) || ccl_tile_loop_may_overwrite(tiled, store))
        return;
    ccl_edits_replace(edits, stmt->span,
                      ccl_plan_printf(plan, "%s(%s, %s%s%s)", ccl_plan_helper_file(plan, "copy_async"),
                                      ccl_plan_address(plan, ccl_plan_text(plan, store->span)),
                                      ccl_plan_address(plan, ccl_plan_text(plan, load->span)),
                                      test ? ", " : "", test ? test : ""));
}

struct ccl_edits *ccl_tile_loop_copies(const struct ccl_tile_loop *tiled)
{
    struct ccl_edits *edits = ccl_edits_new(tiled->plan->arena);

    for (unsigned i = 0; i < tiled->items->len; i++) {
        const struct ccl_item *item = tiled->items->pdata[i];
        g_autoptr(GPtrArray) stmts = ccl_stmt_parts(item->stmt);

        for (unsigned s = 0; item->fills && s < stmts->len; s++) {
            const struct ccl_stmt *stmt = stmts->pdata[s];

            if (stmt->kind == CCL_STMT_EXPR && stmt->expr->kind == CCL_EXPR_ASSIGN &&
                stmt->expr->op == CCL_OP_NONE)
                make_asynchronous(tiled, stmt, edits);
        }
    }
    return edits;
}
