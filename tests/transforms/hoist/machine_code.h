/* Loads in flight, read from the machine code that ptxas makes. */
#ifndef CCL_TESTS_TRANSFORMS_HOIST_MACHINE_CODE_H
#define CCL_TESTS_TRANSFORMS_HOIST_MACHINE_CODE_H
#include "tests/support/testing.h"

/* Compile for sm_80. The caller frees the cubin. */
GBytes *cubin_of(const char *path);

/* The most global loads that a kernel issues before it waits for one of them. */
int loads_before_first_use(GBytes *cubin, const char *kernel);
#endif
