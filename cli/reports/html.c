/* The HTML page: the counts, the ranking, what was not analyzed, the fixes, and then the sources. */
#include "cli/reports/html.h"
#include "cli/output.h"
#include "cli/ranking.h"
#include "cli/reports/reports.h"

void ccl_html_add(GString *html, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(html, markup);
}

void ccl_html_add_prose(GString *html, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, "`", -1);

    for (int i = 0; parts[i]; i++)
        ccl_html_add(html, i % 2 ? "<code>%s</code>" : "%s", parts[i]);
}

static void add_counts(GString *html, const json_t *report)
{
    const json_t *summary = json_object_get(report, "summary");
    /* The key, its label for one and for several, and its class. */
    static const char *const tiles[][4] = {
        {"errors", "error", "errors", "error"},
        {"warnings", "warning", "warnings", "warning"},
        {"notes", "note", "notes", "plain"},
        {"findings_in_baseline", "in the baseline", "in the baseline", "plain"},
        {"kernels_analyzed", "kernel analyzed", "kernels analyzed", "plain"},
        {"kernels_skipped", "kernel skipped", "kernels skipped", "undecided"},
        {"files_failed", "file failed", "files failed", "error"},
        {"files_excluded", "file excluded", "files excluded", "plain"},
        {"accesses_decided", "access decided", "accesses decided", "plain"},
        {"accesses_indirect", "indirect", "indirect", "undecided"},
        {"accesses_unknown", "unknown", "unknown", "undecided"}};
    static const char *const always[] = {"warnings",
                                         "kernels_analyzed",
                                         "kernels_skipped",
                                         "accesses_decided",
                                         "accesses_indirect",
                                         "accesses_unknown",
                                         NULL};

    g_string_append(html, "<ul class=counts>");
    for (size_t i = 0; i < G_N_ELEMENTS(tiles); i++) {
        int count = ccl_json_int(summary, tiles[i][0]);

        if (count || g_strv_contains(always, tiles[i][0]))
            ccl_html_add(html, "<li class=%s><b>%d</b> %s", count ? tiles[i][3] : "plain", count,
                         tiles[i][count == 1 ? 1 : 2]);
    }
    g_string_append(html, "</ul>\n");
}

static void add_ranking(struct ccl_page *page, const json_t *report)
{
    g_autoptr(GArray) ranks = ccl_ranking_new(report);

    if (!ranks->len)
        return;
    ccl_html_add(
        page->body,
        "<h2>Kernels by wasted traffic</h2><p class=aside>Amounts are %s; ~ rests on assumptions.</p>"
        "<table><tr><th>Kernel<th>Where<th class=number>Wasted<th><th class=number>Of its sectors\n",
        ccl_ranking_basis(report));
    for (unsigned i = 0; i < ranks->len; i++) {
        const struct ccl_rank *rank = &g_array_index(ranks, struct ccl_rank, i);
        g_autofree char *amount = ccl_rank_amount(rank);

        ccl_html_add(page->body, "<tr><td><code>%s</code><td>",
                     ccl_json_string(rank->kernel, "instantiation"));
        ccl_html_add_link(page, rank->kernel);
        ccl_html_add(
            page->body,
            "<td class=number>%s%s<td class=bar><i style=\"width:%.1f%%\"></i><td class=number>%.0f%%\n",
            rank->is_assumed ? "~" : "", amount,
            100 * rank->n_wasted / g_array_index(ranks, struct ccl_rank, 0).n_wasted,
            100 * rank->n_wasted / rank->n_sectors);
    }
    g_string_append(page->body, "</table>\n");
}

/* Takes "items". */
static void add_list(GString *html, const char *heading, GString *items)
{
    if (items->len)
        g_string_append_printf(html, "<h2>%s</h2><ul>%s</ul>\n", heading, items->str);
    g_string_free(items, TRUE);
}

static void add_remark(GString *items, const char *path, const char *text)
{
    ccl_html_add(items, "<li><b>%s</b>: ", path);
    ccl_html_add_prose(items, text);
}

