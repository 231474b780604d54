/* The legal rewrites of one kernel, each applied to a draft of its own and linted again. */
#ifndef CCL_TRANSFORMS_CANDIDATES_H
#define CCL_TRANSFORMS_CANDIDATES_H
#include "transforms/agenda.h"

struct ccl_candidate {
    const struct ccl_transform *transform;
    struct ccl_draft *draft;
    /* If the rewrite is a copy beside the kernel: the same draft with their names swapped, to be verified. */
    const char *copy_name;
    struct ccl_draft *stand_in;
    double modelled_gain; /* over plain staging, or 0 */
    unsigned n_warnings;  /* that are left */
    bool halves_sectors;  /* by the model, at the program's own sizes */
    bool checks_overlap, checks_alignment, changes_rounding;
};

struct ccl_candidates {
    GArray *list;       /* struct ccl_candidate: cures first; by fewest warnings, the model, and simplicity */
    GPtrArray *reasons; /* strings: why the others are refused */
    const char *transform; /* that the first reason is about */
    bool has_unseen_launches;
    bool has_needless_one;  /* which has given no reason */
    bool has_dropped_extra; /* after it was run */
    bool has_broken_one;    /* its text does not parse, which is our fault */
};

struct ccl_candidates ccl_candidates_among(const struct ccl_fix_job *job, const struct ccl_draft *draft,
                                           struct ccl_kernel_key key, ccl_forms forms);
/* Among all that the agenda has for an untouched kernel. */
struct ccl_candidates ccl_candidates_find(const struct ccl_fix_job *job, const struct ccl_draft *draft,
                                          struct ccl_kernel_key key);
void ccl_candidates_clear(struct ccl_candidates *candidates);

/* Why a legal rewrite was dropped matters more than why others are not legal, so it replaces those reasons.
 */
void ccl_candidates_reject(struct ccl_candidates *candidates, const struct ccl_candidate *candidate,
                           const char *reason);
#endif
