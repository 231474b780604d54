/* The elements that a thread can hold back from memory for a run of iterations: rows that the loop walks one
 * element at a time, and the single elements that it accumulates in. */
#ifndef CCL_TRANSFORMS_REWRITES_STREAMS_H
#define CCL_TRANSFORMS_REWRITES_STREAMS_H
#include "transforms/steps/loop.h"

enum { CCL_MAX_HALO = 4 };

struct ccl_stream {
    GPtrArray *accesses;             /* in order of execution */
    const struct ccl_access *anchor; /* a store, if there is one */
    const char *place, *type;        /* the anchor's text at the top of an iteration, and its type's */
    int direction;                   /* 1 or -1 element in each iteration; 0 for an accumulator */
    /* Elements of one iteration, counted from the anchor's. A range is empty if its low is above its high. */
    struct ccl_range all, loaded, stored;

    /* Filled in by the rewrite. */
    unsigned tile;
    const struct ccl_stream *host; /* the stream whose line it overwrites, or NULL */
    const char *row, *line;
};

/* A run-time check: the stream against another, or against the elements from "first" to "last". */
struct ccl_overlap {
    const struct ccl_stream *stream, *other;
    const char *first, *last;
};

/* How far ahead of the iteration, and behind it, memory may be moved. */
enum ccl_hold { CCL_HOLD_A_TILE, CCL_HOLD_THE_LOOP };

struct ccl_streams {
    enum ccl_hold hold;
    struct ccl_loop loop;
    GPtrArray *streams; /* rows first */
    GArray *overlaps;
};

/* NULL, with a refusal, if no reported access of the loop can be held. "count" names the run's length. */
struct ccl_streams *ccl_streams_new(struct ccl_plan *plan, const struct ccl_stmt *loop, const char *count,
                                    enum ccl_hold hold);
void ccl_streams_free(struct ccl_streams *streams);

/* In elements from the anchor. */
int ccl_stream_offset(const struct ccl_stream *stream, const struct ccl_access *access);

static inline bool ccl_range_is_empty(struct ccl_range range)
{
    return range.low > range.high;
}
#endif
