/* The text that every way of staging a loop's streams needs. */
#ifndef CCL_TRANSFORMS_REWRITES_STREAM_TEXT_H
#define CCL_TRANSFORMS_REWRITES_STREAM_TEXT_H
#include "transforms/rewrites/row_tiles.h"
#include "transforms/steps/code.h"

struct ccl_stream_printer {
    struct ccl_plan *plan;
    GPtrArray *loops; /* these two are for plain staging alone */
    const struct ccl_row_tiles *tiles;
    const struct ccl_streams *streams;
    const char *count, *position; /* the names for the length of a run of iterations, and the place in it */
    struct ccl_code code;
};

/* "text + 2", "text - 1", or "text". */
const char *ccl_plan_plus(struct ccl_plan *plan, const char *text, int64_t number);
/* A name for a counter. */
const char *ccl_plan_short_name(struct ccl_plan *plan);

/* Fill in each stream's "row" and "line". */
void ccl_streams_name(const struct ccl_stream_printer *printer);
/* The number of elements that a range of the stream covers in one run. */
const char *ccl_stream_length(const struct ccl_stream_printer *printer, const struct ccl_stream *stream,
                              struct ccl_range range);
/* Declare the length of the next run, for lines of "width" elements. */
void ccl_streams_print_count(struct ccl_stream_printer *printer, const char *width);
/* Declare each row's pointer, which is to the lowest element of the run. */
void ccl_streams_print_rows(struct ccl_stream_printer *printer);
/* "condition", which may be NULL, or else that something overlaps a stream in this run. NULL if neither can
 * be. */
const char *ccl_streams_overlap_condition(const struct ccl_stream_printer *printer, const char *condition);
/* Point the stream's accesses at what the thread holds. Return the increments that they contained. */
const char *ccl_stream_redirect(const struct ccl_stream_printer *printer, const struct ccl_stream *stream,
                                struct ccl_edits *edits);
#endif
