/* Closed forms for the variables that a loop changes, from what one iteration does to each. */
#ifndef CCL_SYMBOLIC_INDUCTION_H
#define CCL_SYMBOLIC_INDUCTION_H
#include "analyzer/symbolic/machine.h"

struct ccl_recurrence {
    unsigned slot;
    const struct ccl_type *type;
    ccl_value bias;        /* a part that never changes and is kept out of the other fields, or 0 */
    ccl_value first;       /* before the loop; NULL if unset */
    ccl_value placeholder; /* at the top of some iteration */
    ccl_value next;        /* at the top of the following one, in terms of placeholders */
    ccl_value closed;      /* the result: at the top of iteration "counter" */
    bool is_changed;       /* else it was tracked in vain */
    bool is_irregular;     /* "closed" tells only which threads agree on it */
};

/* Fill in "closed" for each of "recurrences" (struct ccl_recurrence *). */
void ccl_recurrences_solve(struct ccl_machine *machine, GPtrArray *recurrences, ccl_value counter);

/* A substitution of closed forms for placeholders, as far as they are known. */
struct ccl_substitution ccl_recurrences_substitution(struct ccl_machine *machine, GPtrArray *recurrences);

/* A value of the recurrence's type that starts from its first value and then depends on "operand". */
ccl_value ccl_recurrence_unknown(struct ccl_machine *machine, const struct ccl_recurrence *recurrence,
                                 ccl_value operand);
#endif
