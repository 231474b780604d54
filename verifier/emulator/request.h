/* Private: one access to memory by the lanes of a warp, with all its checks. */
#ifndef CCL_VERIFIER_EMULATOR_REQUEST_H
#define CCL_VERIFIER_EMULATOR_REQUEST_H
#include "verifier/emulator/machine.h"

struct request {
    struct warp *warp;
    struct site *site;
    enum ccl_emu_op op;
    uint32_t n_bytes; /* a power of two, up to MAX_ACCESS_BYTES */
    uint32_t flags;   /* STAMP_STRONG or STAMP_IN_FLIGHT */
    bool is_counted;
    uint64_t addresses[N_LANES];               /* generic */
    uint8_t values[N_LANES][MAX_ACCESS_BYTES]; /* to be stored */
    uint8_t *data[N_LANES];                    /* where each lane's bytes turned out to be */
};

/* Start a plain, counted request; the arrays are left unset. */
void ccl_request_begin(struct request *request, struct warp *warp, const struct instruction *in,
                       enum ccl_emu_op op, uint32_t n_bytes);

/* Set every lane's address from an [address] operand in "space". */
void ccl_request_aim(struct request *request, const struct operand *address, enum space space);

/* Check the lanes of "mask", count the cost and set "data". A store is performed; a load or atomic is left to
 * the caller. A faulty lane's "data" is zeroed scratch memory. */
void ccl_request_run(struct request *request, uint32_t mask);

/* A shortcut for the commonest request: a whole warp loads 4-byte words of one region that nobody is writing.
 * Check, count and load into "result"; or return false, and the request must be run in full. */
bool ccl_request_load_words(struct request *request, uint64_t *result);

/* Read up to 8 bytes for one lane, checked but not counted. */
uint64_t ccl_request_peek(struct warp *warp, const struct instruction *in, uint32_t lane, uint64_t address,
                          uint32_t n_bytes);

/* Copy 1, 2, 4 or 8 bytes of a little-endian value without calling memcpy. */
static inline uint64_t load_bytes(const uint8_t *from, unsigned n_bytes)
{
    uint64_t value = 0;

    if (n_bytes == 4)
        memcpy(&value, from, 4);
    else if (n_bytes == 8)
        memcpy(&value, from, 8);
    else
        value = n_bytes == 2 ? from[0] | from[1] << 8 : from[0];
    return value;
}

static inline void store_bytes(uint8_t *to, uint64_t value, unsigned n_bytes)
{
    if (n_bytes == 4)
        memcpy(to, &value, 4);
    else if (n_bytes == 8)
        memcpy(to, &value, 8);
    else if (n_bytes == 2)
        memcpy(to, &value, 2);
    else
        *to = (uint8_t)value;
}
#endif
