/* Launches far too large to emulate, on sampled blocks. Each size in turn grows until a buffer passes 2^31
 * elements, which shows indices that overflow, buffers of a fixed size, and grids that stop growing. */
#include "verifier/verify/check.h"
#include "verifier/verify/compare.h"
#include "verifier/verify/grid.h"
#include <inttypes.h>
#include <math.h>

enum { FIRST_SIZE = 1280, SECOND_SIZE = 4 * FIRST_SIZE, SIZE_GRANULE = 256, MAX_GROWN_SIZES = 4 };

/* In elements of the largest buffer. The last overflows an int, but not an unsigned one. */
static const double goals[] = {0x1.4p21, 0x1.4p25, 0x1.4p29, 0x1.4p31};
static const struct ccl_budget budget = {150000, 40000, 4000}, new_budget = {1500000, 400000, 16000};

/* 0 if an index has gone below the start of a buffer by more than a halo could. */
static double count_elements(const struct ccl_trial *trial, const struct ccl_emu_run *run,
                             const char **underrun)
{
    double n_elements = 0;

    for (unsigned i = 0; i < trial->buffers->len; i++) {
        const struct ccl_manifest_buffer *buffer = &trial->manifests[CCL_OLD]->buffers[i];
        struct ccl_emu_extent touched = ccl_emu_run_usage(run, buffer->name).touched;

        if (touched.begin_bytes < INT32_MIN / 2) {
            *underrun = buffer->name;
            return 0;
        }
        n_elements = MAX(n_elements, (double)touched.end_bytes / MAX(buffer->seed.record_bytes, 1));
    }
    return n_elements;
}

/* The axis along which the kernel's guards call for more blocks than the grid has, or -1. */
static int short_axis(const struct ccl_trial *trial, int side)
{
    struct ccl_xyz grid = trial->manifests[side]->grid;
    const uint32_t extents[] = {grid.x, grid.y, grid.z};

    for (int axis = 0; axis < 3; axis++) {
        struct ccl_grid_reach reach = ccl_site_reach(trial->sites[side], axis);

        if (!reach.is_looped && reach.n_blocks > extents[axis])
            return axis;
    }
    return -1;
}

static void require_whole_grid(struct ccl_check *check, const struct ccl_trial *trial,
                               const struct ccl_emu_run *old_run, const struct ccl_emu_run *new_run)
{
    int axis = short_axis(trial, CCL_OLD) < 0 ? short_axis(trial, CCL_NEW) : -1;

    for (unsigned i = 0; axis >= 0 && i < trial->buffers->len; i++) {
        const char *name = trial->manifests[CCL_OLD]->buffers[i].name;

        if (ccl_emu_run_usage(new_run, name).touched.end_bytes <
            ccl_emu_run_usage(old_run, name).touched.end_bytes)
            ccl_verdict_set(check->verdict, CCL_INCONCLUSIVE,
                            "with %s, the new grid has fewer blocks along %c than the kernel's guards call "
                            "for, and its last block stops short of the end of `%s`",
                            trial->description->str, "xyz"[axis], name);
    }
}

/* nvcc may compute an int index in 64 bits, which hides that the original is undefined at this size. */
static bool source_overflows(const struct ccl_trial *trial, const struct ccl_emu_run *old_run)
{
    struct ccl_emu_run *literal = ccl_trial_run_literally(trial, old_run);
    const char *underrun = NULL;

    if (literal)
        count_elements(trial, literal, &underrun);
    ccl_emu_run_free(literal);
    return underrun;
}

/* Blocks that add to one element, or that the two versions sample differently, leave partial results. */
static void compare(struct ccl_check *check, const struct ccl_trial *trial, const struct ccl_emu_run *old_run,
                    const struct ccl_emu_run *new_run)
{
    const char *underrun = NULL;
    bool is_partial = ccl_run_has_atomics(old_run, NULL) || ccl_run_has_atomics(new_run, NULL);
    g_autofree char *difference =
        is_partial || check->options->allows_rounding
            ? NULL
            : ccl_runs_compare(old_run, new_run, CCL_EMU_WRITTEN_BY_BOTH, false).difference;

    count_elements(trial, new_run, &underrun);
    if ((underrun || difference) && source_overflows(trial, old_run))
        return;
    if (underrun) {
        ccl_verdict_set(
            check->verdict, CCL_FAULTS,
            "the new version faults with %s: an index overflows, and leads to byte %" PRId64 " of `%s`",
            trial->description->str, ccl_emu_run_usage(new_run, underrun).touched.begin_bytes, underrun);
        check->verdict->fault = ccl_emu_fault_kind_name(CCL_EMU_OUT_OF_BOUNDS);
    } else if (difference) {
        ccl_verdict_set(check->verdict, CCL_DIFFERS, "with %s, %s", trial->description->str, difference);
    } else {
        require_whole_grid(check, trial, old_run, new_run);
    }
}

