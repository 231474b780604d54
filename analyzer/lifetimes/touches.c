/* Which shared arrays each step may touch, by name or through pointers. */
#include "analyzer/lifetimes/timeline.h"

struct search {
    struct ccl_timeline *timeline;
    GHashTable *seen; /* functions */
    bool is_in_callee;
};

static ccl_array_set bit_of(struct ccl_timeline *timeline, const struct ccl_variable *variable)
{
    unsigned index = 0;

    while (index < timeline->arrays->len && ccl_timeline_array(timeline, index) != variable &&
           !(ccl_shared_is_dynamic(variable) && ccl_shared_is_dynamic(ccl_timeline_array(timeline, index))))
        index++;
    if (index == CCL_MAX_SHARED_ARRAYS) {
        timeline->obstacle = "it has too many shared variables";
        return 0;
    }
    if (index == timeline->arrays->len)
        g_ptr_array_add(timeline->arrays, (gpointer)variable);
    return ccl_array_bit(index);
}

static ccl_array_set all_arrays(const struct ccl_timeline *timeline)
{
    return UINT64_MAX >> (CCL_MAX_SHARED_ARRAYS - timeline->arrays->len);
}

/* What a library's barriers and pipelines do with shared memory is not among the accesses. */
static bool is_hidden(const struct ccl_expr *call)
{
    static const char *const words[] = {"asm",      "wait",      "arrive",   "barrier",
                                        "pipeline", "producer_", "consumer_"};

    for (size_t i = 0; call->intrinsic != CCL_INTRINSIC_BARRIER && i < G_N_ELEMENTS(words); i++)
        if (strstr(call->name, words[i]))
            return true;
    return call->intrinsic == CCL_INTRINSIC_EXTERNAL && strchr(call->name, ' ');
}

static const char *obstacle_at(struct ccl_timeline *timeline, const struct ccl_expr *call)
{
    if (call->intrinsic == CCL_INTRINSIC_COPY && !g_str_equal(call->name, "memcpy"))
        return "it has asynchronous copies, which may land at any later time";
    return is_hidden(call) ? ccl_arena_printf(ccl_pool_arena(timeline->behaviour->pool),
                                              "we cannot see into `%s`", call->name)
                           : NULL;
}

static void search_expr(const struct ccl_expr *expr, void *data)
{
    struct search *search = data;
    struct ccl_timeline *timeline = search->timeline;

    if (expr->kind == CCL_EXPR_VARIABLE && expr->variable->space == CCL_SPACE_SHARED) {
        ccl_array_set bit = bit_of(timeline, expr->variable);

        timeline->named_by_callees |= search->is_in_callee ? bit : 0;
    }
    if (expr->kind == CCL_EXPR_INTRINSIC && !timeline->obstacle)
        timeline->obstacle = obstacle_at(timeline, expr);
    if ((expr->kind == CCL_EXPR_CALL || expr->kind == CCL_EXPR_CONSTRUCT) &&
        g_hash_table_add(search->seen, (gpointer)expr->function))
        ccl_stmt_walk(expr->function->body, search_expr, &(struct search){timeline, search->seen, true});
}

static int in_source_order(gconstpointer left, gconstpointer right)
{
    struct ccl_span a = (*(const struct ccl_variable *const *)left)->span,
                    b = (*(const struct ccl_variable *const *)right)->span;

    return (a.end > b.end) - (a.end < b.end);
}

void ccl_timeline_find_arrays(struct ccl_timeline *timeline)
{
    /* The first pass only lists them, so that their bits can follow the order of their declarations. */
    for (int pass = 0; pass < 2; pass++) {
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

        g_ptr_array_sort(timeline->arrays, in_source_order);
        timeline->named_by_callees = 0;
        ccl_stmt_walk(timeline->behaviour->kernel->body, search_expr,
                      &(struct search){timeline, seen, false});
    }
}

static bool holds_pointer(const struct ccl_type *type)
{
    for (unsigned i = 0; i < type->n_leaves; i++)
        if (type->leaves[i].type->kind == CCL_TYPE_POINTER)
            return true;
    return false;
}

/* A pointer that comes from memory, or that we have lost, may point into any of them. */
static ccl_array_set arrays_behind(struct ccl_timeline *timeline, const struct ccl_access *access)
{
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    ccl_array_set arrays = 0;

    ccl_shared_variables_add(access->address, variables);
    for (unsigned i = 0; i < variables->len; i++)
        arrays |= bit_of(timeline, variables->pdata[i]);
    if (access->op != CCL_LOAD && holds_pointer(access->type))
        timeline->obstacle = "it stores a pointer in memory, where we cannot follow it";
    arrays = arrays || ccl_value_array(access->address) ? arrays : all_arrays(timeline);
    if (arrays && access->obstacle) /* unseen code may keep the pointer */
        timeline->obstacle = access->obstacle;
    return arrays;
}

static struct ccl_span place_in_kernel(const struct ccl_access *access)
{
    struct ccl_span place = access->span;

    for (const struct ccl_call *call = access->call; call; call = call->caller)
        place = call->span;
    return place;
}

/* The innermost step around it. The statements of one macro all have its span, so it marks each of them. */
static void add_touch(struct ccl_timeline *timeline, struct ccl_touch touch)
{
    struct ccl_span place = place_in_kernel(touch.access);
    bool is_found = false;

    for (unsigned i = timeline->steps->len; i-- > 0;) {
        struct ccl_step *step = ccl_timeline_step(timeline, i);

        if (step->kind == CCL_STEP_CLOSE || !ccl_span_contains(step->stmt->span, place) ||
            (is_found && step->kind == CCL_STEP_OPEN))
            continue;
        timeline->vague |= is_found ? touch.arrays : 0;
        step->touched |= touch.arrays;
        touch.step = i;
        is_found = true;
    }
    if (is_found)
        g_array_append_val(timeline->touches, touch);
    else
        timeline->obstacle = "a macro hides where it uses shared memory";
}

/* Code that a constant switches off has no accesses now, but may have any under another value. */
static void add_unseen(struct ccl_timeline *timeline, struct ccl_step *step)
{
    if (ccl_stmt_has_dormant_code(timeline->behaviour, step->stmt))
        step->touched = timeline->vague = all_arrays(timeline);
}

void ccl_timeline_find_touches(struct ccl_timeline *timeline)
{
    const GPtrArray *accesses = timeline->behaviour->accesses;

    for (unsigned i = 0; i < accesses->len; i++) {
        struct ccl_touch touch = {accesses->pdata[i], arrays_behind(timeline, accesses->pdata[i]), 0};

        if (touch.arrays & (touch.arrays - 1) || !ccl_value_array(touch.access->address))
            timeline->vague |= touch.arrays;
        if (touch.arrays)
            add_touch(timeline, touch);
    }
    for (unsigned i = 0; i < timeline->steps->len; i++)
        if (ccl_timeline_step(timeline, i)->kind == CCL_STEP_STATEMENT)
            add_unseen(timeline, ccl_timeline_step(timeline, i));
}
