/* The trace command: build a program, run it on the emulator, and report what its accesses cost. */
#include "verifier/runtime/trace.h"
#include "cli/commands.h"
#include "cli/merge.h"
#include "cli/output.h"
#include "cli/project.h"
#include "cli/trace_report.h"
#include "cli/trace_timing.h"
#include "cli/workers.h"
#include "verifier/runtime/names.h"
#include "verifier/scratch/scratch.h"

struct run {
    const struct ccl_options *options;
    struct ccl_project *project;
    struct ccl_inputs *inputs;
    struct ccl_toolkit toolkit;
    struct ccl_flags *flags;
    struct ccl_trace_outcome outcome;
    bool parses_sources;
};

static void add_each(GStrvBuilder *words, const char *option, const GPtrArray *values)
{
    for (unsigned i = 0; i < values->len; i++) {
        if (option)
            g_strv_builder_add(words, option);
        g_strv_builder_add(words, values->pdata[i]);
    }
}

/* One nvcc command builds all sources: it gets the project's flags for the first, then the user's.
 */
static char **gather_flags(struct run *run, GError **error)
{
    const struct ccl_file *first = run->inputs->files->pdata[0];
    bool is_read = ccl_project_add_flags(run->project, first->path, run->flags, error);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *standard = g_strdup_printf("-std=c++%d", run->flags->standard);

    add_each(words, "-I", run->flags->include_folders);
    add_each(words, "-isystem", run->flags->system_folders);
    add_each(words, "-include", run->flags->forced_includes);
    add_each(words, NULL, run->flags->macros);
    if (run->flags->standard)
        g_strv_builder_add(words, standard);
    if (run->options->compiler_flags)
        g_strv_builder_addv(words, (const char **)run->options->compiler_flags);
    return is_read && ccl_flags_add(run->flags, run->options->compiler_flags, NULL, error)
               ? g_strv_builder_end(words)
               : NULL;
}

static bool run_program(struct run *run, char *const *sources, GError **error)
{
    g_auto(GStrv) flags = gather_flags(run, error);
    struct ccl_trace_job job = {.nvcc = run->toolkit.nvcc,
                                .sources = (const char *const *)sources,
                                .flags = (const char *const *)flags,
                                .arguments = (const char *const *)run->options->program_arguments,
                                .target = run->options->arch,
                                .default_target = run->flags->arch,
                                .show_progress = true};

    return flags && ccl_trace_run(&job, &run->outcome, error);
}

static json_t *report_in_worker(void *data)
{
    const struct run *run = data;
    struct ccl_trace_model *model = ccl_trace_model_new(run->inputs);

    for (unsigned i = 0; run->parses_sources && i < run->inputs->files->len; i++) {
        const struct ccl_file *file = run->inputs->files->pdata[i];

        if (g_str_has_suffix(file->path, ".cu"))
            ccl_trace_model_add(model, &(struct ccl_lint_task){.options = run->options,
                                                               .inputs = run->inputs,
                                                               .toolkit = &run->toolkit,
                                                               .file = file,
                                                               .flags = run->flags});
    }
    json_t *result = ccl_trace_report(model, run->outcome.results, run->options->kernels);

    ccl_trace_model_free(model);
    return result;
}

/* The sources only add names and columns, so a crash on them must not cost the measurements. */
static json_t *gather_records(struct run *run)
{
    struct ccl_job job = {.label = "trace", .data = run};

    run->parses_sources = true;
    ccl_workers_run(&job, 1, report_in_worker, 1, CCL_MAX_JOB_SECONDS * run->inputs->files->len);
    if (job.result)
        return job.result;
    const char *failure = job.failure;

    run->parses_sources = false;
    json_t *result = report_in_worker(run);

    json_array_append_new(json_object_get(result, "messages"),
                          json_sprintf("arrays go by their argument's number, as %s", failure));
    return result;
}

/* Kernels and their findings are the whole program's, so messages stand with its first file. */
static json_t *make_report(struct run *run)
{
    json_auto_t *files = json_object(), *records = gather_records(run);

    for (unsigned i = 0; i < run->inputs->files->len; i++) {
        g_autofree char *key =
            g_utf8_make_valid(((struct ccl_file *)run->inputs->files->pdata[i])->shown, -1);

        json_object_set_new(files, key, json_null());
    }
    json_t *report = ccl_merge_results(files), *first = json_array_get(json_object_get(report, "files"), 0);

    ccl_findings_select(run->options, records);
    json_object_update_existing(report, records);
    json_object_update_existing(first, records);
    if (json_array_size(json_object_get(report, "skipped")))
        json_object_set_new(first, "status", json_string("partial"));
    json_object_set_new(report, "program",
                        json_pack("{si so}", "exit_status", run->outcome.exit_status, "signal",
                                  run->outcome.signal ? json_integer(run->outcome.signal) : json_null()));
    return report;
}

