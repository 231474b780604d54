#include "cli/merge.h"
#include "cli/lint_file.h"

/* How much a file knows about a kernel. */
enum insight { NO_INSIGHT, GUESSED, INSTANTIATED, LAUNCHED };

struct merge {
    json_t *report;
    GHashTable *fragments; /* files whose own result does not count, as another includes them */
    GHashTable *insights;  /* kernel -> the best of any file */
    GHashTable *seen;
};

static enum insight insight_of(const json_t *kernel)
{
    return json_is_true(json_object_get(kernel, "launched"))              ? LAUNCHED
           : json_is_true(json_object_get(kernel, "plausible_arguments")) ? GUESSED
                                                                          : INSTANTIATED;
}

static void find_fragments(struct merge *merge, json_t *results)
{
    const char *path;
    json_t *result;

    json_object_foreach(results, path, result)
    {
        const json_t *includes =
            g_hash_table_contains(merge->fragments, path) ? NULL : json_object_get(result, "includes");

        for (size_t i = 0; i < json_array_size(includes); i++)
            g_hash_table_add(merge->fragments, (gpointer)json_string_value(json_array_get(includes, i)));
    }
}

static void note_insights(const json_t *result, GHashTable *insights)
{
    const json_t *kernels = json_object_get(result, "kernels");

    for (size_t i = 0; i < json_array_size(kernels); i++) {
        char *place = ccl_json_place(json_array_get(kernels, i));
        enum insight known = GPOINTER_TO_INT(g_hash_table_lookup(insights, place));

        g_hash_table_insert(insights, place,
                            GINT_TO_POINTER(MAX(known, insight_of(json_array_get(kernels, i)))));
    }
}

static bool is_outdone(const struct merge *merge, GHashTable *own, const json_t *kernel)
{
    g_autofree char *place = ccl_json_place(kernel);

    return GPOINTER_TO_INT(g_hash_table_lookup(own, place)) <
           GPOINTER_TO_INT(g_hash_table_lookup(merge->insights, place));
}

static void add_once(struct merge *merge, const char *list, json_t *record, const char *kind)
{
    g_autofree char *place = ccl_json_place(record);

    if (g_hash_table_add(merge->seen, g_strdup_printf("%s %s %s", list, place, kind)))
        json_array_append(json_object_get(merge->report, list), record);
}

/* Add the file's kernels, and return the names of those whose findings count. */
static GHashTable *add_kernels(struct merge *merge, const json_t *result, GHashTable *own)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    json_t *kernel;
    size_t i;

    json_array_foreach(json_object_get(result, "kernels"), i, kernel)
    {
        if (is_outdone(merge, own, kernel))
            continue;
        g_autofree char *text = json_dumps(kernel, JSON_COMPACT);
        g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);

        add_once(merge, "kernels", kernel, digest);
        g_hash_table_add(names, (gpointer)ccl_json_string(kernel, "name"));
    }
    return names;
}

static unsigned add_skipped(struct merge *merge, const json_t *result, GHashTable *own, json_t *messages)
{
    unsigned n_skipped = 0;
    json_t *skipped;
    size_t i;

    json_array_foreach(json_object_get(result, "skipped"), i, skipped)
    {
        if (is_outdone(merge, own, skipped))
            continue;
        json_t *message = json_sprintf("`%s` was skipped: %s", ccl_json_string(skipped, "name"),
                                       ccl_json_string(skipped, "reason"));

        if (n_skipped++ && json_equal(message, json_array_get(messages, json_array_size(messages) - 1)))
            json_decref(message);
        else
            json_array_append_new(messages, message);
        add_once(merge, "skipped", skipped, "");
    }
    return n_skipped;
}

/* One with no kernel is about a suppression. */
static void add_findings(struct merge *merge, const json_t *result, const char *list, GHashTable *kernels)
{
    json_t *finding;
    size_t i;

    json_array_foreach(json_object_get(result, list), i, finding)
    {
        const char *kernel = ccl_json_string(finding, "kernel");
        g_autofree char *place = ccl_json_place(finding);

        if (*kernel ? g_hash_table_contains(kernels, kernel) : !g_hash_table_contains(merge->seen, place))
            add_once(merge, list, finding, ccl_json_string(finding, "rule"));
    }
}

static void note_suppressions(struct merge *merge, const json_t *result)
{
    const json_t *needed = json_object_get(result, "needed_suppressions");

    for (size_t i = 0; i < json_array_size(needed); i++)
        g_hash_table_add(merge->seen, ccl_json_place(json_array_get(needed, i)));
}

/* A file that failed, or missed a header, may be what needs a header's comment. */
static void spare_headers_comments(struct merge *merge, const char *path, const json_t *result)
{
    json_t *finding;
    size_t i;

    json_array_foreach(json_object_get(result, "findings"), i, finding)
    {
        if (!*ccl_json_string(finding, "kernel") && (json_is_true(json_object_get(result, "is_header")) ||
                                                     !g_str_equal(ccl_json_string(finding, "file"), path)))
            g_hash_table_add(merge->seen, ccl_json_place(finding));
    }
}

static void note_all_suppressions(struct merge *merge, json_t *results)
{
    bool may_lack_includers = false;
    const char *path;
    json_t *result;

    json_object_foreach(results, path, result) may_lack_includers |= ccl_result_may_lack_headers(result);
    json_object_foreach(results, path, result)
    {
        note_suppressions(merge, result);
        if (may_lack_includers)
            spare_headers_comments(merge, path, result);
    }
}

static const char *add_result(struct merge *merge, const json_t *result, json_t *messages)
{
    g_autoptr(GHashTable) own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    if (json_object_get(result, "error")) {
        json_array_append(messages, json_object_get(result, "error"));
        return "failed";
    }
    note_insights(result, own);
    g_autoptr(GHashTable) names = add_kernels(merge, result, own);

    add_findings(merge, result, "findings", names);
    add_findings(merge, result, "hidden", names);
    add_findings(merge, result, "baselined", names);
    json_array_extend(messages, json_object_get(result, "messages"));
    if (!add_skipped(merge, result, own, messages))
        return "analyzed";
    if (json_is_true(json_object_get(result, "is_strict")))
        json_object_set_new(merge->report, "is_strict", json_true());
    return json_array_size(json_object_get(result, "kernels")) ? "partial" : "failed";
}

json_t *ccl_merge_results(json_t *results)
{
    g_autoptr(GHashTable) fragments = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) insights = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct merge merge = {json_pack("{si s[] s[] s[] s[] s[] s[] s[] sb}", "version", 1, "files", "kernels",
                                    "skipped", "findings", "fixes", "hidden", "baselined", "is_strict",
                                    false),
                          fragments, insights, seen};
    const char *path;
    json_t *result;

    find_fragments(&merge, results);
    note_all_suppressions(&merge, results);
    json_object_foreach(results, path, result) if (!g_hash_table_contains(fragments, path))
        note_insights(result, insights);
    json_object_foreach(results, path, result)
    {
        json_t *messages = json_array();
        const char *status =
            g_hash_table_contains(fragments, path) ? "analyzed" : add_result(&merge, result, messages);

        json_array_append_new(json_object_get(merge.report, "files"),
                              json_pack("{ss ss so}", "path", path, "status", status, "messages", messages));
    }
    return merge.report;
}
