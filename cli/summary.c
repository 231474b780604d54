/* The closing summary: what was decided and what was not, and which kernels waste most. */
#include "cli/output.h"

enum { MAX_RANKED_KERNELS = 10, MAX_NAME_COLUMNS = 48 };

struct rank {
    const json_t *kernel;
    double n_sectors, n_wasted;
    bool is_assumed;
};

static void count(json_t *summary, const char *key, int n)
{
    json_object_set_new(summary, key, json_integer(ccl_json_int(summary, key) + n));
}

static void count_accesses(json_t *summary, const json_t *kernel)
{
    json_t *access;
    size_t i;

    json_array_foreach(json_object_get(kernel, "accesses"), i, access)
    {
        const char *pattern = ccl_json_string(access, "pattern");

        count(summary,
              g_str_equal(pattern, "indirect")  ? "accesses_indirect"
              : g_str_equal(pattern, "unknown") ? "accesses_unknown"
                                                : "accesses_decided",
              1);
    }
}

void ccl_summary_add(const struct ccl_options *options, json_t *report)
{
    static const char *const keys[] = {"files",
                                       "files_failed",
                                       "kernels_analyzed",
                                       "kernels_skipped",
                                       "accesses_decided",
                                       "accesses_indirect",
                                       "accesses_unknown",
                                       "notes",
                                       "warnings",
                                       "errors",
                                       "findings_hidden"};
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_t *summary = json_object(), *record;
    size_t i;

    for (i = 0; i < G_N_ELEMENTS(keys); i++)
        count(summary, keys[i], 0);
    json_array_foreach(json_object_get(report, "files"), i, record)
    {
        count(summary, "files", 1);
        count(summary, "files_failed", g_str_equal(ccl_json_string(record, "status"), "failed"));
    }
    json_array_foreach(json_object_get(report, "kernels"), i, record)
    {
        count(summary, "kernels_analyzed",
              g_hash_table_add(places, g_strdup_printf("%s %d %s", ccl_json_string(record, "file"),
                                                       ccl_json_int(record, "line"),
                                                       ccl_json_string(record, "name"))));
        count_accesses(summary, record);
    }
    count(summary, "kernels_skipped", (int)json_array_size(json_object_get(report, "skipped")));
    json_array_foreach(json_object_get(report, "findings"), i, record)
    {
        static const char *const shown[] = {"notes", "warnings", "errors"};
        enum ccl_severity severity = ccl_finding_severity(record);

        if (ccl_options_show(options, ccl_json_string(record, "rule"), severity))
            count(summary, shown[severity], 1);
        else
            count(summary, "findings_hidden",
                  ccl_options_show(options, ccl_json_string(record, "rule"), CCL_ERROR));
    }
    json_object_set_new(report, "summary", summary);
}

static char *place_of(const json_t *record)
{
    return g_strdup_printf("%s:%d:%d", ccl_json_string(record, "file"), ccl_json_int(record, "line"),
                           ccl_json_int(record, "column"));
}

/* Only the waste that a shown finding points at counts. */
static struct rank rank_of(const json_t *kernel, GHashTable *reported)
{
    struct rank rank = {.kernel = kernel};
    json_t *access;
    size_t i;

