/* mbarriers. Their state is kept beside shared memory; the 8 bytes there serve only for the usual checks. */
#include "verifier/emulator/clocks.h"
#include "verifier/emulator/copies.h"
#include "verifier/emulator/forms.h"
#include "verifier/emulator/races.h"
#include "verifier/emulator/timing/recorder.h"

enum { MAX_COUNT = (1 << 20) - 1, MAX_FAILED_WAITS = 20000 };
enum { ARRIVES = 1, DROPS = 2, EXPECTS_BYTES = 4, COMPLETES_BYTES = 8 };

struct mbarrier {
    struct machine *machine;
    int64_t n_expected, n_pending, n_bytes_pending;
    uint32_t phase;
    uint32_t *clock, *completed_clock; /* of all arrivals, and of those in completed phases */
    uint32_t event, completed_event;   /* for the timing model */
    GArray *copies;
    unsigned n_copies_completed; /* those at the front, which land at the next successful wait */
};

void ccl_mbarrier_free(void *data)
{
    struct mbarrier *mbarrier = data;

    ccl_copies_abandon(mbarrier->machine, mbarrier->copies);
    ccl_clock_release(mbarrier->clock);
    ccl_clock_release(mbarrier->completed_clock);
    g_array_unref(mbarrier->copies);
    g_free(mbarrier);
}

/* Initializing is a plain write and everything else a strong read, so a use races with an unordered init. */
static void touch(struct warp *warp, const struct instruction *in, uint32_t lane, uint64_t address,
                  enum ccl_emu_op op)
{
    struct request request;

    ccl_request_begin(&request, warp, in, op, sizeof(uint64_t));
    request.is_counted = false;
    request.flags = op == CCL_EMU_LOAD ? STAMP_STRONG : 0;
    request.addresses[lane] = address;
    store_bytes(request.values[lane], 1, sizeof(uint64_t));
    ccl_request_run(&request, 1u << lane);
}

static struct mbarrier *find(struct warp *warp, const struct instruction *in, uint32_t lane, uint64_t address)
{
    struct mbarrier *mbarrier =
        g_hash_table_lookup(warp->machine->block.mbarriers, GUINT_TO_POINTER((uint32_t)address));

    if (mbarrier)
        touch(warp, in, lane, address, CCL_EMU_LOAD);
    else
        ccl_fault_at(CCL_EMU_BARRIER_MISUSE, warp, in, 1u << lane,
                     "uses an mbarrier that is not initialized");
    return mbarrier;
}

static void initialize(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    FOR_EACH_LANE (lane, mask) {
        uint64_t address = lane_address(warp, in->operands, lane, in->modifiers[MOD_SPACE]);
        uint32_t count = lanes_of(warp, &in->operands[1])[lane];
        struct mbarrier mbarrier = {warp->machine, count, count,
                                    .copies = g_array_new(false, false, sizeof(struct copy))};
        if (count == 0 || count > MAX_COUNT)
            ccl_fault_at(CCL_EMU_BARRIER_MISUSE, warp, in, 1u << lane,
                         "gives an mbarrier a count out of range");
        touch(warp, in, lane, address, CCL_EMU_STORE);
        g_hash_table_insert(warp->machine->block.mbarriers, GUINT_TO_POINTER((uint32_t)address),
                            g_memdup2(&mbarrier, sizeof mbarrier));
    }
}

static void invalidate(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    FOR_EACH_LANE (lane, mask) {
        uint32_t address = lane_address(warp, in->operands, lane, in->modifiers[MOD_SPACE]);
        g_hash_table_remove(warp->machine->block.mbarriers, GUINT_TO_POINTER(address));
    }
}

static void advance(struct warp *warp, const struct instruction *in, uint32_t lane, struct mbarrier *mbarrier,
                    int64_t n_arrivals, int64_t n_bytes)
{
    ccl_clock_publish(warp, 1u << lane, &mbarrier->clock);
    if (warp->machine->recording)
        ccl_recorder_signal(warp->machine->recording, &mbarrier->event);
    warp->machine->block.n_failed_waits = 0;
    mbarrier->n_bytes_pending -= n_bytes;
    mbarrier->n_pending -= n_arrivals;
    if (mbarrier->n_pending < 0)
        ccl_fault_at(CCL_EMU_BARRIER_MISUSE, warp, in, 1u << lane,
                     "arrives at an mbarrier that expects no more arrivals");
    if (mbarrier->n_pending > 0 || mbarrier->n_bytes_pending != 0)
        return;
    mbarrier->phase++;
    mbarrier->completed_event = mbarrier->event;
    mbarrier->event = 0;
    mbarrier->n_pending = mbarrier->n_expected;
    mbarrier->n_copies_completed = mbarrier->copies->len;
    ccl_clock_release(mbarrier->completed_clock);
    mbarrier->completed_clock = ccl_clock_copy(warp->machine, mbarrier->clock);
}

void ccl_mbarrier_take_copies(struct warp *warp, const struct instruction *in, uint32_t lane,
                              uint64_t address, unsigned first, uint32_t n_arrivals, uint32_t n_bytes)
{
    struct mbarrier *mbarrier = find(warp, in, lane, address);
    GArray *copies = copies_of(warp, lane);

    if (!mbarrier)
        return;
    for (unsigned i = first; i < copies->len; i++) {
        struct copy copy = g_array_index(copies, struct copy, i);
        copy.time = warp->machine->now;
        g_array_append_val(mbarrier->copies, copy);
    }
    g_array_set_size(copies, first);
    advance(warp, in, lane, mbarrier, n_arrivals, n_bytes);
}

