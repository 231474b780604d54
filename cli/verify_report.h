/* The verify command's report (docs/verification.md). */
#ifndef CCL_CLI_VERIFY_REPORT_H
#define CCL_CLI_VERIFY_REPORT_H
#include "cli/inputs.h"
#include "cli/output.h"
#include "verifier/verify/verify.h"

/* "files" are the old and the new. */
json_t *ccl_verify_report(const struct ccl_file *files, const GPtrArray *verdicts);

/* Print in the chosen format, and return the exit status that the verdicts call for. */
enum ccl_exit_status ccl_verify_print(const struct ccl_options *options, const json_t *report);
#endif
