#include "verifier/verify/timing.h"

enum { FIRST_SIZE = 128, LAST_SIZE = 1 << 26, ENOUGH_BYTES = 128 << 20, TOO_MANY_BYTES = 1 << 30 };

#define TOO_MANY_STEPS 2e10

int64_t ccl_trial_count_bytes(const struct ccl_trial *trial)
{
    int64_t n_bytes = 0;

    for (unsigned i = 0; i < trial->buffers->len; i++)
        n_bytes += g_array_index(trial->buffers, struct ccl_trial_buffer, i).end_bytes -
                   g_array_index(trial->buffers, struct ccl_trial_buffer, i).begin_bytes;
    return n_bytes;
}

/* The new grid is only checked against the limits that a growing grid meets. */
static bool is_launchable(const struct ccl_trial *trial)
{
    struct ccl_xyz grid = trial->manifests[CCL_NEW]->grid;

    return trial->n_new_launches == 1 && grid.x <= INT32_MAX && grid.y <= UINT16_MAX && grid.z <= UINT16_MAX;
}

static struct ccl_trial *measure(struct ccl_check *check, struct ccl_pairing *pairing,
                                 const struct ccl_recipe *recipe)
{
    static const struct ccl_budget budget = {8000000, 0, 64000};
    struct ccl_trial *trial = ccl_trial_new(pairing, recipe);

    if (!trial)
        return NULL;
    ccl_trial_sample(trial);
    const struct ccl_emu_run *run = ccl_runs_get(check->runs, trial, CCL_BUILD_EXACT, budget, NULL);
    bool is_sound = run && ccl_emu_run_profile(run)->status == CCL_EMU_FINISHED &&
                    !ccl_emu_results_first_error(ccl_emu_run_results(run));

    if (is_sound)
        ccl_trial_note_extents(trial, run);
    if (!is_sound || !is_launchable(trial) || ccl_trial_count_bytes(trial) > TOO_MANY_BYTES ||
        ccl_trial_estimate_steps(trial, run) > TOO_MANY_STEPS)
        g_clear_pointer(&trial, ccl_trial_free);
    return trial;
}

static bool has_growing_grid(const struct ccl_pairing *pairing)
{
    for (unsigned i = 0; i < pairing->unknowns->len; i++) {
        const struct ccl_unknown *unknown = pairing->unknowns->pdata[i];

        if (unknown->places & CCL_IN_GRID && unknown->role != CCL_ROLE_COUNTER && !unknown->is_pinned)
            return ccl_pairing_is_sized(pairing);
    }
    return false;
}

const struct ccl_trial *ccl_timing_pattern(const struct ccl_check *check)
{
    for (unsigned i = 0; i < check->passed->len; i++)
        if (has_growing_grid(((const struct ccl_trial *)check->passed->pdata[i])->pairing))
            return check->passed->pdata[i];
    return check->passed->pdata[0];
}

struct ccl_trial *ccl_timing_trial_new(struct ccl_check *check)
{
    const struct ccl_trial *model = ccl_timing_pattern(check);
    struct ccl_recipe recipe = {.granule = 32, .style = model->recipe.style};
    struct ccl_trial *best = NULL;

    if (!ccl_pairing_is_sized(model->pairing))
        return measure(check, model->pairing, &model->recipe);
    for (int64_t size = FIRST_SIZE;
         size <= LAST_SIZE && (!best || ccl_trial_count_bytes(best) < ENOUGH_BYTES); size *= 2) {
        for (int i = 0; i < CCL_N_RECIPE_SIZES; i++)
            recipe.sizes[i] = size;
        struct ccl_trial *trial = measure(check, model->pairing, &recipe);

        if (!trial)
            break;
        ccl_trial_free(best);
        best = trial;
    }
    return best;
}
