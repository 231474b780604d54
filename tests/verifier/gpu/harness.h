/* Shared by the GPU back end's tests: small cases in PTX, a scratch folder and the test double. */
#ifndef CCL_TESTS_VERIFIER_GPU_HARNESS_H
#define CCL_TESTS_VERIFIER_GPU_HARNESS_H
#include "verifier/gpu/local.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

typedef struct ccl_gpu_results gpu_results;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gpu_results, ccl_gpu_results_free)

/* A case and what it borrows. */
typedef struct {
    struct ccl_gpu_case gpu;
    struct ccl_manifest *manifests[CCL_GPU_N_VERSIONS];
    char *ptx[CCL_GPU_N_VERSIONS];
} sample;

/* Compare two kernels "k(in, out)", each one block of 32 threads. Both buffers have 128 bytes; "in" holds
 * integers from 1 to 100 and "out" zeros. A text is a body, or module-level lines, "|" and a body. It finds:
 *   %in, %out   the buffers          %from, %to   those plus 4 * %t
 *   %t          the thread's index   %v           the word at %from      %r, %d, %p   spare registers */
sample *sample_new(const char *name, const char *old_text, const char *new_text);
void sample_free(sample *pair);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sample, sample_free)

#define COPY "st.global.u32 [%to], %v;"
#define INCREMENT "add.u32 %v, %v, 1;" COPY
#define ENDLESS "AGAIN: bra AGAIN;"

/* Each test gets an empty working folder with awkward characters in its path, and the double as its driver.
 */
int enter_scratch(void **state);
int leave_scratch(void **state);
#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

void write_file(const char *path, const char *text);
char *read_file(const char *path);

/* Return the exit status, and in "output" (if not NULL) both output streams. */
int run_program(const char *const *command, char **output);

void assert_contains(const char *text, const char *part);

/* Check and clear "error". */
void assert_gpu_error(GError **error, int code, const char *part);

/* Run one case on the double. Its result is the first. */
gpu_results *run_sample(const sample *pair, const struct ccl_gpu_options *options);
#endif
