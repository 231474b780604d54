/* Private: a kernel's instructions as the model issues them. PTX has its loads where the source has them, and
 * ptxas moves them up, so the listing reorders each basic block in the same spirit. */
#ifndef CCL_VERIFIER_EMULATOR_TIMING_LISTING_H
#define CCL_VERIFIER_EMULATOR_TIMING_LISTING_H
#include "verifier/emulator/program.h"

enum action {
    ACTION_COMPUTE,
    ACTION_LOAD,
    ACTION_STORE,
    ACTION_ATOMIC,
    /* Nothing moves past the rest. */
    ACTION_COPY, /* asynchronous */
    ACTION_COMMIT,
    ACTION_AWAIT_COPIES,
    ACTION_SIGNAL_COPIES, /* arrives at an mbarrier once the warp's copies have landed */
    ACTION_CONTROL,
};

enum { ARITHMETIC_CYCLES = 4, NO_LOAD_AHEAD = UINT16_MAX };

struct listed {
    const struct instruction *in;
    uint8_t action;
    uint16_t n_results, n_operands; /* results come first */
    uint16_t issue_cycles, latency; /* the memory system adds to that of an access */
    uint16_t load_distance;         /* the fewest instructions before a global load, on any path */
    bool is_move;                   /* from one register to another */
};

/* Both have an element for each instruction of the module, filled in for those that the kernel can reach. */
struct listing {
    struct listed *lines; /* in the order of issue */
    uint32_t *places;     /* where each instruction went; it stays in its basic block */
};

struct listing ccl_listing_new(const struct ccl_ptx_module *module, const struct function *kernel,
                               const struct ccl_timing_setup *setup);
void ccl_listing_clear(struct listing *listing);

/* costs.c */
struct listed ccl_listed_describe(const struct instruction *in, const struct ccl_timing_setup *setup);

/* The register that an operand names, or 0, which is the sink. */
static inline uint32_t register_of(const struct operand *operand)
{
    return operand->bank == BANK_REGISTER ? operand->index : 0;
}
#endif
