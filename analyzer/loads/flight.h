/* For each loop, the global loads that a thread has in flight before it first waits for one, and what holds
 * the others back. This is a model of what nvcc does, which docs/loads.md compares with compiled code. */
#ifndef CCL_LOADS_FLIGHT_H
#define CCL_LOADS_FLIGHT_H
#include "analyzer/analysis.h"

/* nvcc unrolls a small loop at least this often, if it can count the iterations. */
enum { CCL_USUAL_UNROLLING = 4 };

enum ccl_hold_kind {
    CCL_HELD_BY_STORE,  /* that may overwrite what the load reads */
    CCL_HELD_BY_LOAD,   /* that gives it its address */
    CCL_HELD_BY_BRANCH, /* on loaded data, out of the loop, or to the slow path of a division */
    CCL_HELD_BY_BARRIER,
    CCL_HELD_BY_LOOP, /* which is not unrolled */
    CCL_N_HOLD_KINDS,
};

struct ccl_hold {
    const struct ccl_traffic *load; /* the first that is held back, or NULL if none is */
    const struct ccl_access *by;    /* the store or the load that does it, or NULL */
};

struct ccl_flight {
    const struct ccl_stmt *loop;
    const struct ccl_call *call; /* of the function that the loop is in; NULL in the kernel itself */
    unsigned n_loads;            /* in an iteration, leaving out those from a fixed address */
    unsigned n_in_flight;
    struct ccl_hold holds[CCL_N_HOLD_KINDS];
    int64_t n_trips;  /* at most; 0 if that depends on a grid or a stride that is not known */
    double n_threads; /* in the grid; 0 if that is not known */
    /* A load that goes past the cache and that only a store, or the lack of unrolling, keeps from going out
     * with those of the next iterations; or none. */
    struct ccl_hold needless;
};

/* Of struct ccl_flight, for the loops that load from global memory. The caller frees the array. */
GArray *ccl_flights_find(const struct ccl_kernel_facts *kernel);

const char *ccl_hold_name(enum ccl_hold_kind kind);
#endif
