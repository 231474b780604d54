/* Values of a general pool as numbers, for one block shape and the constants as they are now. */
#ifndef CCL_LIFETIMES_PRESENT_H
#define CCL_LIFETIMES_PRESENT_H
#include "analyzer/barriers/lanes.h"

struct ccl_present {
    const struct ccl_behaviour *behaviour;
    const int *block; /* NULL leaves the shape unknown */
    struct ccl_valuation *valuation;
    GPtrArray *constants; /* the symbols that have been given a number */
};

struct ccl_present ccl_present_new(const struct ccl_behaviour *behaviour, const int *block);
void ccl_present_clear(struct ccl_present *present);

/* Give their numbers to the constants in a value, or on a path. */
void ccl_present_learn(struct ccl_present *present, ccl_value value);
void ccl_present_learn_path(struct ccl_present *present, const struct ccl_path *path);
/* Stand for the threads of one warp, and return its lanes. */
uint32_t ccl_present_enter_warp(struct ccl_present *present, int warp);
void ccl_present_forget(struct ccl_present *present, ccl_value counter);

/* The length of a constant's name, which "=" and its number follow; 0 for any other value. */
int ccl_constant_name_length(ccl_value value);
#endif
