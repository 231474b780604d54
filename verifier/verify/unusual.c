/* Trials on numbers that the original need not be able to take, so that its faults there say nothing. */
#include "verifier/verify/check.h"

static void run_like(struct ccl_check *check, const struct ccl_trial *model)
{
    g_autoptr(GArray) recipes =
        ccl_recipes_unusual(model->pairing, check->options->allows_rounding || model->has_real_atomics);

    for (unsigned i = 0; i < recipes->len && ccl_check_is_open(check); i++) {
        struct ccl_recipe recipe = g_array_index(recipes, struct ccl_recipe, i);

        recipe.style = model->recipe.style;
        recipe.block_choice = model->recipe.block_choice;
        recipe.phase = model->recipe.phase;
        ccl_check_attempt(check, model->pairing, recipe, 1);
    }
}

/* Once for each launch in the source. Those whose sizes can be varied are cheaper, so they go first. */
void ccl_check_unusual(struct ccl_check *check)
{
    g_autoptr(GHashTable) seen_launches = g_hash_table_new(NULL, NULL);
    unsigned n_passed = check->passed->len;

    for (unsigned i = 0; i < 2 * n_passed; i++) {
        const struct ccl_trial *model = check->passed->pdata[i % n_passed];

        if (!model->recipe.is_slight && (i >= n_passed || ccl_pairing_is_sized(model->pairing)) &&
            g_hash_table_add(seen_launches, (gpointer)model->sites[CCL_OLD]->launch.expr))
            run_like(check, model);
    }
}