/* An arrival has the phase as its result; then come the address, and perhaps a count or a number of bytes. */
static void signal_mbarrier(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    bool arrives = in->variant & ARRIVES;
    const struct operand *address = &in->operands[arrives];

    FOR_EACH_LANE (lane, mask) {
        struct mbarrier *mbarrier =
            find(warp, in, lane, lane_address(warp, address, lane, in->modifiers[MOD_SPACE]));
        int64_t amount = in->n_operands > 1u + arrives ? (uint32_t)lanes_of(warp, address + 1)[lane] : 1;
        int64_t n_arrivals = !arrives ? 0 : in->variant & EXPECTS_BYTES ? 1 : amount;
        if (!mbarrier)
            continue;
        if (arrives)
            lanes_of(warp, in->operands)[lane] = mbarrier->phase;
        mbarrier->n_expected -= in->variant & DROPS ? n_arrivals : 0;
        advance(warp, in, lane, mbarrier, n_arrivals,
                in->variant & EXPECTS_BYTES     ? -amount
                : in->variant & COMPLETES_BYTES ? amount
                                                : 0);
    }
}

static void observe(struct warp *warp, uint32_t mask, struct mbarrier *mbarrier)
{
    if (!mask)
        return;
    for (unsigned i = 0; i < mbarrier->n_copies_completed; i++) {
        const struct copy *copy = &g_array_index(mbarrier->copies, struct copy, i);
        ccl_copy_land(warp->machine, copy, copy->time);
    }
    g_array_remove_range(mbarrier->copies, 0, mbarrier->n_copies_completed);
    mbarrier->n_copies_completed = 0;
    if (warp->machine->recording)
        ccl_recorder_await(warp->machine->recording, mbarrier->completed_event);
    ccl_clock_acquire(warp, mask, mbarrier->completed_clock);
}

/* The variant says whether the operand is a parity, not an arrival's result. Lanes that fail give way. */
static void test_phase(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    struct mbarrier *latest = NULL;
    uint32_t passed = 0, passed_latest = 0;

    FOR_EACH_LANE (lane, mask) {
        struct mbarrier *mbarrier =
            find(warp, in, lane, lane_address(warp, &in->operands[1], lane, in->modifiers[MOD_SPACE]));
        uint32_t awaited = lanes_of(warp, &in->operands[2])[lane];
        if (!mbarrier || !((mbarrier->phase ^ awaited) & (in->variant ? 1 : UINT32_MAX)))
            continue;
        if (mbarrier != latest) {
            observe(warp, passed_latest, latest);
            passed_latest = 0;
        }
        latest = mbarrier;
        passed_latest |= 1u << lane;
        passed |= 1u << lane;
    }
    observe(warp, passed_latest, latest);
    set_predicate(warp, in->operands, mask, passed);
    warp->resting |= mask & ~passed;
    if (passed != mask && ++warp->machine->block.n_failed_waits > MAX_FAILED_WAITS)
        ccl_fault_at(CCL_EMU_DEADLOCK, warp, in, mask & ~passed,
                     "waits for ever for a phase of an mbarrier that nothing completes");
}

#define SIGNALLING (WITH(SPACE) | WITH(ORDER) | WITH(SCOPE))

const struct form ccl_forms_mbarrier[] = {
    {"mbarrier.init", INT, "as", WITH(SPACE), initialize, 0, FLOW_NEXT},
    {"mbarrier.inval", INT, "a", WITH(SPACE), invalidate, 0, FLOW_NEXT},
    {"mbarrier.arrive", INT, "da das", SIGNALLING, signal_mbarrier, ARRIVES, FLOW_NEXT},
    {"mbarrier.arrive.noComplete", INT, "das", SIGNALLING, signal_mbarrier, ARRIVES, FLOW_NEXT},
    {"mbarrier.arrive.expect_tx", INT, "das", SIGNALLING, signal_mbarrier, ARRIVES | EXPECTS_BYTES,
     FLOW_NEXT},
    {"mbarrier.arrive_drop", INT, "da das", SIGNALLING, signal_mbarrier, ARRIVES | DROPS, FLOW_NEXT},
    {"mbarrier.expect_tx", INT, "as", SIGNALLING, signal_mbarrier, EXPECTS_BYTES, FLOW_NEXT},
    {"mbarrier.complete_tx", INT, "as", SIGNALLING, signal_mbarrier, COMPLETES_BYTES, FLOW_NEXT},
    {"mbarrier.test_wait", INT, "Pas", SIGNALLING, test_phase, false, FLOW_PAUSE},
    {"mbarrier.try_wait", INT, "Pas Pass", SIGNALLING, test_phase, false, FLOW_PAUSE},
    {"mbarrier.test_wait.parity", INT, "Pas", SIGNALLING, test_phase, true, FLOW_PAUSE},
    {"mbarrier.try_wait.parity", INT, "Pas Pass", SIGNALLING, test_phase, true, FLOW_PAUSE},
    {0},
};
