/* The fix command: verify in a child, show progress, offer the edit, and tell the outcome. */
#include "cli/fix.h"
#include "cli/lsp/server.h"

enum message_type { MESSAGE_WARNING = 2, MESSAGE_INFO };

struct ccl_fixing {
    struct ccl_server *server;
    const struct ccl_document *document; /* whose program is compiled */
    char *kernel;
    json_t *id; /* NULL once it is answered */
    json_t *token, *report;
    bool shows_progress;
    json_int_t token_request, edit_request; /* ours, while they are unanswered */
    struct ccl_child *child;                /* NULL once it has found the edit */
    char *outcome;
};

static void show(const struct ccl_server *server, enum message_type type, const char *text)
{
    ccl_transport_notify(&server->transport, "window/showMessage",
                         json_pack("{si so}", "type", type, "message", ccl_json_text(text)));
}

/* Takes "value", which may be NULL. */
static void send_progress(const struct ccl_fixing *fixing, json_t *value)
{
    json_auto_t *owned = value;

    if (fixing->shows_progress && owned)
        ccl_transport_notify(&fixing->server->transport, "$/progress",
                             json_pack("{sO sO}", "token", fixing->token, "value", owned));
}

static void begin_progress(struct ccl_fixing *fixing)
{
    fixing->shows_progress = true;
    send_progress(fixing, json_pack("{ss so sb}", "kind", "begin", "title",
                                    json_sprintf("Rewriting %s", fixing->kernel), "cancellable", true));
    send_progress(fixing, json_incref(fixing->report));
}

static void report_progress(void *data, const char *text)
{
    struct ccl_fixing *fixing = data;

    json_decref(fixing->report);
    fixing->report = json_pack("{ss ss}", "kind", "report", "message", text);
    send_progress(fixing, json_incref(fixing->report));
}

static void answer(struct ccl_fixing *fixing, bool is_cancelled)
{
    json_auto_t *id = g_steal_pointer(&fixing->id);

    if (id && is_cancelled)
        ccl_transport_refuse(&fixing->server->transport, id, CCL_RPC_CANCELLED, "cancelled");
    else if (id)
        ccl_transport_reply(&fixing->server->transport, id, NULL);
}

static void end(struct ccl_fixing *fixing, bool is_cancelled)
{
    ccl_child_stop(fixing->child);
    send_progress(fixing, json_pack("{ss}", "kind", "end"));
    answer(fixing, is_cancelled);
    fixing->server->fixing = NULL;
    json_decref(fixing->report);
    json_decref(fixing->token);
    g_free(fixing->kernel);
    g_free(fixing->outcome);
    g_free(fixing);
}

static void give_up(struct ccl_fixing *fixing, const char *reason)
{
    g_autofree char *text = g_strdup_printf("`%s` was left as it is: %s", fixing->kernel, reason);

    show(fixing->server, MESSAGE_WARNING, text);
    end(fixing, false);
}

static void take_result(void *data, json_t *result)
{
    struct ccl_fixing *fixing = data;
    struct ccl_server *server = fixing->server;
    json_auto_t *owned = result;

    fixing->child = NULL;
    if (ccl_json_string(owned, "error")) {
        give_up(fixing, ccl_json_string(owned, "error"));
        return;
    }
    fixing->outcome = g_strdup(ccl_json_string(owned, "text"));
    fixing->edit_request =
        ccl_transport_request(&server->transport, "workspace/applyEdit",
                              json_pack("{so so}", "label", json_sprintf("Rewrite %s", fixing->kernel),
                                        "edit", ccl_workspace_edit(server, json_object_get(owned, "edits"))));
}

void ccl_fixing_take_response(struct ccl_server *server, const json_t *response)
{
    struct ccl_fixing *fixing = server->fixing;
    json_int_t id = json_integer_value(json_object_get(response, "id"));

    if (!fixing || !id)
        return;
    if (id == fixing->token_request && !fixing->shows_progress && !json_object_get(response, "error")) {
        begin_progress(fixing);
    } else if (id == fixing->edit_request) {
        if (json_object_get(response, "error") ||
            json_is_false(json_object_get(json_object_get(response, "result"), "applied"))) {
            give_up(fixing, "the editor did not apply the verified rewrite");
            return;
        }
        show(server, MESSAGE_INFO, fixing->outcome);
        end(fixing, false);
    }
}

