#include "verifier/verify/matching.h"

struct search {
    struct ccl_kernel *kernel, *counterpart;
    struct ccl_version *new_version;
    struct ccl_version *lead; /* whose launches are followed: the old one, unless it has none */
    GPtrArray *pairings;
    GHashTable *seen; /* launches */
};

static bool take_the_same(const struct ccl_function *a, const struct ccl_function *b)
{
    for (unsigned i = 0; a->n_parameters == b->n_parameters && i < a->n_parameters; i++) {
        const struct ccl_type *x = a->parameters[i]->type, *y = b->parameters[i]->type;

        if (x->kind != y->kind || x->size_bytes != y->size_bytes || x->n_leaves != y->n_leaves)
            return false;
    }
    return a->n_parameters == b->n_parameters;
}

static unsigned count_named(const struct ccl_version *version, const char *name)
{
    unsigned n = 0;

    for (unsigned i = 0; i < version->kernels->len; i++)
        n += g_str_equal(((const struct ccl_kernel *)version->kernels->pdata[i])->function->name, name);
    return n;
}

/* Best is the same type and template arguments, then the same arguments, then the only one of its name. */
struct ccl_kernel *ccl_kernel_counterpart(struct ccl_kernel *old_kernel, struct ccl_version *new_version)
{
    const struct ccl_function *old = old_kernel->function;
    bool is_alone =
        count_named(old_kernel->version, old->name) == 1 && count_named(new_version, old->name) == 1;
    struct ccl_kernel *found = NULL;

    for (unsigned i = 0; i < new_version->kernels->len; i++) {
        struct ccl_kernel *kernel = new_version->kernels->pdata[i];

        if (g_str_equal(kernel->function->address, old->address))
            return kernel;
        if (g_str_equal(kernel->function->name, old->name) &&
            (is_alone || (g_str_equal(kernel->function->display_name, old->display_name) &&
                          take_the_same(kernel->function, old))))
            found = kernel;
    }
    return found;
}

static GPtrArray *launches_named(const GPtrArray *launches, const char *name)
{
    GPtrArray *found = g_ptr_array_new();

    for (unsigned i = 0; launches && i < launches->len; i++)
        if (g_str_equal(((const struct ccl_launch *)launches->pdata[i])->kernel->name, name))
            g_ptr_array_add(found, launches->pdata[i]);
    return found;
}

/* The one host function that all launches of a kernel begin in, or NULL. */
static const struct ccl_function *only_root(const struct ccl_version *version, const char *name)
{
    g_autoptr(GPtrArray) launches = launches_named(version->analysis->launches, name);
    const struct ccl_function *root =
        launches->len ? ((const struct ccl_launch *)launches->pdata[0])->root : NULL;

    for (unsigned i = 1; i < launches->len; i++)
        if (((const struct ccl_launch *)launches->pdata[i])->root != root)
            return NULL;
    return root;
}

static const struct ccl_function *new_root_for(const struct search *search, const struct ccl_function *root)
{
    const GPtrArray *roots = search->new_version->program->host_roots;
    const char *name = search->kernel->function->name;

    for (unsigned i = 0; i < roots->len; i++)
        if (g_str_equal(((const struct ccl_function *)roots->pdata[i])->display_name, root->display_name) &&
            take_the_same(roots->pdata[i], root))
            return roots->pdata[i];
    return only_root(search->lead, name) == root ? only_root(search->new_version, name) : NULL;
}

/* Number the launches by the call of their function that they belong to, from 0. */
static unsigned call_number(const GPtrArray *launches, unsigned index)
{
    unsigned number = 0;

    for (unsigned i = 1; i <= index; i++)
        number += ((const struct ccl_launch *)launches->pdata[i])->call !=
                  ((const struct ccl_launch *)launches->pdata[i - 1])->call;
    return number;
}

static void add_new_site(const struct search *search, struct ccl_pairing *pairing,
                         const struct ccl_launch *launch)
{
    struct ccl_kernel *kernel = ccl_version_kernel(search->new_version, launch->kernel);

    if (kernel)
        ccl_pairing_add(pairing, kernel, launch);
}

/* Launches pair up in order. If their number has changed, any in the same call may be the one. */
static void add_counterparts(const struct search *search, struct ccl_pairing *pairing,
                             const struct ccl_launch *launch)
{
    const struct ccl_function *root = new_root_for(search, launch->root);
    const char *name = launch->kernel->name;
    g_autoptr(GPtrArray) olds = launches_named(ccl_version_launches(search->lead, launch->root), name);
    g_autoptr(GPtrArray) news =
        launches_named(root ? ccl_version_launches(search->new_version, root) : NULL, name);
    unsigned index = 0;

    g_ptr_array_find(olds, launch, &index);
    if (olds->len == news->len)
        add_new_site(search, pairing, news->pdata[index]);
    else if (news->len && call_number(olds, olds->len - 1) == call_number(news, news->len - 1))
        for (unsigned i = 0; i < news->len; i++)
            if (call_number(news, i) == call_number(olds, index))
                add_new_site(search, pairing, news->pdata[i]);
}

static void set_block(struct ccl_launch *launch, struct ccl_pool *pool, const int block[3])
{
    for (int axis = 0; block[0] && axis < 3; axis++)
        launch->block[axis] = ccl_value_number(pool, block[axis]);
}

/* A version with no launch of its own takes the other's, or --block and a grid to go with that. */
static struct ccl_pairing *lend(const struct search *search, const struct ccl_launch *launch)
{
    const int *block = search->lead->setup->hints->block;
    bool is_old_leading = search->lead != search->new_version;
    struct ccl_launch lent = *launch;

