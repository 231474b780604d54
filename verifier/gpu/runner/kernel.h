/* The two versions of a case, loaded on the device and ready to launch. */
#ifndef CCL_VERIFIER_GPU_RUNNER_KERNEL_H
#define CCL_VERIFIER_GPU_RUNNER_KERNEL_H
#include "verifier/gpu/runner/plan.h"
#include "verifier/gpu/runner/region.h"

struct ccl_kernel {
    const struct ccl_driver *driver;
    const struct ccl_manifest *manifest;
    enum ccl_gpu_version version;
    ccl_cu_module module;
    ccl_cu_function function;
    uint64_t *origins; /* of the manifest's buffers */
    void **arguments;

    /* Both versions list the same things in the same order: the old manifest's buffers, those that only the
     * new one has, then the plan's variables. A buffer has one address, so stored pointers compare equal. */
    struct ccl_region *regions;
    size_t n_regions;
};

/* Borrows "driver" and "plan". Whether or not it succeeds, clear both kernels afterwards. */
bool ccl_kernel_load_pair(struct ccl_kernel kernels[CCL_GPU_N_VERSIONS], const struct ccl_driver *driver,
                          const struct ccl_plan *plan);
void ccl_kernel_clear(struct ccl_kernel *kernel);

/* Queue copies that restore all inputs. From here on, a failure is this version's. */
bool ccl_kernel_reset(const struct ccl_kernel *kernel);

/* Queue one launch. */
bool ccl_kernel_launch(const struct ccl_kernel *kernel);

/* Reset, launch, wait, fetch the results and check the guard bands. */
bool ccl_kernel_run(const struct ccl_kernel *kernel);
#endif
