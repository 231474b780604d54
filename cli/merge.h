/* One report from the results of all files. A header's kernels turn up in every file that includes it;
 * each is kept once, from the files that launch or instantiate it if there are any. */
#ifndef CCL_CLI_MERGE_H
#define CCL_CLI_MERGE_H
#include "cli/json.h"

/* "results" maps each file's shown path, in order, to what ccl_lint_file gave, or to null if it was not run.
 */
json_t *ccl_merge_results(json_t *results);
#endif
