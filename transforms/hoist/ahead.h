/* A loop that works ahead, put before the original one, which is left to finish what it does not do. */
#ifndef CCL_TRANSFORMS_HOIST_AHEAD_H
#define CCL_TRANSFORMS_HOIST_AHEAD_H
#include "transforms/hoist/moves.h"

struct ccl_ahead {
    struct ccl_plan *plan;
    struct ccl_walk walk;
    struct ccl_region region;
    struct ccl_scheme scheme;
    struct ccl_moves moves;
    struct ccl_code code;
    const char *index, *type; /* the new loop's own index */
    const char *stride;       /* an operand of that width */
    bool needs_braces;
};

/* Prove which loads can get up to "scheme" ahead, for a new index of about that name. Clear it in any case.
 */
bool ccl_ahead_read(struct ccl_plan *plan, const struct ccl_stmt *loop, struct ccl_scheme scheme,
                    const char *index_suffix, struct ccl_ahead *ahead);
void ccl_ahead_clear(struct ccl_ahead *ahead);

/* Start the code with a comment; then declare the new index, and what the checks need. */
void ccl_ahead_begin(struct ccl_ahead *ahead, const char *comment);
void ccl_ahead_declare(struct ccl_ahead *ahead);
/* Give the user's name for the index a value. */
void ccl_ahead_print_index(struct ccl_ahead *ahead, const char *value);
/* Put the code in, and make the original loop go on from the new index; or without a comment, in its place.
 */
void ccl_ahead_finish(struct ccl_ahead *ahead, const char *comment);

/* batch.c: issue the loads of that many iterations together. */
bool ccl_loop_batch(struct ccl_plan *plan, const struct ccl_stmt *loop, int n_iterations);
/* prefetch.c: issue each iteration's loads one iteration early. */
bool ccl_loop_prefetch(struct ccl_plan *plan, const struct ccl_stmt *loop);
/* straight.c: issue loads ahead of the stores before them, in code that is outside all loops. */
bool ccl_plan_hoist_straight(struct ccl_plan *plan);
/* Whether that has been done, which leaves a fallback that must not be rewritten again. */
bool ccl_plan_has_early_loads(const struct ccl_plan *plan);
#endif
