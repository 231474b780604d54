/* The cost of an access, in a hover and in an inlay hint. */
#include "cli/lsp/server.h"

enum { MAX_DESCRIBED_ACCESSES = 4 };

static const json_t *range_of(const json_t *access)
{
    return json_object_get(access, "range");
}

static int in_order(gconstpointer left, gconstpointer right)
{
    const json_t *a = *(const json_t *const *)left, *b = *(const json_t *const *)right;
    int order =
        ccl_position_compare(json_object_get(range_of(a), "end"), json_object_get(range_of(b), "end"));
    double excess = ccl_json_number(b, "concern") - ccl_json_number(a, "concern");

    return order ? order : (excess > 0) - (excess < 0);
}

/* By their ends, and the worst first. */
static GPtrArray *accesses_in(const json_t *all, const json_t *range)
{
    GPtrArray *accesses = g_ptr_array_new();

    for (size_t i = 0; i < json_array_size(all); i++)
        if (ccl_range_overlaps(range_of(json_array_get(all, i)), range))
            g_ptr_array_add(accesses, json_array_get(all, i));
    g_ptr_array_sort(accesses, in_order);
    return accesses;
}

json_t *ccl_answer_inlay_hints(const struct ccl_document *document, const json_t *range)
{
    json_auto_t *all = ccl_view_list(document->server, document->path, "accesses");
    g_autoptr(GPtrArray) accesses = accesses_in(all, range);
    json_t *hints = json_array(), *last = NULL;

    for (unsigned i = 0; i < accesses->len; i++) {
        json_t *end = json_object_get(range_of(accesses->pdata[i]), "end");
        const char *label = ccl_json_string(accesses->pdata[i], "hint");

        if (label && !json_equal(end, last) && ccl_position_compare(end, json_object_get(range, "end")) <= 0)
            json_array_append_new(
                hints, json_pack("{sO ss sb}", "position", end, "label", label, "paddingLeft", true));
        last = end;
    }
    return hints;
}

/* Our phrases quote the user's code in backticks. Nothing else in them may pass for markup. */
static void append_phrase(GString *text, const char *phrase, bool is_markdown)
{
    bool is_in_code = false;

    for (const char *c = phrase; *c; c++) {
        bool is_quote = *c == '`' && c[1] != '`' && (is_in_code || strchr(c + 1, '`'));

        is_in_code ^= is_quote;
        if (is_in_code && !is_quote && *c == '`')
            continue;
        if (is_markdown && !is_in_code && !is_quote && strchr("\\`*_[]<&~", *c))
            g_string_append_c(text, '\\');
        g_string_append_c(text, g_ascii_iscntrl(*c) ? ' ' : *c);
    }
}

static void append_item(GString *text, const char *label, const char *phrase, bool is_markdown)
{
    if (!phrase)
        return;
    g_string_append_printf(text, "\n- %s: ", label);
    append_phrase(text, phrase, is_markdown);
}

/* All but whether it is a load or a store. */
static char *describe(const json_t *access, bool is_markdown)
{
    g_autofree char *head =
        g_strdup_printf("of `%s` in %s memory: %s", ccl_json_string(access, "array"),
                        ccl_json_string(access, "space"), ccl_json_string(access, "cost"));
    const char *picture = ccl_json_string(access, "picture");
    GString *text = g_string_new("");

    append_phrase(text, head, is_markdown);
    g_string_append_c(text, '\n');
    if (picture)
        g_string_append_printf(text, is_markdown ? "\n```text\n%s\n```\n" : "\n%s\n", picture);
    append_item(text, "cause", ccl_json_string(access, "cause"), is_markdown);
    append_item(text, "assuming", ccl_json_string(access, "assumption"), is_markdown);
    append_item(text, "modelled for", ccl_json_string(access, "setting"), is_markdown);
    return g_string_free(text, FALSE);
}

/* Each distinct description of the accesses at "range", mapped to "load", "load and store" and so on. */
static json_t *describe_all(const GPtrArray *accesses, const json_t *range, bool is_markdown)
{
    json_t *descriptions = json_object();

    for (unsigned i = 0; i < accesses->len; i++) {
        if (!json_equal(range_of(accesses->pdata[i]), range))
            continue;
        g_autofree char *description = describe(accesses->pdata[i], is_markdown);
        const char *op = ccl_json_string(accesses->pdata[i], "op"),
                   *ops = ccl_json_string(descriptions, description);

        if (!ops || !strstr(ops, op))
            json_object_set_new(descriptions, description,
                                ops ? json_sprintf("%s and %s", ops, op) : json_string(op));
    }
    return descriptions;
}

static char *join(json_t *descriptions)
{
    GString *text = g_string_new("");
    void *at = json_object_iter(descriptions);

    for (int n = 0; at && n < MAX_DESCRIBED_ACCESSES; at = json_object_iter_next(descriptions, at), n++)
        g_string_append_printf(text, "%s%s %s", n ? "\n\n---\n\n" : "",
                               json_string_value(json_object_iter_value(at)), json_object_iter_key(at));
    if (at)
        g_string_append_printf(text, "\n\nand %zu more from other calls and launches",
                               json_object_size(descriptions) - MAX_DESCRIBED_ACCESSES);
    return g_string_free(text, FALSE);
}

static bool reads_markdown(const struct ccl_server *server)
{
    const json_t *formats = ccl_server_capability(server, "textDocument/hover/contentFormat");

    for (size_t i = 0; i < json_array_size(formats); i++)
        if (g_strcmp0(json_string_value(json_array_get(formats, i)), "markdown") == 0)
            return true;
    return false;
}

/* The range of the innermost access that covers the character after "position", or NULL. */
static const json_t *innermost_at(const GPtrArray *accesses, const json_t *position)
{
    const json_t *best = NULL;

    for (unsigned i = 0; i < accesses->len; i++) {
        const json_t *range = range_of(accesses->pdata[i]);

        if (ccl_position_compare(position, json_object_get(range, "end")) < 0 &&
            (!best || ccl_range_contains(best, range)))
            best = range;
    }
    return best;
}

json_t *ccl_answer_hover(const struct ccl_document *document, const json_t *range)
{
    json_auto_t *all = ccl_view_list(document->server, document->path, "accesses");
    g_autoptr(GPtrArray) accesses = accesses_in(all, range);
    const json_t *place = innermost_at(accesses, json_object_get(range, "start"));
    bool is_markdown = reads_markdown(document->server);

    if (!place)
        return NULL;
    json_auto_t *descriptions = describe_all(accesses, place, is_markdown);

    return json_pack("{s{ss so} sO}", "contents", "kind", is_markdown ? "markdown" : "plaintext", "value",
                     ccl_json_take_text(join(descriptions)), "range", place);
}
