/* multiplex-shared, by fusing two blocks that take turns on one allocation: in step, as a pipeline, or as a
 * pipeline in which each has its own copy of the long-lived arrays. */
#include "transforms/multiplex/pair.h"
#include "transforms/transform.h"

enum { MAX_STATIC_BYTES = 48 << 10, N_BARRIERS_IN_STEP = 3, N_BARRIERS_IN_RELAY = 4 };

/* Of the work in turns. With more, the second block mostly waits; a pinned form is refused only if it would
 * do nothing else. */
#define USEFUL_SHARE 0.6
#define ANY_SHARE 0.95

static bool is_pinned(const struct ccl_pair *pair)
{
    return pair->plan->subject->permissions->tuning.multiplexing;
}

static bool has_union(const struct ccl_behaviour *behaviour)
{
    g_autoptr(GPtrArray) variables = g_ptr_array_new();

    for (unsigned i = 0; i < behaviour->accesses->len; i++)
        ccl_shared_variables_add(((const struct ccl_access *)behaviour->accesses->pdata[i])->address,
                                 variables);
    for (unsigned i = 0; i < variables->len; i++)
        if (((const struct ccl_variable *)variables->pdata[i])->type->is_union)
            return true;
    return false;
}

/* If an overlay has lifted the limit, there is nothing to say. */
static bool is_limited(const struct ccl_pair *pair)
{
    const struct ccl_plan *plan = pair->plan;

    return ccl_multiplex_may_gain(plan) ||
           (!has_union(plan->behaviour) &&
            ccl_plan_refuse(
                pair->plan,
                "shared memory does not limit its resident warps on sm_%d, so fusing blocks gains nothing",
                plan->subject->analysis->program->arch));
}

static bool choose_turns(struct ccl_pair *pair, const struct ccl_timeline *timeline, bool has_copies)
{
    double max_share = is_pinned(pair) ? ANY_SHARE : USEFUL_SHARE;

    pair->turns = has_copies ? ccl_turns_split(timeline, USEFUL_SHARE) : ccl_turns_with_copies(timeline, 0);
    if (has_copies && !pair->turns.copied)
        pair->turns = ccl_turns_split(timeline, max_share);
    if (has_copies && !pair->turns.copied)
        return is_pinned(pair) &&
               ccl_plan_refuse(pair->plan, "no static array lives so much longer than the rest that a copy "
                                           "for each block would shorten the turns");
    g_autofree char *names = ccl_timeline_names(timeline, pair->turns.shared);

    return pair->turns.share <= max_share ||
           ccl_plan_refuse(
               pair->plan,
               "%s may be live for about %.0f%% of its work (estimated), so a second block would mostly wait",
               names, 100 * pair->turns.share);
}

static bool is_gain(const struct ccl_pair *pair)
{
    struct ccl_demand fused = ccl_turns_demand(&pair->turns, pair->demand,
                                               pair->is_relay ? N_BARRIERS_IN_RELAY : N_BARRIERS_IN_STEP);
    int n_registers = ccl_kernel_guess_registers(pair->plan->behaviour->kernel);
    struct ccl_occupancy before = ccl_demand_occupancy(pair->demand, n_registers),
                         after = ccl_demand_occupancy(fused, n_registers);

    if (pair->turns.copied &&
        (!fused.is_dynamic_known || fused.static_bytes + fused.dynamic_bytes > MAX_STATIC_BYTES))
        return ccl_plan_refuse(pair->plan,
                               "a copy of the long-lived arrays for each block might not fit in 48 KiB");
    if (!fused.is_dynamic_known && !is_pinned(pair))
        return ccl_plan_refuse(pair->plan, "the size of its shared memory, and so the gain, is not known; "
                                           "`--multiplexing pipeline` fuses its blocks anyway");
    return is_pinned(pair) || after.n_warps > before.n_warps ||
           ccl_plan_refuse(pair->plan,
                           "fusing blocks would not raise its %d resident warps on sm_%d (estimated); the "
                           "limit would be %s",
                           before.n_warps, fused.arch, ccl_limiter_name(after.limiter));
}

static bool fuse(struct ccl_plan *plan, enum ccl_multiplexing form)
{
    g_autoptr(GPtrArray) barriers = g_ptr_array_new();
    struct ccl_pair pair = {plan, form != CCL_MULTIPLEX_FUSE, .barriers = barriers,
                            .top = plan->subject->span};

    if (!ccl_multiplex_is_wanted(plan, form) || !is_limited(&pair) || !ccl_pair_read_block(&pair))
        return false;
    g_autoptr(ccl_timeline) timeline = ccl_multiplex_timeline(plan, pair.block);

    pair.n_blocks = ccl_plan_name(plan, "n_blocks");
    return timeline && choose_turns(&pair, timeline, form == CCL_MULTIPLEX_SPLIT) && is_gain(&pair) &&
           ccl_pair_is_legal(&pair) && ccl_pair_edit_kernel(&pair) && ccl_pair_edit_launches(&pair);
}

bool ccl_plan_fuse_blocks(struct ccl_plan *plan)
{
    return fuse(plan, CCL_MULTIPLEX_FUSE);
}

bool ccl_plan_fuse_blocks_in_pipeline(struct ccl_plan *plan)
{
    return fuse(plan, CCL_MULTIPLEX_PIPELINE);
}

bool ccl_plan_fuse_blocks_with_private_part(struct ccl_plan *plan)
{
    return fuse(plan, CCL_MULTIPLEX_SPLIT);
}
