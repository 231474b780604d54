/* Which trials an instantiation is put through, and what they add up to. */
#include "verifier/verify/check.h"
#include "verifier/verify/matching.h"

enum { LAST_RESORT_EFFORT = 16, N_OWN_FLAG_TRIALS = 2 };

static void add_invented(struct ccl_check *check, const int block[3], bool shares_grid)
{
    struct ccl_pairing *pairing = ccl_pairing_invent(check->kernel, check->counterpart, block, shares_grid);

    if (pairing)
        g_ptr_array_add(check->pairings, pairing);
}

struct ccl_check *ccl_check_new(struct ccl_kernel *old_kernel, struct ccl_version *new_version,
                                const struct ccl_verify_options *options, struct ccl_runs *runs)
{
    const struct ccl_function *function = old_kernel->function;
    struct ccl_kernel *counterpart = ccl_kernel_counterpart(old_kernel, new_version);
    struct ccl_check check = {
        .options = options,
        .runs = runs,
        .kernel = old_kernel,
        .counterpart = counterpart,
        .broken_launcher = ccl_version_broken_launcher(new_version, function->name, old_kernel->version),
        .pairings = ccl_pairings_find(old_kernel, new_version, options->keeps_sizes),
        .verdict = ccl_verdict_new(function->name, function->display_name,
                                   (counterpart ? counterpart->function : function)->name_span),
        .coverage = ccl_coverage_new(options->helpers),
        .results = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .compared_launches = g_hash_table_new(NULL, NULL),
        .passed = g_ptr_array_new_with_free_func((GDestroyNotify)ccl_trial_free),
        .doubtful = g_ptr_array_new_with_free_func((GDestroyNotify)ccl_trial_free),
        .old_fault = ccl_verdict_new(function->name, function->display_name, function->name_span),
    };
    struct ccl_hints comment = ccl_hints_new();
    const int *block = old_kernel->version->setup->hints->block;

    ccl_hints_read_kernel(&comment, old_kernel->version->setup->hints, function, NULL);
    if (!check.pairings->len || options->has_unseen_launches)
        add_invented(&check, block[0] ? block : comment.block, options->has_unseen_launches);
    ccl_hints_clear(&comment);
    for (unsigned i = 0; i < check.pairings->len; i++)
        check.varies_sizes |= ccl_pairing_is_sized(check.pairings->pdata[i]);
    return g_memdup2(&check, sizeof check);
}

void ccl_check_free(struct ccl_check *check)
{
    g_ptr_array_unref(check->passed);
    g_ptr_array_unref(check->doubtful);
    g_ptr_array_unref(check->pairings);
    g_hash_table_unref(check->results);
    g_hash_table_unref(check->compared_launches);
    ccl_coverage_free(check->coverage);
    g_clear_pointer(&check->first_fault, ccl_verdict_free);
    ccl_verdict_free(check->old_fault);
    g_clear_pointer(&check->verdict, ccl_verdict_free);
    g_free(check);
}

static void require_build(struct ccl_check *check, const struct ccl_kernel *kernel, const char *which)
{
    const struct ccl_build *build = &kernel->builds[CCL_BUILD_EXACT];
    const GPtrArray *messages = kernel->version->program->messages;

    if (build->error && ccl_check_is_open(check)) {
        ccl_verdict_set(check->verdict, CCL_NOT_COMPILED, "%s does not compile: %s", which, build->error);
        for (unsigned i = 0; i < messages->len; i++)
            ccl_verdict_note(check->verdict, "%s", (const char *)messages->pdata[i]);
    }
    if (build->entry && !check->unsupported)
        check->unsupported = build->entry->unsupported;
}

static void require_builds(struct ccl_check *check)
{
    require_build(check, check->kernel, "the original");
    if (check->counterpart)
        require_build(check, check->counterpart, "the new version");
    for (unsigned i = 0; i < check->pairings->len; i++) {
        const GPtrArray *sites = ((const struct ccl_pairing *)check->pairings->pdata[i])->new_sites;

        for (unsigned s = 0; s < sites->len; s++)
            require_build(check, ((const struct ccl_site *)sites->pdata[s])->kernel, "the new version");
    }
}

