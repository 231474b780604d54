/* Instructions in which the lanes of a mask wait for each other: shuffles, votes, matches, reductions and
 * __syncwarp. The lanes may arrive at different times, and at different instructions of the same kind. */
#include "verifier/emulator/clocks.h"
#include "verifier/emulator/forms.h"

enum collective {
    SHUFFLE_UP,
    SHUFFLE_DOWN,
    SHUFFLE_XOR,
    SHUFFLE_INDEX,
    VOTE_ALL,
    VOTE_ANY,
    VOTE_UNIFORM,
    BALLOT,
    MATCH_ANY,
    MATCH_ALL,
    REDUCE,
    SYNC
};

/* A waiting lane's operands are found through its arrival, since other lanes may since have changed context.
 */
static uint64_t *register_of(struct warp *warp, uint32_t lane, const struct operand *operand)
{
    struct lanes *bank = operand->bank == BANK_REGISTER
                             ? warp->registers + warp->arrivals[lane].first_register
                             : warp->banks[operand->bank];

    return &bank[operand->index].of[lane];
}

static void set_lane_predicate(struct warp *warp, uint32_t lane, const struct operand *operand, bool value)
{
    blend(&warp->predicates[warp->arrivals[lane].first_register + operand->index], 1u << lane,
          value ? ALL_LANES : 0);
}

/* The value from a lane outside the group is undefined; here it is the reader's own. */
static void finish_shuffle(struct warp *warp, uint32_t lane, uint32_t group)
{
    const struct instruction *in = warp->arrivals[lane].in;
    const struct operand *last = &in->operands[in->n_operands - 1];
    int b = (int)(*register_of(warp, lane, last - 2) % N_LANES), own = (int)lane;
    uint64_t c = *register_of(warp, lane, last - 1);
    int segment = (int)(c >> 8 & 31), first = own & segment, bound = first | (int)(c & 31 & ~segment);
    int source = in->variant == SHUFFLE_UP     ? own - b
                 : in->variant == SHUFFLE_DOWN ? own + b
                 : in->variant == SHUFFLE_XOR  ? own ^ b
                                               : first | (b & ~segment);
    bool is_valid = in->variant == SHUFFLE_UP ? source >= bound : source <= bound;

    *register_of(warp, lane, in->operands) =
        warp->arrivals[is_valid && group >> source & 1 ? source : own].value;
    if (in->n_operands == 6)
        set_lane_predicate(warp, lane, &in->operands[1], is_valid);
}

static uint32_t lanes_bringing(const struct warp *warp, uint32_t group, uint64_t value)
{
    uint32_t lanes = 0;

    FOR_EACH_LANE (lane, group)
        lanes |= (uint32_t)(warp->arrivals[lane].value == value) << lane;
    return lanes;
}

static void finish_vote(struct warp *warp, uint32_t group)
{
    uint32_t ayes = lanes_bringing(warp, group, true);

    FOR_EACH_LANE (lane, group) {
        const struct instruction *in = warp->arrivals[lane].in;
        if (in->variant == BALLOT)
            *register_of(warp, lane, in->operands) = ayes;
        else
            set_lane_predicate(
                warp, lane, in->operands,
                in->variant == VOTE_ANY ? ayes : ayes == group || (in->variant == VOTE_UNIFORM && !ayes));
    }
}

static void finish_match(struct warp *warp, uint32_t lane, uint32_t group)
{
    const struct instruction *in = warp->arrivals[lane].in;
    uint32_t alike = lanes_bringing(warp, group, warp->arrivals[lane].value);

    *register_of(warp, lane, in->operands) = in->variant == MATCH_ANY || alike == group ? alike : 0;
    if (in->n_operands == 4)
        set_lane_predicate(warp, lane, &in->operands[1], alike == group);
}

static void finish_reduction(struct warp *warp, uint32_t group)
{
    const struct arrival *first = &warp->arrivals[__builtin_ctz(group)];
    uint64_t total = first->value;

    FOR_EACH_LANE (lane, group & (group - 1))
        total = ccl_reduction_apply(first->in->modifiers[MOD_OPERATION], first->in->type, total,
                                    warp->arrivals[lane].value);
    FOR_EACH_LANE (lane, group)
        *register_of(warp, lane, warp->arrivals[lane].in->operands) = total;
}

