/* The lint command: sources first, then the headers that none of them includes. */
#include "cli/baseline.h"
#include "cli/commands.h"
#include "cli/fix.h"
#include "cli/merge.h"
#include "cli/output.h"
#include "cli/project.h"
#include "cli/workers.h"
#include "verifier/gpu/local.h"
#include "verifier/scratch/scratch.h"

struct run {
    const struct ccl_options *options;
    struct ccl_inputs *inputs;
    struct ccl_project *project;
    struct ccl_baseline *new_baseline; /* or NULL */
    struct ccl_toolkit toolkit;
    json_t *results, *excluded;
    GHashTable *included;
};

static void set_result(struct run *run, const struct ccl_file *file, json_t *result)
{
    g_autofree char *key = g_utf8_make_valid(file->shown, -1);
    const json_t *includes = json_object_get(result, "includes");

    for (size_t i = 0; i < json_array_size(includes); i++)
        g_hash_table_add(run->included, (gpointer)json_string_value(json_array_get(includes, i)));
    json_object_set_new(run->results, key, result);
}

static json_t *failure(const char *reason)
{
    return json_pack("{so}", "error", ccl_json_text(reason));
}

static void take_result(struct run *run, const struct ccl_lint_task *task, json_t *result)
{
    struct ccl_baseline *baseline = run->new_baseline ? run->new_baseline : task->options->baseline;

    if (baseline)
        ccl_baseline_note(baseline, task, result);
    if (run->new_baseline && json_object_get(result, "findings")) {
        json_array_extend(json_object_get(result, "baselined"), json_object_get(result, "findings"));
        json_array_extend(json_object_get(result, "baselined"), json_object_get(result, "hidden"));
        json_object_update_new(result, json_pack("{s[] s[]}", "findings", "hidden"));
    }
    set_result(run, task->file, result);
    ccl_flags_free(task->flags);
}

static void add_job(struct run *run, const struct ccl_file *file, GArray *jobs)
{
    struct ccl_lint_task task = {
        .options = run->options, .inputs = run->inputs, .toolkit = &run->toolkit, .file = file};
    g_autoptr(GError) error = NULL;

    if (ccl_project_prepare(run->project, &task, &error)) {
        struct ccl_job job = {.label = file->shown, .data = g_memdup2(&task, sizeof task)};

        g_array_append_val(jobs, job);
    } else {
        take_result(run, &task, failure(error->message));
    }
}

static void lint_files(struct run *run, bool are_headers, bool wants_fixes)
{
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(struct ccl_job));

    for (unsigned i = 0; i < run->inputs->files->len; i++) {
        const struct ccl_file *file = run->inputs->files->pdata[i];

        if (!file->is_excluded && file->is_header == are_headers &&
            !g_hash_table_contains(run->included, file->shown))
            add_job(run, file, jobs);
    }
    ccl_workers_run((struct ccl_job *)jobs->data, jobs->len, wants_fixes ? ccl_fix_file : ccl_lint_file,
                    run->options->n_jobs, wants_fixes ? CCL_MAX_FIX_SECONDS : CCL_MAX_JOB_SECONDS);
    for (unsigned i = 0; i < jobs->len; i++) {
        const struct ccl_job *job = &g_array_index(jobs, struct ccl_job, i);
        g_autofree struct ccl_lint_task *task = job->data;

        take_result(run, task, job->result ? job->result : failure(job->failure));
    }
}

static void lint_all(struct run *run, bool wants_fixes)
{
    g_hash_table_remove_all(run->included);
    for (unsigned i = 0; i < run->inputs->files->len; i++)
        if (!((const struct ccl_file *)run->inputs->files->pdata[i])->is_excluded)
            set_result(run, run->inputs->files->pdata[i], json_null());
    lint_files(run, false, wants_fixes);
    lint_files(run, true, wants_fixes);
}

static bool has_kernel(const json_t *report, const char *name)
{
    for (int list = 0; list < 2; list++) {
        const json_t *kernels = json_object_get(report, list ? "skipped" : "kernels");

        for (size_t i = 0; i < json_array_size(kernels); i++)
            if (g_str_equal(ccl_json_string(json_array_get(kernels, i), "name"), name) ||
                g_strcmp0(ccl_json_string(json_array_get(kernels, i), "instantiation"), name) == 0)
                return true;
    }
    return false;
}

static void check_configured_names(const struct run *run, const json_t *report)
{
    g_autoptr(GList) names = run->options->kernels ? NULL : ccl_project_kernels(run->project, run->inputs);

    for (const GList *name = names; name; name = name->next)
        if (!has_kernel(report, name->data))
            fprintf(stderr,
                    CCL_PROGRAM
                    ": note: the configuration has values for `%s`, but no kernel in view has that name\n",
                    (const char *)name->data);
}

/* A misspelt name must not pass for a clean result. */
static bool check_names(const struct run *run, const json_t *report)
{
    g_autoptr(GList) parameters = g_hash_table_get_keys(run->options->hints.values);
    bool are_known = true;

    for (const GList *name = parameters; name; name = name->next) {
        const char *path;
        json_t *result;
        bool is_used = false;

        json_object_foreach(run->results, path, result) is_used |=
            json_object_get(json_object_get(result, "parameters"), name->data) != NULL;
        if (!is_used)
            fprintf(stderr, CCL_PROGRAM ": note: no kernel has a parameter named `%s`\n",
                    (const char *)name->data);
    }
    for (char **name = run->options->kernels; name && *name; name++)
        if (!has_kernel(report, *name)) {
            ccl_fail("there is no kernel named `%s`", *name);
            are_known = false;
        }
    return are_known;
}

