/* Private: happens-before. One counter, machine->now, dates every access of a launch. A clock says, for each
 * thread of the block, the latest date of its accesses that are known to be over; one more entry says the
 * same of all earlier blocks together. Clocks are reference-counted arrays, and NULL knows nothing. Lanes
 * share them, so a clock that a lane holds never changes. A whole-block barrier needs no clock: it advances
 * block.settled_time. */
#ifndef CCL_VERIFIER_EMULATOR_CLOCKS_H
#define CCL_VERIFIER_EMULATOR_CLOCKS_H
#include "verifier/emulator/machine.h"

void ccl_clock_release(uint32_t *clock);
uint32_t *ccl_clock_copy(const struct machine *machine, const uint32_t *clock);

/* Add what the lanes have done and know to "*clock", which no lane may hold. */
void ccl_clock_publish(struct warp *warp, uint32_t mask, uint32_t **clock);

/* Let the lanes know what "clock", which may be NULL, knows now. */
void ccl_clock_acquire(struct warp *warp, uint32_t mask, const uint32_t *clock);

/* The same, faster, when the lanes have just published to "clock" and it will not change again. */
void ccl_clock_adopt(struct warp *warp, uint32_t mask, uint32_t *clock);

/* Order everything that the block has done before everything that it will do. */
void ccl_clocks_settle_block(struct machine *machine);
void ccl_clocks_start_block(struct machine *machine);
void ccl_clocks_free(struct machine *machine);

/* Synchronization through memory: an atomic or volatile write by a lane that has fenced, or with release
 * semantics, and an atomic or volatile read of the same address. */
void ccl_clocks_fence(struct warp *warp, uint32_t mask);
void ccl_clocks_write_flag(struct warp *warp, uint32_t lane, uint64_t address, bool is_release);
void ccl_clocks_read_flag(struct warp *warp, uint32_t lane, uint64_t address);
#endif
