/* Finding one kernel's verified rewrite in a child, as edits to the editor's buffers. */
#include "cli/fix.h"
#include "cli/lsp/server.h"
#include "verifier/scratch/scratch.h"

static GString *without_byte_order_mark(GString *text)
{
    return g_string_erase(text, 0,
                          g_str_has_prefix(text->str, CCL_BYTE_ORDER_MARK) ? strlen(CCL_BYTE_ORDER_MARK) : 0);
}

/* Editors differ on a byte order mark and on a last line end, so white space at the end does not count. */
static bool is_on_disk(const char *path, const GString *text)
{
    g_autoptr(GString) saved = ccl_file_read(&(struct ccl_file){.path = (char *)path}, NULL);
    g_autoptr(GString) copy = g_string_new(text->str);

    return saved && g_str_equal(g_strchomp(without_byte_order_mark(saved)->str),
                                g_strchomp(without_byte_order_mark(copy)->str));
}

/* Whether all of a kernel's launches are in view is judged from the other files as they are saved. */
static const char *unsaved_user_of(const struct ccl_document *document, const char *kernel)
{
    const GPtrArray *documents = document->server->documents;

    for (unsigned i = 0; i < documents->len; i++) {
        const struct ccl_document *other = documents->pdata[i];

        if (!ccl_document_reads(document, other->path) && ccl_document_names(other, kernel) &&
            !is_on_disk(other->path, other->text))
            return other->path;
    }
    return NULL;
}

/* Return why it cannot be offered, or NULL. */
static const char *add_edit(const struct ccl_server *server, const json_t *edit, json_t *edits)
{
    g_autoptr(GString) path = ccl_edit_part(edit, "path"), before = ccl_edit_part(edit, "before"),
                       after = ccl_edit_part(edit, "after");
    const struct ccl_document *document = ccl_documents_at(server, path->str);

    if (document ? !g_string_equal(document->text, before) : !is_on_disk(path->str, before))
        return "the file changed while the rewrite was being verified";
    if (!document) {
        without_byte_order_mark(before);
        without_byte_order_mark(after);
    }
    if (!g_utf8_validate_len(before->str, before->len, NULL) ||
        json_object_set_new(edits, path->str, ccl_text_edit_between(before, after)) != 0)
        return "its file is not UTF-8; open that in the editor first";
    return NULL;
}

static void append_fix(GString *text, const json_t *fix)
{
    const char *reason = ccl_json_string(fix, "reason");
    const json_t *notes = json_object_get(fix, "notes");
    g_autofree char *gain = reason ? NULL : ccl_fix_describe_gain(fix);

    g_string_append_printf(text, "%s%s `%s`: %s.", text->len ? "\n" : "",
                           reason ? "No more was done for" : "Rewrote", ccl_json_string(fix, "kernel"),
                           reason ? reason : gain);
    for (size_t i = 0; i < json_array_size(notes); i++)
        g_string_append_printf(text, "\nNote: %s.", json_string_value(json_array_get(notes, i)));
}

static json_t *describe_fixes(const json_t *fixes)
{
    GString *text = g_string_new("");

    for (size_t i = 0; i < json_array_size(fixes); i++)
        append_fix(text, json_array_get(fixes, i));
    return ccl_json_take_text(g_string_free(text, FALSE));
}

static const char *refusal_in(const json_t *result)
{
    const char *reasons[] = {ccl_json_string(result, "error"), ccl_json_string(result, "fix_error"),
                             ccl_json_string(json_array_get(json_object_get(result, "fixes"), 0), "reason")};

    for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++)
        if (reasons[i])
            return reasons[i];
    return "it has no warning that a rewrite could cure";
}

static json_t *outcome_of(const struct ccl_server *server, const json_t *result)
{
    json_t *made = json_object_get(result, "edits");
    json_auto_t *edits = json_object();
    const char *problem = json_object_size(made) ? NULL : refusal_in(result);

    for (void *at = json_object_iter(made); at && !problem; at = json_object_iter_next(made, at))
        problem = add_edit(server, json_object_iter_value(at), edits);
    return problem ? ccl_lsp_failure(problem)
                   : json_pack("{sO so}", "edits", edits, "text",
                               describe_fixes(json_object_get(result, "fixes")));
}

static void show_progress(G_GNUC_UNUSED const char *kernel, const char *transform)
{
    g_autofree char *text = g_strdup_printf("verifying %s", transform);

    ccl_child_report_progress(text);
}

struct request {
    const struct ccl_server *server;
    const char *kernel;
};

static json_t *fix(struct ccl_lint_task *task, const void *data)
{
    const struct request *request = data;
    struct ccl_options options = *task->options;
    struct ccl_lint_task narrowed = *task;

    options.kernels = (char *[]){(char *)request->kernel, NULL};
    narrowed.options = &options;
    narrowed.show_progress = show_progress;
    json_auto_t *result = task->file->is_excluded ? NULL : ccl_fix_file(&narrowed);

    return outcome_of(request->server, result);
}

json_t *ccl_lsp_fix(const struct ccl_document *document, const char *kernel)
{
    const char *unsaved = unsaved_user_of(document, kernel);

    if (!document->server->toolkit.nvcc)
        return ccl_lsp_failure("every rewrite is compiled and run first, which needs nvcc; install the CUDA "
                               "toolkit, or set CUDA_HOME to it");
    if (unsaved)
        return json_pack(
            "{so}", "error",
            json_sprintf("%s names it and has unsaved changes; save that first", strrchr(unsaved, '/') + 1));
    ccl_scratch_guard();
    return ccl_lsp_run_task(document, fix, &(struct request){document->server, kernel});
}
