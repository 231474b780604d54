/* Making a run-time check on pointers fail, so that the code behind it runs too. */
#include "verifier/verify/check.h"

enum { MAX_CHANGES = 24, VECTOR_BYTES = 16 };

static const struct ccl_trial_buffer *buffer_at(const struct ccl_trial *trial, unsigned index)
{
    return &g_array_index(trial->buffers, struct ccl_trial_buffer, index);
}

static const struct ccl_type *first_scalar(const struct ccl_type *type)
{
    return type->n_leaves ? type->leaves->type : type;
}

/* Overlap matters only where one of the two is written, and makes sense only between scalars of one type. A
 * check on addresses takes no heed of types, so a probe for its fallback takes none either. */
static bool may_overlap(const struct ccl_trial_buffer *a, const struct ccl_trial_buffer *b, bool is_probing)
{
    const struct ccl_type *x = first_scalar(a->element), *y = first_scalar(b->element);

    return (a->is_written || b->is_written) && !a->is_restrict && !b->is_restrict && !a->holds_indices &&
           !b->holds_indices && (is_probing || (x->kind == y->kind && x->size_bytes == y->size_bytes));
}

static void add_overlaps(GArray *changes, const struct ccl_trial *trial, bool is_probing)
{
    for (int n_elements = 0; n_elements <= 4; n_elements += n_elements ? 3 : 1)
        for (unsigned a = 0; a < trial->buffers->len; a++)
            for (unsigned b = 0; b < (n_elements ? trial->buffers->len : a); b++) {
                struct ccl_pointer_change change = {CCL_POINTERS_OVERLAPPING, a, b,
                                                    n_elements * buffer_at(trial, a)->element->size_bytes};

                if (a != b && may_overlap(buffer_at(trial, a), buffer_at(trial, b), is_probing))
                    g_array_append_val(changes, change);
            }
}

static void add_misalignments(GArray *changes, const struct ccl_trial *trial)
{
    struct ccl_pointer_change change = {CCL_POINTERS_MISALIGNED, UINT_MAX, 0, 0};

    g_array_append_val(changes, change);
    for (change.moved = 0; change.moved < trial->buffers->len; change.moved++)
        if (buffer_at(trial, change.moved)->element->align_bytes < VECTOR_BYTES)
            g_array_append_val(changes, change);
}

/* Sizes that are multiples of four leave it to the pointers whether a vector path is taken. */
static const struct ccl_trial *choose_trial(const struct ccl_check *check)
{
    const struct ccl_trial *best = NULL;
    int best_score = -1;

    for (unsigned i = 0; i < check->passed->len; i++) {
        const struct ccl_trial *trial = check->passed->pdata[i];
        int score = 4 * !trial->is_sampled + 2 * !trial->recipe.is_slight + (trial->recipe.granule == 4);

        best = score > best_score ? trial : best;
        best_score = MAX(score, best_score);
    }
    return best;
}

void ccl_check_pointers(struct ccl_check *check, bool tries_overlap, bool tries_misalignment)
{
    const struct ccl_trial *trial = choose_trial(check);
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(struct ccl_pointer_change));

    if (trial && tries_misalignment)
        add_misalignments(changes, trial);
    if (trial && tries_overlap)
        add_overlaps(changes, trial, check->is_probing);
    for (unsigned i = 0; i < MIN(changes->len, MAX_CHANGES) && ccl_check_is_open(check); i++) {
        struct ccl_recipe recipe = trial->recipe, lone = {.sizes = {1, 1, 1, 1}, .is_slight = true};

        recipe.pointers = lone.pointers = g_array_index(changes, struct ccl_pointer_change, i);
        /* A stencil races once its arrays overlap, unless a single thread is at work. */
        if (ccl_check_attempt(check, trial->pairing, recipe, 1) == CCL_RESULT_ORIGINAL_FAULTS &&
            ccl_check_is_open(check))
            ccl_check_attempt(check, trial->pairing, lone, 1);
    }
}
