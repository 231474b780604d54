#include "rules/rule.h"

static void check_access(struct ccl_report *report, const struct ccl_traffic *traffic)
{
    struct ccl_finding *finding =
        traffic->pattern == CCL_PATTERN_INDIRECT ? ccl_report_add_access(report, CCL_NOTE, traffic) : NULL;

    if (!finding)
        return;
    finding->summary = "the lanes' addresses come from data, so the cost is undecided";
    finding->help = "it is cheap if neighbouring lanes get nearby indices; sorting the indices, or giving "
                    "each row a warp, brings that about";
}

const struct ccl_rule ccl_rule_indirect_access = {
    .name = "indirect-access",
    .severity = CCL_NOTE,
    .title = "The lanes' addresses come from data.",
    .explanation = "In a gather or a scatter, each lane loads its own index. The cost is anywhere from ideal "
                   "to one sector\n"
                   "per lane, and the source does not say which. Such an access is undecided, not clean.\n"
                   "\n"
                   "An index that all lanes share, such as the start of the warp's row, does not make an "
                   "access indirect.",
    .bad_example =
        "__global__ void gather(const float *table, const int *row, float *__restrict__ out, int width)\n"
        "{\n"
        "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
        "    for (int c = 0; c < width; c++)\n"
        "        out[c * gridDim.x * blockDim.x + i] = table[row[i] * width + c];\n"
        "}",
    .good_example =
        "__global__ void gather(const float *table, const int *row, float *__restrict__ out, int width)\n"
        "{\n"
        "    for (int c = threadIdx.x; c < width; c += blockDim.x)\n"
        "        out[blockIdx.x * width + c] = table[row[blockIdx.x] * width + c];\n"
        "}",
    .check_access = check_access,
};
