/* __syncthreads and named barriers. A warp arrives once all its live lanes have, and then counts as 32
 * threads. A barrier without a count waits for every warp that has not exited; one with a count does not
 * forgive exits. */
#include "verifier/emulator/clocks.h"
#include "verifier/emulator/forms.h"
#include "verifier/emulator/timing/recorder.h"

enum { WAITS = 1, REDUCES = 2, IS_ALIGNED = 4 };

static bool is_aligned(const struct instruction *in)
{
    return in->variant & IS_ALIGNED || in->modifiers[MOD_ALIGNED];
}

static void report_misuse(struct warp *warp, uint32_t mask, const struct site *other, const char *problem)
{
    struct fault_place place = {warp, __builtin_ctz(mask), warp->wait_site, other, 0};

    if (!ccl_fault_is_new(CCL_EMU_BARRIER_MISUSE, &place))
        return;
    g_autofree char *where = ccl_describe_site(other);
    ccl_fault_report(CCL_EMU_BARRIER_MISUSE, &place, "reaches barrier %u %s at %s", warp->barrier_id, problem,
                     where);
}

static void deliver_reduction(struct warp *warp, uint32_t n_true, uint32_t n_all)
{
    FOR_EACH_LANE (lane, warp->at_barrier) {
        const struct instruction *in = warp->arrivals[lane].in;
        uint32_t result = warp->arrivals[lane].first_register + in->operands[0].index;
        bool holds = in->modifiers[MOD_OPERATION] == OP_AND ? n_true == n_all : n_true > 0;
        if (in->variant & REDUCES) {
            warp->registers[result].of[lane] = n_true;
            blend(&warp->predicates[result], 1u << lane, holds ? ALL_LANES : 0);
        }
    }
}

static void reduce(struct machine *machine, uint32_t warps)
{
    uint32_t n_true = 0, n_all = 0;

    FOR_EACH_LANE (index, warps)
        FOR_EACH_LANE (lane, machine->warps[index].at_barrier) {
            n_true += machine->warps[index].arrivals[lane].value;
            n_all++;
        }
    FOR_EACH_LANE (index, warps)
        deliver_reduction(&machine->warps[index], n_true, n_all);
}

static void open_if_complete(struct machine *machine, struct barrier *barrier)
{
    bool is_complete = barrier->count
                           ? (uint32_t)__builtin_popcount(barrier->arrived) * N_LANES >= barrier->count
                           : !(machine->block.live_warps & ~barrier->arrived);

    if (!barrier->arrived || !is_complete)
        return;
    if (barrier->first->variant & REDUCES)
        reduce(machine, barrier->waiting);
    FOR_EACH_LANE (index, barrier->waiting) {
        struct warp *warp = &machine->warps[index];
        if (barrier->count)
            ccl_clock_adopt(warp, warp->at_barrier, barrier->clock);
        warp->at_barrier = 0;
    }
    if (!barrier->count)
        ccl_clocks_settle_block(machine);
    ccl_clock_release(barrier->clock);
    *barrier = (struct barrier){0};
    machine->block.n_failed_waits = 0;
}

static void check_against_first(struct warp *warp, const struct instruction *in,
                                const struct barrier *barrier)
{
    uint32_t whole = warp->machine->n_warps * N_LANES;

    if (barrier->arrived >> warp->index & 1)
        report_misuse(warp, warp->live, barrier->first_site,
                      "a second time before it has opened; it was first reached");
    else if ((warp->barrier_count ? warp->barrier_count : whole) != (barrier->count ? barrier->count : whole))
        report_misuse(warp, warp->live, barrier->first_site, "with a different count than other threads");
    else if (!barrier->count && !warp->barrier_count && in != barrier->first && is_aligned(in) &&
             is_aligned(barrier->first))
        report_misuse(warp, warp->live, barrier->first_site,
                      "here, while other threads of its block reach it");
}

