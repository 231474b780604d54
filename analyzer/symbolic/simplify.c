/* Division, bits, comparisons and choices, rewritten into as few kinds of node as possible. */
#include "analyzer/symbolic/value.h"

/* Split a into divisor * quotient + rest, moving every term that the divisor divides into the quotient. */
static ccl_value split_multiples(struct ccl_pool *pool, ccl_value a, int64_t divisor, ccl_value *quotient)
{
    *quotient = ccl_value_number(pool, a->constant / divisor);
    for (unsigned i = 0; i < a->n_terms; i++)
        if (a->terms[i].coefficient % divisor == 0)
            *quotient =
                ccl_value_add_scaled(pool, *quotient, a->terms[i].coefficient / divisor, a->terms[i].factor);
    return ccl_value_add_scaled(pool, a, -divisor, *quotient);
}

ccl_value ccl_value_floor_div(struct ccl_pool *pool, ccl_value a, int64_t divisor)
{
    ccl_value quotient, rest = split_multiples(pool, a, divisor, &quotient);

    return ccl_value_add(
        pool, quotient,
        ccl_value_node(pool, CCL_VALUE_FLOOR_DIV, rest, ccl_value_number(pool, divisor), NULL));
}

ccl_value ccl_value_floor_mod(struct ccl_pool *pool, ccl_value a, int64_t divisor)
{
    if (a->op == CCL_VALUE_FLOOR_MOD && a->operands[1]->constant % divisor == 0)
        return ccl_value_floor_mod(pool, a->operands[0], divisor);
    ccl_value quotient, rest = split_multiples(pool, a, divisor, &quotient);
    ccl_value modulus = ccl_value_number(pool, divisor);
    struct ccl_range buckets =
        ccl_operation_range(CCL_VALUE_FLOOR_DIV, (struct ccl_range[3]){rest->range, modulus->range});

    if (ccl_range_is_point(buckets))
        return ccl_value_add_scaled(pool, rest, -buckets.low, modulus);
    return ccl_value_node(pool, CCL_VALUE_FLOOR_MOD, rest, modulus, NULL);
}

ccl_value ccl_value_wrap(struct ccl_pool *pool, ccl_value a, unsigned n_bits, bool is_signed)
{
    if (n_bits >= 64 || a->flags & (CCL_HAS_ARRAY | CCL_HAS_LOCAL))
        return a;
    int64_t modulus = INT64_C(1) << n_bits, bias = is_signed ? modulus / 2 : 0;

    return ccl_value_offset(pool, ccl_value_floor_mod(pool, ccl_value_offset(pool, a, bias), modulus), -bias);
}

/* C's division rounds toward zero, which is floor division once the sign is known. */
static ccl_value divide(struct ccl_pool *pool, enum ccl_value_op op, ccl_value a, ccl_value b)
{
    ccl_value (*floored)(struct ccl_pool *, ccl_value, int64_t) =
        op == CCL_VALUE_DIV ? ccl_value_floor_div : ccl_value_floor_mod;

    if (!ccl_value_is_number(b) || b->constant <= 0 || (a->range.low < 0 && a->flags & CCL_HAS_UNKNOWN))
        return ccl_value_node(pool, op, a, b, NULL);
    if (a->range.low >= 0)
        return floored(pool, a, b->constant);
    return ccl_value_select(
        pool, ccl_value_less(pool, a, ccl_value_number(pool, 0)),
        ccl_value_scale(pool, floored(pool, ccl_value_scale(pool, a, -1), b->constant), -1),
        floored(pool, a, b->constant));
}

static bool is_power_of_two(int64_t number)
{
    return number > 0 && (number & (number - 1)) == 0;
}

/* The least power of two above all values of "a", or 0 if it may be negative or huge. */
static int64_t bit_bound(ccl_value a)
{
    bool is_small = a->range.low >= 0 && a->range.high < CCL_WRAP_MODULUS;

    return is_small ? INT64_C(1) << g_bit_storage(a->range.high) : 0;
}

/* A narrow operand touches only the low bits of the other, so the high ones stay linear. */
static ccl_value combine_bits(struct ccl_pool *pool, enum ccl_value_op op, ccl_value a, ccl_value b)
{
    if (ccl_value_is_number(a) && ccl_value_is_number(b))
        return ccl_value_node(pool, op, a, b, NULL);
    if (ccl_value_is_number(a) ||
        (!ccl_value_is_number(b) && bit_bound(a) && (!bit_bound(b) || bit_bound(a) < bit_bound(b))))
        return combine_bits(pool, op, b, a);
    if (op == CCL_VALUE_BIT_AND && ccl_value_is_number(b)) {
        if (b->constant < 0)
            return ccl_value_sub(pool, a, combine_bits(pool, op, a, ccl_value_number(pool, ~b->constant)));
        if (b->constant < INT64_MAX && is_power_of_two(b->constant + 1))
            return ccl_value_floor_mod(pool, a, b->constant + 1);
    }
    if (!bit_bound(b))
        return ccl_value_node(pool, op, a, b, NULL);
    ccl_value low = ccl_value_floor_mod(pool, a, bit_bound(b));

    if (op == CCL_VALUE_BIT_AND)
        return bit_bound(low) == 2 && bit_bound(b) == 2 ? ccl_value_both(pool, low, b)
                                                        : ccl_value_node(pool, op, low, b, NULL);
    if (ccl_value_is(low, 0) || ccl_value_is(b, 0))
        return ccl_value_add(pool, a, b);
    return ccl_value_add(pool, ccl_value_sub(pool, a, low), ccl_value_node(pool, op, low, b, NULL));
}

