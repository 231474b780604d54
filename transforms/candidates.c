#include "transforms/candidates.h"

struct search {
    const struct ccl_fix_job *job;
    const struct ccl_draft *draft;
    struct ccl_kernel_key key;
    struct ccl_subject *subject;
    struct ccl_candidates *candidates;
};

static void refuse(struct ccl_candidates *candidates, const struct ccl_transform *transform,
                   const char *reason)
{
    for (unsigned i = 0; i < candidates->reasons->len; i++)
        if (g_str_has_suffix(candidates->reasons->pdata[i], reason))
            return;
    if (!candidates->reasons->len)
        candidates->transform = transform ? transform->name : NULL;
    g_ptr_array_add(candidates->reasons,
                    transform ? g_strdup_printf("%s: %s", transform->name, reason) : g_strdup(reason));
}

void ccl_candidates_reject(struct ccl_candidates *candidates, const struct ccl_candidate *candidate,
                           const char *reason)
{
    if (candidate == &g_array_index(candidates->list, struct ccl_candidate, 0) && !candidates->has_broken_one)
        g_ptr_array_set_size(candidates->reasons, 0);
    candidates->has_dropped_extra |= candidate->transform->overhead == CCL_NEEDS_TIMING;
    refuse(candidates, candidate->transform, reason);
}

/* A template stays one text, so all its instantiations have to come to the same edits. */
static GString *plan_all(const struct search *search, struct ccl_candidate *candidate)
{
    g_autoptr(GString) text = NULL;

    for (unsigned i = 0; i < search->subject->behaviours->len; i++) {
        struct ccl_plan *plan = ccl_plan_new(search->subject, search->subject->behaviours->pdata[i]);
        g_autoptr(GString) own = candidate->transform->plan(plan) && ccl_plan_keeps_comments(plan)
                                     ? ccl_edits_apply(plan->edits, search->subject->span.source)
                                     : NULL;
        const char *reason = !own ? plan->refusal
                             : text && !g_string_equal(text, own)
                                 ? "its instantiations need different rewrites"
                                 : NULL;

        candidate->checks_overlap |= plan->checks_overlap;
        candidate->checks_alignment |= plan->checks_alignment;
        candidate->changes_rounding |= plan->changes_rounding;
        candidate->modelled_gain = plan->modelled_gain;
        candidate->copy_name = g_intern_string(plan->copy_name);
        if (reason && plan->is_needless && !search->job->kernels)
            search->candidates->has_needless_one = true;
        else if (reason)
            refuse(search->candidates, candidate->transform, reason);
        ccl_plan_free(plan);
        if (!own || reason)
            return NULL;
        text = text ? text : g_steal_pointer(&own);
    }
    return g_steal_pointer(&text);
}

/* Stores weigh a little more, so that no two versions of a kernel are each better than the other. */
static double waste_of(const GPtrArray *findings)
{
    double waste = 0;

    for (unsigned i = 0; i < findings->len; i++) {
        const struct ccl_finding *finding = findings->pdata[i];

        waste +=
            finding->traffic ? finding->weight * (finding->traffic->access->op == CCL_LOAD ? 1 : 1.01) : 0;
    }
    return waste;
}

static bool are_alike(const struct ccl_finding *a, const struct ccl_finding *b)
{
    return a->rule == b->rule &&
           (!a->traffic || (g_str_equal(a->traffic->access->array, b->traffic->access->array) &&
                            (strstr(a->ops, b->ops) || strstr(b->ops, a->ops))));
}

static bool has_like(const GPtrArray *findings, const struct ccl_finding *finding)
{
    for (unsigned i = 0; i < findings->len; i++)
        if (are_alike(findings->pdata[i], finding))
            return true;
    return false;
}

static const struct ccl_finding *first_new(const GPtrArray *before, const GPtrArray *after)
{
    for (unsigned i = 0; i < after->len; i++)
        if (!has_like(before, after->pdata[i]))
            return after->pdata[i];
    return NULL;
}

/* Whether coalescing the accesses that no longer have a finding saves half of the kernel's sectors. */
static bool halves_sectors(const GPtrArray *before, const GPtrArray *after)
{
    const GArray *all = ((const struct ccl_finding *)before->pdata[0])->kernel->traffic;
    double n_sectors = 0, n_saved = 0;

    for (const struct ccl_traffic *traffic = (const struct ccl_traffic *)all->data;
         traffic < (const struct ccl_traffic *)all->data + all->len; traffic++) {
        bool is_counted = traffic->access->space == CCL_SPACE_GLOBAL && ccl_traffic_is_decided(traffic),
             is_cured = ccl_traffic_is_wasteful(traffic);

        for (unsigned i = 0; i < after->len; i++) {
            const struct ccl_traffic *left = ((const struct ccl_finding *)after->pdata[i])->traffic;

            is_cured &= !left || !g_str_equal(left->access->array, traffic->access->array);
        }
        n_sectors += is_counted ? traffic->n_requests * traffic->actual : 0;
        n_saved += is_counted && is_cured ? traffic->n_requests * (traffic->actual - traffic->ideal) : 0;
    }
    return 2 * n_saved >= n_sectors;
}

