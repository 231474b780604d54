#include "analyzer/lifetimes/demand.h"
#include "analyzer/barriers/misuse.h"
#include "analyzer/barriers/survey.h"

enum { BASE_REGISTERS = 24, REGISTER_BYTES = 4, MAX_REGISTERS = 255 };

static bool add_variable(ccl_value value, void *variables)
{
    if (value->op == CCL_VALUE_SYMBOL && value->space == CCL_SPACE_SHARED && value->owner &&
        !g_ptr_array_find(variables, value->owner, NULL))
        g_ptr_array_add(variables, value->owner);
    return value->op != CCL_VALUE_DATA;
}

void ccl_shared_variables_add(ccl_value address, GPtrArray *variables)
{
    ccl_value_walk(address, CCL_HAS_SYMBOL, add_variable, variables);
}

static void add_variables(struct ccl_demand *demand, const struct ccl_kernel_facts *facts)
{
    const GPtrArray *accesses = facts->behaviour->accesses;
    g_autoptr(GPtrArray) variables = g_ptr_array_new();

    for (unsigned i = 0; i < accesses->len; i++)
        if (((const struct ccl_access *)accesses->pdata[i])->space == CCL_SPACE_SHARED)
            ccl_shared_variables_add(((const struct ccl_access *)accesses->pdata[i])->address, variables);
    for (unsigned i = 0; i < variables->len; i++) {
        const struct ccl_variable *variable = variables->pdata[i];
        int64_t align_bytes = MAX(variable->type->align_bytes, 1);

        if (ccl_shared_is_dynamic(variable))
            demand->is_dynamic_known = facts->launches->len;
        else
            demand->static_bytes = (demand->static_bytes + align_bytes - 1) / align_bytes * align_bytes +
                                   variable->type->size_bytes;
    }
}

/* An id that is held in a register reserves them all. */
static int count_barriers(const struct ccl_behaviour *behaviour)
{
    int64_t n_barriers = 0;

    for (unsigned i = 0; i < behaviour->barriers->len; i++) {
        ccl_value id = ccl_barrier_form(behaviour->barriers->pdata[i]).id;
        int64_t highest = !id ? 0 : ccl_value_is_number(id) ? id->constant : CCL_N_BARRIER_IDS;

        n_barriers = MAX(n_barriers, MIN(highest, CCL_N_BARRIER_IDS - 1) + 1);
    }
    return (int)n_barriers;
}

struct ccl_demand ccl_demand_of(const struct ccl_kernel_facts *facts)
{
    const int *block = facts->shapes.blocks[0];
    struct ccl_demand demand = {facts->arch, block[0] * block[1] * block[2], count_barriers(facts->behaviour),
                                .is_dynamic_known = true};

    add_variables(&demand, facts);
    for (unsigned i = 0; i < facts->launches->len; i++) {
        ccl_value n_bytes = ((const struct ccl_launch *)facts->launches->pdata[i])->shared_bytes;

        if (n_bytes && ccl_value_is_number(n_bytes))
            demand.dynamic_bytes = MAX(demand.dynamic_bytes, MIN(n_bytes->constant, INT_MAX));
        else
            demand.is_dynamic_known = false;
    }
    return demand;
}

struct ccl_occupancy ccl_demand_occupancy(struct ccl_demand demand, int n_registers)
{
    int shared_bytes = (int)MIN(demand.static_bytes + demand.dynamic_bytes, INT_MAX);

    return ccl_occupancy_measure(demand.arch,
                                 (struct ccl_block_needs){demand.n_threads, n_registers, shared_bytes},
                                 demand.n_barriers);
}

/* A thread's own arrays are nearly always kept in registers. */
static int64_t local_array_bytes(const struct ccl_stmt *stmt)
{
    if (!stmt)
        return 0;
    const struct ccl_variable *variable = stmt->variable;
    int64_t n_bytes = local_array_bytes(stmt->body) + local_array_bytes(stmt->otherwise);

    for (unsigned i = 0; i < stmt->n_children; i++)
        n_bytes += local_array_bytes(stmt->children[i]);
    return variable && variable->space == CCL_SPACE_LOCAL && variable->type->kind == CCL_TYPE_ARRAY
               ? variable->type->size_bytes
               : n_bytes;
}

int ccl_kernel_guess_registers(const struct ccl_function *kernel)
{
    return (int)MIN(BASE_REGISTERS + local_array_bytes(kernel->body) / REGISTER_BYTES, MAX_REGISTERS);
}
