/* How the unknowns of a pairing get their numbers and its buffers their data, for one trial. */
#ifndef CCL_VERIFIER_VERIFY_RECIPE_H
#define CCL_VERIFIER_VERIFY_RECIPE_H
#include "verifier/launch/seed.h"
#include "verifier/verify/pairing.h"

/* Pointer unknowns lie this far apart, from the first multiple on. */
#define CCL_POINTER_SPACING (INT64_C(1) << 40)

enum { CCL_N_RECIPE_SIZES = 4, CCL_N_USUAL_BLOCKS = 4 };

/* Tried in turn if the original faults: the model may not show all that it expects of its input. */
enum ccl_style { CCL_STYLE_PLAIN, CCL_STYLE_SMALL_INTEGERS, CCL_STYLE_DISTINCT_INTEGERS, CCL_N_STYLES };

/* Buffers are numbered in the order of the old kernel's parameters. */
struct ccl_pointer_change {
    enum { CCL_POINTERS_AS_GIVEN, CCL_POINTERS_MISALIGNED, CCL_POINTERS_OVERLAPPING } kind;
    unsigned moved, onto; /* a misaligned "moved" of UINT_MAX is every buffer */
    int64_t shift_bytes;
};

struct ccl_recipe {
    int64_t sizes[CCL_N_RECIPE_SIZES]; /* dealt out in turn */
    int granule;                       /* they stay multiples of this when halved; 0 keeps them odd */
    unsigned long_size;                /* 1 + the rank of the size that spans several blocks, or 0 */
    int64_t long_number;               /* that size, unless it is 0 */
    unsigned short_sizes;              /* a bit for the rank of each size that is 2 */
    bool circles_grid;                 /* that size is so long that a loop over the whole grid goes round */
    unsigned n_halvings;
    unsigned block_choice;
    double phase; /* how far through the host's loops */
    const char *forced_parameter;
    int64_t forced_number;
    unsigned seed;
    enum ccl_style style;
    bool has_special_values;
    bool has_long_rows;   /* between the offsets of a sparse matrix */
    unsigned real_choice; /* from 1, real arguments are negative, 0 and 1 by turns */
    unsigned n_landmarks;
    double landmarks[CCL_SEED_MAX_LANDMARKS]; /* constants for the data to lie around */
    struct ccl_pointer_change pointers;
    bool is_slight; /* too small to prove much alone */
};

/* The first recipe is so ordinary that any sound kernel can run it. The caller frees the array. */
GArray *ccl_recipes_for(const struct ccl_pairing *pairing);

/* Others, with numbers that the original need not be able to take. Large ones make rounding errors grow, so
 * they are left out where those are allowed for. */
GArray *ccl_recipes_unusual(const struct ccl_pairing *pairing, bool allows_rounding);

static inline bool ccl_recipe_is_unusual(const struct ccl_recipe *recipe)
{
    return recipe->real_choice || recipe->n_landmarks;
}

/* Others, for an original that takes none of those: it may have a size that must be small, such as a halo. */
GArray *ccl_recipes_spare(const struct ccl_pairing *pairing);

/* Give every unknown its number. Return false if none were found that the host's guards let through. */
bool ccl_recipe_apply(const struct ccl_recipe *recipe, struct ccl_pairing *pairing);

/* solver.c: change as few numbers as it takes for the old site's conditions to hold. */
bool ccl_pairing_solve(struct ccl_pairing *pairing);
/* Move each counter "phase" of the way to the last iteration that the conditions allow. */
void ccl_pairing_advance(struct ccl_pairing *pairing, double phase);
#endif
