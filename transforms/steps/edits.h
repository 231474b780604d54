/* Replacements of ranges in one source. Their text has plain line feeds, whatever the file's line ends. */
#ifndef CCL_TRANSFORMS_STEPS_EDITS_H
#define CCL_TRANSFORMS_STEPS_EDITS_H
#include "transforms/steps/tokens.h"

struct ccl_edits;

/* Everything here lives in the arena. */
struct ccl_edits *ccl_edits_new(struct ccl_arena *arena);
struct ccl_edits *ccl_edits_copy(const struct ccl_edits *edits);

/* Of edits that overlap, the outermost counts. Insertions at one point keep their order. */
void ccl_edits_replace(struct ccl_edits *edits, struct ccl_span span, const char *text);
void ccl_edits_insert(struct ccl_edits *edits, const struct ccl_source *source, unsigned offset,
                      const char *text);

/* The text of "span" with the edits inside it made, and with plain line feeds. */
const char *ccl_edits_render(const struct ccl_edits *edits, struct ccl_span span);

/* The whole source with the edits made, in its own line ends. The caller frees it. */
GString *ccl_edits_apply(const struct ccl_edits *edits, const struct ccl_source *source);
#endif
