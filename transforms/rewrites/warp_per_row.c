/* warp-per-row: 32 times the threads, with a warp sharing each reduction and its first lane finishing. */
#include "transforms/steps/code.h"
#include "transforms/steps/loop.h"
#include "transforms/steps/spine.h"
#include "transforms/transform.h"

enum { MAX_REDUCTIONS = 8 };

struct reduction {
    const struct ccl_variable *variable;
    const char *function; /* such as "fmaxf"; NULL for a sum */
};

static bool is_unconverted(const struct ccl_expr *expr, const struct ccl_variable *variable)
{
    return expr->kind == CCL_EXPR_LOAD && ccl_expr_variable(expr) == variable;
}

/* Whether "update" is "v += e", "v = v + e" or "v = fmaxf(v, e)" and its kin. */
static bool read_update(struct ccl_plan *plan, const struct ccl_expr *update, struct reduction *reduction,
                        unsigned *n_uses)
{
    const struct ccl_expr *value = update->operands[1];
    const struct ccl_type *type = reduction->variable->type;
    bool is_compound = update->op == CCL_OP_ADD || update->op == CCL_OP_SUB;
    bool is_binary = update->op == CCL_OP_NONE && value->kind == CCL_EXPR_BINARY &&
                     (is_unconverted(value->operands[0], reduction->variable) ||
                      is_unconverted(value->operands[1], reduction->variable));

    *n_uses = 1 + is_binary;
    if (is_binary && (value->op == CCL_OP_MIN || value->op == CCL_OP_MAX)) {
        reduction->function = type->kind == CCL_TYPE_INT
                                  ? (value->op == CCL_OP_MIN ? "min" : "max")
                                  : ccl_plan_printf(plan, "%s%s", value->op == CCL_OP_MIN ? "fmin" : "fmax",
                                                    type->size_bytes == 4 ? "f" : "");
        /* std::min and std::max depend on the order once a NaN turns up. */
        return type->kind == CCL_TYPE_INT || ccl_span_find(update->span, reduction->function).source;
    }
    return (is_compound && (type->kind == CCL_TYPE_REAL || value->type->kind != CCL_TYPE_REAL)) ||
           (is_binary && value->op == CCL_OP_ADD);
}

static bool read_reduction(struct ccl_plan *plan, const struct ccl_loop *loop, const char *name,
                           struct reduction *reduction)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(loop->stmt->body);

    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_stmt *stmt = stmts->pdata[i];
        const struct ccl_expr *update =
            stmt->kind == CCL_STMT_EXPR && stmt->expr->kind == CCL_EXPR_ASSIGN ? stmt->expr : NULL;
        const struct ccl_variable *variable = update ? ccl_expr_variable(update->operands[0]) : NULL;
        unsigned n_uses;

        *reduction = (struct reduction){variable, NULL};
        if (variable && g_str_equal(variable->name, name) && !ccl_stmt_declaration(loop->stmt, variable))
            return (variable->type->kind == CCL_TYPE_INT || variable->type->kind == CCL_TYPE_REAL) &&
                   variable->type->size_bytes >= 4 && read_update(plan, update, reduction, &n_uses) &&
                   ccl_stmt_count_uses(loop->stmt, variable) == n_uses;
    }
    return false;
}

static unsigned read_reductions(struct ccl_plan *plan, const struct ccl_loop *loop,
                                struct reduction *reductions)
{
    g_autoptr(GPtrArray) accesses = ccl_plan_accesses(plan, loop->span);
    unsigned n = 0, line = ccl_span_position(loop->span).line;

    for (unsigned i = 0; i < accesses->len; i++)
        if (((const struct ccl_access *)accesses->pdata[i])->op != CCL_LOAD)
            return ccl_plan_refuse(plan, "the loop on line %u stores to memory; sum into a local variable",
                                   line);
    for (unsigned i = 0; i < loop->iteration->n_carried; i++) {
        const char *name = loop->iteration->carried[i];

        if (g_str_equal(name, loop->index->name))
            continue;
        if (n == MAX_REDUCTIONS || !read_reduction(plan, loop, name, &reductions[n]))
            return ccl_plan_refuse(plan, "`%s` is not a plain sum, minimum or maximum", name);
        plan->changes_rounding |=
            !reductions[n].function && reductions[n].variable->type->kind == CCL_TYPE_REAL;
        n++;
    }
    return n;
}

/* It keeps the type of the thread's number, which decides where later products wrap. */
static const char *warp_number(struct ccl_plan *plan, const struct ccl_type *type)
{
    const char *number = "blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32";

    if (type->size_bytes > 4)
        return ccl_plan_printf(plan, "(%s)%s", type->is_signed ? "long long" : "size_t", number);
    return type->is_signed ? ccl_plan_printf(plan, "(int)(%s)", number) : number;
}

