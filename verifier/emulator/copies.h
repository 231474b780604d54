/* Private: asynchronous copies into shared memory. The bytes move at once, but their cells stay stamped
 * "in flight" until the program has waited for them, so that an early access is a fault. */
#ifndef CCL_VERIFIER_EMULATOR_COPIES_H
#define CCL_VERIFIER_EMULATOR_COPIES_H
#include "verifier/emulator/request.h"

struct copy {
    uint64_t address;
    uint32_t n_bytes; /* within one page */
    uint32_t group;
    uint32_t time; /* when its thread handed it to an mbarrier */
};

/* Turn the copy into a plain write by its thread at "time". */
void ccl_copy_land(struct machine *machine, const struct copy *copy, uint32_t time);

/* Land and forget all of "copies", which may be NULL, so that the next block does not inherit them. */
void ccl_copies_abandon(struct machine *machine, GArray *copies);

/* Move a lane's copies, from number "first" on, to the mbarrier at "address": they land when a wait on its
 * current phase succeeds. Then apply the arrivals and the completed bytes. */
void ccl_mbarrier_take_copies(struct warp *warp, const struct instruction *in, uint32_t lane,
                              uint64_t address, unsigned first, uint32_t n_arrivals, uint32_t n_bytes);
void ccl_mbarrier_free(void *data);

/* The generic address that an [address] operand in shared or generic "space" has in one lane. */
static inline uint64_t lane_address(const struct warp *warp, const struct operand *operand, uint32_t lane,
                                    enum space space)
{
    uint64_t address = lanes_of(warp, operand)[lane] + operand->offset;

    return space == SPACE_SHARED ? SHARED_WINDOW | (uint32_t)address : address;
}

/* The copies that a lane has issued and not yet waited for. */
static inline GArray *copies_of(struct warp *warp, uint32_t lane)
{
    if (!warp->copies[lane])
        warp->copies[lane] = g_array_new(false, false, sizeof(struct copy));
    return warp->copies[lane];
}
#endif
