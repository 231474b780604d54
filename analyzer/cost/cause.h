/* Putting a tally into the user's words. */
#ifndef CCL_COST_CAUSE_H
#define CCL_COST_CAUSE_H
#include "analyzer/cost/tally.h"
#include "analyzer/cost/traffic.h"

struct ccl_cause ccl_cause_find(struct ccl_scenario *scenario, const struct ccl_tally *tally);

/* What the scenario assumed, as a clause to follow "assuming"; NULL if nothing worth saying. */
const char *ccl_assumption_describe(const struct ccl_scenario *scenario, const char *distance);
#endif
