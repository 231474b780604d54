/* Moves, logic, shifts and bit fields. */
#include "verifier/emulator/forms.h"
#include "verifier/emulator/machine.h"

enum { FUNNEL_LEFT = 1, FUNNEL_CLAMPS = 2 };

static uint64_t shifted_right(uint64_t a, uint32_t amount, struct type type)
{
    if (type.is_signed)
        return sign_extended(a, type.bits) >> MIN(amount, 63);
    return amount < 64 ? truncated(a, type.bits) >> amount : 0;
}

static uint64_t funnel_shifted(uint64_t low, uint64_t high, uint32_t amount, unsigned how)
{
    uint64_t both = high << 32 | (uint32_t)low;

    amount = how & FUNNEL_CLAMPS ? MIN(amount, 32) : amount % 32;
    return how & FUNNEL_LEFT ? both << amount >> 32 : both >> amount;
}

static unsigned significant_bits(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}

static uint64_t top_bit(uint64_t a, struct type type, bool as_shift)
{
    uint64_t value = extended(a, type);
    unsigned n_bits = significant_bits(type.is_signed && (int64_t)value < 0 ? ~value : value);

    return n_bits == 0 ? UINT32_MAX : as_shift ? type.bits - n_bits : n_bits - 1;
}

static uint64_t reversed(uint64_t a, unsigned bits)
{
    uint64_t result = 0;

    for (unsigned i = 0; i < bits; i++)
        result = result << 1 | (a >> i & 1);
    return result;
}

static uint64_t extracted(uint64_t a, uint8_t start, uint8_t length, struct type type)
{
    uint64_t field = shifted_right(a, start, type);

    type.bits = MIN(length, type.bits);
    return length ? extended(field, type) : 0;
}

static uint64_t inserted(uint64_t field, uint64_t base, uint8_t start, uint8_t length)
{
    if (length == 0 || start >= 64)
        return base;
    uint64_t mask = truncated(UINT64_MAX, MIN(length, 64)) << start;
    return (base & ~mask) | (field << start & mask);
}

static uint64_t permuted(uint64_t a, uint64_t b, uint64_t selectors)
{
    uint64_t bytes = b << 32 | (uint32_t)a, result = 0;

    for (unsigned i = 0; i < 4; i++, selectors >>= 4) {
        uint64_t byte = bytes >> selectors % 8 * 8 & 0xff;
        result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << i * 8;
    }
    return result;
}

