/* The operations that symbolic values are made of, and what each does to numbers and to ranges. */
#ifndef CCL_SYMBOLIC_OPERATION_H
#define CCL_SYMBOLIC_OPERATION_H
#include "analyzer/symbolic/range.h"

enum ccl_value_op {
    CCL_VALUE_SUM, /* constant + coefficient * factor + ...; a number is a sum without terms */
    /* Leaves. */
    CCL_VALUE_INDEX,       /* a thread, block, lane or warp index, or a loop's iteration number */
    CCL_VALUE_SYMBOL,      /* one unknown for the whole launch: an argument, a dimension, an address */
    CCL_VALUE_PLACEHOLDER, /* a variable at the top of an iteration, while its loop is being solved */
    /* Values we cannot compute. Threads that agree on the one operand agree on the value. */
    CCL_VALUE_DATA,   /* (address) */
    CCL_VALUE_OPAQUE, /* (what it depends on) */
    /* Integers. Comparisons give 0 or 1. */
    CCL_VALUE_PRODUCT, /* (factor, other factors): a monomial, in order of id */
    CCL_VALUE_MUL,     /* a product too large to expand */
    CCL_VALUE_FLOOR_DIV,
    CCL_VALUE_FLOOR_MOD, /* both by a positive number */
    CCL_VALUE_DIV,
    CCL_VALUE_MOD, /* both as in C */
    CCL_VALUE_POWER_OF_TWO,
    CCL_VALUE_SHIFT_RIGHT,
    CCL_VALUE_BIT_AND,
    CCL_VALUE_BIT_OR,
    CCL_VALUE_BIT_XOR,
    CCL_VALUE_IS_NEGATIVE,
    CCL_VALUE_IS_ZERO,
    CCL_VALUE_BOTH,
    CCL_VALUE_SELECT, /* (condition, if true, if false) */
    CCL_VALUE_MIX,    /* differs wherever either operand does */
    /* Floating point, carried as the bits of a double. */
    CCL_VALUE_TO_REAL,
    CCL_VALUE_TO_INT,
    CCL_VALUE_TO_SINGLE,
    CCL_VALUE_REAL_ADD,
    CCL_VALUE_REAL_MUL,
    CCL_VALUE_REAL_DIV,
    CCL_VALUE_REAL_FLOOR,
    CCL_VALUE_REAL_LESS,
};

/* For operations from CCL_VALUE_PRODUCT on. Operands that an operation lacks are ignored. */
int64_t ccl_operation_apply(enum ccl_value_op op, int64_t a, int64_t b, int64_t c);
struct ccl_range ccl_operation_range(enum ccl_value_op op, const struct ccl_range operands[3]);

int64_t ccl_real_bits(double real);
#endif
