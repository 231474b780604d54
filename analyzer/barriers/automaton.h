/* The hardware's sixteen barriers, run on a block's steps. A warp counts as 32 threads while any lane lives.
 * A barrier without a count waits for the warps that have not exited; one with a count forgives no exit. */
#ifndef CCL_BARRIERS_AUTOMATON_H
#define CCL_BARRIERS_AUTOMATON_H
#include "analyzer/barriers/unroll.h"

/* Each warp runs as far ahead as it can, the lowest first and then the highest first. A warp whose further
 * steps are unknown is taken to be slow, which it may be. */
bool ccl_automaton_finds_misuse(const struct ccl_block_steps *block, struct ccl_misuse *out);
#endif
