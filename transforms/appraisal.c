#include "transforms/appraisal.h"

enum { MAX_OCCUPANCY_LOSS = 4 };

#define LEAST_SPEEDUP 1.03 /* for a rewrite that removes no waste: more than the noise of a median */

void ccl_fix_free(struct ccl_fix *fix)
{
    g_free(fix->reason);
    g_ptr_array_unref(fix->notes);
    if (fix->before) {
        g_string_free(fix->before, TRUE);
        g_string_free(fix->after, TRUE);
    }
    g_free(fix);
}

struct ccl_fix *ccl_fix_new(struct ccl_kernel_key key, const char *transform)
{
    struct ccl_fix fix = {key.name, key.path, key.first_line, .transform = transform,
                          .notes = g_ptr_array_new_with_free_func(g_free)};

    return g_memdup2(&fix, sizeof fix);
}

static void add_note(struct ccl_fix *fix, const char *note)
{
    if (!g_ptr_array_find_with_equal_func(fix->notes, note, g_str_equal, NULL))
        g_ptr_array_add(fix->notes, g_strdup(note));
}

/* Sum the verdicts of all instantiations into the fix. */
static void take_verdicts(struct ccl_fix *fix, const GPtrArray *verdicts)
{
    double old_ms = 0, new_ms = 0;

    fix->is_on_gpu = true;
    for (unsigned i = 0; i < verdicts->len && fix->status == CCL_FIX_MADE; i++) {
        const struct ccl_verdict *verdict = verdicts->pdata[i];
        bool is_wrong = verdict->outcome == CCL_DIFFERS || verdict->outcome == CCL_FAULTS;

        if (verdict->lacks_registers) {
            fix->status = CCL_FIX_REFUSED;
            fix->reason = g_strdup(verdict->reason);
        } else if (verdict->outcome != CCL_SAME) {
            fix->status = is_wrong ? CCL_FIX_FAILED : CCL_FIX_REFUSED;
            fix->reason =
                g_strdup_printf("%s: %s", is_wrong ? "verification rejected it" : "it could not be verified",
                                verdict->reason);
        }
        for (unsigned n = 0; n < verdict->notes->len; n++)
            add_note(fix, verdict->notes->pdata[n]);
        fix->is_on_gpu &= verdict->is_on_gpu;
        fix->cost_before.n_sectors += verdict->before.n_sectors;
        fix->cost_before.n_wavefronts += verdict->before.n_wavefronts;
        fix->cost_after.n_sectors += verdict->after.n_sectors;
        fix->cost_after.n_wavefronts += verdict->after.n_wavefronts;
        if (!i || verdict->new_resources.spilled_bytes > verdict->old_resources.spilled_bytes ||
            verdict->new_resources.n_resident_warps < fix->new_resources.n_resident_warps) {
            fix->old_resources = verdict->old_resources;
            fix->new_resources = verdict->new_resources;
        }
        old_ms += verdict->old_ms;
        new_ms += verdict->new_ms;
    }
    fix->speedup = new_ms > 0 ? old_ms / new_ms : 0;
}

static void take_cycles(struct ccl_fix *fix, const GPtrArray *verdicts)
{
    for (unsigned i = 0; i < verdicts->len; i++) {
        const struct ccl_verdict *verdict = verdicts->pdata[i];

        if (!verdict->old_cycles) {
            fix->cycles_before = fix->cycles_after = 0;
            return;
        }
        fix->cycles_before += verdict->old_cycles;
        fix->cycles_after += verdict->new_cycles;
    }
}

static char *too_little(const struct ccl_transform *transform, uint64_t before, uint64_t after,
                        const char *unit, const char *overhead)
{
    return g_strdup_printf(
        "it saves only %.0f%% of the kernel's %s (emulated), too little to add %s for without a "
        "GPU to time it; `--transform %s` applies it anyway",
        100.0 * (double)(before - MIN(before, after)) / (double)MAX(before, 1), unit, overhead,
        transform->name);
}

static char *objection_without_times(const struct ccl_fix *fix, const struct ccl_candidate *candidate)
{
    const struct ccl_transform *transform = candidate->transform;
    struct ccl_verify_cost before = fix->cost_before, after = fix->cost_after;

    if (fix->new_resources.spilled_bytes > fix->old_resources.spilled_bytes)
        return g_strdup_printf("it would spill %d bytes of registers", fix->new_resources.spilled_bytes);
    if (MAX_OCCUPANCY_LOSS * fix->new_resources.n_resident_warps < fix->old_resources.n_resident_warps)
        return g_strdup_printf("it would leave %d warps resident, of %d", fix->new_resources.n_resident_warps,
                               fix->old_resources.n_resident_warps);
    if (after.n_sectors >= before.n_sectors && after.n_wavefronts >= before.n_wavefronts)
        return g_strdup("it saves nothing at the sizes that were emulated");
    /* Small launches are mostly edges, so the model's word counts where emulation bears out a quarter. */
    if (transform->overhead == CCL_ADDS_BARRIERS &&
        4 * after.n_sectors > (candidate->halves_sectors ? 3 : 2) * before.n_sectors)
        return too_little(transform, before.n_sectors, after.n_sectors, "sectors", "barriers");
    if (transform->overhead == CCL_ADDS_ARITHMETIC && 3 * after.n_wavefronts > before.n_wavefronts)
        return too_little(transform, before.n_wavefronts, after.n_wavefronts, "wavefronts", "arithmetic");
    return NULL;
}

