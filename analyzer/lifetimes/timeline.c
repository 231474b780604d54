/* Cutting a kernel into steps. */
#include "analyzer/lifetimes/timeline.h"
#include "analyzer/barriers/survey.h"

static bool is_plain_braces(const struct ccl_stmt *stmt)
{
    return stmt && stmt->kind == CCL_STMT_BLOCK && stmt->span.source && !stmt->span.is_macro_use &&
           stmt->span.source->text[stmt->span.begin] == '{';
}

static bool has_jump(const struct ccl_stmt *stmt, bool is_in_loop)
{
    if (!stmt)
        return false;
    is_in_loop |= stmt->kind == CCL_STMT_LOOP;
    for (unsigned i = 0; i < stmt->n_children; i++)
        if (has_jump(stmt->children[i], is_in_loop))
            return true;
    return stmt->kind == CCL_STMT_RETURN ||
           (!is_in_loop && (stmt->kind == CCL_STMT_BREAK || stmt->kind == CCL_STMT_CONTINUE)) ||
           has_jump(stmt->body, is_in_loop) || has_jump(stmt->otherwise, is_in_loop);
}

/* The loop or the `if` of a statement; a loop comes after what sets it up. */
static const struct ccl_stmt *head_of(const struct ccl_stmt *stmt)
{
    const struct ccl_stmt *last =
        stmt->kind == CCL_STMT_BLOCK && stmt->n_children ? stmt->children[stmt->n_children - 1] : stmt;

    if (last->kind == CCL_STMT_LOOP)
        return last;
    return stmt->kind == CCL_STMT_IF && !stmt->otherwise ? stmt : NULL;
}

/* What decides how often the body runs; NULL if no thread gets there. */
static ccl_value control_of(const struct ccl_behaviour *behaviour, const struct ccl_stmt *head)
{
    const struct ccl_iteration *iteration = g_hash_table_lookup(behaviour->iterations, head);
    ccl_value control = NULL;

    if (head->kind == CCL_STMT_IF)
        return g_hash_table_lookup(behaviour->values, head->expr);
    for (const struct ccl_path *step = iteration ? iteration->path : NULL;
         step && step->counter != iteration->counter; step = step->outer)
        control = step->condition ? ccl_value_mix(behaviour->pool, control, step->condition) : control;
    return control;
}

static bool is_barrier(const struct ccl_stmt *stmt)
{
    const struct ccl_expr *call = stmt->kind == CCL_STMT_EXPR ? stmt->expr : NULL;

    return call && call->kind == CCL_EXPR_INTRINSIC && call->intrinsic == CCL_INTRINSIC_BARRIER &&
           (g_str_equal(call->name, "__syncthreads") || g_str_equal(call->name, "sync")) &&
           !stmt->span.is_macro_use;
}

static void add_steps(struct ccl_timeline *timeline, const struct ccl_stmt *stmt);

static bool add_scope(struct ccl_timeline *timeline, const struct ccl_stmt *stmt)
{
    const struct ccl_stmt *head = stmt->span.is_macro_use ? NULL : head_of(stmt);
    ccl_value control = head ? control_of(timeline->behaviour, head) : NULL;
    const struct ccl_stmt *braces = timeline->behaviour->kernel->body->children[0];
    bool is_last_guard = control && !ccl_value_is_same_in_block(control) && stmt->kind == CCL_STMT_IF &&
                         braces->n_children && stmt == braces->children[braces->n_children - 1];

    if (!control || ccl_value_is_number(control) || !(is_last_guard || ccl_value_is_same_in_block(control)) ||
        !is_plain_braces(head->body) || has_jump(head->body, false))
        return false;
    struct ccl_step mark = {CCL_STEP_OPEN,
                            stmt,
                            timeline->steps->len,
                            .is_loop = head->kind == CCL_STMT_LOOP,
                            .is_last_guard = is_last_guard,
                            .is_same_in_all_blocks =
                                !is_last_guard && !(control->flags & (CCL_HAS_BLOCK | CCL_HAS_DATA))};

    g_array_append_val(timeline->steps, mark);
    add_steps(timeline, head->body);
    mark.kind = CCL_STEP_CLOSE;
    mark.last = ccl_timeline_step(timeline, mark.first)->last = timeline->steps->len;
    g_array_append_val(timeline->steps, mark);
    return true;
}

