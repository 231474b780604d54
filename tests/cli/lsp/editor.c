#include "tests/cli/lsp/editor.h"

struct client *start_editor(const char *const *options)
{
    return client_start(options, json_pack("{s{s{s[s]}} s{s{sb}} s{sb}}", "textDocument", "hover",
                                           "contentFormat", "markdown", "workspace", "workspaceEdit",
                                           "documentChanges", true, "window", "workDoneProgress", true));
}

void finish_editor(struct client *client)
{
    assert_int_equal(client_finish(client), 0);
}

void assert_diagnostics(const json_t *params, const char *pattern)
{
    g_autoptr(GString) lines = g_string_new("");
    const json_t *diagnostics = json_at(params, "diagnostics");

    assert_true(json_is_array(diagnostics));
    for (size_t i = 0; i < json_array_size(diagnostics); i++) {
        const json_t *diagnostic = json_array_get(diagnostics, i);

        g_string_append_printf(
            lines, "%s%d:%d-%d %d %s", i ? "\n" : "", int_at(diagnostic, "range/start/line"),
            int_at(diagnostic, "range/start/character"), int_at(diagnostic, "range/end/character"),
            int_at(diagnostic, "severity"), string_at(diagnostic, "code"));
    }
    assert_matches(lines->str, pattern);
}

json_t *at_position(const char *name, int line, int character)
{
    return client_about(name, json_pack("{s{si si}}", "position", "line", line, "character", character));
}

json_t *over_lines(const char *name, int first, int last)
{
    return client_about(name, json_pack("{s{s{si si} s{si si}}}", "range", "start", "line", first,
                                        "character", 0, "end", "line", last, "character", 0));
}

const char *hover_at(struct client *client, const char *name, int line, int character)
{
    const json_t *response = client_call(client, "textDocument/hover", at_position(name, line, character));

    assert_non_null(json_at(response, "result"));
    return json_string_value(json_at(response, "result/contents/value"));
}

json_t *find_action(struct client *client, const char *name, int line, const char *title)
{
    const json_t *actions =
        json_at(client_call(client, "textDocument/codeAction", over_lines(name, line, line)), "result");

    assert_true(json_is_array(actions));
    for (size_t i = 0; i < json_array_size(actions); i++)
        if (g_str_has_prefix(string_at(json_array_get(actions, i), "title"), title))
            return json_array_get(actions, i);
    return NULL;
}

static long unit_index(const gunichar2 *units, const json_t *position)
{
    long at = 0;

    for (int line = 0; line < int_at(position, "line"); at++) {
        assert_true(units[at]);
        line += units[at] == '\n' || (units[at] == '\r' && units[at + 1] != '\n');
    }
    for (int i = 0; i < int_at(position, "character"); i++, at++)
        assert_true(units[at] && units[at] != '\r' && units[at] != '\n');
    return at;
}

char *after_edit(const char *text, const json_t *edit)
{
    g_autofree gunichar2 *units = g_utf8_to_utf16(text, -1, NULL, NULL, NULL);
    g_autofree char *head =
        g_utf16_to_utf8(units, unit_index(units, json_at(edit, "range/start")), NULL, NULL, NULL);
    g_autofree char *tail =
        g_utf16_to_utf8(units + unit_index(units, json_at(edit, "range/end")), -1, NULL, NULL, NULL);

    assert_true(head && tail);
    return g_strconcat(head, string_at(edit, "newText"), tail, NULL);
}
