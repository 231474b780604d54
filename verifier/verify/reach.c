/* Steering launches to the changed code that the usual ones do not run. */
#include "verifier/verify/check.h"

enum { WIDE_EFFORT = 400, MAX_WIDENED_SIZES = 4 };

static void set_not_reached(struct ccl_check *check, struct ccl_emu_location missed, int side)
{
    ccl_verdict_set(check->verdict, CCL_NOT_REACHED,
                    "no run reached the changed code on line %u of the %s version; --param and --block "
                    "can steer one there",
                    missed.line, side == CCL_NEW ? "new" : "old");
    check->verdict->location = missed;
    check->verdict->fault = NULL;
}

static bool is_missing_code(const struct ccl_check *check)
{
    return ccl_check_is_open(check) && ccl_coverage_first_missed(check->coverage, CCL_NEW).file;
}

/* Halving a costly launch leaves the upper threads of a large block idle. So one size at a time is held just
 * past a quarter of the block, past a half, and at all of it, with the others at 1 and a larger budget. */
static void fill_block(struct ccl_check *check, struct ccl_pairing *pairing)
{
    static const int numbers[] = {257, 513, 1024};
    unsigned n_sizes = MIN(pairing->n_of_role[CCL_ROLE_SIZE], MAX_WIDENED_SIZES);

    for (unsigned i = 0; i < G_N_ELEMENTS(numbers) * n_sizes && is_missing_code(check); i++) {
        struct ccl_recipe recipe = {.sizes = {1, 1, 1, 1},
                                    .long_size = 1 + i % n_sizes,
                                    .long_number = numbers[i / n_sizes],
                                    .is_slight = true};

        if (ccl_check_attempt(check, pairing, recipe, WIDE_EFFORT) == CCL_RESULT_TOO_LARGE)
            return;
    }
}

/* A block with a partial warp, and the largest there is. The program launches neither, so a failure in one
 * shows nothing either way. */
static void probe_blocks(struct ccl_check *check)
{
    static const int blocks[][2][3] = {{{50, 1, 1}, {10, 5, 1}}, {{1024, 1, 1}, {32, 32, 1}}};
    bool reads_y = check->kernel->behaviour->reads[CCL_THREAD_INDEX][1];

    for (size_t i = 0; i < G_N_ELEMENTS(blocks) && ccl_check_is_open(check); i++) {
        struct ccl_emu_location missed = ccl_coverage_first_missed(check->coverage, CCL_NEW);
        unsigned n_before = check->pairings->len;

        if (!missed.file)
            return;
        ccl_check_run_invented(check, blocks[i][reads_y], true);
        if (i + 1 == G_N_ELEMENTS(blocks) && check->pairings->len > n_before)
            fill_block(check, check->pairings->pdata[n_before]);
        if (!ccl_check_is_open(check))
            set_not_reached(check, missed, CCL_NEW);
    }
}

/* The rows of a sparse matrix are usually seeded too short for a warp to go round them several times. */
static void lengthen_rows(struct ccl_check *check)
{
    struct ccl_recipe recipe = {.sizes = {5, 5, 5, 5}, .has_long_rows = true, .is_slight = true};

    for (unsigned i = 0; i < check->pairings->len && is_missing_code(check); i++)
        ccl_check_attempt(check, check->pairings->pdata[i], recipe, 1);
}

/* Code that no size reaches may be behind a check on the pointers or on the block. */
void ccl_check_reach(struct ccl_check *check)
{
    lengthen_rows(check);
    check->is_probing = true;
    if (ccl_coverage_first_missed(check->coverage, CCL_NEW).file)
        ccl_check_pointers(check, true, true);
    probe_blocks(check);
    check->is_probing = false;
    for (int side = CCL_NEW; side >= CCL_OLD && ccl_check_is_open(check); side--) {
        struct ccl_emu_location missed = ccl_coverage_first_missed(check->coverage, side);

        if (missed.file)
            set_not_reached(check, missed, side);
    }
}
