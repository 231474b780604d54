/* stage-shared for transposes: a strided load or final store is made by the thread's twin, and the value
 * crosses through a tile. In a loop, all iterations cross at once if they can, and else one at a time. */
#include "analyzer/symbolic/substitute.h"
#include "transforms/rewrites/twin.h"
#include "transforms/steps/loop.h"
#include "transforms/transform.h"

enum { TILE_ELEMENTS = 1024 + 32, MAX_BATCH_BYTES = 20 << 10 };

struct transpose {
    struct ccl_plan *plan;
    const struct ccl_access *access;
    struct ccl_spine spine; /* to the access's statement, or to its loop */
    struct ccl_spine inner; /* from the top of that loop's body to the statement; else "spine" again */
    struct ccl_loop loop;   /* all zero without one */
    const char *n_steps,
        *step; /* if all iterations cross at once: their number, and that of the present one */
    struct ccl_twin twin;
    const char *tile, *slot, *rank;
};

static unsigned line_of(const struct transpose *transpose)
{
    return ccl_span_position(transpose->access->span).line;
}

static bool is_stepwise(const struct transpose *transpose)
{
    return transpose->loop.stmt && !transpose->step;
}

static bool read_way(struct transpose *transpose)
{
    struct ccl_plan *plan = transpose->plan;
    const struct ccl_stmt *loop = ccl_loop_around(plan, transpose->access);

    if (!ccl_spine_read(plan, transpose->access->span, &transpose->spine))
        return false;
    transpose->inner = transpose->spine;
    if (!loop || !ccl_span_equal(loop->span, transpose->spine.target->span))
        return true;
    if (!ccl_loop_read_shared(plan, loop, &transpose->loop))
        return false;
    return ccl_span_contains(loop->body->span, transpose->access->span) &&
           ccl_spine_read_within(plan, loop->body, transpose->access->span, &transpose->inner);
}

/* The access has to run exactly once each time that a thread passes the guards. */
static bool runs_once(const struct transpose *transpose)
{
    const struct ccl_stmt *target = transpose->inner.target;
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(target);
    bool is_simple = target->kind == CCL_STMT_EXPR || (target->kind == CCL_STMT_BLOCK && target->n_children &&
                                                       target->children[0]->kind == CCL_STMT_DECLARE);

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];

        is_simple &= expr->kind != CCL_EXPR_CONDITIONAL &&
                     !(expr->kind == CCL_EXPR_BINARY &&
                       (expr->op == CCL_OP_LOGICAL_AND || expr->op == CCL_OP_LOGICAL_OR));
    }
    for (const struct ccl_path *path = transpose->access->path; path; path = path->outer)
        is_simple &=
            path->condition || (transpose->loop.stmt && path->counter == transpose->loop.iteration->counter);
    return is_simple && !ccl_stmt_is_braces(target);
}

/* nvcc drops such a store, and the loads behind it, from all iterations but the last. Staging would not. */
static bool overwrites_own_work(const struct transpose *transpose)
{
    g_autoptr(GPtrArray) accesses = ccl_plan_accesses(transpose->plan, transpose->loop.span);

    for (unsigned i = 0; i < accesses->len; i++) {
        const struct ccl_access *store = accesses->pdata[i];
        bool is_dead =
            store->op == CCL_STORE && !ccl_value_contains(store->address, transpose->loop.iteration->counter);

        for (unsigned j = 0; is_dead && j < accesses->len; j++)
            is_dead = ((const struct ccl_access *)accesses->pdata[j])->op != CCL_LOAD ||
                      ((const struct ccl_access *)accesses->pdata[j])->address != store->address;
        if (is_dead)
            return !ccl_plan_refuse(transpose->plan,
                                    "each iteration overwrites what the one before stored to `%s`",
                                    store->array);
    }
    return false;
}

/* A load moves up, past the thread's earlier stores; a store has to come last already. */
static bool can_move(const struct transpose *transpose)
{
    struct ccl_plan *plan = transpose->plan;
    const struct ccl_access *access = transpose->access;
    const struct ccl_stmt *target = transpose->inner.target;
    unsigned line = line_of(transpose);

    if (access->op == CCL_STORE)
        return (!transpose->inner.n_after && target->kind == CCL_STMT_EXPR &&
                target->expr->kind == CCL_EXPR_ASSIGN && target->expr->op == CCL_OP_NONE &&
                target->expr->operands[0] == access->place) ||
               ccl_plan_refuse(plan, "the store on line %u is not a plain assignment that ends the %s", line,
                               transpose->loop.stmt ? "loop" : "kernel");
    for (unsigned i = 0; plan->behaviour->accesses->pdata[i] != access; i++)
        if (ccl_plan_conflict(plan, access, plan->behaviour->accesses->pdata[i]))
            return ccl_plan_refuse(plan, "an earlier store may change what line %u loads", line);
    return !ccl_plan_is_assigned(plan, access->place) ||
           ccl_plan_refuse(plan, "line %u updates `%s` in place", line, access->array);
}

