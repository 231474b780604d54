/* The report as SARIF 2.1.0. */
#include "cli/output.h"
#include "cli/reports/reports.h"
#include "rules/page.h"

#define SCHEMA "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define ROOT "SRCROOT"

struct sarif {
    const json_t *edits;
    json_t *proposed;     /* file -> its rewritten kernels, each until a result has the fix */
    json_t *descriptions; /* file -> all that its edit does */
    json_t *replacements; /* by file */
    json_t *ordinals;     /* digest -> the results that had it */
};

/* Braces would be placeholders, and "[a](b)" a link. */
static json_t *message_of(const char *text)
{
    GString *escaped = g_string_new(text);

    g_string_replace(escaped, "{", "{{", 0);
    g_string_replace(escaped, "}", "}}", 0);
    g_string_replace(escaped, "](", "] (", 0);
    return json_pack("{so}", "text", ccl_json_take_text(g_string_free(escaped, FALSE)));
}

static json_t *describe_rule(const struct ccl_rule *rule)
{
    g_autofree char *text = ccl_rule_page(rule, false), *markdown = ccl_rule_page(rule, true);
    g_autofree char *explanation = g_strdelimit(g_strdup(rule->explanation), "\n", ' ');
    json_t *help = message_of(text);

    json_object_set_new(help, "markdown", json_string(markdown));
    return json_pack("{ss so so so s{ss} s{s[s]}}", "id", rule->name, "shortDescription",
                     message_of(rule->title), "fullDescription", message_of(explanation), "help", help,
                     "defaultConfiguration", "level", ccl_severity_name(rule->severity), "properties", "tags",
                     rule->severity == CCL_ERROR ? "correctness" : "performance");
}

static json_t *artifact_of(const char *shown)
{
    g_autofree char *path = ccl_workspace_path(shown), *uri = g_uri_escape_string(path, "/", FALSE);

    return *path == '/' ? json_pack("{ss+}", "uri", "file://", uri)
                        : json_pack("{ss ss}", "uri", uri, "uriBaseId", ROOT);
}

static json_t *location_of(const json_t *finding)
{
    const json_t *columns = json_object_get(finding, "utf16_columns");
    const char *function = ccl_json_string(finding, "function");
    json_t *location =
        json_pack("{s{so s{si sO si sO}}}", "physicalLocation", "artifactLocation",
                  artifact_of(ccl_json_string(finding, "file")), "region", "startLine",
                  MAX(ccl_json_int(finding, "line"), 1), "startColumn", json_array_get(columns, 0), "endLine",
                  MAX(ccl_json_int(finding, "end_line"), 1), "endColumn", json_array_get(columns, 1));

    if (*function)
        json_object_set_new(location, "logicalLocations",
                            json_pack("[{ss ss}]", "name", function, "kind", "function"));
    return location;
}

