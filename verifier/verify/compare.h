/* Comparing what two runs wrote. */
#ifndef CCL_VERIFIER_VERIFY_COMPARE_H
#define CCL_VERIFIER_VERIFY_COMPARE_H
#include "verifier/emulator/run.h"

struct ccl_agreement {
    uint64_t n_bytes_compared;
    bool is_rounded;  /* some numbers agree only up to rounding */
    char *difference; /* such as "out[5] is 2 where it was 3", for the caller to free; NULL if they agree */
};

/* Any NaN equals any other. Rounding is allowed for in every buffer if "allows_rounding", and in any case in
 * those that the old run updates atomically, where the order of a sum is the hardware's choice. */
struct ccl_agreement ccl_runs_compare(const struct ccl_emu_run *old_run, const struct ccl_emu_run *new_run,
                                      enum ccl_emu_compared compared, bool allows_rounding);

/* "buffer" may be NULL for any. */
bool ccl_run_has_atomics(const struct ccl_emu_run *run, const char *buffer);
#endif
