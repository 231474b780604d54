#include "verifier/emulator/floats.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

static const struct layout {
    int exponent_bits, fraction_bits;
    double largest;
} layouts[] = {
    [FORMAT_F16] = {5, 10, 65504},    [FORMAT_BF16] = {8, 7, 0x1.fep127},   [FORMAT_F32] = {8, 23, FLT_MAX},
    [FORMAT_F64] = {11, 52, DBL_MAX}, [FORMAT_TF32] = {8, 10, 0x1.ffcp127}, [FORMAT_E4M3] = {4, 3, 448},
    [FORMAT_E5M2] = {5, 2, 57344},
};

enum { TF32_PADDING_BITS = 13 };

static int lowest_exponent(const struct layout *layout)
{
    return 2 - (1 << (layout->exponent_bits - 1));
}

static double flushed(enum float_format format, double value)
{
    return fabs(value) < ldexp(1, lowest_exponent(&layouts[format])) ? copysign(0, value) : value;
}

/* e4m3 has no infinity: it spends its top exponent on numbers, but for one NaN. */
static double decode_small(enum float_format format, uint64_t bits)
{
    const struct layout *layout = &layouts[format];
    int unit = 1 << layout->fraction_bits, top = (1 << layout->exponent_bits) - 1;
    int fraction = (int)(bits & (unit - 1)), exponent = (int)(bits >> layout->fraction_bits & top);
    double magnitude = ldexp(exponent ? unit + fraction : fraction,
                             MAX(exponent - 1, 0) + lowest_exponent(layout) - layout->fraction_bits);

    if (magnitude > layout->largest)
        magnitude = fraction ? NAN : INFINITY;
    return bits >> (layout->exponent_bits + layout->fraction_bits) & 1 ? -magnitude : magnitude;
}

double ccl_float_decode(enum float_format format, uint64_t bits, bool flush)
{
    double value = format == FORMAT_F64                            ? f64_of(bits)
                   : format == FORMAT_F32 || format == FORMAT_TF32 ? f32_of(bits)
                                                                   : decode_small(format, bits);

    return flush ? flushed(format, value) : value;
}

/* Whether the current mode rounds a finite overflow of this sign to infinity, not to the largest number. */
static bool overflows_to_infinity(double value)
{
    int mode = fegetround();

    return mode == FE_TONEAREST || mode == (value > 0 ? FE_UPWARD : FE_DOWNWARD);
}

static uint64_t encode_small(const struct layout *layout, double value)
{
    int lowest = lowest_exponent(layout), width = layout->exponent_bits + layout->fraction_bits;
    uint64_t sign = (uint64_t)(signbit(value) != 0) << width;
    uint64_t infinity = ((UINT64_C(1) << layout->exponent_bits) - 1) << layout->fraction_bits;

    if (!isfinite(value))
        return isnan(value) ? (UINT64_C(1) << width) - 1 : sign | infinity;
    int exponent = value == 0 ? lowest : MAX(ilogb(value), lowest);
    double significand = fabs(nearbyint(ldexp(value, layout->fraction_bits - exponent)));
    if (ldexp(significand, exponent - layout->fraction_bits) > layout->largest)
        return sign | (infinity - !overflows_to_infinity(value));
    return sign | (((uint64_t)(exponent - lowest) << layout->fraction_bits) + (uint64_t)significand);
}

uint64_t ccl_float_encode(enum float_format format, double value, bool flush)
{
    uint64_t bits = format == FORMAT_F64   ? bits_of_f64(value)
                    : format == FORMAT_F32 ? bits_of_f32((float)value)
                                           : encode_small(&layouts[format], value);

    if (format == FORMAT_TF32)
        bits <<= TF32_PADDING_BITS;
    if (flush && ccl_float_decode(format, bits, true) == 0)
        return ccl_float_encode(format, copysign(0, value), false);
    return bits;
}

uint64_t ccl_float_finish(const struct instruction *in, double value)
{
    double largest = layouts[in->type.format].largest;

    if (in->modifiers[MOD_CLAMP] == CLAMP_SATURATE)
        value = value > 0 ? MIN(value, 1) : 0;
    if (in->modifiers[MOD_CLAMP] == CLAMP_RELU && value <= 0)
        value = 0;
    if (in->modifiers[MOD_FINITE] && fabs(value) > largest)
        value = copysign(largest, value);
    return ccl_float_encode(in->type.format, value, in->modifiers[MOD_FTZ]);
}

int ccl_float_begin_rounding(unsigned rounding)
{
    if (rounding <= ROUND_NEAREST)
        return -1;
    int saved = fegetround();
    fesetround(rounding == ROUND_ZERO ? FE_TOWARDZERO : rounding == ROUND_DOWN ? FE_DOWNWARD : FE_UPWARD);
    return saved;
}

void ccl_float_end_rounding(int saved)
{
    if (saved >= 0)
        fesetround(saved);
}

double ccl_float_min(double a, double b)
{
    return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

double ccl_float_max(double a, double b)
{
    return isnan(b) || a > b || (a == b && !signbit(a)) ? a : b;
}