/* As a baseline's key, with the count of those like it in the file so far. */
static json_t *fingerprint_of(struct sarif *sarif, const json_t *finding)
{
    g_autofree char *path = ccl_workspace_path(ccl_json_string(finding, "file"));
    g_autofree char *key =
        g_strjoin("\n", path, ccl_json_string(finding, "rule"), ccl_json_string(finding, "function"),
                  ccl_json_string(finding, "expression"), NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    int ordinal = ccl_json_int(sarif->ordinals, digest) + 1;

    json_object_set_new(sarif->ordinals, digest, json_integer(ordinal));
    return json_sprintf("%.16s:%d", digest, ordinal);
}

static void note_proposal(struct sarif *sarif, const json_t *fix)
{
    const char *file = ccl_json_string(fix, "file"), *kernel = ccl_json_string(fix, "kernel"),
               *earlier = ccl_json_string(sarif->descriptions, file);

    if (!earlier) {
        json_object_set_new(sarif->proposed, file, json_object());
        json_object_set_new(sarif->replacements, file,
                            ccl_sarif_replacements(json_object_get(sarif->edits, file)));
    }
    json_object_set_new(json_object_get(sarif->proposed, file), kernel, json_true());
    json_object_set_new(sarif->descriptions, file,
                        json_sprintf("%s%s %s of `%s`",
                                     earlier ? earlier : "Apply this file's verified rewrites:",
                                     earlier ? "," : "", ccl_json_string(fix, "transform"), kernel));
}

/* A file's rewrites share helpers and were verified in order, so they are offered only together: at the first
 * result of each kernel that they change. */
static json_t *fixes_for(struct sarif *sarif, const json_t *finding)
{
    const char *file = ccl_json_string(finding, "file");

    if (json_object_del(json_object_get(sarif->proposed, file), ccl_json_string(finding, "kernel")) != 0 ||
        !json_object_get(sarif->replacements, file))
        return NULL;
    return json_pack("[{so s[{so sO}]}]", "description",
                     message_of(ccl_json_string(sarif->descriptions, file)), "artifactChanges",
                     "artifactLocation", artifact_of(file), "replacements",
                     json_object_get(sarif->replacements, file));
}

static json_t *result_of(struct sarif *sarif, const json_t *finding)
{
    const char *rule = ccl_json_string(finding, "rule"), *help = ccl_json_string(finding, "help");
    g_autofree char *message =
        g_strconcat(ccl_json_string(finding, "message"), help ? ". Help: " : ".", help, ".", NULL);
    json_t *fingerprint = fingerprint_of(sarif, finding);
    int index = 0;

    while (!g_str_equal(ccl_rules[index]->name, rule))
        index++;
    return json_pack("{ss si ss so s[o] s{so} so*}", "ruleId", rule, "ruleIndex", index, "level",
                     ccl_json_string(finding, "severity"), "message", message_of(message), "locations",
                     location_of(finding), "partialFingerprints", "ruleKernelExpression/v1", fingerprint,
                     "fixes", fixes_for(sarif, finding));
}

static json_t *notification(const char *level, const char *shown, const char *text)
{
    return json_pack("{ss so s[{s{so}}]}", "level", level, "message", message_of(text), "locations",
                     "physicalLocation", "artifactLocation", artifact_of(shown));
}

/* What was not analyzed is no result, but it must show. */
static json_t *invocation_of(const json_t *report)
{
    json_t *notifications = json_array(), *record, *message;
    size_t i, m;

    json_array_foreach(json_object_get(report, "files"), i, record)
    {
        const char *level = g_str_equal(ccl_json_string(record, "status"), "failed") ? "error" : "warning";

        json_array_foreach(json_object_get(record, "messages"), m, message)
        {
            json_array_append_new(notifications, notification(level, ccl_json_string(record, "path"),
                                                              json_string_value(message)));
        }
    }
    json_array_foreach(json_object_get(report, "stale"), i, record)
    {
        g_autofree char *text = ccl_summary_describe_stale(record);

        json_array_append_new(notifications, notification("note", ccl_json_string(record, "file"), text));
    }
    return json_pack("{sb so}", "executionSuccessful",
                     !ccl_json_int(json_object_get(report, "summary"), "files_failed"),
                     "toolExecutionNotifications", notifications);
}

static json_t *results_of(const json_t *report, const json_t *edits)
{
    json_auto_t *proposed = json_object(), *descriptions = json_object(), *replacements = json_object(),
                *ordinals = json_object();
    struct sarif sarif = {edits, proposed, descriptions, replacements, ordinals};
    json_t *results = json_array(), *record;
    size_t i;

    json_array_foreach(json_object_get(report, "fixes"), i, record)
    {
        if (g_str_equal(ccl_json_string(record, "status"), "proposed") &&
            json_object_get(edits, ccl_json_string(record, "file")))
            note_proposal(&sarif, record);
    }
    json_array_foreach(json_object_get(report, "findings"), i, record)
        json_array_append_new(results, result_of(&sarif, record));
    return results;
}

json_t *ccl_sarif_new(const json_t *report, const json_t *edits)
{
    g_autofree char *folder = ccl_workspace_folder(), *slashed = g_build_filename(folder, "/", NULL),
                    *root = g_filename_to_uri(slashed, NULL, NULL);
    json_t *rules = json_array();

    for (const struct ccl_rule *const *rule = ccl_rules; *rule; rule++)
        json_array_append_new(rules, describe_rule(*rule));
    json_t *run =
        json_pack("{s{s{ss ss so}} s[o] s{s{ss}} ss so s{sO}}", "tool", "driver", "name", CCL_PROGRAM,
                  "semanticVersion", ccl_version, "rules", rules, "invocations", invocation_of(report),
                  "originalUriBaseIds", ROOT, "uri", root, "columnKind", "utf16CodeUnits", "results",
                  results_of(report, edits), "properties", "summary", json_object_get(report, "summary"));

    return json_pack("{ss ss s[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", run);
}
