/* Questions about one relation. */
#include <isl/point.h>
#include <isl/space.h>
#include <isl/val.h>
#include "analyzer/cost/request.h"
#include "analyzer/polyhedral/relation.h"

/* Which of 0..31 an expression takes on a domain, for any parameters. */
static enum ccl_status values_of(struct ccl_relation *relation, __isl_take isl_set *domain,
                                 __isl_take isl_pw_aff *expression, uint32_t *values)
{
    isl_set *image = isl_set_apply(domain, isl_map_from_pw_aff(expression));
    isl_bool is_absent = isl_set_is_empty(image);

    *values = 0;
    for (int value = 0, is_empty = is_absent; !is_empty && is_absent >= 0 && value < 32; value++) {
        isl_set *one = isl_set_fix_si(isl_set_copy(image), isl_dim_set, 0, value);

        is_absent = isl_set_is_empty(one);
        *values |= (uint32_t)!is_absent << value;
        isl_set_free(one);
    }
    isl_set_free(image);
    return ccl_relation_end(relation, is_absent >= 0);
}

static __isl_give isl_pw_aff *lane_of(struct ccl_relation *relation)
{
    const struct ccl_instance *instance = relation->instance;
    ccl_value rank = ccl_value_add_scaled(instance->pool, instance->thread_index[1], instance->block[1],
                                          instance->thread_index[2]);

    rank = ccl_value_add_scaled(instance->pool, instance->thread_index[0], instance->block[0], rank);
    return ccl_affine_value(&relation->affine, ccl_value_floor_mod(instance->pool, rank, CCL_WARP_SIZE));
}

enum ccl_status ccl_relation_active_lanes(struct ccl_relation *relation, uint32_t *lanes)
{
    ccl_relation_begin(relation);
    return values_of(relation, isl_set_copy(relation->domain), lane_of(relation), lanes);
}

enum ccl_status ccl_relation_alignments(struct ccl_relation *relation, uint32_t *offsets)
{
    struct ccl_pool *pool = relation->instance->pool;
    const struct ccl_subscripts *parts = &relation->subscripts;

    if (!relation->map)
        return CCL_UNKNOWN;
    ccl_value last = parts->subscripts[parts->n_subscripts - 1], offset = last;

    for (const struct ccl_term *term = last->terms; term < last->terms + last->n_terms; term++)
        if (ccl_value_is_parameter(term->factor))
            offset = ccl_value_add_scaled(pool, offset, -term->coefficient, term->factor);
    offset = ccl_value_floor_mod(pool, ccl_value_scale(pool, offset, parts->unit_bytes), CCL_SECTOR_BYTES);
    ccl_relation_begin(relation);
    return values_of(
        relation, isl_set_intersect(isl_set_copy(relation->domain), isl_pw_aff_zero_set(lane_of(relation))),
        ccl_affine_value(&relation->affine, offset), offsets);
}

/* The number of points in the domain's projection on some dimensions, or -1. */
static int64_t count_group(struct ccl_relation *relation, uint64_t dims)
{
    isl_set *set = isl_set_copy(relation->domain);

    for (unsigned i = relation->affine.indices->len; i-- > 0;)
        if (!(dims >> i & 1))
            set = isl_set_project_out(set, isl_dim_set, i, 1);
    isl_val *count = isl_set_is_bounded(set) == isl_bool_true ? isl_set_count_val(set) : NULL;
    int64_t n_points = count && isl_val_cmp_si(count, INT64_MAX) <= 0 ? isl_val_get_num_si(count) : -1;

    isl_val_free(count);
    isl_set_free(set);
    return n_points;
}

/* isl counts by scanning, so the domain is first taken apart into the product that it is. */
enum ccl_status ccl_relation_executions(struct ccl_relation *relation, int64_t *count)
{
    bool is_countable =
        relation->domain && relation->is_domain_exact && isl_set_dim(relation->domain, isl_dim_param) == 0;

    ccl_relation_begin(relation);
    *count = 1;
    for (unsigned i = 0; is_countable && i < relation->affine.indices->len; i++) {
        int64_t n_points = (unsigned)__builtin_ctzll(relation->couplings[i]) == i
                               ? count_group(relation, relation->couplings[i])
                               : 1;

        is_countable = n_points >= 0 && !__builtin_mul_overflow(*count, n_points, count);
    }
    return ccl_relation_end(relation, is_countable);
}

__isl_give isl_set *ccl_relation_footprint(struct ccl_relation *relation)
{
    ccl_relation_begin(relation);
    isl_set *footprint = isl_map_range(isl_map_copy(relation->map));

    return ccl_relation_end(relation, footprint) == CCL_OK ? footprint : isl_set_free(footprint);
}

/* { a[..., i] : a[..., i + distance] is in "elements" } */
static __isl_give isl_set *moved_back(__isl_keep isl_set *elements, int distance)
{
    if (!elements)
        return NULL;
    int last = isl_set_dim(elements, isl_dim_set) - 1;
    isl_multi_aff *move = isl_multi_aff_identity(isl_space_map_from_set(isl_set_get_space(elements)));
    isl_aff *moved = isl_aff_add_constant_si(isl_multi_aff_get_at(move, last), distance);

    return isl_set_preimage_multi_aff(isl_set_copy(elements), isl_multi_aff_set_at(move, last, moved));
}

enum ccl_status ccl_relation_is_dense(struct ccl_relation *relation, bool *is_dense)
{
    isl_set *footprint = ccl_relation_footprint(relation);

    if (!footprint)
        return CCL_UNKNOWN;
    int n_bytes = relation->access->n_bytes, step = n_bytes / (int)relation->subscripts.unit_bytes;
    isl_set *next = moved_back(footprint, step),
            *last = moved_back(footprint, step * MAX(CCL_SECTOR_BYTES / n_bytes - 1, 1));
    isl_set *runs = isl_set_intersect(isl_set_intersect(footprint, next), last);
    isl_bool is_empty = isl_set_is_empty(runs);

    isl_set_free(runs);
    *is_dense = is_empty == isl_bool_false;
    return ccl_relation_end(relation, is_empty >= 0);
}

enum ccl_status ccl_relation_is_within_extents(struct ccl_relation *relation, bool *is_within)
{
    struct ccl_pool *pool = relation->instance->pool;
    const struct ccl_subscripts *parts = &relation->subscripts;
    isl_bool holds = relation->map ? isl_bool_true : isl_bool_error;

    ccl_relation_begin(relation);
    for (unsigned i = 1; holds == isl_bool_true && i < parts->n_subscripts; i++) {
        ccl_value fits =
            ccl_value_both(pool, ccl_value_less(pool, ccl_value_number(pool, -1), parts->subscripts[i]),
                           ccl_value_less(pool, parts->subscripts[i], parts->extents[i]));
        isl_set *inside = ccl_affine_condition(&relation->affine, fits);

        holds = isl_set_is_subset(relation->domain, inside);
        isl_set_free(inside);
    }
    *is_within = holds == isl_bool_true;
    return ccl_relation_end(relation, holds >= 0);
}
