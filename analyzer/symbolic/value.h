/* Symbolic values: polynomials over indices and unknowns, with division, bits and choices as factors.
 * Values are immutable and interned in a pool, so equal expressions are equal pointers.
 * Integers are ideal; where C would wrap, the evaluator asks for it with ccl_value_wrap. */
#ifndef CCL_SYMBOLIC_VALUE_H
#define CCL_SYMBOLIC_VALUE_H
#include "analyzer/model/tree.h"
#include "analyzer/symbolic/operation.h"

/* What a value depends on, anywhere inside it. */
enum {
    CCL_HAS_THREAD = 1 << 0, /* differs between the threads of a block */
    CCL_HAS_BLOCK = 1 << 1,  /* or between blocks; a warp's number counts as this */
    CCL_HAS_COUNTER = 1 << 2,
    CCL_HAS_SYMBOL = 1 << 3,
    CCL_HAS_DATA = 1 << 4,
    CCL_HAS_OPAQUE = 1 << 5,
    CCL_HAS_PLACEHOLDER = 1 << 6,
    /* These three stop at DATA and OPAQUE. */
    CCL_HAS_UNKNOWN_REAL = 1 << 7,
    CCL_HAS_ARRAY = 1 << 8, /* the address of memory that threads share */
    CCL_HAS_LOCAL = 1 << 9, /* the address of a thread's own variable */
    CCL_HAS_INDEX = CCL_HAS_THREAD | CCL_HAS_BLOCK | CCL_HAS_COUNTER,
    CCL_HAS_UNKNOWN = CCL_HAS_SYMBOL | CCL_HAS_DATA | CCL_HAS_OPAQUE | CCL_HAS_PLACEHOLDER,
};

#define CCL_WRAP_MODULUS (INT64_C(1) << 32)

struct ccl_term {
    int64_t coefficient;
    const struct ccl_value *factor; /* never a sum */
};

struct ccl_value {
    enum ccl_value_op op;
    unsigned id, hash, flags, depth;
    struct ccl_range range;
    const struct ccl_value *operands[3];
    /* Every value reads as a sum; one that is not has itself as its only term. */
    int64_t constant;
    const struct ccl_term *terms;
    unsigned n_terms;
    /* Leaves, DATA and OPAQUE: */
    const char *name;     /* for OPAQUE, why we cannot compute it */
    enum ccl_space space; /* of the array that a symbol is the address of */
    bool is_aligned;      /* that array is known to start on a 256-byte boundary */
    void *owner;          /* whatever the maker of a leaf wants to find from it */
};

typedef const struct ccl_value *ccl_value;
struct ccl_pool;

struct ccl_pool *ccl_pool_new(void);
/* A pool for proofs, which have to hold for other values of the user's macros and named constants too. */
struct ccl_pool *ccl_pool_new_general(void);
bool ccl_pool_is_general(const struct ccl_pool *pool);
/* In a general pool: the one symbol for a constant of this name and present value. */
ccl_value ccl_pool_constant(struct ccl_pool *pool, const char *name, int64_t number);
void ccl_pool_free(struct ccl_pool *pool);
struct ccl_arena *ccl_pool_arena(struct ccl_pool *pool);

/* A leaf unlike any other. The caller may fill in the fields for leaves. */
struct ccl_value *ccl_value_leaf(struct ccl_pool *pool, enum ccl_value_op op, const char *name,
                                 unsigned flags, struct ccl_range range);
/* A fresh DATA or OPAQUE value. */
struct ccl_value *ccl_value_unknown(struct ccl_pool *pool, enum ccl_value_op op, const char *name,
                                    ccl_value operand, struct ccl_range range);
/* A value that differs in every thread, for use as an operand of the above. */
ccl_value ccl_value_anything(struct ccl_pool *pool);

ccl_value ccl_value_number(struct ccl_pool *pool, int64_t number);
/* a + factor * b */
ccl_value ccl_value_add_scaled(struct ccl_pool *pool, ccl_value a, int64_t factor, ccl_value b);
ccl_value ccl_value_add(struct ccl_pool *pool, ccl_value a, ccl_value b);
ccl_value ccl_value_sub(struct ccl_pool *pool, ccl_value a, ccl_value b);
ccl_value ccl_value_offset(struct ccl_pool *pool, ccl_value a, int64_t number);
ccl_value ccl_value_scale(struct ccl_pool *pool, ccl_value a, int64_t factor);
ccl_value ccl_value_mul(struct ccl_pool *pool, ccl_value a, ccl_value b);
/* The node as it is, folded only if its range is one number. Prefer ccl_value_make. */
ccl_value ccl_value_node(struct ccl_pool *pool, enum ccl_value_op op, ccl_value a, ccl_value b, ccl_value c);

/* Any operation from CCL_VALUE_PRODUCT on, simplified. Operands that it lacks are NULL. */
ccl_value ccl_value_make(struct ccl_pool *pool, enum ccl_value_op op, ccl_value a, ccl_value b, ccl_value c);
ccl_value ccl_value_floor_div(struct ccl_pool *pool, ccl_value a, int64_t divisor);
ccl_value ccl_value_floor_mod(struct ccl_pool *pool, ccl_value a, int64_t divisor);
ccl_value ccl_value_wrap(struct ccl_pool *pool, ccl_value a, unsigned n_bits, bool is_signed);
ccl_value ccl_value_less(struct ccl_pool *pool, ccl_value a, ccl_value b);
ccl_value ccl_value_equal(struct ccl_pool *pool, ccl_value a, ccl_value b);
ccl_value ccl_value_not(struct ccl_pool *pool, ccl_value condition);
ccl_value ccl_value_both(struct ccl_pool *pool, ccl_value a, ccl_value b);
ccl_value ccl_value_either(struct ccl_pool *pool, ccl_value a, ccl_value b);
ccl_value ccl_value_select(struct ccl_pool *pool, ccl_value condition, ccl_value a, ccl_value b);
/* Either operand may be NULL. */
ccl_value ccl_value_mix(struct ccl_pool *pool, ccl_value a, ccl_value b);

static inline bool ccl_value_is_number(ccl_value value)
{
    return value->n_terms == 0;
}

static inline bool ccl_value_is(ccl_value value, int64_t number)
{
    return ccl_value_is_number(value) && value->constant == number;
}

static inline bool ccl_value_is_uncomputable(ccl_value value)
{
    return value->op == CCL_VALUE_DATA || value->op == CCL_VALUE_OPAQUE;
}

/* A reduction modulo 2^32, as unsigned arithmetic makes. */
static inline bool ccl_value_is_wrap(ccl_value value)
{
    return value->op == CCL_VALUE_FLOOR_MOD && value->operands[1]->constant == CCL_WRAP_MODULUS;
}

/* The coefficient of "factor" in the sum, or 0. */
int64_t ccl_value_coefficient(ccl_value value, ccl_value factor);

/* Append in C-like notation. */
void ccl_value_print(ccl_value value, GString *out);
#endif
