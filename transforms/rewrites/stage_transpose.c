/* stage-shared for transposes: a strided load or final store is made by the thread that the swapped numbering
 * of the block gives it to, and the value crosses through a tile. */
#include "transforms/steps/code.h"
#include "transforms/steps/spine.h"
#include "transforms/transform.h"

enum { TILE_ELEMENTS = 1024 + 32 };

struct transpose {
    struct ccl_plan *plan;
    const struct ccl_access *access;
    struct ccl_spine spine;
    GPtrArray *declarations;   /* those that the address and the guards need */
    struct ccl_edits *swapped; /* the kernel's text for the swapped thread */
    const char *tile, *slot, *rank;
};

static bool is_guard(const struct ccl_vertebra *part)
{
    return part->kind == CCL_EXIT_GUARD || part->kind == CCL_ENCLOSING_GUARD;
}

static bool need(struct transpose *transpose, const struct ccl_expr *expr);

static bool need_declaration(struct transpose *transpose, const struct ccl_stmt *declaration,
                             struct ccl_span use)
{
    struct ccl_plan *plan = transpose->plan;
    const struct ccl_variable *variable = declaration->variable;

    if (!declaration->expr || !ccl_span_is(use, variable->name) || variable->type->is_reference ||
        ccl_span_contains(declaration->expr->span, use) || !need(transpose, declaration->expr))
        return false;
    ccl_edits_replace(transpose->swapped, use,
                      ccl_plan_name(plan, ccl_plan_printf(plan, "%s_t", variable->name)));
    for (unsigned i = 0; i < transpose->declarations->len; i++) {
        const struct ccl_stmt *known = transpose->declarations->pdata[i];

        if (g_str_equal(known->variable->name, variable->name))
            return known == declaration; /* the copies share one scope */
    }
    g_ptr_array_add(transpose->declarations, (gpointer)declaration);
    return true;
}

/* The tree shows the kernel's own constants as numbers, but their names are not known where the copies go. */
static bool need_constants(struct transpose *transpose, struct ccl_span span)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(transpose->plan->body);

    for (struct ccl_tokens tokens = {.rest = span}; span.source && ccl_tokens_next(&tokens);)
        for (unsigned i = 0; i < stmts->len; i++) {
            const struct ccl_stmt *stmt = stmts->pdata[i];

            if (stmt->variable && stmt->span.end <= span.begin &&
                ccl_span_is(tokens.token, stmt->variable->name) &&
                !need_declaration(transpose, stmt, tokens.token))
                return false;
        }
    return true;
}

/* Whether the other thread can work the expression out, from the indices and parameters alone. */
static bool need(struct transpose *transpose, const struct ccl_expr *expr)
{
    struct ccl_plan *plan = transpose->plan;
    g_autoptr(GPtrArray) parts = ccl_expr_parts(expr);
    bool is_possible = ccl_plan_is_pure(plan, expr, NULL);

    for (unsigned i = 0; is_possible && i < parts->len; i++) {
        const struct ccl_expr *part = parts->pdata[i];
        const struct ccl_variable *variable =
            part->kind == CCL_EXPR_VARIABLE && part->variable->space == CCL_SPACE_LOCAL ? part->variable
                                                                                        : NULL;
        const struct ccl_stmt *declaration = variable ? ccl_stmt_declaration(plan->body, variable) : NULL;

        is_possible = (!variable || !ccl_stmt_first_change(plan->body, variable)) &&
                      (!declaration || need_declaration(transpose, declaration, part->span)) &&
                      ((part->kind != CCL_EXPR_INT && part->kind != CCL_EXPR_REAL) ||
                       need_constants(transpose, part->span));
    }
    return is_possible;
}

static bool can_recompute(struct transpose *transpose)
{
    struct ccl_plan *plan = transpose->plan;
    bool is_possible = need(transpose, transpose->access->place);

    for (const char *const *word = (const char *const[]){"typedef", "using", "enum", NULL}; *word; word++)
        if (ccl_span_find(plan->body->span, *word).source)
            return ccl_plan_refuse(
                plan, "the kernel has a `%s` that new code might not see; move it above the kernel", *word);
    for (const struct ccl_vertebra *part = transpose->spine.before;
         part < transpose->spine.before + transpose->spine.n_before; part++)
        is_possible = is_possible && (is_guard(part) ? need(transpose, part->stmt->expr)
                                                     : !ccl_span_find(part->stmt->span, "return").source);
    if (!is_possible)
        return ccl_plan_refuse(
            plan,
            "the address on line %u, or a guard before it, depends on more than the indices and parameters",
            ccl_span_position(transpose->access->span).line);
    return ccl_builtin_replace(plan, transpose->swapped, plan->body->span, CCL_THREAD_INDEX, 0,
                               ccl_plan_name(plan, "thread_x")) &&
           ccl_builtin_replace(plan, transpose->swapped, plan->body->span, CCL_THREAD_INDEX, 1,
                               ccl_plan_name(plan, "thread_y"));
}