/* Any rewrite moves the sizes at which a launch meets the hardware's limits, so that is only noted. Return
 * whether larger sizes are worth trying. */
static bool judge(struct ccl_check *check, struct ccl_trial *trial, const struct ccl_emu_run *old_run)
{
    struct ccl_emu_options options = {.max_steps = new_budget.n_steps,
                                      .max_block_steps = new_budget.n_block_steps,
                                      .max_pages = new_budget.n_pages};

    if (trial->n_new_launches != 1)
        return ccl_check_judge(check, trial, old_run, CCL_BUILD_EXACT) != CCL_RESULT_DECIDED;
    struct ccl_emu_run *run =
        ccl_emu_run_new(ccl_trial_build(trial, CCL_NEW, CCL_BUILD_EXACT)->module->parsed,
                        trial->manifests[CCL_NEW], &options, NULL, NULL);
    const struct ccl_emu_fault *fault = run ? ccl_emu_results_first_error(ccl_emu_run_results(run)) : NULL;
    bool is_finished = run && ccl_emu_run_profile(run)->status == CCL_EMU_FINISHED;

    if (fault && fault->kind == CCL_EMU_LAUNCH_LIMIT)
        ccl_verdict_note(check->verdict, "only the original can be launched with %s: %s",
                         trial->description->str, fault->message);
    else if (fault)
        ccl_verdict_set_fault(check->verdict, CCL_FAULTS, fault, trial->description->str);
    else if (is_finished)
        compare(check, trial, old_run, run);
    ccl_emu_run_free(run);
    return is_finished && ccl_check_is_open(check);
}

/* An original that falls short of the elements expected has overflowed itself, or the host has refused the
 * size. Return how many it reached, or 0 to stop. */
static double try_size(struct ccl_check *check, const struct ccl_trial *model, unsigned rank, double size,
                       double n_expected)
{
    struct ccl_recipe recipe = {.sizes = {32, 32, 32, 32},
                                .granule = 32,
                                .long_size = rank + 1,
                                .long_number = (int64_t)(size / SIZE_GRANULE) * SIZE_GRANULE,
                                .block_choice = model->recipe.block_choice,
                                .style = model->recipe.style};
    struct ccl_trial *trial = ccl_trial_new(model->pairing, &recipe);
    const char *underrun = NULL;

    if (!trial)
        return 0;
    ccl_trial_sample(trial);
    const struct ccl_emu_run *run = ccl_runs_get(check->runs, trial, CCL_BUILD_EXACT, budget, NULL);
    bool is_sound = run && ccl_emu_run_profile(run)->status == CCL_EMU_FINISHED &&
                    !ccl_emu_results_first_error(ccl_emu_run_results(run));
    double n_elements = is_sound ? count_elements(trial, run, &underrun) : 0;
    bool goes_on = n_elements > 0.75 * n_expected && n_elements < 0x1p32 && judge(check, trial, run);

    g_debug("%s with %s: %s", check->verdict->instantiation, trial->description->str,
            goes_on ? "samples agree" : "no larger");
    ccl_trial_free(trial);
    return goes_on ? n_elements : 0;
}

static void grow(struct ccl_check *check, const struct ccl_trial *model, unsigned rank)
{
    double size = SECOND_SIZE, n_first = try_size(check, model, rank, FIRST_SIZE, 0);
    double n_elements = n_first ? try_size(check, model, rank, size, 2 * n_first) : 0;
    double degree = n_elements ? MAX(round(log2(n_elements / n_first) / 2), 1) : 1;

    for (size_t i = 0; i < G_N_ELEMENTS(goals) && n_elements; i++)
        if (goals[i] > 2 * n_elements) {
            size *= pow(goals[i] / n_elements, 1 / degree);
            n_elements = try_size(check, model, rank, size, goals[i]);
        }
}

/* A made-up launch has no host code to say how they grow. */
void ccl_check_scale(struct ccl_check *check)
{
    g_autoptr(GHashTable) seen_launches = g_hash_table_new(NULL, NULL);

    for (unsigned i = 0; i < check->passed->len; i++) {
        const struct ccl_trial *model = check->passed->pdata[i];
        unsigned n_sizes = MIN(model->pairing->n_of_role[CCL_ROLE_SIZE], MAX_GROWN_SIZES);

        if (!n_sizes || model->has_derived_grid || model->pairing->is_invented ||
            !g_hash_table_add(seen_launches, (gpointer)model->sites[CCL_OLD]->launch.expr))
            continue;
        for (unsigned rank = 0; rank < n_sizes && ccl_check_is_open(check); rank++)
            grow(check, model, rank);
    }
}
