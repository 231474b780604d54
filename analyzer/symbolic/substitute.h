/* Searching and rewriting symbolic values. Each shared part is handled once. */
#ifndef CCL_SYMBOLIC_SUBSTITUTE_H
#define CCL_SYMBOLIC_SUBSTITUTE_H
#include "analyzer/symbolic/value.h"

struct ccl_substitution {
    struct ccl_pool *pool;
    GHashTable *results; /* value -> value: the bindings, and then everything rewritten so far */
    unsigned flags;      /* values with none of these are left alone */
    bool drops_wraps;    /* assume that unsigned arithmetic does not wrap */
};

struct ccl_substitution ccl_substitution_new(struct ccl_pool *pool, unsigned flags);
void ccl_substitution_clear(struct ccl_substitution *substitution);

/* Bind before the first ccl_substitute. */
void ccl_substitution_bind(struct ccl_substitution *substitution, ccl_value from, ccl_value to);
ccl_value ccl_substitute(struct ccl_substitution *substitution, ccl_value value);
ccl_value ccl_substitute_one(struct ccl_pool *pool, ccl_value value, ccl_value from, ccl_value to);

/* Call "visit" once on each part that has one of "flags", parents first. It returns whether to look inside.
 */
typedef bool ccl_value_visitor(ccl_value value, void *data);
void ccl_value_walk(ccl_value value, unsigned flags, ccl_value_visitor *visit, void *data);

bool ccl_value_contains(ccl_value value, ccl_value part);

/* The array that an address points into, or NULL if it comes from data. */
ccl_value ccl_value_array(ccl_value address);
#endif
