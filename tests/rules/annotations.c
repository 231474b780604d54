#include "tests/rules/annotations.h"
#include <math.h>

/* Expected costs are those of a whole warp; a ragged edge may move the mean by this much. */
#define ABSOLUTE_TOLERANCE 0.15
#define RELATIVE_TOLERANCE 0.05

struct line {
    const char *path, *text;
    int number;
    GString *faults;
};

char *annotation_text(const char *text, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("// %s: (.*?) *(?= //|$)", name);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : g_strdup("");
}

static char **items_of(const struct line *line, const char *name)
{
    g_autofree char *text = strstr(line->text, name) ? annotation_text(line->text, name) : g_strdup("");

    return g_strsplit(text, ", ", -1);
}

static void add_fault(const struct line *line, const char *what, const char *item)
{
    g_string_append_printf(line->faults, "%s:%d: %s %s\n", line->path, line->number, what, item);
}

static void add_records_here(const struct line *line, const json_t *records, GPtrArray *here)
{
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);

        if (json_integer_value(json_object_get(record, "line")) == line->number &&
            g_str_equal(string_at(record, "file"), line->path))
            g_ptr_array_add(here, record);
    }
}

static bool is_near(const json_t *number, double wanted)
{
    return json_is_number(number) &&
           fabs(json_number_value(number) - wanted) <= MAX(ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE * wanted);
}

static gboolean satisfies(gconstpointer access, gconstpointer expectation)
{
    const char *space = string_at(access, "space");
    bool is_global = g_str_equal(space, "global");
    g_autofree char *kind =
        g_strconcat(is_global ? "" : space, is_global ? "" : "-", string_at(access, "op"), " ", NULL);

    if (!g_str_has_prefix(expectation, kind))
        return false;
    char *cost = (char *)expectation + strlen(kind), *slash = strchr(cost, '/');

    if (!slash)
        return g_str_equal(cost, string_at(access, "pattern"));
    return is_near(json_at(access, is_global ? "sectors" : "wavefronts"), g_ascii_strtod(cost, NULL)) &&
           is_near(json_at(access, is_global ? "ideal_sectors" : "ideal_wavefronts"),
                   g_ascii_strtod(slash + 1, NULL));
}

static void check_accesses(const struct line *line, const json_t *kernels)
{
    g_auto(GStrv) expectations = items_of(line, "expect");
    g_autoptr(GPtrArray) unmatched = g_ptr_array_new();
    unsigned index;

    for (size_t i = 0; *expectations && i < json_array_size(kernels); i++)
        add_records_here(line, json_at(json_array_get(kernels, i), "accesses"), unmatched);
    for (char **expectation = expectations; *expectation; expectation++)
        if (g_ptr_array_find_with_equal_func(unmatched, *expectation, satisfies, &index))
            g_ptr_array_remove_index(unmatched, index);
        else
            add_fault(line, "no access is", *expectation);
}

static gboolean is_of_rule(gconstpointer finding, gconstpointer rule)
{
    return g_str_equal(string_at(finding, "rule"), rule);
}

static void check_findings(const struct line *line, const json_t *findings)
{
    g_auto(GStrv) rules = items_of(line, "finding");
    g_autoptr(GPtrArray) here = g_ptr_array_new();

    add_records_here(line, findings, here);
    for (char **rule = rules; *rule; rule++)
        if (!g_ptr_array_find_with_equal_func(here, *rule, is_of_rule, NULL))
            add_fault(line, "missed", *rule);
    for (unsigned i = 0; i < here->len; i++)
        if (!g_strv_contains((const char *const *)rules, string_at(here->pdata[i], "rule")))
            add_fault(line, "false alarm", string_at(here->pdata[i], "rule"));
}

static void check_severities(const struct line *line, const json_t *findings)
{
    g_auto(GStrv) wanted = items_of(line, "severity");
    g_autoptr(GPtrArray) here = g_ptr_array_new();

    add_records_here(line, findings, here);
    for (unsigned i = 0; i < here->len; i++)
        if (*wanted && !g_str_equal(*wanted, string_at(here->pdata[i], "severity")))
            add_fault(line, "the severity is not", *wanted);
}

static void check_skipped(const struct line *line, const json_t *skipped)
{
    g_auto(GStrv) names = items_of(line, "skipped");
    g_autoptr(GPtrArray) here = g_ptr_array_new();

    add_records_here(line, skipped, here);
    if (*names && !here->len)
        add_fault(line, "not skipped:", *names);
    for (unsigned i = 0; i < here->len; i++)
        if (g_strcmp0(*names, string_at(here->pdata[i], "name")) != 0)
            add_fault(line, "skipped:", string_at(here->pdata[i], "reason"));
}

static void check_other_files(const char *path, const json_t *findings, GString *faults)
{
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        struct line line = {string_at(finding, "file"), NULL, int_at(finding, "line"), faults};

        if (!g_str_equal(line.path, path))
            add_fault(&line, "false alarm", string_at(finding, "rule"));
    }
}

char *annotation_faults(const char *path, const char *text, const json_t *report)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GString *faults = g_string_new("");

    for (int i = 0; lines[i]; i++) {
        struct line line = {path, lines[i], i + 1, faults};

        check_accesses(&line, json_at(report, "kernels"));
        check_findings(&line, json_at(report, "findings"));
        check_severities(&line, json_at(report, "findings"));
        check_skipped(&line, json_at(report, "skipped"));
    }
    check_other_files(path, json_at(report, "findings"), faults);
    return g_string_free(faults, FALSE);
}
