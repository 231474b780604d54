/* interleave-loop: deal the iterations of independent loops out to the lanes afresh. */
#include "analyzer/symbolic/substitute.h"
#include "transforms/steps/code.h"
#include "transforms/steps/loop.h"
#include "transforms/steps/spine.h"
#include "transforms/transform.h"

/* Two iterations never meet at a store if every access that may alias it is to the same, moving, element. */
static bool has_independent_accesses(struct ccl_plan *plan, const struct ccl_loop *loop)
{
    GPtrArray *accesses = plan->behaviour->accesses;

    for (unsigned i = 0; i < accesses->len; i++)
        for (unsigned j = 0; j < accesses->len; j++) {
            const struct ccl_access *store = accesses->pdata[i], *other = accesses->pdata[j];
            int64_t step_bytes;

            if (store->op == CCL_LOAD || !ccl_plan_conflict(plan, store, other))
                continue;
            if (ccl_value_array(store->address) != ccl_value_array(other->address))
                return ccl_plan_refuse(plan,
                                       "`%s` may overlap `%s`; if it cannot, declare them `__restrict__`",
                                       store->array, other->array);
            if (store->address != other->address || store->type != other->type ||
                !ccl_loop_step(plan, loop, store->address, &step_bytes) ||
                ABS(step_bytes) < store->type->size_bytes)
                return ccl_plan_refuse(
                    plan, "the iterations of the loop on line %u depend on each other through `%s`",
                    ccl_span_position(loop->span).line, store->array);
        }
    return true;
}

/* The kernel has to be one loop with independent iterations, after declarations and guards. */
static bool read_parallel_loop(struct ccl_plan *plan, struct ccl_loop *loop, struct ccl_spine *spine)
{
    if (!ccl_loop_read_walking(plan, loop) ||
        !ccl_plan_forbid(plan, plan->body,
                         CCL_USES_OTHER_THREADS | CCL_USES_JUMP | CCL_USES_INDEX_IN_CALLEE) ||
        !ccl_spine_read(plan, loop->stmt->span, spine))
        return false;
    unsigned line = ccl_span_position(loop->span).line;

    if (!loop->first)
        return ccl_plan_refuse(plan, "the loop on line %u has no index that its header starts and raises",
                               line);
    for (unsigned i = 0; i < loop->iteration->n_carried; i++)
        if (!g_str_equal(loop->iteration->carried[i], loop->index->name) || i > 0)
            return ccl_plan_refuse(
                plan, "the loop on line %u carries a variable from one iteration to the next", line);
    if (spine->n_after || !ccl_span_equal(spine->target->span, loop->stmt->span))
        return ccl_plan_refuse(plan, "the kernel does more than run the loop on line %u", line);
    return ccl_spine_is_repeatable(plan, spine) && has_independent_accesses(plan, loop);
}

struct chunks {
    struct ccl_plan *plan;
    const struct ccl_loop *loop;
    struct ccl_substitution flat; /* thread 0 at iteration threadIdx.x * length + counter */
};

/* Whether the expression depends on threadIdx.x and the index only through their flat position. */
static bool is_flat(struct chunks *chunks, const struct ccl_expr *expr)
{
    ccl_value value = ccl_plan_value(chunks->plan, expr);
    const struct ccl_variable *variable = expr->kind == CCL_EXPR_LOAD ? ccl_expr_variable(expr) : NULL;
    bool is_number = expr->type->kind == CCL_TYPE_INT || expr->type->kind == CCL_TYPE_BOOL ||
                     expr->type->kind == CCL_TYPE_POINTER;

    if (value && is_number && !(value->flags & (CCL_HAS_DATA | CCL_HAS_OPAQUE | CCL_HAS_LOCAL)) &&
        ccl_plan_is_pure(chunks->plan, expr, NULL) && ccl_substitute(&chunks->flat, value) == value)
        return true;
    if (expr->kind == CCL_EXPR_BUILTIN || expr->kind == CCL_EXPR_STATEMENTS)
        return !value;
    if (variable && !ccl_stmt_declaration(chunks->loop->stmt->body, variable))
        return !value || (!ccl_type_is_aggregate(expr->type) &&
                          !(value->flags & (CCL_HAS_THREAD | CCL_HAS_COUNTER | CCL_HAS_LOCAL)));
    if (expr->kind == CCL_EXPR_VARIABLE) /* a part of it is read, or its address is taken */
        return expr->variable->space != CCL_SPACE_LOCAL ||
               ccl_stmt_declaration(chunks->loop->stmt->body, expr->variable) ||
               (!ccl_stmt_declaration(chunks->plan->body, expr->variable) &&
                !ccl_stmt_first_change(chunks->plan->body, expr->variable));
    for (unsigned i = 0; i < expr->n_operands; i++)
        if (!is_flat(chunks, expr->operands[i]))
            return false;
    return true;
}

