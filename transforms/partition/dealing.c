/* Loops whose iterations the roles can take in turn. If only the first statements of the body are
 * independent, as before a sum, the loop is cut in two, and one role runs the second part in the original
 * order. */
#include "transforms/partition/work.h"

enum { MAX_CUT_STATEMENTS = 48, USUAL_TRIPS = 8, MIN_SHARE = 10, MIN_COST = 100 };

struct cut {
    struct ccl_work *work;
    struct ccl_step *step;
    struct ccl_dealing *dealing;
    struct ccl_effects first, second;
};

const struct ccl_stmt *const *ccl_loop_statements(const struct ccl_stmt *loop, unsigned *n_stmts)
{
    bool is_list = ccl_stmt_is_braces(loop->body);

    *n_stmts = is_list ? loop->body->n_children : 1;
    return is_list ? loop->body->children : &loop->body;
}

static bool object(struct cut *cut, const char *format, const char *name) G_GNUC_PRINTF(2, 0);
static bool object(struct cut *cut, const char *format, const char *name)
{
    if (!cut->step->obstacle)
        cut->step->obstacle = ccl_plan_printf(cut->work->plan, format, name);
    return false;
}

static bool is_private(const struct cut *cut, const struct ccl_touch *touch)
{
    const struct ccl_local *local = ccl_work_local(cut->work, touch);

    return !local || (local->home == CCL_HOME_SCRATCH && !ccl_type_is_bulky(touch->variable->type));
}

static const struct ccl_touch *touch_in(const struct ccl_effects *effects,
                                        const struct ccl_variable *variable)
{
    CCL_FOR_EACH (const struct ccl_touch, touch, effects->touches)
        if (touch->variable == variable)
            return touch;
    return NULL;
}

static bool array_is_independent(struct cut *cut, const struct ccl_touch *touch,
                                 const struct ccl_effects *others)
{
    CCL_FOR_EACH (const struct ccl_touch, other, others->touches) {
        if (ccl_touches_conflict(cut->work, touch, other, cut->step->parent,
                                 cut->dealing->loop.iteration->counter))
            return object(cut, "its iterations may share elements of `%s`", touch->variable->name);
        if (others == &cut->second && other->variable == touch->variable && touch->is_product &&
            other->is_summand)
            return false;
    }
    return true;
}

static bool variables_are_independent(struct cut *cut)
{
    CCL_FOR_EACH (const struct ccl_touch, touch, cut->first.touches) {
        const struct ccl_touch *later = touch_in(&cut->second, touch->variable);

        if (!ccl_work_local(cut->work, touch))
            continue;
        if (ccl_type_is_bulky(touch->variable->type)) {
            if (!array_is_independent(cut, touch, &cut->first) ||
                !array_is_independent(cut, touch, &cut->second))
                return false;
        } else if ((touch->writes || (later && later->writes)) && (touch->reads || !is_private(cut, touch))) {
            return object(cut, "each of its iterations needs the `%s` of the last", touch->variable->name);
        }
    }
    return true;
}

static bool is_untraced(const struct ccl_access *access)
{
    return !ccl_value_array(access->address) || access->address->flags & CCL_HAS_OPAQUE;
}

static bool object_to_pair(struct cut *cut, const struct ccl_access *a, const struct ccl_access *b)
{
    const struct ccl_access *unknown = is_untraced(a) ? a : is_untraced(b) ? b : NULL;

    if (g_str_equal(a->array, b->array))
        return object(cut, "its iterations may share elements of `%s`", a->array);
    if (unknown)
        return object(cut, "we cannot tell what its accesses through `%s` reach", unknown->array);
    return object(cut, "%s may overlap; declare them `__restrict__`",
                  ccl_plan_printf(cut->work->plan, "`%s` and `%s`", a->array, b->array));
}

static bool memory_is_independent(struct cut *cut)
{
    CCL_FOR_EACH (const struct ccl_access, access, cut->first.accesses)
        CCL_FOR_EACH (const struct ccl_access, other, cut->step->effects.accesses)
            if (ccl_accesses_conflict(cut->work, access, other, cut->step->parent,
                                      cut->dealing->loop.iteration->counter))
                return object_to_pair(cut, access, other);
    return true;
}

