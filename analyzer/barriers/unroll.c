#include "analyzer/barriers/unroll.h"

enum { MAX_ITERATIONS = 1024 };

struct unroller {
    const struct ccl_behaviour *behaviour;
    struct ccl_valuation *valuation;
    struct ccl_misuse *misuse;
    bool is_partial, is_wrong;
    int n_threads, warp;
    /* Of that warp: */
    struct ccl_warp_steps *steps;
    uint32_t followed;              /* the lanes of which everything so far is known */
    unsigned n_done[CCL_WARP_SIZE]; /* operations */
    unsigned n_sure, n_iterations;
};

bool ccl_operands_are_wrong(int64_t id, int64_t count, int n_threads, struct ccl_misuse *misuse)
{
    enum ccl_misuse_kind kind;

    if (id < 0 || id >= CCL_N_BARRIER_IDS)
        kind = CCL_MISUSE_BAD_ID;
    else if (count < 0 || count % CCL_WARP_SIZE || count > CCL_MAX_WARPS * CCL_WARP_SIZE)
        kind = CCL_MISUSE_BAD_COUNT;
    else if (count - CCL_WARP_SIZE >= n_threads)
        kind = CCL_MISUSE_LARGE_COUNT;
    else
        return false;
    *misuse = (struct ccl_misuse){.kind = kind, .id = id, .count = count};
    return true;
}

static void end_at(struct unroller *unroller, unsigned n_steps, enum ccl_warp_end end)
{
    if (n_steps < unroller->n_sure) {
        unroller->n_sure = n_steps;
        unroller->steps->end = end;
    }
}

/* A warp's steps are sure only as far as those of all its lanes are. */
static void stop_following(struct unroller *unroller, uint32_t lanes, enum ccl_warp_end end)
{
    for (uint32_t rest = lanes & unroller->followed; rest; rest &= rest - 1)
        end_at(unroller, unroller->n_done[__builtin_ctz(rest)], end);
    unroller->followed &= ~lanes;
}

/* Those of "lanes" that take the path. The caveat at the top of a loop is settled by unrolling it. */
static uint32_t take_path(struct unroller *unroller, const struct ccl_path *path, uint32_t lanes)
{
    uint32_t doubtful = 0;

    for (lanes &= unroller->followed; path && lanes; path = path->outer) {
        if (path->condition) {
            struct ccl_truth truth = ccl_valuation_test(unroller->valuation, path->condition);

            lanes &= ~truth.fails;
            doubtful |= ~truth.holds;
        } else if (path->caveat && !(path->outer && path->outer->counter)) {
            doubtful = CCL_ALL_LANES;
        }
    }
    stop_following(unroller, lanes & doubtful, CCL_WARP_IS_LOST);
    return lanes & ~doubtful;
}

static bool can_pair(const struct ccl_barrier_use *a, const struct ccl_barrier_use *b)
{
    return a->barrier == b->barrier || (a->id == b->id && (!a->is_aligned || !b->is_aligned));
}

static void join_step(struct unroller *unroller, unsigned index, const struct ccl_barrier_use *use)
{
    struct ccl_barrier_step *step = &unroller->steps->steps[index];

    if (index == unroller->steps->n_steps) {
        *step = (struct ccl_barrier_step){.use = *use};
        unroller->steps->n_steps++;
    } else if (can_pair(&step->use, use)) {
        if (use->barrier == step->use.barrier)
            step->use.lanes |= use->lanes;
        if (use->id != step->use.id || use->count != step->use.count || use->waits != step->use.waits ||
            use->is_aligned != step->use.is_aligned)
            end_at(unroller, index, CCL_WARP_IS_LOST);
    } else if (!step->rival.lanes) {
        step->rival = *use;
    } else if (step->rival.barrier == use->barrier) {
        step->rival.lanes |= use->lanes;
    }
}

