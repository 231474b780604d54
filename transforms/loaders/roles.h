/* warp-specialize: a block's own threads compute, and loader threads are added after them.
 * The block grows along its outermost axis, so a compute thread keeps its threadIdx and its warp. */
#ifndef CCL_TRANSFORMS_LOADERS_ROLES_H
#define CCL_TRANSFORMS_LOADERS_ROLES_H
#include "transforms/steps/code.h"

struct ccl_roles {
    struct ccl_plan *plan;
    int block[3];
    const char *extents[3]; /* as the kernel spells them; NULL for 1 */
    unsigned axis;          /* that grows */
    int n_compute, n_loaders, n_buffers, n_sets;
    bool may_add_const;    /* to the variables that launches give the block in */
    bool has_spares;       /* threads that only fill up a warp, or a row of the block */
    const char *type;      /* the kernel's name for its WarpRoles */
    struct ccl_span first; /* the kernel, or a function above it that launches it; the constants go above */
};

/* Whether this scheme is to be tried: it is pinned, or nothing is. */
bool ccl_roles_are_wanted(const struct ccl_plan *plan, enum ccl_buffering scheme);

/* Fill in the block and its extents, given the plan. */
bool ccl_roles_read_block(struct ccl_roles *roles);
/* Read the block from the launches, and choose the axis and the number of buffers. */
bool ccl_roles_read(struct ccl_plan *plan, enum ccl_buffering scheme, struct ccl_roles *roles);
/* Choose the number of loaders, given the block's shared memory with all its buffers and with one. */
bool ccl_roles_size(struct ccl_roles *roles, int64_t shared_bytes, int64_t single_bytes);

/* Print the name for the roles, with the exit of any spare threads; and the block as the compute threads know
 * it. */
void ccl_roles_print_type(const struct ccl_roles *roles, struct ccl_code *code);
void ccl_roles_print_block(const struct ccl_roles *roles, struct ccl_code *code);
/* The same as a constant, and the number of loaders, both declared above the kernel. */
const char *ccl_roles_constant(const struct ccl_roles *roles, const char *suffix);

/* Whether the statement reads a built-in variable where a local one of that name would not stand in. */
bool ccl_stmt_reads_past_shadow(const struct ccl_stmt *stmt, enum ccl_builtin builtin, unsigned axis);

/* launches.c: this comes after all edits to the kernel's body. If there may be launches out of view, the
 * edited kernel goes beside the original, with a launcher. */
bool ccl_roles_edit_launches(const struct ccl_roles *roles);

/* A launch below the kernel, for a rewrite that changes it in its own way. */
struct ccl_launch_text {
    struct ccl_span grid, block;
    struct ccl_roles own; /* with the extents in the launch's words */
    const char *scope;    /* to write before a name that is declared beside the kernel */
};

bool ccl_roles_read_launch(const struct ccl_roles *roles, const struct ccl_launch *launch,
                           struct ccl_launch_text *text);
/* Once no launch names it, nvcc would warn of a variable that held the block. */
void ccl_launch_drop_block_variable(struct ccl_plan *plan, const struct ccl_launch *launch);

/* Text of ours, with any word that the user has a macro for changed as it is in the helpers. */
const char *ccl_plan_words(struct ccl_plan *plan, const char *text);

/* The two kinds of kernel. False with no refusal means that it is not of that kind. */
bool ccl_plan_feed_rows(struct ccl_plan *plan, enum ccl_buffering scheme);
bool ccl_plan_feed_tiles(struct ccl_plan *plan, enum ccl_buffering scheme);
#endif
