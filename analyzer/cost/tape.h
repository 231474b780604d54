/* A scenario's values as one list of operations, in order of use, that can be run three ways:
 * on the 32 lanes of one request, on ranges over a box of requests, and on periods along one variable. */
#ifndef CCL_COST_TAPE_H
#define CCL_COST_TAPE_H
#include "analyzer/cost/scenario.h"

/* The value repeats after "length" steps of the variable, raised by "shift" in every lane. 0 is "never". */
struct ccl_period {
    int64_t length, shift;
};

struct ccl_node {
    ccl_value value;
    unsigned operands[3];
    const unsigned *terms;
    int variable;       /* for an index other than the lane; else -1 */
    uint32_t variables; /* those it depends on */
    bool is_live;       /* the cost depends on it, within the current box */
    struct ccl_range range;
    struct ccl_period period;
    int64_t lanes[CCL_WARP_SIZE]; /* only the first, if the lanes agree */
};

struct ccl_tape {
    struct ccl_node *nodes;
    unsigned n_nodes;
    unsigned address, *guards, n_guards, *witnesses, n_witnesses;
};

/* NULL if the values are too large to be worth running. */
struct ccl_tape *ccl_tape_new(const struct ccl_scenario *scenario);
void ccl_tape_free(struct ccl_tape *tape);

/* Set "range" of the nodes up to "last". */
void ccl_tape_bound(struct ccl_tape *tape, const struct ccl_range *box, unsigned last);
/* After ccl_tape_bound on all nodes: set "is_live". */
void ccl_tape_mark_live(struct ccl_tape *tape);
/* After ccl_tape_mark_live: set "period", or "lanes". */
void ccl_tape_find_periods(struct ccl_tape *tape, int variable);
void ccl_tape_run(struct ccl_tape *tape, const int64_t *point);

static inline int64_t ccl_node_lane(const struct ccl_node *node, int lane)
{
    return node->lanes[node->value->flags & CCL_HAS_THREAD ? lane : 0];
}

/* The least common multiple of two periods, or 0 if either is or it is too long to matter. */
int64_t ccl_period_combine(int64_t a, int64_t b);
int64_t ccl_gcd(int64_t a, int64_t b);
#endif
