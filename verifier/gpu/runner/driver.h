/* The CUDA driver, loaded at run time. Whatever it hands out lasts until the process ends, which is after one
 * case. */
#ifndef CCL_VERIFIER_GPU_RUNNER_DRIVER_H
#define CCL_VERIFIER_GPU_RUNNER_DRIVER_H
#include "verifier/gpu/runner/driver_api.h"
#include "verifier/gpu/runner/outcome.h"

#define CCL_DRIVER_MEMBER(symbol, ...) ccl_##symbol##_type *(symbol);
struct ccl_driver {
    struct ccl_outcome *outcome; /* where failures go */
    CCL_DRIVER_CALLS(CCL_DRIVER_MEMBER)
};

/* Call the driver. On failure, record it and yield false. */
#define CCL_DRIVER_CALL(driver, symbol, ...)                                                                 \
    ccl_driver_check(driver, (driver)->symbol(__VA_ARGS__), #symbol, "")

bool ccl_driver_check(const struct ccl_driver *driver, unsigned result, const char *call, const char *detail);

/* Load the driver, describe device 0 in "outcome" and make its context current. A process that has done this
 * must not fork to run another case. */
bool ccl_driver_open(struct ccl_driver *driver, struct ccl_outcome *outcome);

/* Load a PTX file. If the driver cannot compile it, $NVCC (or "nvcc") assembles it first. */
bool ccl_driver_load_module(const struct ccl_driver *driver, const char *path, ccl_cu_module *module);
#endif
