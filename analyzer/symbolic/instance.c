#include "analyzer/symbolic/instance.h"
#include <inttypes.h>

static ccl_value new_index(struct ccl_pool *pool, const char *name, unsigned flags, int64_t extent)
{
    if (extent == 1)
        return ccl_value_number(pool, 0);
    return ccl_value_leaf(pool, CCL_VALUE_INDEX, name, flags,
                          (struct ccl_range){0, (extent ? extent : INT32_MAX) - 1});
}

static int64_t known_extent(ccl_value extent)
{
    return ccl_value_is_number(extent) && extent->constant > 0 && extent->constant <= INT32_MAX
               ? extent->constant
               : 0;
}

static void bind_shape(struct ccl_instance *instance)
{
    struct ccl_pool *pool = instance->pool;
    const ccl_value(*builtins)[3] = instance->behaviour->builtins;

    for (unsigned axis = 0; axis < 3; axis++) {
        instance->thread_index[axis] =
            new_index(pool, ccl_builtin_name(CCL_THREAD_INDEX, axis), CCL_HAS_THREAD, instance->block[axis]);
        instance->block_index[axis] =
            new_index(pool, ccl_builtin_name(CCL_BLOCK_INDEX, axis), CCL_HAS_BLOCK, instance->grid[axis]);
        ccl_substitution_bind(&instance->constants, builtins[CCL_THREAD_INDEX][axis],
                              instance->thread_index[axis]);
        ccl_substitution_bind(&instance->constants, builtins[CCL_BLOCK_INDEX][axis],
                              instance->block_index[axis]);
        ccl_substitution_bind(&instance->constants, builtins[CCL_BLOCK_DIM][axis],
                              ccl_value_number(pool, instance->block[axis]));
        if (instance->grid[axis])
            ccl_substitution_bind(&instance->constants, builtins[CCL_GRID_DIM][axis],
                                  ccl_value_number(pool, instance->grid[axis]));
    }
}

/* Threads are numbered x first, and each 32 in a row make a warp. */
static void bind_lanes(struct ccl_instance *instance)
{
    struct ccl_pool *pool = instance->pool;
    int n_threads = instance->block[0] * instance->block[1] * instance->block[2];

    instance->lane = new_index(pool, "lane", CCL_HAS_THREAD, CCL_WARP_SIZE);
    instance->warp = new_index(pool, "warp", CCL_HAS_BLOCK, (n_threads + CCL_WARP_SIZE - 1) / CCL_WARP_SIZE);
    ccl_value rank = ccl_value_add_scaled(pool, instance->lane, CCL_WARP_SIZE, instance->warp);

    instance->is_present = ccl_value_less(pool, rank, ccl_value_number(pool, n_threads));
    ccl_substitution_bind(&instance->lanes, ccl_value_anything(pool), instance->lane);
    for (int axis = 0, step = 1; axis < 3; step *= instance->block[axis++]) {
        ccl_value index = ccl_value_floor_div(pool, rank, step);

        /* The lanes that a partial warp lacks stay in range too, since conditions have relied on it. */
        if (step * instance->block[axis] < n_threads || n_threads % CCL_WARP_SIZE)
            index = ccl_value_floor_mod(pool, index, instance->block[axis]);
        if (instance->block[axis] > 1)
            ccl_substitution_bind(&instance->lanes, instance->thread_index[axis], index);
    }
}

static bool is_whole_allocation(ccl_value pointer)
{
    return pointer->n_terms == 1 && ccl_value_array(pointer) && ccl_value_array(pointer)->is_aligned;
}