    set_block(&lent, search->lead->analysis->pool, block);
    struct ccl_pairing *pairing = ccl_pairing_new(search->kernel, is_old_leading ? launch : &lent);
    struct ccl_site *site = ccl_pairing_add(pairing, search->counterpart, is_old_leading ? &lent : launch);

    (is_old_leading ? site : pairing->old_site)->derives_grid = block[0] != 0;
    pairing->is_lent = true;
    return pairing;
}

static bool is_launched(const struct ccl_version *version, const char *name)
{
    g_autoptr(GPtrArray) launches = launches_named(version->analysis->launches, name);

    return launches->len > 0;
}

static struct ccl_pairing *pair(const struct search *search, const struct ccl_launch *launch)
{
    bool has_both =
        search->lead != search->new_version && is_launched(search->new_version, launch->kernel->name);
    bool can_lend =
        search->counterpart && take_the_same(search->kernel->function, search->counterpart->function);
    struct ccl_pairing *pairing =
        !has_both && can_lend ? lend(search, launch) : ccl_pairing_new(search->kernel, launch);

    if (has_both)
        add_counterparts(search, pairing, launch);
    ccl_pairing_finish(pairing);
    return pairing;
}

/* Begin in each function that leads to the launch, outermost first. Return whether one had sizes to vary. */
static bool vary(struct search *search, const struct ccl_launch *launch, const struct ccl_call *call)
{
    if (!call || vary(search, launch, call->caller))
        return call != NULL;
    const GPtrArray *launches = ccl_version_launches(search->lead, call->function);
    bool is_sized = false;

    for (unsigned i = 0; i < launches->len; i++) {
        const struct ccl_launch *inner = launches->pdata[i];

        if (inner->expr != launch->expr || inner->kernel != launch->kernel)
            continue;
        struct ccl_pairing *pairing = pair(search, inner);
        bool is_useful = ccl_pairing_is_sized(pairing) && pairing->new_sites->len;

        is_sized |= is_useful;
        if (is_useful && g_hash_table_add(search->seen, (gpointer)inner))
            g_ptr_array_add(search->pairings, pairing);
        else
            ccl_pairing_free(pairing);
    }
    return is_sized;
}

static void follow_launches(struct search *search, const struct ccl_function *kernel, bool keeps_sizes)
{
    const GPtrArray *launches = search->lead->analysis->launches;

    for (unsigned i = 0; i < launches->len; i++)
        if (((const struct ccl_launch *)launches->pdata[i])->kernel == kernel) {
            struct ccl_pairing *pairing = pair(search, launches->pdata[i]);

            pairing->is_outermost = true;
            g_ptr_array_add(search->pairings, pairing);
        }
    for (unsigned i = 0, n_outermost = search->pairings->len; i < n_outermost && !keeps_sizes; i++) {
        const struct ccl_pairing *pairing = search->pairings->pdata[i];

        if (!ccl_pairing_is_sized(pairing))
            vary(search, &pairing->old_site->launch, pairing->old_site->launch.call);
    }
}

GPtrArray *ccl_pairings_find(struct ccl_kernel *old_kernel, struct ccl_version *new_version, bool keeps_sizes)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct search search = {old_kernel,
                            ccl_kernel_counterpart(old_kernel, new_version),
                            new_version,
                            old_kernel->version,
                            g_ptr_array_new_with_free_func((GDestroyNotify)ccl_pairing_free),
                            seen};

    follow_launches(&search, old_kernel->function, keeps_sizes);
    if (!search.pairings->len && search.counterpart &&
        take_the_same(old_kernel->function, search.counterpart->function)) {
        search.lead = new_version;
        follow_launches(&search, search.counterpart->function, keeps_sizes);
    }
    return search.pairings;
}

/* The block is left open along the axes that the kernel reads. */
static struct ccl_launch invent_launch(struct ccl_kernel *kernel, const int block[3])
{
    const struct ccl_behaviour *behaviour = kernel->behaviour;
    const bool *reads = behaviour->reads[CCL_THREAD_INDEX];
    struct ccl_launch launch = {.kernel = kernel->function,
                                .root = kernel->function,
                                .shared_bytes = ccl_value_leaf(behaviour->pool, CCL_VALUE_SYMBOL,
                                                               "shared bytes", CCL_HAS_SYMBOL, CCL_RANGE_ALL),
                                .arguments = (const ccl_value *)behaviour->parameters->pdata,
                                .n_arguments = behaviour->parameters->len};

    for (int axis = 0; axis < 3; axis++) {
        launch.grid[axis] = behaviour->builtins[CCL_GRID_DIM][axis];
        launch.block[axis] = axis == 0 || reads[axis] ? behaviour->builtins[CCL_BLOCK_DIM][axis]
                                                      : ccl_value_number(behaviour->pool, 1);
    }
    set_block(&launch, behaviour->pool, block);
    return launch;
}

struct ccl_pairing *ccl_pairing_invent(struct ccl_kernel *old_kernel, struct ccl_kernel *new_kernel,
                                       const int block[3], bool shares_grid)
{
    if (!new_kernel || !take_the_same(old_kernel->function, new_kernel->function))
        return NULL;
    ccl_kernel_study(old_kernel);
    struct ccl_launch launch = invent_launch(old_kernel, block);
    struct ccl_pairing *pairing = ccl_pairing_new(old_kernel, &launch);

    ccl_pairing_add(pairing, new_kernel, &launch)->derives_grid = !shares_grid;
    pairing->is_outermost = !shares_grid;
    pairing->is_invented = true;
    ccl_pairing_finish(pairing);
    return pairing;
}
