/* Findings that a team has accepted. An entry counts those of one rule, kernel and expression in a file, so
 * it outlives moved lines, and also a moved file. */
#ifndef CCL_CLI_BASELINE_H
#define CCL_CLI_BASELINE_H
#include "cli/lint_file.h"

struct ccl_baseline;

/* One that is to be written may be absent or empty. Any other file that is no baseline is an error. */
struct ccl_baseline *ccl_baseline_read(const char *path, bool is_to_be_written, GError **error);
void ccl_baseline_free(struct ccl_baseline *baseline);

/* Whether an entry has room for the finding. "tally" is an empty direct hash table for each file's result. */
bool ccl_baseline_covers(const struct ccl_baseline *baseline, const json_t *finding, GHashTable *tally);

/* Learn from one file's result which entries are still needed. One that is to be written also takes its
 * findings in. A moved file's entry serves one file: in any later one, the finding is put back as new. */
void ccl_baseline_note(struct ccl_baseline *baseline, const struct ccl_lint_task *task, json_t *result);

/* Append the entries that the results noted show to be needed no more. */
void ccl_baseline_list_stale(const struct ccl_baseline *baseline, const struct ccl_inputs *inputs,
                             json_t *stale);

/* Write what was noted, and the old entries that this run could not judge. Return their number, or -1. */
int ccl_baseline_write(const struct ccl_baseline *baseline, const struct ccl_inputs *inputs, GError **error);
#endif
