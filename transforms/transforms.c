#include "transforms/transform.h"

const struct ccl_transform ccl_transforms[] = {
    {"remap-threads", ccl_plan_swap_with_y, CCL_ADDS_NOTHING},
    {"remap-threads", ccl_plan_swap_with_z, CCL_ADDS_NOTHING},
    {"remap-threads", ccl_plan_swap_across_blocks, CCL_ADDS_NOTHING},
    {"remap-threads", ccl_plan_reorder_split, CCL_ADDS_NOTHING},
    {"pad-shared", ccl_plan_pad_shared, CCL_ADDS_NOTHING},
    {"pad-shared", ccl_plan_swizzle_vectors, CCL_ADDS_ARITHMETIC},
    {"pad-shared", ccl_plan_swizzle_words, CCL_ADDS_ARITHMETIC},
    {"interleave-loop", ccl_plan_interleave_chunks, CCL_ADDS_NOTHING},
    {"interleave-loop", ccl_plan_interleave_rows, CCL_ADDS_NOTHING},
    {"vectorize", ccl_plan_vectorize, CCL_ADDS_NOTHING},
    {"stage-shared", ccl_plan_stage_rows, CCL_ADDS_BARRIERS},
    {"stage-shared", ccl_plan_stage_in_pipeline, CCL_ADDS_BARRIERS},
    {"stage-shared", ccl_plan_stage_transpose, CCL_ADDS_BARRIERS},
    {"stage-shared", ccl_plan_stage_records, CCL_ADDS_BARRIERS},
    {"warp-per-row", ccl_plan_warp_per_row, CCL_ADDS_NOTHING},
    {CCL_WARP_SPECIALIZE, ccl_plan_loaders_in_ring, CCL_ADDS_BARRIERS},
    {CCL_WARP_SPECIALIZE, ccl_plan_loaders_in_two_teams, CCL_ADDS_BARRIERS},
    {CCL_WARP_SPECIALIZE, ccl_plan_loaders_with_one_buffer, CCL_ADDS_BARRIERS},
    {NULL, NULL, CCL_ADDS_NOTHING},
};