static unsigned count_of_rule(const GPtrArray *findings, const struct ccl_rule *rule)
{
    unsigned n = 0;

    for (unsigned i = 0; i < findings->len; i++)
        n += ((const struct ccl_finding *)findings->pdata[i])->rule == rule;
    return n;
}

/* An extra may repeat an access that has a warning, or rename its array, but not both. */
static char *objection_to_extra(const struct search *search, const struct ccl_candidate *candidate)
{
    g_autoptr(GPtrArray) before = ccl_draft_findings(search->draft, search->job, search->key, CCL_WARNING);
    g_autoptr(GPtrArray) after = ccl_draft_findings(candidate->draft, search->job, search->key, CCL_WARNING);

    for (unsigned i = 0; i < after->len; i++) {
        const struct ccl_finding *finding = after->pdata[i];

        if (!has_like(before, finding) &&
            count_of_rule(after, finding->rule) > count_of_rule(before, finding->rule))
            return g_strdup_printf("it would add a finding of %s: %s", finding->rule->name, finding->summary);
    }
    return NULL;
}

/* Why the cost model does not want the candidate, or NULL. */
static char *objection_to(const struct search *search, struct ccl_candidate *candidate)
{
    const struct ccl_fix_job *job = search->job;
    unsigned traits = candidate->transform->traits;

    if (candidate->transform->overhead == CCL_NEEDS_TIMING)
        return objection_to_extra(search, candidate);
    g_autoptr(GPtrArray) before = ccl_agenda_faults(job, search->draft, search->key);
    g_autoptr(GPtrArray) after = ccl_agenda_faults(job, candidate->draft, search->key);
    const struct ccl_finding *worse = job->transforms ? NULL : first_new(before, after);

    /* A note must not overrule a rewrite's own choice of form. */
    candidate->n_warnings = job->transforms && traits & CCL_PICKS_ITS_FORM ? 0 : after->len;
    candidate->halves_sectors = before->len && halves_sectors(before, after);
    if (worse)
        return g_strdup_printf("it would only move the waste to the %s of `%s`",
                               worse->traffic ? worse->ops : "use",
                               worse->traffic ? worse->traffic->access->array : "threads");
    if (job->transforms ? traits & CCL_COULD_REPEAT && waste_of(after) >= waste_of(before)
                        : after->len >= before->len)
        return g_strdup("it would remove no warning");
    return NULL;
}

static struct ccl_draft *swap_names(const struct search *search, const struct ccl_candidate *candidate,
                                    const GString *text)
{
    struct ccl_source source = {.text = text->str, .n_bytes = text->len};
    struct ccl_edits *edits = ccl_edits_new(ccl_pool_arena(search->subject->pool));
    const char *names[] = {search->key.name, candidate->copy_name};

    for (struct ccl_tokens tokens = {.rest = ccl_span_of_source(&source)}; ccl_tokens_next(&tokens);)
        for (int i = 0; i < 2; i++)
            if (ccl_span_is(tokens.token, names[i]))
                ccl_edits_replace(edits, tokens.token, names[!i]);
    g_autoptr(GString) swapped = ccl_edits_apply(edits, &source);

    return ccl_draft_new(search->job, search->draft, search->key.path, swapped,
                         (const char *const[]){search->key.name, NULL});
}

static void try_transform(const struct search *search, const struct ccl_transform *transform)
{
    struct ccl_candidate candidate = {.transform = transform};
    g_autoptr(GString) text = plan_all(search, &candidate);

    if (!text)
        return;
    candidate.draft = ccl_draft_new(search->job, search->draft, search->key.path, text,
                                    (const char *const[]){search->key.name, NULL});
    const struct ccl_program *old = search->draft->program,
                             *new = candidate.draft ? candidate.draft->program : NULL;
    bool is_broken = !new || new->errors->len > old->errors->len || new->skipped->len;
    g_autofree char *objection =
        is_broken ? g_strdup_printf(
                        "the rewritten kernel does not parse%s%s", new && new->errors->len ? ": " : "",
                        new && new->errors->len ? (const char *)new->errors->pdata[new->errors->len - 1] : "")
                  : objection_to(search, &candidate);

    g_log("candidates", G_LOG_LEVEL_DEBUG, "%s:\n%s", transform->name, text->str);
    search->candidates->has_broken_one |= is_broken;
    if (objection) {
        refuse(search->candidates, transform, objection);
        ccl_draft_free(candidate.draft);
    } else {
        candidate.stand_in = candidate.copy_name ? swap_names(search, &candidate, text) : NULL;
        g_array_append_val(search->candidates->list, candidate);
    }
}

