/* Choosing one of a kernel's candidates, and going on from its result. */
#include "transforms/appraisal.h"

enum { MAX_REWRITES_PER_KERNEL = 6 };

#define MODEL_MARGIN 0.9

struct search {
    const struct ccl_fix_job *job;
    struct ccl_verify_setup setup;
    struct ccl_draft *draft;
    struct ccl_kernel_key key;
    ccl_forms applied; /* to that kernel */
    GPtrArray *fixes;
    GError **error;
    bool is_passed_over; /* the kernel has no use for the one rewrite that was asked for */
};

static GString *text_of(const struct ccl_draft *draft, struct ccl_kernel_key key)
{
    const struct ccl_source *source = ccl_draft_kernel(draft, key)->span.source;

    return g_string_new_len(source->text, source->n_bytes);
}

/* Unasked, a cure for spills is for kernels that spill. */
static bool is_needless(const struct ccl_appraiser *appraiser, const struct ccl_candidate *candidate)
{
    return candidate->transform->traits & CCL_CURES_SPILLS && !appraiser->job->transforms &&
           !ccl_verifier_finds_spills(appraiser->verifier, appraiser->key.name);
}

struct choice {
    struct ccl_candidate *candidate;
    struct ccl_fix *fix;
};

/* Forms of one rewrite that leave as many warnings at the same overhead: nothing but time tells them apart.
 */
static bool are_rivals(const struct ccl_candidate *a, const struct ccl_candidate *b)
{
    return g_str_equal(a->transform->name, b->transform->name) &&
           a->transform->overhead == b->transform->overhead && a->n_warnings == b->n_warnings;
}

static bool is_well_under(uint64_t n_cycles, uint64_t n_other_cycles)
{
    return n_cycles && (double)n_cycles < MODEL_MARGIN * (double)n_other_cycles;
}

/* Each rival costs a verification. The simplest cure has none if the model agrees that it helps. */
static bool invites_rivals(struct choice best)
{
    const struct ccl_transform *transform = best.candidate->transform;

    return best.fix->cycles_after && !(transform->traits & CCL_PICKS_ITS_FORM) &&
           (transform->overhead == CCL_NEEDS_TIMING ||
            !is_well_under(best.fix->cycles_after, best.fix->cycles_before));
}

/* Without times, only its rivals can beat the first that passes. */
static bool could_beat(const struct ccl_candidate *candidate, struct choice best)
{
    return !best.fix || best.fix->speedup || (invites_rivals(best) && are_rivals(candidate, best.candidate));
}

/* The model is rough, so it overturns the simpler form only by a margin, and on the same launch. */
static bool beats(struct choice other, struct choice best)
{
    if (!best.fix || best.fix->speedup || other.fix->speedup)
        return !best.fix || other.fix->speedup > best.fix->speedup;
    return could_beat(other.candidate, best) && other.fix->cycles_before == best.fix->cycles_before &&
           is_well_under(other.fix->cycles_after, best.fix->cycles_after);
}

static struct choice choose(const struct search *search, const struct ccl_appraiser *appraiser,
                            struct ccl_candidates *candidates)
{
    struct choice best = {0};

    for (unsigned i = 0; !*search->error && i < candidates->list->len; i++) {
        struct ccl_candidate *candidate = &g_array_index(candidates->list, struct ccl_candidate, i);
        struct ccl_fix *fix = (search->job->verification.bundle || could_beat(candidate, best)) &&
                                      !is_needless(appraiser, candidate)
                                  ? ccl_appraise(appraiser, candidate, search->error)
                                  : NULL;

        if (fix && fix->status == CCL_FIX_MADE && beats((struct choice){candidate, fix}, best)) {
            g_clear_pointer(&best.fix, ccl_fix_free);
            best = (struct choice){candidate, g_steal_pointer(&fix)};
        } else if (fix && fix->reason) {
            ccl_candidates_reject(candidates, candidate, fix->reason);
            candidates->has_broken_one |= fix->status == CCL_FIX_FAILED;
        }
        g_clear_pointer(&fix, ccl_fix_free);
    }
    return best;
}

