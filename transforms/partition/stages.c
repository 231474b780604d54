/* Which steps every role repeats, where the team has to meet, and which variables therefore live in shared
 * memory. */
#include "transforms/partition/work.h"

enum {
    MAX_COMMON_COST = 120,
    MAX_COMMON_WORDS = 20,
    COMMON_SHARE_OF_REGISTERS = 8,
    WIDE_SHARE = 16,
    WIDE_USERS = 32
};

/* "sum = 0" goes down to the sum, so that both fall in one stage. */
static void sink_constants(struct ccl_work *work)
{
    for (unsigned i = work->steps->len; i-- > 0;) {
        struct ccl_step *step = work->steps->pdata[i];
        const struct ccl_touch *own =
            step->effects.touches->len == 1 ? step->effects.touches->pdata[0] : NULL;
        const struct ccl_local *local =
            own && own->replaces && !own->reads ? ccl_work_local(work, own) : NULL;
        const struct ccl_step *next =
            local && local->users->len > 1 && local->users->pdata[0] == step ? local->users->pdata[1] : NULL;
        unsigned place;

        if (step->kind == CCL_STEP_TASK && next && next->dealing && next->kind == CCL_STEP_TASK &&
            local->n_writers > 1 && next->parent == step->parent && !step->braces &&
            !step->effects.accesses->len && g_ptr_array_find(work->steps, next, &place))
            g_ptr_array_insert(work->steps, (int)place - 1, g_ptr_array_remove_index(work->steps, i));
    }
}

static bool reads_what_is_stored(const struct ccl_work *work, const struct ccl_step *step)
{
    CCL_FOR_EACH (const struct ccl_access, access, step->effects.accesses)
        CCL_FOR_EACH (const struct ccl_access, other, work->plan->behaviour->accesses)
            if (ccl_plan_conflict(work->plan, access, other))
                return true;
    return false;
}

bool ccl_step_reads_shared_state(const struct ccl_work *work, const struct ccl_step *step)
{
    CCL_FOR_EACH (const struct ccl_touch, touch, step->effects.touches)
        if (ccl_work_local(work, touch)->home == CCL_HOME_SHARED)
            return true;
    return reads_what_is_stored(work, step);
}

/* Whether all that it touches, apart from "own", is the same in every role. */
static bool is_repeatable(const struct ccl_work *work, const struct ccl_step *step,
                          const struct ccl_local *own)
{
    CCL_FOR_EACH (const struct ccl_touch, touch, step->effects.touches) {
        const struct ccl_local *local = ccl_work_local(work, touch);
        bool is_sole_writer =
            local->n_writers == 1 && local->users->pdata[0] == step && local->last_writer == step;

        if (local->home == CCL_HOME_ROLE && local != own && (own || !is_sole_writer))
            return false;
    }
    return !step->braces && !step->effects.stores && !reads_what_is_stored(work, step);
}

/* An index or a pointer that takes a few steps to get its value, of which this is the first. A loop that
 * every role follows may bump it later. */
static bool starts_index(const struct ccl_work *work, const struct ccl_step *step,
                         const struct ccl_local *local)
{
    enum ccl_type_kind kind = local->variable->type->kind;

    if ((kind != CCL_TYPE_INT && kind != CCL_TYPE_POINTER) || local->users->pdata[0] != step)
        return false;
    CCL_FOR_EACH (const struct ccl_step, user, local->users) {
        if (user->kind != CCL_STEP_TASK || user->dealing || !is_repeatable(work, user, local))
            return false;
        if (user == local->last_task_to_write)
            return true;
    }
    return false;
}

/* A common step moves above the tasks of its stage, so none of them may come before a change of its
 * variables. */
static bool can_be_common(const struct ccl_work *work, const struct ccl_step *step)
{
    CCL_FOR_EACH (const struct ccl_touch, touch, step->effects.touches)
        if (touch->writes && starts_index(work, step, ccl_work_local(work, touch)))
            return true;
    return is_repeatable(work, step, NULL);
}

static bool precedes_common_change(const struct ccl_work *work, const struct ccl_step *step)
{
    CCL_FOR_EACH (const struct ccl_touch, touch, step->effects.touches) {
        const struct ccl_local *local = ccl_work_local(work, touch);

        if (local->home == CCL_HOME_COMMON && local->n_writers > 1 && local->last_task_to_write &&
            local->last_task_to_write->kind == CCL_STEP_TASK)
            return true;
    }
    return false;
}