/* A plan only estimates registers. A user who has pinned the partitions gets them whatever ptxas says. */
static bool fails_to_cure_spills(const struct ccl_fix_job *job, const struct ccl_fix *fix,
                                 const struct ccl_candidate *candidate)
{
    return candidate->transform->traits & CCL_CURES_SPILLS && !job->permissions.tuning.n_partitions &&
           fix->new_resources.spilled_bytes >= MAX(fix->old_resources.spilled_bytes, 1);
}

/* Why a correct rewrite is not worth having, or NULL. */
static char *objection_to(const struct ccl_fix_job *job, const struct ccl_fix *fix,
                          const struct ccl_candidate *candidate)
{
    bool is_extra = candidate->transform->overhead == CCL_NEEDS_TIMING;

    if (fails_to_cure_spills(job, fix, candidate))
        return g_strdup_printf(
            "it would spill %d bytes, where the original spills %d; `--partitions N` applies it anyway",
            fix->new_resources.spilled_bytes, fix->old_resources.spilled_bytes);
    if (job->transforms && (is_extra || !fix->speedup))
        return NULL;
    if (fix->speedup)
        return fix->speedup < (is_extra ? LEAST_SPEEDUP : 1)
                   ? g_strdup_printf("on this GPU it runs at %.2f times the speed of the original",
                                     fix->speedup)
                   : NULL;
    if (is_extra)
        return g_strdup_printf("it has not been timed on a GPU; `--transform %s` applies it anyway",
                               fix->transform);
    return objection_without_times(fix, candidate);
}

/* Helpers go in at one place above the kernel, so they start at the first line that differs. */
static struct ccl_verify_lines lines_put_above(const struct ccl_appraiser *appraiser,
                                               const struct ccl_draft *draft)
{
    struct ccl_span old = ccl_draft_kernel(appraiser->draft, appraiser->key)->span,
                    new = ccl_draft_kernel(draft, appraiser->key)->span;
    unsigned n_same = 0, n_same_below = 0;

    while (n_same < old.begin && old.source->text[n_same] == new.source->text[n_same])
        n_same++;
    while (n_same + n_same_below < old.begin &&
           old.source->text[old.begin - 1 - n_same_below] == new.source->text[new.begin - 1 - n_same_below])
        n_same_below++;
    return (struct ccl_verify_lines){
        appraiser->key.path, ccl_span_position(ccl_span_between(new.source, n_same, n_same)).line,
        ccl_span_position(ccl_span_between(new.source, new.begin - n_same_below, new.begin)).line};
}

static struct ccl_verify_options options_for(const struct ccl_appraiser *appraiser,
                                             const struct ccl_candidate *candidate,
                                             const struct ccl_draft *draft)
{
    struct ccl_verify_options options = appraiser->job->verification;

    options.tries_overlap = candidate->checks_overlap;
    options.tries_misalignment = candidate->checks_alignment;
    options.allows_rounding = candidate->changes_rounding;
    options.forbids_gaps = options.models_cycles = true;
    options.has_unseen_launches = appraiser->has_unseen_launches && !candidate->stand_in;
    options.may_lack_results = candidate->transform->overhead == CCL_NEEDS_TIMING;
    if (candidate->transform->traits & CCL_HAS_LIBRARY)
        options.helpers = lines_put_above(appraiser, draft);
    return options;
}

struct ccl_fix *ccl_appraise(const struct ccl_appraiser *appraiser, const struct ccl_candidate *candidate,
                             GError **error)
{
    const struct ccl_fix_job *job = appraiser->job;
    const struct ccl_draft *draft = candidate->stand_in ? candidate->stand_in : candidate->draft;
    struct ccl_verify_options options = options_for(appraiser, candidate, draft);

    options.kernels = (const char *const[]){appraiser->key.name, NULL};
    if (job->show_progress)
        job->show_progress(appraiser->key.name, candidate->transform->name);
    g_autoptr(GPtrArray) verdicts =
        ccl_verifier_check(appraiser->verifier, ccl_draft_source(draft), &options, error);

    if (!verdicts)
        return NULL;
    struct ccl_fix *fix = ccl_fix_new(appraiser->key, candidate->transform->name);

    take_verdicts(fix, verdicts);
    take_cycles(fix, verdicts);
    if (candidate->modelled_gain)
        g_ptr_array_add(
            fix->notes,
            g_strdup_printf("chosen for its small grid: a latency model puts it at %.1f times plain staging",
                            candidate->modelled_gain));
    if (fix->status == CCL_FIX_MADE && (fix->reason = objection_to(job, fix, candidate)))
        fix->status = CCL_FIX_REFUSED;
    return fix;
}