static enum ccl_exit_status print_dumps(json_t *results)
{
    enum ccl_exit_status status = CCL_EXIT_CLEAN;
    const char *path;
    json_t *result;

    json_object_foreach(results, path, result)
    {
        if (ccl_json_string(result, "error"))
            status = ccl_fail("%s: %s", path, ccl_json_string(result, "error"));
        else if (ccl_json_string(result, "dump"))
            printf("# %s\n%s", path, ccl_json_string(result, "dump"));
    }
    return status;
}

static json_t *stale_entries(const struct run *run)
{
    g_autoptr(GList) baselines = ccl_project_baselines(run->project);
    json_t *stale = json_array();

    for (const GList *baseline = baselines; baseline; baseline = baseline->next)
        ccl_baseline_list_stale(baseline->data, run->inputs, stale);
    return stale;
}

static bool write_baseline(const struct run *run)
{
    g_autoptr(GError) error = NULL;
    int n_entries = ccl_baseline_write(run->new_baseline, run->inputs, &error);

    if (n_entries < 0)
        ccl_fail("the baseline could not be written: %s", error->message);
    else
        fprintf(stderr, CCL_PROGRAM ": wrote %d entr%s to %s\n", n_entries, n_entries == 1 ? "y" : "ies",
                run->options->new_baseline_path);
    return n_entries >= 0;
}

static enum ccl_exit_status print_report(const struct run *run, const struct ccl_fix_outcome *outcome)
{
    const struct ccl_options *options = run->options;
    json_t *report = ccl_merge_results(run->results);

    if (outcome)
        json_object_set(report, "fixes", outcome->fixes);
    json_object_update_new(report,
                           json_pack("{sO so}", "excluded", run->excluded, "stale", stale_entries(run)));
    enum ccl_exit_status status = outcome && options->wants_diff ? ccl_output_diff(options, report, outcome)
                                                                 : ccl_output_report(options, report);

    check_configured_names(run, report);
    if (!check_names(run, report) || (outcome && outcome->has_failed) ||
        (run->new_baseline && !write_baseline(run)))
        status = CCL_EXIT_TROUBLE;
    json_decref(report);
    return status;
}

/* After --fix, the report is of the files as they have become. */
static enum ccl_exit_status fix_and_report(struct run *run)
{
    const struct ccl_options *options = run->options;
    g_autoptr(GError) error = NULL;

    if (!run->toolkit.nvcc)
        return ccl_fail("every rewrite is compiled and run first, which needs nvcc; install the CUDA "
                        "toolkit, or set CUDA_HOME to it");
    if (options->backend == CCL_BACKEND_GPU && !options->gpu_results && !ccl_gpu_is_present(&error))
        return ccl_fail("--verify gpu needs a GPU: %s", error->message);
    for (unsigned i = 0; !options->wants_diff && i < run->inputs->files->len; i++)
        if (((const struct ccl_file *)run->inputs->files->pdata[i])->is_standard_input)
            return ccl_fail("standard input cannot be fixed in place; use --diff");
    ccl_scratch_guard();
    lint_all(run, true);
    struct ccl_fix_outcome outcome = ccl_fixes_settle(options, run->results);

    if (outcome.has_written)
        lint_all(run, false);
    enum ccl_exit_status status = print_report(run, &outcome);

    json_decref(outcome.fixes);
    json_decref(outcome.edits);
    g_string_free(outcome.diff, TRUE);
    return status;
}

static enum ccl_exit_status lint_and_report(struct run *run)
{
    lint_all(run, false);
    return run->options->dump ? print_dumps(run->results) : print_report(run, NULL);
}

/* Drop the files that are excluded. A faulty configuration stops the run before any is linted. */
static bool apply_configurations(struct run *run, GError **error)
{
    for (unsigned i = 0; i < run->inputs->files->len; i++) {
        struct ccl_file *file = run->inputs->files->pdata[i];

        file->is_excluded = !file->error && ccl_project_excludes(run->project, file->path);
        if (file->is_excluded)
            json_array_append_new(run->excluded, ccl_json_text(file->shown));
        else if (!ccl_project_options(run->project, file->path, error))
            return false;
    }
    return true;
}

static bool prepare(struct run *run, GError **error)
{
    const char *path = run->options->new_baseline_path;

    return (run->project = ccl_project_new(run->options, error)) && apply_configurations(run, error) &&
           (!path || (run->new_baseline = ccl_baseline_read(path, true, error)));
}

enum ccl_exit_status ccl_command_lint(const struct ccl_options *options, char *const *words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) included = g_hash_table_new(g_str_hash, g_str_equal);
    struct run run = {.options = options,
                      .inputs = ccl_inputs_new(words),
                      .toolkit = ccl_toolkit_find(),
                      .results = json_object(),
                      .excluded = json_array(),
                      .included = included};
    enum ccl_exit_status status = !prepare(&run, &error)                      ? ccl_fail("%s", error->message)
                                  : options->wants_fix || options->wants_diff ? fix_and_report(&run)
                                                                              : lint_and_report(&run);

    json_decref(run.results);
    json_decref(run.excluded);
    ccl_toolkit_clear(&run.toolkit);
    ccl_inputs_free(run.inputs);
    ccl_baseline_free(run.new_baseline);
    ccl_project_free(run.project);
    return status;
}
