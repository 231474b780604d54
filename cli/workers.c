#include "cli/workers.h"
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

enum { MAX_LABEL_CHARACTERS = 60 };
#define STACK_BYTES ((rlim_t)120 << 20)
#define MAX_HEAP_BYTES ((rlim_t)8 << 30)

/* A child writes its result to a file in memory, so it never waits for the parent to read. */
struct worker {
    pid_t pid;
    int output;
    struct ccl_job *job;
};

static void set_limit(int resource, rlim_t n_bytes)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) == 0) {
        limit.rlim_cur = MIN(n_bytes, limit.rlim_max);
        setrlimit(resource, &limit);
    }
}

void ccl_worker_confine(unsigned max_seconds)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    set_limit(RLIMIT_STACK, STACK_BYTES);
    set_limit(RLIMIT_CORE, 0);
#ifndef __SANITIZE_ADDRESS__
    set_limit(RLIMIT_DATA, MAX_HEAP_BYTES);
#endif
    alarm(max_seconds);
}

const char *ccl_worker_failure(int status)
{
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM
               ? "it took longer than the limit for one file"
               : "the parser or the analysis crashed on it, or ran out of memory";
}

static void G_GNUC_NORETURN work(const struct worker *worker, ccl_job_function *function,
                                 unsigned max_seconds)
{
    ccl_worker_confine(max_seconds);
    json_t *result = function(worker->job->data);
    FILE *output = fdopen(worker->output, "w");
    bool is_written = output && json_dumpf(result, output, JSON_COMPACT) == 0 && fclose(output) == 0;

    json_decref(result);
#ifdef __SANITIZE_ADDRESS__
    __lsan_do_leak_check();
#endif
    _exit(is_written ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool start(struct worker *worker, ccl_job_function *function, unsigned max_seconds)
{
    fflush(NULL);
    worker->output = memfd_create("result", MFD_CLOEXEC);
    worker->pid = worker->output < 0 ? -1 : fork();
    if (worker->pid == 0)
        work(worker, function, max_seconds);
    if (worker->pid < 0 && worker->output >= 0)
        close(worker->output);
    worker->job->failure = worker->pid < 0 ? "no process could be started for it" : NULL;
    return worker->pid > 0;
}

static void collect(const struct worker *worker, int status)
{
    g_autoptr(GMappedFile) output =
        status == 0 ? g_mapped_file_new_from_fd(worker->output, FALSE, NULL) : NULL;
    struct ccl_job *job = worker->job;

    job->result =
        output ? json_loadb(g_mapped_file_get_contents(output), g_mapped_file_get_length(output), 0, NULL)
               : NULL;
    if (!job->result)
        job->failure = ccl_worker_failure(status);
    close(worker->output);
}

static void wait_for_one(GArray *running)
{
    int status = -1;
    pid_t pid = wait(&status);

    for (unsigned i = 0; i < running->len; i++)
        if (pid < 0 || g_array_index(running, struct worker, i).pid == pid) {
            collect(&g_array_index(running, struct worker, i), status);
            g_array_remove_index(running, i);
            return;
        }
}

static void show_progress(const GArray *running, unsigned n_started, unsigned n_jobs)
{
    if (n_jobs < 2 || !isatty(STDERR_FILENO))
        return;
    fputs("\r\033[K", stderr);
    if (!running->len)
        return;
    g_autofree char *label = g_strescape(g_array_index(running, struct worker, 0).job->label, NULL);

    fprintf(stderr, "[%u/%u] %s", n_started - running->len, n_jobs,
            label + MAX((int)strlen(label) - MAX_LABEL_CHARACTERS, 0));
}

void ccl_workers_run(struct ccl_job *jobs, unsigned n_jobs, ccl_job_function *function, int n_workers,
                     unsigned max_seconds)
{
    g_autoptr(GArray) running = g_array_new(FALSE, FALSE, sizeof(struct worker));

    signal(SIGCHLD, SIG_DFL);
    for (unsigned next = 0; next < n_jobs || running->len;) {
        struct worker worker = {.job = jobs + next};

        if (next == n_jobs || running->len == (unsigned)n_workers) {
            show_progress(running, next, n_jobs);
            wait_for_one(running);
        } else if (next++, start(&worker, function, max_seconds)) {
            g_array_append_val(running, worker);
        }
    }
    show_progress(running, n_jobs, n_jobs);
}
