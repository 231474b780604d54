/* C's operators and conversions. Integers stay ideal and wrap only where the result would differ:
 * before an unsigned comparison, division or right shift, and in a conversion to a narrow type. */
#include "analyzer/symbolic/machine.h"

static ccl_value real_number(struct ccl_machine *machine, double real)
{
    return ccl_number(machine, ccl_real_bits(real));
}

static ccl_value real_op(struct ccl_machine *machine, enum ccl_value_op op, ccl_value a, ccl_value b)
{
    if (!((a->flags | (b ? b->flags : 0)) & CCL_HAS_UNKNOWN_REAL))
        return ccl_value_node(machine->pool, op, a, b, NULL);
    ccl_value mixed = ccl_value_mix(machine->pool, a, b);

    if (op != CCL_VALUE_TO_INT && op != CCL_VALUE_REAL_LESS)
        return mixed;
    return ccl_machine_unknown(machine, op == CCL_VALUE_TO_INT ? &ccl_type_int : &ccl_type_bool,
                               "it is computed in floating point", mixed);
}

static ccl_value real_negate(struct ccl_machine *machine, ccl_value a)
{
    return real_op(machine, CCL_VALUE_REAL_MUL, a, real_number(machine, -1));
}

static ccl_value rounded_to(struct ccl_machine *machine, const struct ccl_type *type, ccl_value a)
{
    return type->size_bytes <= 4 ? real_op(machine, CCL_VALUE_TO_SINGLE, a, NULL) : a;
}

/* Sizes are taken not to be negative, so only what varies within a launch is wrapped. */
static ccl_value exact(struct ccl_machine *machine, const struct ccl_type *type, ccl_value a)
{
    bool may_wrap = type->kind == CCL_TYPE_INT && !type->is_signed && type->size_bytes == 4 &&
                    (ccl_value_is_number(a) || a->flags & (CCL_HAS_INDEX | CCL_HAS_PLACEHOLDER));

    return may_wrap ? ccl_value_wrap(machine->pool, a, 32, false) : a;
}

/* 0xffffffff acts as -1 in a sum, a product or a mask. */
static ccl_value ideal(struct ccl_machine *machine, const struct ccl_type *type, ccl_value a)
{
    return type->size_bytes == 4 && ccl_value_is_number(a) ? ccl_number(machine, (int32_t)a->constant) : a;
}

ccl_value ccl_arithmetic_convert(struct ccl_machine *machine, ccl_value value, const struct ccl_type *from,
                                 const struct ccl_type *to)
{
    struct ccl_pool *pool = machine->pool;

    if (from == to || to->kind == CCL_TYPE_VOID)
        return value;
    if (ccl_type_is_aggregate(from) || ccl_type_is_aggregate(to))
        return ccl_machine_unknown(machine, to, "it comes from a conversion we cannot follow",
                                   ccl_machine_digest(machine, from, value));
    if (to->kind == CCL_TYPE_BOOL)
        return ccl_arithmetic_binary(machine, CCL_OP_NE, from, value, from, ccl_number(machine, 0));
    if (to->kind == CCL_TYPE_REAL)
        return rounded_to(machine, to,
                          from->kind == CCL_TYPE_REAL
                              ? value
                              : real_op(machine, CCL_VALUE_TO_REAL, exact(machine, from, value), NULL));
    if (from->kind == CCL_TYPE_REAL)
        value = real_op(machine, CCL_VALUE_TO_INT, value, NULL);
    if (to->size_bytes < 4 || ccl_value_is_number(value))
        return ccl_value_wrap(pool, ccl_value_is_number(value) ? exact(machine, from, value) : value,
                              8 * to->size_bytes, to->is_signed);
    return value;
}

ccl_value ccl_arithmetic_unary(struct ccl_machine *machine, enum ccl_operator op, const struct ccl_type *type,
                               ccl_value a)
{
    struct ccl_pool *pool = machine->pool;
    ccl_value zero = ccl_number(machine, 0);

    switch (op) {
    case CCL_OP_NEGATE:
        return type->kind == CCL_TYPE_REAL ? real_negate(machine, a) : ccl_value_scale(pool, a, -1);
    case CCL_OP_COMPLEMENT:
        return ccl_value_sub(pool, ccl_number(machine, -1), a);
    case CCL_OP_NOT:
        return ccl_arithmetic_binary(machine, CCL_OP_EQ, type, a, type, zero);
    case CCL_OP_ABS:
        return ccl_arithmetic_binary(machine, CCL_OP_MAX, type, a, type,
                                     ccl_arithmetic_unary(machine, CCL_OP_NEGATE, type, a));
    case CCL_OP_CEIL:
        return real_negate(machine, real_op(machine, CCL_VALUE_REAL_FLOOR, real_negate(machine, a), NULL));
    default:
        return real_op(machine, CCL_VALUE_REAL_FLOOR, a, NULL);
    }
}

