#include "rules/rule.h"

static void check_access(struct ccl_report *report, const struct ccl_traffic *traffic)
{
    struct ccl_finding *finding =
        traffic->pattern == CCL_PATTERN_UNKNOWN ? ccl_report_add_access(report, CCL_NOTE, traffic) : NULL;

    if (!finding)
        return;
    finding->summary = "the cost of this access is undecided";
    finding->cause = traffic->obstacle;
}

const struct ccl_rule ccl_rule_unanalyzed_access = {
    .name = "unanalyzed-access",
    .severity = CCL_NOTE,
    .title = "The address is beyond the model.",
    .explanation =
        "The address depends on something that differs between lanes and that the analysis cannot compute: "
        "a\n"
        "function whose body is out of view, a variable that changes irregularly in a loop, floating-point\n"
        "arithmetic on run-time values, or inline assembly. The message says which. The access may be\n"
        "perfectly coalesced; it is undecided, not clean.",
    .bad_example = "__device__ int position(int i);\n"
                   "\n"
                   "__global__ void clear(float *a)\n"
                   "{\n"
                   "    a[position(threadIdx.x)] = 0.0f;\n"
                   "}",
    .good_example = "__device__ int position(int i) { return blockIdx.x * blockDim.x + i; }\n"
                    "\n"
                    "__global__ void clear(float *a)\n"
                    "{\n"
                    "    a[position(threadIdx.x)] = 0.0f;\n"
                    "}",
    .check_access = check_access,
};
