/* A loop that counts towards a bound one step at a time, however it is spelled. */
#ifndef CCL_TRANSFORMS_STEPS_LOOP_H
#define CCL_TRANSFORMS_STEPS_LOOP_H
#include "transforms/steps/code.h"

struct ccl_loop {
    const struct ccl_stmt *stmt;
    const struct ccl_iteration *iteration;
    struct ccl_span span;              /* with its last semicolon and comment */
    struct ccl_span start, test, step; /* the header's parts; "start" and "step" are empty in a while */
    struct ccl_span tail;              /* everything after the header */
    bool is_for;
    const struct ccl_expr *low, *high; /* it runs while low < high */
    bool is_inclusive;                 /* or while low <= high */
    const struct ccl_variable *index;  /* "low", if that is a variable that only the step raises; else NULL */
    const struct ccl_expr *first;      /* the value that the header gives the index, or NULL */
};

/* The innermost loop of the kernel's own that an access is in, or NULL. */
const struct ccl_stmt *ccl_loop_around(const struct ccl_plan *plan, const struct ccl_access *access);

/* That loop, if the access has a finding and moves by one element in each iteration; else NULL. */
const struct ccl_stmt *ccl_loop_walked_by(struct ccl_plan *plan, const struct ccl_access *access);

/* Read where the parts of any plain `for` or `while` are, and no more. Refuses one with a way out. */
bool ccl_loop_read_header(struct ccl_plan *plan, const struct ccl_stmt *stmt, struct ccl_loop *loop);

/* Refuse any other loop, and one that a thread may leave early. */
bool ccl_loop_read(struct ccl_plan *plan, const struct ccl_stmt *stmt, struct ccl_loop *loop);

/* Read the first loop that such an access walks. Without one there is no refusal. */
bool ccl_loop_read_walking(struct ccl_plan *plan, struct ccl_loop *loop);

/* Whether some launch makes it run fewer times than a warp has lanes. */
bool ccl_loop_is_short(const struct ccl_plan *plan, const struct ccl_loop *loop);

/* Whether each iteration moves "value" by the same amount. */
bool ccl_loop_is_linear(const struct ccl_plan *plan, const struct ccl_loop *loop, ccl_value value);
/* Whether each iteration moves "value" by the same number, and by which. */
bool ccl_loop_step(const struct ccl_plan *plan, const struct ccl_loop *loop, ccl_value value, int64_t *step);

/* The text of "low" and of "high". */
void ccl_loop_sides(struct ccl_plan *plan, const struct ccl_loop *loop, const char *sides[2]);

/* At the top of an iteration: the number of those that are left, this one included. */
const char *ccl_loop_remaining(struct ccl_plan *plan, const struct ccl_loop *loop);

/* Text that has, at the top of an iteration, the value that "expr" has in it; NULL if there is none.
 * With "index" given, that stands for the loop's index, and nothing else may vary. */
const char *ccl_loop_hoist(struct ccl_plan *plan, const struct ccl_loop *loop, const struct ccl_expr *expr,
                           const char *index);

/* The "p++" inside "expr", if that is the loop's only use of p; else NULL. */
const struct ccl_expr *ccl_loop_bump(const struct ccl_loop *loop, const struct ccl_expr *expr);

/* Make the index start "offset" later and advance by "stride". */
void ccl_loop_spread(struct ccl_plan *plan, const struct ccl_loop *loop, const char *offset,
                     const char *stride);

/* shared_loop.c: whether it is pure and the same throughout a block, given that "index" (or NULL) is. */
bool ccl_plan_is_uniform(const struct ccl_plan *plan, const struct ccl_expr *expr,
                         const struct ccl_variable *index);
/* Read a `for` whose index takes the same values in every thread that enters it, with any stride. */
bool ccl_loop_read_shared(struct ccl_plan *plan, const struct ccl_stmt *stmt, struct ccl_loop *loop);

struct ccl_trips {
    int64_t count;           /* at the present values of the user's constants */
    const char *count_text;  /* a constant expression */
    const char *number_text; /* of the present iteration, from 0 */
};

/* For such a loop, if it goes from 0 to a constant in constant steps. */
bool ccl_loop_count_trips(struct ccl_plan *plan, const struct ccl_loop *loop, struct ccl_trips *trips);
/* From the keyword to the closing parenthesis. */
const char *ccl_loop_header(struct ccl_plan *plan, const struct ccl_loop *loop);
/* Print the body without its braces, with the plan's edits made. */
void ccl_loop_print_body(const struct ccl_loop *loop, struct ccl_code *code);
#endif
