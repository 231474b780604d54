#include "verifier/verify/pairing.h"

static GPtrArray *launch_unknowns(const struct ccl_launch *launch)
{
    GPtrArray *found = g_ptr_array_new();

    for (int axis = 0; axis < 3; axis++) {
        ccl_value_list_free(launch->grid[axis], found);
        ccl_value_list_free(launch->block[axis], found);
    }
    ccl_value_list_free(launch->shared_bytes, found);
    for (unsigned i = 0; i < launch->n_arguments; i++)
        ccl_value_list_free(launch->arguments[i], found);
    return found;
}

static bool mentions_any(ccl_value value, GPtrArray *unknowns)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();

    ccl_value_list_free(value, own);
    for (unsigned i = 0; i < own->len; i++)
        if (g_ptr_array_find(unknowns, own->pdata[i], NULL))
            return true;
    return false;
}

/* Conditions on other things, such as a call's success, can hold whatever the launch is. */
static void add_conditions(struct ccl_site *site, GPtrArray *unknowns)
{
    for (unsigned n_before = UINT_MAX; n_before != site->conditions->len;) {
        n_before = site->conditions->len;
        for (const struct ccl_path *step = site->launch.path; step; step = step->outer)
            if (step->condition && !g_ptr_array_find(site->conditions, step->condition, NULL) &&
                mentions_any(step->condition, unknowns)) {
                g_ptr_array_insert(site->conditions, 0, (gpointer)step->condition);
                ccl_value_list_free(step->condition, unknowns);
            }
    }
}

static int position_of(const struct ccl_function *function, const char *name)
{
    for (unsigned i = 0; i < function->n_parameters; i++)
        if (g_str_equal(function->parameters[i]->name, name))
            return (int)i;
    return -1;
}

/* A parameter of the launching function that the new version has renamed goes by its old name. */
static const char *shared_name(const struct ccl_pairing *pairing, const struct ccl_site *site,
                               const char *name)
{
    const struct ccl_function *old_root = pairing->old_site->launch.root, *root = site->launch.root;
    int position = position_of(root, name);

    return position >= 0 && position_of(old_root, name) < 0 && root->n_parameters == old_root->n_parameters
               ? old_root->parameters[position]->name
               : name;
}

static struct ccl_unknown *unknown_for(struct ccl_pairing *pairing, const char *key, ccl_value value)
{
    struct ccl_unknown unknown = {.key = g_intern_string(key), .value = value};

    for (unsigned i = 0; i < pairing->unknowns->len; i++)
        if (((struct ccl_unknown *)pairing->unknowns->pdata[i])->key == unknown.key)
            return pairing->unknowns->pdata[i];
    g_ptr_array_add(pairing->unknowns, g_memdup2(&unknown, sizeof unknown));
    return pairing->unknowns->pdata[pairing->unknowns->len - 1];
}

static int compare_ages(gconstpointer a, gconstpointer b)
{
    return (int)(*(const ccl_value *)a)->id - (int)(*(const ccl_value *)b)->id;
}

/* Unknowns of one name, such as allocations, are told apart by the order in which the host makes them. */
static void share_unknowns(struct ccl_pairing *pairing, struct ccl_site *site, GPtrArray *values)
{
    g_ptr_array_sort(values, compare_ages);
    for (unsigned i = 0; i < values->len; i++) {
        ccl_value value = values->pdata[i];
        unsigned n_before = 0;

        for (unsigned j = 0; j < i; j++)
            n_before += g_str_equal(((ccl_value)values->pdata[j])->name, value->name);
        g_autofree char *key = g_strdup_printf("%s %u", shared_name(pairing, site, value->name), n_before);
        struct ccl_unknown *unknown = unknown_for(pairing, key, value);

        unknown->places |= site == pairing->old_site ? CCL_IN_OLD : 0;
        g_hash_table_insert(site->unknowns, (gpointer)value, unknown);
    }
}

static void mark(const struct ccl_site *site, ccl_value value, unsigned places)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();

    ccl_value_list_free(value, found);
    for (unsigned i = 0; i < found->len; i++)
        ((struct ccl_unknown *)g_hash_table_lookup(site->unknowns, found->pdata[i]))->places |= places;
}

