/* A defined kernel reads only elements that it has written. So steps read nothing older than themselves if,
 * before their first load, they write every element that the kernel ever does. */
#include "analyzer/lifetimes/refill.h"

bool ccl_path_is_within(const struct ccl_path *path, const struct ccl_path *outer)
{
    while (path && path != outer)
        path = path->outer;
    return path == outer;
}

static const struct ccl_path *common_path(const struct ccl_path *a, const struct ccl_path *b)
{
    while (a && !ccl_path_is_within(b, a))
        a = a->outer;
    return a;
}

static bool is_conjunct(ccl_value whole, ccl_value part)
{
    return whole == part || (whole->op == CCL_VALUE_BOTH && (is_conjunct(whole->operands[0], part) ||
                                                             is_conjunct(whole->operands[1], part)));
}

/* Whether a thread that gets to the step before "a", and does not take "a", takes "b". */
static bool is_other_arm(struct ccl_pool *pool, const struct ccl_path *a, const struct ccl_path *b)
{
    if (!a || !a->condition || !ccl_path_is_within(b, a->outer))
        return false;
    for (; b != a->outer; b = b->outer)
        if (!b->condition || !is_conjunct(ccl_value_not(pool, a->condition), b->condition))
            return false;
    return true;
}

static void add_fill(struct ccl_refill *refill, struct ccl_access fill)
{
    struct ccl_pool *pool = refill->timeline->behaviour->pool;

    for (unsigned i = refill->fills->len; i-- > 0;) {
        const struct ccl_access *earlier = ccl_refill_at(refill, i);

        if (earlier->address == fill.address && earlier->n_bytes == fill.n_bytes &&
            (is_other_arm(pool, earlier->path, fill.path) || is_other_arm(pool, fill.path, earlier->path))) {
            fill.path = common_path(fill.path, earlier->path);
            g_array_remove_index(refill->fills, i);
        }
    }
    g_array_append_val(refill->fills, fill);
}

/* A store in a loop with the load may come after it. */
static bool is_over_before(const struct ccl_refill *refill, const struct ccl_access *store,
                           const struct ccl_access *load)
{
    for (const struct ccl_path *step = common_path(store->path, load->path); step != refill->common;
         step = step->outer)
        if (step->counter)
            return false;
    return true;
}

/* Whether "store" writes only where "earlier" has been, by the same thread. */
static bool follows(const struct ccl_access *store, const struct ccl_access *earlier)
{
    return store->address == earlier->address && store->n_bytes == earlier->n_bytes &&
           ccl_path_is_within(store->path, earlier->path);
}

static bool writes_nothing_new(const struct ccl_refill *refill, const GPtrArray *accesses, unsigned index)
{
    const struct ccl_access *store = accesses->pdata[index];

    for (unsigned i = 0; i < refill->fills->len; i++)
        if (follows(store, ccl_refill_at(refill, i)))
            return true;
    for (unsigned i = 0; i < index; i++)
        if (((const struct ccl_access *)accesses->pdata[i])->op == CCL_LOAD &&
            follows(store, accesses->pdata[i]))
            return true;
    return false;
}

static GPtrArray *accesses_in(const struct ccl_refill *refill, unsigned first, unsigned last)
{
    GPtrArray *accesses = g_ptr_array_new();

    for (unsigned i = 0; i < refill->timeline->touches->len; i++) {
        const struct ccl_touch *touch = &g_array_index(refill->timeline->touches, struct ccl_touch, i);

        if (touch->arrays & ccl_array_bit(refill->array) && touch->step >= first && touch->step <= last)
            g_ptr_array_add(accesses, (gpointer)touch->access);
    }
    return accesses;
}

static void sort_stores(struct ccl_refill *refill, const GPtrArray *life, unsigned first_load)
{
    g_autoptr(GPtrArray) all = accesses_in(refill, 0, UINT_MAX);

    refill->common = ((const struct ccl_access *)life->pdata[0])->path;
    for (unsigned i = 1; i < life->len; i++)
        refill->common = common_path(refill->common, ((const struct ccl_access *)life->pdata[i])->path);
    for (unsigned i = 0; i < first_load; i++)
        if (is_over_before(refill, life->pdata[i], life->pdata[first_load]))
            add_fill(refill, *(const struct ccl_access *)life->pdata[i]);
    for (unsigned i = 0; i < all->len; i++)
        if (((const struct ccl_access *)all->pdata[i])->op != CCL_LOAD && !writes_nothing_new(refill, all, i))
            g_ptr_array_add(refill->others, all->pdata[i]);
}

/* Whether a thread finds the same value each time that the life begins. */
static bool is_steady(const struct ccl_refill *refill, ccl_value value)
{
    for (const struct ccl_path *step = refill->common; step; step = step->outer)
        if (step->counter && ccl_value_contains(value, step->counter))
            return false;
    return !(value->flags & (CCL_HAS_DATA | CCL_HAS_OPAQUE));
}

/* A common condition that the block agrees on keeps the loads away too. */
static bool is_steady_store(const struct ccl_refill *refill, const struct ccl_access *store)
{
    for (const struct ccl_path *step = store->path; step; step = step->outer)
        if (step->caveat ||
            (step->condition && !is_steady(refill, step->condition) &&
             !(ccl_value_is_same_in_block(step->condition) && ccl_path_is_within(refill->common, step))))
            return false;
    return is_steady(refill, store->address);
}

/* This needs no count, so it holds for any block and any constants. */
static bool is_only_writer(const struct ccl_refill *refill)
{
    for (unsigned i = 0; i < refill->fills->len; i++)
        if (!is_steady_store(refill, ccl_refill_at(refill, i)))
            return false;
    return !refill->others->len;
}

bool ccl_timeline_is_refilled(struct ccl_timeline *timeline, unsigned array, unsigned first, unsigned last)
{
    g_autoptr(GArray) fills = g_array_new(FALSE, FALSE, sizeof(struct ccl_access));
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    struct ccl_refill refill = {timeline, array, NULL, fills, others};
    g_autoptr(GPtrArray) life = accesses_in(&refill, first, last);
    unsigned first_load = 0;

    while (first_load < life->len && ((const struct ccl_access *)life->pdata[first_load])->op == CCL_STORE)
        first_load++;
    if (timeline->vague & ccl_array_bit(array) || !first_load)
        return false;
    if (first_load == life->len)
        return true;
    sort_stores(&refill, life, first_load);
    return fills->len && (is_only_writer(&refill) || ccl_refill_count(&refill));
}
