/* A loop whose rows come through a feed: an object that moves lines of them ahead of the thread. */
#ifndef CCL_TRANSFORMS_LOADERS_FED_LOOP_H
#define CCL_TRANSFORMS_LOADERS_FED_LOOP_H
#include "transforms/rewrites/stream_text.h"

struct ccl_fed_loop {
    struct ccl_plan *plan;
    struct ccl_streams *streams;
    const struct ccl_stream *first; /* every row has elements of its size */
    int n_rows;
    unsigned loaded, stored; /* bit i is for row i */
    const char *type, *feed; /* the names of the feed's class and of the object */
    const char *declines;    /* what the feed leaves to the plain loop, or NULL */
};

/* Take the first loop that walks rows with findings. Without one there is no refusal. */
bool ccl_fed_loop_read(struct ccl_plan *plan, struct ccl_fed_loop *loop);
void ccl_fed_loop_clear(struct ccl_fed_loop *loop);

/* The shared memory for one line of each row, and the longest line with which "n_lines" of those fit; or 0.
 */
int64_t ccl_fed_loop_line_bytes(const struct ccl_fed_loop *loop, int width_bytes);
int ccl_fed_loop_width_bytes(const struct ccl_fed_loop *loop, int n_lines, int64_t spare_bytes);

/* Declare the feed, given its class with its arguments. */
void ccl_fed_loop_print_feed(const struct ccl_fed_loop *loop, struct ccl_code *code, const char *class);
/* Replace the loop. "ending" is a statement for after the last line, or NULL. */
void ccl_fed_loop_replace(const struct ccl_fed_loop *loop, const char *ending);
#endif
