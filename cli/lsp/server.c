/* The lsp command: the main loop, and which part each message goes to. */
#include "cli/lsp/server.h"
#include <glib-unix.h>
#include <unistd.h>
#include "cli/commands.h"

enum { MAX_WAITING_REQUESTS = 256 };

const json_t *ccl_server_capability(const struct ccl_server *server, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, "/", -1);
    const json_t *value = server->capabilities;

    for (char **key = keys; *key; key++)
        value = json_object_get(value, *key);
    return value;
}

/* Whole texts are asked for, so that no lost message can leave a fix working on a text that never was. */
static void add_workspace_folder(struct ccl_server *server, const char *uri)
{
    char *path = uri ? g_filename_from_uri(uri, NULL, NULL) : NULL;

    if (path)
        g_ptr_array_add(server->workspace_folders, path);
}

static void initialize(struct ccl_server *server, json_t *id, const json_t *params)
{
    json_t *theirs = json_object_get(params, "capabilities"),
           *folders = json_object_get(params, "workspaceFolders");
    json_t *ours = json_pack("{s{sb si sb} sb sb s{s[s]} s{s[s] sb}}", "textDocumentSync", "openClose", true,
                             "change", 1, "save", true, "hoverProvider", true, "inlayHintProvider", true,
                             "codeActionProvider", "codeActionKinds", "quickfix", "executeCommandProvider",
                             "commands", CCL_FIX_COMMAND, "workDoneProgress", true);

    add_workspace_folder(server, ccl_json_string(params, "rootUri"));
    for (size_t i = 0; i < json_array_size(folders); i++)
        add_workspace_folder(server, ccl_json_string(json_array_get(folders, i), "uri"));
    server->answers_at_once = json_is_true(
        json_object_get(json_object_get(params, "initializationOptions"), "answerCommandsAtOnce"));
    server->capabilities = theirs ? json_incref(theirs) : json_object();
    ccl_transport_reply(&server->transport, id,
                        json_pack("{so s{ss ss}}", "capabilities", ours, "serverInfo", "name", CCL_PROGRAM,
                                  "version", ccl_version));
}

static void shut_down(struct ccl_server *server, json_t *id, G_GNUC_UNUSED const json_t *params)
{
    ccl_fixing_drop(server, NULL);
    g_ptr_array_set_size(server->documents, 0);
    ccl_server_answer_waiting(server);
    server->is_shut_down = true;
    ccl_transport_reply(&server->transport, id, NULL);
}

static void cancel_request(struct ccl_server *server, const json_t *params)
{
    json_t *id = json_object_get(params, "id");

    ccl_fixing_cancel(server, id, false);
    for (size_t i = 0; i < json_array_size(server->waiting); i++)
        if (json_equal(json_object_get(json_array_get(server->waiting, i), "id"), id)) {
            ccl_transport_refuse(&server->transport, id, CCL_RPC_CANCELLED, "cancelled");
            json_array_remove(server->waiting, i);
            return;
        }
}

static void cancel_progress(struct ccl_server *server, const json_t *params)
{
    ccl_fixing_cancel(server, json_object_get(params, "token"), true);
}

static const struct method {
    const char *name;
    void (*on_notification)(struct ccl_server *server, const json_t *params);
    void (*on_request)(struct ccl_server *server, json_t *id, const json_t *params);
    json_t *(*answer)(const struct ccl_document *document, const json_t *range); /* once it is analyzed */
} methods[] = {
    {"initialize", .on_request = initialize},
    {"shutdown", .on_request = shut_down},
    {"workspace/executeCommand", .on_request = ccl_fixing_start},
    {"textDocument/hover", .answer = ccl_answer_hover},
    {"textDocument/inlayHint", .answer = ccl_answer_inlay_hints},
    {"textDocument/codeAction", .answer = ccl_answer_code_actions},
    {"textDocument/didOpen", .on_notification = ccl_documents_open},
    {"textDocument/didChange", .on_notification = ccl_documents_change},
    {"textDocument/didClose", .on_notification = ccl_documents_close},
    {"textDocument/didSave", .on_notification = ccl_documents_reload},
    {"workspace/didChangeWatchedFiles", .on_notification = ccl_documents_reload},
    {"$/cancelRequest", .on_notification = cancel_request},
    {"window/workDoneProgress/cancel", .on_notification = cancel_progress},
    {NULL, .answer = NULL},
};

/* The empty last row if it is not ours. */
static const struct method *method_of(const json_t *message)
{
    const struct method *method = methods;

    while (method->name && !g_str_equal(method->name, ccl_json_string(message, "method")))
        method++;
    return method;
}

/* A request's range, or its position as one; NULL if it has neither. */
static json_t *range_of(const json_t *params)
{
    json_t *position = json_object_get(params, "position"), *range = json_object_get(params, "range");
    json_t *start = position ? position : json_object_get(range, "start"),
           *end = position ? position : json_object_get(range, "end");

    return ccl_position_is_valid(start) && ccl_position_is_valid(end)
               ? json_pack("{sO sO}", "start", start, "end", end)
               : NULL;
}

