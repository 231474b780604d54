/* ccl-gpu-runner: runs the cases of a bundle through the CUDA driver (docs/gpu.md). Needs only libc. */
#include "verifier/gpu/runner/baseline.h"
#include "verifier/gpu/runner/child.h"
#include "verifier/gpu/runner/driver.h"
#include "verifier/gpu/runner/trial.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PROBE_TIMEOUT_S = 30 };

struct job {
    const char *bundle, *results_path;
    double timeout_s, deadline_s;
    struct dirent **cases;
    int n_cases;
};

static int usage(void)
{
    fputs("usage: ccl-gpu-runner probe\n"
          "       ccl-gpu-runner run BUNDLE RESULTS_FILE CASE_TIMEOUT_S BUDGET_S\n"
          "       ccl-gpu-runner once BUNDLE CASE_ID old|new\n"
          "       ccl-gpu-runner baseline copy|sgemv|sgeam|dgeam ROWS COLS\n",
          stderr);
    return CCL_GPU_EXIT_TROUBLE;
}

static int trouble(const char *subject, const char *problem)
{
    fprintf(stderr, "%s: %s\n", subject, problem);
    return CCL_GPU_EXIT_TROUBLE;
}

static void open_device(const struct ccl_plan *plan, struct ccl_outcome *outcome)
{
    struct ccl_driver driver;

    (void)plan;
    ccl_driver_open(&driver, outcome);
}

static bool find_device(struct ccl_device_facts *device)
{
    struct ccl_outcome outcome = {0};

    ccl_child_run(open_device, NULL, PROBE_TIMEOUT_S, &outcome);
    *device = outcome.device;
    if (!ccl_outcome_is_good(&outcome))
        fprintf(stderr, "no usable GPU: %s\n", outcome.message);
    return ccl_outcome_is_good(&outcome);
}

static int probe(void)
{
    struct ccl_device_facts device;

    if (!find_device(&device))
        return CCL_GPU_EXIT_NO_GPU;
    printf("%s (sm_%d)\n", device.name, device.target);
    return CCL_GPU_EXIT_PASSED;
}

/* A case that the budget cuts short has not had its time, so it is not called a hang. */
static void run_in_budget(const struct job *job, const struct ccl_plan *plan, struct ccl_outcome *outcome)
{
    double left_s = job->deadline_s - ccl_clock_read_s();
    bool is_short = left_s < job->timeout_s;

    if (left_s > 0)
        ccl_child_run(ccl_trial_run, plan, is_short ? left_s : job->timeout_s, outcome);
    if (left_s <= 0 || (is_short && outcome->status == CCL_GPU_TIMEOUT))
        *outcome = (struct ccl_outcome){
            .status = CCL_GPU_NOT_RUN, .version = CCL_GPU_NEITHER, .message = "the time budget ran out"};
}

static bool run_case(const struct job *job, int index, FILE *out)
{
    const char *id = job->cases[index]->d_name;
    struct ccl_outcome outcome = {.version = CCL_GPU_NEITHER};
    struct ccl_plan plan;

    if (ccl_plan_read(&plan, job->bundle, id, &outcome))
        run_in_budget(job, &plan, &outcome);
    const char *name = plan.name ? plan.name : id;
    ccl_outcome_write(out, &outcome, id, name, index == 0);
    fprintf(stderr, "[%d/%d] %s: %s%s%s\n", index + 1, job->n_cases, name,
            ccl_gpu_status_name(outcome.status), *outcome.message ? ": " : "", outcome.message);
    ccl_plan_clear(&plan);
    return ccl_outcome_is_good(&outcome);
}

