/* warp-specialize, once for each way of buffering. */
#include "transforms/loaders/roles.h"
#include "transforms/transform.h"

static bool specialize(struct ccl_plan *plan, enum ccl_buffering scheme)
{
    const struct ccl_permissions *permissions = plan->subject->permissions;
    bool is_tiled = plan->behaviour->barriers->len;

    if (!ccl_roles_are_wanted(plan, scheme) || (is_tiled && !permissions->is_asked && !permissions->can_time))
        return false;
    if (is_tiled ? ccl_plan_feed_tiles(plan, scheme) : ccl_plan_feed_rows(plan, scheme))
        return true;
    if (!permissions->is_asked) /* the reasons of plain staging say enough */
        plan->refusal = NULL;
    return false;
}

bool ccl_plan_loaders_in_ring(struct ccl_plan *plan)
{
    return specialize(plan, CCL_BUFFERING_RING);
}

bool ccl_plan_loaders_in_two_teams(struct ccl_plan *plan)
{
    return specialize(plan, CCL_BUFFERING_DOUBLE);
}

bool ccl_plan_loaders_with_one_buffer(struct ccl_plan *plan)
{
    return specialize(plan, CCL_BUFFERING_SINGLE);
}
