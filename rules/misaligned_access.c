#include "rules/phrases.h"

static void check_access(struct ccl_report *report, const struct ccl_traffic *traffic)
{
    if (traffic->access->space != CCL_SPACE_GLOBAL || traffic->pattern != CCL_PATTERN_MISALIGNED ||
        ccl_traffic_is_wasteful(traffic))
        return;
    struct ccl_finding *finding = ccl_report_add_access(report, CCL_NOTE, traffic);
    int lane = __builtin_ctz(traffic->example.lanes);

    if (!finding)
        return;
    finding->summary = ccl_phrase_cost(report->arena, traffic);
    finding->cause =
        ccl_arena_printf(report->arena,
                         "the lanes are contiguous but straddle an extra sector; in the request drawn, lane "
                         "%d starts %d bytes into one",
                         lane, (int)ccl_floor_mod(traffic->example.addresses[lane], CCL_SECTOR_BYTES));
    finding->picture = ccl_picture_sectors(report->arena, traffic);
    finding->help = "this is usually cheap; where it is not, pad rows and borders to multiples of 32 bytes";
}

const struct ccl_rule ccl_rule_misaligned_access = {
    .name = "misaligned-access",
    .severity = CCL_NOTE,
    .title = "Contiguous lanes straddle an extra sector.",
    .explanation = "A run of 32 floats that starts in the middle of a sector takes 5 sectors instead of 4. "
                   "The next warp\n"
                   "usually wants the rest of the extra one, so the cost is small. Stencils cannot avoid it; "
                   "rows of an\n"
                   "odd length can, with padding such as cudaMallocPitch gives.",
    .bad_example = "__global__ void clear(float *image)\n"
                   "{\n"
                   "    image[blockIdx.x * 1001 + threadIdx.x] = 0.0f;\n"
                   "}",
    .good_example = "__global__ void clear(float *image)\n"
                    "{\n"
                    "    image[blockIdx.x * 1008 + threadIdx.x] = 0.0f;\n"
                    "}",
    .check_access = check_access,
};
