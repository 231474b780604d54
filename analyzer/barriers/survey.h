/* What kind each barrier of a kernel is, and how much of its synchronization is in view. */
#ifndef CCL_BARRIERS_SURVEY_H
#define CCL_BARRIERS_SURVEY_H
#include "analyzer/symbolic/behaviour.h"

struct ccl_barrier_form {
    bool is_read;        /* else it may be any barrier, or none, and the rest means nothing */
    bool waits;          /* else it only arrives */
    bool is_aligned;     /* the threads have to meet at this very instruction */
    ccl_value id, count; /* NULL for barrier 0, and for the whole block */
};

struct ccl_barrier_form ccl_barrier_form(const struct ccl_barrier *barrier);

/* Whether all are barriers of the whole block, and every thread that reaches one evidently reaches all. */
bool ccl_barriers_are_plain(const struct ccl_behaviour *behaviour);

/* Of two barriers at which threads part, the one under more conditions on the thread; else "a". */
const struct ccl_barrier *ccl_barrier_more_guarded(const struct ccl_barrier *a, const struct ccl_barrier *b);

struct ccl_survey {
    bool has_unseen_waits;  /* code that may use barriers of its own, or order warps by other means */
    bool has_unseen_jumps;  /* so the paths may be wrong */
    bool has_preconditions; /* an assertion or a trap, which may rule out some arguments */
};

struct ccl_survey ccl_survey_kernel(const struct ccl_behaviour *behaviour);
#endif
