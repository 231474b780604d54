/* Symbolic values as numbers in the lanes of one warp. Unlike the cost model's tape, this guesses nothing:
 * whatever depends on an unbound leaf is unknown. */
#ifndef CCL_BARRIERS_LANES_H
#define CCL_BARRIERS_LANES_H
#include "analyzer/symbolic/instance.h"

#define CCL_ALL_LANES UINT32_MAX

struct ccl_lanes {
    uint32_t known;
    bool varies;     /* else only the first number is set */
    bool is_assumed; /* it depends on a size that may never have the value that we gave it */
    int64_t numbers[CCL_WARP_SIZE];
};

/* Lanes in neither mask may be either. */
struct ccl_truth {
    uint32_t holds, fails;
};

struct ccl_valuation;

struct ccl_valuation *ccl_valuation_new(void);
void ccl_valuation_free(struct ccl_valuation *valuation);

/* Give a leaf, or a value that cannot be computed, these numbers from now on. */
void ccl_valuation_bind(struct ccl_valuation *valuation, ccl_value value, const struct ccl_lanes *lanes);
void ccl_valuation_bind_number(struct ccl_valuation *valuation, ccl_value value, int64_t number);

/* The result stands until the next binding. An assumed size may decide how often all threads repeat
 * something; a comparison in which it tells threads apart, or is tested for one value, is unknown. */
const struct ccl_lanes *ccl_valuation_of(struct ccl_valuation *valuation, ccl_value value);
struct ccl_truth ccl_valuation_test(struct ccl_valuation *valuation, ccl_value condition);

/* The operations done so far. */
uint64_t ccl_valuation_work(const struct ccl_valuation *valuation);

static inline int64_t ccl_lanes_at(const struct ccl_lanes *lanes, int lane)
{
    return lanes->numbers[lanes->varies ? lane : 0];
}
#endif