static void mark_places(const struct ccl_site *site)
{
    const struct ccl_kernel *kernel = site->kernel;

    for (int axis = 0; axis < 3; axis++) {
        mark(site, site->launch.grid[axis], CCL_IN_GRID);
        mark(site, site->launch.block[axis], 1U << axis);
    }
    mark(site, site->launch.shared_bytes, CCL_IN_SHARED);
    for (unsigned i = 0; i < site->launch.n_arguments; i++) {
        const struct ccl_parameter_leaf *leaf = ccl_kernel_leaf(kernel, i);
        bool is_integer = leaf->leaf->type->kind == CCL_TYPE_INT;
        bool is_guard =
            kernel->behaviour->error || g_ptr_array_find(kernel->uses->in_guards, leaf->symbol, NULL);
        bool is_address = g_ptr_array_find(kernel->uses->in_addresses, leaf->symbol, NULL);

        mark(site, site->launch.arguments[i],
             CCL_IN_ARGUMENT | (is_integer && is_guard ? CCL_IN_GUARD : 0) |
                 (is_integer && is_address ? CCL_IN_ADDRESS : 0));
    }
}

static struct ccl_site *site_new(struct ccl_kernel *kernel, const struct ccl_launch *launch)
{
    struct ccl_site site = {kernel, *launch, false, g_hash_table_new(NULL, NULL), g_ptr_array_new()};

    ccl_kernel_study(kernel);
    return g_memdup2(&site, sizeof site);
}

static void free_site(gpointer data)
{
    struct ccl_site *site = data;

    g_hash_table_unref(site->unknowns);
    g_ptr_array_unref(site->conditions);
    g_free(site);
}

static void join(struct ccl_pairing *pairing, struct ccl_site *site)
{
    g_autoptr(GPtrArray) values = launch_unknowns(&site->launch);

    add_conditions(site, values);
    share_unknowns(pairing, site, values);
    mark_places(site);
}

struct ccl_pairing *ccl_pairing_new(struct ccl_kernel *old_kernel, const struct ccl_launch *launch)
{
    struct ccl_pairing *pairing = g_new0(struct ccl_pairing, 1);

    pairing->old_site = site_new(old_kernel, launch);
    pairing->new_sites = g_ptr_array_new_with_free_func(free_site);
    pairing->unknowns = g_ptr_array_new_with_free_func(g_free);
    join(pairing, pairing->old_site);
    return pairing;
}

struct ccl_site *ccl_pairing_add(struct ccl_pairing *pairing, struct ccl_kernel *new_kernel,
                                 const struct ccl_launch *launch)
{
    struct ccl_site *site = site_new(new_kernel, launch);

    g_ptr_array_add(pairing->new_sites, site);
    join(pairing, site);
    return site;
}

struct product_search {
    ccl_value product;
    bool is_used_apart;
};

static bool look_beside_product(ccl_value value, void *data)
{
    struct product_search *search = data;

    search->is_used_apart |= ccl_value_is_free(value) && ccl_value_contains(search->product, value);
    return value != search->product && !ccl_value_is_free(value);
}

/* As "batch" is, where a launch uses nothing but "batch * length". Its partner varies enough for both. */
static bool is_mere_factor(const struct ccl_launch *launch, ccl_value value)
{
    struct product_search search = {0};

    for (unsigned i = 0; i < launch->n_arguments; i++)
        if (launch->arguments[i] && launch->arguments[i]->op == CCL_VALUE_PRODUCT &&
            launch->arguments[i]->operands[0] == value && launch->arguments[i]->operands[1] != value)
            search.product = launch->arguments[i];
    for (unsigned i = 0; search.product && i < launch->n_arguments + 3; i++)
        if (i < 3 || launch->arguments[i - 3])
            ccl_value_walk(i < 3 ? launch->grid[i] : launch->arguments[i - 3], CCL_HAS_UNKNOWN,
                           look_beside_product, &search);
    return search.product && !search.is_used_apart;
}

static enum ccl_role role_of(const struct ccl_pairing *pairing, const struct ccl_unknown *unknown)
{
    ccl_value value = unknown->value;
    unsigned places = unknown->places;

    if (value->op == CCL_VALUE_INDEX)
        return CCL_ROLE_COUNTER;
    if (value->flags & (CCL_HAS_ARRAY | CCL_HAS_UNKNOWN_REAL))
        return value->flags & CCL_HAS_ARRAY ? CCL_ROLE_POINTER : CCL_ROLE_REAL;
    if (value->range.low == 0 && value->range.high == 1)
        return CCL_ROLE_FLAG;
    if (places & CCL_IN_BLOCK && !(places & CCL_IN_ARGUMENT))
        return CCL_ROLE_BLOCK;
    if (places & CCL_IN_GRID && !(places & CCL_IN_ARGUMENT) &&
        (pairing->is_invented || ccl_value_is_uncomputable(value)))
        return CCL_ROLE_GRID;
    if (places & (CCL_IN_GRID | CCL_IN_GUARD))
        return is_mere_factor(&pairing->old_site->launch, value) ? CCL_ROLE_FACTOR : CCL_ROLE_SIZE;
    if (places & CCL_IN_ADDRESS)
        return CCL_ROLE_PITCH;
    return places & CCL_IN_SHARED && !(places & CCL_IN_ARGUMENT) ? CCL_ROLE_SHARED : CCL_ROLE_NUMBER;
}

