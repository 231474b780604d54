/* Choosing what a buffer or a variable holds, from its type and from what the kernel does with it. */
#ifndef CCL_VERIFIER_VERIFY_SEEDS_H
#define CCL_VERIFIER_VERIFY_SEEDS_H
#include "verifier/verify/recipe.h"

struct ccl_seeding {
    const struct ccl_recipe *recipe;
    int64_t smallest_size, largest_size; /* of the launch's arguments */
};

struct ccl_seed ccl_seed_for(const struct ccl_seeding *seeding, const char *name,
                             const struct ccl_type *element, struct ccl_array_use use);

/* Whether a scalar is the hidden integer inside a half-precision number. */
bool ccl_leaf_is_half(const struct ccl_leaf *leaf);
#endif
