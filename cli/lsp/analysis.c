/* Linting a buffer with the command line's own task. The configuration and the baseline are read each time,
 * and a compilation database whenever it has changed, so they are never out of date. */
#include "cli/lsp/server.h"
#include "cli/project.h"

json_t *ccl_lsp_failure(const char *reason)
{
    return json_pack("{so}", "error", ccl_json_text(reason));
}

static GHashTable *overlays_of(const struct ccl_server *server)
{
    GHashTable *overlays = g_hash_table_new(g_str_hash, g_str_equal);

    for (unsigned i = 0; i < server->documents->len; i++) {
        struct ccl_document *document = server->documents->pdata[i];

        g_hash_table_insert(overlays, document->path, document->text);
    }
    return overlays;
}

static struct ccl_inputs *inputs_of(const struct ccl_document *document)
{
    struct ccl_inputs *inputs = ccl_inputs_new((char *const[]){document->path, NULL});

    for (unsigned i = 0; i < document->server->workspace_folders->len; i++)
        ccl_inputs_add_root(inputs, document->server->workspace_folders->pdata[i]);
    return inputs;
}

void ccl_lsp_read_database(const struct ccl_document *document)
{
    struct ccl_options options = *document->server->options;
    struct ccl_flags *flags = ccl_flags_new();

    options.skips_baseline = true;
    ccl_database_cache_refresh(document->server->database_cache);
    g_autoptr(ccl_project) project = ccl_project_new_cached(&options, document->server->database_cache, NULL);

    if (project)
        ccl_project_add_flags(project, document->path, flags, NULL);
    ccl_flags_free(flags);
}

json_t *ccl_lsp_run_task(const struct ccl_document *document, ccl_lsp_task_function *function,
                         const void *data)
{
    g_autoptr(GError) error = NULL;

    ccl_database_cache_refresh(document->server->database_cache);
    g_autoptr(ccl_project) project =
        ccl_project_new_cached(document->server->options, document->server->database_cache, &error);

    if (!project)
        return ccl_lsp_failure(error->message);
    g_autoptr(GHashTable) overlays = overlays_of(document->server);
    struct ccl_inputs *inputs = inputs_of(document);
    struct ccl_file file = {.path = document->path,
                            .shown = document->path,
                            .text = document->text,
                            .is_excluded = ccl_project_excludes(project, document->path)};
    struct ccl_lint_task task = {
        .inputs = inputs, .toolkit = &document->server->toolkit, .file = &file, .overlays = overlays};
    json_t *result =
        ccl_project_prepare(project, &task, &error) ? function(&task, data) : ccl_lsp_failure(error->message);

    ccl_flags_free(task.flags);
    ccl_inputs_free(inputs);
    return result;
}

static json_t *lint(struct ccl_lint_task *task, const void *document)
{
    task->add_details = ccl_lsp_add_details;
    json_auto_t *result = task->file->is_excluded ? json_object() : ccl_lint_file(task);

    return json_object_get(result, "error") ? json_incref(result) : ccl_diagnostics_arrange(document, result);
}

json_t *ccl_lsp_analyze(void *document)
{
    return ccl_lsp_run_task(document, lint, document);
}