static bool hand_on(struct cut *cut, struct ccl_step *declaration)
{
    const struct ccl_variable *variable = ccl_step_variable(declaration);
    const struct ccl_touch *first = variable ? touch_in(&cut->first, variable) : NULL,
                           *second = variable ? touch_in(&cut->second, variable) : NULL;
    const struct ccl_loop *loop = &cut->dealing->loop;

    if (!second)
        return true;
    g_ptr_array_add(cut->dealing->handed_on, declaration);
    return variable->type->kind < CCL_TYPE_POINTER && declaration->declarator.type &&
           !declaration->declarator.is_deduced && first && !first->escapes &&
           !(first->is_product && second->is_summand) && ccl_plan_trips(cut->work->plan, loop->stmt) &&
           ccl_span_is(loop->first->span, "0") && !loop->is_inclusive &&
           ccl_expr_strip(loop->high)->kind == CCL_EXPR_INT;
}

/* Scalars that the first part leaves for the second go through arrays. */
static bool find_handed_on(struct cut *cut, const struct ccl_stmt *const *stmts)
{
    GPtrArray *declarations = ccl_work_list(cut->work);

    for (unsigned i = 0; i < cut->dealing->n_dealt; i++) {
        if (stmts[i]->kind == CCL_STMT_BLOCK &&
            (!stmts[i]->n_children || (stmts[i]->span.is_macro_use && !ccl_stmt_declares_plainly(stmts[i]))))
            return false; /* it may declare what the second part needs */
        ccl_steps_of(cut->work, stmts[i], declarations);
    }
    CCL_FOR_EACH (const struct ccl_touch, touch, cut->first.touches) {
        const struct ccl_local *local = ccl_work_local(cut->work, touch);
        const struct ccl_touch *later = touch_in(&cut->second, touch->variable);

        if (touch->escapes)
            return false;
        if (local && touch->writes && is_private(cut, touch) && later && later->reads)
            g_ptr_array_add(declarations, local->declaration);
    }
    CCL_FOR_EACH (struct ccl_step, declaration, declarations)
        if (!hand_on(cut, declaration))
            return false;
    return true;
}

static bool can_cut_after(struct cut *cut, unsigned n_dealt)
{
    const struct ccl_loop *loop = &cut->dealing->loop;
    unsigned n_stmts;
    const struct ccl_stmt *const *stmts = ccl_loop_statements(loop->stmt, &n_stmts);
    unsigned middle = n_dealt < n_stmts ? stmts[n_dealt]->span.begin : loop->span.end;

    cut->dealing->n_dealt = n_dealt;
    cut->dealing->handed_on = ccl_work_list(cut->work);
    cut->first =
        ccl_effects_of(cut->work, stmts, n_dealt,
                       ccl_span_between(loop->span.source, loop->span.begin, middle), loop->iteration->path);
    cut->second =
        ccl_effects_of(cut->work, stmts + n_dealt, n_stmts - n_dealt,
                       ccl_span_between(loop->span.source, middle, loop->span.end), loop->iteration->path);
    return cut->first.cost >= cut->second.cost && variables_are_independent(cut) &&
           memory_is_independent(cut) &&
           (n_dealt == n_stmts || (stmts[n_dealt - 1]->span.end <= middle && find_handed_on(cut, stmts)));
}

/* Add what the header does; forget the loop's own variables; and allow for a loop that never runs. */
static struct ccl_effects as_loop(struct cut *cut, struct ccl_effects body)
{
    const struct ccl_loop *loop = &cut->dealing->loop;
    const struct ccl_stmt parts[] = {{CCL_STMT_EXPR, .expr = loop->first},
                                     {CCL_STMT_EXPR, .expr = loop->stmt->expr}};
    struct ccl_effects whole =
        ccl_effects_of(cut->work, (const struct ccl_stmt *[]){&parts[0], &parts[1]}, 2,
                       ccl_span_between(loop->span.source, loop->span.begin, loop->tail.begin), NULL);

    g_ptr_array_extend(body.touches, whole.touches, NULL, NULL);
    g_ptr_array_extend(body.accesses, whole.accesses, NULL, NULL);
    g_ptr_array_set_size(whole.touches, 0);
    CCL_FOR_EACH (struct ccl_touch, touch, body.touches) {
        touch->replaces = false;
        if (!is_private(cut, touch))
            g_ptr_array_add(whole.touches, touch);
    }
    body.touches = whole.touches;
    body.cost = (int)MIN((int64_t)body.cost * cut->dealing->n_trips, 1 << 20);
    return body;
}

