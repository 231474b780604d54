/* Choosing plausible numbers for what is known only at run time. A size or a pitch is a large multiple of 32.
 * An unknown that conditions want small, such as the start of a range, is 32, or 0 on the second attempt. */
#ifndef CCL_COST_UNKNOWNS_H
#define CCL_COST_UNKNOWNS_H
#include "analyzer/cost/scenario.h"

struct ccl_unknowns;

struct ccl_unknowns *ccl_unknowns_new(void);
void ccl_unknowns_free(struct ccl_unknowns *unknowns);

/* Whether a value gets a number as a whole. "channels / heads" does: it is a size like any other. */
bool ccl_value_is_unknown_unit(ccl_value value);

void ccl_unknowns_note_address(struct ccl_unknowns *unknowns, ccl_value address);
void ccl_unknowns_note_guard(struct ccl_unknowns *unknowns, ccl_value condition);
void ccl_unknowns_note_other(struct ccl_unknowns *unknowns, ccl_value value);
/* A condition on unknowns alone, such as "stride == 1", which their numbers should satisfy. */
void ccl_unknowns_limit(struct ccl_unknowns *unknowns, ccl_value condition);

/* Bind every unknown noted in the scenario's numbers, and record there what that assumes. */
void ccl_unknowns_bind(struct ccl_unknowns *unknowns, struct ccl_scenario *scenario,
                       enum ccl_attempt attempt);
#endif
