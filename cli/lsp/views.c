/* What the documents' analyses say of each file, and sending that to the editor. */
#include "cli/lsp/server.h"

static json_t *files_of(const struct ccl_document *document)
{
    return json_object_get(document->result, "files");
}

static bool includes(const struct ccl_document *document, const char *path)
{
    return !g_str_equal(document->path, path) && json_object_get(files_of(document), path);
}

/* Of two that include each other, neither is inside. */
static bool is_inside_another(const struct ccl_document *document)
{
    const GPtrArray *documents = document->server->documents;

    for (unsigned i = 0; i < documents->len; i++)
        if (includes(documents->pdata[i], document->path) &&
            !includes(document, ((const struct ccl_document *)documents->pdata[i])->path))
            return true;
    return false;
}

GPtrArray *ccl_view_documents(const struct ccl_server *server, const char *path)
{
    struct ccl_document *own = ccl_documents_at(server, path);
    GPtrArray *documents = g_ptr_array_new();

    for (unsigned i = 0; i < server->documents->len; i++)
        if (includes(server->documents->pdata[i], path) && !is_inside_another(server->documents->pdata[i]))
            g_ptr_array_add(documents, server->documents->pdata[i]);
    if (own && !documents->len)
        g_ptr_array_add(documents, own);
    return documents;
}

bool ccl_view_is_current(const struct ccl_server *server, const char *path)
{
    g_autoptr(GPtrArray) documents = ccl_view_documents(server, path);

    for (unsigned i = 0; i < documents->len; i++) {
        const struct ccl_document *document = documents->pdata[i];

        if (document->timer || document->child)
            return false;
    }
    return true;
}

static bool is_among(const json_t *records, size_t n_records, const json_t *record)
{
    for (size_t i = 0; i < n_records; i++)
        if (json_equal(json_array_get(records, i), record))
            return true;
    return false;
}

json_t *ccl_view_list(const struct ccl_server *server, const char *path, const char *list)
{
    g_autoptr(GPtrArray) documents = ccl_view_documents(server, path);
    json_t *all = json_array();

    for (unsigned d = 0; d < documents->len; d++) {
        const json_t *records = json_object_get(json_object_get(files_of(documents->pdata[d]), path), list);

        for (size_t i = 0, n_earlier = json_array_size(all); i < json_array_size(records); i++)
            if (!is_among(all, n_earlier, json_array_get(records, i)))
                json_array_append(all, json_array_get(records, i));
    }
    return all;
}

/* An open file hears of each version; one that is not open, only of changes in its diagnostics. */
static void publish(struct ccl_server *server, const char *path)
{
    const struct ccl_document *document = ccl_documents_at(server, path);
    const json_t *last = json_object_get(server->published, path);
    json_t *diagnostics = ccl_view_list(server, path, "diagnostics");
    bool is_shown = document || json_array_size(diagnostics);
    json_auto_t *params =
        json_pack("{so so* so}", "uri",
                  ccl_json_take_text(last && !document ? g_strdup(ccl_json_string(last, "uri"))
                                                       : ccl_documents_uri(server, path)),
                  "version", document ? json_integer(document->version) : NULL, "diagnostics", diagnostics);

    if (last ? !json_equal(last, params) : is_shown)
        ccl_transport_notify(&server->transport, "textDocument/publishDiagnostics", json_incref(params));
    if (is_shown)
        json_object_set(server->published, path, params);
    else
        json_object_del(server->published, path);
}

void ccl_views_publish(struct ccl_server *server)
{
    json_auto_t *paths = json_copy(server->published);

    for (unsigned i = 0; i < server->documents->len; i++)
        json_object_update(paths, files_of(server->documents->pdata[i]));
    for (void *at = json_object_iter(paths); at; at = json_object_iter_next(paths, at))
        if (ccl_view_is_current(server, json_object_iter_key(at)))
            publish(server, json_object_iter_key(at));
    ccl_server_answer_waiting(server);
}
