#include "transforms/transform.h"

bool ccl_plan_overlay_shared(G_GNUC_UNUSED struct ccl_plan *plan)
{
    return false;
}

bool ccl_plan_fuse_blocks(G_GNUC_UNUSED struct ccl_plan *plan)
{
    return false;
}

bool ccl_plan_fuse_blocks_in_pipeline(G_GNUC_UNUSED struct ccl_plan *plan)
{
    return false;
}

bool ccl_plan_fuse_blocks_with_private_part(G_GNUC_UNUSED struct ccl_plan *plan)
{
    return false;
}
