/* A kernel that is to be rewritten, with all its instantiations, and what is known of its launches. */
#ifndef CCL_TRANSFORMS_SUBJECT_H
#define CCL_TRANSFORMS_SUBJECT_H
#include "rules/rule.h"
#include "transforms/steps/tokens.h"

enum ccl_buffering { CCL_BUFFERING_ANY, CCL_BUFFERING_SINGLE, CCL_BUFFERING_DOUBLE, CCL_BUFFERING_RING };
enum ccl_multiplexing {
    CCL_MULTIPLEX_ANY,
    CCL_MULTIPLEX_OVERLAY,
    CCL_MULTIPLEX_FUSE,
    CCL_MULTIPLEX_PIPELINE,
    CCL_MULTIPLEX_SPLIT
};

/* What the user has pinned; zeros leave the choice to us. */
struct ccl_tuning {
    enum ccl_buffering buffering;
    int n_buffers; /* of a ring */
    int n_loader_warps;
    enum ccl_multiplexing multiplexing;
    int n_partitions; /* warps that share one point's work */
    int n_batched;    /* iterations whose loads are issued together */
    bool prefetches;
};

struct ccl_permissions {
    bool allows_rounding;  /* --unsafe-fixes */
    bool assumes_no_alias; /* --assume-no-alias */
    /* The sources in the compilation database, NULL-terminated; NULL without one. */
    const char *const *program_sources;
    const GPtrArray *macros; /* "-DNAME=VALUE" */
    struct ccl_tuning tuning;
    bool is_asked; /* by --transform, for the rewrite at hand */
    bool can_time; /* on a GPU, here or through a bundle */
    int arch;
};

struct ccl_subject {
    const struct ccl_analysis *analysis;
    const struct ccl_permissions *permissions;
    const char *name;
    struct ccl_span span;
    GPtrArray *findings; /* those that are shown and about an access */

    /* These hold for any values of the user's constants, and for any caller of a launching function. */
    struct ccl_pool *pool;
    GPtrArray *behaviours; /* one for each instantiation */
    GPtrArray *visible_launches;
    GPtrArray *launches; /* the same array if those are all, else NULL */

    int max_registers; /* from -maxrregcount, or 0 */
};

/* Whether a function is the kernel at "name_span", or an instantiation of it. */
static inline bool ccl_kernel_is_at(const struct ccl_function *kernel, struct ccl_span name_span)
{
    return ccl_span_equal(kernel->name_span, name_span);
}

/* Takes "findings". */
struct ccl_subject *ccl_subject_new(const struct ccl_analysis *analysis, const struct ccl_function *kernel,
                                    GPtrArray *findings, const struct ccl_permissions *permissions);
void ccl_subject_free(struct ccl_subject *subject);

/* Whether that rule, or with NULL any about global memory's cost, has a finding at the access. */
bool ccl_subject_wants(const struct ccl_subject *subject, const struct ccl_access *access, const char *rule);

/* Whether two accesses could touch one byte, as far as their arrays tell. */
bool ccl_subject_may_alias(const struct ccl_subject *subject, const struct ccl_behaviour *behaviour,
                           const struct ccl_access *a, const struct ccl_access *b);

/* Whether an array starts on a multiple of "n_bytes" in every launch. */
bool ccl_subject_is_aligned(const struct ccl_subject *subject, const struct ccl_behaviour *behaviour,
                            ccl_value array, int n_bytes);

/* The kernel parameter that holds an array, or NULL. */
const struct ccl_variable *ccl_subject_parameter(const struct ccl_behaviour *behaviour, ccl_value array);

/* view.c: the launches of "subject" that this file spells out; and whether there are some, and no others. */
GPtrArray *ccl_view_launches(const struct ccl_subject *subject);
bool ccl_view_is_complete(const struct ccl_subject *subject, const GPtrArray *launches);

/* A launch's block as the expressions that it is written with, if they are literals, macros and constants.
 * An axis that is left out is NULL. */
bool ccl_view_block(const struct ccl_launch *launch, const struct ccl_expr *extents[3]);
/* The same, but variables that never change count too. Their declarations are added to "unmarked". */
bool ccl_view_fixed_block(const struct ccl_launch *launch, const struct ccl_expr *extents[3],
                          GPtrArray *unmarked);
#endif
