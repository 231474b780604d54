/* Linting one file, inside a worker. */
#ifndef CCL_CLI_LINT_FILE_H
#define CCL_CLI_LINT_FILE_H
#include "analyzer/frontend/frontend.h"
#include "cli/database.h"
#include "cli/inputs.h"
#include "cli/json.h"
#include "cli/options.h"

struct ccl_lint_task {
    const struct ccl_options *options;
    const struct ccl_inputs *inputs;
    const struct ccl_toolkit *toolkit;
    const struct ccl_file *file;
    struct ccl_flags *flags;
    struct ccl_databases *databases;

    /* For an editor; each may be NULL. */
    GHashTable *overlays; /* as in struct ccl_input */
    void (*show_progress)(const char *kernel, const char *transform);
    /* Called while the result's "findings" still start with the report's, in order. */
    void (*add_details)(const struct ccl_lint_task *task, const struct ccl_analysis *analysis,
                        const struct ccl_report *report, json_t *result);
};

/* Parse the task's file. Call it only in a worker. */
struct ccl_program *ccl_lint_read(const struct ccl_lint_task *task, GError **error);

/* Takes a task. The result has "error"; or "kernels", "findings", "skipped", "messages", "includes" (the
 * shown paths of the user's headers), "parameters" (those of --param that some kernel has), "is_header",
 * "has_errors", "is_complete" (nothing was in error, missing or skipped) and perhaps "dump". The findings
 * have been through ccl_findings_select. */
json_t *ccl_lint_file(void *data);
/* Whether the file may include headers that its result does not list, as it failed or one was not found. */
bool ccl_result_may_lack_headers(const json_t *result);

/* The same two, once the file has been read. */
struct ccl_input ccl_lint_input(const struct ccl_lint_task *task, const GString *text);
json_t *ccl_lint_text(const struct ccl_lint_task *task, const GString *text);
#endif