/* Lanes that have done equally many operations join the same step. */
static void append(struct unroller *unroller, struct ccl_barrier_use use)
{
    for (uint32_t waiting = use.lanes; waiting; waiting &= ~use.lanes) {
        unsigned index = unroller->n_done[__builtin_ctz(waiting)];

        use.lanes = 0;
        for (int lane = 0; lane < CCL_WARP_SIZE; lane++)
            use.lanes |= (uint32_t)(unroller->n_done[lane] == index) << lane & waiting;
        if (index == CCL_MAX_BARRIER_STEPS) {
            stop_following(unroller, use.lanes, CCL_WARP_GOES_ON);
            continue;
        }
        join_step(unroller, index, &use);
        for (int lane = 0; lane < CCL_WARP_SIZE; lane++)
            unroller->n_done[lane] += use.lanes >> lane & 1;
    }
}

/* The number that an id or a count is in all of "lanes"; it is left alone if there is no operand. */
static bool read_operand(struct unroller *unroller, ccl_value operand, uint32_t lanes, int64_t *number)
{
    if (!operand)
        return true;
    const struct ccl_lanes *values = ccl_valuation_of(unroller->valuation, operand);

    *number = ccl_lanes_at(values, __builtin_ctz(lanes));
    for (uint32_t rest = lanes; values->varies && rest; rest &= rest - 1)
        if (values->numbers[__builtin_ctz(rest)] != *number)
            return false;
    return !values->is_assumed && !(lanes & ~values->known);
}

/* Only the first wrong operand is kept, with all the threads that give it. */
static void note_wrong(struct unroller *unroller, const struct ccl_barrier_use *use, struct ccl_misuse *found)
{
    struct ccl_misuse *misuse = unroller->misuse;

    found->barrier = use->barrier;
    if (!unroller->is_wrong)
        *misuse = *found;
    unroller->is_wrong = true;
    if (misuse->barrier == use->barrier && misuse->id == use->id && misuse->count == use->count)
        misuse->threads.lanes[unroller->warp] |= use->lanes;
}

static void run_barrier(struct unroller *unroller, unsigned position, uint32_t lanes)
{
    const struct ccl_barrier *barrier = unroller->behaviour->barriers->pdata[position];

    if (!(lanes = take_path(unroller, barrier->path, lanes)))
        return;
    struct ccl_barrier_form form = ccl_barrier_form(barrier);
    struct ccl_barrier_use use = {barrier, position, lanes, 0, 0, form.waits, form.is_aligned};
    bool is_known = form.is_read && read_operand(unroller, form.id, lanes, &use.id) &&
                    read_operand(unroller, form.count, lanes, &use.count) && (use.count || !form.count);
    bool is_like_syncthreads = form.is_aligned && !form.count;
    /* An arrival at too large a count harms only those that wait for it. */
    int n_threads = form.waits ? unroller->n_threads : CCL_MAX_WARPS * CCL_WARP_SIZE;
    struct ccl_misuse found;

    if (is_known && ccl_operands_are_wrong(use.id, use.count, n_threads, &found))
        note_wrong(unroller, &use, &found);
    else if (!is_known || (unroller->is_partial && !use.id && !is_like_syncthreads))
        stop_following(unroller, lanes, CCL_WARP_IS_LOST);
    else if (!unroller->is_partial || !use.id)
        append(unroller, use);
}

/* The index of the outermost of the first "n_loops" loops that starts at this barrier, or -1. */
static int loop_at(const struct ccl_behaviour *behaviour, unsigned position, int n_loops)
{
    while (n_loops-- > 0)
        if (((struct ccl_barrier_loop *)behaviour->barrier_loops->pdata[n_loops])->first == position)
            break;
    return n_loops;
}

/* Where the paths are wrong about this iteration, as they take no counter to wrap. */
static uint32_t wrapping_lanes(struct unroller *unroller, const struct ccl_barrier_loop *loop)
{
    struct ccl_truth ideal = ccl_valuation_test(unroller->valuation, loop->condition),
                     exact = ccl_valuation_test(unroller->valuation, loop->exact_condition);

    return (ideal.holds & ~exact.holds) | (ideal.fails & ~exact.fails);
}

