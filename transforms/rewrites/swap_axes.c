/* remap-threads: renumber the threads of a block so that lanes run along y or z. Each block keeps its work,
 * so the launch stays as it is and no grid limit comes into it. */
#include "transforms/steps/code.h"
#include "transforms/steps/spine.h"
#include "transforms/transform.h"

/* Only an integer update whose result is dropped comes out the same in any order. */
static bool has_only_commuting_atomics(struct ccl_plan *plan)
{
    static const char *const names[] = {"atomicAdd", "atomicSub", "atomicMin", "atomicMax",
                                        "atomicAnd", "atomicOr",  "atomicXor", NULL};
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);
    unsigned n_atomics = 0;

    for (unsigned i = 0; i < plan->behaviour->accesses->len; i++)
        n_atomics += ((const struct ccl_access *)plan->behaviour->accesses->pdata[i])->op == CCL_ATOMIC;
    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_stmt *stmt = stmts->pdata[i];
        const struct ccl_expr *call =
            stmt->kind == CCL_STMT_EXPR && stmt->expr->kind == CCL_EXPR_INTRINSIC ? stmt->expr : NULL;

        if (!call || !g_strv_contains(names, call->name) ||
            (call->type->kind != CCL_TYPE_INT && !plan->subject->permissions->allows_rounding))
            continue;
        plan->changes_rounding |= call->type->kind != CCL_TYPE_INT;
        n_atomics--;
    }
    return !n_atomics ||
           ccl_plan_refuse(plan,
                           "the order of its atomics would change (--unsafe-fixes allows that for sums)");
}

/* Code that this build leaves out is rewritten by nobody, so it must not care which thread runs it. */
static bool has_no_hidden_uses(struct ccl_plan *plan)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(plan->body);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];

        if (expr->kind == CCL_EXPR_BUILTIN)
            g_hash_table_add(seen, GUINT_TO_POINTER(expr->span.begin));
    }
    for (struct ccl_tokens tokens = {.rest = plan->body->span}; ccl_tokens_next(&tokens);) {
        const char *word = ccl_plan_text(plan, tokens.token);

        if (g_str_has_suffix(word, "_sync") || g_str_equal(word, "__syncwarp") ||
            (g_str_equal(word, "threadIdx") &&
             !g_hash_table_contains(seen, GUINT_TO_POINTER(tokens.token.begin))))
            return ccl_plan_refuse(plan, "line %u uses `%s` in code that this build leaves out",
                                   ccl_span_position(tokens.token).line, word);
    }
    return true;
}

static bool is_legal(struct ccl_plan *plan)
{
    const char *use = ccl_stmt_uses(plan->body, CCL_USES_WARP | CCL_USES_VOLATILE | CCL_USES_INDEX_IN_CALLEE);

    if (use)
        return ccl_plan_refuse(plan, "the kernel uses %s, so its threads cannot be renumbered", use);
    return has_only_commuting_atomics(plan) && has_no_hidden_uses(plan);
}

/* Whether both extents are written alike at every launch, and so stay equal. */
static bool is_square(struct ccl_plan *plan, unsigned axis)
{
    const GPtrArray *launches = plan->subject->launches;

    for (unsigned i = 0; launches && i < launches->len; i++) {
        const struct ccl_expr *extents[3];

        if (!ccl_view_block(launches->pdata[i], extents) || !extents[0] || !extents[axis] ||
            !ccl_expr_owns_text(((const struct ccl_launch *)launches->pdata[i])->root->body, extents[0]) ||
            !ccl_span_is(extents[0]->span, ccl_plan_text(plan, extents[axis]->span)))
            return false;
    }
    return launches;
}

static bool swap_with(struct ccl_plan *plan, unsigned axis)
{
    const char *index = ccl_builtin_name(CCL_THREAD_INDEX, axis),
               *extent = ccl_builtin_name(CCL_BLOCK_DIM, axis);
    const char *for_x = index, *for_other = "threadIdx.x";

    if (!plan->behaviour->reads[CCL_THREAD_INDEX][axis] ||
        !ccl_plan_first_wanted(plan, "uncoalesced-access") || !is_legal(plan))
        return false;
    if (!is_square(plan, axis)) {
        struct ccl_code code = ccl_code_for_top(plan);
        const char *rank = ccl_plan_name(plan, "rank");

        for_x = ccl_plan_name(plan, "thread_x");
        for_other = ccl_plan_name(plan, axis == 1 ? "thread_y" : "thread_z");
        ccl_code_line(
            &code, "// Number the block's threads along %c first, so that a warp touches adjacent elements.",
            'x' + axis);
        ccl_code_line(&code, "const unsigned %s = %s * blockDim.x + threadIdx.x;", rank, index);
        ccl_code_line(&code, "const unsigned %s = %s / %s, %s = %s %% %s;", for_x, rank, extent, for_other,
                      rank, extent);
        ccl_code_insert_at_top(&code);
    }
    return ccl_builtin_replace(plan, plan->edits, plan->body->span, CCL_THREAD_INDEX, 0, for_x) &&
           ccl_builtin_replace(plan, plan->edits, plan->body->span, CCL_THREAD_INDEX, axis, for_other);
}

