#include "verifier/runtime/trace.h"

#include "verifier/runtime/build.h"
#include "verifier/runtime/results_file.h"
#include "verifier/scratch/scratch.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* The program ends with us, and its output goes to our standard error. */
static void prepare_child(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

static bool run_program(const struct ccl_trace_job *job, const char *program, const char *results,
                        struct ccl_trace_outcome *out, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), CCL_RESULTS_VARIABLE, results, true);
    int status;

    environment = g_environ_setenv(environment, CCL_NVCC_VARIABLE, job->nvcc ? job->nvcc : "nvcc", true);
    if (job->show_progress)
        environment = g_environ_setenv(environment, CCL_PROGRESS_VARIABLE, "1", true);
    g_strv_builder_add(builder, program);
    if (job->arguments)
        g_strv_builder_addv(builder, (const char **)job->arguments);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    if (!g_spawn_sync(NULL, command, environment, G_SPAWN_CHILD_INHERITS_STDIN, prepare_child, NULL, NULL,
                      NULL, &status, error))
        return false;
    out->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    out->exit_status = out->signal ? 128 + out->signal : WEXITSTATUS(status);
    return !g_file_test(results, G_FILE_TEST_EXISTS) ||
           (out->results = ccl_results_file_read(results, error));
}

bool ccl_trace_run(const struct ccl_trace_job *job, struct ccl_trace_outcome *out, GError **error)
{
    g_autofree char *folder = ccl_scratch_new(error);

    *out = (struct ccl_trace_outcome){0};
    if (!folder)
        return false;
    g_autofree char *program = g_build_filename(folder, "program", NULL),
                    *results = g_build_filename(folder, "results.json", NULL);
    bool ran = ccl_trace_build(job, folder, program, error) && run_program(job, program, results, out, error);
    ccl_scratch_remove(folder);
    return ran;
}
