/* What could go wrong in memory when tiles are filled early, by other threads, and into several buffers. */
#include "analyzer/symbolic/substitute.h"
#include "transforms/loaders/tile_loop.h"
#include "transforms/steps/paths.h"

static const struct ccl_access *access_at(const struct ccl_tile_loop *tiled, unsigned index)
{
    return tiled->plan->behaviour->accesses->pdata[index];
}

static const struct ccl_item *item_of(const struct ccl_tile_loop *tiled, const struct ccl_access *access)
{
    struct ccl_span where = access->span;

    for (const struct ccl_call *call = access->call; call; call = call->caller)
        where = call->span;
    for (unsigned i = 0; i < tiled->items->len; i++)
        if (ccl_span_contains(((const struct ccl_item *)tiled->items->pdata[i])->span, where))
            return tiled->items->pdata[i];
    return NULL;
}

/* A tile's loads are over once the compute threads have had it. Nothing bounds when a loader makes the
 * others. */
static bool can_load_early(const struct ccl_tile_loop *tiled, const struct ccl_access *load)
{
    const struct ccl_item *item = item_of(tiled, load);

    for (unsigned i = 0; i < tiled->plan->behaviour->accesses->len; i++) {
        const struct ccl_access *store = access_at(tiled, i);
        bool is_for_tile = item->is_varying && item->section != CCL_COMMON;

        if (ccl_plan_conflict(tiled->plan, load, store) &&
            !(is_for_tile && item_of(tiled, store)->section == CCL_EPILOGUE))
            return ccl_plan_refuse(tiled->plan,
                                   "loaders would read `%s` ahead of the store to `%s`; if the two cannot "
                                   "overlap, declare them `__restrict__`",
                                   load->array, store->array);
    }
    return true;
}

static bool may_vary(const struct ccl_tile_loop *tiled, ccl_value value)
{
    return value->flags & (CCL_HAS_DATA | CCL_HAS_OPAQUE | CCL_HAS_PLACEHOLDER) ||
           ccl_value_contains(value, tiled->loop.iteration->counter);
}

/* If every iteration stores the same elements, none can be read that an earlier tile has left. */
static bool is_stored_in_every_tile(const struct ccl_tile_loop *tiled, const struct ccl_access *store)
{
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    const struct ccl_path *steady = store->path;

    for (const struct ccl_path *step = store->path; step != tiled->loop.iteration->path; step = step->outer)
        if (step->caveat || (step->condition && may_vary(tiled, step->condition)))
            steady = step->outer;
    for (unsigned i = 0; i < tiled->plan->behaviour->accesses->len; i++)
        if (access_at(tiled, i)->op == CCL_STORE && access_at(tiled, i)->address == store->address &&
            access_at(tiled, i)->type == store->type)
            g_ptr_array_add(alike, (gpointer)access_at(tiled, i));
    return !may_vary(tiled, store->address) && ccl_path_leads_to_one(tiled->plan->pool, steady, alike);
}

int64_t ccl_tile_loop_alignment(const struct ccl_tile_loop *tiled, const struct ccl_variable *tile)
{
    int64_t n_bytes = 1;

    for (unsigned i = 0; i < tiled->plan->behaviour->accesses->len; i++)
        if (ccl_tile_loop_tile(tiled, access_at(tiled, i)) == tile &&
            access_at(tiled, i)->type->align_bytes > tile->type->align_bytes)
            n_bytes = MAX(n_bytes, access_at(tiled, i)->type->align_bytes);
    return n_bytes;
}

static bool can_buffer(const struct ccl_tile_loop *tiled, const struct ccl_access *access, int n_buffers)
{
    const struct ccl_item *item = item_of(tiled, access);
    const struct ccl_variable *tile = ccl_tile_loop_tile(tiled, access);
    unsigned line = ccl_span_position(access->span).line;

    if (!item->fills && (access->op != CCL_LOAD || item->section != CCL_COMPUTE))
        return ccl_plan_refuse(tiled->plan,
                               "line %u uses `%s` other than to fill it, or to read it between the barriers",
                               line, access->array);
    if (n_buffers > 1 && tile->type->size_bytes % ccl_tile_loop_alignment(tiled, tile))
        return ccl_plan_refuse(
            tiled->plan, "a second `%s` would be misaligned, so it can have only one buffer", access->array);
    return !item->fills || n_buffers == 1 || is_stored_in_every_tile(tiled, access) ||
           ccl_plan_refuse(
               tiled->plan,
               "line %u may leave elements of `%s` from the tile before, so it can have only one buffer",
               line, access->array);
}

