#include "analyzer/barriers/automaton.h"

struct barrier {
    uint32_t arrived, waiting; /* warps */
    const struct ccl_barrier_use *first;
};

struct automaton {
    const struct ccl_block_steps *block;
    struct barrier barriers[CCL_N_BARRIER_IDS];
    unsigned next[CCL_MAX_WARPS];
    const struct ccl_barrier_use *last[CCL_MAX_WARPS][CCL_N_BARRIER_IDS];
    uint32_t live, waiting; /* warps */
    uint32_t stopped;       /* at a misuse, or where we cannot tell what they do */
    struct ccl_misuse *misuse;
    bool is_misused;
};

static const struct ccl_barrier_step *step_of(const struct automaton *automaton, int warp)
{
    const struct ccl_warp_steps *steps = &automaton->block->warps[warp];

    return automaton->next[warp] < steps->n_steps ? &steps->steps[automaton->next[warp]] : NULL;
}

static struct ccl_thread_set threads_of(const struct automaton *automaton, uint32_t warps)
{
    struct ccl_thread_set set = {0};

    for (int warp = 0; warp < automaton->block->n_warps; warp++)
        set.lanes[warp] = warps >> warp & 1 ? automaton->block->warps[warp].lanes : 0;
    return set;
}

/* The threads of "warps" whose next operation is at "barrier". */
static struct ccl_thread_set threads_at(const struct automaton *automaton, const struct ccl_barrier *barrier,
                                        uint32_t warps)
{
    struct ccl_thread_set set = {0};

    for (int warp = 0; warp < automaton->block->n_warps; warp++) {
        const struct ccl_barrier_step *step = step_of(automaton, warp);

        if (step && warps >> warp & 1)
            set.lanes[warp] = (step->use.barrier == barrier ? step->use.lanes : 0) |
                              (step->rival.barrier == barrier ? step->rival.lanes : 0);
    }
    return set;
}

static void note(struct automaton *automaton, enum ccl_misuse_kind kind, const struct ccl_barrier_use *use,
                 const struct ccl_barrier_use *other, uint32_t other_warps)
{
    if (automaton->is_misused)
        return;
    automaton->is_misused = true;
    *automaton->misuse = (struct ccl_misuse){kind,
                                             use->barrier,
                                             other ? other->barrier : NULL,
                                             use->id,
                                             use->count,
                                             other ? other->count : 0,
                                             .others = threads_of(automaton, other_warps)};
}

static void note_divergence(struct automaton *automaton, const struct ccl_barrier_use *a,
                            const struct ccl_barrier_use *b)
{
    const struct ccl_barrier_use *early = a->position < b->position ? a : b, *late = early == a ? b : a;
    bool is_early = ccl_barrier_more_guarded(early->barrier, late->barrier) == early->barrier;

    note(automaton, CCL_MISUSE_DIVERGENCE, is_early ? early : late, is_early ? late : early, 0);
}

static void open_if_complete(struct automaton *automaton, struct barrier *barrier)
{
    if (!barrier->arrived ||
        (barrier->first->count ? __builtin_popcount(barrier->arrived) * CCL_WARP_SIZE < barrier->first->count
                               : (automaton->live & ~barrier->arrived) != 0))
        return;
    for (uint32_t rest = barrier->waiting; rest; rest &= rest - 1)
        automaton->next[__builtin_ctz(rest)]++;
    automaton->waiting &= ~barrier->waiting;
    *barrier = (struct barrier){0};
}

static bool have_mixed_counts(const struct automaton *automaton, const struct ccl_barrier_use *a,
                              const struct ccl_barrier_use *b)
{
    int64_t whole = automaton->block->n_warps * CCL_WARP_SIZE;

    return (a->count ? a->count : whole) != (b->count ? b->count : whole);
}

/* Whether the warp can take this step, given those that have arrived. What a barrier of the whole block
 * makes of a count beside it is not documented once warps have exited. */
static bool admit(struct automaton *automaton, int warp, const struct ccl_barrier_step *step)
{
    const struct ccl_barrier_use *use = &step->use, *first = automaton->barriers[use->id].first;
    uint32_t arrived = automaton->barriers[use->id].arrived;
    bool has_exits = __builtin_popcount(automaton->live) < automaton->block->n_warps;

    if (step->rival.lanes)
        note_divergence(automaton, use, &step->rival);
    else if (arrived >> warp & 1)
        note(automaton, CCL_MISUSE_REUSE, use, automaton->last[warp][use->id], 0);
    else if (arrived && has_exits && !use->count != !first->count)
        return false;
    else if (arrived && have_mixed_counts(automaton, use, first))
        note(automaton, CCL_MISUSE_MIXED_COUNTS, use, first, arrived);
    else if (arrived && !use->count && !first->count && use->is_aligned && first->is_aligned &&
             use->barrier != first->barrier)
        note_divergence(automaton, use, first);
    else
        return true;
    return false;
}