static void run_range(struct unroller *unroller, unsigned first, unsigned end, int n_loops, uint32_t lanes);

static unsigned run_loop(struct unroller *unroller, int index, uint32_t lanes)
{
    const struct ccl_barrier_loop *loop = unroller->behaviour->barrier_loops->pdata[index];

    lanes = take_path(unroller, loop->entry, lanes);
    for (int64_t iteration = 0; lanes; iteration++) {
        if (++unroller->n_iterations > MAX_ITERATIONS ||
            ccl_valuation_work(unroller->valuation) > CCL_MAX_BARRIER_WORK) {
            stop_following(unroller, CCL_ALL_LANES, CCL_WARP_GOES_ON);
            break;
        }
        ccl_valuation_bind_number(unroller->valuation, loop->counter, iteration);
        stop_following(unroller, lanes & wrapping_lanes(unroller, loop), CCL_WARP_IS_LOST);
        run_range(unroller, loop->first, loop->end, index, lanes);
        lanes = loop->can_finish ? take_path(unroller, loop->onward, lanes) : 0;
    }
    return loop->end;
}

static void run_range(struct unroller *unroller, unsigned first, unsigned end, int n_loops, uint32_t lanes)
{
    for (unsigned position = first; position < end && lanes & unroller->followed;) {
        int loop = loop_at(unroller->behaviour, position, n_loops);

        if (loop >= 0)
            position = run_loop(unroller, loop, lanes);
        else
            run_barrier(unroller, position++, lanes);
    }
}

static void bind_threads(struct unroller *unroller, const int block[3])
{
    for (int axis = 0, step = 1; axis < 3; step *= block[axis++]) {
        struct ccl_lanes index = {.known = CCL_ALL_LANES, .varies = true};

        for (int lane = 0; lane < CCL_WARP_SIZE; lane++)
            index.numbers[lane] = (unroller->warp * CCL_WARP_SIZE + lane) / step % block[axis];
        ccl_valuation_bind(unroller->valuation, unroller->behaviour->builtins[CCL_THREAD_INDEX][axis],
                           &index);
    }
}

static void run_warp(struct unroller *unroller, struct ccl_warp_steps *steps)
{
    int n_lanes = MIN(unroller->n_threads - unroller->warp * CCL_WARP_SIZE, CCL_WARP_SIZE);

    steps->lanes = CCL_ALL_LANES >> (CCL_WARP_SIZE - n_lanes);
    steps->end = CCL_WARP_EXITS;
    steps->n_steps = 0;
    unroller->steps = steps;
    unroller->followed = steps->lanes;
    unroller->n_sure = UINT_MAX;
    unroller->n_iterations = 0;
    memset(unroller->n_done, 0, sizeof unroller->n_done);
    run_range(unroller, 0, unroller->behaviour->barriers->len, (int)unroller->behaviour->barrier_loops->len,
              steps->lanes);
    steps->n_steps = MIN(steps->n_steps, unroller->n_sure);
}

bool ccl_barriers_unroll(const struct ccl_behaviour *behaviour, const int block[3],
                         struct ccl_valuation *valuation, struct ccl_block_steps *out,
                         struct ccl_misuse *misuse)
{
    struct unroller unroller = {behaviour, valuation, misuse, out->is_partial,
                                .n_threads = block[0] * block[1] * block[2]};

    out->n_warps = (unroller.n_threads + CCL_WARP_SIZE - 1) / CCL_WARP_SIZE;
    for (; unroller.warp < out->n_warps; unroller.warp++) {
        bind_threads(&unroller, block);
        run_warp(&unroller, &out->warps[unroller.warp]);
    }
    for (int warp = 0; unroller.is_wrong && warp < out->n_warps; warp++)
        misuse->others.lanes[warp] = out->warps[warp].lanes;
    return unroller.is_wrong;
}
