#include "cli/selection.h"
#include "cli/baseline.h"

static enum ccl_severity severity_named(const char *name)
{
    enum ccl_severity severity = CCL_NOTE;

    while (severity < CCL_ERROR && g_strcmp0(ccl_severity_name(severity), name) != 0)
        severity++;
    return severity;
}

enum ccl_severity ccl_finding_severity(const json_t *finding)
{
    return severity_named(ccl_json_string(finding, "severity"));
}

enum ccl_severity ccl_finding_own_severity(const json_t *finding)
{
    return severity_named(ccl_json_string(
        finding, json_object_get(finding, "default_severity") ? "default_severity" : "severity"));
}

static int compare_findings(gconstpointer left, gconstpointer right)
{
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    int order = g_strcmp0(ccl_json_string(a, "file"), ccl_json_string(b, "file"));

    order = order ? order : ccl_json_int(a, "line") - ccl_json_int(b, "line");
    return order ? order : ccl_json_int(a, "column") - ccl_json_int(b, "column");
}

void ccl_findings_sort(json_t *findings)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();

    for (size_t i = 0; i < json_array_size(findings); i++)
        g_ptr_array_add(sorted, json_incref(json_array_get(findings, i)));
    g_ptr_array_sort(sorted, compare_findings);
    for (unsigned i = 0; i < sorted->len; i++)
        json_array_set_new(findings, i, sorted->pdata[i]);
}

static const char *list_for(const struct ccl_options *options, json_t *finding, GHashTable *tally)
{
    enum ccl_severity own = ccl_finding_severity(finding),
                      chosen = ccl_severity_as_chosen(options->severities,
                                                      ccl_rule_find(ccl_json_string(finding, "rule")), own);

    if (chosen != own)
        json_object_update_new(finding, json_pack("{ss ss}", "severity", ccl_severity_name(chosen),
                                                  "default_severity", ccl_severity_name(own)));
    if (options->baseline && ccl_baseline_covers(options->baseline, finding, tally))
        return "baselined";
    return chosen < options->severity ? "hidden" : "findings";
}

void ccl_findings_select(const struct ccl_options *options, json_t *result)
{
    g_autoptr(GHashTable) tally = g_hash_table_new(NULL, NULL);
    json_auto_t *all = json_incref(json_object_get(result, "findings"));
    json_t *finding;
    size_t i;

    ccl_findings_sort(all);
    json_object_update_new(result, json_pack("{s[] s[] s[] sb}", "findings", "hidden", "baselined",
                                             "is_strict", options->is_strict));
    json_array_foreach(all, i, finding)
    {
        if (!g_hash_table_contains(options->hidden_rules, ccl_json_string(finding, "rule")))
            json_array_append(json_object_get(result, list_for(options, finding, tally)), finding);
    }
}

char **ccl_findings_accepted_kernels(const json_t *result)
{
    const json_t *accepted = json_object_get(result, "baselined"),
                 *shown = json_object_get(result, "findings");
    json_auto_t *names = json_object();
    g_autoptr(GStrvBuilder) kernels = g_strv_builder_new();
    const char *name;
    json_t *value;

    for (size_t i = 0; i < json_array_size(accepted); i++)
        if (ccl_finding_severity(json_array_get(accepted, i)) > CCL_NOTE)
            json_object_set(names, ccl_json_string(json_array_get(accepted, i), "kernel"), json_true());
    for (size_t i = 0; i < json_array_size(shown); i++)
        if (ccl_finding_severity(json_array_get(shown, i)) > CCL_NOTE)
            json_object_del(names, ccl_json_string(json_array_get(shown, i), "kernel"));
    json_object_foreach(names, name, value) g_strv_builder_add(kernels, name);
    return g_strv_builder_end(kernels);
}
