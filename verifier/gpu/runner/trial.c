#include "verifier/gpu/runner/trial.h"

#include "verifier/gpu/runner/kernel.h"

#include <stdlib.h>

enum { N_REPEATS = 3 };

struct stopwatch {
    ccl_cu_event start, stop;
};

/* The reset is queued ahead of the first event, so it is not timed and the device is not left idle. */
static bool time_launch(const struct ccl_kernel *kernel, struct stopwatch watch, float *ms)
{
    const struct ccl_driver *driver = kernel->driver;

    return ccl_kernel_reset(kernel) && CCL_DRIVER_CALL(driver, cuEventRecord, watch.start, NULL) &&
           ccl_kernel_launch(kernel) && CCL_DRIVER_CALL(driver, cuEventRecord, watch.stop, NULL) &&
           CCL_DRIVER_CALL(driver, cuEventSynchronize, watch.stop) &&
           CCL_DRIVER_CALL(driver, cuEventElapsedTime, ms, watch.start, watch.stop);
}

static int compare_floats(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;

    return (a > b) - (a < b);
}

double ccl_times_median(float *values, size_t n_values)
{
    qsort(values, n_values, sizeof *values, compare_floats);
    return values[n_values / 2];
}

/* The versions take turns, so that a drifting clock rate favours neither. */
static bool time_pair(const struct ccl_kernel *kernels, const struct ccl_driver *driver)
{
    float ms[CCL_GPU_N_VERSIONS][CCL_N_WARM_UPS + CCL_N_SAMPLES];
    struct stopwatch watch;
    bool ok = CCL_DRIVER_CALL(driver, cuEventCreate, &watch.start, CCL_CU_EVENT_DEFAULT) &&
              CCL_DRIVER_CALL(driver, cuEventCreate, &watch.stop, CCL_CU_EVENT_DEFAULT);

    for (int round = 0; round < CCL_N_WARM_UPS + CCL_N_SAMPLES; round++)
        for (int version = 0; ok && version < CCL_GPU_N_VERSIONS; version++)
            ok = time_launch(&kernels[version], watch, &ms[version][round]);
    for (int version = 0; ok && version < CCL_GPU_N_VERSIONS; version++)
        driver->outcome->median_ms[version] = ccl_times_median(ms[version] + CCL_N_WARM_UPS, CCL_N_SAMPLES);
    return ok;
}

static uint64_t hash_changes(const struct ccl_kernel *kernel)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < kernel->n_regions; i++)
        hash = ccl_seed_mix(hash + ccl_region_hash_changes(&kernel->regions[i]));
    return hash;
}

/* Whether the kernel's results change when it is run again between other guard bands. What goes wrong on the
 * way is kept out of the case's outcome. */
static bool is_unrepeatable(struct ccl_kernel kernel)
{
    struct ccl_outcome scratch = {0};
    struct ccl_driver driver = *kernel.driver;
    uint64_t first_hash = hash_changes(&kernel);

    driver.outcome = &scratch;
    kernel.driver = &driver;
    for (int repeat = 0; repeat < N_REPEATS; repeat++) {
        for (size_t i = 0; i < kernel.n_regions; i++)
            if (!ccl_region_set_guards(&kernel.regions[i], &driver, first_hash + N_REPEATS * i + repeat))
                return false;
        if (!ccl_kernel_run(&kernel))
            return false;
        if (hash_changes(&kernel) != first_hash)
            return true;
    }
    return false;
}

static bool compare_pair(const struct ccl_kernel *kernels, const struct ccl_plan *plan,
                         struct ccl_outcome *outcome)
{
    const struct ccl_kernel *old_kernel = &kernels[CCL_GPU_OLD], *new_kernel = &kernels[CCL_GPU_NEW];
    size_t first_variable = old_kernel->n_regions - plan->n_variables;
    bool ok = true;

    for (size_t i = 0; ok && i < old_kernel->n_regions; i++)
        if (i < old_kernel->manifest->n_buffers || i >= first_variable)
            ok = ccl_region_compare(&old_kernel->regions[i], &new_kernel->regions[i], outcome);
    if (!ok && is_unrepeatable(*old_kernel)) {
        outcome->version = CCL_GPU_OLD;
        snprintf(outcome->message, sizeof outcome->message,
                 "the original does not repeat its own results: it races, adds floats atomically or reads "
                 "outside its buffers");
    }
    return ok;
}

static bool try_pair(const struct ccl_kernel *kernels, const struct ccl_plan *plan,
                     struct ccl_outcome *outcome)
{
    if (!ccl_kernel_run(&kernels[CCL_GPU_OLD]) || !ccl_kernel_run(&kernels[CCL_GPU_NEW]))
        return false;
    for (size_t i = 0; i < kernels[CCL_GPU_OLD].n_regions; i++)
        outcome->n_bytes_changed += ccl_region_count_changed(&kernels[CCL_GPU_OLD].regions[i]);
    return (!plan->compare || compare_pair(kernels, plan, outcome)) &&
           (!plan->time || time_pair(kernels, kernels->driver));
}

void ccl_trial_run(const struct ccl_plan *plan, struct ccl_outcome *outcome)
{
    struct ccl_kernel kernels[CCL_GPU_N_VERSIONS] = {0};
    struct ccl_driver driver;

    if (ccl_driver_open(&driver, outcome) && ccl_kernel_load_pair(kernels, &driver, plan) &&
        try_pair(kernels, plan, outcome)) {
        outcome->status = plan->compare ? CCL_GPU_SAME : CCL_GPU_TIMED;
        outcome->version = CCL_GPU_NEITHER;
    } else {
        /* Every step records its own failure. One that did not must still not pass. */
        ccl_outcome_fail(outcome, CCL_GPU_RUNNER_ERROR, "the case stopped for no known reason");
    }
    ccl_kernel_clear(&kernels[CCL_GPU_OLD]);
    ccl_kernel_clear(&kernels[CCL_GPU_NEW]);
}

void ccl_trial_launch_once(const struct ccl_plan *plan, enum ccl_gpu_version version,
                           struct ccl_outcome *outcome)
{
    struct ccl_kernel kernels[CCL_GPU_N_VERSIONS] = {0};
    struct ccl_driver driver;

    if (ccl_driver_open(&driver, outcome) && ccl_kernel_load_pair(kernels, &driver, plan))
        ccl_kernel_run(&kernels[version]);
    ccl_kernel_clear(&kernels[CCL_GPU_OLD]);
    ccl_kernel_clear(&kernels[CCL_GPU_NEW]);
}
