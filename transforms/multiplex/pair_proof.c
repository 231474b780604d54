/* Why two blocks may be fused. Neither can tell, each barrier can be given to one of them alone, and both
 * take the same number of turns, with all their threads. */
#include "transforms/loaders/roles.h"
#include "transforms/multiplex/pair.h"

struct search {
    struct ccl_pair *pair;
    GPtrArray *callees;
    const struct ccl_function *function; /* NULL in the kernel */
    GPtrArray *editable;                 /* callees with a barrier */
};

static unsigned line_of(struct ccl_span span)
{
    return ccl_span_position(span).line;
}

static bool is_of_groups(const struct ccl_expr *call)
{
    bool is_found = strstr(call->type->name, "cooperative_groups");

    for (unsigned i = 0; i < call->n_operands; i++)
        is_found |= strstr(call->operands[i]->type->name, "cooperative_groups") != NULL;
    return is_found;
}

static bool forbid_spinning(struct ccl_plan *plan)
{
    return !plan->behaviour->may_spin ||
           ccl_plan_refuse(plan, "a loop may wait for another block, which could be waiting for its turn");
}

/* The kernel's own indices hide the built-in ones: not from a default argument, but from a lambda. */
static void check_builtin(const struct search *search, const struct ccl_expr *read)
{
    struct ccl_plan *plan = search->pair->plan;
    const char *name = ccl_builtin_name(read->builtin, read->axis);
    bool is_inside = ccl_span_contains(plan->body->span, read->span);

    if (!search->function && !is_inside &&
        read->axis == (read->builtin == CCL_BLOCK_INDEX || read->builtin == CCL_GRID_DIM ? 0 : 2))
        ccl_plan_refuse(plan, "a default argument reads `%s`, which would change; pass it at the call", name);
    if (search->function && is_inside && ccl_pair_hides(plan, read->builtin))
        ccl_plan_refuse(
            plan, "a lambda reads `%s`, which would become a variable of the kernel; pass it as an argument",
            name);
}

static void check_intrinsic(struct search *search, const struct ccl_expr *call)
{
    struct ccl_plan *plan = search->pair->plan;
    bool is_plain = g_str_equal(call->name, "__syncthreads") || g_str_equal(call->name, "sync");
    const struct ccl_stmt *body = search->function ? search->function->body : plan->body;

    if (g_str_has_prefix(call->name, "clock")) {
        ccl_plan_refuse(plan, "it reads the clock on line %u, and would time its waits too",
                        line_of(call->span));
    } else if (g_str_has_prefix(call->name, "__threadfence") || g_str_equal(call->name, "__nanosleep")) {
        forbid_spinning(plan);
    } else if (call->intrinsic != CCL_INTRINSIC_BARRIER) {
        if (!g_str_equal(call->name, "this_thread_block") &&
            (is_of_groups(call) || g_str_equal(call->name, "sync")))
            ccl_plan_refuse(plan, "`%s` on line %u uses a cooperative group, which would see both blocks",
                            call->name, line_of(call->span));
    } else if (!is_plain || !ccl_expr_owns_text(body, call)) {
        ccl_plan_refuse(plan, "the barrier on line %u has to be a plain `__syncthreads()`, outside any macro",
                        line_of(call->span));
    } else {
        g_ptr_array_add(search->pair->barriers, (gpointer)call);
        if (search->function && !ccl_span_contains(plan->body->span, call->span))
            g_ptr_array_add(search->editable, (gpointer)search->function);
    }
}

static void search_expr(const struct ccl_expr *expr, void *data)
{
    struct search *search = data, inner = *search;

    if (expr->kind == CCL_EXPR_INTRINSIC)
        check_intrinsic(search, expr);
    if (expr->kind == CCL_EXPR_BUILTIN)
        check_builtin(search, expr);
    if (expr->is_implied && ccl_span_find(expr->span, "__ldcg").source) /* nvcc repeats it, as if volatile */
        forbid_spinning(search->pair->plan);
    if ((expr->kind != CCL_EXPR_CALL && expr->kind != CCL_EXPR_CONSTRUCT) ||
        g_ptr_array_find(search->callees, expr->function, NULL))
        return;
    g_ptr_array_add(search->callees, (gpointer)(inner.function = expr->function));
    ccl_stmt_walk(expr->function->body, search_expr, &inner);
}

static bool has_internal_linkage(const struct ccl_function *function)
{
    struct ccl_span head =
        ccl_span_between(function->span.source, function->span.begin, function->name_span.begin);

    for (const char *const *word = (const char *const[]){"static", "inline", "__forceinline__", NULL}; *word;
         word++)
        if (ccl_span_find(head, *word).source)
            return true;
    return !g_str_equal(function->name, function->display_name);
}

