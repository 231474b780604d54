#include "analyzer/loads/distance.h"
#include "analyzer/lifetimes/present.h"
#include "analyzer/symbolic/substitute.h"

ccl_value ccl_value_unwrapped(struct ccl_pool *pool, ccl_value value)
{
    struct ccl_substitution plain = ccl_substitution_new(pool, CCL_HAS_INDEX | CCL_HAS_UNKNOWN);

    plain.drops_wraps = true;
    value = ccl_substitute(&plain, value);
    ccl_substitution_clear(&plain);
    return value;
}

ccl_value ccl_access_start(struct ccl_pool *pool, const struct ccl_access *access)
{
    ccl_value address = access->address;

    return ccl_value_unwrapped(
        pool, access->piece ? ccl_value_add_scaled(pool, address, -access->n_bytes, access->piece) : address);
}

struct search {
    ccl_value counter;
    bool is_found;
};

static bool find_irregular(ccl_value value, void *data)
{
    struct search *search = data;

    search->is_found |= value != search->counter && value->op != CCL_VALUE_SUM &&
                        value->op != CCL_VALUE_PRODUCT && ccl_value_contains(value, search->counter);
    return !search->is_found;
}

ccl_value ccl_value_step(struct ccl_pool *pool, ccl_value value, ccl_value counter)
{
    struct search search = {counter, false};

    if (!counter)
        return ccl_value_number(pool, 0);
    ccl_value_walk(value, CCL_HAS_COUNTER, find_irregular, &search);
    if (search.is_found)
        return NULL;
    ccl_value step = ccl_value_sub(
        pool, ccl_substitute_one(pool, value, counter, ccl_value_offset(pool, counter, 1)), value);

    return ccl_value_contains(step, counter) ? NULL : step;
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b ? common_divisor(b, a % b) : ABS(a);
}

/* A number that divides every value of the terms, the constant left out; 0 if there are none. */
static int64_t grain_of(ccl_value value)
{
    int64_t grain = 0;

    for (unsigned i = 0; i < value->n_terms; i++)
        grain = common_divisor(grain, value->terms[i].coefficient);
    return grain;
}

/* "gap" is the load's address less the store's. */
static bool can_touch(ccl_value gap, int64_t n_stored_bytes, int64_t n_loaded_bytes)
{
    int64_t grain = grain_of(gap), rest = grain ? (gap->constant % grain + grain) % grain : 0;

    if (gap->range.low >= n_stored_bytes || gap->range.high <= -n_loaded_bytes)
        return false;
    return !grain || rest < n_stored_bytes || grain - rest < n_loaded_bytes;
}

/* The number m for which gap + m * step is 0, if there is one. */
static bool count_steps(struct ccl_pool *pool, ccl_value gap, ccl_value step, int64_t *n_steps)
{
    if (!step->n_terms)
        return false;
    *n_steps = -ccl_value_coefficient(gap, step->terms[0].factor) / step->terms[0].coefficient;
    return ccl_value_is(ccl_value_add_scaled(pool, gap, *n_steps, step), 0);
}

enum ccl_meeting ccl_accesses_meet(struct ccl_pool *pool, ccl_value counter, const struct ccl_access *store,
                                   const struct ccl_access *load, struct ccl_range distances)
{
    ccl_value from = ccl_access_start(pool, load), step = ccl_value_step(pool, from, counter);
    ccl_value gap = ccl_value_sub(pool, from, ccl_access_start(pool, store));
    int64_t n_stored_bytes = store->type->size_bytes, n_loaded_bytes = load->type->size_bytes, n_steps;
    bool does_touch = false;

    if (!step || gap->flags & CCL_HAS_ARRAY || (counter && ccl_value_contains(gap, counter)))
        return ccl_value_is_number(gap) ? CCL_LIKELY_MEET : CCL_MAY_MEET;
    for (int64_t n = distances.low; n <= distances.high; n++)
        does_touch |= can_touch(ccl_value_add_scaled(pool, gap, n, step), n_stored_bytes, n_loaded_bytes);
    if (!does_touch)
        return CCL_NEVER_MEET;
    if (!count_steps(pool, gap, step, &n_steps))
        return ccl_value_is_number(gap) ? CCL_LIKELY_MEET : CCL_MAY_MEET;
    return (n_steps < distances.low || n_steps > distances.high) &&
                   common_divisor(grain_of(step), step->constant) >= MAX(n_stored_bytes, n_loaded_bytes)
               ? CCL_MEET_IF_STILL
               : CCL_LIKELY_MEET;
}

struct offsets {
    struct ccl_substitution substitution;
    ccl_value step;
};

static bool free_offset(ccl_value value, void *data)
{
    struct offsets *offsets = data;

    if (ccl_constant_name_length(value) && !(offsets->step && ccl_value_contains(offsets->step, value)))
        ccl_substitution_bind(&offsets->substitution, value,
                              ccl_value_leaf(offsets->substitution.pool, CCL_VALUE_SYMBOL, "offset",
                                             CCL_HAS_SYMBOL, CCL_RANGE_ALL));
    return !ccl_value_is_uncomputable(value);
}

enum ccl_meeting ccl_accesses_meet_under_any_offset(struct ccl_pool *pool, ccl_value counter,
                                                    const struct ccl_access *store,
                                                    const struct ccl_access *load, struct ccl_range distances)
{
    ccl_value from = ccl_access_start(pool, load), to = ccl_access_start(pool, store);
    struct offsets offsets = {ccl_substitution_new(pool, CCL_HAS_SYMBOL),
                              ccl_value_step(pool, from, counter)};
    ccl_value gap = ccl_value_sub(pool, from, to);
    struct ccl_access moved = *store;

    ccl_value_walk(gap, CCL_HAS_SYMBOL, free_offset, &offsets);
    moved.address = ccl_value_sub(pool, from, ccl_substitute(&offsets.substitution, gap));
    moved.piece = NULL;
    ccl_substitution_clear(&offsets.substitution);
    return ccl_accesses_meet(pool, counter, &moved, load, distances);
}
