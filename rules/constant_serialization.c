#include "rules/phrases.h"

static void check_access(struct ccl_report *report, const struct ccl_traffic *traffic)
{
    if (traffic->access->space != CCL_SPACE_CONSTANT || !ccl_traffic_is_wasteful(traffic))
        return;
    struct ccl_finding *finding = ccl_report_add_access(report, CCL_WARNING, traffic);

    if (!finding)
        return;
    finding->summary =
        ccl_arena_printf(report->arena, "%.3g different constant addresses per request, served one at a time",
                         traffic->actual);
    finding->cause = ccl_phrase_distance(report->arena, traffic);
    finding->help = ccl_arena_printf(report->arena,
                                     "declare `%s` as `__device__ const`, or copy it to shared memory first",
                                     traffic->access->array);
}

const struct ccl_rule ccl_rule_constant_serialization = {
    .name = "constant-serialization",
    .severity = CCL_WARNING,
    .title = "Lanes read different addresses of constant memory.",
    .explanation = "Constant memory is built to give one value to a whole warp. Each further address takes "
                   "another pass,\n"
                   "so the pattern that is best in global memory, one element per lane, is the worst here.\n"
                   "\n"
                   "The rule fires when lanes read 8 or more different addresses.",
    .bad_example = "__constant__ float window[256];\n"
                   "\n"
                   "__global__ void taper(float *frames)\n"
                   "{\n"
                   "    frames[blockIdx.x * 256 + threadIdx.x] *= window[threadIdx.x];\n"
                   "}",
    .good_example = "__device__ float window[256];\n"
                    "\n"
                    "__global__ void taper(float *frames)\n"
                    "{\n"
                    "    frames[blockIdx.x * 256 + threadIdx.x] *= window[threadIdx.x];\n"
                    "}",
    .check_access = check_access,
};
