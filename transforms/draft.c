#include "transforms/draft.h"

static void free_text(gpointer text)
{
    g_string_free(text, TRUE);
}

static void copy_text(gpointer path, gpointer text, gpointer texts)
{
    g_hash_table_insert(texts, g_strdup(path),
                        g_string_new_len(((GString *)text)->str, (gssize)((GString *)text)->len));
}

struct ccl_draft *ccl_draft_new(const struct ccl_fix_job *job, const struct ccl_draft *previous,
                                const char *path, const GString *text, const char *const *kernels)
{
    struct ccl_draft *draft = g_new0(struct ccl_draft, 1);
    struct ccl_input input = job->input;

    draft->texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_text);
    if (input.overlays)
        g_hash_table_foreach(input.overlays, copy_text, draft->texts);
    copy_text((gpointer)input.path, &(GString){(char *)input.text, input.n_bytes, 0}, draft->texts);
    if (previous)
        g_hash_table_foreach(previous->texts, copy_text, draft->texts);
    if (path)
        copy_text((gpointer)path, (gpointer)text, draft->texts);
    const GString *first = g_hash_table_lookup(draft->texts, input.path);

    input.text = first->str;
    input.n_bytes = first->len;
    input.overlays = draft->texts;
    draft->program = ccl_frontend_read(&input, NULL);
    if (!draft->program) {
        ccl_draft_free(draft);
        return NULL;
    }
    draft->analysis = ccl_analysis_new(draft->program, job->hints, kernels);
    draft->report = ccl_report_new(draft->analysis);
    return draft;
}

void ccl_draft_free(struct ccl_draft *draft)
{
    if (!draft)
        return;
    ccl_report_free(draft->report);
    ccl_analysis_free(draft->analysis);
    ccl_program_free(draft->program);
    g_hash_table_unref(draft->texts);
    g_free(draft);
}

struct ccl_verify_source ccl_draft_source(const struct ccl_draft *draft)
{
    const struct ccl_source *first = draft->program->sources->pdata[0];

    return (struct ccl_verify_source){first->path, first->text, first->n_bytes, draft->texts};
}

struct ccl_kernel_key ccl_draft_key(const struct ccl_draft *draft, const struct ccl_function *kernel)
{
    g_autoptr(GHashTable) before = g_hash_table_new(NULL, NULL);

    for (unsigned i = 0; i < draft->program->kernels->len; i++) {
        const struct ccl_function *other = draft->program->kernels->pdata[i];

        if (other->span.source == kernel->span.source && other->name_span.begin < kernel->name_span.begin &&
            g_str_equal(other->name, kernel->name))
            g_hash_table_add(before, GUINT_TO_POINTER(other->name_span.begin));
    }
    return (struct ccl_kernel_key){g_intern_string(kernel->name), g_intern_string(kernel->span.source->path),
                                   g_hash_table_size(before), ccl_span_position(kernel->name_span).line};
}

const struct ccl_function *ccl_draft_kernel(const struct ccl_draft *draft, struct ccl_kernel_key key)
{
    for (unsigned i = 0; i < draft->program->kernels->len; i++) {
        const struct ccl_function *kernel = draft->program->kernels->pdata[i];

        if (g_str_equal(kernel->name, key.name) && g_str_equal(kernel->span.source->path, key.path) &&
            ccl_draft_key(draft, kernel).n_namesakes_before == key.n_namesakes_before)
            return kernel;
    }
    return NULL;
}

GPtrArray *ccl_draft_findings(const struct ccl_draft *draft, const struct ccl_fix_job *job,
                              struct ccl_kernel_key key, enum ccl_severity severity)
{
    const struct ccl_function *kernel = ccl_draft_kernel(draft, key);
    GPtrArray *findings = g_ptr_array_new();

    for (unsigned i = 0; kernel && i < draft->report->findings->len; i++) {
        const struct ccl_finding *finding = draft->report->findings->pdata[i];

        if (ccl_severity_as_chosen(job->severities, finding->rule, finding->severity) >= severity &&
            !g_hash_table_contains(job->hidden_rules, finding->rule->name) &&
            ccl_kernel_is_at(finding->kernel->behaviour->kernel, kernel->name_span))
            g_ptr_array_add(findings, (gpointer)finding);
    }
    return findings;
}
