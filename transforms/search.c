/* Verifying a kernel's candidates, choosing one, and going on from its result. */
#include "transforms/candidates.h"

enum { MAX_REWRITES_PER_KERNEL = 6, MAX_OCCUPANCY_LOSS = 4 };

struct search {
    const struct ccl_fix_job *job;
    struct ccl_verify_setup setup;
    struct ccl_draft *draft;
    struct ccl_kernel_key key;
    GPtrArray *fixes;
    GError **error;
};

static void free_fix(gpointer data)
{
    struct ccl_fix *fix = data;

    g_free(fix->reason);
    g_ptr_array_unref(fix->notes);
    if (fix->before) {
        g_string_free(fix->before, TRUE);
        g_string_free(fix->after, TRUE);
    }
    g_free(fix);
}

static struct ccl_fix *new_fix(const struct search *search, const char *transform)
{
    struct ccl_fix fix = {search->key.name, search->key.path, search->key.first_line, .transform = transform,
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

static char *too_little(const struct ccl_transform *transform, uint64_t before, uint64_t after,
                        const char *unit, const char *overhead)
{
    return g_strdup_printf(
        "it saves only %.0f%% of the kernel's %s (emulated), too little to add %s for without a "
        "GPU to time it; `--transform %s` applies it anyway",
        100.0 * (double)(before - MIN(before, after)) / (double)MAX(before, 1), unit, overhead,
        transform->name);
}

/* Why a correct rewrite is not worth having, or NULL. */
static char *objection_to(const struct ccl_fix *fix, const struct ccl_candidate *candidate)
{
    const struct ccl_transform *transform = candidate->transform;
    struct ccl_verify_cost before = fix->cost_before, after = fix->cost_after;

    if (fix->speedup)
        return fix->speedup < 1
                   ? g_strdup_printf("on this GPU it runs at %.2f times the speed of the original",
                                     fix->speedup)
                   : NULL;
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

/* Helpers go in at one place above the kernel, so they start at the first line that differs. */
static struct ccl_verify_lines lines_put_above(const struct search *search, const struct ccl_draft *draft)
{
    struct ccl_span old = ccl_draft_kernel(search->draft, search->key)->span,
                    new = ccl_draft_kernel(draft, search->key)->span;
    unsigned n_same = 0, n_same_below = 0;

    while (n_same < old.begin && old.source->text[n_same] == new.source->text[n_same])
        n_same++;
    while (n_same + n_same_below < old.begin &&
           old.source->text[old.begin - 1 - n_same_below] == new.source->text[new.begin - 1 - n_same_below])
        n_same_below++;
    return (struct ccl_verify_lines){
        search->key.path, ccl_span_position(ccl_span_between(new.source, n_same, n_same)).line,
        ccl_span_position(ccl_span_between(new.source, new.begin - n_same_below, new.begin)).line};
}

static struct ccl_fix *verify(const struct search *search, struct ccl_verifier *verifier,
                              const struct ccl_candidate *candidate, bool has_unseen_launches)
{
    const struct ccl_fix_job *job = search->job;
    struct ccl_verify_options options = job->verification;

    options.kernels = (const char *const[]){search->key.name, NULL};
    options.tries_overlap = candidate->checks_overlap;
    options.tries_misalignment = candidate->checks_alignment;
    options.allows_rounding = candidate->changes_rounding;
    options.forbids_gaps = true;
    options.has_unseen_launches = has_unseen_launches && !candidate->stand_in;
    if (g_str_equal(candidate->transform->name, CCL_WARP_SPECIALIZE))
        options.helpers =
            lines_put_above(search, candidate->stand_in ? candidate->stand_in : candidate->draft);
    if (job->show_progress)
        job->show_progress(search->key.name, candidate->transform->name);
    g_autoptr(GPtrArray) verdicts = ccl_verifier_check(
        verifier, ccl_draft_source(candidate->stand_in ? candidate->stand_in : candidate->draft), &options,
        search->error);
    struct ccl_fix *fix = verdicts ? new_fix(search, candidate->transform->name) : NULL;

    if (fix)
        take_verdicts(fix, verdicts);
    if (fix && candidate->modelled_gain)
        g_ptr_array_add(
            fix->notes,
            g_strdup_printf("chosen for its small grid: a latency model puts it at %.1f times plain staging",
                            candidate->modelled_gain));
    if (fix && fix->status == CCL_FIX_MADE && (!job->transforms || fix->speedup) &&
        (fix->reason = objection_to(fix, candidate)))
        fix->status = CCL_FIX_REFUSED;
    return fix;
}

static GString *text_of(const struct ccl_draft *draft, struct ccl_kernel_key key)
{
    const struct ccl_source *source = ccl_draft_kernel(draft, key)->span.source;

    return g_string_new_len(source->text, source->n_bytes);
}

/* Without times the first that passes wins, and with them the fastest. Return whether one did. */
static bool choose(struct search *search, struct ccl_candidates *candidates)
{
    struct ccl_verifier *verifier =
        candidates->list->len
            ? ccl_verifier_new(&search->setup, ccl_draft_source(search->draft), search->error)
            : NULL;
    struct ccl_candidate *winner = NULL;
    struct ccl_fix *best = NULL;

    for (unsigned i = 0; verifier && !*search->error && i < candidates->list->len &&
                         (!best || best->speedup || search->job->verification.bundle);
         i++) {
        struct ccl_candidate *candidate = &g_array_index(candidates->list, struct ccl_candidate, i);
        struct ccl_fix *fix = verify(search, verifier, candidate, candidates->has_unseen_launches);

        if (fix && fix->status == CCL_FIX_MADE && (!best || fix->speedup > best->speedup)) {
            g_clear_pointer(&best, free_fix);
            best = g_steal_pointer(&fix);
            winner = candidate;
        } else if (fix && fix->reason) {
            ccl_candidates_reject(candidates, candidate, fix->reason);
            candidates->has_broken_one |= fix->status == CCL_FIX_FAILED;
        }
        g_clear_pointer(&fix, free_fix);
    }
    g_clear_pointer(&verifier, ccl_verifier_free);
    if (!best)
        return false;
    best->before = text_of(search->draft, search->key);
    best->after = text_of(winner->draft, search->key);
    g_ptr_array_add(search->fixes, best);
    ccl_draft_free(search->draft);
    search->draft = g_steal_pointer(&winner->draft);
    return true;
}

static void give_reasons(struct search *search, struct ccl_candidates *candidates,
                         const struct ccl_finding *finding)
{
    struct ccl_fix *fix = new_fix(search, candidates->transform);

    fix->status = candidates->has_broken_one ? CCL_FIX_FAILED : CCL_FIX_REFUSED;
    if (!candidates->reasons->len)
        g_ptr_array_add(candidates->reasons,
                        g_strdup_printf("no rewrite %sfits line %u%s%s",
                                        search->job->transforms ? "that was asked for " : "",
                                        ccl_span_position(finding->span).line, finding->help ? "; " : "",
                                        finding->help ? finding->help : ""));
    g_ptr_array_add(candidates->reasons, NULL);
    fix->reason = g_strjoinv(". ", (char **)candidates->reasons->pdata);
    g_ptr_array_add(search->fixes, fix);
}

bool ccl_fix_job_takes_clean_kernels(const char *const *transforms)
{
    for (const struct ccl_transform *transform = ccl_transforms; transforms && transform->name; transform++)
        if ((transform->overhead == CCL_NEEDS_TIMING || g_str_equal(transform->name, CCL_WARP_SPECIALIZE)) &&
            g_strv_contains(transforms, transform->name))
            return true;
    return false;
}

static void fix_kernel(struct search *search)
{
    bool is_changed = true;

    for (int n = 0; is_changed && !*search->error && n < MAX_REWRITES_PER_KERNEL; n++) {
        g_autoptr(GPtrArray) findings = ccl_draft_findings(search->draft, search->job, search->key,
                                                           search->job->transforms ? CCL_NOTE : CCL_WARNING);

        if (!findings->len && (n || !ccl_fix_job_takes_clean_kernels(search->job->transforms)))
            return;
        struct ccl_candidates candidates = ccl_candidates_find(search->job, search->draft, search->key);

        is_changed = choose(search, &candidates);
        if (!is_changed && (!n || candidates.has_broken_one) && (findings->len || candidates.reasons->len))
            give_reasons(search, &candidates, findings->len ? findings->pdata[0] : NULL);
        ccl_candidates_clear(&candidates);
    }
}

static int in_source_order(gconstpointer left, gconstpointer right)
{
    const struct ccl_function *a = *(const struct ccl_function *const *)left,
                              *b = *(const struct ccl_function *const *)right;
    int order = strcmp(a->span.source->path, b->span.source->path);

    return order ? order
                 : (a->name_span.begin > b->name_span.begin) - (a->name_span.begin < b->name_span.begin);
}

static GArray *kernels_to_fix(const struct ccl_draft *draft, bool takes_all)
{
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    GArray *keys = g_array_new(FALSE, FALSE, sizeof(struct ccl_kernel_key));

    for (unsigned i = 0; i < draft->report->findings->len; i++)
        g_ptr_array_add(kernels, (gpointer)((const struct ccl_finding *)draft->report->findings->pdata[i])
                                     ->kernel->behaviour->kernel);
    for (unsigned i = 0; takes_all && i < draft->analysis->kernels->len; i++)
        g_ptr_array_add(kernels,
                        (gpointer)((const struct ccl_kernel_facts *)draft->analysis->kernels->pdata[i])
                            ->behaviour->kernel);
    g_ptr_array_sort(kernels, in_source_order);
    for (unsigned i = 0; i < kernels->len; i++) {
        struct ccl_kernel_key key = ccl_draft_key(draft, kernels->pdata[i]);

        if (!i || in_source_order((gconstpointer)&kernels->pdata[i - 1], (gconstpointer)&kernels->pdata[i]))
            g_array_append_val(keys, key);
    }
    return keys;
}

static void locate_fixes(GPtrArray *fixes, const GArray *keys, const struct ccl_draft *last)
{
    for (unsigned k = 0, f = 0; k < keys->len; k++) {
        struct ccl_kernel_key key = g_array_index(keys, struct ccl_kernel_key, k);
        const struct ccl_function *kernel = ccl_draft_kernel(last, key);

        for (; f < fixes->len; f++) {
            struct ccl_fix *fix = fixes->pdata[f];

            if (fix->line != key.first_line || fix->path != key.path)
                break;
            fix->line_after = kernel ? ccl_span_position(kernel->name_span).line : fix->line;
        }
    }
}

GPtrArray *ccl_fixes_find(const struct ccl_fix_job *job, GError **error)
{
    const struct ccl_input *input = &job->input;
    g_autoptr(GPtrArray) fixes = g_ptr_array_new_with_free_func(free_fix);
    g_autoptr(GError) trouble = NULL;
    struct search search = {job,
                            {input->flags, input->toolkit, input->arch, job->hints, input->uses_cache},
                            ccl_draft_new(job, NULL, NULL, NULL, job->kernels),
                            .fixes = fixes,
                            .error = &trouble};
    g_autoptr(GArray) keys =
        search.draft ? kernels_to_fix(search.draft, ccl_fix_job_takes_clean_kernels(job->transforms)) : NULL;

    for (unsigned i = 0; search.draft && !trouble && i < keys->len; i++) {
        struct ccl_draft *previous = search.draft;

        search.key = g_array_index(keys, struct ccl_kernel_key, i);
        if (fixes->len) { /* the draft may have been linted for another kernel alone */
            search.draft = ccl_draft_new(job, previous, NULL, NULL, job->kernels);
            ccl_draft_free(previous);
        }
        if (search.draft)
            fix_kernel(&search);
    }
    if (search.draft)
        locate_fixes(fixes, keys, search.draft);
    ccl_draft_free(search.draft);
    if (!trouble)
        return g_steal_pointer(&fixes);
    g_propagate_error(error, g_steal_pointer(&trouble));
    return NULL;
}
