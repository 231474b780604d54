/* Compiling kernels in the background, with as few runs of nvcc as their errors allow. */
#ifndef CCL_VERIFIER_VERIFY_COMPILE_H
#define CCL_VERIFIER_VERIFY_COMPILE_H
#include "verifier/verify/version.h"

/* Start building those of "kernels" (struct ccl_kernel, of one version) that lack this kind of build. Leave
 * those builds alone until the thread has been joined. */
GThread *ccl_compile_start(const GPtrArray *kernels, enum ccl_build_kind kind);
#endif
