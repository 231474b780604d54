/* From a recipe to a result: sizes are halved until the original's run is cheap, and only sizes that cannot
 * be are run on sampled blocks. */
#include "verifier/verify/check.h"

enum { MAX_HALVINGS = 7, MAX_SETTLING_BYTES = 48 << 20 };

/* Fixed sizes get less where varied ones are run as well. */
static const struct ccl_budget varied = {500000, 300000, 8000}, fixed = {2500000, 500000, 24000},
                               beside_varied = {600000, 120000, 8000}, settling = {60000000, 0, 64000};

static const char *const result_names[] = {
    NULL, "passed", "skipped", "doubtful", "too large", "the original faults", "decided"};

/* A launch past the hardware's limits would have failed in the program too. */
static enum ccl_result examine_original(struct ccl_check *check, const struct ccl_trial *trial,
                                        const struct ccl_emu_run *run)
{
    const struct ccl_emu_profile *profile = ccl_emu_run_profile(run);
    const struct ccl_emu_fault *fault = ccl_emu_results_first_error(ccl_emu_run_results(run));

    if (profile->status == CCL_EMU_UNSUPPORTED) {
        ccl_verdict_set(check->verdict, CCL_UNSUPPORTED, "the emulator cannot run the original: %s",
                        profile->reason);
        return CCL_RESULT_DECIDED;
    }
    if (!fault)
        return CCL_RESULT_PASSED;
    if (profile->status != CCL_EMU_REFUSED || !check->old_fault->reason)
        ccl_verdict_set_fault(check->old_fault, CCL_ORIGINAL_FAULTS, fault, trial->description->str);
    return profile->status == CCL_EMU_REFUSED ? CCL_RESULT_SKIPPED : CCL_RESULT_ORIGINAL_FAULTS;
}

static enum ccl_result run_both(struct ccl_check *check, struct ccl_trial *trial, struct ccl_budget budget,
                                bool may_sample)
{
    g_autoptr(GError) error = NULL;
    const struct ccl_emu_run *run = ccl_runs_fit(check->runs, trial, budget, &error);

    if (error) {
        ccl_verdict_set(check->verdict, CCL_INCONCLUSIVE, "the original cannot be launched: %s",
                        error->message);
        return CCL_RESULT_DECIDED;
    }
    enum ccl_result result = run ? examine_original(check, trial, run) : CCL_RESULT_TOO_LARGE;

    check->n_started += result != CCL_RESULT_SKIPPED;
    if (result != CCL_RESULT_PASSED)
        return result;
    if (trial->is_sampled && !may_sample)
        return CCL_RESULT_TOO_LARGE;
    if (trial->is_sampled || check->unsupported)
        ccl_trial_note_extents(trial, run);
    trial->n_estimated_steps = trial->is_sampled ? ccl_trial_estimate_steps(trial, run) : 0;
    return check->unsupported ? CCL_RESULT_PASSED : ccl_check_judge(check, trial, run, CCL_BUILD_EXACT);
}

static enum ccl_result noted(struct ccl_check *check, const struct ccl_trial *trial, enum ccl_result result)
{
    if (result == CCL_RESULT_PASSED)
        g_hash_table_add(check->compared_launches, (gpointer)trial->sites[CCL_OLD]->launch.expr);
    return result;
}

/* Takes the trial. One that repeats another has that one's result. */
static enum ccl_result run_once(struct ccl_check *check, struct ccl_trial *trial, struct ccl_budget budget,
                                bool may_sample)
{
    g_autofree char *old = ccl_manifest_checksum(trial->manifests[CCL_OLD]),
                    *new = ccl_manifest_checksum(trial->manifests[CCL_NEW]);
    g_autofree char *key = g_strdup_printf("%s %s %u %d %g", old, new, trial->n_new_launches, may_sample,
                                           (double)budget.n_steps);
    enum ccl_result result = GPOINTER_TO_INT(g_hash_table_lookup(check->results, key));
    bool is_new = !result;

    if (is_new)
        result = ccl_trial_build(trial, CCL_OLD, CCL_BUILD_EXACT)->entry->unsupported
                     ? CCL_RESULT_PASSED
                     : run_both(check, trial, budget, may_sample);
    if (is_new)
        g_debug("%s with %s: %s", check->verdict->instantiation, trial->description->str,
                result_names[result]);
    g_hash_table_insert(check->results, g_steal_pointer(&key), GINT_TO_POINTER(noted(check, trial, result)));
    if (is_new && (result == CCL_RESULT_PASSED || result == CCL_RESULT_DOUBTFUL))
        g_ptr_array_add(result == CCL_RESULT_PASSED ? check->passed : check->doubtful, trial);
    else
        ccl_trial_free(trial);
    return result;
}

/* Sampling waits until halving no longer shrinks the launch. */
static bool would_shrink(struct ccl_pairing *pairing, struct ccl_recipe recipe, const struct ccl_trial *trial)
{
    if (recipe.long_number)
        return false;
    recipe.n_halvings += 3;
    struct ccl_trial *smaller = ccl_pairing_is_sized(pairing) && trial->recipe.n_halvings < MAX_HALVINGS
                                    ? ccl_trial_new(pairing, &recipe)
                                    : NULL;
    bool is_smaller = smaller && !g_string_equal(smaller->description, trial->description);

    ccl_trial_free(smaller);
    return is_smaller;
}

enum ccl_result ccl_check_attempt(struct ccl_check *check, struct ccl_pairing *pairing,
                                  struct ccl_recipe recipe, unsigned effort)
{
    for (;; recipe.n_halvings++) {
        struct ccl_trial *trial = ccl_trial_new(pairing, &recipe);

        if (!trial)
            return CCL_RESULT_SKIPPED;
        bool can_shrink = would_shrink(pairing, recipe, trial);
        struct ccl_budget budget = recipe.circles_grid   ? fixed
                                   : can_shrink          ? varied
                                   : check->varies_sizes ? beside_varied
                                                         : fixed;

        budget = (struct ccl_budget){budget.n_steps * effort, budget.n_block_steps * effort,
                                     budget.n_pages * MIN(effort, 4)};
        enum ccl_result result = run_once(check, trial, budget, !can_shrink);

        if (result != CCL_RESULT_TOO_LARGE || !can_shrink)
            return result;
    }
}

enum ccl_result ccl_check_settle(struct ccl_check *check, struct ccl_trial *trial)
{
    int64_t n_bytes = 0;

    for (unsigned i = 0; i < trial->buffers->len; i++)
        n_bytes += g_array_index(trial->buffers, struct ccl_trial_buffer, i).end_bytes -
                   g_array_index(trial->buffers, struct ccl_trial_buffer, i).begin_bytes;
    if (n_bytes > MAX_SETTLING_BYTES || trial->n_estimated_steps > (double)settling.n_steps / 2)
        return CCL_RESULT_TOO_LARGE;
    ccl_trial_take_all_blocks(trial);
    return noted(check, trial, run_both(check, trial, settling, false));
}
