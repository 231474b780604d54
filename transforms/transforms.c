#include "transforms/transform.h"

#define LOADERS (CCL_NEEDS_NO_FAULT | CCL_HAS_LIBRARY | CCL_PICKS_ITS_FORM)
#define OCCUPANCY "shared-memory-occupancy"
#define SERIALIZED "serialized-loads"

const struct ccl_transform ccl_transforms[] = {
    {"remap-threads", ccl_plan_swap_with_y, CCL_ADDS_NOTHING, CCL_COULD_REPEAT, NULL},
    {"remap-threads", ccl_plan_swap_with_z, CCL_ADDS_NOTHING, CCL_COULD_REPEAT, NULL},
    {"remap-threads", ccl_plan_swap_across_blocks, CCL_ADDS_NOTHING, CCL_COULD_REPEAT, NULL},
    {"remap-threads", ccl_plan_reorder_split, CCL_ADDS_NOTHING, CCL_COULD_REPEAT, NULL},
    {"pad-shared", ccl_plan_pad_shared, CCL_ADDS_NOTHING, CCL_COULD_REPEAT, NULL},
    {"pad-shared", ccl_plan_swizzle_vectors, CCL_ADDS_ARITHMETIC, CCL_COULD_REPEAT, NULL},
    {"pad-shared", ccl_plan_swizzle_words, CCL_ADDS_ARITHMETIC, CCL_COULD_REPEAT, NULL},
    {"interleave-loop", ccl_plan_interleave_chunks, CCL_ADDS_NOTHING, 0, NULL},
    {"interleave-loop", ccl_plan_interleave_rows, CCL_ADDS_NOTHING, 0, NULL},
    {"vectorize", ccl_plan_vectorize, CCL_ADDS_NOTHING, 0, NULL},
    {"stage-shared", ccl_plan_stage_rows, CCL_ADDS_BARRIERS, 0, NULL},
    {"stage-shared", ccl_plan_stage_in_pipeline, CCL_ADDS_BARRIERS, 0, NULL},
    {"stage-shared", ccl_plan_stage_transpose, CCL_ADDS_BARRIERS, 0, NULL},
    {"stage-shared", ccl_plan_stage_records, CCL_ADDS_BARRIERS, 0, NULL},
    {"warp-per-row", ccl_plan_warp_per_row, CCL_ADDS_NOTHING, 0, NULL},
    {"warp-specialize", ccl_plan_loaders_in_ring, CCL_ADDS_BARRIERS, LOADERS, NULL},
    {"warp-specialize", ccl_plan_loaders_in_two_teams, CCL_ADDS_BARRIERS, LOADERS, NULL},
    {"warp-specialize", ccl_plan_loaders_with_one_buffer, CCL_ADDS_BARRIERS, LOADERS, NULL},
    {"multiplex-shared", ccl_plan_overlay_shared, CCL_NEEDS_TIMING, CCL_NEEDS_NO_FAULT, OCCUPANCY},
    {"multiplex-shared", ccl_plan_fuse_blocks, CCL_NEEDS_TIMING, CCL_NEEDS_NO_FAULT, OCCUPANCY},
    {"multiplex-shared", ccl_plan_fuse_blocks_in_pipeline, CCL_NEEDS_TIMING, CCL_NEEDS_NO_FAULT, OCCUPANCY},
    {"multiplex-shared", ccl_plan_fuse_blocks_with_private_part, CCL_NEEDS_TIMING, CCL_NEEDS_NO_FAULT,
     OCCUPANCY},
    {"hoist-loads", ccl_plan_hoist_loads, CCL_NEEDS_TIMING, CCL_NEEDS_NO_FAULT, SERIALIZED},
    {"hoist-loads", ccl_plan_prefetch_loads, CCL_NEEDS_TIMING, CCL_NEEDS_NO_FAULT, SERIALIZED},
    {"partition-warps", ccl_plan_partition_warps, CCL_NEEDS_TIMING,
     CCL_NEEDS_NO_FAULT | CCL_HAS_LIBRARY | CCL_CURES_SPILLS, NULL},
    {NULL, NULL, CCL_ADDS_NOTHING, 0, NULL},
};

G_STATIC_ASSERT(G_N_ELEMENTS(ccl_transforms) <= 8 * sizeof(ccl_forms));
