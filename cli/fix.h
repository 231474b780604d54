/* --fix and --diff: finding fixes in workers, settling them across files, and writing or printing them. */
#ifndef CCL_CLI_FIX_H
#define CCL_CLI_FIX_H
#include <stdio.h>
#include "cli/lint_file.h"

enum { CCL_MAX_FIX_SECONDS = 1800 };

/* fix_file.c, in a worker: ccl_lint_file's result, with "fixes" and "edits", or with "fix_error". "edits"
 * maps a shown path to the "path" and to the text "before" and "after", all in base64. */
json_t *ccl_fix_file(void *data);

/* fix.c: settle the results by file. --fix writes the files, and --diff fills in "diff". */
struct ccl_fix_outcome {
    json_t *fixes;
    json_t *edits; /* those that were accepted, by file */
    GString *diff;
    bool has_written, has_failed;
};

struct ccl_fix_outcome ccl_fixes_settle(const struct ccl_options *options, json_t *results);
void ccl_fixes_print(const json_t *fixes, FILE *stream);
/* What a rewrite that was made has gained, and how that is known. The caller frees it. */
char *ccl_fix_describe_gain(const json_t *fix);
/* An edit's "path", "before" or "after". */
GString *ccl_edit_part(const json_t *edit, const char *key);

/* fix_lines.c: renumber the lines in a fix's messages from the edit's "after" to its "before". */
void ccl_fix_count_original_lines(json_t *fix, const json_t *edit);

/* patch.c */
/* The unified diff, as "git apply" takes it; NULL if diff could not be run. */
GString *ccl_patch_describe(const char *shown_path, const GString *before, const GString *after,
                            GError **error);
/* Replace the file at once or not at all, unless it no longer holds "before". */
bool ccl_patch_apply(const char *path, const GString *before, const GString *after, GError **error);
#endif
