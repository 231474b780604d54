#include "cli/ranking.h"
#include "analyzer/cost/request.h"

/* Only the waste that a shown finding points at counts. */
static struct ccl_rank rank_of(const json_t *kernel, GHashTable *reported)
{
    struct ccl_rank rank = {.kernel = kernel};
    json_t *access;
    size_t i;

    json_array_foreach(json_object_get(kernel, "accesses"), i, access)
    {
        double n_requests = ccl_json_number(access, "requests"),
               n_sectors = ccl_json_number(access, "sectors");
        g_autofree char *place = ccl_json_place(access);

        rank.n_sectors += n_requests * n_sectors;
        if (!g_hash_table_contains(reported, place) ||
            n_sectors < 2 * ccl_json_number(access, "ideal_sectors"))
            continue;
        rank.n_wasted += n_requests * (n_sectors - ccl_json_number(access, "ideal_sectors"));
        rank.is_assumed |= g_str_equal(ccl_json_string(access, "certainty"), "assumed");
    }
    return rank;
}

static int most_waste_first(gconstpointer left, gconstpointer right)
{
    const struct ccl_rank *a = left, *b = right;

    return (a->n_wasted < b->n_wasted) - (a->n_wasted > b->n_wasted);
}

GArray *ccl_ranking_new(const json_t *report)
{
    g_autoptr(GHashTable) reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GArray *ranks = g_array_new(FALSE, FALSE, sizeof(struct ccl_rank));
    json_t *record;
    size_t i;

    json_array_foreach(json_object_get(report, "findings"), i,
                       record) if (g_str_equal(ccl_json_string(record, "rule"), "uncoalesced-access"))
        g_hash_table_add(reported, ccl_json_place(record));
    json_array_foreach(json_object_get(report, "kernels"), i, record)
    {
        struct ccl_rank rank = rank_of(record, reported);

        if (rank.n_wasted > 0)
            g_array_append_val(ranks, rank);
    }
    g_array_sort(ranks, most_waste_first);
    return ranks;
}

char *ccl_rank_amount(const struct ccl_rank *rank)
{
    g_autofree char *size = g_format_size((guint64)MIN(rank->n_wasted * CCL_SECTOR_BYTES, 1e19));

    return g_strdelimit(g_str_to_ascii(size, "C"), "?", ' ');
}

const char *ccl_ranking_basis(const json_t *report)
{
    return json_object_get(report, "program") ? "emulated, over the run" : "modelled, per launch";
}
