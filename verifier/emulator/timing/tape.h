/* Private: what the warps of one block did, in the form that the model replays. */
#ifndef CCL_VERIFIER_EMULATOR_TIMING_TAPE_H
#define CCL_VERIFIER_EMULATOR_TIMING_TAPE_H
#include "verifier/emulator/timing/listing.h"

enum { SECTORS_PER_LINE = 4, LINE_BYTES = 128 };

/* The sectors that a request wants of one line of global memory. */
struct line_request {
    uint64_t line : 60, sectors : SECTORS_PER_LINE;
};

/* One instruction of one warp. An event is one opening of a barrier or one phase of an mbarrier; they are
 * numbered from 1, and happen when all the steps that signal them have been issued. */
struct step {
    const struct listed *listed;
    uint32_t first_register;
    uint32_t first_request;
    uint16_t n_requests;
    uint16_t n_passes;        /* through shared or constant memory; for a wait, the groups that it leaves */
    uint32_t signals, awaits; /* the warp's next step waits */
};

struct tape {
    GPtrArray *warps; /* a GArray of struct step for each; a long warp's is cut short */
    GArray *requests;
    uint32_t n_events, n_registers;
};

/* Replay "n_blocks" on one multiprocessor, taking "tapes" in turn. Each further round of them is moved to
 * other addresses. */
struct ccl_timing_outcome ccl_tapes_replay(const GPtrArray *tapes, uint32_t n_blocks,
                                           const struct ccl_timing_setup *setup,
                                           enum ccl_scheduler scheduler);
#endif
