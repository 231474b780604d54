/* Each stage of the analysis as deterministic text. */
#include <inttypes.h>
#include "analyzer/analysis.h"
#include "analyzer/polyhedral/relation.h"

const char *const ccl_dump_stages[] = {"errors", "model", "launches", "accesses", "polyhedral", "cost", NULL};

static void dump_cost(const struct ccl_traffic *traffic, GString *out)
{
    g_string_append_printf(out, "    %s, %s", ccl_pattern_name(traffic->pattern),
                           ccl_certainty_name(traffic->certainty));
    if (ccl_traffic_is_decided(traffic))
        g_string_append_printf(out, ": %.4g/%.4g over %.6g requests of %.4g lanes, %" PRId64 " bytes apart",
                               traffic->actual, traffic->ideal, traffic->n_requests, traffic->n_lanes,
                               traffic->stride.distance_bytes);
    if (traffic->obstacle)
        g_string_append_printf(out, ": %s", traffic->obstacle);
    g_string_append_c(out, '\n');
}

static void dump_polyhedra(const struct ccl_traffic *traffic, GString *out)
{
    struct ccl_relation *relation = ccl_relation_new(traffic->instance, traffic->access);

    ccl_relation_dump(relation, out);
    ccl_relation_free(relation);
}

static void dump_kernel(const struct ccl_kernel_facts *facts, bool wants_cost, GString *out)
{
    const int *block = facts->shapes.blocks[0];

    g_string_append_printf(out, "kernel %s, block %dx%dx%d (%s)\n", facts->behaviour->kernel->display_name,
                           block[0], block[1], block[2], ccl_block_source_name(facts->shapes.source));
    for (unsigned i = 0; i < facts->traffic->len; i++) {
        const struct ccl_traffic *traffic = &g_array_index(facts->traffic, struct ccl_traffic, i);
        struct ccl_position at = ccl_span_position(traffic->access->span);

        g_string_append_printf(out, "  %u:%u %s %s of %s\n", at.line, at.column,
                               ccl_space_name(traffic->access->space),
                               ccl_access_op_name(traffic->access->op), traffic->access->array);
        (wants_cost ? dump_cost : dump_polyhedra)(traffic, out);
    }
}

void ccl_analysis_dump(const struct ccl_analysis *analysis, const char *stage, GString *out)
{
    if (g_str_equal(stage, "errors"))
        for (unsigned i = 0; i < analysis->program->errors->len; i++)
            g_string_append_printf(out, "%s\n", (const char *)analysis->program->errors->pdata[i]);
    else if (g_str_equal(stage, "model"))
        ccl_program_dump(analysis->program, out);
    else if (g_str_equal(stage, "launches"))
        for (unsigned i = 0; i < analysis->launches->len; i++)
            ccl_launch_dump(analysis->launches->pdata[i], out);
    else if (g_str_equal(stage, "accesses"))
        for (unsigned i = 0; i < analysis->behaviours->len; i++)
            ccl_behaviour_dump(analysis->behaviours->pdata[i], out);
    else
        for (unsigned i = 0; i < analysis->kernels->len; i++)
            dump_kernel(analysis->kernels->pdata[i], g_str_equal(stage, "cost"), out);
}
