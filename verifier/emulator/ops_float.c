/* Floating-point arithmetic. Approximate instructions give the nearest result, not the hardware's. */
#include "verifier/emulator/floats.h"
#include "verifier/emulator/forms.h"
#include "verifier/emulator/machine.h"

#include <math.h>

enum function_code {
    ADD,
    SUB,
    MUL,
    DIV,
    FMA,
    MINIMUM,
    MAXIMUM,
    RCP,
    SQRT,
    RSQRT,
    SIN,
    COS,
    LG2,
    EX2,
    TANH,
    ABS,
    NEG
};

/* A double has more than twice the digits of the narrower formats, so rounding first to it changes no sum,
 * product, quotient or root. That does not hold for a single-precision fma. */
static double evaluate(const struct instruction *in, double a, double b, double c)
{
    switch ((enum function_code)in->variant) {
    case ADD:
        return a + b;
    case SUB:
        return a - b;
    case MUL:
        return a * b;
    case DIV:
        return a / b;
    case FMA:
        return in->type.format == FORMAT_F32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
    case MINIMUM:
        return in->modifiers[MOD_NAN] && isunordered(a, b) ? NAN : ccl_float_min(a, b);
    case MAXIMUM:
        return in->modifiers[MOD_NAN] && isunordered(a, b) ? NAN : ccl_float_max(a, b);
    case RCP:
        return 1 / a;
    case SQRT:
        return sqrt(a);
    case RSQRT:
        return 1 / sqrt(a);
    case SIN:
        return sin(a);
    case COS:
        return cos(a);
    case LG2:
        return log2(a);
    case EX2:
        return exp2(a);
    case TANH:
        return tanh(a);
    case ABS:
        return fabs(a);
    default:
        return -a;
    }
}

static uint64_t compute_element(const struct warp *warp, const struct instruction *in, uint32_t lane,
                                unsigned shift)
{
    double values[3] = {0};

    for (uint32_t i = 1; i < in->n_operands; i++)
        values[i - 1] = ccl_float_decode(in->type.format, lanes_of(warp, &in->operands[i])[lane] >> shift,
                                         in->modifiers[MOD_FTZ]);
    return ccl_float_finish(in, evaluate(in, values[0], values[1], values[2])) << shift;
}

static void compute(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    int saved = ccl_float_begin_rounding(in->modifiers[MOD_ROUNDING]);

    FOR_EACH_LANE (lane, mask)
        lanes_of(warp, in->operands)[lane] =
            compute_element(warp, in, lane, 0) | (in->type.is_pair ? compute_element(warp, in, lane, 16) : 0);
    ccl_float_end_rounding(saved);
}

static uint64_t sign_bits(struct type type)
{
    return type.is_pair ? 0x80008000 : UINT64_C(1) << (type.bits - 1);
}

/* The commonest forms, without the detour through double and the modifiers. */
LANEWISE(add_f32, bits_of_f32(f32_of(a) + f32_of(b)))
LANEWISE(sub_f32, bits_of_f32(f32_of(a) - f32_of(b)))
LANEWISE(mul_f32, bits_of_f32(f32_of(a) * f32_of(b)))
LANEWISE(div_f32, bits_of_f32(f32_of(a) / f32_of(b)))
LANEWISE(fma_f32, bits_of_f32(fmaf(f32_of(a), f32_of(b), f32_of(c))))
LANEWISE(add_f64, bits_of_f64(f64_of(a) + f64_of(b)))
LANEWISE(sub_f64, bits_of_f64(f64_of(a) - f64_of(b)))
LANEWISE(mul_f64, bits_of_f64(f64_of(a) * f64_of(b)))
LANEWISE(fma_f64, bits_of_f64(fma(f64_of(a), f64_of(b), f64_of(c))))
LANEWISE(clear_sign, (a & ~sign_bits(type)))
LANEWISE(flip_sign, a ^ sign_bits(type))
LANEWISE(copy_sign, (a & sign_bits(type)) | (b & ~sign_bits(type)))

#define ROUNDED (WITH(NEAREST) | WITH(ROUNDING) | WITH(FTZ) | WITH(CLAMP))

const struct form ccl_forms_float[] = {
    {"add", F32, "dss", WITH(NEAREST), add_f32, 0, FLOW_NEXT},
    {"sub", F32, "dss", WITH(NEAREST), sub_f32, 0, FLOW_NEXT},
    {"mul", F32, "dss", WITH(NEAREST), mul_f32, 0, FLOW_NEXT},
    {"div", F32, "dss", WITH(NEAREST), div_f32, 0, FLOW_NEXT},
    {"fma", F32, "dsss", WITH(NEAREST), fma_f32, 0, FLOW_NEXT},
    {"add", F64, "dss", WITH(NEAREST), add_f64, 0, FLOW_NEXT},
    {"sub", F64, "dss", WITH(NEAREST), sub_f64, 0, FLOW_NEXT},
    {"mul", F64, "dss", WITH(NEAREST), mul_f64, 0, FLOW_NEXT},
    {"fma", F64, "dsss", WITH(NEAREST), fma_f64, 0, FLOW_NEXT},
    {"abs", FLOAT, "ds", 0, clear_sign, 0, FLOW_NEXT},
    {"neg", FLOAT, "ds", 0, flip_sign, 0, FLOW_NEXT},
    {"copysign", FLOAT, "dss", 0, copy_sign, 0, FLOW_NEXT},
    {"add", FLOAT, "dss", ROUNDED, compute, ADD, FLOW_NEXT},
    {"sub", FLOAT, "dss", ROUNDED, compute, SUB, FLOW_NEXT},
    {"mul", FLOAT, "dss", ROUNDED, compute, MUL, FLOW_NEXT},
    {"div", FLOAT, "dss", ROUNDED, compute, DIV, FLOW_NEXT},
    {"fma", FLOAT, "dsss", ROUNDED, compute, FMA, FLOW_NEXT},
    {"mad", FLOAT, "dsss", ROUNDED, compute, FMA, FLOW_NEXT},
    {"min", FLOAT, "dss", WITH(FTZ) | WITH(NAN), compute, MINIMUM, FLOW_NEXT},
    {"max", FLOAT, "dss", WITH(FTZ) | WITH(NAN), compute, MAXIMUM, FLOW_NEXT},
    {"rcp", FLOAT, "ds", ROUNDED, compute, RCP, FLOW_NEXT},
    {"sqrt", FLOAT, "ds", ROUNDED, compute, SQRT, FLOW_NEXT},
    {"rsqrt", FLOAT, "ds", ROUNDED, compute, RSQRT, FLOW_NEXT},
    {"sin", FLOAT, "ds", ROUNDED, compute, SIN, FLOW_NEXT},
    {"cos", FLOAT, "ds", ROUNDED, compute, COS, FLOW_NEXT},
    {"lg2", FLOAT, "ds", ROUNDED, compute, LG2, FLOW_NEXT},
    {"ex2", FLOAT, "ds", ROUNDED, compute, EX2, FLOW_NEXT},
    {"tanh", FLOAT, "ds", ROUNDED, compute, TANH, FLOW_NEXT},
    {"abs", FLOAT, "ds", WITH(FTZ), compute, ABS, FLOW_NEXT},
    {"neg", FLOAT, "ds", WITH(FTZ), compute, NEG, FLOW_NEXT},
    {0},
};
