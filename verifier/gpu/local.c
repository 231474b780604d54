#include "verifier/gpu/local.h"

#include "verifier/gpu/files.h"
#include "verifier/companions/companions.h"
#include "verifier/scratch/scratch.h"

#include <sys/wait.h>

enum { DEFAULT_TIMEOUT_S = 60 };

static char *find_runner(void)
{
    g_autofree char *folder = ccl_companion_folder("ccl-gpu-runner");

    return g_build_filename(folder, "ccl-gpu-runner", NULL);
}

static bool check_exit(int wait_status, char *log, GError **error)
{
    int status = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : CCL_GPU_EXIT_TROUBLE;
    g_autofree char *text = g_utf8_make_valid(g_strchomp(log), -1);

    if (status == CCL_GPU_EXIT_PASSED || status == CCL_GPU_EXIT_FAILED)
        return true;
    if (status == CCL_GPU_EXIT_NO_GPU)
        g_set_error_literal(error, CCL_GPU_ERROR, CCL_GPU_ERROR_NO_GPU, text);
    else
        g_set_error(error, CCL_GPU_ERROR, CCL_GPU_ERROR_RUNNER, "the GPU runner failed: %s",
                    WIFSIGNALED(wait_status) ? g_strsignal(WTERMSIG(wait_status)) : text);
    return false;
}

/* Fill in command[0] and run it. What kernels print is dropped. */
static bool start_runner(const char **command, const char *nvcc, GError **error)
{
    g_autofree char *runner = find_runner(), *log = NULL;
    g_auto(GStrv) environment = nvcc ? g_environ_setenv(g_get_environ(), "NVCC", nvcc, true) : NULL;
    g_autoptr(GError) cause = NULL;
    int status;

    command[0] = runner;
    if (g_spawn_sync(NULL, (char **)command, environment, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, &log,
                     &status, &cause))
        return check_exit(status, log, error);
    g_set_error(error, CCL_GPU_ERROR, CCL_GPU_ERROR_RUNNER, "the GPU runner did not start: %s",
                cause->message);
    return false;
}

bool ccl_gpu_is_present(GError **error)
{
    return start_runner((const char *[]){NULL, "probe", NULL}, NULL, error);
}

static struct ccl_gpu_results *run_into(const char *scratch, const char *folder,
                                        const struct ccl_gpu_options *given, GError **error)
{
    struct ccl_gpu_options options = given ? *given : (struct ccl_gpu_options){0};
    g_autofree char *path = g_build_filename(scratch, "results.json", NULL);
    char timeout[G_ASCII_DTOSTR_BUF_SIZE], budget[G_ASCII_DTOSTR_BUF_SIZE];

    g_ascii_dtostr(timeout, sizeof timeout, options.timeout_s > 0 ? options.timeout_s : DEFAULT_TIMEOUT_S);
    g_ascii_dtostr(budget, sizeof budget, options.budget_s);
    if (!start_runner((const char *[]){NULL, "run", folder, path, timeout, budget, NULL}, options.nvcc,
                      error))
        return NULL;
    return ccl_gpu_results_read(path, error);
}

struct ccl_gpu_results *ccl_gpu_bundle_run(const char *folder, const struct ccl_gpu_options *options,
                                           GError **error)
{
    g_auto(GStrv) ids = ccl_gpu_bundle_list(folder, error);
    g_autofree char *scratch = ids ? ccl_scratch_new(error) : NULL;

    if (!scratch)
        return NULL;
    struct ccl_gpu_results *results = run_into(scratch, folder, options, error);
    ccl_scratch_remove(scratch);
    return results;
}

struct ccl_gpu_results *ccl_gpu_cases_run(const struct ccl_gpu_case *cases, size_t n_cases,
                                          const struct ccl_gpu_options *options, GError **error)
{
    g_autofree char *scratch = ccl_scratch_new(error);
    bool ok = n_cases > 0;

    if (!scratch)
        return NULL;
    if (!ok)
        g_set_error_literal(error, CCL_GPU_ERROR, CCL_GPU_ERROR_BAD_CASE, "there is no case to run");
    for (size_t i = 0; ok && i < n_cases; i++)
        ok = ccl_gpu_bundle_add(scratch, &cases[i], error);
    struct ccl_gpu_results *results = ok ? run_into(scratch, scratch, options, error) : NULL;
    ccl_scratch_remove(scratch);
    return results;
}
