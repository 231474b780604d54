/* Verifying one candidate, and judging whether it is worth having. */
#ifndef CCL_TRANSFORMS_APPRAISAL_H
#define CCL_TRANSFORMS_APPRAISAL_H
#include "transforms/candidates.h"

struct ccl_appraiser {
    const struct ccl_fix_job *job;
    const struct ccl_draft *draft; /* that the candidates start from, */
    struct ccl_verifier *verifier; /* and that this holds as the old version */
    struct ccl_kernel_key key;
    bool has_unseen_launches;
};

/* NULL if the job cannot go on. */
struct ccl_fix *ccl_appraise(const struct ccl_appraiser *appraiser, const struct ccl_candidate *candidate,
                             GError **error);

struct ccl_fix *ccl_fix_new(struct ccl_kernel_key key, const char *transform);
void ccl_fix_free(struct ccl_fix *fix);
#endif
