/* Code actions: the command that finds a verified fix, and comments that silence a finding. */
#include "cli/lsp/server.h"

/* Spelled in two parts, so that clang-tidy does not take this file's strings for its own comments. */
#define MARKER                                                                                               \
    "NO"                                                                                                     \
    "LINT"
#define NEXT_LINE_MARKER MARKER "NEXTLINE("

enum { MAX_ACTIONS = 50 };

/* With its version, the editor refuses an edit to a buffer that has moved on. */
json_t *ccl_workspace_edit(const struct ccl_server *server, json_t *edits)
{
    bool has_versions =
        json_is_true(ccl_server_capability(server, "workspace/workspaceEdit/documentChanges"));
    json_t *changes = has_versions ? json_array() : json_object();

    for (void *at = json_object_iter(edits); at; at = json_object_iter_next(edits, at)) {
        const struct ccl_document *document = ccl_documents_at(server, json_object_iter_key(at));
        g_autofree char *uri = ccl_documents_uri(server, json_object_iter_key(at));
        json_t *list = json_pack("[O]", json_object_iter_value(at));

        if (has_versions)
            json_array_append_new(changes, json_pack("{s{ss so?} so}", "textDocument", "uri", uri, "version",
                                                     document ? json_integer(document->version) : NULL,
                                                     "edits", list));
        else
            json_object_set_new(changes, uri, list);
    }
    return json_pack("{so}", has_versions ? "documentChanges" : "changes", changes);
}

static size_t start_of_line(const GString *text, int line)
{
    json_auto_t *position = json_pack("{si si}", "line", line, "character", 0);
    size_t offset = ccl_position_offset(text, position);

    return !offset && g_str_has_prefix(text->str, CCL_BYTE_ORDER_MARK) ? strlen(CCL_BYTE_ORDER_MARK) : offset;
}

static json_t *insertion(const GString *text, size_t offset, char *new)
{
    return json_pack("{so so}", "range", ccl_range_of_bytes(text, offset, offset), "newText",
                     ccl_json_take_text(new));
}

static const char *line_end_of(const GString *text)
{
    const char *first = text->str + strcspn(text->str, "\r\n");

    return *first != '\r' ? "\n" : first[1] == '\n' ? "\r\n" : "\r";
}

/* A slash and a comment would make a comment of the rest of the line. */
static bool follows_slash(const GString *text, size_t at)
{
    return at && text->str[at - 1] == '/';
}

/* A line of its own is the rule. It would part an earlier comment from its line, so that one is extended; and
 * it would break a continued line or a raw string, so there the comment goes right before the code. */
static json_t *silencing_edit(const GString *text, const json_t *position, const char *rule)
{
    int line = ccl_json_int(position, "line");
    size_t begin = start_of_line(text, line), above = start_of_line(text, MAX(line - 1, 0)),
           at = ccl_position_offset(text, position);
    g_autofree char *previous = g_strndup(text->str + above, begin - above);
    const char *marker = strstr(previous, NEXT_LINE_MARKER);

    if (marker)
        return insertion(text, above + (marker - previous) + strlen(NEXT_LINE_MARKER),
                         g_strdup_printf("%s, ", rule));
    if (g_str_has_suffix(g_strchomp(previous), "\\") || memchr(text->str + begin, '"', at - begin))
        return insertion(
            text, at, g_strdup_printf("%s/* " MARKER "(%s) */ ", follows_slash(text, at) ? " " : "", rule));
    return insertion(text, begin,
                     g_strdup_printf("%.*s// " NEXT_LINE_MARKER "%s)%s",
                                     (int)strspn(text->str + begin, " \t"), text->str + begin, rule,
                                     line_end_of(text)));
}

static json_t *silencing_action(const struct ccl_document *document, const json_t *diagnostic)
{
    const char *rule = ccl_json_string(diagnostic, "code");
    const json_t *start = json_object_get(json_object_get(diagnostic, "range"), "start");
    json_auto_t *edits = json_pack("{so}", document->path, silencing_edit(document->text, start, rule));

    return json_pack("{so so}", "title",
                     json_sprintf("Suppress %s on line %d", rule, ccl_json_int(start, "line") + 1), "edit",
                     ccl_workspace_edit(document->server, edits));
}

static json_t *fixing_action(const struct ccl_document *document, const char *kernel)
{
    json_auto_t *title = json_sprintf("Rewrite `%s`, if a rewrite passes verification", kernel);

    return json_pack("{sO s{sO ss s[{s{ss} ss}]}}", "title", title, "command", "title", title, "command",
                     CCL_FIX_COMMAND, "arguments", "textDocument", "uri", document->uri, "kernel", kernel);
}

/* Takes the action. Diagnostics that call for the same one share it. */
static void offer(json_t *by_title, json_t *action, json_t *diagnostic)
{
    json_auto_t *owned = action;
    const char *title = ccl_json_string(owned, "title");

    if (!json_object_get(by_title, title)) {
        json_object_update_new(owned, json_pack("{ss s[]}", "kind", "quickfix", "diagnostics"));
        json_object_set(by_title, title, owned);
    }
    json_array_append(json_object_get(json_object_get(by_title, title), "diagnostics"), diagnostic);
}

/* The whole lines, as a cursor anywhere on a line with a finding means that finding. */
static json_t *lines_of(const json_t *range)
{
    const json_t *start = json_object_get(range, "start"), *end = json_object_get(range, "end");

    return json_pack("{s{sO si} s{sO si}}", "start", "line", json_object_get(start, "line"), "character", 0,
                     "end", "line", json_object_get(end, "line"), "character", G_MAXINT);
}

json_t *ccl_answer_code_actions(const struct ccl_document *document, const json_t *range)
{
    json_auto_t *diagnostics = ccl_view_list(document->server, document->path, "diagnostics");
    json_auto_t *by_title = json_object(), *lines = lines_of(range);
    json_t *actions = json_array();

    for (size_t i = 0; i < json_array_size(diagnostics) && json_object_size(by_title) < MAX_ACTIONS; i++) {
        json_t *diagnostic = json_array_get(diagnostics, i), *finding = json_object_get(diagnostic, "data");

        if (!finding || !ccl_range_overlaps(json_object_get(diagnostic, "range"), lines))
            continue;
        if (json_is_true(json_object_get(finding, "mayBeFixed")))
            offer(by_title, fixing_action(document, ccl_json_string(finding, "kernel")), diagnostic);
        offer(by_title, silencing_action(document, diagnostic), diagnostic);
    }
    for (void *at = json_object_iter(by_title); at; at = json_object_iter_next(by_title, at))
        json_array_append(actions, json_object_iter_value(at));
    return actions;
}
