/* Recording a launch: its kernel, its shape, and each scalar of its arguments. */
#include "analyzer/symbolic/machine.h"

static void read_dim3(struct ccl_machine *machine, const struct ccl_expr *expr, ccl_value dims[3])
{
    ccl_value address = ccl_evaluate(machine, expr);

    for (int axis = 0; axis < 3; axis++)
        dims[axis] = ccl_type_is_aggregate(expr->type)
                         ? ccl_memory_load(machine, ccl_value_offset(machine->pool, address, 4 * axis),
                                           &ccl_type_unsigned, NULL)
                         : ccl_machine_unknown(machine, &ccl_type_unsigned, "the launch has an error", NULL);
}

static void add_leaves(struct ccl_machine *machine, GPtrArray *leaves, const struct ccl_type *type,
                       ccl_value value)
{
    const struct ccl_object *object = value ? ccl_object_new(machine, NULL, type) : NULL;

    if (object)
        ccl_memory_store(machine, object->address, type, value, NULL);
    for (unsigned i = 0; i < type->n_leaves; i++)
        g_ptr_array_add(leaves,
                        object ? (gpointer)ccl_slot_at(machine, object->first_slot + i)->value : NULL);
}

/* cudaLaunchKernel takes an array with the address of each argument. */
static ccl_value unpack(struct ccl_machine *machine, ccl_value array, unsigned index,
                        const struct ccl_type *type)
{
    ccl_value entry = ccl_value_offset(machine->pool, array, index * ccl_type_address.size_bytes);

    return ccl_memory_load(machine, ccl_memory_load(machine, entry, &ccl_type_address, NULL), type, NULL);
}

static void record(struct ccl_machine *machine, struct ccl_launch launch, const ccl_value *values)
{
    const struct ccl_expr *expr = launch.expr;
    GPtrArray *leaves = g_ptr_array_new();

    for (unsigned i = 0; i < launch.kernel->n_parameters; i++) {
        const struct ccl_type *type = launch.kernel->parameters[i]->type;
        unsigned operand = CCL_LAUNCH_ARGUMENTS + i;

        if (expr->has_packed_arguments)
            add_leaves(machine, leaves, type, unpack(machine, values[CCL_LAUNCH_ARGUMENTS], i, type));
        else
            add_leaves(machine, leaves, type,
                       operand < expr->n_operands && expr->operands[operand]->type->kind == type->kind
                           ? values[operand]
                           : NULL);
    }
    launch.arguments = ccl_arena_take_array(machine->arena, leaves, &launch.n_arguments);
    g_ptr_array_add(machine->launches, ccl_arena_copy(machine->arena, &launch, sizeof launch));
}

struct targets {
    struct ccl_machine *machine;
    struct ccl_launch launch;
    const ccl_value *values;
};

/* A kernel pointer may be a choice among several. */
static bool record_target(ccl_value value, void *data)
{
    struct targets *targets = data;

    targets->launch.kernel = ccl_value_function(value);
    if (targets->launch.kernel && targets->launch.kernel->is_kernel)
        record(targets->machine, targets->launch, targets->values);
    return !ccl_value_is_uncomputable(value);
}

void ccl_evaluate_launch(struct ccl_machine *machine, const struct ccl_expr *expr)
{
    g_autofree ccl_value *values = g_new0(ccl_value, expr->n_operands);
    struct targets targets = {machine, {.expr = expr, .call = machine->call}, values};

    read_dim3(machine, expr->operands[CCL_LAUNCH_GRID], targets.launch.grid);
    read_dim3(machine, expr->operands[CCL_LAUNCH_BLOCK], targets.launch.block);
    for (unsigned i = 0; i < expr->n_operands; i++)
        if (i != CCL_LAUNCH_GRID && i != CCL_LAUNCH_BLOCK)
            values[i] = ccl_evaluate(machine, expr->operands[i]);
    targets.launch.shared_bytes = values[CCL_LAUNCH_SHARED];
    targets.launch.path = machine->path;
    if (machine->launches && !machine->n_mutes && !machine->is_dead)
        ccl_value_walk(values[CCL_LAUNCH_KERNEL], CCL_HAS_SYMBOL, record_target, &targets);
}
