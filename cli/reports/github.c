/* Annotations, as GitHub's workflow commands. */
#include "cli/output.h"
#include "cli/reports/reports.h"

static void print_escaped(const char *text, const char *special)
{
    for (; *text; text++)
        if (strchr(special, *text))
            printf("%%%02X", *text);
        else
            putchar(*text);
}

/* Columns are allowed only within one line. */
static void print_place(const json_t *record, const char *shown)
{
    g_autofree char *path = ccl_workspace_path(shown);
    const json_t *columns = json_object_get(record, "utf16_columns");
    int line = ccl_json_int(record, "line"), end_line = ccl_json_int(record, "end_line");

    fputs("file=", stdout);
    print_escaped(path, "%\r\n:,");
    if (line)
        printf(",line=%d,endLine=%d", line, MAX(line, end_line));
    if (columns && line == end_line)
        printf(",col=%d,endColumn=%d", (int)json_integer_value(json_array_get(columns, 0)),
               (int)json_integer_value(json_array_get(columns, 1)));
}

static void annotate(const char *level, const json_t *record, const char *shown, const char *title,
                     const char *message)
{
    printf("::%s ", level);
    print_place(record, shown);
    printf(",title=" CCL_PROGRAM " (%s)::", title);
    print_escaped(message, "%\r\n");
    putchar('\n');
}

static void annotate_finding(const json_t *finding)
{
    static const char *const levels[] = {"notice", "warning", "error"};
    const char *help = ccl_json_string(finding, "help");
    g_autofree char *message =
        g_strconcat(ccl_json_string(finding, "message"), help ? "\nhelp: " : NULL, help, NULL);

    annotate(levels[ccl_finding_severity(finding)], finding, ccl_json_string(finding, "file"),
             ccl_json_string(finding, "rule"), message);
}

static void annotate_file(const json_t *file)
{
    bool has_failed = g_str_equal(ccl_json_string(file, "status"), "failed");
    json_t *message;
    size_t i;

    json_array_foreach(json_object_get(file, "messages"), i, message)
    {
        annotate(has_failed ? "error" : "notice", file, ccl_json_string(file, "path"), "not analyzed",
                 json_string_value(message));
    }
}

void ccl_github_print(const json_t *report)
{
    json_t *record;
    size_t i;

    json_array_foreach(json_object_get(report, "findings"), i, record) annotate_finding(record);
    json_array_foreach(json_object_get(report, "files"), i, record) annotate_file(record);
    json_array_foreach(json_object_get(report, "stale"), i, record)
    {
        g_autofree char *message = ccl_summary_describe_stale(record);

        annotate("notice", record, ccl_json_string(record, "file"), "baseline", message);
    }
    g_autofree char *counts = ccl_summary_counts(report);

    fputs(counts, stdout);
}
