/* The variables that pass from step to step. */
#include "transforms/partition/work.h"

static struct ccl_local *local_for(struct ccl_work *work, const struct ccl_variable *variable)
{
    struct ccl_local **local = &work->locals[variable->index];

    if (!*local) {
        *local = CCL_NEW(work->plan->arena, struct ccl_local);
        **local = (struct ccl_local){variable, .users = ccl_work_list(work)};
    }
    return *local;
}

static void add_user(struct ccl_work *work, struct ccl_step *step)
{
    CCL_FOR_EACH (const struct ccl_touch, touch, step->effects.touches) {
        struct ccl_local *local = local_for(work, touch->variable);

        if (!local->users->len || local->users->pdata[local->users->len - 1] != step)
            g_ptr_array_add(local->users, step);
        local->n_writers += touch->writes && local->last_writer != step;
        local->last_writer = touch->writes ? step : local->last_writer;
        if (touch->writes && step->kind == CCL_STEP_TASK)
            local->last_task_to_write = step;
        if (touch->reads || touch->escapes || step->kind == CCL_STEP_OPEN ||
            ccl_type_is_bulky(touch->variable->type))
            local->home = CCL_HOME_ROLE;
    }
}

void ccl_work_find_locals(struct ccl_work *work)
{
    work->locals =
        CCL_NEW_N(work->plan->arena, struct ccl_local *, work->plan->behaviour->kernel->n_locals + 1);
    CCL_FOR_EACH (struct ccl_step, step, work->steps) {
        const struct ccl_variable *variable = ccl_step_variable(step);

        if (variable && variable->space == CCL_SPACE_LOCAL) {
            local_for(work, variable)->declaration = step;
            local_for(work, variable)->home =
                step->stmt->expr || step->braces ? CCL_HOME_ROLE : CCL_HOME_SCRATCH;
        }
        add_user(work, step);
    }
}

static bool holds_array(const struct ccl_type *type)
{
    for (unsigned i = 0; i < type->n_fields; i++)
        if (holds_array(type->fields[i].type))
            return true;
    return type->kind == CCL_TYPE_ARRAY;
}

/* An object may also point into an array of its own. */
static bool may_point_to(const struct ccl_touch *pointer, const struct ccl_touch *target)
{
    return target->escapes && pointer->writes && (!pointer->escapes || pointer->keeps) &&
           ccl_type_holds_pointer(pointer->variable->type) &&
           (pointer != target || holds_array(target->variable->type));
}

static bool keeps_no_address(struct ccl_work *work, const struct ccl_step *step)
{
    CCL_FOR_EACH (const struct ccl_touch, pointer, step->effects.touches)
        CCL_FOR_EACH (const struct ccl_touch, target, step->effects.touches)
            if (may_point_to(pointer, target))
                return ccl_plan_refuse(
                    work->plan, "`%s` keeps the address of `%s`, which would not be the same in every warp",
                    pointer->variable->name, target->variable->name);
    return true;
}

/* Steps move past declarations, so no name may mean two things. */
static bool names_are_plain(struct ccl_work *work, const struct ccl_step *step, GHashTable *by_name)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(step->kind == CCL_STEP_OPEN ? NULL : step->stmt);

    CCL_FOR_EACH (const struct ccl_expr, expr, exprs) {
        bool is_constant = (expr->kind == CCL_EXPR_INT || expr->kind == CCL_EXPR_REAL) && expr->span.source &&
                           ccl_span_is_word(expr->span);
        g_autofree char *name = is_constant ? ccl_span_text(expr->span)
                                : expr->kind == CCL_EXPR_VARIABLE && expr->variable->space != CCL_SPACE_LOCAL
                                    ? g_strdup(expr->variable->name)
                                    : NULL;

        if (name && g_hash_table_contains(by_name, name))
            return ccl_plan_refuse(work->plan, "`%s` names two things; rename one", name);
    }
    return true;
}

static bool is_within_braces(const struct ccl_local *local)
{
    return local->declaration && local->declaration->braces;
}

bool ccl_work_check_locals(struct ccl_work *work)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);

    for (unsigned i = 0; i < work->plan->behaviour->kernel->n_locals; i++) {
        struct ccl_local *local = work->locals[i];
        const struct ccl_local *namesake = local ? g_hash_table_lookup(by_name, local->variable->name) : NULL;

        if (namesake && !(is_within_braces(local) && is_within_braces(namesake)))
            return ccl_plan_refuse(work->plan, "`%s` names two things; rename one", local->variable->name);
        if (local)
            g_hash_table_insert(by_name, (gpointer)local->variable->name, local);
    }
    CCL_FOR_EACH (const struct ccl_step, step, work->steps)
        if (!keeps_no_address(work, step) || !names_are_plain(work, step, by_name))
            return false;
    return true;
}

/* Parameters are read from constant memory, and take no register until they are changed. */
static int words_changing_at(const struct ccl_work *work, const struct ccl_step *step, bool at_end,
                             GHashTable *seen)
{
    int n_words = 0;

    CCL_FOR_EACH (const struct ccl_touch, touch, step->effects.touches) {
        const struct ccl_local *local = ccl_work_local(work, touch);

        if (local->n_writers && local->users->pdata[at_end ? local->users->len - 1 : 0] == step &&
            g_hash_table_add(seen, (gpointer)local))
            n_words += ccl_type_words(local->variable->type);
    }
    return n_words;
}

int ccl_work_peak_words(const struct ccl_work *work)
{
    g_autoptr(GHashTable) born = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) dead = g_hash_table_new(NULL, NULL);
    int64_t n_words = 0, peak = 0;

    CCL_FOR_EACH (const struct ccl_step, step, work->steps) {
        n_words += words_changing_at(work, step, false, born);
        peak = MAX(peak, n_words + step->effects.n_inner_words);
        n_words -= words_changing_at(work, step, true, dead);
    }
    return (int)MIN(peak, 1 << 24);
}