static void arrive(struct automaton *automaton, int warp, const struct ccl_barrier_use *use)
{
    struct barrier *barrier = &automaton->barriers[use->id];

    if (!barrier->arrived)
        barrier->first = use;
    barrier->arrived |= 1U << warp;
    automaton->last[warp][use->id] = use;
    if (use->waits) {
        barrier->waiting |= 1U << warp;
        automaton->waiting |= 1U << warp;
    } else {
        automaton->next[warp]++;
    }
    open_if_complete(automaton, barrier);
}

static void advance(struct automaton *automaton, int warp)
{
    const struct ccl_barrier_step *step = step_of(automaton, warp);

    if (step && admit(automaton, warp, step)) {
        arrive(automaton, warp, &step->use);
    } else if (step || automaton->block->warps[warp].end != CCL_WARP_EXITS) {
        automaton->stopped |= 1U << warp;
    } else {
        automaton->live &= ~(1U << warp);
        for (int id = 0; id < CCL_N_BARRIER_IDS; id++)
            open_if_complete(automaton, &automaton->barriers[id]);
    }
}

/* Of the barriers that warps wait at for ever, the one that lacks the fewest of them is the likely cause. */
static const struct barrier *nearest_to_opening(const struct automaton *automaton)
{
    const struct barrier *nearest = NULL;
    int64_t fewest = INT64_MAX;

    for (const struct barrier *barrier = automaton->barriers;
         barrier < automaton->barriers + CCL_N_BARRIER_IDS; barrier++) {
        int64_t n_lacking = !barrier->waiting ? INT64_MAX
                            : barrier->first->count
                                ? barrier->first->count / CCL_WARP_SIZE - __builtin_popcount(barrier->arrived)
                                : CCL_MAX_WARPS;

        nearest = n_lacking < fewest ? barrier : nearest;
        fewest = MIN(fewest, n_lacking);
    }
    return nearest;
}

static void note_deadlock(struct automaton *automaton)
{
    const struct barrier *barrier = nearest_to_opening(automaton);
    uint32_t elsewhere = automaton->waiting & ~barrier->arrived;

    note(automaton, CCL_MISUSE_DEADLOCK, &step_of(automaton, __builtin_ctz(barrier->waiting))->use,
         elsewhere ? &step_of(automaton, __builtin_ctz(elsewhere))->use : NULL, elsewhere);
    automaton->misuse->arrived = threads_of(automaton, barrier->arrived);
    automaton->misuse->exited = threads_of(automaton, ~automaton->live & ~barrier->arrived);
}

static void name_threads(const struct automaton *automaton, struct ccl_misuse *misuse)
{
    uint32_t warps = misuse->kind == CCL_MISUSE_DIVERGENCE ? automaton->live
                     : misuse->kind == CCL_MISUSE_DEADLOCK ? automaton->barriers[misuse->id].waiting
                                                           : automaton->stopped;

    misuse->threads = threads_at(automaton, misuse->barrier, warps);
    if (misuse->kind == CCL_MISUSE_DIVERGENCE)
        misuse->others = threads_at(automaton, misuse->other, warps);
}

/* The other warps go on after a misuse, so that all the threads concerned can be named. */
static bool run(const struct ccl_block_steps *block, bool is_lowest_first, struct ccl_misuse *out)
{
    struct automaton automaton = {block, .live = UINT32_MAX >> (CCL_MAX_WARPS - block->n_warps),
                                  .misuse = out};

    for (uint32_t ready; (ready = automaton.live & ~automaton.waiting & ~automaton.stopped);)
        advance(&automaton,
                is_lowest_first ? __builtin_ctz(ready) : CCL_MAX_WARPS - 1 - __builtin_clz(ready));
    if (automaton.waiting && !automaton.stopped)
        note_deadlock(&automaton);
    if (!automaton.is_misused)
        return false;
    name_threads(&automaton, out);
    return true;
}

bool ccl_automaton_finds_misuse(const struct ccl_block_steps *block, struct ccl_misuse *out)
{
    return run(block, true, out) || run(block, false, out);
}
