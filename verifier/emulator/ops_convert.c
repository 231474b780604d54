/* Conversions between types, and between state spaces. */
#include "verifier/emulator/floats.h"
#include "verifier/emulator/forms.h"
#include "verifier/emulator/machine.h"

#include <math.h>

/* A long double holds every 64-bit integer exactly. */
static long double integer_value(uint64_t bits, struct type type)
{
    return type.is_signed ? (long double)sign_extended(bits, type.bits)
                          : (long double)truncated(bits, type.bits);
}

static uint64_t clamped(long double value, struct type type)
{
    uint64_t highest = truncated(UINT64_MAX, type.bits - type.is_signed),
             lowest = type.is_signed ? ~highest : 0;

    if (isnan(value))
        return type.bits == 64 ? UINT64_C(1) << 63 : 0;
    if (value >= (long double)highest)
        return highest;
    if (value <= (long double)(int64_t)lowest)
        return lowest;
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

static double integral(double value, unsigned rounding)
{
    if (rounding <= ROUND_NEAREST)
        return rounding ? nearbyint(value) : value;
    return rounding == ROUND_ZERO ? trunc(value) : rounding == ROUND_DOWN ? floor(value) : ceil(value);
}

static uint64_t convert_element(const struct instruction *in, uint64_t bits)
{
    struct type from = in->source_type;

    if (!from.format) {
        long double value = integer_value(bits, from);
        if (!in->type.format)
            return clamped(value, in->type);
        return ccl_float_finish(in, in->type.format == FORMAT_F32 ? (float)value : (double)value);
    }
    bool flush = in->modifiers[MOD_FTZ] && from.format == FORMAT_F32;
    double value = integral(ccl_float_decode(from.format, bits, flush), in->modifiers[MOD_INTEGRAL]);
    return in->type.format ? ccl_float_finish(in, value) : clamped(value, in->type);
}

/* A pair is made from a pair, or from two values of which the first is the upper. */
static void convert(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    const uint64_t *first = lanes_of(warp, &in->operands[1]),
                   *last = lanes_of(warp, &in->operands[in->n_operands - 1]);
    unsigned upper_shift = in->source_type.is_pair ? element_bits(in->source_type) : 0;
    int saved = ccl_float_begin_rounding(in->modifiers[MOD_ROUNDING]);

    FOR_EACH_LANE (lane, mask) {
        uint64_t upper =
            in->type.is_pair ? convert_element(in, first[lane] >> upper_shift) << element_bits(in->type) : 0;
        lanes_of(warp, in->operands)[lane] = upper | convert_element(in, last[lane]);
    }
    ccl_float_end_rounding(saved);
}

LANEWISE(resize, extended(extended(a, in->source_type), type))
LANEWISE(resize_saturating, clamped(integer_value(a, in->source_type), type))
LANEWISE(round_away_to_tf32, isfinite(f32_of(a)) ? (a + 0x1000) & ~UINT64_C(0x1fff) : a)

/* Only shared and local addresses differ from their generic form, by lacking their window. */
static uint64_t window_of(const struct instruction *in)
{
    return in->modifiers[MOD_SPACE] == SPACE_SHARED  ? SHARED_WINDOW
           : in->modifiers[MOD_SPACE] == SPACE_LOCAL ? LOCAL_WINDOW
                                                     : 0;
}

LANEWISE(to_generic,
         window_of(in) ? window_of(in) | (uint32_t)(a + in->operands[1].offset) : a + in->operands[1].offset)
LANEWISE(from_generic, window_of(in) ? (uint32_t)a : a)

static enum space space_of(const struct machine *machine, uint64_t address)
{
    const struct region *region = ccl_memory_region_near(machine->memory, address);

    if (address >= SHARED_WINDOW && address < FUNCTION_WINDOW)
        return address < LOCAL_WINDOW       ? SPACE_SHARED
               : address < PARAMETER_WINDOW ? SPACE_LOCAL
                                            : SPACE_PARAMETER;
    return region && region->space == CCL_EMU_CONSTANT ? SPACE_CONSTANT : SPACE_GLOBAL;
}

static void test_space(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    FOR_EACH_LANE (lane, mask) {
        enum space space = space_of(warp->machine, lanes_of(warp, &in->operands[1])[lane]);
        set_predicate(warp, in->operands, 1u << lane, space == in->modifiers[MOD_SPACE] ? ALL_LANES : 0);
    }
}

#define CONVERTING (WITH(NEAREST) | WITH(ROUNDING) | WITH(INTEGRAL) | WITH(FTZ) | WITH(CLAMP) | WITH(FINITE))

const struct form ccl_forms_convert[] = {
    {"cvt", INT, "ds", 0, resize, 0, FLOW_NEXT},
    {"cvt.sat", INT, "ds", 0, resize_saturating, 0, FLOW_NEXT},
    {"cvt.rna", F32 | NARROW, "ds", 0, round_away_to_tf32, 0, FLOW_NEXT},
    {"cvt", DATA | NARROW, "ds dss", CONVERTING, convert, 0, FLOW_NEXT},
    {"cvta", INT, "ds dm", WITH(SPACE), to_generic, 0, FLOW_NEXT},
    {"cvta.to", INT, "ds", WITH(SPACE), from_generic, 0, FLOW_NEXT},
    {"isspacep", UNTYPED, "Ps", WITH(SPACE), test_space, 0, FLOW_NEXT},
    {0},
};
