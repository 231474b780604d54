/* The text of a region's expressions as they are in another iteration, or at the region's start. */
#ifndef CCL_TRANSFORMS_HOIST_SPELLING_H
#define CCL_TRANSFORMS_HOIST_SPELLING_H
#include "transforms/hoist/region.h"

struct ccl_speller {
    const struct ccl_region *region;
    const char *index;     /* what stands for the loop's index; NULL if its own name does */
    const char *n_ahead;   /* iterations past the one that bumped variables are at; NULL for none */
    const char *subscript; /* that follows the name of a value that is already loaded */
    bool inlines;          /* the region's variables give way to their values */
};

/* "span" is the text of "expr". NULL if a macro hides something that has to be replaced. */
const char *ccl_spell(const struct ccl_speller *speller, const struct ccl_expr *expr, struct ccl_span span);
/* The load itself; and a pointer to what any access touches. */
const char *ccl_spell_load(const struct ccl_speller *speller, const struct ccl_access *load);
const char *ccl_spell_address(const struct ccl_speller *speller, const struct ccl_access *access);

/* uses.c: make the region use the loaded values, and drop the declarations that only their addresses needed.
 * Return whether it still names the loop's index. */
bool ccl_spell_uses(const struct ccl_region *region, const char *subscript, struct ccl_edits *edits);
/* The steps other than the index's that a loop in that form needs in its header, each after a comma. */
const char *ccl_spell_steps(const struct ccl_region *region);
/* Print the region, without any braces, in that form. */
void ccl_spell_print(const struct ccl_region *region, const struct ccl_edits *edits, struct ccl_code *code);

/* A name like "wanted" that the kernel does not use and that has not been handed out. */
const char *ccl_plan_new_name(struct ccl_plan *plan, const char *wanted);
#endif
