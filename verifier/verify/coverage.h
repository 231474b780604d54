/* Whether the runs reached the code that differs between the versions. */
#ifndef CCL_VERIFIER_VERIFY_COVERAGE_H
#define CCL_VERIFIER_VERIFY_COVERAGE_H
#include "verifier/emulator/run.h"
#include "verifier/verify/version.h"

struct ccl_coverage;

struct ccl_coverage *ccl_coverage_new(struct ccl_verify_lines helpers);
void ccl_coverage_free(struct ccl_coverage *coverage);

void ccl_coverage_add(struct ccl_coverage *coverage, int side, const struct ccl_kernel *kernel,
                      const struct ccl_emu_run *run);

/* Whether a run of the new version executed something that none added so far did. */
bool ccl_coverage_would_grow(const struct ccl_coverage *coverage, const struct ccl_emu_run *run);

/* The first statement never executed on a line that the other version lacks; "file" is NULL if there is none.
 */
struct ccl_emu_location ccl_coverage_first_missed(const struct ccl_coverage *coverage, int side);
#endif
