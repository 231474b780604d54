/* The verify command. The comparison runs in a worker, and its report comes back as JSON. */
#include "cli/commands.h"
#include "cli/project.h"
#include "cli/verify_report.h"
#include "cli/workers.h"
#include "verifier/scratch/scratch.h"

enum { DEFAULT_ARCH = 80, MAX_SECONDS = 3600 };

struct task {
    const struct ccl_options *options;
    struct ccl_project *project;
    struct ccl_file files[2]; /* both are built with the old one's flags */
};

static GString *read_file(const struct ccl_file *file, GError **error)
{
    GString *text = ccl_file_read(file, error);

    if (!text)
        g_prefix_error(error, "%s: ", file->shown);
    return text;
}

static GPtrArray *compare_files(const struct task *task, const struct ccl_verify_setup *setup,
                                const struct ccl_verify_options *options, GError **error)
{
    g_autoptr(GString) old = read_file(&task->files[0], error);
    g_autoptr(GString) new = old ? read_file(&task->files[1], error) : NULL;
    struct ccl_verifier *verifier =
        new ? ccl_verifier_new(
                  setup, (struct ccl_verify_source){task->files[0].path, old->str, old->len, NULL}, error)
            : NULL;
    GPtrArray *verdicts =
        verifier
            ? ccl_verifier_check(verifier,
                                 (struct ccl_verify_source){task->files[1].path, new->str, new->len, NULL},
                                 options, error)
            : NULL;

    ccl_verifier_free(verifier);
    return verdicts;
}

static GPtrArray *compare_with_results(const struct task *task, const struct ccl_verify_setup *setup,
                                       GError **error)
{
    const struct ccl_options *given = task->options;
    struct ccl_gpu_results *results =
        given->gpu_results ? ccl_gpu_results_read(given->gpu_results, error) : NULL;
    struct ccl_verify_options options = {.kernels = (const char *const *)given->kernels,
                                         .backend = given->backend,
                                         .bundle = given->bundle,
                                         .gpu_results = results,
                                         .tries_overlap = given->tries_pointers,
                                         .tries_misalignment = given->tries_pointers,
                                         .allows_rounding = given->allows_rounding};
    GPtrArray *verdicts = results || !given->gpu_results ? compare_files(task, setup, &options, error) : NULL;

    g_clear_pointer(&results, ccl_gpu_results_free);
    return verdicts;
}

static json_t *verify_in_worker(void *data)
{
    const struct task *task = data;
    const struct ccl_options *options = task->options;
    struct ccl_flags *flags = ccl_flags_new();
    struct ccl_toolkit toolkit = ccl_toolkit_find();
    g_autoptr(GError) error = NULL;
    bool has_flags = ccl_project_add_flags(task->project, task->files[0].path, flags, &error) &&
                     ccl_flags_add(flags, options->compiler_flags, NULL, &error);
    struct ccl_verify_setup setup = {flags, &toolkit,
                                     options->arch ? options->arch
                                     : flags->arch ? flags->arch
                                                   : DEFAULT_ARCH,
                                     &options->hints, !options->skips_cache};

    /* The worker is the recovery, and its stack is larger than that of libclang's own thread. */
    g_setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", TRUE);
    g_setenv("LIBCLANG_NOTHREADS", "1", TRUE);
    g_autoptr(GPtrArray) verdicts = has_flags ? compare_with_results(task, &setup, &error) : NULL;

    ccl_toolkit_clear(&toolkit);
    ccl_flags_free(flags);
    return verdicts ? ccl_verify_report(task->files, verdicts)
                    : json_pack("{so}", "error", ccl_json_text(error->message));
}

enum ccl_exit_status ccl_command_verify(const struct ccl_options *options, char *const *words)
{
    if (g_strv_length((char **)words) != 2)
        return ccl_fail("verify takes two files: the old version, then the new");
    if (options->format > CCL_FORMAT_JSON)
        return ccl_fail("verify reports as text, gcc or json");
    g_autofree char *old = g_canonicalize_filename(words[0], NULL),
                    *new = g_canonicalize_filename(words[1], NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(ccl_project) project = ccl_project_new(options, &error);
    struct task task = {project ? ccl_project_options(project, old, &error) : NULL,
                        project,
                        {{.path = old, .shown = words[0]}, {.path = new, .shown = words[1]}}};
    struct ccl_job job = {.label = words[1], .data = &task};

    if (!task.options)
        return ccl_fail("%s", error->message);
    ccl_scratch_guard();
    ccl_workers_run(&job, 1, verify_in_worker, 1, MAX_SECONDS);
    json_auto_t *report = job.result;

    if (!report || ccl_json_string(report, "error"))
        return ccl_fail("%s", report ? ccl_json_string(report, "error") : job.failure);
    return ccl_verify_print(options, report);
}
