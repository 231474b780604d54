/* Where one plausible number for an unknown is not enough: the other cases that an access is measured in.
 * Each list holds struct ccl_variant, and is the caller's to free. */
#ifndef CCL_COST_VARIANTS_H
#define CCL_COST_VARIANTS_H
#include "analyzer/symbolic/instance.h"

struct ccl_variant {
    ccl_value unknown; /* of the access's behaviour */
    int64_t number;
};

/* Run-time factors of the distance between lanes that are often 1, unlike the pitch of a row. */
GArray *ccl_variants_find_steps(struct ccl_instance *instance, const struct ccl_access *access);

/* The values at which run-time flags choose another way of placing the lanes. */
GArray *ccl_variants_find_choices(struct ccl_instance *instance, const struct ccl_access *access);
#endif
