/* The language server's state, and the parts that work on it. It has one thread, and parses no CUDA itself.
 */
#ifndef CCL_CLI_LSP_SERVER_H
#define CCL_CLI_LSP_SERVER_H
#include "cli/lint_file.h"
#include "cli/lsp/child.h"
#include "cli/lsp/positions.h"
#include "cli/lsp/transport.h"

#define CCL_FIX_COMMAND CCL_PROGRAM ".fix"

struct ccl_document {
    struct ccl_server *server;
    char *uri, *path;
    json_int_t version;
    GString *text;
    json_t *result; /* of the last ccl_lsp_analyze; out of date while there is a timer or a child */
    json_int_t analyzed_version;
    guint timer;
    struct ccl_child *child;
    gint64 started_us, took_us;
};

struct ccl_server {
    const struct ccl_options *options;
    struct ccl_toolkit toolkit;
    struct ccl_transport transport;
    GMainLoop *loop;
    json_t *capabilities; /* the client's; NULL before "initialize" */
    bool is_shut_down;
    bool answers_at_once; /* the fix command, for an editor that stands still until then */
    GPtrArray *documents;
    GPtrArray *workspace_folders; /* absolute */
    GHashTable *database_cache;
    json_t *published; /* path -> the last diagnostics sent */
    json_t *waiting;   /* requests that need an analysis which is still to come */
    struct ccl_fixing *fixing;
};

/* server.c */
/* The client's capability at a path such as "window/workDoneProgress", or NULL. */
const json_t *ccl_server_capability(const struct ccl_server *server, const char *path);
void ccl_server_answer_waiting(struct ccl_server *server);

/* documents.c: the notifications, and keeping each document's analysis up to date. */
void ccl_documents_open(struct ccl_server *server, const json_t *params);
void ccl_documents_change(struct ccl_server *server, const json_t *params);
void ccl_documents_close(struct ccl_server *server, const json_t *params);
void ccl_documents_reload(struct ccl_server *server, const json_t *params);
void ccl_document_free(struct ccl_document *document);

/* NULL unless it is open. "params" has a "textDocument". */
struct ccl_document *ccl_documents_find(const struct ccl_server *server, const json_t *params);
struct ccl_document *ccl_documents_at(const struct ccl_server *server, const char *path);
bool ccl_document_reads(const struct ccl_document *document, const char *path);
/* Whether its text has that word. */
bool ccl_document_names(const struct ccl_document *document, const char *name);
/* The editor's own spelling, if the file is open. */
char *ccl_documents_uri(const struct ccl_server *server, const char *path);

/* views.c: what is known of one file. A header is seen through the open documents that include it, as those
 * launch and instantiate its kernels, and by itself if there are none. */
GPtrArray *ccl_view_documents(const struct ccl_server *server, const char *path);
bool ccl_view_is_current(const struct ccl_server *server, const char *path);
/* The "diagnostics" or the "accesses". */
json_t *ccl_view_list(const struct ccl_server *server, const char *path, const char *list);
void ccl_views_publish(struct ccl_server *server);

/* analysis.c: read the document's compilation database if it has changed, so that each child need not. A
 * fault is left for the child to report. */
void ccl_lsp_read_database(const struct ccl_document *document);

/* analysis.c, in a child. */
typedef json_t *ccl_lsp_task_function(struct ccl_lint_task *task, const void *data);
/* Call the function with the document's task, or return a failure. */
json_t *ccl_lsp_run_task(const struct ccl_document *document, ccl_lsp_task_function *function,
                         const void *data);
json_t *ccl_lsp_failure(const char *reason);
/* The result has "error"; or "includes", a set of paths, and "files", which maps the paths of
 * those that are reported on to their "diagnostics" and "accesses". */
json_t *ccl_lsp_analyze(void *document);

/* rewrite.c, in a child. The result has "error"; or "edits", path -> TextEdit, and "text", which describes
 * them. */
json_t *ccl_lsp_fix(const struct ccl_document *document, const char *kernel);

/* details.c: the add_details of a lint task. */
void ccl_lsp_add_details(const struct ccl_lint_task *task, const struct ccl_analysis *analysis,
                         const struct ccl_report *report, json_t *result);

/* diagnostics.c */
/* A lint result with details, as ccl_lsp_analyze returns it. */
json_t *ccl_diagnostics_arrange(const struct ccl_document *document, const json_t *lint_result);
json_t *ccl_diagnostics_failure(const struct ccl_document *document, const char *reason);

/* hover.c and actions.c: the results of requests about a range of a document whose view is current. */
json_t *ccl_answer_hover(const struct ccl_document *document, const json_t *range);
json_t *ccl_answer_inlay_hints(const struct ccl_document *document, const json_t *range);
json_t *ccl_answer_code_actions(const struct ccl_document *document, const json_t *range);
/* A WorkspaceEdit from path -> TextEdit. */
json_t *ccl_workspace_edit(const struct ccl_server *server, json_t *edits);

/* fixing.c: the fix command. One runs at a time. */
void ccl_fixing_start(struct ccl_server *server, json_t *id, const json_t *params);
void ccl_fixing_take_response(struct ccl_server *server, const json_t *response);
/* Stop if "name" is the id of its request, or its progress token. */
void ccl_fixing_cancel(struct ccl_server *server, const json_t *name, bool is_token);
/* Stop if it depends on that document, which has changed; with NULL, in any case. */
void ccl_fixing_drop(struct ccl_server *server, const struct ccl_document *changed);
#endif
