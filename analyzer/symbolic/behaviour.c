/* Starting the evaluator on a kernel or on a host function. */
#include "analyzer/symbolic/machine.h"

enum { MAX_BLOCK_THREADS = 1024 };

static struct ccl_machine machine_new(struct ccl_pool *pool)
{
    return (struct ccl_machine){
        .pool = pool,
        .arena = ccl_pool_arena(pool),
        .slots = g_array_new(FALSE, TRUE, sizeof(struct ccl_slot)),
        .trail = g_array_new(FALSE, FALSE, sizeof(struct ccl_change)),
        .changed_by_loop = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .globals = g_hash_table_new(NULL, NULL),
        .loaded = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
    };
}

static void machine_clear(struct ccl_machine *machine)
{
    g_array_unref(machine->slots);
    g_array_unref(machine->trail);
    g_hash_table_unref(machine->changed_by_loop);
    g_hash_table_unref(machine->globals);
    g_hash_table_unref(machine->loaded);
}

/* On the host, "this" and references lead to objects of their own, so that their fields keep names. */
static const struct ccl_object *unknown_parameter(struct ccl_machine *machine,
                                                  const struct ccl_variable *parameter)
{
    const struct ccl_object *object = ccl_object_new(machine, parameter->name, parameter->type);

    ccl_object_fill_with_symbols(machine, object);
    if (!machine->behaviour && (parameter->type->is_reference || strcmp(parameter->name, "this") == 0)) {
        const struct ccl_object *target = ccl_object_new(machine, parameter->name, parameter->type->element);

        ccl_object_fill_with_symbols(machine, target);
        ccl_slot_write(machine, object->first_slot, target->address);
    }
    for (unsigned i = 0; machine->behaviour && i < object->type->n_leaves; i++)
        g_ptr_array_add(machine->behaviour->parameters,
                        (gpointer)ccl_slot_at(machine, object->first_slot + i)->value);
    return object;
}

static void run_on_unknowns(struct ccl_machine *machine, const struct ccl_function *function)
{
    g_autofree const struct ccl_object **parameters =
        g_new0(const struct ccl_object *, function->n_parameters + 1);

    for (unsigned i = 0; i < function->n_parameters; i++)
        parameters[i] = unknown_parameter(machine, function->parameters[i]);
    ccl_run_function(machine, function, parameters);
}

static ccl_value new_builtin(struct ccl_pool *pool, enum ccl_builtin builtin, unsigned axis)
{
    static const unsigned flags[] = {CCL_HAS_THREAD, CCL_HAS_BLOCK, CCL_HAS_SYMBOL, CCL_HAS_SYMBOL};
    bool is_index = builtin == CCL_THREAD_INDEX || builtin == CCL_BLOCK_INDEX;
    int64_t extent = builtin == CCL_THREAD_INDEX || builtin == CCL_BLOCK_DIM ? MAX_BLOCK_THREADS : INT32_MAX;

    return ccl_value_leaf(pool, is_index ? CCL_VALUE_INDEX : CCL_VALUE_SYMBOL,
                          ccl_builtin_name(builtin, axis), flags[builtin],
                          (struct ccl_range){!is_index, extent - is_index});
}

struct ccl_behaviour *ccl_behaviour_new(struct ccl_pool *pool, const struct ccl_function *kernel)
{
    struct ccl_behaviour *behaviour = g_new0(struct ccl_behaviour, 1);
    struct ccl_machine machine = machine_new(pool);

    behaviour->kernel = kernel;
    behaviour->pool = pool;
    behaviour->parameters = g_ptr_array_new();
    behaviour->accesses = g_ptr_array_new();
    behaviour->barriers = g_ptr_array_new();
    behaviour->barrier_loops = g_ptr_array_new();
    behaviour->names = g_hash_table_new(NULL, NULL);
    behaviour->values = ccl_pool_is_general(pool) ? g_hash_table_new(NULL, NULL) : NULL;
    behaviour->iterations = ccl_pool_is_general(pool) ? g_hash_table_new(NULL, NULL) : NULL;
    for (unsigned builtin = 0; builtin < CCL_N_BUILTINS; builtin++)
        for (unsigned axis = 0; axis < 3; axis++)
            behaviour->builtins[builtin][axis] = new_builtin(pool, builtin, axis);
    machine.behaviour = behaviour;
    machine.error = kernel->error;
    run_on_unknowns(&machine, kernel);
    behaviour->error = machine.error;
    behaviour->has_loose_jump |= machine.obstacle != NULL;
    machine_clear(&machine);
    return behaviour;
}

void ccl_behaviour_free(struct ccl_behaviour *behaviour)
{
    if (!behaviour)
        return;
    g_ptr_array_unref(behaviour->parameters);
    g_ptr_array_unref(behaviour->accesses);
    g_ptr_array_unref(behaviour->barriers);
    g_ptr_array_unref(behaviour->barrier_loops);
    g_hash_table_unref(behaviour->names);
    g_clear_pointer(&behaviour->values, g_hash_table_unref);
    g_clear_pointer(&behaviour->iterations, g_hash_table_unref);
    g_free(behaviour);
}

void ccl_launches_find(struct ccl_pool *pool, const struct ccl_function *root, GPtrArray *launches)
{
    struct ccl_machine machine = machine_new(pool);
    unsigned n_before = launches->len;

    machine.launches = launches;
    run_on_unknowns(&machine, root);
    for (unsigned i = n_before; i < launches->len; i++)
        ((struct ccl_launch *)launches->pdata[i])->root = root;
    machine_clear(&machine);
}

const char *ccl_access_op_name(enum ccl_access_op op)
{
    static const char *const names[] = {"load", "store", "atomic"};

    return names[op];
}
