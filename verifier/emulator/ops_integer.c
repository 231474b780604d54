/* Integer arithmetic. */
#include "verifier/emulator/forms.h"
#include "verifier/emulator/machine.h"

enum { CARRY_IN = 1, CARRY_OUT = 2, SUBTRACTS = 4, ADDS_LOW = 8, ADDS_HIGH = 16 };

static uint64_t high_half(uint64_t a, uint64_t b, struct type type)
{
    if (type.bits < 64)
        return extended(a, type) * extended(b, type) >> type.bits;
    return type.is_signed ? (uint64_t)((__int128)(int64_t)a * (int64_t)b >> 64)
                          : (uint64_t)((unsigned __int128)a * b >> 64);
}

/* PTX leaves division by zero unspecified; all ones keeps runs repeatable. */
static uint64_t quotient(uint64_t a, uint64_t b, bool is_signed)
{
    if (b == 0)
        return UINT64_MAX;
    if (!is_signed)
        return a / b;
    return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t saturated(int64_t value)
{
    return CLAMP(value, INT32_MIN, INT32_MAX);
}

static uint64_t product24(uint64_t a, uint64_t b, struct type type)
{
    type.bits = 24;
    return extended(a, type) * extended(b, type);
}

/* dp4a and dp2a: parts of "a" times bytes of "b". The variant is the number of parts, plus 1 for .hi. */
static uint64_t dot_product(const struct instruction *in, uint64_t a, uint64_t b)
{
    unsigned n_parts = in->variant & ~1u;
    struct type part = {.bits = 32 / n_parts, .is_signed = in->type.is_signed};
    struct type byte = {.bits = 8, .is_signed = in->source_type.is_signed};
    uint64_t sum = 0;

    b >>= in->variant & 1 ? 16 : 0;
    for (unsigned i = 0; i < n_parts; i++)
        sum += extended(a >> i * part.bits, part) * extended(b >> i * 8, byte);
    return sum;
}

LANEWISE(add, a + b)
LANEWISE(subtract, a - b)
LANEWISE(add_saturating, saturated(sign_extended(a, 32) + sign_extended(b, 32)))
LANEWISE(subtract_saturating, saturated(sign_extended(a, 32) - sign_extended(b, 32)))
LANEWISE(multiply_low, (a * b))
LANEWISE(multiply_high, high_half(a, b, type))
LANEWISE(multiply_wide, (extended(a, type) * extended(b, type)))
LANEWISE(multiply_add_low, (a * b) + c)
LANEWISE(multiply_add_high, high_half(a, b, type) + c)
LANEWISE(multiply_add_wide, (extended(a, type) * extended(b, type)) + c)
LANEWISE(multiply24, product24(a, b, type) >> in->variant)
LANEWISE(multiply_add24, (product24(a, b, type) >> in->variant) + c)
LANEWISE(divide, quotient(extended(a, type), extended(b, type), type.is_signed))
LANEWISE(modulo, a - (b * quotient(extended(a, type), extended(b, type), type.is_signed)))
LANEWISE(negate, -a)
LANEWISE(absolute, sign_extended(a, type.bits) < 0 ? -a : a)
LANEWISE(minimum, is_less(a, b, type) ? a : b)
LANEWISE(maximum, is_less(a, b, type) ? b : a)
LANEWISE(add_difference, c + (is_less(a, b, type) ? b - a : a - b))
LANEWISE(add_dot_product, c + dot_product(in, a, b))

static void add_with_carry(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    const struct operand *operands = in->operands;
    unsigned bits = in->type.bits, how = in->variant;

    FOR_EACH_LANE (lane, mask) {
        uint64_t a = lanes_of(warp, operands + 1)[lane], b = lanes_of(warp, operands + 2)[lane];
        if (how & (ADDS_LOW | ADDS_HIGH)) {
            a = how & ADDS_LOW ? a * b : high_half(a, b, in->type);
            b = lanes_of(warp, operands + 3)[lane];
        }
        unsigned __int128 term =
            (unsigned __int128)truncated(b, bits) + (how & CARRY_IN && warp->carry >> lane & 1);
        unsigned __int128 result = how & SUBTRACTS ? truncated(a, bits) - term : truncated(a, bits) + term;
        lanes_of(warp, operands)[lane] = (uint64_t)result;
        if (how & CARRY_OUT)
            blend(&warp->carry, 1u << lane, result >> bits ? ALL_LANES : 0);
    }
}

const struct form ccl_forms_integer[] = {
    {"add", INT, "dss", 0, add, 0, FLOW_NEXT},
    {"sub", INT, "dss", 0, subtract, 0, FLOW_NEXT},
    {"add.sat", INT, "dss", 0, add_saturating, 0, FLOW_NEXT},
    {"sub.sat", INT, "dss", 0, subtract_saturating, 0, FLOW_NEXT},
    {"mul.lo", INT, "dss", 0, multiply_low, 0, FLOW_NEXT},
    {"mul.hi", INT, "dss", 0, multiply_high, 0, FLOW_NEXT},
    {"mul.wide", INT, "dss", 0, multiply_wide, 0, FLOW_NEXT},
    {"mad.lo", INT, "dsss", 0, multiply_add_low, 0, FLOW_NEXT},
    {"mad.hi", INT, "dsss", 0, multiply_add_high, 0, FLOW_NEXT},
    {"mad.wide", INT, "dsss", 0, multiply_add_wide, 0, FLOW_NEXT},
    {"mul24.lo", INT, "dss", 0, multiply24, 0, FLOW_NEXT},
    {"mul24.hi", INT, "dss", 0, multiply24, 16, FLOW_NEXT},
    {"mad24.lo", INT, "dsss", 0, multiply_add24, 0, FLOW_NEXT},
    {"mad24.hi", INT, "dsss", 0, multiply_add24, 16, FLOW_NEXT},
    {"div", INT, "dss", 0, divide, 0, FLOW_NEXT},
    {"rem", INT, "dss", 0, modulo, 0, FLOW_NEXT},
    {"neg", INT, "ds", 0, negate, 0, FLOW_NEXT},
    {"abs", INT, "ds", 0, absolute, 0, FLOW_NEXT},
    {"min", INT, "dss", 0, minimum, 0, FLOW_NEXT},
    {"max", INT, "dss", 0, maximum, 0, FLOW_NEXT},
    {"sad", INT, "dsss", 0, add_difference, 0, FLOW_NEXT},
    {"dp4a", INT, "dsss", 0, add_dot_product, 4, FLOW_NEXT},
    {"dp2a.lo", INT, "dsss", 0, add_dot_product, 2, FLOW_NEXT},
    {"dp2a.hi", INT, "dsss", 0, add_dot_product, 3, FLOW_NEXT},
    {"add.cc", INT, "dss", 0, add_with_carry, CARRY_OUT, FLOW_NEXT},
    {"addc", INT, "dss", 0, add_with_carry, CARRY_IN, FLOW_NEXT},
    {"addc.cc", INT, "dss", 0, add_with_carry, CARRY_IN | CARRY_OUT, FLOW_NEXT},
    {"sub.cc", INT, "dss", 0, add_with_carry, SUBTRACTS | CARRY_OUT, FLOW_NEXT},
    {"subc", INT, "dss", 0, add_with_carry, SUBTRACTS | CARRY_IN, FLOW_NEXT},
    {"subc.cc", INT, "dss", 0, add_with_carry, SUBTRACTS | CARRY_IN | CARRY_OUT, FLOW_NEXT},
    {"mad.lo.cc", INT, "dsss", 0, add_with_carry, ADDS_LOW | CARRY_OUT, FLOW_NEXT},
    {"mad.hi.cc", INT, "dsss", 0, add_with_carry, ADDS_HIGH | CARRY_OUT, FLOW_NEXT},
    {"madc.lo", INT, "dsss", 0, add_with_carry, ADDS_LOW | CARRY_IN, FLOW_NEXT},
    {"madc.hi", INT, "dsss", 0, add_with_carry, ADDS_HIGH | CARRY_IN, FLOW_NEXT},
    {"madc.lo.cc", INT, "dsss", 0, add_with_carry, ADDS_LOW | CARRY_IN | CARRY_OUT, FLOW_NEXT},
    {"madc.hi.cc", INT, "dsss", 0, add_with_carry, ADDS_HIGH | CARRY_IN | CARRY_OUT, FLOW_NEXT},
    {0},
};