static bool is_condition(ccl_value value)
{
    return value->range.low >= 0 && value->range.high <= 1;
}

static ccl_value is_zero(struct ccl_pool *pool, ccl_value a)
{
    if (is_condition(a))
        return ccl_value_not(pool, a);
    if (a->flags & CCL_HAS_LOCAL && a->n_terms == 1 && a->terms[0].factor->op == CCL_VALUE_SYMBOL)
        return ccl_value_number(pool, 0);
    if (a->n_terms && a->terms[0].coefficient < 0)
        a = ccl_value_scale(pool, a, -1);
    return ccl_value_node(pool, CCL_VALUE_IS_ZERO, a, NULL, NULL);
}

ccl_value ccl_value_less(struct ccl_pool *pool, ccl_value a, ccl_value b)
{
    return ccl_value_node(pool, CCL_VALUE_IS_NEGATIVE, ccl_value_sub(pool, a, b), NULL, NULL);
}

ccl_value ccl_value_equal(struct ccl_pool *pool, ccl_value a, ccl_value b)
{
    return is_zero(pool, ccl_value_sub(pool, a, b));
}

ccl_value ccl_value_not(struct ccl_pool *pool, ccl_value condition)
{
    if (condition->op == CCL_VALUE_IS_NEGATIVE)
        return ccl_value_less(pool, ccl_value_number(pool, -1), condition->operands[0]);
    return ccl_value_sub(pool, ccl_value_number(pool, 1), condition);
}

ccl_value ccl_value_both(struct ccl_pool *pool, ccl_value a, ccl_value b)
{
    if (ccl_value_is(a, 1) || a == b)
        return b;
    if (ccl_value_is(b, 1))
        return a;
    if (a == ccl_value_not(pool, b))
        return ccl_value_number(pool, 0);
    return ccl_value_node(pool, CCL_VALUE_BOTH, a, b, NULL);
}

ccl_value ccl_value_either(struct ccl_pool *pool, ccl_value a, ccl_value b)
{
    return ccl_value_not(pool, ccl_value_both(pool, ccl_value_not(pool, a), ccl_value_not(pool, b)));
}

/* Terms that both arms share move out of the choice, so "p + (c ? 1 : 2)" keeps its base and its stride. */
ccl_value ccl_value_select(struct ccl_pool *pool, ccl_value condition, ccl_value a, ccl_value b)
{
    if (ccl_value_is_number(condition) || a == b)
        return condition->constant ? a : b;
    if (is_condition(a) && ccl_value_is(b, 0))
        return ccl_value_both(pool, condition, a);
    if (is_condition(b) && ccl_value_is(a, 1))
        return ccl_value_either(pool, condition, b);
    ccl_value common = ccl_value_number(pool, 0);

    for (const struct ccl_term *term = a->terms; term < a->terms + a->n_terms; term++)
        if (ccl_value_coefficient(b, term->factor) == term->coefficient)
            common = ccl_value_add_scaled(pool, common, term->coefficient, term->factor);
    return ccl_value_add(pool, common,
                         ccl_value_node(pool, CCL_VALUE_SELECT, condition, ccl_value_sub(pool, a, common),
                                        ccl_value_sub(pool, b, common)));
}

ccl_value ccl_value_mix(struct ccl_pool *pool, ccl_value a, ccl_value b)
{
    if (!a || ccl_value_is_number(a) || a == b)
        return b ? b : ccl_value_number(pool, 0);
    if (!b || ccl_value_is_number(b))
        return a;
    return ccl_value_node(pool, CCL_VALUE_MIX, a, b, NULL);
}

ccl_value ccl_value_make(struct ccl_pool *pool, enum ccl_value_op op, ccl_value a, ccl_value b, ccl_value c)
{
    switch (op) {
    case CCL_VALUE_PRODUCT:
    case CCL_VALUE_MUL:
        return ccl_value_mul(pool, a, b);
    case CCL_VALUE_FLOOR_DIV:
        return ccl_value_floor_div(pool, a, b->constant);
    case CCL_VALUE_FLOOR_MOD:
        return ccl_value_floor_mod(pool, a, b->constant);
    case CCL_VALUE_DIV:
    case CCL_VALUE_MOD:
        return divide(pool, op, a, b);
    case CCL_VALUE_SHIFT_RIGHT:
        if (ccl_value_is_number(b) && b->constant >= 0 && b->constant < 62)
            return ccl_value_floor_div(pool, a, INT64_C(1) << b->constant);
        return ccl_value_node(pool, op, a, b, NULL);
    case CCL_VALUE_BIT_AND:
    case CCL_VALUE_BIT_OR:
    case CCL_VALUE_BIT_XOR:
        return combine_bits(pool, op, a, b);
    case CCL_VALUE_IS_ZERO:
        return is_zero(pool, a);
    case CCL_VALUE_BOTH:
        return ccl_value_both(pool, a, b);
    case CCL_VALUE_SELECT:
        return ccl_value_select(pool, a, b, c);
    case CCL_VALUE_MIX:
        return ccl_value_mix(pool, a, b);
    default:
        return ccl_value_node(pool, op, a, b, c);
    }
}
