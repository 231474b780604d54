/* The editor's open buffers, and when each is analyzed. */
#include "cli/lsp/server.h"

/* An analysis starts once edits have paused for a share of what the last one took, so a file that is quick to
 * analyze is answered at once, and a slow one is not started at every key. */
enum { MIN_PAUSE_MS = 5, MAX_PAUSE_MS = 300, PAUSES_PER_ANALYSIS = 16, RETRY_MS = 10 };

/* A buffer that is no file stands in the working folder, under a name that no file has. */
static char *path_of(const char *uri)
{
    g_autofree char *path = g_filename_from_uri(uri, NULL, NULL);
    g_autofree char *escaped = g_uri_escape_string(uri, NULL, FALSE);
    g_autofree char *name = g_strdup_printf("<%s>", escaped);

    return g_canonicalize_filename(path && g_utf8_validate(path, -1, NULL) ? path : name, NULL);
}

struct ccl_document *ccl_documents_at(const struct ccl_server *server, const char *path)
{
    for (unsigned i = 0; i < server->documents->len; i++)
        if (g_str_equal(((struct ccl_document *)server->documents->pdata[i])->path, path))
            return server->documents->pdata[i];
    return NULL;
}

struct ccl_document *ccl_documents_find(const struct ccl_server *server, const json_t *params)
{
    const char *uri = ccl_json_string(json_object_get(params, "textDocument"), "uri");
    g_autofree char *path = uri ? path_of(uri) : NULL;

    return path ? ccl_documents_at(server, path) : NULL;
}

char *ccl_documents_uri(const struct ccl_server *server, const char *path)
{
    const struct ccl_document *document = ccl_documents_at(server, path);

    return document ? g_strdup(document->uri) : g_filename_to_uri(path, NULL, NULL);
}

bool ccl_document_reads(const struct ccl_document *document, const char *path)
{
    return g_str_equal(document->path, path) ||
           json_object_get(json_object_get(document->result, "includes"), path);
}

bool ccl_document_names(const struct ccl_document *document, const char *name)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("(?<!\\w)%s(?!\\w)", escaped);

    return g_regex_match_simple(pattern, document->text->str, G_REGEX_RAW, 0);
}

/* An editor asks again by itself only for the hints of the file that it has edited. */
static void refresh_hints(const struct ccl_document *document, const json_t *old_result)
{
    const json_t *files = json_object_get(document->result, "files");

    if (json_is_true(ccl_server_capability(document->server, "workspace/inlayHint/refreshSupport")) &&
        (json_object_size(files) > 1 || (old_result && document->analyzed_version == document->version)) &&
        !json_equal(files, json_object_get(old_result, "files")))
        ccl_transport_request(&document->server->transport, "workspace/inlayHint/refresh", NULL);
}

static void take_result(void *data, json_t *result)
{
    struct ccl_document *document = data;
    json_auto_t *owned = result, *old_result = document->result;
    const char *error = ccl_json_string(owned, "error");

    document->child = NULL;
    document->took_us = g_get_monotonic_time() - document->started_us;
    document->result = error ? ccl_diagnostics_failure(document, error) : json_incref(owned);
    refresh_hints(document, old_result);
    document->analyzed_version = document->version;
    ccl_views_publish(document->server);
}

static int count_children(const struct ccl_server *server)
{
    int n = 0;

    for (unsigned i = 0; i < server->documents->len; i++)
        n += ((const struct ccl_document *)server->documents->pdata[i])->child != NULL;
    return n;
}

static gboolean start_analysis(gpointer data)
{
    struct ccl_document *document = data;

    if (count_children(document->server) >= document->server->options->n_jobs) {
        document->timer = g_timeout_add(RETRY_MS, start_analysis, document);
        return G_SOURCE_REMOVE;
    }
    document->timer = 0;
    ccl_lsp_read_database(document);
    document->started_us = g_get_monotonic_time();
    document->child = ccl_child_start((struct ccl_child_job){.work = ccl_lsp_analyze,
                                                             .max_seconds = CCL_MAX_JOB_SECONDS,
                                                             .on_result = take_result,
                                                             .data = document});
    return G_SOURCE_REMOVE;
}

