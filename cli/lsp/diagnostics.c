/* A lint result as the protocol's diagnostics, by file. Whatever was not analyzed gets one too. */
#include "cli/lsp/server.h"
#include "cli/output.h"

enum level { LEVEL_ERROR = 1, LEVEL_WARNING, LEVEL_INFORMATION, LEVEL_HINT };

/* Takes "range" and "message". */
static json_t *new_diagnostic(json_t *range, enum level level, const char *code, char *message)
{
    return json_pack("{so si ss ss so}", "range", range, "severity", level, "source", CCL_PROGRAM, "code",
                     code, "message", ccl_json_take_text(message));
}

static json_t *new_file(void)
{
    return json_pack("{s[] s[]}", "diagnostics", "accesses");
}

static json_t *list_in(const json_t *files, const char *path, const char *list)
{
    return json_object_get(json_object_get(files, path), list);
}

/* Where the message's first quoted word first stands in the text, as a header's name does; else the first
 * line. */
static json_t *range_for(const GString *text, const char *message)
{
    g_auto(GStrv) parts = g_strsplit(message, "`", 3);
    const char *at = g_strv_length(parts) == 3 ? strstr(text->str, parts[1]) : NULL;

    return at ? ccl_range_of_bytes(text, at - text->str, at - text->str + strlen(parts[1]))
              : ccl_range_of_bytes(text, 0, strcspn(text->str, "\r\n"));
}

json_t *ccl_diagnostics_failure(const struct ccl_document *document, const char *reason)
{
    json_t *file = new_file();

    json_array_append_new(json_object_get(file, "diagnostics"),
                          new_diagnostic(range_for(document->text, ""), LEVEL_WARNING, "not-analyzed",
                                         g_strdup_printf("this file was not analyzed: %s", reason)));
    return json_pack("{s{so}}", "files", document->path, file);
}

static json_t *diagnostic_of_finding(const json_t *finding)
{
    static const enum level levels[] = {
        [CCL_NOTE] = LEVEL_HINT, [CCL_WARNING] = LEVEL_WARNING, [CCL_ERROR] = LEVEL_ERROR};
    const char *help = ccl_json_string(finding, "help");
    json_t *diagnostic = new_diagnostic(
        json_incref(json_object_get(finding, "range")), levels[ccl_finding_severity(finding)],
        ccl_json_string(finding, "rule"),
        g_strconcat(ccl_json_string(finding, "message"), help ? "\nhelp: " : NULL, help, NULL));

    if (*ccl_json_string(finding, "kernel")) /* else it is about a comment, and has no actions */
        json_object_set_new(diagnostic, "data",
                            json_pack("{sO sO}", "kernel", json_object_get(finding, "kernel"), "mayBeFixed",
                                      json_object_get(finding, "may_be_fixed")));
    return diagnostic;
}

static void add_findings(const json_t *files, const json_t *findings)
{
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);

        json_array_append_new(list_in(files, ccl_json_string(finding, "path"), "diagnostics"),
                              diagnostic_of_finding(finding));
    }
}

static void add_skipped(const struct ccl_document *document, const json_t *files, const json_t *kernels)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        json_t *list = list_in(files, ccl_json_string(kernel, "path"), "diagnostics");
        const char *name = ccl_json_string(kernel, "name");

        if (!g_hash_table_add(seen,
                              g_strdup_printf("%p %d %s", (void *)list, ccl_json_int(kernel, "line"), name)))
            continue; /* another instantiation */
        json_array_append_new(
            list ? list : list_in(files, document->path, "diagnostics"),
            new_diagnostic(list ? json_incref(json_object_get(kernel, "range"))
                                : range_for(document->text, ""),
                           LEVEL_INFORMATION, "skipped-kernel",
                           g_strdup_printf("`%s` was skipped: %s", name, ccl_json_string(kernel, "reason"))));
    }
}

static void add_messages(const struct ccl_document *document, const json_t *files, const json_t *messages)
{
    for (size_t i = 0; i < json_array_size(messages); i++) {
        const char *message = json_string_value(json_array_get(messages, i));

        json_array_append_new(list_in(files, document->path, "diagnostics"),
                              new_diagnostic(range_for(document->text, message), LEVEL_INFORMATION,
                                             "incomplete-analysis", g_strdup(message)));
    }
}

json_t *ccl_diagnostics_arrange(const struct ccl_document *document, const json_t *lint_result)
{
    json_t *sources = json_object_get(lint_result, "sources"), *files = json_object();
    const json_t *accesses = json_object_get(lint_result, "accesses");

    json_object_set_new(files, document->path, new_file());
    for (void *at = json_object_iter(sources); at; at = json_object_iter_next(sources, at))
        if (json_is_true(json_object_iter_value(at)))
            json_object_set_new(files, json_object_iter_key(at), new_file());
    add_findings(files, json_object_get(lint_result, "findings"));
    add_skipped(document, files, json_object_get(lint_result, "skipped"));
    add_messages(document, files, json_object_get(lint_result, "messages"));
    for (size_t i = 0; i < json_array_size(accesses); i++)
        json_array_append(list_in(files, ccl_json_string(json_array_get(accesses, i), "path"), "accesses"),
                          json_array_get(accesses, i));
    return json_pack("{so sO*}", "files", files, "includes", sources);
}
