/* The rewrites. Each proves itself legal for one instantiation and makes its edits in the plan. */
#ifndef CCL_TRANSFORMS_TRANSFORM_H
#define CCL_TRANSFORMS_TRANSFORM_H
#include "transforms/plan.h"

/* What a rewrite has to earn back, by a margin where no GPU can time it. The last kind saves no sectors, so
 * it applies only when it is asked for or timed faster. */
enum ccl_overhead { CCL_ADDS_NOTHING, CCL_ADDS_ARITHMETIC, CCL_ADDS_BARRIERS, CCL_NEEDS_TIMING };

enum ccl_trait {
    CCL_COULD_REPEAT = 1,    /* on its own result, so even when asked for it has to lessen the waste */
    CCL_NEEDS_NO_FAULT = 2,  /* when asked for, it also takes a kernel with no finding */
    CCL_HAS_LIBRARY = 4,     /* the helpers that it puts above the kernel are tested apart */
    CCL_CURES_SPILLS = 8,    /* with a GPU to time it, it is tried on kernels that spill */
    CCL_PICKS_ITS_FORM = 16, /* by its own rule, which only a GPU's times overturn */
};

struct ccl_transform {
    const char *name; /* shared by the forms of one rewrite */
    /* False with no refusal means that the kernel has nothing of this kind. */
    bool (*plan)(struct ccl_plan *plan);
    enum ccl_overhead overhead;
    unsigned traits;
    const char *note; /* with a GPU to time it, it is tried on kernels with a finding of this rule */
};

/* Simplest first, and ending in a NULL name. */
extern const struct ccl_transform ccl_transforms[];

/* A set of rows of that table. */
typedef uint64_t ccl_forms;

static inline ccl_forms ccl_form_of(const struct ccl_transform *transform)
{
    return (ccl_forms)1 << (transform - ccl_transforms);
}

bool ccl_plan_swap_with_y(struct ccl_plan *plan);
bool ccl_plan_swap_with_z(struct ccl_plan *plan);
bool ccl_plan_swap_across_blocks(struct ccl_plan *plan);
bool ccl_plan_reorder_split(struct ccl_plan *plan);
bool ccl_plan_pad_shared(struct ccl_plan *plan);
bool ccl_plan_swizzle_vectors(struct ccl_plan *plan);
bool ccl_plan_swizzle_words(struct ccl_plan *plan);
bool ccl_plan_interleave_chunks(struct ccl_plan *plan);
bool ccl_plan_interleave_rows(struct ccl_plan *plan);
bool ccl_plan_vectorize(struct ccl_plan *plan);
bool ccl_plan_stage_rows(struct ccl_plan *plan);
bool ccl_plan_stage_transpose(struct ccl_plan *plan);
bool ccl_plan_stage_records(struct ccl_plan *plan);
bool ccl_plan_warp_per_row(struct ccl_plan *plan);
bool ccl_plan_stage_in_pipeline(struct ccl_plan *plan);
bool ccl_plan_loaders_in_ring(struct ccl_plan *plan);
bool ccl_plan_loaders_in_two_teams(struct ccl_plan *plan);
bool ccl_plan_loaders_with_one_buffer(struct ccl_plan *plan);
bool ccl_plan_overlay_shared(struct ccl_plan *plan);
bool ccl_plan_fuse_blocks(struct ccl_plan *plan);
bool ccl_plan_fuse_blocks_in_pipeline(struct ccl_plan *plan);
bool ccl_plan_fuse_blocks_with_private_part(struct ccl_plan *plan);
bool ccl_plan_hoist_loads(struct ccl_plan *plan);
bool ccl_plan_prefetch_loads(struct ccl_plan *plan);
bool ccl_plan_partition_warps(struct ccl_plan *plan);
#endif