static void require_launches(struct ccl_check *check)
{
    if (check->broken_launcher) {
        ccl_verdict_set(check->verdict, CCL_NOT_COMPILED,
                        "`%s`, which launches it, has an error in the new version", check->broken_launcher);
        return;
    }
    if (!check->pairings->len)
        ccl_verdict_set(check->verdict, CCL_UNMATCHED,
                        check->counterpart ? "its parameters have changed, and no launch shows how to call it"
                                           : "the new version does not have this instantiation");
    for (unsigned i = 0; i < check->pairings->len; i++) {
        const struct ccl_site *site = ((const struct ccl_pairing *)check->pairings->pdata[i])->old_site;

        if (!((const struct ccl_pairing *)check->pairings->pdata[i])->new_sites->len)
            ccl_verdict_set(check->verdict, CCL_UNMATCHED,
                            "its launch on line %u, from `%s`, has no counterpart in the new version",
                            ccl_span_position(site->launch.expr->span).line, site->launch.root->name);
    }
}

/* The name of a parameter that points to pointers, or NULL. */
static const char *nested_pointer(const struct ccl_kernel *kernel)
{
    for (unsigned i = 0; i < kernel->leaves->len; i++) {
        const struct ccl_type *type = ccl_kernel_leaf(kernel, i)->leaf->type;

        for (unsigned l = 0; type->kind == CCL_TYPE_POINTER && l < type->element->n_leaves; l++)
            if (type->element->leaves[l].type->kind == CCL_TYPE_POINTER)
                return ccl_kernel_leaf(kernel, i)->symbol->name;
    }
    return NULL;
}

static void blame_original(struct ccl_check *check, const struct ccl_verdict *fault)
{
    g_ptr_array_set_size(check->verdict->notes, 0);
    if (nested_pointer(check->kernel) && g_strcmp0(fault->fault, "out-of-bounds") == 0) {
        ccl_verdict_set(check->verdict, CCL_UNSUPPORTED,
                        "the buffer `%s` holds pointers, which cannot be seeded",
                        nested_pointer(check->kernel));
        return;
    }
    ccl_verdict_set(check->verdict, CCL_ORIGINAL_FAULTS, "%s", fault->reason);
    check->verdict->location = fault->location;
    check->verdict->other = fault->other;
    check->verdict->fault = fault->fault;
}

static struct ccl_verdict *blank_fault(const struct ccl_check *check)
{
    const struct ccl_function *function = check->kernel->function;

    return ccl_verdict_new(function->name, function->display_name, function->name_span);
}

/* Return the style of data in which the original runs its most ordinary launch. */
static enum ccl_style find_style(struct ccl_check *check, struct ccl_pairing *pairing,
                                 struct ccl_recipe recipe, unsigned effort)
{
    if (ccl_check_attempt(check, pairing, recipe, effort) != CCL_RESULT_ORIGINAL_FAULTS)
        return CCL_STYLE_PLAIN;
    struct ccl_verdict *first = check->old_fault;

    check->old_fault = blank_fault(check);
    while (++recipe.style < CCL_N_STYLES &&
           ccl_check_attempt(check, pairing, recipe, effort) == CCL_RESULT_ORIGINAL_FAULTS)
        continue;
    ccl_verdict_free(check->old_fault);
    check->old_fault = first;
    return recipe.style;
}

/* A kernel with a fixed tile, or with __launch_bounds__, may not take the usual block. */
static unsigned find_block(struct ccl_check *check, struct ccl_pairing *pairing, struct ccl_recipe recipe,
                           unsigned effort)
{
    for (unsigned i = 0; pairing->n_of_role[CCL_ROLE_BLOCK] && i < CCL_N_USUAL_BLOCKS; i++) {
        recipe.block_choice = i;
        enum ccl_result result = ccl_check_attempt(check, pairing, recipe, effort);

        if (result == CCL_RESULT_PASSED || result == CCL_RESULT_DECIDED ||
            (i == 0 && g_strcmp0(check->old_fault->fault, "race") == 0))
            return i;
    }
    return 0;
}

static void note_fault(struct ccl_check *check, bool is_decisive)
{
    if (is_decisive && check->old_fault->reason) {
        blame_original(check, check->old_fault);
    } else if (!check->first_fault && check->old_fault->reason) {
        check->first_fault = check->old_fault;
        check->old_fault = blank_fault(check);
        ccl_verdict_note(check->verdict, "launches on which the original is undefined were left out: %s",
                         check->first_fault->reason);
    }
}

/* Sizes of our own choosing may break what the original assumes, so a fault on them only costs that trial. A
 * fault on the program's own sizes, or a race on the most ordinary ones, is the original's. */
