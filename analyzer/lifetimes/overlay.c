/* Packing arrays into unions, largest first, each where it adds the fewest bytes. */
#include "analyzer/lifetimes/sharing.h"

struct packing {
    const struct ccl_timeline *timeline;
    struct ccl_union *unions; /* some with a single phase */
    unsigned n_unions;
};

ccl_array_set ccl_timeline_static_arrays(const struct ccl_timeline *timeline)
{
    ccl_array_set arrays = 0;

    for (unsigned i = 0; i < timeline->steps->len; i++)
        arrays |= ccl_timeline_step(timeline, i)->live;
    for (unsigned i = 0; i < timeline->arrays->len; i++)
        arrays &= ccl_shared_is_dynamic(ccl_timeline_array(timeline, i)) ? ~ccl_array_bit(i) : UINT64_MAX;
    return arrays;
}

static ccl_array_set live_beside(const struct ccl_timeline *timeline, ccl_array_set bit)
{
    ccl_array_set others = 0;

    for (unsigned i = 0; i < timeline->steps->len; i++)
        others |= ccl_timeline_step(timeline, i)->live & bit ? ccl_timeline_step(timeline, i)->live : 0;
    return others;
}

static int64_t bytes_of(const struct ccl_timeline *timeline, const struct ccl_union *place)
{
    int64_t n_bytes = 0;

    for (unsigned i = 0; i < place->n_phases; i++)
        n_bytes = MAX(n_bytes, ccl_timeline_bytes(timeline, place->phases[i]));
    return n_bytes;
}

static void place_array(struct packing *packing, ccl_array_set bit)
{
    const struct ccl_timeline *timeline = packing->timeline;
    ccl_array_set rivals = live_beside(timeline, bit);
    struct ccl_union *best = &packing->unions[packing->n_unions];
    int64_t least_bytes = ccl_timeline_bytes(timeline, bit);
    unsigned best_phase = 0;

    for (struct ccl_union *place = packing->unions; place < packing->unions + packing->n_unions; place++)
        for (unsigned phase = place->n_phases + 1; phase-- > 0;) {
            int64_t n_added =
                MAX(ccl_timeline_bytes(timeline, place->phases[phase] | bit) - bytes_of(timeline, place), 0);

            if (n_added < least_bytes && !(rivals & place->arrays & ~place->phases[phase])) {
                least_bytes = n_added;
                best = place;
                best_phase = phase;
            }
        }
    packing->n_unions += !best->arrays;
    best->n_phases += !best->phases[best_phase];
    best->phases[best_phase] |= bit;
    best->arrays |= bit;
}

static ccl_array_set largest_of(const struct ccl_timeline *timeline, ccl_array_set arrays)
{
    ccl_array_set largest = arrays & -arrays;

    for (; arrays; arrays &= arrays - 1)
        if (ccl_timeline_bytes(timeline, arrays & -arrays) > ccl_timeline_bytes(timeline, largest))
            largest = arrays & -arrays;
    return largest;
}

static int by_first_array(const void *left, const void *right)
{
    return __builtin_ctzll(*(const ccl_array_set *)left) - __builtin_ctzll(*(const ccl_array_set *)right);
}

void ccl_overlay_find(const struct ccl_timeline *timeline, ccl_array_set movable, struct ccl_overlay *out)
{
    g_autofree struct ccl_union *unions = g_new0(struct ccl_union, timeline->arrays->len + 1);
    struct packing packing = {timeline, unions, 0};

    for (; movable; movable &= ~largest_of(timeline, movable))
        place_array(&packing, largest_of(timeline, movable));
    out->n_unions = 0;
    out->saved_bytes = 0;
    for (struct ccl_union *place = unions; place < unions + packing.n_unions; place++) {
        if (place->n_phases < 2)
            continue;
        qsort(place->phases, place->n_phases, sizeof *place->phases, by_first_array);
        out->unions[out->n_unions++] = *place;
        out->saved_bytes += ccl_timeline_bytes(timeline, place->arrays) - bytes_of(timeline, place);
    }
}

struct ccl_demand ccl_overlay_demand(const struct ccl_overlay *overlay, struct ccl_demand demand)
{
    demand.static_bytes = MAX(demand.static_bytes - overlay->saved_bytes, 0);
    demand.n_barriers = MAX(demand.n_barriers, 1);
    return demand;
}