void ccl_fixing_cancel(struct ccl_server *server, const json_t *name, bool is_token)
{
    struct ccl_fixing *fixing = server->fixing;

    if (fixing && fixing->child && json_equal(name, is_token ? fixing->token : fixing->id))
        end(fixing, !is_token);
}

/* Once the edit has been offered, the change is most likely that edit. */
void ccl_fixing_drop(struct ccl_server *server, const struct ccl_document *changed)
{
    struct ccl_fixing *fixing = server->fixing;

    if (fixing && !changed)
        end(fixing, true);
    else if (fixing && fixing->child &&
             (ccl_document_reads(fixing->document, changed->path) ||
              ccl_document_names(changed, fixing->kernel)))
        give_up(fixing, "the code changed while the rewrite was being verified");
}

static json_t *work(void *data)
{
    const struct ccl_fixing *fixing = data;

    return ccl_lsp_fix(fixing->document, fixing->kernel);
}

static void ask_for_progress(struct ccl_fixing *fixing, json_t *token)
{
    struct ccl_transport *transport = &fixing->server->transport;

    if (json_is_string(token) || json_is_integer(token)) {
        fixing->token = json_incref(token);
        begin_progress(fixing);
    } else if (json_is_true(ccl_server_capability(fixing->server, "window/workDoneProgress"))) {
        fixing->token = json_sprintf(CCL_FIX_COMMAND ".%" JSON_INTEGER_FORMAT, transport->n_requests);
        fixing->token_request = ccl_transport_request(transport, "window/workDoneProgress/create",
                                                      json_pack("{sO}", "token", fixing->token));
    }
}

/* The document in whose program a file's kernel is verified; NULL if several use it, each in its own way. */
static const struct ccl_document *program_for(const struct ccl_document *document, const char *kernel)
{
    g_autoptr(GPtrArray) programs = ccl_view_documents(document->server, document->path);
    const struct ccl_document *user = NULL;

    for (unsigned i = 0; i < programs->len; i++) {
        if (!ccl_document_names(programs->pdata[i], kernel))
            continue;
        if (user)
            return NULL;
        user = programs->pdata[i];
    }
    return user ? user : programs->pdata[0];
}

static void start(const struct ccl_document *document, const char *kernel, json_t *id, json_t *token)
{
    struct ccl_server *server = document->server;
    struct ccl_fixing *fixing = server->fixing = g_new(struct ccl_fixing, 1);

    *fixing =
        (struct ccl_fixing){server, program_for(document, kernel), g_strdup(kernel), .id = json_incref(id)};
    if (!fixing->document) {
        give_up(fixing,
                "several open files use it; give them all to `" CCL_PROGRAM " --fix`, which checks each");
        return;
    }
    ask_for_progress(fixing, token);
    fixing->child = ccl_child_start(
        (struct ccl_child_job){work, CCL_MAX_FIX_SECONDS, report_progress, take_result, fixing});
    if (server->answers_at_once) {
        show(server, MESSAGE_INFO,
             "verifying a rewrite; it is applied when it passes, unless the code changes");
        answer(fixing, false);
    }
}

void ccl_fixing_start(struct ccl_server *server, json_t *id, const json_t *params)
{
    const json_t *argument = json_array_get(json_object_get(params, "arguments"), 0);
    const struct ccl_document *document = ccl_documents_find(server, argument);
    const char *kernel = ccl_json_string(argument, "kernel");

    if (g_strcmp0(ccl_json_string(params, "command"), CCL_FIX_COMMAND) != 0 || !document || !kernel) {
        ccl_transport_refuse(&server->transport, id, CCL_RPC_INVALID_PARAMS,
                             "the one command is " CCL_FIX_COMMAND ", with an open document and a kernel");
    } else if (server->fixing && server->fixing->child) {
        show(server, MESSAGE_WARNING, "another rewrite is still being verified; wait for it, or cancel it");
        ccl_transport_reply(&server->transport, id, NULL);
    } else {
        if (server->fixing) /* an editor that never answered the last edit */
            end(server->fixing, false);
        start(document, kernel, id, json_object_get(params, "workDoneToken"));
    }
}
