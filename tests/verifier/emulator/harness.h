/* Shared by the emulator's tests: building modules and manifests in a line or two. */
#ifndef CCL_TESTS_VERIFIER_EMULATOR_HARNESS_H
#define CCL_TESTS_VERIFIER_EMULATOR_HARNESS_H
#include "verifier/emulator/run.h"

#include <string.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* A module and one run of it. */
struct trial {
    struct ccl_ptx_module *module;
    struct ccl_emu_run *run;
};

/* Parse a kernel "k(in, out)" with "body", after the module-level "prelude". The body finds:
 *   %in, %out   the two buffers     %t, %b   thread and block index     %mine   %out + 8 * %t
 *   %p0-7, %h0-7, %r0-7, %d0-7      registers of 1, 16, 32 and 64 bits
 *   tile        4096 shared bytes   %s       its address + 4 * %t
 * It starts at line 1 of k.cu, and ".loc 1 N 1" moves it. */
struct ccl_ptx_module *parse_kernel(const char *prelude, const char *body);

/* Run such a kernel. "in" holds integers from 1 to 100, and "out" starts as zeros. */
struct trial try_kernel(const char *prelude, const char *body, uint32_t n_blocks, uint32_t n_threads);
struct ccl_manifest *manifest_for_kernel(uint32_t n_blocks, uint32_t n_threads);
void end_trial(struct trial trial);

/* The names of the kinds of fault found, in the order of their enumeration, each followed by a space. */
char *list_fault_kinds(const struct ccl_emu_run *run);

/* Compile CUDA "source" with -lineinfo or -G as "mode". Includes are relative to this folder. */
struct ccl_ptx_module *compile_cuda(const char *source, const char *arch, const char *mode);
#endif
