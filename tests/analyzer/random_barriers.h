/* Random kernels that do nothing but use barriers, about a third of them wrongly. */
#ifndef CCL_TESTS_ANALYZER_RANDOM_BARRIERS_H
#define CCL_TESTS_ANALYZER_RANDOM_BARRIERS_H
#include <glib.h>

struct barrier_program {
    char name[16];
    int n_blocks, block[2], n;
    char *text; /* a kernel (const int *data, int n, unsigned slow_warps), and a function that launches it */
};

/* Comes before the programs, and after a definition of PACE, which runs before each barrier. */
extern const char barrier_prelude[];

/* The caller frees "text". */
struct barrier_program barrier_program_new(GRand *random, unsigned number);
#endif
