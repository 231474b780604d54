/* Rewrites planned in this process, with no compiler and so with no verification. */
#ifndef CCL_TESTS_TRANSFORMS_PLANNED_H
#define CCL_TESTS_TRANSFORMS_PLANNED_H
#include "tests/support/testing.h"
#include "transforms/candidates.h"

typedef struct planned {
    struct ccl_fix_job job;
    struct ccl_hints hints;
    struct ccl_flags *flags;
    char *path, *folders[2], *transforms[2];
    struct ccl_draft *draft;
} planned;

/* "source" is borrowed, and stands for a file in the working folder. The test fails unless it parses. */
planned *planned_new(const char *source);
void planned_free(planned *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(planned, planned_free)

/* Obey --transform NAME, --buffering ring, --unsafe-fixes and --assume-no-alias, and forget earlier options.
 */
void planned_set_options(planned *file, const char *options);

/* The test fails if the kernel has nothing to fix, or a candidate does not parse. */
struct ccl_candidates planned_candidates(const planned *file, struct ccl_kernel_key key);

/* Take each kernel's first candidate for as long as there is one, and return the text. */
const char *planned_rewrite(planned *file);
#endif
