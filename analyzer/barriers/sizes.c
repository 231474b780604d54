#include "analyzer/barriers/sizes.h"
#include "analyzer/barriers/survey.h"

/* A multiple of every likely tile. */
enum { ROUND_SIZE = 1024 * 9 * 5 * 7 };

/* A parameter or an extent of the grid that some barrier depends on, and what the host gives for it. */
struct input {
    ccl_value symbol, argument;
    bool is_uniform_test; /* it is compared where all threads agree, as in a loop over tiles */
};

struct reading {
    GHashTable *symbols, *tested;
    GHashTable *steps; /* of paths, already read */
    bool reads_block_index;
};

static bool is_comparison(ccl_value value)
{
    return value->op == CCL_VALUE_IS_NEGATIVE || value->op == CCL_VALUE_IS_ZERO ||
           value->op == CCL_VALUE_REAL_LESS;
}

static bool collect_symbol(ccl_value value, void *set)
{
    if (value->op == CCL_VALUE_SYMBOL)
        g_hash_table_add(set, (gpointer)value);
    return !ccl_value_is_uncomputable(value);
}

static bool read_part(ccl_value value, void *data)
{
    struct reading *reading = data;

    if (is_comparison(value) && !(value->flags & CCL_HAS_THREAD))
        ccl_value_walk(value, CCL_HAS_SYMBOL, collect_symbol, reading->tested);
    return collect_symbol(value, reading->symbols);
}

static void read_value(struct reading *reading, ccl_value value)
{
    if (!value)
        return;
    reading->reads_block_index |= (value->flags & CCL_HAS_BLOCK) != 0;
    ccl_value_walk(value, CCL_HAS_SYMBOL, read_part, reading);
}

static void read_path(struct reading *reading, const struct ccl_path *path)
{
    for (; path && g_hash_table_add(reading->steps, (gpointer)path); path = path->outer)
        read_value(reading, path->condition);
}

static void read_barriers(struct reading *reading, const struct ccl_behaviour *behaviour)
{
    for (unsigned i = 0; i < behaviour->barriers->len; i++) {
        const struct ccl_barrier *barrier = behaviour->barriers->pdata[i];

        read_path(reading, barrier->path);
        read_value(reading, ccl_barrier_form(barrier).id);
        read_value(reading, ccl_barrier_form(barrier).count);
    }
    for (unsigned i = 0; i < behaviour->barrier_loops->len; i++)
        read_path(reading, ((struct ccl_barrier_loop *)behaviour->barrier_loops->pdata[i])->onward);
}

static void add_input(struct ccl_sizes *sizes, const struct reading *reading, ccl_value symbol,
                      ccl_value argument)
{
    struct input input = {symbol, argument ? argument : symbol,
                          g_hash_table_contains(reading->tested, symbol)};

    if (g_hash_table_contains(reading->symbols, symbol) && !(symbol->flags & CCL_HAS_UNKNOWN_REAL))
        g_array_append_val(sizes->inputs, input);
}

static bool is_unknown(ccl_value value)
{
    return value->op == CCL_VALUE_SYMBOL || ccl_value_is_uncomputable(value);
}

/* As for costs, an option comes before the launch's constant and a comment after it. A value that the user
 * gives for an unknown of the host also settles the grid. */
static ccl_value argument_for(struct ccl_sizes *sizes, unsigned index, const struct ccl_hints *options,
                              const struct ccl_hints *comment)
{
    ccl_value parameter = sizes->behaviour->parameters->pdata[index];
    ccl_value argument =
        sizes->launch && index < sizes->launch->n_arguments ? sizes->launch->arguments[index] : NULL;
    const gint64 *given = g_hash_table_lookup(options->values, parameter->name);

    if (!given && !(argument && ccl_value_is_number(argument)))
        given = g_hash_table_lookup(comment->values, parameter->name);
    if (!given || parameter->flags & (CCL_HAS_ARRAY | CCL_HAS_UNKNOWN_REAL))
        return argument;
    if (argument && is_unknown(argument))
        ccl_valuation_bind_number(sizes->host, argument, *given);
    return ccl_value_number(sizes->behaviour->pool, *given);
}