static bool is_own(const struct search *search, const struct ccl_function *function, unsigned depth);

static bool is_own_mention(const struct search *search, const struct ccl_function *function,
                           struct ccl_span name, unsigned depth)
{
    if (ccl_span_contains(search->pair->plan->body->span, name) || name.begin == function->name_span.begin)
        return true;
    for (unsigned i = 0; i < search->callees->len; i++)
        if (ccl_span_contains(((const struct ccl_function *)search->callees->pdata[i])->span, name))
            return is_own(search, search->callees->pdata[i], depth + 1);
    return false;
}

/* Whether it stands above the kernel, and nothing but the kernel can come to call it. */
static bool is_own(const struct search *search, const struct ccl_function *function, unsigned depth)
{
    const struct ccl_subject *subject = search->pair->plan->subject;
    const GPtrArray *sources = subject->analysis->program->sources;
    bool holds = function->span.source == subject->span.source && depth < search->callees->len &&
                 function->span.begin < subject->span.begin &&
                 ccl_span_sees(subject->span, function->span.begin) && has_internal_linkage(function) &&
                 !ccl_span_has_conditional_code(function->span) &&
                 !ccl_span_find(function->span, "constexpr").source;

    for (unsigned i = 0; holds && i < sources->len; i++)
        for (struct ccl_tokens tokens = {.rest = ccl_span_of_source(sources->pdata[i])};
             holds && ccl_tokens_next(&tokens);)
            holds = !ccl_span_is(tokens.token, function->name) ||
                    (tokens.token.source == function->span.source &&
                     is_own_mention(search, function, tokens.token, depth));
    return holds && subject->span.source == sources->pdata[0] &&
           g_str_has_suffix(subject->span.source->path, ".cu");
}

