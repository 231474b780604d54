/* What a run saw of the code. A finding that is absent counts as mended only where the run could have made
 * it.
 */
#ifndef CCL_CLI_SIGHT_H
#define CCL_CLI_SIGHT_H
#include "cli/lint_file.h"

struct ccl_sight;

struct ccl_sight *ccl_sight_new(void);
void ccl_sight_free(struct ccl_sight *sight);

/* Learn from one file's result. */
void ccl_sight_note(struct ccl_sight *sight, const struct ccl_lint_task *task, const json_t *result);

/* Whether the function still has the expression, in a place where this run might have missed a finding of the
 * rule. "path" is absolute, and the others are as in a finding's record. */
bool ccl_sight_has_gap(struct ccl_sight *sight, const char *path, const char *function,
                       const char *expression, const struct ccl_rule *rule);
#endif
