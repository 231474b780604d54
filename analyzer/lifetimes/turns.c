/* Where two fused blocks would have to take turns, and what they gain by a copy each of some arrays. */
#include "analyzer/lifetimes/sharing.h"

static bool is_live_within(const struct ccl_turns *turns, const struct ccl_step *outer)
{
    for (unsigned i = outer->first; i <= outer->last; i++)
        if (ccl_timeline_step(turns->timeline, i)->live & turns->shared)
            return true;
    return false;
}

bool ccl_turns_hold(const struct ccl_turns *turns, unsigned step)
{
    for (unsigned i = 0; i <= step; i++) {
        const struct ccl_step *scope = ccl_timeline_step(turns->timeline, i);

        if (scope->kind == CCL_STEP_OPEN && scope->last >= step && !scope->is_same_in_all_blocks &&
            is_live_within(turns, scope))
            return true;
    }
    return ccl_timeline_step(turns->timeline, step)->live & turns->shared;
}

static double share_of(const struct ccl_turns *turns)
{
    double held = 0, all = 0;

    for (unsigned i = 0; i < turns->timeline->steps->len; i++) {
        double work = ccl_timeline_step(turns->timeline, i)->work;

        held += ccl_turns_hold(turns, i) ? work : 0;
        all += work;
    }
    return all > 0 ? held / all : 1;
}

struct ccl_turns ccl_turns_with_copies(const struct ccl_timeline *timeline, ccl_array_set copied)
{
    struct ccl_turns turns = {timeline, .copied = copied};

    for (unsigned i = 0; i < timeline->steps->len; i++)
        turns.shared |= ccl_timeline_step(timeline, i)->live & ~copied;
    turns.share = share_of(&turns);
    return turns;
}

/* For each byte of a copy, the array that is live for the most work. */
static ccl_array_set next_to_copy(const struct ccl_timeline *timeline, ccl_array_set arrays)
{
    ccl_array_set best = 0;
    double most = -1;

    for (; arrays; arrays &= arrays - 1) {
        ccl_array_set bit = arrays & -arrays;
        double worth = share_of(&(struct ccl_turns){timeline, .shared = bit}) /
                       (double)MAX(ccl_timeline_bytes(timeline, bit), 1);

        best = worth > most ? bit : best;
        most = MAX(most, worth);
    }
    return best;
}

/* A copy that shortens no turn is only more to read. */
static struct ccl_turns without_idle_copies(struct ccl_turns turns, double max_share)
{
    for (ccl_array_set rest = turns.copied; rest; rest &= rest - 1) {
        struct ccl_turns fewer = ccl_turns_with_copies(turns.timeline, turns.copied & ~(rest & -rest));

        turns = fewer.copied && fewer.share <= max_share ? fewer : turns;
    }
    return turns;
}

struct ccl_turns ccl_turns_split(const struct ccl_timeline *timeline, double max_share)
{
    struct ccl_turns whole = ccl_turns_with_copies(timeline, 0), turns = whole;
    ccl_array_set candidates = ccl_timeline_static_arrays(timeline) & ~timeline->named_by_callees;

    while (candidates & turns.shared) {
        turns =
            ccl_turns_with_copies(timeline, turns.copied | next_to_copy(timeline, candidates & turns.shared));
        if (turns.shared && turns.share <= max_share && turns.share < whole.share)
            return without_idle_copies(turns, MIN(max_share, (turns.share + whole.share) / 2));
    }
    return whole;
}

struct ccl_demand ccl_turns_demand(const struct ccl_turns *turns, struct ccl_demand demand, int n_barriers)
{
    demand.n_threads *= 2;
    demand.static_bytes += ccl_timeline_bytes(turns->timeline, turns->copied);
    demand.n_barriers = n_barriers;
    return demand;
}
