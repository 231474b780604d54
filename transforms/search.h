/* Finding verified rewrites for the kernels of one file and its headers. Nothing here writes a file. */
#ifndef CCL_TRANSFORMS_SEARCH_H
#define CCL_TRANSFORMS_SEARCH_H
#include "transforms/subject.h"
#include "verifier/verify/verify.h"

struct ccl_fix_job {
    struct ccl_input input;
    const struct ccl_hints *hints;
    const char *const *kernels;          /* NULL for all */
    const char *const *transforms;       /* to apply whatever the cost model says; NULL to choose */
    GHashTable *hidden_rules;            /* names */
    GHashTable *severities;              /* as for ccl_severity_as_chosen */
    const char *const *accepted_kernels; /* left alone, as the baseline has their warnings; or NULL */
    struct ccl_permissions permissions;
    struct ccl_verify_options verification; /* only the back end and the bundle count */
    void (*show_progress)(const char *kernel, const char *transform);
};

enum ccl_fix_status { CCL_FIX_MADE, CCL_FIX_REFUSED, CCL_FIX_FAILED };

struct ccl_fix {
    const char *kernel, *path; /* interned */
    unsigned line, line_after; /* the kernel's, before and after all of the file's fixes */
    enum ccl_fix_status status;
    const char *transform; /* NULL if no one rewrite is meant */
    char *reason;          /* unless it is made */
    GPtrArray *notes;      /* strings: what limits the verification */
    bool is_on_gpu;
    struct ccl_verify_cost cost_before, cost_after;
    struct ccl_verify_resources old_resources, new_resources; /* of the instantiation that loses most */
    uint64_t cycles_before, cycles_after; /* modelled; 0 unless it has an answer for all instantiations */
    double speedup;                       /* 0 unless timed */
    GString *before, *after; /* the whole of "path"; each fix of a file starts from the one before */
};

/* Whether those rewrites also apply to kernels with no finding, as to one that is tiled by hand. */
bool ccl_fix_job_takes_clean_kernels(const char *const *transforms);
/* Whether the job may have a rewrite, or a reason, for a kernel with no finding. */
bool ccl_fix_job_takes_all(const struct ccl_fix_job *job);

/* Return the struct ccl_fix of each kernel that has a warning, in order. NULL means that the job could not be
 * done, as when there is no compiler. */
GPtrArray *ccl_fixes_find(const struct ccl_fix_job *job, GError **error);
#endif
