/* A product that passes through shared memory can no longer fuse with the addition that it feeds. A short run
 * of steps from the one to the other is kept in one warp; any other case needs the user's leave. */
#include "transforms/partition/work.h"

enum { MAX_JOINED_STEPS = 12, MAX_JOINED_SHARE = 4 };

bool ccl_work_may_part(struct ccl_work *work, const struct ccl_variable *product, const struct ccl_step *sum)
{
    return work->plan->subject->permissions->allows_rounding ||
           ccl_plan_refuse(work->plan,
                           "the product in `%s` would reach its addition on line %u through shared memory, "
                           "where the two cannot fuse; "
                           "`--unsafe-fixes` allows that",
                           product->name, ccl_step_line(sum));
}

/* The last step before users[n_before] to write that element, if it leaves a product. */
static struct ccl_step *product_before(struct ccl_work *work, const struct ccl_local *local,
                                       unsigned n_before, const struct ccl_touch *read)
{
    while (n_before-- > 0) {
        struct ccl_step *user = local->users->pdata[n_before];

        for (unsigned i = user->effects.touches->len; i-- > 0;) {
            const struct ccl_touch *touch = user->effects.touches->pdata[i];

            if (touch->writes && ccl_touches_conflict(work, touch, read, user->parent, NULL))
                return touch->is_product ? user : NULL;
        }
    }
    return NULL;
}

/* The step whose product users[index] adds, or NULL. In a joined step, reads may follow its own writes. */
static struct ccl_step *product_for(struct ccl_work *work, const struct ccl_local *local, unsigned index)
{
    const struct ccl_step *user = local->users->pdata[index];

    CCL_FOR_EACH (const struct ccl_touch, touch, user->effects.touches) {
        struct ccl_step *product = touch->variable == local->variable && touch->is_summand
                                       ? product_before(work, local, index, touch)
                                       : NULL;

        if (product)
            return product;
    }
    return NULL;
}

bool ccl_work_keeps_products_whole(struct ccl_work *work, const struct ccl_local *local)
{
    for (unsigned i = 0; i < local->users->len; i++)
        if (product_for(work, local, i))
            return ccl_work_may_part(work, local->variable, local->users->pdata[i]);
    return true;
}

/* A declaration among the steps has to move above them. */
static bool can_join(const struct ccl_work *work, unsigned first, unsigned last)
{
    int64_t cost = 0, total_cost = 0;
    bool holds = last - first < MAX_JOINED_STEPS;

    for (unsigned i = 0; i < work->steps->len; i++) {
        const struct ccl_step *step = work->steps->pdata[i];

        total_cost += step->effects.cost;
        if (i < first || i > last)
            continue;
        cost += step->effects.cost;
        holds &= step->kind == CCL_STEP_TASK && !step->braces &&
                 !(step->stmt->kind == CCL_STMT_BLOCK && step->span.is_macro_use);
        if (ccl_step_variable(step))
            holds &= i != first && i != last && !step->effects.accesses->len &&
                     step->effects.touches->len <= (step->stmt->expr != NULL);
    }
    return holds && MAX_JOINED_SHARE * cost <= total_cost;
}

static void append(struct ccl_plan *plan, struct ccl_step *joined, const struct ccl_step *step)
{
    const struct ccl_stmt *both[] = {joined->stmt, step->stmt};
    struct ccl_stmt block = {CCL_STMT_BLOCK, .children = ccl_arena_copy(plan->arena, both, sizeof both), 2};

    joined->stmt = ccl_arena_copy(plan->arena, &block, sizeof block);
    joined->text = ccl_plan_printf(plan, "%s\n%s%s", joined->text, step->lead, step->text);
    g_ptr_array_extend(joined->effects.touches, step->effects.touches, NULL, NULL);
    g_ptr_array_extend(joined->effects.accesses, step->effects.accesses, NULL, NULL);
    joined->effects.cost += step->effects.cost;
    joined->effects.stores |= step->effects.stores;
    joined->effects.has_loop |= step->effects.has_loop;
}

static bool join(struct ccl_work *work, struct ccl_step *product, const struct ccl_step *sum)
{
    unsigned first, last;

    if (!product || !(product->effects.has_loop || sum->effects.has_loop) ||
        !g_ptr_array_find(work->steps, product, &first) || !g_ptr_array_find(work->steps, sum, &last) ||
        !can_join(work, first, last))
        return false;
    for (unsigned n_left = last - first; n_left; n_left--) {
        struct ccl_step *step = g_ptr_array_remove_index(work->steps, first + 1);

        if (ccl_step_variable(step))
            g_ptr_array_insert(work->steps, (int)first++, step);
        else
            append(work->plan, product, step);
    }
    return true;
}

static bool join_one(struct ccl_work *work)
{
    for (unsigned i = 0; i < work->plan->behaviour->kernel->n_locals; i++) {
        const struct ccl_local *local = work->locals[i];

        for (unsigned user = 1; local && ccl_type_is_bulky(local->variable->type) && user < local->users->len;
             user++)
            if (join(work, product_for(work, local, user), local->users->pdata[user]))
                return true;
    }
    return false;
}

void ccl_work_join_products(struct ccl_work *work)
{
    unsigned n_assumed = work->assumed->len;

    while (!work->plan->subject->permissions->allows_rounding && join_one(work))
        ccl_work_find_locals(work);
    g_ptr_array_set_size(work->assumed, (int)n_assumed);
}
