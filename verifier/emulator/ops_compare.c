/* Comparisons and selections. */
#include "verifier/emulator/floats.h"
#include "verifier/emulator/forms.h"
#include "verifier/emulator/machine.h"

#include <math.h>

enum { TEST_ZERO = 1, TEST_SUBNORMAL = 2, TEST_NORMAL = 4, TEST_INFINITE = 8, TEST_NAN = 16 };

static uint32_t select_relations(unsigned wanted, uint32_t less, uint32_t equal, uint32_t greater)
{
    return (wanted & LESS ? less : 0) | (wanted & EQUAL ? equal : 0) | (wanted & GREATER ? greater : 0) |
           (wanted & UNORDERED ? ~(less | equal | greater) : 0);
}

VECTORIZED static uint32_t compare_integers(const uint64_t *a, const uint64_t *b, struct type type,
                                            unsigned wanted)
{
    uint64_t unused_bits = 64 - type.bits, sign = (uint64_t)type.is_signed << 63, less = 0, equal = 0;

#pragma omp simd reduction(| : less, equal)
    for (uint64_t lane = 0; lane < N_LANES; lane++) {
        uint64_t x = a[lane] << unused_bits ^ sign, y = b[lane] << unused_bits ^ sign;
        less |= (uint64_t)(x < y) << lane;
        equal |= (uint64_t)(x == y) << lane;
    }
    return select_relations(wanted, less, equal, ~(less | equal));
}

VECTORIZED static uint32_t compare_singles(const uint64_t *a, const uint64_t *b, unsigned wanted)
{
    uint32_t less = 0, equal = 0, greater = 0;

#pragma omp simd reduction(| : less, equal, greater)
    for (int lane = 0; lane < N_LANES; lane++) {
        float x = f32_of(a[lane]), y = f32_of(b[lane]);
        less |= (uint32_t)(x < y) << lane;
        equal |= (uint32_t)(x == y) << lane;
        greater |= (uint32_t)(x > y) << lane;
    }
    return select_relations(wanted, less, equal, greater);
}

/* Return the lanes in which the comparison holds for element "half" of operands[0] and operands[1]. */
static uint32_t compare(const struct warp *warp, const struct instruction *in, const struct operand *operands,
                        uint32_t mask, unsigned half)
{
    const uint64_t *a = lanes_of(warp, operands), *b = lanes_of(warp, operands + 1);
    struct type type = in->source_type;
    uint32_t holds = 0;

    if (!type.format)
        return compare_integers(a, b, type, in->modifiers[MOD_COMPARE]);
    if (type.format == FORMAT_F32 && !in->modifiers[MOD_FTZ])
        return compare_singles(a, b, in->modifiers[MOD_COMPARE]);
    FOR_EACH_LANE (lane, mask) {
        double x = ccl_float_decode(type.format, a[lane] >> 16 * half, in->modifiers[MOD_FTZ]);
        double y = ccl_float_decode(type.format, b[lane] >> 16 * half, in->modifiers[MOD_FTZ]);
        if (in->modifiers[MOD_COMPARE] & (x < y ? LESS : x == y ? EQUAL : x > y ? GREATER : UNORDERED))
            holds |= 1u << lane;
    }
    return holds;
}

static uint32_t combine(const struct warp *warp, const struct instruction *in, uint32_t holds)
{
    unsigned operation = in->modifiers[MOD_OPERATION];
    uint32_t other = operation ? predicate_of(warp, &in->operands[in->n_operands - 1]) : 0;

    return operation == OP_AND ? holds & other : operation == OP_OR ? holds | other : holds ^ other;
}

static void set_one_predicate(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    set_predicate(warp, in->operands, mask, combine(warp, in, compare(warp, in, in->operands + 1, mask, 0)));
}

/* The second is the comparison of the upper halves of a pair, or else the opposite of the first. */
static void set_two_predicates(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    uint32_t holds = compare(warp, in, in->operands + 2, mask, 0);
    uint32_t second =
        combine(warp, in, in->type.is_pair ? compare(warp, in, in->operands + 2, mask, 1) : ~holds);

    set_predicate(warp, in->operands, mask, combine(warp, in, holds));
    set_predicate(warp, in->operands + 1, mask, second);
}

static void set_value(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    bool is_pair = in->source_type.is_pair;
    uint64_t truth = in->type.format ? ccl_float_encode(in->type.format, 1, false)
                     : is_pair       ? UINT16_MAX
                                     : UINT32_MAX;
    uint32_t low = combine(warp, in, compare(warp, in, in->operands + 1, mask, 0));
    uint32_t high = is_pair ? combine(warp, in, compare(warp, in, in->operands + 1, mask, 1)) : 0;

    FOR_EACH_LANE (lane, mask)
        lanes_of(warp, in->operands)[lane] = (low >> lane & 1) * truth | (high >> lane & 1) * truth << 16;
}

static void select_by_predicate(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    const uint64_t *choices[] = {lanes_of(warp, &in->operands[2]), lanes_of(warp, &in->operands[1])};
    uint64_t *result = lanes_of(warp, in->operands);
    uint32_t holds = predicate_of(warp, &in->operands[3]);

    FOR_EACH_LANE (lane, mask)
        result[lane] = choices[holds >> lane & 1][lane];
}

LANEWISE(select_by_sign, (in->source_type.format ? f32_of(c) >= 0 : sign_extended(c, 32) >= 0) ? a : b)

static void test_class(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    FOR_EACH_LANE (lane, mask) {
        uint64_t bits = lanes_of(warp, &in->operands[1])[lane];
        double value = ccl_float_decode(in->type.format, bits, false);
        unsigned class = isnan(value)                                         ? TEST_NAN
                         : isinf(value)                                       ? TEST_INFINITE
                         : value == 0                                         ? TEST_ZERO
                         : ccl_float_decode(in->type.format, bits, true) == 0 ? TEST_SUBNORMAL
                                                                              : TEST_NORMAL;
        set_predicate(warp, in->operands, 1u << lane, in->variant & class ? ALL_LANES : 0);
    }
}

#define COMPARING (WITH(COMPARE) | WITH(OPERATION) | WITH(FTZ))

const struct form ccl_forms_compare[] = {
    {"setp", DATA, "Pss Pssq", COMPARING, set_one_predicate, 0, FLOW_NEXT},
    {"setp", DATA, "P|Pss P|Pssq", COMPARING, set_two_predicates, 0, FLOW_NEXT},
    {"set", DATA, "dss dssq", COMPARING, set_value, 0, FLOW_NEXT},
    {"selp", DATA, "dssq", 0, select_by_predicate, 0, FLOW_NEXT},
    {"slct", DATA, "dsss", 0, select_by_sign, 0, FLOW_NEXT},
    {"testp.finite", FLOAT, "Ps", 0, test_class, TEST_ZERO | TEST_SUBNORMAL | TEST_NORMAL, FLOW_NEXT},
    {"testp.infinite", FLOAT, "Ps", 0, test_class, TEST_INFINITE, FLOW_NEXT},
    {"testp.number", FLOAT, "Ps", 0, test_class, TEST_NAN - 1, FLOW_NEXT},
    {"testp.notanumber", FLOAT, "Ps", 0, test_class, TEST_NAN, FLOW_NEXT},
    {"testp.normal", FLOAT, "Ps", 0, test_class, TEST_ZERO | TEST_NORMAL, FLOW_NEXT},
    {"testp.subnormal", FLOAT, "Ps", 0, test_class, TEST_SUBNORMAL, FLOW_NEXT},
    {0},
};
