#include "transforms/transform.h"

bool ccl_plan_hoist_loads(G_GNUC_UNUSED struct ccl_plan *plan)
{
    return false;
}

bool ccl_plan_prefetch_loads(G_GNUC_UNUSED struct ccl_plan *plan)
{
    return false;
}
