/* What code does, found by running the model on symbolic values with every call inlined:
 * for a kernel, its accesses and barriers; for host code, its launches. */
#ifndef CCL_SYMBOLIC_BEHAVIOUR_H
#define CCL_SYMBOLIC_BEHAVIOUR_H
#include "analyzer/symbolic/value.h"

enum { CCL_MAX_CALL_DEPTH = 64, CCL_MAX_STEPS = 4000000 };

/* What must hold for a thread to get somewhere, innermost step first. A step has one of the three. */
struct ccl_path {
    const struct ccl_path *outer;
    ccl_value condition;
    ccl_value counter;  /* a loop is entered; this counts its iterations from 0 */
    const char *caveat; /* something else may keep threads away, and is assumed not to */
};

struct ccl_call {
    const struct ccl_call *caller;
    const struct ccl_function *function;
    struct ccl_span span;
};

/* The variables that a value was computed from, so that messages can use the user's names. */
struct ccl_origin {
    const struct ccl_origin *next;
    const char *name; /* NULL for an intermediate result */
    ccl_value value;
    const struct ccl_origin *inputs;
};

enum ccl_access_op { CCL_LOAD, CCL_STORE, CCL_ATOMIC };

struct ccl_access {
    struct ccl_span span;
    const struct ccl_expr *place; /* or the call that makes the access */
    enum ccl_access_op op;
    enum ccl_space space;
    const char *array;
    const struct ccl_type *type;
    int n_bytes;       /* in one instruction; a wider type takes several */
    ccl_value address; /* in bytes */
    ccl_value piece;   /* the counter over those instructions, or NULL */
    const struct ccl_path *path;
    const struct ccl_call *call;
    const struct ccl_origin *origins;
    const char *obstacle; /* why nothing is known about it, or NULL */
};

struct ccl_barrier {
    const struct ccl_expr *expr;
    const struct ccl_path *path;
    const struct ccl_call *call;
    ccl_value operands[2]; /* the first two of the call's; NULL where it has fewer */
};

/* A loop around the barriers from "first" up to "end". */
struct ccl_barrier_loop {
    ccl_value counter;
    unsigned first, end;
    const struct ccl_path *entry, *onward; /* of the threads that start it; and that finish an iteration */
    bool can_finish;                       /* else no thread does */
    ccl_value condition, exact_condition;  /* as the paths have it; and with unsigned values wrapping */
};

/* An arbitrary iteration of a loop. */
struct ccl_iteration {
    ccl_value counter;
    const struct ccl_path *path; /* at the top of the body */
    const char *const *carried;  /* the variables from outside that it changes; "" for one with no name */
    unsigned n_carried;
    bool has_exit; /* a break or a return */
};

struct ccl_behaviour {
    const struct ccl_function *kernel;
    struct ccl_pool *pool;
    ccl_value builtins[CCL_N_BUILTINS][3];
    bool reads[CCL_N_BUILTINS][3];
    bool names_thread_axis[3]; /* reads it other than through a rank */
    bool may_read_any_index;   /* in code that we cannot see */
    GPtrArray *parameters;     /* a symbol for each leaf of each parameter */
    GPtrArray *accesses, *barriers;
    GPtrArray *barrier_loops; /* each after those inside it */
    bool has_loose_jump;      /* a goto or a nested case label, which paths do not account for */
    bool may_spin;            /* some loop ends on values that we cannot compute */
    GHashTable *names;        /* value -> the first variable that held it */
    /* Only in a general pool, and only for the kernel's own text: */
    GHashTable *values;     /* expression -> value */
    GHashTable *iterations; /* loop -> struct ccl_iteration */
    const char *error;      /* why the kernel could not be followed to its end */
};

struct ccl_launch {
    const struct ccl_function *kernel;
    const struct ccl_expr *expr;
    const struct ccl_function *root; /* the host function that the run began in */
    ccl_value grid[3], block[3], shared_bytes;
    const ccl_value *arguments; /* one for each of ccl_behaviour.parameters; NULL where unknown */
    unsigned n_arguments;
    const struct ccl_path *path;
    const struct ccl_call *call;
};

struct ccl_behaviour *ccl_behaviour_new(struct ccl_pool *pool, const struct ccl_function *kernel);
void ccl_behaviour_free(struct ccl_behaviour *behaviour);
void ccl_behaviour_dump(const struct ccl_behaviour *behaviour, GString *out);

/* Run a host function on unknown arguments and add its launches (struct ccl_launch, in the pool's arena). */
void ccl_launches_find(struct ccl_pool *pool, const struct ccl_function *root, GPtrArray *launches);
void ccl_launch_dump(const struct ccl_launch *launch, GString *out);

const char *ccl_access_op_name(enum ccl_access_op op);
#endif