static void add_steps(struct ccl_timeline *timeline, const struct ccl_stmt *stmt)
{
    unsigned index = timeline->steps->len;

    if (is_plain_braces(stmt)) {
        for (unsigned i = 0; i < stmt->n_children; i++)
            add_steps(timeline, stmt->children[i]);
    } else if (!add_scope(timeline, stmt)) {
        struct ccl_step step = {CCL_STEP_STATEMENT, stmt, index, index, .is_barrier = is_barrier(stmt)};

        g_array_append_val(timeline->steps, step);
    }
}

static const char *obstacle_in(const struct ccl_behaviour *behaviour)
{
    if (behaviour->error)
        return behaviour->error;
    if (behaviour->has_loose_jump)
        return "it has a goto";
    for (unsigned i = 0; i < behaviour->accesses->len; i++) {
        const struct ccl_access *access = behaviour->accesses->pdata[i];

        if (access->op == CCL_LOAD && access->space == CCL_SPACE_GLOBAL && access->place->is_volatile)
            return "it polls global memory, so it may wait for another block, or its threads may disagree on "
                   "a branch";
    }
    for (unsigned i = 0; i < behaviour->barriers->len; i++) {
        struct ccl_barrier_form form = ccl_barrier_form(behaviour->barriers->pdata[i]);

        if (!form.is_read || form.id)
            return "it uses named barriers, so its warps may be at different places";
    }
    return NULL;
}

struct ccl_timeline *ccl_timeline_new(const struct ccl_behaviour *behaviour, const int *block)
{
    struct ccl_timeline *timeline = g_new(struct ccl_timeline, 1);
    const struct ccl_stmt *body = behaviour->kernel->body;

    *timeline = (struct ccl_timeline){behaviour,
                                      block,
                                      g_ptr_array_new(),
                                      g_array_new(FALSE, FALSE, sizeof(struct ccl_step)),
                                      g_array_new(FALSE, FALSE, sizeof(struct ccl_touch)),
                                      .constants = g_ptr_array_new(),
                                      .obstacle = obstacle_in(behaviour)};
    ccl_timeline_find_arrays(timeline);
    if (timeline->obstacle || !timeline->arrays->len)
        return timeline;
    for (unsigned i = 0; i < body->n_children; i++)
        add_steps(timeline, body->children[i]);
    ccl_timeline_find_touches(timeline);
    if (!timeline->obstacle) {
        ccl_timeline_find_live(timeline);
        ccl_timeline_estimate_work(timeline);
    }
    return timeline;
}

void ccl_timeline_free(struct ccl_timeline *timeline)
{
    if (!timeline)
        return;
    g_ptr_array_unref(timeline->arrays);
    g_array_unref(timeline->steps);
    g_array_unref(timeline->touches);
    g_ptr_array_unref(timeline->constants);
    g_free(timeline);
}

int64_t ccl_timeline_bytes(const struct ccl_timeline *timeline, ccl_array_set arrays)
{
    int64_t n_bytes = 0;

    for (unsigned i = 0; i < timeline->arrays->len; i++)
        if (arrays & ccl_array_bit(i) && !ccl_shared_is_dynamic(ccl_timeline_array(timeline, i)))
            n_bytes += ccl_timeline_array(timeline, i)->type->size_bytes;
    return n_bytes;
}

char *ccl_timeline_names(const struct ccl_timeline *timeline, ccl_array_set arrays)
{
    GString *text = g_string_new("");

    for (unsigned i = 0; i < timeline->arrays->len; i++) {
        if (!(arrays & ccl_array_bit(i)))
            continue;
        arrays &= ~ccl_array_bit(i);
        g_string_append_printf(text, "%s`%s`",
                               !text->len ? ""
                               : arrays   ? ", "
                                          : " and ",
                               ccl_timeline_array(timeline, i)->name);
    }
    return g_string_free(text, FALSE);
}
