/* A kernel's resident warps. Nothing is compiled here, so they are an upper bound. */
#include "analyzer/lifetimes/demand.h"
#include "cli/records.h"

json_t *ccl_record_occupancy(G_GNUC_UNUSED const struct ccl_inputs *inputs,
                             const struct ccl_kernel_facts *kernel)
{
    if (!kernel->arch)
        return json_null();
    struct ccl_demand demand = ccl_demand_of(kernel);
    struct ccl_occupancy occupancy = ccl_demand_occupancy(demand, 0);

    return json_pack("{so si si si ss sI so si sn si}", "arch", json_sprintf("sm_%d", kernel->arch),
                     "resident_warps", occupancy.n_warps, "max_warps", occupancy.max_warps, "resident_blocks",
                     occupancy.n_blocks, "limiter", ccl_limiter_name(occupancy.limiter),
                     "static_shared_bytes", (json_int_t)demand.static_bytes, "dynamic_shared_bytes",
                     demand.is_dynamic_known ? json_integer(demand.dynamic_bytes) : json_null(), "barriers",
                     demand.n_barriers, "registers", "register_budget", occupancy.max_registers);
}
