/* The one block that all launches have, and the words for it. */
#include "transforms/multiplex/pair.h"
#include "transforms/steps/extents.h"

enum { MAX_THREADS = 512 };

static bool read_shape(struct ccl_pair *pair)
{
    const struct ccl_plan *plan = pair->plan;
    const GPtrArray *kernels = plan->subject->analysis->kernels;

    for (unsigned i = 0; i < kernels->len; i++) {
        const struct ccl_kernel_facts *facts = kernels->pdata[i];

        if (facts->behaviour->kernel != plan->behaviour->kernel)
            continue;
        if (facts->shapes.source != CCL_BLOCK_LAUNCH || pair->block[0])
            return false;
        memcpy(pair->block, facts->shapes.blocks[0], sizeof pair->block);
        pair->demand = ccl_demand_of(facts);
    }
    return pair->block[0];
}

static const char *words_of(struct ccl_plan *plan, const struct ccl_expr *extent)
{
    return extent ? ccl_plan_operand(plan, ccl_plan_text(plan, extent->span)) : NULL;
}

/* In the launches' words if they agree and the kernel can use them, and else as numbers. */
static bool spell_extents(struct ccl_pair *pair)
{
    struct ccl_plan *plan = pair->plan;
    const struct ccl_expr *extents[3];

    pair->has_own_words = true;
    for (unsigned i = 0; i < plan->subject->launches->len; i++) {
        const struct ccl_launch *launch = plan->subject->launches->pdata[i];

        if (!ccl_view_block(launch, extents) || extents[2])
            return false;
        for (unsigned axis = 0; axis < 2; axis++) {
            const char *words = words_of(plan, extents[axis]);

            pair->has_own_words &= (!words || ccl_plan_can_spell(plan, launch, extents[axis])) &&
                                   (!i || !g_strcmp0(words, pair->extents[axis]));
            pair->extents[axis] = words;
        }
    }
    for (unsigned axis = 0; !pair->has_own_words && axis < 2; axis++)
        pair->extents[axis] = pair->block[axis] > 1 ? ccl_plan_printf(plan, "%d", pair->block[axis]) : NULL;
    return true;
}

bool ccl_pair_read_block(struct ccl_pair *pair)
{
    struct ccl_plan *plan = pair->plan;

    if (!plan->subject->launches)
        return ccl_plan_refuse(plan, "fusing blocks changes every launch, and not all are in view; make the "
                                     "kernel `static` and launch it in its own file");
    if (!read_shape(pair) || !spell_extents(pair))
        return ccl_plan_refuse(
            plan, "fusing blocks needs one block of one or two dimensions at every launch, written with "
                  "literals, macros or `const` integers in a function with no preprocessor lines");
    return (pair->demand.n_threads % CCL_WARP_SIZE == 0 && pair->demand.n_threads <= MAX_THREADS) ||
           ccl_plan_refuse(plan, "fusing needs blocks of whole warps and at most %d threads, not %d",
                           MAX_THREADS, pair->demand.n_threads);
}

const char *ccl_pair_threads(const struct ccl_pair *pair)
{
    const char *x = pair->extents[0], *y = pair->extents[1];

    return x && y ? ccl_plan_printf(pair->plan, "%s * %s", x, y) : x ? x : y;
}

bool ccl_pair_assert_block(const struct ccl_pair *pair, const struct ccl_launch *launch)
{
    struct ccl_code code = ccl_code_new(pair->plan, launch->expr->span);
    const struct ccl_expr *extents[3];

    ccl_view_block(launch, extents);
    for (unsigned axis = 0; !pair->has_own_words && axis < 2; axis++)
        if (extents[axis] && g_strcmp0(words_of(pair->plan, extents[axis]), pair->extents[axis]) != 0)
            ccl_code_line(&code, "static_assert(%s == %d, \"`%s` is written for this block\");",
                          words_of(pair->plan, extents[axis]), pair->block[axis], pair->plan->subject->name);
    if (code.text)
        ccl_code_insert_above(&code, launch->expr->span);
    return !code.text || ccl_stmt_is_in_braces(launch->root->body, launch->expr->span);
}
