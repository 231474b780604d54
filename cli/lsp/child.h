/* A job in a child process, which the main loop hears from without waiting for it. */
#ifndef CCL_CLI_LSP_CHILD_H
#define CCL_CLI_LSP_CHILD_H
#include "cli/workers.h"

struct ccl_child;

struct ccl_child_job {
    ccl_job_function *work; /* runs in the child, and returns an object */
    unsigned max_seconds;
    void (*on_progress)(void *data, const char *text); /* may be NULL */
    /* Takes the result, which has only "error" if the child failed. The child is freed by then. */
    void (*on_result)(void *data, json_t *result);
    void *data;
};

/* Even a failure to start is reported from the main loop. */
struct ccl_child *ccl_child_start(struct ccl_child_job job);
/* End it, and the programs that it started, with no result. */
void ccl_child_stop(struct ccl_child *child);

/* In the child. */
void ccl_child_report_progress(const char *text);
#endif