static void arrive(struct warp *warp, struct barrier *barrier)
{
    const struct instruction *in = warp->arrivals[__builtin_ctz(warp->live)].in;

    if (barrier->arrived)
        check_against_first(warp, in, barrier);
    else
        *barrier = (struct barrier){.count = warp->barrier_count, .first = in, .first_site = warp->wait_site};
    if (barrier->count)
        ccl_clock_publish(warp, warp->live, &barrier->clock);
    barrier->arrived |= 1u << warp->index;
    if (warp->machine->recording) {
        ccl_recorder_signal(warp->machine->recording, &barrier->event);
        ccl_recorder_await(warp->machine->recording, in->variant & WAITS ? barrier->event : 0);
    }
    if (in->variant & WAITS)
        barrier->waiting |= 1u << warp->index;
    else
        warp->at_barrier = 0;
    open_if_complete(warp->machine, barrier);
}

void ccl_barrier_update(struct warp *warp)
{
    struct barrier *barriers = warp->machine->block.barriers;

    if (warp->live && warp->at_barrier == warp->live)
        arrive(warp, &barriers[warp->barrier_id]);
    for (int id = 0; !warp->live && id < N_BARRIERS; id++)
        if (barriers[id].arrived)
            open_if_complete(warp->machine, &barriers[id]);
}

/* Operands: a reduction's result, the barrier, perhaps a count, and a reduction's predicate. */
static void reach_barrier(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    bool reduces = in->variant & REDUCES, has_count = in->n_operands == (reduces ? 4 : 2);
    uint32_t first = __builtin_ctz(mask), id = lanes_of(warp, &in->operands[reduces])[first];
    uint32_t count = has_count ? lanes_of(warp, &in->operands[reduces + 1])[first] : 0;
    uint32_t ayes = reduces ? predicate_of(warp, &in->operands[in->n_operands - 1]) : 0;
    const struct site *previous = warp->wait_site;

    if (id >= N_BARRIERS || count % N_LANES != 0 || (has_count && count == 0))
        ccl_fault_at(CCL_EMU_BARRIER_MISUSE, warp, in, mask,
                     "uses a barrier past 15, or a count that is not a positive multiple of 32");
    warp->wait_site = site_of(warp, in);
    if (warp->at_barrier && (id != warp->barrier_id ||
                             (is_aligned(in) && warp->arrivals[__builtin_ctz(warp->at_barrier)].in != in)))
        report_misuse(warp, mask, previous, "here, while other lanes of its warp wait");
    warp->barrier_id = id % N_BARRIERS;
    warp->barrier_count = count;
    FOR_EACH_LANE (lane, mask)
        warp->arrivals[lane] = (struct arrival){in, warp->context->first_register, 0, ayes >> lane & 1};
    warp->at_barrier |= mask;
    ccl_barrier_update(warp);
}

#define AT_BARRIER (WITH(SCOPE) | WITH(ALIGNED))
#define REDUCTIONS "dsq dssq Psq Pssq"

const struct form ccl_forms_barrier[] = {
    {"bar.sync", UNTYPED, "s ss", AT_BARRIER, reach_barrier, IS_ALIGNED | WAITS, FLOW_PAUSE},
    {"bar.arrive", UNTYPED, "ss", AT_BARRIER, reach_barrier, IS_ALIGNED, FLOW_PAUSE},
    {"bar.red", INT | PRED, REDUCTIONS, AT_BARRIER | WITH(OPERATION), reach_barrier,
     IS_ALIGNED | WAITS | REDUCES, FLOW_PAUSE},
    {"barrier.sync", UNTYPED, "s ss", AT_BARRIER, reach_barrier, WAITS, FLOW_PAUSE},
    {"barrier.arrive", UNTYPED, "ss", AT_BARRIER, reach_barrier, 0, FLOW_PAUSE},
    {"barrier.red", INT | PRED, REDUCTIONS, AT_BARRIER | WITH(OPERATION), reach_barrier, WAITS | REDUCES,
     FLOW_PAUSE},
    {0},
};