bool ccl_tile_loop_can_run_ahead(const struct ccl_tile_loop *tiled, int n_buffers)
{
    const GPtrArray *accesses = tiled->plan->behaviour->accesses;

    for (unsigned i = 0; i < accesses->len; i++)
        if (!item_of(tiled, access_at(tiled, i)) || (access_at(tiled, i)->space == CCL_SPACE_SHARED &&
                                                     !ccl_value_array(access_at(tiled, i)->address)))
            return ccl_plan_refuse(tiled->plan, "we cannot tell what line %u touches",
                                   ccl_span_position(access_at(tiled, i)->span).line);
    for (unsigned i = 0; i < accesses->len; i++) {
        const struct ccl_access *access = access_at(tiled, i);
        const struct ccl_item *item = item_of(tiled, access);

        if (ccl_tile_loop_tile(tiled, access)
                ? !can_buffer(tiled, access, n_buffers)
                : (item->is_needed || item->section == CCL_COMMON) && !can_load_early(tiled, access))
            return false;
    }
    return true;
}

/* Waiting for a full buffer still parts the computing from all that came before it. */
static bool are_parted_by_freed(const struct ccl_tile_loop *tiled, const struct ccl_item *first,
                                const struct ccl_item *second)
{
    if (first->section == second->section)
        return first->span.begin < tiled->freed->span.begin && tiled->freed->span.begin < second->span.begin;
    if (first->section == CCL_COMPUTE)
        return second->section == CCL_EPILOGUE && tiled->freed->section == CCL_TAIL;
    return ccl_item_is_in_loop(first);
}

bool ccl_tile_loop_orders_more(const struct ccl_tile_loop *tiled)
{
    const GPtrArray *accesses = tiled->plan->behaviour->accesses;

    for (unsigned i = 0; i < accesses->len; i++)
        for (unsigned j = 0; j < accesses->len; j++) {
            const struct ccl_access *a = access_at(tiled, i), *b = access_at(tiled, j);
            const struct ccl_item *first = item_of(tiled, a), *second = item_of(tiled, b);

            if (are_parted_by_freed(tiled, first, second) && !first->fills && !second->fills &&
                !ccl_tile_loop_tile(tiled, a) && !ccl_tile_loop_tile(tiled, b) &&
                ccl_plan_conflict(tiled->plan, a, b))
                return true;
        }
    return false;
}

static bool repeats_in_place(const struct ccl_tile_loop *tiled, const struct ccl_access *store)
{
    for (const struct ccl_path *step = store->path; step != tiled->loop.iteration->path; step = step->outer)
        if (step->counter && !ccl_value_contains(store->address, step->counter))
            return true;
    return false;
}

/* In a loop of the filling, an earlier statement runs later too, and with any other counter. */
static bool may_meet_in_inner_loop(const struct ccl_tile_loop *tiled, const struct ccl_access *store,
                                   const struct ccl_access *other)
{
    for (const struct ccl_path *step = other->path; step != tiled->loop.iteration->path; step = step->outer)
        if (step->counter && other->address != store->address &&
            ccl_value_contains(store->address, step->counter))
            return true;
    return false;
}

bool ccl_tile_loop_may_overwrite(const struct ccl_tile_loop *tiled, const struct ccl_access *store)
{
    struct ccl_pool *pool = tiled->plan->pool;
    unsigned position = 0;

    g_ptr_array_find(tiled->plan->behaviour->accesses, store, &position);
    for (unsigned i = 0; i < tiled->plan->behaviour->accesses->len; i++) {
        const struct ccl_access *other = access_at(tiled, i);

        if (other->op != CCL_STORE || ccl_tile_loop_tile(tiled, other) != ccl_tile_loop_tile(tiled, store))
            continue;
        struct ccl_range distance = ccl_value_sub(pool, other->address, store->address)->range;

        if (may_meet_in_inner_loop(tiled, store, other) ||
            (i > position && distance.low < store->type->size_bytes &&
             distance.high > -other->type->size_bytes && !ccl_paths_exclude(pool, store->path, other->path)))
            return true;
    }
    return repeats_in_place(tiled, store);
}
