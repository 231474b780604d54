/* The shared tiles that rows pass through: one line for each thread, a few sectors wide. */
#ifndef CCL_TRANSFORMS_REWRITES_ROW_TILES_H
#define CCL_TRANSFORMS_REWRITES_ROW_TILES_H
#include "transforms/rewrites/streams.h"

struct ccl_row_tiles {
    const char *width;      /* the name of the constant */
    const char *lacks_line; /* true in a thread that the tiles have no line for; NULL if there is none */
    const char *thread;     /* the thread's number in its block */
};

/* Give each row of "loops" (struct ccl_streams) a tile, size the tiles, and declare them. */
bool ccl_row_tiles_declare(struct ccl_plan *plan, GPtrArray *loops, struct ccl_row_tiles *tiles);

/* The largest block that the analysis saw, or 0 if one is known only at run time. */
int ccl_row_tiles_largest_block(const struct ccl_plan *plan);

/* The text of the thread's line for a stream. */
const char *ccl_row_tiles_line(struct ccl_plan *plan, GPtrArray *loops, const struct ccl_row_tiles *tiles,
                               const struct ccl_stream *stream);

/* The names of the helper functions, which are defined when first asked for. */
const char *ccl_row_loader(struct ccl_plan *plan);
const char *ccl_row_storer(struct ccl_plan *plan);
const char *ccl_row_overlap_test(struct ccl_plan *plan);
#endif
