/* The ways in which a timeline's arrays could take less room for each thread. */
#ifndef CCL_LIFETIMES_SHARING_H
#define CCL_LIFETIMES_SHARING_H
#include "analyzer/lifetimes/timeline.h"

/* Phases take turns on one piece of memory. The arrays of a phase lie side by side. */
struct ccl_union {
    ccl_array_set phases[CCL_MAX_SHARED_ARRAYS], arrays;
    unsigned n_phases;
};

struct ccl_overlay {
    struct ccl_union unions[CCL_MAX_SHARED_ARRAYS / 2];
    unsigned n_unions;
    int64_t saved_bytes;
};

/* Overlay those of "movable" that are never live together. */
void ccl_overlay_find(const struct ccl_timeline *timeline, ccl_array_set movable, struct ccl_overlay *out);
struct ccl_demand ccl_overlay_demand(const struct ccl_overlay *overlay, struct ccl_demand demand);
/* The static arrays that some step uses. */
ccl_array_set ccl_timeline_static_arrays(const struct ccl_timeline *timeline);

/* Two blocks as one, which take turns on some arrays and have a copy each of the others. */
struct ccl_turns {
    const struct ccl_timeline *timeline;
    ccl_array_set shared, copied;
    double share; /* of the work that is done in turns */
};

struct ccl_turns ccl_turns_with_copies(const struct ccl_timeline *timeline, ccl_array_set copied);
/* The fewest bytes of copies, longest lives first, that leave at most "max_share". Else "copied" is empty. */
struct ccl_turns ccl_turns_split(const struct ccl_timeline *timeline, double max_share);
/* Whether the step lies in a turn. Both blocks have to take equally many. */
bool ccl_turns_hold(const struct ccl_turns *turns, unsigned step);
struct ccl_demand ccl_turns_demand(const struct ccl_turns *turns, struct ccl_demand demand, int n_barriers);
#endif