static bool apply_best(struct search *search, struct ccl_candidates *candidates)
{
    struct ccl_appraiser appraiser = {search->job, search->draft, NULL, search->key,
                                      candidates->has_unseen_launches};

    if (candidates->list->len)
        appraiser.verifier = ccl_verifier_new(&search->setup, ccl_draft_source(search->draft), search->error);
    struct choice best = choose(search, &appraiser, candidates);

    ccl_verifier_free(appraiser.verifier);
    if (!best.fix)
        return false;
    best.fix->before = text_of(search->draft, search->key);
    best.fix->after = text_of(best.candidate->draft, search->key);
    g_ptr_array_add(search->fixes, best.fix);
    ccl_draft_free(search->draft);
    search->draft = g_steal_pointer(&best.candidate->draft);
    search->applied |= ccl_form_of(best.candidate->transform);
    return true;
}

static void give_reason(struct search *search, const char *transform, enum ccl_fix_status status,
                        char *reason)
{
    struct ccl_fix *fix = ccl_fix_new(search->key, transform);

    fix->status = status;
    fix->reason = reason;
    g_ptr_array_add(search->fixes, fix);
}

static void give_reasons(struct search *search, struct ccl_candidates *candidates)
{
    g_ptr_array_add(candidates->reasons, NULL);
    give_reason(search, candidates->transform, candidates->has_broken_one ? CCL_FIX_FAILED : CCL_FIX_REFUSED,
                g_strjoinv(". ", (char **)candidates->reasons->pdata));
}

/* Apply one of those forms, and return whether that was done. "owes_reasons" is false where the user expects
 * no rewrite, so that only one which we spent a run on, or got wrong, is worth a line. */
static bool take_step(struct search *search, ccl_forms forms, bool owes_reasons)
{
    if (!forms || *search->error)
        return false;
    struct ccl_candidates candidates = ccl_candidates_among(search->job, search->draft, search->key, forms);
    bool is_changed = apply_best(search, &candidates);

    search->is_passed_over =
        candidates.has_needless_one && search->job->transforms && !search->job->transforms[1];
    if (!is_changed && candidates.reasons->len &&
        (owes_reasons || candidates.has_broken_one || candidates.has_dropped_extra))
        give_reasons(search, &candidates);
    ccl_candidates_clear(&candidates);
    return is_changed;
}

/* For a kernel that no rewrite took or refused. */
static void explain_silence(struct search *search)
{
    const struct ccl_fix_job *job = search->job;
    const struct ccl_finding *first = ccl_agenda_first_concern(job, search->draft, search->key);
    const char *asked = job->transforms ? "that was asked for " : "";

    if (first)
        give_reason(search, NULL, CCL_FIX_REFUSED,
                    g_strdup_printf("no rewrite %sfits line %u%s%s", asked,
                                    ccl_span_position(first->span).line, first->help ? "; " : "",
                                    first->help ? first->help : ""));
    else if (job->kernels && job->transforms)
        give_reason(search, NULL, CCL_FIX_REFUSED,
                    g_strdup("no rewrite that was asked for fits this kernel"));
}

static void fix_kernel(struct search *search)
{
    const struct ccl_fix_job *job = search->job;
    unsigned n_before = search->fixes->len;

    search->applied = 0;
    search->is_passed_over = false;
    if (job->accepted_kernels && !job->kernels && g_strv_contains(job->accepted_kernels, search->key.name))
        return;
    for (int n = 0; n < MAX_REWRITES_PER_KERNEL; n++)
        if (!take_step(search, ccl_agenda_cures(job, search->draft, search->key, !n), !n))
            break;
    if (search->fixes->len == n_before && !job->transforms)
        explain_silence(search);
    bool owes_reasons = job->transforms || (job->kernels && search->fixes->len == n_before);

    while (take_step(search, ccl_agenda_extras(job, search->draft, search->key) & ~search->applied,
                     owes_reasons))
        owes_reasons = false;
    if (search->fixes->len == n_before && job->transforms && !search->is_passed_over)
        explain_silence(search);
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
    g_autoptr(GPtrArray) fixes = g_ptr_array_new_with_free_func((GDestroyNotify)ccl_fix_free);
    g_autoptr(GError) trouble = NULL;
    struct search search = {job,
                            {input->flags, input->toolkit, input->arch, job->hints, input->uses_cache},
                            ccl_draft_new(job, NULL, NULL, NULL, job->kernels),
                            .fixes = fixes,
                            .error = &trouble};
    g_autoptr(GArray) keys = search.draft ? kernels_to_fix(search.draft, ccl_fix_job_takes_all(job)) : NULL;

    for (unsigned i = 0; search.draft && !trouble && i < keys->len; i++) {
        struct ccl_draft *previous = search.draft;

        search.key = g_array_index(keys, struct ccl_kernel_key, i);
        if (search.applied) { /* the draft has been linted for the last kernel alone */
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