/* Every use of an index has to be the thread's number in the grid, which becomes the warp's. */
static bool divide_global_ids(struct ccl_plan *plan)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(plan->body);
    struct ccl_span last = {0};

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];

        if (last.source && ccl_span_contains(last, expr->span))
            continue;
        if (expr->kind == CCL_EXPR_BUILTIN)
            return ccl_plan_refuse(plan, "the kernel uses `%s` for more than the number of its row",
                                   ccl_builtin_name(expr->builtin, expr->axis));
        if (expr->kind != CCL_EXPR_BINARY || expr->span.is_macro_use ||
            ccl_plan_value(plan, expr) != ccl_plan_global_id(plan) ||
            ccl_span_count(expr->span, "threadIdx") != 1 || ccl_span_count(expr->span, "blockIdx") != 1)
            continue;
        last = expr->span;
        ccl_edits_replace(plan->edits, last, warp_number(plan, expr->type));
    }
    return last.source;
}

/* The text of the grid: from "<<<" to the first comma outside brackets. */
static struct ccl_span grid_text(const struct ccl_expr *launch)
{
    struct ccl_span block = launch->span;
    const char *text = block.source->text,
               *open = g_strstr_len(text + block.begin, block.end - block.begin, "<<<");
    struct ccl_tokens tokens = {
        .rest = ccl_span_between(block.source, open ? open + 3 - text : block.end, block.end)};

    struct ccl_span grid = tokens.rest;

    for (int depth = 0; ccl_tokens_next(&tokens) && (depth || !ccl_span_is(tokens.token, ","));
         grid.end = tokens.token.end)
        depth += ccl_span_is(tokens.token, "(") - ccl_span_is(tokens.token, ")");
    grid.begin += strspn(text + grid.begin, " ");
    return grid;
}

static bool widen_launch(struct ccl_plan *plan, const struct ccl_launch *launch)
{
    const struct ccl_expr *extents[3];
    struct ccl_span grid = grid_text(launch->expr);
    unsigned line = ccl_span_position(launch->expr->span).line;

    if (grid.source != plan->body->span.source || grid.begin >= grid.end ||
        !ccl_value_is(launch->grid[1], 1) || !ccl_value_is(launch->grid[2], 1))
        return ccl_plan_refuse(
            plan, "the launch on line %u is in another file, or its grid has more than one dimension", line);
    if (!ccl_view_block(launch, extents) || extents[1] || extents[2] || !extents[0] ||
        extents[0]->kind != CCL_EXPR_INT || extents[0]->integer % CCL_WARP_SIZE)
        return ccl_plan_refuse(plan, "the block on line %u is not a constant number of whole warps in x",
                               line);
    const struct ccl_expr *value = ccl_expr_strip(launch->expr->operands[CCL_LAUNCH_GRID]);
    const char *old = ccl_plan_operand(plan, ccl_plan_text(plan, grid));
    bool is_dim3 = value->kind != CCL_EXPR_AGGREGATE || ccl_span_find(grid, "dim3").source;

    if (!ccl_value_is_number(launch->block[0])) {
        struct ccl_code code = ccl_code_new(plan, launch->expr->span);

        if (!ccl_stmt_is_in_braces(launch->root->body, launch->expr->span))
            return ccl_plan_refuse(plan, "the launch on line %u needs braces, to take a `static_assert`",
                                   line);
        ccl_code_line(&code, "static_assert((%s) %% 32 == 0, \"%s needs whole warps\");",
                      ccl_plan_text(plan, extents[0]->span), plan->subject->name);
        ccl_code_insert_before(&code, launch->expr->span);
    }
    bool is_real = !is_dim3 && ccl_expr_strip(value->operands[0])->type->kind == CCL_TYPE_REAL;

    ccl_edits_replace(
        plan->edits, grid,
        ccl_plan_printf(plan, "32 * %s%s%s", is_real ? "(unsigned)" : "", old, is_dim3 ? ".x" : ""));
    return true;
}

static bool widen_launches(struct ccl_plan *plan)
{
    const GPtrArray *launches = plan->subject->launches;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    if (!launches)
        return ccl_plan_refuse(
            plan,
            "its launches would have to change, and may not all be in view; make it `static` if they are");
    for (unsigned i = 0; i < launches->len; i++) {
        const struct ccl_launch *launch = launches->pdata[i];

        if (g_hash_table_add(seen, GUINT_TO_POINTER(launch->expr->span.begin)) && !widen_launch(plan, launch))
            return false;
    }
    return true;
}

static bool finish_overwrites_input(const struct ccl_plan *plan)
{
    GPtrArray *accesses = plan->behaviour->accesses;

    for (unsigned i = 0; i < accesses->len; i++)
        for (unsigned j = i + 1; j < accesses->len; j++)
            if (((const struct ccl_access *)accesses->pdata[i])->op == CCL_LOAD &&
                ccl_plan_conflict(plan, accesses->pdata[i], accesses->pdata[j]))
                return true;
    return false;
}