static const struct ccl_path *path_past_guards(const struct transpose *transpose)
{
    const struct ccl_path *path = transpose->access->path;

    while (path && path->condition)
        path = path->outer;
    return path;
}

/* The access has to run exactly once in each thread that passes the guards. */
static bool runs_once(const struct transpose *transpose)
{
    const struct ccl_stmt *target = transpose->spine.target;
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(target);
    bool is_simple = target->kind == CCL_STMT_EXPR || (target->kind == CCL_STMT_BLOCK && target->n_children &&
                                                       target->children[0]->kind == CCL_STMT_DECLARE);

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];

        is_simple &= expr->kind != CCL_EXPR_CONDITIONAL &&
                     !(expr->kind == CCL_EXPR_BINARY &&
                       (expr->op == CCL_OP_LOGICAL_AND || expr->op == CCL_OP_LOGICAL_OR));
    }
    return is_simple && !ccl_stmt_is_braces(target) && !path_past_guards(transpose);
}

/* A load moves to the top, past the thread's earlier stores; a store has to be its last act already. */
static bool can_move(const struct transpose *transpose)
{
    struct ccl_plan *plan = transpose->plan;
    const struct ccl_access *access = transpose->access;
    const struct ccl_stmt *target = transpose->spine.target;
    unsigned line = ccl_span_position(access->span).line;

    if (access->op == CCL_STORE)
        return (!transpose->spine.n_after && target->kind == CCL_STMT_EXPR &&
                target->expr->kind == CCL_EXPR_ASSIGN && target->expr->op == CCL_OP_NONE &&
                target->expr->operands[0] == access->place) ||
               ccl_plan_refuse(plan, "the store on line %u is not a plain assignment that ends the kernel",
                               line);
    for (unsigned i = 0; plan->behaviour->accesses->pdata[i] != access; i++)
        if (ccl_plan_conflict(plan, access, plan->behaviour->accesses->pdata[i]))
            return ccl_plan_refuse(plan, "an earlier store may change what line %u loads", line);
    return !ccl_plan_is_assigned(plan, access->place) ||
           ccl_plan_refuse(plan, "line %u updates `%s` in place", line, access->array);
}

static const char *cell(const struct transpose *transpose, const char *position)
{
    return ccl_plan_printf(transpose->plan, "%s[%s + %s / 32]", transpose->tile, position, position);
}

/* The type as it is spelled in the declaration, which may be shared with other variables. */
static const char *declared_type(struct ccl_plan *plan, const struct ccl_stmt *declaration)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);
    const struct ccl_stmt *first = declaration;

    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_stmt *stmt = stmts->pdata[i];

        for (unsigned c = 0; c < stmt->n_children; c++)
            first = stmt->children[c] == declaration && declaration->variable->type->kind != CCL_TYPE_POINTER
                        ? stmt->children[0]
                        : first;
    }
    struct ccl_span name = ccl_span_find(first->span, first->variable->name);

    return ccl_plan_text(plan, ccl_span_between(name.source, first->span.begin, name.begin));
}

/* Print the swapped thread's indices and its guards, leaving the code indented for the access. */
static int print_swapped_thread(const struct transpose *transpose, struct ccl_code *code)
{
    struct ccl_plan *plan = transpose->plan;
    const char *condition = NULL;

    ccl_code_line(code, "const unsigned %s = %s / blockDim.y %% blockDim.x, %s = %s %% blockDim.y;",
                  ccl_plan_name(plan, "thread_x"), transpose->rank, ccl_plan_name(plan, "thread_y"),
                  transpose->rank);
    for (unsigned i = 0; i < transpose->declarations->len; i++) {
        const struct ccl_stmt *declaration = transpose->declarations->pdata[i];
        struct ccl_span value = declaration->span;

        value.begin = ccl_span_find(value, declaration->variable->name).end;
        bool is_open =
            ccl_span_count(value, "(") > ccl_span_count(value, ")"); /* the span of "int x(1)" is cut short */

        ccl_code_line(code, "%s%s%s%s;", declared_type(plan, declaration),
                      ccl_plan_name(plan, ccl_plan_printf(plan, "%s_t", declaration->variable->name)),
                      ccl_edits_render(transpose->swapped, value), is_open ? ")" : "");
    }
    for (const struct ccl_vertebra *part = transpose->spine.before;
         part < transpose->spine.before + transpose->spine.n_before; part++) {
        const char *test =
            part->kind == CCL_EXIT_GUARD ? ccl_guard_negation(plan, part->stmt, transpose->swapped)
            : is_guard(part) ? ccl_edits_render(transpose->swapped, ccl_guard_condition(part->stmt))
                             : NULL;

        test = test ? ccl_plan_enclose(plan, test, "|?,") : NULL;
        condition = test && condition ? ccl_plan_printf(plan, "%s && %s", condition, test)
                    : test            ? test
                                      : condition;
    }
    if (condition)
        ccl_code_line(code, "if (%s)", condition);
    ccl_code_indent(code, condition != NULL);
    return condition != NULL;
}

/* Turn each early return into braces round what follows it, innermost first, so that all reach the barrier.
 */