/* Of all these instructions, only this one orders memory. */
static void finish_sync(struct warp *warp, uint32_t group)
{
    uint32_t *clock = NULL;

    ccl_clock_publish(warp, group, &clock);
    ccl_clock_adopt(warp, group, clock);
    ccl_clock_release(clock);
}

static void finish(struct warp *warp, uint32_t group, enum collective kind)
{
    if (kind <= SHUFFLE_INDEX)
        FOR_EACH_LANE (lane, group)
            finish_shuffle(warp, lane, group);
    else if (kind <= BALLOT)
        finish_vote(warp, group);
    else if (kind <= MATCH_ALL)
        FOR_EACH_LANE (lane, group)
            finish_match(warp, lane, group);
    else if (kind == REDUCE)
        finish_reduction(warp, group);
    else
        finish_sync(warp, group);
    warp->gathering &= ~group;
}

void ccl_warp_finish_gathering(struct warp *warp)
{
    for (uint32_t rest = warp->gathering; rest;) {
        const struct arrival *first = &warp->arrivals[__builtin_ctz(rest)];
        uint32_t group = first->members & warp->live, present = 0;
        FOR_EACH_LANE (lane, group & rest) {
            const struct arrival *other = &warp->arrivals[lane];
            present |=
                (uint32_t)((other->members & warp->live) == group && other->in->variant == first->in->variant)
                << lane;
        }
        if (present == group)
            finish(warp, group, first->in->variant);
        rest &= ~present;
    }
}

static void gather(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    const struct operand *last = &in->operands[in->n_operands - 1];
    const struct operand *brought = in->variant == SYNC            ? last
                                    : in->variant <= SHUFFLE_INDEX ? last - 3
                                                                   : last - 1;
    bool is_vote = in->variant >= VOTE_ALL && in->variant <= BALLOT;
    uint32_t ayes = is_vote ? predicate_of(warp, brought) : 0;

    FOR_EACH_LANE (lane, mask) {
        uint32_t members = lanes_of(warp, last)[lane];
        uint64_t value =
            is_vote ? ayes >> lane & 1 : truncated(lanes_of(warp, brought)[lane], MAX(in->type.bits, 32));
        if (!(members >> lane & 1))
            ccl_fault_at(CCL_EMU_BARRIER_MISUSE, warp, in, 1u << lane,
                         "is not in the mask of the warp-wide instruction that it executes");
        warp->arrivals[lane] =
            (struct arrival){in, warp->context->first_register, members | 1u << lane, value};
    }
    warp->gathering |= mask;
    warp->wait_site = site_of(warp, in);
    ccl_warp_finish_gathering(warp);
}

static void read_active_mask(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    FOR_EACH_LANE (lane, mask)
        lanes_of(warp, in->operands)[lane] = mask;
}

const struct form ccl_forms_warp[] = {
    {"shfl.sync.up", INT, "dssss d|Pssss", 0, gather, SHUFFLE_UP, FLOW_PAUSE},
    {"shfl.sync.down", INT, "dssss d|Pssss", 0, gather, SHUFFLE_DOWN, FLOW_PAUSE},
    {"shfl.sync.bfly", INT, "dssss d|Pssss", 0, gather, SHUFFLE_XOR, FLOW_PAUSE},
    {"shfl.sync.idx", INT, "dssss d|Pssss", 0, gather, SHUFFLE_INDEX, FLOW_PAUSE},
    {"vote.sync.all", PRED, "Pqs", 0, gather, VOTE_ALL, FLOW_PAUSE},
    {"vote.sync.any", PRED, "Pqs", 0, gather, VOTE_ANY, FLOW_PAUSE},
    {"vote.sync.uni", PRED, "Pqs", 0, gather, VOTE_UNIFORM, FLOW_PAUSE},
    {"vote.sync.ballot", INT, "dqs", 0, gather, BALLOT, FLOW_PAUSE},
    {"match.any.sync", INT, "dss", 0, gather, MATCH_ANY, FLOW_PAUSE},
    {"match.all.sync", INT, "dss d|Pss", 0, gather, MATCH_ALL, FLOW_PAUSE},
    {"redux.sync", INT, "dss", WITH(OPERATION), gather, REDUCE, FLOW_PAUSE},
    {"bar.warp.sync", UNTYPED, "s", 0, gather, SYNC, FLOW_PAUSE},
    {"activemask", INT, "d", 0, read_active_mask, 0, FLOW_NEXT},
    {0},
};
