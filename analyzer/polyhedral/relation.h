/* One access as isl sets: where it runs, and which element it touches there. The answers hold for all values
 * of the run-time sizes. Every query has a budget of isl operations, past which it is CCL_UNKNOWN. */
#ifndef CCL_POLYHEDRAL_RELATION_H
#define CCL_POLYHEDRAL_RELATION_H
#include <isl/map.h>
#include "analyzer/polyhedral/affine.h"
#include "analyzer/polyhedral/delinearize.h"
#include "analyzer/status.h"

struct ccl_relation {
    struct ccl_instance *instance;
    const struct ccl_access *access;
    isl_ctx *ctx;
    unsigned long max_operations;
    struct ccl_affine affine;
    isl_set *domain;      /* { [bx, by, bz, tx, ty, tz, k...] }; NULL past the budget */
    bool is_domain_exact; /* else a condition was left out, and the domain is too large */
    uint64_t *couplings;  /* for each dimension, those that some condition ties it to */
    isl_map *map;         /* { domain -> array[subscripts] }; NULL if the address is not affine */
    struct ccl_subscripts subscripts;
};

struct ccl_relation *ccl_relation_new(struct ccl_instance *instance, const struct ccl_access *access);
void ccl_relation_free(struct ccl_relation *relation);

/* Start a query with a fresh budget; and end it, with whether isl got through. */
void ccl_relation_begin(struct ccl_relation *relation);
enum ccl_status ccl_relation_end(struct ccl_relation *relation, bool has_answer);

/* Bit l is set if lane l is active in some request. With an inexact domain, there may be too many. */
enum ccl_status ccl_relation_active_lanes(struct ccl_relation *relation, uint32_t *lanes);
/* Bit b is set if the first thread of some warp is active with an address b bytes into a sector.
 * The array is taken to be aligned, and unknown sizes to be multiples of 32. */
enum ccl_status ccl_relation_alignments(struct ccl_relation *relation, uint32_t *offsets);
/* How often the access runs, counting each thread. Needs an exact domain without unknowns. */
enum ccl_status ccl_relation_executions(struct ccl_relation *relation, int64_t *count);

/* { array[subscripts] }: every element that the launch touches; NULL if that is not known. */
__isl_give isl_set *ccl_relation_footprint(struct ccl_relation *relation);
/* Whether the launch touches a sector's worth of consecutive elements, so that a remapping could coalesce it.
 */
enum ccl_status ccl_relation_is_dense(struct ccl_relation *relation, bool *is_dense);
/* Whether 0 <= subscript < extent holds throughout, so that different subscripts are different elements. */
enum ccl_status ccl_relation_is_within_extents(struct ccl_relation *relation, bool *is_within);

void ccl_relation_dump(struct ccl_relation *relation, GString *out);
#endif
