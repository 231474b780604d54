/* The sources on the HTML page. A line with an access is shaded by its cost, and opens to show each one. */
#include "analyzer/model/source.h"
#include "cli/inputs.h"
#include "cli/reports/html.h"

enum { N_CONTEXT_LINES = 4, MIN_FOLDED_LINES = 6 };
enum shade { IDEAL, UNDECIDED, MILD, COSTLY, WORST };

static const char *const shades[] = {"ideal", "undecided", "mild", "costly", "worst"};

struct cost {
    const char *unit;
    double actual, ideal; /* zeros if undecided */
};

static json_t *member(json_t *object, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

static json_t *line_of(struct ccl_page *page, const json_t *record)
{
    const char *file = ccl_json_string(record, "file");
    g_autofree char *line = g_strdup_printf("%d", ccl_json_int(record, "line"));

    if (!json_object_get(page->numbers, file))
        json_object_set_new(page->numbers, file, json_integer((json_int_t)json_object_size(page->numbers)));
    return member(member(page->files, file, json_object), line, json_object);
}

void ccl_html_index_lines(struct ccl_page *page, const json_t *report)
{
    json_t *record, *access;
    size_t i, a;

    json_array_foreach(json_object_get(report, "findings"), i, record)
        json_array_append(member(line_of(page, record), "findings", json_array), record);
    json_array_foreach(json_object_get(report, "kernels"), i, record)
    {
        line_of(page, record);
        json_array_foreach(json_object_get(record, "accesses"), a, access)
        {
            json_array_append_new(member(line_of(page, access), "accesses", json_array),
                                  json_pack("[OO]", access, record));
        }
    }
    json_array_foreach(json_object_get(report, "skipped"), i, record)
        json_object_set(line_of(page, record), "skipped", record);
    json_array_foreach(json_object_get(report, "fixes"), i, record) line_of(page, record);
}

void ccl_html_add_link(struct ccl_page *page, const json_t *record)
{
    const char *file = ccl_json_string(record, "file");
    int line = ccl_json_int(record, "line");

    ccl_html_add(page->body, "<a href=\"#f%d-%d\">%s:%d</a>", ccl_json_int(page->numbers, file), line, file,
                 line);
}

static struct cost cost_of(const json_t *access)
{
    const char *unit = json_object_get(access, "sectors")      ? "sectors"
                       : json_object_get(access, "wavefronts") ? "wavefronts"
                                                               : "addresses";
    g_autofree char *ideal = g_strconcat("ideal_", unit, NULL);

    return (struct cost){unit, ccl_json_number(access, unit), ccl_json_number(access, ideal)};
}

static const char *singular_of(const char *unit)
{
    return g_str_equal(unit, "sectors")      ? "sector"
           : g_str_equal(unit, "wavefronts") ? "wavefront"
                                             : "address";
}

static enum shade shade_of(struct cost cost)
{
    return !cost.ideal                       ? UNDECIDED
           : cost.actual >= 4 * cost.ideal   ? WORST
           : cost.actual >= 2 * cost.ideal   ? COSTLY
           : cost.actual >= 1.2 * cost.ideal ? MILD
                                             : IDEAL;
}

static void add_access(struct ccl_page *page, const json_t *access, const json_t *kernel)
{
    const json_t *block = json_object_get(kernel, "block");
    struct cost cost = cost_of(access);

    ccl_html_add(page->body,
                 "<figure><figcaption><span class=\"tag %s\">%s</span> %s of <code>%s</code> in %s memory: ",
                 shades[shade_of(cost)], ccl_json_string(access, "pattern"), ccl_json_string(access, "op"),
                 ccl_json_string(access, "array"), ccl_json_string(access, "space"));
    if (cost.ideal)
        ccl_html_add(page->body, "<b>%.3g</b> %s per request, where the ideal is %.3g (%s)", cost.actual,
                     cost.actual == 1 ? singular_of(cost.unit) : cost.unit, cost.ideal,
                     ccl_json_string(access, "certainty"));
    else
        g_string_append(page->body, "its cost is not known");
    ccl_html_add(page->body, "<br><span class=aside>%d bytes a lane; %s in blocks of ",
                 ccl_json_int(access, "bytes"), ccl_json_string(kernel, "instantiation"));
    for (size_t axis = 0; axis < json_array_size(block); axis++)
        ccl_html_add(page->body, "%s%d", axis ? "x" : "",
                     (int)json_integer_value(json_array_get(block, axis)));
    g_string_append(page->body, "</span></figcaption>");
    ccl_html_add_drawing(page, access);
    g_string_append(page->body, "</figure>");
}

static void add_finding(GString *html, const json_t *finding)
{
    const char *severity = ccl_json_string(finding, "severity"), *help = ccl_json_string(finding, "help");

    ccl_html_add(html, "<p class=finding><span class=\"tag %s\">%s</span> <b>%s</b> ", severity, severity,
                 ccl_json_string(finding, "rule"));
    ccl_html_add_prose(html, ccl_json_string(finding, "message"));
    if (help)
        ccl_html_add_prose(g_string_append(html, "<br><b>help</b> "), help);
    g_string_append(html, "</p>");
}

static void add_facts(struct ccl_page *page, const json_t *facts)
{
    const char *reason = ccl_json_string(json_object_get(facts, "skipped"), "reason");
    json_t *record;
    size_t i;

    g_string_append(page->body, "<div class=facts>");
    if (reason)
        ccl_html_add_prose(g_string_append(page->body, "<p>This kernel was skipped: "), reason);
    json_array_foreach(json_object_get(facts, "findings"), i, record) add_finding(page->body, record);
    json_array_foreach(json_object_get(facts, "accesses"), i, record)
        add_access(page, json_array_get(record, 0), json_array_get(record, 1));
    g_string_append(page->body, "</div>");
}

/* A finding that is not about an access, such as a barrier's, shades its line too. */
static void open_line(GString *html, const json_t *facts)
{
    const json_t *accesses = json_object_get(facts, "accesses"),
                 *findings = json_object_get(facts, "findings");
    enum shade shade = json_object_get(facts, "skipped") ? UNDECIDED : findings && !accesses ? MILD : IDEAL;
    bool has_warning = false;
    double worst = 0;

    for (size_t i = 0; i < json_array_size(accesses); i++) {
        struct cost cost = cost_of(json_array_get(json_array_get(accesses, i), 0));

        shade = MAX(shade, shade_of(cost));
        worst = MAX(worst, cost.ideal ? cost.actual / cost.ideal : 0);
    }
    for (size_t i = 0; i < json_array_size(findings); i++)
        has_warning |= !g_str_equal(ccl_json_string(json_array_get(findings, i), "severity"), "note");
    ccl_html_add(html, "<details%s><summary class=\"line %s\">", has_warning ? " open" : "",
                 shades[has_warning ? MAX(shade, COSTLY) : shade]);
    if (shade == UNDECIDED || !worst)
        ccl_html_add(html, "<em>%s</em>", shade == UNDECIDED ? "?" : "!");
    else
        ccl_html_add(html, "<em>%.2g&times;</em>", worst);
}

static void add_line(struct ccl_page *page, int file, const struct ccl_source *source, unsigned line,
                     const json_t *facts)
{
    g_autofree char *raw =
                        line <= source->n_lines ? ccl_span_text(ccl_source_line(source, line)) : g_strdup(""),
                    *text = g_utf8_make_valid(raw, -1);

    if (json_object_size(facts))
        open_line(page->body, facts);
    else
        g_string_append(page->body, "<div class=line><em></em>");
    if (facts)
        ccl_html_add(page->body, "<i id=f%d-%u>%u</i>", file, line, line);
    else
        ccl_html_add(page->body, "<i>%u</i>", line);
    ccl_html_add(page->body, "<code>%s</code>", text);
    if (json_object_size(facts)) {
        g_string_append(page->body, "</summary>");
        add_facts(page, facts);
    }
    g_string_append(page->body, json_object_size(facts) ? "</details>\n" : "</div>\n");
}

/* The facts of each line, from 1; there may be more lines than the text has, if it could not be read. */
static GPtrArray *facts_by_line(json_t *lines, unsigned n_lines)
{
    GPtrArray *facts = g_ptr_array_new();
    const char *number;
    json_t *value;

    g_ptr_array_set_size(facts, (int)n_lines + 1);
    json_object_foreach(lines, number, value)
    {
        unsigned line = strtoul(number, NULL, 10);

        g_ptr_array_set_size(facts, (int)MAX(facts->len, line + 1));
        facts->pdata[line] = value;
    }
    return facts;
}

/* The lines from "first" up to the one at "end", none of which has facts, with the middle folded. */
static void add_stretch(struct ccl_page *page, const struct ccl_source *source, unsigned first, unsigned end)
{
    unsigned fold = first + (first > 1 ? N_CONTEXT_LINES : 0),
             unfold = end - (end <= source->n_lines ? MIN(end, N_CONTEXT_LINES) : 0);
    bool folds = unfold >= fold + MIN_FOLDED_LINES;

    for (unsigned line = first; line < end; line++) {
        if (folds && line == fold)
            ccl_html_add(page->body, "<details class=fold><summary>%u lines with no access</summary>\n",
                         unfold - fold);
        add_line(page, 0, source, line, NULL);
        if (folds && line + 1 == unfold)
            g_string_append(page->body, "</details>");
    }
}

static void add_source(struct ccl_page *page, const char *path, json_t *lines)
{
    g_autoptr(GString) text = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                  ? ccl_file_read(&(struct ccl_file){.path = (char *)path}, NULL)
                                  : NULL;
    struct ccl_arena *arena = ccl_arena_new();
    const struct ccl_source *source =
        ccl_source_new(arena, path, text ? text->str : "", text ? text->len : 0);
    g_autoptr(GPtrArray) facts = facts_by_line(lines, source->n_lines);

    ccl_html_add(page->body, "<h3>%s</h3>%s<div class=source>\n", path,
                 text ? "" : "Its text cannot be read again, so only line numbers are shown.");
    for (unsigned line = 1, first = 1; line <= facts->len; line++) {
        if (line < facts->len && !facts->pdata[line])
            continue;
        if (text)
            add_stretch(page, source, first, line);
        if (line < facts->len)
            add_line(page, ccl_json_int(page->numbers, path), source, line, facts->pdata[line]);
        first = line + 1;
    }
    g_string_append(page->body, "</div>\n");
    ccl_arena_free(arena);
}

void ccl_html_add_sources(struct ccl_page *page)
{
    const char *path;
    json_t *lines;

    if (json_object_size(page->files))
        g_string_append(
            page->body,
            "<h2>Sources</h2><p class=aside>Click a shaded line to see its accesses. Its figure is the worst "
            "cost "
            "over the ideal: <span class=\"tag ideal\">ideal</span> <span class=\"tag mild\">from "
            "1.2&times;</span> "
            "<span class=\"tag costly\">from 2&times;</span> <span class=\"tag worst\">from 4&times;</span> "
            "<span class=\"tag undecided\">not decided</span></p>\n");
    json_object_foreach(page->files, path, lines) add_source(page, path, lines);
}