static void find_inputs(struct ccl_sizes *sizes, const struct ccl_hints *options,
                        const struct ccl_hints *comment)
{
    const struct ccl_behaviour *behaviour = sizes->behaviour;
    g_autoptr(GHashTable) symbols = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) tested = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) steps = g_hash_table_new(NULL, NULL);
    struct reading reading = {symbols, tested, steps, false};

    read_barriers(&reading, behaviour);
    sizes->reads_block_index = reading.reads_block_index;
    for (unsigned i = 0; i < behaviour->parameters->len; i++)
        add_input(sizes, &reading, behaviour->parameters->pdata[i], argument_for(sizes, i, options, comment));
    for (int axis = 0; axis < 3; axis++)
        add_input(sizes, &reading, behaviour->builtins[CCL_GRID_DIM][axis],
                  sizes->launch ? sizes->launch->grid[axis] : NULL);
}

/* The grid's extent if "unknown" is "number"; 0 if that does not settle it. */
static int64_t extent_for(struct ccl_sizes *sizes, int axis, ccl_value unknown, int64_t number)
{
    ccl_valuation_bind_number(sizes->host, unknown, number);
    const struct ccl_lanes *extent = ccl_valuation_of(sizes->host, sizes->launch->grid[axis]);
    int64_t result = extent->known ? CLAMP(extent->numbers[0], 0, INT32_MAX) : 0;

    ccl_valuation_bind(sizes->host, unknown, &(struct ccl_lanes){0});
    return result;
}

/* However it is spelled: the least sizes share a block, and one past a round size has a block to spare. */
static bool is_rounded_up(struct ccl_sizes *sizes, ccl_value unknown)
{
    for (int axis = 0; sizes->launch && axis < 3; axis++) {
        int64_t least = extent_for(sizes, axis, unknown, 1);
        int64_t n_full =
            extent_for(sizes, axis, unknown, 2 * ROUND_SIZE) - extent_for(sizes, axis, unknown, ROUND_SIZE);

        if (least && extent_for(sizes, axis, unknown, 2) == least && n_full > 0 &&
            extent_for(sizes, axis, unknown, ROUND_SIZE + 1) > n_full)
            return true;
    }
    return false;
}

struct candidates {
    struct ccl_valuation *host;
    GPtrArray *unknowns;
};

static bool collect_candidate(ccl_value value, void *data)
{
    struct candidates *candidates = data;

    if (!is_unknown(value))
        return true;
    if (!(value->flags & (CCL_HAS_ARRAY | CCL_HAS_LOCAL | CCL_HAS_UNKNOWN_REAL)) &&
        value->range.high >= INT32_MAX && !ccl_valuation_of(candidates->host, value)->known &&
        !g_ptr_array_find(candidates->unknowns, value, NULL))
        g_ptr_array_add(candidates->unknowns, (gpointer)value);
    return false;
}

static void collect_candidates(struct ccl_sizes *sizes, bool is_uniform_test, GPtrArray *unknowns)
{
    for (unsigned i = 0; i < sizes->inputs->len; i++) {
        const struct input *input = &g_array_index(sizes->inputs, struct input, i);

        if (input->is_uniform_test == is_uniform_test)
            ccl_value_walk(input->argument, CCL_HAS_UNKNOWN, collect_candidate,
                           &(struct candidates){sizes->host, unknowns});
    }
}

/* A size goes by the parameter that it is passed as, or else by its name on the host, if it has one. */
static void add_size(const struct ccl_sizes *sizes, struct ccl_size_list *list, ccl_value unknown)
{
    const char *name = unknown->op == CCL_VALUE_SYMBOL ? unknown->name : NULL;

    for (unsigned i = sizes->inputs->len; i-- > 0;)
        if (g_array_index(sizes->inputs, struct input, i).argument == unknown)
            name = g_array_index(sizes->inputs, struct input, i).symbol->name;
    if (list->n < CCL_MAX_SIZES)
        list->at[list->n++] = (struct ccl_size){unknown, name, 0};
}

/* Where several sizes bound loops, one may be computed from another out of view. None is then taken to be
 * free of the rest. */
