/* Private: floating-point formats. Every value of every format fits a double exactly. */
#ifndef CCL_VERIFIER_EMULATOR_FLOATS_H
#define CCL_VERIFIER_EMULATOR_FLOATS_H
#include "verifier/emulator/program.h"

#include <string.h>

static inline float f32_of(uint64_t bits)
{
    return (union {
               uint32_t bits;
               float value;
           }){.bits = (uint32_t)bits}
        .value;
}

static inline double f64_of(uint64_t bits)
{
    return (union {
               uint64_t bits;
               double value;
           }){.bits = bits}
        .value;
}

/* Every NaN result is one canonical value, so that results do not depend on the host or on operand order. */
static inline uint64_t bits_of_f32(float value)
{
    return value != value ? 0x7fffffff
                          : (union {
                                float value;
                                uint32_t bits;
                            }){.value = value}
                                .bits;
}

static inline uint64_t bits_of_f64(double value)
{
    return value != value ? UINT64_C(0xfff8000000000000)
                          : (union {
                                double value;
                                uint64_t bits;
                            }){.value = value}
                                .bits;
}

/* The width of one element of "type", which may be a pair. */
static inline unsigned element_bits(struct type type)
{
    return type.is_pair ? type.bits / 2 : type.bits;
}

/* "flush" turns a subnormal into a zero of the same sign. */
double ccl_float_decode(enum float_format format, uint64_t bits, bool flush);

/* Round in the current mode. */
uint64_t ccl_float_encode(enum float_format format, double value, bool flush);

/* Encode a result of "in", after its .sat, .relu, .satfinite and .ftz. */
uint64_t ccl_float_finish(const struct instruction *in, double value);

/* Set the host's rounding mode from an enum rounding, or 0 for none, and return what undoes it. */
int ccl_float_begin_rounding(unsigned rounding);
void ccl_float_end_rounding(int saved);

/* PTX's minimum and maximum: a NaN loses, and -0 is below +0. */
double ccl_float_min(double a, double b);
double ccl_float_max(double a, double b);
#endif
