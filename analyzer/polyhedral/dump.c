/* A relation and the answers about it as text, for --dump polyhedral. */
#include <inttypes.h>
#include <stdlib.h>
#include "analyzer/polyhedral/relation.h"

static void add_isl_text(GString *out, const char *label, char *text)
{
    g_string_append_printf(out, "    %s: %s\n", label, text ? text : "unknown");
    free(text);
}

static void add_bits(GString *out, const char *label, enum ccl_status status, const uint32_t *bits)
{
    g_string_append_printf(out, "    %s:%s", label, status != CCL_OK ? " unknown" : *bits ? "" : " none");
    for (int first = 0; status == CCL_OK && first < 32; first++) {
        int last = first;

        if (!(*bits >> first & 1))
            continue;
        while (last < 31 && *bits >> (last + 1) & 1)
            last++;
        g_string_append_printf(out, " %d", first);
        if (last > first)
            g_string_append_printf(out, "-%d", first = last);
    }
    g_string_append_c(out, '\n');
}

static void add_answer(GString *out, const char *label, enum ccl_status status, const bool *answer)
{
    g_string_append_printf(out, "    %s: %s\n", label, status != CCL_OK ? "unknown" : *answer ? "yes" : "no");
}

static void add_pitches(struct ccl_relation *relation, GString *out)
{
    bool is_within = false;

    g_string_append_printf(out,
                           "    pitches, in units of %" PRId64 " bytes:", relation->subscripts.unit_bytes);
    for (unsigned i = 0; i < relation->subscripts.n_subscripts; i++)
        ccl_value_print(relation->subscripts.pitches[i], g_string_append(out, i ? ", " : " "));
    g_string_append_c(out, '\n');
    add_answer(out, "subscripts proved within their extents",
               ccl_relation_is_within_extents(relation, &is_within), &is_within);
}

void ccl_relation_dump(struct ccl_relation *relation, GString *out)
{
    isl_set *footprint = ccl_relation_footprint(relation);
    uint32_t bits = 0;
    bool is_dense = false;
    int64_t count;

    ccl_relation_begin(relation);
    add_isl_text(out, relation->is_domain_exact ? "domain" : "domain, at most",
                 isl_set_to_str(relation->domain));
    isl_map *map = isl_map_gist_domain(isl_map_copy(relation->map), isl_set_copy(relation->domain));

    add_isl_text(out, "relation", isl_map_to_str(map));
    isl_map_free(map);
    add_isl_text(out, "footprint", isl_set_to_str(footprint));
    isl_set_free(footprint);
    if (relation->map)
        add_pitches(relation, out);
    if (relation->affine.assumes_no_overflow)
        g_string_append(out, "    assuming that unsigned arithmetic does not wrap\n");
    add_answer(out, "dense", ccl_relation_is_dense(relation, &is_dense), &is_dense);
    add_bits(out, "active lanes", ccl_relation_active_lanes(relation, &bits), &bits);
    add_bits(out, "alignments", ccl_relation_alignments(relation, &bits), &bits);
    if (ccl_relation_executions(relation, &count) == CCL_OK)
        g_string_append_printf(out, "    executions: %" PRId64 "\n", count);
    else
        g_string_append(out, "    executions: unknown\n");
}