static uint64_t looked_up(uint64_t a, uint64_t b, uint64_t c, uint64_t table)
{
    uint64_t result = 0;

    for (unsigned row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

/* fns: the position of the set bit that is "offset" such bits from "base". */
static uint64_t nth_set_bit(uint32_t bits, uint32_t base, int64_t offset)
{
    int step = offset < 0 ? -1 : 1;

    if (offset == 0)
        return base < 32 && bits >> base & 1 ? base : UINT32_MAX;
    for (; base < 32; base += step)
        if (bits >> base & 1 && (offset -= step) == 0)
            return base;
    return UINT32_MAX;
}

LANEWISE(move, a)
LANEWISE(move_address, a + in->operands[1].offset)
LANEWISE(bitwise_and, (a & b))
LANEWISE(bitwise_or, a | b)
LANEWISE(bitwise_xor, a ^ b)
LANEWISE(bitwise_not, ~a)
LANEWISE(logical_not, !truncated(a, type.bits))
LANEWISE(look_up, looked_up(a, b, c, e))
LANEWISE(shift_left, (uint32_t)b < 64 ? a << (uint32_t)b : 0)
LANEWISE(shift_right, shifted_right(a, b, type))
LANEWISE(funnel_shift, funnel_shifted(a, b, c, in->variant))
LANEWISE(count_ones, __builtin_popcountll(truncated(a, type.bits)))
LANEWISE(count_leading_zeros, type.bits - significant_bits(truncated(a, type.bits)))
LANEWISE(find_top_bit, top_bit(a, type, in->variant))
LANEWISE(find_nth_bit, nth_set_bit(a, b, sign_extended(c, 32)))
LANEWISE(reverse, reversed(a, type.bits))
LANEWISE(extract, extracted(a, b, c, type))
LANEWISE(insert, inserted(a, b, c, e))
LANEWISE(permute, permuted(a, b, c))

static void pack(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    unsigned n_parts = in->n_operands - 1, bits = in->type.bits / n_parts;

    FOR_EACH_LANE (lane, mask) {
        uint64_t whole = 0;
        for (unsigned i = 0; i < n_parts; i++)
            whole |= truncated(lanes_of(warp, &in->operands[1 + i])[lane], bits) << i * bits;
        lanes_of(warp, in->operands)[lane] = whole;
    }
}

static void unpack(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    unsigned n_parts = in->n_operands - 1, bits = in->type.bits / n_parts;

    FOR_EACH_LANE (lane, mask) {
        uint64_t whole = lanes_of(warp, &in->operands[n_parts])[lane];
        for (unsigned i = 0; i < n_parts; i++)
            lanes_of(warp, &in->operands[i])[lane] = whole >> i * bits;
    }
}

/* The variant is a truth table, as for lop3. */
static void combine_predicates(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    uint32_t a = predicate_of(warp, &in->operands[1]), b = predicate_of(warp, &in->operands[2]);

    set_predicate(warp, in->operands, mask, looked_up(a, b, 0, in->variant));
}

enum { TABLE_A = 0xf0, TABLE_B = 0xcc };

const struct form ccl_forms_bits[] = {
    {"mov", DATA, "ds d{s}", 0, move, 0, FLOW_NEXT},
    {"mov", INT, "dm", 0, move_address, 0, FLOW_NEXT},
    {"mov", INT, "d{ss} d{ssss}", 0, pack, 0, FLOW_NEXT},
    {"mov", INT, "{dd}s {dddd}s", 0, unpack, 0, FLOW_NEXT},
    {"mov", PRED, "Pq", 0, combine_predicates, TABLE_A, FLOW_NEXT},
    {"not", PRED, "Pq", 0, combine_predicates, 0xff ^ TABLE_A, FLOW_NEXT},
    {"and", PRED, "Pqq", 0, combine_predicates, (TABLE_A & TABLE_B), FLOW_NEXT},
    {"or", PRED, "Pqq", 0, combine_predicates, TABLE_A | TABLE_B, FLOW_NEXT},
    {"xor", PRED, "Pqq", 0, combine_predicates, TABLE_A ^ TABLE_B, FLOW_NEXT},
    {"and", INT, "dss", 0, bitwise_and, 0, FLOW_NEXT},
    {"or", INT, "dss", 0, bitwise_or, 0, FLOW_NEXT},
    {"xor", INT, "dss", 0, bitwise_xor, 0, FLOW_NEXT},
    {"not", INT, "ds", 0, bitwise_not, 0, FLOW_NEXT},
    {"cnot", INT, "ds", 0, logical_not, 0, FLOW_NEXT},
    {"lop3", INT, "dssss", 0, look_up, 0, FLOW_NEXT},
    {"shl", INT, "dss", 0, shift_left, 0, FLOW_NEXT},
    {"shr", INT, "dss", 0, shift_right, 0, FLOW_NEXT},
    {"shf.l.wrap", INT, "dsss", 0, funnel_shift, FUNNEL_LEFT, FLOW_NEXT},
    {"shf.l.clamp", INT, "dsss", 0, funnel_shift, FUNNEL_LEFT | FUNNEL_CLAMPS, FLOW_NEXT},
    {"shf.r.wrap", INT, "dsss", 0, funnel_shift, 0, FLOW_NEXT},
    {"shf.r.clamp", INT, "dsss", 0, funnel_shift, FUNNEL_CLAMPS, FLOW_NEXT},
    {"popc", INT, "ds", 0, count_ones, 0, FLOW_NEXT},
    {"clz", INT, "ds", 0, count_leading_zeros, 0, FLOW_NEXT},
    {"bfind", INT, "ds", 0, find_top_bit, false, FLOW_NEXT},
    {"bfind.shiftamt", INT, "ds", 0, find_top_bit, true, FLOW_NEXT},
    {"fns", INT, "dsss", 0, find_nth_bit, 0, FLOW_NEXT},
    {"brev", INT, "ds", 0, reverse, 0, FLOW_NEXT},
    {"bfe", INT, "dsss", 0, extract, 0, FLOW_NEXT},
    {"bfi", INT, "dssss", 0, insert, 0, FLOW_NEXT},
    {"prmt", INT, "dsss", 0, permute, 0, FLOW_NEXT},
    {0},
};