static void run_pairing(struct ccl_check *check, struct ccl_pairing *pairing, unsigned effort)
{
    g_autoptr(GArray) recipes = ccl_recipes_for(pairing);
    bool is_fixed =
        !ccl_pairing_is_sized(pairing) && !pairing->n_of_role[CCL_ROLE_BLOCK] && pairing->is_outermost;
    bool has_passed = check->passed->len > 0;
    struct ccl_recipe anchor = g_array_index(recipes, struct ccl_recipe, 0);

    anchor.block_choice = find_block(check, pairing, anchor, effort);
    enum ccl_style style = find_style(check, pairing, anchor, effort);

    if (style == CCL_N_STYLES)
        note_fault(check, is_fixed || (!has_passed && g_strcmp0(check->old_fault->fault, "race") == 0));
    for (unsigned i = style == CCL_N_STYLES; i < (effort > 1 ? 1 : recipes->len) && ccl_check_is_open(check);
         i++) {
        struct ccl_recipe recipe = g_array_index(recipes, struct ccl_recipe, i);

        recipe.style = style % CCL_N_STYLES;
        recipe.block_choice = recipe.block_choice ? recipe.block_choice : anchor.block_choice;
        enum ccl_result result = ccl_check_attempt(check, pairing, recipe, effort);

        check->n_too_large += result == CCL_RESULT_TOO_LARGE;
        if (result == CCL_RESULT_ORIGINAL_FAULTS)
            note_fault(check, is_fixed && !recipe.has_special_values);
    }
}

/* "launch" narrows the question to one launch in the source, unless it is NULL. */
static bool has_substance(const struct ccl_check *check, const struct ccl_expr *launch, bool allows_samples)
{
    for (unsigned i = 0; i < check->passed->len; i++) {
        const struct ccl_trial *trial = check->passed->pdata[i];

        if (!trial->recipe.is_slight && (allows_samples || !trial->is_sampled) &&
            (!launch || trial->sites[CCL_OLD]->launch.expr == launch))
            return true;
    }
    return false;
}

static void run_spare_recipes(struct ccl_check *check, struct ccl_pairing *pairing)
{
    g_autoptr(GArray) recipes = ccl_recipes_spare(pairing);

    for (unsigned i = 0; i < recipes->len && ccl_check_is_open(check); i++)
        ccl_check_attempt(check, pairing, g_array_index(recipes, struct ccl_recipe, i), 1);
}

static void run_pairings(struct ccl_check *check, unsigned first, unsigned effort)
{
    for (unsigned i = first; i < check->pairings->len && ccl_check_is_open(check); i++)
        if (effort == 1 || !has_substance(check, NULL, true))
            run_pairing(check, check->pairings->pdata[i], effort);
}

void ccl_check_run_invented(struct ccl_check *check, const int block[3], bool shares_grid)
{
    unsigned n_before = check->pairings->len;

    add_invented(check, block, shares_grid);
    run_pairings(check, n_before, 1);
}

/* --param may ask for what no launch in view does, or all may be empty. The block is then still the
 * program's. */
static void run_without_host(struct ccl_check *check)
{
    const struct ccl_pairing *pairing = check->pairings->pdata[0];
    const struct ccl_site *sites[] = {pairing->old_site, pairing->new_sites->pdata[0]};
    int block[3];

    for (int axis = 0; axis < 3; axis++) {
        ccl_value old = sites[CCL_OLD]->launch.block[axis], new = sites[CCL_NEW]->launch.block[axis];

        if (!ccl_value_is_number(old) || !ccl_value_is(new, old->constant))
            return;
        block[axis] = (int)old->constant;
    }
    ccl_check_run_invented(check, block, false);
}

/* Launches that stand for unseen ones come last, so that the program's own block is known to work first. */
static void run_first_trials(struct ccl_check *check)
{
    unsigned last = check->pairings->len - 1;
    struct ccl_pairing *unseen = last && ((struct ccl_pairing *)check->pairings->pdata[last])->is_invented
                                     ? g_ptr_array_steal_index(check->pairings, last)
                                     : NULL;

    run_pairings(check, 0, 1);
    for (unsigned i = 0; i < check->pairings->len && !has_substance(check, NULL, true); i++)
        run_spare_recipes(check, check->pairings->pdata[i]);
    if (!check->n_started && !check->passed->len && ccl_check_is_open(check))
        run_without_host(check);
    if (!unseen)
        return;
    g_ptr_array_add(check->pairings, unseen);
    run_pairings(check, check->pairings->len - 1, 1);
    if (!has_substance(check, NULL, true))
        run_spare_recipes(check, unseen);
}

