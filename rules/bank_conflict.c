#include "rules/phrases.h"

static const char *advice_for(const struct ccl_traffic *traffic)
{
    if (traffic->has_assumed_pitch)
        return "this depends on the run-time pitch: one of an odd number of words has no conflict; give it "
               "with --param to decide";
    if (traffic->cause.along == CCL_ALONG_NOTHING)
        return "let neighbouring lanes use neighbouring words, for instance by folding the upper half of an "
               "array onto the lower";
    return "pad each row so that lanes are an odd number of elements apart, or swizzle the column with the "
           "row (`col ^ row`)";
}

/* Any odd pitch is free of conflicts, so one that rests on an assumed pitch is only a note. */
static void check_access(struct ccl_report *report, const struct ccl_traffic *traffic)
{
    if (traffic->access->space != CCL_SPACE_SHARED || traffic->pattern != CCL_PATTERN_STRIDED)
        return;
    bool is_warning = ccl_traffic_is_wasteful(traffic) && !traffic->has_assumed_pitch;
    struct ccl_finding *finding = ccl_report_add_access(report, is_warning ? CCL_WARNING : CCL_NOTE, traffic);

    if (!finding)
        return;
    finding->summary = ccl_phrase_cost(report->arena, traffic);
    finding->cause = ccl_phrase_distance(report->arena, traffic);
    finding->picture = ccl_picture_banks(report->arena, traffic);
    finding->help = advice_for(traffic);
}

const struct ccl_rule ccl_rule_bank_conflict = {
    .name = "bank-conflict",
    .severity = CCL_WARNING,
    .title = "Lanes want different words from one bank of shared memory.",
    .explanation =
        "Shared memory has 32 banks, and consecutive 4-byte words lie in consecutive banks. A bank delivers\n"
        "one word per wavefront, so a warp that walks down a column of a 32-wide tile takes 32 wavefronts\n"
        "instead of one. Lanes that want the same word do not conflict.\n"
        "\n"
        "The rule warns from 4 times the ideal. It is a note below that, and where the conflict rests on a\n"
        "pitch that is known only at run time. Costs are those of the source: the compiler may merge a\n"
        "thread's adjacent shared accesses into wider ones, which conflict less.",
    .bad_example = "__global__ void flip(float *a)\n"
                   "{\n"
                   "    __shared__ float tile[32][32];\n"
                   "    tile[threadIdx.y][threadIdx.x] = a[threadIdx.y * 32 + threadIdx.x];\n"
                   "    __syncthreads();\n"
                   "    a[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];\n"
                   "}\n"
                   "void run(float *a) { flip<<<1, dim3(32, 32)>>>(a); }",
    .good_example = "__global__ void flip(float *a)\n"
                    "{\n"
                    "    __shared__ float tile[32][33];\n"
                    "    tile[threadIdx.y][threadIdx.x] = a[threadIdx.y * 32 + threadIdx.x];\n"
                    "    __syncthreads();\n"
                    "    a[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];\n"
                    "}\n"
                    "void run(float *a) { flip<<<1, dim3(32, 32)>>>(a); }",
    .check_access = check_access,
};