static void add_omissions(GString *html, const json_t *report)
{
    GString *omissions = g_string_new(""), *stale = g_string_new("");
    json_t *record, *message;
    size_t i, m;

    json_array_foreach(json_object_get(report, "files"), i, record)
    {
        json_array_foreach(json_object_get(record, "messages"), m, message)
            add_remark(omissions, ccl_json_string(record, "path"), json_string_value(message));
    }
    json_array_foreach(json_object_get(report, "stale"), i, record)
    {
        g_autofree char *text = ccl_summary_describe_stale(record);

        add_remark(stale, ccl_json_string(record, "file"), text);
    }
    add_list(html, "Not analyzed", omissions);
    add_list(html, "Baseline", stale);
}

static void add_diff(GString *html, const char *diff)
{
    g_auto(GStrv) lines = g_strsplit(strstr(diff, "\n@@") ? strstr(diff, "\n@@") + 1 : diff, "\n", -1);

    g_string_append(html, "<pre class=diff>");
    for (char **line = lines; *line && line[1]; line++)
        ccl_html_add(html, "<span class=%s>%s\n</span>",
                     **line == '+'   ? "added"
                     : **line == '-' ? "removed"
                     : **line == '@' ? "hunk"
                                     : "kept",
                     g_strchomp(*line));
    g_string_append(html, "</pre>");
}

static void add_changes(GString *html, const json_t *fix)
{
    static const char *const figures[][2] = {
        {"sectors", "Sectors (emulated)"},        {"wavefronts", "Shared-memory wavefronts (emulated)"},
        {"modelled_cycles", "Cycles (modelled)"}, {"registers", "Registers for each thread"},
        {"spill_bytes", "Bytes spilled"},         {"resident_warps", "Resident warps"}};

    g_string_append(html, "<table><tr><th><th class=number>Before<th class=number>After");
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        g_autofree char *before = g_strconcat(figures[i][0], "_before", NULL),
                        *after = g_strconcat(figures[i][0], "_after", NULL);

        if (ccl_json_number(fix, before) || ccl_json_number(fix, after))
            ccl_html_add(html, "<tr><td>%s<td class=number>%.0f<td class=number>%.0f", figures[i][1],
                         ccl_json_number(fix, before), ccl_json_number(fix, after));
    }
    g_string_append(html, "</table>");
}

static void add_fix(struct ccl_page *page, const json_t *fix)
{
    const char *reason = ccl_json_string(fix, "reason"), *diff = ccl_json_string(fix, "diff");
    g_autofree char *outcome = reason ? g_strdup(reason) : ccl_fix_describe_gain(fix);
    GString *html = page->body;
    json_t *note;
    size_t i;

    ccl_html_add(html, "<details class=fix %s><summary><code>%s</code> <span class=\"tag %s\">%s</span> ",
                 reason ? "" : "open", ccl_json_string(fix, "kernel"), reason ? "undecided" : "good",
                 ccl_json_string(fix, "status"));
    ccl_html_add_link(page, fix);
    g_string_append(html, "</summary><p>");
    ccl_html_add_prose(html, outcome);
    json_array_foreach(json_object_get(fix, "notes"), i, note)
        ccl_html_add_prose(g_string_append(html, "<p class=aside>"), json_string_value(note));
    g_string_append(html, "</p>");
    if (!reason)
        add_changes(html, fix);
    if (diff)
        add_diff(html, diff);
    g_string_append(html, "</details>\n");
}

void ccl_html_print(const json_t *report)
{
    g_autoptr(GString) body = g_string_new(""), symbols = g_string_new("");
    json_auto_t *drawings = json_object(), *files = json_object(), *numbers = json_object();
    struct ccl_page page = {body, symbols, drawings, files, numbers};
    const json_t *fixes = json_object_get(report, "fixes");

    ccl_html_index_lines(&page, report);
    add_counts(body, report);
    add_ranking(&page, report);
    add_omissions(body, report);
    for (size_t i = 0; i < json_array_size(fixes); i++) {
        g_string_append(body, i ? "" : "<h2>Fixes</h2>");
        add_fix(&page, json_array_get(fixes, i));
    }
    ccl_html_add_sources(&page);
    printf("<!DOCTYPE html>\n<html lang=en><meta charset=utf-8><meta name=viewport "
           "content=\"width=device-width\">\n"
           "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
           "'unsafe-inline'\">\n"
           "<title>" CCL_PROGRAM
           " report</title><style>%s</style>\n<svg class=symbols><defs>%s</defs></svg>\n"
           "<main><h1>" CCL_PROGRAM " <span class=aside>%s</span></h1>\n%s</main></html>\n",
           ccl_html_style, symbols->str, ccl_version, body->str);
}