static bool is_chunked(struct ccl_plan *plan, const struct ccl_loop *loop, const struct ccl_spine *spine)
{
    ccl_value thread = plan->behaviour->builtins[CCL_THREAD_INDEX][0], counter = loop->iteration->counter;
    ccl_value length = ccl_plan_value(plan, loop->high);
    struct chunks chunks = {plan, loop, ccl_substitution_new(plan->pool, CCL_HAS_THREAD | CCL_HAS_COUNTER)};
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(loop->stmt->body);
    bool holds = !loop->is_inclusive && ccl_value_is(ccl_plan_value(plan, loop->first), 0) &&
                 !(length->flags & CCL_HAS_THREAD) && ccl_expr_strip(loop->stmt->expr)->op == CCL_OP_LT &&
                 !ccl_span_find(loop->span, "threadIdx").source;

    ccl_substitution_bind(&chunks.flat, thread, ccl_value_number(plan->pool, 0));
    ccl_substitution_bind(&chunks.flat, counter,
                          ccl_value_add(plan->pool, counter, ccl_value_mul(plan->pool, thread, length)));
    for (unsigned i = 0; holds && i < stmts->len; i++) {
        const struct ccl_stmt *stmt = stmts->pdata[i];

        holds =
            (!stmt->expr || is_flat(&chunks, stmt->expr)) && (!stmt->step || is_flat(&chunks, stmt->step));
    }
    for (unsigned i = 0; holds && i < spine->n_before; i++)
        holds = spine->before[i].kind == CCL_DECLARATIONS || is_flat(&chunks, spine->before[i].stmt->expr);
    ccl_substitution_clear(&chunks.flat);
    return holds;
}

/* Take "+ threadIdx.x" out of the sums in "span". */
static void drop_thread_terms(struct ccl_plan *plan, struct ccl_span span)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(plan->body);

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *sum = exprs->pdata[i];

        for (int side = 0; sum->kind == CCL_EXPR_BINARY && sum->op == CCL_OP_ADD &&
                           ccl_span_contains(span, sum->span) && side < 2;
             side++) {
            const char *text = ccl_plan_text(plan, sum->span),
                       *term = side ? " + threadIdx.x" : "threadIdx.x + ";
            unsigned begin = side ? sum->span.end - strlen(term) : sum->span.begin;

            if (ccl_span_is(sum->operands[side]->span, "threadIdx.x") &&
                sum->operands[!side]->type == sum->type && sum->operands[!side]->kind != CCL_EXPR_CAST &&
                (side ? g_str_has_suffix : g_str_has_prefix)(text, term))
                ccl_edits_replace(plan->edits, ccl_span_between(span.source, begin, begin + strlen(term)),
                                  "");
        }
    }
}

