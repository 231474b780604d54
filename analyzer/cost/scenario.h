/* One access made concrete: every unknown gets a plausible number, and conditions that no number can settle
 * count as passed. What remains depends only on the lane, the warp, the block and loop counters. */
#ifndef CCL_COST_SCENARIO_H
#define CCL_COST_SCENARIO_H
#include "analyzer/symbolic/instance.h"

enum { CCL_MAX_VARIABLES = 32 };

/* The numbers of one attempt may leave no thread active; then the next is tried. */
enum ccl_attempt {
    CCL_ATTEMPT_SMALL_OFFSETS,
    CCL_ATTEMPT_ZERO_OFFSETS,
    CCL_ATTEMPT_WITH_CLAMPS, /* lanes that a clamp holds back count too */
    CCL_ATTEMPT_NO_BOUNDS,
    CCL_N_ATTEMPTS
};

/* Lanes agree on "unknown" exactly if they agree on "value". */
struct ccl_witness {
    ccl_value value, unknown;
};

struct ccl_scenario {
    struct ccl_instance *instance;
    const struct ccl_access *access;
    ccl_value address;
    GPtrArray *guards;
    GArray *witnesses;
    ccl_value variables[CCL_MAX_VARIABLES];
    struct ccl_range ranges[CCL_MAX_VARIABLES];
    unsigned n_variables;
    struct ccl_substitution numbers;
    const char *obstacle;
    bool is_dead;           /* whatever the unknowns are */
    bool is_assumed;        /* in any way */
    bool has_assumed_guard; /* so another attempt may find active threads */
    bool has_assumed_pitch; /* an unknown scales the distance between lanes */
    GPtrArray *sizes;       /* unknowns in the address that are taken to be multiples of 32 */
    const char *caveat;     /* what is assumed about which threads get here */
};

struct ccl_scenario *ccl_scenario_new(struct ccl_instance *instance, const struct ccl_access *access,
                                      enum ccl_attempt attempt);
void ccl_scenario_free(struct ccl_scenario *scenario);

/* One of the behaviour's values in this scenario. */
ccl_value ccl_scenario_value(struct ccl_scenario *scenario, ccl_value value);
#endif