/* Whether the access can leave the loop, for a copy of the loop with no other business. */
static bool can_leave_loop(const struct transpose *transpose)
{
    struct ccl_plan *plan = transpose->plan;
    const struct ccl_loop *loop = &transpose->loop;
    g_autoptr(GPtrArray) accesses = ccl_plan_accesses(plan, loop->span);

    for (unsigned i = 0; i < accesses->len; i++)
        if (accesses->pdata[i] != transpose->access &&
            ccl_plan_conflict(plan, transpose->access, accesses->pdata[i]))
            return false;
    for (unsigned i = 0; i < transpose->spine.n_before; i++) /* the guards move inside that copy */
        if (ccl_vertebra_is_guard(&transpose->spine.before[i]) &&
            ccl_span_find(ccl_guard_condition(transpose->spine.before[i].stmt), loop->index->name).source)
            return false;
    return transpose->access->op == CCL_LOAD || !transpose->spine.n_after;
}

static bool whole_block_reaches_loop(const struct transpose *transpose)
{
    for (const struct ccl_vertebra *part = transpose->spine.before;
         part < transpose->spine.before + transpose->spine.n_before; part++)
        if (ccl_vertebra_is_guard(part) ? !ccl_plan_is_uniform(transpose->plan, part->stmt->expr, NULL)
                                        : ccl_stmt_may_leave(part->stmt))
            return false;
    return true;
}

static bool choose_form(struct transpose *transpose)
{
    struct ccl_plan *plan = transpose->plan;
    int64_t tile_bytes = (int64_t)TILE_ELEMENTS * transpose->access->n_bytes,
            spare_bytes = ccl_plan_spare_shared_bytes(plan);
    struct ccl_trips trips;

    if (spare_bytes < tile_bytes)
        return ccl_plan_refuse(plan, "a tile for `%s` might not fit in shared memory",
                               transpose->access->array);
    if (transpose->loop.stmt && ccl_loop_count_trips(plan, &transpose->loop, &trips) &&
        trips.count * tile_bytes <= MIN(spare_bytes, MAX_BATCH_BYTES) && can_leave_loop(transpose)) {
        transpose->n_steps = trips.count_text;
        transpose->step = trips.number_text;
    }
    return !is_stepwise(transpose) || whole_block_reaches_loop(transpose) ||
           ccl_plan_refuse(plan,
                           "some threads skip the loop on line %u, so it cannot hold a barrier; move their "
                           "guard inside it",
                           ccl_span_position(transpose->loop.span).line);
}

static bool can_recompute(struct transpose *transpose)
{
    struct ccl_plan *plan = transpose->plan;

    for (const char *const *word = (const char *const[]){"typedef", "using", "enum", NULL}; *word; word++)
        if (ccl_span_find(plan->body->span, *word).source)
            return ccl_plan_refuse(
                plan, "the kernel has a `%s` that new code might not see; move it above the kernel", *word);
    return (ccl_twin_need(&transpose->twin, transpose->access->place) &&
            (!transpose->step || ccl_twin_follow(&transpose->twin, &transpose->spine)) &&
            ccl_twin_follow(&transpose->twin, &transpose->inner)) ||
           ccl_plan_refuse(plan,
                           "the address on line %u, or a guard before it, depends on more than the indices "
                           "and parameters",
                           line_of(transpose));
}

static const char *cell(const struct transpose *transpose, const char *position)
{
    struct ccl_plan *plan = transpose->plan;

    return ccl_plan_printf(plan, "%s%s[%s + %s / 32]", transpose->tile,
                           transpose->step ? ccl_plan_printf(plan, "[%s]", transpose->step) : "", position,
                           position);
}

static void print_tile(const struct transpose *transpose, struct ccl_code *code, const char *type)
{
    const struct ccl_access *access = transpose->access;

    ccl_code_line(
        code,
        "// `%s` is %s with the block's threads numbered along y, and crosses through this skewed tile.",
        access->array, access->op == CCL_LOAD ? "read" : "written");
    ccl_code_line(code, "__shared__ %s %s%s[1024 + 32];", type, transpose->tile,
                  transpose->step ? ccl_plan_printf(code->plan, "[%s]", transpose->n_steps) : "");
    ccl_code_line(code,
                  "const unsigned %s = (threadIdx.z * blockDim.x + threadIdx.x) * blockDim.y + threadIdx.y;",
                  transpose->slot);
    ccl_code_line(code,
                  "const unsigned %s = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;",
                  transpose->rank);
}

