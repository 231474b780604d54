/* The JSON file in which a traced program hands its results to the tool. */
#ifndef CCL_VERIFIER_RUNTIME_RESULTS_FILE_H
#define CCL_VERIFIER_RUNTIME_RESULTS_FILE_H
#include "verifier/emulator/results.h"

/* The environment of a traced program: where to write the file, the compiler to ask for registers, and
 * whether to show progress. */
#define CCL_RESULTS_VARIABLE "CCL_TRACE_RESULTS"
#define CCL_NVCC_VARIABLE "CCL_TRACE_NVCC"
#define CCL_PROGRESS_VARIABLE "CCL_TRACE_PROGRESS"

bool ccl_results_file_write(const struct ccl_emu_results *results, const char *path, GError **error);
struct ccl_emu_results *ccl_results_file_read(const char *path, GError **error);
#endif
