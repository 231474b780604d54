/* Splitting an address with run-time pitches, which isl cannot express, into subscripts that it can:
 * 4 * (row * cols + col) becomes [row, col] with pitches [cols, 1] and a unit of 4 bytes. */
#ifndef CCL_POLYHEDRAL_DELINEARIZE_H
#define CCL_POLYHEDRAL_DELINEARIZE_H
#include "analyzer/symbolic/value.h"

enum { CCL_MAX_SUBSCRIPTS = 6 };

/* offset = unit_bytes * sum of subscripts[i] * pitches[i]. Each pitch divides the one before, and the last
 * is 1. */
struct ccl_subscripts {
    ccl_value subscripts[CCL_MAX_SUBSCRIPTS], pitches[CCL_MAX_SUBSCRIPTS];
    ccl_value extents[CCL_MAX_SUBSCRIPTS]; /* pitches[i - 1] / pitches[i]; NULL for the first */
    unsigned n_subscripts;
    int64_t unit_bytes;
};

/* Return false if the pitches form no such chain. The unit is "n_bytes" if that divides everything, else 1.
 */
bool ccl_delinearize(struct ccl_pool *pool, ccl_value offset, int n_bytes, struct ccl_subscripts *out);
#endif
