/* The emulator shares no address logic with the static analysis, which makes it an oracle for it. */
#ifndef CCL_TESTS_ORACLE_H
#define CCL_TESTS_ORACLE_H
#include <glib.h>

/* Counts of sums, each over one line, buffer and operation of one kernel. */
struct agreement {
    unsigned n_equal, n_different;
    unsigned n_inexact; /* the analysis does not claim to know them */
    unsigned n_kernels;
};

/* Analyze the program at "path", run it unoptimized, and print each sum on which the two differ. */
struct agreement compare_with_emulator(const char *path);

/* A whole program that launches each of its kernels once. The caller frees it. */
char *random_program(guint32 seed, unsigned n_kernels);
#endif