static int run_cases(const struct job *job)
{
    struct ccl_device_facts device;
    bool all_good = true;

    if (!find_device(&device))
        return CCL_GPU_EXIT_NO_GPU;
    FILE *out = fopen(job->results_path, "we");
    if (!out)
        return trouble(job->results_path, strerror(errno));
    ccl_outcome_write_start(out, &device);
    for (int i = 0; i < job->n_cases; i++)
        all_good &= run_case(job, i, out);
    ccl_outcome_write_end(out);
    if (ferror(out) | fclose(out))
        return trouble(job->results_path, "the results could not be written");
    return all_good ? CCL_GPU_EXIT_PASSED : CCL_GPU_EXIT_FAILED;
}

static bool has_our_format(const char *bundle)
{
    char path[PATH_MAX], line[64];

    snprintf(path, sizeof path, "%s/format", bundle);
    FILE *in = fopen(path, "r");
    if (!in)
        return false;
    bool matches = fgets(line, sizeof line, in) && strcmp(line, CCL_GPU_BUNDLE_FORMAT) == 0;
    fclose(in);
    return matches;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int run_bundle(struct job *job)
{
    char path[PATH_MAX];

    if (!has_our_format(job->bundle))
        return trouble(job->bundle, "not a bundle in this runner's format");
    snprintf(path, sizeof path, "%s/cases", job->bundle);
    job->n_cases = scandir(path, &job->cases, is_visible, alphasort);
    int status = job->n_cases > 0 ? run_cases(job) : trouble(job->bundle, "the bundle has no cases");
    for (int i = 0; i < job->n_cases; i++)
        free(job->cases[i]);
    free(job->cases);
    return status;
}

static bool parse_seconds(const char *text, double *seconds)
{
    char *end;

    *seconds = strtod(text, &end);
    return end != text && !*end && *seconds >= 0;
}

static int run(const char *bundle, const char *results_path, const char *timeout, const char *budget)
{
    struct job job = {.bundle = bundle, .results_path = results_path};
    double budget_s;

    if (!parse_seconds(timeout, &job.timeout_s) || job.timeout_s == 0 || !parse_seconds(budget, &budget_s))
        return usage();
    job.deadline_s = budget_s > 0 ? ccl_clock_read_s() + budget_s : INFINITY;
    return run_bundle(&job);
}

/* This stays in one process, which is the one that a profiler attaches to. */
static int once(const char *bundle, const char *id, const char *version)
{
    bool is_new = strcmp(version, ccl_gpu_version_name(CCL_GPU_NEW)) == 0;
    struct ccl_outcome outcome = {0};
    struct ccl_plan plan;

    if (!is_new && strcmp(version, ccl_gpu_version_name(CCL_GPU_OLD)) != 0)
        return usage();
    if (ccl_plan_read(&plan, bundle, id, &outcome))
        ccl_trial_launch_once(&plan, is_new ? CCL_GPU_NEW : CCL_GPU_OLD, &outcome);
    ccl_plan_clear(&plan);
    return ccl_outcome_is_good(&outcome) ? CCL_GPU_EXIT_PASSED : trouble(id, outcome.message);
}

/* 0 unless it is a positive int. */
static int parse_extent(const char *text)
{
    char *end;
    long number = strtol(text, &end, 10);

    return !*end && number > 0 && number <= INT_MAX ? (int)number : 0;
}

static int baseline(const char *kind, int rows, int cols)
{
    struct ccl_outcome outcome = {0};

    if (!rows || !cols)
        return usage();
    double ms = ccl_baseline_time(kind, rows, cols, &outcome);

    if (!ccl_outcome_is_good(&outcome))
        return trouble(kind, outcome.message);
    printf("%s %d %d %g\n", kind, rows, cols, ms);
    return CCL_GPU_EXIT_PASSED;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "probe") == 0)
        return probe();
    if (argc == 6 && strcmp(argv[1], "run") == 0)
        return run(argv[2], argv[3], argv[4], argv[5]);
    if (argc == 5 && strcmp(argv[1], "once") == 0)
        return once(argv[2], argv[3], argv[4]);
    if (argc == 5 && strcmp(argv[1], "baseline") == 0)
        return baseline(argv[2], parse_extent(argv[3]), parse_extent(argv[4]));
    return usage();
}
