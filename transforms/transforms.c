#include "transforms/transform.h"

const struct ccl_transform ccl_transforms[] = {
    {"remap-threads", ccl_plan_swap_with_y, false},
    {"remap-threads", ccl_plan_swap_with_z, false},
    {"remap-threads", ccl_plan_reorder_split, false},
    {"pad-shared", ccl_plan_pad_shared, false},
    {"interleave-loop", ccl_plan_interleave_chunks, false},
    {"interleave-loop", ccl_plan_interleave_rows, false},
    {"vectorize", ccl_plan_vectorize, false},
    {"stage-shared", ccl_plan_stage_rows, true},
    {"stage-shared", ccl_plan_stage_transpose, true},
    {"warp-per-row", ccl_plan_warp_per_row, false},
    {NULL, NULL, false},
};