bool ccl_plan_interleave_chunks(struct ccl_plan *plan)
{
    struct ccl_loop loop;
    struct ccl_spine spine;

    if (!read_parallel_loop(plan, &loop, &spine) || !is_chunked(plan, &loop, &spine))
        return false;
    struct ccl_span before = ccl_span_between(loop.span.source, plan->body->span.begin, loop.span.begin);
    struct ccl_code code = ccl_code_new(plan, loop.span);
    const char *sides[2];

    ccl_loop_sides(plan, &loop, sides);
    ccl_code_line(
        &code,
        "// The block works through its threads' chunks together, with neighbours on adjacent elements.");
    ccl_code_insert_before(&code, loop.span);
    drop_thread_terms(plan, before);
    ccl_loop_spread(plan, &loop, "threadIdx.x", "blockDim.x");
    ccl_edits_replace(
        plan->edits, loop.test,
        ccl_plan_printf(plan, "%s < %s * (int)blockDim.x", sides[0], ccl_plan_operand(plan, sides[1])));
    return ccl_builtin_replace(plan, plan->edits, before, CCL_THREAD_INDEX, 0, "0u");
}

/* Run the whole body once for each thread of the warp. */
static void wrap_in_turns(struct ccl_plan *plan, const char *lane, const char *n_lanes, const char *owner)
{
    struct ccl_span inside =
        ccl_span_between(plan->body->span.source, plan->body->span.begin + 1, plan->body->span.end - 1);
    struct ccl_code code = ccl_code_for_top(plan);
    const char *first = ccl_plan_name(plan, "warp_start"), *margin = code.margin;

    ccl_code_line(&code, "// The warp takes its threads' rows in turn, with the lanes along each row.");
    ccl_code_line(&code, "const int %s = threadIdx.x %% 32, %s = threadIdx.x - %s;", lane, first, lane);
    ccl_code_line(&code, "const int %s = %smin(32, (int)blockDim.x - %s);", n_lanes,
                  ccl_plan_declares(plan, "min") ? "::" : "", first);
    ccl_code_line(&code, "for (unsigned %s = %s; %s < %s + %s; %s++)", owner, first, owner, first, n_lanes,
                  owner);
    ccl_code_open(&code);
    ccl_code_append(&code, g_strchomp((char *)ccl_edits_render(plan->edits, inside)),
                    plan->body->children[0]->span);
    ccl_code_close(&code);
    ccl_edits_replace(plan->edits, inside,
                      ccl_plan_printf(plan, "\n%s%s\n%s", margin, code.text,
                                      ccl_plan_text(plan, ccl_span_indentation(plan->subject->span))));
}

bool ccl_plan_interleave_rows(struct ccl_plan *plan)
{
    struct ccl_loop loop;
    struct ccl_spine spine;

    if (!read_parallel_loop(plan, &loop, &spine))
        return false;
    if (ccl_loop_is_short(plan, &loop) || ccl_expr_strip(loop.stmt->expr)->op == CCL_OP_NE)
        return ccl_plan_refuse(plan, "the loop on line %u is too short for a warp, or may step over its end",
                               ccl_span_position(loop.span).line);
    for (unsigned i = 0; i < plan->behaviour->kernel->n_parameters; i++)
        if (ccl_stmt_first_change(plan->body, plan->behaviour->kernel->parameters[i]))
            return ccl_plan_refuse(plan, "the kernel changes its parameter `%s`",
                                   plan->behaviour->kernel->parameters[i]->name);
    const char *lane = ccl_plan_name(plan, "lane"), *n_lanes = ccl_plan_name(plan, "lanes"),
               *owner = ccl_plan_name(plan, "thread_x");
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);

    for (unsigned i = 0; i < stmts->len; i++)
        if (((const struct ccl_stmt *)stmts->pdata[i])->kind == CCL_STMT_RETURN)
            ccl_edits_replace(plan->edits, ((const struct ccl_stmt *)stmts->pdata[i])->span, "continue");
    if (!ccl_builtin_replace(plan, plan->edits, plan->body->span, CCL_THREAD_INDEX, 0, owner))
        return false;
    ccl_loop_spread(plan, &loop, lane, n_lanes);
    wrap_in_turns(plan, lane, n_lanes, owner);
    return true;
}