static bool header_only_counts(struct ccl_work *work, const struct ccl_step *step,
                               const struct ccl_loop *loop)
{
    const struct ccl_local *index = work->locals[loop->index->index];

    return loop->is_for && loop->first && step->stmt->n_children == 2 &&
           ccl_expr_strip(loop->stmt->expr)->op != CCL_OP_NE &&
           ccl_plan_is_pure(work->plan, loop->first, NULL) &&
           ccl_plan_is_pure(work->plan, loop->stmt->expr, NULL) &&
           (!index || index->home == CCL_HOME_SCRATCH);
}

static bool read_loop(struct cut *cut)
{
    struct ccl_plan *plan = cut->work->plan;
    const struct ccl_stmt *whole = cut->step->stmt,
                          *stmt = whole->n_children ? whole->children[whole->n_children - 1] : whole;
    struct ccl_loop *loop = &cut->dealing->loop;
    const char *refusal = plan->refusal;

    if (ccl_stmt_is_braces(whole) || stmt->kind != CCL_STMT_LOOP || !stmt->body ||
        !g_hash_table_contains(plan->behaviour->iterations, stmt))
        return false;
    bool is_plain =
        ccl_loop_read(plan, stmt, loop) && loop->index && header_only_counts(cut->work, cut->step, loop);
    int n_trips = ccl_plan_trips(plan, stmt);

    plan->refusal = refusal;
    cut->dealing->n_trips = n_trips ? n_trips : USUAL_TRIPS;
    return is_plain || object(cut, "%s", "it is not a plain `for` that counts up by one to its end");
}

static bool find_cut(struct cut *cut)
{
    unsigned n_stmts, n_assumed = cut->work->assumed->len;

    ccl_loop_statements(cut->dealing->loop.stmt, &n_stmts);
    bool can_cut = n_stmts <= MAX_CUT_STATEMENTS && !ccl_stmt_may_leave(cut->dealing->loop.stmt->body);

    for (unsigned n_dealt = n_stmts; n_dealt && (can_cut || n_dealt == n_stmts); n_dealt--) {
        if (can_cut_after(cut, n_dealt))
            return true;
        g_ptr_array_set_size(cut->work->assumed, (int)n_assumed);
    }
    return false;
}

static void deal(struct cut *cut, GPtrArray *steps)
{
    struct ccl_step *step = cut->step, *rest = ccl_arena_copy(cut->work->plan->arena, step, sizeof *step);
    unsigned n_stmts;

    ccl_loop_statements(cut->dealing->loop.stmt, &n_stmts);
    step->kind = CCL_STEP_DEALT;
    step->obstacle = NULL;
    step->dealing = rest->dealing = cut->dealing;
    step->effects = as_loop(cut, cut->first);
    if (cut->dealing->n_dealt == n_stmts)
        return;
    rest->lead = "";
    rest->follows_gap = false;
    rest->effects = as_loop(cut, cut->second);
    g_ptr_array_add(steps, rest);
}

/* A short loop among straight code is not worth the barriers around it. */
static bool is_worth_dealing(const struct cut *cut, int64_t total_cost)
{
    return cut->dealing->n_trips >= 2 * cut->work->n_roles ||
           (cut->dealing->n_trips > 1 &&
            (cut->step->effects.cost >= MIN_COST || MIN_SHARE * cut->step->effects.cost >= total_cost));
}

void ccl_work_deal_loops(struct ccl_work *work)
{
    GPtrArray *steps = ccl_work_list(work);
    int64_t total_cost = 0;

    CCL_FOR_EACH (const struct ccl_step, step, work->steps)
        total_cost += step->effects.cost;
    CCL_FOR_EACH (struct ccl_step, step, work->steps) {
        struct cut cut = {work, step, .dealing = CCL_NEW(work->plan->arena, struct ccl_dealing)};

        g_ptr_array_add(steps, step);
        if (step->kind == CCL_STEP_TASK && step->effects.has_loop && read_loop(&cut) &&
            is_worth_dealing(&cut, total_cost) && find_cut(&cut))
            deal(&cut, steps);
    }
    work->steps = steps;
}
