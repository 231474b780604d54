#include "verifier/gpu/runner/child.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A process that is stuck inside the driver can outlast SIGKILL, so even that wait has a limit. */
enum { POLL_US = 2000, KILL_WAIT_S = 5 };

struct mailbox {
    struct ccl_outcome outcome;
    bool is_finished;
};

double ccl_clock_read_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool wait_for(pid_t child, double timeout_s, int *status)
{
    double deadline_s = ccl_clock_read_s() + timeout_s;

    while (waitpid(child, status, WNOHANG) == 0) {
        if (ccl_clock_read_s() > deadline_s)
            return false;
        usleep(POLL_US);
    }
    return true;
}

static void supervise(pid_t child, const struct mailbox *mailbox, double timeout_s,
                      struct ccl_outcome *outcome)
{
    int status = 0;
    bool in_time = wait_for(child, timeout_s, &status);

    if (!in_time) {
        kill(child, SIGKILL);
        wait_for(child, KILL_WAIT_S, &status);
    }
    *outcome = mailbox->outcome;
    if (mailbox->is_finished)
        return;
    if (!in_time)
        ccl_outcome_fail(outcome, CCL_GPU_TIMEOUT, "not finished after %g s", timeout_s);
    else
        ccl_outcome_fail(outcome, CCL_GPU_RUNNER_ERROR, "the process ended early: %s",
                         WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited");
}

static _Noreturn void be_child(ccl_child_work *work, const struct ccl_plan *plan, struct mailbox *mailbox)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    work(plan, &mailbox->outcome);
    mailbox->is_finished = true;
    _exit(0);
}

void ccl_child_run(ccl_child_work *work, const struct ccl_plan *plan, double timeout_s,
                   struct ccl_outcome *outcome)
{
    struct mailbox *mailbox =
        mmap(NULL, sizeof *mailbox, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (mailbox == MAP_FAILED) {
        ccl_outcome_fail(outcome, CCL_GPU_RUNNER_ERROR, "cannot share memory: %s", strerror(errno));
        return;
    }
    mailbox->outcome = *outcome;
    fflush(NULL); /* or a child that calls exit would write the buffered output again */
    pid_t child = fork();
    if (child == 0)
        be_child(work, plan, mailbox);
    if (child > 0)
        supervise(child, mailbox, timeout_s, outcome);
    else
        ccl_outcome_fail(outcome, CCL_GPU_RUNNER_ERROR, "cannot start a process: %s", strerror(errno));
    munmap(mailbox, sizeof *mailbox);
}
