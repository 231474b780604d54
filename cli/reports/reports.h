/* The formats for CI and for browsers. Each is made from a finished report. */
#ifndef CCL_CLI_REPORTS_REPORTS_H
#define CCL_CLI_REPORTS_REPORTS_H
#include "cli/json.h"

/* SARIF 2.1.0. "edits" are those that --diff proposes, or NULL. */
json_t *ccl_sarif_new(const json_t *report, const json_t *edits);
/* GitHub's workflow commands. */
void ccl_github_print(const json_t *report);
/* One page that needs no other file and runs no script. */
void ccl_html_print(const json_t *report);

/* sarif_fix.c: an edit as SARIF's replacements; NULL if diff could not be run. */
json_t *ccl_sarif_replacements(const json_t *edit);

/* workspace.c: the folder that CI resolves paths in, which is GITHUB_WORKSPACE or else the working one; and a
 * shown path relative to it, or absolute if it is elsewhere. The caller frees both. */
char *ccl_workspace_folder(void);
char *ccl_workspace_path(const char *shown);
#endif
