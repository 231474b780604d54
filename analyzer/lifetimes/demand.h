/* What a block of a kernel takes of a multiprocessor, as far as the source shows. Registers are left out:
 * only the compiler knows them. */
#ifndef CCL_LIFETIMES_DEMAND_H
#define CCL_LIFETIMES_DEMAND_H
#include "analyzer/analysis.h"
#include "analyzer/cost/occupancy.h"

struct ccl_demand {
    int arch, n_threads, n_barriers;
    int64_t static_bytes, dynamic_bytes; /* of shared memory; the most over the launches */
    bool is_dynamic_known;               /* else there may be more than "dynamic_bytes" */
};

struct ccl_demand ccl_demand_of(const struct ccl_kernel_facts *facts);
struct ccl_occupancy ccl_demand_occupancy(struct ccl_demand demand, int n_registers);

/* A low estimate, which only keeps us from promising warps that the registers could not hold. */
int ccl_kernel_guess_registers(const struct ccl_function *kernel);

/* Add each shared variable that an address may point into, unless it is there already. */
void ccl_shared_variables_add(ccl_value address, GPtrArray *variables);

static inline bool ccl_shared_is_dynamic(const struct ccl_variable *variable)
{
    return variable->type->kind == CCL_TYPE_ARRAY && !variable->type->n_elements;
}
#endif
