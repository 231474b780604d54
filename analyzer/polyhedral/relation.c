/* Building the domain and the access relation. */
#include "analyzer/polyhedral/relation.h"
#include <isl/options.h>
#include <isl/space.h>
#include <isl/val.h>

enum { MAX_OPERATIONS = 60000, MAX_DIMS = 64 };

void ccl_relation_begin(struct ccl_relation *relation)
{
    isl_ctx_set_max_operations(relation->ctx, relation->max_operations);
    isl_ctx_reset_operations(relation->ctx);
    isl_ctx_reset_error(relation->ctx);
}

/* Some isl functions answer as usual when the budget has run out, so the error state decides. */
enum ccl_status ccl_relation_end(struct ccl_relation *relation, bool has_answer)
{
    return has_answer && isl_ctx_last_error(relation->ctx) == isl_error_none ? CCL_OK : CCL_UNKNOWN;
}

static __isl_give isl_set *launch_box(struct ccl_relation *relation)
{
    struct ccl_affine *affine = &relation->affine;
    struct ccl_instance *instance = relation->instance;
    isl_set *box = isl_set_nat_universe(isl_space_copy(affine->space));

    for (unsigned i = 0; i < affine->indices->len; i++) {
        ccl_value index = affine->indices->pdata[i];

        if (i < CCL_THREAD_DIMS && !instance->grid[i])
            box = isl_set_intersect(
                box,
                ccl_affine_condition(affine, ccl_value_less(instance->pool, index,
                                                            instance->behaviour->builtins[CCL_GRID_DIM][i])));
        else if (index->range.high <= INT32_MAX)
            box = isl_set_upper_bound_si(box, isl_dim_set, i, (int)index->range.high);
    }
    return box;
}

static void couple(struct ccl_relation *relation, ccl_value condition)
{
    GPtrArray *indices = relation->affine.indices;
    uint64_t group = 0;

    for (unsigned i = 0; i < indices->len; i++)
        if (!ccl_value_is_number(indices->pdata[i]) && ccl_value_contains(condition, indices->pdata[i]))
            group |= relation->couplings[i];
    for (unsigned i = 0; i < indices->len; i++)
        if (group >> i & 1)
            relation->couplings[i] = group;
}

static void build_domain(struct ccl_relation *relation)
{
    isl_set *domain = launch_box(relation);

    relation->is_domain_exact = true;
    for (const struct ccl_path *step = relation->access->path; step && domain; step = step->outer) {
        ccl_value condition =
            step->condition ? ccl_instance_value(relation->instance, step->condition) : NULL;
        isl_set *where = condition ? ccl_affine_condition(&relation->affine, condition) : NULL;

        relation->is_domain_exact &= where || step->counter;
        if (where) {
            domain = isl_set_intersect(domain, where);
            couple(relation, condition);
        }
    }
    relation->domain = isl_ctx_last_error(relation->ctx) == isl_error_quota ? isl_set_free(domain) : domain;
}

static void build_map(struct ccl_relation *relation)
{
    struct ccl_pool *pool = relation->instance->pool;
    ccl_value address = ccl_instance_value(relation->instance, relation->access->address),
              array = ccl_value_array(address);

    if (!array || ccl_value_coefficient(address, array) != 1 || relation->access->obstacle ||
        !ccl_delinearize(pool, ccl_value_sub(pool, address, array), relation->access->n_bytes,
                         &relation->subscripts))
        return;
    isl_map *map = isl_map_from_domain(isl_set_copy(relation->domain));

    for (unsigned i = 0; map && i < relation->subscripts.n_subscripts; i++)
        map = isl_map_flat_range_product(map, isl_map_from_pw_aff(ccl_affine_value(
                                                  &relation->affine, relation->subscripts.subscripts[i])));
    g_autofree char *name = g_strcanon(g_strdup(array->name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');

    relation->map = isl_map_set_tuple_name(map, isl_dim_out, name);
}

struct ccl_relation *ccl_relation_new(struct ccl_instance *instance, const struct ccl_access *access)
{
    struct ccl_relation *relation = g_new0(struct ccl_relation, 1);

    relation->instance = instance;
    relation->access = access;
    relation->ctx = isl_ctx_alloc();
    relation->max_operations = MAX_OPERATIONS;
    isl_options_set_on_error(relation->ctx, ISL_ON_ERROR_CONTINUE);
    ccl_affine_init(&relation->affine, relation->ctx, instance, access->path);
    if (relation->affine.indices->len > MAX_DIMS)
        return relation;
    relation->couplings = g_new(uint64_t, relation->affine.indices->len);
    for (unsigned i = 0; i < relation->affine.indices->len; i++)
        relation->couplings[i] = UINT64_C(1) << i;
    ccl_relation_begin(relation);
    build_domain(relation);
    ccl_relation_begin(relation);
    build_map(relation);
    return relation;
}

void ccl_relation_free(struct ccl_relation *relation)
{
    if (!relation)
        return;
    isl_map_free(relation->map);
    isl_set_free(relation->domain);
    ccl_affine_clear(&relation->affine);
    isl_ctx_free(relation->ctx);
    g_free(relation->couplings);
    g_free(relation);
}
