/* Private: how the interpreter feeds the timing model. A machine has a recorder only if its options ask for
 * the model, and "machine->recording" only while a block that the model wants is running. */
#ifndef CCL_VERIFIER_EMULATOR_TIMING_RECORDER_H
#define CCL_VERIFIER_EMULATOR_TIMING_RECORDER_H
#include "verifier/emulator/request.h"

struct recorder *ccl_recorder_new(const struct machine *machine, uint64_t n_blocks_run);
void ccl_recorder_free(struct recorder *recorder);

/* Whether to record the block that is run as number "ordinal". */
bool ccl_recorder_begin_block(struct recorder *recorder, uint64_t ordinal);

/* A warp is about to run the basic block at "pc"; then each of its instructions. */
void ccl_recorder_begin_run(struct recorder *recorder, const struct warp *warp, uint32_t pc);
void ccl_recorder_begin_step(struct recorder *recorder, uint32_t pc);

/* What the running instruction does. */
void ccl_recorder_add_request(struct recorder *recorder, const struct request *request, uint32_t mask,
                              enum ccl_emu_space space, uint32_t cost);
void ccl_recorder_add_range(struct recorder *recorder, uint64_t address, uint32_t n_bytes);
/* "event" is where a barrier keeps the number of its next opening; it starts as 0. */
void ccl_recorder_signal(struct recorder *recorder, uint32_t *event);
void ccl_recorder_await(struct recorder *recorder, uint32_t event);

/* Replay what was recorded, and add the launch to "total". */
void ccl_recorder_finish(const struct recorder *recorder, struct ccl_timing *total);
#endif
