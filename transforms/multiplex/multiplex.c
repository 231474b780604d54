#include "transforms/multiplex/multiplex.h"
#include "transforms/steps/builds.h"

static bool has_shared_access(const struct ccl_behaviour *behaviour)
{
    for (unsigned i = 0; i < behaviour->accesses->len; i++)
        if (((const struct ccl_access *)behaviour->accesses->pdata[i])->space == CCL_SPACE_SHARED)
            return true;
    return false;
}

static bool takes_turns(const struct ccl_behaviour *behaviour)
{
    for (unsigned i = 0; i < behaviour->barriers->len; i++)
        for (const struct ccl_call *call = ((const struct ccl_barrier *)behaviour->barriers->pdata[i])->call;
             call; call = call->caller)
            if (g_str_has_prefix(call->function->name, "take_turn"))
                return true;
    return false;
}

bool ccl_multiplex_is_wanted(const struct ccl_plan *plan, enum ccl_multiplexing form)
{
    const struct ccl_permissions *permissions = plan->subject->permissions;
    enum ccl_multiplexing pinned = permissions->tuning.multiplexing;

    /* Blocks in step never wait less than in a pipeline, so only a timing can favour them. */
    return (pinned ? pinned == form : form != CCL_MULTIPLEX_FUSE || permissions->can_time) &&
           has_shared_access(plan->behaviour) && !takes_turns(plan->behaviour);
}

bool ccl_multiplex_may_gain(const struct ccl_plan *plan)
{
    const GPtrArray *kernels = plan->subject->analysis->kernels;
    bool holds = plan->subject->permissions->tuning.multiplexing;

    for (unsigned i = 0; i < kernels->len; i++) {
        const struct ccl_kernel_facts *facts = kernels->pdata[i];
        struct ccl_demand demand = ccl_demand_of(facts);

        holds |= ccl_kernel_is_at(facts->behaviour->kernel, plan->behaviour->kernel->name_span) &&
                 (!demand.is_dynamic_known || ccl_demand_occupancy(demand, 0).limiter == CCL_LIMIT_SHARED);
    }
    return holds;
}

struct ccl_timeline *ccl_multiplex_timeline(struct ccl_plan *plan, const int *block)
{
    g_autoptr(ccl_timeline) timeline = ccl_timeline_new(plan->behaviour, block);

    if (timeline->obstacle)
        ccl_plan_refuse(plan, "we cannot tell when its shared memory is live: %s", timeline->obstacle);
    return !timeline->obstacle && ccl_plan_forbid(plan, plan->body, CCL_USES_JUMP) &&
                   ccl_plan_forbid_optional_macros(plan, plan->body)
               ? g_steal_pointer(&timeline)
               : NULL;
}