static void print_reduction(struct ccl_plan *plan, const struct ccl_loop *loop,
                            const struct reduction *reductions, unsigned n)
{
    struct ccl_code before = ccl_code_new(plan, loop->span), after = before;
    struct ccl_span lead = ccl_span_between(loop->span.source, plan->body->span.begin, loop->span.begin);
    const char *lane = ccl_plan_name(plan, "lane"), *offset = ccl_plan_name(plan, "offset");

    ccl_code_line(&before, "// A warp shares this loop, and its first lane finishes.");
    ccl_code_line(&before, "const int %s = threadIdx.x %% 32;", lane);
    ccl_code_line(&after, "for (int %s = 16; %s > 0; %s /= 2)", offset, offset, offset);
    n > 1 ? ccl_code_open(&after) : ccl_code_indent(&after, 1);
    for (const struct reduction *one = reductions; one < reductions + n; one++) {
        const char *name = one->variable->name,
                   *other = ccl_plan_printf(plan, "__shfl_down_sync(0xffffffff, %s, %s)", name, offset);
        const struct ccl_stmt *declaration = ccl_stmt_declaration(plan->body, one->variable);
        ccl_value start = declaration && declaration->expr ? ccl_plan_value(plan, declaration->expr) : NULL;

        if (!one->function &&
            !(start && ccl_value_is(start, 0) && !ccl_plan_changes_within(plan, lead, one->variable)))
            ccl_code_line(&before, "%s = %s == 0 ? %s : 0;", name, lane, name);
        if (one->function)
            ccl_code_line(&after, "%s = %s%s(%s, %s);", name,
                          ccl_plan_declares(plan, one->function) ? "::" : "", one->function, name, other);
        else
            ccl_code_line(&after, "%s += %s;", name, other);
    }
    n > 1 ? ccl_code_close(&after) : ccl_code_indent(&after, -1);
    if (finish_overwrites_input(plan))
        ccl_code_line(&after, "__syncwarp();");
    ccl_code_line(&after, "if (%s != 0)", lane);
    ccl_code_line(&after, "%sreturn;", ccl_code_unit(plan));
    ccl_code_insert_before(&before, loop->span);
    ccl_code_insert_after(&after, loop->stmt->span);
    ccl_loop_spread(plan, loop, lane, "32");
}

/* Whether something that the loop changes has another name. */
static bool takes_address_before(const struct ccl_plan *plan, const struct ccl_loop *loop)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(plan->body);

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];
        const struct ccl_variable *variable =
            expr->kind == CCL_EXPR_ADDRESS ? ccl_expr_variable(expr->operands[0]) : NULL;

        if (variable && expr->span.end <= loop->span.begin && !ccl_type_is_aggregate(variable->type) &&
            ccl_stmt_first_change(loop->stmt, variable))
            return true;
    }
    return false;
}

bool ccl_plan_warp_per_row(struct ccl_plan *plan)
{
    struct reduction reductions[MAX_REDUCTIONS];
    struct ccl_loop loop;
    struct ccl_spine spine;

    if (!ccl_loop_read_walking(plan, &loop) ||
        !ccl_plan_forbid(plan, plan->body,
                         CCL_USES_BARRIER | CCL_USES_WARP | CCL_USES_VOLATILE | CCL_USES_JUMP |
                             CCL_USES_INDEX_IN_CALLEE) ||
        !ccl_spine_read(plan, loop.stmt->span, &spine) || !ccl_spine_is_repeatable(plan, &spine))
        return false;
    if (!loop.first || !ccl_span_equal(spine.target->span, loop.stmt->span) || !spine.is_in_braces ||
        ccl_expr_strip(loop.stmt->expr)->op == CCL_OP_NE)
        return ccl_plan_refuse(plan, "the loop on line %u is not a plain `for` at the kernel's top level",
                               ccl_span_position(loop.span).line);
    for (unsigned i = 0; i < spine.n_after; i++)
        if (ccl_stmt_count_uses(spine.after[i], loop.index))
            return ccl_plan_refuse(plan, "`%s` is used again after its loop", loop.index->name);
    if (takes_address_before(plan, &loop))
        return ccl_plan_refuse(
            plan, "a variable of the loop on line %u is also reached through a pointer or a reference",
            ccl_span_position(loop.span).line);
    unsigned n = read_reductions(plan, &loop, reductions);

    if (!n || !divide_global_ids(plan) || !widen_launches(plan))
        return false;
    if (plan->changes_rounding && !plan->subject->permissions->allows_rounding)
        return ccl_plan_refuse(plan, "it would reorder a floating-point sum, which --unsafe-fixes allows");
    print_reduction(plan, &loop, reductions, n);
    return true;
}
