#include "analyzer/polyhedral/relation.h"
#include "rules/phrases.h"

enum { MAX_OPERATIONS_FOR_ADVICE = 1500 };

static bool has_sparse_footprint(const struct ccl_traffic *traffic)
{
    if (traffic->certainty == CCL_CERTAINTY_MEASURED)
        return !traffic->is_dense;
    struct ccl_relation *relation = ccl_relation_new(traffic->instance, traffic->access);

    relation->max_operations = MAX_OPERATIONS_FOR_ADVICE;
    bool is_dense, is_sparse = ccl_relation_is_dense(relation, &is_dense) == CCL_OK && !is_dense;

    ccl_relation_free(relation);
    return is_sparse;
}

static const char *advice_on_step(struct ccl_arena *arena, const struct ccl_traffic *traffic)
{
    if (traffic->step->op != CCL_VALUE_SYMBOL)
        return "this depends on a stride that is loaded at run time: nothing is wasted where that is one "
               "element";
    return ccl_arena_printf(
        arena, "nothing is wasted where `%s` is one element, as it often is; give it with --param to decide",
        traffic->step->name);
}

/* The axis of the block along which another access of the kernel, spread by the same variable, is contiguous.
 */
static const char *better_axis(const struct ccl_kernel_facts *kernel, const struct ccl_cause *cause)
{
    for (unsigned i = 0; cause->variable && i < kernel->traffic->len; i++) {
        const struct ccl_traffic *other = &g_array_index(kernel->traffic, struct ccl_traffic, i);

        if (other->access->space == CCL_SPACE_GLOBAL && ccl_traffic_is_wasteful(other) &&
            other->cause.along == CCL_ALONG_THREADS && !g_str_equal(other->cause.along_name, "threadIdx.x") &&
            !g_strcmp0(other->cause.variable, cause->variable))
            return other->cause.along_name;
    }
    return NULL;
}

/* In a kernel that partition-warps has written, `threadIdx.y` picks a part of the work. */
static bool is_team(const struct ccl_kernel_facts *kernel)
{
    struct ccl_span body = kernel->behaviour->kernel->span;

    return body.source && g_strstr_len(body.source->text + body.begin, body.end - body.begin, "::is_spare");
}

static const char *advice_for(struct ccl_arena *arena, const struct ccl_kernel_facts *kernel,
                              const struct ccl_traffic *traffic)
{
    const struct ccl_cause *cause = &traffic->cause;
    const struct ccl_access *access = traffic->access;

    if (traffic->pattern == CCL_PATTERN_MISALIGNED)
        return "each short run of lanes straddles two sectors: widen the block in x, or start rows on "
               "32-byte boundaries";
    if (is_team(kernel))
        return "the lanes of a team take neighbouring points, and its warps cannot swap with them: store "
               "each "
               "component of all the points together";
    bool is_along_x = cause->along == CCL_ALONG_THREADS && g_str_equal(cause->along_name, "threadIdx.x");

    if (is_along_x && access->piece)
        return ccl_arena_printf(arena,
                                "each lane moves a whole element of %d bytes, %d at a time: give each field "
                                "an array of its own, or let the block copy them word by word",
                                (int)access->type->size_bytes, access->n_bytes);
    if (is_along_x && traffic->instance->block[0] < CCL_WARP_SIZE)
        return ccl_arena_printf(
            arena, "a warp spans several rows, as the block is only %d wide in x: make it 32 wide",
            traffic->instance->block[0]);
    if (cause->along == CCL_ALONG_THREADS && !is_along_x)
        return ccl_arena_printf(
            arena,
            "`%s` walks the contiguous elements: swap its role with `threadIdx.x`; if another access needs "
            "the present order, as in a transpose, go through a shared tile",
            cause->along_name);
    const char *axis = cause->along == CCL_ALONG_LOOP ? better_axis(kernel, cause) : NULL;

    if (axis)
        return ccl_arena_printf(
            arena, "swap the roles of `threadIdx.x` and `%s`, so that a warp's lanes share one `%s`", axis,
            cause->variable);
    if (cause->along == CCL_ALONG_LOOP)
        return "each thread's loop walks contiguous elements, but a warp loads together: spread that loop "
               "over the "
               "lanes (a warp per row, or a stride loop), or stage the rows through a shared tile";
    if (access->place->kind == CCL_EXPR_MEMBER || access->piece)
        return ccl_arena_printf(
            arena,
            "`%s` is an array of structs: give the fields that are used together an array of their own",
            access->array);
    if (has_sparse_footprint(traffic))
        return ccl_arena_printf(
            arena,
            "the launch uses only scattered elements of `%s` here, so no other mapping of threads "
            "helps: store those elements next to each other, as in a transposed copy",
            access->array);
    return "other threads use the bytes in between: number the threads so that neighbouring lanes take "
           "neighbouring elements";
}

static void check_access(struct ccl_report *report, const struct ccl_traffic *traffic)
{
    if (traffic->access->space != CCL_SPACE_GLOBAL || !ccl_traffic_is_wasteful(traffic) ||
        ccl_traffic_is_interleaved(traffic))
        return;
    struct ccl_finding *finding =
        ccl_report_add_access(report, traffic->step ? CCL_NOTE : CCL_WARNING, traffic);

    if (!finding)
        return;
    finding->summary = ccl_phrase_cost(report->arena, traffic);
    finding->cause = ccl_phrase_distance(report->arena, traffic);
    finding->picture = ccl_picture_sectors(report->arena, traffic);
    finding->help = traffic->step ? advice_on_step(report->arena, traffic)
                                  : advice_for(report->arena, report->kernel, traffic);
}

const struct ccl_rule ccl_rule_uncoalesced_access = {
    .name = "uncoalesced-access",
    .severity = CCL_WARNING,
    .title = "A warp fetches far more global memory than it uses.",
    .explanation =
        "The 32 lanes of a warp make each access together, and memory is delivered in aligned sectors of 32\n"
        "bytes. When neighbouring lanes use neighbouring addresses, 32 floats take 4 sectors. When each "
        "lane\n"
        "has a row of its own they take 32, and seven eighths of the traffic is thrown away. What counts is\n"
        "the distance between lanes at one moment, not the order in which one thread walks its data.\n"
        "\n"
        "The rule fires when an access takes at least twice its ideal, and at least 3 sectors more. Fewer\n"
        "sectors are not always less time: caches can hide part of the waste. It is only a note where the\n"
        "waste rests on a run-time step that is often 1, such as `incx` or one of a tensor's strides.",
    .bad_example = "__global__ void scale(float *a, int rows, int cols)\n"
                   "{\n"
                   "    int row = blockIdx.x * blockDim.x + threadIdx.x;\n"
                   "    for (int col = 0; row < rows && col < cols; col++)\n"
                   "        a[row * cols + col] *= 2.0f;\n"
                   "}",
    .good_example = "__global__ void scale(float *a, int rows, int cols)\n"
                    "{\n"
                    "    int col = blockIdx.x * blockDim.x + threadIdx.x;\n"
                    "    for (int row = 0; col < cols && row < rows; row++)\n"
                    "        a[row * cols + col] *= 2.0f;\n"
                    "}",
    .check_access = check_access,
};
