/* Two blocks fused into one. They are stacked along z, so every thread keeps its warp, its lane and its
 * threadIdx in x and y. Block b of the new grid stands for blocks 2b and 2b + 1 of the old one, along x. */
#ifndef CCL_TRANSFORMS_MULTIPLEX_PAIR_H
#define CCL_TRANSFORMS_MULTIPLEX_PAIR_H
#include "transforms/multiplex/multiplex.h"

struct ccl_pair {
    struct ccl_plan *plan;
    bool is_relay; /* the pipelined form */
    struct ccl_demand demand;
    int block[3];
    const char *extents[2]; /* in x and y, as the kernel can spell them; NULL for 1 */
    bool has_own_words;     /* those are the words of every launch, and not just their numbers */
    struct ccl_turns turns;
    unsigned first_step, last_step;   /* of all turns */
    const struct ccl_stmt *last_exit; /* the last statement before the turns in which a block may return */
    GPtrArray *barriers;              /* expressions */
    struct ccl_span top;              /* the kernel, or the first function above it that has one of those */
    const char *n_blocks;             /* the new parameter, which has the old grid's extent in x */
};

/* pair_launches.c */
bool ccl_pair_edit_launches(const struct ccl_pair *pair);

/* pair_block.c */
bool ccl_pair_read_block(struct ccl_pair *pair);
/* Where the kernel has numbers for a launch's words, keep the two from drifting apart. */
bool ccl_pair_assert_block(const struct ccl_pair *pair, const struct ccl_launch *launch);
/* The threads of one of the two blocks. */
const char *ccl_pair_threads(const struct ccl_pair *pair);

/* pair_proof.c: this fills in the steps, the exit and the barriers. */
bool ccl_pair_is_legal(struct ccl_pair *pair);

/* pair_pins.c */
bool ccl_pair_assert_counted(const struct ccl_pair *pair);

/* pair_text.c */
/* Whether the fused kernel declares a variable with the name of that built-in one. */
bool ccl_pair_hides(const struct ccl_plan *plan, enum ccl_builtin builtin);
bool ccl_pair_edit_kernel(const struct ccl_pair *pair);
#endif
