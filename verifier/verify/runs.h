/* Emulated runs of the old version, kept for the next candidate as far as memory allows. */
#ifndef CCL_VERIFIER_VERIFY_RUNS_H
#define CCL_VERIFIER_VERIFY_RUNS_H
#include "verifier/emulator/run.h"
#include "verifier/verify/trial.h"

/* In warp instructions, and in the emulator's pages of memory. 0 is no limit. */
struct ccl_budget {
    uint64_t n_steps, n_block_steps, n_pages;
};

struct ccl_runs;

struct ccl_runs *ccl_runs_new(void);
void ccl_runs_free(struct ccl_runs *runs);

/* Run the trial's old manifest. The result is valid until the next call. NULL without an error means that the
 * budget did not suffice. */
const struct ccl_emu_run *ccl_runs_get(struct ccl_runs *runs, const struct ccl_trial *trial,
                                       enum ccl_build_kind kind, struct ccl_budget budget, GError **error);

/* The same, but a grid that is past the budget is run on sampled blocks, which the trial then says. */
const struct ccl_emu_run *ccl_runs_fit(struct ccl_runs *runs, struct ccl_trial *trial,
                                       struct ccl_budget budget, GError **error);

/* What the whole grid would take, going by a run on sampled blocks. */
double ccl_trial_estimate_steps(const struct ccl_trial *trial, const struct ccl_emu_run *sample);

/* The user's own build is the exact one where there is no product to fuse. */
const struct ccl_build *ccl_trial_build(const struct ccl_trial *trial, int side, enum ccl_build_kind kind);

/* The original's run without optimization, which does just what its source says; NULL if there is none.
 * The caller frees it. */
struct ccl_emu_run *ccl_trial_run_literally(const struct ccl_trial *trial,
                                            const struct ccl_emu_run *optimized);
#endif
