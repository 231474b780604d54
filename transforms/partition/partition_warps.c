#include "transforms/transform.h"

bool ccl_plan_partition_warps(G_GNUC_UNUSED struct ccl_plan *plan)
{
    return false;
}
