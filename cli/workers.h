/* Jobs run in child processes under limits, so that a crash or a hang costs one file. */
#ifndef CCL_CLI_WORKERS_H
#define CCL_CLI_WORKERS_H
#include <glib.h>
#include <jansson.h>

enum { CCL_MAX_JOB_SECONDS = 120 };

struct ccl_job {
    const char *label;
    void *data;
    json_t *result;      /* what the child returned, or NULL */
    const char *failure; /* else, why it returned nothing */
};

typedef json_t *ccl_job_function(void *data);

/* Run all jobs, "n_workers" at a time, with a progress line if standard error is a terminal. */
void ccl_workers_run(struct ccl_job *jobs, unsigned n_jobs, ccl_job_function *function, int n_workers,
                     unsigned max_seconds);

/* For other kinds of child: put the calling process under a worker's limits; and say what a wait status
 * means. */
void ccl_worker_confine(unsigned max_seconds);
const char *ccl_worker_failure(int status);
#endif
