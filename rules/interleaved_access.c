#include <inttypes.h>
#include "rules/phrases.h"

static const char *advice_for(struct ccl_arena *arena, const struct ccl_traffic *traffic)
{
    int64_t stride_bytes = ABS(traffic->stride.distance_bytes);

    if (stride_bytes <= 16 && (stride_bytes & (stride_bytes - 1)) == 0)
        return ccl_arena_printf(
            arena,
            "one access of a type aligned to %" PRId64
            " bytes, such as a vector type or an `alignas` struct, would fetch them at once",
            stride_bytes);
    return "if this kernel is limited by memory, keep each field in an array of its own, or group the fields "
           "in aligned pieces of 16 bytes";
}

static void check_access(struct ccl_report *report, const struct ccl_traffic *traffic)
{
    if (!ccl_traffic_is_wasteful(traffic) || !ccl_traffic_is_interleaved(traffic))
        return;
    struct ccl_finding *finding = ccl_report_add_access(report, CCL_NOTE, traffic);

    if (!finding)
        return;
    finding->summary = ccl_phrase_cost(report->arena, traffic);
    finding->cause = ccl_arena_printf(
        report->arena,
        "lanes are %" PRId64
        " bytes apart, but each thread uses %d of those bytes, so the cache hides most of this",
        ABS(traffic->stride.distance_bytes), traffic->n_used_bytes);
    finding->picture = ccl_picture_sectors(report->arena, traffic);
    finding->help = advice_for(report->arena, traffic);
}

const struct ccl_rule ccl_rule_interleaved_access = {
    .name = "interleaved-access",
    .severity = CCL_NOTE,
    .title = "Lanes are a few bytes apart, and each thread uses the bytes in between.",
    .explanation = "Reading an array of small structs field by field makes every access strided, but the "
                   "sectors that one\n"
                   "access fetches serve the next from the cache. The cost is extra requests rather than "
                   "extra traffic,\n"
                   "and changing the layout often gains little.\n"
                   "\n"
                   "The rule fires instead of uncoalesced-access when lanes are at most 64 bytes apart and "
                   "the thread's\n"
                   "neighbouring loads (for a store: its stores) use more than half of the bytes between.",
    .bad_example = "__global__ void mix(const float *stereo, float *mono)\n"
                   "{\n"
                   "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                   "    mono[i] = stereo[2 * i] + stereo[2 * i + 1];\n"
                   "}",
    .good_example = "__global__ void mix(const float2 *stereo, float *mono)\n"
                    "{\n"
                    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                    "    float2 pair = stereo[i];\n"
                    "    mono[i] = pair.x + pair.y;\n"
                    "}",
    .check_access = check_access,
};