/* An instantiation's tree lacks the branch that it discards. */
static bool may_discard_use_of_block(const struct ccl_function *function)
{
    g_autofree char *text = ccl_span_text(function->span);

    return g_regex_match_simple("\\bif\\s+constexpr\\b.*\\b(__syncthreads\\w*|blockIdx|gridDim)\\b", text,
                                G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

static bool find_barriers(struct ccl_pair *pair)
{
    g_autoptr(GPtrArray) callees = g_ptr_array_new();
    g_autoptr(GPtrArray) editable = g_ptr_array_new();
    struct search search = {pair, callees, NULL, editable};

    ccl_stmt_walk(pair->plan->body, search_expr, &search);
    for (unsigned i = 0; i < callees->len; i++) {
        const struct ccl_function *function = callees->pdata[i];

        if (ccl_span_has_conditional_code(function->span) && function->span.source->is_reported)
            ccl_plan_refuse(pair->plan, "`%s` has preprocessor lines, so another build may run other code",
                            function->name);
        if (may_discard_use_of_block(function))
            ccl_plan_refuse(pair->plan,
                            "`%s` has an `if constexpr`, so another instantiation may use its block",
                            function->name);
    }
    for (unsigned i = 0; i < editable->len; i++) {
        const struct ccl_function *function = editable->pdata[i];

        if (!is_own(&search, function, 0))
            ccl_plan_refuse(pair->plan,
                            "`%s` has a barrier, and other code may call it; give the kernel a `static` one "
                            "of its own, above it",
                            function->name);
        else if (function->span.begin < pair->top.begin)
            pair->top = function->span;
    }
    return !pair->plan->refusal;
}

static bool cannot_tell(const struct ccl_pair *pair)
{
    static const struct {
        enum ccl_builtin builtin;
        unsigned axis;
    } changed[] = {{CCL_THREAD_INDEX, 2}, {CCL_BLOCK_DIM, 2}, {CCL_BLOCK_INDEX, 0}, {CCL_GRID_DIM, 0}};
    struct ccl_plan *plan = pair->plan;

    for (size_t i = 0; i < G_N_ELEMENTS(changed); i++)
        if (ccl_stmt_reads_past_shadow(plan->body, changed[i].builtin, changed[i].axis))
            return ccl_plan_refuse(
                plan, "a called function or a library reads `%s`, which would change; pass it as an argument",
                ccl_builtin_name(changed[i].builtin, changed[i].axis));
    if (plan->behaviour->may_read_any_index)
        return ccl_plan_refuse(
            plan, "it calls code that we cannot see into, which may read the block's index or use a barrier");
    if (ccl_span_find(plan->subject->span, "__cluster_dims__").source)
        return ccl_plan_refuse(plan, "its blocks form clusters");
    return !ccl_stmt_uses(plan->body, CCL_USES_VOLATILE) || forbid_spinning(plan);
}

/* An atomic that decides when a loop ends is how blocks wait for each other. */
static bool never_waits(const struct ccl_pair *pair)
{
    const struct ccl_behaviour *behaviour = pair->plan->behaviour;

    for (unsigned i = 0; behaviour->may_spin && i < behaviour->accesses->len; i++) {
        const struct ccl_access *access = behaviour->accesses->pdata[i];

        for (const struct ccl_path *step = access->path;
             access->op == CCL_ATOMIC && access->space == CCL_SPACE_GLOBAL && step; step = step->outer)
            if (step->counter)
                return ccl_plan_refuse(
                    pair->plan,
                    "the atomic on line %u may wait for another block, which could be waiting for its turn",
                    line_of(access->span));
    }
    return true;
}

static bool has_return(const struct ccl_stmt *stmt)
{
    g_autoptr(GPtrArray) parts = ccl_stmt_parts(stmt);

    for (unsigned i = 0; i < parts->len; i++)
        if (((const struct ccl_stmt *)parts->pdata[i])->kind == CCL_STMT_RETURN)
            return true;
    return false;
}

static bool returns_as_one(const struct ccl_plan *plan, const struct ccl_stmt *stmt)
{
    if (!stmt || stmt->kind == CCL_STMT_RETURN || !has_return(stmt))
        return true;
    ccl_value condition = stmt->kind == CCL_STMT_IF ? ccl_plan_value(plan, stmt->expr) : NULL;
    bool holds = stmt->kind == CCL_STMT_BLOCK ||
                 (condition && !ccl_value_is_number(condition) && ccl_value_is_same_in_block(condition));

    for (unsigned i = 0; i < stmt->n_children; i++)
        holds &= returns_as_one(plan, stmt->children[i]);
    return holds && returns_as_one(plan, stmt->body) && returns_as_one(plan, stmt->otherwise);
}

/* A barrier with a count waits for threads that have left, too. */
static bool check_returns(struct ccl_pair *pair)
{
    const struct ccl_timeline *timeline = pair->turns.timeline;
    const struct ccl_stmt *first =
        ccl_plan_outermost(pair->plan, ccl_timeline_step(timeline, pair->first_step)->stmt->span);
    bool is_awaited = false;

    for (unsigned i = timeline->steps->len; i-- > 0;) {
        const struct ccl_stmt *stmt = ccl_timeline_step(timeline, i)->stmt;

        is_awaited |= i <= pair->last_step || ccl_stmt_uses(stmt, CCL_USES_BARRIER);
        if (!is_awaited || !has_return(stmt))
            continue;
        if (!returns_as_one(pair->plan, stmt))
            return ccl_plan_refuse(pair->plan,
                                   "some threads may return on line %u, and the others would wait for them",
                                   line_of(stmt->span));
        if (i <= pair->last_step && stmt->span.begin >= first->span.begin)
            return ccl_plan_refuse(pair->plan,
                                   "a block may return on line %u, before it has taken all its turns",
                                   line_of(stmt->span));
        if (i <= pair->last_step && !pair->last_exit)
            pair->last_exit = ccl_plan_outermost(pair->plan, stmt->span);
    }
    return true;
}

static bool are_barriers_met_by_all(const struct ccl_pair *pair)
{
    const GPtrArray *barriers = pair->plan->behaviour->barriers;

    for (unsigned i = 0; i < barriers->len; i++) {
        const struct ccl_barrier *barrier = barriers->pdata[i];

        for (const struct ccl_path *step = barrier->path; step; step = step->outer)
            if (step->condition && step->condition->flags & CCL_HAS_THREAD)
                return ccl_plan_refuse(pair->plan, "not every thread is sure to reach the barrier on line %u",
                                       line_of(barrier->expr->span));
    }
    return true;
}

bool ccl_pair_is_legal(struct ccl_pair *pair)
{
    pair->first_step = UINT_MAX;
    for (unsigned i = 0; i < pair->turns.timeline->steps->len; i++)
        if (ccl_turns_hold(&pair->turns, i)) {
            pair->first_step = MIN(pair->first_step, i);
            pair->last_step = i;
        }
    return pair->first_step != UINT_MAX && cannot_tell(pair) && never_waits(pair) && check_returns(pair) &&
           are_barriers_met_by_all(pair) && find_barriers(pair);
}
