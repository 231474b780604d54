/* The declarations of shared variables in a kernel's own text, taken apart so that they can be moved. */
#ifndef CCL_TRANSFORMS_MULTIPLEX_DECLARATIONS_H
#define CCL_TRANSFORMS_MULTIPLEX_DECLARATIONS_H
#include "analyzer/lifetimes/sharing.h"
#include "transforms/steps/code.h"

struct ccl_shared_declaration {
    const struct ccl_stmt *stmt; /* which may declare others too */
    struct ccl_span specifiers, name, declarator;
    int align_bytes; /* that its accesses need, if that is more than its type has; else 0 */
};

/* Why the timeline's array cannot become a reference to other storage; or NULL, with "out" filled in. */
const char *ccl_shared_declaration_read(struct ccl_plan *plan, const struct ccl_timeline *timeline,
                                        unsigned array, struct ccl_shared_declaration *out);
bool ccl_shared_declaration_asks_alignment(const struct ccl_shared_declaration *declaration);
/* Its specifiers without the storage class, for use inside a union. */
const char *ccl_shared_declaration_type(struct ccl_plan *plan,
                                        const struct ccl_shared_declaration *declaration);

/* Each array with a target becomes a reference to that, where it was declared. Its declarator goes, unless
 * "declarators" has another for it. Both are indexed as the timeline's arrays. */
void ccl_shared_declarations_redirect(struct ccl_plan *plan, const struct ccl_timeline *timeline,
                                      const char *const *targets, const char *const *declarators);

/* The child of the kernel's braces that holds "span". */
const struct ccl_stmt *ccl_plan_outermost(const struct ccl_plan *plan, struct ccl_span span);
/* Put lines above a statement and the comment lines that lead up to it. */
void ccl_code_insert_above(struct ccl_code *code, struct ccl_span statement);
#endif
