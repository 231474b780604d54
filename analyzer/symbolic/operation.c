#include "analyzer/symbolic/operation.h"
#include <math.h>

/* Larger than any shift of a 32-bit value, and small enough that products with one do not overflow. */
enum { MAX_EXPONENT = 40 };

int64_t ccl_real_bits(double real)
{
    int64_t bits;

    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static double real_of(int64_t bits)
{
    double real;

    memcpy(&real, &bits, sizeof real);
    return real;
}

static int64_t apply_real(enum ccl_value_op op, double a, double b)
{
    switch (op) {
    case CCL_VALUE_TO_INT:
        return fabs(a) < 0x1p62 ? (int64_t)a : 0;
    case CCL_VALUE_TO_SINGLE:
        return ccl_real_bits((float)a);
    case CCL_VALUE_REAL_ADD:
        return ccl_real_bits(a + b);
    case CCL_VALUE_REAL_MUL:
        return ccl_real_bits(a * b);
    case CCL_VALUE_REAL_DIV:
        return ccl_real_bits(a / b);
    case CCL_VALUE_REAL_FLOOR:
        return ccl_real_bits(floor(a));
    default:
        return a < b;
    }
}

int64_t ccl_operation_apply(enum ccl_value_op op, int64_t a, int64_t b, int64_t c)
{
    switch (op) {
    case CCL_VALUE_PRODUCT:
    case CCL_VALUE_MUL:
        return ccl_wrapping_mul_add(a, b, 0);
    case CCL_VALUE_FLOOR_DIV:
        return ccl_floor_div(a, b);
    case CCL_VALUE_FLOOR_MOD:
        return ccl_floor_mod(a, b);
    case CCL_VALUE_DIV:
        return b == 0 || b == -1 ? ccl_wrapping_mul_add(a, b, 0) : a / b;
    case CCL_VALUE_MOD:
        return b == 0 || b == -1 ? 0 : a % b;
    case CCL_VALUE_POWER_OF_TWO:
        return INT64_C(1) << CLAMP(a, 0, MAX_EXPONENT);
    case CCL_VALUE_SHIFT_RIGHT:
        return a >> CLAMP(b, 0, 63);
    case CCL_VALUE_BIT_AND:
        return a & b;
    case CCL_VALUE_BIT_OR:
        return a | b;
    case CCL_VALUE_BIT_XOR:
        return a ^ b;
    case CCL_VALUE_IS_NEGATIVE:
        return a < 0;
    case CCL_VALUE_IS_ZERO:
        return a == 0;
    case CCL_VALUE_BOTH:
        return a && b;
    case CCL_VALUE_SELECT:
        return a ? b : c;
    case CCL_VALUE_MIX:
        return ccl_wrapping_mul_add(a ^ (a >> 29), INT64_C(0x2545f4914f6cdd1d), b);
    case CCL_VALUE_TO_REAL:
        return ccl_real_bits((double)a);
    default:
        return apply_real(op, real_of(a), real_of(b));
    }
}

static struct ccl_range truth_range(bool is_always, bool is_never)
{
    return (struct ccl_range){is_always, !is_never};
}

static struct ccl_range floor_mod_range(struct ccl_range a, int64_t divisor)
{
    if (a.high != CCL_UNBOUNDED && a.low != -CCL_UNBOUNDED &&
        ccl_floor_div(a.low, divisor) == ccl_floor_div(a.high, divisor))
        return (struct ccl_range){ccl_floor_mod(a.low, divisor), ccl_floor_mod(a.high, divisor)};
    return (struct ccl_range){0, divisor - 1};
}

static struct ccl_range floor_div_range(struct ccl_range a, int64_t divisor)
{
    return (struct ccl_range){a.low == -CCL_UNBOUNDED ? a.low : ccl_floor_div(a.low, divisor),
                              a.high == CCL_UNBOUNDED ? a.high : ccl_floor_div(a.high, divisor)};
}

/* For operations whose result we bound only where both operands are at least zero. */
static struct ccl_range natural_range(enum ccl_value_op op, struct ccl_range a, struct ccl_range b)
{
    int64_t all_bits = (int64_t)(UINT64_MAX >> __builtin_clzll(a.high | b.high | 1));

    switch (op) {
    case CCL_VALUE_DIV:
        return (struct ccl_range){b.low ? a.low / b.high : 0, floor_div_range(a, MAX(b.low, 1)).high};
    case CCL_VALUE_MOD:
        return (struct ccl_range){0, MIN(a.high, MAX(b.high, 1) - 1)};
    case CCL_VALUE_SHIFT_RIGHT:
        return (struct ccl_range){a.low >> MIN(b.high, 63), a.high >> MIN(b.low, 63)};
    case CCL_VALUE_BIT_AND:
        return (struct ccl_range){0, MIN(a.high, b.high)};
    case CCL_VALUE_BIT_OR:
    case CCL_VALUE_BIT_XOR:
        return (struct ccl_range){0, all_bits};
    default:
        return CCL_RANGE_ALL;
    }
}

struct ccl_range ccl_operation_range(enum ccl_value_op op, const struct ccl_range operands[3])
{
    struct ccl_range a = operands[0], b = operands[1], c = operands[2];

    if (ccl_range_is_point(a) && ccl_range_is_point(b) && ccl_range_is_point(c) && op > CCL_VALUE_MUL)
        return ccl_range_point(ccl_operation_apply(op, a.low, b.low, c.low));
    switch (op) {
    case CCL_VALUE_PRODUCT:
    case CCL_VALUE_MUL:
        return ccl_range_hull(ccl_range_scale(a, b.low), ccl_range_scale(a, b.high));
    case CCL_VALUE_FLOOR_DIV:
        return floor_div_range(a, b.low);
    case CCL_VALUE_FLOOR_MOD:
        return floor_mod_range(a, b.low);
    case CCL_VALUE_POWER_OF_TWO:
        return (struct ccl_range){ccl_operation_apply(op, a.low, 0, 0),
                                  ccl_operation_apply(op, a.high, 0, 0)};
    case CCL_VALUE_IS_NEGATIVE:
        return truth_range(a.high < 0, a.low >= 0);
    case CCL_VALUE_IS_ZERO:
        return truth_range(false, a.low > 0 || a.high < 0);
    case CCL_VALUE_BOTH:
        return truth_range(a.low && b.low, !a.high || !b.high);
    case CCL_VALUE_REAL_LESS:
        return truth_range(false, false);
    case CCL_VALUE_SELECT:
        return a.low ? b : !a.high ? c : ccl_range_hull(b, c);
    default:
        return a.low >= 0 && b.low >= 0 ? natural_range(op, a, b) : CCL_RANGE_ALL;
    }
}
