/* The bytes of an array that stores surely write, and those that they may, found by running one block. */
#include "analyzer/lifetimes/present.h"
#include "analyzer/lifetimes/refill.h"

enum { MAX_WORK = 400000, MAX_ARRAY_BYTES = 48 << 10 };

struct count {
    const struct ccl_refill *refill;
    struct ccl_present present;
    int64_t n_bytes;
    char *may_be_written;
};

/* One store on its way down its path. */
struct run {
    struct count *count;
    const struct ccl_access *store;
    GPtrArray *steps; /* outermost first */
    bool is_sure;     /* mark what it surely writes, else what it may */
    char *bytes;
};

static bool is_spent(const struct count *count)
{
    return ccl_valuation_work(count->present.valuation) > MAX_WORK;
}

static GPtrArray *steps_of(const struct ccl_path *path)
{
    GPtrArray *steps = g_ptr_array_new();

    for (; path; path = path->outer)
        g_ptr_array_insert(steps, 0, (gpointer)path);
    return steps;
}

static void mark_bytes(const struct run *run, uint32_t lanes)
{
    const struct ccl_lanes *offsets = ccl_valuation_of(run->count->present.valuation, run->store->address);

    if (!run->is_sure && lanes & ~offsets->known)
        memset(run->bytes, 1, run->count->n_bytes);
    for (int lane = 0; lane < CCL_WARP_SIZE; lane++) {
        int64_t offset = ccl_lanes_at(offsets, lane);

        if ((lanes & offsets->known) >> lane & 1 && offset >= 0 &&
            offset <= run->count->n_bytes - run->store->n_bytes)
            memset(run->bytes + offset, 1, run->store->n_bytes);
    }
}

static uint32_t lanes_past(const struct run *run, const struct ccl_path *step, uint32_t lanes)
{
    if (!step->condition)
        return step->caveat && run->is_sure ? 0 : lanes;
    struct ccl_truth truth = ccl_valuation_test(run->count->present.valuation, step->condition);

    if (!run->is_sure)
        return lanes & ~truth.fails;
    return ccl_value_is_same_in_block(step->condition) && ccl_path_is_within(run->count->refill->common, step)
               ? lanes
               : lanes & truth.holds;
}

/* The step after a loop's counter is its condition, or a part of that. */
static const struct ccl_path *loop_condition(const GPtrArray *steps, unsigned counter)
{
    const struct ccl_path *step = steps->pdata[counter],
                          *next = counter + 1 < steps->len ? steps->pdata[counter + 1] : NULL;

    return next && next->condition && ccl_value_contains(next->condition, step->counter) ? next : NULL;
}

static void run_from(const struct run *run, unsigned index, uint32_t lanes);

static void run_loop(const struct run *run, unsigned index, uint32_t lanes)
{
    ccl_value counter = ((const struct ccl_path *)run->steps->pdata[index])->counter;
    const struct ccl_path *condition = loop_condition(run->steps, index);

    for (int64_t k = 0; lanes && k <= counter->range.high && !is_spent(run->count); k++) {
        ccl_valuation_bind_number(run->count->present.valuation, counter, k);
        lanes = condition ? lanes_past(run, condition, lanes) : lanes;
        run_from(run, index + 1, lanes);
    }
    ccl_present_forget(&run->count->present, counter);
}

static void run_from(const struct run *run, unsigned index, uint32_t lanes)
{
    for (; lanes && index < run->steps->len; index++) {
        const struct ccl_path *step = run->steps->pdata[index];

        if (step->counter && ccl_value_contains(run->store->address, step->counter) &&
            !(run->is_sure && ccl_path_is_within(run->count->refill->common, step))) {
            run_loop(run, index, lanes);
            return;
        }
        lanes = lanes_past(run, step, lanes);
    }
    if (lanes)
        mark_bytes(run, lanes);
}

static void run_store(struct count *count, const struct ccl_access *store, bool is_sure, char *bytes)
{
    const int *block = count->present.block;
    g_autoptr(GPtrArray) steps = steps_of(store->path);
    struct run run = {count, store, steps, is_sure, bytes};

    ccl_present_learn(&count->present, store->address);
    ccl_present_learn_path(&count->present, store->path);
    ccl_valuation_bind_number(count->present.valuation, ccl_value_array(store->address), 0);
    for (int warp = 0; warp * CCL_WARP_SIZE < block[0] * block[1] * block[2]; warp++)
        run_from(&run, 0, ccl_present_enter_warp(&count->present, warp));
}

static bool is_covered(struct count *count)
{
    g_autofree char *written = g_malloc0(count->n_bytes);

    for (unsigned i = 0; i < count->refill->fills->len; i++)
        run_store(count, ccl_refill_at(count->refill, i), true, written);
    for (int64_t i = 0; i < count->n_bytes; i++)
        if (count->may_be_written[i] && !written[i])
            return false;
    return !is_spent(count);
}

static bool moves_fill(const struct ccl_refill *refill, ccl_value counter)
{
    for (unsigned i = 0; counter && i < refill->fills->len; i++)
        if (ccl_value_contains(ccl_refill_at(refill, i)->address, counter))
            return true;
    return false;
}

/* In every iteration of each loop around the life that changes where the fills write. */
static bool is_always_covered(struct count *count, const GPtrArray *common, unsigned index)
{
    while (index < common->len &&
           !moves_fill(count->refill, ((const struct ccl_path *)common->pdata[index])->counter))
        index++;
    if (index == common->len)
        return is_covered(count);
    ccl_value counter = ((const struct ccl_path *)common->pdata[index])->counter;
    const struct ccl_path *loop = loop_condition(common, index);
    bool holds = loop && ccl_value_is_same_in_block(loop->condition);

    for (int64_t k = 0; holds; k++) {
        ccl_valuation_bind_number(count->present.valuation, counter, k);
        if (ccl_valuation_test(count->present.valuation, loop->condition).fails)
            break;
        holds = is_always_covered(count, common, index + 1);
    }
    ccl_present_forget(&count->present, counter);
    return holds;
}

static void record_reliance(const struct count *count)
{
    struct ccl_timeline *timeline = count->refill->timeline;

    timeline->counted |= ccl_array_bit(count->refill->array);
    for (unsigned i = 0; i < count->present.constants->len; i++)
        if (!g_ptr_array_find(timeline->constants, count->present.constants->pdata[i], NULL))
            g_ptr_array_add(timeline->constants, count->present.constants->pdata[i]);
}

bool ccl_refill_count(const struct ccl_refill *refill)
{
    const struct ccl_timeline *timeline = refill->timeline;
    int64_t n_bytes = ccl_timeline_bytes(timeline, ccl_array_bit(refill->array));

    if (!timeline->block || !n_bytes || n_bytes > MAX_ARRAY_BYTES)
        return false;
    g_autofree char *may_be_written = g_malloc0(n_bytes);
    g_autoptr(GPtrArray) common = steps_of(refill->common);
    struct count count = {refill, ccl_present_new(timeline->behaviour, timeline->block), n_bytes,
                          may_be_written};

    for (unsigned i = 0; i < refill->fills->len; i++)
        run_store(&count, ccl_refill_at(refill, i), false, may_be_written);
    for (unsigned i = 0; i < refill->others->len; i++)
        run_store(&count, refill->others->pdata[i], false, may_be_written);
    bool holds = is_always_covered(&count, common, 0);

    if (holds)
        record_reliance(&count);
    ccl_present_clear(&count.present);
    return holds;
}
