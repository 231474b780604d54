/* The facts about one program: for each kernel and block shape, the cost of every access. */
#ifndef CCL_ANALYZER_ANALYSIS_H
#define CCL_ANALYZER_ANALYSIS_H
#include "analyzer/cost/traffic.h"
#include "analyzer/shapes.h"

/* One instantiation of a kernel under one block shape. */
struct ccl_kernel_facts {
    const struct ccl_behaviour *behaviour;
    struct ccl_shapes shapes;
    GPtrArray *launches; /* with that shape; empty if none is in view */
    GArray *traffic; /* struct ccl_traffic: the worst over the launches, and the best over plausible shapes */
    const struct ccl_hints *options; /* NULL if the facts were measured by running the kernel */
    int arch;
};

struct ccl_analysis {
    struct ccl_program *program;
    struct ccl_pool *pool;
    GPtrArray *launches, *behaviours, *instances;
    GPtrArray *kernels; /* struct ccl_kernel_facts */
};

/* Kernels that cannot be followed are added to program->skipped. "names" is NULL-terminated, or NULL for all.
 */
struct ccl_analysis *ccl_analysis_new(struct ccl_program *program, const struct ccl_hints *options,
                                      const char *const *names);
void ccl_analysis_free(struct ccl_analysis *analysis);

/* Append one of the stages as text. */
extern const char *const ccl_dump_stages[];
void ccl_analysis_dump(const struct ccl_analysis *analysis, const char *stage, GString *out);
#endif
