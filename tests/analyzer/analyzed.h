/* Source text taken through the front end and the analysis, in this process and with no toolkit. */
#ifndef CCL_TESTS_ANALYZER_ANALYZED_H
#define CCL_TESTS_ANALYZER_ANALYZED_H
#include "analyzer/analysis.h"
#include "tests/support/testing.h"

typedef struct analyzed {
    struct ccl_hints hints;
    struct ccl_program *program;
    struct ccl_analysis *analysis;
} analyzed;

/* The test fails if a kernel is skipped. */
analyzed *analyze(const char *source);
void analyzed_free(analyzed *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(analyzed, analyzed_free)

/* The last access of the kernel with that name; NULL if it was left out as dead code. */
const struct ccl_traffic *analyzed_access(const analyzed *file, const char *kernel);
#endif
