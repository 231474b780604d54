/* Private: the state of a launch in progress. Blocks run one after another, and within a block each warp
 * runs until it must wait. */
#ifndef CCL_VERIFIER_EMULATOR_MACHINE_H
#define CCL_VERIFIER_EMULATOR_MACHINE_H
#include "verifier/emulator/memory.h"

#include <string.h>

enum { MAX_WARPS = 32, N_BARRIERS = 16, MAX_JOINS = 64, N_FLAGS = 4093, SITE_BITS = 18 };

/* NOLINTBEGIN(bugprone-macro-parentheses): "lane" is the name being declared. */
#define FOR_EACH_LANE(lane, mask)                                                                            \
    for (uint32_t rest_##lane = (mask), lane; rest_##lane && (lane = __builtin_ctz(rest_##lane), true);      \
         rest_##lane &= rest_##lane - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Compile a function with loops over lanes a second time, for processors with wider vectors. */
#if defined __x86_64__ && defined __GLIBC__ && !defined __clang__ && !defined __SANITIZE_ADDRESS__ &&        \
    __GNUC__ >= 12
#define VECTORIZED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORIZED
#endif

/* One chain of calls from the kernel. Every lane keeps its registers and local memory in a stack of its own,
 * so a context fixes where a function's frame is, whichever lanes are in it. */
struct context {
    const struct context *parent;
    const struct instruction *call;
    const struct function *function;
    uint32_t depth, first_register, first_local_byte;
    struct site **sites; /* by instruction; filled on first use */
};

/* One instruction in one context. */
struct site {
    uint32_t id, pc;
    struct ccl_emu_chain chain;
    struct tally *tallies[2]; /* the latest used for loads, and for the rest */
    GPtrArray *callees;       /* contexts */
};

/* Lanes that are at the same place. */
struct path {
    uint32_t mask, pc;
    const struct context *context;
};

/* What a lane that is blocked in a barrier or a warp-wide instruction brought to it. */
struct arrival {
    const struct instruction *in;
    uint32_t first_register;
    uint32_t members;
    uint64_t value;
};

struct warp {
    struct machine *machine;
    uint32_t index;
    uint32_t live;       /* lanes that have not exited */
    uint32_t gathering;  /* blocked in a warp-wide instruction */
    uint32_t at_barrier; /* blocked in a block-wide barrier */
    uint32_t resting;    /* polling, and so giving way to others */
    uint32_t carry;
    uint32_t n_polls, n_idle_turns;
    uint32_t n_opening_turns; /* left, in each of which it runs only one basic block */

    struct path paths[N_LANES], *path; /* "path" is the one running */
    struct path joins[MAX_JOINS];      /* places where the lanes of a mask wait for each other */
    unsigned n_paths, n_joins;

    const struct context *context; /* that the banks are set up for */
    struct lanes *banks[N_BANKS];
    struct lanes specials[N_SPECIALS];
    struct lanes *registers;
    uint32_t *predicates; /* a mask for each register */
    uint8_t *local;       /* chunks of MAX_ACCESS_BYTES, interleaved by lane */
    uint32_t n_registers, n_local_bytes;

    struct arrival arrivals[N_LANES];
    uint32_t barrier_id, barrier_count;
    const struct site *wait_site; /* of the latest blocking instruction */

    uint32_t *clocks[N_LANES];     /* see clocks.h */
    uint32_t fence_times[N_LANES]; /* 0 before the lane's first fence */
    GArray *copies[N_LANES];       /* of struct copy, oldest first; may be NULL */
    uint32_t n_copy_groups[N_LANES];
};

struct barrier {
    uint32_t arrived, waiting; /* masks of warps */
    uint32_t count;            /* in threads; 0 for the whole block */
    const struct instruction *first;
    const struct site *first_site;
    uint32_t *clock;
    uint32_t event; /* for the timing model */
};

struct block {
    struct ccl_xyz index;
    uint32_t live_warps;
    struct barrier barriers[N_BARRIERS];
    GHashTable *mbarriers;   /* by shared address */
    uint32_t n_failed_waits; /* on mbarriers, since anything last happened that could end one */
    uint32_t start_time;     /* accesses before it were made by earlier blocks */
    uint32_t settled_time;   /* this block's accesses up to it happen before all that follow */
    uint32_t earlier_time;   /* the same for earlier blocks' accesses */
};

struct machine {
    const struct ccl_ptx_module *module;
    const struct ccl_emu_image *image;
    const struct ccl_emu_launch *launch;
    const struct ccl_emu_options *options;
    struct memory *memory;

    enum ccl_emu_status status; /* CCL_EMU_FINISHED while all is well */
    const char *reason;
    uint64_t n_steps, step_limit;
    uint8_t *executed; /* a flag for each instruction of the module */

    uint32_t n_threads, n_warps;
    struct warp *warps;
    struct block block;
    uint32_t now;                /* advances at each release */
    bool has_clocks, has_copies; /* false only if no lane holds one */
    struct flag *flags;          /* N_FLAGS of them; NULL before the first release through memory */

    struct recorder *recorder, *recording; /* see timing/recorder.h */

    GPtrArray *contexts, *sites, *tallies;
    GHashTable *reported; /* kinds of fault at pairs of sites */
    uint64_t last_reported[64];
    GArray *faults;
};

/* machine.c: run a launch. The caller may inspect "memory" and "executed", and then frees the machine. */
struct machine *ccl_machine_run(const struct ccl_emu_image *image, const struct ccl_emu_launch *launch,
                                const struct ccl_emu_options *options, struct ccl_emu_results *results);
void ccl_machine_free(struct machine *machine);
void ccl_machine_stop(struct machine *machine, enum ccl_emu_status status, const char *reason);

/* limits.c: return why the hardware would refuse the launch, for the caller to free, or NULL. */
char *ccl_limits_check(const struct ccl_ptx_module *module, const struct ccl_emu_launch *launch,
                       uint32_t max_shared_bytes);

/* block.c */
void ccl_block_run(struct machine *machine, struct ccl_xyz index);
struct ccl_xyz ccl_block_thread(const struct machine *machine, uint32_t thread);

/* sites.c */
const struct context *ccl_context_new(struct machine *machine, const struct context *parent,
                                      const struct instruction *call, const struct function *function);
void ccl_context_free(void *context);
struct site *ccl_site_new(struct warp *warp, const struct instruction *in);
void ccl_site_free(void *site);

/* warp.c */
void ccl_warp_run(struct warp *warp); /* until it exits, blocks or gives way */
void ccl_warp_reserve(struct warp *warp, const struct context *context);

/* Send the lanes of "mask", from the running path, to "pc". Any left behind will meet them at in->join. */
void ccl_warp_divert(struct warp *warp, const struct instruction *in, uint32_t mask, uint32_t pc,
                     const struct context *context);

/* ops_warp.c, ops_barrier.c: let go of whatever no longer waits for anyone, as after an exit. */
void ccl_warp_finish_gathering(struct warp *warp);
void ccl_barrier_update(struct warp *warp);

/* faults.c */
struct fault_place {
    const struct warp *warp;
    uint32_t lane;
    const struct site *site, *other;
    uint64_t address; /* 0 if the fault is not about memory */
};

/* Whether this is the first fault of its kind at these sites. Worth asking before building a message. */
bool ccl_fault_is_new(enum ccl_emu_fault_kind kind, const struct fault_place *place);

/* The message follows "thread (x,y,z) of block (x,y,z) ". A deadlock or a trap also stops the launch. */
void ccl_fault_report(enum ccl_emu_fault_kind kind, const struct fault_place *place, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Report a fault of the instruction "in" in the first lane of "mask", if it is new. */
void ccl_fault_at(enum ccl_emu_fault_kind kind, struct warp *warp, const struct instruction *in,
                  uint32_t mask, const char *message);
void ccl_faults_hand_over(struct machine *machine, struct ccl_emu_results *results);

/* "byte 12 of 'tile'" and "a.cu:3", for the caller to free; and a region's interned name in reports. */
char *ccl_describe_address(const struct machine *machine, uint64_t address);
char *ccl_describe_site(const struct site *site);
const char *ccl_describe_region(const struct machine *machine, const struct region *region);

static inline struct site *site_of(struct warp *warp, const struct instruction *in)
{
    const struct context *context = warp->context;
    struct site *site = context->sites[in - instruction_at(warp->machine->module, context->function->first)];

    return site ? site : ccl_site_new(warp, in);
}

static inline uint64_t *lanes_of(const struct warp *warp, const struct operand *operand)
{
    return warp->banks[operand->bank][operand->index].of;
}

static inline uint32_t predicate_of(const struct warp *warp, const struct operand *operand)
{
    uint32_t mask = operand->bank == BANK_REGISTER
                        ? warp->predicates[warp->context->first_register + operand->index]
                    : lanes_of(warp, operand)[0] ? ALL_LANES
                                                 : 0;

    return operand->negated ? ~mask : mask;
}

static inline void blend(uint32_t *predicate, uint32_t mask, uint32_t value)
{
    *predicate = (*predicate & ~mask) | (value & mask);
}

static inline void set_predicate(struct warp *warp, const struct operand *operand, uint32_t mask,
                                 uint32_t value)
{
    blend(&warp->predicates[warp->context->first_register + operand->index], mask, value);
}

/* Aligned accesses never straddle a chunk. */
static inline uint8_t *local_byte(const struct warp *warp, uint32_t lane, uint32_t offset)
{
    return warp->local + ((size_t)offset / MAX_ACCESS_BYTES * N_LANES + lane) * MAX_ACCESS_BYTES +
           offset % MAX_ACCESS_BYTES;
}

/* Note that the lanes read something that another thread may be about to change; now and then they give way.
 */
static inline void note_poll(struct warp *warp, uint32_t mask)
{
    if (++warp->n_polls % 64 == 0)
        warp->resting |= mask;
}

static inline uint64_t truncated(uint64_t value, unsigned bits)
{
    return value & UINT64_MAX >> (64 - bits);
}

static inline int64_t sign_extended(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline uint64_t extended(uint64_t value, struct type type)
{
    return type.is_signed ? (uint64_t)sign_extended(value, type.bits) : truncated(value, type.bits);
}

static inline bool is_less(uint64_t a, uint64_t b, struct type type)
{
    return type.is_signed ? sign_extended(a, type.bits) < sign_extended(b, type.bits)
                          : truncated(a, type.bits) < truncated(b, type.bits);
}

/* Define a handler that sets operand 0, in each lane, to "expression" of the next operands "a" to "e"
 * and the instruction's "type". The loop over a full warp is written so that it can be vectorized. */
#define LANEWISE(name, expression)                                                                           \
    static inline uint64_t name##_lane(const struct instruction *in G_GNUC_UNUSED,                           \
                                       struct type type G_GNUC_UNUSED, uint64_t a, uint64_t b G_GNUC_UNUSED, \
                                       uint64_t c G_GNUC_UNUSED, uint64_t e G_GNUC_UNUSED)                   \
    {                                                                                                        \
        return (expression);                                                                                 \
    }                                                                                                        \
    VECTORIZED static void name(struct warp *warp, const struct instruction *in, uint32_t mask)              \
    {                                                                                                        \
        const struct operand *operands = in->operands;                                                       \
        const uint64_t *a = lanes_of(warp, operands + 1), *b = lanes_of(warp, operands + 2);                 \
        const uint64_t *c = lanes_of(warp, operands + 3), *e = lanes_of(warp, operands + 4);                 \
        uint64_t *result = lanes_of(warp, operands);                                                         \
        struct type type = in->type;                                                                         \
        if (mask == ALL_LANES) {                                                                             \
            _Pragma("omp simd") for (int lane = 0; lane < N_LANES; lane++) result[lane] =                    \
                name##_lane(in, type, a[lane], b[lane], c[lane], e[lane]);                                   \
        } else                                                                                               \
            FOR_EACH_LANE (lane, mask)                                                                       \
                result[lane] = name##_lane(in, type, a[lane], b[lane], c[lane], e[lane]);                    \
    }
#endif
