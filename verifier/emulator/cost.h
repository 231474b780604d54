/* What one request costs, from its lanes' byte addresses. Lanes outside "mask", which is not empty, are
 * ignored. */
#ifndef CCL_VERIFIER_EMULATOR_COST_H
#define CCL_VERIFIER_EMULATOR_COST_H
#include <stdbool.h>
#include <stdint.h>

struct ccl_emu_cost {
    uint32_t actual, ideal;
};

/* Distinct 32-byte sectors, and the fewest that as many lanes of that width could need. */
struct ccl_emu_cost ccl_emu_cost_sectors(const uint64_t *addresses, uint32_t mask, uint32_t width_bytes);

/* Passes through shared memory's 32 banks of 4 bytes. */
struct ccl_emu_cost ccl_emu_cost_wavefronts(const uint64_t *addresses, uint32_t mask, uint32_t width_bytes,
                                            bool is_load);

/* Distinct addresses, each of which takes a pass through the constant cache. */
uint32_t ccl_emu_cost_addresses(const uint64_t *addresses, uint32_t mask);
#endif
