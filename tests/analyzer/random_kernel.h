/* Random launched kernels with one access each, as CUDA source and as something to run thread by thread.
 * This shares no code with the analyzer, whose oracle it is. */
#ifndef CCL_TESTS_ANALYZER_RANDOM_KERNEL_H
#define CCL_TESTS_ANALYZER_RANDOM_KERNEL_H
#include "tests/analyzer/analyzed.h"
#include "tests/analyzer/formula.h"

enum { MAX_LOOPS = N_VARIABLES - LOOP_0, N_LANES = 32 };

/* A constant, plus a variable unless that is negative. */
struct bound {
    int constant, variable;
};

struct loop {
    struct bound start, end;
    int step;
    bool is_while;
};

struct random_kernel {
    char name[16];
    int extents[LOOP_0]; /* of the grid, then of the block */
    int n_loops;
    struct loop loops[MAX_LOOPS];
    const struct formula *leaves_unless, *runs_if; /* before the loops and within them; each may be NULL */
    const struct formula *index;
    int base; /* added to the index, to keep it from being negative */
    int n_bytes;
    bool is_shared, is_store;
    GPtrArray *nodes;
};

struct kernel_family {
    bool is_affine, is_shared;
    int max_blocks, max_threads; /* along x of the grid; in a block */
};

/* A request of one warp: "indices" are those of the active lanes. */
typedef void request_visitor(void *data, uint32_t lanes, const int indices[N_LANES]);
void random_kernel_run(const struct random_kernel *kernel, request_visitor *visit, void *data);

/* Whether the access runs at [bx, by, bz, tx, ty, tz, iteration numbers from 0]; if so, set its index. */
bool random_kernel_reaches(const struct random_kernel *kernel, const int point[N_VARIABLES], int *index);

/* Return NULL if the analyzer is right about the kernel, else what is wrong. "traffic" may be NULL. */
typedef char *kernel_judge(void *data, const struct random_kernel *kernel, const struct ccl_traffic *traffic);

/* Analyze one file of "n_kernels" and judge each; the test fails with the source of the wrong ones.
 * The seed is fixed, unless CCL_TEST_SEED gives another. */
void judge_random_kernels(struct kernel_family family, int n_kernels, kernel_judge *judge, void *data);
#endif
