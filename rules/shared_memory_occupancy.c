#include <inttypes.h>
#include "analyzer/lifetimes/sharing.h"
#include "rules/rule.h"

enum { TURN_BARRIERS = 4 };
#define MIN_GAIN 1.5
#define MAX_SHARE 0.6

struct check {
    struct ccl_report *report;
    struct ccl_demand demand;
    int n_registers;
    const struct ccl_timeline *timeline;
};

static bool is_gain(const struct check *check, struct ccl_demand after)
{
    return ccl_demand_occupancy(after, check->n_registers).n_warps >=
           MIN_GAIN * ccl_demand_occupancy(check->demand, 0).n_warps;
}

static struct ccl_finding *add_finding(const struct check *check, const char *cure, struct ccl_demand after)
{
    struct ccl_report *report = check->report;
    struct ccl_occupancy now = ccl_demand_occupancy(check->demand, 0), then = ccl_demand_occupancy(after, 0);
    struct ccl_finding *finding = ccl_report_add(
        report, CCL_NOTE, report->kernel->behaviour->kernel->name_span, (double)now.max_warps / now.n_warps);

    if (!finding)
        return NULL;
    finding->summary = ccl_arena_printf(
        report->arena,
        "%" PRId64 " bytes of shared memory for %d threads leave at most %d of %d warps resident on sm_%d",
        check->demand.static_bytes + check->demand.dynamic_bytes, check->demand.n_threads, now.n_warps,
        now.max_warps, check->demand.arch);
    finding->help = ccl_arena_printf(
        report->arena,
        "%s, for up to %d warps if a thread needs at most %d registers; try `--transform multiplex-shared`",
        cure, then.n_warps, then.max_registers);
    return finding;
}

static bool check_overlay(const struct check *check)
{
    g_autofree struct ccl_overlay *overlay = g_new(struct ccl_overlay, 1);

    ccl_overlay_find(check->timeline, ccl_timeline_static_arrays(check->timeline), overlay);
    if (!is_gain(check, ccl_overlay_demand(overlay, check->demand)))
        return false;
    struct ccl_finding *finding =
        add_finding(check, "put them in a union", ccl_overlay_demand(overlay, check->demand));
    const struct ccl_union *largest = &overlay->unions[0];
    g_autofree char *first = ccl_timeline_names(check->timeline, largest->phases[0]),
                    *rest = ccl_timeline_names(check->timeline, largest->arrays & ~largest->phases[0]);

    if (finding)
        finding->cause = ccl_arena_printf(check->report->arena, "%s %s never live together with %s", first,
                                          __builtin_popcountll(largest->phases[0]) > 1 ? "are" : "is", rest);
    return true;
}

static bool check_turns(const struct check *check, struct ccl_turns turns)
{
    struct ccl_demand after = ccl_turns_demand(&turns, check->demand, TURN_BARRIERS);

    if (turns.share > MAX_SHARE || !turns.shared || !is_gain(check, after))
        return false;
    struct ccl_finding *finding = add_finding(check, "let two blocks take turns on one allocation", after);
    g_autofree char *names = ccl_timeline_names(check->timeline, turns.shared);

    if (finding)
        finding->cause = ccl_arena_printf(
            check->report->arena, "%s %s live for only about %.0f%% of the kernel's work (estimated)", names,
            __builtin_popcountll(turns.shared) > 1 ? "are" : "is", MAX(100 * turns.share, 1));
    return true;
}

static void check_lifetimes(struct check *check)
{
    const struct ccl_kernel_facts *facts = check->report->kernel;
    struct ccl_pool *pool = ccl_pool_new_general();
    struct ccl_behaviour *behaviour = ccl_behaviour_new(pool, facts->behaviour->kernel);
    struct ccl_timeline *for_any_block = ccl_timeline_new(behaviour, NULL), *for_this_block = NULL;

    check->timeline = for_any_block;
    if (!for_any_block->obstacle && !check_overlay(check) && !behaviour->may_read_any_index) {
        check->timeline = for_this_block = ccl_timeline_new(behaviour, facts->shapes.blocks[0]);
        if (!check_turns(check, ccl_turns_with_copies(for_this_block, 0)))
            check_turns(check, ccl_turns_split(for_this_block, MAX_SHARE));
    }
    ccl_timeline_free(for_this_block);
    ccl_timeline_free(for_any_block);
    ccl_behaviour_free(behaviour);
    ccl_pool_free(pool);
}