static void choose_sizes(struct ccl_sizes *sizes)
{
    g_autoptr(GPtrArray) unknowns = g_ptr_array_new();

    collect_candidates(sizes, true, unknowns);
    unsigned n_tested = unknowns->len;

    collect_candidates(sizes, false, unknowns);
    for (unsigned i = 0; i < unknowns->len; i++) {
        if ((i >= n_tested || n_tested == 1) && is_rounded_up(sizes, unknowns->pdata[i]))
            add_size(sizes, &sizes->ragged, unknowns->pdata[i]);
        else if (i < n_tested)
            add_size(sizes, &sizes->assumed, unknowns->pdata[i]);
    }
}

struct ccl_sizes *ccl_sizes_new(const struct ccl_behaviour *behaviour, const struct ccl_launch *launch,
                                const struct ccl_hints *options, const struct ccl_hints *comment,
                                bool may_choose)
{
    struct ccl_sizes *sizes = g_new(struct ccl_sizes, 1);

    *sizes = (struct ccl_sizes){behaviour, launch, g_array_new(FALSE, FALSE, sizeof(struct input)),
                                .host = ccl_valuation_new()};
    for (const struct ccl_path *step = launch ? launch->path : NULL; step; step = step->outer)
        if (step->counter)
            ccl_valuation_bind_number(sizes->host, step->counter, 0);
    find_inputs(sizes, options, comment);
    if (may_choose)
        choose_sizes(sizes);
    return sizes;
}

void ccl_sizes_free(struct ccl_sizes *sizes)
{
    if (!sizes)
        return;
    g_array_unref(sizes->inputs);
    ccl_valuation_free(sizes->host);
    g_free(sizes);
}

static bool depends_on(ccl_value value, const struct ccl_size_list *list)
{
    for (unsigned i = 0; i < list->n; i++)
        if (ccl_value_contains(value, list->at[i].unknown))
            return true;
    return false;
}

/* The status of a call to the CUDA runtime says nothing about sizes; the result of any other call may. */
static bool find_hidden_test(ccl_value value, void *found)
{
    *(bool *)found |= value->op == CCL_VALUE_OPAQUE && !strstr(value->name, "`cuda");
    return !ccl_value_is_uncomputable(value);
}

static bool may_pass(struct ccl_sizes *sizes, ccl_value condition)
{
    struct ccl_truth truth = ccl_valuation_test(sizes->host, condition);
    bool has_hidden_test = false;

    if (truth.holds || truth.fails)
        return truth.holds;
    if (sizes->ragged.n)
        ccl_value_walk(condition, CCL_HAS_OPAQUE, find_hidden_test, &has_hidden_test);
    return !has_hidden_test && !depends_on(condition, &sizes->ragged) &&
           !depends_on(condition, &sizes->assumed);
}

static struct ccl_lanes value_on_host(struct ccl_sizes *sizes, ccl_value value)
{
    struct ccl_lanes lanes = *ccl_valuation_of(sizes->host, value);

    lanes.is_assumed = depends_on(value, &sizes->assumed);
    return lanes;
}

static bool is_launched(struct ccl_sizes *sizes)
{
    for (const struct ccl_path *step = sizes->launch->path; step; step = step->outer)
        if (step->condition && !may_pass(sizes, step->condition))
            return false;
    for (int axis = 0; axis < 3; axis++) {
        struct ccl_lanes extent = value_on_host(sizes, sizes->launch->grid[axis]);

        if (extent.known && extent.numbers[0] < 1)
            return false;
        sizes->grid[axis] = extent.known && !extent.is_assumed ? extent.numbers[0] : 0;
    }
    return true;
}

static void bind_list(struct ccl_valuation *host, const struct ccl_size_list *list)
{
    for (unsigned i = 0; i < list->n; i++)
        ccl_valuation_bind_number(host, list->at[i].unknown, list->at[i].number);
}

bool ccl_sizes_bind(struct ccl_sizes *sizes, struct ccl_valuation *kernel)
{
    bind_list(sizes->host, &sizes->ragged);
    bind_list(sizes->host, &sizes->assumed);
    for (unsigned i = 0; i < sizes->inputs->len; i++) {
        const struct input *input = &g_array_index(sizes->inputs, struct input, i);
        struct ccl_lanes lanes = value_on_host(sizes, input->argument);

        ccl_valuation_bind(kernel, input->symbol, &lanes);
    }
    return !sizes->launch || is_launched(sizes);
}
