/* Verifying source that is given as text. */
#ifndef CCL_TESTS_VERIFIER_VERIFY_HARNESS_H
#define CCL_TESTS_VERIFIER_VERIFY_HARNESS_H
#include "tests/support/testing.h"
#include "verifier/verify/verify.h"

#define INDEX "int i = blockIdx.x * blockDim.x + threadIdx.x; "

typedef struct bench {
    struct ccl_flags *flags;
    struct ccl_toolkit toolkit;
    struct ccl_hints hints;
    struct ccl_verify_setup setup;
    struct ccl_verifier *verifier;
    char *path;
} bench;

/* The file lies in the working folder. "flags" may be NULL. */
bench *bench_new(const char *old_text, const char *const *flags);
void bench_free(bench *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bench, bench_free)

/* On the emulator. */
GPtrArray *bench_check(bench *subject, const char *new_text, struct ccl_verify_options options);

/* In "{{old|new}}", keep one of the two. */
char *version_of(const char *text, bool is_new);

/* "instantiation" is a pattern. The test fails if there is no such verdict. */
const struct ccl_verdict *verdict_for(const GPtrArray *verdicts, const char *instantiation);

/* Match "OUTCOME: REASON; NOTE; NOTE" against a pattern. */
void assert_verdict(const struct ccl_verdict *verdict, const char *pattern);
#endif
