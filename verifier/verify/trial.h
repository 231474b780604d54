/* One concrete launch of each version, on the same data. */
#ifndef CCL_VERIFIER_VERIFY_TRIAL_H
#define CCL_VERIFIER_VERIFY_TRIAL_H
#include "verifier/verify/recipe.h"

/* Parallel to the manifests' buffers. */
struct ccl_trial_buffer {
    const struct ccl_type *element;
    int64_t host_number;            /* of the host's pointer, or 0 if the launch does not show it */
    int64_t begin_bytes, end_bytes; /* what emulation touched */
    bool is_written, is_restrict, holds_indices;
    bool is_table; /* data alone says which elements the original touches */
    bool is_swept; /* the new version touches some whatever the data */
};

struct ccl_trial {
    struct ccl_pairing *pairing;
    struct ccl_recipe recipe;
    const struct ccl_site *sites[CCL_N_SIDES];
    struct ccl_manifest *manifests[CCL_N_SIDES]; /* with the same buffers */
    GArray *buffers;
    GString *description;    /* such as "rows=97, cols=45, grid 7x3, block 16x16" */
    unsigned n_new_launches; /* that the new host code makes in this one's place */
    bool has_derived_grid;
    bool is_sampled;       /* the blocks left out would have done work */
    bool is_rounded;       /* the results were found to agree only up to rounding */
    bool has_real_atomics; /* which a GPU may add in any order */
    int64_t largest_size;
    double n_estimated_steps; /* of the whole old grid, if it is sampled */
    struct ccl_verify_cost costs[CCL_N_SIDES];
};

/* NULL if the recipe gives no launch that the old host code would make. Needs both versions' exact builds. */
struct ccl_trial *ccl_trial_new(struct ccl_pairing *pairing, const struct ccl_recipe *recipe);
void ccl_trial_free(struct ccl_trial *trial);

/* arguments.c: fill in the manifests' arguments, buffers and variables. */
void ccl_trial_add_arguments(struct ccl_trial *trial);

/* Emulate only the blocks at the corners of the grid, the second along x and y, and the middle one. */
void ccl_trial_sample(struct ccl_trial *trial);
void ccl_trial_take_all_blocks(struct ccl_trial *trial);

/* A checksum of all that a manifest says. The caller frees it. */
char *ccl_manifest_checksum(const struct ccl_manifest *manifest);

static inline uint64_t ccl_xyz_volume(struct ccl_xyz xyz)
{
    return (uint64_t)xyz.x * xyz.y * xyz.z;
}
#endif
