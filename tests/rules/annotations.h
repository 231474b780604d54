/* The comments in which a fixture says what the linter must report. On the line concerned:
 *   // finding: uncoalesced-access, bank-conflict
 *       exactly these rules fire here; a line without the comment has no finding, not even a note
 *   // severity: note
 *       and they have this severity
 *   // expect: load 32/4, shared-store 2/1, atomic indirect, store unknown
 *       each is an access of its own here, with that cost and ideal; others on the line are not checked
 *   // skipped: NAME
 *       this kernel cannot be analyzed; all others must be
 * And anywhere in the file:
 *   // flags: --block 16,16 -- -DN=8
 */
#ifndef CCL_TESTS_RULES_ANNOTATIONS_H
#define CCL_TESTS_RULES_ANNOTATIONS_H
#include "tests/support/linter.h"

/* The text after the first "// NAME: ", up to the next comment or the line's end; empty if there is none. */
char *annotation_text(const char *text, const char *name);

/* One line for each way in which a JSON report departs from the file's annotations. */
char *annotation_faults(const char *path, const char *text, const json_t *report);
#endif
