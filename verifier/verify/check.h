/* The state of checking one instantiation, shared by the files that take it through its steps. */
#ifndef CCL_VERIFIER_VERIFY_CHECK_H
#define CCL_VERIFIER_VERIFY_CHECK_H
#include "analyzer/cost/occupancy.h"
#include "verifier/verify/coverage.h"
#include "verifier/verify/runs.h"
#include "verifier/verify/verdict.h"

enum ccl_result {
    CCL_RESULT_PASSED = 1,
    CCL_RESULT_SKIPPED, /* it says nothing either way */
    CCL_RESULT_DOUBTFUL,
    CCL_RESULT_TOO_LARGE,
    CCL_RESULT_ORIGINAL_FAULTS,
    CCL_RESULT_DECIDED, /* the verdict is set */
};

struct ccl_check {
    const struct ccl_verify_options *options;
    struct ccl_runs *runs;
    struct ccl_kernel *kernel, *counterpart; /* the old and, if it is clear which, the new */
    const char *broken_launcher;             /* a host function that the new version has spoilt, or NULL */
    GPtrArray *pairings;
    struct ccl_verdict *verdict;
    struct ccl_coverage *coverage;
    GHashTable *results;           /* checksums of a trial's manifests -> enum ccl_result */
    GHashTable *compared_launches; /* the expressions of those that had a trial pass */
    GPtrArray *passed;             /* trials in which something was written, and was the same */
    GPtrArray *doubtful; /* trials whose sampled blocks did different parts of the work in the two versions */
    struct ccl_verdict *old_fault;   /* the latest fault of the original, as the verdict that it would be */
    const char *unsupported;         /* what the emulator lacks, so that only a GPU can run the trials */
    struct ccl_verdict *first_fault; /* the first that was passed over, or NULL */
    unsigned n_too_large, n_started; /* trials; the second leaves out those past the limits of a launch */
    bool varies_sizes;               /* in some pairing */
    bool is_probing;                 /* a trial counts only if it reaches more of the new code */
};

struct ccl_check *ccl_check_new(struct ccl_kernel *old_kernel, struct ccl_version *new_version,
                                const struct ccl_verify_options *options, struct ccl_runs *runs);
void ccl_check_free(struct ccl_check *check);

/* The steps, in order. The first needs the exact builds, and the others the user's own. */
void ccl_check_emulate(struct ccl_check *check);
void ccl_check_own_flags(struct ccl_check *check);
bool ccl_check_on_gpu(struct ccl_check *check, bool has_local_gpu, GError **error);
void ccl_check_conclude(struct ccl_check *check);

/* judge.c: run the new version beside a sound run of the old. */
enum ccl_result ccl_check_judge(struct ccl_check *check, struct ccl_trial *trial,
                                const struct ccl_emu_run *old_run, enum ccl_build_kind kind);

/* attempt.c: make a recipe's trial, as large as the budget allows, and run it. */
enum ccl_result ccl_check_attempt(struct ccl_check *check, struct ccl_pairing *pairing,
                                  struct ccl_recipe recipe, unsigned effort);
/* Run a doubtful trial on all its blocks, if that is affordable. */
enum ccl_result ccl_check_settle(struct ccl_check *check, struct ccl_trial *trial);

/* pointers.c: repeat a trial with pointers that overlap, or are misaligned. */
void ccl_check_pointers(struct ccl_check *check, bool tries_overlap, bool tries_misalignment);

/* unusual.c: try large data, data near the kernels' constants, and real arguments of 0, 1 and less. */
void ccl_check_unusual(struct ccl_check *check);

/* scale.c: compare sampled blocks of launches with up to 2^31 elements and more. */
void ccl_check_scale(struct ccl_check *check);

/* reach.c: look for launches that run the changed code which none has yet, and fail if some is left. */
void ccl_check_reach(struct ccl_check *check);
/* Add launches that are made up from the kernel's parameters, with this block, and run them. */
void ccl_check_run_invented(struct ccl_check *check, const int block[3], bool shares_grid);

/* Note what a GPU must allocate for the bytes that a run touched. */
void ccl_trial_note_extents(struct ccl_trial *trial, const struct ccl_emu_run *run);

static inline bool ccl_check_is_open(const struct ccl_check *check)
{
    return !check->verdict->reason;
}

/* cycles.c: put both versions through the timing model. It needs their resources. */
void ccl_check_cycles(struct ccl_check *check);

/* resources.c: assemble both versions, and fill in the verdict's resources. */
void ccl_check_resources(struct ccl_check *check);
/* With those resources. */
struct ccl_occupancy ccl_check_occupancy(const struct ccl_check *check, const struct ccl_trial *trial,
                                         int side);
uint64_t ccl_trial_shared_bytes(const struct ccl_trial *trial, int side);
/* False too if the kernel has no build with the user's own flags. */
bool ccl_kernel_spills(const struct ccl_kernel *kernel);
#endif
