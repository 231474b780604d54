#include "cli/output.h"
#include <unistd.h>
#include "cli/fix.h"

enum ccl_severity ccl_finding_severity(const json_t *finding)
{
    enum ccl_severity severity = CCL_NOTE;

    while (severity < CCL_ERROR &&
           g_strcmp0(ccl_severity_name(severity), ccl_json_string(finding, "severity")) != 0)
        severity++;
    return severity;
}

static int compare_findings(gconstpointer left, gconstpointer right)
{
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    int order = g_strcmp0(ccl_json_string(a, "file"), ccl_json_string(b, "file"));

    order = order ? order : ccl_json_int(a, "line") - ccl_json_int(b, "line");
    return order ? order : ccl_json_int(a, "column") - ccl_json_int(b, "column");
}

static void select_findings(const struct ccl_options *options, json_t *report)
{
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    json_t *sorted = json_array(), *finding;
    size_t i;

    json_array_foreach(json_object_get(report, "findings"), i,
                       finding) if (ccl_options_show(options, ccl_json_string(finding, "rule"),
                                                     ccl_finding_severity(finding)))
        g_ptr_array_add(shown, finding);
    g_ptr_array_sort(shown, compare_findings);
    for (i = 0; i < shown->len; i++)
        json_array_append(sorted, shown->pdata[i]);
    json_object_set_new(report, "findings", sorted);
}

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

static enum ccl_exit_status status_of(const struct ccl_options *options, const json_t *report)
{
    const json_t *summary = json_object_get(report, "summary");

    if (ccl_json_int(summary, "files_failed") ||
        (options->is_strict && ccl_json_int(summary, "kernels_skipped")))
        return CCL_EXIT_TROUBLE;
    return ccl_json_int(summary, "warnings") || ccl_json_int(summary, "errors") ? CCL_EXIT_FINDINGS
                                                                                : CCL_EXIT_CLEAN;
}

enum ccl_exit_status ccl_output_report(const struct ccl_options *options, json_t *report)
{
    json_t *finding;
    size_t i;

    ccl_summary_add(options, report);
    select_findings(options, report);
    json_array_foreach(json_object_get(report, "findings"), i, finding)
    {
        if (options->format == CCL_FORMAT_TEXT)
            ccl_text_print_finding(finding, wants_colour());
        else if (options->format == CCL_FORMAT_GCC)
            print_line(finding);
    }
    if (options->format == CCL_FORMAT_JSON &&
        json_dumpf(report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(12)) == 0)
        putchar('\n');
    fflush(stdout);
    print_messages(options, report);
    if (options->format != CCL_FORMAT_JSON)
        ccl_fixes_print(json_object_get(report, "fixes"),
                        options->format == CCL_FORMAT_TEXT ? stdout : stderr);
    if (options->format == CCL_FORMAT_TEXT && json_array_size(json_object_get(report, "fixes")))
        putchar('\n');
    if (options->format == CCL_FORMAT_TEXT)
        ccl_summary_print(report, wants_colour());
    return status_of(options, report);
}

enum ccl_exit_status ccl_output_diff(const struct ccl_options *options, json_t *report, const char *diff)
{
    struct ccl_options brief = *options;

    if (options->format == CCL_FORMAT_JSON) {
        ccl_output_report(options, report);
    } else {
        brief.format = CCL_FORMAT_GCC;
        ccl_summary_add(options, report);
        fputs(diff, stdout);
        fflush(stdout);
        print_messages(&brief, report);
        ccl_fixes_print(json_object_get(report, "fixes"), stderr);
    }
    return MAX(status_of(options, report), *diff ? CCL_EXIT_FINDINGS : CCL_EXIT_CLEAN);
}