static void stop_analysis(struct ccl_document *document)
{
    g_clear_handle_id(&document->timer, g_source_remove);
    g_clear_pointer(&document->child, ccl_child_stop);
}

static void schedule(struct ccl_document *document)
{
    gint64 pause_ms = document->took_us / 1000 / PAUSES_PER_ANALYSIS;

    stop_analysis(document);
    document->timer = g_timeout_add(CLAMP(pause_ms, MIN_PAUSE_MS, MAX_PAUSE_MS), start_analysis, document);
}

/* A running analysis may be about to find that it includes the header, so it starts again too. */
static void note_change(const struct ccl_document *changed)
{
    struct ccl_server *server = changed->server;

    ccl_fixing_drop(server, changed);
    for (unsigned i = 0; i < server->documents->len; i++) {
        struct ccl_document *document = server->documents->pdata[i];

        if ((document->child && !g_str_has_suffix(changed->path, ".cu")) ||
            ccl_document_reads(document, changed->path))
            schedule(document);
    }
}

static void apply_change(GString *text, const json_t *change)
{
    const json_t *range = json_object_get(change, "range"), *new = json_object_get(change, "text");
    bool is_part = json_is_object(range);
    size_t begin = is_part ? ccl_position_offset(text, json_object_get(range, "start")) : 0,
           end = is_part ? ccl_position_offset(text, json_object_get(range, "end")) : text->len;

    if (!json_is_string(new) || end < begin)
        return;
    g_string_erase(text, (gssize)begin, (gssize)(end - begin));
    g_string_insert_len(text, (gssize)begin, json_string_value(new), (gssize)json_string_length(new));
}

void ccl_documents_open(struct ccl_server *server, const json_t *params)
{
    const json_t *item = json_object_get(params, "textDocument");
    const char *uri = ccl_json_string(item, "uri");

    if (!uri || !ccl_json_string(item, "text"))
        return;
    ccl_documents_close(server, params);
    struct ccl_document *document = g_new(struct ccl_document, 1);

    *document =
        (struct ccl_document){server, g_strdup(uri), path_of(uri),
                              json_integer_value(json_object_get(item, "version")), .text = g_string_new("")};
    apply_change(document->text, item);
    g_ptr_array_add(server->documents, document);
    note_change(document);
}

void ccl_documents_change(struct ccl_server *server, const json_t *params)
{
    struct ccl_document *document = ccl_documents_find(server, params);
    const json_t *changes = json_object_get(params, "contentChanges");

    if (!document)
        return;
    document->version =
        json_integer_value(json_object_get(json_object_get(params, "textDocument"), "version"));
    for (size_t i = 0; i < json_array_size(changes); i++)
        apply_change(document->text, json_array_get(changes, i));
    note_change(document);
    ccl_server_answer_waiting(server);
}

void ccl_documents_close(struct ccl_server *server, const json_t *params)
{
    struct ccl_document *document = ccl_documents_find(server, params);

    if (!document)
        return;
    note_change(document);
    g_ptr_array_remove(server->documents, document);
    ccl_views_publish(server);
}

/* Something on disk has changed: a header, the configuration or a compilation database. */
void ccl_documents_reload(struct ccl_server *server, G_GNUC_UNUSED const json_t *params)
{
    for (unsigned i = 0; i < server->documents->len; i++)
        schedule(server->documents->pdata[i]);
}

void ccl_document_free(struct ccl_document *document)
{
    stop_analysis(document);
    json_decref(document->result);
    g_string_free(document->text, TRUE);
    g_free(document->path);
    g_free(document->uri);
    g_free(document);
}