/* The registers that every role would give to its results. Indices and constants come free. */
static int common_words(const struct ccl_step *step)
{
    bool has_input = step->effects.accesses->len;
    int n_words = 0;

    CCL_FOR_EACH (const struct ccl_touch, touch, step->effects.touches) {
        const struct ccl_type *type = touch->variable->type;
        bool is_index =
            type->kind != CCL_TYPE_REAL && !ccl_type_is_aggregate(type) && !step->effects.accesses->len;

        has_input |= touch->reads;
        n_words += touch->writes && !is_index ? ccl_type_words(type) : 0;
    }
    return has_input ? n_words : 0;
}

/* A product that a dealt loop may add has to be computed there; and what a guard tests is best at hand. */
static bool is_needed_by_all(const struct ccl_work *work, const struct ccl_step *step)
{
    CCL_FOR_EACH (const struct ccl_touch, touch, step->effects.touches)
        CCL_FOR_EACH (const struct ccl_step, user, ccl_work_local(work, touch)->users)
            if (touch->writes &&
                (user->kind == CCL_STEP_DEALT ? touch->is_product : user->kind != CCL_STEP_TASK))
                return true;
    return false;
}

/* Those that feed a good share of the steps, a dealt loop, a guard, or another of their kind. */
static GHashTable *widely_used_steps(const struct ccl_work *work)
{
    GHashTable *wide = g_hash_table_new(NULL, NULL);

    for (unsigned i = work->steps->len; i-- > 0;) {
        struct ccl_step *step = work->steps->pdata[i];

        CCL_FOR_EACH (const struct ccl_touch, touch, step->effects.touches) {
            const GPtrArray *users = ccl_work_local(work, touch)->users;

            CCL_FOR_EACH (const struct ccl_step, user, users)
                if (touch->writes && (user->kind != CCL_STEP_TASK || g_hash_table_contains(wide, user) ||
                                      users->len > MIN(work->steps->len / WIDE_SHARE, WIDE_USERS) + 2))
                    g_hash_table_add(wide, step);
        }
    }
    return wide;
}

static void make_common(struct ccl_work *work, const struct ccl_step *step)
{
    CCL_FOR_EACH (const struct ccl_touch, touch, step->effects.touches)
        if (ccl_work_local(work, touch)->home == CCL_HOME_ROLE)
            ccl_work_local(work, touch)->home = CCL_HOME_COMMON;
}

/* Whether one role's stores could change what the test of the guard tells another. */
static bool upsets_own_test(const struct ccl_work *work, const struct ccl_step *step)
{
    struct ccl_span header =
        ccl_span_between(step->span.source, step->span.begin, step->stmt->body->span.begin);
    g_autoptr(GPtrArray) tested = ccl_plan_accesses(work->plan, header);

    CCL_FOR_EACH (const struct ccl_access, access, tested)
        CCL_FOR_EACH (const struct ccl_access, other, step->effects.accesses)
            if (ccl_plan_conflict(work->plan, access, other))
                return true;
    return false;
}

static bool check_guard(struct ccl_work *work, const struct ccl_step *step)
{
    bool changes_something = step->has_last_work ? upsets_own_test(work, step) : step->effects.stores;

    if (can_be_common(work, step)) {
        make_common(work, step);
        return true;
    }
    CCL_FOR_EACH (const struct ccl_touch, touch, step->effects.touches)
        changes_something |= touch->writes && ccl_work_local(work, touch)->home != CCL_HOME_SCRATCH;
    return (!changes_something && step->stmt->kind != CCL_STMT_LOOP) ||
           ccl_plan_refuse(
               work->plan,
               "every warp has to follow line %u, but it changes something or depends on one warp's work",
               ccl_step_line(step));
}

static bool choose_common_steps(struct ccl_work *work)
{
    g_autoptr(GHashTable) wide = widely_used_steps(work);
    int n_spare_words = MIN(work->n_registers / COMMON_SHARE_OF_REGISTERS, MAX_COMMON_WORDS);

    for (unsigned i = 0; i < work->plan->behaviour->kernel->n_locals; i++)
        if (work->locals[i] && !work->locals[i]->n_writers &&
            !(work->locals[i]->declaration && work->locals[i]->declaration->braces))
            work->locals[i]->home = CCL_HOME_COMMON;
    CCL_FOR_EACH (struct ccl_step, step, work->steps) {
        if ((step->kind == CCL_STEP_EXIT || step->kind == CCL_STEP_OPEN) && !check_guard(work, step))
            return false;
        bool is_wanted =
            step->effects.cost <= MAX_COMMON_COST &&
            (common_words(step) <= (g_hash_table_contains(wide, step) ? MAX(n_spare_words, 0) : 0) ||
             is_needed_by_all(work, step));

        if (step->kind != CCL_STEP_TASK || step->dealing ||
            !(precedes_common_change(work, step) || (is_wanted && can_be_common(work, step))))
            continue;
        step->kind = CCL_STEP_COMMON;
        n_spare_words -= common_words(step);
        make_common(work, step);
    }
    return true;
}

