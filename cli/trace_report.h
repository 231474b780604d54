/* A traced run as the records of a report. */
#ifndef CCL_CLI_TRACE_REPORT_H
#define CCL_CLI_TRACE_REPORT_H
#include "cli/trace_model.h"

/* Return "kernels", "findings", "skipped" and "messages", for a report and its first file. "names" is
 * NULL-terminated, or NULL for all kernels. */
json_t *ccl_trace_report(struct ccl_trace_model *model, const struct ccl_emu_results *results,
                         char *const *names);

/* Whether the emulator gave up on one of the kernel's launches, so that its results are missing. */
bool ccl_profile_is_abandoned(const struct ccl_emu_profile *profile);

/* trace_faults.c: add the findings for the faults of "kernel". */
void ccl_trace_report_faults(struct ccl_trace_model *model, const struct ccl_traced_kernel *kernel,
                             const GArray *faults, struct ccl_report *report);
#endif
