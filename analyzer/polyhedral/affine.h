/* Symbolic values as isl expressions over the iteration space of one access. */
#ifndef CCL_POLYHEDRAL_AFFINE_H
#define CCL_POLYHEDRAL_AFFINE_H
#include <isl/aff.h>
#include <isl/set.h>
#include "analyzer/symbolic/instance.h"

/* The space is [blockIdx.x, .y, .z, threadIdx.x, .y, .z, loop counters from the outermost].
 * Whatever is the same for the whole launch, but unknown, is a parameter. */
enum { CCL_BLOCK_DIMS = 0, CCL_THREAD_DIMS = 3, CCL_LOOP_DIMS = 6 };

struct ccl_affine {
    isl_ctx *ctx;
    isl_space *space;
    GPtrArray *indices;    /* the value of each dimension */
    GHashTable *converted; /* value -> isl_pw_aff, or NULL if it is not affine */
    bool has_unknown_grid;
    bool assumes_no_overflow; /* set once an unsigned wrap-around has been left out */
};

void ccl_affine_init(struct ccl_affine *affine, isl_ctx *ctx, const struct ccl_instance *instance,
                     const struct ccl_path *path);
void ccl_affine_clear(struct ccl_affine *affine);

/* NULL if the instance's value is not piecewise quasi-affine. */
__isl_give isl_pw_aff *ccl_affine_value(struct ccl_affine *affine, ccl_value value);
__isl_give isl_set *ccl_affine_condition(struct ccl_affine *affine, ccl_value condition);

/* Whether a value is one number for the whole launch. */
static inline bool ccl_value_is_parameter(ccl_value value)
{
    return !(value->flags & (CCL_HAS_INDEX | CCL_HAS_DATA | CCL_HAS_OPAQUE | CCL_HAS_PLACEHOLDER));
}
#endif
