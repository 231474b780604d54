/* Both versions in the timing model. The launch is the largest of which one block is cheap to emulate, and
 * the block in the middle of each grid stands for all. */
#include "verifier/verify/timing.h"
#include <inttypes.h>

enum { FIRST_SIZE = 128, LAST_SIZE = 1 << 23, GROWTH = 4, ENOUGH_THREADS = 1 << 20, ALL_SIZES = -1 };
enum {
    GROWN_STEPS = 100000,
    FIXED_STEPS = 500000,
    NEW_VERSION_FACTOR = 4,
    MAX_PAGES = 16000,
    REPLAYED_STEPS = 1 << 17
};

static void take_middle_blocks(struct ccl_trial *trial)
{
    ccl_trial_take_all_blocks(trial);
    for (int side = 0; side < CCL_N_SIDES; side++) {
        struct ccl_xyz grid = trial->manifests[side]->grid;

        ccl_manifest_add_sampled_block(
            trial->manifests[side], (struct ccl_xyz){(grid.x - 1) / 2, (grid.y - 1) / 2, (grid.z - 1) / 2});
    }
}

/* "timing" may be NULL. Return false if the block faults or passes the budget. */
static bool run_block(const struct ccl_trial *trial, int side, uint64_t max_steps,
                      const struct ccl_timing_setup *timing, uint64_t *n_cycles)
{
    struct ccl_emu_options options = {.max_steps = max_steps, .max_pages = MAX_PAGES, .timing = timing};
    struct ccl_emu_run *run = ccl_emu_run_new(ccl_trial_build(trial, side, CCL_BUILD_OWN)->module->parsed,
                                              trial->manifests[side], &options, NULL, NULL);
    bool is_sound = run && ccl_emu_run_profile(run)->status == CCL_EMU_FINISHED &&
                    !ccl_emu_results_first_error(ccl_emu_run_results(run));

    if (is_sound && timing)
        *n_cycles = ccl_emu_run_profile(run)->timing.under[CCL_GREEDY_THEN_OLDEST].n_cycles;
    ccl_emu_run_free(run);
    return is_sound;
}

static struct ccl_trial *affordable_trial(struct ccl_pairing *pairing, const struct ccl_recipe *recipe,
                                          uint64_t max_steps)
{
    struct ccl_trial *trial = ccl_trial_new(pairing, recipe);

    if (trial)
        take_middle_blocks(trial);
    if (trial && (trial->n_new_launches != 1 || !run_block(trial, CCL_OLD, max_steps, NULL, NULL)))
        g_clear_pointer(&trial, ccl_trial_free);
    return trial;
}

static double count_threads(const struct ccl_trial *trial)
{
    const struct ccl_manifest *manifest = trial->manifests[CCL_OLD];

    return (double)ccl_xyz_volume(manifest->grid) * (double)ccl_xyz_volume(manifest->block);
}

/* Grow the size of one rank, or with ALL_SIZES each, until the device is full. One alone has to widen the
 * grid. */
static void grow(struct ccl_trial **best, int rank)
{
    while (count_threads(*best) < ENOUGH_THREADS) {
        struct ccl_recipe recipe = (*best)->recipe;

        for (int i = 0; i < CCL_N_RECIPE_SIZES; i++)
            recipe.sizes[i] *= rank == i || rank == ALL_SIZES ? GROWTH : 1;
        struct ccl_trial *trial =
            recipe.sizes[MAX(rank, 0)] <= LAST_SIZE
                ? affordable_trial((*best)->pairing, &recipe, rank == ALL_SIZES ? GROWN_STEPS : FIXED_STEPS)
                : NULL;

        if (!trial || (rank != ALL_SIZES && count_threads(trial) <= count_threads(*best))) {
            ccl_trial_free(trial);
            return;
        }
        ccl_trial_free(*best);
        *best = trial;
    }
}

static struct ccl_trial *largest_trial(const struct ccl_trial *pattern)
{
    struct ccl_pairing *pairing = pattern->pairing;
    struct ccl_recipe recipe = {
        .granule = 32, .style = pattern->recipe.style, .block_choice = pattern->recipe.block_choice};

    for (int i = 0; i < CCL_N_RECIPE_SIZES; i++)
        recipe.sizes[i] = FIRST_SIZE;
    struct ccl_trial *best =
        ccl_pairing_is_sized(pairing) ? affordable_trial(pairing, &recipe, FIXED_STEPS) : NULL;

    if (!best)
        return affordable_trial(pairing, &pattern->recipe, FIXED_STEPS);
    for (int rank = ALL_SIZES; rank < MIN((int)pairing->n_of_role[CCL_ROLE_SIZE], CCL_N_RECIPE_SIZES); rank++)
        grow(&best, rank);
    return best;
}

static uint64_t cycles_of(const struct ccl_check *check, const struct ccl_trial *trial, int side)
{
    struct ccl_timing_setup setup = ccl_timing_setup_for(check->kernel->version->setup->arch,
                                                         ccl_check_occupancy(check, trial, side).n_blocks,
                                                         ccl_trial_shared_bytes(trial, side));
    uint64_t n_cycles = 0;

    setup.max_steps = REPLAYED_STEPS;
    run_block(trial, side, (uint64_t)NEW_VERSION_FACTOR * FIXED_STEPS, &setup, &n_cycles);
    return n_cycles;
}

/* Spills are made by ptxas, so the model does not see them, and would favour the version that has them.
 * Beside a bundle's times the figures are noted, so that the two can be compared. */
void ccl_check_cycles(struct ccl_check *check)
{
    struct ccl_verdict *verdict = check->verdict;
    bool is_for_bundle = check->options->bundle || check->options->gpu_results;

    if (!(check->options->models_cycles || is_for_bundle) || !ccl_check_is_open(check) ||
        !check->passed->len || check->unsupported || verdict->old_resources.spilled_bytes ||
        verdict->new_resources.spilled_bytes)
        return;
    struct ccl_trial *trial = largest_trial(ccl_timing_pattern(check));

    verdict->new_cycles = trial ? cycles_of(check, trial, CCL_NEW) : 0;
    verdict->old_cycles = verdict->new_cycles ? cycles_of(check, trial, CCL_OLD) : 0;
    if (trial && verdict->old_cycles && is_for_bundle && !check->options->models_cycles)
        ccl_verdict_note(verdict,
                         "modelled, not measured: %" PRIu64 " cycles before, %" PRIu64 " after, with %s",
                         verdict->old_cycles, verdict->new_cycles, trial->description->str);
    ccl_trial_free(trial);
}