static bool is_always_one_block(const struct ccl_kernel_facts *facts)
{
    for (unsigned i = 0; i < facts->launches->len; i++)
        for (int axis = 0; axis < 3; axis++)
            if (!ccl_value_is(((const struct ccl_launch *)facts->launches->pdata[i])->grid[axis], 1))
                return false;
    return facts->launches->len;
}

static void check_kernel(struct ccl_report *report)
{
    const struct ccl_kernel_facts *facts = report->kernel;
    const struct ccl_function *kernel = facts->behaviour->kernel;

    if (!facts->options || facts->shapes.source == CCL_BLOCK_INFERRED || kernel->guess_group)
        return;
    struct check check = {report, ccl_demand_of(facts), .n_registers = 0};
    struct ccl_occupancy now = ccl_demand_occupancy(check.demand, 0);

    if (now.limiter != CCL_LIMIT_SHARED || !now.n_warps || 2 * now.n_warps > now.max_warps ||
        !check.demand.is_dynamic_known || is_always_one_block(facts))
        return;
    check.n_registers = ccl_kernel_guess_registers(kernel);
    check_lifetimes(&check);
}

#define EXAMPLE(declarations)                                                                                \
    "__global__ void __launch_bounds__(128) mirror(float *a, int *b)\n"                                      \
    "{\n" declarations "    for (int i = threadIdx.x; i < 4096; i += 128)\n"                                 \
    "        reals[i] = a[blockIdx.x * 4096 + i];\n"                                                         \
    "    __syncthreads();\n"                                                                                 \
    "    for (int i = threadIdx.x; i < 4096; i += 128)\n"                                                    \
    "        a[blockIdx.x * 4096 + i] = reals[4095 - i];\n"                                                  \
    "    __syncthreads();\n"                                                                                 \
    "    for (int i = threadIdx.x; i < 4096; i += 128)\n"                                                    \
    "        labels[i] = b[blockIdx.x * 4096 + i];\n"                                                        \
    "    __syncthreads();\n"                                                                                 \
    "    for (int i = threadIdx.x; i < 4096; i += 128)\n"                                                    \
    "        b[blockIdx.x * 4096 + i] = labels[4095 - i];\n"                                                 \
    "}"

const struct ccl_rule ccl_rule_shared_memory_occupancy = {
    .name = "shared-memory-occupancy",
    .severity = CCL_NOTE,
    .title = "Shared memory limits resident warps, and is live for only part of the kernel.",
    .explanation = "A block keeps its shared memory until it ends, used or not, so a large allocation keeps "
                   "other blocks\n"
                   "off the multiprocessor and leaves few warps to hide latency.\n"
                   "\n"
                   "The note appears if shared memory leaves at most half of the target's warps resident, "
                   "and one and a\n"
                   "half times as many would fit if arrays that are never live together were overlaid, or if "
                   "two blocks\n"
                   "took turns on arrays that are live for at most 60% of the work. `--transform "
                   "multiplex-shared` makes\n"
                   "either change. Nothing is compiled, so registers may turn out to be the next limit.",
    .bad_example = EXAMPLE("    __shared__ float reals[4096];\n"
                           "    __shared__ int labels[4096];\n"),
    .good_example = EXAMPLE("    __shared__ union { float reals[4096]; int labels[4096]; } overlay;\n"
                            "    auto &reals = overlay.reals;\n"
                            "    auto &labels = overlay.labels;\n"),
    .check_kernel = check_kernel,
};