static void number_stages(struct ccl_work *work)
{
    int stage = 0;

    CCL_FOR_EACH (struct ccl_step, step, work->steps) {
        bool is_own_stage = step->kind != CCL_STEP_TASK && step->kind != CCL_STEP_COMMON;

        step->stage = stage + is_own_stage;
        stage += 2 * is_own_stage;
    }
}

static bool stays_in_one_stage(const struct ccl_local *local)
{
    const struct ccl_step *first = local->users->pdata[0];

    for (const struct ccl_step *open = first->parent; open && open != local->declaration->parent;
         open = open->parent)
        if (open->stmt->kind == CCL_STMT_LOOP)
            return false;
    CCL_FOR_EACH (const struct ccl_step, user, local->users)
        if (user->kind != CCL_STEP_TASK || user->stage != first->stage)
            return false;
    return true;
}

/* An array whose subscripts are all constant is as many scalars. */
static bool is_list_of_scalars(struct ccl_work *work, const struct ccl_local *local)
{
    const struct ccl_declarator *declarator = &local->declaration->declarator;

    if (local->variable->type->kind != CCL_TYPE_ARRAY || local->declaration->stmt->expr ||
        !declarator->type || !*declarator->extents)
        return false;
    CCL_FOR_EACH (const struct ccl_step, user, local->users)
        CCL_FOR_EACH (const struct ccl_touch, touch, user->effects.touches)
            if (touch->variable == local->variable && ccl_touch_offset(work, touch) < 0)
                return false;
    return true;
}

/* In shared memory it would have only its type's alignment. */
static bool needs_more_alignment(const struct ccl_local *local)
{
    CCL_FOR_EACH (const struct ccl_step, user, local->users)
        CCL_FOR_EACH (const struct ccl_touch, touch, user->effects.touches)
            if (touch->variable == local->variable && touch->align_bytes > local->variable->type->align_bytes)
                return true;
    return g_regex_match_simple("\\b(alignas|__align__|aligned)\\s*\\(", local->declaration->text,
                                G_REGEX_RAW, 0);
}

static bool choose_home(struct ccl_work *work, struct ccl_local *local)
{
    const struct ccl_step *declaration = local->declaration;

    if (!declaration)
        return ccl_plan_refuse(
            work->plan,
            "`%s` changes, but is a parameter or is declared by a macro; copy it into a plain variable",
            local->variable->name);
    if (!local->users->len || stays_in_one_stage(local)) {
        if (!ccl_type_is_bulky(local->variable->type) || is_list_of_scalars(work, local))
            return true;
        if (local->users->len == 1 && !declaration->stmt->expr) {
            local->home = CCL_HOME_SCRATCH;
            return true;
        }
    }
    local->home = CCL_HOME_SHARED;
    if (needs_more_alignment(local))
        return ccl_plan_refuse(work->plan,
                               "`%s` has to move to shared memory, where it would not be aligned for wider "
                               "accesses; give it the wider type",
                               local->variable->name);
    return (declaration->declarator.type && !declaration->declarator.is_deduced) ||
           ccl_plan_refuse(work->plan,
                           "`%s` has to move to shared memory; declare it as `TYPE NAME` or `TYPE NAME = "
                           "VALUE`, with no `auto`",
                           local->variable->name);
}

bool ccl_work_form_stages(struct ccl_work *work)
{
    sink_constants(work);
    if (!choose_common_steps(work))
        return false;
    number_stages(work);
    for (unsigned i = 0; i < work->plan->behaviour->kernel->n_locals; i++) {
        struct ccl_local *local = work->locals[i];

        if (local && local->home == CCL_HOME_ROLE &&
            (!choose_home(work, local) ||
             (local->home == CCL_HOME_SHARED && !ccl_work_keeps_products_whole(work, local))))
            return false;
    }
    return true;
}
