#include <inttypes.h>
#include "rules/rule.h"

/* An atomic tells threads apart, and may be meant to be repeated. */
static bool only_stores(const struct ccl_kernel_facts *kernel)
{
    bool has_store = false;

    for (unsigned i = 0; i < kernel->traffic->len; i++) {
        const struct ccl_traffic *traffic = &g_array_index(kernel->traffic, struct ccl_traffic, i);

        if (traffic->access->op == CCL_ATOMIC)
            return false;
        has_store |= traffic->access->op == CCL_STORE && traffic->access->space == CCL_SPACE_GLOBAL &&
                     traffic->pattern != CCL_PATTERN_NEVER;
    }
    return has_store;
}

static void check_axis(struct ccl_report *report, const struct ccl_launch *launch, enum ccl_builtin index,
                       unsigned axis)
{
    ccl_value extent = (index == CCL_THREAD_INDEX ? launch->block : launch->grid)[axis];
    const char *whole = index == CCL_THREAD_INDEX ? "block" : "grid", *name = ccl_builtin_name(index, axis);

    if (!ccl_value_is_number(extent) || extent->constant < 2 ||
        report->kernel->behaviour->reads[index][axis] || !only_stores(report->kernel))
        return;
    struct ccl_finding *finding =
        ccl_report_add(report, CCL_WARNING, launch->expr->span, (double)extent->constant);

    if (!finding)
        return;
    finding->summary = ccl_arena_printf(report->arena, "%" PRId64 " threads repeat each store of `%s`",
                                        extent->constant, launch->kernel->name);
    finding->cause = ccl_arena_printf(
        report->arena, "the %s has an extent of %" PRId64 " in %c, but the kernel never reads `%s`", whole,
        extent->constant, "xyz"[axis], name);
    finding->help = ccl_arena_printf(report->arena,
                                     "launch with an extent of 1 there, or use `%s` to share out the work; "
                                     "an update such as `+=` is a race as it stands",
                                     name);
}

static void check_launch(struct ccl_report *report, const struct ccl_launch *launch)
{
    for (unsigned axis = 0; axis < 3 && !report->kernel->behaviour->may_read_any_index; axis++) {
        check_axis(report, launch, CCL_THREAD_INDEX, axis);
        check_axis(report, launch, CCL_BLOCK_INDEX, axis);
    }
}

const struct ccl_rule ccl_rule_redundant_threads = {
    .name = "redundant-threads",
    .severity = CCL_WARNING,
    .title = "A launch has a dimension that its kernel never reads.",
    .explanation =
        "Threads that differ only in an index that the kernel ignores compute the same addresses and repeat\n"
        "each other's stores. At best that multiplies the work; with an update such as += it is a race.\n"
        "\n"
        "The finding stands at the launch. Kernels that use atomics, or call code that is out of view, are\n"
        "left alone.",
    .bad_example = "__global__ void twice(float *a) { a[blockIdx.x * blockDim.x + threadIdx.x] *= 2.0f; }\n"
                   "\n"
                   "void run(float *a, int n) { twice<<<n / 32, dim3(32, 8)>>>(a); }",
    .good_example = "__global__ void twice(float *a) { a[blockIdx.x * blockDim.x + threadIdx.x] *= 2.0f; }\n"
                    "\n"
                    "void run(float *a, int n) { twice<<<n / 256, 256>>>(a); }",
    .check_launch = check_launch,
};