static void settle_doubts(struct ccl_check *check)
{
    for (unsigned i = check->doubtful->len; i-- > 0 && ccl_check_is_open(check);) {
        struct ccl_trial *trial = check->doubtful->pdata[i];

        if (has_substance(check, trial->sites[CCL_OLD]->launch.expr, false))
            continue;
        enum ccl_result result = ccl_check_settle(check, trial);

        if (result == CCL_RESULT_PASSED)
            g_ptr_array_add(check->passed, g_ptr_array_steal_index(check->doubtful, i));
        else if (result == CCL_RESULT_ORIGINAL_FAULTS)
            blame_original(check, check->old_fault);
        else if (result != CCL_RESULT_DECIDED)
            ccl_verdict_set(
                check->verdict, CCL_INCONCLUSIVE,
                "with %s, the launch is too large to emulate, and the sampled blocks of the two versions "
                "do different parts of the work; make the sizes smaller with -D",
                trial->description->str);
    }
}

static void require_substance(struct ccl_check *check)
{
    if (has_substance(check, NULL, true))
        return;
    if (check->n_too_large)
        ccl_verdict_set(check->verdict, CCL_INCONCLUSIVE,
                        "the original ran past the step budget: it is endless, or its sizes need making "
                        "smaller with -D or --param");
    else if (check->first_fault || (check->old_fault->reason && !check->n_started))
        blame_original(check, check->first_fault ? check->first_fault : check->old_fault);
    else
        ccl_verdict_set(
            check->verdict, CCL_INCONCLUSIVE,
            check->n_started
                ? "there is nothing to compare: neither version wrote anything"
                : "no arguments were found that pass the host code's guards and agree with --param");
}

static char *launcher_text(const struct ccl_site *site)
{
    return ccl_span_text((site->launch.call ? site->launch.call->function : site->launch.root)->span);
}

/* One launch of a kernel does not vouch for another whose host code has changed. */
static void require_launch(struct ccl_check *check, const struct ccl_pairing *pairing)
{
    const struct ccl_expr *launch = pairing->old_site->launch.expr;

    if (!launch || g_hash_table_contains(check->compared_launches, launch))
        return;
    g_autofree char *old = launcher_text(pairing->old_site),
                    *new = launcher_text(pairing->new_sites->pdata[0]);
    unsigned line = ccl_span_position(launch->span).line;

    if (g_str_equal(old, new))
        ccl_verdict_note(check->verdict, "the launch on line %u of the original was not compared", line);
    else
        ccl_verdict_set(check->verdict, CCL_INCONCLUSIVE,
                        "the host code of the launch on line %u of the original has changed, and no run of "
                        "that launch could be compared",
                        line);
}

static bool wants_gpu(const struct ccl_verify_options *options)
{
    return options->backend != CCL_BACKEND_EMULATOR || options->bundle || options->gpu_results;
}

void ccl_check_emulate(struct ccl_check *check)
{
    require_builds(check);
    if (ccl_check_is_open(check))
        require_launches(check);
    if (!ccl_check_is_open(check) || (check->unsupported && !wants_gpu(check->options)))
        return;
    check->verdict->is_emulated = !check->unsupported;
    run_first_trials(check);
    settle_doubts(check);
    run_pairings(check, check->n_too_large ? 0 : check->pairings->len, LAST_RESORT_EFFORT);
    settle_doubts(check);
    if (ccl_check_is_open(check))
        require_substance(check);
    for (unsigned i = 0; i < check->pairings->len && ccl_check_is_open(check); i++)
        require_launch(check, check->pairings->pdata[i]);
    if (!check->unsupported)
        ccl_check_unusual(check);
    ccl_check_pointers(check, check->options->tries_overlap, check->options->tries_misalignment);
    if (ccl_check_is_open(check) && !check->unsupported)
        ccl_check_reach(check);
    if (!check->unsupported)
        ccl_check_scale(check);
}

void ccl_check_own_flags(struct ccl_check *check)
{
    static const struct ccl_budget ample = {100000000, 0, 0};

    for (unsigned i = check->passed->len, n_run = 0;
         i-- > 0 && n_run < N_OWN_FLAG_TRIALS && ccl_check_is_open(check);) {
        struct ccl_trial *trial = check->passed->pdata[i];
        bool is_fused = trial->sites[CCL_OLD]->kernel->builds[CCL_BUILD_OWN].entry ||
                        trial->sites[CCL_NEW]->kernel->builds[CCL_BUILD_OWN].entry;
        bool is_plain =
            !trial->recipe.is_slight && !trial->recipe.has_special_values && !trial->recipe.pointers.kind;
        const struct ccl_emu_run *run = is_fused && is_plain && !check->unsupported
                                            ? ccl_runs_get(check->runs, trial, CCL_BUILD_OWN, ample, NULL)
                                            : NULL;

        if (run && !ccl_emu_results_first_error(ccl_emu_run_results(run)) && ++n_run)
            ccl_check_judge(check, trial, run, CCL_BUILD_OWN);
    }
}
