#include "cli/lint_file.h"
#include "cli/records.h"
#include "cli/selection.h"
#include "rules/suppression.h"

enum { DEFAULT_ARCH = 80 };

static json_t *used_parameters(const struct ccl_options *options, const struct ccl_analysis *analysis)
{
    json_t *names = json_object();

    for (unsigned k = 0; k < analysis->behaviours->len; k++) {
        const struct ccl_behaviour *behaviour = analysis->behaviours->pdata[k];

        for (unsigned i = 0; i < behaviour->parameters->len; i++)
            if (g_hash_table_contains(options->hints.values,
                                      ((ccl_value)behaviour->parameters->pdata[i])->name))
                json_object_set_new(names, ((ccl_value)behaviour->parameters->pdata[i])->name, json_true());
    }
    return names;
}

static void add_program(json_t *result, const struct ccl_inputs *inputs, const struct ccl_program *program)
{
    for (unsigned i = 0; i < program->skipped->len; i++)
        json_array_append_new(json_object_get(result, "skipped"),
                              ccl_record_skipped(inputs, program->skipped->pdata[i]));
    for (unsigned i = 0; i < program->messages->len; i++)
        json_array_append_new(json_object_get(result, "messages"),
                              ccl_json_text(program->messages->pdata[i]));
    for (unsigned i = 1; i < program->sources->len; i++)
        json_array_append_new(json_object_get(result, "includes"),
                              ccl_json_take_text(ccl_inputs_show(
                                  inputs, ((const struct ccl_source *)program->sources->pdata[i])->path)));
}

/* An error anywhere may have cost a launch, an instantiation or a call. */
static bool is_complete(const struct ccl_program *program)
{
    return !program->errors->len && !program->skipped->len && !program->messages->len;
}

/* Another file may need a header's comment, so those that may be in use are listed for the merge. */
static void add_suppressions(const struct ccl_lint_task *task, const struct ccl_analysis *analysis,
                             const struct ccl_source *source, const GArray *all, json_t *result)
{
    bool is_header = task->file->is_header || source != analysis->program->sources->pdata[0];
    bool sees_all_users =
        is_complete(analysis->program) && (!is_header || ccl_inputs_hold(task->inputs, source->path));
    g_autofree guint8 *survey = all->len ? ccl_suppressions_survey(analysis, source, sees_all_users) : NULL;

    for (unsigned i = 0; i < all->len; i++) {
        const struct ccl_suppression *suppression = &g_array_index(all, struct ccl_suppression, i);
        bool is_needed;
        g_autofree char *fault = ccl_suppression_fault(suppression, survey, &is_needed);

        if (fault)
            json_array_append_new(json_object_get(result, "findings"),
                                  ccl_record_unused(task->inputs, suppression->span, fault));
        else if (is_needed || !sees_all_users)
            json_array_append_new(json_object_get(result, "needed_suppressions"),
                                  ccl_record_locate(task->inputs, suppression->span, json_object()));
    }
}

static void check_suppressions(const struct ccl_lint_task *task, const struct ccl_analysis *analysis,
                               struct ccl_report *report, json_t *result)
{
    json_object_set_new(result, "needed_suppressions", json_array());
    for (unsigned i = 0; i < analysis->program->sources->len; i++) {
        const struct ccl_source *source = analysis->program->sources->pdata[i];

        if (source->is_reported)
            add_suppressions(task, analysis, source, ccl_report_suppressions(report, source), result);
    }
}

bool ccl_result_may_lack_headers(const json_t *result)
{
    return json_object_get(result, "error") || (json_is_true(json_object_get(result, "has_errors")) &&
                                                json_array_size(json_object_get(result, "messages")));
}

static json_t *lint_program(const struct ccl_lint_task *task, struct ccl_program *program)
{
    const struct ccl_options *options = task->options;
    struct ccl_analysis *analysis =
        ccl_analysis_new(program, &options->hints, (const char *const *)options->kernels);
    struct ccl_report *report = ccl_report_new(analysis);
    json_t *result = json_pack("{s[] s[] s[] s[] s[] so}", "kernels", "findings", "skipped", "messages",
                               "includes", "parameters", used_parameters(options, analysis));

    for (unsigned i = 0; i < analysis->kernels->len; i++)
        json_array_append_new(json_object_get(result, "kernels"),
                              ccl_record_kernel(task->inputs, analysis->kernels->pdata[i]));
    for (unsigned i = 0; i < report->findings->len; i++)
        json_array_append_new(json_object_get(result, "findings"),
                              ccl_record_finding(task->inputs, report->findings->pdata[i]));
    add_program(result, task->inputs, program);
    json_object_update_new(result, json_pack("{sb sb sb}", "is_complete", is_complete(program), "has_errors",
                                             program->errors->len > 0, "is_header", task->file->is_header));
    if (!options->kernels && !g_hash_table_contains(options->hidden_rules, CCL_UNUSED_SUPPRESSION))
        check_suppressions(task, analysis, report, result);
    if (task->add_details)
        task->add_details(task, analysis, report, result);
    ccl_findings_select(options, result);
    if (options->dump) {
        GString *dump = g_string_new("");

        ccl_analysis_dump(analysis, options->dump, dump);
        json_object_set_new(result, "dump", ccl_json_take_text(g_string_free(dump, FALSE)));
    }
    ccl_report_free(report);
    ccl_analysis_free(analysis);
    return result;
}

struct ccl_input ccl_lint_input(const struct ccl_lint_task *task, const GString *text)
{
    /* The worker is the recovery, and its stack is larger than that of libclang's own thread. */
    g_setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", TRUE);
    g_setenv("LIBCLANG_NOTHREADS", "1", TRUE);
    return (struct ccl_input){
        .path = task->file->path,
        .text = text->str,
        .n_bytes = text->len,
        .flags = task->flags,
        .toolkit = task->toolkit,
        .arch = task->options->arch ? task->options->arch
                : task->flags->arch ? task->flags->arch
                                    : DEFAULT_ARCH,
        .uses_cache = !task->options->skips_cache,
        .reported_folders = (char *const *)task->inputs->roots->pdata,
        .overlays = task->overlays,
        .excluded = task->options->excluded,
    };
}

struct ccl_program *ccl_lint_read(const struct ccl_lint_task *task, GError **error)
{
    g_autoptr(GString) text = ccl_file_read(task->file, error);
    struct ccl_input input = text ? ccl_lint_input(task, text) : (struct ccl_input){0};

    return text ? ccl_frontend_read(&input, error) : NULL;
}

json_t *ccl_lint_text(const struct ccl_lint_task *task, const GString *text)
{
    g_autoptr(GError) error = NULL;
    struct ccl_input input = ccl_lint_input(task, text);
    struct ccl_program *program = ccl_frontend_read(&input, &error);
    json_t *result =
        program ? lint_program(task, program) : json_pack("{so}", "error", ccl_json_text(error->message));

    ccl_program_free(program);
    return result;
}

json_t *ccl_lint_file(void *data)
{
    const struct ccl_lint_task *task = data;
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) text = ccl_file_read(task->file, &error);

    return text ? ccl_lint_text(task, text) : json_pack("{so}", "error", ccl_json_text(error->message));
}