    json_array_foreach(json_object_get(kernel, "accesses"), i, access)
    {
        double n_requests = ccl_json_number(access, "requests"),
               n_sectors = ccl_json_number(access, "sectors");
        g_autofree char *place = place_of(access);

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
    const struct rank *a = left, *b = right;

    return (a->n_wasted < b->n_wasted) - (a->n_wasted > b->n_wasted);
}

static GArray *rank_kernels(const json_t *report)
{
    g_autoptr(GHashTable) reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GArray *ranks = g_array_new(FALSE, FALSE, sizeof(struct rank));
    json_t *record;
    size_t i;

    json_array_foreach(json_object_get(report, "findings"), i,
                       record) if (g_str_equal(ccl_json_string(record, "rule"), "uncoalesced-access"))
        g_hash_table_add(reported, place_of(record));
    json_array_foreach(json_object_get(report, "kernels"), i, record)
    {
        struct rank rank = rank_of(record, reported);

        if (rank.n_wasted > 0)
            g_array_append_val(ranks, rank);
    }
    g_array_sort(ranks, most_waste_first);
    return ranks;
}

static void print_ranking(const json_t *report, enum ccl_style bold)
{
    g_autoptr(GArray) ranks = rank_kernels(report);

    if (!ranks->len)
        return;
    ccl_print(stdout, bold, "Kernels by wasted traffic (%s; ~ rests on assumptions):",
              json_object_get(report, "program") ? "emulated, over the run" : "modelled, per launch");
    for (unsigned i = 0; i < MIN(ranks->len, MAX_RANKED_KERNELS); i++) {
        const struct rank *rank = &g_array_index(ranks, struct rank, i);
        g_autofree char *size = g_format_size((guint64)MIN(rank->n_wasted * CCL_SECTOR_BYTES, 1e19));
        g_autofree char *amount = g_str_to_ascii(size, "C");

        printf("\n  %c%9s  %3.0f%% of its sectors  ", rank->is_assumed ? '~' : ' ',
               g_strdelimit(amount, "?", ' '), 100 * rank->n_wasted / rank->n_sectors);
        ccl_print(stdout, CCL_PLAIN, "%.*s  %s:%d", MAX_NAME_COLUMNS,
                  ccl_json_string(rank->kernel, "instantiation"), ccl_json_string(rank->kernel, "file"),
                  ccl_json_int(rank->kernel, "line"));
    }
    if (ranks->len > MAX_RANKED_KERNELS)
        printf("\n  and %u more", ranks->len - MAX_RANKED_KERNELS);
    printf("\n\n");
}

static void print_omissions(const json_t *report, enum ccl_style bold)
{
    json_t *file, *message;
    size_t f, m;
    int n_printed = 0;

    json_array_foreach(json_object_get(report, "files"), f, file)
    {
        if (g_str_equal(ccl_json_string(file, "status"), "failed"))
            continue;
        json_array_foreach(json_object_get(file, "messages"), m, message)
        {
            ccl_print(stdout, bold, "%s: ", ccl_json_string(file, "path"));
            n_printed += ccl_print(stdout, CCL_PLAIN, "%s", json_string_value(message));
            putchar('\n');
        }
    }
    if (n_printed)
        putchar('\n');
}

static const char *plural(int n)
{
    return n == 1 ? "" : "s";
}

static void print_counts(const json_t *summary, enum ccl_style bold)
{
    int n_kernels = ccl_json_int(summary, "kernels_analyzed"), n_files = ccl_json_int(summary, "files");
    int n_errors = ccl_json_int(summary, "errors"), n_warnings = ccl_json_int(summary, "warnings"),
        n_notes = ccl_json_int(summary, "notes");

    printf("Kernels: %d analyzed, %d skipped, in %d file%s", n_kernels,
           ccl_json_int(summary, "kernels_skipped"), n_files, plural(n_files));
    if (ccl_json_int(summary, "files_failed"))
        printf(" (%d failed)", ccl_json_int(summary, "files_failed"));
    printf(".\nAccesses: %d decided, %d indirect, %d unknown.\n", ccl_json_int(summary, "accesses_decided"),
           ccl_json_int(summary, "accesses_indirect"), ccl_json_int(summary, "accesses_unknown"));
    if (n_errors)
        ccl_print(stdout, bold, "%d error%s, ", n_errors, plural(n_errors));
    ccl_print(stdout, bold, "%d warning%s", n_warnings, plural(n_warnings));
    if (n_notes)
        printf(", %d note%s", n_notes, plural(n_notes));
    if (ccl_json_int(summary, "findings_hidden"))
        printf("; --severity note shows %d more", ccl_json_int(summary, "findings_hidden"));
    printf(".\n");
}

void ccl_summary_print(const json_t *report, bool has_colour)
{
    const json_t *summary = json_object_get(report, "summary");
    enum ccl_style bold = has_colour ? CCL_BOLD : CCL_PLAIN;

    if (ccl_json_int(summary, "files") == ccl_json_int(summary, "files_failed") &&
        !ccl_json_int(summary, "kernels_skipped"))
        return;
    print_ranking(report, bold);
    print_omissions(report, bold);
    print_counts(summary, bold);
}
