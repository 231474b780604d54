/* Which of a file's findings are shown, and how severe they are for this user. */
#ifndef CCL_CLI_SELECTION_H
#define CCL_CLI_SELECTION_H
#include "cli/json.h"
#include "cli/options.h"

/* Sort the result's "findings", and drop those of rules that are off. Those in the baseline move to
 * "baselined", and those that are not severe enough to "hidden". */
void ccl_findings_select(const struct ccl_options *options, json_t *result);

/* By file, line and column. */
void ccl_findings_sort(json_t *findings);

/* The kernels that have only findings in the baseline, for g_strfreev. */
char **ccl_findings_accepted_kernels(const json_t *result);

/* As shown, and as its rule gave it. */
enum ccl_severity ccl_finding_severity(const json_t *finding);
enum ccl_severity ccl_finding_own_severity(const json_t *finding);
#endif
