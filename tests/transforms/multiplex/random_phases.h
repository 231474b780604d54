/* Random kernels that fill, update and read three shared arrays, in loops and branches, with only the
 * barriers that each array needs by itself. They are free of races, and read nothing unwritten. */
#ifndef CCL_TESTS_TRANSFORMS_MULTIPLEX_RANDOM_PHASES_H
#define CCL_TESTS_TRANSFORMS_MULTIPLEX_RANDOM_PHASES_H
#include <glib.h>

/* A file of kernels named random0, random1..., with their launches. The caller frees it. */
char *random_phases_file(guint32 seed, int n_kernels);
#endif