static void bind_parameter(struct ccl_instance *instance, ccl_value parameter, ccl_value argument,
                           const gint64 *preferred, const gint64 *fallback)
{
    bool is_pointer = parameter->flags & CCL_HAS_ARRAY;
    const gint64 *given = preferred || (argument && ccl_value_is_number(argument)) ? preferred : fallback;

    if (parameter->flags & CCL_HAS_UNKNOWN_REAL)
        return;
    if (given && !is_pointer)
        argument = ccl_value_number(instance->pool, *given);
    if (argument && ccl_value_is_number(argument))
        ccl_substitution_bind(&instance->constants, parameter, argument);
    else if (argument && is_pointer)
        ccl_substitution_bind(&instance->constants, parameter,
                              ccl_value_offset(instance->pool, parameter, argument->constant));
    if (argument && is_pointer && is_whole_allocation(argument))
        g_hash_table_add(instance->allocations, (gpointer)parameter);
}

/* A grid that we cannot see is taken to have no extent along the axes that the kernel ignores. */
static int64_t grid_extent(const struct ccl_behaviour *behaviour, const struct ccl_launch *launch,
                           unsigned axis)
{
    int64_t extent = launch ? known_extent(launch->grid[axis]) : 0;

    return extent || behaviour->reads[CCL_BLOCK_INDEX][axis] || behaviour->reads[CCL_GRID_DIM][axis] ? extent
                                                                                                     : 1;
}

struct ccl_instance *ccl_instance_new(const struct ccl_behaviour *behaviour, const struct ccl_launch *launch,
                                      const int block[3], GHashTable *preferred, GHashTable *fallback)
{
    struct ccl_instance *instance = g_new0(struct ccl_instance, 1);

    instance->behaviour = behaviour;
    instance->pool = behaviour->pool;
    instance->allocations = g_hash_table_new(NULL, NULL);
    instance->constants =
        ccl_substitution_new(instance->pool, CCL_HAS_THREAD | CCL_HAS_BLOCK | CCL_HAS_SYMBOL);
    instance->lanes = ccl_substitution_new(instance->pool, CCL_HAS_THREAD);
    for (unsigned axis = 0; axis < 3; axis++) {
        instance->block[axis] = block[axis];
        instance->grid[axis] = grid_extent(behaviour, launch, axis);
    }
    bind_shape(instance);
    bind_lanes(instance);
    for (unsigned i = 0; i < behaviour->parameters->len; i++) {
        ccl_value parameter = behaviour->parameters->pdata[i];

        bind_parameter(instance, parameter, launch && i < launch->n_arguments ? launch->arguments[i] : NULL,
                       preferred ? g_hash_table_lookup(preferred, parameter->name) : NULL,
                       fallback ? g_hash_table_lookup(fallback, parameter->name) : NULL);
    }
    return instance;
}

void ccl_instance_free(struct ccl_instance *instance)
{
    if (!instance)
        return;
    ccl_substitution_clear(&instance->constants);
    ccl_substitution_clear(&instance->lanes);
    g_hash_table_unref(instance->allocations);
    g_free(instance);
}

ccl_value ccl_instance_value(struct ccl_instance *instance, ccl_value value)
{
    return ccl_substitute(&instance->constants, value);
}

ccl_value ccl_instance_lanes(struct ccl_instance *instance, ccl_value value)
{
    return ccl_substitute(&instance->lanes, ccl_instance_value(instance, value));
}

char *ccl_launch_signature(const struct ccl_launch *launch)
{
    GString *text = g_string_new("");

    for (int axis = 0; axis < 3; axis++)
        g_string_append_printf(text, "%" PRId64 " %" PRId64 " ", known_extent(launch->grid[axis]),
                               known_extent(launch->block[axis]));
    for (unsigned i = 0; i < launch->n_arguments; i++) {
        ccl_value argument = launch->arguments[i];

        if (argument && (ccl_value_is_number(argument) || argument->flags & CCL_HAS_ARRAY))
            g_string_append_printf(text, "%u%c%" PRId64 " ", i,
                                   ccl_value_is_number(argument)   ? '='
                                   : is_whole_allocation(argument) ? '@'
                                                                   : '+',
                                   argument->constant);
    }
    return g_string_free(text, FALSE);
}
