/* An array is live from a step that refills it to the last that uses what was put there. Before its first
 * step it holds nothing, since what shared memory starts with is undefined. */
#include "analyzer/lifetimes/timeline.h"

struct range {
    unsigned first, end;
};

static bool is_touched(const struct ccl_timeline *timeline, ccl_array_set bit, struct range steps)
{
    for (unsigned i = steps.first; i < steps.end; i++)
        if (ccl_timeline_step(timeline, i)->touched & bit)
            return true;
    return false;
}

static bool mark_list(struct ccl_timeline *timeline, unsigned array, struct range list, bool is_fresh);

/* Nothing is carried into the steps, or out of them. If they are one scope, there may be gaps inside it. */
static void mark_life(struct ccl_timeline *timeline, unsigned array, struct range life, bool is_fresh)
{
    const struct ccl_step *first = ccl_timeline_step(timeline, life.first);

    if (first->kind == CCL_STEP_OPEN && first->last + 1 == life.end &&
        !(first->touched & ccl_array_bit(array)) &&
        mark_list(timeline, array, (struct range){life.first + 1, first->last}, is_fresh && !first->is_loop))
        return;
    for (unsigned i = life.first; i < life.end; i++)
        ccl_timeline_step(timeline, i)->live |= ccl_array_bit(array);
}

/* Mark each life, from the last. Return false if the first may read what the array held before the list. */
static bool mark_list(struct ccl_timeline *timeline, unsigned array, struct range list, bool is_fresh)
{
    ccl_array_set bit = ccl_array_bit(array);
    struct range life = {list.end, 0};

    while (life.first > list.first) {
        struct range item = {ccl_timeline_step(timeline, life.first - 1)->first, life.first};

        life.first = item.first;
        if (!is_touched(timeline, bit, item))
            continue;
        bool is_first = is_fresh && !is_touched(timeline, bit, (struct range){list.first, item.first});

        life.end = life.end ? life.end : item.end;
        if (is_first || ccl_timeline_is_refilled(timeline, array, life.first, life.end - 1)) {
            mark_life(timeline, array, life, is_first);
            life.end = 0;
        }
    }
    return !life.end;
}

void ccl_timeline_find_live(struct ccl_timeline *timeline)
{
    for (unsigned array = 0; array < timeline->arrays->len; array++)
        mark_list(timeline, array, (struct range){0, timeline->steps->len}, true);
}