static ccl_value less(struct ccl_machine *machine, const struct ccl_type *type, ccl_value a, ccl_value b)
{
    if (type->kind == CCL_TYPE_REAL)
        return real_op(machine, CCL_VALUE_REAL_LESS, a, b);
    return ccl_value_less(machine->pool, exact(machine, type, a), exact(machine, type, b));
}

static ccl_value equal(struct ccl_machine *machine, const struct ccl_type *type, ccl_value a, ccl_value b)
{
    struct ccl_pool *pool = machine->pool;

    if (type->kind == CCL_TYPE_REAL)
        return ccl_value_not(pool,
                             ccl_value_either(pool, less(machine, type, a, b), less(machine, type, b, a)));
    return ccl_value_equal(pool, ideal(machine, type, a), ideal(machine, type, b));
}

static ccl_value compare(struct ccl_machine *machine, enum ccl_operator op, const struct ccl_type *type,
                         ccl_value a, ccl_value b)
{
    switch (op) {
    case CCL_OP_MIN:
    case CCL_OP_MAX:
        if ((a->flags | b->flags) & CCL_HAS_UNKNOWN_REAL)
            return ccl_value_mix(machine->pool, a, b);
        return ccl_value_select(machine->pool, less(machine, type, a, b), op == CCL_OP_MIN ? a : b,
                                op == CCL_OP_MIN ? b : a);
    case CCL_OP_LT:
        return less(machine, type, a, b);
    case CCL_OP_GT:
        return less(machine, type, b, a);
    case CCL_OP_LE:
        return ccl_value_not(machine->pool, less(machine, type, b, a));
    case CCL_OP_GE:
        return ccl_value_not(machine->pool, less(machine, type, a, b));
    case CCL_OP_EQ:
        return equal(machine, type, a, b);
    default:
        return ccl_value_not(machine->pool, equal(machine, type, a, b));
    }
}

static ccl_value real_binary(struct ccl_machine *machine, enum ccl_operator op, ccl_value a, ccl_value b)
{
    if (op == CCL_OP_ADD || op == CCL_OP_SUB)
        return real_op(machine, CCL_VALUE_REAL_ADD, a, op == CCL_OP_ADD ? b : real_negate(machine, b));
    return real_op(machine, op == CCL_OP_MUL ? CCL_VALUE_REAL_MUL : CCL_VALUE_REAL_DIV, a, b);
}

static ccl_value pointer_binary(struct ccl_machine *machine, enum ccl_operator op, int64_t element_bytes,
                                ccl_value a, const struct ccl_type *type_b, ccl_value b)
{
    if (type_b->kind == CCL_TYPE_POINTER)
        return ccl_value_floor_div(machine->pool, ccl_value_sub(machine->pool, a, b), element_bytes);
    return ccl_value_add_scaled(machine->pool, a, op == CCL_OP_ADD ? element_bytes : -element_bytes, b);
}

static ccl_value integer_binary(struct ccl_machine *machine, enum ccl_operator op,
                                const struct ccl_type *type, ccl_value a, ccl_value b)
{
    struct ccl_pool *pool = machine->pool;

    switch (op) {
    case CCL_OP_DIV:
    case CCL_OP_MOD:
        return ccl_value_make(pool, op == CCL_OP_DIV ? CCL_VALUE_DIV : CCL_VALUE_MOD, exact(machine, type, a),
                              exact(machine, type, b), NULL);
    case CCL_OP_SHR:
        return ccl_value_make(pool, CCL_VALUE_SHIFT_RIGHT, exact(machine, type, a), b, NULL);
    case CCL_OP_SHL:
        return ccl_value_mul(pool, a, ccl_value_make(pool, CCL_VALUE_POWER_OF_TWO, b, NULL, NULL));
    case CCL_OP_ADD:
    case CCL_OP_SUB:
        return ccl_value_add_scaled(pool, ideal(machine, type, a), op == CCL_OP_ADD ? 1 : -1,
                                    ideal(machine, type, b));
    default:
        return ccl_value_make(pool,
                              op == CCL_OP_MUL   ? CCL_VALUE_MUL
                              : op == CCL_OP_AND ? CCL_VALUE_BIT_AND
                              : op == CCL_OP_OR  ? CCL_VALUE_BIT_OR
                                                 : CCL_VALUE_BIT_XOR,
                              ideal(machine, type, a), ideal(machine, type, b), NULL);
    }
}

ccl_value ccl_arithmetic_binary(struct ccl_machine *machine, enum ccl_operator op,
                                const struct ccl_type *type_a, ccl_value a, const struct ccl_type *type_b,
                                ccl_value b)
{
    if (op >= CCL_OP_MIN)
        return compare(machine, op, type_a, a, b);
    if (type_a->kind == CCL_TYPE_REAL)
        return rounded_to(machine, type_a, real_binary(machine, op, a, b));
    if (type_a->kind == CCL_TYPE_POINTER)
        return pointer_binary(machine, op, type_a->element->size_bytes, a, type_b, b);
    if (type_b->kind == CCL_TYPE_POINTER)
        return pointer_binary(machine, op, type_b->element->size_bytes, b, type_a, a);
    return integer_binary(machine, op, type_a, a, b);
}