static void pin(struct ccl_unknown *unknown, int64_t number)
{
    unknown->is_pinned = true;
    unknown->number = unknown->role == CCL_ROLE_REAL ? ccl_real_bits((double)number) : number;
}

/* An argument that the host computes becomes a condition for its unknowns to meet. */
static void pin_arguments(struct ccl_pairing *pairing, GHashTable *pins)
{
    struct ccl_site *site = pairing->old_site;
    struct ccl_pool *pool = site->kernel->behaviour->pool;

    for (unsigned i = 0; i < site->launch.n_arguments; i++) {
        const struct ccl_parameter_leaf *leaf = ccl_kernel_leaf(site->kernel, i);
        const gint64 *number = g_hash_table_lookup(pins, leaf->symbol->name);
        ccl_value argument = site->launch.arguments[i];
        struct ccl_unknown *unknown = ccl_site_unknown(site, argument);
        bool is_real = leaf->leaf->type->kind == CCL_TYPE_REAL;

        if (!number || !argument || leaf->leaf->type->kind == CCL_TYPE_POINTER)
            continue;
        if (unknown)
            pin(unknown, *number);
        else
            g_ptr_array_add(
                site->conditions,
                (gpointer)ccl_value_node(
                    pool, CCL_VALUE_IS_ZERO,
                    ccl_value_offset(pool, argument,
                                     is_real ? (int64_t)(0 - (uint64_t)ccl_real_bits((double)*number))
                                             : -*number),
                    NULL, NULL));
    }
}

void ccl_pairing_finish(struct ccl_pairing *pairing)
{
    GHashTable *pins = pairing->old_site->kernel->version->setup->hints->values;

    for (unsigned i = 0; i < pairing->unknowns->len; i++) {
        struct ccl_unknown *unknown = pairing->unknowns->pdata[i];
        const gint64 *number = g_hash_table_lookup(pins, unknown->value->name);

        unknown->role = role_of(pairing, unknown);
        unknown->rank = pairing->n_of_role[unknown->role]++;
        if (number && unknown->role != CCL_ROLE_POINTER && unknown->role != CCL_ROLE_COUNTER)
            pin(unknown, *number);
    }
    pin_arguments(pairing, pins);
}

void ccl_pairing_free(struct ccl_pairing *pairing)
{
    free_site(pairing->old_site);
    g_ptr_array_unref(pairing->new_sites);
    g_ptr_array_unref(pairing->unknowns);
    g_free(pairing);
}

bool ccl_pairing_is_sized(const struct ccl_pairing *pairing)
{
    return pairing->n_of_role[CCL_ROLE_SIZE] || pairing->n_of_role[CCL_ROLE_PITCH];
}

bool ccl_pairing_has_name(const struct ccl_pairing *pairing, const char *name)
{
    const struct ccl_kernel *kernel = pairing->old_site->kernel;

    for (unsigned i = 0; i < pairing->unknowns->len; i++)
        if (g_str_equal(((const struct ccl_unknown *)pairing->unknowns->pdata[i])->value->name, name))
            return true;
    for (unsigned i = 0; i < kernel->leaves->len; i++)
        if (g_str_equal(ccl_kernel_leaf(kernel, i)->symbol->name, name))
            return true;
    return false;
}

static int64_t number_at(ccl_value value, const void *site)
{
    return ((const struct ccl_unknown *)g_hash_table_lookup(((const struct ccl_site *)site)->unknowns, value))
        ->number;
}

int64_t ccl_site_compute(const struct ccl_site *site, ccl_value value)
{
    return ccl_value_compute(value, number_at, site);
}

struct ccl_unknown *ccl_site_unknown(const struct ccl_site *site, ccl_value value)
{
    while (value && (ccl_value_is_wrap(value) || value->op == CCL_VALUE_TO_SINGLE))
        value = value->operands[0];
    return g_hash_table_lookup(site->unknowns, value);
}

struct ccl_unknown *ccl_site_argument(const struct ccl_site *site, const char *parameter)
{
    for (unsigned i = 0; i < site->launch.n_arguments; i++)
        if (g_str_equal(ccl_kernel_leaf(site->kernel, i)->symbol->name, parameter))
            return ccl_site_unknown(site, site->launch.arguments[i]);
    return NULL;
}