static void print_twin_outside_loop(const struct transpose *transpose, struct ccl_code *code)
{
    ccl_twin_print_indices(&transpose->twin, code, transpose->rank);
    ccl_twin_print_declarations(&transpose->twin, code, transpose->loop.span, false);
}

static void print_twin_access(const struct transpose *transpose, struct ccl_code *code)
{
    const struct ccl_twin *twin = &transpose->twin;
    const char *sides[] = {cell(transpose, transpose->rank),
                           ccl_edits_render(twin->edits, transpose->access->span)};
    bool is_store = transpose->access->op == CCL_STORE;

    ccl_twin_print_declarations(twin, code, transpose->loop.span, true);
    if (twin->condition)
        ccl_code_line(code, "if (%s)", twin->condition);
    ccl_code_line(code, "%s%s = %s;", twin->condition ? ccl_code_unit(code->plan) : "", sides[is_store],
                  sides[!is_store]);
}

/* The twin's part is one piece of code, before the kernel's own or after it. */
static void print_at_once(const struct transpose *transpose, struct ccl_code *top)
{
    struct ccl_code bottom = ccl_code_for_top(transpose->plan);
    struct ccl_code *code = transpose->access->op == CCL_LOAD ? top : &bottom;

    if (code == &bottom) {
        ccl_spine_predicate_exits(transpose->plan, &transpose->spine);
        ccl_code_line(code, "__syncthreads();");
    }
    print_twin_outside_loop(transpose, code);
    if (transpose->step) {
        ccl_code_line(code, "%s", ccl_loop_header(transpose->plan, &transpose->loop));
        ccl_code_open(code);
    }
    print_twin_access(transpose, code);
    if (transpose->step)
        ccl_code_close(code);
    if (code == &bottom)
        ccl_code_insert_at_bottom(code);
    else
        ccl_code_line(code, "__syncthreads();");
}

static void print_stepwise(const struct transpose *transpose, struct ccl_code *top)
{
    struct ccl_plan *plan = transpose->plan;
    struct ccl_code code = ccl_code_new(plan, transpose->loop.span);

    print_twin_outside_loop(transpose, top);
    ccl_code_line(&code, "%s", ccl_loop_header(plan, &transpose->loop));
    ccl_code_open(&code);
    if (transpose->access->op == CCL_LOAD) {
        print_twin_access(transpose, &code);
        ccl_code_line(&code, "__syncthreads();");
    }
    ccl_loop_print_body(&transpose->loop, &code);
    if (transpose->access->op == CCL_STORE) {
        ccl_code_line(&code, "__syncthreads();");
        print_twin_access(transpose, &code);
    }
    ccl_code_line(&code, "__syncthreads();");
    ccl_code_close(&code);
    ccl_edits_replace(plan->edits, transpose->loop.span, code.text);
}

bool ccl_plan_stage_transpose(struct ccl_plan *plan)
{
    const struct ccl_access *access = ccl_plan_first_wanted(plan, "uncoalesced-access");
    struct transpose transpose = {plan, access, .tile = ccl_plan_name(plan, "tile"),
                                  .slot = ccl_plan_name(plan, "slot"), .rank = ccl_plan_name(plan, "rank")};

    if (!access || !plan->behaviour->reads[CCL_THREAD_INDEX][1] || !ccl_plan_can_replace(plan, access) ||
        !ccl_plan_forbid(plan, plan->body,
                         CCL_USES_OTHER_THREADS | CCL_USES_JUMP | CCL_USES_INDEX_IN_CALLEE) ||
        !read_way(&transpose))
        return false;
    const char *type = ccl_plan_element_type(plan, access);

    if (!runs_once(&transpose))
        return ccl_plan_refuse(plan, "the access on line %u is in a branch, or in nested loops",
                               line_of(&transpose));
    if (transpose.loop.stmt && overwrites_own_work(&transpose))
        return false;
    if (!type)
        return ccl_plan_refuse(plan, "we cannot spell the type of the elements of `%s`", access->array);
    transpose.twin = ccl_twin_new(plan, transpose.loop.index);
    bool is_legal = can_move(&transpose) && choose_form(&transpose) && can_recompute(&transpose);

    if (is_legal) {
        struct ccl_code top = ccl_code_for_top(plan);

        print_tile(&transpose, &top, type);
        ccl_edits_replace(plan->edits, access->span, cell(&transpose, transpose.slot));
        (is_stepwise(&transpose) ? print_stepwise : print_at_once)(&transpose, &top);
        ccl_code_insert_at_top(&top);
    }
    ccl_twin_clear(&transpose.twin);
    return is_legal;
}