/* False if it has to wait longer. */
static bool try_to_answer(struct ccl_server *server, const json_t *request)
{
    json_t *id = json_object_get(request, "id"), *params = json_object_get(request, "params");
    const struct ccl_document *document = ccl_documents_find(server, params);
    json_auto_t *range = range_of(params);

    if (!range)
        ccl_transport_refuse(&server->transport, id, CCL_RPC_INVALID_PARAMS,
                             "a position or a range is needed");
    else if (!document)
        ccl_transport_reply(&server->transport, id, NULL);
    else if (document->version != json_integer_value(json_object_get(request, "version")))
        ccl_transport_refuse(&server->transport, id, CCL_RPC_CONTENT_MODIFIED, "the document has changed");
    else if (ccl_view_is_current(server, document->path))
        ccl_transport_reply(&server->transport, id, method_of(request)->answer(document, range));
    else
        return false;
    return true;
}

void ccl_server_answer_waiting(struct ccl_server *server)
{
    for (size_t i = 0; i < json_array_size(server->waiting);)
        if (try_to_answer(server, json_array_get(server->waiting, i)))
            json_array_remove(server->waiting, i);
        else
            i++;
}

static void answer_or_wait(struct ccl_server *server, json_t *request)
{
    const struct ccl_document *document = ccl_documents_find(server, json_object_get(request, "params"));

    json_object_set_new(request, "version", json_integer(document ? document->version : 0));
    if (try_to_answer(server, request))
        return;
    if (json_array_size(server->waiting) < MAX_WAITING_REQUESTS)
        json_array_append(server->waiting, request);
    else
        ccl_transport_refuse(&server->transport, json_object_get(request, "id"), CCL_RPC_CANCELLED,
                             "too many requests are waiting for an analysis");
}

static void take_request(struct ccl_server *server, json_t *request, json_t *id)
{
    const struct method *method = method_of(request);
    const struct ccl_transport *transport = &server->transport;

    if (!server->capabilities && method->on_request != initialize)
        ccl_transport_refuse(transport, id, CCL_RPC_NOT_INITIALIZED, "`initialize` must come first");
    else if (server->is_shut_down)
        ccl_transport_refuse(transport, id, CCL_RPC_INVALID_REQUEST, "the server has been shut down");
    else if (server->capabilities && method->on_request == initialize)
        ccl_transport_refuse(transport, id, CCL_RPC_INVALID_REQUEST, "the server is initialized already");
    else if (method->on_request)
        method->on_request(server, id, json_object_get(request, "params"));
    else if (method->answer)
        answer_or_wait(server, request);
    else
        ccl_transport_refuse(transport, id, CCL_RPC_METHOD_NOT_FOUND, "this server has no such request");
}

static void take_message(struct ccl_server *server, json_t *message)
{
    const char *name = ccl_json_string(message, "method");
    json_t *id = json_object_get(message, "id");
    bool has_id = json_is_integer(id) || json_is_string(id);

    if (!name && (json_object_get(message, "result") || json_object_get(message, "error")))
        ccl_fixing_take_response(server, message);
    else if (!name || (id && !has_id))
        ccl_transport_refuse(&server->transport, has_id ? id : NULL, CCL_RPC_INVALID_REQUEST,
                             "this is no request, notification or response");
    else if (g_str_equal(name, "exit"))
        g_main_loop_quit(server->loop);
    else if (id)
        take_request(server, message, id);
    else if (server->capabilities && !server->is_shut_down && method_of(message)->on_notification)
        method_of(message)->on_notification(server, json_object_get(message, "params"));
}

static gboolean on_input(G_GNUC_UNUSED int input, G_GNUC_UNUSED GIOCondition condition, gpointer data)
{
    struct ccl_server *server = data;
    const char *problem;
    json_t *message;

    if (!ccl_transport_receive(&server->transport))
        g_main_loop_quit(server->loop);
    while (g_main_loop_is_running(server->loop) &&
           ccl_transport_take(&server->transport, &message, &problem)) {
        if (message)
            take_message(server, message);
        else
            ccl_transport_refuse(&server->transport, NULL, CCL_RPC_PARSE_ERROR, problem);
        json_decref(message);
    }
    return G_SOURCE_CONTINUE;
}

static void clear_server(struct ccl_server *server)
{
    ccl_fixing_drop(server, NULL);
    g_ptr_array_unref(server->documents);
    g_ptr_array_unref(server->workspace_folders);
    g_hash_table_unref(server->database_cache);
    json_decref(server->waiting);
    json_decref(server->published);
    json_decref(server->capabilities);
    g_main_loop_unref(server->loop);
    g_string_free(server->transport.received, TRUE);
    ccl_toolkit_clear(&server->toolkit);
}

enum ccl_exit_status ccl_command_lsp(const struct ccl_options *options, char *const *words)
{
    if (*words)
        return ccl_fail("lsp takes no paths: an editor starts it, and sends the files on standard input");
    struct ccl_server server = {
        .options = options,
        .toolkit = ccl_toolkit_find(),
        .transport = {.input = STDIN_FILENO, .output = STDOUT_FILENO, .received = g_string_new("")},
        .loop = g_main_loop_new(NULL, FALSE),
        .documents = g_ptr_array_new_with_free_func((GDestroyNotify)ccl_document_free),
        .workspace_folders = g_ptr_array_new_with_free_func(g_free),
        .database_cache = ccl_database_cache_new(),
        .published = json_object(),
        .waiting = json_array(),
    };
    guint input = g_unix_fd_add(STDIN_FILENO, G_IO_IN | G_IO_HUP | G_IO_ERR | G_IO_NVAL, on_input, &server);

    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    g_main_loop_run(server.loop);
    g_source_remove(input);
    clear_server(&server);
    return server.is_shut_down ? CCL_EXIT_CLEAN : CCL_EXIT_FINDINGS; /* 1, as the protocol asks */
}
