#include "cli/output.h"
#include <unistd.h>
#include "cli/reports/reports.h"

static bool has_failed(const json_t *file)
{
    return g_str_equal(ccl_json_string(file, "status"), "failed");
}

/* Failures go to standard error in every format. Text has the other messages in its summary, and JSON in
 * "files". */
static void print_messages(const struct ccl_options *options, const json_t *report)
{
    json_t *file, *message;
    size_t f, m;

    json_array_foreach(json_object_get(report, "files"), f, file)
    {
        if (!has_failed(file) && options->format != CCL_FORMAT_GCC)
            continue;
        json_array_foreach(json_object_get(file, "messages"), m, message)
        {
            ccl_print(stderr, CCL_PLAIN, CCL_PROGRAM ": %s: %s: %s", has_failed(file) ? "error" : "note",
                      ccl_json_string(file, "path"), json_string_value(message));
            fputc('\n', stderr);
        }
    }
    if (options->format == CCL_FORMAT_GCC)
        ccl_summary_print_stale(report, stderr, CCL_PROGRAM ": note: ");
}

static void print_line(const json_t *finding)
{
    ccl_print(stdout, CCL_PLAIN, "%s:%d:%d: %s: %s [%s]", ccl_json_string(finding, "file"),
              ccl_json_int(finding, "line"), ccl_json_int(finding, "column"),
              ccl_json_string(finding, "severity"), ccl_json_string(finding, "message"),
              ccl_json_string(finding, "rule"));
    putchar('\n');
}

static bool wants_colour(void)
{
    const char *refusal = g_getenv("NO_COLOR");

    return isatty(STDOUT_FILENO) && (!refusal || !*refusal) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void print_findings(const struct ccl_options *options, const json_t *report)
{
    json_t *finding;
    size_t i;

    json_array_foreach(json_object_get(report, "findings"), i, finding)
    {
        if (options->format == CCL_FORMAT_TEXT)
            ccl_text_print_finding(finding, wants_colour());
        else
            print_line(finding);
    }
}

static void print_json(const json_t *document)
{
    if (json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(12)) == 0)
        putchar('\n');
}

/* Sort the findings and count all that the report holds. Return the exit status that it calls for. */
static enum ccl_exit_status conclude(json_t *report)
{
    ccl_findings_sort(json_object_get(report, "findings"));
    ccl_summary_add(report);
    const json_t *summary = json_object_get(report, "summary");
    bool is_strict = json_is_true(json_object_get(report, "is_strict"));

    json_object_del(report, "hidden");
    json_object_del(report, "baselined");
    json_object_del(report, "is_strict");
    if (ccl_json_int(summary, "files_failed") || (is_strict && ccl_json_int(summary, "kernels_skipped")))
        return CCL_EXIT_TROUBLE;
    return ccl_json_int(summary, "warnings") || ccl_json_int(summary, "errors") ? CCL_EXIT_FINDINGS
                                                                                : CCL_EXIT_CLEAN;
}

static void print_document(const struct ccl_options *options, const json_t *report, const json_t *edits)
{
    json_auto_t *sarif = options->format == CCL_FORMAT_SARIF ? ccl_sarif_new(report, edits) : NULL;

    if (sarif || options->format == CCL_FORMAT_JSON)
        print_json(sarif ? sarif : report);
    else if (options->format == CCL_FORMAT_GITHUB)
        ccl_github_print(report);
    else if (options->format == CCL_FORMAT_HTML)
        ccl_html_print(report);
    else
        print_findings(options, report);
    fflush(stdout);
}

static enum ccl_exit_status print_report(const struct ccl_options *options, json_t *report,
                                         const json_t *edits)
{
    enum ccl_exit_status status = conclude(report);

    print_document(options, report, edits);
    print_messages(options, report);
    if (options->format != CCL_FORMAT_JSON)
        ccl_fixes_print(json_object_get(report, "fixes"),
                        options->format == CCL_FORMAT_TEXT ? stdout : stderr);
    if (options->format == CCL_FORMAT_TEXT && json_array_size(json_object_get(report, "fixes")))
        putchar('\n');
    if (options->format == CCL_FORMAT_TEXT)
        ccl_summary_print(report, wants_colour());
    return status;
}

enum ccl_exit_status ccl_output_report(const struct ccl_options *options, json_t *report)
{
    return print_report(options, report, NULL);
}

static enum ccl_exit_status print_diff(json_t *report, const char *diff)
{
    enum ccl_exit_status status = conclude(report);

    fputs(diff, stdout);
    fflush(stdout);
    print_messages(&(struct ccl_options){.format = CCL_FORMAT_GCC}, report);
    ccl_fixes_print(json_object_get(report, "fixes"), stderr);
    return status;
}

enum ccl_exit_status ccl_output_diff(const struct ccl_options *options, json_t *report,
                                     const struct ccl_fix_outcome *outcome)
{
    enum ccl_exit_status status = options->format == CCL_FORMAT_TEXT || options->format == CCL_FORMAT_GCC
                                      ? print_diff(report, outcome->diff->str)
                                      : print_report(options, report, outcome->edits);

    return MAX(status, outcome->diff->len ? CCL_EXIT_FINDINGS : CCL_EXIT_CLEAN);
}