static const char *obstacle_to(const struct search *search)
{
    const struct ccl_subject *subject = search->subject;

    for (unsigned i = 0; i < subject->behaviours->len; i++) {
        const struct ccl_behaviour *behaviour = subject->behaviours->pdata[i];
        const struct ccl_stmt *body = behaviour->kernel->body;

        if (behaviour->kernel->guess_group)
            return "nothing in view instantiates this template, so no rewrite of it can be run; fix a file "
                   "that launches it";
        if (behaviour->error)
            return ccl_arena_printf(ccl_pool_arena(subject->pool),
                                    "it cannot be followed for all values of its constants: %s",
                                    behaviour->error);
        if (!body->n_children || !ccl_stmt_is_braces(body->children[0]) ||
            body->children[0]->span.is_macro_use || body->children[0]->span.source != subject->span.source ||
            !ccl_span_is(
                ccl_span_find(ccl_span_between(subject->span.source, behaviour->kernel->name_span.begin,
                                               subject->span.end),
                              subject->name),
                subject->name))
            return "a macro writes this kernel";
    }
    return NULL;
}

static int fewest_warnings_first(gconstpointer left, gconstpointer right)
{
    const struct ccl_candidate *a = left, *b = right;
    int lateness =
        (a->transform->overhead == CCL_NEEDS_TIMING) - (b->transform->overhead == CCL_NEEDS_TIMING);

    if (lateness)
        return lateness;
    if (a->n_warnings != b->n_warnings)
        return a->n_warnings > b->n_warnings ? 1 : -1;
    if (a->modelled_gain != b->modelled_gain)
        return a->modelled_gain < b->modelled_gain ? 1 : -1;
    return (int)(a->transform - b->transform);
}

static GPtrArray *findings_about_accesses(const struct search *search)
{
    GPtrArray *findings = ccl_agenda_faults(search->job, search->draft, search->key);

    for (unsigned i = findings->len; i-- > 0;)
        if (!((const struct ccl_finding *)findings->pdata[i])->traffic)
            g_ptr_array_remove_index(findings, i);
    return findings;
}

struct ccl_candidates ccl_candidates_among(const struct ccl_fix_job *job, const struct ccl_draft *draft,
                                           struct ccl_kernel_key key, ccl_forms forms)
{
    struct ccl_candidates candidates = {g_array_new(FALSE, FALSE, sizeof(struct ccl_candidate)),
                                        .reasons = g_ptr_array_new_with_free_func(g_free)};
    struct search search = {job, draft, key, NULL, &candidates};

    search.subject = ccl_subject_new(draft->analysis, ccl_draft_kernel(draft, key),
                                     findings_about_accesses(&search), &job->permissions);
    search.subject->max_registers = job->input.flags->max_registers;
    const char *obstacle = obstacle_to(&search);

    if (obstacle)
        refuse(&candidates, NULL, obstacle);
    for (const struct ccl_transform *transform = ccl_transforms; !obstacle && transform->name; transform++)
        if (forms & ccl_form_of(transform))
            try_transform(&search, transform);
    g_array_sort(candidates.list, fewest_warnings_first);
    candidates.has_unseen_launches = !search.subject->launches;
    ccl_subject_free(search.subject);
    return candidates;
}

struct ccl_candidates ccl_candidates_find(const struct ccl_fix_job *job, const struct ccl_draft *draft,
                                          struct ccl_kernel_key key)
{
    return ccl_candidates_among(job, draft, key,
                                ccl_agenda_cures(job, draft, key, true) | ccl_agenda_extras(job, draft, key));
}

void ccl_candidates_clear(struct ccl_candidates *candidates)
{
    for (unsigned i = 0; i < candidates->list->len; i++) {
        ccl_draft_free(g_array_index(candidates->list, struct ccl_candidate, i).draft);
        ccl_draft_free(g_array_index(candidates->list, struct ccl_candidate, i).stand_in);
    }
    g_array_unref(candidates->list);
    g_ptr_array_unref(candidates->reasons);
}