static bool shares_within_block(const struct ccl_plan *plan)
{
    for (unsigned i = 0; i < plan->behaviour->accesses->len; i++)
        if (((const struct ccl_access *)plan->behaviour->accesses->pdata[i])->space == CCL_SPACE_SHARED)
            return true;
    return ccl_stmt_uses(plan->body, CCL_USES_BARRIER) || ccl_span_has_conditional_code(plan->body->span);
}

/* Put "name" for each "blockIdx.y * blockDim.y + threadIdx.y". Return whether no other use of those indices
 * is left. */
static bool replace_global_y(struct ccl_plan *plan, const char *name)
{
    const ccl_value(*builtins)[3] = plan->behaviour->builtins;
    ccl_value global = ccl_value_add(
        plan->pool, ccl_value_mul(plan->pool, builtins[CCL_BLOCK_INDEX][1], builtins[CCL_BLOCK_DIM][1]),
        builtins[CCL_THREAD_INDEX][1]);
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(plan->body);
    struct ccl_span latest = {0};
    bool is_all = true;

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];

        if (expr->kind == CCL_EXPR_BINARY && ccl_plan_value(plan, expr) == global &&
            !expr->span.is_macro_use && expr->type->size_bytes == 4 && !expr->type->is_signed &&
            ccl_span_count(expr->span, "y") == 3)
            ccl_edits_replace(plan->edits, latest = expr->span, name);
        if (expr->kind == CCL_EXPR_BUILTIN && expr->builtin <= CCL_BLOCK_INDEX && expr->axis == 1)
            is_all &= latest.source && ccl_span_contains(latest, expr->span);
    }
    return is_all;
}

/* A block with few threads along y cannot fill a warp that way, but a column of blocks can. The launch stays,
 * so no limit on the grid is at stake, and the column's threads number less than 2^26. */
bool ccl_plan_swap_across_blocks(struct ccl_plan *plan)
{
    const char *rank = ccl_plan_name(plan, "rank"), *height = ccl_plan_name(plan, "height"),
               *x = ccl_plan_name(plan, "thread_x"), *y = ccl_plan_name(plan, "grid_y");
    struct ccl_code code = ccl_code_for_top(plan);

    if (!plan->behaviour->reads[CCL_BLOCK_INDEX][1] || !ccl_plan_first_wanted(plan, "uncoalesced-access") ||
        shares_within_block(plan) || !is_legal(plan))
        return false;
    ccl_code_line(&code, "// Number the threads of a column of blocks along y first, so that a warp touches "
                         "adjacent elements.");
    ccl_code_line(&code,
                  "const unsigned %s = (blockIdx.y * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;",
                  rank);
    ccl_code_line(&code, "const unsigned %s = gridDim.y * blockDim.y, %s = %s / %s, %s = %s %% %s;", height,
                  x, rank, height, y, rank, height);
    ccl_code_insert_at_top(&code);
    return ccl_builtin_replace(plan, plan->edits, plan->body->span, CCL_THREAD_INDEX, 0, x) &&
           (replace_global_y(plan, y) ||
            (ccl_builtin_replace(plan, plan->edits, plan->body->span, CCL_THREAD_INDEX, 1,
                                 ccl_plan_printf(plan, "(%s %% blockDim.y)", y)) &&
             ccl_builtin_replace(plan, plan->edits, plan->body->span, CCL_BLOCK_INDEX, 1,
                                 ccl_plan_printf(plan, "(%s / blockDim.y)", y))));
}

bool ccl_plan_swap_with_y(struct ccl_plan *plan)
{
    return swap_with(plan, 1);
}

bool ccl_plan_swap_with_z(struct ccl_plan *plan)
{
    return swap_with(plan, 2);
}
