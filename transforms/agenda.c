#include "transforms/agenda.h"

static bool is_note_of(const struct ccl_transform *transform, const struct ccl_finding *finding)
{
    return !g_strcmp0(transform->note, finding->rule->name);
}

static bool is_note_of_extra(const struct ccl_finding *finding)
{
    for (const struct ccl_transform *transform = ccl_transforms; transform->name; transform++)
        if (is_note_of(transform, finding))
            return true;
    return false;
}

GPtrArray *ccl_agenda_faults(const struct ccl_fix_job *job, const struct ccl_draft *draft,
                             struct ccl_kernel_key key)
{
    GPtrArray *findings = ccl_draft_findings(draft, job, key, job->transforms ? CCL_NOTE : CCL_WARNING);

    for (unsigned i = findings->len; i-- > 0;)
        if (is_note_of_extra(findings->pdata[i]))
            g_ptr_array_remove_index(findings, i);
    return findings;
}

static bool is_asked_for(const char *const *names, const struct ccl_transform *transform)
{
    return names && g_strv_contains(names, transform->name);
}

bool ccl_fix_job_takes_clean_kernels(const char *const *transforms)
{
    for (const struct ccl_transform *transform = ccl_transforms; transform->name; transform++)
        if (transform->traits & CCL_NEEDS_NO_FAULT && is_asked_for(transforms, transform))
            return true;
    return false;
}

bool ccl_fix_job_takes_all(const struct ccl_fix_job *job)
{
    return job->transforms ? job->kernels || ccl_fix_job_takes_clean_kernels(job->transforms)
                           : job->permissions.can_time;
}

ccl_forms ccl_agenda_cures(const struct ccl_fix_job *job, const struct ccl_draft *draft,
                           struct ccl_kernel_key key, bool is_untouched)
{
    g_autoptr(GPtrArray) faults = ccl_agenda_faults(job, draft, key);
    ccl_forms forms = 0;

    for (const struct ccl_transform *transform = ccl_transforms; transform->name; transform++) {
        bool is_asked = is_asked_for(job->transforms, transform);

        if (transform->overhead != CCL_NEEDS_TIMING &&
            (faults->len ? is_asked || !job->transforms
                         : is_asked && is_untouched && transform->traits & CCL_NEEDS_NO_FAULT))
            forms |= ccl_form_of(transform);
    }
    return forms;
}

/* Only the compiler knows whether a kernel spills, so that is asked later, of one that the rewrite fits. */
static bool is_worth_timing(const struct ccl_transform *transform, const GPtrArray *findings)
{
    for (unsigned i = 0; i < findings->len; i++)
        if (is_note_of(transform, findings->pdata[i]))
            return true;
    return transform->traits & CCL_CURES_SPILLS;
}

ccl_forms ccl_agenda_extras(const struct ccl_fix_job *job, const struct ccl_draft *draft,
                            struct ccl_kernel_key key)
{
    g_autoptr(GPtrArray) findings = ccl_draft_findings(draft, job, key, CCL_NOTE);
    ccl_forms forms = 0;

    for (const struct ccl_transform *transform = ccl_transforms; transform->name; transform++)
        if (transform->overhead == CCL_NEEDS_TIMING &&
            (job->transforms ? is_asked_for(job->transforms, transform)
                             : job->permissions.can_time && is_worth_timing(transform, findings)))
            forms |= ccl_form_of(transform);
    return forms;
}

/* Unless a cure was asked for, a note about waste is beside the point. */
const struct ccl_finding *ccl_agenda_first_concern(const struct ccl_fix_job *job,
                                                   const struct ccl_draft *draft, struct ccl_kernel_key key)
{
    g_autoptr(GPtrArray) faults = ccl_agenda_cures(job, draft, key, false)
                                      ? ccl_agenda_faults(job, draft, key)
                                      : ccl_draft_findings(draft, job, key, CCL_WARNING);
    g_autoptr(GPtrArray) all = ccl_draft_findings(draft, job, key, CCL_NOTE);

    for (const struct ccl_transform *transform = ccl_transforms; transform->name; transform++)
        for (unsigned i = 0; is_asked_for(job->transforms, transform) && i < all->len; i++)
            if (is_note_of(transform, all->pdata[i]))
                return all->pdata[i];
    return faults->len ? faults->pdata[0] : NULL;
}
