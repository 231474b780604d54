/* The closing summary: what was decided and what was not, and which kernels waste most. */
#include "cli/output.h"
#include "cli/ranking.h"

enum { MAX_RANKED_KERNELS = 10, MAX_NAME_COLUMNS = 48 };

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

void ccl_summary_add(json_t *report)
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
                                       "errors"};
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

        count(summary, shown[ccl_finding_severity(record)], 1);
    }
    count(summary, "findings_hidden", (int)json_array_size(json_object_get(report, "hidden")));
    count(summary, "findings_in_baseline", (int)json_array_size(json_object_get(report, "baselined")));
    count(summary, "files_excluded", (int)json_array_size(json_object_get(report, "excluded")));
    json_object_set_new(report, "summary", summary);
}

static void print_ranking(const json_t *report, enum ccl_style bold)
{
    g_autoptr(GArray) ranks = ccl_ranking_new(report);

    if (!ranks->len)
        return;
    ccl_print(stdout, bold,
              "Kernels by wasted traffic (%s; ~ rests on assumptions):", ccl_ranking_basis(report));
    for (unsigned i = 0; i < MIN(ranks->len, MAX_RANKED_KERNELS); i++) {
        const struct ccl_rank *rank = &g_array_index(ranks, struct ccl_rank, i);
        g_autofree char *amount = ccl_rank_amount(rank);

        printf("\n  %c%9s  %3.0f%% of its sectors  ", rank->is_assumed ? '~' : ' ', amount,
               100 * rank->n_wasted / rank->n_sectors);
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

char *ccl_summary_describe_stale(const json_t *entry)
{
    return g_strdup_printf("the baseline has a stale entry: %s of `%s` in `%s`; --write-baseline drops it",
                           ccl_json_string(entry, "rule"), ccl_json_string(entry, "expression"),
                           ccl_json_string(entry, "kernel"));
}

bool ccl_summary_print_stale(const json_t *report, FILE *stream, const char *prefix)
{
    json_t *entry;
    size_t i;

    json_array_foreach(json_object_get(report, "stale"), i, entry)
    {
        g_autofree char *text = ccl_summary_describe_stale(entry);

        ccl_print(stream, CCL_PLAIN, "%s%s: %s", prefix, ccl_json_string(entry, "file"), text);
        fputc('\n', stream);
    }
    return i > 0;
}

static const char *plural(int n)
{
    return n == 1 ? "" : "s";
}

char *ccl_summary_counts(const json_t *report)
{
    const json_t *summary = json_object_get(report, "summary");
    GString *text = g_string_new("");
    int n_kernels = ccl_json_int(summary, "kernels_analyzed"), n_files = ccl_json_int(summary, "files");
    int n_errors = ccl_json_int(summary, "errors"), n_warnings = ccl_json_int(summary, "warnings"),
        n_notes = ccl_json_int(summary, "notes");

    g_string_append_printf(text, "Kernels: %d analyzed, %d skipped, in %d file%s", n_kernels,
                           ccl_json_int(summary, "kernels_skipped"), n_files, plural(n_files));
    if (ccl_json_int(summary, "files_failed"))
        g_string_append_printf(text, " (%d failed)", ccl_json_int(summary, "files_failed"));
    if (ccl_json_int(summary, "files_excluded"))
        g_string_append_printf(text, "; %d more excluded by the configuration",
                               ccl_json_int(summary, "files_excluded"));
    g_string_append_printf(text, ".\nAccesses: %d decided, %d indirect, %d unknown.\n",
                           ccl_json_int(summary, "accesses_decided"),
                           ccl_json_int(summary, "accesses_indirect"),
                           ccl_json_int(summary, "accesses_unknown"));
    if (n_errors)
        g_string_append_printf(text, "%d error%s, ", n_errors, plural(n_errors));
    g_string_append_printf(text, "%d warning%s", n_warnings, plural(n_warnings));
    if (n_notes)
        g_string_append_printf(text, ", %d note%s", n_notes, plural(n_notes));
    if (ccl_json_int(summary, "findings_in_baseline"))
        g_string_append_printf(text, "; %d in the baseline", ccl_json_int(summary, "findings_in_baseline"));
    if (ccl_json_int(summary, "findings_hidden"))
        g_string_append_printf(text, "; --severity note shows %d more",
                               ccl_json_int(summary, "findings_hidden"));
    return g_string_free(g_string_append(text, ".\n"), FALSE);
}

void ccl_summary_print(const json_t *report, bool has_colour)
{
    const json_t *summary = json_object_get(report, "summary");
    enum ccl_style bold = has_colour ? CCL_BOLD : CCL_PLAIN;

    if (ccl_json_int(summary, "files") == ccl_json_int(summary, "files_failed") &&
        !ccl_json_int(summary, "kernels_skipped") && !ccl_json_int(summary, "files_excluded"))
        return;
    print_ranking(report, bold);
    print_omissions(report, bold);
    if (ccl_summary_print_stale(report, stdout, ""))
        putchar('\n');
    g_autofree char *counts = ccl_summary_counts(report);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(counts), "\n", -1);

    for (char **line = lines; *line; line++) {
        ccl_print(stdout, line[1] ? CCL_PLAIN : bold, "%s", *line);
        putchar('\n');
    }
}