static bool names_kernel(const json_t *records, const char *name)
{
    for (size_t i = 0; i < json_array_size(records); i++)
        if (g_strcmp0(ccl_json_string(json_array_get(records, i), "name"), name) == 0 ||
            g_strcmp0(ccl_json_string(json_array_get(records, i), "instantiation"), name) == 0)
            return true;
    return false;
}

/* Say why the report is incomplete, if it is. What follows an abandoned launch runs on wrong data. */
static bool is_complete(const struct run *run, const json_t *report)
{
    const GArray *profiles = run->outcome.results->profiles;
    int n_reasons = 0;

    for (unsigned i = 0; i < profiles->len; i++) {
        const struct ccl_emu_profile *profile = &g_array_index(profiles, struct ccl_emu_profile, i);
        g_autofree char *name = ccl_entry_source_name(profile->entry);

        if (ccl_profile_is_abandoned(profile) && ++n_reasons)
            ccl_fail("the run is incomplete: `%s` was given up, as %s", name, profile->reason);
    }
    for (char **name = run->options->kernels; name && *name; name++)
        if (!names_kernel(json_object_get(report, "kernels"), *name) &&
            !names_kernel(json_object_get(report, "skipped"), *name) && ++n_reasons)
            ccl_fail("there is no kernel named `%s`", *name);
    return n_reasons == 0;
}

static enum ccl_exit_status conclude(struct run *run)
{
    const struct ccl_trace_outcome *outcome = &run->outcome;
    bool has_results = outcome->results != NULL;

    if (!has_results)
        run->outcome.results = ccl_emu_results_new();
    json_auto_t *report = make_report(run);
    enum ccl_exit_status status = ccl_output_report(run->options, report);

    if (run->options->format == CCL_FORMAT_TEXT)
        ccl_trace_print_timing(json_object_get(report, "kernels"), stdout);
    fflush(stdout);
    if (outcome->signal)
        ccl_fail("the program was ended by signal %d (%s)", outcome->signal, g_strsignal(outcome->signal));
    else if (outcome->exit_status)
        ccl_fail("the program failed with exit status %d", outcome->exit_status);
    if (!has_results)
        return ccl_fail("nothing was measured: the program uses no CUDA, or ended without running its exit "
                        "handlers");
    if (!is_complete(run, report))
        return CCL_EXIT_TROUBLE;
    return outcome->exit_status ? MAX(status, CCL_EXIT_FINDINGS) : status;
}

enum ccl_exit_status ccl_command_trace(const struct ccl_options *options, char *const *words)
{
    if (!*words)
        return ccl_fail("trace needs the source files of a whole program");
    for (char *const *path = words; *path; path++)
        if (!g_file_test(*path, G_FILE_TEST_IS_REGULAR))
            return ccl_fail("%s: trace needs source files, and this is %s", *path,
                            g_file_test(*path, G_FILE_TEST_EXISTS) ? "not a file" : "missing");
    if (options->new_baseline_path)
        return ccl_fail("a baseline is written by linting, not by trace");
    g_autoptr(GError) error = NULL;
    g_autoptr(ccl_project) project = ccl_project_new(options, &error);
    g_autofree char *first = g_canonicalize_filename(*words, NULL);
    const struct ccl_options *own = project ? ccl_project_options(project, first, &error) : NULL;

    if (!own)
        return ccl_fail("%s", error->message);
    ccl_scratch_guard();
    struct run run = {own, project, ccl_inputs_new(words), ccl_toolkit_find(), ccl_flags_new(), {0}, false};
    enum ccl_exit_status status = !run.toolkit.nvcc
                                      ? ccl_fail("trace needs nvcc: put it on PATH, or set CUDA_HOME")
                                  : run_program(&run, words, &error) ? conclude(&run)
                                                                     : ccl_fail("%s", error->message);

    ccl_emu_results_free(run.outcome.results);
    ccl_flags_free(run.flags);
    ccl_toolkit_clear(&run.toolkit);
    ccl_inputs_free(run.inputs);
    return status;
}
