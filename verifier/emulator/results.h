/* What emulated launches found: faults, and the cost of each access. Results outlive modules and devices;
 * their "const char *" members are interned strings, which are never freed and compare by address. */
#ifndef CCL_VERIFIER_EMULATOR_RESULTS_H
#define CCL_VERIFIER_EMULATOR_RESULTS_H
#include "verifier/emulator/assembly.h"
#include "verifier/emulator/ptx.h"
#include "verifier/emulator/timing/model.h"

enum ccl_emu_status {
    CCL_EMU_FINISHED,     /* every thread ran to its end, perhaps with faults */
    CCL_EMU_STOPPED,      /* by a deadlock, trap or failed assertion, which is among the faults */
    CCL_EMU_REFUSED,      /* the launch is past the hardware's limits, which is among the faults */
    CCL_EMU_UNSUPPORTED,  /* nothing is known about this kernel */
    CCL_EMU_OUT_OF_STEPS, /* it may be endless */
    CCL_EMU_N_STATUSES
};

enum ccl_emu_fault_kind {
    CCL_EMU_RACE,
    CCL_EMU_SAME_VALUE_RACE, /* racing stores of one value: a note, the only kind that is not an error */
    CCL_EMU_DEADLOCK,
    CCL_EMU_BARRIER_MISUSE,
    CCL_EMU_OUT_OF_BOUNDS,
    CCL_EMU_MISALIGNED,
    CCL_EMU_UNWRITTEN_SHARED,
    CCL_EMU_COPY_IN_FLIGHT,
    CCL_EMU_LAUNCH_LIMIT,
    CCL_EMU_TRAP, /* a trap instruction, a failed assertion, a bad indirect call or a stack overflow */
    CCL_EMU_N_FAULT_KINDS
};

enum ccl_emu_op { CCL_EMU_LOAD, CCL_EMU_STORE, CCL_EMU_ATOMIC };

/* A place in the user's source. Without line information, "file" is NULL. */
struct ccl_emu_location {
    const char *file;
    uint32_t line, column;
};

/* The first occurrence of one kind of fault at one location, or pair of locations, of a kernel. */
struct ccl_emu_fault {
    enum ccl_emu_fault_kind kind;
    const char *entry;
    char *message;
    struct ccl_emu_location location; /* for CCL_EMU_LAUNCH_LIMIT, the kernel's own */
    struct ccl_emu_location other;    /* the earlier access of a race, or the copy in flight */
    struct ccl_xyz block, thread;
    const char *buffer; /* NULL if the fault is not about memory, or the address is near no buffer */
    int64_t offset_bytes;
};

enum { CCL_EMU_MAX_CHAIN = 16 };

/* Where an access is written (frame 0), then the calls, inlined or not, that lead to it from the kernel.
 * Frames in toolkit and system headers are left out. Unused frames are zero. */
struct ccl_emu_chain {
    struct ccl_emu_location frames[CCL_EMU_MAX_CHAIN];
    size_t n_frames;
};

/* Totals for one access in the source and one buffer. A request whose lanes reach several buffers counts
 * once for each. */
struct ccl_emu_counter {
    struct ccl_emu_chain chain;
    const char
        *buffer; /* a manifest's buffer, a variable's source name, "argument N" (from 0) or "allocation" */
    enum ccl_emu_space space;
    enum ccl_emu_op op;
    uint32_t width_bytes;
    uint32_t instruction; /* its number in the module, if options ask for that; else 0 */

    uint64_t n_requests, n_lanes;
    uint64_t n_sectors, n_sectors_ideal;       /* global */
    uint64_t n_wavefronts, n_wavefronts_ideal; /* shared */
    uint64_t n_addresses;                      /* constant */

    int64_t stride_bytes;          /* the commonest step between the first two adjacent active lanes */
    uint64_t n_requests_at_stride; /* a lower bound; 0 if no request had adjacent lanes */

    uint32_t example_cost;       /* the costliest request: its sectors, wavefronts or addresses, */
    uint32_t example_mask;       /* its active lanes */
    int64_t example_offsets[32]; /* and their byte offsets in the buffer */

    /* Over a sample of the distinct sectors that each launch's wasteful requests touch: their size, and how
     * much of it those requests use between them. The instructions of one statement share these figures. */
    uint64_t footprint_bytes, footprint_bytes_used;
};

/* All launches of one kernel with one block shape. */
struct ccl_emu_profile {
    const char *entry;
    struct ccl_emu_location location;
    struct ccl_xyz block;
    enum ccl_emu_status status; /* of the first launch that did not finish */
    const char *reason;         /* why it did not, or NULL */
    uint64_t n_launches, n_warp_instructions;
    GArray *counters; /* of struct ccl_emu_counter, in order of first execution */
    struct ccl_timing timing;
    struct ccl_assembly assembly; /* zeros unless the caller fills it in */
};

struct ccl_emu_results {
    GArray *profiles; /* of struct ccl_emu_profile */
    GArray *faults;   /* of struct ccl_emu_fault */
};

struct ccl_emu_results *ccl_emu_results_new(void);
void ccl_emu_results_free(struct ccl_emu_results *results);

/* Return the profile for "entry" and "block", adding it if it is new. Valid until the next one is added. */
struct ccl_emu_profile *ccl_emu_results_profile(struct ccl_emu_results *results, const char *entry,
                                                struct ccl_xyz block);

/* Add "fault" unless it repeats one, taking its message either way. */
void ccl_emu_results_add_fault(struct ccl_emu_results *results, struct ccl_emu_fault fault);

/* Return the first fault that is not a note, or NULL. */
const struct ccl_emu_fault *ccl_emu_results_first_error(const struct ccl_emu_results *results);

/* Add "counter" to the one with the same chain, buffer, space, operation, width and instruction, or append
 * it. */
void ccl_emu_profile_add_counter(struct ccl_emu_profile *profile, const struct ccl_emu_counter *counter);

/* Add the costs of "part" to "total". */
void ccl_emu_counter_add(struct ccl_emu_counter *total, const struct ccl_emu_counter *part);

/* Whether the access, over a whole launch, uses at least three quarters of the sectors that it fetches, so
 * that giving the same addresses to other lanes could coalesce it. */
bool ccl_emu_counter_is_dense(const struct ccl_emu_counter *counter);

bool ccl_emu_location_equal(struct ccl_emu_location a, struct ccl_emu_location b);

/* Stable names, such as "out-of-bounds". */
const char *ccl_emu_fault_kind_name(enum ccl_emu_fault_kind kind);
const char *ccl_emu_status_name(enum ccl_emu_status status);
#endif