static void predicate_exits(const struct transpose *transpose)
{
    struct ccl_plan *plan = transpose->plan;
    const struct ccl_spine *spine = &transpose->spine;
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);
    unsigned end = ccl_span_of_statement(spine->target->span).end;

    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_stmt *stmt = stmts->pdata[i];

        if (stmt->kind == CCL_STMT_RETURN && stmt->span.begin >= end)
            ccl_edits_replace(
                plan->edits,
                ccl_span_between(
                    stmt->span.source, stmt->span.begin,
                    ccl_span_find(ccl_span_between(stmt->span.source, stmt->span.end, plan->body->span.end),
                                  ";")
                        .end),
                "");
    }
    for (const struct ccl_vertebra *part = spine->before + spine->n_before; part-- > spine->before;) {
        struct ccl_span guard = part->stmt->span, whole = ccl_span_of_statement(guard);
        struct ccl_code code = ccl_code_new(plan, guard);

        end = part->kind == CCL_ENCLOSING_GUARD ? whole.end : end;
        if (part->kind != CCL_EXIT_GUARD)
            continue;
        ccl_code_line(&code, "if (%s)", ccl_guard_negation(plan, part->stmt, ccl_edits_new(plan->arena)));
        ccl_code_open(&code);
        ccl_code_append(
            &code,
            ccl_plan_comments(plan,
                              ccl_span_between(guard.source, ccl_guard_condition(part->stmt).end, whole.end)),
            guard);
        ccl_code_append(&code, ccl_edits_render(plan->edits, ccl_span_between(guard.source, whole.end, end)),
                        guard);
        ccl_code_close(&code);
        ccl_edits_replace(plan->edits, ccl_span_between(guard.source, guard.begin, end), code.text);
    }
}

static void print_transpose(struct transpose *transpose, const char *type)
{
    struct ccl_plan *plan = transpose->plan;
    const struct ccl_access *access = transpose->access;
    const char *place = ccl_edits_render(transpose->swapped, access->span);
    struct ccl_code top = ccl_code_for_top(plan), bottom = top;

    ccl_code_line(
        &top,
        "// `%s` is %s with the block's threads numbered along y, and crosses through this skewed tile.",
        access->array, access->op == CCL_LOAD ? "read" : "written");
    ccl_code_line(&top, "__shared__ %s %s[1024 + 32];", type, transpose->tile);
    ccl_code_line(&top,
                  "const unsigned %s = (threadIdx.z * blockDim.x + threadIdx.x) * blockDim.y + threadIdx.y;",
                  transpose->slot);
    ccl_code_line(&top,
                  "const unsigned %s = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;",
                  transpose->rank);
    ccl_edits_replace(plan->edits, access->span, cell(transpose, transpose->slot));
    if (access->op == CCL_LOAD) {
        int depth = print_swapped_thread(transpose, &top);

        ccl_code_line(&top, "%s = %s;", cell(transpose, transpose->rank), place);
        ccl_code_indent(&top, -depth);
        ccl_code_line(&top, "__syncthreads();");
    } else {
        predicate_exits(transpose);
        ccl_code_line(&bottom, "__syncthreads();");
        print_swapped_thread(transpose, &bottom);
        ccl_code_line(&bottom, "%s = %s;", place, cell(transpose, transpose->rank));
        ccl_code_insert_at_bottom(&bottom);
    }
    ccl_code_insert_at_top(&top);
}

bool ccl_plan_stage_transpose(struct ccl_plan *plan)
{
    const struct ccl_access *access = ccl_plan_first_wanted(plan, "uncoalesced-access");
    g_autoptr(GPtrArray) declarations = g_ptr_array_new();
    struct transpose transpose = {plan,
                                  access,
                                  .declarations = declarations,
                                  .swapped = ccl_edits_new(plan->arena),
                                  ccl_plan_name(plan, "tile"),
                                  ccl_plan_name(plan, "slot"),
                                  ccl_plan_name(plan, "rank")};

    if (!access || !plan->behaviour->reads[CCL_THREAD_INDEX][1] || !ccl_plan_can_replace(plan, access) ||
        !ccl_plan_forbid(plan, plan->body,
                         CCL_USES_BARRIER | CCL_USES_WARP | CCL_USES_VOLATILE | CCL_USES_ATOMIC |
                             CCL_USES_JUMP | CCL_USES_INDEX_IN_CALLEE) ||
        !ccl_spine_read(plan, access->span, &transpose.spine))
        return false;
    const char *type = ccl_plan_element_type(plan, access);

    if (!runs_once(&transpose))
        return ccl_plan_refuse(plan, "the access on line %u is in a loop or a branch",
                               ccl_span_position(access->span).line);
    if (!type || ccl_plan_spare_shared_bytes(plan) < TILE_ELEMENTS * access->n_bytes)
        return ccl_plan_refuse(plan, "a tile for `%s` might not fit in shared memory", access->array);
    if (!can_move(&transpose) || !can_recompute(&transpose))
        return false;
    print_transpose(&transpose, type);
    return true;
}
