/* The number that a symbolic value stands for, once each of its unknowns has one. */
#ifndef CCL_VERIFIER_VERIFY_NUMBERS_H
#define CCL_VERIFIER_VERIFY_NUMBERS_H
#include "analyzer/symbolic/substitute.h"

/* Indices, symbols, and whatever the evaluator could not compute. */
bool ccl_value_is_free(ccl_value value);

/* Add those in "value", which may be NULL, that the array does not hold yet. */
void ccl_value_list_free(ccl_value value, GPtrArray *found);

typedef int64_t ccl_number_source(ccl_value unknown, const void *data);
int64_t ccl_value_compute(ccl_value value, ccl_number_source *number_of, const void *data);
#endif
