/* What one access costs a warp, as a mean over the requests of a launch. */
#ifndef CCL_COST_TRAFFIC_H
#define CCL_COST_TRAFFIC_H
#include "analyzer/cost/request.h"

enum ccl_pattern {
    CCL_PATTERN_COALESCED,
    CCL_PATTERN_BROADCAST,
    CCL_PATTERN_MISALIGNED,
    CCL_PATTERN_STRIDED,
    CCL_PATTERN_INDIRECT,
    CCL_PATTERN_UNKNOWN,
    CCL_PATTERN_NEVER, /* constants show that no thread gets there */
};

enum ccl_certainty {
    CCL_CERTAINTY_EXACT,
    CCL_CERTAINTY_ASSUMED,
    CCL_CERTAINTY_MEASURED,
    CCL_CERTAINTY_UNKNOWN
};

enum ccl_contiguity { CCL_ALONG_NOTHING, CCL_ALONG_THREADS, CCL_ALONG_LOOP, CCL_ALONG_OTHER };

/* Why lanes are apart, in the user's words. */
struct ccl_cause {
    struct ccl_lane_step step;
    const char *variable;      /* that differs between those two lanes; NULL if none has a name */
    const char *distance;      /* in bytes, as an expression: "cols * 4" */
    enum ccl_contiguity along; /* what moves the address to the next element instead */
    const char *along_name;
};

/* The bytes that one thread reaches with an access, over its short loops: "offsets" from "origin". */
struct ccl_reach {
    ccl_value origin;
    int64_t first_bytes;
    uint64_t offsets;
};

struct ccl_traffic {
    const struct ccl_access *access;
    struct ccl_instance *instance;
    enum ccl_pattern pattern;
    enum ccl_certainty certainty;
    double actual, ideal; /* per request, in the units of ccl_request_cost */
    double n_requests, n_lanes;
    bool has_whole_warp; /* some request has all its lanes active */
    struct ccl_lane_step stride;
    struct ccl_request example;
    struct ccl_cause cause; /* if actual exceeds ideal */
    struct ccl_reach reach;
    int n_used_bytes;       /* of each stride, by this access and its neighbours; see ccl_neighbours_count */
    const char *assumption; /* a clause for messages, or NULL */
    bool has_assumed_pitch;
    ccl_value step;       /* an unknown that is often 1, at which the waste would be gone; or NULL */
    const char *obstacle; /* for an unknown pattern */
    bool is_dense;        /* if measured: its requests, between them, use most of what they fetch */
};

/* Strings in the result live in the instance's pool. */
struct ccl_traffic ccl_traffic_measure(struct ccl_instance *instance, const struct ccl_access *access);

static inline bool ccl_traffic_is_decided(const struct ccl_traffic *traffic)
{
    return traffic->pattern < CCL_PATTERN_INDIRECT;
}

/* Whether it wastes enough to warn about, be it in sectors, wavefronts or constant addresses. */
bool ccl_traffic_is_wasteful(const struct ccl_traffic *traffic);
/* Wasteful, but with the gaps between lanes mostly used by the thread's neighbouring accesses. */
bool ccl_traffic_is_interleaved(const struct ccl_traffic *traffic);

/* neighbours.c: set n_used_bytes in all the traffic of one instance. */
enum { CCL_MAX_INTERLEAVED_BYTES = 64 };
void ccl_neighbours_count(struct ccl_traffic *traffic, unsigned n_traffic);

const char *ccl_pattern_name(enum ccl_pattern pattern);
const char *ccl_certainty_name(enum ccl_certainty certainty);
#endif
