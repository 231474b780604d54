#include "analyzer/polyhedral/affine.h"
#include <isl/id.h>
#include <isl/local_space.h>
#include <isl/space.h>
#include <isl/val.h>

static void free_expression(gpointer expression)
{
    isl_pw_aff_free(expression);
}

void ccl_affine_init(struct ccl_affine *affine, isl_ctx *ctx, const struct ccl_instance *instance,
                     const struct ccl_path *path)
{
    *affine = (struct ccl_affine){.ctx = ctx,
                                  .indices = g_ptr_array_new(),
                                  .converted = g_hash_table_new_full(NULL, NULL, NULL, free_expression)};
    for (int i = 0; i < CCL_LOOP_DIMS; i++)
        g_ptr_array_add(affine->indices, (gpointer)(i < CCL_THREAD_DIMS ? instance->block_index
                                                                        : instance->thread_index)[i % 3]);
    for (; path; path = path->outer)
        if (path->counter)
            g_ptr_array_insert(affine->indices, CCL_LOOP_DIMS, (gpointer)path->counter);
    affine->space = isl_space_set_alloc(ctx, 0, affine->indices->len);
    for (unsigned i = 0; i < affine->indices->len; i++) {
        static const char *const names[] = {"bx", "by", "bz", "tx", "ty", "tz"};

        affine->space = isl_space_set_dim_name(
            affine->space, isl_dim_set, i,
            i < CCL_LOOP_DIMS ? names[i] : ((ccl_value)affine->indices->pdata[i])->name);
    }
    affine->has_unknown_grid = !instance->grid[0] || !instance->grid[1] || !instance->grid[2];
}

void ccl_affine_clear(struct ccl_affine *affine)
{
    isl_space_free(affine->space);
    g_ptr_array_unref(affine->indices);
    g_hash_table_unref(affine->converted);
}

static __isl_give isl_set *universe(const struct ccl_affine *affine)
{
    return isl_set_universe(isl_space_copy(affine->space));
}

static __isl_give isl_val *number(const struct ccl_affine *affine, int64_t value)
{
    return isl_val_int_from_si(affine->ctx, value);
}

static __isl_give isl_pw_aff *parameter(const struct ccl_affine *affine, ccl_value value)
{
    g_autoptr(GString) name = g_string_new("");

    ccl_value_print(value, name);
    g_strcanon(name->str, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    return isl_pw_aff_param_on_domain_id(universe(affine),
                                         isl_id_alloc(affine->ctx, name->str, (void *)value));
}

static __isl_give isl_pw_aff *convert_sum(struct ccl_affine *affine, ccl_value sum)
{
    isl_pw_aff *result = isl_pw_aff_val_on_domain(universe(affine), number(affine, sum->constant));

    for (const struct ccl_term *term = sum->terms; result && term < sum->terms + sum->n_terms; term++)
        result = isl_pw_aff_add(result, isl_pw_aff_scale_val(ccl_affine_value(affine, term->factor),
                                                             number(affine, term->coefficient)));
    return result;
}

/* isl's integers never wrap. A wrap-around that only huge run-time sizes could reach is left out, and noted.
 */
static __isl_give isl_pw_aff *convert_remainder(struct ccl_affine *affine, ccl_value value)
{
    ccl_value dividend = value->operands[0];
    unsigned unbounded = CCL_HAS_COUNTER | (affine->has_unknown_grid ? CCL_HAS_BLOCK : 0);

    if (ccl_value_is_wrap(value) &&
        (dividend->flags & CCL_HAS_SYMBOL || (dividend->range.low >= 0 && dividend->flags & unbounded))) {
        affine->assumes_no_overflow = true;
        return ccl_affine_value(affine, dividend);
    }
    return isl_pw_aff_mod_val(ccl_affine_value(affine, dividend),
                              number(affine, value->operands[1]->constant));
}

static __isl_give isl_pw_aff *convert(struct ccl_affine *affine, ccl_value value)
{
    const ccl_value *operands = value->operands;
    unsigned position;

    switch (value->op) {
    case CCL_VALUE_SUM:
        return convert_sum(affine, value);
    case CCL_VALUE_INDEX:
        if (!g_ptr_array_find(affine->indices, value, &position))
            return NULL;
        return isl_pw_aff_var_on_domain(isl_local_space_from_space(isl_space_copy(affine->space)),
                                        isl_dim_set, position);
    case CCL_VALUE_FLOOR_DIV:
        return isl_pw_aff_floor(isl_pw_aff_scale_down_val(ccl_affine_value(affine, operands[0]),
                                                          number(affine, operands[1]->constant)));
    case CCL_VALUE_FLOOR_MOD:
        return convert_remainder(affine, value);
    case CCL_VALUE_DIV:
    case CCL_VALUE_MOD:
        if (!ccl_value_is_number(operands[1]) || operands[1]->constant <= 0)
            break;
        return (value->op == CCL_VALUE_DIV ? isl_pw_aff_tdiv_q : isl_pw_aff_tdiv_r)(
            ccl_affine_value(affine, operands[0]), ccl_affine_value(affine, operands[1]));
    case CCL_VALUE_IS_NEGATIVE:
    case CCL_VALUE_IS_ZERO:
    case CCL_VALUE_BOTH:
        return isl_set_indicator_function(ccl_affine_condition(affine, value));
    case CCL_VALUE_SELECT:
        return isl_pw_aff_cond(ccl_affine_value(affine, operands[0]), ccl_affine_value(affine, operands[1]),
                               ccl_affine_value(affine, operands[2]));
    default:
        break;
    }
    return ccl_value_is_parameter(value) ? parameter(affine, value) : NULL;
}

__isl_give isl_pw_aff *ccl_affine_value(struct ccl_affine *affine, ccl_value value)
{
    gpointer expression;

    if (!g_hash_table_lookup_extended(affine->converted, value, NULL, &expression))
        g_hash_table_insert(affine->converted, (gpointer)value, expression = convert(affine, value));
    return isl_pw_aff_copy(expression);
}

__isl_give isl_set *ccl_affine_condition(struct ccl_affine *affine, ccl_value condition)
{
    const ccl_value *operands = condition->operands;

    if (condition->op == CCL_VALUE_BOTH)
        return isl_set_intersect(ccl_affine_condition(affine, operands[0]),
                                 ccl_affine_condition(affine, operands[1]));
    if (condition->op == CCL_VALUE_IS_NEGATIVE)
        return isl_pw_aff_pos_set(isl_pw_aff_neg(ccl_affine_value(affine, operands[0])));
    if (condition->op == CCL_VALUE_IS_ZERO)
        return isl_pw_aff_zero_set(ccl_affine_value(affine, operands[0]));
    return isl_pw_aff_non_zero_set(ccl_affine_value(affine, condition));
}
