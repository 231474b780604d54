/* A kernel as a list of steps that all threads of a block take in one order, and the shared arrays that hold
 * something in each. It is read from a behaviour in a general pool, so it holds for any constants. */
#ifndef CCL_LIFETIMES_TIMELINE_H
#define CCL_LIFETIMES_TIMELINE_H
#include "analyzer/lifetimes/demand.h"

enum { CCL_MAX_SHARED_ARRAYS = 64 };

/* Bit i stands for the timeline's array i. */
typedef uint64_t ccl_array_set;

/* A loop, or an `if` with no `else`, that the block enters as one is a scope: its statements are steps of
 * their own, between two that mark it. */
enum ccl_step_kind { CCL_STEP_STATEMENT, CCL_STEP_OPEN, CCL_STEP_CLOSE };

struct ccl_step {
    enum ccl_step_kind kind;
    const struct ccl_stmt *stmt;
    unsigned first, last; /* the two marks of its scope; for a statement, the step itself */
    bool is_barrier;      /* for the whole block, and nothing else */
    bool is_loop;
    bool is_last_guard;         /* a scope that ends the kernel: the threads that skip it are gone */
    bool is_same_in_all_blocks; /* a scope that every block runs equally often */
    ccl_array_set touched, live;
    double work; /* an estimate, over the whole kernel */
};

struct ccl_touch {
    const struct ccl_access *access;
    ccl_array_set arrays;
    unsigned step;
};

struct ccl_timeline {
    const struct ccl_behaviour *behaviour;
    const int *block;  /* the shape that proofs may rely on, or NULL */
    GPtrArray *arrays; /* struct ccl_variable; the first dynamic array stands for them all */
    GArray *steps, *touches;
    ccl_array_set named_by_callees;
    ccl_array_set vague;   /* touched in ways that "touches" does not show */
    ccl_array_set counted; /* shown to be refilled by counting elements, which holds only for... */
    GPtrArray *constants;  /* ...these symbols' present values, that block and those arrays' sizes */
    const char *obstacle;  /* why nothing is known, or NULL */
};

struct ccl_timeline *ccl_timeline_new(const struct ccl_behaviour *behaviour, const int *block);
void ccl_timeline_free(struct ccl_timeline *timeline);
typedef struct ccl_timeline ccl_timeline;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ccl_timeline, ccl_timeline_free)

static inline struct ccl_step *ccl_timeline_step(const struct ccl_timeline *timeline, unsigned index)
{
    return &g_array_index(timeline->steps, struct ccl_step, index);
}

static inline const struct ccl_variable *ccl_timeline_array(const struct ccl_timeline *timeline,
                                                            unsigned index)
{
    return timeline->arrays->pdata[index];
}

static inline ccl_array_set ccl_array_bit(unsigned index)
{
    return UINT64_C(1) << index;
}

/* Whether the threads of a block agree on the value. A vote or a shuffle may differ from warp to warp. */
static inline bool ccl_value_is_same_in_block(ccl_value value)
{
    return !(value->flags & (CCL_HAS_THREAD | CCL_HAS_OPAQUE));
}

/* The arrays' static bytes; and their names, as in "`a`, `b` and `c`", which the caller frees. */
int64_t ccl_timeline_bytes(const struct ccl_timeline *timeline, ccl_array_set arrays);
char *ccl_timeline_names(const struct ccl_timeline *timeline, ccl_array_set arrays);

/* touches.c: list the arrays, and then which accesses and steps touch them. */
void ccl_timeline_find_arrays(struct ccl_timeline *timeline);
void ccl_timeline_find_touches(struct ccl_timeline *timeline);
/* dormant.c: whether another build may run code in the statement that this one does not, and that could reach
 * shared memory. */
bool ccl_stmt_has_dormant_code(const struct ccl_behaviour *behaviour, const struct ccl_stmt *stmt);
/* Whether the function that is called, or one that it calls, has a branch on a constant or an #if. */
bool ccl_call_has_switch(const struct ccl_expr *call);
/* liveness.c */
void ccl_timeline_find_live(struct ccl_timeline *timeline);
/* refill.c: whether the steps from "first" to "last" read nothing that was in the array before them. */
bool ccl_timeline_is_refilled(struct ccl_timeline *timeline, unsigned array, unsigned first, unsigned last);
/* work.c */
void ccl_timeline_estimate_work(struct ccl_timeline *timeline);
#endif
